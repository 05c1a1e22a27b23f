"""Callable and precomputed kernels, against SVC with the same kernel."""

import pickle
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_friedman1
from sklearn.gaussian_process.kernels import Matern
from sklearn.metrics import log_loss, pairwise
from sklearn.model_selection import GridSearchCV, ShuffleSplit, cross_val_score
from sklearn.svm import SVC

from svmens import (
    SVM,
    AutoEnsemble,
    AutoRegressor,
    HeterogeneousEnsemble,
    HomogeneousEnsemble,
    gram,
    plots,
)


def count_matches(A, B, start=0, stop=None):
    A, B = (np.array([list(s[start:stop]) for s in strings]) for strings in (A, B))
    return (A[:, None] == B).sum(axis=2)


SIGNAL, NOISE = partial(count_matches, stop=4), [partial(count_matches, start=i) for i in (4, 6)]


@pytest.fixture
def sequences():
    """400 strings, whose class depends on their first three letters."""
    letters = np.random.default_rng(0).choice(list("ACGT"), (400, 12))
    return ["".join(row) for row in letters], (letters[:, :3] == "A").any(axis=1)


def stack_grams(A, B):
    return np.dstack([kernel(A, B) for kernel in (*NOISE, SIGNAL)])


@pytest.mark.parametrize("classes", [2, 4])
def test_a_precomputed_kernel_matches_svc_and_is_not_stored(make_problem, classes):
    X, y, X_new, _ = make_problem(classes)
    K, K_new = pairwise.rbf_kernel(X), pairwise.rbf_kernel(X_new, X)
    model, oracle = SVM("precomputed").fit(K, y), SVC(kernel="precomputed").fit(K, y)
    assert model.decision_function(K_new) == pytest.approx(
        oracle.decision_function(K_new), abs=0.01
    )
    assert len(pickle.dumps(model)) < K.nbytes / 4


def test_cross_validation_slices_precomputed_kernels(sequences):
    X, y = sequences
    for direct, precomputed, K in [
        (SVM(SIGNAL), SVM("precomputed"), SIGNAL(X, X)),
        (HomogeneousEnsemble(SIGNAL), HomogeneousEnsemble("precomputed"), SIGNAL(X, X)),
        (
            HeterogeneousEnsemble([*NOISE, SIGNAL], C=0.1),
            HeterogeneousEnsemble("precomputed", C=0.1),
            stack_grams(X, X),
        ),
    ]:
        expected = cross_val_score(direct, X, y, cv=2, error_score="raise")
        assert cross_val_score(precomputed, K, y, cv=2) == pytest.approx(expected, abs=0.011)
    assert GridSearchCV(SVM("precomputed"), {"C": [1e-4, 1]}).fit(SIGNAL(X, X), y).best_score_ == 1


@pytest.mark.parametrize(
    ("model", "K", "message"),
    [
        (SVM("precomputed"), np.ones((4, 3)), r"square.*got \(4, 3\)"),
        (SVM("precomputed"), np.ones((4, 4, 2)), r"shape \(samples, samples\);"),
        (HeterogeneousEnsemble("precomputed"), np.eye(4), r"\(samples, samples, kernels\)"),
        (HeterogeneousEnsemble("precomputed"), np.ones((2, 4, 4)), r"got \(2, 4, 4\)"),
        (SVM("precomputed"), np.tri(4), r"not symmetric: K\[0, 1\] is 0, but K\[1, 0\] is 1"),
        (AutoEnsemble("precomputed"), np.dstack([np.eye(4), 1e-9 * np.tri(4)]), "kernel 1 is not"),
        (SVM("precomputed"), np.diag([1, np.nan, 1, 1]), r"NaN .* \(1, 1\)"),
        (SVM("precomputed", p=2), np.eye(4), "takes no p"),
        (SVM("precomputed", scale="standard"), np.eye(4), "cannot be combined"),
    ],
)
def test_invalid_gram_matrices_raise(model, K, message):
    with pytest.raises(ValueError, match=message):
        model.fit(K, [0, 1, 0, 1])


