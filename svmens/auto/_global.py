"""The fit for a table small enough that one Gram matrix holds all of its samples."""

import numpy as np

from svmens._utils.grouping import group_by
from svmens.auto._candidates import Candidate
from svmens.auto._selection import (
    SCREENING_FOLDS,
    FitContext,
    Selection,
    cross_validate_shortlist,
    ignore_single_fold_strata,
)
from svmens.auto._stacking import (
    Scores,
    fit_stack,
    select_vote,
)
from svmens.auto._task import TrainingSet
from svmens.validation import assign_folds

_MAX_SCREENING_SAMPLES = 1500  # the cost is at least quadratic, and more hardly change the weights
_MAX_SUM_LOSS_RATIO = 0.9  # a sum hides which kernel matters, so a small gain is not worth it


def fit_global(
    candidates: list[Candidate],
    primal_candidates: list[Candidate],
    data: TrainingSet,
    groups: np.ndarray,
    context: FitContext,
    max_samples: int = _MAX_SCREENING_SAMPLES,
    one_per_kernel: bool = False,
    prior: Candidate | None = None,
    sums: list[Candidate] | None = None,
) -> tuple[Selection, Scores, TrainingSet]:
    """Screen the candidates, weight the shortlist, and train those with weight on all samples.

    With `one_per_kernel`, each kernel keeps only its best C. The vote is shrunk towards `prior`.
    The best of `sums` joins if it is clearly useful, as it is where kernels complement each other.
    Also returns the out-of-fold scores, and the samples that they are for.
    """
    if prior:
        candidates = [*candidates, prior]
    if len(data) > max_samples:  # on fewer, the basis expansions add more time than accuracy
        candidates = list(dict.fromkeys(candidates + primal_candidates))
    subsample, indices = data.subsample(max_samples, context.rng)
    folds = assign_folds(
        data.task.refine_strata(subsample), groups[indices], SCREENING_FOLDS, context.rng
    )
    scores, screening = cross_validate_shortlist(candidates, subsample, folds, context, prior)
    validation = ignore_single_fold_strata(subsample, folds)
    eligible = _keep_best_per_kernel(scores, validation) if one_per_kernel else scores
    stack = select_vote(eligible, validation, prior)
    if sums and len(stack.weights) > 1:
        sum_scores, _ = cross_validate_shortlist(sums, subsample, folds, context, None)
        best_sum = _keep_best_per_kernel(sum_scores, validation)
        with_sum = select_vote(eligible | best_sum, validation, None)
        if with_sum.loss < _MAX_SUM_LOSS_RATIO * stack.loss:
            stack, scores = with_sum, scores | best_sum

    member_groups = context.fit_member_groups(stack.weights, data)
    members = {c: member for group in member_groups for c, member in group.members.items()}
    trained = context.train_member_groups(member_groups, data)
    return Selection(screening, list(scores), stack, members, trained), scores, subsample


def _keep_best_per_kernel(scores: Scores, data: TrainingSet) -> Scores:
    losses = {c: fit_stack({c: scores[c]}, data).loss for c in scores}
    by_kernel = group_by(scores, lambda candidate: candidate.kernel).values()
    return {c: scores[c] for c in (min(same, key=losses.__getitem__) for same in by_kernel)}
