"""Find the pictures and data files that notebooks refer to, and select those to hand out."""

import ast
import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from svmens.course.cell_code import parse_cell
from svmens.course.links import find_html_urls, find_markdown_urls, parse_relative_path
from svmens.course.markers import contains_marker, remove_marked_regions
from svmens.course.notebooks import load_notebook, remove_claims

_WRITER_PATTERN = re.compile(
    r"to_(csv|excel|feather|html|json|latex|markdown|parquet|pickle)|save\w*|dump|imsave|write_\w+"
)
_PATH_KEYWORD_PATTERN = re.compile(r"path|file|fname")


@dataclass
class Assets:
    """The files that notebooks refer to, by path relative to the notebooks' directory."""

    included: dict[str, Path] = field(default_factory=dict)
    excluded: dict[str, str] = field(default_factory=dict)  # the reason for each

    def print_exclusions(self) -> None:
        if self.excluded:
            lines = (f"{name}: {reason}" for name, reason in self.excluded.items())
            print("The notebooks refer to these files, which were not copied:", *lines, sep="\n  ")


def collect_assets(handouts: dict[Path, NotebookNode], solutions: bool) -> Assets:
    """Return the files that `handouts` refer to. Its keys are the paths of their sources."""
    assets = Assets()
    for path, handout in handouts.items():
        directory = path.parent
        original = remove_claims(load_notebook(path))
        linked_names = _find_linked_paths(handout)
        strings = find_strings(handout.cells)
        if not solutions:
            strings |= _find_announced_strings(original, handout)
        written_names = _resolve_strings(_find_written_strings(original), directory, strings)
        for name in sorted(linked_names | _resolve_strings(strings, directory, strings)):
            file = directory / name
            if not file.is_file() or (file.suffix == ".ipynb" and file.parent == directory):
                continue
            reason = _check_location(name, directory)
            if not reason and not solutions:
                reason = _check_content(file)
                if not reason and name not in linked_names:  # a link publishes a file explicitly
                    if name in written_names:
                        reason = "the notebook writes it, so it may contain an answer"
                    elif file.suffix == ".py":
                        reason = "code may contain an answer, and is copied only if linked to"
            if reason:
                assets.excluded[name] = reason
            else:
                assets.included[name] = file
    assets.excluded = {
        name: reason for name, reason in assets.excluded.items() if name not in assets.included
    }
    return assets


def _check_location(name: str, directory: Path) -> str | None:
    """Return the reason to exclude the file at the relative path `name`, if any."""
    file, directory = (directory / name).resolve(), directory.resolve()
    if Path(name).anchor or ".." in Path(name).parts or not file.is_relative_to(directory):
        return "it is not at a relative path inside the source directory"
    if any(part.startswith(".") for part in file.relative_to(directory).parts):
        return "it is a hidden file"
    return None


def _check_content(file: Path) -> str | None:
    """Return the reason to exclude `file` from a student's version, if any."""
    names = [file.name, file.resolve().name]
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            names += archive.namelist()
    if any(".ipynb" in name.lower() for name in names):
        return "it is or contains a notebook, which may have solutions"
    return "it contains a solution marker" if contains_marker(file.read_bytes()) else None


def _find_linked_paths(notebook: NotebookNode) -> set[str]:
    urls = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            urls += find_markdown_urls(cell.source)
        for output in cell.get("outputs", []):
            urls += find_html_urls(output.get("data", {}).get("text/html", ""))
            urls += find_markdown_urls(output.get("data", {}).get("text/markdown", ""))
    return {path for url in urls if (path := parse_relative_path(url))}


def find_strings(cells: list[NotebookNode]) -> set[str]:
    """Return the string literals in `cells`, and the file name of each imported module."""
    strings = set()
    for cell in cells:
        for node in ast.walk(parse_cell(cell)):
            match node:
                case ast.Constant(str(text)):
                    strings.add(text)
                case ast.Import(aliases):
                    strings |= {f"{alias.name.replace('.', '/')}.py" for alias in aliases}
                case ast.ImportFrom(str(module)):
                    strings.add(f"{module.replace('.', '/')}.py")
    return strings


def _find_announced_strings(original: NotebookNode, handout: NotebookNode) -> set[str]:
    """Return the strings of solutions that the handout mentions, as in "Load plants.csv"."""
    solutions = [cell for cell in original.cells if remove_marked_regions(cell)[1] == {"SOLUTION"}]
    handout_text = "\n".join(cell.source for cell in handout.cells)
    return {
        text
        for text in find_strings(solutions)
        if re.search(rf"(?<![\w.-]){re.escape(posixpath.basename(text))}(?![\w-])", handout_text)
    }


def _find_written_strings(notebook: NotebookNode) -> set[str]:
    """Return the string literals that are passed to a function that writes a file."""
    nodes = [node for cell in notebook.cells for node in ast.walk(parse_cell(cell))]
    arguments: list[ast.AST] = []
    for node in nodes:
        match node:
            case ast.Call(ast.Name("open"), [path, ast.Constant(str(mode)), *_]) if "r" not in mode:
                arguments.append(path)
            case ast.Call(ast.Attribute(path, "write_text" | "write_bytes")):
                arguments.append(path)
            case ast.Call(ast.Attribute(attr=name) | ast.Name(name), positional, keywords):
                if _WRITER_PATTERN.fullmatch(name):
                    arguments += positional[1:2] if name == "dump" else positional[:1]
                    arguments += [
                        item.value
                        for item in keywords
                        if _PATH_KEYWORD_PATTERN.match(item.arg or "")
                    ]
    variables = {argument.id for argument in arguments if isinstance(argument, ast.Name)}
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) if name in variables:
                if isinstance(value, ast.Constant | ast.BinOp):  # a path, and not loaded data
                    arguments.append(value)
    return {
        node.value
        for argument in arguments
        for node in ast.walk(argument)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }


def _resolve_strings(strings: set[str], directory: Path, parent_names: set[str]) -> set[str]:
    """Return the files that `strings` name, in `directory` or a subdirectory in `parent_names`.

    The subdirectories cover paths that code joins, such as `Path("data") / "plants.csv"`.
    """
    names = {name for name in parent_names if not Path(name).anchor and ".." not in name}
    parents = ["."]
    for parent in parents:
        children = {posixpath.normpath(posixpath.join(parent, name)) for name in names}
        parents += [
            child
            for child in children
            if child not in parents
            and (directory / child).is_dir()
            and not (directory / child).is_symlink()
        ]
    paths = {
        posixpath.normpath(posixpath.join(parent, text)) for parent in parents for text in strings
    }
    return {path for path in paths if (directory / path).is_file()}
