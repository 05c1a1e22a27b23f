"""Sparse input stays sparse, and gives the results of the same table made dense."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import is_regressor
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.svm import SVC

from svmens import SVM, AutoEnsemble, AutoRegressor, HeterogeneousEnsemble, HomogeneousEnsemble


def make_texts(count, seed=0):
    """Hashed short texts, of which the 15% in class 1 have three of 60 marker words."""
    rng = np.random.default_rng(seed)
    y, zipf = (rng.random(count) < 0.15).astype(int), 1 / np.arange(1, 5001)
    words = rng.choice(5000, (count, 14), p=zipf / zipf.sum())
    words[y == 1, :3] = 5000 + rng.integers(60, size=(y.sum(), 3))
    return HashingVectorizer().transform(" ".join(f"w{w}" for w in row) for row in words), y


@pytest.mark.parametrize("scale", ["auto", "minmax", None])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "erbf", "laplacian"])
def test_sparse_and_dense_input_give_the_same_model(kernel, scale):
    rng = np.random.default_rng(0)
    X = rng.random((200, 60)) * (rng.random((200, 60)) < 0.05)
    X[:, 0], X[:, 1], X[:100, 2] = rng.normal(5, 2, 200), 9 * X[:, 1], 0
    y = X[:, 0] + X[:, 3:9].sum(axis=1) > 5
    X[::30, 0] = np.nan
    dense = SVM(kernel, scale=scale).fit(X[:100], y[:100])
    model = SVM(kernel, scale=scale).fit(sparse.coo_array(X[:100]), y[:100])
    expected = pytest.approx(dense.decision_function(X[100:]), abs=0.02)
    assert model.decision_function(sparse.csc_matrix(X[100:])) == expected
    assert model.decision_function(X[100:]) == expected
    assert sparse.issparse(model.support_vectors_)
    if kernel == "linear":
        assert model.coef_ == pytest.approx(dense.coef_, abs=0.02)


@pytest.mark.parametrize(
    "model",
    [
        SVM("linear"),
        HeterogeneousEnsemble(),
        HomogeneousEnsemble(),
        AutoEnsemble(),
        AutoRegressor(),
    ],
    ids=repr,
)
def test_a_million_columns_take_little_memory(model):
    X, y = make_texts(800)
    tracemalloc.start()
    model.fit(X[:500], y[:500])
    scores = (model.predict if is_regressor(model) else model.decision_function)(X[500:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6 and len(pickle.dumps(model)) < 3e6
    assert roc_auc_score(y[500:], scores) > 0.9


def test_auto_ensemble_beats_a_linear_svc_on_text():
    X, y = make_texts(1500)
    actual, baseline = (
        f1_score(y[700:], model.fit(X[:700], y[:700]).predict(X[700:]))
        for model in (AutoEnsemble(), SVC(kernel="linear", C=10))
    )
    assert actual >= baseline > 0.5


def test_a_large_sparse_matrix_needs_no_gram_matrix():
    X, y = make_texts(7000)
    model = AutoEnsemble().fit(X[:6000], y[:6000])
    assert {member.kernel for member in model.members_} == {"linear"}
    assert model.score(X[6000:], y[6000:]) > 0.99


def test_the_input_is_not_modified_and_duplicate_entries_are_summed():
    X = sparse.csr_array(([1.0, 2, 0, 5], [0, 0, 1, 1], [0, 3, 4]), shape=(2, 2))
    model = SVM("linear", scale=None).fit(X, [0, 1])
    assert X.data.tolist() == [1, 2, 0, 5]
    assert model.support_vectors_.toarray().tolist() == [[3, 0], [0, 5]]


@pytest.mark.parametrize("model", [SVM("linear"), AutoEnsemble()])
def test_a_dataframe_of_sparse_columns_stays_sparse(model):
    X = sparse.random_array((100, 1000), density=0.01, rng=0, format="csr")
    y, frame = np.arange(100) % 2, pd.DataFrame(X.toarray()).astype(pd.SparseDtype(float, 0))
    expected = model.fit(X, y).decision_function(X)
    assert model.fit(frame, y).decision_function(frame) == pytest.approx(expected)
    assert len(pickle.dumps(model)) < X.toarray().nbytes / 4


def test_sparse_amounts_in_one_unit_are_learned_whatever_that_unit_is():
    rng, frequencies = np.random.default_rng(0), 1 / np.arange(3, 1003)
    counts = rng.multinomial(20, frequencies / frequencies.sum(), 800)
    X = sparse.csr_array(counts * rng.lognormal(0, 1, counts.shape))
    y = X @ rng.normal(size=1000)
    small, large = (
        AutoRegressor().fit(unit * X[:400], y[:400]).score(unit * X[400:], y[400:])
        for unit in (0.01, 100)
    )
    assert min(small, large) > 0.5  # with only standardised columns, the larger unit gives −2


def test_sparse_dummies_are_read_as_numbers_and_keep_their_column_order():
    codes = np.arange(600) % 300
    X, y = pd.get_dummies(codes, sparse=True), codes % 2
    model = SVM("linear").fit(X, y)
    expected = SVM("linear").fit(X.to_numpy(float), y).decision_function(X.to_numpy(float))
    for new in (X, X.sparse.to_dense(), X.sparse.to_dense().astype("Sparse[float]")):
        assert model.decision_function(new) == pytest.approx(expected, abs=0.01)
    with pytest.raises(ValueError, match="another order"):
        model.predict(X[X.columns[::-1]])
