"""The "boxes" view: features for thresholds and interactions, which small boosted trees propose."""

from collections import Counter
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from svmens._preprocessing.scaler import Scaler
from svmens.auto._basis import PiecewiseLinearBasis, fit_piecewise_linear_basis
from svmens.auto._task import TrainingSet

_MIN_LEAF_SAMPLES = 5
_TABLE_SAMPLES_PER_TREE = 25  # so a smaller table gets fewer trees
_MAX_PRODUCTS = 60
_MAX_FACTOR = 3  # in standard deviations, so that an outlier's product stays bounded
# Relative to a segment of "ramps". Smaller features are regularised more.
_RULE_HEIGHT = 0.42
_PRODUCT_HEIGHT = 0.3


@dataclass(frozen=True)
class RuleBasis:
    """The features of "ramps", one for each rule like "age ≤ 40 and income > 30", and products.

    The rules are the trees' splits. The SVM, not the boosting, sets their weights.
    """

    piecewise: PiecewiseLinearBasis
    column_order: np.ndarray
    trees: list[Any]
    rules: np.ndarray  # (trees, nodes, splits): the features of a sample that ends at a node
    pairs: np.ndarray  # (products, 2) columns

    def __call__(self, X: np.ndarray) -> np.ndarray:
        columns = self.piecewise.compute_columns(X)
        ordered = columns.take(self.column_order, axis=1).astype(np.float32)
        leaves = np.transpose([tree.apply(ordered) for tree in self.trees])
        nodes = leaves + self.rules.shape[1] * np.arange(len(self.trees))
        rules = self.rules.reshape(-1, self.rules.shape[2]).take(nodes, axis=0)
        left, right = (ordered[:, side].clip(-_MAX_FACTOR, _MAX_FACTOR) for side in self.pairs.T)
        products = _PRODUCT_HEIGHT * left * right
        return np.hstack([self.piecewise.expand(columns), rules.reshape(len(X), -1), products])


def fit_rule_basis(scaler: Scaler, data: TrainingSet) -> RuleBasis:
    piecewise = fit_piecewise_linear_basis(scaler, data)
    columns = piecewise.compute_columns(data.X)
    # Trees sample columns by index, so the index must not depend on the user's column order.
    column_order = np.argsort(np.round(np.abs(columns.T @ data.targets).sum(axis=1), 6))
    trees = _fit_boosted_trees(columns[:, column_order].astype(np.float32, order="C"), data)
    rules = np.array([_tabulate_rules(tree, data.task.rule_trees.leaves) for tree in trees])
    heights = np.ptp(rules, axis=1)
    if heights.any():
        rules *= _RULE_HEIGHT / np.sqrt(np.mean(heights[heights > 0] ** 2))
    return RuleBasis(piecewise, column_order, trees, rules, _select_pairs(trees, rules))


def _fit_boosted_trees(columns: np.ndarray, data: TrainingSet) -> list[Any]:
    settings, targets, rng = data.task.rule_trees, data.targets, np.random.default_rng(0)
    trees, f = [], np.zeros(targets.shape)
    for seed in range(min(settings.tree_count, ceil(len(data) / _TABLE_SAMPLES_PER_TREE))):
        rows = rng.choice(len(data), min(settings.sample_count, len(data) // 2), replace=False)
        tree = DecisionTreeRegressor(
            max_leaf_nodes=settings.leaves,
            max_features=settings.column_fraction,
            min_samples_leaf=_MIN_LEAF_SAMPLES,
            random_state=seed,
        )
        residuals = data.task.compute_residuals(targets[rows], f[rows])
        tree.fit(columns[rows], residuals, check_input=False)
        f += settings.learning_rate * tree.predict(columns, check_input=False).reshape(f.shape)
        trees.append(tree.tree_)
    return trees


def _tabulate_rules(tree: Any, max_leaves: int) -> np.ndarray:
    """Shape (nodes, splits): each split's feature for a sample that ends at a node.

    It contrasts the two branches. Its height grows with the root of the split's gain, so that the
    SVM regularises a strong rule less than a weak one.
    """
    features = np.zeros((2 * max_leaves - 1, max_leaves - 1), np.float32)
    for rule, node in enumerate(_list_splits(tree)):
        children = [tree.children_left[node], tree.children_right[node]]
        counts, (left_mean, right_mean) = tree.n_node_samples[children], tree.value[children]
        height = np.linalg.norm(left_mean - right_mean) * np.sqrt(counts.min())
        features[children] = features[node]
        features[children, rule] = height * np.array([counts[1], -counts[0]]) / counts.sum()
    return features


def _select_pairs(trees: list[Any], rules: np.ndarray) -> np.ndarray:
    """The pairs of columns that gain most where a tree splits on one below the other."""
    gains: Counter[tuple[int, int]] = Counter()
    for tree, features in zip(trees, rules, strict=True):
        splits = _list_splits(tree)
        columns, heights = tree.feature[splits], np.ptp(features, axis=0)
        for node, column, height in zip(splits, columns, heights, strict=False):
            for ancestor in set(columns[np.flatnonzero(features[node])]) - {column}:
                gains[min(ancestor, column), max(ancestor, column)] += height**2
    return np.array([pair for pair, _ in gains.most_common(_MAX_PRODUCTS)], int).reshape(-1, 2)


def _list_splits(tree: Any) -> np.ndarray:
    """The inner nodes. A parent comes before its children."""
    return np.flatnonzero(tree.children_left > 0)
