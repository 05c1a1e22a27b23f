"""Diversity measures: how much the errors of an ensemble's members differ.

Every measure takes `predictions` (rows by members, as `member_predictions` returns them) and the
true labels `y`. It depends only on which member is correct on which row, so it accepts any labels
and any number of classes. The pairwise measures are those of Kuncheva and Whitaker (2003), averaged
over all pairs of members; they are NaN for a single member.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import betabinom, binom


def disagreement(predictions: ArrayLike, y: ArrayLike) -> float:
    """Return the fraction of rows on which exactly one member of a pair is correct.

    Higher is more diverse.

    Parameters
    ----------
    predictions : array of shape (rows, members)
        As `member_predictions` returns them.
    y : array of shape (rows,)
        The true labels.

    Examples
    --------
    >>> predictions = [["a", "a"], ["a", "b"], ["a", "b"], ["a", "a"]]
    >>> disagreement(predictions, ["a", "a", "b", "b"])
    0.5
    """
    _, n10, n01, _ = _compute_contingency(predictions, y)
    return _average_pairs(n10 + n01)


def double_fault(predictions: ArrayLike, y: ArrayLike) -> float:
    """Return the fraction of rows that both members of a pair misclassify. Lower is better.

    Parameters
    ----------
    predictions : array of shape (rows, members)
        As `member_predictions` returns them.
    y : array of shape (rows,)
        The true labels.

    Examples
    --------
    >>> predictions = [["a", "a"], ["a", "b"], ["a", "b"], ["a", "a"]]
    >>> double_fault(predictions, ["a", "a", "b", "b"])
    0.25
    """
    *_, n00 = _compute_contingency(predictions, y)
    return _average_pairs(n00)


def q_statistic(predictions: ArrayLike, y: ArrayLike) -> float:
    """Return Yule's Q: 1 if two members' errors coincide, 0 if independent, -1 if disjoint.

    Lower is more diverse. The formula is 0/0 when a member is always or never correct. Such a pair
    counts as 1 if both are correct on exactly the same rows, and otherwise as 0.

    Parameters
    ----------
    predictions : array of shape (rows, members)
        As `member_predictions` returns them.
    y : array of shape (rows,)
        The true labels.

    Examples
    --------
    >>> predictions = [["a", "a"], ["a", "b"], ["a", "b"], ["a", "a"]]
    >>> q_statistic(predictions, ["a", "a", "b", "b"])
    0.0
    """
    n11, n10, n01, n00 = _compute_contingency(predictions, y)
    numerator, denominator = n11 * n00 - n10 * n01, n11 * n00 + n10 * n01
    fallback = (n10 + n01 == 0).astype(float)
    return _average_pairs(np.divide(numerator, denominator, out=fallback, where=denominator > 0))


def oracle_accuracy(predictions: ArrayLike, y: ArrayLike) -> float:
    """Return the fraction of rows on which any member is correct: an upper bound for a vote.

    Parameters
    ----------
    predictions : array of shape (rows, members)
        As `member_predictions` returns them.
    y : array of shape (rows,)
        The true labels.

    Examples
    --------
    >>> predictions = [["a", "a"], ["a", "b"], ["a", "b"], ["a", "a"]]
    >>> oracle_accuracy(predictions, ["a", "a", "b", "b"])
    0.75
    """
    return float(mark_correct(predictions, y).any(axis=1).mean())


def coin_vote_accuracy(
    voters: ArrayLike, accuracy: float, correlation: float = 0.0
) -> NDArray[np.float64]:
    """Return the accuracy of a majority vote of idealised voters (Condorcet's jury theorem).

    With a correlation, the probability of a correct prediction varies between rows. It follows the
    beta distribution that gives the errors of any two voters that correlation.

    Parameters
    ----------
    voters : int or array of odd numbers
    accuracy : float from 0 to 1
    correlation : float from 0 to 1, default=0

    Examples
    --------
    >>> coin_vote_accuracy([1, 3, 11], 0.7).round(3)
    array([0.7  , 0.784, 0.922])
    """
    voters = np.asarray(voters)
    is_odd = np.all((voters > 0) & (voters % 2 == 1))
    if not (is_odd and 0 <= accuracy <= 1 and 0 <= correlation <= 1):
        raise ValueError(
            "Expected an odd number of voters, and `accuracy` and `correlation` from 0 to 1; "
            f"got voters={voters}, accuracy={accuracy} and correlation={correlation}."
        )
    if correlation == 0 or accuracy in (0, 1):
        return binom.sf(voters // 2, voters, accuracy)
    if correlation == 1:
        return np.full(voters.shape, float(accuracy))
    concentration = 1 / correlation - 1
    return betabinom.sf(
        voters // 2, voters, accuracy * concentration, (1 - accuracy) * concentration
    )


def mark_correct(predictions: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
    """Return whether each prediction is correct, as an array of shape (rows, members).

    Parameters
    ----------
    predictions : array of shape (rows, members)
        As `member_predictions` returns them.
    y : array of shape (rows,)
        The true labels.

    Examples
    --------
    >>> mark_correct([["a", "b"], ["b", "b"]], ["a", "b"]).tolist()
    [[True, False], [True, True]]
    """
    predictions, y = np.asarray(predictions, dtype=object), np.asarray(y, dtype=object)
    if predictions.ndim != 2 or y.shape != predictions.shape[:1] or not predictions.size:
        raise ValueError(
            "Expected predictions of shape (rows, members), with at least one of each, and one "
            f"label per row; got shapes {predictions.shape} and {y.shape}."
        )
    return predictions == y[:, None]


def _compute_contingency(predictions: ArrayLike, y: ArrayLike) -> list[NDArray[np.float64]]:
    """Return Kuncheva and Whitaker's N11, N10, N01 and N00 for each pair, as fractions of the rows.

    The first digit is 1 where the first member is correct, and the second where the second is.
    """
    correct = mark_correct(predictions, y).astype(float)
    outcomes = (correct, 1 - correct)
    pairs = np.triu_indices(correct.shape[1], k=1)
    return [(first.T @ second)[pairs] / len(correct) for first in outcomes for second in outcomes]


def _average_pairs(values: NDArray[np.float64]) -> float:
    return float(values.mean()) if values.size else float("nan")
