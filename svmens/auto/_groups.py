"""Which samples must stay in one fold."""

from typing import Any

import numpy as np
import pandas as pd

from svmens._svm.ordering import is_narrow_table
from svmens._svm.row_keys import compute_row_keys
from svmens._utils.arguments import check_groups_present
from svmens._utils.diagnostics import format_names, warn
from svmens.auto._selection import SCREENING_FOLDS
from svmens.auto._task import TrainingSet
from svmens.exceptions import GroupWarning
from svmens.validation import default_groups

_MAX_GROUP_FRACTION = 0.9  # with a larger group held out, too little is left to train on


def encode_groups(groups: Any, data: TrainingSet, order: np.ndarray) -> np.ndarray:
    """Each sample's group as an integer from 0. `order` holds its index in the user's X."""
    if groups is None:
        return _group_duplicates(data)
    if np.shape(groups) != (len(data),):
        raise ValueError(
            f"X has {len(data)} rows but groups has shape {np.shape(groups)}. Give one per row."
        )
    check_groups_present(pd.Series(groups))
    codes = pd.factorize(pd.Series(groups).to_numpy()[order])[0]
    if not codes.any():
        raise ValueError("groups names only one group. Holding a group out needs at least two.")
    is_dominant = np.bincount(codes)[codes] > _MAX_GROUP_FRACTION * len(codes)
    if not is_dominant.any():
        return codes
    warn(
        f"Most samples ({is_dominant.mean():.1%}) occur in only one of the groups, so they are "
        "cross-validated without groups. The model may be too confident for new groups.",
        GroupWarning,
    )
    return _ungroup(codes, is_dominant, data)


def split_confined_classes(groups: np.ndarray, data: TrainingSet, labels: np.ndarray) -> np.ndarray:
    """Ungroup each class that lies in one group: held out whole, it could never be predicted."""
    by_class = pd.Series(groups).groupby(data.y)
    is_confined = ((by_class.nunique() == 1) & (by_class.size() > 1)).to_numpy()
    if not is_confined.any():
        return groups
    warn(
        f"The class(es) {format_names(labels[is_confined])} occur in only one of the groups, so "
        "their samples are cross-validated without groups. The model cannot tell such a class "
        "from its group, and its probabilities may be too confident for new groups.",
        GroupWarning,
    )
    return _ungroup(groups, is_confined[data.y], data)


def _ungroup(groups: np.ndarray, mask: np.ndarray, data: TrainingSet) -> np.ndarray:
    return np.where(mask, groups.max() + 1 + _group_duplicates(data), groups)


def _group_duplicates(data: TrainingSet) -> np.ndarray:
    # Two columns, since `default_groups` takes the repeats in a single one for coincidence.
    rows = data.X if is_narrow_table(data.X) else np.tile(compute_row_keys(data.X), (2, 1)).T
    duplicates = default_groups(rows, data.y)
    return duplicates if duplicates.max() >= 2 * SCREENING_FOLDS else np.arange(len(data))
