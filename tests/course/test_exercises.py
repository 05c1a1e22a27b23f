"""Every exercise of every lesson: its solution, incorrect answers, and the student's version."""

import ast
import inspect
import re
import runpy
from dataclasses import replace
from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pytest

from svmens._utils.notebooks import get_tagged_cells, read_notebook
from svmens.course.cell_code import load_definitions, transform_ipython_syntax
from svmens.course.exercises import CORRECT, get_feedback, load_exercises
from svmens.course.handouts import build_student_version
from svmens.course.notebooks import list_lessons
from svmens.course.values import are_close, to_builtin
from tests.course.cells import find_required_names
from tests.course.mutants import generate_mutants, limit_executed_lines

LESSONS = {int(path.name[:2]): read_notebook(path) for path in list_lessons()}
LESSON_NUMBERS = {
    ast.parse(cell.source).body[0].name: number
    for number, lesson in LESSONS.items()
    for cell in get_tagged_cells(lesson, "solution")
}
ANSWER_MODULES = [
    runpy.run_path(str(path))
    for path in sorted(Path(__file__).with_name("wrong_answers").glob("lesson*.py"))
]
WRONG_ANSWERS, CORRECT_ANSWERS, HARMLESS = (
    {name: entries for module in ANSWER_MODULES for name, entries in module.get(kind, {}).items()}
    for kind in ("WRONG_ANSWERS", "CORRECT_ANSWERS", "HARMLESS")
)
RELEASED_SOLUTIONS = {
    name: value
    for name, value in runpy.run_path(
        str(Path(__file__).with_name("released_solutions.txt"))
    ).items()
    if inspect.isfunction(value) and value.__module__ == "<run_path>"
}
LESSONS_WITHOUT_EXERCISES = (0, 8)  # the start page, and the report on a student's own table

parametrize_exercises = pytest.mark.parametrize("name", LESSON_NUMBERS)
parametrize_built_in_checks = pytest.mark.parametrize("name", load_exercises())


@cache
def load_lesson_definitions(number):
    return load_definitions(LESSONS[number])


@cache
def build_key(name):
    return load_exercises()[name].build_key()


def get_exercise_cells(notebook, name):
    """Return the task, solution and check cells of the exercise `name`."""
    (solution,) = [
        cell for cell in get_tagged_cells(notebook, "solution") if f"def {name}(" in cell.source
    ]
    index = notebook.cells.index(solution)
    return notebook.cells[index - 1 : index + 2]


def execute_source(source, name):
    namespace = dict(load_lesson_definitions(LESSON_NUMBERS[name]))
    exec(source, namespace)
    return namespace


def run_exercise(notebook, name):
    execute_source("\n".join(cell.source for cell in get_exercise_cells(notebook, name)[1:]), name)


def get_hint(name, answer):
    """Assert that `answer` is rejected, and return its hint, or "" if it gets none."""
    message = get_feedback(name, answer, build_key(name))
    assert message.startswith("not quite.")
    return message.splitlines()[0].removeprefix("not quite.").strip()


@pytest.mark.parametrize("number", [n for n in LESSONS if n not in LESSONS_WITHOUT_EXERCISES])
def test_lesson_has_exercises(number):
    assert len(get_tagged_cells(LESSONS[number], "solution")) >= 2


def test_exercise_names_are_unique_and_every_check_has_an_incorrect_answer():
    assert len(LESSON_NUMBERS) == sum(
        len(get_tagged_cells(lesson, "solution")) for lesson in LESSONS.values()
    )
    assert (
        set(load_exercises())
        <= {name for name in WRONG_ANSWERS if WRONG_ANSWERS[name]}
        <= set(LESSON_NUMBERS)
    )


@parametrize_exercises
def test_check_accepts_the_solution(name, capsys):
    run_exercise(LESSONS[LESSON_NUMBERS[name]], name)
    assert capsys.readouterr().out == f"{name}: correct\n"


@pytest.mark.parametrize("name", RELEASED_SOLUTIONS)
def test_check_accepts_the_released_solution(name):
    assert get_feedback(name, RELEASED_SOLUTIONS[name], build_key(name)) == CORRECT


