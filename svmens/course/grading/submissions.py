"""Find a student's notebook, and restore the cells that the student may not change."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from warnings import catch_warnings

from nbformat import NotebookNode
from nbgrader import utils

from svmens.course.grading.assignment import Assignment, get_grade_id
from svmens.course.notebooks import load_notebook

MAX_SUBMISSION_BYTES = 100 * 10**6

type _IndexedCell = tuple[int | None, NotebookNode]  # with the handout's index of its cell id


@dataclass(frozen=True)
class Cell:
    """A cell of a submission. `index` is that of the handout's corresponding cell, if any."""

    index: int | None
    submitted: NotebookNode | None  # None if the assignment's own cell takes its place


@dataclass(frozen=True)
class Submission:
    cells: tuple[Cell, ...]
    files: dict[str, Path] = field(default_factory=dict)  # beside the notebook, by relative path


class SubmissionError(Exception):
    """A submission cannot be run. `status` is "missing" or "invalid"."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


def list_visible_entries(directory: Path) -> list[Path]:
    """Return the entries of `directory`, without checkpoints, caches and archive metadata."""
    return sorted(
        path
        for path in directory.iterdir()
        if not path.name.startswith(".") and path.name not in ("__MACOSX", "__pycache__")
    )


def load_submission(assignment: Assignment, directory: Path) -> Submission:
    """Return the submission in a student's `directory`, or raise SubmissionError."""
    files = _list_files(directory)
    # Browsers and mail programs append extensions such as ".json".
    paths = [path for path in files if ".ipynb" in path.name.lower()]
    if not paths:
        hint = f", only other files such as {files[0].name}" if files else ""
        raise SubmissionError("missing", f"The directory contains no notebook{hint}.")
    if sum(path.stat().st_size for path in files) > MAX_SUBMISSION_BYTES:
        raise SubmissionError("invalid", f"The files exceed {MAX_SUBMISSION_BYTES // 10**6} MB.")

    candidates, errors = {}, []
    for path in paths:
        try:
            candidates[path] = _match_cells(assignment.handout, path)
        except ValueError as error:
            errors.append(f"The file {error}")
    answered = {
        path: cells for path, cells in candidates.items() if _has_answer(assignment.handout, cells)
    }
    if errors and not answered:  # a blank copy must not stand in for a corrupt notebook
        raise SubmissionError("invalid", errors[0])
    if len({_get_sources(cells) for cells in answered.values()}) > 1:
        names = ", ".join(path.relative_to(directory).as_posix() for path in answered)
        raise SubmissionError("invalid", f"Several notebooks have different answers: {names}.")

    path, cells = next(iter((answered or candidates).items()))
    return Submission(
        _restore_locked_cells(assignment.handout, cells),
        {
            file.relative_to(path.parent).as_posix(): file
            for file in files
            if file.is_relative_to(path.parent) and file not in paths
        },
    )


def build_cells(submission: Submission, version: NotebookNode) -> list[NotebookNode]:
    """Return the cells of `submission`, with the locked ones taken from `version`."""
    return [cell.submitted or version.cells[cell.index] for cell in submission.cells]


def _list_files(directory: Path) -> list[Path]:
    """Return the regular files below `directory`. A symbolic link could point to the source."""
    files = []
    for path in list_visible_entries(directory):
        if not path.is_symlink() and not os.path.isjunction(path):
            files += _list_files(path) if path.is_dir() else [path] if path.is_file() else []
    return files


