import numpy as np
import pandas as pd
import pytest
from scipy import stats

from svmens import SVM, HomogeneousEnsemble, load_dataset
from svmens.experiments import corrected_interval, random_splits, repeat

PAIRS = [(0.1, 100), (2, 1), (5, 10)]


def test_the_interval_matches_a_worked_example():
    # s² = 5/3, the error is √(5/3 · (1/4 + 1/3)) = 0.9860, and t for 3 degrees is 3.1824.
    assert corrected_interval([1, 2, 3, 4], 1 / 3) == pytest.approx((2.5, -0.638, 5.638), abs=1e-3)


def test_without_overlap_it_is_students_interval():
    values = np.random.default_rng(0).normal(size=12)
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.9)
    assert corrected_interval(values, 0, level=0.9)[1:] == pytest.approx(tuple(expected))


def test_the_interval_covers_the_truth_where_the_plain_one_fails():
    rng = np.random.default_rng(0)
    tests = np.array([test for _, test in random_splits(range(200), 30, 50)])
    tables = (
        rng.random((300, 200)) < 0.7
    )  # which rows a classifier of accuracy 0.7 predicts correctly

    def measure_coverage(test_to_train):
        intervals = [corrected_interval(row[tests].mean(axis=1), test_to_train) for row in tables]
        return np.mean([low <= 0.7 <= high for _, low, high in intervals])

    assert measure_coverage(0) < 0.6
    assert 0.92 < measure_coverage(50 / 150) < 0.99


@pytest.mark.parametrize("values", [[], [0.7], [0.7, np.nan], [[1, 2], [3, 4]]])
def test_an_interval_needs_two_finite_values(values):
    with pytest.raises(ValueError, match="at least two splits"):
        corrected_interval(values, 1 / 3)


def test_splits_have_the_requested_size_and_keep_groups_together():
    splits = random_splits(range(306), 5, 77)
    assert len({tuple(test) for _, test in splits}) == 5
    assert all(len(test) == 77 and {*train, *test} == {*range(306)} for train, test in splits)
    groups = np.arange(90) // 3
    for train, test in random_splits(groups, 5, 0.2):
        assert len(test) == 18 and not set(groups[train]) & set(groups[test])


def test_scores_agree_with_single_svms_on_any_number_of_threads():
    X, y = load_dataset("haberman")
    ensemble = HomogeneousEnsemble("rbf", PAIRS)
    experiment = repeat(ensemble, X, y, n_splits=3, test_size=77, n_jobs=2)
    assert experiment.test_to_train == pytest.approx(77 / 229)
    for number, (train, test) in enumerate(random_splits(range(306), 3, 77)):
        svms = [SVM("rbf", p, C).fit(X.iloc[train], y[train]) for p, C in PAIRS]
        is_correct = np.array([svm.predict(X.iloc[test]) == y[test] for svm in svms])
        scores, members = experiment.scores.loc[number], is_correct.mean(axis=1)
        assert experiment.members.loc[number].tolist() == pytest.approx(members)
        assert scores["vote"] == pytest.approx(np.mean(is_correct.sum(axis=0) >= 2))
        assert scores[["worst member", "mean member", "best member"]].tolist() == pytest.approx(
            [members.min(), members.mean(), members.max()]
        )
        assert scores["majority class"] == pytest.approx(np.mean(y[test] == "survived"))
    gains = experiment.scores["vote"] - experiment.scores["mean member"]
    assert experiment.gain("mean member") == pytest.approx(corrected_interval(gains, 77 / 229))
    individual = repeat(ensemble, X, y, n_splits=3, test_size=77, n_jobs=1)
    pd.testing.assert_frame_equal(individual.scores, experiment.scores)


def test_member_selection_never_sees_the_test_labels():
    X = np.random.default_rng(0).normal(size=(120, 2))
    y = X[:, 0] > 0
    ((_, test),) = random_splits(range(120), 1, 0.25)
    y[test] = ~y[test]  # what is best on the training rows is now worst on the test rows
    scores = repeat(HomogeneousEnsemble("rbf", [(0.01, 1), (2, 10)]), X, y, n_splits=1).scores
    assert scores.at[0, "picked member"] == scores.at[0, "worst member"] < 0.2
    assert scores.at[0, "best member"] > 0.3


def test_duplicates_inflate_neither_the_score_nor_the_selection():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 4))
    y = (X[:, 0] > 0) ^ (rng.random(100) < 0.15)
    groups = np.repeat(np.arange(100), 5)
    ensemble = HomogeneousEnsemble("rbf", [(0.01, 100), (4, 1)])
    ungrouped = repeat(ensemble, X[groups], y[groups], n_splits=3)
    assert ungrouped.scores["picked member"].min() > 0.95
    grouped = repeat(ensemble, X[groups], y[groups], n_splits=3, groups=groups)
    assert grouped.members.iloc[:, 0].mean() < 0.65
    assert grouped.scores["picked member"].tolist() == grouped.members.iloc[:, 1].tolist()


def test_a_member_may_be_listed_twice():
    ensemble = HomogeneousEnsemble("rbf", [(7, 100), (7, 100)])
    members = repeat(ensemble, *load_dataset("bupa"), n_splits=2).members
    assert members[1].tolist() == members[2].tolist()


def test_lengths_must_agree():
    with pytest.raises(ValueError, match="X has 4 rows, y 3"):
        repeat(HomogeneousEnsemble(), np.eye(4), [0, 1, 0])
