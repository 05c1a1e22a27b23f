"""The four assignments: their hidden tests accept the correct answers, and only those."""

import re
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from nbgrader.utils import is_solution
from scipy import stats

from svmens.course.grading.assignment import get_grade_id, is_test, load_assignment
from tests.course.mutants import generate_mutants, limit_executed_lines
from tests.grading.answers import CORRECT_ANSWERS, HARMLESS, WRONG_ANSWERS

PATHS = sorted((Path(__file__).parents[2] / "assignments").glob("*.ipynb"))
load_cached_assignment = cache(load_assignment)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # mutants divide by zero


def list_problems():
    """Return each code problem's set-up, solution and tests, by function name."""
    problems = {}
    for path in PATHS:
        cells = nbformat.read(path, 4).cells
        for answer, test in zip(cells, cells[1:], strict=False):
            if is_test(test):
                name = re.match(r"def (\w+)", answer.source)[1]
                problems[name] = cells[1].source, answer.source, test.source
    return problems


PROBLEMS = list_problems()


def is_accepted(name, answer):
    """Run the tests of the function `name` on `answer`, a function or its source."""
    setup, _, tests = PROBLEMS[name]
    namespace = {"stats": stats, name: answer}
    exec(setup, namespace)
    if isinstance(answer, str):
        exec(answer, namespace)
    namespace[name] = limit_executed_lines(namespace[name])
    try:
        exec(tests, namespace)
    except Exception:
        return False
    return True


@pytest.mark.parametrize("name", PROBLEMS)
def test_correct_answers_pass_and_mistakes_fail(name):
    solution = PROBLEMS[name][1]
    assert is_accepted(name, solution)
    assert is_accepted(name, CORRECT_ANSWERS.get(name, solution))
    assert not is_accepted(name, lambda *arguments: None)
    for old, new in WRONG_ANSWERS[name]:
        assert old in solution
        assert not is_accepted(name, solution.replace(old, new)), new


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_harmful_mutant_fails(name):
    mutants = generate_mutants(PROBLEMS[name][1])
    survivors = {description for description, source in mutants if is_accepted(name, source)}
    assert survivors == set(HARMLESS.get(name, ()))


@pytest.mark.slow
@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_the_solved_notebook_runs_from_the_top(path, monkeypatch):
    monkeypatch.setattr(plt, "show", plt.close)
    namespace = {}
    for cell in load_cached_assignment(path).solved.cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_the_handout_has_no_answer_and_states_the_points(path):
    assignment = load_cached_assignment(path)
    handout = {get_grade_id(cell): cell for cell in assignment.handout.cells}
    for cell, solved in zip(assignment.handout.cells, assignment.solved.cells, strict=True):
        assert "BEGIN" not in cell.source
        if is_solution(cell):
            assert re.fullmatch(r'YOUR ANSWER HERE|def .*\n +""".*\n +raise \w+', cell.source)
        elif is_test(cell):
            assert cell.source == solved.source.partition("# BEGIN HIDDEN")[0].removesuffix("\n")
    totals = {False: 0, True: 0}
    for question in assignment.questions:
        statement = handout[f"{question.grade_id}_problem"].source
        assert f", {question.max_points:g} points*" in statement
        part_points = list(map(int, re.findall(r"\((\d) points?\)", statement)))
        assert not part_points or sum(part_points) == question.max_points
        totals[question.is_written] += question.max_points
    assert totals == {False: 20, True: 20}