def _match_cells(handout: NotebookNode, path: Path) -> list[Cell]:
    """Read `path`, and pair its cells with the handout's. Raises ValueError if they differ."""
    with catch_warnings(action="ignore"):  # nbformat warns of missing and duplicate cell ids
        try:
            cells = load_notebook(path).cells
        except RecursionError as error:
            raise ValueError(f"{path.name} is nested too deeply.") from error
    by_grade_id = {get_grade_id(cell): index for index, cell in enumerate(handout.cells)}
    by_grade_id.pop("", None)
    indices = [by_grade_id.get(get_grade_id(cell)) for cell in cells]
    foreign_ids = set(map(get_grade_id, cells)) - {"", *by_grade_id}

    # Some editors strip the metadata and keep the cell ids.
    by_cell_id = {cell.id: index for index, cell in enumerate(handout.cells) if "id" in cell}
    fallbacks = [
        by_cell_id.get(str(cell.get("id"))) if not get_grade_id(cell) else None for cell in cells
    ]
    pairs = list(zip(fallbacks, cells, strict=True))
    if not _are_ids_renumbered(handout, pairs) and not _are_ids_foreign(handout, pairs):
        matched = set(indices)
        for cell_index, (fallback, cell) in enumerate(pairs):
            # Unrelated text under a locked cell's id may be an answer, and must not be replaced.
            is_usable = fallback not in matched and not _is_unrelated(handout, fallback, cell)
            if indices[cell_index] is None and is_usable:
                indices[cell_index] = fallback

    if len(set(indices) & set(by_grade_id.values())) <= len(foreign_ids):
        raise ValueError(
            f"{path.name} is another assignment, or has lost the metadata that identifies its "
            "cells. Copy its answers into a fresh handout."
        )
    return [Cell(index, cell) for index, cell in zip(indices, cells, strict=True)]


def _are_ids_renumbered(handout: NotebookNode, pairs: list[_IndexedCell]) -> bool:
    """Return whether a locked cell's text has moved to another cell id."""
    used_indices = {index for index, _ in pairs}
    for locked_index, original in enumerate(handout.cells):
        if _is_locked(handout, locked_index):
            text_indices = {index for index, cell in pairs if is_unchanged(cell, original)}
            if locked_index not in used_indices:
                text_indices.discard(None)  # a cell that was cut and pasted has a new id
            if text_indices and locked_index not in text_indices:
                return True
    return False


def _are_ids_foreign(handout: NotebookNode, pairs: list[_IndexedCell]) -> bool:
    """Return whether most locked cells have unrelated text, as in another assignment."""
    locked = [(index, cell) for index, cell in pairs if _is_locked(handout, index)]
    return sum(_is_unrelated(handout, *pair) for pair in locked) > max(1, len(locked) / 2)


def _is_unrelated(handout: NotebookNode, index: int | None, cell: NotebookNode) -> bool:
    """Return whether `index` is a locked cell's, and `cell` lacks most of that cell's words."""
    if index is None or not _is_locked(handout, index):
        return False
    expected = set(handout.cells[index].source.split())
    return len(expected.intersection(cell.source.split())) < len(expected) / 2


def is_unchanged(cell: NotebookNode, handout_cell: NotebookNode) -> bool:
    return cell.source.split() == handout_cell.source.split()


def _is_locked(handout: NotebookNode, index: int | None) -> bool:
    return index is not None and utils.is_locked(handout.cells[index])


def _has_answer(handout: NotebookNode, cells: list[Cell]) -> bool:
    handout_sources = {cell.source.strip() for cell in handout.cells} | {""}
    return any(source.strip() not in handout_sources for source in _get_sources(cells))


def _get_sources(cells: list[Cell]) -> tuple[str, ...]:
    return tuple(cell.submitted.source for cell in cells if cell.submitted)


def _restore_locked_cells(handout: NotebookNode, cells: list[Cell]) -> tuple[Cell, ...]:
    """Return `cells` with the assignment's text in each locked cell, and the deleted ones added.

    Every copy stays, since the cells after it may need the names that it defines.
    """
    indices = {cell.index for cell in cells}
    restored = [
        Cell(cell.index, None) if _is_locked(handout, cell.index) else cell for cell in cells
    ]
    for index in range(len(handout.cells)):
        if _is_locked(handout, index) and index not in indices:
            # Before the next of the handout's cells, so after any that the student has added.
            later = (
                cell_index for cell_index, cell in enumerate(restored) if (cell.index or 0) > index
            )
            restored.insert(next(later, len(restored)), Cell(index, None))
    return tuple(restored)
