"""Derive the student's version of a notebook."""

import ast
import json
from copy import deepcopy
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from svmens.course.cell_code import (
    find_bound_names,
    find_mutated_names,
    find_read_names,
    parse_cell,
)
from svmens.course.check_cells import Statement, record_checks
from svmens.course.links import find_markdown_urls
from svmens.course.markers import contains_marker, remove_marked_regions
from svmens.course.notebooks import load_notebook, locate_errors, remove_claims, remove_widgets


def build_handout(path: Path, solutions: bool = False) -> NotebookNode:
    """Return the student's version of `path`, or with `solutions` the unchanged notebook."""
    notebook = load_notebook(path)
    try:
        return notebook if solutions else build_student_version(notebook, path.parent)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error


def build_student_version(notebook: NotebookNode, directory: Path | None = None) -> NotebookNode:
    """Return a copy without claims, marked regions, or the outputs that depend on a solution.

    `directory` has the data files and modules that the notebook's checks need.
    Raises ValueError, naming the cell, if the copy would contain an answer.
    """
    handout = deepcopy(notebook)  # claims stay until the end, so errors give the teacher's indices
    statements, cleared_indices = [], set()
    for index, cell in enumerate(handout.cells):
        tags = cell.metadata.get("tags", [])
        if "claim" in tags:
            continue
        with locate_errors(index, cell):
            cell.source, kinds = remove_marked_regions(cell)
        nodes = parse_cell(notebook.cells[index]).body
        solution_nodes = []
        if "SOLUTION" in kinds:
            cell.metadata.pop("jupyter", None)  # clears source_hidden
            remaining = set(map(ast.dump, parse_cell(cell).body))
            solution_nodes = [node for node in nodes if ast.dump(node) not in remaining]
        elif kinds:
            nodes = parse_cell(cell).body
        statements += [Statement(index, node, node in solution_nodes) for node in nodes]
        if kinds or "check" in tags or _has_marker_in_outputs(cell):
            cleared_indices.add(index)
        _remove_unused_attachments(cell)

    dependents = _find_solution_dependents(statements)
    cleared_indices |= {statement.cell_index for statement in dependents}
    for index, source in record_checks(notebook, statements, directory).items():
        handout.cells[index].source = source
        handout.cells[index].metadata.jupyter = {"source_hidden": True}
        cleared_indices.add(index)

    kept_indices = [
        index
        for index, cell in enumerate(handout.cells)
        if "claim" not in cell.metadata.get("tags", [])
    ]
    handout = remove_claims(handout)
    for index, cell in zip(kept_indices, handout.cells, strict=True):
        if index in cleared_indices and cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    remove_widgets(handout)  # their state stores the outputs and values of solved cells
    return handout


def _has_marker_in_outputs(cell: NotebookNode) -> bool:
    """A traceback or `%history` can print a solution."""
    return contains_marker(json.dumps(cell.get("outputs", [])).encode())


def _find_solution_dependents(statements: list[Statement]) -> list[Statement]:
    """Return the statements that read a solution's result, directly or through other variables."""
    variables = {name for statement in statements for name in find_bound_names(statement.node)}
    # A function may call a solution that a later cell defines.
    solution_functions = {
        statement.node.name
        for statement in statements
        if statement.is_solution and isinstance(statement.node, ast.FunctionDef)
    }
    dependent_names: set[str] = set()
    dependents = []
    for statement in statements:
        node = statement.node
        names = dependent_names | (
            solution_functions if isinstance(node, ast.FunctionDef) else set()
        )
        if statement.is_solution or find_read_names(node) & names:
            dependents.append(statement)
            dependent_names |= find_bound_names(node) | (find_mutated_names(node) & variables)
        elif isinstance(node, ast.Assign | ast.FunctionDef):
            dependent_names -= find_bound_names(node)
    return dependents


def _remove_unused_attachments(cell: NotebookNode) -> None:
    if attachments := cell.get("attachments"):
        urls = set(map(unquote, find_markdown_urls(cell.source)))
        for name in list(attachments):
            if f"attachment:{unquote(name)}" not in urls:
                del attachments[name]
