"""Draw a progress bar in a terminal or an interactive notebook, and nowhere else."""

import sys

from tqdm import tqdm


def open_bar(label: str, total: int, done: int) -> tqdm:
    options = {
        "desc": label,
        "total": total,
        "initial": done,
        "leave": False,
        "miniters": 0,
        "smoothing": 0,
    }
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    # Interactive front ends allow stdin; nbclient and nbval do not.
    if getattr(getattr(shell, "kernel", None), "_allow_stdin", False):
        return tqdm(file=_Display(), ncols=80, **options)
    return tqdm(disable=None, **options)  # None: only if stderr is a terminal


class _Display:
    """A line in a notebook that tqdm rewrites and finally empties.

    tqdm's own notebook bar is a widget, whose first state stays in the saved file.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        from IPython.display import display

        self._handle = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        self._handle.update({"text/plain": text.strip()} if text.strip() else {}, raw=True)

    def flush(self) -> None:
        pass
