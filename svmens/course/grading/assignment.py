"""Load an assignment's source notebook, and write the student's copy."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.nbgraderformat.common import SchemaMismatchError
from nbgrader.preprocessors import ClearOutput, ComputeChecksums, LockCells

from svmens.course.assets import Assets, collect_assets
from svmens.course.cell_code import find_read_names, parse_cell
from svmens.course.grading.gradebook import RESERVED_COLUMNS, Question
from svmens.course.handouts import build_student_version
from svmens.course.markers import remove_marked_regions
from svmens.course.notebooks import load_notebook, locate_errors, remove_claims
from svmens.course.output_files import check_parents, write_new_file

_AUTOTEST_PATTERN = re.compile(r"^\s*#+\s*(HASHED\s+)?AUTOTEST\b", re.MULTILINE)


@dataclass(frozen=True)
class Assignment:
    """The three versions of an assignment. Their cells correspond by index."""

    path: Path
    handout: NotebookNode
    blank: NotebookNode  # the handout with the hidden tests
    solved: NotebookNode  # the handout with the hidden tests and the solutions
    questions: tuple[Question, ...]
    handout_assets: Assets
    grading_assets: Assets  # also the files that only hidden tests read


def load_assignment(path: Path) -> Assignment:
    """Read the source notebook `path`. Raises ValueError, naming the cell, if it is invalid."""
    source = load_notebook(path)
    _add_default_metadata(source)
    try:
        _validate_source(source)
        handout = build_student_version(source, path.parent)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error
    for preprocessor in (ClearOutput, LockCells, ComputeChecksums):
        handout, _ = preprocessor().preprocess(handout, {})

    source = remove_claims(source)
    blank = _restore_regions(handout, source, {"HIDDEN TESTS"})
    questions = tuple(
        Question(get_grade_id(cell), float(cell.metadata.nbgrader.points), not is_test(cell))
        for cell in handout.cells
        if utils.is_grade(cell) or utils.is_task(cell)
    )
    return Assignment(
        path,
        handout,
        blank,
        _restore_regions(handout, source, {"HIDDEN TESTS", "SOLUTION"}),
        questions,
        collect_assets({path: handout}, solutions=False),
        collect_assets({path: blank}, solutions=False),
    )


def write_handout(assignment: Assignment, directory: Path) -> list[Path]:
    """Write the student's copy and its data files, and return their paths. Overwrites nothing."""
    if directory.resolve() == assignment.path.parent.resolve():
        raise ValueError(f"{directory} is the source's directory. Specify another --out.")
    contents = {assignment.path.name: f"{nbformat.writes(assignment.handout)}\n".encode()}
    contents |= {
        name: path.read_bytes() for name, path in assignment.handout_assets.included.items()
    }
    for name, content in contents.items():
        check_parents(directory, name)
        path = directory / name
        if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == content):
            raise ValueError(
                f"{path} exists with other content, and will not be overwritten. "
                "Move it, or specify another --out."
            )
    for name, content in contents.items():
        if not (directory / name).exists():
            write_new_file(directory / name, content)
    return [directory / name for name in contents]


def get_grade_id(cell: NotebookNode) -> str:
    """Return nbgrader's id of `cell`, or "". A submission's metadata may have any structure."""
    match cell.metadata:
        case {"nbgrader": {"grade_id": str(grade_id)}}:
            return grade_id
    return ""


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and utils.is_grade(cell) and not utils.is_solution(cell)


def _restore_regions(handout: NotebookNode, source: NotebookNode, kinds: set[str]) -> NotebookNode:
    """Return `handout`, with the source's text in each cell that has a region of these `kinds`."""
    notebook = nbformat.from_dict(handout)  # a deep copy
    for cell, source_cell in zip(notebook.cells, source.cells, strict=True):
        if remove_marked_regions(source_cell)[1] & kinds:
            cell.source = source_cell.source
    return notebook


def _add_default_metadata(source: NotebookNode) -> None:
    """Add the keys that nbgrader's schema requires, and that its panel would have written."""
    for cell in source.cells:
        if isinstance(metadata := cell.metadata.get("nbgrader"), dict):
            metadata.setdefault("schema_version", MetadataValidator.schema_version)
            metadata.setdefault("solution", False)
            metadata.setdefault("grade", False)
            metadata.setdefault("locked", bool(is_test(cell) or utils.is_task(cell)))


def _validate_source(source: NotebookNode) -> None:
    validator = MetadataValidator()
    grade_ids = set()
    for index, cell in enumerate(source.cells):
        with locate_errors(index, cell):
            try:
                validator.validate_cell(cell)
            except (ValidationError, SchemaMismatchError, AttributeError, TypeError) as error:
                reason = str(error).partition("\n")[0]
                raise ValueError(f"its nbgrader metadata is invalid: {reason}") from error
            if (grade_id := get_grade_id(cell)) in grade_ids:
                raise ValueError(f"an earlier cell has the same grade_id, {grade_id!r}.")
            if grade_id:
                grade_ids.add(grade_id)
            _validate_cell(cell)
    if not any(utils.is_grade(cell) or utils.is_task(cell) for cell in source.cells):
        raise ValueError("no cell has points in its nbgrader metadata, so it is no assignment.")


def _validate_cell(cell: NotebookNode) -> None:
    kinds = remove_marked_regions(cell)[1]
    if "SOLUTION" in kinds and not utils.is_solution(cell):
        raise ValueError('it has a solution, so its nbgrader metadata needs "solution": true.')
    if "HIDDEN TESTS" in kinds and not is_test(cell):
        raise ValueError(
            "it has hidden tests, so it must be a code cell whose nbgrader metadata has "
            '"grade": true and "solution": false.'
        )
    if "HIDDEN TESTS" in kinds and "Exercise" in find_read_names(parse_cell(cell)):
        raise ValueError(
            "an `Exercise` beside hidden tests would compare a student's function with itself. "
            "Move it to a test cell of its own."
        )
    if is_test(cell) and _AUTOTEST_PATTERN.search(cell.source):
        raise ValueError("AUTOTEST directives are not supported. Write assert statements.")
    if utils.is_grade(cell) or utils.is_task(cell):
        if not get_grade_id(cell) or "points" not in cell.metadata.nbgrader:
            raise ValueError('its nbgrader metadata needs "grade_id" and "points".')
        if get_grade_id(cell) in RESERVED_COLUMNS:
            raise ValueError(f"its grade_id, {get_grade_id(cell)!r}, is a column of grades.csv.")
