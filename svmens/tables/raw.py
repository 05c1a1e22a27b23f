"""A table's unparsed fields, as every format yields them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched, groupby
from typing import Any, Self

import numpy as np
import pyarrow as pa

from svmens._preprocessing.categories import normalize_mark
from svmens._preprocessing.text import normalize_whitespace
from svmens._utils import memory
from svmens._utils.diagnostics import Diagnostic, InputError, Option
from svmens._utils.progress import track_progress
from svmens.tables.columns import FileColumn

type Record = tuple[int, list[str]]  # the line on which a row starts, and its fields

_BYTES_PER_FIELD = 32  # its text, and its number in the column and in the DataFrame
# The fields that are Python strings at one time.
_BATCH_FIELDS = 2**17
_MIN_BATCH_ROWS = 50


@dataclass(frozen=True)
class RawTable:
    """A table's unparsed fields, in at least one row."""

    header: list[str] | None
    columns: list[Any]  # `Texts`, or arrays from LIBSVM's format or from a DataFrame
    lines: np.ndarray  # the line on which each row starts
    diagnostics: Sequence[Diagnostic] = ()
    separator: str = ""  # "" for a format with typed numbers, such as a workbook
    nominal_names: Collection[str] = ()  # the columns that the file declares categorical
    is_svmlight: bool = False
    needs_bom: bool = False
    missing_marks: frozenset[str] = frozenset()  # that the user specified

    def __post_init__(self) -> None:
        if not len(self.lines):
            raise InputError(
                t"there is a header but no rows. If the file's only line is a data row, set "
                t"{Option('header')} to 0."
            )

    def add_missing_marks(self, marks: str | Collection[object]) -> Self:
        texts = map(str, [marks] if isinstance(marks, str | int | float) else marks)
        return replace(self, missing_marks=self.missing_marks.union(map(normalize_mark, texts)))

    @cached_property
    def names(self) -> list[str]:
        """Unique names. Every column of a repeated name is numbered: "ISE (1)", "ISE (2)"."""
        header = self.header or [""] * len(self.columns)
        names = [normalize_whitespace(name) or f"column {n}" for n, name in enumerate(header, 1)]
        counts, numbers = Counter(names), Counter()
        for index, name in enumerate(names):
            while counts[name] > 1 and names[index] in counts:
                numbers[name] += 1
                names[index] = f"{name} ({numbers[name]})"
        return names

    def get_column(self, index: int, rows: np.ndarray | None = None) -> FileColumn:
        """The column at `index`, in all rows or in those whose indices are in `rows`."""
        name, fields, lines = self.names[index], self.columns[index], self.lines
        if rows is not None:
            fields, lines = fields.take(rows), lines[rows]
        counts, is_nominal = np.broadcast_to(1, len(fields)), name in self.nominal_names
        return FileColumn(name, fields, counts, is_nominal, self.missing_marks, lines=lines)


def check_size(row_count: int, field_count: int) -> None:
    """Reject a table that is over the column limit or the available memory."""
    memory.check_shape(1, field_count - 1)
    memory.require_memory(_BYTES_PER_FIELD * row_count * field_count, "Reading this table")


def collect_fields(
    records: Iterable[tuple[int, Any]], max_rows: int, field_count: int
) -> tuple[pa.Table, np.ndarray]:
    """The fields, and each row's line. In place of a row, a record may hold a table of rows."""
    check_size(max_rows, field_count)
    names, batch_rows = [*map(str, range(field_count))], _BATCH_FIELDS // field_count
    tables, lines = [pa.table([pa.array([], pa.string())] * field_count, names)], [np.arange(0)]
    with track_progress("Reading", max_rows) as show_progress:
        for is_table, group in groupby(records, lambda record: isinstance(record[1], pa.Table)):
            size = 1 if is_table else max(batch_rows, _MIN_BATCH_ROWS)
            for starts, rows in (zip(*b, strict=True) for b in batched(group, size, strict=False)):
                columns = rows[0].columns if is_table else zip(*rows, strict=True)
                tables.append(pa.table(list(columns), schema=tables[0].schema))
                lines.append(starts[0] + np.arange(len(rows[0])) if is_table else np.array(starts))
                show_progress(sum(map(len, lines)))
    return pa.concat_tables(tables), np.concatenate(lines)
