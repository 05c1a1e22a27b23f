"""Update grades.csv, and keep every field that the teacher has entered.

A second file stores the fields as they were generated. A field that differs from it is an entry.
"""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from svmens._utils.atomic_write import write_atomically
from svmens.course.grading.spreadsheet import (
    Sheet,
    escape_text,
    find_spelling,
    format_number,
    parse_number,
    read_sheet,
    write_sheet,
)

GRADES_NAME = "grades.csv"
_STATE_NAME = ".svmens-grades.json"
_LEADING_COLUMNS = ("student", "status", "score", "max_score")
_TRAILING_COLUMNS = ("written_score", "written_pending", "total", "max_total", "comment", "details")
RESERVED_COLUMNS = _LEADING_COLUMNS + _TRAILING_COLUMNS

type Fields = dict[str, str]


@dataclass(frozen=True)
class Question:
    grade_id: str
    max_points: float
    is_written: bool  # graded by the teacher


@dataclass(frozen=True)
class Grade:
    status: str
    details: str
    points: dict[str, float]  # of each test that finished, by grade_id


@dataclass(frozen=True)
class Gradebook:
    sheet: Sheet
    generated: dict[str, Fields]  # by student


@dataclass(frozen=True)
class Update:
    fields: dict[str, Fields]  # by student, with the teacher's entries
    warnings: tuple[str, ...]


def load_gradebook(directory: Path, source_name: str) -> Gradebook:
    """Read the grades in `directory`, if any. Raises ValueError if they cannot be updated."""
    path, state_path = directory / GRADES_NAME, directory / _STATE_NAME
    if not path.exists():
        return Gradebook(Sheet(), {})
    sheet = read_sheet(path, "student")
    names = Counter(row[sheet.header.index("student")] for row in sheet.rows)
    if duplicates := [name for name, count in names.items() if name and count > 1]:
        raise ValueError(f"{path} has several rows for {duplicates[0]!r}. Keep one of them.")
    if not state_path.exists():
        return Gradebook(sheet, {})
    try:
        state = json.loads(state_path.read_bytes())
        previous_name = state["source"]
        generated = {student: dict(fields) for student, fields in state["generated"].items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{state_path} is corrupt. Delete it, and grade again.") from error
    if previous_name != source_name:
        raise ValueError(
            f"{path} has the grades of {previous_name}, not of {source_name}. "
            "Specify another --out."
        )
    return Gradebook(sheet, generated)


def update_gradebook(
    directory: Path, source_name: str, questions: Sequence[Question], grades: dict[str, Grade]
) -> Update:
    """Merge `grades`, by student, into the file. Other students' rows stay unchanged."""
    gradebook = load_gradebook(directory, source_name)
    sheet = gradebook.sheet
    header = list(sheet.header)
    indices = {}
    for name in (*_LEADING_COLUMNS, *(item.grade_id for item in questions), *_TRAILING_COLUMNS):
        if (spelling := find_spelling(name, header)) not in header:
            header.append(spelling)
        indices[name] = header.index(spelling)
    rows = [[*row, *[""] * (len(header) - len(row))] for row in sheet.rows]
    rows_by_name = {row[indices["student"]]: row for row in rows}
    escaped_names = set(map(escape_text, {*grades, *gradebook.generated}))
    decimal_mark = _detect_decimal_mark(sheet)

    generated, fields, warnings = dict(gradebook.generated), {}, []
    for student, grade in grades.items():
        other_names = escaped_names - {escape_text(student)}
        row = rows_by_name.pop(find_spelling(student, rows_by_name.keys() - other_names), None)
        if row is None:
            rows.append(row := [""] * len(header))
        row[indices["student"]] = escape_text(student)
        merger = _RowMerger(
            {name: row[index] for name, index in indices.items()},
            dict(generated.get(student, {})),
            decimal_mark,
        )
        merger.merge_grade(grade, questions)
        for name, index in indices.items():
            row[index] = merger.fields[name]
        fields[student], generated[student] = merger.fields, merger.generated
        warnings += [f"{student}: {warning}" for warning in merger.warnings]
    if absent_names := [name for name in rows_by_name if name]:
        warnings.append(f"these rows have no directory, and were kept: {', '.join(absent_names)}")

    directory.mkdir(parents=True, exist_ok=True)
    updated_sheet = Sheet(tuple(header), tuple(map(tuple, rows)), sheet.delimiter)
    with write_atomically(directory / _STATE_NAME) as file:  # replaced only if the sheet is
        json.dump({"source": source_name, "generated": generated}, file, indent=0)
        write_sheet(directory / GRADES_NAME, updated_sheet)
    return Update(fields, tuple(warnings))


def _detect_decimal_mark(sheet: Sheet) -> str:
    marks = {
        match[1]
        for row in sheet.rows
        for field in row
        if (match := re.fullmatch(r"\d+([.,])\d+", field))
    }
    if len(marks) == 1:
        return marks.pop()
    return "," if sheet.delimiter == ";" else "."


class _RowMerger:
    """A three-way merge of a row's current, previously generated and newly generated fields."""

    def __init__(self, fields: Fields, generated: Fields, decimal_mark: str) -> None:
        self.fields, self.generated, self.decimal_mark = fields, generated, decimal_mark
        self.warnings: list[str] = []

    def merge_grade(self, grade: Grade, questions: Sequence[Question]) -> None:
        tests = [question for question in questions if not question.is_written]
        written = [question for question in questions if question.is_written]
        self._merge_field("status", grade.status)
        self._merge_field("details", escape_text(grade.details))
        for test in tests:
            self._merge_number(test.grade_id, grade.points.get(test.grade_id))
        points = {question: self._parse_points(question) for question in questions}

        self._merge_number("score", _sum_points([points[test] for test in tests]))
        self._merge_number("max_score", sum(test.max_points for test in tests))
        self._merge_number("written_score", _sum_points([points[item] for item in written]))
        pending = [question for question in written if points[question] is None]
        if parse_number(self.fields["written_score"]) is not None:
            pending = []
        self._merge_number("written_pending", sum(question.max_points for question in pending))
        subtotals = [parse_number(self.fields[name]) for name in ("score", "written_score")]
        self._merge_number("total", _sum_points(subtotals))
        self._merge_number("max_total", sum(question.max_points for question in questions))

    def _merge_number(self, column: str, value: float | None) -> None:
        self._merge_field(column, format_number(value, self.decimal_mark))

    def _merge_field(self, column: str, field: str) -> None:
        current = self.fields[column]
        if not current.strip() or _are_equal(current, self.generated.get(column, field)):
            self.fields[column] = self.generated[column] = field
            return
        if (field or column not in self.generated) and not _are_equal(current, field):
            self.warnings.append(f"kept {current!r} in {column}. Clear it to get {field!r}.")
        # No entry equals "", so this remains one until it is cleared, whatever its later value.
        self.generated[column] = ""

    def _parse_points(self, question: Question) -> float | None:
        field = self.fields[question.grade_id]
        points = parse_number(field)
        if field.strip() and points is None:
            self.warnings.append(f"{field!r} in {question.grade_id} is not a number.")
        elif points is not None and not 0 <= points <= round(question.max_points, 4):
            self.warnings.append(
                f"{field!r} in {question.grade_id} is not between 0 and {question.max_points:g}."
            )
        return points


def _are_equal(field: str, other_field: str) -> bool:
    """A spreadsheet may save 2.5 as "2,50"."""
    number = parse_number(field)
    return field == other_field or (number is not None and number == parse_number(other_field))


def _sum_points(values: list[float | None]) -> float | None:
    return None if None in values else sum(value or 0 for value in values)
