"""Group items by a key."""

from collections.abc import Callable, Iterable


def group_by[T, Key](items: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    """The items for each result of `key`, in the order of their first occurrence."""
    groups: dict[Key, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
