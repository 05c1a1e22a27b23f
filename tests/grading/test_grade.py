"""`svmens grade` from end to end. Each submission acts only within its temporary directory."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from nbformat import from_dict
from nbformat.v4 import new_code_cell

from svmens.cli import main
from svmens.course.grading import batch
from svmens.course.grading.assignment import load_assignment
from svmens.course.grading.execution import Limits, run_sources
from svmens.course.grading.scoring import find_vacuous_tests, verify_assignment
from tests.grading.examples import (
    NEGATE,
    SECRETS,
    answer_handout,
    create_cell,
    create_source,
    read_grades,
    save_notebook,
)

LIMITS = Limits(timeout=120, memory_bytes=10**9)
MARKUP = "<script>alert(1)</script>"

# Prints what it can see of its arguments, the cells' code, its files and its environment.
INSPECTING = f"""\
import os, traceback
def square(x):
    print(x, In, traceback.format_stack(), os.listdir("."), os.listdir(".."), dict(os.environ))
    open("arguments.txt", "a").write(str(x))
    if x != 2:
        raise ValueError(x)
    return 4
print({MARKUP!r})"""
NOISY = """\
import sys, numpy, helper
%time numpy.log(0)
open("grades.csv", "w").write("overwritten")
def square(x):
    print("x" * 10**6, file=sys.stderr)
    return x * x + 0 * numpy.isinf(numpy.log(0))"""
UNINTERRUPTIBLE = """\
import os, subprocess, sys, time
command = [sys.executable, "-c", "import time; time.sleep(600)"]
child = subprocess.Popen(command, start_new_session=True)
open("pids.tmp", "w").write(f"{os.getppid()} {os.getpid()} {child.pid}")
os.rename("pids.tmp", "pids")
while True:
    try:
        time.sleep(600)
    except BaseException:
        pass"""


def run_grade(assignment, tmp_path, *options):
    directories = [str(tmp_path / "submissions"), "--out", str(tmp_path / "out")]
    return main(["grade", str(assignment.path), *directories, *options])


def read_page(tmp_path, student):
    return (tmp_path / "out" / "feedback" / student / "hw1.html").read_text("utf-8")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def is_running(process_id):
    try:
        return psutil.Process(process_id).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_a_batch_of_misbehaving_submissions(assignment, tmp_path, monkeypatch, subtests):
    """One test, because xdist would repeat a shared fixture in each worker."""
    handout = assignment.handout
    rearranged = answer_handout(handout, square="square = abs")
    rearranged.cells[2] = answer_handout(handout).cells[1]  # a duplicate replaces the first test
    failing_copy = create_cell("", "q2", points=1) | {"id": "pasted"}
    rearranged.cells += [new_code_cell("del negate"), from_dict(failing_copy)]
    stripped = answer_handout(handout)
    for cell in stripped.cells:
        cell.metadata = {}
    anonymous = answer_handout(handout)
    anonymous.cells = [new_code_cell(cell.source) for cell in anonymous.cells]
    notebooks = {
        "=blank<b>": handout,
        "anonymous": anonymous,
        "crash": answer_handout(handout, negate="import os\nos.kill(os.getpid(), 9)"),
        "inspecting": answer_handout(handout, square=INSPECTING, q3=MARKUP),
        "memory": answer_handout(handout, square="x = b'x' * 10**15"),
        "noisy": answer_handout(handout, square=NOISY, negate=f"{NEGATE}\ninput()"),
        "rearranged": rearranged,
        "stripped": stripped,
    }
    directory = tmp_path / "submissions"
    for student, notebook in notebooks.items():
        save_notebook(notebook, directory / student / "hw1 (1).ipynb")
    (directory / "noisy" / "helper.py").write_text("")
    (directory / "noisy" / "traitlets.py").write_text("raise ImportError")
    (directory / "empty").mkdir()
    monkeypatch.setenv("TEACHER_VARIABLE", "secret reason")
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")

    assert run_grade(assignment, tmp_path) == 0
    grades = read_grades(tmp_path / "out")
    expected_rows = {
        "'=blank<b>": ["ok", "0", "0", "0"],
        "anonymous": ["invalid", "", "", ""],
        "crash": ["crashed", "", "2.5", ""],
        "empty": ["missing", "", "", ""],
        "inspecting": ["ok", "1", "0", "1"],
        "memory": ["crashed", "", "", ""],
        "noisy": ["ok", "3.5", "2.5", "1"],
        "rearranged": ["ok", "3.5", "2.5", "1"],
        "stripped": ["ok", "3.5", "2.5", "1"],
    }
    assert list(grades) == list(expected_rows)
    for student, expected in expected_rows.items():
        with subtests.test(student):
            row = grades[student]
            assert [row[name] for name in ("status", "score", "q1", "q2")] == expected
            assert (row["max_score"], row["q3"], row["written_pending"]) == ("3.5", "", "4")
            page = read_page(tmp_path, student.lstrip("'"))
            assert [text for text in (*SECRETS, "<script", "<b>") if text in page] == []
            assert len(page) < 50_000
    assert grades["crash"]["details"] == "Python exited in cell 4."
    assert "memory limit of 2 GB" in grades["memory"]["details"]
    assert "A visible test failed" in read_page(tmp_path, "=blank<b>")
    assert "NotImplementedError" in read_page(tmp_path, "=blank<b>")
    page = read_page(tmp_path, "inspecting")
    assert "a hidden test failed" in page and "&lt;script&gt;" in page
    assert str(assignment.path.parent) not in page
    assert len(list((directory / "noisy").iterdir())) == 3


@pytest.mark.slow
def test_grading_again_after_a_timeout_keeps_entries_and_edited_pages(
    assignment, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(batch, "check_tests", lambda *arguments: [])
    notebook = answer_handout(assignment.handout, square=UNINTERRUPTIBLE)
    save_notebook(notebook, tmp_path / "submissions" / "student01" / "hw1.ipynb")
    (tmp_path / "submissions" / "student02").mkdir()
    (tmp_path / "submissions" / "loose.ipynb").touch()
    assert run_grade(assignment, tmp_path, "--timeout", "1.5") == 0
    row = read_grades(tmp_path / "out")["student01"]
    assert (row["status"], row["score"], row["q1"]) == ("timeout", "", "")

    grades_path = tmp_path / "out" / "grades.csv"
    grades_path.write_text("student;q3;comment\nstudent01;3,5;1 < 2\n")
    (tmp_path / "out" / "feedback" / "student02" / "hw1.html").write_text("edited")
    assert run_grade(assignment, tmp_path, "--timeout", "0.01") == 0
    page = read_page(tmp_path, "student01")
    assert "3,5 / 4" in page and "1 &lt; 2" in page
    assert read_page(tmp_path, "student02") == "edited"
    errors = capsys.readouterr().err
    assert "was edited" in errors and "loose.ipynb" in errors


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux adopts detached processes")
@pytest.mark.parametrize("signal_number", [signal.SIGINT, 9], ids=["SIGINT", "SIGKILL"])
def test_a_signal_leaves_no_process(assignment, tmp_path, signal_number):
    notebook = answer_handout(assignment.handout, square=UNINTERRUPTIBLE)
    save_notebook(notebook, tmp_path / "submissions" / "student01" / "hw1.ipynb")
    (tmp_path / "temporary").mkdir()
    command = [sys.executable, "-m", "svmens", "grade", assignment.path, "submissions", "--out=out"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell may ignore it
    ) as process:
        try:
            (path,) = wait_until(lambda: list(tmp_path.glob("temporary/*/work/pids")))
            process_ids = list(map(int, path.read_text().split()))
        finally:
            process.send_signal(signal_number)
        errors = process.communicate()[1]
    if signal_number == signal.SIGINT:
        assert (process.returncode, errors) == (130, "svmens: interrupted\n")
        assert not any(map(is_running, process_ids))
        assert list((tmp_path / "temporary").iterdir()) == []
    wait_until(lambda: not any(map(is_running, process_ids)))
    assert not (tmp_path / "out" / "grades.csv").exists()


def test_resident_memory_is_limited():
    source = "import time\nx = b'x' * 200_000_000\ntime.sleep(600)"
    run = run_sources([source], {}, Limits(timeout=120, memory_bytes=150_000_000))
    assert (run.status, run.is_out_of_memory) == ("crashed", True)


@pytest.mark.slow
def test_cells_behave_as_in_a_kernel():
    sources = [
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot(1);",
        "import asyncio, ipywidgets as w\nawait asyncio.sleep(0)\nw.interact(lambda x: x, x=1);",
        "%env PIP_NO_INDEX",
        "import numpy as np\n4 * np.mean([True, False])",
        "raise SystemExit",
        "exit()",
    ]
    run = run_sources(sources, {}, LIMITS)
    assert [result.succeeded for result in run.results] == [True, True, True, True, False]
    assert [kind for kind, _ in run.results[0].outputs] == ["image/png"]
    assert run.results[2].outputs == (("text", "'1'\n"),)
    assert (run.results[3].value, run.status) == (2, "crashed")


def test_a_source_that_fails_its_own_tests_is_refused(source_path):
    source = create_source()
    source.cells[4].source = "assert negate(1) == 1, 'a wrong test'"
    with pytest.raises(ValueError, match="lose points in q2.*a wrong test"):
        verify_assignment(load_assignment(save_notebook(source, source_path)), LIMITS)


@pytest.mark.slow
def test_check_gives_no_points_to_a_blank_submission(source_path):
    source = create_source()
    check = (
        "from svmens.course.exercises import Exercise, check\n"
        "check('square', square, Exercise(solution=square, inputs=lambda rng: [(3,)]))"
    )
    source.cells += [create_cell(check, "q4", points=1), create_cell("1", "q5", points=1)]
    assignment = load_assignment(save_notebook(source, source_path))
    assert find_vacuous_tests(assignment, LIMITS) == ["q5"]
    verify_assignment(assignment, LIMITS)
