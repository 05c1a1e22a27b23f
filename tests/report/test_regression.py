"""The report and the predictions for regression."""

import re
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error

from svmens.cli import main
from svmens.report.tasks import report_on
from svmens.tables import load_table, read_new_rows

SECTIONS = "verdict what_was_read method mistakes calibration columns comparison members next_step"

pytestmark = pytest.mark.filterwarnings("error")


def render_sections(report):
    report.plot_mistakes()
    report.plot_calibration()
    plt.close("all")
    text = {name: repr(getattr(report, name)()) for name in SECTIONS.split()}
    assert not re.search(r"\b(nan|inf|accuracy|probabilit\w+)\b|\de[+-]", " ".join(text.values()))
    return text


def make_rents(rows, seed=0):
    """Rent is linear in area and distance, plus noise with standard deviation 20."""
    rng = np.random.default_rng(seed)
    area, km = rng.uniform(30, 120, rows).round(1), rng.uniform(0, 10, rows).round(2)
    rent = 200 + 8 * area - 30 * km + rng.normal(0, 20, rows)
    return pd.DataFrame({"area": area, "km": km, "rent": rent.round(2)})


def run_predict(directory, train, new, *options):
    train.to_csv(directory / "train.csv", index=False)
    new.to_csv(directory / "new.csv", index=False)
    train, new, out = (str(directory / f"{name}.csv") for name in ("train", "new", "out"))
    return main(["predict", train, new, "--out", out, *options]) or pd.read_csv(out, dtype=str)


def test_page_gives_the_error_in_target_units_with_dummy_and_ridge_baselines(save_table):
    table = make_rents(200)
    report = report_on(save_table(table.assign(rent=table["rent"].map("${:,.2f}".format))))
    text = render_sections(report)
    error = mean_absolute_error(report.result.y, report.metrics.y_pred)
    dummy_error = (table["rent"] - table["rent"].median()).abs().mean()
    assert error == pytest.approx(20 * np.sqrt(2 / np.pi), rel=0.15)
    assert f"off by about ${error:.1f} on average" in text["verdict"]
    assert f"is off by ${dummy_error:.1f}. The model beats that" in text["verdict"]
    assert "a simple linear model, does as well" in text["verdict"]
    assert "read as numbers from $" in text["what_was_read"]
    assert 85 <= int(re.search(r"the bounds held (\d+)%", text["calibration"])[1]) <= 95
    assert "A higher “area” makes “rent” higher" in text["columns"]
    assert "A higher “km” makes “rent” lower" in text["columns"]


def test_nonlinear_target_beats_ridge_and_percent_errors_are_in_points(save_table):
    table = make_rents(120)
    percentage = 10 + (table["km"] - 5) ** 2 + table.pop("rent") % 7
    text = render_sections(
        report_on(save_table(table.assign(share=percentage.map("{:.1f}%".format))))
    )
    assert re.search(r"off by about [12]\.\d+ points.* middle value, \d\d\.\d+%", text["verdict"])
    assert "clearly smaller than ridge regression's" in text["comparison"]
    assert "“km” pushes both ways" in text["columns"]


@pytest.mark.parametrize("dropped", [[], ["tenant_id"]], ids=["with an id", "without"])
def test_target_that_only_identifies_subjects_is_not_reported_as_predictable(dropped, save_table):
    table = make_rents(40).assign(rent=make_rents(40, seed=1)["rent"]).loc[np.repeat(range(40), 4)]
    table["area"] += np.linspace(0, 0.1, 160)
    table.insert(0, "tenant_id", table.index)
    text = render_sections(report_on(save_table(table.drop(columns=dropped), task="numbers")))[
        "verdict"
    ]
    pattern = r"off by about (\d+).*Shuffled folds give a typical error of (\d+)"
    conservative, optimistic = map(int, re.search(pattern, text).groups())
    assert conservative > 2 * optimistic and "do not use this model yet" in text


def test_time_split_is_selected_when_a_small_drift_doubles_the_error(save_table):
    table = make_rents(300)
    noise = np.random.default_rng(1).normal(0, 1, 300)
    drift = 6 * np.sin(np.arange(300) / 15)
    table["rent"] = 8 * table["area"] - 30 * table["km"] + drift + noise
    table.insert(0, "date", pd.date_range("2020-01-01", periods=300))
    assert "for later rows, by “date”" in repr(report_on(save_table(table)).verdict())


