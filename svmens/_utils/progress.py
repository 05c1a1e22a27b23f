"""Track the progress of a step, and show it once the step proves slow."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager

from svmens._utils.progress_bar import open_bar

DELAY_SECONDS = 2.0

_bar_lock = threading.Lock()  # held by the outermost step, so that bars do not nest


@contextmanager
def track_progress(label: str | None, total: int) -> Generator[Callable[[int], None]]:
    """Yield a function to call with the number of steps done. The bar is erased at the end."""
    if label is None or not _bar_lock.acquire(blocking=False):
        yield lambda done: None
        return
    started = time.monotonic()
    bar = None

    def report_progress(done: int) -> None:
        nonlocal bar
        if time.monotonic() - started >= DELAY_SECONDS:
            bar = open_bar(label, total, done) if bar is None else bar
            bar.update(done - bar.n)

    try:
        yield report_progress
    finally:
        _bar_lock.release()
        if bar is not None:
            bar.close()
