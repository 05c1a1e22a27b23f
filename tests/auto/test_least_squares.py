"""The squared losses, against scikit-learn's solvers of the same problems."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from svmens import gram
from svmens._svm.member import Member
from svmens.auto._candidates import LEAST_SQUARES, SQUARED_HINGE
from svmens.auto._cholesky import solve_in_place
from svmens.auto._least_squares import solve_dual, solve_primal
from svmens.auto._low_rank import select_centers, solve_low_rank
from svmens.auto._task import Classification, TrainingSet


@pytest.fixture
def data():
    y = np.repeat([0, 1, 2], [60, 40, 20])
    X = np.random.default_rng(0).normal(size=(120, 3)) + 2 * np.eye(3)[y]
    return TrainingSet(X, y, y, np.array([1.0, 2.0, 3.0]), Classification(3))


def build_linear_member(C, loss):
    return Member("linear", None, C, loss=loss)


def test_the_dual_is_kernel_ridge_regression_with_a_constant(data):
    K = gram("rbf", data.X, p=1)
    solution = solve_dual([(0, K)], data, 4, np.empty(K.size))
    mean = np.average(data.targets, axis=0, weights=data.sample_weight)
    oracle = KernelRidge(alpha=1 / 4, kernel="precomputed")
    oracle.fit(K + 1, data.targets - mean, sample_weight=data.sample_weight)
    assert pytest.approx(oracle.predict(K + 1) + mean) == solution.compute_decision_values(K).T


def test_the_primal_is_ridge_regression(data):
    (solution,) = solve_primal(data.X.copy(), data, [build_linear_member(0.5, LEAST_SQUARES)])
    oracle = Ridge(alpha=2).fit(data.X, data.targets, sample_weight=data.sample_weight)
    assert pytest.approx(oracle.predict(data.X)) == solution.compute_decision_values(data.X).T


def test_with_the_hinge_the_primal_is_the_squared_hinge_svm(data):
    members = [build_linear_member(9, LEAST_SQUARES), build_linear_member(0.5, SQUARED_HINGE)]
    _, solution = solve_primal(data.X.copy(), data, members)
    oracle = LinearSVC(C=0.25, intercept_scaling=100, tol=1e-8, dual=False)
    oracle.fit(data.X, data.y, sample_weight=data.sample_weight)
    expected = oracle.decision_function(data.X)
    assert pytest.approx(expected, abs=0.05) == solution.compute_decision_values(data.X).T


@pytest.mark.parametrize("kernel", ["rbf", "laplacian"])
def test_a_smooth_member_loses_little_by_its_low_rank(kernel):
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [600, 300])
    X, new = rng.normal(size=(900, 4)) + y[:, None], rng.normal(size=(200, 4))
    data = TrainingSet(X, y, y, np.array([1.0, 3.0]), Classification(2))
    centers = select_centers(X)
    low_rank = solve_low_rank(Member(kernel, 3, 0.3), X, centers, data)
    exact = solve_dual([(0, gram(kernel, X, p=3))], data, 0.3, np.empty(900**2))
    K = gram(kernel, X, new, p=3)
    assert len(centers) <= len(X) / 5
    assert low_rank.compute_decision_values(K[centers]) == pytest.approx(
        exact.compute_decision_values(K), abs=0.1
    )


def test_duplicate_centers_are_solvable():
    y = np.repeat([0, 1], 200)
    data = TrainingSet(y[:, None] * 1.0, y, y, np.ones(2), Classification(2))
    centers = select_centers(data.X)
    solution = solve_low_rank(Member("rbf", 1, 3), data.X, centers, data)
    values = solution.compute_decision_values(gram("rbf", data.X[centers], [[0], [1]], p=1))
    assert values[0] == pytest.approx([1, -1], abs=0.01)


def test_solve_in_place_reads_only_the_upper_triangle_and_overwrites_it():
    rng = np.random.default_rng(0)
    factor, right_side = rng.normal(size=(30, 40)), rng.normal(size=(30, 2))
    matrix = factor @ factor.T
    scratch = np.where(np.tri(30, k=-1), np.nan, matrix)
    assert solve_in_place(scratch, right_side) == pytest.approx(np.linalg.solve(matrix, right_side))
    assert np.triu(scratch) == pytest.approx(np.linalg.cholesky(matrix).T)


def test_solve_in_place_rejects_an_indefinite_matrix():
    with pytest.raises(np.linalg.LinAlgError, match="not positive definite"):
        solve_in_place(np.array([[1.0, 2.0], [2.0, 1.0]]), np.ones(2))
