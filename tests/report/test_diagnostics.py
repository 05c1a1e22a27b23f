"""The messages on new rows that differ from the training rows."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from svmens._analysis.tasks import create_task
from svmens.report.diagnostics import describe_new_rows


@pytest.fixture
def describe_rows(save_table):
    """A function that describes new rows. Each of x0 to x19 ranges from 0 to 1 in training."""
    values = np.r_[np.random.default_rng(0).random((40, 20)), np.zeros((1, 20)), np.ones((1, 20))]
    settings = save_table(pd.DataFrame(values).add_prefix("x").assign(y=["a", "b"] * 21))
    table = settings.load_table()
    structure = settings.find_structure(table, create_task(table))
    return lambda new: list(describe_new_rows(new, table, structure, "index", new.index.to_numpy()))


def test_columns_beyond_the_range_are_described_farthest_first(describe_rows):
    new = pd.DataFrame(0.5, index=[30, 20, 10], columns=range(20)).add_prefix("x")
    new.loc[20, "x0":"x6"] = [2, 3, 4, 5, 6, 7, 8]
    new["x6"] = [-9, 8, np.nan]
    first, second, *_, others, missing = describe_rows(new)
    assert first.startswith("2 row(s) lie beyond the training range of 'x6', 0 to 1")
    assert "as far as −9: index 30, 20." in first
    assert "'x5', 0 to 1, as far as 7: index 20." in second
    assert others.endswith("less far, in 'x1', 'x0'.")
    assert missing.startswith("1 row(s) lack a value in 'x6'")


def test_new_rows_are_described_without_a_copy_of_the_table(describe_rows):
    values = np.random.default_rng(0).uniform(0, 1.01, (100_000, 20))
    new = pd.DataFrame(values).add_prefix("x")
    tracemalloc.start()
    describe_rows(new)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 0.75 * values.nbytes
