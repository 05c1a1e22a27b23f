"""Convert a file's columns to pandas, and report their caveats with line numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svmens._preprocessing.arrow import pc
from svmens._preprocessing.categories import normalize_key
from svmens._preprocessing.column import MAX_NORMALIZED_CATEGORIES, Column, Format
from svmens._preprocessing.date_format import MICROSECONDS_PER_DAY, DateFormat
from svmens._preprocessing.duration_format import DurationFormat
from svmens._preprocessing.missing import is_missing_token
from svmens._preprocessing.schema import Caveats
from svmens._utils.diagnostics import Diagnostic, NonNumericError, Option, format_names
from svmens._utils.grouping import group_by

type Feature = np.ndarray | pd.Categorical

_MICROSECONDS_PER_UNIT: dict[type, float] = {DateFormat: MICROSECONDS_PER_DAY, DurationFormat: 1e6}
_MAX_CHECKED_CATEGORIES = 10_000
_MAX_UNCONSOLIDATED_COLUMNS = 50  # beyond this, pandas is slow unless a copy merges the blocks
_DROP_HINT = t"exclude the column with {Option('drop')}"
_DIAGNOSTICS = {
    "assumed_decimal": "{location} may have a decimal mark or a thousands separator. "
    "Read as a decimal mark; if wrong, remove the marks.",
    "other_decimal_mark": "{location} does not have the decimal mark of training. "
    "Values such as '1,234' are still read as in training.",
    "assumed_order": "Read {name!r} {format.first_part} first; 2024-01-31 is safer.",
    "leading_zeros": "Read {name!r} as numbers, despite leading zeros. If they are codes, end the "
    "column's name with the word 'code'.",
    "multi_select": "Read {name!r} as categories: its commas list answers.",
    "mixed": "Read as categories, for the text among numbers: {location}.",
}


@dataclass(frozen=True, kw_only=True)
class FileColumn(Column):
    """A column of fields, with the line on which each row starts."""

    lines: np.ndarray

    def locate(self, value: object) -> str:
        """Format the line, column and content of the first field that holds `value`."""
        indices, fields = self.distinct
        texts, text = [field.strip() for field in fields], str(value).strip()
        if text not in texts:  # it lacks the field's unit
            text = next(candidate for candidate in texts if candidate.startswith(text))
        index = texts.index(text)
        line = self.lines[(indices == index).argmax()]
        return f"line {line}, column {self.name!r}: {format_names([fields[index]])}"

    def count_texts(self) -> np.ndarray:
        """The number of rows of each distinct, non-empty field."""
        counts = self.texts.value_counts()
        return counts.field("counts").filter(pc.not_equal(counts.field("values"), "")).to_numpy()

    def to_categorical(self, names: list[str] | None = None) -> pd.Categorical:
        """Expand `names` (by default `category_names`), one per distinct field, to all rows."""
        codes, categories = pd.factorize(
            np.array([name or None for name in names or self.category_names], dtype=object),
            sort=len(self.distinct[1]) <= MAX_NORMALIZED_CATEGORIES,
        )
        return pd.Categorical.from_codes(codes[self.distinct[0]], categories.tolist())


def check_caveats(
    column: FileColumn,
    value_format: Format | None,
    caveats: Caveats,
    reference: str = "the rest of the column",
    hint: Diagnostic = _DROP_HINT,
) -> list[str]:
    """Raise an error for ambiguous or non-numeric fields, and describe the other caveats."""
    if ambiguous := caveats.get("ambiguous"):
        cause = (
            "cannot be read: training does not determine whether the day or the month comes "
            "first. Write the dates of both files as YYYY-MM-DD."
            if isinstance(value_format, DateFormat)
            else "may have a decimal mark or a thousands separator. Save numbers without "
            "thousands separators, or with four decimals."
        )
        raise ValueError(f"{column.locate(ambiguous[0])} {cause}")
    if tokens := caveats.get("non_numeric"):
        count = f" There are {len(tokens):,} such fields." if len(tokens) > 1 else ""
        raise NonNumericError(
            t"{column.locate(tokens[0])} is not a finite number like {reference} ({value_format})."
            t"{count} Correct it, name it in {Option('missing')}, or {hint}.",
            column.name,
        )
    return [
        _DIAGNOSTICS[caveat].format(
            name=column.name, format=value_format, location=column.locate(values[0])
        )
        for caveat, values in caveats.items()
    ]


def check_categories(column: Column, categories: pd.Index) -> Iterator[str]:
    """Yield diagnostics on categories that may be variants of each other, or missing values."""
    names = categories[:_MAX_CHECKED_CATEGORIES].tolist()
    if variants := [group for group in group_by(names, normalize_key).values() if group[1:]]:
        yield (
            f"In {column.name!r}, {format_names(variants[0])} differ only by case or form, and "
            "stay apart."
        )
    if not column.is_nominal and (tokens := [*filter(is_missing_token, names)]):
        yield (
            f"Read {format_names(tokens)} in {column.name!r} as a value of its own. If it means "
            "that the value is unknown, leave those cells empty."
        )


def convert_time_units(numbers: np.ndarray, value_format: Format | None) -> np.ndarray:
    """Convert dates to days, and durations to seconds."""
    divisor = _MICROSECONDS_PER_UNIT.get(type(value_format))
    return numbers / divisor if divisor else numbers


def build_frame(features: dict[str, Feature]) -> pd.DataFrame:
    return pd.DataFrame(features, copy=len(features) > _MAX_UNCONSOLIDATED_COLUMNS)