def test_outlier_is_scored_in_full_and_does_not_harm_the_model(save_table):
    table = make_rents(100)
    table.loc[7, "rent"] = 999_999
    report = report_on(save_table(table))
    text = render_sections(report)
    errors = np.abs(report.metrics.y_pred - table["rent"][report.result.rows])
    assert report.metrics.mae.mean == pytest.approx(errors.mean()) and errors.drop(7).mean() < 30
    assert re.search(f"at most {errors.median():.1f} .* true value of 999,999", text["verdict"])
    assert "A higher “area” makes “rent” higher" in text["columns"]


def test_real_large_values_are_scored_and_predicted_in_full(save_table):
    table = make_rents(200).assign(km=np.where(np.arange(200) % 7, "flat", "palace"))
    table["rent"] = (table["area"] * np.where(table["km"] == "flat", 5, 500)).round(2)
    report = report_on(save_table(table))
    assert report.metrics.y_true.max() == table["rent"].max() and report.metrics.r2 > 0.95
    predicted = report.predict(pd.DataFrame({"area": [80], "km": ["palace"]}))["prediction"][0]
    assert predicted == pytest.approx(40_000, rel=0.1)


def test_percentages_are_predicted_within_their_limits(tmp_path):
    table = make_rents(100)
    table["rent"] = (table["rent"] / 5 - 50).clip(0, 100).map("{:.1f}%".format)
    output = run_predict(tmp_path, table, make_rents(200, seed=1))
    values = output.iloc[:, 3:].map(lambda text: float(text.removesuffix("%"))).to_numpy()
    assert (values.min(), values.max()) == (0, 100)


@pytest.mark.parametrize(
    "rents", [make_rents(10)["rent"], [500] * 9 + [700]], ids=["varied", "flat"]
)
def test_ten_rows_render_every_section(rents, save_table):
    text = render_sections(report_on(save_table(make_rents(10).assign(rent=rents), task="numbers")))
    assert text["what_was_read"].startswith("10 rows")


def test_prediction_intervals_have_nominal_coverage_and_suitable_precision(tmp_path, capsys):
    output = run_predict(tmp_path, make_rents(300), make_rents(1000, seed=1))
    assert list(output)[3:] == ["prediction", "prediction_low", "prediction_high"]
    assert output["prediction"].str.fullmatch(r"\d+(\.\d)?").all()
    y_true, predicted, low, high = output.iloc[:, 2:].to_numpy(float).T
    assert ((low < predicted) & (predicted < high)).all()
    assert np.mean((low <= y_true) & (y_true <= high)) == pytest.approx(0.9, abs=0.05)
    assert "read as numbers" in capsys.readouterr().err


def test_intervals_cover_new_subjects_when_the_table_is_sorted_by_target(tmp_path):
    table = make_rents(40).assign(rent=make_rents(40, seed=1)["rent"]).sort_values("rent")
    table = table.loc[table.index.repeat(6)]
    table["area"] += np.random.default_rng(0).normal(0, 0.1, 240)
    output = run_predict(tmp_path, table, make_rents(500, seed=2), "--task", "numbers").astype(
        float
    )
    new_subjects = make_rents(500, seed=3)["rent"]
    assert new_subjects.between(output["prediction_low"], output["prediction_high"]).mean() > 0.75


def test_six_rows_give_predictions_with_bounds(tmp_path):
    output = run_predict(tmp_path, make_rents(6), make_rents(200, seed=1), "--task=numbers")
    y_true, _, low, high = output.iloc[:, 2:].to_numpy(float).T
    assert np.mean((low <= y_true) & (y_true <= high)) > 0.8


def test_small_percentages_keep_their_digits_and_percent_sign(tmp_path):
    table = make_rents(80)
    table["rent"] = (table["rent"] / 10_000).map("{:.5f}%".format)
    output = run_predict(tmp_path, table, table).iloc[:, 2:4]
    y_true, predicted = (values.str[:-1].astype(float) for _, values in output.items())
    assert output["prediction"].str.endswith("%").all()
    assert (y_true - predicted).abs().mean() < 0.003


def test_non_negative_target_has_non_negative_bounds(tmp_path):
    table = make_rents(100)
    table["rent"] = (table["rent"] - 700).clip(lower=0)
    assert run_predict(tmp_path, table, table)["prediction_low"].astype(float).min() == 0


