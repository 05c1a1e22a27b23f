"""Select a workbook's sheet, and read its fields."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from svmens._utils import memory
from svmens._utils.diagnostics import InputError, Option, format_names
from svmens.tables.layout import extract_table
from svmens.tables.names import find_name
from svmens.tables.raw import RawTable, check_size

type _Rows = list[tuple[int, list[Any]]]  # each row's number and values, with "" for no value

_MIN_CELL_FRACTION = 0.2  # of the largest sheet's non-empty cells, for the default sheet
# A sheet is sparse if its bounding box exceeds both.
_MAX_DENSE_AREA = 2**20
_MAX_AREA_PER_CELL = 10
_MEMORY_PER_XML_BYTE = 4


def read_workbook(
    content: bytes, requested: str | None, expected_names: list[str], header: int | None
) -> RawTable:
    """Read the requested sheet, or the first visible one that is not much below the largest."""
    is_sparse = content.startswith(b"PK") and _has_sparse_sheet(content)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    visible = {s.name: s.visible for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet}
    names = [name for name in visible if visible[name] == SheetVisibleEnum.Visible]
    all_names = format_names(visible)
    if requested is not None:
        if (name := find_name(str(requested), list(visible))) is None:
            raise InputError(t"no {Option('sheet')} is called {requested!r}. Found {all_names}.")
        names = [name]
    sheets = {
        name: _read_sparse_sheet(content, name) if is_sparse else _read_dense_sheet(book, name)
        for name in names
    }
    counts = {name: sum(len(row) - row.count("") for _, row in sheets[name]) for name in names}
    if not any(counts.values()):
        raise InputError(
            t"the sheet(s) {format_names(names)} are empty. Name another {Option('sheet')}."
        )
    name = next(name for name in names if counts[name] >= _MIN_CELL_FRACTION * max(counts.values()))
    records = (
        (line, [repr(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values])
        for line, values in sheets[name]
        if any(str(value).strip() for value in values)
    )
    table = extract_table(records, len(sheets[name]), expected_names, header)
    diagnostics = list(table.diagnostics)
    if requested is None and sum(counts.get(other) != 0 for other in visible) > 1:
        diagnostics.append(t"Read only {name!r}; {Option('sheet')} names another of {all_names}.")
    # Without a BOM, Excel does not decode the predictions as UTF-8.
    return replace(table, diagnostics=diagnostics, needs_bom=True)


def _has_sparse_sheet(content: bytes) -> bool:
    """Whether an xlsx sheet has a distant cell. calamine allocates the whole bounding box."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    for part in (part for part in archive.infolist() if part.filename.endswith(".xml")):
        memory.require_memory(_MEMORY_PER_XML_BYTE * part.file_size, "Reading this workbook")
        xml = archive.read(part) if "worksheets/" in part.filename else b""
        height = max(map(int, re.findall(rb' r="(\d+)"', xml)), default=0)
        columns = re.findall(rb' r="([A-Z]+)\d', xml)
        last_column = max(set(columns), key=lambda letters: (len(letters), letters), default=b"")
        width = sum((code - ord("@")) * 26**power for power, code in enumerate(last_column[::-1]))
        if height * width > max(_MAX_DENSE_AREA, _MAX_AREA_PER_CELL * len(columns)):
            return True
    return False


def _read_dense_sheet(book: CalamineWorkbook, name: str) -> _Rows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return list(enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1))


def _read_sparse_sheet(content: bytes, name: str) -> _Rows:
    """Stream a sheet with openpyxl, which is slower, and merge adjacent empty columns."""
    import openpyxl  # imported on demand, because it is slow to import

    sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[name]
    sheet.reset_dimensions()  # or every row is padded to the bounding box
    rows = {
        line: {index: value for index, value in enumerate(values) if value is not None}
        for line, values in enumerate(sheet.values, 1)
        if values
    }
    indices = sorted({index + step for row in rows.values() for index in row for step in (0, 1)})
    check_size(len(rows), len(indices))
    return [(line, [row.get(index, "") for index in indices]) for line, row in rows.items()]
