"""Whether a file is one of webssl's own results, which can be made again, and holds no work of its user's."""

import csv
import re
from contextlib import closing, suppress
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import orjson

from webssl.errors import WebsslError
from webssl.output.receipts import is_unchanged
from webssl.output.warc import SOFTWARE
from webssl.records import Prediction
from webssl.sources.streams.byte_streams import Damage, as_damage, unpacked

WITHOUT_LABELS = ("url,title,text,anchors", "url,kind,subject", "label,view,word,strength")
TO_BE_LABELLED = ("url,label,title,guess", "url,score,title,label")
OTHERS_PREDICTIONS = re.compile(rb"(\xef\xbb\xbf)?url,label,confidence\r+\n")  # as Python's csv module writes them
CLASS_NAME = re.compile("label|class|categor", re.I)
LONGEST_FIRST_LINE = 2**26


def is_own_result(path: Path) -> bool:
    unchanged = is_unchanged(path)
    if unchanged or _is_model(path):
        return True
    with suppress(Damage, WebsslError), as_damage():
        return unchanged is None and _looks_like_a_result(path)
    return False


def _is_model(path: Path) -> bool:
    from webssl.model.archive import open_archive

    with suppress(WebsslError), open_archive(path):
        return True
    return False


def _looks_like_a_result(path: Path) -> bool:
    """All that there is to go by without a receipt: after a move, on another machine, or from a redirection."""
    with open(path, "rb") as file:
        head, stream = unpacked(file)
        if head.startswith(b"WARC/"):
            return f"\r\n\r\n{SOFTWARE} ".encode() in head[:1000]
        if OTHERS_PREDICTIONS.match(head):
            return all(_is_confidence(line.rpartition(b",")[2]) for line in islice(stream, 1, None) if line.strip())
        row = _first_row(path, stream.readline(LONGEST_FIRST_LINE), stream.readline(LONGEST_FIRST_LINE))
    names = tuple(row)
    if names[:3] == Prediction._fields:
        # People, too, note how sure they are, or put their own label beside the model's.
        return _is_confidence(row["confidence"] or 0) and not any(map(CLASS_NAME.search, names[3:]))
    if ",".join(names) in TO_BE_LABELLED:
        from webssl.labels.read import read_label_rows

        return not read_label_rows([path])
    return ",".join(names) in WITHOUT_LABELS


def _is_confidence(cell: Any) -> bool:
    return 0 <= round(float(cell), 3) <= 1  # fastText gives up to 1.00001


def _first_row(path: Path, first_line: bytes, second_line: bytes) -> dict[str, Any]:
    if first_line.startswith(b"PAR1"):
        from pyarrow import parquet

        with parquet.ParquetFile(path) as table:
            rows = (batch.to_pylist()[0] for batch in table.iter_batches(1))
            return next(rows, dict.fromkeys(table.schema_arrow.names))
    if first_line.startswith(b"PK"):
        import openpyxl

        with closing(openpyxl.load_workbook(path, read_only=True)) as book:
            cells = book.worksheets[0].values
            return dict(zip_longest(next(cells, ()), next(cells, ())))
    if first_line.startswith(b"{"):
        return dict(orjson.loads(first_line))
    # We write no byte order mark and no carriage return, so any other table that Excel has saved is not taken for ours.
    names = first_line.decode().removesuffix("\n").split(",")
    return dict(zip_longest(names, next(csv.reader([second_line[:10_000].decode(errors="replace")]))[: len(names)]))
