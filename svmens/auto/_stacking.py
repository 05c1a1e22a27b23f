"""Stacking: the weights of a vote, fitted to scores on samples that the members did not see."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax

from svmens.auto._candidates import Candidate
from svmens.auto._task import TrainingSet

type Scores = dict[Candidate, np.ndarray]  # each of shape (outputs, samples)

_MAX_MEMBERS = 6
_WEIGHT_PENALTY = 1.5  # L2, in units of one sample's log loss
_MIN_WEIGHT_FRACTION = 0.04  # a member with less is not worth its final fit
_FALLBACK_WEIGHT = 0.01  # for the best member, if none improves on the intercept alone
_SHRINKAGE_FRACTIONS = (0, 0.1, 0.2, 0.3, 0.4, 0.5)
_MAX_SHRINKAGE_COST = 1.5  # in total log loss: about what fitting three weights gains by chance


@dataclass(frozen=True)
class Stack:
    """Σ weight·scores + intercept: log probabilities up to a shift, or a predicted value."""

    weights: dict[Candidate, float]
    intercept: np.ndarray  # (outputs,)
    loss: float  # per sample, on the samples that it was fitted to

    def combine(self, scores: Scores) -> np.ndarray:
        return self.intercept[:, None] + sum(w * scores[c] for c, w in self.weights.items())

    def get_top_candidates(self, count: int | None = None) -> list[Candidate]:
        """The candidates with a positive weight, in descending order of it."""
        used = [candidate for candidate, weight in self.weights.items() if weight > 0]
        return sorted(used, key=lambda candidate: -self.weights[candidate])[:count]


def fit_stack(scores: Scores, data: TrainingSet, penalty: float = _WEIGHT_PENALTY) -> Stack:
    """The non-negative weights and the intercepts that minimise the task's penalised loss."""
    stacked = np.array(list(scores.values()))
    # With centred scores, the best intercepts hardly depend on the weights.
    means = stacked @ data.sample_weight / len(data)
    weights, intercept, loss = data.task.fit_vote(stacked - means[:, :, None], data, penalty)
    if not weights.any():
        weights[np.argmax([data.task.evaluate(s, data) for s in stacked])] = _FALLBACK_WEIGHT
    return Stack(dict(zip(scores, weights, strict=True)), intercept - weights @ means, loss)


def select_vote(scores: Scores, data: TrainingSet, prior: Candidate | None) -> Stack:
    """A few members that are each worth their time, shrunk towards `prior` if there is one."""
    eligible = {c: scores[c] for c in scores if c != prior} or scores
    stack = select_stack(eligible, data, _MAX_MEMBERS - bool(prior))
    stack = drop_redundant_members(stack, scores, data)
    return shrink_towards(prior, stack, scores, data) if prior else stack


def select_stack(
    scores: Scores, data: TrainingSet, max_members: int, penalty: float = _WEIGHT_PENALTY
) -> Stack:
    """Refit the stack without its low-weight members, until at most `max_members` remain."""
    while True:
        stack = fit_stack(scores, data, penalty)
        min_weight = _MIN_WEIGHT_FRACTION * sum(stack.weights.values())
        count = sum(weight >= min_weight for weight in stack.weights.values())
        if count == len(scores) <= max_members:
            return stack
        # Correlated members share their weight, so those above the minimum leave one at a time.
        kept = stack.get_top_candidates(max(1, min(count, len(scores) - 1)))
        scores = {candidate: scores[candidate] for candidate in scores if candidate in kept}


def shrink_towards(prior: Candidate, stack: Stack, scores: Scores, data: TrainingSet) -> Stack:
    """Move the vote towards one member alone, as far as the validation log loss hardly objects.

    Weights that are fitted to a few dozen samples of a rare class are mostly noise.
    """
    alone = fit_stack({prior: scores[prior]}, data)
    stack_logits, prior_logits = stack.combine(scores), alone.combine(scores)

    def compute_total_loss(fraction: float) -> float:
        logits = (1 - fraction) * stack_logits + fraction * prior_logits
        return -log_softmax(logits, axis=0)[data.y, np.arange(len(data))] @ data.sample_weight

    max_loss = compute_total_loss(0) + _MAX_SHRINKAGE_COST
    fraction = max(f for f in _SHRINKAGE_FRACTIONS if compute_total_loss(f) <= max_loss)
    if not fraction:
        return stack
    weights = {c: (1 - fraction) * weight for c, weight in stack.weights.items()}
    weights[prior] = weights.get(prior, 0) + fraction * alone.weights[prior]
    intercept = (1 - fraction) * stack.intercept + fraction * alone.intercept
    return Stack(weights, intercept, compute_total_loss(fraction) / len(data))


def drop_redundant_members(stack: Stack, scores: Scores, data: TrainingSet) -> Stack:
    """Drop each kernel member that the others can replace, in ascending order of weight."""
    for candidate in reversed(stack.get_top_candidates()):
        others = {c: scores[c] for c in stack.get_top_candidates() if c != candidate}
        if candidate.kernel != "linear" and others:
            reduced = fit_stack(others, data)
            if reduced.loss < (1 + data.task.min_kernel_gain) * stack.loss:
                stack = reduced
    return replace(stack, weights={c: stack.weights[c] for c in stack.get_top_candidates()})
