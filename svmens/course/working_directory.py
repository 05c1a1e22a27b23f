"""Run a notebook's code among copies of its files, so that it overwrites none of the originals."""

import shutil
import sys
from collections.abc import Generator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode

from svmens.course.assets import find_strings

_MAX_UNNAMED_FILE_BYTES = 10 * 10**6


@contextmanager
def enter_directory_copy(notebook: NotebookNode, directory: Path | None) -> Generator[None]:
    """Work in a temporary copy of `directory`, and import from it. None gives an empty one."""
    with TemporaryDirectory(prefix="svmens-", ignore_cleanup_errors=True) as root:
        working_directory = Path(root, "work")  # so that a write to ".." is temporary too
        working_directory.mkdir()
        if directory:
            _copy_entries(notebook, directory, working_directory)
        with chdir(working_directory), _import_from(working_directory):
            yield


def _copy_entries(notebook: NotebookNode, directory: Path, destination: Path) -> None:
    """Copy the small files and the entries that the code names: `directory` may be very large."""
    names = {part for text in find_strings(notebook.cells) for part in Path(text).parts[:1]}
    for path in directory.iterdir():
        is_named = path.name in names or f"{path.name}.py" in names  # the latter is a package
        with suppress(OSError):  # an unreadable file matters only if the code opens it
            if path.is_dir() and is_named:
                shutil.copytree(path, destination / path.name)
            elif path.is_file() and (is_named or path.stat().st_size <= _MAX_UNNAMED_FILE_BYTES):
                shutil.copyfile(path, destination / path.name)


@contextmanager
def _import_from(directory: Path) -> Generator[None]:
    """Unload the modules of `directory` afterwards: another notebook's may have the same names."""
    search_path, loaded_names = list(sys.path), set(sys.modules)
    sys.path.insert(0, str(directory))
    try:
        yield
    finally:
        new_names = sys.modules.keys() - loaded_names
        for name in [name for name in new_names if _is_loaded_from(name, directory)]:
            del sys.modules[name]
        sys.path[:] = search_path


def _is_loaded_from(module_name: str, directory: Path) -> bool:
    spec = getattr(sys.modules[module_name], "__spec__", None)
    locations = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return any(Path(location).is_relative_to(directory) for location in locations)
