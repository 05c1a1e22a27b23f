"""A script that runs cells in IPython: `runner.py CELLS.json RESULTS.jsonl`.

It appends a line to RESULTS.jsonl after each cell, so the results before a crash survive. Unlike a
kernel it opens no port, and it truncates outputs before they reach the grading process.
"""

import base64
import io
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, SupportsFloat

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MAX_CELL_CHARACTERS = 10_000
MAX_CELL_OUTPUTS = 50
MAX_IMAGE_CHARACTERS = 5_000_000  # of base64, in the whole notebook


class Recorder(io.TextIOBase):
    """Collects a cell's outputs, as pairs of a kind and a string. It is also stdout and stderr."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.image_characters = 0
        self.start_cell()

    def start_cell(self) -> None:
        self.outputs: list[list[str]] = []
        self.characters = 0

    def write(self, text: str, /) -> int:
        if self.characters <= MAX_CELL_CHARACTERS:
            kept_text = text[: MAX_CELL_CHARACTERS - self.characters]
            self.characters += len(text)
            if not self.outputs or self.outputs[-1][0] != "text":
                self.outputs.append(["text", ""])
            self.outputs[-1][1] += kept_text + ("" if kept_text == text else "\n[truncated]")
        return len(text)

    def add_display(self, data: dict[str, Any]) -> None:
        image = data.get("image/png")
        image = base64.b64encode(image).decode() if isinstance(image, bytes) else image
        if (
            isinstance(image, str)
            and self.image_characters + len(image) <= MAX_IMAGE_CHARACTERS
            and len(self.outputs) < MAX_CELL_OUTPUTS
        ):
            self.image_characters += len(image)
            self.outputs.append(["image/png", image])
        else:
            self.write(f"{data.get('text/plain', '')}\n")


recorder = Recorder()


class RecordingHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        recorder.add_display(format_dict)


class RecordingPublisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        recorder.add_display(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class Shell(InteractiveShell):
    def enable_gui(self, gui: str | None = None) -> None:
        """`%matplotlib inline` calls this, and needs no event loop."""

    def ask_exit(self) -> None:
        os._exit(0)  # `exit()` ends a kernel too

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        if len(recorder.outputs) <= MAX_CELL_OUTPUTS:
            traceback = self.InteractiveTB.stb2text(stb)
            recorder.outputs.append(["error", traceback[-MAX_CELL_CHARACTERS:]])


def convert_to_scalar(value: Any) -> bool | float | None:
    """Return a cell's final `value` as a bool or a float, or None if it is neither."""
    with suppress(Exception):  # an array of several numbers, or a student's own class
        if hasattr(value, "__array__"):  # NumPy and pandas, without the time to import them
            array = value.__array__()
            value = bool(array.size and array.all()) if array.dtype == bool else array.item()
        if isinstance(value, SupportsFloat):
            return value if isinstance(value, bool) else float(value)
    return None


def run_cells(cells_path: Path, results_path: Path) -> None:
    sources = json.loads(cells_path.read_bytes())
    cells_path.unlink()
    shell = Shell.instance(
        config=Config(HistoryManager={"enabled": False}),
        displayhook_class=RecordingHook,
        display_pub_class=RecordingPublisher,
        colors="nocolor",
        xmode="Plain",
    )
    sys.path.insert(0, "")  # as in a kernel, but a student's file cannot shadow the imports above
    process_id = os.getpid()
    with results_path.open("x") as results:
        for source in sources:
            recorder.start_cell()
            sys.stdout = sys.stderr = recorder
            result = shell.run_cell(source, store_history=True)
            if os.getpid() != process_id:  # the cell has forked
                break
            if isinstance(result.error_in_exec, MemoryError):
                print(json.dumps("out of memory"), file=results)
                break
            record = [result.success, convert_to_scalar(result.result), recorder.outputs]
            print(json.dumps(record), file=results, flush=True)


if __name__ == "__main__":
    run_cells(Path(sys.argv[1]), Path(sys.argv[2]))
    os._exit(0)  # does not wait for threads that a cell has started
