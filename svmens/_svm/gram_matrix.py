"""The kernel between all pairs of training samples, laid out so that LIBSVM reads it in place."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

from svmens._utils.memory import get_values_per_row
from svmens._utils.parallel import raise_if_cancelled
from svmens._utils.user_kernels import CallableKernel, PrecomputedKernel, get_tile_size
from svmens.kernels import Kernel

# An index i, and some rows of a symmetric matrix from row i and column i on.
type RowBlock = tuple[int, np.ndarray]

_BLOCK_ROWS = 64  # even, and small enough for the CPU cache
_MIN_BLOCK_VALUES = 2**14  # in fewer, the calls take longer than the arithmetic
_MAX_MAGNITUDE = 2.0**40  # of a kernel value, or of its reciprocal
_VALUE_OFFSET = 8  # bytes from the start of an svm_node to its value


def iter_upper_triangle(kernel: Kernel, features: Any) -> Iterator[RowBlock]:
    """The kernel's metric between all pairs of samples. It is symmetric, so half is computed."""
    # Each block makes one pass over the features, so wide data gets taller blocks.
    height = _BLOCK_ROWS * (1 + get_values_per_row(features) // _BLOCK_ROWS)
    min_row_pairs = _MIN_BLOCK_VALUES // (2 * features.shape[0])  # GramMatrix stores rows in pairs
    height = max(height, 2 * min_row_pairs)
    if isinstance(kernel.metric, CallableKernel):
        height = get_tile_size(features)
    for start in range(0, features.shape[0], height):
        raise_if_cancelled()
        rows, columns = features[start : start + height], features[start:]
        if isinstance(kernel.metric, PrecomputedKernel):  # read the user's matrix along its rows
            yield start, kernel.prepare(columns)(rows).T
        else:
            yield start, kernel.prepare(rows)(columns)


class BufferPool:
    """Reusable, thread-safe buffers. Page faults on new ones would take a fifth of a fit."""

    def __init__(self) -> None:
        self._free: list[np.ndarray] = []

    @contextmanager
    def acquire(self, size: int) -> Generator[np.ndarray]:
        buffer = np.empty(0)
        with suppress(IndexError):
            buffer = self._free.pop()
        if len(buffer) < size:
            del buffer  # first, so that the two never exist together
            buffer = np.empty(size)
        yield buffer[:size]
        self._free.append(buffer)

    def __reduce__(self) -> tuple:
        return BufferPool, ()  # another process gets an empty pool


class GramMatrix(NamedTuple):
    """An n by n kernel matrix, which serves every pair of classes and every C.

    To LIBSVM a row is an array of 16-byte nodes (index, value): its serial number, then its n
    kernel values. Training never reads the indices, so their bytes hold a second row's values.
    """

    nodes: np.ndarray  # (pairs of rows, n + 1, 2); keeps the memory alive
    row_addresses: np.ndarray
    scale: float  # the stored values are K / scale


def get_buffer_size(sample_count: int) -> int:
    return (sample_count + sample_count % 2) * (sample_count + 1)


def build_gram_matrix(n: int, blocks: Iterable[RowBlock], buffer: np.ndarray) -> GramMatrix:
    """Write the blocks and their transposes into `buffer`, of `get_buffer_size(n)` floats."""
    nodes = buffer.reshape(-1, n + 1, 2)
    nodes[:, 0] = np.arange(1, 2 * len(nodes) + 1).reshape(-1, 2)
    values = nodes[:, 1:]
    for start, block in blocks:
        _write_block(values, start, np.ascontiguousarray(block))

    indices = np.arange(n)
    diagonal = indices // 2, indices, indices % 2
    # LIBSVM's cache is float32. K/s with C·s is the same problem, and does not overflow.
    largest, scale = np.abs(values[diagonal]).max(), 1.0
    if largest > _MAX_MAGNITUDE or 0 < largest < 1 / _MAX_MAGNITUDE:
        scale = 2.0 ** np.floor(np.log2(largest))
        values[:, :, 0] /= scale
        values[: n // 2, :, 1] /= scale
    # LIBSVM reads the diagonal as float64, where one BLAS's last bit would change every iteration.
    values[diagonal] = values[diagonal].astype(np.float32)

    offsets = (indices // 2) * nodes.strides[0] + (indices % 2) * nodes.strides[2]
    return GramMatrix(nodes, (nodes.ctypes.data + offsets - _VALUE_OFFSET).astype(np.uintp), scale)


def _write_block(values: np.ndarray, start: int, block: np.ndarray) -> None:
    n, stop = values.shape[1], start + len(block)
    for parity in (0, 1):
        rows = block[parity::2]
        values[start // 2 : start // 2 + len(rows), start:, parity] = rows
    # Two adjacent columns become a pair of rows. As one complex number, they move in one step.
    columns = block[:, len(block) : block.shape[1] - n % 2].view(np.result_type(block, 1j))
    values.view(complex)[stop // 2 : n // 2, start:stop, 0] = columns.T
    if n % 2:
        values[-1, start:stop, 0] = block[:, -1]
