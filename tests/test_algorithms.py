"""The paper's two algorithms, against votes counted here."""

from collections import Counter

import numpy as np
import pytest
from sklearn.svm import SVC

from svmens import SVM, HeterogeneousEnsemble, HomogeneousEnsemble, gram, load_dataset


def test_algorithm_1_lists_its_members_in_the_papers_order():
    model = HeterogeneousEnsemble(params=(5, 7), C=10).fit(*load_dataset("haberman"))
    assert [(m.kernel, m.p, m.C) for m in model.members_] == [
        *[(kernel, p, 10) for kernel in ("poly", "rbf", "erbf") for p in (5, 7)],
        ("linear", None, 10),
    ]


def test_two_classes_give_the_sign_of_the_sum_of_independent_members(make_problem):
    X, y, X_new, _ = make_problem()
    model = HeterogeneousEnsemble(C=1, scale=None).fit(X, y)
    margins = np.transpose(
        [
            SVC(kernel=lambda A, B, m=m: gram(m.kernel, A, B, m.p, normalize_poly=True))
            .fit(X, y)
            .decision_function(X_new)
            for m in model.members_
        ]
    )
    assert model.member_margins(X_new) == pytest.approx(margins, abs=0.02)
    is_decided = np.abs(margins).min(axis=1) > 0.02
    total = np.sign(margins).sum(axis=1)[is_decided]
    assert is_decided.mean() > 0.8 and (np.abs(total) < 7).any()
    assert (model.predict(X_new)[is_decided] == np.where(total > 0, "z", "m")).all()
    assert (np.round(model.decision_function(X_new))[is_decided] == total).all()


def test_more_classes_give_the_plurality(make_problem):
    X, y, X_new, _ = make_problem(4)
    model = HeterogeneousEnsemble().fit(X, y)
    individual = np.transpose(
        [SVM(m.kernel, m.p, m.C).fit(X, y).predict(X_new) for m in model.members_]
    )
    assert (model.member_predictions(X_new) == individual).all()
    for votes, predicted in zip(map(Counter, individual), model.predict(X_new), strict=True):
        assert votes[predicted] == max(votes.values())


def test_decision_values_break_a_tied_vote(make_problem):
    X, y, X_new, _ = make_problem()
    model = HomogeneousEnsemble("rbf", [(0.5, 100), (6, 1)]).fit(X, y)
    margins = model.member_margins(X_new)
    tied = np.sign(margins).sum(axis=1) == 0
    assert set(model.predict(X_new)[tied]) == {"m", "z"}
    assert ((model.predict(X_new) == "z") == (margins.sum(axis=1) > 0))[tied].all()


def test_a_repeated_pair_votes_twice(make_problem):
    X, y, X_new, y_true = make_problem()
    model = HomogeneousEnsemble("rbf", [(6, 1), (0.5, 100), (6, 1)]).fit(X, y)
    assert (model.predict(X_new) == SVM("rbf", 6, 1).fit(X, y).predict(X_new)).all()
    assert model.summary(X_new, y_true).index.is_unique


def test_a_callable_kernel_is_a_member(make_problem):
    def custom_erbf(A, B, p):
        return gram("erbf", A, B, p)

    X, y, X_new, _ = make_problem()
    model = HeterogeneousEnsemble(["erbf", custom_erbf], [2], scale="standard").fit(X, y)
    margins = model.member_margins(X_new)
    assert margins[:, 0] == pytest.approx(margins[:, 1], abs=1e-6)


def test_summary_scores_members_vote_and_the_training_majority():
    X, y = load_dataset("haberman")
    model = HomogeneousEnsemble("linear", [(None, 1), (None, 10)]).fit(X, y)
    died = y == "died"
    table = model.summary(X[died], y[died])
    assert list(table.index) == ["linear C=1", "linear C=10", "vote", "majority class"]
    assert table.accuracy["vote"] == model.score(X[died], y[died])
    assert table.accuracy["majority class"] == 0


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SVM("gauss"), "Unknown kernel 'gauss'. Choose"),
        (SVM(p=0), "p must be a positive number"),
        (SVM(C=-1), "C must be a positive number"),
        (SVM(C=float("nan")), "C must be a positive number"),
        (SVM(scale="robust"), "Unknown scale"),
        (HeterogeneousEnsemble(("rbf", "linear")), 'Leave "linear" out'),
        (HeterogeneousEnsemble("rbf"), "kernels must be a list"),
        (HeterogeneousEnsemble(params=()), "params must be a list"),
        (HomogeneousEnsemble(params=[2, 3]), "pairs"),
        (HomogeneousEnsemble(params=[(2, 0)]), "C must be a positive number"),
    ],
)
def test_invalid_hyperparameters_raise_with_a_hint(make_problem, model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*make_problem()[:2])


def test_algorithm_2s_default_c_follows_the_kernels_variance_and_a_given_c_does_not(make_problem):
    X, y, _, _ = make_problem()
    members = HomogeneousEnsemble(scale=None).fit(X, y).members_
    relative_Cs = [member.C * (1 - gram("erbf", X, p=member.p).mean()) for member in members]
    assert relative_Cs == pytest.approx(np.geomspace(0.75, 12, 9), rel=0.01)
    assert HomogeneousEnsemble(params=[(9, 10)]).fit(X, y).members_[0].C == 10


def test_algorithm_2s_default_members_are_not_copies():
    X, y = load_dataset("bupa")
    predictions = HomogeneousEnsemble().fit(X[::2], y[::2]).member_predictions(X[1::2])
    assert (predictions != predictions[:, :1]).any(axis=1).mean() > 0.1
