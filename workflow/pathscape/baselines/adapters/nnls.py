"""Non-negative least squares on the types' mean profiles, over the markers that CoDeST's filters choose."""

import anndata as ad
import numpy as np
import pandas as pd

from pathscape.baselines.program import Task, as_output, main, usable_rows
from pathscape.codest.markers import choose_markers, marker_statistics, smoothed_profiles, type_moments
from pathscape.codest.settings import CodestSettings
from pathscape.core.counts import blocks, take
from pathscape.evaluate.deconvolution import nnls


def predict(task: Task) -> ad.AnnData:
    spots, cells = (usable_rows(data, task.shared) for data in (task.section, task.reference))
    labels, types = pd.factorize(task.reference.obs["cell_type"].iloc[cells], sort=True)
    labelled = ((counts, labels[rows]) for counts, rows in blocks(task.reference, cells, task.shared))
    moments = type_moments(labelled, len(types))
    marked = choose_markers(marker_statistics(moments), np.arange(len(task.shared)), CodestSettings()).any(
        axis=0
    )
    genes = np.flatnonzero(marked | (marked.sum() < len(types)))
    profiles = smoothed_profiles(moments.counts, moments.cells)[:, genes]
    shares = nnls(take(task.section, spots, task.shared[genes]), profiles)
    return as_output(shares, task.section.obs_names[spots], types)


if __name__ == "__main__":
    main(predict)
