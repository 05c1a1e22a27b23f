"""Each sentence agrees with the numbers beside it, on generated tables."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from svmens._analysis.cross_validation import CrossValidationResult, Evaluation
from svmens._analysis.splitters import plan_evaluation
from svmens._analysis.tasks import create_task
from svmens.cli import main
from svmens.report.classification import ClassificationReport
from svmens.report.regression import RegressionReport
from svmens.report.settings import Settings
from svmens.report.tasks import report_on


def create_report(settings, predictions, linear_predictions=None):
    """A report on given out-of-fold predictions, which needs no fit."""
    table = settings.load_table()
    task = create_task(table, settings.positive, settings.threshold)
    structure = settings.find_structure(table, task)
    plan = plan_evaluation(table, task, structure)
    split = replace(plan.splits[0], folds=[])
    rows = np.concatenate([test for _, test in plan.splits[0].folds])
    result = CrossValidationResult(plan, split, [], rows, predictions[rows])
    report_type = RegressionReport if table.task == "numbers" else ClassificationReport
    report = report_type(settings, table, task, structure, Evaluation(result, [], []))
    linear = (
        result
        if linear_predictions is None
        else replace(result, predictions=linear_predictions[rows])
    )
    vars(report)["_linear_metrics"] = report._compute_metrics(linear)
    return report


def make_risks(seed, strength, prevalence=0.13, row_count=400):
    """A table of two classes, and the probabilities of "no" and "yes"."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=row_count)
    risk = 1 / (1 + np.exp(-strength * x) * (1 - prevalence) / prevalence)
    table = pd.DataFrame({"x": x, "y": np.where(rng.random(row_count) < risk, "yes", "no")})
    return table, np.column_stack([1 - risk, risk])


def parse_numbers(pattern, text):
    return [float(group) for group in re.search(pattern.replace("#", r"([\d.]*\d)"), text).groups()]


def test_threshold_is_recommended_only_if_its_precision_beats_the_prevalence(save_table):
    outcomes = set()
    for seed, strength in enumerate([0.01, 0.1, 0.3, 1, 2]):
        table, probabilities = make_risks(seed, strength)
        report = create_report(save_table(table, from_command=True), probabilities)
        text, is_case = repr(report.verdict()), table["y"] == "yes"
        if "no case is found" not in text:
            threshold, flagged, precision = parse_numbers(
                "threshold of # .* flags #%.* and #% of", text
            )
            assert threshold == pytest.approx(is_case.mean(), abs=0.0051)
            is_flagged = probabilities[:, 1] >= threshold
            assert flagged == pytest.approx(100 * is_flagged.mean(), abs=0.51)
            assert precision == pytest.approx(100 * is_case[is_flagged].mean(), abs=0.51)
            is_recommended = (
                report.metrics.compute_operating_point(threshold).precision.low > is_case.mean()
            )
            assert ("--threshold" in text) == is_recommended == ("not recommended" not in text)
            outcomes.add(is_recommended)
    assert outcomes == {False, True}


def test_calibration_sentence_agrees_with_every_displayed_interval(save_table):
    outcomes = set()
    for seed in range(12):
        table, probabilities = make_risks(seed, 1.5, prevalence=0.3)
        risk = probabilities[:, 1] ** (1 + seed / 15)
        report = create_report(save_table(table), np.column_stack([1 - risk, risk]))
        text = repr(report.calibration())
        probability, low, high = parse_numbers(r"about #%.*\(#% to #%\)", text)
        is_calibrated = "No bin is clearly off" in text
        assert is_calibrated == (low <= probability <= high)
        for plotted, interval in report.metrics.compute_calibration(True) if is_calibrated else []:
            assert interval.low - 0.015 < plotted < interval.high + 0.015  # within the rounding
        outcomes.add(is_calibrated)
    assert outcomes == {False, True}


@pytest.mark.parametrize(
    ("scale", "is_one_row", "expected"),
    [
        (0.5, False, "does better: it is"),
        (1, False, "does as well: it is"),
        (2, False, "is"),
        (0.01, True, "does better on these rows, though that may be chance: it is"),
        (2, True, "does worse on these rows, though that may be chance: it is"),
    ],
)
def test_verdict_on_ridge_regression_follows_the_errors(scale, is_one_row, expected, save_table):
    x, y, errors = np.random.default_rng(0).normal(size=(3, 100)) * [[1], [5], [1]]
    errors[0] += 60 * is_one_row
    linear_errors = errors * np.where(is_one_row & (np.arange(100) > 0), 1, scale)
    report = create_report(
        save_table(pd.DataFrame({"x": x, "y": y})), y + errors, y + linear_errors
    )
    text = repr(report.verdict())
    [shown] = parse_numbers(f"simple linear model, {expected} off by #", text)
    assert shown == pytest.approx(np.abs(linear_errors).mean(), rel=0.03)
    assert all(term in text for term in ("“t.csv”", "mean absolute error", "baseline"))


