import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn import config_context
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svmens import SVM, AutoEnsemble, AutoRegressor, HeterogeneousEnsemble, load_dataset
from svmens.experiments import compare, repeat


def test_scores_intervals_and_p_values_match_the_formulas():
    X, y = load_dataset("bupa")
    estimators = {
        "svm": SVM(),
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
        "dummy": DummyClassifier(),
    }
    cv = KFold(5, shuffle=True, random_state=0)
    result = compare(estimators, X, y, cv=cv, scoring="roc_auc")
    for name, estimator in estimators.items():
        expected = cross_val_score(estimator, X, y, cv=cv, scoring="roc_auc")
        assert result.scores[name].to_numpy() == pytest.approx(expected)
    difference = result.scores["svm"] - result.scores["logistic"]
    t = stats.t(4, difference.mean(), np.sqrt(difference.var() * (1 / 5 + 1 / 4)))
    row = result.differences.loc["svm"].loc["logistic"]
    assert [row["low"], row["high"]] == pytest.approx(t.interval(0.95))
    assert row["p_value"] == pytest.approx(2 * min(t.cdf(0), t.sf(0)))
    ordered = result.differences.sort_values("p_value")
    holm = np.minimum(np.maximum.accumulate(ordered["p_value"] * [3, 2, 1]), 1)
    assert ordered["p_holm"].tolist() == pytest.approx(holm.tolist())
    assert [label.get_text() for label in result.plot().get_yticklabels()][0] == "svm − logistic"
    plt.close("all")


def test_default_folds_are_stratified_and_equal_estimators_do_not_differ():
    y = np.arange(100) < 10
    dummies = {"a": DummyClassifier(), "b": DummyClassifier()}
    result = compare(dummies, np.zeros((100, 1)), y)
    assert (result.scores == 0.9).all(axis=None)
    assert result.differences.iloc[0].tolist() == [0, 0, 0, 1, 1]


def test_groups_never_leak():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(80), 4)
    X, y = rng.normal(size=(80, 3))[groups], rng.integers(2, size=80)[groups]
    estimators = [KNeighborsClassifier(1), DummyClassifier()]
    assert compare(estimators, X, y).scores.mean().iloc[0] > 0.95
    assert compare(estimators, X, y, groups=groups).scores.mean().iloc[0] < 0.65
    with pytest.raises(ValueError, match="both sides"):
        compare(estimators, X, y, groups=groups, cv=[(np.arange(0, 99, 2), np.arange(1, 99, 2))])


def test_regressors_can_be_compared():
    X = np.random.default_rng(0).normal(size=(60, 2))
    result = compare([LinearRegression(), DummyRegressor()], X, X[:, 0], cv=4)
    assert result.differences["low"].item() > 0.5


@pytest.mark.parametrize("rare_count", [1, 2])
def test_a_rare_class_fails_no_split(rare_count):
    X, y = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) < rare_count
    assert repeat(HeterogeneousEnsemble(), X, y, n_splits=10).scores["vote"].min() > 0.75
    assert compare([SVM(), LogisticRegression()], X, y).scores.min(axis=None) > 0.85


def test_repeat_takes_sparse_and_precomputed_input():
    rng = np.random.default_rng(0)
    X = rng.random((120, 20)) * (rng.random((120, 20)) < 0.3)
    y, model = X[:, 0] > 0, SVM("linear", scale=None)
    expected = repeat(model, X, y, n_splits=3).scores
    assert repeat(model, sparse.coo_matrix(X), y, n_splits=3).scores.equals(expected)
    assert repeat(SVM("precomputed"), X @ X.T, y, n_splits=3).scores.equals(expected)


def make_subjects():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(20), 4)
    return rng.normal(size=(20, 5))[groups] + 0.1 * rng.normal(size=(80, 5)), groups % 2, groups


def test_groups_reach_a_pipelines_step_and_a_grouped_search():
    X, y, groups = make_subjects()
    estimators = {
        "bare": AutoEnsemble(),
        "nested": make_pipeline("passthrough", make_pipeline(AutoEnsemble())),
        "search": GridSearchCV(LogisticRegression(), {"alpha": [1, 2]}, cv=GroupKFold(2)),
    }
    scores = compare(estimators, X, y, cv=2, groups=groups, scoring="neg_log_loss").scores
    assert scores["bare"].tolist() == scores["nested"].tolist()
    assert scores["search"].notna().all()


def test_log_loss_is_scored_where_a_test_fold_lacks_a_rare_class():
    X, y, _ = make_subjects()
    y[:2] = 2
    estimators = {"prior": DummyClassifier(), "uniform": DummyClassifier(strategy="uniform")}
    scores = compare(estimators, X, y, cv=4, scoring="neg_log_loss").scores
    assert scores["uniform"].tolist() == pytest.approx([-np.log(3)] * 4)


def test_a_gram_dataframe_and_a_column_of_labels_give_the_same_scores():
    X, y, _ = make_subjects()
    estimators = [SVM("precomputed"), SVC(kernel="precomputed")]
    expected = compare(estimators, X @ X.T, y, cv=2).scores
    assert compare(estimators, pd.DataFrame(X @ X.T), pd.DataFrame(y), cv=2).scores.equals(expected)


def test_missing_groups_and_a_regressor_in_repeat_are_named():
    X, y, groups = make_subjects()
    with pytest.raises(ValueError, match="groups has missing values"):
        compare([SVM(), SVC()], X, y, groups=np.r_[np.nan, groups[1:]])
    with pytest.raises(ValueError, match="needs an svmens classifier"):
        repeat(AutoRegressor(), X, X[:, 0])


def test_groups_reach_a_pipelines_step_through_metadata_routing():
    X, y, groups = make_subjects()
    with config_context(enable_metadata_routing=True):
        model = AutoEnsemble().set_fit_request(groups=True)
        estimators = {"bare": model, "nested": make_pipeline(model), "other": make_pipeline(SVC())}
        scores = compare(estimators, X, y, cv=2, groups=groups, scoring="roc_auc").scores
    assert scores["bare"].tolist() == scores["nested"].tolist()
