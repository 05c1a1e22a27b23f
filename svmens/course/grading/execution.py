"""Run code in its own process group and temporary directory, with limits on time and memory."""

import json
import os
import shutil
import signal
import site
import subprocess
import sys
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from svmens.course.grading import supervisor

_RUNNER_PATH = Path(__file__).with_name("runner.py")
_POLL_SECONDS = 0.1
_CLEANUP_SECONDS = 5
_MAX_RESULT_BYTES = 20 * 10**6
# Other variables may hold the teacher's credentials, or disable assert statements.
_INHERITED_VARIABLES = (
    *("PATH", "LANG", "LC_ALL", "TZ", "CONDA_PREFIX"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT"),
)
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@dataclass(frozen=True)
class Limits:
    timeout: float  # in seconds
    memory_bytes: int
    cancelled: Event = field(default_factory=Event)


@dataclass(frozen=True)
class CellResult:
    succeeded: bool
    value: bool | float | None  # of the cell's last expression; None for any other type
    outputs: tuple[tuple[str, str], ...]  # a kind ("text", "error" or "image/png") and its content


@dataclass(frozen=True)
class Run:
    """The results of the cells that finished. `status` is "ok", "timeout" or "crashed"."""

    status: str
    results: tuple[CellResult, ...]
    is_out_of_memory: bool = False


def run_sources(sources: list[str], files: dict[str, Path], limits: Limits) -> Run:
    """Run the cells `sources` beside copies of `files`. Raises CancelledError if cancelled."""
    with TemporaryDirectory(prefix="svmens-", ignore_cleanup_errors=True) as name:
        root = Path(name)
        working_directory = root / "work"
        working_directory.mkdir()
        for relative_path, path in files.items():
            (working_directory / relative_path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, working_directory / relative_path)
        cells_path, results_path = root / "cells.json", root / "results.jsonl"
        cells_path.write_text(json.dumps(sources))
        python = [sys.executable, "-P"]
        command = [*python, supervisor.__file__, str(limits.memory_bytes)]
        command += [*python, str(_RUNNER_PATH), str(cells_path), str(results_path)]
        exit_status = _run_command(command, working_directory, _build_environment(root), limits)
        results, raised_memory_error = _read_results(results_path)
    if len(results) == len(sources):
        return Run("ok", results)
    is_out_of_memory = raised_memory_error or exit_status == supervisor.OUT_OF_MEMORY_STATUS
    status = "timeout" if exit_status is None else "crashed"
    return Run(status, results if len(results) < len(sources) else (), is_out_of_memory)


def _run_command(
    command: list[str], directory: Path, environment: dict[str, str], limits: Limits
) -> int | None:
    """Return the exit status of `command`, or None after the timeout."""
    deadline = time.monotonic() + limits.timeout
    process = subprocess.Popen(
        command,
        cwd=directory,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        while time.monotonic() < deadline:
            if limits.cancelled.is_set():
                raise CancelledError
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_POLL_SECONDS)
        return None
    finally:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_CLEANUP_SECONDS)  # closes stdin, so the supervisor stops
        if sys.platform != "win32":  # in case the supervisor itself was stopped or killed
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def _build_environment(root: Path) -> dict[str, str]:
    environment = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(root))
    environment |= dict.fromkeys(_THREAD_VARIABLES, "1")
    search_path = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return environment | {
        "PYTHONPATH": os.pathsep.join(str(Path(entry).resolve()) for entry in search_path),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",  # so that grading again gives the same points
        "PYTHONUTF8": "1",
        "PIP_NO_INDEX": "1",  # a student's `%pip install` would change the teacher's environment
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MPLCONFIGDIR": _get_font_cache_directory(),
    }


@cache
def _get_font_cache_directory() -> str:
    """Without this directory, Matplotlib would scan the system's fonts in every run."""
    import matplotlib

    return matplotlib.get_cachedir()


def _read_results(path: Path) -> tuple[tuple[CellResult, ...], bool]:
    """Return the well-formed results in `path`, and whether a MemoryError followed them."""
    lines = []
    if path.is_file():
        with suppress(OSError), path.open("rb") as file:
            lines = file.read(_MAX_RESULT_BYTES).splitlines()
    results = []
    with suppress(ValueError, TypeError, RecursionError):  # a line that was cut off or overwritten
        for line in lines:
            match json.loads(line):
                case [bool(succeeded), bool() | float() | None as value, list(outputs)]:
                    pairs = tuple((str(kind), str(content)) for kind, content in outputs)
                    results.append(CellResult(succeeded, value, pairs))
                case record:
                    return tuple(results), record == "out of memory"
    return tuple(results), False