def test_float32_asymmetry_is_accepted_and_new_samples_need_every_training_column(make_problem):
    X, y, _, _ = make_problem()
    noise = 1 + np.random.default_rng(0).normal(0, 1e-7, (len(X), len(X)))
    model = SVM("precomputed").fit((X @ X.T * noise).astype(np.float32), y)
    with pytest.raises(ValueError, match=r"\(new samples, 120\); got \(5, 5\)"):
        model.predict(np.eye(5))


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series])
def test_strings_match_svc_and_get_no_linear_member(sequences, container):
    X, y = sequences
    expected = SVC(kernel=count_matches).fit(X[:200], y[:200]).decision_function(X[200:])
    model = pickle.loads(pickle.dumps(SVM(count_matches).fit(container(X[:200]), y[:200])))
    assert model.decision_function(container(X[200:])) == pytest.approx(expected, abs=0.01)
    ensemble = HeterogeneousEnsemble([SIGNAL, count_matches]).fit(container(X), y)
    assert [member.name for member in ensemble.members_] == [
        "count_matches(stop=4) C=10",
        "count_matches C=10",
    ]


def test_lists_of_unequal_length_stay_lists_in_a_batch_of_one():
    def count_shared(A, B):
        assert type(A) is type(B) is type(B[0]) is list
        return [[len(set(a) & set(b)) for b in B] for a in A]

    model = SVM(count_shared).fit([[1, 2], [1, 3, 4], [5], [5, 6]], list("aabb"))
    assert model.predict([[5, 9]]).tolist() == ["b"]


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, sparse.csr_array, list])
def test_a_callable_gets_the_users_values_in_few_calls(container):
    X, calls = np.random.default_rng(0).poisson(3, (900, 300)), []

    def record_call(A, B):
        calls.append(A)
        return A @ B.T / 1000

    model = HeterogeneousEnsemble([record_call], C=0.01).fit(container(X), X[:, 0] > 3)
    model.predict(container(X))
    assert [member.kernel for member in model.members_] == [record_call, "linear"]
    assert len(calls) < 10 and sparse.issparse(calls[0]) == (container is sparse.csr_array)
    received = sparse.csr_array(calls[0]).toarray()
    assert received.dtype == X.dtype and {*map(tuple, received)} <= {*map(tuple, X)}


def test_a_callable_gets_a_table_with_text_as_a_dataframe_unless_scale_is_given():
    X = pd.DataFrame({"size": [1.0, 2, 8, 9], "kind": list("aabb")})
    model = SVM(lambda A, B: np.equal.outer(A["kind"].to_numpy(), B["kind"].to_numpy()))
    assert model.fit(X, [0, 0, 1, 1]).predict(X).tolist() == [0, 0, 1, 1]
    with pytest.raises(ValueError, match="same order"):
        model.predict(X[["kind", "size"]])
    scaled = SVM(pairwise.linear_kernel, scale="standard").fit(X, [0, 0, 1, 1])
    expected = SVM("linear").fit(X, [0, 0, 1, 1]).decision_function(X)
    assert scaled.decision_function(X) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "kernel",
    [*pairwise.kernel_metrics().values(), Matern()],
    ids=[*pairwise.kernel_metrics(), "Matern"],
)
def test_scikit_learns_kernels_match_svc(kernel):
    X = np.random.default_rng(0).dirichlet(np.ones(5), 100)
    y = X[:, 0] > X[:, 1]
    expected = SVC(kernel=kernel).fit(X, y).decision_function(X)
    assert SVM(kernel).fit(X, y).decision_function(X) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    "model",
    [
        SVM(pairwise.chi2_kernel, p=2),
        HomogeneousEnsemble(pairwise.chi2_kernel, [(1, 10), (2, 10)]),
        HeterogeneousEnsemble([pairwise.chi2_kernel], [1, 2]),
    ],
)
def test_a_p_that_the_kernel_cannot_take_raises(model):
    with pytest.raises(ValueError, match="chi2_kernel takes no p"):
        model.fit(np.eye(4), [0, 1, 0, 1])


def test_the_order_of_strings_changes_nothing(sequences):
    X, y = sequences
    forward, backward = (SVM(count_matches).fit(X[::step], y[::step]) for step in (1, -1))
    assert (forward.decision_function(X) == backward.decision_function(X)).all()


@pytest.mark.parametrize("is_precomputed", [False, True])
def test_auto_ensemble_weights_the_one_informative_kernel(sequences, is_precomputed):
    X, y = sequences
    X, X_new, kernels = X[:250], X[250:], [*NOISE, SIGNAL]
    if is_precomputed:
        X, X_new, kernels = stack_grams(X, X), stack_grams(X_new, X), "precomputed"
    model = pickle.loads(pickle.dumps(AutoEnsemble(kernels).fit(X, y[:250])))
    weights = model.summary().groupby("kernel").weight.sum()
    assert weights["precomputed[2]" if is_precomputed else "count_matches(stop=4)"] > 0.9
    assert log_loss(y[250:], model.predict_proba(X_new)) < 0.1


