"""Grade a directory of submissions, and write grades.csv and the feedback pages."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from svmens._utils.available_memory import get_available_memory
from svmens._utils.parallel import get_thread_count
from svmens._utils.progress import track_progress
from svmens.course.grading.assignment import Assignment
from svmens.course.grading.execution import Limits
from svmens.course.grading.feedback import render_feedback
from svmens.course.grading.gradebook import Grade, load_gradebook, update_gradebook
from svmens.course.grading.scoring import (
    Result,
    find_vacuous_tests,
    grade_submission,
    verify_assignment,
)
from svmens.course.grading.submissions import (
    SubmissionError,
    list_visible_entries,
    load_submission,
)
from svmens.course.output_files import delete_export, write_export

FEEDBACK_DIRECTORY = "feedback"

_MIN_SOURCE_TIMEOUT = 120  # the teacher's own code need not meet a short timeout
_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Summary:
    grades: dict[str, Grade]  # by student
    warnings: tuple[str, ...]


def check_tests(assignment: Assignment, limits: Limits) -> list[str]:
    """Return a warning for each test that the blank handout passes.

    Raises ValueError if the solutions fail a test, which would then give everyone 0.
    """
    limits = replace(limits, timeout=max(limits.timeout, _MIN_SOURCE_TIMEOUT))
    jobs = [partial(job, assignment, limits) for job in (verify_assignment, find_vacuous_tests)]
    _, grade_ids = _run_jobs(jobs, limits, label=None)
    return [f"the test {grade_id} gives points to a blank submission." for grade_id in grade_ids]


def grade_submissions(
    assignment: Assignment, directory: Path, output_directory: Path, limits: Limits
) -> Summary:
    """Grade each subdirectory of `directory` as one student's submission."""
    if output_directory.resolve().is_relative_to(directory.resolve()):
        raise ValueError(f"--out must be outside {directory}, where each directory is a student.")
    entries = list_visible_entries(directory)
    student_directories = [path for path in entries if path.is_dir()]
    if not student_directories:
        raise ValueError(
            f"{directory} has no subdirectories. Put each student's notebook into a directory "
            "that has the student's name."
        )
    load_gradebook(output_directory, assignment.path.name)  # fail before the slow step
    warnings = [
        f"{path} is in no student's directory, and was not graded."
        for path in entries
        if not path.is_dir()
    ]
    warnings += check_tests(assignment, limits)
    output_directory.mkdir(parents=True, exist_ok=True)

    jobs = [_prepare_job(assignment, path, limits) for path in student_directories]
    students = [path.name for path in student_directories]
    results = dict(zip(students, _run_jobs(jobs, limits, "Grading"), strict=True))
    grades = {
        student: Grade(result.status, result.details, result.points)
        for student, result in results.items()
    }
    update = update_gradebook(output_directory, assignment.path.name, assignment.questions, grades)
    warnings += update.warnings
    for student, result in results.items():
        page = render_feedback(assignment, student, result, update.fields[student])
        page_directory = output_directory / FEEDBACK_DIRECTORY / student
        try:
            delete_export(page_directory)
            write_export(
                page_directory, {f"{assignment.path.stem}.html": page.encode(errors="replace")}
            )
        except ValueError:
            warnings.append(f"the page in {page_directory} was edited, so it was not updated.")
    return Summary(grades, tuple(warnings))


def _prepare_job(assignment: Assignment, directory: Path, limits: Limits) -> Callable[[], Result]:
    """Load the submission now, since silencing nbformat's warnings is not thread-safe."""
    try:
        submission = load_submission(assignment, directory)
    except SubmissionError as error:
        return partial(Result, error.status, str(error))
    except Exception as error:  # such as an unreadable file; it must not stop the batch
        return partial(_create_invalid_result, error)

    def run_job() -> Result:
        try:
            return grade_submission(assignment, submission, limits)
        except Exception as error:  # such as a file that cannot be copied
            return _create_invalid_result(error)

    return run_job


def _create_invalid_result(error: Exception) -> Result:
    reason = getattr(error, "strerror", None) or type(error).__name__  # without the teacher's paths
    return Result("invalid", f"The submission could not be processed: {reason}.")


def _run_jobs(jobs: Sequence[Callable[[], Any]], limits: Limits, label: str | None) -> list[Any]:
    """Run one job on each core. On an exception or Ctrl-C, stop every process before returning."""
    # Few submissions come near the memory limit, so a small machine can still run two.
    worker_count = min(get_thread_count(-1), max(2, get_available_memory() // limits.memory_bytes))
    with (
        ThreadPoolExecutor(worker_count) as pool,
        track_progress(label, len(jobs)) as report_progress,
    ):
        try:
            futures = [pool.submit(job) for job in jobs]
            pending = set(futures)
            while pending:
                pending = wait(pending, _POLL_SECONDS, FIRST_COMPLETED).not_done
                report_progress(len(jobs) - len(pending))
        except BaseException:
            limits.cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]