def test_verdict_says_when_logistic_regression_is_better(save_table):
    table, probabilities = make_risks(0, 2, prevalence=0.5)
    smoothed = (probabilities + 1) / 3
    text = repr(create_report(save_table(table), smoothed, probabilities).verdict())
    linear_loss, ensemble_loss = parse_numbers(
        "simple linear model, does better: its log loss is # against #", text
    )
    assert linear_loss < ensemble_loss
    assert "linear" not in repr(create_report(save_table(table), probabilities, smoothed).verdict())


def test_missed_classes_are_those_of_the_likeliest_class(save_table):
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=150)
    table = pd.DataFrame({"x": rng.random(150), "y": np.array(list("abc"))[labels]})
    settings = save_table(table, positive="a", threshold=0.1)  # which flags every row
    assert "mostly missed" not in repr(
        create_report(settings, 0.2 + 0.4 * np.eye(3)[labels]).verdict()
    )


def test_prevalence_in_the_tested_periods_is_not_given_as_that_of_all_rows(save_table):
    table, probabilities = make_risks(0, 2)
    table.insert(0, "date", pd.date_range("2020-01-01", periods=400))
    text = repr(create_report(save_table(table, time="date"), probabilities).verdict())
    [prevalence] = parse_numbers("#% of the tested rows are cases", text)
    assert prevalence == pytest.approx(100 * (table["y"][200:] == "yes").mean(), abs=0.51)


@pytest.mark.parametrize(
    ("labels", "header"),
    [
        ([str(10_000 * n) for n in range(1, 9)], "10000 20000"),
        ([f"class {n}" for n in "abcdefgh"], "#1 #2"),
    ],
)
def test_confusion_matrix_does_not_renumber_numeric_labels(labels, header, save_table):
    table = pd.DataFrame({"x": np.random.default_rng(0).random(40), "y": labels * 5})
    report = create_report(save_table(table, task="classes"), np.tile(np.eye(8), (5, 1)))
    assert f"predicted → {header}" in repr(report.mistakes())


def test_leakage_is_not_claimed_beside_a_model_at_chance_level(save_table):
    x, y = np.random.default_rng(0).normal(size=(2, 100))
    settings = save_table(pd.DataFrame({"x": x, "copy": 2 * y, "y": y}))
    assert "(target leakage)" in repr(create_report(settings, y + x / 10).verdict())
    assert "gives the target away" not in repr(create_report(settings, x).verdict())


def test_empty_data_frame_is_refused_by_name(save_table):
    table, probabilities = make_risks(0, 2)
    with pytest.raises(ValueError, match="new has no rows"):
        create_report(save_table(table), probabilities).predict(table[:0])


def test_correlated_columns_are_permuted_together_and_rare_categories_are_ranked(save_table):
    rng = np.random.default_rng(0)
    size, district = rng.normal(size=300), rng.choice(10, 300, p=[0.115] * 8 + [0.04] * 2)
    table = pd.DataFrame(size[:, None] + rng.normal(0, 0.1, (300, 9))).add_prefix("size ")
    table["district"] = np.array([*"ABCDEFGH", "Harbour", "Airport"])[district]
    table["rent"] = 10 * size + np.array([*range(8), 40, -30])[district] + rng.normal(size=300)
    text = repr(report_on(save_table(table)).columns())
    [increase] = parse_numbers(r"9 correlated columns, such as size \d #", text)
    assert increase == pytest.approx(10 * 2 / np.sqrt(np.pi) - 1, rel=0.2)
    assert "“Harbour” makes “rent” highest, and “Airport” lowest" in text


@pytest.mark.parametrize("name", ["rents.csv", "new.csv"])
def test_offered_command_reads_a_plain_file_from_another_directory(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, path = np.random.default_rng(0), Path("in", name)
    table = pd.DataFrame({"city": ["Zürich", "Bern"] * 20, "rent": rng.random(40) + [9, 0] * 20})
    path.parent.mkdir()
    path.write_text("Rents\nin May\n" + table.to_csv(index=False), encoding="cp1252")
    settings = Settings(path.absolute(), encoding="cp1252", header=3, typed_path=str(path))
    assert settings.format_predict_call().endswith(", encoding='utf-8', header=None)")
    argv = shlex.split(replace(settings, from_command=True).format_predict_call())
    assert argv[2] == str(path) and argv[3] != name
    table[:2].to_csv(argv[3], index=False)
    assert main(argv[1:]) == 0
    assert pd.read_csv("predictions.csv")["prediction"].tolist() == pytest.approx(
        [9.5, 0.5], abs=0.3
    )
