"""Dates and ids that must not mislead the report."""

import numpy as np
import pandas as pd
import pytest

from svmens.report.tasks import report_on

DAYS = pd.date_range("2023-01-01", periods=200)


def make_dated_table(y, shift=0.0):
    x = np.random.default_rng(0).normal(size=len(y)) + shift
    return pd.DataFrame({"date": DAYS, "x": x.round(2), "y": y})


def test_date_that_determines_the_class_is_no_feature(save_table):
    table = make_dated_table(np.repeat(["case", "control"], 100))
    report = report_on(save_table(table))
    assert report.metrics.accuracy.mean < 0.65
    assert "it mostly determines the class" in repr(report.what_was_read())
    assert "gives the target away" in repr(report_on(save_table(table, keep=["date"])).verdict())


def test_cases_before_controls_are_not_split_by_time(save_table):
    table = make_dated_table(np.repeat(["case", "control"], [130, 70]))
    table["x"] += 3 * (table["y"] == "case")
    table.insert(1, "season", np.sin(np.arange(len(DAYS)) / 5).round(2))
    report = report_on(save_table(table, from_command=True))
    assert report.metrics.auc.mean > 0.9 and "date" not in report.table.X
    assert "svmens predict" in repr(report.verdict()) and "--time" not in repr(report.verdict())


@pytest.mark.parametrize(
    "risk",
    [np.linspace(0.1, 0.9, len(DAYS)), np.arange(len(DAYS)) // 40 % 2],
    ids=["drift", "season"],
)
def test_date_is_a_feature_if_the_classes_recur(save_table, risk):
    is_case = np.random.default_rng(1).random(len(DAYS)) < risk
    assert "date" in save_table(make_dated_table(is_case)).load_table().X


def test_later_rows_of_one_class_are_no_test(save_table):
    is_failure = (np.arange(len(DAYS)) // 20) == 1
    table = make_dated_table(np.where(is_failure, "fail", "ok"), shift=3 * is_failure)
    report = report_on(save_table(table))
    assert report.metrics.auc.mean > 0.9 and "date" not in report.table.X
    assert "was not possible" in repr(report.method())
    forced = report_on(save_table(table, time="date"))
    assert "No row of another class was tested" in repr(forced.verdict())


def test_effect_of_the_date_is_not_extrapolated(save_table):
    y = (10 * np.sin(np.linspace(0, np.pi, len(DAYS)))).round(2)
    text = repr(report_on(save_table(make_dated_table(y))).columns())
    assert "“date” pushes both ways: “y” is highest around 2023-03-" in text


def test_kept_id_gives_a_known_store_its_level(save_table):
    rng = np.random.default_rng(0)
    stores = rng.permutation(np.repeat(np.arange(25), 8))
    y = rng.uniform(500, 3000, 25)[stores] + rng.normal(0, 30, len(stores))
    table = pd.DataFrame({"store_id": 100 + stores, "x": rng.normal(size=len(y)), "y": y}).round(2)
    assert "name that column in KEEP" in repr(report_on(save_table(table)).verdict())
    report = report_on(save_table(table, keep=["store_id"]))
    assert report.result.split.group == "store_id"
    with pytest.warns(UserWarning, match="identifies subjects"):
        predicted = report.predict(table)
    assert (predicted["prediction_high"] - predicted["prediction_low"]).mean() < 200


@pytest.mark.parametrize(
    ("name", "pattern", "is_group"),
    [
        ("text", "remark {} on the service", False),
        ("text", "Acme No {}", True),
        ("customer", "Acme {} Trading Company Ltd", True),
    ],
)
def test_shared_remarks_are_no_group(save_table, name, pattern, is_group):
    texts = [pattern.format(min(index, 150 + index % 3)) for index in range(len(DAYS))]
    table = make_dated_table(np.resize(["a", "b"], len(DAYS))).assign(date=texts)
    report = report_on(save_table(table.rename(columns={"date": name})))
    assert bool(report.structure.groups) == is_group
