"""Read a file's fields. The format is detected from the content, not from the extension."""

import codecs
import io
import os
import re
import struct
import zipfile
from collections.abc import Generator, Iterable
from compression import bz2, gzip, lzma, zlib, zstd
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any, TextIO

import numpy as np
from python_calamine import CalamineError

from svmens._utils import memory
from svmens._utils.diagnostics import InputError, Option, format_names
from svmens.tables.binary import read_parquet, read_stata
from svmens.tables.delimited import Tokenizer, detect_dialect
from svmens.tables.layout import extract_table
from svmens.tables.names import find_name
from svmens.tables.raw import RawTable
from svmens.tables.svmlight import is_svmlight, read_svmlight
from svmens.tables.weka import read_arff
from svmens.tables.workbook import read_workbook

type PathLike = str | os.PathLike[str]

_ZIP_SIGNATURE = b"PK\x03\x04"
_WORKBOOK_SIGNATURES = (_ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}  # which tell xlsx and ods from a plain zip
_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_DECOMPRESSORS: dict[bytes, Any] = {  # by magic number
    rb"\x1f\x8b": gzip,
    rb"BZh\d1AY": bz2,
    rb"\xfd7zXZ": lzma,
    rb"\x28\xb5\x2f\xfd": zstd,
}
_BINARY_READERS = {
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": read_stata,
    rb"PAR1\x15": read_parquet,
}
_UNSUPPORTED_FORMATS = {
    rb"\$FL[23]": "an SPSS file",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"RD[XAB][23]\n|X\n\0\0\0": "an R data file",
    rb"ARROW1\0|FEA1\0": "a Feather file",
    rb"MATLAB \d\.\d MAT": "a MATLAB file",
    rb"\x89HDF": "an HDF5 file",
    rb"CDF[\x01\x02]": "a NetCDF file",
    rb"\x93NUMPY": "a NumPy file",
    rb"\x80[\x02-\x05]": "a pickle file",
    rb"SQLite format 3": "an SQLite database",
    rb"%PDF-": "a PDF document",
    rb"7z\xbc\xaf": "a 7z archive",
    rb"Rar!\x1a": "a RAR archive",
    rb"(?s).{257}ustar[\0 ]": "a tar archive",
    rb'\s*\[?\s*\{\s*"[^"]*"\s*:': "a JSON file",
    rb"(?i)\s*<(!doctype|html|\?xml)": "an HTML or XML document",
}
_SIGNATURE_BYTES = 512
_DAMAGE_ERRORS = (
    *(EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError),
    *(zipfile.BadZipFile, struct.error, CalamineError),
)
_BLOCK_BYTES = 2**17
_MAX_LINE_BYTES = 2**25
_MAX_EXTRA_LINES = 100  # beyond MAX_ROWS, for titles and a header
# The format and the dialect are detected from this many lines and characters.
_MIN_HEAD_LINES = 5
_MAX_HEAD_LINES = 1000
_HEAD_CHARACTERS = 20_000


@contextmanager
def prefix_errors(path: PathLike, encoding: str) -> Generator[None]:
    """Convert every read error to an `InputError` that begins with the file's name."""
    name = Path(path).name
    try:
        yield
    except UnicodeError:
        raise InputError(
            t"{name}: the encoding is not {encoding.upper()}. Save it as 'CSV UTF-8', or name its "
            t"{Option('encoding')}, such as cp1252 or utf-16."
        ) from None
    except _DAMAGE_ERRORS as error:
        raise InputError(f"{name}: the file is damaged or malformed: {error}") from None
    except InputError as error:  # keeps its type
        error.diagnostic = t"{name}: {error.diagnostic}"
        raise
    except (OSError, ValueError) as error:
        is_system_error = isinstance(error, OSError) and error.strerror
        cause = f"{error.strerror}." if is_system_error else str(error)
        raise InputError(t"{name}: {cause}") from None


def read_fields(
    path: PathLike, expected_names: list[str], encoding: str, sheet: str | None, header: int | None
) -> RawTable:
    file = Path(path).expanduser()
    if not file.is_file():
        raise ValueError("not a regular file." if file.exists() else "no such file.")
    if header is not None and (type(header) is not int or header < 0):
        raise InputError(
            t"{Option('header')} must be a line number, or 0 for none; got {header!r}."
        )
    with _open_binary(file) as stream:
        signature = stream.read(_SIGNATURE_BYTES)
        for pattern, description in _UNSUPPORTED_FORMATS.items():
            if re.match(pattern, signature):
                raise ValueError(
                    f"this is {description}, which is not supported. Export it as CSV."
                )
        stream.seek(0)
        if signature.startswith(_WORKBOOK_SIGNATURES):
            return read_workbook(_read_bytes(stream), sheet, expected_names, header)
        for pattern, read in _BINARY_READERS.items():
            if re.match(pattern, signature):
                return read(io.BytesIO(_read_bytes(stream)))
        max_rows = _count_rows(stream)
        try:
            text = io.TextIOWrapper(stream, encoding=encoding, newline="")
        except LookupError:
            raise InputError(t"Python has no {Option('encoding')} called {encoding!r}.") from None
        table = _read_text(text, max_rows, expected_names, header)
    return replace(table, needs_bom=signature.startswith(_BOMS))