def test_task_option_overrides_the_inferred_task(tmp_path):
    stars = make_rents(60).assign(rent=lambda table: table["rent"] // 300)
    assert "probability" in run_predict(tmp_path, stars, stars)
    assert "prediction_low" in run_predict(tmp_path, stars, stars, "--task", "numbers")


@pytest.mark.parametrize("option", ["--positive=700", "--threshold=700"])
def test_classification_options_are_rejected(option, tmp_path, capsys):
    assert run_predict(tmp_path, make_rents(40), make_rents(2), option) == 1
    assert "--threshold are for classes, but 'rent' was read as numbers" in capsys.readouterr().err


def test_durations_in_a_dataframe_mean_what_they_did_in_the_file(save_table):
    seconds = np.random.default_rng(0).integers(3600, 3 * 86_400, 60)
    table = pd.DataFrame({"wait": pd.to_timedelta(seconds, "s"), "cost": seconds / 3600})
    report = report_on(save_table(table))
    for wait in (pd.Timedelta(days=1), "24:00:00", 86_400):
        predicted = report.predict(pd.DataFrame({"wait": [wait]}))["prediction"][0]
        assert predicted == pytest.approx(24, abs=0.1)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [("{}%", "28%"), ("{} kg", "28 kg"), ("{},5", "28,5"), ("{}.000,5", "28.000"), ("{}", "-99")],
)
def test_new_rows_mean_the_same_in_a_dataframe_as_in_a_file(save_table, tmp_path, pattern, text):
    sizes = np.random.default_rng(0).integers(1, 50, 60)
    table = pd.DataFrame({"size": [*map(pattern.format, sizes)], "y": 3.1 * sizes})
    report = report_on(save_table(table, missing=["-99"], task="numbers"))
    new = pd.DataFrame({"size": [text], "note": ["a"]})
    new.to_csv(tmp_path / "new.csv", index=False)
    with warnings.catch_warnings(action="ignore"):
        actual, expected = (
            report.predict(rows)["prediction"][0] for rows in (new, tmp_path / "new.csv")
        )
    assert actual == expected == pytest.approx(3.1 * 28, abs=15)


@pytest.mark.parametrize("dtype", [float, "float32", "Float64", object, "category"])
def test_numbers_in_a_dataframe_have_no_thousands_separator(save_table, dtype):
    sizes = np.arange(60) / 10
    table = pd.DataFrame({"size": [f"{size:.1f}".replace(".", ",") for size in sizes], "y": sizes})
    new = pd.DataFrame({"size": [1.234]}).astype(dtype)
    predicted = report_on(save_table(table)).predict(new)["prediction"][0]
    assert predicted == pytest.approx(1.234, abs=0.05)


def test_a_dataframe_is_matched_and_described_like_a_file(save_table):
    days = pd.date_range("2021-11-01", periods=70)
    shop = np.resize(["North", "South"], len(days))
    y = np.arange(len(days)) + 20.5 * (shop == "North")
    table = pd.DataFrame({"date": days.strftime("%Y%m%d").astype(int), "Shop ": shop, "y": y})
    report, new = report_on(save_table(table[:60])), table[60:].copy()
    with pytest.warns(UserWarning, match="range of 'date', 2021-11-01 to 2021-12-30"):
        np.testing.assert_allclose(report.predict(new)["prediction"], new["y"], atol=2)
    with pytest.warns(UserWarning, match="never occur in training.*'Nroth'"):
        report.predict(table[:1].assign(**{"Shop ": "Nroth"}))
    with pytest.warns(UserWarning, match="lack a value in 'Shop'"):
        report.predict(table[:2].assign(**{"Shop ": ["North", None]}))


def test_a_thousands_separator_is_not_read_as_a_point_in_another_dialect(tmp_path):
    (tmp_path / "train.csv").write_text("size;y\n950,5;a\n4.200;b\n1.300,5;a\n3.100;b\n")
    (tmp_path / "new.csv").write_text("size,note\n4.200,x\n")
    with pytest.raises(ValueError, match=r"'4\.200' may have a decimal mark or a thousands"):
        read_new_rows(tmp_path / "new.csv", load_table(tmp_path / "train.csv"))
