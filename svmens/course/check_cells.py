"""Record a teacher's checks for a handout, and reject a check whose answer is not marked."""

import ast
from collections.abc import Generator
from contextlib import contextmanager, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from nbformat import NotebookNode

from svmens.course.cell_code import find_bound_names, find_read_names, load_definitions
from svmens.course.exercises import NOT_DONE, Exercise, Key, get_feedback
from svmens.course.notebooks import locate_errors
from svmens.course.working_directory import enter_directory_copy

_MODULE = "svmens.course.exercises"
_NAME_ERROR_HINT = (
    ". An exercise may use the lesson's imports and functions, but not its variables."
)
_RECORDED_CHECK_TEMPLATE = """\
# Run this cell to check your answer.
import numpy as np
import pandas as pd

from svmens.course.exercises import Key, check

check({name}, {answer}, {key})"""


class Statement(NamedTuple):
    """A top-level statement of a notebook. `is_solution` if the handout omits any part of it."""

    cell_index: int
    node: ast.stmt
    is_solution: bool


def record_checks(
    notebook: NotebookNode, statements: list[Statement], directory: Path | None
) -> dict[int, str]:
    """Return the handout's source for each cell that creates an `Exercise`, by cell index.

    The notebook's code runs in a copy of `directory`.
    Raises ValueError if a check cannot be recorded, or if the handout would contain its answer.
    """
    custom_indices = sorted({index for index, _ in _find_calls(statements, "Exercise")})
    lesson = [statement for statement in statements if statement.cell_index not in custom_indices]
    checks = [
        (index, [*call.args, *(keyword.value for keyword in call.keywords)])
        for index, call in _find_calls(statements, "check")
    ]
    checked_names = {ast.unparse(node) for _, arguments in checks for node in arguments[1:2]}
    unmarked = _find_unmarked_statements(lesson, checked_names)

    # The other checks are the course's own, or were recorded for an earlier handout.
    for index, arguments in checks:
        match arguments:
            case [ast.Constant(str(exercise_name)), ast.Name(name), *key_nodes] if (
                index not in custom_indices and _select_definitions(unmarked, name)
            ):
                with enter_directory_copy(notebook, directory):
                    with _report_errors(notebook, index):
                        namespace = _load_namespace(notebook, lesson)
                        key_code = ast.unparse(key_nodes[0]) if key_nodes else "None"
                        key = eval(key_code, namespace | {"Key": Key, "np": np, "pd": pd})
                    _reject_answer(notebook, unmarked, name, namespace, exercise_name, key)

    sources = {}
    for index in custom_indices:
        nodes = [statement.node for statement in statements if statement.cell_index == index]
        with enter_directory_copy(notebook, directory):
            with _report_errors(notebook, index):
                name_code, answer, exercise_code = _parse_custom_check(nodes, lesson)
                namespace = _load_namespace(notebook, lesson)
                for node in nodes[:-1]:
                    exec(ast.unparse(node), namespace)
                exercise = eval(exercise_code, namespace)
                sources[index] = _RECORDED_CHECK_TEMPLATE.format(
                    name=name_code, answer=ast.unparse(answer), key=exercise.serialize_key()
                )
            solution_names = {
                name for name, value in namespace.items() if value is exercise.solution
            }
            for name in sorted(find_read_names(answer) | solution_names):
                _reject_answer(notebook, unmarked, name, namespace, name, exercise)
    return sources


@contextmanager
def _report_errors(notebook: NotebookNode, index: int) -> Generator[None]:
    """Silence the teacher's code, and convert its errors to a ValueError that names the cell."""
    with locate_errors(index, notebook.cells[index]), redirect_stdout(StringIO()):
        try:
            yield
        except Exception as error:  # the teacher's code may raise anything
            hint = _NAME_ERROR_HINT if isinstance(error, NameError) else ""
            raise ValueError(f"{error}{hint}") from error


def _parse_custom_check(
    nodes: list[ast.stmt], lesson: list[Statement]
) -> tuple[str, ast.expr, str]:
    """Return the three arguments of the `check` call that ends the cell `nodes`."""
    match nodes[-1]:
        case ast.Expr(ast.Call(ast.Name("check"), [name, answer, exercise], [])):
            local_names = find_bound_names(ast.Module(nodes, [])) & find_read_names(answer)
            for local_name in local_names:
                if not _select_definitions(lesson, local_name):
                    raise ValueError(f"Define `{local_name}` in another cell than its check.")
            return ast.unparse(name), answer, ast.unparse(exercise)
    raise ValueError('It must end with `check("name", name, Exercise(...))`.')


def _load_namespace(notebook: NotebookNode, lesson: list[Statement]) -> dict[str, Any]:
    """Execute the imports, the function definitions and the solution cells."""
    namespace = load_definitions(notebook)
    solution_indices = {statement.cell_index for statement in lesson if statement.is_solution}
    for statement in lesson:
        if statement.cell_index in solution_indices:
            with suppress(NameError):  # another exercise may use the lesson's variables
                exec(ast.unparse(statement.node), namespace)
    return namespace


def _reject_answer(
    notebook: NotebookNode,
    unmarked: list[Statement],
    name: str,
    namespace: dict[str, Any],
    exercise_name: str,
    key: Exercise | Key | None,
) -> None:
    """Raise ValueError for a definition of `name` in `unmarked`, unless it is starter code."""
    for index, node, _ in _select_definitions(unmarked, name):
        with _report_errors(notebook, index):
            scope = dict(namespace)
            exec(ast.unparse(node), scope)
            feedback = get_feedback(exercise_name, scope[name], key)
            # After a NameError, the function may be correct with the lesson's variables.
            if not feedback.startswith((NOT_DONE, "not quite")) or "raised NameError" in feedback:
                raise ValueError(
                    f"`{name}` is the answer to a check. Put its body between the lines "
                    "'# BEGIN SOLUTION' and '# END SOLUTION', or move a reference solution "
                    "into the check's cell."
                )


def _find_calls(statements: list[Statement], name: str) -> list[tuple[int, ast.Call]]:
    """Return each call of `svmens.course.exercises.<name>`, with its cell index."""
    nodes = [(index, child) for index, node, _ in statements for child in ast.walk(node)]
    callees = {name, f"{_MODULE}.{name}"}
    for _, node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                local_name = alias.asname or alias.name
                if prefix + alias.name == f"{_MODULE}.{name}":
                    callees.add(local_name)
                elif prefix + alias.name == _MODULE:
                    callees.add(f"{local_name}.{name}")
                elif local_name == name:  # another library's
                    callees.discard(name)
    if _select_definitions(statements, name):  # the teacher's own function
        callees.discard(name)
    return [
        (index, node)
        for index, node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) in callees
    ]


def _find_unmarked_statements(
    statements: list[Statement], checked_names: set[str]
) -> list[Statement]:
    """Return the statements that neither contain a solution nor wrap one.

    A caller of a function in `checked_names` is no wrapper: it may be the next exercise's answer.
    """
    unmarked = [statement for statement in statements if not statement.is_solution]
    marked = [statement for statement in statements if statement.is_solution]
    while marked:
        names = find_bound_names(marked.pop().node) - checked_names
        callers = [
            statement
            for statement in unmarked
            if (find_read_names(statement.node) - find_bound_names(statement.node)) & names
        ]
        unmarked = [statement for statement in unmarked if statement not in callers]
        marked += callers
    return unmarked


def _select_definitions(statements: list[Statement], name: str) -> list[Statement]:
    return [statement for statement in statements if name in find_bound_names(statement.node)]
