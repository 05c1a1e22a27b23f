"""Parse the code of notebook cells, and find the names that it binds and reads."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any
from warnings import catch_warnings

import numpy as np
import pandas as pd
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

_DEFINITION_TYPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# Any other method may modify its object. Those of these types that do so return None, except `pop`,
# so they are called as statements.
_READ_ONLY_METHODS = {
    *(name for kind in (np.ndarray, pd.DataFrame, pd.Series, str) for name in dir(kind)),
    *("predict", "predict_proba", "decision_function", "score", "get_params"),
} - {"pop"}


def transform_ipython_syntax(source: str) -> str:
    """Translate IPython syntax in a cell's `source`, such as `%pip`, to Python."""
    return TransformerManager().transform_cell(source)


def parse_cell(cell: NotebookNode) -> ast.Module:
    """Return the syntax tree of `cell`. It is empty unless the cell is valid Python code."""
    return _parse_source(cell.source if cell.cell_type == "code" else "")


@cache  # IPython's transformer is slow, and a handout reads each cell several times
def _parse_source(source: str) -> ast.Module:
    source = re.sub(r"\A\s*%%(time|timeit|capture)\b.*", "", source)  # the body is Python
    with suppress(SyntaxError), catch_warnings(action="ignore"):
        return ast.parse(transform_ipython_syntax(source))
    return ast.Module([], [])


def load_definitions(notebook: NotebookNode) -> dict[str, Any]:
    """Execute only the imports and function definitions of `notebook`, and return the namespace."""
    namespace: dict[str, Any] = {}
    for cell in notebook.cells:
        if not cell.metadata.get("tags"):
            for statement in parse_cell(cell).body:
                if isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef):
                    with suppress(NameError):  # a default argument that the lesson computes
                        exec(ast.unparse(statement), namespace)
    return namespace


def find_read_names(node: ast.AST) -> set[str]:
    """Return the global names that `node` may read."""
    match node:
        case ast.Name(name, ast.Load()):
            return {name}
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython"))), arguments):
            # The code of a magic, such as `%time f(x)` or `f??`, is a string.
            return set(re.findall(r"\w+", " ".join(map(ast.unparse, arguments))))
    names = {name for child in ast.iter_child_nodes(node) for name in find_read_names(child)}
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        names -= {child.arg for child in ast.walk(node.args) if isinstance(child, ast.arg)}
    if isinstance(node, ast.FunctionDef):
        names -= find_bound_names(ast.Module(node.body, []))  # local variables
    return names


def find_bound_names(node: ast.AST) -> set[str]:
    """Return the global names that `node` assigns or defines. Imports are excluded."""
    return {
        child.name if isinstance(child, _DEFINITION_TYPES) else child.id
        for child in _walk_global_scope(node)
        if isinstance(child, _DEFINITION_TYPES)
        or (isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store))
    }


def find_mutated_names(node: ast.AST) -> set[str]:
    """Return the names that `node` may modify in place, as in `x[0] = 1` or `x.fit()`."""
    names = set()
    for child in _walk_global_scope(node):
        match child:
            case (
                ast.Subscript(target, ctx=ast.Store())
                | ast.Attribute(target, ctx=ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(target)))
            ):
                names |= find_read_names(target)
            case ast.Call(ast.Attribute(target, method), _, keywords):
                if method not in _READ_ONLY_METHODS or "inplace" in [item.arg for item in keywords]:
                    names |= _find_receiver_names(target)
    for child in _walk_global_scope(node):
        # Fitting each element of `models` modifies `models`.
        if (
            isinstance(child, ast.For | ast.comprehension)
            and find_bound_names(child.target) & names
        ):
            names |= find_read_names(child.iter)
    return names


def _find_receiver_names(node: ast.expr) -> set[str]:
    """Return the name that starts a chain such as `a.b[0].c(x)`, if any, without the arguments."""
    match node:
        case ast.Attribute(value) | ast.Subscript(value) | ast.Call(ast.Attribute(value)):
            return _find_receiver_names(value)
    return {node.id} if isinstance(node, ast.Name) else set()


def _walk_global_scope(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (*_DEFINITION_TYPES, ast.Lambda, ast.comprehension)):
        for child in ast.iter_child_nodes(node):
            yield from _walk_global_scope(child)
