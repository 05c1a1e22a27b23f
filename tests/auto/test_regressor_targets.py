"""AutoRegressor's treatment of the target: outliers, natural limits and few samples."""

import numpy as np
import pytest
from scipy.special import expit

from svmens import AutoRegressor
from svmens.auto._target_transform import fit_target_transform
from svmens.exceptions import GroupWarning, OutlierWarning


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def generate_orders(rng, row_count, wholesale_fraction):
    """Wholesale orders are 100 times as large as the others, and the first column marks them."""
    is_wholesale, items = rng.random(row_count) < wholesale_fraction, rng.normal(10, 2, row_count)
    y = np.where(is_wholesale, 500, 5) * items + rng.normal(0, 3, row_count)
    return np.c_[is_wholesale, items], y


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kernels", [None, [lambda A, B: (1 + A @ B.T) ** 2]])
@pytest.mark.parametrize("wholesale_fraction", [0.03, 0.15])
def test_predictable_large_targets_are_not_winsorised(rng, wholesale_fraction, kernels):
    model = AutoRegressor(kernels).fit(*generate_orders(rng, 300, wholesale_fraction))
    assert model.predict(np.array([[0, 10.0], [1, 10]])) == pytest.approx([50, 5000], rel=0.1)


def test_a_sentinel_is_winsorised_while_large_targets_are_kept(rng):
    X, y = generate_orders(rng, 300, 0.15)
    y[0] = 9_999_999
    with pytest.warns(OutlierWarning, match="1 outlier"):
        model = AutoRegressor().fit(X, y)
    assert model.predict([[1, 10]]) == pytest.approx(5000, rel=0.1)


@pytest.mark.parametrize(("outlier", "count"), [(9999, 1), (-1e20, 1), (9999, 6), (1e20, 2)])
def test_unpredictable_outliers_are_winsorised_with_a_warning(rng, outlier, count):
    X = rng.normal(size=(900, 3))
    y = X[:, 0] + rng.normal(0, 0.2, 900)
    y[:count] = outlier
    with pytest.warns(OutlierWarning, match=f"y has {count} outlier"):
        model = AutoRegressor().fit(X[:300], y[:300])
    assert model.score(X[300:], y[300:]) > 0.93


@pytest.mark.parametrize("limit", [1, 100])
@pytest.mark.parametrize("is_censored", [True, False])
def test_fractions_and_percentages_stay_within_their_limits(rng, limit, is_censored):
    x = rng.uniform(0, 10, 200)
    if is_censored:
        y = np.clip(0.3 + 0.075 * x + rng.normal(0, 0.08, 200), 0, 1)
    else:
        y = expit(0.6 * x - 2 + rng.normal(0, 0.6, 200))
    model, X_new = AutoRegressor().fit(x[:, None], limit * y), np.arange(-20.0, 30)[:, None]
    for values in (model.predict(X_new), model.predict_interval(X_new, 0.99)):
        assert (values.min(), values.max()) == (0, limit)


@pytest.mark.parametrize("limit", [1, 100])
@pytest.mark.parametrize("noise", [0, 1, 3])
def test_a_rising_series_continues_past_1_and_100(rng, limit, noise):
    time = np.arange(150.0)
    y = 0.5 * time + rng.normal(0, noise, 150)
    offset = 99 - y.max()
    model = AutoRegressor().fit(time[:, None], (y + offset) * limit / 100)
    assert model.predict([[200]]) == pytest.approx((100 + offset) * limit / 100, rel=0.04)


def test_ages_below_100_get_no_upper_limit(rng):
    x = rng.normal(size=300)
    age = 15 * x + rng.normal(0, 4, 300)
    offset = 97 - age.max()
    model = AutoRegressor().fit(x[:, None], np.maximum(age + offset, 0).round())
    assert model.predict([[5]]) == pytest.approx(75 + offset, rel=0.05)


@pytest.mark.parametrize(("coverage", "required"), [(0.95, 19), (0.99, 99)])
def test_a_coverage_that_needs_more_rows_raises(rng, coverage, required):
    X, y = rng.normal(size=(required, 2)), rng.normal(size=required)
    assert AutoRegressor().fit(X, y).predict_interval(X, coverage).shape == (required, 2)
    with pytest.raises(ValueError, match=f"at least {required} rows.*got {required - 1}.*more"):
        AutoRegressor().fit(X[1:], y[1:]).predict_interval(X, coverage)


def test_the_coverage_error_does_not_ask_for_rows_that_would_be_subsampled(rng):
    X = rng.normal(size=(1600, 1))
    model = AutoRegressor(["linear"]).fit(X, X[:, 0] + rng.normal(size=1600))
    with pytest.raises(ValueError, match=r"9,999 rows.*got 1,500.*1,600 training rows.*subsample"):
        model.predict_interval(X, 0.9999)


