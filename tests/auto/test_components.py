"""The parts of the automatic estimators, each against values that are known by construction."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import rankdata
from sklearn.linear_model import Ridge

from svmens._preprocessing.encoder import fit_encoder
from svmens._preprocessing.scaler import fit_scaler
from svmens.auto._basis import fit_piecewise_linear_basis
from svmens.auto._conformal import fit_error_model
from svmens.auto._imputation import fit_imputer
from svmens.auto._rules import fit_rule_basis
from svmens.auto._stacking import fit_stack, select_stack, shrink_towards
from svmens.auto._target_encoding import fit_target_encoder
from svmens.auto._task import Classification, Regression, TrainingSet
from svmens.auto._transforms import fit_rank_interpolator


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def make_regression_set(X, y):
    return TrainingSet(X, y, np.zeros(len(y), dtype=int), np.ones(1), Regression())


def compute_basis_r2(fit_basis, X, y):
    """R² of ridge regression on the basis, fitted to the first half and scored on the second."""
    half = len(y) // 2
    data = make_regression_set(X[:half], y[:half])
    scaler = fit_scaler(fit_encoder(pd.DataFrame(data.X)), data.X, "standard")
    features = fit_basis(scaler, data)(X).astype(float)
    return Ridge(0.1).fit(features[:half], data.y).score(features[half:], y[half:])


def test_ranks_are_standardized_and_binary_columns_are_unchanged(rng):
    X = np.c_[rng.lognormal(0, 3, 2000), rng.integers(2, size=2000), rng.integers(4, size=2000)]
    features = X.copy()
    fit_rank_interpolator(X).transform_in_place(features)
    assert (features[:, 1] == X[:, 1]).all()
    for column in (0, 2):
        ranks = rankdata(X[:, column])
        assert features[:, column] == pytest.approx((ranks - ranks.mean()) / ranks.std(), abs=0.15)


def test_ranks_are_constant_beyond_the_training_range():
    features = np.array([[-1e9], [0], [99], [1e9]])
    fit_rank_interpolator(np.arange(100.0)[:, None]).transform_in_place(features)
    assert features[0] == features[1] < features[2] == features[3]


def test_the_piecewise_linear_basis_fits_additive_curves(rng):
    X = rng.uniform(-3, 3, (2000, 2))
    assert compute_basis_r2(fit_piecewise_linear_basis, X, np.sin(X[:, 0]) + abs(X[:, 1])) > 0.99


def test_only_the_rule_basis_fits_an_interaction_of_thresholds(rng):
    X = rng.uniform(-1, 1, (4000, 4))
    y = ((X[:, 0] > 0.2) & (X[:, 1] < -0.1)).astype(float)
    assert compute_basis_r2(fit_piecewise_linear_basis, X, y) < 0.7
    assert compute_basis_r2(fit_rule_basis, X, y) > 0.97


def test_the_rule_basis_fits_a_product_of_two_among_many_columns(rng):
    X = rng.uniform(-1, 1, (4000, 20))
    assert compute_basis_r2(fit_rule_basis, X, X[:, 3] * (X[:, 11] + 0.3)) > 0.999


def test_the_rule_basis_is_finite_if_no_tree_finds_a_split(rng):
    X = rng.normal(size=(200, 3))
    data = make_regression_set(X, np.zeros(200))
    assert np.isfinite(fit_rule_basis(fit_scaler(None, X, "standard"), data)(X)).all()


def test_the_imputer_draws_from_similar_samples_and_keeps_observed_values(rng):
    size = rng.uniform(0, 10, 1000)
    X = np.c_[size, 2 * size, np.where(rng.random(1000) < 0.2, np.nan, 1)]
    imputer = fit_imputer(X, [], rng)
    X_new = np.array([[3, np.nan, np.nan], [8, 16, np.nan], [8, np.nan, np.nan]])
    # Training had many missing values in the last column, so that one is left to the members.
    assert imputer.find_incomplete(X_new).tolist() == [0, 2]
    draws = imputer.impute(X_new[[0, 2]])
    assert (draws[:, :, 0] == [3, 8]).all() and np.isnan(draws[:, :, 2]).all()
    assert draws[:, :, 1].mean(axis=0) == pytest.approx([6, 16], abs=0.3)
    assert len(np.unique(draws[:, 0, 1])) > 1


def test_the_target_encoder_estimates_category_means_and_zero_for_unseen_ones(rng):
    codes, effects = rng.integers(150, size=6000), rng.normal(size=150)
    data = make_regression_set(codes[:, None] * 1.0, effects[codes] + rng.normal(0, 0.1, 6000))
    encoder, _ = fit_target_encoder(data, {0: 150}, np.arange(6000), rng)
    encoded = encoder.transform(np.r_[0:150, -1][:, None] * 1.0)[:, 1]
    assert encoded == pytest.approx([*(effects - data.y.mean()), 0], abs=0.08)


def test_the_target_encoder_hides_the_targets_of_a_samples_own_group(rng):
    codes = rng.integers(150, size=3000)
    data = make_regression_set(codes[:, None] * 1.0, rng.normal(size=150)[codes])
    _, encoded = fit_target_encoder(data, {0: 150}, codes, rng)
    assert encoded.X.shape == (3000, 2) and not encoded.X[:, 1].any()


def test_the_stack_recovers_the_log_odds_and_ignores_noise_and_inverted_members(rng):
    signal, noise = rng.normal(size=(2, 5000))
    y = (rng.random(5000) > expit(2 * signal + 1)).astype(int)
    data = TrainingSet(np.empty((5000, 0)), y, y, np.ones(2), Classification(2))
    members = {"signal": signal, "noise": noise, "inverted": noise - signal}
    scores = {name: np.array([f, -f]) / 2 for name, f in members.items()}
    stack = fit_stack(scores, data)
    assert list(stack.weights.values()) == pytest.approx([2, 0, 0], abs=0.12)
    assert stack.intercept[0] - stack.intercept[1] == pytest.approx(1, abs=0.1)
    assert list(select_stack(scores, data, max_members=3).weights) == ["signal"]


def test_the_regression_stack_recovers_weights_and_intercept(rng):
    first, second = rng.normal(5, 1, size=(2, 2000))
    data = make_regression_set(np.empty((2000, 0)), 0.7 * first + 0.3 * second + 2)
    stack = fit_stack({"first": first[None], "second": second[None]}, data)
    assert [*stack.weights.values(), *stack.intercept] == pytest.approx([0.7, 0.3, 2], abs=0.01)


def test_the_error_model_has_its_coverage_for_small_and_for_large_errors(rng):
    predictions = rng.uniform(1, 10, 20_000)
    y = predictions * (1 + rng.normal(0, 0.1, 20_000))
    model = fit_error_model(predictions[:5000], y[:5000])
    low, high = model.compute_bounds(predictions[None], coverage=0.8)
    is_covered = (low <= y) & (y <= high)
    for rows in (predictions < 5, predictions > 8):
        assert is_covered[rows].mean() == pytest.approx(0.8, abs=0.025)
    assert model.compute_variance(np.array([[8.0]])) == pytest.approx(0.8**2, rel=0.1)


@pytest.mark.parametrize("prior_quality", [1, 0])
def test_the_vote_is_shrunk_only_towards_a_member_that_is_about_as_good(rng, prior_quality):
    signal, noise = rng.normal(size=(2, 2000))
    y = (rng.random(2000) < expit(2 * signal - 4)).astype(int)
    data = TrainingSet(np.empty((2000, 0)), y, y, np.ones(2), Classification(2))
    members = {"kernel": signal, "prior": prior_quality * signal + 0.05 * noise}
    scores = {name: np.array([-f, f]) / 2 for name, f in members.items()}
    stack = fit_stack({"kernel": scores["kernel"]}, data)
    shrunk = shrink_towards("prior", stack, scores, data)
    kept_fraction = shrunk.weights["kernel"] / stack.weights["kernel"]
    assert kept_fraction == 0.5 if prior_quality else kept_fraction >= 0.9
