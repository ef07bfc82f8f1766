import datetime
import decimal

import pyarrow as arrow
import pytest
from pyarrow import parquet

from webssl.output.tables import TableWriter


def written(path, batches, types=None):
    TableWriter(["cell"], path, types or {}).write([[(cell,) for cell in batch] for batch in batches])
    return parquet.read_table(path)


@pytest.mark.parametrize(
    "column",
    [
        arrow.array([None, 3], arrow.int8()),
        arrow.array([None, None], arrow.float32()),
        arrow.array([None, datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC)], arrow.timestamp("ms", "UTC")),
        arrow.array([decimal.Decimal("1.50"), None], arrow.decimal128(9, 2)),
        arrow.array([[], [("a", 1)]], arrow.map_(arrow.string(), arrow.int32())),
        arrow.array([[], [{"a": 2**63}]], arrow.list_(arrow.struct({"a": arrow.uint64()}))),
        arrow.array(["en", "de"]).dictionary_encode(),
    ],
    ids=lambda column: str(column.type),
)
def test_a_given_type_is_kept(tmp_path, column):
    table = written(tmp_path / "out.parquet", [[cell] for cell in column.to_pylist()], {"cell": column.type})
    assert table.schema.types == [column.type] and table["cell"].to_pylist() == column.to_pylist()


@pytest.mark.parametrize("bytes_a_group", [-1, 1000])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([None, 1, 2.5], [None, 1.0, 2.5]),
        ([[], None, [1]], [[], None, [1]]),
        ([None, {"a": 0.5}, {"b": 0.25}], [None, {"a": 0.5, "b": None}, {"a": None, "b": 0.25}]),
        ([1, "a", [2], None], ["1", "a", "[2]", None]),
        ([{}, {}], ["{}", "{}"]),
        ([2**60 + 1, 0.5], [float(2**60 + 1), 0.5]),
    ],
)
def test_a_column_widens_to_hold_later_values(tmp_path, monkeypatch, cells, expected, bytes_a_group):
    monkeypatch.setattr("webssl.output.parquet.BYTES_A_GROUP", bytes_a_group)
    assert written(tmp_path / "out.parquet", [[cell] for cell in cells])["cell"].to_pylist() == expected
