"""Dates whose meaning only the whole column determines."""

import numpy as np
import pandas as pd
import pytest

from svmens._preprocessing.encoder import fit_encoder
from svmens.exceptions import ColumnWarning
from svmens.tables import load_table, read_new_rows

DAYS = pd.date_range("2023-04-03", periods=60)


def save_dates(path, texts, name="day"):
    labels = np.resize(["a", "b"], len(texts))
    pd.DataFrame({name: texts, "x": 0.5, "y": labels}).to_csv(path, index=False)
    return path


@pytest.mark.parametrize(
    ("dates", "pattern"),
    [
        (DAYS, "%y-%m-%d"),
        (DAYS, "%y.%m.%d"),
        (pd.date_range("2023-04-03", periods=900, freq="5h"), "%y/%m/%d %H:%M"),
        (pd.date_range("2015-01-01", periods=200), "%y-%m-%d"),
        (pd.date_range("2008-01-01", periods=60, freq="MS"), "%y-%m-%d"),
        (pd.date_range("2008-01-01", periods=60, freq="ME"), "%y-%m-%d"),
        (pd.date_range("1996-01-05", periods=400, freq="W"), "%y-%m-%d"),
        # The year comes last.
        (DAYS, "%d-%m-%y"),
        (DAYS, "%m/%d/%y"),
        (pd.date_range("2001-01-01", periods=365), "%d/%m/%y"),
        (pd.date_range("2001-04-03", periods=15), "%d/%m/%y"),
        (pd.date_range("2001-01-01", "2026-12-01", freq="MS"), "%m/%d/%y"),
        (pd.date_range("2001-01-01", "2026-12-01", freq="MS"), "%d.%m.%y"),
        (pd.date_range("2001-01-01", "2026-12-01", freq="MS") + pd.Timedelta(days=19), "%d-%m-%y"),
        (pd.date_range("2025-01-01", "2031-12-01", freq="MS") + pd.Timedelta(days=14), "%d-%m-%y"),
        (pd.date_range("2001-01-01", "2031-12-31", freq="17D"), "%d-%m-%y"),
        (pd.date_range("2001-01-01", "2026-12-31", freq="YE"), "%d-%m-%y"),
    ],
)
def test_two_digit_year_is_found_at_either_end(tmp_path, dates, pattern):
    path = save_dates(tmp_path / "t.csv", dates.strftime(pattern))
    assert load_table(path).unused["day"].tolist() == dates.tolist()
    table = load_table(path, keep=["day"])
    expected = (dates - pd.Timestamp(0)) / pd.Timedelta(days=1)
    np.testing.assert_allclose(table.X["day"], expected)
    assert any("year first" in str(text) for text in table.diagnostics) == pattern.startswith("%y")


def test_new_row_alone_has_the_year_first_as_in_training(tmp_path):
    train = load_table(save_dates(tmp_path / "t.csv", DAYS.strftime("%y-%m-%d")), keep=["day"])
    X, _ = read_new_rows(save_dates(tmp_path / "new.csv", ["23-04-05", "2023-04-06"]), train)
    assert X["day"].tolist() == train.X["day"][2:4].tolist()


def test_estimators_read_the_year_first_with_a_warning():
    frame = pd.DataFrame({"day": DAYS.strftime("%y-%m-%d")})
    with pytest.warns(ColumnWarning, match="year first"):
        encoder = fit_encoder(frame)
    assert encoder.encode(frame[:1]).item() == DAYS[0].timestamp() * 1e6
    with pytest.raises(ValueError, match="ambiguous"):
        encoder.encode(pd.DataFrame({"day": ["03/04/2023"]}))


@pytest.mark.parametrize(
    ("dates", "pattern"),
    [
        (pd.date_range("2021-11-01", periods=90), "%Y%m%d"),
        (pd.date_range("2021-11-01", periods=90), "%Y%m%d.0"),
        (pd.date_range("2021-01-01", periods=30, freq="MS"), "%Y%m"),
        (pd.date_range("2020-12-07", periods=30, freq="W-MON"), "%G-W%V"),
        (pd.date_range("2024-01-01", periods=10), "%m/%d/%Y"),
        (pd.bdate_range("2024-01-02", "2024-01-12"), "%m/%d/%Y"),
        (pd.DatetimeIndex([f"2024-{m}-{d}" for m in (3, 4, 5) for d in range(1, 11)]), "%m/%d/%Y"),
        (DAYS, "%d%b%Y"),
        (DAYS, "%A, %B %d, %Y"),
        (DAYS, "%a %d/%m/%Y"),
        # Each of these is valid in both orders of day and month.
        *(
            (dates, pattern)
            for pattern in ("%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M")
            for dates in (
                pd.date_range("2020-01-01", periods=40, freq="MS"),
                pd.date_range("2020-01-01", periods=12, freq="MS"),
                pd.date_range("2020-01-05", periods=40, freq=pd.DateOffset(months=1)),
                pd.date_range("2024-03-01", periods=280, freq="h"),
                pd.date_range("2024-01-01", periods=280, freq="h"),
            )
        ),
    ],
)
def test_dates_become_days(tmp_path, dates, pattern):
    table = load_table(save_dates(tmp_path / "t.csv", dates.strftime(pattern)), keep=["day"])
    assert table.dates == ["day"]
    np.testing.assert_allclose(table.X["day"], (dates - pd.Timestamp(0)) / pd.Timedelta(days=1))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("price", np.arange(190_000, 210_000, 500)),
        ("price", np.random.default_rng(0).integers(190_000, 210_000, 40)),
        ("week", np.resize(np.arange(202_401, 202_411), 40)),
        ("month", np.resize([*range(202_301, 202_313), 0], 40)),
        ("subject", np.resize(np.arange(200_101, 200_113), 40)),
        ("pin code", np.resize(np.arange(201_001, 201_013), 40)),
    ],
)
def test_other_integers_of_six_digits_are_no_dates(tmp_path, name, values):
    assert not load_table(save_dates(tmp_path / "t.csv", values, name)).dates


def test_new_date_that_contradicts_an_assumed_order_is_refused(tmp_path):
    texts = pd.date_range("2024-03-01", periods=12).strftime("%d/%m/%Y")
    train = load_table(save_dates(tmp_path / "t.csv", texts), keep=["day"])
    with pytest.raises(ValueError, match=r"line 2.*'13/03/2024'.*day or the month"):
        read_new_rows(save_dates(tmp_path / "new.csv", ["13/03/2024"]), train)


def test_times_of_day_with_am_and_pm_become_seconds(tmp_path):
    times = pd.date_range("2024-01-01", periods=48, freq="30min")
    table = load_table(save_dates(tmp_path / "t.csv", times.strftime("%I:%M %p")))
    assert table.X["day"].tolist() == list(range(0, 86_400, 1800))


def test_leading_decimals_do_not_hide_the_rest_of_a_column(tmp_path):
    decimals = [f"{index}.25" for index in range(30)]
    table = load_table(save_dates(tmp_path / "t.csv", [*decimals, "1,234.5", "NA"], "amount"))
    np.testing.assert_array_equal(table.X["amount"][-3:], [29.25, 1234.5, np.nan])
    months = pd.date_range("2015-01-01", periods=30, freq="MS").strftime("%m.%Y")
    assert load_table(save_dates(tmp_path / "t.csv", months, "sold")).dates == ["sold"]
