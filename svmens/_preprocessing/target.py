"""Validate and encode the class labels, and compute the class weights."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from svmens._preprocessing.categories import BOOLEAN_TOKENS
from svmens._preprocessing.frame import has_category_dtype, to_vector
from svmens._preprocessing.missing import (
    UNAMBIGUOUS_MISSING_TOKENS,
    find_missing_symbols,
    is_missing_token,
)
from svmens._preprocessing.number_format import is_number
from svmens._preprocessing.numeric_target import is_continuous
from svmens._utils.arguments import ClassWeight, check_positive
from svmens._utils.diagnostics import warn
from svmens._utils.memory import MAX_CLASSES
from svmens.exceptions import TableTooLarge


def find_missing_labels(labels: Collection[str]) -> set[str]:
    """The labels that denote a missing value: "NA" does among numbers, but not among strings."""
    missing = {label for label in labels if is_missing_token(label)}
    others = [label for label in labels if label not in missing] if missing else []
    if others and all(is_number(label) or label.lower() in BOOLEAN_TOKENS for label in others):
        return missing
    return {
        label for label in missing if label.lower() in UNAMBIGUOUS_MISSING_TOKENS
    } | find_missing_symbols(labels)


def encode_labels(y: Any, row_count: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's class index."""
    labels = to_vector(y, row_count)
    indices, classes = pd.factorize(labels, sort=True)
    if (indices < 0).any() or (labels.dtype.kind == "f" and np.isinf(labels).any()):
        raise ValueError("y contains NaN, None or infinity. Remove the rows without a label.")
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class, {classes.tolist()[0]!r}. At least 2 classes are required."
        )
    is_one_shot = len(classes) == row_count and pd.api.types.infer_dtype(classes) == "integer"
    are_classes = has_category_dtype(y) or is_one_shot or isinstance(classes[0], str)
    if not are_classes and len(classes) > 2 and is_continuous(labels):
        raise ValueError(
            f"Unknown label type: continuous. y has {len(classes):,} distinct numbers in "
            f"{row_count:,} rows, and this is a classifier. For regression, use AutoRegressor. "
            "If the numbers are classes, pass pandas.Series(y, dtype='category')."
        )
    if len(classes) > MAX_CLASSES:
        raise TableTooLarge(
            f"{len(classes):,} classes are over the limit of {MAX_CLASSES}. "
            "Check that y is the intended column, or merge rare classes."
        )
    missing = find_missing_labels([str(label) for label in classes if isinstance(label, str)])
    if missing and not has_category_dtype(y):
        warn(
            f"The label {min(missing)!r} counts as a class. If it denotes a missing label, "
            "remove those rows."
        )
    return np.asarray(classes), indices


def compute_class_weights(
    class_weight: ClassWeight, classes: np.ndarray, indices: np.ndarray
) -> np.ndarray:
    """The factor on C for each class, in the order of `classes`."""
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str) and class_weight == "balanced":
        return len(indices) / (len(classes) * np.bincount(indices))
    if not isinstance(class_weight, dict):
        raise ValueError(f'class_weight must be None, "balanced" or a dict; got {class_weight!r}.')
    labels = classes.tolist()
    unknown = [label for label in class_weight if label not in labels]
    # A fold may lack a rare class, so an unknown key is an error only if some class has no key.
    if unknown and any(label not in class_weight for label in labels):
        raise ValueError(f"class_weight names {unknown}, which y lacks. Its classes are {labels}.")
    for label, weight in class_weight.items():
        check_positive(f"class_weight[{label!r}]", weight)
    return np.array([class_weight.get(label, 1) for label in labels], dtype=float)
