"""Run a submission, and score its test cells."""

import math
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbformat import NotebookNode

from svmens.course.grading.assignment import Assignment, get_grade_id, is_test
from svmens.course.grading.execution import CellResult, Limits, Run, run_sources
from svmens.course.grading.submissions import Cell, Submission, build_cells

_STRICT_CHECK_SOURCE = """\
from svmens.course.grading.strict_check import install_strict_check
install_strict_check()"""


@dataclass(frozen=True)
class Result:
    """What is known of one submission. It contains no output of a run with hidden tests."""

    status: str
    details: str = ""
    points: dict[str, float] = field(default_factory=dict)  # of each test that finished, by id
    submission: Submission = Submission(())
    visible_results: dict[int, CellResult] = field(default_factory=dict)  # by cell index


def grade_submission(assignment: Assignment, submission: Submission, limits: Limits) -> Result:
    """Score `submission`, and then run it without the hidden tests for its feedback page.

    Filtering one run's outputs would not do: a student's function can print the arguments that a
    hidden test passes, or keep them for a later cell.
    """
    deadline = time.monotonic() + limits.timeout
    files = submission.files | assignment.handout_assets.included
    hidden_files = files | assignment.grading_assets.included
    run, results = _run_cells(assignment, submission, assignment.blank, hidden_files, limits)
    points = _score_tests(assignment, submission, results)
    details = _describe_failure(assignment, submission, run, results, limits)
    if assignment.blank != assignment.handout:
        results = {}
        if (remaining_seconds := deadline - time.monotonic()) > 0:
            limits = replace(limits, timeout=remaining_seconds)
            _, results = _run_cells(assignment, submission, assignment.handout, files, limits)
    return Result(run.status, details, points, submission, results)


def verify_assignment(assignment: Assignment, limits: Limits) -> None:
    """Raise ValueError unless the solutions earn every automatic point."""
    submission, run, results = _run_version(assignment, assignment.solved, limits)
    problem = _describe_failure(assignment, submission, run, results, limits)
    points = _score_tests(assignment, submission, results)
    failed_ids = [
        question.grade_id
        for question in assignment.questions
        if not question.is_written and points.get(question.grade_id) != question.max_points
    ]
    if failed_ids and not problem:
        problem = f"They lose points in {', '.join(failed_ids)}."
        for cell_index, result in results.items():
            if errors := [text.strip() for kind, text in result.outputs if kind == "error"]:
                problem += f" Cell {cell_index + 1} raised {errors[-1].rpartition('\n')[2]}"
                break
    if problem:
        for name, reason in assignment.grading_assets.excluded.items():
            problem += f" ({name} is not copied: {reason}.)"
        raise ValueError(f"the solutions in {assignment.path.name} fail its tests. {problem}")


def find_vacuous_tests(assignment: Assignment, limits: Limits) -> list[str]:
    """Return the ids of the tests that give points to the unanswered handout."""
    submission, _, results = _run_version(assignment, assignment.blank, limits)
    points = _score_tests(assignment, submission, results)
    return [grade_id for grade_id in points if points[grade_id] > 0]


def score_test(result: CellResult, max_points: float) -> float:
    """Return a test's points, from 0 to `max_points`.

    nbgrader's rule would give 0 for a warning, and `max_points` for False, NaN or a negative value.
    """
    if not result.succeeded:
        return 0
    if result.value is None or result.value is True:
        return max_points
    if math.isclose(result.value, max_points, rel_tol=1e-6):  # a sum of fractions may fall short
        return max_points
    return min(result.value, max_points) if result.value > 0 else 0


def _run_version(
    assignment: Assignment, version: NotebookNode, limits: Limits
) -> tuple[Submission, Run, dict[int, CellResult]]:
    submission = Submission(tuple(Cell(index, None) for index in range(len(version.cells))))
    files = assignment.handout_assets.included | assignment.grading_assets.included
    return submission, *_run_cells(assignment, submission, version, files, limits)


def _run_cells(
    assignment: Assignment,
    submission: Submission,
    version: NotebookNode,
    files: dict[str, Path],
    limits: Limits,
) -> tuple[Run, dict[int, CellResult]]:
    """Return the run, and the result of each code cell that finished, by cell index."""
    sources = {
        cell_index: cell.source
        for cell_index, cell in enumerate(build_cells(submission, version))
        if cell.cell_type == "code"
    }
    uses_check = any(
        cell.cell_type == "code" and "svmens.course" in cell.source and "exercises" in cell.source
        for cell in assignment.blank.cells
    )
    preamble = [_STRICT_CHECK_SOURCE] if uses_check else []
    run = run_sources([*preamble, *sources.values()], files, limits)
    return run, dict(zip(sources, run.results[len(preamble) :], strict=False))


def _score_tests(
    assignment: Assignment, submission: Submission, results: dict[int, CellResult]
) -> dict[str, float]:
    """Return each test's points, by grade_id. A duplicated test earns those of its best copy."""
    points: dict[str, float] = {}
    for cell_index, result in results.items():
        index = submission.cells[cell_index].index
        if index is not None and is_test(cell := assignment.handout.cells[index]):
            grade_id, max_points = get_grade_id(cell), cell.metadata.nbgrader.points
            points[grade_id] = max(points.get(grade_id, 0), score_test(result, max_points))
    return points


def _describe_failure(
    assignment: Assignment,
    submission: Submission,
    run: Run,
    results: dict[int, CellResult],
    limits: Limits,
) -> str:
    if run.status == "ok":
        return ""
    cells = build_cells(submission, assignment.handout)
    locations = (
        f" in cell {cell_index + 1}"
        for cell_index, cell in enumerate(cells)
        if cell.cell_type == "code" and cell_index not in results
    )
    location = next(locations, "")
    if run.status == "timeout":
        return f"The timeout of {limits.timeout:g} s expired{location}."
    if run.is_out_of_memory:
        return f"The memory limit of {limits.memory_bytes / 1e9:g} GB was exceeded{location}."
    return f"Python exited{location}."
