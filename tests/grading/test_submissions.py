"""Finding a student's notebook and restoring its cells, without running it."""

import pytest
from nbformat.v4 import new_code_cell

from svmens.course.grading import submissions
from svmens.course.grading.submissions import SubmissionError, build_cells, load_submission
from tests.grading.examples import SQUARE, answer_handout, save_notebook


@pytest.fixture
def notebook(assignment):
    return answer_handout(assignment.handout)


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "student01").mkdir()
    return tmp_path / "student01"


def load_sources(assignment, directory):
    cells = build_cells(load_submission(assignment, directory), assignment.handout)
    return [cell.source for cell in cells]


def assert_status(assignment, directory, status, message):
    with pytest.raises(SubmissionError, match=message) as caught:
        load_submission(assignment, directory)
    assert caught.value.status == status


@pytest.mark.parametrize("name", ["hw1 (1).ipynb", "A.IPYNB", "hw1.ipynb.json", "zip/x.ipynb"])
def test_the_answered_notebook_is_found_under_any_name(assignment, notebook, directory, name):
    save_notebook(notebook, directory / name)
    save_notebook(assignment.handout, directory / "hw1.ipynb")
    older = answer_handout(assignment.handout, square="1")
    save_notebook(older, directory / ".ipynb_checkpoints" / "hw1-checkpoint.ipynb")
    (directory / "notes.ipynb").write_text("{")
    assert SQUARE in load_sources(assignment, directory)


def test_two_different_answers_are_not_chosen_between(assignment, notebook, directory):
    save_notebook(notebook, directory / "a.ipynb")
    save_notebook(notebook, directory / "b.ipynb")
    assert SQUARE in load_sources(assignment, directory)
    save_notebook(answer_handout(assignment.handout, square="1"), directory / "c.ipynb")
    assert_status(assignment, directory, "invalid", "a.ipynb, b.ipynb, c.ipynb")


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff\xfe", b'{"cells": 1}', b"[" * 10**6], ids=len
)
def test_a_corrupt_notebook_is_invalid_beside_a_blank_one(assignment, directory, content):
    save_notebook(assignment.handout, directory / "blank.ipynb")
    (directory / "hw1.ipynb").write_bytes(content)
    assert_status(assignment, directory, "invalid", "hw1.ipynb")


def test_a_link_to_the_source_is_not_followed(assignment, directory):
    (directory / "hw1.ipynb").symlink_to(assignment.path)
    (directory / "source").symlink_to(assignment.path.parent)
    assert_status(assignment, directory, "missing", "no notebook")


def test_an_oversized_submission_is_invalid(assignment, notebook, directory, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_SUBMISSION_BYTES", 100)
    save_notebook(notebook, directory / "hw1.ipynb")
    assert_status(assignment, directory, "invalid", "exceed")


def test_another_assignment_is_invalid_despite_a_shared_id(assignment, notebook, directory):
    for cell in notebook.cells[2:]:
        cell.metadata.nbgrader.grade_id += "-other"
    save_notebook(notebook, directory / "hw1.ipynb")
    assert_status(assignment, directory, "invalid", "another assignment")


def test_stripped_metadata_is_recovered_unless_the_ids_changed(assignment, notebook, directory):
    for cell in notebook.cells:
        cell.metadata = {}
    save_notebook(notebook, directory / "hw1.ipynb")
    indices = [cell.index for cell in load_submission(assignment, directory).cells]
    assert indices == list(range(6))
    notebook.cells[1].id, notebook.cells[2].id = notebook.cells[2].id, notebook.cells[1].id
    save_notebook(notebook, directory / "hw1.ipynb")
    assert_status(assignment, directory, "invalid", "lost the metadata")


def test_stripped_metadata_is_recovered_despite_an_edited_test(assignment, notebook, directory):
    expected = [cell.source for cell in notebook.cells]
    for cell in notebook.cells:
        cell.metadata = {}
    notebook.cells[2].source += "\nimport math"
    save_notebook(notebook, directory / "hw1.ipynb")
    assert load_sources(assignment, directory) == expected


def test_an_answer_under_a_locked_cells_id_is_kept(assignment, notebook, directory):
    expected = [cell.source for cell in notebook.cells]
    expected.insert(2, "helper = 1")
    for cell in notebook.cells:
        cell.metadata = {}
    notebook.cells[2].source = "helper = 1"
    save_notebook(notebook, directory / "hw1.ipynb")
    assert load_sources(assignment, directory) == expected


def test_another_assignment_is_invalid_despite_equal_cell_ids(assignment, notebook, directory):
    for cell in notebook.cells:
        cell.metadata, cell.source = {}, "assert cube(3) > 9"
    save_notebook(notebook, directory / "hw1.ipynb")
    assert_status(assignment, directory, "invalid", "another assignment")


def test_tests_are_restored_after_the_students_own_cells(assignment, notebook, directory):
    expected = [cell.source for cell in notebook.cells]
    expected.insert(2, "helper = 1")
    notebook.cells[2] = new_code_cell("helper = 1")  # deletes the first test
    notebook.cells[4].source = "pass"
    notebook.cells[4].metadata.nbgrader.points = 100
    save_notebook(notebook, directory / "hw1.ipynb")
    assert load_sources(assignment, directory) == expected


def test_a_pasted_copy_of_a_locked_cell_leaves_the_original(assignment, notebook, directory):
    notebook.cells.append(
        new_code_cell(notebook.cells[2].source, metadata=notebook.cells[2].metadata)
    )
    save_notebook(notebook, directory / "hw1.ipynb")
    assert load_sources(assignment, directory) == [cell.source for cell in notebook.cells]
