"""Detect target leakage: a column that alone determines the target."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from svmens._analysis.structure import RowStructure
from svmens.tables import Table
from svmens.validation import find_copies

_MAX_UNEXPLAINED_FRACTION = 0.08
_MAX_TIME_SCORE = 0.7  # a class whose fraction drifts from 10% to 90% scores about 0.3
_MAX_SCORED_ROWS = 20_000
_MIN_EVIDENCE = 5  # adjacent pairs; with fewer, a column may determine the target by chance


def score_single_columns(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """How well each column alone determines `y`: 0 at chance level, 1 if perfectly.

    The rows are sorted by the column, and the changes in the percentile of `y` between adjacent
    rows are summed, as in Chatterjee's correlation (2021). Classes rank by their labels.
    """
    rows = np.random.default_rng(0).permutation(len(X))[:_MAX_SCORED_ROWS]
    sample = X.iloc[rows]
    targets = rankdata(pd.factorize(y.iloc[rows], sort=True)[0]) / len(rows)
    # Duplicate rows would be adjacent and agree in every column's order.
    is_first = ~pd.MultiIndex.from_arrays([find_copies(sample), targets]).duplicated()
    sample, targets = sample[is_first], targets[is_first]
    min_total = np.ptp(targets)
    chance_excess = _compute_expected_total(targets) - min_total
    scores = pd.Series(0.0, index=X.columns)
    if chance_excess >= _MIN_EVIDENCE * min_total > 0:
        for name, column in sample.items():
            ranks = pd.factorize(column, sort=True)[0]
            order = np.argsort(ranks, kind="stable")
            changes = np.abs(np.diff(targets[order]))
            excess = changes.sum() - min_total
            if isinstance(column.dtype, pd.CategoricalDtype):
                # Categories are unordered: count only pairs within a category, scaled to all rows.
                within = changes[np.diff(ranks[order]) == 0]
                excess = len(targets) * (within.mean() if len(within) >= _MIN_EVIDENCE else 1.0)
            scores.loc[name] = 1 - excess / chance_excess
    return scores


def find_leaking_columns(table: Table, structure: RowStructure | None = None) -> list[str]:
    """The columns that alone determine the target for nearly every row.

    If the group or a trend nearly determines it, so does any column that follows them. A column
    must then remove nearly all of the variation that these leave.
    """
    X, y, has_trend = table.X, table.y, table.task == "numbers"
    keys = [] if structure is None else [*structure.groups, structure.time if has_trend else None]
    orders = {i: pd.factorize(key, sort=True)[0] for i, key in enumerate(keys) if key is not None}
    scores = score_single_columns(pd.concat([X, pd.DataFrame(orders, X.index)], axis=1), y)
    baseline, scores = max([0, *scores.loc[list(orders)]]), scores.drop(list(orders))
    return scores.index[1 - scores < _MAX_UNEXPLAINED_FRACTION * (1 - baseline)].tolist()


def is_confounded(labels: np.ndarray, time: pd.Series) -> bool:
    """Whether the classes follow each other in `time`, as cases collected before controls do."""
    ranks = time.rank(pct=True).dropna()
    y = pd.Series(labels, time.index)[ranks.index]
    # The variance between the classes' mean ranks, over its value for consecutive blocks.
    block_variance = ranks.var() * (1 - (y.value_counts(normalize=True) ** 3).sum())
    is_ordered = ranks.groupby(y).transform("mean").var() > _MAX_TIME_SCORE * block_variance
    later_half = y[ranks > 0.5]  # which a split by time would test
    return is_ordered or later_half.nunique() == 1


def _compute_expected_total(targets: np.ndarray) -> float:
    """The expected sum of the changes under a random permutation of `targets`."""
    n = len(targets)
    k = np.arange(1, n)  # the step above the k lowest values separates k rows from n - k
    return 2 * np.diff(np.sort(targets)) @ (k * (n - k)) / n
