"""A trained SVM's attributes, in the layout of scikit-learn's SVC."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from svmens._preprocessing.encoder import ColumnEncoder
from svmens._preprocessing.scaler import MAX_ONE_HOT
from svmens._svm.solutions import OneVersusOne
from svmens._utils.samples import Samples, restore_container


@dataclass(frozen=True)
class Coefficients:
    signed: np.ndarray  # (classes, support vectors): each one's coefficient against each class
    vector_classes: np.ndarray
    intercepts: np.ndarray  # this and the next have one entry per pair of classes
    iteration_counts: np.ndarray

    def compute_dual(self) -> np.ndarray:
        is_other_class = np.arange(len(self.signed)) != self.vector_classes[:, None]
        return self.signed.T[is_other_class].reshape(-1, len(self.signed) - 1).T

    def compute_primal(self, vectors: Any) -> np.ndarray:
        signed, classes = self.signed, self.vector_classes
        pairs = combinations(range(len(signed)), 2)
        return np.array(
            [(signed[j] * (classes == i) + signed[i] * (classes == j)) @ vectors for i, j in pairs]
        )


def convert_to_svc_layout(
    solution: OneVersusOne, class_order: np.ndarray, support_order: np.ndarray
) -> Coefficients:
    """`class_order` maps class codes to `classes_`; `support_order` sorts the support vectors."""
    k, codes = len(class_order), np.argsort(class_order)
    classes = np.repeat(class_order, np.diff(solution.class_offsets))[support_order]
    # SVC's decision values favour the earlier class of a pair, unless there are just two.
    sign = -1 if k == 2 else 1
    signs = sign * np.sign(np.arange(k)[:, None] - classes)
    first, second = codes[np.array(np.triu_indices(k, 1))]
    return Coefficients(
        signs * solution.alpha[codes][:, support_order],
        classes,
        sign * solution.bias[first, second],
        solution.iteration_counts[first, second],
    )


def align_with_columns(
    model: Any, encoder: ColumnEncoder | None, features: Any, scaler: Any
) -> Any:
    """The features in the order of the model's input columns, with text expanded in place.

    An ignored column gives zeros. Missing-value indicators, which are no input column, are omitted.
    """
    if scaler is None:  # a user's kernel; as in SVC, a precomputed one has no vectors
        return np.empty((0, 0)) if isinstance(features, Samples) else restore_container(features)
    columns, categories = scaler.locate_features()
    sizes = np.ones(model.n_features_in_, dtype=int)
    for column, codes in encoder.categories.items() if encoder else ():
        sizes[column] = np.clip(len(codes), 1, MAX_ONE_HOT)
    sources = np.flatnonzero(columns >= 0)
    targets = (np.cumsum(sizes) - sizes)[columns[sources]] + categories[sources]
    shape = features.shape[1], sizes.sum()
    if shape[0] == shape[1] and np.array_equal(targets, np.arange(shape[0])):
        return features
    return features @ sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape)


def name_features(model: Any, encoder: ColumnEncoder | None, column_names: Any) -> np.ndarray:
    """A name for each column of `align_with_columns`, such as "age" or "sex_female"."""
    if column_names is None:
        default_names = [f"x{index}" for index in range(model.n_features_in_)]
        column_names = vars(model).get("feature_names_in_", default_names)
    names = []
    for index, name in enumerate(column_names):
        categories = list(encoder.categories.get(index, ()) if encoder else ())[:MAX_ONE_HOT]
        names += [f"{name}_{category or 'nan'}" for category in categories] or [str(name)]
    return np.array(names, dtype=object)
