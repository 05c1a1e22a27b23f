import numpy as np
import pandas as pd
import pytest

from svmens import SVM, AutoRegressor
from svmens._preprocessing.numeric_target import is_continuous, parse_numeric_target

RNG = np.random.default_rng(0)
PRICES = RNG.integers(100, 350, 300)
CONTINUOUS = {
    "fractions": RNG.normal(size=50),
    "prices": PRICES,
    "prices as floats": PRICES.astype(float).tolist(),
    "ages": RNG.integers(18, 90, 300),
    "marks from zero": RNG.integers(0, 120, 250),
    "counts with a long tail": RNG.geometric(0.02, 5000),
}
CLASSES = {
    "half stars": RNG.integers(2, 11, 100) / 2,
    "twenty, in few rows": np.arange(20) * 7,
    "forty faces, four times each": np.repeat(np.arange(40), 4),
    "codes that recur": np.repeat(RNG.choice(9999, 150, replace=False), 20),
    "text": PRICES.astype(str),
    "declared": pd.Series(PRICES, dtype="category"),
    "booleans": [True, False],
}


@pytest.mark.parametrize("kind", [*CONTINUOUS, *CLASSES])
def test_is_continuous(kind):
    assert is_continuous((CONTINUOUS | CLASSES)[kind]) is (kind in CONTINUOUS)


def test_classifier_rejects_continuous_target_unless_categorical():
    X, y = RNG.normal(size=(40, 2)), PRICES[:40]
    with pytest.raises(ValueError, match="continuous.*dtype='category'"):
        SVM().fit(X, y)
    assert set(SVM().fit(X, pd.Series(y, dtype="category")).classes_) == set(y)


def test_label_that_is_a_missing_token_warns():
    with pytest.warns(UserWarning, match="'NA' counts as a class"):
        SVM().fit([[0], [1], [2]], ["0", "1", "NA"])


def test_integer_labels_with_one_sample_each_are_classes():
    X, y = RNG.normal(size=(30, 2)), np.arange(30)
    assert SVM().fit(X, y).classes_.tolist() == y.tolist()
    with pytest.raises(ValueError, match="continuous"):
        SVM().fit(X, y / 7)


@pytest.mark.parametrize("origin", [pd.Timedelta(0), pd.Timestamp("2024-01-01")])
def test_nat_in_a_regression_target_raises(origin):
    y = pd.Series(origin + pd.to_timedelta([1, 2, np.nan, 4], unit="D"))
    with pytest.raises(ValueError, match="NaT"):
        AutoRegressor().fit([[1], [2], [3], [4]], y)


@pytest.mark.parametrize("y", [["1:00:00", "0:01:30"], pd.to_timedelta([3600, 90], "s")])
def test_a_target_of_durations_is_in_seconds(y):
    assert parse_numeric_target(y, 2).tolist() == [3600, 90]
