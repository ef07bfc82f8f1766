"""Bytes that an editor or a spreadsheet saved, as text."""

# The code pages in which Windows saves CSV: the web's name for each, and Python's.
CODE_PAGES = {"GBK": "gb18030", "Big5": "cp950", "Shift_JIS": "cp932", "EUC-KR": "cp949", "windows-874": "cp874"}
CODE_PAGES |= {f"windows-{number}": f"windows-{number}" for number in range(1250, 1258)}


def decoded(data: bytes) -> tuple[str, str]:
    """The text, and the name of an encoding that writes it back."""
    from turbohtml.detect import Detection, detect

    # The hint makes it Windows-1252 unless the evidence is strong: otherwise one Western file in a hundred is misread.
    options = Detection(allowed=frozenset([*CODE_PAGES, "UTF-8", "UTF-8-SIG", "UTF-16LE", "UTF-16BE"]), tld="fr")
    # A page's <meta> in a cell does not speak for the file.
    found = None if data.isascii() else detect(data.replace(b"<", b" "), options).encoding
    encoding = CODE_PAGES.get(found, found.lower()) if found else "utf-8"
    return data.decode(encoding, "replace").removeprefix("\ufeff"), encoding
