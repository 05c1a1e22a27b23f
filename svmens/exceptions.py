"""The warnings and the error that callers may want to filter or catch."""

__all__ = ["ColumnWarning", "GroupWarning", "OutlierWarning", "TableTooLarge", "UnseenValueWarning"]


class ColumnWarning(UserWarning):
    """A column, or some of its values, is ignored or may not be parsed as intended."""


class UnseenValueWarning(ColumnWarning):
    """New rows hold a category that training did not."""


class GroupWarning(UserWarning):
    """Some samples are cross-validated without their groups."""


class OutlierWarning(UserWarning):
    """Outliers of a numeric target are clipped for training."""


class TableTooLarge(MemoryError, ValueError):
    """The input exceeds a size limit or the available memory. It is raised before allocating."""
