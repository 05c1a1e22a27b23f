"""Paired differences between estimators."""

import pandas as pd
from matplotlib.axes import Axes

from svmens.plots.style import COLORS, create_axes, literal

_SIGNIFICANCE_LEVEL = 0.05


def plot_differences(differences: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw each pair's mean difference with its interval and its Holm-adjusted p-value.

    Parameters
    ----------
    differences : DataFrame
        The attribute of that name in the result of `svmens.experiments.compare`.
    ax : Axes, optional

    Examples
    --------
    >>> values = {"mean": 0.03, "low": 0.01, "high": 0.05, "p_holm": 0.02}
    >>> ax = plot_differences(pd.DataFrame(values, index=[("rbf", "linear")]))
    """
    ax = ax or create_axes((7, 1 + 0.4 * len(differences)))
    for index, (_, pair) in enumerate(differences.iterrows()):
        color = COLORS["highlight" if pair["p_holm"] < _SIGNIFICANCE_LEVEL else "member"]
        ax.plot([pair["low"], pair["high"]], [index, index], color=color)
        ax.plot(pair["mean"], index, "o", color=color)
        label = "Holm p < 0.001" if pair["p_holm"] < 0.001 else f"Holm p = {pair['p_holm']:.2g}"
        ax.text(1.02, index, label, transform=ax.get_yaxis_transform(), va="center")
    ax.axvline(0, color=COLORS["baseline"], linestyle="dashed")
    names = [literal(f"{first} − {second}") for first, second in differences.index]
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="difference in score, with its 95% interval", ylim=(len(names) - 0.5, -0.5))
    return ax