@pytest.mark.parametrize("magnitude", [1e-12, 1, 1e45])
def test_auto_regressor_handles_any_magnitude_and_an_indefinite_kernel(magnitude):
    X = np.random.default_rng(0).uniform(-2, 2, (400, 2))
    y = np.sin(2 * X[:, 0]) + X[:, 1]
    kernels = [
        lambda A, B: np.tanh(A @ B.T - 1),
        lambda A, B: magnitude * pairwise.rbf_kernel(A, B),
    ]
    model = AutoRegressor(kernels).fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.99
    assert model.summary().groupby("kernel").weight.sum().idxmax() == "<lambda>[1]"


def test_auto_ensemble_uses_only_the_listed_kernels(make_problem):
    X, y, X_new, y_new = make_problem()
    model = AutoEnsemble(["erbf", "poly", Matern()]).fit(X, y)
    assert set(model.race_summary().kernel) == {"erbf", "poly", "Matern"}
    assert model.score(X_new, y_new) > SVM().fit(X, y).score(X_new, y_new) - 0.05
    with pytest.raises(ValueError, match="Unknown kernel 'gauss'"):
        AutoEnsemble(["gauss"]).fit(X, y)


def test_strings_without_a_callable_kernel_get_an_error_that_names_both_remedies(sequences):
    with pytest.raises(ValueError, match=r"sequence of str .* f\(A, B\) .* TfidfVectorizer"):
        SVM().fit(*sequences)


def test_the_support_vectors_of_a_list_are_the_users_objects(sequences):
    X, y = sequences
    model = SVM(SIGNAL).fit(X, y)
    assert model.support_vectors_ == [X[index] for index in model.support_]
    with pytest.raises(ValueError, match="not fitted on a table"):
        model.get_feature_names_out()


def test_the_weights_and_the_screening_of_users_kernels_are_plotted(sequences):
    model = AutoEnsemble([SIGNAL, *NOISE]).fit(*sequences)
    legend = plots.plot_weights(model).get_legend()
    assert legend.get_texts()[0].get_text().startswith("count_matches(stop=4)")
    assert len(plots.plot_race(model).get_yticklabels()) == len(model.race_summary())
    plt.close("all")


def test_a_regressors_weights_are_plotted_with_each_members_r2(sequences):
    X, y = sequences
    model = AutoRegressor([SIGNAL]).fit(X, y * 1.5)
    labels = [text.get_text() for text in plots.plot_weights(model).texts]
    assert labels == [f"R² {model.summary()['cv_r2'].iloc[0]:.2f}"]
    plt.close("all")


@pytest.mark.parametrize("ids", [[30, 10, 20, 40], list("cabd")])
@pytest.mark.parametrize("model", [SVM("precomputed"), AutoEnsemble("precomputed")])
def test_a_gram_dataframe_must_keep_its_column_order(model, ids):
    K = pd.DataFrame(np.eye(2)[[0, 1, 0, 1]][:, [0, 1, 0, 1]], ids, ids)
    assert model.fit(K, [0, 1, 0, 1]).predict(K).tolist() == [0, 1, 0, 1]
    with pytest.raises(ValueError, match="order"):
        model.predict(K.sort_index(axis=1))


def test_asymmetry_is_located_in_a_large_matrix():
    K = np.eye(700)
    K[650, 300] = 0.5
    with pytest.raises(ValueError, match=r"K\[300, 650\] is 0, but K\[650, 300\] is 0.5"):
        SVM("precomputed").fit(K, np.arange(700) % 2)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("n", [300, 301])
