"""Read the target column: its task, its values, and which rows have a value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from svmens._preprocessing.categories import normalize_integer
from svmens._preprocessing.column import Format
from svmens._preprocessing.date_format import DateFormat
from svmens._preprocessing.numeric_target import MAX_SMALL_CLASS_COUNT, is_continuous
from svmens._preprocessing.schema import Caveats, Hints, has_numbers, infer_format
from svmens._preprocessing.target import find_missing_labels
from svmens._preprocessing.text import normalize_whitespace
from svmens._utils import memory
from svmens._utils.diagnostics import Diagnostic, InputError, Option, format_names
from svmens.tables.columns import FileColumn, check_categories, check_caveats, convert_time_units

_MAX_TOKEN_FRACTION = 0.2  # of the distinct fields; with more non-numeric ones, they are classes


@dataclass(frozen=True)
class Target:
    y: pd.Series  # floats for regression; without the rows that have no value
    task: str  # "classes" or "numbers"
    is_present: np.ndarray  # a mask over all rows
    original_labels: dict[str, str]
    unit: str
    diagnostics: Sequence[Diagnostic]


def read_target(
    column: FileColumn, task: str | None, hints: Hints, is_quantity: bool = False
) -> Target:
    """`is_quantity` makes whole numbers a regression target by default, however they recur."""
    if task not in (None, "classes", "numbers"):
        raise InputError(t"{Option('task')} must be classes or numbers; got {task!r}.")
    value_format, caveats = infer_format(column, hints)
    has_dates = isinstance(value_format, DateFormat)
    if task == "numbers" and has_dates:
        raise InputError(
            t"the target {column.name!r} holds dates. Name another {Option('target')}."
        )
    numbers, tokens = np.zeros(0), []
    if task == "numbers" or (has_numbers(column.sample) and not has_dates):
        numbers, is_token = column.parse(value_format)
        tokens = column.select_values(is_token)
    present = numbers[~np.isnan(numbers)]
    level_count = len(np.unique(present)) + len(set(tokens))
    is_numeric = len(set(tokens)) < _MAX_TOKEN_FRACTION * level_count
    continuous = is_quantity or (is_numeric and is_continuous(present))

    diagnostics: list[Diagnostic] = []
    if task is None and not column.is_nominal and level_count > 2 and (continuous or not tokens):
        task, other = ("numbers", "classes") if continuous else ("classes", "numbers")
        diagnostics.append(
            t"Read the target {column.name!r} as {task}: it has {level_count:,} different values "
            t"in {len(present):,} rows. If that is wrong, give {other!r} as {Option('task')}."
        )
    if task == "numbers":
        caveats |= {"non_numeric": tokens} if tokens else {}
        target = _build_numeric_target(column, numbers, value_format, caveats)
    else:
        target = _build_class_target(column, must_recur=task is None, continuous=continuous)
    return replace(target, diagnostics=[*diagnostics, *target.diagnostics])


def _build_numeric_target(
    column: FileColumn, numbers: np.ndarray, value_format: Format, caveats: Caveats
) -> Target:
    hint = t"pass 'classes' as {Option('task')}"
    diagnostics = check_caveats(column, value_format, caveats, "a numeric target's", hint)
    is_present = ~np.isnan(numbers)
    y = pd.Series(convert_time_units(numbers[is_present], value_format), name=column.name)
    if not y.min() < y.max():
        raise InputError(t"the target {y.name!r} is constant. Name another {Option('target')}.")
    diagnostics += _check_present(column, is_present, "value")
    return Target(y, "numbers", is_present, {}, value_format.unit, diagnostics)


def _build_class_target(column: FileColumn, must_recur: bool, continuous: bool) -> Target:
    labels, original_labels = _read_labels(column)
    classes, is_present = labels.categories, ~labels.isna()
    _check_class_count(column.name, classes, int(is_present.sum()), must_recur)
    diagnostics = [*check_categories(column, classes), *_check_present(column, is_present, "label")]
    # The classifiers reject integers that are continuous, but never strings.
    if not continuous and all(re.fullmatch("0|-?[1-9][0-9]{0,17}", name) for name in classes):
        classes = classes.astype(np.int64)
    y = pd.Series(classes.take(labels.codes[is_present]), name=column.name)
    return Target(y, "classes", is_present, original_labels, "", diagnostics)


def _check_present(column: FileColumn, is_present: np.ndarray, noun: str) -> Iterator[str]:
    if not is_present.all():
        row = int(is_present.argmin())
        yield (
            f"Left out {(~is_present).sum():,} row(s) without a {noun}, the first on line "
            f"{column.lines[row]} ({format_names([column.values[row]])})."
        )


def _read_labels(column: FileColumn) -> tuple[pd.Categorical, dict[str, str]]:
    """Each row's class, and each class's first spelling in the file."""
    texts = ["" if column.is_marked(t) else normalize_whitespace(t) for t in column.distinct[1]]
    missing = {"?"} if column.is_nominal else find_missing_labels(texts)
    names = ["" if text in missing else normalize_integer(text) for text in texts]
    pairs = zip(reversed(names), reversed(texts), strict=True)
    return column.to_categorical(names), {name: text for name, text in pairs if name}


def _check_class_count(name: str, classes: pd.Index, row_count: int, must_recur: bool) -> None:
    max_classes = max(MAX_SMALL_CLASS_COUNT, row_count // 2) if must_recur else row_count
    if not 2 <= len(classes) <= min(max_classes, memory.MAX_CLASSES):
        content = (
            f"only one class, {classes[0]!r}"
            if len(classes) == 1
            else f"{len(classes):,} different values in {row_count:,} labelled rows"
        )
        raise InputError(
            t"the target {name!r} has {content}; classification requires 2 to "
            t"{memory.MAX_CLASSES} classes that recur. Name another {Option('target')}, or group "
            t"its values into classes."
        )