def _read_text(
    file: TextIO, max_rows: int, expected_names: list[str], header: int | None
) -> RawTable:
    lines = (line.strip().lower() for line in _rewind(file))
    if next((line for line in lines if line[:1] not in "%"), "").startswith("@relation"):
        return read_arff(_rewind(file))
    lines = islice(_rewind(file), (header or 1) - 1, None)
    head = _read_head(line for line in lines if header or not line.startswith(("# ", "##")))
    if not head:
        extent = t" from the line in {Option('header')} on" if header else ""
        raise InputError(t"the file is empty{extent}.")
    if is_svmlight(head):
        return read_svmlight(_rewind(file))
    memory.check_shape(1, max(map(head[-1].count, ",;|")))  # before a huge line is split
    # If the header is a single expected name, spaces and commas in the rows are not separators.
    is_one_column = not re.search("[,;|\t]", head[0]) and find_name(head[0], expected_names)
    separator, quote = ("\t", '"') if is_one_column else detect_dialect(head)
    tokenizer = Tokenizer(_rewind(file), "\n".join(head), separator, quote)
    return extract_table(tokenizer.read_records(file), max_rows, expected_names, header, tokenizer)


def _open_binary(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        start = file.read(_SIGNATURE_BYTES)
    for magic_number, decompressor in _DECOMPRESSORS.items():
        if re.match(magic_number, start):
            return decompressor.open(path)
    return (start.startswith(_ZIP_SIGNATURE) and _open_zip_member(path)) or path.open("rb")


def _open_zip_member(path: Path) -> IO[bytes] | None:
    """Open an archive's only file, apart from hidden ones. None if the archive is a workbook."""
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search(r"(^|/)\.[^./]|/$", name)]
        if _WORKBOOK_PARTS.intersection(names):
            return None
        if len(names) != 1:
            raise ValueError(
                f"the zip archive holds {len(names)} files: {format_names(names)}. Extract one."
            )
        try:
            return archive.open(names[0])
        except RuntimeError as error:  # it is encrypted, or its compression is unsupported
            raise ValueError(f"the zip archive cannot be opened: {error}. Extract it.") from None


def _rewind(file: TextIO) -> TextIO:
    """Move to the start of `file`, past any byte order mark."""
    file.seek(0)
    if file.read(1) != "\ufeff":
        file.seek(0)
    return file


def _read_bytes(stream: IO[bytes]) -> bytes:
    memory.require_memory(2 * stream.seek(0, os.SEEK_END), "Reading this file")
    stream.seek(0)
    return stream.read()


def _count_rows(stream: IO[bytes]) -> int:
    """An upper bound on the row count. Rejects an oversized file before it is parsed."""
    row_count, line_bytes, last_byte = 1, 0, b"\n"
    while block := stream.read(_BLOCK_BYTES):
        codes, last_byte = np.frombuffer(last_byte + block, np.uint8), block[-1:]
        is_end = (codes == ord("\n")) | (codes == ord("\r"))
        row_count += int(np.count_nonzero(is_end[1:] > is_end[:-1]))  # not the empty lines
        line_bytes = 0 if 0 < np.count_nonzero(is_end) < len(is_end) else line_bytes + len(block)
        if line_bytes > _MAX_LINE_BYTES:
            raise ValueError(
                f"a line, or a run of empty lines, is over the limit of {_MAX_LINE_BYTES >> 20} MB."
            )
        if row_count > memory.MAX_ROWS + _MAX_EXTRA_LINES:
            raise ValueError(f"rows are over the limit of {memory.MAX_ROWS:,}. Use a sample.")
        if stream.tell() % _MAX_LINE_BYTES == 0:  # the query is too slow for every block
            memory.require_memory(2 * stream.tell(), "Reading this file")
    return row_count


def _read_head(lines: Iterable[str]) -> list[str]:
    """The first non-empty lines, up to about `_HEAD_CHARACTERS`."""
    non_empty = (line.rstrip("\r\n") for line in lines if line.strip())
    head = list(islice(non_empty, _MIN_HEAD_LINES))
    max_length = max(map(len, head), default=1)
    return head + list(islice(non_empty, min(_MAX_HEAD_LINES, _HEAD_CHARACTERS // max_length)))
