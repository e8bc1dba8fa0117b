from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pathscape.core.graphs import averaging_matrix, nearest_neighbours, undirected_edges
from pathscape.evaluate.spatial import boundary_delta, expression_boundaries, moran_test, morans_i

POINTS = np.indices((12, 12)).reshape(2, -1).T.astype(float)
ONE_SECTION = np.zeros(len(POINTS), dtype=int)
LEFT = POINTS[:, 0] < 6


def test_morans_i_agrees_with_scanpy():
    from scanpy.metrics import morans_i as theirs

    values = np.random.default_rng(0).normal(size=(len(POINTS), 3)) + np.outer(LEFT, [0, 1, 5])
    weights = averaging_matrix(nearest_neighbours(POINTS, 6))
    np.testing.assert_allclose(
        morans_i(values, weights), theirs(sparse.csr_matrix(weights), values.T), atol=1e-6
    )


def test_morans_i_and_its_permutation_test_agree_with_esda():
    table = pd.read_csv(Path(__file__).with_name("esda_moran.tsv"), sep="\t", index_col=0)
    theirs, given = table.loc[["I", "p"]].filter(like="map"), table.drop(["I", "p"])
    values, points = given.filter(like="map").to_numpy(), given[["x", "y"]].to_numpy()
    ours = moran_test(values, points, np.zeros(len(points), dtype=int), permutations=9999)
    np.testing.assert_allclose(ours.statistic, theirs.loc["I"], atol=1e-6)
    # esda reports the nearer tail. Two sets of 9,999 permutations differ with an sd of up to 0.007.
    np.testing.assert_allclose(np.minimum(ours.p, 1 - ours.p), theirs.loc["p"], atol=0.02, rtol=0)


def test_morans_i_is_minus_one_for_alternation_and_missing_for_a_constant():
    ring = sparse.csr_array(np.roll(np.eye(6), 1, axis=1) + np.roll(np.eye(6), -1, axis=1))
    np.testing.assert_allclose(morans_i(np.array([[0, 0.1], [1, 0.1]] * 3), ring), [-1, np.nan])


def test_the_permutation_test_holds_its_level_and_finds_a_pattern():
    values = np.random.default_rng(0).normal(size=(len(POINTS), 401))
    values[:, 0] += 2 * LEFT
    p = moran_test(values, POINTS, ONE_SECTION, permutations=199).p
    assert p[0] == 1 / 200
    assert np.mean(p[1:] <= 0.05) == pytest.approx(0.05, abs=0.03)


def test_a_difference_between_sections_is_no_pattern():
    sections = np.repeat([0, 1], len(POINTS))
    values = np.random.default_rng(0).normal(size=(len(sections), 1)) + 10 * sections[:, None]
    assert abs(moran_test(values, np.tile(POINTS, (2, 1)), sections, permutations=0).statistic[0]) < 0.1


def test_boundary_delta_rewards_a_sharp_edge_whatever_the_scale():
    neighbours = nearest_neighbours(POINTS, 4)
    edges = undirected_edges(neighbours)
    true_boundary = LEFT[edges[:, 0]] != LEFT[edges[:, 1]]
    maps = np.column_stack([LEFT, 100 * LEFT, LEFT[neighbours].mean(axis=1)])
    sharp, scaled, blurred = boundary_delta(maps, edges, true_boundary)
    assert sharp == scaled == pytest.approx(2)
    assert blurred < 1.2


def test_expression_boundaries_include_the_border_between_two_tissues():
    rng = np.random.default_rng(0)
    counts = sparse.csr_array(rng.poisson(rng.lognormal(1, 1, (2, 80))[LEFT.astype(int)]))
    edges = undirected_edges(nearest_neighbours(POINTS, 4))
    found = expression_boundaries(counts, edges)
    assert found[LEFT[edges[:, 0]] != LEFT[edges[:, 1]]].all()
    assert found.mean() == pytest.approx(0.2, abs=0.01)
