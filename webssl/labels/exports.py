"""Records, as labelling tools and webssl write them in JSON and Parquet, to the rows of a table."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

COLUMNS = 256
BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff\x1a]*")
METADATA = ("meta", "metadata", "data")

Record = dict[str, Any]


class Sheet(NamedTuple):
    """Rows of cells. `links` has the address that a cell links to, by its row and column."""

    name: str
    rows: list[list[str]]
    lines: list[int]
    links: dict[tuple[int, int], str]


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"|\s*\[\s*\]\s*$', text))


def json_records(text: str) -> Iterator[tuple[int, Record]]:
    """Each object of an array or of JSON Lines, indented or not, with the line that it starts on."""
    decoder = json.JSONDecoder()
    line, counted, end = 1, 0, 0
    while (gap := BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        record, end = decoder.raw_decode(text, gap.end())
        if not isinstance(record, dict):
            raise ValueError(f"line {line} holds no JSON object")
        yield line, record
    if text.lstrip().startswith("[") and "]" not in text[end:]:
        raise EOFError


def sheet_of_records(name: str, records: Iterable[tuple[int, Record]]) -> Sheet:
    """A header, and a row for each annotation."""
    flat = [(line, row) for line, record in records for row in _annotations(record)]
    accepted = [(line, row) for line, row in flat if row.get("answer") not in ("reject", "ignore")]  # Prodigy's
    if left_out := len(flat) - len(accepted):
        warnings.warn(f"{name}: left out {left_out:,} whose answer is reject or ignore.", stacklevel=2)
    columns = list(dict.fromkeys(key for _, row in flat for key in row))[:COLUMNS]
    rows = [[cell_text(row.get(column)) for column in columns] for _, row in accepted]
    return Sheet(name, [columns, *rows], [1, *(line for line, _ in accepted)], {})


def cell_text(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1 and not isinstance(value[0], list):
        return cell_text(value[0])
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or value != value else str(value)  # NaN is not itself


def _annotations(record: Record) -> list[Record]:
    if isinstance(record.get("data"), dict) and isinstance(record.get("annotations"), list):
        return _studio_annotations(record)
    # Prodigy and doccano may keep the URL among the metadata. A label there is the page's old one, not theirs.
    for key in METADATA:
        if isinstance(record.get(key), dict):
            record = record | {name: url for name, url in _addresses(record[key]).items() if name not in record}
    if "answer" in record and isinstance(record.get("accept"), list):  # the options chosen in Prodigy
        return [record | {"label": record["accept"]}]
    return [record]


def _studio_annotations(task: Record) -> list[Record]:
    """A task of Label Studio's full export, laid out as in its JSON-MIN. Predictions and drafts are no labels."""
    done = [annotation for annotation in task["annotations"] if not annotation.get("was_cancelled")]
    done = [annotation for annotation in done if annotation.get("ground_truth")] or done
    page = _addresses(task["data"]) | {"annotation_id": None, "label": None}
    return [page | _choices(annotation.get("result") or []) for annotation in done] or [page]


def _choices(results: list[Record]) -> Record:
    chosen = (result for result in results if result.get("type") in ("choices", "taxonomy"))
    return {result.get("from_name", "label"): result["value"] for result in chosen}


def _addresses(fields: Record) -> Record:
    """The fields that may name the page."""
    return {
        name: value
        for name, value in fields.items()
        if name.lower() in ("url", "path", "file") or (isinstance(value, str) and re.fullmatch(r"\w+://\S+", value))
    }