@parametrize_built_in_checks
def test_printed_call_repeats_each_input_and_assigns_nothing(name):
    # A student's function in the lesson's namespace, which records its arguments and fails.
    source = get_exercise_cells(LESSONS[LESSON_NUMBERS[name]], name)[1].source
    parameters = ", ".join(argument.arg for argument in ast.parse(source).body[0].args.args)
    namespace = execute_source(f"def {name}({parameters}):\n    return record({parameters})", name)
    calls = []
    namespace["record"] = lambda *arguments: calls.append(to_builtin(arguments)) or "incorrect"
    before, key = dict(namespace), build_key(name)
    for case in key.cases[:: max(1, len(key.cases) // 5)] + key.cases[-1:]:
        calls.clear()
        heading, code = get_feedback(
            name, namespace[name], replace(key, cases=[case])
        ).splitlines()[1:3]
        assert "to paste" in heading
        checked_calls = calls.copy()
        calls.clear()
        exec(transform_ipython_syntax(code), namespace)
        assert are_close(calls, checked_calls)
        assert namespace == before


@parametrize_built_in_checks
def test_exercise_says_that_mutable_arguments_must_stay_unchanged(name):
    task, solution, _ = get_exercise_cells(LESSONS[LESSON_NUMBERS[name]], name)
    arguments = build_key(name).cases[0].arguments.values()
    if any(isinstance(argument, np.ndarray | list | dict) for argument in arguments):
        text = task.source + ast.get_docstring(ast.parse(solution.source).body[0])
        assert re.search(r"unchanged|not (change|modify)|as (it is|they are)", text)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        pytest.param(name, answer, id=name)
        for name in CORRECT_ANSWERS
        for answer in CORRECT_ANSWERS[name]
    ],
)
def test_check_accepts_another_correct_answer(name, answer):
    assert get_feedback(name, answer, build_key(name)) == CORRECT


@pytest.mark.parametrize(
    ("name", "answer", "hint_fragment"),
    [
        pytest.param(name, *entry, id=name)
        for name in WRONG_ANSWERS
        for entry in WRONG_ANSWERS[name]
    ],
)
def test_check_rejects_an_incorrect_answer_with_the_expected_hint(name, answer, hint_fragment):
    hint = get_hint(name, answer)
    assert hint_fragment in hint if hint_fragment else not hint


@parametrize_built_in_checks
def test_each_known_mistake_gets_its_hint(name):
    for hint, mistake in load_exercises()[name].list_mistakes():
        assert get_hint(name, mistake) == hint


@parametrize_built_in_checks
@pytest.mark.slow
def test_check_rejects_every_mutant_of_the_solution(name):
    solution = get_exercise_cells(LESSONS[LESSON_NUMBERS[name]], name)[1]
    accepted = {
        description
        for description, source in generate_mutants(solution.source)
        if get_feedback(
            name, limit_executed_lines(execute_source(source, name)[name]), build_key(name)
        )
        == CORRECT
    }
    assert accepted == set(HARMLESS.get(name, {})), "\n".join(["Accepted:", *sorted(accepted)])


@parametrize_built_in_checks
@pytest.mark.parametrize("constant", [0, 1.0, True, "yes", []], ids=repr)
def test_check_rejects_a_constant(name, constant):
    assert get_feedback(name, lambda *args: constant, build_key(name)).startswith("not quite")


# nbval runs every other cell of a lesson. The next two tests show that those cells are independent
# of the answers, so an unsolved copy runs to its end. test_browser.py runs one.


@parametrize_exercises
def test_unsolved_exercise_prints_not_done_yet(name, capsys):
    run_exercise(build_student_version(LESSONS[LESSON_NUMBERS[name]]), name)
    assert capsys.readouterr().out == f"{name}: not done yet\n"


@parametrize_exercises
def test_no_other_cell_depends_on_the_answer(name):
    lesson = LESSONS[LESSON_NUMBERS[name]]
    task, solution, check_cell = exercise_cells = get_exercise_cells(lesson, name)
    assert re.search(rf"^### Exercise {LESSON_NUMBERS[name]}\.\d", task.source, re.MULTILINE)
    assert len(ast.parse(solution.source).body) == 1
    assert check_cell in get_tagged_cells(lesson, "check")
    assert re.search(rf'^check\(\s*"{name}",\s*{name}\b', check_cell.source, re.MULTILINE)
    for cell in lesson.cells:
        if cell.cell_type == "code" and cell not in exercise_cells + get_tagged_cells(
            lesson, "claim"
        ):
            assert name not in find_required_names(cell.source)


@parametrize_exercises
def test_student_version_contains_no_solution(name):
    lesson = LESSONS[LESSON_NUMBERS[name]]
    handout = build_student_version(lesson)
    _, stub, check_cell = get_exercise_cells(handout, name)
    function = ast.parse(stub.source).body[0]
    assert ast.get_docstring(function)
    assert [ast.unparse(line) for line in function.body[1:]] == ["raise NotImplementedError"]
    assert stub.outputs == check_cell.outputs == []
    assert "jupyter" not in stub.metadata

    solved = ast.parse(get_exercise_cells(lesson, name)[1].source).body[0]
    last_statement = ast.unparse(solved.body[-1]).removeprefix("return ")
    visible_content = [
        cell.source if cell.cell_type == "markdown" else cell.outputs for cell in handout.cells
    ]
    assert len(last_statement) < 20 or last_statement not in str(visible_content)
    assert "SOLUTION" not in nbformat.writes(handout)
