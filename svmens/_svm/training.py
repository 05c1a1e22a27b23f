"""Train members on the same samples, computing each metric and each kernel only once."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from svmens._svm.gram_matrix import BufferPool, RowBlock, get_buffer_size, iter_upper_triangle
from svmens._svm.member import Member, group_by_metric_and_kernel
from svmens._utils.parallel import map_in_threads

# Solves the members of one kernel, given that kernel's values and a buffer for its Gram matrix.
type Solver[S] = Callable[[list[Member], Iterable[RowBlock], np.ndarray], dict[Member, S]]


def train_members[S](
    members: Sequence[Member],
    features: dict[str, Any],
    solve: Solver[S],
    buffers: BufferPool,
    thread_count: int = 1,
    dtype: type = np.float64,
) -> dict[Member, S]:
    """Each member's solution. `features` is indexed by view. Kernels are evaluated in `dtype`."""

    def train_kernel(task: tuple[Iterable[RowBlock], list[Member]]) -> dict[Member, S]:
        metric_blocks, same_kernel = task
        kernel = same_kernel[0].formula
        blocks = ((i, kernel(block.astype(dtype, copy=False))) for i, block in metric_blocks)
        with buffers.acquire(get_buffer_size(features[same_kernel[0].view].shape[0])) as buffer:
            return solve(same_kernel, blocks, buffer)

    tasks = []
    for same_metric in group_by_metric_and_kernel(members):
        blocks = iter_upper_triangle(same_metric[0][0].formula, features[same_metric[0][0].view])
        # Blocks that only one kernel reads are generated lazily, and never stored.
        metric_blocks = list(blocks) if len(same_metric) > 1 else blocks
        tasks += [(metric_blocks, same_kernel) for same_kernel in same_metric]
    results = map_in_threads(train_kernel, tasks, thread_count, "Training")
    return {member: solution for result in results for member, solution in result.items()}
