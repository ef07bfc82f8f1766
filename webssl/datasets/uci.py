"""The twelve UCI data sets of Zhou and Li's Table II, read from ARFF files into matrices."""

import csv
import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from webssl.datasets.corpora import corpus_folder
from webssl.errors import SourceError

_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|[^\s{]+)\s*(?:\{(.*)\}|numeric|real|integer)""", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class DataSet:
    """Rows of attributes with their classes. Nominal values and classes are numbered in the file's order."""

    X: np.ndarray  # NaN is missing
    y: np.ndarray
    feature_names: list[str]
    value_names: dict[int, list[str]]  # for each nominal column
    class_names: list[str]


def read_uci(name: str) -> DataSet:
    """One of the paper's data sets, such as "vote"."""
    return read_arff(corpus_folder("uci") / f"{name}.arff")


def read_arff(path: Path) -> DataSet:
    """A dense ARFF file of numeric and nominal attributes, of which the last is the class."""
    try:
        lines = [line.strip() for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines()]
        return _data_set([line for line in lines if line and not line.startswith("%")])
    except (OSError, ValueError, csv.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise SourceError(f"{path}: cannot be read ({cause}). Get it again with `webssl corpora fetch uci`.") from error


def _data_set(lines: list[str]) -> DataSet:
    attributes = [_attribute(line) for line in lines if line.lower().startswith("@attribute")]
    names, values = [name for name, _ in attributes], [declared for _, declared in attributes]
    table = np.array([_row(line, values) for line in lines if not line.startswith("@")])
    if not table.size or not values[-1] or np.isnan(table[:, -1]).any():
        raise ValueError("it needs rows that end with a nominal class")
    nominal = {column: declared for column, declared in enumerate(values[:-1]) if declared}
    return DataSet(table[:, :-1], table[:, -1].astype(int), names[:-1], nominal, values[-1])


def _attribute(line: str) -> tuple[str, list[str]]:
    """An attribute's name and its values; a numeric one has none."""
    if not (match := _ATTRIBUTE.match(line)):
        raise ValueError(f"{line[:60]!r} is neither numeric nor nominal")
    return match[1].strip("'"), _cells(match[2]) if match[2] else []


def _row(line: str, values: list[list[str]]) -> list[float]:
    try:
        pairs = zip(_cells(line), values, strict=True)
        return [math.nan if cell == "?" else codes.index(cell) if codes else float(cell) for cell, codes in pairs]
    except ValueError:
        raise ValueError(f"the row {line[:60]!r} does not fit the attributes") from None


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], quotechar="'", skipinitialspace=True))]
