"""Read and write a CSV file that a spreadsheet may have saved again."""

import codecs
import csv
import io
import re
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from svmens._utils.atomic_write import write_atomically

_DELIMITERS = ",;\t"
_NUMBER_PATTERN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)")
_MONTHS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?"
)
# A spreadsheet shows a longer integer in scientific notation, and saves it so.
_PRESERVED_PATTERN = re.compile(
    rf"[1-9][0-9]{{0,10}}|(?!(true|false|({_MONTHS})[\W\d]*\d)\s*$)[^\W\d].*",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Sheet:
    """Rows of fields, as long as `header`. Added columns may have empty or duplicate names."""

    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    delimiter: str = ","


def read_sheet(path: Path, key_column: str) -> Sheet:
    """Read `path`, with the delimiter that makes `key_column` one of its columns."""
    content = path.read_bytes()
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:  # Excel's plain "CSV"; latin-1 covers cp1252's undefined bytes
        text = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in content)
    for delimiter in _DELIMITERS:
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
        except csv.Error:
            continue
        if rows and key_column in rows[0]:
            column_count = max(map(len, rows))
            header, *padded = (tuple(row + [""] * (column_count - len(row))) for row in rows)
            return Sheet(header, tuple(padded), delimiter)
    raise ValueError(
        f"{path} is not a CSV file with the column {key_column!r} in its first row, and will not "
        "be overwritten. Repair it, or specify another --out."
    )


def write_sheet(path: Path, sheet: Sheet) -> None:
    text = "".join(
        sheet.delimiter.join(_quote_field(field, sheet.delimiter) for field in row) + "\r\n"
        for row in (sheet.header, *sheet.rows)
    )
    with write_atomically(path) as file:
        file.write(text if text.isascii() else f"\ufeff{text}")  # Excel needs the BOM for UTF-8


def escape_text(text: str) -> str:
    """Prefix an apostrophe if a spreadsheet would evaluate `text`, or alter it as a number."""
    text = text.encode(errors="backslashreplace").decode()  # a file name need not be Unicode
    return text if not text or _PRESERVED_PATTERN.fullmatch(text) else f"'{text}"


def find_spelling(text: str, fields: Container[str]) -> str:
    """Return the field among `fields` that stands for `text`; by default `escape_text(text)`.

    A spreadsheet may drop the apostrophe, and an existing file may have one that is not needed.
    """
    spellings = (escape_text(text), text, f"'{text}")
    return next((spelling for spelling in spellings if spelling in fields), spellings[0])


def parse_number(field: str) -> float | None:
    """Return the value of a field with a decimal point or comma, or None if it is no number."""
    return float(field.replace(",", ".")) if _NUMBER_PATTERN.fullmatch(field.strip()) else None


def format_number(value: float | None, decimal_mark: str = ".") -> str:
    return "" if value is None else f"{round(value, 4):.10g}".replace(".", decimal_mark)


def _quote_field(field: str, delimiter: str) -> str:
    """Quote semicolons and tabs in any file, since a spreadsheet may also split at them."""
    if re.search(rf'[{delimiter};\t"\r\n]', field):
        return '"' + field.replace('"', '""') + '"'
    return field
