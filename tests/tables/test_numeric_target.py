import numpy as np
import pandas as pd
import pytest

from svmens import SVM, AutoRegressor, read_table
from svmens._analysis.leakage import find_leaking_columns, score_single_columns
from svmens._utils.diagnostics import format_diagnostic
from svmens.tables import load_table

PRICES = [1000 + 37.5 * i for i in range(40)]


@pytest.fixture
def save_target(tmp_path):
    def save_file(fields, separator=","):
        table = pd.DataFrame({"x": np.arange(len(fields)) % 7, "y": fields})
        table.to_csv(tmp_path / "t.csv", sep=separator, index=False)
        return tmp_path / "t.csv"

    return save_file


@pytest.mark.parametrize(
    ("write", "separator", "scale"),
    [
        ("${:,.2f}".format, ",", 1),
        (lambda price: f"{price} €".replace(".", ","), ";", 1),
        ("{}%".format, ",", 100),
    ],
)
def test_numbers_are_read_like_a_feature(save_target, write, separator, scale):
    fields = [write(price) for price in PRICES]
    table = load_table(save_target([*fields, "", "NA", "#DIV/0!"], separator))
    assert table.task == "numbers" and table.y.dtype == float
    assert (table.y * scale).tolist() == pytest.approx(PRICES)
    message = format_diagnostic(table.messages[0])
    assert "as numbers" in message and "task=" in message
    assert "3 row(s) without a value, the first on line 42" in table.messages[1]

    from_text, from_floats = (AutoRegressor().fit(table.X, y) for y in (fields, table.y))
    assert from_text.predict(table.X) == pytest.approx(from_floats.predict(table.X))


def test_non_numeric_token_error_names_its_line(save_target):
    with pytest.raises(ValueError, match="line 42, column 'y': 'sold'"):
        read_table(save_target([*PRICES, "sold"]))


def test_ratings_are_classes_unless_task_is_given(save_target):
    path = save_target([1, 2, 3, 4, 5] * 8)
    with pytest.warns(UserWarning, match="as classes.*'numbers' as task="):
        assert read_table(path)[1].dtype == np.int64
    table = load_table(path, task="numbers")
    assert table.y.dtype == float and not table.messages
    assert not load_table(save_target([0, 1] * 20)).messages
    with pytest.raises(ValueError, match="classes or numbers"):
        read_table(path, task="regression")


def test_continuous_target_read_as_classes_fits_a_classifier(save_target):
    path = save_target([3 * i for i in range(25)] * 2)
    assert load_table(path).task == "numbers"
    assert len(SVM().fit(*read_table(path, task="classes")).classes_) == 25


def test_regression_target_leakage_is_detected(save_table):
    signal, noise, error = np.random.default_rng(0).normal(size=(3, 500))
    price = pd.Series(np.exp(signal + 0.3 * error))
    X = pd.DataFrame({"signal": signal, "noise": noise, "tax": (0.2 * price).round(3)})
    X["shop"] = pd.Categorical(np.arange(500) % 9)
    assert find_leaking_columns(save_table(X.assign(price=price)).load_table()) == ["tax"]
    scores = score_single_columns(X, price)
    assert scores["signal"] > 0.5 and scores[["noise", "shop"]].abs().max() < 0.1


def test_unique_integers_are_a_regression_target(save_target):
    assert load_table(save_target(range(30))).task == "numbers"


RNG = np.random.default_rng(0)
INTEGER_TARGETS = {
    "counts": (RNG.negative_binomial(2, 0.2, 400), "numbers"),
    "counts in many rows": (RNG.poisson(12, 5000), "numbers"),
    "ages": (RNG.integers(18, 81, 2000), "numbers"),
    "balanced labels from 0": (np.arange(400) % 40, "classes"),
    "random labels from 1": (RNG.integers(1, 27, 1000), "classes"),
    "imbalanced labels": (RNG.choice(40, 2000, p=RNG.dirichlet([2] * 40)), "classes"),
    "balanced labels from 101": (101 + np.arange(300) % 30, "classes"),
    "scattered codes": (RNG.choice(RNG.choice(9999, 30), 1000), "classes"),
}


@pytest.mark.parametrize("kind", INTEGER_TARGETS)
def test_counts_and_ages_are_told_from_class_codes(save_target, kind):
    values, task = INTEGER_TARGETS[kind]
    table = load_table(path := save_target(values))
    assert (table.task, table.y.tolist()) == (task, values.tolist())
    assert load_table(path, task="classes").task == "classes"


@pytest.mark.parametrize("is_ordered", [True, False])
def test_features_decide_whether_0_to_39_is_a_quantity(tmp_path, is_ordered):
    rng = np.random.default_rng(1)
    y = rng.integers(40, size=800)
    centres = np.outer(np.arange(40) / 10, np.ones(5)) if is_ordered else rng.normal(size=(40, 5))
    X = pd.DataFrame(centres[y] + rng.normal(0, 0.3, (800, 5))).add_prefix("x")
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    assert load_table(tmp_path / "t.csv").task == ("numbers" if is_ordered else "classes")
