"""Parse a training file's feature columns, and exclude its dates, ids and empty columns."""

from dataclasses import dataclass

import pandas as pd

from svmens._preprocessing.column import MAX_NORMALIZED_CATEGORIES, SAMPLE_SIZE
from svmens._preprocessing.schema import (
    ColumnSchema,
    Hints,
    has_dates,
    infer_schema,
    is_categorical_text,
)
from svmens._preprocessing.text import matches_name
from svmens._utils.diagnostics import Diagnostic, NoFeatureError, Option
from svmens.tables.columns import Feature, FileColumn, check_caveats, convert_time_units
from svmens.tables.identifiers import SUBJECT_NAME, find_identifiers, is_text_identifier

_MAX_LISTED_REASONS = 5
_DATE_REASON = t"dates; use them with {Option('keep')}"
_ID_REASON = t"an id or free text; use it with {Option('keep')}"


@dataclass(frozen=True)
class Features:
    """The columns that a model may use. The other fields are as in `Table`."""

    values: dict[str, Feature]
    schema: dict[str, ColumnSchema]
    excluded: dict[str, Diagnostic]
    ids: list[str]
    dates: list[str]
    diagnostics: list[str]


def read_features(
    columns: dict[str, FileColumn],
    headings: dict[str, str],
    hints: Hints,
    kept: set[str],
    dropped: set[str],
) -> Features:
    """`headings` has each column's name as in the file. `kept` and `dropped` are the user's."""
    dates = [name for name in columns if has_dates(columns[name])]
    excluded: dict[str, Diagnostic] = {name: _DATE_REASON for name in dates if name not in kept}
    excluded |= {name: "on request" for name in columns if name in dropped}
    ids, schema, values, diagnostics = set(), {}, {}, []
    for name, column in columns.items():
        if name in excluded:
            continue
        if name not in kept and _is_huge_identifier(column, headings[name]):
            ids.add(name)
            continue
        schema[name], numbers = infer_schema(column, hints)
        value_format = schema[name].format
        diagnostics += check_caveats(column, value_format, schema[name].caveats)
        values[name] = (
            column.to_categorical()
            if numbers is None
            else convert_time_units(numbers, value_format)
        )
    excluded |= {name: "empty" for name in values if pd.isna(values[name]).all()}
    ids.update(find_identifiers({n: values[n] for n in values if n not in excluded}, headings))
    excluded |= {name: _ID_REASON for name in columns if name in ids and name not in kept}
    if not (used := [name for name in values if name not in excluded]):
        message = t"no column is left as a feature."
        for name in list(excluded)[:_MAX_LISTED_REASONS]:
            message += t" {name!r}: {excluded[name]}."
        raise NoFeatureError(message)
    return Features(
        values={name: values[name] for name in used},
        schema={name: schema[name] for name in used},
        excluded=excluded,
        ids=[name for name in columns if name in ids or matches_name(name, SUBJECT_NAME)],
        dates=dates,
        diagnostics=diagnostics,
    )


def _is_huge_identifier(column: FileColumn, heading: str) -> bool:
    """Recognize a huge column of ids before its values become Python strings."""
    return (
        len(column.values) > MAX_NORMALIZED_CATEGORIES
        and len(column.sample) > SAMPLE_SIZE / 2
        and is_categorical_text(column)
        and is_text_identifier(heading, column.count_texts())
    )
