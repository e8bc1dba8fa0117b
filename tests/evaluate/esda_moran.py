"""Writes esda_moran.tsv: a few maps, and in the last two rows their Moran's I and p by esda 2.9.0.

Run it from this folder, in an environment that has esda.
"""

import numpy as np
import pandas as pd
from esda import Moran
from libpysal.weights import KNN

rng = np.random.default_rng(0)
points = rng.random((60, 2)).round(4)
maps = pd.DataFrame(rng.gamma(2, size=(60, 5)) + np.outer(points[:, 0], [0, 1, 2, 3, 6])).round(3)
np.random.seed(0)  # noqa: NPY002  esda permutes with the global generator
tests = [Moran(values, KNN.from_array(points, k=6), permutations=9999) for _, values in maps.items()]
maps.loc["I"], maps.loc["p"] = [test.I for test in tests], [test.p_sim for test in tests]
table = pd.DataFrame(points, columns=["x", "y"]).join(maps.add_prefix("map_"), how="right")
table.to_csv("esda_moran.tsv", sep="\t", float_format="%.8g")
