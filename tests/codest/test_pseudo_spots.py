from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathscape.codest.compositions import draw_numbers
from pathscape.codest.prepare import prepare
from pathscape.codest.pseudo_spots import marker_conflict, thin_and_top_up
from pathscape.core.normalise import shares_of


def prepared(toy, reference, section=None, **changes):
    section = toy.section(toy.shares(100)) if section is None else section
    return prepare(section, reference, replace(toy.settings, **changes), seed=0)


def test_markers_are_the_planted_ones(toy):
    table = prepared(toy, toy.reference()).markers
    assert len(table) == 120
    for k, name in enumerate(toy.names):
        found = table.loc[table["marker"] & (table["cell_type"] == name), "gene"]
        assert set(found) == {f"gene{i}" for i in range(12 * k, 12 * k + 12)}


def test_a_reference_read_in_blocks_gives_the_same_markers(toy, monkeypatch):
    section, reference = toy.section(toy.shares(100)), toy.reference()
    whole = prepared(toy, reference, section).markers
    monkeypatch.setattr("pathscape.core.counts.ROWS_AT_ONCE", 37)
    pd.testing.assert_frame_equal(prepared(toy, reference, section).markers, whole)


def test_shuffled_labels_give_no_marker(toy):
    reference = toy.reference()
    reference.obs["cell_type"] = toy.rng.permutation(reference.obs["cell_type"])
    made = prepared(toy, reference, marker_log2_fold=0, marker_specificity=0)
    assert not made.markers["marker"].any()
    assert "No gene passes the marker filters for A, B, C, D" in made.basis.notes[-1]


def test_each_spot_has_one_donor_and_the_splits_share_none(toy):
    reference, donors = toy.reference(donors=6), []
    for spots in prepared(toy, reference).pseudo_spots.values():
        cells = reference.obs.loc[spots.uns["reference_cells"]]
        members = spots.obsm["members"].tocoo()
        assert (cells["donor"].to_numpy()[members.col] == spots.obs["donor"].to_numpy()[members.row]).all()
        numbers = members @ (cells["cell_type"].to_numpy()[:, None] == np.array(toy.names))
        np.testing.assert_allclose(spots.obsm["truth"], shares_of(numbers), atol=1e-6)
        donors += list(spots.obs["donor"].unique())
    assert len(donors) == len(set(donors)) == 6


def test_a_type_that_one_donor_has_stays_in_training(toy):
    reference = toy.reference([60, 60, 60, 2], donors=4)
    reference.obs.loc[reference.obs["cell_type"] == "D", "donor"] = "donor1"
    made = prepared(toy, reference)
    assert made.basis.split_by == "donor"
    assert made.pseudo_spots["train"].obsm["truth"][:, 3].any()


def test_with_two_donors_cells_are_split_and_that_is_said(toy):
    made = prepared(toy, toy.reference(donors=2))
    names = np.concatenate([spots.uns["reference_cells"] for spots in made.pseudo_spots.values()])
    assert len(names) == len(set(names)) == 240
    assert made.basis.split_by == "cell" and "fewer than three donors" in made.basis.notes[0]


def test_test_cells_do_not_reach_the_profiles(toy):
    section, reference = toy.section(toy.shares(100)), toy.reference()
    before = prepared(toy, reference, section)
    counts = reference.X.toarray()
    counts[reference.obs_names.isin(before.pseudo_spots["test"].uns["reference_cells"]), :30] += 50
    reference.X = counts
    np.testing.assert_array_equal(
        prepared(toy, reference, section).basis.platform.signal, before.basis.platform.signal
    )


@pytest.mark.parametrize("depth", [100, 20_000])
def test_libraries_and_cell_numbers_follow_the_section(toy, depth):
    section = toy.section(toy.shares(100), depth)
    section.obs["nuclei"] = 3
    obs = prepared(toy, toy.reference(), section).pseudo_spots["train"].obs
    assert obs["library_size"].median() == pytest.approx(depth, rel=0.1)
    assert set(obs["cells"]) == {3}


def test_cells_per_spot_comes_from_the_setting_or_the_platform(toy):
    section, reference = toy.section(toy.shares(100)), toy.reference()
    section.uns["platform"] = "visium_hd"
    for given_cells, expected in ((None, 2), (20, 20)):
        spots = prepare(section, reference, toy.settings, 0, given_cells).pseudo_spots["train"]
        assert spots.obs["cells"].mean() == pytest.approx(expected, rel=0.1)


def test_weights_undo_the_oversampling_of_a_rare_type(toy):
    section = toy.section(toy.rng.multinomial(6, [0.5, 0.3, 0.19, 0.01], 200) / 6)
    spots = prepared(toy, toy.reference(), section, rare_fraction=0.3).pseudo_spots["train"]
    rare = spots.obsm["truth"][:, 3]
    assert np.average(rare, weights=spots.obs["weight"]) < 0.025 < 0.06 < rare.mean()


def test_a_mislabelled_spot_conflicts_with_its_markers(toy):
    basis = prepared(toy, toy.reference()).basis
    counts = toy.section(np.eye(4)[[0, 1]], 5000)[:, basis.genes].X.toarray()
    conflict = marker_conflict(counts, np.eye(4)[[0, 0]], basis.platform, basis.markers)
    assert conflict[0] < 0.05 and conflict[1] > 0.7


@pytest.mark.parametrize("factor", [0.3, 4.0])
def test_rescaled_counts_stay_poisson(factor):
    rng, means = np.random.default_rng(0), np.full(50_000, 5.0)
    counts = thin_and_top_up(rng.poisson(means), means, np.full(50_000, factor), rng)
    assert [counts.mean(), counts.var()] == pytest.approx([5 * factor] * 2, rel=0.03)


@given(st.integers(0, 1000))
def test_cell_numbers_add_up_and_skip_absent_types(seed):
    rng = np.random.default_rng(seed)
    compositions = shares_of(np.c_[np.ones(50), rng.exponential(size=(50, 4)) * (rng.random((50, 4)) < 0.5)])
    totals = rng.integers(1, 30, 50)
    numbers = draw_numbers(compositions, totals, rng)
    assert (numbers.sum(axis=1) == totals).all() and (numbers >= 0).all()
    assert not numbers[compositions == 0].any()


def test_a_gene_that_only_test_cells_express_does_not_swamp_their_spots(toy):
    section, reference = toy.section(toy.shares(100)), toy.reference()
    before = prepared(toy, reference, section).pseudo_spots["test"]
    held_out, counts = reference.obs_names.isin(before.uns["reference_cells"]), reference.X.toarray()
    counts[:, -1] = np.where(held_out, 5, 0)
    counts[np.flatnonzero(~held_out)[:8], -1] = 1
    reference.X = counts
    after = prepared(toy, reference, section).pseudo_spots["test"]
    assert after.obs["library_size"].median() == pytest.approx(before.obs["library_size"].median(), rel=0.2)
