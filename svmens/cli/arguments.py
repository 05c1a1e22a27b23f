"""The command line. A command's module is imported only when it runs, so `--help` is fast."""

import argparse
import os
import re
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, cast

from svmens.cli.output import print_stderr

_FORMATS = "CSV, TSV, whitespace-separated, xlsx, Parquet, Stata, ARFF or LIBSVM format"
# SIGHUP is sent when the terminal is closed. Windows does not define it.
_EXIT_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_FILE_DEFAULTS = {"encoding": "utf-8", "sheet": None, "header": None}
_MODEL_OPTIONS = (
    "target",
    "task",
    "drop",
    "keep",
    "missing",
    "group",
    "time",
    "positive",
    "threshold",
)


def main(argv: Sequence[str] | None = None) -> int:
    args = _create_parser().parse_args(argv)
    # A signal that is ignored, as under nohup, stays ignored.
    previous_handlers = {
        number: signal.signal(number, _exit_on_signal)
        for number in _EXIT_SIGNALS
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning  # ty: ignore[invalid-assignment]
            return _import_command(args.command).run_command(args)
    except KeyboardInterrupt:
        print_stderr("svmens: interrupted")
        return 130
    except BrokenPipeError:  # as after `| head`; the flush at exit would raise it again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, MemoryError) as error:
        print_stderr(f"svmens: error: {str(error) or 'out of memory'}")
    except OSError as error:
        prefix = f"{error.filename}: " if error.filename else ""
        print_stderr(f"svmens: error: {prefix}{error.strerror or error}")
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
    return 1


def get_options(args: argparse.Namespace, file_index: int) -> dict[str, Any]:
    """The `Settings` keywords for one file. A repeated file option is for TRAIN, then for NEW."""
    file_options = {
        name: (getattr(args, name) or [default])[file_index]
        for name, default in _FILE_DEFAULTS.items()
    }
    return file_options | {name: getattr(args, name) for name in _MODEL_OPTIONS}


def _import_command(name: str) -> ModuleType:
    name = "grading" if name in ("assign", "grade") else name
    if name in ("report", "grading"):
        # nbformat imports jsonschema, which imports this optional package if it can. Compiling its
        # grammar takes over a second, and it serves a check that notebooks do not use.
        cast(dict, sys.modules).setdefault("rfc3987_syntax", None)
    return import_module(f"svmens.cli.{name}")


def _parse_header(text: str) -> int | None:
    if not re.fullmatch(r"auto|-?\d+", text):
        raise argparse.ArgumentTypeError(f"expected a line number, 0 or auto; got {text!r}")
    return None if text == "auto" else int(text)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print_stderr(f"warning: {message}")


def _exit_on_signal(number: int, frame: Any) -> NoReturn:
    signal.signal(number, signal.SIG_IGN)  # a closing terminal sends SIGHUP twice
    raise SystemExit(128 + number)  # unwinding deletes temporary files and stops the kernel


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"svmens: error: {message}\nSee `{self.prog} --help`.\n")


