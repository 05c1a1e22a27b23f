"""The detection of subjects and of the time, and of ordinary columns as neither."""

import numpy as np
import pandas as pd
import pytest

from svmens._analysis.leakage import find_leaking_columns
from svmens._analysis.tasks import create_task


def find_structure(settings):
    table = settings.load_table()
    return table, settings.find_structure(table, create_task(table))


def make_panel(format_id=int, subject_count=40, seed=0):
    """Each animal grows at its own rate. Three animals share a pen, which has no effect."""
    rng = np.random.default_rng(seed)
    animal, age = np.divmod(np.arange(8 * subject_count), 8)
    weight = 40 + rng.normal(8, 2.5, subject_count)[animal] * age + rng.normal(0, 2, len(age))
    ids = [format_id(index) for index in animal]
    return pd.DataFrame({"pen": animal // 3, "age": age, "chick": ids, "weight": weight.round(2)})


PANELS = {
    "integers": make_panel(),
    "text": make_panel("C{}".format),
    "sparse integers, shuffled": make_panel(lambda n: n * n + 7).sample(frac=1, random_state=0),
    "in order of age": make_panel().sort_values("age", kind="stable"),
    "few subjects": make_panel(subject_count=14),
    "classes": make_panel().assign(weight=lambda t: np.where(t["chick"] * 7 % 11 < 5, "a", "b")),
}


@pytest.mark.parametrize("table", PANELS.values(), ids=PANELS)
def test_subject_is_found_without_its_name(table, save_table):
    assert find_structure(save_table(table))[1].subject == "chick"


def test_dropped_subject_is_still_the_group_and_a_kept_one_is_not(save_table):
    structure = find_structure(save_table(make_panel(), drop=["chick"]))[1]
    assert (structure.groups[0].name, structure.subject) == ("chick", None)
    assert find_structure(save_table(make_panel(), keep=["Chick"]))[1].groups == []


def test_text_among_integers_is_accepted_only_in_the_ids_of_subjects(save_table):
    table = make_panel(lambda n: "17A" if n == 17 else n)
    assert find_structure(save_table(table))[1].groups[0].name == "chick"
    table = make_panel().assign(dose=[*np.random.default_rng(0).integers(20, size=319), "1O"])
    with pytest.raises(ValueError, match="'1O' is not a finite number"):
        save_table(table, target="weight").load_table()


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize("noise", [0.01, 1])
@pytest.mark.parametrize("kind", ["age", "count", "hour", "weak category"])
def test_ordinary_column_is_neither_a_subject_nor_the_time(kind, noise, is_sorted, save_table):
    rng = np.random.default_rng(0)
    x, codes = rng.normal(size=400), rng.integers(24, size=400)
    values, effect = {
        "age": (age := rng.integers(18, 80, 400), np.sin(age / 10) * 3),
        "count": (count := rng.poisson(9, 400), count**2 / 10),
        "hour": (codes, rng.normal(0, 3, 24)[codes]),
        "weak category": ([f"k{code}" for code in codes], rng.normal(0, noise / 5, 24)[codes]),
    }[kind]
    table = pd.DataFrame({kind: values, "x": x, "y": effect + x + rng.normal(0, noise, 400)})
    is_sorted &= kind != "hour"  # sorted hours are a time
    structure = find_structure(save_table(table.sort_values(kind) if is_sorted else table))[1]
    assert (structure.groups, structure.time) == ([], None)


def test_age_that_several_adjacent_subjects_share_is_not_the_subject(save_table):
    table = make_panel().drop(columns="pen")
    table["chick"] = np.random.default_rng(0).integers(20, 50, 40)[table["chick"]]
    assert find_structure(save_table(table))[1].groups == []


def test_duplicate_rows_do_not_make_a_subject(save_table):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"n": rng.integers(60, size=100), "x": rng.random(100), "y": rng.random(100)}
    )
    assert find_structure(save_table(pd.concat([table] * 4)))[1].groups == []


TIMES = {
    "year": 2010 + np.arange(60) / 12,
    "Jahr": np.arange(1950, 2010),
    "t": np.arange(60),
    "week": np.arange(60) // 4,
    "elapsed": np.arange(60)[::-1] * 0.25,
    "day": pd.date_range("2020-01-01", periods=60),
}


@pytest.mark.parametrize("name", TIMES)
def test_time_is_found_and_is_a_feature_even_if_it_is_the_only_one(name, save_table):
    series = pd.DataFrame({name: TIMES[name], "y": np.random.default_rng(0).normal(size=60)})
    table, structure = find_structure(save_table(series))
    assert (structure.time.name, table.X.dtypes.to_dict()) == (name, {name: float})


def test_row_number_is_not_the_time_and_a_dropped_time_is_not_a_feature(save_table):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["x", "y"])
    table.insert(0, "n", range(60))
    assert find_structure(save_table(table))[1].time is None
    loaded, structure = find_structure(save_table(table, time="n", drop=["n"]))
    assert (structure.time.name, list(loaded.X)) == ("n", ["x"])


def test_column_that_only_rises_with_time_is_not_target_leakage(save_table):
    rng, t = np.random.default_rng(0), np.arange(300)
    y = t + rng.normal(0, 2, 300)
    columns = {"year": 1990 + t / 12, "population": t**1.5 + rng.random(300), "tax": y / 5, "y": y}
    table, structure = find_structure(save_table(pd.DataFrame(columns)))
    assert find_leaking_columns(table) == ["year", "population", "tax"]
    assert find_leaking_columns(table, structure) == ["tax"]


@pytest.mark.parametrize("decimals", [0, 1])
def test_lab_value_with_a_detection_limit_is_no_subject(save_table, decimals):
    rng = np.random.default_rng(0)
    level = rng.lognormal(1.5, 1, 400).round(decimals)
    crp = np.where(level < 2, "<2", level.astype(str))
    died = rng.random(400) < level / (level + 8)
    table = pd.DataFrame({"age": rng.integers(40, 90, 400), "crp": crp, "died": died})
    with pytest.raises(ValueError, match="'<2' is not a finite number"):
        save_table(table).load_table()
