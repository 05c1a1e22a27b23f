"""The student's copy, and the sources and arguments that the commands refuse."""

import sys

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator

from svmens.cli import main
from svmens.course.grading.assignment import load_assignment, write_handout
from tests.grading.examples import SECRETS, create_cell, create_source, save_notebook


def test_the_copy_has_no_secret_and_is_valid_for_nbgrader(source_path, tmp_path, capsys):
    assert main(["assign", str(source_path), "--out", str(tmp_path / "out")]) == 0
    assert capsys.readouterr().err == ""
    (path,) = (tmp_path / "out").iterdir()
    assert path.name == "hw1.ipynb"
    assert [secret for secret in SECRETS if secret in path.read_text()] == []
    notebook = nbformat.read(path, 4)
    MetadataValidator().validate_nb(notebook)
    assert notebook.cells[2].source == "assert square(2) == 4"
    assert notebook.cells[2].metadata.editable is False
    assert notebook.cells[5].source == "YOUR ANSWER HERE"


def test_omitted_metadata_has_defaults(assignment, source_path):
    source = create_source()
    for cell in source.cells[1:]:
        metadata = cell.metadata.nbgrader
        del metadata["schema_version"], metadata["locked"]
        cell.metadata.nbgrader = {key: value for key, value in metadata.items() if value}
    assert load_assignment(save_notebook(source, source_path)).handout == assignment.handout


def test_an_edited_copy_and_the_source_are_never_overwritten(assignment, tmp_path):
    (path,) = write_handout(assignment, tmp_path / "out")
    assert write_handout(assignment, tmp_path / "out") == [path]
    path.write_text("edited")
    with pytest.raises(ValueError, match="will not be overwritten"):
        write_handout(assignment, tmp_path / "out")
    assert path.read_text() == "edited"
    with pytest.raises(ValueError, match="source's directory"):
        write_handout(assignment, assignment.path.parent)


def test_a_file_that_only_hidden_tests_read_is_not_handed_out(source_path, tmp_path):
    source = create_source()
    test = "open('train.csv')\n# BEGIN HIDDEN TESTS\nopen('test.csv')\n# END HIDDEN TESTS"
    source.cells.append(create_cell(test, "q4", points=1))
    for name in ("train.csv", "test.csv"):
        source_path.with_name(name).write_text("1")
    assignment = load_assignment(save_notebook(source, source_path))
    paths = write_handout(assignment, tmp_path / "out")
    assert [path.name for path in paths] == ["hw1.ipynb", "train.csv"]
    assert set(assignment.grading_assets.included) == {"train.csv", "test.csv"}


HIDDEN_TESTS = "# BEGIN HIDDEN TESTS\n{}\n# END HIDDEN TESTS"


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (create_cell("", "q1", points=1) | {"id": "copy"}, "same grade_id"),
        (create_cell("", "score", points=1), "column of grades.csv"),
        (create_cell("", "q4", points=-1), "metadata is invalid"),
        (create_cell("# BEGIN SOLUTION\n1\n# END SOLUTION", "q4", points=1), '"solution": true'),
        (create_cell(HIDDEN_TESTS.format(1), "q4"), '"grade": true'),
        (create_cell(HIDDEN_TESTS.format("Exercise(f)"), "q4", points=1), "with itself"),
        (create_cell("# BEGIN HIDDEN TESTS\n1", "q4", points=1), "is missing"),
        (create_cell("### AUTOTEST square(3)", "q4", points=1), "not supported"),
    ],
)
def test_an_invalid_cell_is_named(source_path, cell, message):
    source = create_source()
    source.cells.append(nbformat.from_dict(cell))
    with pytest.raises(ValueError, match=f"hw1.ipynb: cell 7.*{message}"):
        load_assignment(save_notebook(source, source_path))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("assign absent.ipynb --out out", "absent.ipynb: No such file"),
        ("assign lesson.ipynb --out out", "no cell has points"),
        ("assign source/hw1.ipynb --out lesson.ipynb", "is a file"),
        ("grade source/hw1.ipynb absent --out out", "absent: No such file"),
        ("grade source/hw1.ipynb source --out out", "has no subdirectories"),
        ("grade source/hw1.ipynb . --out out", "must be outside"),
        ("grade source/hw1.ipynb . --out out --timeout 0", "positive number"),
        ("grade source/hw1.ipynb . --out out --memory nan", "positive number"),
    ],
)
def test_bad_arguments_give_one_line(
    source_path, tmp_path, monkeypatch, capsys, arguments, message
):
    monkeypatch.chdir(tmp_path)
    save_notebook(nbformat.v4.new_notebook(), tmp_path / "lesson.ipynb")
    assert main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line and not (tmp_path / "out").exists()


@pytest.mark.parametrize("arguments", ["assign a.ipynb --out b", "grade a.ipynb b --out c"])
def test_the_missing_extra_is_named(monkeypatch, capsys, arguments):
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    assert main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "`grade` extra" in line
