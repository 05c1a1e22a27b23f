from itertools import combinations, count, pairwise

import numpy as np

from svmens.diversity import coin_vote_accuracy


def make_voter_count_search(voter_counts):
    def find_voter_count(accuracy, goal):
        return next(
            (m for m in voter_counts if coin_vote_accuracy(m, accuracy) >= goal), voter_counts[-1]
        )

    return find_voter_count


def count_double_faults(correct, i, j):
    return (~correct[:, [i, j]]).all(axis=1).sum()


def select_pair_greedily(correct):
    best = np.argmax(correct.mean(axis=0))
    others = set(range(correct.shape[1])) - {best}
    return best, min(others, key=lambda other: count_double_faults(correct, best, other))


def make_pair_search(list_pairs):
    return lambda correct: min(
        list_pairs(correct.shape[1]), key=lambda pair: count_double_faults(correct, *pair)
    )


WRONG_ANSWERS = {
    "voters_needed": [
        (make_voter_count_search(range(1, 100, 2)), "Your search stops too early"),
        (make_voter_count_search(range(1, 1000, 2)), "Your search stops too early"),
        (make_voter_count_search(range(1, 10000, 2)), "Your search stops too early"),
        (make_voter_count_search(range(3, 20000, 2)), "start from 1"),
        (
            lambda accuracy, goal: next(
                m for m in count(1) if coin_vote_accuracy(m, accuracy) >= goal
            ),
            "odd",
        ),
        (
            lambda accuracy, goal: next(
                m for m in count(1, 2) if coin_vote_accuracy(accuracy, m) >= goal
            ),
            "first",
        ),
    ],
    "worse_than_best": [
        (lambda n: np.tile([True, False, False], (n, 1)), None),
        (lambda n: np.arange(n)[:, None] != np.arange(3), None),
        (lambda n: np.arange(n)[:, None] >= [0, n // 2, n // 2], None),
    ],
    "best_partners": [
        (select_pair_greedily, "need not be in the best pair"),
        (make_pair_search(lambda m: [(i, i + 1) for i in range(m - 1)]), "The best two need not"),
        (lambda correct: correct[:, :2], None),
        (
            lambda correct: max(
                combinations(range(correct.shape[1]), 2),
                key=lambda pair: (~correct[:, pair]).all(1).sum(),
            ),
            "lowest",
        ),
        (
            lambda correct: min(
                combinations(range(correct.shape[1]), 2),
                key=lambda pair: (~correct[:, pair]).any(1).sum(),
            ),
            "both",
        ),
        (
            lambda correct: min(
                combinations(range(correct.shape[1]), 2),
                key=lambda pair: correct[:, pair].all(1).sum(),
            ),
            "both are False",
        ),
        (
            lambda correct: min(
                pairwise(range(correct.shape[1])), key=lambda pair: (~correct[:, pair]).all(1).sum()
            ),
            "adjacent",
        ),
        (
            lambda correct: min(
                combinations(range(len(correct)), 2),
                key=lambda pair: (~correct[pair, :]).all(0).sum(),
            ),
            "columns",
        ),
    ],
}

CORRECT_ANSWERS = {
    "worse_than_best": [lambda n: [[1, 0, 0]] * 4 + [[1, 1, 1]] * (n - 4)],
    "best_partners": [
        make_pair_search(lambda m: [[j, i] for i, j in combinations(range(m), 2)][::-1]),
        lambda correct: set(make_pair_search(lambda m: combinations(range(m), 2))(correct)),
    ],
}

HARMLESS = {
    "worse_than_best": {
        "n // 3 -> 3": "any number of double faults below half is valid",
        "n // 3 -> n // 4": "any number of double faults below half is valid",
    },
    "best_partners": {
        "(~is_correct[:, pair]).all(axis=1).sum() -> (~is_correct[:, pair]).all(axis=1).mean()": (
            "fractions have the same order as counts"
        ),
        "i + 1 -> 1": "a member paired with itself has no fewer double faults than with member 0",
    },
}
