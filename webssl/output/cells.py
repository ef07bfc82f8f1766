"""Any value of a row, for a format that has no type for it."""

from collections.abc import Sequence
from typing import Any

import orjson

Row = Sequence[Any]

LIST_SEPARATOR = " | "


def as_text(cell: Any) -> str:
    """A list of strings is joined, and anything else with parts is written as JSON."""
    if cell is None:
        return ""
    if isinstance(cell, tuple | list) and all(isinstance(part, str) for part in cell):
        return LIST_SEPARATOR.join(cell)
    return as_json(cell).decode() if isinstance(cell, tuple | list | dict) else _scalar_text(cell)


def as_json(value: Any) -> bytes:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    try:
        return orjson.dumps(value, _scalar_text, options)
    except orjson.JSONEncodeError:  # half an emoji, or a whole number of more than 64 bits
        import json

        return json.dumps(value, default=_scalar_text, ensure_ascii=False).encode(errors="replace")


def _scalar_text(cell: Any) -> str:
    if isinstance(cell, bytes):
        from base64 import b64encode

        return b64encode(cell).decode()
    return cell.isoformat() if hasattr(cell, "isoformat") else str(cell)
