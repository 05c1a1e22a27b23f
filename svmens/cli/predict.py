"""`svmens predict`: write a table's rows as CSV, with predictions appended."""

import csv
import io
import re
import sys
from argparse import Namespace
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa

from svmens._analysis.cross_validation import suppress_fit_warnings
from svmens._analysis.leakage import find_leaking_columns
from svmens._analysis.prediction import TablePredictor, make_names_unique
from svmens._analysis.tasks import ClassificationTask, create_task
from svmens._preprocessing.arrow import pc
from svmens._preprocessing.number_format import is_number
from svmens._utils.atomic_write import name_write_errors, write_atomically
from svmens._utils.diagnostics import Option, format_names
from svmens._utils.memory import iter_blocks
from svmens._utils.progress import track_progress
from svmens.cli.arguments import get_options
from svmens.cli.output import check_output_path, print_stderr
from svmens.report.diagnostics import describe_models, describe_new_rows
from svmens.report.settings import Settings
from svmens.tables import read_new_rows

_OUTPUT_BLOCK_VALUES = 2**20
_BINARY_SUFFIXES = (".xlsx", ".xls", ".parquet", ".dta", ".gz", ".bz2", ".xz", ".zst", ".zip")


@suppress_fit_warnings()
def run_command(args: Namespace) -> int:
    settings = Settings(args.train, **get_options(args, file_index=0), from_command=True)
    new_options = Settings(**get_options(args, file_index=-1)).file_options
    with settings.format_errors(), _open_output(args.out, [args.train, args.new]) as file:
        # Validate every input before the first message and before the fit.
        train = settings.load_table()
        task = create_task(train, settings.positive, settings.threshold)
        structure = settings.find_structure(train, task)
        X, new = read_new_rows(args.new, train, **structure.optional_columns, **new_options)

        diagnostics = [t"{train.file_name}: {message}" for message in train.messages]
        if leaking := find_leaking_columns(train, structure):
            diagnostics.append(
                t"{train.file_name}: {format_names(leaking)} alone gives the target away. If it is "
                t"known only afterwards, leave it out with {Option('drop')}."
            )
        described = describe_new_rows(X, train, structure, "line(s)", new.lines)
        diagnostics += [t"{args.new.name}: {message}" for message in [*new.diagnostics, *described]]
        if isinstance(task, ClassificationTask) and task.threshold is not None:
            label = str(task.positive_label)
            diagnostics.append(t"Predicting {label!r} from a probability of {task.threshold:g}.")
        for diagnostic in diagnostics:
            print_stderr(settings.format_diagnostic(diagnostic))

        predictor = TablePredictor(train, task, structure)
        if new.needs_bom:  # without it, Excel decodes UTF-8 with the system's legacy code page
            file.write("\ufeff")
        labels = {label: _escape_formula(label) for label in train.original_labels.values()}
        _write_rows(file, predictor, labels, X, new.header or new.names, new.columns)
    for message in dict.fromkeys(describe_models(predictor, X)):
        print_stderr(message)
    print_stderr(
        f"Predicted {train.y.name!r}, read as {train.task}, for {len(X):,} row(s), having learned "
        f"from {len(train.X):,} rows of {X.shape[1]:,} column(s)."
    )
    return 0


def _open_output(path: Path | None, inputs: list[Path]) -> AbstractContextManager[TextIO]:
    """The file at `path`, or standard output if `path` is None."""
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")  # regardless of the locale
        return name_write_errors(sys.stdout, "standard output")
    check_output_path(path, inputs)
    if path.suffix.lower() in _BINARY_SUFFIXES:
        raise ValueError(f"predictions are plain CSV, so --out cannot end in {path.suffix}.")
    return write_atomically(path)


def _write_rows(
    file: TextIO,
    predictor: TablePredictor,
    escaped_labels: dict[str, str],
    X: pd.DataFrame,
    header: list[str],
    columns: list[Any],
) -> None:
    """Write the input's `header` and `columns` unchanged, followed by the predictions for `X`."""
    default_names = list(predictor.predict_columns(X.iloc[:1]))
    names = make_names_unique(default_names, header)
    if names != default_names:
        print_stderr(
            f"The added columns are called {format_names(names)}, because the usual names are "
            "taken."
        )
    # csv.writer quotes a carriage return only if its line terminator contains one.
    texts = [pa.array(header), *(c for c in columns if isinstance(c, pa.ChunkedArray))]
    has_carriage_return = any(pc.any(pc.match_substring(text, "\r")).as_py() for text in texts)
    writer = csv.writer(file, lineterminator="\r\n" if has_carriage_return else "\n")
    writer.writerow([*header, *names])
    with track_progress("Predicting", len(X)) as update_progress:
        for block in iter_blocks(len(X), len(header) + len(escaped_labels), _OUTPUT_BLOCK_VALUES):
            fields = [_convert_to_text(column[block]) for column in columns]
            for _, values in predictor.predict_columns(X.iloc[block], as_text=True).items():
                fields.append([escaped_labels.get(text, text) for text in values.tolist()])
            writer.writerows(zip(*fields, strict=True))
            update_progress(min(block.stop, len(X)))
    file.flush()


def _convert_to_text(column: np.ndarray | pa.ChunkedArray) -> list[str]:
    if isinstance(column, pa.ChunkedArray):
        return column.to_pylist()
    return [str(value).removesuffix(".0") for value in column.tolist()]


def _escape_formula(label: str) -> str:
    """Prefix an apostrophe to a label that a spreadsheet would evaluate, such as =A1 or -x."""
    if re.match(r"[=+\-@＝＋－＠].", label) and not is_number(label):
        print_stderr(
            f"The label {label!r} is written after an apostrophe, so that it is not a formula."
        )
        return f"'{label}"
    return label
