"""Read a training table with its time as a feature, and with its group excluded."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from svmens._analysis.leakage import is_confounded
from svmens._analysis.structure import find_time, measure_subject, resolve_column_name
from svmens._analysis.tasks import create_task
from svmens._utils.diagnostics import InputError, NoFeatureError, NonNumericError, Option
from svmens.tables import Table, load_example, load_table
from svmens.tables.formats import PathLike, read_fields
from svmens.tables.names import find_name

_GROUP_REASON = "it is the group"
_CONFOUNDED_REASON = t"it mostly determines the class; use it with {Option('keep')}"


@dataclass(frozen=True)
class TableLoader:
    """The reader's arguments, and the user's group and time. The default `path` is Haberman's."""

    path: PathLike | None
    keep: list
    drop: list
    group: str | None
    time: str | None
    column_options: dict[str, Any]  # target, task and missing
    file_options: dict[str, Any]

    def load(self) -> Table:
        """The time is a feature unless it is in `drop`; the group only if it is in `keep`."""
        try:
            table = self._read()
        except NoFeatureError:
            if (table := self._read_series()) is None:
                raise
        except NonNumericError as error:
            if (table := self._read_with_subject(error.column)) is None:
                raise
        time = find_time(table, self.time)
        if time is None or _is_requested(name := str(time.name), self.keep):
            return table
        if name not in table.X and not _is_requested(name, self.drop):
            may_be_confounded = self.time is None and table.task == "classes"
            if may_be_confounded and is_confounded(table.y.to_numpy(), time):
                return replace(table, excluded=table.excluded | {name: _CONFOUNDED_REASON})
            with suppress(InputError):  # with an invalid date, the column stays excluded
                table = self._read(name)
        if name in table.X and table.X[name].dtype != float and table.X.shape[1] > 1:
            return replace(self, drop=[*self.drop, name]).load()  # it was read as text
        return table

    def _read_series(self) -> Table | None:
        """The table, if its only feature is a date, which the reader excludes by default."""
        with suppress(InputError):
            if self.path is not None:
                names = read_fields(self.path, [], **self.file_options).names
                time = find_time(self._read(*names), self.time)
                return None if time is None else self._read(str(time.name))
        return None

    def _read_with_subject(self, name: str) -> Table | None:
        """The table, if the column `name` identifies subjects: there, 136A is no typing error."""
        with suppress(InputError):
            table = replace(self, drop=[*self.drop, name])._read()
            # As numbers, since a measurement with values such as "<1.0" would pass as text.
            numbers = pd.to_numeric(table.unused[name].astype(object), errors="coerce")
            if measure_subject(table, create_task(table), {name: numbers}, min_growth=0):
                excluded = table.excluded | {name: _GROUP_REASON}
                return replace(table, ids=[*table.ids, name], excluded=excluded)
        return None

    def _read(self, *also_kept: str) -> Table:
        is_group_excluded = self.group is not None and not find_name(str(self.group), self.keep)
        groups = [str(self.group)] if is_group_excluded else []
        keep, drop = [*self.keep, *also_kept], [*self.drop, *groups]
        if self.path is None:
            table = load_example(keep=keep, drop=drop, **self.column_options)
        else:
            options = self.column_options | self.file_options
            table = load_table(self.path, keep=keep, drop=drop, **options)
        reasons = {resolve_column_name(table, name): _GROUP_REASON for name in groups}
        return replace(table, excluded=table.excluded | reasons)


def _is_requested(name: str, requested: Iterable[object]) -> bool:
    return any(find_name(str(query), [name]) for query in requested)
