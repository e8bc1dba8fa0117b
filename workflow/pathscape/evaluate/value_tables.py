"""A user's table of numbers by cell or spot: a truth, or an outside method's predictions."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from pathscape.core.errors import InputError
from pathscape.core.files import unescape
from pathscape.io.joins import CELL_ID_COLUMNS, rows_for
from pathscape.io.numbers import to_numbers
from pathscape.io.spelling import examples, plain
from pathscape.io.tables import read_table

NOT_VALUES = ["", "x", "y", "section", "status"]  # row numbers, and as in the tables that the workflow writes
ROUNDING = 0.03


def _rewritten(name: str) -> set[str]:
    """In any case, and as R's `make.names` or a cleaner of headers leaves it."""
    name = name.casefold()
    dotted = re.sub(r"^(?=[\d_])", "x", re.sub(r"\W", ".", name))
    return {name, dotted, re.sub(r"\W", "_", name)}


def respelled(columns: Sequence[str], known: Sequence[str]) -> list[str]:
    """Each column under its known name, where only one fits. `CD4- T` is no spelling of `CD4+ T`."""
    exact, fitting = set(known) & set(columns), dict[str, list[str]]()
    for name in set(known) - exact:
        for spelling in _rewritten(name):
            fitting.setdefault(spelling, []).append(name)
    fits = [[] if column in exact else fitting.get(column.casefold(), []) for column in columns]
    claims = Counter(name for names in fits for name in names)
    return [
        names[0] if len(names) == 1 and claims[names[0]] == 1 else column
        for column, names in zip(columns, fits, strict=True)
    ]


def read_values(path: Path, names: pd.Index, known: Sequence[str]) -> pd.DataFrame:
    """The rows that the table has for `names`, matched by id. `known` are the columns that it may hold."""
    table, expected = read_table(path), set(known)
    headers = unescape(table.columns.astype(str).to_series()).to_list()
    # A column `name` or `x` is a gene only if it is spelled as the gene is.
    reserved = {*NOT_VALUES, *map(plain, CELL_ID_COLUMNS)}
    table.columns = [
        header if plain(header) in reserved else spelled
        for header, spelled in zip(headers, respelled(headers, known), strict=True)
    ]
    values = [name for name in table.columns if name in expected]
    numbers = {name: to_numbers(table[name], path) for name in values}  # so that none is taken for the ids
    kept = pd.concat([table.drop(columns=values), pd.DataFrame(numbers, table.index)], axis=1)
    kept.attrs = table.attrs
    rows, found = rows_for(names, kept, path, CELL_ID_COLUMNS)
    if len(table) == len(names) and not found.all() and names.astype(str).str.isdigit().all():
        raise InputError(
            f"{path}: it has as many rows as the section, but lacks the id {examples(names[~found])}, so its "
            "ids may be row numbers. Write the section's own ids."
        )
    others = [name for name in rows.columns if name not in expected and plain(name) not in reserved]
    columns = {name: to_numbers(rows[name][found], path) for name in [*values, *others]}
    return pd.DataFrame(columns, names[found])


def _misfit(values: pd.DataFrame) -> float:
    """How far the worst row is from shares or percentages."""
    sums = values.sum(axis=1).loc[lambda total: total > 0]
    return min(np.abs(sums.to_numpy() / whole - 1).max(initial=0) for whole in (1, 100))


def type_columns(values: pd.DataFrame, types: Sequence[str], source: object) -> pd.DataFrame:
    """The columns that are cell types. One that the reference lacks is a type only if the rows' sums show it."""
    known = values.loc[:, values.columns.isin(types)]
    listed = f"The reference's types are {examples(types, 40)}."
    if known.columns.empty:
        raise InputError(f"{source}: no column is a cell type; they are {examples(values.columns)}. {listed}")
    others = values.drop(columns=known.columns).fillna(0)
    telling = [
        name for name, column in others.items() if column.any() and not np.allclose(column, known.sum(axis=1))
    ]
    closer = min(values[[*known.columns, *telling]], known, key=_misfit)
    if telling and _misfit(closer) > ROUNDING:
        raise InputError(
            f"{source}: {examples(telling, 10)} may be cell types or other columns. Correct a misspelled type and "
            f"remove any other column. For a type that the reference lacks, give shares that sum to 1. {listed}"
        )
    return closer
