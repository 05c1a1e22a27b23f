"""Inspect the folds' models: permutation importance, partial dependence and ensemble members."""

from typing import Literal

import numpy as np
import pandas as pd

from svmens._analysis.cross_validation import MIN_EFFECT, CrossValidationResult
from svmens._analysis.leakage import score_single_columns
from svmens._analysis.serial_correlation import compute_ranks
from svmens._utils.jobs import run_jobs
from svmens.diversity import disagreement, double_fault, oracle_accuracy
from svmens.validation import stratified_sample

_MAX_PERMUTED_CLUSTERS = 60
_MIN_CORRELATION = 0.8  # of ranks, between the columns that are permuted together
_MAX_CORRELATED_ROWS = 1000
_MAX_PERMUTED_ROWS = 10_000  # over all columns and folds
_MAX_PERMUTED_VALUES = 20_000_000  # so a very wide table gets fewer rows
_MAX_REPEATS = 5
_DEPENDENCE_PREDICTIONS = 300  # per column and fold
_MAX_GRID_CATEGORIES = 50
_SIMILAR_FRACTION = 0.05
_GRID_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_TREND_TOLERANCE = 0.2  # a reversal below this fraction of a curve's range is ignored
_DIVERSITY_ROWS = 300  # per fold


def compute_permutation_importance(result: CrossValidationResult) -> pd.DataFrame:
    """The increase in out-of-fold loss from permuting each cluster of columns, largest first.

    The index has each cluster's best column. The result's columns are mean, low, high,
    is_significant and names, which lists the cluster.
    """
    clusters, fold_count = _cluster_columns(result.X, result.plan.y), len(result.models)
    total_rows = min(_MAX_PERMUTED_ROWS, _MAX_PERMUTED_VALUES // result.X.shape[1])
    max_rows = max(1, total_rows // len(clusters) // fold_count)
    jobs = [(result, fold, clusters, max_rows) for fold in range(fold_count)]
    increases = pd.concat(run_jobs(_compute_loss_increases, jobs, -1, "Columns"))
    table = pd.DataFrame(
        [result.estimate_mean(increases[name], increases.index) for name in clusters], [*clusters]
    )
    table["is_significant"] = (table["low"] > 0) & (table["mean"] > MIN_EFFECT * result.loss_scale)
    table["names"] = pd.Series(clusters)
    return table.sort_values("mean", ascending=False, kind="stable")


def _cluster_columns(X: pd.DataFrame, y: np.ndarray) -> dict[str, list[str]]:
    """Map the best single columns to the columns that correlate with each, itself included.

    Permuted one at a time, correlated columns would substitute for each other.
    """
    ranks = compute_ranks(X.iloc[:: 1 + len(X) // _MAX_CORRELATED_ROWS])
    ranks = (ranks - ranks.mean(axis=0)) / np.maximum(ranks.std(axis=0), np.finfo(float).eps)
    clusters, is_unassigned = {}, np.ones(X.shape[1], bool)
    for index in np.argsort(-score_single_columns(X, pd.Series(y)).to_numpy(), kind="stable"):
        if is_unassigned[index] and len(clusters) < _MAX_PERMUTED_CLUSTERS:
            is_member = np.abs(ranks[:, index] @ ranks) >= _MIN_CORRELATION * len(ranks)
            is_member[index] = True
            clusters[X.columns[index]] = X.columns[is_member & is_unassigned].tolist()
            is_unassigned &= ~is_member
    return clusters


def _compute_loss_increases(
    result: CrossValidationResult, fold: int, clusters: dict[str, list[str]], max_rows: int
) -> pd.DataFrame:
    """Each row's increase in loss with a random row's values in one cluster: (rows, clusters)."""
    plan, X, rng = result.plan, result.X, np.random.default_rng(fold)
    _, test = result.split.folds[fold]
    # Oversample rare strata, and correct for that with inverse-probability weights.
    rows = test[stratified_sample(plan.strata[test], max_rows, rng, at_least=max_rows // 3)]
    strata = plan.strata[rows]
    weights = np.bincount(plan.strata[test])[strata] / np.bincount(strata)[strata]

    repeats = min(_MAX_REPEATS, max_rows // len(rows))
    repeated, size = np.tile(rows, len(clusters) * repeats), repeats * len(rows)
    sources = {}
    for index, names in enumerate(clusters.values()):
        source_rows = repeated.copy()
        source_rows[index * size : (index + 1) * size] = rng.integers(len(X), size=size)
        sources |= dict.fromkeys(names, source_rows)
    predictions = plan.task.predict(result.models[fold], _combine_rows(X, repeated, sources))
    losses = plan.task.compute_losses(predictions, plan.y[repeated]).reshape(-1, repeats, len(rows))
    increases = losses.mean(axis=1) - result.losses[rows].to_numpy()
    return pd.DataFrame((increases * weights / weights.mean()).T, rows, [*clusters])


def _combine_rows(X: pd.DataFrame, rows: np.ndarray, sources: dict) -> pd.DataFrame:
    """The `rows` of `X`, with each column in `sources` taken from the rows given there."""
    return pd.DataFrame({name: c.array[sources.get(name, rows)] for name, c in X.items()})


def compute_partial_dependence(
    result: CrossValidationResult, name: str, cluster: list[str]
) -> pd.DataFrame:
    """The folds' mean prediction with column `name` set to each grid value: (values, outputs).

    The other columns of its `cluster` are taken from rows with a similar value.
    """
    X, models = result.X, result.models
    if name == result.split.time:  # the other folds' models would extrapolate
        X, models = X.iloc[result.split.folds[-1][0]], models[-1:]
    grid, rng = _create_grid(X[name].dropna()), np.random.default_rng(0)
    sample = rng.permutation(len(X))[: _DEPENDENCE_PREDICTIONS // max(len(grid), 5)]
    similar = np.concatenate([rng.choice(_find_similar(X[name], v), len(sample)) for v in grid])
    rows = _combine_rows(X, np.tile(sample, len(grid)), dict.fromkeys(cluster, similar))
    rows[name] = pd.Series(grid.repeat(len(sample)), dtype=X[name].dtype)
    predictions = np.mean([result.plan.task.predict(m, rows) for m in models], axis=0)
    return pd.DataFrame(predictions.reshape(len(grid), len(sample), -1).mean(axis=1), grid)


def _find_similar(column: pd.Series, value: object) -> np.ndarray:
    """The indices of the rows whose value is `value`, or for numbers among the nearest to it."""
    if column.dtype != float:
        return np.flatnonzero(column == value)
    distances = (column - value).abs()
    return np.flatnonzero(distances <= distances.quantile(_SIMILAR_FRACTION))


def _create_grid(column: pd.Series) -> np.ndarray:
    """The most frequent categories, or quantiles of a numeric column, in sorted order."""
    if column.dtype != float:
        counts = column.value_counts()
        return np.sort(counts.index[counts > 0][:_MAX_GRID_CATEGORIES].to_numpy())
    grid = np.unique(np.quantile(column, _GRID_QUANTILES, method="nearest"))
    if len(grid) >= 3:
        return grid
    # Most rows have the same value, so add quantiles of the distinct values.
    return np.union1d(grid, np.quantile(np.unique(column), _GRID_QUANTILES[::2], method="nearest"))


def classify_trend(curve: pd.Series) -> Literal["increasing", "decreasing", "non-monotonic"]:
    steps, tolerance = np.diff(curve), _TREND_TOLERANCE * np.ptp(curve.to_numpy())
    increases, decreases = steps[steps > 0].sum() > tolerance, -steps[steps < 0].sum() > tolerance
    if increases == decreases:
        return "non-monotonic"
    return "increasing" if increases else "decreasing"


def compute_member_weights(result: CrossValidationResult) -> pd.Series:
    """The folds' mean weight for each kernel and feature transform, in descending order."""
    summaries = [model.summary() for model, _ in result.trained_folds]
    if not summaries:
        return pd.Series(dtype=float)
    weights = pd.concat(summaries).groupby(["kernel", "view"])["weight"].sum() / len(summaries)
    return weights.sort_values(ascending=False, kind="stable")


def compute_diversity(result: CrossValidationResult) -> pd.Series:
    """The out-of-fold diversity of a classifier's members, averaged over the folds."""
    measures, fold_scores = (disagreement, double_fault, oracle_accuracy), []
    for model, test in result.trained_folds:
        rows = np.random.default_rng(0).permutation(test)[:_DIVERSITY_ROWS]
        predictions, y = model.member_predictions(result.X.iloc[rows]), result.plan.y[rows]
        fold_scores.append({measure.__name__: measure(predictions, y) for measure in measures})
    return pd.DataFrame(fold_scores).mean()
