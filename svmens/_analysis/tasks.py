"""What differs between classification and regression: models, predictions, strata and losses."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.stats import trim_mean
from sklearn.dummy import DummyClassifier, DummyRegressor

from svmens._analysis.serial_correlation import BLOCKS_PER_FOLD
from svmens._preprocessing.categories import normalize_key
from svmens._utils.diagnostics import InputError, Option, format_names
from svmens.auto import AutoEnsemble, AutoRegressor
from svmens.tables import Table
from svmens.validation import time_runs

type Task = ClassificationTask | RegressionTask

COVERAGE = 0.9  # nominal coverage of the prediction intervals
MIN_PROBABILITY = 1e-3  # clipping, so that one confident error cannot dominate the log loss
# Quantile bins of a numeric target. With more, a table sorted by its target would be cut into
# blocks shorter than one subject's rows.
_TARGET_BIN_COUNT = 5
_MAX_LOSS_SCALE_RATIO = 5  # of the loss scale to the model's mean absolute error
_MAX_ENCODED_CLASSES = 10
_TAIL_FRACTION = 0.05
_MIN_RELATIVE_ERROR = 1e-5  # of the target's spread; further digits would show only rounding


@dataclass(frozen=True, eq=False)
class ClassificationTask:
    """A target of classes. Predictions are probabilities of shape (rows, classes)."""

    labels: pd.Index
    positive_index: int
    threshold: float | None  # the user's decision threshold for the positive class
    is_positive_requested: bool  # whether the user gave a positive class or a threshold

    estimator: ClassVar[Any] = AutoEnsemble()  # unfitted; clone before use
    dummy_estimator: ClassVar[Any] = DummyClassifier()
    # As integers, a sample of many classes would look continuous.
    target_dtype: ClassVar[str] = "category"
    blocks_per_inner_group: ClassVar[int] = 1

    @property
    def positive_label(self) -> Any:
        return self.labels[self.positive_index]

    def compute_strata(self, y: Any) -> np.ndarray:
        """Each label's index in `labels`."""
        return self.labels.get_indexer(y)

    def encode_target(self, y: pd.Series) -> np.ndarray:
        """Indicators of the most frequent classes, of shape (rows, classes)."""
        frequent = y.value_counts().index[:_MAX_ENCODED_CLASSES]
        return np.column_stack([y == label for label in frequent]).astype(float)

    def predict(self, model: Any, X: pd.DataFrame) -> np.ndarray:
        probabilities = np.zeros((len(X), len(self.labels)))  # a fold may lack a rare class
        probabilities[:, self.labels.get_indexer(model.classes_)] = model.predict_proba(X)
        return probabilities

    def compute_losses(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each row's log loss, which unlike accuracy reflects how a rare class is ranked."""
        true_class_probabilities = predictions[np.arange(len(y)), self.labels.get_indexer(y)]
        return -np.log(np.maximum(true_class_probabilities, MIN_PROBABILITY))

    def compute_loss_scale(self, losses: np.ndarray, dummy_losses: np.ndarray) -> float:
        """The loss relative to which a difference in loss counts as small or large."""
        return dummy_losses.mean()

    def select_classes(self, probabilities: np.ndarray, threshold: float | None) -> np.ndarray:
        """Class indices: the argmax, but with a `threshold` that alone selects the positive one."""
        scores = probabilities.copy()
        if threshold is not None:
            is_flagged = scores[:, self.positive_index] >= threshold
            scores[:, self.positive_index] = np.where(is_flagged, np.inf, -np.inf)
        return scores.argmax(axis=1)


@dataclass(frozen=True, eq=False)
class RegressionTask:
    """A numeric target. Predictions have shape (rows,)."""

    limits: tuple[float, float]  # of predictions and bounds; infinite where the target has none
    spread: float  # the range of the target, without its tails
    unit: str  # a currency symbol, or "%", in which case 7% is stored as 0.07

    estimator: ClassVar[Any] = AutoRegressor()  # unfitted; clone before use
    dummy_estimator: ClassVar[Any] = DummyRegressor(strategy="median")  # minimises absolute error
    target_dtype: ClassVar[str] = "float64"
    # Prediction intervals come from the inner folds' errors. Short blocks separate more subjects'
    # rows, which would make the intervals too narrow, so a group is a whole fold of blocks.
    blocks_per_inner_group: ClassVar[int] = BLOCKS_PER_FOLD

    def compute_strata(self, y: Any) -> np.ndarray:
        """Each value's quantile bin."""
        return np.unique(time_runs(y, _TARGET_BIN_COUNT), return_inverse=True)[1]

    def encode_target(self, y: pd.Series) -> np.ndarray:
        """Percentiles, of shape (rows, 1)."""
        return y.rank(pct=True).to_numpy()[:, None]

    def predict(self, model: Any, X: pd.DataFrame) -> np.ndarray:
        return model.predict(X).clip(*self.limits)

    def predict_interval(self, model: Any, X: pd.DataFrame) -> np.ndarray:
        """Lower and upper bounds, of shape (rows, 2)."""
        return model.predict_interval(X, COVERAGE).clip(*self.limits)

    def compute_losses(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each row's absolute error."""
        return np.abs(predictions - y)

    def compute_loss_scale(self, losses: np.ndarray, dummy_losses: np.ndarray) -> float:
        """Capped, since a doubled error matters however small it is relative to the dummy's.

        The means are trimmed, so that one huge error does not make all differences negligible.
        """
        return min(
            trim_mean(dummy_losses, _TAIL_FRACTION),
            _MAX_LOSS_SCALE_RATIO * trim_mean(losses, _TAIL_FRACTION),
        )

    def count_decimals(self, error: float) -> int:
        """The decimal places that show `error` to two or three significant digits."""
        error = max(error, _MIN_RELATIVE_ERROR * self.spread)
        return 1 - int(np.floor(np.log10(error / 2)))


def create_task(table: Table, positive: str | None = None, threshold: float | None = None) -> Task:
    """The task for `table.y`. `positive` and `threshold` are valid only for classification."""
    is_positive_requested = positive is not None or threshold is not None
    if table.task == "classes":
        if threshold is not None and not (isinstance(threshold, int | float) and 0 < threshold < 1):
            raise InputError(
                t"{Option('threshold')} must lie between 0 and 1, exclusive; got {threshold!r}."
            )
        counts = table.y.value_counts().sort_index()
        positive_index = _find_positive_index(table, counts, positive)
        return ClassificationTask(counts.index, positive_index, threshold, is_positive_requested)

    if is_positive_requested:
        raise InputError(
            t"{Option('positive')} and {Option('threshold')} are for classes, but {table.y.name!r} "
            t"was read as numbers. Omit them, or set {Option('task')} to 'classes'."
        )
    y, unit = table.y.to_numpy(), table.target_unit
    # A price or a count is never negative, and a percentage of a whole is at most 100%.
    is_fraction = unit == "%" and y.min() >= 0 and y.max() <= 1
    limits = (0 if y.min() >= 0 else -np.inf, 1 if is_fraction else np.inf)
    spread = np.ptp(np.quantile(y, [_TAIL_FRACTION, 1 - _TAIL_FRACTION])) or np.ptp(y)
    return RegressionTask(limits, spread, unit)


def _find_positive_index(table: Table, counts: pd.Series, positive: str | None) -> int:
    """The index in `counts` of the class `positive`, or by default of the rarest class."""
    if positive is None:  # a tie goes to the later label, such as 1 or "yes"
        return len(counts) - 1 - int(counts.to_numpy()[::-1].argmin())
    names = [str(label) for label in counts.index]
    for normalize in (str, normalize_key):
        for index, name in enumerate(names):
            original_name = table.original_labels.get(name, name)
            if normalize(str(positive)) in map(normalize, (name, original_name)):
                return index
    raise InputError(
        t"there is no class {positive!r} to be {Option('positive')}. The classes of "
        t"{table.y.name!r} are {format_names(names)}."
    )
