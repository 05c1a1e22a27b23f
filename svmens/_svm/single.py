"""One SVM, with the attributes of scikit-learn's SVC."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from svmens._svm.coefficients import align_with_columns, convert_to_svc_layout, name_features
from svmens._svm.defaults import Features
from svmens._svm.exact import ExactEnsemble
from svmens._svm.member import Member
from svmens._utils.arguments import ClassWeight, KernelSpec


class SVM(ExactEnsemble):
    """One support vector machine.

    Parameters
    ----------
    kernel : name or function, as for `gram`, or "precomputed", default="rbf"
    p : float, optional
        Poly's degree (default 3), or the others' width (default: from the samples' distances).
    C : float, default=1
        The penalty for a sample inside the margin or on the wrong side of it.
    scale, normalize_poly, class_weight : as in `HeterogeneousEnsemble`

    Attributes
    ----------
    classes_ : array of the labels, sorted
    support_ : indices of the support vectors among the training samples, ascending
    support_vectors_, dual_coef_, intercept_, coef_, n_support_, n_iter_ : as in `SVC`
        They refer to the scaled columns of `get_feature_names_out`. Only a linear SVM has `coef_`.

    Examples
    --------
    >>> model = SVM("linear", C=10, scale=None).fit([[0], [1], [3], [4]], list("aabb"))
    >>> model.support_, model.coef_.round(2), model.intercept_.round(2)
    (array([1, 2]), array([[1.]]), array([-2.]))
    """

    n_jobs = 1  # there is one member to train

    def __init__(
        self,
        kernel: KernelSpec = "rbf",
        p: float | None = None,
        C: float = 1,
        *,
        scale: str | None = "auto",
        normalize_poly: bool = True,
        class_weight: ClassWeight = None,
    ) -> None:
        self.kernel = kernel
        self.p = p
        self.C = C
        self.scale = scale
        self.normalize_poly = normalize_poly
        self.class_weight = class_weight

    @property
    def predict_proba(self) -> Any:
        raise AttributeError(
            "SVM has no predict_proba, since decision values are not probabilities. Use "
            "sklearn.calibration.CalibratedClassifierCV(SVM(), ensemble=False), or AutoEnsemble."
        )

    @property
    def coef_(self) -> np.ndarray:
        if self.members_[0].kernel != "linear":
            raise AttributeError('coef_ exists only for kernel="linear".')
        return self._coefficients.compute_primal(self.support_vectors_)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """A name for each entry of `coef_`: the input columns, with one per category for text."""
        check_is_fitted(self, "n_features_in_", msg="This %(name)s was not fitted on a table.")
        return name_features(self, self._input.encoder, input_features)

    def _get_kernels(self) -> Any:
        return [self.kernel]

    def _list_members(self, kernels: list[KernelSpec]) -> list[Member]:
        return [Member(kernel, self.p, self.C) for kernel in kernels]

    def _compute_class_scores(self, X: Any) -> np.ndarray:
        (scores,) = self._compute_member_scores(X)
        # With two classes the scores are f and −f, and `decision_function` is their difference.
        return scores / 2 if len(self.classes_) == 2 else scores

    def _store_coefficients(
        self, solutions: dict, features: Features, scaler: Any, order: np.ndarray
    ) -> None:
        (solution,), (X,) = solutions.values(), features.values()
        ascending = np.argsort(order[solution.support])
        self._coefficients = layout = convert_to_svc_layout(solution, self._class_order, ascending)
        self.dual_coef_, self.intercept_ = layout.compute_dual(), layout.intercepts
        self.n_support_ = np.bincount(layout.vector_classes).astype(np.int32)
        self.n_iter_ = layout.iteration_counts
        vectors = X[solution.support[ascending]]
        self.support_vectors_ = align_with_columns(self, self._input.encoder, vectors, scaler)
