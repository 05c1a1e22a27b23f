"""Locate the table among a file's records: below titles, above totals and beside notes."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from math import isclose
from typing import Any

import numpy as np
import pyarrow as pa

from svmens._preprocessing.arrow import Texts, pc
from svmens._preprocessing.number_format import detect_decimal_mark, is_number, parse_number
from svmens._preprocessing.text import normalize_whitespace
from svmens._utils import memory
from svmens._utils.diagnostics import Diagnostic, InputError, Option, format_names
from svmens.tables.delimited import Tokenizer
from svmens.tables.header import (
    estimate_data_probability,
    find_table_start,
    is_comment,
    qualify_names,
)
from svmens.tables.raw import RawTable, Record, collect_fields

_TOTAL = re.compile(
    r"(grand |sub)?(totals?|totale|sum|summe|gesamt|mean|average|итого|всего|合计|合計|总计|합계):?"
)
# These count only below a total or a mean: SD is also South Dakota, and Max a name.
_STATISTIC = re.compile(r"(sd|std|st\.? ?dev|sem?|median|min|max|count)[.:]?")
_MAX_SUMMED_ROWS = 20_000  # larger tables are not checked for an unlabelled row of totals
_SUM_TOLERANCE = 1e-4
_SAMPLE_SIZE = 50  # the fields of a row or a column that are examined for a total
# Fewer rows may be unique, or add up, by chance.
_MIN_UNIQUE_LABELS = 5
_MIN_SUMMED_ROWS = 10
# The fields and rows that header detection examines.
_HEAD_FIELDS = 100_000
_MIN_HEAD_ROWS = 30
_MAX_HEAD_ROWS = 1000
_MAX_PREAMBLE_ROWS = 10  # in which an empty line may precede the header
# A row below the header is skipped if a data row is this improbable; the second limit applies
# below another such row.
_SUBHEADER_PROBABILITIES = 0.001, 0.05


def extract_table(
    records: Iterator[Record],
    max_rows: int,
    expected_names: list[str],
    header_line: int | None,
    tokenizer: Tokenizer | None = None,
) -> RawTable:
    """Split non-blank `records` into a header and columns.

    `expected_names` helps to detect the header. If `records` come from `tokenizer`, it reads the
    rows below the first ones in blocks.
    """
    separator = tokenizer.separator if tokenizer else ""
    preamble: deque[Record] = deque(maxlen=3)  # the first row, and two of those above it
    for line, row in records:
        preamble.append((line, row))
        if line >= header_line if header_line else not is_comment(row):
            break
    if header_line and header_line not in dict(preamble):
        raise InputError(t"no row starts on line {header_line}. Pass another {Option('header')}.")
    if not preamble:
        raise ValueError("the file is empty.")
    memory.check_shape(1, len(preamble[-1][1]) - 1)
    row_count = min(_MAX_HEAD_ROWS, _HEAD_FIELDS // len(preamble[-1][1]))
    head = [*preamble, *islice(records, max(_MIN_HEAD_ROWS, row_count))]
    start = None if header_line is None else len(preamble) - 1
    header, body, diagnostics = _split_header(head, expected_names, start, header_line, separator)

    first_row = header or body[0][1]
    rest = chain(body, tokenizer.read_blocks(len(first_row)) if tokenizer else records)
    rest = _filter_records(rest, first_row, bool(header), separator, diagnostics)
    fields, lines = collect_fields(rest, max_rows, len(first_row))
    repeats = _find_rows(fields, header) if header else np.arange(0)
    diagnostics += [f"Left out line {line}, which repeats the header." for line in lines[repeats]]
    if len(skipped := np.append(repeats, _find_rows(fields, [""] * len(first_row)))):
        fields, lines = (
            fields.take(np.delete(range(len(lines)), skipped)),
            np.delete(lines, skipped),
        )
    has_row_labels = len(lines) and fields[0][0].as_py().strip()  # whose heading may be blank
    if not all(field.strip() for field in first_row[bool(has_row_labels) :]):
        is_in_table, indices, notes = _find_main_block(first_row, fields, bool(header))
        fields, lines = fields.select(indices.tolist()).filter(is_in_table), lines[is_in_table]
        header = header and [header[index] for index in indices]
        diagnostics += notes
    end = len(lines)
    while end > 2 and _STATISTIC.fullmatch(normalize_whitespace(str(fields[0][end - 1])).lower()):
        end -= 1
    while end > 2 and _ends_with_total(fields[:end]):
        end -= 1
        diagnostics += [f"Left out line {line}, a row of totals." for line in lines[end:]]
        fields, lines = fields[:end], lines[:end]
    return RawTable(header, fields.columns, lines, diagnostics, separator)


def _split_header(
    head: list[Record],
    expected_names: list[str],
    start: int | None,
    header_line: int | None,
    separator: str,
) -> tuple[list[str] | None, list[Record], list[Diagnostic]]:
    """The header, if there is one, the first data rows, and diagnostics.

    `start` is the index in `head` of the table's first row, if `header_line` determines it.
    """
    rows = [[field.strip() for field in row] for _, row in head]
    follows_blank = [
        index
        for index, ((line, row), (next_line, _)) in enumerate(
            pairwise(head[:_MAX_PREAMBLE_ROWS]), 1
        )
        if next_line > line + 1 + "".join(row).count("\n")  # a quoted field may span lines
    ]
    start, has_header = (
        find_table_start(rows, follows_blank, expected_names, separator)
        if start is None
        else (start, bool(header_line))
    )
    diagnostics: list[Diagnostic] = []
    if start and header_line is None:
        diagnostics.append(
            t"Skipped what is above line {head[start][0]} as a title; {Option('header')} overrules."
        )
    if not has_header:
        return None, head[start:], diagnostics
    header = qualify_names(rows[start], rows[start - 1] if start else []) or head[start][1]
    index, threshold = start + 1, _SUBHEADER_PROBABILITIES[0]
    while (
        index < len(rows) and estimate_data_probability(rows[index], rows[index + 1 :]) < threshold
    ):
        diagnostics.append(f"Skipped line {head[index][0]}: questions, units or types, not data.")
        index, threshold = index + 1, _SUBHEADER_PROBABILITIES[1]
    extra_field_counts = {len(row) - len(header) for row in rows[index:]}
    if extra_field_counts == {-1} and header[0] == "#":
        header = header[1:]
    elif extra_field_counts == {1} and any(row[-1] for row in rows[index:]):
        header = ["", *header]  # R writes no heading for its row names
        diagnostics.append("The header is one name short; the first column was taken to lack it.")
    return header, head[index:], diagnostics


def _filter_records(
    records: Iterable[tuple[int, Any]],
    first_row: list[str],
    has_header: bool,
    separator: str,
    diagnostics: list[Diagnostic],
) -> Iterator[tuple[int, Any]]:
    """Yield rows as long as `first_row`. Comments and footnotes are noted in `diagnostics`."""
    field_count = len(first_row)
    min_fields = max(n for n, field in enumerate(first_row, 1) if field.strip() or not has_header)
    footnote: Record | None = None  # a row of one field, which is an error if more rows follow
    for line, row in records:
        if isinstance(row, pa.Table):
            if not footnote or len(_find_rows(row, [""] * field_count)) < len(row):
                yield line, _resize_row(footnote, min_fields, field_count) if footnote else row
        elif row[0].startswith("#") and (
            len(row) == 1 < min_fields
            or (is_comment(row) and (separator == " " or len(row) != field_count))
        ):
            diagnostics.append(f"Left out line {line}, a comment.")
        elif len(row) == 1 < min_fields:
            footnote = footnote or (line, row)
        elif footnote or len(row) != field_count:
            yield line, _resize_row(footnote or (line, row), min_fields, field_count)
        else:
            yield line, row
    if footnote:
        diagnostics.append(f"Skipped line {footnote[0]} and what follows as a footnote.")


def _find_rows(fields: pa.Table, row: list[str]) -> np.ndarray:
    """The indices of the rows that equal `row`, apart from padding."""
    indices = np.arange(len(fields))
    for column, field in zip(fields.itercolumns(), row, strict=True):
        if not len(indices):
            break
        candidates = column if len(indices) == len(fields) else column.take(indices)
        indices = indices[pc.equal(pc.utf8_trim_whitespace(candidates), field.strip()).to_numpy()]
    return indices


def _resize_row(record: Record, min_fields: int, field_count: int) -> list[str]:
    """Add or remove empty trailing fields."""
    line, row = record
    if len(row) < min_fields or "".join(row[field_count:]).strip():
        raise ValueError(
            f"line {line} has {len(row)} field(s) where the table has {min_fields}. Check for a "
            "missing field, or for a separator in an unquoted value."
        )
    return (row + [""] * field_count)[:field_count]


def _find_main_block(
    first_row: list[str], fields: pa.Table, has_header: bool
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """A row mask and column indices without empty columns and side notes, and diagnostics."""
    is_named = np.array([bool(field.strip()) for field in first_row])
    is_filled = np.column_stack(
        [pc.binary_length(pc.utf8_trim_whitespace(c)).to_numpy() > 0 for c in fields.columns]
    )
    is_used = is_named | is_filled.any(axis=0)
    # A block of columns ends at an empty column, and after the header's last name.
    is_past_header = has_header & (np.arange(len(first_row)) > np.flatnonzero(is_named)[-1])
    blocks = np.cumsum(~is_used) + is_past_header
    main_block = np.bincount(blocks, is_filled.sum(axis=0)).argmax()
    main_rows, diagnostics = is_filled[:, blocks == main_block].any(axis=1), []
    for side in (blocks == block for block in sorted(set(blocks[is_used]) - {main_block})):
        side_rows = is_filled[:, side].any(axis=1)
        texts = [
            text
            for i in np.flatnonzero(side).tolist()
            for text in fields[i].filter(is_filled[:, i]).to_pylist()
        ]
        is_prose = len(set(texts)) == len(texts) and not all(map(is_number, texts))
        if 2 * side_rows.sum() < main_rows.sum() or (is_prose and (side_rows != main_rows).any()):
            diagnostics.append(
                f"Left out notes beside the table: {format_names(texts, 2) or 'a heading'}."
            )
            is_used &= ~side
    return is_filled[:, is_used].any(axis=1), np.flatnonzero(is_used), diagnostics


def _ends_with_total(fields: pa.Table) -> bool:
    """Whether the last row aggregates the others, by its sums or by a label such as "Total"."""
    above = fields[:-1]
    last_row = [normalize_whitespace(str(column[-1])) for column in fields.columns]
    numeric_indices = [i for i, field in enumerate(last_row[:_SAMPLE_SIZE]) if is_number(field)]
    are_sums = (_is_sum(last_row[index], above[index]) for index in numeric_indices)
    has_blank = "" in last_row and len(above) > _MIN_UNIQUE_LABELS
    for index, field in enumerate(last_row):
        if _TOTAL.fullmatch(field.lower()) and above[index].index(fields[index][-1]).as_py() < 0:
            # "average" may be a rating, but not among numbers or among unique row labels.
            values = above[index][: 2 * _SAMPLE_SIZE].to_pylist()
            is_label = len(set(values)) == len(values) > _MIN_UNIQUE_LABELS or any(
                map(is_number, values)
            )
            return is_label or any(are_sums) or (has_blank and field.lower() != "average")
    is_testable = has_blank or len(above) > _MIN_SUMMED_ROWS
    return len(numeric_indices) > 1 and is_testable and all(are_sums)


def _is_sum(total: str, fields: Texts) -> bool:
    texts = fields.to_pylist() if len(fields) <= _MAX_SUMMED_ROWS else []
    mark = detect_decimal_mark([total, *texts[:_SAMPLE_SIZE]]) or "."
    terms = [value for text in texts if (value := parse_number(text, mark))]
    return len(terms) > 2 and isclose(
        sum(terms), parse_number(total, mark) or 0, rel_tol=_SUM_TOLERANCE
    )
