"""`svmens predict` on new subjects, known subjects and later rows."""

import numpy as np
import pandas as pd
import pytest

from svmens.cli import main
from svmens.report.settings import Settings
from svmens.report.tasks import report_on


@pytest.fixture
def run_predict(tmp_path, monkeypatch, capsys):
    """A function that returns the command's output and messages."""
    monkeypatch.chdir(tmp_path)

    def predict_rows(train, new, *options):
        train.to_csv("train.csv", index=False)
        new.to_csv("new.csv", index=False)
        assert main(["predict", "train.csv", "new.csv", "--out", "out.csv", *options]) == 0
        return pd.read_csv("out.csv"), capsys.readouterr().err

    return predict_rows


def compute_coverage(output):
    return output["y"].between(output["prediction_low"], output["prediction_high"]).mean()


def compute_error(output):
    return (output["y"] - output["prediction"]).abs().mean()


def make_sales(shops, seed):
    """Each shop has its own level, with standard deviation 30. The noise has 3."""
    rng, levels = np.random.default_rng(seed), np.random.default_rng(9).normal(200, 30, 500)
    shop = rng.permutation(np.repeat(shops, 8))
    price = rng.uniform(0, 10, len(shop))
    y = levels[shop] - 4 * price + rng.normal(0, 3, len(shop))
    return pd.DataFrame({"shop": shop, "price": price, "y": y}).round(2)


def make_series(row_count=230):
    rng = np.random.default_rng(0)
    temperature = rng.normal(15, 5, row_count)
    y = 100 + np.arange(row_count) / 2 + 3 * temperature + rng.normal(0, 5, row_count)
    days = pd.date_range("2022-01-01", periods=row_count)
    return pd.DataFrame({"day": days, "temperature": temperature, "y": y}).round({"y": 1})


@pytest.mark.parametrize("prefix", ["", "maker "], ids=["integers", "text"])
def test_known_subjects_keep_their_levels_and_new_ones_get_wide_bounds(prefix, run_predict):
    train, new = make_sales(range(40), 0), make_sales(range(20, 140), 1)
    is_known = new["shop"] < 40
    train, new = (t.assign(shop=prefix + t["shop"].astype(str)) for t in (train, new))
    output, messages = run_predict(train, new)
    assert "'shop' identifies subjects, so it is not a feature for the 800 row(s)" in messages
    assert compute_error(output[is_known]) < 4
    assert compute_coverage(output[is_known]) > 0.8 and compute_coverage(output[~is_known]) > 0.8


def test_new_subjects_id_has_no_effect_and_may_be_text_or_absent(run_predict):
    train, new = (
        make_sales(range(0, 60, 2), 0),
        pd.DataFrame({"shop": [1, 31, 999, "7b"], "price": 5}),
    )
    predictions = run_predict(train, new)[0]["prediction"].tolist()
    assert predictions == run_predict(train, new[["price"]])[0]["prediction"].tolist()
    assert len(set(predictions)) == 1
    assert run_predict(train, new[:3], "--keep", "shop")[0]["prediction"].nunique() > 1


def test_trend_continues_and_the_date_may_be_absent(run_predict):
    train, new = make_series()[:200], make_series()[200:]
    output, messages = run_predict(train, new)
    assert compute_error(output) < 6 and compute_coverage(output) > 0.8
    assert "range of 'day', 2022-01-01 to 2022-07-19, as far as 2022-08-18" in messages
    assert "folds keep rows close in 'day' together" in messages
    assert messages.count("calibrated on earlier forecasts") == 1
    assert "earlier forecasts" not in run_predict(train, train[:5])[1]
    output, messages = run_predict(train, new.drop(columns="day"))
    assert "30 row(s) lack 'day'" in messages and compute_error(output) > 30


@pytest.mark.slow
def test_bounds_for_a_random_walk_come_from_forward_errors(run_predict):
    coverages = []
    for seed in range(6):
        y = np.random.default_rng(seed).normal(size=200).cumsum().round(2)
        series = pd.DataFrame({"year": 2000 + np.arange(200) / 8, "y": y})
        coverages.append(compute_coverage(run_predict(series[:180], series[180:])[0]))
    assert np.mean(coverages) > 0.8


def test_notebook_converts_the_dates_of_a_data_frame(run_predict):
    train, new = make_series()[:100], make_series()[100:110]
    expected = run_predict(train, new)[0]["prediction"].tolist()
    report = report_on(Settings("train.csv"))
    for rows in new, new.astype({"day": str}):
        with pytest.warns(UserWarning, match="range of 'day'.* index 100, 101"):
            assert report.predict(rows)["prediction"].tolist() == expected


def test_bounds_of_later_rows_respect_the_limit_of_a_percentage(run_predict):
    series = make_series()
    series["y"] = (series["y"] / 2.2).clip(upper=100).round(1)
    output, messages = run_predict(series[:200], series[200:])
    assert "calibrated on earlier forecasts" in messages
    assert output["prediction_high"].max() == 100
