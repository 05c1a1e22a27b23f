"""The user's settings, from lesson 8 or from the command line."""

import os
import shlex
import subprocess
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from svmens._analysis.loading import TableLoader
from svmens._analysis.structure import (
    RowStructure,
    find_structure,
)
from svmens._analysis.tasks import Task
from svmens._utils.diagnostics import (
    Diagnostic,
    format_diagnostic,
    get_diagnostic,
)
from svmens.tables import Table

_PLAIN_LAYOUT = {"encoding": "utf-8", "header": None}
_NOT_OPTIONS = ("table", "from_command", "typed_path")


@dataclass(frozen=True)
class Settings:
    """The table to evaluate or train on, and how to read it.

    Parameters
    ----------
    table : path, optional
        By default, the Haberman data set.
    target, task, drop, keep, missing, encoding, sheet, header
        As for `read_table`.
    group : str, optional
        A column whose rows are held out together, such as the patient.
    time : str, optional
        A column of dates or numbers. Models are then trained on earlier rows and tested on later
        ones. It is a feature unless it is in `drop`.
    positive : str, optional
        The class of interest; by default the rarest.
    threshold : float, optional
        The minimum probability at which the positive class is predicted.
    from_command : bool, default=False
        Whether messages name options as command-line flags, instead of as notebook variables.
    typed_path : str, optional
        The path to `table` from the directory of the command, for the command that the page offers.

    Attributes
    ----------
    The same.

    Examples
    --------
    >>> Settings(drop=["age"]).load_table().X.columns.tolist()
    ['operation_year', 'positive_nodes']
    """

    table: str | os.PathLike[str] | None = None
    target: str | None = None
    task: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    group: str | None = None
    time: str | None = None
    positive: str | None = None
    threshold: float | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    header: int | None = None
    from_command: bool = False
    missing: Sequence[str] = ()
    typed_path: str | None = None

    @property
    def file_options(self) -> dict[str, Any]:
        """The reader's keyword arguments that describe the file's layout."""
        return {"encoding": self.encoding, "sheet": self.sheet, "header": self.header}

    def load_table(self) -> Table:
        """Read the table. The time is a feature unless it is in `drop`; `group` only in `keep`."""
        return TableLoader(
            self.table,
            _to_list(self.keep),
            _to_list(self.drop),
            self.group,
            self.time,
            {"target": self.target, "task": self.task, "missing": _to_list(self.missing)},
            self.file_options,
        ).load()

    def find_structure(self, table: Table, task: Task) -> RowStructure:
        """The group and the time, as specified or as detected in `table`."""
        return find_structure(table, task, self.group, self.time, [*map(str, _to_list(self.keep))])

    def format_option(self, name: str) -> str:
        """An option as it is written in this interface: --drop, or DROP."""
        return f"--{name}" if self.from_command else name.upper()

    def format_diagnostic(self, diagnostic: Diagnostic) -> str:
        return format_diagnostic(diagnostic, self.format_option)

    @contextmanager
    def format_errors(self) -> Generator[None]:
        """Re-raise an expected error as a `FormattedError` for this interface."""
        try:
            yield
        except (ValueError, MemoryError) as error:
            message = self.format_diagnostic(get_diagnostic(error))
            raise FormattedError(message or "out of memory") from None

    @property
    def new_file_name(self) -> str:
        """The name that the report proposes for the file of rows to predict."""
        return "new_rows.csv" if Path(self.table or "").name == "new.csv" else "new.csv"

    def format_predict_call(self) -> str:
        """The command, or in a notebook the call, that predicts the rows of a plain UTF-8 file."""
        # The training file's layout would otherwise apply to the new file too.
        resets = {n: v for n, v in _PLAIN_LAYOUT.items() if getattr(self, n) != v}
        if not self.from_command:
            keywords = "".join(f", {name}={value!r}" for name, value in resets.items())
            return f'report.predict("{self.new_file_name}"{keywords})'
        train = str(self.typed_path or self.table)
        argv = ["svmens", "predict", f"./{train}" if train[0] == "-" else train, self.new_file_name]
        for field in fields(self):
            values, flag = _to_list(getattr(self, field.name)), f"--{field.name}"
            if field.name in resets:
                values.append(resets[field.name] or "auto")
            if field.name not in _NOT_OPTIONS and values != _to_list(field.default):
                for text in map(str, values):
                    argv += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
        argv += ["--out", "predictions.csv"]
        return subprocess.list2cmdline(argv) if os.name == "nt" else shlex.join(argv)


class FormattedError(ValueError):
    """An input error whose message is final. IPython shows it as one line, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def _to_list(value: Any) -> list:
    return list(value) if isinstance(value, list | tuple | set) else [value]