def test_a_gram_matrix_of_several_blocks_matches_svc_in_any_layout(n, order, dtype):
    X = np.random.default_rng(0).normal(size=(n, 3))
    K, y = np.asarray(pairwise.rbf_kernel(X), dtype, order), X[:, 0] * X[:, 1] > 0
    expected = SVC(kernel="precomputed").fit(K, y).decision_function(K)
    assert SVM("precomputed").fit(K, y).decision_function(K) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    "make_sample",
    [lambda x: ("name", x), lambda x: (np.zeros(3), x), lambda x: [[0, 0], x]],
    ids=["text and vector", "unequal vectors", "nested lists"],
)
def test_tuples_and_nested_lists_reach_the_kernel_as_they_are(make_sample):
    def multiply_second_items(A, B):
        assert type(A) is list
        return [[a[1] @ b[1] for b in B] for a in A]

    X = [make_sample(x) for x in np.array([[1.0, 0], [0, 1], [2, 0], [0, 2]])]
    assert SVM(multiply_second_items).fit(X, list("abab")).predict(X).tolist() == list("abab")
    assert gram(multiply_second_items, X[:2], X[2:]).tolist() == [[2, 0], [0, 2]]


def test_a_dataframe_keeps_its_labels_and_dtypes_for_the_kernel():
    def match_codes(A, B):
        assert A.dtypes.equals(X.dtypes)
        return np.equal.outer(A[0].cat.codes.to_numpy(), B[0].cat.codes.to_numpy())

    X = pd.DataFrame({0: pd.Categorical(list("abab")), 1: pd.array([1, None, 3, 4], "Int64")})
    model = SVM(match_codes).fit(X, [0, 1, 0, 1])
    assert model.predict(X[::-1]).tolist() == [1, 0, 1, 0]
    with pytest.raises(ValueError, match="another order"):
        model.predict(X[[1, 0]])


def test_gram_takes_strings():
    assert gram(count_matches, ["ACG", "ACT"]).tolist() == [[3, 2], [2, 3]]


def test_kernels_may_be_listed_in_an_array():
    model = HeterogeneousEnsemble(np.array(["rbf", "erbf"]), [1])
    assert cross_val_score(model, [[0], [1], [8], [9]], list("aabb"), cv=2).tolist() == [1, 1]


@pytest.mark.parametrize(
    "kernel", [pairwise.sigmoid_kernel, lambda A, B: -pairwise.euclidean_distances(A, B)]
)
def test_an_indefinite_kernel_gives_a_stable_regression(kernel):
    X, y = make_friedman1(300, noise=1, random_state=0)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    scores = cross_val_score(
        AutoRegressor([kernel]), X, y, cv=ShuffleSplit(15, test_size=0.25, random_state=0)
    )
    assert scores.min() > 0.6


def compute_column_kernel(A, B, index):
    return pairwise.rbf_kernel(A[:, [index]], B[:, [index]], gamma=0.5) * 10.0**index


@pytest.mark.parametrize("is_precomputed", [False, True])
def test_complementary_kernels_are_summed_whatever_their_magnitudes(is_precomputed):
    X = np.random.default_rng(0).normal(size=(600, 8))
    kernels, y = [partial(compute_column_kernel, index=i) for i in range(8)], X.sum(axis=1)
    if is_precomputed:
        kernels, X = "precomputed", np.dstack([kernel(X, X[:300]) for kernel in kernels])
    for model, target, min_score in (AutoRegressor, y, 0.97), (AutoEnsemble, y > 0, 0.88):
        fitted = pickle.loads(pickle.dumps(model(kernels).fit(X[:300], target[:300])))
        assert fitted.score(X[300:], target[300:]) > min_score
        assert fitted.summary().sort_values("weight")["kernel"].iloc[-1] == "sum of kernels"


def test_gram_converts_numbers_of_object_dtype_for_a_function():
    X = np.array([[0, 1], [1, 0]], object)
    assert gram(lambda A, B: np.exp(A @ B.T), X) == pytest.approx(np.exp(np.eye(2)))


def test_a_kernel_is_never_called_without_samples():
    model = AutoEnsemble([pairwise.rbf_kernel]).fit([[0], [1], [5]], list("aab"))
    assert model.predict_proba([[0]]).sum() == pytest.approx(1)


def test_without_scaling_a_callable_gets_a_tables_features_and_a_lists_objects():
    def multiply(A, B):
        return A @ B.T

    def compare_lengths(A, B):
        return np.equal.outer([*map(len, A)], [*map(len, B)])

    flags = np.random.default_rng(0).random((60, 8)) < 0.5
    labels = flags.sum(axis=1) > 4
    assert SVM(multiply, C=100, scale=None).fit(flags, labels).score(flags, labels) == 1
    words, lengths = ["a", "b", "cc", "dd"], [1, 1, 2, 2]
    assert SVM(compare_lengths, scale=None).fit(words, lengths).score(words, lengths) == 1
