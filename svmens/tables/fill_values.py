"""Detect a number that stands for a missing value, such as -200 or 9999."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svmens._utils.diagnostics import Diagnostic, Option, format_names

# The number and the fraction of the rows that hold a fill value.
_MIN_COUNT = 5
_MIN_FRACTION = 0.01
_MIN_OTHER_VALUES = 3
# Its distance from the other values, in their median spacing and in their standard deviation.
# The second does not apply to the only negative value.
_MIN_SPACINGS = 20
_MIN_DEVIATIONS = 2


def check_fill_values(columns: dict[str, Any]) -> Iterator[Diagnostic]:
    """Yield one diagnostic for each frequent, isolated extreme of the numeric `columns`."""
    names_by_value: dict[float, list[object]] = {}
    for name, numbers in (item for item in columns.items() if item[1].dtype == float):
        for value in {np.fmin.reduce(numbers), np.fmax.reduce(numbers)} - {0}:
            if _is_fill_value(value, numbers):
                names_by_value.setdefault(value, []).append(name)
    for value, names in names_by_value.items():
        yield (
            t"{value:.15g} is frequent in {format_names(names)}, and far from the other values. "
            t"If it marks a missing value, name it in {Option('missing')}."
        )


def _is_fill_value(value: float, numbers: np.ndarray) -> bool:
    if np.count_nonzero(numbers == value) < max(_MIN_COUNT, _MIN_FRACTION * len(numbers)):
        return False
    levels = np.unique(others := numbers[(numbers != value) & ~np.isnan(numbers)])
    return len(levels) >= _MIN_OTHER_VALUES and np.abs(levels - value).min() > max(
        _MIN_SPACINGS * np.median(np.diff(levels)),
        0 if value < 0 <= levels[0] else _MIN_DEVIATIONS * others.std(),
    )
