"""Marks for missing values: the built-in ones, those in `missing`, and undeclared fill codes."""

import numpy as np
import pytest

from svmens._utils.diagnostics import format_diagnostic
from svmens.tables import load_example, load_table, read_new_rows


@pytest.fixture
def save_lines(tmp_path):
    def save_lines(*lines):
        (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "t.csv"

    return save_lines


def test_specified_marks_match_by_value_in_training_and_new_rows(save_lines):
    rows = ["1,5;red;a", "-200,00;Unknown;b", "unknown;-200;a", "200;blue;b", "3;red;-200,0"]
    table = load_table(save_lines("x;colour;y", *rows), missing=["-200", "unknown"])
    assert table.X["x"].tolist() == pytest.approx([1.5, np.nan, np.nan, 200], nan_ok=True)
    assert table.X["colour"].isna().tolist() == [False, True, True, False]
    assert table.y.tolist() == ["a", "b"] * 2
    X, _ = read_new_rows(save_lines("x,colour", "-200.0,unknown", "-200,red"), table)
    assert X.isna().to_numpy().tolist() == [[True, True], [True, False]]


def test_example_accepts_marks():
    assert load_example(missing=["30"]).X["age"].isna().sum() == 3


@pytest.mark.parametrize("mark", ["***", "---", "missing"])
def test_publishers_marks_are_missing_in_features_and_targets(save_lines, mark):
    table = load_table(save_lines("x,y", "1.5,0", f"{mark},1", "2.5,1", f"3,{mark}"))
    assert table.X["x"].tolist() == pytest.approx([1.5, np.nan, 2.5], nan_ok=True)
    assert table.y.tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("fields", "missing_count"),
    [
        (["*", "**", "***"], 0),
        (["**", "***"], 0),
        (["--", "-", "+", "++"], 0),
        (["found", "missing"], 0),
        (["red", "---", "blue"], 2),
    ],
)
def test_marks_among_categories(save_lines, fields, missing_count):
    table = load_table(save_lines("x,y", *(f"{field},{field}" for field in fields * 2)))
    assert table.y.tolist() == table.X["x"].tolist()
    assert len(table.y) == 2 * len(fields) - missing_count


RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("values", "extreme", "is_reported"),
    [
        (RNG.lognormal(5, 1, 200).round(), -200, True),
        (RNG.normal(10, 8, 200).round(1), -99.9, True),
        (RNG.integers(1, 6, 200), 99, True),
        (RNG.normal(900, 50, 200).round(), 0, False),
        (RNG.normal(80, 15, 200).round().clip(max=100), 100, False),
        (RNG.choice([1, 10, 100], 200), 1000, False),
        (RNG.integers(0, 3, 200), -1, False),
    ],
)
def test_frequent_isolated_extreme_is_reported(save_lines, values, extreme, is_reported):
    rows = [f"{value},{'ab'[i % 2]}" for i, value in enumerate([*values, *[extreme] * 20])]
    table = load_table(save_lines("x,y", *rows))
    messages = " ".join(map(format_diagnostic, table.messages))
    assert (f"{extreme} is frequent in 'x'" in messages) is is_reported
    assert table.X["x"].iloc[-1] == extreme
