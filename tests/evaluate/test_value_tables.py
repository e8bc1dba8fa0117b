import anndata as ad
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathscape.core.errors import InputError
from pathscape.evaluate.spot_cases import given_shares, truth_note
from pathscape.evaluate.value_tables import read_values, respelled

TYPES = ["L2-3", "CD4+ T", "5HT"]
CELLS = pd.DataFrame([[1, 0, 3], [2, 2, 1], [0, 5, 0]], pd.Index(list("abc"), name="barcode"), TYPES)
SHARES = CELLS.div(CELLS.sum(axis=1), axis=0)


def truth_of(table, tmp_path, types=TYPES):
    table.to_csv(tmp_path / "truth.csv")
    section = ad.AnnData(obs=pd.DataFrame(index=list("abc")))
    return given_shares(section, str(tmp_path / "truth.csv"), types)["truth"]


@pytest.mark.parametrize("clean", [CELLS, SHARES, 100 * SHARES])
@pytest.mark.parametrize(
    "saved",
    [
        lambda table: table.reset_index().set_axis([1, 2, 3]),
        lambda table: table.assign(total=table.sum(axis=1), Unknown=0),
        lambda table: table.assign(X=[10, 20, 30], Y=[5, 5, 9]),
        lambda table: table.set_axis(["L2.3", "CD4..T", "X5HT"], axis=1),
        lambda table: table.rename(columns=str.lower),
    ],
    ids=["row numbers", "a total", "coordinates", "names from R", "lower case"],
)
def test_a_truth_as_users_save_it_equals_the_clean_one(clean, saved, tmp_path):
    truth = truth_of(saved(clean), tmp_path)
    assert truth.columns.tolist() == TYPES
    np.testing.assert_allclose(truth, clean)


def test_the_sums_tell_a_type_that_the_reference_lacks_from_another_column(tmp_path):
    assert truth_of(SHARES.assign(depth=[900, 40, 7], rmse=0.01), tmp_path).columns.tolist() == TYPES
    assert truth_of(SHARES.assign(rmse=0.01), tmp_path).columns.tolist() == TYPES
    truth = truth_of(SHARES[:2], tmp_path, [*TYPES[:2], "B"])
    assert truth.columns.tolist() == TYPES
    note = truth_note(truth, CELLS.index, [*TYPES[:2], "B"])
    assert all(part in note for part in ("scored ('c')", "as 0 ('B')", "misses them ('5HT')"))
    with pytest.raises(InputError, match="'depth' may be cell types"):
        truth_of(CELLS.assign(depth=[900, 40, 7]), tmp_path)


def test_a_name_that_fits_another_type_or_two_is_left_as_it_is():
    assert respelled(["CD4- T"], ["CD4+ T"]) == ["CD4- T"]
    assert respelled(["CD4..T"], ["CD4+ T", "CD4- T"]) == ["CD4..T"]


@given(*[st.lists(st.text("aA1-.", min_size=1, max_size=3), unique=True, max_size=6)] * 2)
def test_respelling_merges_no_columns_and_keeps_exact_names(columns, known):
    names = respelled(columns, known)
    assert len(set(names)) == len(columns)
    assert all(
        new == old or (new in known and old not in known) for old, new in zip(columns, names, strict=True)
    )


def test_neither_row_numbers_nor_values_pass_for_numeric_ids(tmp_path):
    ids, file = pd.Index(["0", "1", "2"]), tmp_path / "table.csv"
    CELLS.set_axis([1, 2, 3]).to_csv(file)
    with pytest.raises(InputError, match="row numbers"):
        read_values(file, ids, TYPES)
    CELLS.set_axis([7, 8, 9]).to_csv(file)
    with pytest.raises(InputError, match="none of its ids"):
        read_values(file, ids, TYPES)
