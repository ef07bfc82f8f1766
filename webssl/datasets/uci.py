"""The twelve UCI data sets of Zhou and Li's Table II, read from ARFF files into matrices."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import arff

from webssl.datasets.corpora import catalogue, places
from webssl.errors import SourceError
from webssl.sources.streams.byte_streams import Damage, as_damage


@dataclass(frozen=True, eq=False)
class DataSet:
    """Rows of attributes with their classes. Nominal values and classes are numbered in the file's order."""

    X: np.ndarray  # NaN is missing
    y: np.ndarray
    feature_names: list[str]
    value_names: dict[int, list[str]]  # for each nominal column
    class_names: list[str]


def read_uci(name: str) -> DataSet:
    """One of the paper's data sets, such as "vote". If it is not on the machine, it alone is downloaded."""
    facts, folders = catalogue()["uci"], places("uci")
    if name not in facts["tables"]:
        raise SourceError(f"{name}: no such table. Choose one of {', '.join(facts['tables'])}.")
    for folder in folders:
        if (file := folder / f"{name}.arff").exists():
            return read_arff(file)

    from webssl.datasets.fetch import fetch_table

    return read_arff(fetch_table(name, facts, folders[-1]))


def read_arff(path: Path) -> DataSet:
    """A dense ARFF file of numeric and nominal attributes, of which the last is the class."""
    try:
        with as_damage(), open(path, encoding="utf-8-sig", errors="replace") as file:
            return _data_set(*arff.loadarff(file))
    except Damage as damage:
        remedy = "Delete it, and it is downloaded again."
        raise SourceError(f"{path}: cannot be read ({damage}). {remedy}") from damage


def _data_set(rows: np.ndarray, attributes: arff.MetaData) -> DataSet:
    names = attributes.names()
    values = [list(attributes[name][1] or ()) for name in names]  # a numeric attribute has none
    table = np.column_stack([_numbers(rows[name], declared) for name, declared in zip(names, values, strict=True)])
    if not table.size or not values[-1] or np.isnan(table[:, -1]).any():
        raise Damage("it needs rows that end with a nominal class")
    nominal = {column: declared for column, declared in enumerate(values[:-1]) if declared}
    return DataSet(table[:, :-1], table[:, -1].astype(int), names[:-1], nominal, values[-1])


def _numbers(column: np.ndarray, values: list[str]) -> np.ndarray:
    if not values:
        return column
    codes = {value.encode(): float(code) for code, value in enumerate(values)}
    return np.array([codes.get(cell, np.nan) for cell in column])
