"""AutoRegressor on samples unlike those of training: out of range, or of an unseen category."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from svmens import AutoRegressor
from svmens._preprocessing.encoder import fit_encoder
from svmens.auto import _vote
from svmens.auto._extrapolation import fit_extrapolator

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def compute_coverage(model, X, y):
    low, high = model.predict_interval(X).T
    return np.mean((low <= y) & (y <= high))


def compute_width(model, X):
    return np.ptp(model.predict_interval(X), axis=1)


def compute_trend_with_step(X):
    return 10 * X[:, 0] + 3 * (X[:, 1] > 0.5)


@pytest.fixture(scope="module")
def trend_model():
    rng = np.random.default_rng(0)
    X = rng.random((400, 3))
    return AutoRegressor().fit(X, compute_trend_with_step(X) + rng.normal(0, 0.5, 400))


@pytest.mark.parametrize("offset", [-1, 1, 4])
def test_the_trend_continues_and_keeps_the_other_columns_effects(rng, trend_model, offset):
    X = rng.random((500, 3)) + np.array([offset, 0, 0])
    expected = compute_trend_with_step(X)
    assert np.mean(abs(trend_model.predict(X) - expected)) < 0.4 + 0.2 * abs(offset)
    assert compute_coverage(trend_model, X, expected + rng.normal(0, 0.5, 500)) > 0.9


def test_intervals_widen_with_the_distance_from_the_range(trend_model):
    widths = compute_width(trend_model, [[x, 0.2, 0.5] for x in (0.9, 1.2, 2, 5, 9999, 1e300)])
    assert (np.diff(widths) > 0).all() and np.isfinite(widths).all()
    assert widths[3] > 5 * widths[0]


def test_an_out_of_range_prediction_does_not_depend_on_its_batch(trend_model):
    X = np.array([[0.5, 0.5, 0.5], [2, 0.2, 0.5], [3, np.nan, 0.5], [0.5, -4, 7]])
    for predict in (trend_model.predict, trend_model.predict_interval):
        expected = np.concatenate([predict(row[None]) for row in X])
        assert predict(X) == pytest.approx(expected, abs=1e-4)


def test_a_trend_in_collinear_columns_continues(rng):
    concentration, baseline = rng.uniform(0, 1, 300), rng.uniform(0, 5, 300)
    baseline[200:] += 5
    peak = np.exp(-(np.linspace(-3, 3, 40) ** 2))
    X = baseline[:, None] + np.outer(concentration, peak) + rng.normal(0, 0.002, (300, 40))
    model = AutoRegressor().fit(X[:200], concentration[:200])
    assert model.score(X[200:], concentration[200:]) > 0.99


@pytest.mark.parametrize("typo", [10, 100, -10])
def test_a_value_that_correlated_columns_contradict_starts_no_trend(rng, typo):
    size = rng.uniform(4, 8, 600)
    X = size[:, None] + rng.normal(0, 0.1, (600, 3))
    model = AutoRegressor().fit(X, np.exp(size / 2) + rng.normal(0, 0.5, 600))
    (prediction,) = model.predict([[6, 6 * typo, 6]])
    assert np.exp(4 / 2) < prediction < np.exp(8 / 2)


@pytest.mark.parametrize(("noise", "sample"), [(0.1, [40, 40]), (1.5, [40, 6])])
def test_a_far_value_that_no_collinear_column_contradicts_keeps_its_trend(rng, noise, sample):
    size = rng.uniform(4, 8, 600)
    X = np.column_stack([size, size + rng.normal(0, noise, 600)])
    model = AutoRegressor().fit(X, 3 * size + rng.normal(0, 0.3, 600))
    assert model.predict([sample]) == pytest.approx([3 * 40], rel=0.1)


def test_unrelated_columns_that_are_both_out_of_range_both_keep_their_trend(rng):
    X = rng.random((300, 3))
    model = AutoRegressor().fit(
        X, 100 + X @ [10, 5, 0] + 3 * (X[:, 2] > 0.5) + rng.normal(0, 0.3, 300)
    )
    assert model.predict([[4, 3, 0.2], [-3, 4, 0.8]]) == pytest.approx([155, 93], abs=2.5)


def test_amounts_with_their_rounded_total_give_no_extreme_prediction():
    for rng in map(np.random.default_rng, range(40)):
        parts = rng.lognormal(3, 1, (500, 5))
        X = np.column_stack([parts, parts.sum(axis=1)]).round(1)
        y = parts @ [1, -0.8, 0.6, 0.5, 0.3] + rng.normal(0, 10, 500)
        assert AutoRegressor().fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.7


@pytest.mark.parametrize("seed", range(5))
def test_noisy_spectra_are_predicted_as_by_a_tuned_ridge(seed):
    rng = np.random.default_rng(seed)
    widths, concentrations = rng.uniform(0.03, 0.15, (8, 1)), rng.lognormal(0, 0.4, (1000, 8))
    peaks = np.exp(-(((np.linspace(0, 1, 100) - rng.random((8, 1))) / widths) ** 2))
    X = concentrations * np.r_[0.003, [1] * 7] @ peaks + rng.normal(0, 0.3, (1000, 1))
    X, y = X + rng.normal(0, 0.002, X.shape), concentrations[:, 0]
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-8, 3, 23)))
    expected, actual = (
        m.fit(X[:300], y[:300]).score(X[300:], y[300:]) for m in (ridge, AutoRegressor())
    )
    assert actual > expected - 0.05


@pytest.mark.parametrize(("column_count", "min_fraction"), [(3, 0.9), (2000, 0.75)])
def test_most_ordinary_samples_are_in_range_however_wide_the_table(rng, column_count, min_fraction):
    X = rng.normal(size=(500, column_count))
    extrapolator = fit_extrapolator(X[:100], X[:100, 0], fit_encoder(pd.DataFrame(X[:100])))
    shifts, variance = extrapolator.extrapolate(X, X[:, 0], lambda anchors: anchors[:, 0])
    is_unchanged = ~shifts.any(axis=0) & (variance == 0)
    assert is_unchanged[:100].all() and is_unchanged[100:].mean() > min_fraction


def test_input_without_a_feature_range_gets_intervals(rng):
    X = sparse.random_array((80, 300), density=0.05, rng=rng, format="csr")
    y, gram_matrix = X @ rng.normal(size=300), (X @ X.T).toarray()
    for kernels, samples in [(None, X), ("precomputed", gram_matrix)]:
        model = AutoRegressor(kernels).fit(samples, y)
        assert compute_coverage(model, 3 * samples, model.predict(3 * samples)) == 1


@pytest.mark.filterwarnings("ignore::svmens.exceptions.ColumnWarning")
@pytest.mark.parametrize(("category_count", "row_count"), [(20, 300), (250, 700)])
def test_intervals_allow_for_an_unseen_category(rng, category_count, row_count):
    codes, x = rng.integers(category_count, size=row_count), rng.normal(size=row_count)
    X = pd.DataFrame({"shop": [f"shop {code}" for code in codes], "x": x})
    y = rng.normal(0, 3, category_count)[codes] + x + rng.normal(0, 0.3, row_count)
    model, X_new = AutoRegressor().fit(X, y), X.assign(shop="new")
    assert compute_coverage(model, X_new, x + rng.normal(0, 3, row_count)) > 0.85
    assert compute_width(model, X_new).mean() < 1.5 * 3.3 * 3  # the ideal width is 3.3 deviations


def test_a_category_that_occurred_once_gets_a_wide_interval_if_its_column_matters(rng):
    codes, x = np.r_[rng.integers(10, size=299), 10], rng.normal(size=300)
    X = pd.DataFrame({"shop": [f"shop {code}" for code in codes], "x": x})
    y, X_new = x + rng.normal(0, 0.3, 300), X[-2:].assign(x=0.0)
    frequent, rare = compute_width(AutoRegressor().fit(X, y + 3 * np.cos(codes)), X_new)
    assert rare > 3 * frequent
    frequent, rare = compute_width(AutoRegressor().fit(X, y), X_new)
    assert rare == pytest.approx(frequent, rel=0.15)


def test_imputation_memory_is_bounded_on_a_wide_table(rng, monkeypatch):
    monkeypatch.setattr(_vote, "MAX_IMPUTED_VALUES", 2**17)
    X = rng.normal(size=(330, 500))
    model = AutoRegressor().fit(X[:30], X[:30, 0])
    X[:, 5] = np.nan
    tracemalloc.start()
    model.predict(X)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 8 * X.nbytes  # all imputations at once would take 12 times X


def test_the_trend_is_damped_beyond_a_long_tail_but_not_beyond_a_short_one():
    X = np.geomspace(1, 2000, 200)[:, None]
    X[-1] *= 2
    extrapolator = fit_extrapolator(X, X[:, 0] / 500, fit_encoder(pd.DataFrame(X)))
    shifts, _ = extrapolator.extrapolate(
        np.array([[-999.0], [5000]]), np.zeros(2), lambda anchors: np.zeros(2)
    )
    assert shifts[0] == pytest.approx([-2, 0], abs=0.05)
    assert shifts[1] == pytest.approx([-2, 2], abs=0.05)  # the intervals span the full trend


def test_a_small_excess_in_another_column_does_not_undo_the_damping(rng):
    X = np.column_stack([np.geomspace(1, 2000, 200), rng.uniform(0, 1, 200)])
    X[-1, 0] *= 2
    extrapolator = fit_extrapolator(X, X[:, 0] / 500, fit_encoder(pd.DataFrame(X)))
    (applied, full, _), _ = extrapolator.extrapolate(
        np.array([[9000, 1.2]]), np.zeros(1), lambda anchors: np.zeros(1)
    )
    assert full > 9 and applied < 0.1 * full