def _create_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="svmens",
        description="Don't choose an SVM's kernel: train several and let them vote.",
        suggest_on_error=True,
    )
    parser.add_argument("--version", action="version", version=f"svmens {version('svmens')}")
    commands = parser.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", required=True
    )

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, suggest_on_error=True)

    lab = add_command("lab", "copy the course into a directory and open JupyterLab there")
    lab.add_argument(
        "directory",
        metavar="DIRECTORY",
        nargs="?",
        type=Path,
        default=Path("svmens-course"),
        help="default: svmens-course",
    )
    lab.add_argument("--solutions", action="store_true", help="copy the teacher's version")
    lab.add_argument("--copy-only", action="store_true", help="do not open JupyterLab")
    lab.add_argument("--newer", action="store_true", help="put new versions beside kept lessons")
    lab.add_argument(
        "--from", dest="source", metavar="YOURS", type=Path, help="copy this directory's notebooks"
    )
    lab.add_argument(
        "--only",
        metavar="LESSON",
        nargs="+",
        action="extend",
        default=[],
        help="copy only these, by number or name",
    )

    quiz = add_command("quiz", "write the lessons' quiz questions for Moodle, in GIFT format")
    quiz.add_argument("--out", metavar="FILE", type=Path, required=True, help="a new file")
    quiz.add_argument(
        "--only",
        metavar="LESSON",
        type=int,
        nargs="+",
        action="extend",
        default=[],
        help="only these lessons, by number",
    )

    report = add_command("report", "write a page on how well a table's target is predicted")
    report.add_argument(
        "table", metavar="TABLE", nargs="?", type=Path, help=f"{_FORMATS} (default: Haberman)"
    )
    _add_options(report, "")
    report.add_argument(
        "--out",
        metavar="FILE.html",
        type=Path,
        help="default: the table's name with -report.html, in the current directory",
    )

    predict = add_command("predict", "learn from one table and predict the rows of another")
    predict.add_argument("train", metavar="TRAIN", type=Path, help=f"labelled rows: {_FORMATS}")
    predict.add_argument("new", metavar="NEW", type=Path, help="rows to predict")
    _add_options(predict, "Each is for both files. Given twice, it is for TRAIN and then for NEW.")
    predict.add_argument("--out", metavar="FILE", type=Path, help="CSV (default: standard output)")

    assign = add_command("assign", "write the student's copy of an assignment")
    grade = add_command("grade", "grade submissions; this runs their code with your rights")
    for command in (assign, grade):
        _add_grading_options(command)
    grade.add_argument(
        "submissions", metavar="SUBMISSIONS", type=Path, help="has one directory for each student"
    )
    return parser


def _add_grading_options(parser: argparse.ArgumentParser) -> None:
    add_option = parser.add_argument
    add_option("source", metavar="SOURCE.ipynb", type=Path, help="the notebook with the solutions")
    add_option("--out", metavar="DIRECTORY", type=Path, required=True, help="created if necessary")
    limit_help = "for one whole notebook (default: %(default)s)"
    add_option("--timeout", metavar="SECONDS", type=float, default=120, help=limit_help)
    add_option("--memory", metavar="GB", type=float, default=2, help=limit_help)


def _add_options(parser: argparse.ArgumentParser, file_help: str) -> None:
    add_column_option = parser.add_argument_group("columns").add_argument
    repeatable: dict[str, Any] = {"metavar": "COLUMN", "action": "append", "default": []}
    add_column_option(
        "--target", metavar="COLUMN", help="what to predict (default: the last column)"
    )
    add_column_option(
        "--task", choices=["classes", "numbers"], help="how to read it (default: by its values)"
    )
    add_column_option("--drop", help="do not learn from this column; repeatable", **repeatable)
    add_column_option(
        "--keep", help="learn from an id, a subject or a date; repeatable", **repeatable
    )
    add_column_option(
        "--missing",
        metavar="MARK",
        action="append",
        default=[],
        help="a further mark for a missing value, such as -200; repeatable",
    )
    add_column_option(
        "--group", metavar="COLUMN", help="hold its rows out together (default: detected)"
    )
    add_column_option(
        "--time", metavar="COLUMN", help="learn from the past, and test on what follows"
    )

    add_class_option = parser.add_argument_group("finding one class").add_argument
    add_class_option(
        "--positive", metavar="CLASS", help="the class of interest (default: the rarest)"
    )
    add_class_option(
        "--threshold", metavar="P", type=float, help="give that class from this probability on"
    )

    add_file_option = parser.add_argument_group("reading files", file_help or None).add_argument
    add_file_option(
        "--encoding", metavar="NAME", action="append", help="such as cp1252 (default: utf-8)"
    )
    add_file_option("--sheet", metavar="NAME", action="append", help="the sheet of a workbook")
    add_file_option(
        "--header",
        metavar="LINE",
        action="append",
        type=_parse_header,
        help="its line, 0 for none, or auto",
    )
