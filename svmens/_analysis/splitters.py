"""Select the cross-validation splits for a table. Each split estimates a different use case."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from svmens._analysis.leakage import is_confounded
from svmens._analysis.serial_correlation import BLOCKS_PER_FOLD, FOLD_COUNT, find_correlated_blocks
from svmens._analysis.structure import RowStructure
from svmens._analysis.tasks import ClassificationTask, Task
from svmens._utils.diagnostics import InputError, Option
from svmens.tables import Table
from svmens.validation import (
    assign_folds,
    default_groups,
    fold_splits,
    stratified_sample,
    time_runs,
    time_splits,
)

type Folds = list[tuple[np.ndarray, np.ndarray]]  # each fold's training and test indices

FORECAST_PERIODS = 3  # the latest tenths of the rows, whose errors set the bounds for later rows
MAX_EVALUATION_ROWS = 10_000
_MAX_ROWS_OVER_SPLITS = 12_000  # so that evaluating more splits takes no longer
_MAX_EVALUATION_VALUES = 4_000_000  # a very wide table gets a smaller sample
_MIN_EVALUATION_ROWS = 500
_MAX_FORECAST_ROWS = 4000
_MIN_CONTIGUOUS_FRACTION = 0.25  # of rows in the previous row's group; pairs give 0.5


@dataclass(frozen=True, eq=False)
class Split:
    """One way to divide the rows into training and test folds."""

    kind: Literal["shuffled", "group", "time", "blocks"]
    folds: Folds
    clusters: np.ndarray  # ids of rows with correlated errors, for the confidence intervals
    is_required: bool  # the user or the table's structure calls for it, whatever its score
    inner_groups: np.ndarray | None = None  # for the model's internal cross-validation
    group: str | None = None  # column names
    time: str | None = None
    omitted: str | None = None  # a feature of the plan that this split does not use


@dataclass(frozen=True, eq=False)
class EvaluationPlan:
    """The sampled rows and the splits to evaluate on them. The shuffled split is last."""

    task: Task
    X: pd.DataFrame
    y: np.ndarray
    strata: np.ndarray
    splits: list[Split]

    def get_features(self, split: Split) -> pd.DataFrame:
        return self.X if split.omitted is None else self.X.drop(columns=split.omitted)


def plan_evaluation(table: Table, task: Task, structure: RowStructure) -> EvaluationPlan:
    """Every split that applies to `table`, on a subsample if the table is large."""
    features, all_strata = structure.select_features(table.X), task.compute_strata(table.y)

    def create_plan(row_count: int) -> EvaluationPlan:
        rows = _sample_rows(all_strata, row_count)
        X, y, strata = features.iloc[rows], table.y.to_numpy()[rows], all_strata[rows]
        splits = _create_splits(X, y, strata, task, structure.select_rows(rows))
        return EvaluationPlan(task, X, y, strata, splits)

    limit_by_width = max(_MIN_EVALUATION_ROWS, _MAX_EVALUATION_VALUES // table.X.shape[1])
    plan = create_plan(min(MAX_EVALUATION_ROWS, limit_by_width))
    limit_by_splits = _MAX_ROWS_OVER_SPLITS // len(plan.splits)
    return plan if len(plan.y) <= limit_by_splits else create_plan(limit_by_splits)


def find_training_groups(
    table: Table, task: Task, structure: RowStructure
) -> tuple[np.ndarray | None, str | None]:
    """The `groups` for a fit on every row, and their description; None for independent rows."""
    is_known_subject = structure.subject in table.X  # only then is the subject a feature
    is_grouped = (
        structure.is_group_specified or structure.subject or not structure.is_time_specified
    )
    if structure.groups and is_grouped and not is_known_subject:
        return _encode_groups(structure.groups[0]), f"rows of one {structure.groups[0].name!r}"
    if structure.time is not None and (structure.is_temporal or structure.time.name in table.X):
        return _encode_periods(structure.time), f"rows close in {structure.time.name!r}"
    if is_known_subject:  # its new rows do resemble the adjacent ones
        return None, None
    # Most tables have no serial correlation, which a subsample shows sooner.
    X, strata = table.X, task.compute_strata(table.y)
    rows = _sample_rows(strata, MAX_EVALUATION_ROWS)
    if len(rows) == len(X) or find_correlated_blocks(X.iloc[rows], strata[rows]) is not None:
        blocks = _find_group_blocks(X, strata, default_groups(X, table.y))
        if blocks is not None:
            return blocks // task.blocks_per_inner_group, "neighbouring rows"
    return None, None


def plan_forecast(table: Table, task: Task, structure: RowStructure) -> EvaluationPlan:
    """The latest periods of `table`, each to be predicted from its own past."""
    strata = task.compute_strata(table.y)
    rows = _sample_rows(strata, _MAX_FORECAST_ROWS)
    assert structure.time is not None
    split = _split_by_time(structure.time.iloc[rows], None, is_required=True)
    split = replace(split, folds=split.folds[-FORECAST_PERIODS:])
    return EvaluationPlan(task, table.X.iloc[rows], table.y.to_numpy()[rows], strata[rows], [split])


def _create_splits(
    X: pd.DataFrame, y: np.ndarray, strata: np.ndarray, task: Task, structure: RowStructure
) -> list[Split]:
    duplicates = default_groups(X, y)
    if duplicates.max() + 1 < FOLD_COUNT:
        raise ValueError(
            f"{FOLD_COUNT}-fold cross-validation requires at least {FOLD_COUNT} rows that differ "
            f"in their features; got {duplicates.max() + 1}."
        )
    is_automatic = not (structure.is_group_specified or structure.is_time_specified)
    is_group_required = structure.is_group_specified or is_automatic
    splits = [
        _split_by_group(column, strata, is_required=is_group_required and index == 0)
        for index, column in enumerate(structure.groups)
        if not (structure.is_time_specified and column.name == structure.subject)
    ]
    # If each group's rows are contiguous, test for serial correlation between groups instead.
    is_contiguous = splits and np.mean(np.diff(splits[0].clusters) == 0) > _MIN_CONTIGUOUS_FRACTION
    units = splits[0].clusters if is_contiguous else duplicates

    if (time := structure.time) is not None:
        is_required = structure.is_time_specified or (
            is_automatic and _is_correlated_in_time(X, strata, duplicates, time)
        )
        is_combined = structure.is_group_specified and structure.is_time_specified
        by_time = _split_by_time(time, structure.groups[0] if is_combined else None, is_required)
        # If the classes follow each other, forward folds train or test on a single one.
        may_be_confounded = isinstance(task, ClassificationTask) and not structure.is_time_specified
        if by_time.folds and not (may_be_confounded and is_confounded(y, time)):
            splits = [by_time] if is_combined else [*splits, by_time]
        elif structure.is_time_specified:
            raise InputError(
                t"a split by {time.name!r} has no training rows earlier than its test rows. "
                t"Set {Option('time')} to another column, or omit it."
            )

    is_forward = structure.is_temporal and any(split.kind == "time" for split in splits)
    if not is_forward and (blocks := _find_group_blocks(X, strata, units)) is not None:
        folds = fold_splits(blocks // BLOCKS_PER_FOLD, gap=True)
        if len(folds) > 1:
            # The correlation can extend beyond one block, so a cluster is two blocks.
            inner_groups = blocks // task.blocks_per_inner_group
            splits.append(Split("blocks", folds, blocks // 2, is_automatic, inner_groups))

    is_independent = not any(split.is_required for split in splits)
    return [
        *(s if s.kind == "time" else replace(s, omitted=structure.subject) for s in splits),
        Split("shuffled", _create_folds(strata, duplicates), duplicates, is_independent),
    ]


def _split_by_group(column: pd.Series, strata: np.ndarray, is_required: bool) -> Split:
    groups = _encode_groups(column)
    folds = _create_folds(strata, groups)
    return Split("group", folds, groups, is_required, groups, group=str(column.name))


def _split_by_time(time: pd.Series, group: pd.Series | None, is_required: bool) -> Split:
    """Forward-chaining folds over the rows that have a time. The list of folds may be empty."""
    dated = np.flatnonzero(time.notna())
    groups = None if group is None else _encode_groups(group)
    folds = time_splits(time.iloc[dated], FOLD_COUNT, None if groups is None else groups[dated])
    folds = [(dated[train], dated[test]) for train, test in folds]
    periods = _encode_periods(time)
    split = Split("time", folds, periods, is_required, periods, time=str(time.name))
    if group is not None:
        return replace(split, clusters=groups, inner_groups=groups, group=str(group.name))
    if len(folds) < FOLD_COUNT - 1:  # too few periods to estimate the variance between them
        return replace(split, clusters=np.arange(len(time)))
    return split


def _is_correlated_in_time(
    X: pd.DataFrame, strata: np.ndarray, duplicates: np.ndarray, time: pd.Series
) -> bool:
    """Whether the features or the target are serially correlated in the order of `time`."""
    order = np.argsort(time.to_numpy(), kind="stable")
    groups = pd.factorize(duplicates[order])[0]
    target = pd.DataFrame(strata[order], dtype=float)
    return (
        _find_group_blocks(X.iloc[order], strata[order], groups) is not None
        or _find_group_blocks(target, np.zeros_like(strata), groups) is not None
    )


def _find_group_blocks(
    X: pd.DataFrame, strata: np.ndarray, groups: np.ndarray
) -> np.ndarray | None:
    """Correlated blocks that keep each group whole. A group is represented by its first row."""
    first_rows = np.unique(groups, return_index=True)[1]
    blocks = find_correlated_blocks(X.iloc[first_rows], strata[first_rows])
    return None if blocks is None else blocks[groups]


def _create_folds(strata: np.ndarray, groups: np.ndarray) -> Folds:
    return fold_splits(assign_folds(strata, groups, FOLD_COUNT, np.random.default_rng(0)))


def _sample_rows(strata: np.ndarray, size: int) -> np.ndarray:
    """Sorted row indices, with at least two rows of each stratum."""
    return np.sort(stratified_sample(strata, size, np.random.default_rng(0), at_least=2))


def _encode_groups(column: pd.Series) -> np.ndarray:
    """Group codes in order of appearance. A row with a missing value is a group of its own."""
    codes = pd.factorize(column)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(column)), codes))[0]


def _encode_periods(time: pd.Series) -> np.ndarray:
    """Each row's period, or -1 where `time` is missing."""
    periods = np.full(len(time), -1)
    periods[time.notna()] = time_runs(time.dropna(), FOLD_COUNT * BLOCKS_PER_FOLD)
    return periods
