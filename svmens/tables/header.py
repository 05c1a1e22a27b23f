"""Detect the header row, and tell it from titles above and from units and data below."""

import re
from collections import Counter
from itertools import accumulate
from math import inf
from statistics import mode

from svmens._preprocessing.categories import normalize_key
from svmens._preprocessing.missing import is_missing_token
from svmens._preprocessing.number_format import is_number, parse_number

type Row = list[str]  # fields without padding

_MAX_TITLE_ROWS = 100
_MAX_EXAMINED_COLUMNS = 200
_MIN_TYPICAL_ROWS = 10  # fewer do not show which values a column has
_MAX_ANSWER_LENGTH = len("Neither satisfied nor dissatisfied")
_SUBHEADER = re.compile(r"(Open-Ended )?Response|\[\D+\]")  # SurveyMonkey's, or a unit: [kg]
# Words that make a comment a sentence, and not a list of names.
_PROSE = re.compile(r"of|the|by|in|at|on|to|for|from|and|with|is|are|\w+[.:]|\W+")


def is_comment(row: Row) -> bool:
    return row[0].lstrip()[:2].strip() in ("#", "##")


def qualify_names(names: Row, groups: Row) -> Row | None:
    """Prefix each repeated name with its group, if the row above holds groups that resolve them.

    A group extends over the empty fields to its right, as a merged cell does.
    """
    counts = Counter(filter(None, names))
    extended = accumulate(groups + [""] * len(names), lambda left, group: group or left)
    qualified = [
        f"{group} {name}".strip() if counts[name] > 1 else name or heading
        for name, heading, group in zip(names, groups + [""] * len(names), extended, strict=False)
    ]
    is_unique = _count_filled(qualified) == len(set(qualified) - {""})
    return qualified if counts.total() > len(counts) and is_unique else None


