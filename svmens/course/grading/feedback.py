"""Render a student's feedback page: one file, with no script and no external resource."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined, Template
from nbformat import NotebookNode
from nbgrader import utils

from svmens.course.grading.assignment import Assignment, get_grade_id, is_test
from svmens.course.grading.execution import CellResult
from svmens.course.grading.gradebook import Fields
from svmens.course.grading.scoring import Result, score_test
from svmens.course.grading.spreadsheet import format_number
from svmens.course.grading.submissions import build_cells, is_unchanged

_TEMPLATE_PATH = Path(__file__).with_name("feedback.html.j2")
_HEADING_PATTERN = re.compile(r"^#{2,} +(.+)", re.MULTILINE)
_ANSI_PATTERN = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_BASE64_PATTERN = re.compile(r"[A-Za-z0-9+/=\s]+")
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
# Colab stores a pasted picture in the text, as the URL of a Markdown or HTML image.
_DATA_URL_PATTERN = re.compile(
    rf"""(\]\(|src=["'])data:({"|".join(_IMAGE_TYPES)});base64,([A-Za-z0-9+/=]+)"""
)


@dataclass(frozen=True)
class _Block:
    """A cell as the page shows it. `kind` is "heading", "code" or "text"."""

    kind: str
    text: str
    number: int = 0
    grade_id: str = ""
    verdict: str = ""
    outputs: tuple[tuple[str, str], ...] = ()


def render_feedback(assignment: Assignment, student: str, result: Result, fields: Fields) -> str:
    """Return the page, given the student's `fields` in grades.csv."""
    return _load_template().render(
        title=assignment.path.stem,
        student=student,
        result=result,
        fields=fields,
        questions=assignment.questions,
        blocks=_list_blocks(assignment, result),
        format_number=format_number,
    )


@cache
def _load_template() -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(_TEMPLATE_PATH.read_text("utf-8"))


def _list_blocks(assignment: Assignment, result: Result) -> list[_Block]:
    """Return the submission's cells, with the handout's prose reduced to its headings."""
    handout = assignment.handout
    prose = {cell.source for cell in handout.cells if not utils.is_solution(cell)}
    blocks = []
    for cell_index, cell in enumerate(build_cells(result.submission, handout)):
        index = result.submission.cells[cell_index].index
        original = None if index is None else handout.cells[index]
        if cell.cell_type != "code" and cell.source in prose:
            blocks += [_Block("heading", text) for text in _HEADING_PATTERN.findall(cell.source)]
            continue
        cell_result = result.visible_results.get(cell_index)
        grade_id, verdict = "", ""
        if original and utils.is_grade(original):
            grade_id = get_grade_id(original)
            if is_test(original):
                points = result.points.get(grade_id)
                verdict = _describe_test(points, original.metadata.nbgrader.points, cell_result)
            elif is_unchanged(cell, original):
                verdict = "Not answered in the notebook."
        outputs = cell_result.outputs if cell_result else _list_attachments(cell)
        kind, text = "code", cell.source
        if cell.cell_type != "code":
            kind, text = "text", _DATA_URL_PATTERN.sub(r"\1picture below", cell.source)
            outputs += tuple(
                (match[2], match[3]) for match in _DATA_URL_PATTERN.finditer(cell.source)
            )
        if text.strip() or grade_id:
            outputs = _filter_outputs(outputs)
            blocks.append(_Block(kind, text, cell_index + 1, grade_id, verdict, outputs))
    return blocks


def _describe_test(points: float | None, max_points: float, visible: CellResult | None) -> str:
    if points is None:
        return "The run stopped before this test finished."
    if points >= max_points:
        return ""
    if points > 0:
        return "Partial credit."
    if visible is None:
        return "A test failed."
    if score_test(visible, max_points) > 0:
        return "The visible tests passed, and a hidden test failed. Reread the problem's rules."
    return "A visible test failed."


def _list_attachments(cell: NotebookNode) -> tuple[tuple[str, str], ...]:
    """Return the pasted pictures, such as a photograph of a derivation."""
    attachments = cell.get("attachments")
    bundles = attachments.values() if isinstance(attachments, dict) else ()
    return tuple(
        (kind, str(content))
        for bundle in bundles
        if isinstance(bundle, dict)
        for kind, content in bundle.items()
        if kind in _IMAGE_TYPES
    )


def _filter_outputs(outputs: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    return tuple(
        (kind, _ANSI_PATTERN.sub("", content))
        for kind, content in outputs
        if kind in ("text", "error")
        or (kind in _IMAGE_TYPES and _BASE64_PATTERN.fullmatch(content))
    )
