"""Units, dates and durations, and the ordinary text that resembles them."""

import numpy as np
import pandas as pd
import pytest

from svmens._preprocessing.encoder import fit_encoder
from svmens.tables import load_table, read_new_rows


@pytest.fixture
def save_column(tmp_path):
    def save_column(fields):
        table = pd.DataFrame({"x": fields, "y": np.resize(["a", "b"], len(fields))})
        table.to_csv(tmp_path / "t.csv", index=False)
        return tmp_path / "t.csv"

    return save_column


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            ["1248 CC", "998 cc", "796", " CC", "1,498 CC", "1,200 CC"],
            [1248, 998, 796, np.nan, 1498, 1200],
        ),
        (["1,5kg", "2kg", "-0,25 kg"], [1.5, 2, -0.25]),
        (["21.5 °C", "-3 °C"], [21.5, -3]),
        (["80 m²", "120.5 m²"], [80, 120.5]),
        (["850 sq ft", "920 sq ft"], [850, 920]),
        (["1 year", "2 years", "10 years"], [1, 2, 10]),
        (["1e5", "2e5", "2.5e5"], [1e5, 2e5, 2.5e5]),
        (["5 kg\u00a0", "７ kg"], [5, 7]),
        (["1.5V", "3.3V"], [1.5, 3.3]),
        (["5 km/h", "12 km/h", "NA"], [5, 12, np.nan]),
    ],
)
def test_numbers_with_one_unit(save_column, fields, expected):
    expected = pytest.approx(expected, nan_ok=True)
    assert load_table(save_column(fields)).X["x"].tolist() == expected
    X = pd.DataFrame({"x": fields})
    assert fit_encoder(X).encode(X)[:, 0].tolist() == expected


@pytest.mark.parametrize(
    "fields",
    [
        [f"{number}A" for number in range(10, 40)],
        ["12A", "12B", "14 C"],
        ["2XL", "3XL", "4XL"],
        ["S", "M", "XL", "2XL"],
        ["1.2k", "5k", "7.5k", "950"],
        ["4th", "5th", "6th"],
        ["007 ab", "012 ab"],
        ["5 kg", "300 g", "2 kg", "750 g"],
        ["5 mW", "6 mW", "7 MW"],
        ["2 doors", "4 doors", "other"],
        ["16:10", "21:09"],
        ["Marketing 2015", "Marketing 2016"],
        ["2015-16", "2016-17"],
    ],
)
def test_similar_text_stays_categorical(save_column, fields):
    assert load_table(save_column(fields * 2)).X["x"].tolist() == fields * 2


def test_another_unit_is_rejected(save_column):
    fields = [f"{number / 2} kg" for number in range(40)]
    with pytest.raises(ValueError, match=r"line 42, column 'x': '300 g'.*numbers with kg"):
        load_table(save_column([*fields, "300 g"]))
    train = load_table(save_column(fields))
    assert read_new_rows(save_column(["3 KG", "4"]), train)[0]["x"].tolist() == [3, 4]
    with pytest.raises(ValueError, match="line 3, column 'x': '4 lb'"):
        read_new_rows(save_column(["3 kg", "4 lb"]), train)


def test_ambiguous_number_with_a_unit_names_its_line(save_column):
    with pytest.raises(ValueError, match="line 3, column 'x': '1,248 CC' may have a decimal"):
        load_table(save_column(["998 CC", "1,248 CC"]))


@pytest.mark.parametrize(
    "pattern",
    ["%m.%Y", "%m/%Y", "%Y-%m", "%b %Y", "%B %Y", "%b-%y", "%Y %b", "%YM%m", "%YQ%q", "Q%q %Y"],
)
def test_months_and_quarters_are_their_first_day(save_column, pattern):
    periods = pd.period_range("1998-01", periods=24, freq="3M" if "%q" in pattern else "M")
    table = load_table(save_column(periods.strftime(pattern)), keep="x")
    assert table.dates == ["x"]
    assert pd.to_datetime(table.X["x"], unit="D").tolist() == periods.start_time.tolist()


@pytest.mark.parametrize(
    "fields",
    [["1.1985", "1.2015", "1.2033"], ["10.2015", "10.1999"], ["1.2000", "2.2000", "3.2000"]],
)
def test_four_decimals_are_not_months(save_column, fields):
    assert load_table(save_column(fields)).X["x"].tolist() == [*map(float, fields)]


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("03/25/60", "1960-03-25"),
        ("03/25/40", "1940-03-25"),
        ("25-Mar-39", "2039-03-25"),
        ("Sept. 3, 2024", "2024-09-03"),
        ("2024-01-05 10:00 EST", "2024-01-05 15:00"),
        ("2024-07-05 10:00:30 CEST", "2024-07-05 08:00:30"),
        ("01/25/2024 12:05:00 AM", "2024-01-25 00:05"),
        ("01/25/2024 12:05 pm PST", "2024-01-25 20:05"),
        ("1/25/2024, 1:05 PM", "2024-01-25 13:05"),
        ("2024-01-05T10:00:00.25-05:30", "2024-01-05 15:30:00.25"),
        ("2024-01-05T10:00:00Z", "2024-01-05 10:00"),
    ],
)
def test_timestamps(save_column, field, expected):
    X = pd.DataFrame({"x": [field] * 2})
    assert fit_encoder(X).encode(X)[0, 0] == pd.Timestamp(expected).timestamp() * 1e6
    assert load_table(save_column([field] * 2), keep="x").dates == ["x"]


@pytest.mark.parametrize(
    ("unambiguous", "expected"), [("13/01/2024", "2024-04-03"), ("01/13/2024", "2024-03-04")]
)
def test_one_date_determines_the_order_of_day_and_month(save_column, unambiguous, expected):
    table = load_table(save_column(["03/04/2024", unambiguous]), keep="x")
    assert pd.to_datetime(table.X["x"][0], unit="D") == pd.Timestamp(expected)
    assert not table.messages


@pytest.mark.parametrize(
    ("fields", "seconds"),
    [
        (["0:03:00", "1 day, 2:00:00", "36:00:01.5", "-0:00:30"], [180, 93_600, 129_601.5, -30]),
        (["59:30", "1:02:10"], [3570, 3730]),
        ([f"{hour:02}:30" for hour in range(24)], [3600 * hour + 1800 for hour in range(24)]),
    ],
)
def test_durations_are_seconds(save_column, fields, seconds):
    table = load_table(path := save_column(fields))
    assert table.X["x"].tolist() == read_new_rows(path, table)[0]["x"].tolist() == seconds


@pytest.mark.parametrize("pattern", ["{} kg", "0:00:{:02}"])
def test_target_with_a_unit_or_of_durations(tmp_path, pattern):
    table = pd.DataFrame({"x": np.arange(30) % 4, "y": map(pattern.format, range(0, 60, 2))})
    table.to_csv(tmp_path / "t.csv", index=False)
    assert load_table(tmp_path / "t.csv").y.tolist() == list(range(0, 60, 2))
