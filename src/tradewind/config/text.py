"""Reads text files as editors and shells really save them."""

import codecs
from pathlib import Path

from tradewind.model.errors import Invalid

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None


def decode(data: bytes, name: object) -> str:
    """Every kind of line end becomes a line feed."""
    encoding = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), "utf-8-sig")
    try:
        text = data.decode(encoding)
        fault = text.find("\0")
    except UnicodeDecodeError as error:
        text = data[: error.start].decode(encoding, errors="ignore")
        fault = len(text)
    if fault >= 0:
        line = text.count("\n", 0, fault) + 1
        raise Invalid(f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