def find_table_start(
    rows: list[Row], follows_blank: list[int], expected_names: list[str], separator: str
) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row is a header.

    `follows_blank` has the indices of the rows below an empty line.
    """
    # In new rows, the header is the row that holds most of the training table's names.
    expected = {normalize_key(name) for name in expected_names[:_MAX_EXAMINED_COLUMNS]}
    for index, row in enumerate(rows[:_MAX_TITLE_ROWS] if len(expected) > 1 else []):
        matches = expected.intersection(map(normalize_key, row[: 2 * _MAX_EXAMINED_COLUMNS]))
        if 2 * len(matches) > len(expected):
            return index, True
    if (start := _find_complete_header(rows, follows_blank)) is not None:
        return start, True
    # Between spaces, a title may have more words than the table has columns.
    max_length = mode(map(len, reversed(rows))) + 1 if separator == " " else inf
    start = next((i for i in _find_wide_rows(rows) if len(rows[i]) <= max_length), 0)
    if _is_header(rows[start], rows[start + 1 :]):
        return start + _is_group_row(rows[start], rows[start + 1 :]), True
    while start and _is_data(rows[start - 1], rows[start:]):  # it has many missing values
        start -= 1
    if start and _is_commented_header(rows[start - 1], rows[start:], separator):
        return start - 1, True
    return start, False


def _find_complete_header(rows: list[Row], follows_blank: list[int]) -> int | None:
    """Find a complete row that is unlike those below: the first, or one below an empty line."""
    max_filled = max(map(_count_filled, rows[len(rows) // 2 :]))
    field_count = mode(len(row) for row in reversed(rows))

    def is_complete(row: Row) -> bool:
        """Export metadata and group headings have empty or repeated fields; a header has none."""
        min_filled = max_filled - (not row[0])
        return max_filled <= len(set(row)) and min_filled <= _count_filled(row) <= field_count

    first_complete = [index for index in _find_wide_rows(rows) if is_complete(rows[index])][:1]
    for index in follows_blank + first_complete:
        row, below = rows[index], rows[index + 1 :]
        if (
            is_complete(row)
            and 2 * _score_header(row, below) > min(max_filled, _MAX_EXAMINED_COLUMNS)
            and not any(_is_data(above, below) for above in rows[:index])
        ):
            return rows.index(row)  # its first occurrence, if it is repeated
    return None


def _find_wide_rows(rows: list[Row]) -> list[int]:
    """The indices of the leading rows that are neither comments nor mostly empty, like titles."""
    median_filled = sorted(map(_count_filled, rows))[len(rows) // 2]
    return [
        index
        for index, row in enumerate(rows[:_MAX_TITLE_ROWS])
        if not is_comment(row)
        and 2 * _count_filled(row) > median_filled
        and len(row) >= median_filled - 1
    ] or [0]


def _is_group_row(row: Row, below: list[Row]) -> bool:
    """Whether `row` has group headings, which span the repeated names in the next row."""
    return (
        len(below) > 1
        and len(set(filter(None, row))) < len(row) - (not row[0])
        and all(qualify_names(below[0], row) or [""])
        and _is_header(below[0], below[1:])
        and not any(map(_SUBHEADER.fullmatch, below[0]))
    )


def _is_commented_header(row: Row, below: list[Row], separator: str) -> bool:
    """As numpy.savetxt writes it, "# x y"; or with a first name such as "# of rooms"."""
    names = row[len(row) > len(below[0]) :]
    # Between spaces, the words of any comment are fields, and "#" can only name a row counter.
    is_prose = separator == " " and (
        any(_PROSE.fullmatch(name) for name in row[1:] if name != "%")
        or (names[0] == "#" and below[0][0] not in ("0", "1"))
    )
    is_complete = row[0].startswith("#") and len(names) == len(below[0])
    return is_complete and not is_prose and _is_header(names, below)


def _is_data(row: Row, below: list[Row]) -> bool:
    return bool(below) and len(row) == len(below[0]) and not _is_header(row, below)


def _is_header(row: Row, below: list[Row]) -> bool:
    if len(row) > 2 and row == [str(index) for index in range(len(row))]:  # pandas' default names
        return not all(field in _get_values(below, index) for index, field in enumerate(row))
    score = _score_header(row, below)
    return score > 0 or (score == 0 and not any(map(is_number, row)))


def _score_header(row: Row, below: list[Row]) -> int:
    """The number of fields that differ in type from their column, minus those that fit it."""
    below = [other for other in below if other != row]
    score, numbers = 0, []
    for index in _select_columns(row):
        field, values = row[index], _get_values(below, index)
        if is_number(field):
            numbers.append(parse_number(field, ".") or parse_number(field, ",") or 0.0)
        elif field in values:
            score -= 1
        elif values and not is_missing_token(field):
            score += _is_numeric(values) or 2 * len(set(values)) <= len(values)
        elif index == 0 and not field and len(values) == len(below) > 0:  # unnamed row labels
            score += 1
    # Years and wavelengths can be column names; unlike measurements, they are monotonic.
    is_monotonic = sorted(set(numbers)) in (numbers, numbers[::-1])
    are_years = all(x in range(1900, 2100) for x in numbers)
    is_axis = is_monotonic and (len(numbers) > 5 or all(x % 1 == 0 or x > 100 for x in numbers))
    return score if are_years or is_axis else score - len(numbers)


def estimate_data_probability(row: Row, below: list[Row]) -> float:
    """The probability that a data row is as atypical as `row`, which may hold units."""
    probability, has_many_rows = 1.0, len(below) >= _MIN_TYPICAL_ROWS
    for index in _select_columns(row):
        field, values = row[index], _get_values(below, index)
        # A checkbox repeats its heading, or is blank. A few equal answers are no checkbox.
        is_checkbox = set(values) == {field} and (len(values) < len(below) or has_many_rows)
        if is_missing_token(field) or is_checkbox:
            continue
        if field in values or (is_number(field) and _is_numeric(values)):
            return 1.0
        # Text among numbers is rare, and so is a sentence among words. Any other unseen value is
        # about as probable as a value that occurs once (the Good-Turing estimate).
        is_sentence = len(field) > 2 * max(map(len, values), default=1000) and (
            has_many_rows or len(field) > _MAX_ANSWER_LENGTH or field.endswith("?")
        )
        is_atypical = _is_numeric(values) or is_sentence
        singleton_count = list(Counter(values).values()).count(1)
        probability *= 0.01 if is_atypical else (singleton_count + 1) / (len(values) + 1)
        probability *= 0.001 if _SUBHEADER.fullmatch(field) else 1
    return probability


def _select_columns(row: Row) -> list[int]:
    """The indices at both ends of a wide row, where its labels and ids are."""
    return [i for i in range(len(row)) if min(i, len(row) - 1 - i) < _MAX_EXAMINED_COLUMNS / 2]


def _get_values(rows: list[Row], index: int) -> list[str]:
    """The fields of one column that are not missing."""
    return [row[index] for row in rows if index < len(row) and not is_missing_token(row[index])]


def _is_numeric(values: list[str]) -> bool:
    return 2 * sum(map(is_number, values[:20])) > len(values[:20])


def _count_filled(row: Row) -> int:
    return sum(map(bool, row))
