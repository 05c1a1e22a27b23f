"""The colours, layout and labels that all figures share."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

# Okabe and Ito's palette, which readers with any common colour blindness can distinguish.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#F0E442")
COLORS = {
    "vote": "#000000",
    "member": PALETTE[0],
    "highlight": PALETTE[1],
    "baseline": "#777777",
    "linear": PALETTE[5],
    "poly": PALETTE[3],
    "rbf": PALETTE[2],
    "erbf": PALETTE[4],
    "laplacian": PALETTE[0],
}
PAGE_WIDTH = 9.6  # inches


def use_style() -> None:
    """Set Matplotlib's `rcParams` to the course's style, for all later figures.

    Examples
    --------
    >>> use_style()
    """
    plt.rcParams.update(
        {
            "figure.figsize": (6.4, 3.6),
            "figure.dpi": 100,
            "figure.constrained_layout.use": True,
            "font.size": 10,
            "axes.titlesize": 10.5,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": "#555555",
            "axes.axisbelow": True,
            "axes.prop_cycle": plt.cycler(color=PALETTE),
            "grid.color": "#E6E6E6",
            "image.cmap": "cividis",
            "legend.frameon": False,
            "legend.fontsize": 9,
            "lines.markersize": 5,
            "xtick.labelsize": 9,
            "ytick.labelsize": 9,
        }
    )


def literal(text: object) -> str:
    """Escape the dollar signs in `text`, which Matplotlib would parse as mathtext delimiters.

    Parameters
    ----------
    text : any value

    Examples
    --------
    >>> len(literal("$5"))  # a backslash before the dollar sign
    3
    """
    return str(text).replace("$", r"\$")


def create_axes(size: tuple[float, float] | None = None) -> Axes:
    """New axes whose figure makes room for long labels and a side legend, whatever the style."""
    # A constrained layout would conflict with a user's own call of `tight_layout`.
    layout = "constrained" if plt.rcParams["figure.constrained_layout.use"] else "tight"
    return plt.subplots(figsize=size, layout=layout)[1]


def panels(count: int, columns: int = 4, height: float = 2.7) -> list[Axes]:
    """Create a page-wide figure of `count` axes with shared scales, `height` inches per row.

    Parameters
    ----------
    count : int
    columns : int, default=4
    height : float, default=2.7

    Examples
    --------
    >>> left, right = panels(2)
    """
    columns = min(columns, count)
    row_count = ceil(count / columns)
    _, grid = plt.subplots(
        row_count,
        columns,
        figsize=(PAGE_WIDTH, height * row_count),
        sharex=True,
        sharey=True,
        squeeze=False,
        layout="constrained",
    )
    for unused_ax in grid.flat[count:]:
        unused_ax.remove()
    return list(grid.flat[:count])


def label_once(axes: Sequence[Axes]) -> None:
    """Replace the legends of `axes` by one figure legend, and label only the outer shared axes.

    Parameters
    ----------
    axes : list of Axes

    Examples
    --------
    >>> label_once(panels(2))
    """
    legends = [legend for ax in axes if (legend := ax.get_legend())]
    if legends:
        longest = max(legends, key=lambda legend: len(legend.get_texts()))
        labels = [text.get_text() for text in longest.get_texts()]
        handles = [handle for handle in longest.legend_handles if handle]
        axes[0].figure.legend(handles, labels, loc="outside upper center", ncols=6)
    for legend in legends:
        legend.remove()
    for ax in axes:
        if len(ax.get_shared_y_axes().get_siblings(ax)) > 1:
            ax.label_outer()
        elif len(ax.get_shared_x_axes().get_siblings(ax)) > 1:
            ax.tick_params(labelbottom=True)


def get_voter_labels(model: Any) -> list[str]:
    """Return the escaped name of each member of `model`, followed by "vote"."""
    return [*(literal(member.name) for member in model.members_), "vote"]


def add_side_legend(ax: Axes, handles: Sequence[Any], labels: list[str], title: str = "") -> None:
    # Pass the labels explicitly: Matplotlib skips an artist whose own label starts with "_".
    ax.legend(handles, labels, title=title, loc="upper left", bbox_to_anchor=(1, 1))
