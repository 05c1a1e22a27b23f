"""What the automatic estimators share: input handling, and the attributes of their vote."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from svmens._svm.inputs import InputHandler, fit_input, set_input_tags
from svmens._svm.member import describe_members
from svmens._svm.prediction import BLOCK_ROWS, map_blocks
from svmens._svm.sparse_input import MAX_DENSIFIED_COLUMNS
from svmens._svm.table_input import fit_table_input
from svmens._utils.arguments import get_kernel_name, to_kernel_list
from svmens.auto._vote import Vote, VoteSettings

# Each prediction task rebuilds every shard's predictor, so it needs many samples.
_MIN_PARTITIONED_BLOCK_ROWS = 16_384
_BLOCK_ROWS_PER_PARTITION = 256


class AutoMixin:
    n_jobs: int | None
    random_state: int | np.random.RandomState | None
    kernels: Any
    _input: InputHandler

    def cell_of(self, X: Any) -> np.ndarray:
        """The index of each sample's partition (cell); 0 for all if the table has none.

        Parameters
        ----------
        X : table with the training columns
        """
        return self._map_blocks(X, lambda block: self._vote.assign_partitions(block))

    def race_summary(self) -> pd.DataFrame:
        """The candidate screening: each one's fraction of the weight after one fold, and finally.

        Examples
        --------
        >>> from svmens import AutoEnsemble, load_dataset
        >>> list(AutoEnsemble().fit(*load_dataset("bupa")).race_summary())
        ['view', 'kernel', 'gamma', 'C', 'loss', 'first_weight', 'finalist', 'weight']
        """
        check_is_fitted(self)
        selection = self._vote.selection
        first, final = selection.screening.weights, selection.stack.weights
        candidates = list(dict.fromkeys([*first, *selection.shortlist]))
        return pd.DataFrame(candidates).assign(
            kernel=[get_kernel_name(c.kernel) for c in candidates],
            first_weight=[first.get(c, np.nan) / sum(first.values()) for c in candidates],
            finalist=[c in selection.shortlist for c in candidates],
            weight=[final.get(c, 0) / sum(final.values()) for c in candidates],
        )

    def _fit_input(self, X: Any) -> tuple[Any, VoteSettings]:
        """The encoded X, and the settings with which to fit a vote to it."""
        if self.kernels is None:
            # A table has more candidates than a sparse matrix.
            densify = sparse.issparse(X) and X.shape[-1] <= MAX_DENSIFIED_COLUMNS
            self._input, X = fit_table_input(self, X, densify)
            kernels = []
        else:
            self._input, X, kernels = fit_input(
                self, X, to_kernel_list(self.kernels), gram_dimensions=(2, 3)
            )
        seed = check_random_state(self.random_state).randint(2**31)
        return X, VoteSettings(self._input, kernels, seed, self.n_jobs)

    def _store_vote(self, vote: Vote) -> None:
        self._vote, selection = vote, vote.selection
        weights = np.array([selection.stack.weights[c] for c in selection.members])
        self.members_ = list(selection.members.values())
        self.weights_ = weights / weights.sum()
        self.n_cells_ = 1 if selection.partitions is None else len(selection.partitions)

    def _map_blocks(self, X: Any, function: Callable[[Any], np.ndarray]) -> np.ndarray:
        check_is_fitted(self, "members_")
        max_rows = BLOCK_ROWS
        if self.n_cells_ > 1:
            max_rows = max(_MIN_PARTITIONED_BLOCK_ROWS, _BLOCK_ROWS_PER_PARTITION * self.n_cells_)
        scores_per_row = len(self.members_) * len(self._vote.selection.stack.intercept)
        X = self._input.encode(self, X)
        return map_blocks(function, X, scores_per_row, self.n_jobs, max_rows)

    def __sklearn_tags__(self) -> Tags:
        return set_input_tags(super().__sklearn_tags__(), self.kernels)  # ty: ignore[missing-attribute]

    def _describe_weighted_members(self) -> pd.DataFrame:
        table = describe_members(self.members_)
        table.insert(1, "view", [member.view for member in self.members_])
        table.insert(2, "loss", [member.loss for member in self.members_])
        return table.assign(weight=self.weights_)