def test_six_rows_give_the_default_coverage(rng):
    fractions = []
    for X in rng.normal(size=(25, 206, 2)):
        y = 2 * X[:, 0] + rng.normal(size=206)
        low, high = AutoRegressor().fit(X[:6], y[:6]).predict_interval(X[6:]).T
        fractions.append(np.mean((low <= y[6:]) & (y[6:] <= high)))
    assert np.mean(fractions) > 0.88


@pytest.mark.parametrize("slopes", [[1, -0.8, 0.6, 0.5], [1, 0.8, 0.6, 0.5]])
def test_a_linear_target_of_heavy_tailed_columns_is_not_squared(slopes):
    for rng in map(np.random.default_rng, range(30)):
        X = rng.lognormal(0, 1.5, (800, 4))
        y = X @ slopes + rng.random(800)
        assert AutoRegressor().fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.9


def test_one_outlier_on_the_line_of_the_others_keeps_the_relation_linear(rng):
    X = rng.uniform(1, 10, (100, 2))
    X[0, 0] = 500
    y = X @ [2, 1] + rng.normal(0, 0.3, 100)
    predictions = AutoRegressor().fit(X, y).predict([[5, 5], [100, 5], [400, 5]])
    assert predictions == pytest.approx([15, 205, 805], rel=0.05)
    y[1] = 999_999  # with a code for "unknown" beside it, the inliers must still be right
    with pytest.warns(OutlierWarning, match="outlier"):
        assert AutoRegressor().fit(X, y).predict([[5, 5]]) == pytest.approx([15], rel=0.05)


def test_the_root_transform_has_no_floor_above_zero():
    transform = fit_target_transform(np.array([1000.0, 1010, 1030, 1200]), "root")
    assert (np.diff(transform.inverse_transform(np.array([-4.0, -3, -2, 0]))) > 0).all()


def test_two_large_targets_that_a_column_explains_are_learned():
    for row_count in range(95, 105):
        X = np.random.default_rng(row_count).normal(size=(row_count, 3))
        X[:, 2] = np.arange(row_count) < 2
        model = AutoRegressor().fit(X, X @ [1, 1, 100])
        assert model.predict([[0, 0, 1]]) == pytest.approx([100], rel=0.05)


def test_an_incomplete_rows_prediction_does_not_depend_on_its_batch():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 1)) + rng.normal(size=(120, 200))
    y = X[:, :5].sum(axis=1)
    X[rng.random(X.shape) < 0.05] = np.nan
    model = AutoRegressor().fit(X[:60], y[:60])
    expected = [model.predict(row[None])[0] for row in X[60:]]
    assert model.predict(X[60:]) == pytest.approx(expected, abs=1e-4)


def test_a_group_that_holds_nearly_all_rows_is_split(rng):
    X = rng.normal(size=(600, 3))
    y = X.sum(axis=1) + rng.normal(0, 0.2, 600)
    with pytest.warns(GroupWarning, match=r"99\.0%.* only one of the groups"):
        model = AutoRegressor().fit(X[:300], y[:300], groups=np.arange(300) < 3)
    assert model.score(X[300:], y[300:]) > 0.97


def test_a_target_over_many_orders_of_magnitude_has_a_small_relative_error():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 2))
    y = 10 ** (4 + X[:, 0] + 0.1 * rng.normal(size=600))
    model = AutoRegressor().fit(X[:300], y[:300])
    low, high = model.predict_interval(X[300:]).T
    assert np.median(np.abs(model.predict(X[300:]) / y[300:] - 1)) < 0.2
    assert np.mean((low <= y[300:]) & (y[300:] <= high)) > 0.85
    assert model.predict([[30, 0]]).item() < 1000 * y.max()


def test_exponential_growth_continues():
    t = np.arange(115.0)[:, None]
    y = 10 * np.exp(0.08 * t[:, 0] + 0.05 * np.random.default_rng(0).normal(size=115))
    low, high = AutoRegressor().fit(t[:100], y[:100]).predict_interval(t[100:]).T
    assert np.mean((low <= y[100:]) & (y[100:] <= high)) > 0.8


def test_a_rate_that_saturates_is_not_learned_through_its_logarithm():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 2))
    y = 100 / (1 + np.exp(4 - 3 * X[:, 0] + 0.2 * rng.normal(size=800)))
    assert AutoRegressor().fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.95


def test_a_linear_target_that_comes_near_zero_stays_linear():
    rng = np.random.default_rng(0)
    X = rng.exponential(size=(600, 2))
    X[0] = 1e-6
    y = X.sum(axis=1) * rng.lognormal(0, 0.02, 600)
    assert AutoRegressor().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.99
