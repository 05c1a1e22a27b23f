"""AutoEnsemble's members and vote. Its probabilities have tests of their own."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifierCV, RidgeCV

from svmens import SVM, AutoEnsemble, AutoRegressor, load_dataset
from svmens._preprocessing.encoder import fit_encoder
from svmens._preprocessing.scaler import fit_scaler
from svmens.auto._plan import TRANSFORMS
from svmens.auto._task import Classification, TrainingSet
from svmens.exceptions import GroupWarning


def fit_and_score(model, X, y, n):
    return model.fit(X[:n], y[:n]).score(X[n:], y[n:])


def test_the_decision_is_the_weighted_sum_of_the_members_and_a_constant(make_problem):
    X, y, X_new, _ = make_problem()
    model = AutoEnsemble().fit(X, y)
    vote = model.member_margins(X_new) @ model.weights_
    assert len(model.members_) > 1 and model.weights_.sum() == pytest.approx(1)
    assert np.corrcoef(vote, model.decision_function(X_new))[0, 1] == pytest.approx(1)


def test_summary_shows_weights_and_gives_the_vote_no_cross_validated_score():
    X, y = load_dataset("bupa")
    model = AutoEnsemble().fit(X, y)
    assert model.summary().weight.tolist() == model.weights_.tolist()
    assert np.isnan(model.summary(X, y).cv_accuracy["vote"])


def test_only_shortlisted_candidates_get_a_weight():
    model = AutoEnsemble().fit(*load_dataset("sonar"))
    screening = model.race_summary()
    shortlist, others = screening[screening.finalist], screening[~screening.finalist]
    assert len(others) > len(shortlist) >= len(model.members_)
    assert shortlist.first_weight.min() >= others.first_weight.max()
    assert sorted(shortlist.weight[shortlist.weight > 0]) == pytest.approx(sorted(model.weights_))


def make_heavy_tailed_problem(rng):
    X = rng.normal(size=(1500, 30))
    return np.sinh(3 * X), X[:, 3] * X[:, 7] > 0


def make_oblique_problem(rng):
    X = rng.normal(size=(1500, 12))
    return X, np.sin(X.sum(axis=1) / 1.3) > 0


def make_common_factor_problem(rng):
    X = rng.normal(size=(1500, 4))
    return X + 30 * rng.normal(size=(1500, 1)), (X[:, 0] - X[:, 1]) * (X[:, 2] - X[:, 3]) > 0


def make_sparse_noise_problem(rng):
    X = rng.uniform(-1, 1, (1500, 4))
    spikes = rng.normal(size=(1500, 30)) * (rng.random((1500, 30)) < 0.02)
    return np.c_[X, spikes], np.linalg.norm(X, axis=1) > 1.12


@pytest.mark.parametrize(
    ("view", "problem"),
    [
        ("ranked", make_heavy_tailed_problem),
        ("learned", make_oblique_problem),
        ("whitened", make_common_factor_problem),
        ("minmax", make_sparse_noise_problem),
    ],
)
def test_each_transform_beats_standardization_on_its_problem(view, problem):
    X, y = problem(np.random.default_rng(0))
    codes = y[:600].astype(int)
    data = TrainingSet(X[:600], codes, codes, np.ones(2), Classification(2))
    data = data[np.argsort(data.y, kind="stable")]
    scaler = fit_scaler(fit_encoder(pd.DataFrame(data.X)), data.X, "standard")
    features = TRANSFORMS[view](scaler, data)(X)
    plain = fit_and_score(SVM(C=10), X, y, 600)
    assert fit_and_score(SVM(C=10, scale=None), features, y, 600) > plain + 0.04
    model = AutoEnsemble()
    assert fit_and_score(model, X, y, 600) > plain + 0.04
    assert model.summary().query("view != 'scaled'").weight.sum() > 0.5


def test_ten_rows_are_enough():
    X, y = np.r_[0:5, 10:15][:, None], [0] * 5 + [1] * 5
    assert AutoEnsemble().fit(X, y).predict([[2.5], [12.5]]).tolist() == [0, 1]


def test_the_seed_is_used(make_problem):
    X, y, X_new, _ = make_problem()
    one, other = (AutoEnsemble(random_state=s).fit(X, y).predict_proba(X_new) for s in (0, 1))
    assert (one != other).any()


def test_a_minor_spectral_component_is_found_as_by_a_tuned_ridge():
    rng = np.random.default_rng(0)
    wavelengths, centers = np.linspace(0, 1, 300), rng.uniform(0.1, 0.9, (8, 1))
    concentrations = rng.lognormal(0, 0.6, (400, 8))
    spectra = np.exp(-(((wavelengths - centers) / 0.1) ** 2))
    X = concentrations * np.r_[0.01, [1] * 7] @ spectra + rng.normal(0, 1e-5, (400, 300))
    y, alphas = concentrations[:, 0], np.logspace(-8, 3, 20)
    for model, ridge, target in [
        (AutoRegressor(), RidgeCV(alphas), y),
        (AutoEnsemble(), RidgeClassifierCV(alphas), y > 1),
    ]:
        assert fit_and_score(model, X, target, 100) > fit_and_score(ridge, X, target, 100) - 0.02


def test_groups_must_be_passed_by_keyword():
    with pytest.raises(TypeError):
        AutoEnsemble().fit([[0], [1]], [0, 1], [1.0, 2.0])


@pytest.mark.parametrize("confined", [[0], [0, 1, 2]])
def test_a_class_that_lies_in_one_group_is_still_predicted(confined):
    rng = np.random.default_rng(0)
    y = np.arange(450) % 3
    X = rng.normal(size=(450, 3)) + 5 * np.eye(3)[y]
    groups = np.where(np.isin(y, confined), y, 3 + np.arange(450) // 20)
    with pytest.warns(GroupWarning, match="only one of the groups"):
        model = AutoEnsemble().fit(X[:300], y[:300], groups=groups[:300])
    assert model.score(X[300:], y[300:]) > 0.97
