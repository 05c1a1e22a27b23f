"""Ask the operating system how much memory this process can allocate."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_CGROUP_ROOT = Path("/sys/fs/cgroup")
_PROCESS_CGROUPS = Path("/proc/self/cgroup")


def get_available_memory() -> int:
    """Bytes that this process can allocate, given the machine, its cgroups and RLIMIT_AS."""
    available = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        import resource

        available += _iter_cgroup_headroom()
        limit = resource.getrlimit(resource.RLIMIT_AS)[0]
        if limit != resource.RLIM_INFINITY:
            available.append(limit - psutil.Process().memory_info().vms)
    return max(0, min(available))


def _iter_cgroup_headroom() -> Iterator[int]:
    """Bytes left under each cgroup (v2) that contains this process."""
    lines = _PROCESS_CGROUPS.read_text().splitlines() if _PROCESS_CGROUPS.exists() else []
    for leaf in (Path(line.removeprefix("0::/")) for line in lines if line.startswith("0::/")):
        for directory in (_CGROUP_ROOT / group for group in (leaf, *leaf.parents)):
            with suppress(OSError, ValueError):  # no such group here, or a limit of "max"
                stat = dict(map(str.split, (directory / "memory.stat").read_text().splitlines()))
                # The kernel evicts the page cache, even recently used pages, before it kills.
                cached = int(stat["active_file"]) + int(stat["inactive_file"])
                limit = int((directory / "memory.max").read_text())
                yield limit - int((directory / "memory.current").read_text()) + cached
