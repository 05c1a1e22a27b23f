"""Size limits, and checks that enough memory is available before it is allocated."""

from collections.abc import Iterator
from math import prod
from typing import Any

from scipy import sparse

from svmens._utils.available_memory import get_available_memory
from svmens.exceptions import TableTooLarge

MAX_ROWS = 10_000_000
MAX_COLUMNS = 100_000
MAX_CLASSES = 500

_UNCHECKED_BYTES = 2**26  # querying the system takes a millisecond, too long for a small fit
_USABLE_FRACTION = 0.9  # of the available memory


def check_shape(row_count: int, column_count: int) -> None:
    if row_count > MAX_ROWS:
        raise TableTooLarge(f"{row_count:,} rows are over the limit of {MAX_ROWS:,}. Use a sample.")
    if column_count > MAX_COLUMNS:
        raise TableTooLarge(
            f"{column_count:,} columns are over the limit of {MAX_COLUMNS:,}. Keep fewer of them."
        )


def iter_blocks(
    row_count: int, values_per_row: int, values_per_block: int = 2**16, min_rows: int = 1
) -> Iterator[slice]:
    """Slices of consecutive rows, each with about `values_per_block` values."""
    step = max(min_rows, values_per_block // max(values_per_row, 1))
    return (slice(start, start + step) for start in range(0, row_count, step))


def get_values_per_row(X: Any) -> int:
    """For sizing blocks: the stored values in a row, whether X is dense or sparse."""
    return 1 + X.nnz // max(1, X.shape[0]) if sparse.issparse(X) else max(1, prod(X.shape[1:]))


def require_memory(byte_count: int, subject: str, hint: str = "Use fewer rows or columns.") -> None:
    limit_workers_by_memory(1, byte_count, 0, subject, hint)


def limit_workers_by_memory(
    requested: int, bytes_per_worker: int, shared_bytes: int, subject: str, hint: str
) -> int:
    """How many of the requested workers fit in memory. Raises TableTooLarge if none does."""
    if shared_bytes + requested * bytes_per_worker < _UNCHECKED_BYTES:
        return requested
    usable_bytes = _USABLE_FRACTION * get_available_memory()
    worker_count = int((usable_bytes - shared_bytes) // bytes_per_worker)
    if worker_count < 1:
        raise TableTooLarge(
            f"{subject} needs {(shared_bytes + bytes_per_worker) / 1e9:,.1f} GB of memory, "
            f"and {usable_bytes / 1e9:,.1f} GB can be used. {hint}"
        )
    return min(requested, worker_count)
