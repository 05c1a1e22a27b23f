"""An estimator's input handling: what it learns about X in `fit`, and applies to new samples."""

from typing import Any, Protocol

import numpy as np
from sklearn.utils import Tags

from svmens._preprocessing.encoder import ColumnEncoder
from svmens._svm.kernel_inputs import fit_precomputed_input, fit_raw_input
from svmens._svm.table_input import fit_table_input
from svmens._utils.arguments import KernelSpec
from svmens._utils.samples import is_table


class InputHandler(Protocol):
    """One kind of input: a table, a sparse matrix, a kernel's own objects or a Gram matrix."""

    @property
    def encoder(self) -> ColumnEncoder | None:
        """The schema and the categories, if the input is a dense table."""

    def encode(self, estimator: Any, X: Any) -> Any:
        """Validate new samples against `estimator`'s training columns, and encode them."""

    def fit_transforms(self, X: Any, scale: str | None) -> tuple[Any, dict]:
        """The scaler, if X has features; by view, a function from X to a kernel's input."""


def fit_input(
    estimator: Any,
    X: Any,
    kernels: list[KernelSpec],
    scale: str | None = "auto",
    adds_linear: bool = False,
    gram_dimensions: tuple[int, ...] = (2,),
) -> tuple[InputHandler, Any, list[KernelSpec]]:
    """The input handling that suits the kernels, the encoded X, and the kernels to train.

    Callable kernels receive the user's values if `scale` is "auto", or if it is None and X is no
    table. With `adds_linear`, a table is encoded even if no kernel in `kernels` is built in.
    """
    for name in ("n_features_in_", "feature_names_in_"):  # of an earlier fit
        vars(estimator).pop(name, None)
    if "precomputed" in kernels:
        if len(kernels) > 1 or scale not in ("auto", None):
            raise ValueError('"precomputed" cannot be combined with other kernels, or with scale.')
        return fit_precomputed_input(estimator, X, gram_dimensions)
    if any(map(callable, kernels)) and (scale == "auto" or (scale is None and not is_table(X))):
        return *fit_raw_input(estimator, X, kernels, adds_linear), kernels
    return *fit_table_input(estimator, X), kernels


def set_input_tags(tags: Tags, kernels: Any = None) -> Tags:
    """`kernels` is the estimator's parameter: one kernel, or a list of them."""
    kernels = kernels if isinstance(kernels, list | tuple | np.ndarray) else [kernels]
    tags.input_tags.pairwise = "precomputed" in list(kernels)
    tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
    return tags
