"""A column means the same to `read_table`, to the estimators and in new rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmens._preprocessing.encoder import fit_encoder
from svmens.exceptions import ColumnWarning
from svmens.tables import load_table, read_new_rows

MICROSECONDS_PER_DAY = 86_400e6
TRAINING_COLUMNS = {
    "floats": [1.5, 2.25, 1200.0],
    "integers": ["5", "950", "17"],
    "decimal points": ["1.5", "1,200.25", "7"],
    "decimal commas": ["1,5", "1.200,25", "7"],
    "dollars": ["$1.50", "$1,200", "$7"],
    "percentages": ["1.5%", "20%", "7%"],
    "ISO dates": ["2023-01-31", "2023-04-03", "2023-12-01"],
    "day first": ["31/01/2023", "03/04/2023", "01/12/2023"],
    "month first": ["01/31/2023", "04/03/2023", "12/01/2023"],
    "categories": ["Yes", "No", "NA", "", "2"],
}
NUMBERS = st.from_regex(r"[-$]?[0-9]{1,4}([.,][0-9]{1,4}){0,2}%?", fullmatch=True)
AMBIGUOUS_NUMBERS = st.sampled_from(["1,234", "1.234", "1.200", "950", "0,5", "0.5", "1e3"])
DATES = st.builds(
    lambda date, pattern: date.strftime(pattern),
    st.dates(pd.Timestamp("2020-01-01").date(), pd.Timestamp("2024-12-31").date()),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y-%m-%d", "%Y-%m-%dT10:00+02:00"]),
)
TOKENS = st.sampled_from(["", "?", "NA", "-nan", "yes ", "No", "2.0", "true", "inf"])


@st.composite
def draw_batch(draw):
    kind = draw(st.sampled_from(list(TRAINING_COLUMNS)))
    has_dates = kind in ("ISO dates", "day first", "month first")
    values = DATES if has_dates else NUMBERS | AMBIGUOUS_NUMBERS
    return kind, draw(st.lists(values | TOKENS, min_size=2, max_size=5))


def save_column(path, values, name="x", separator=","):
    labels = np.resize(["a", "b"], len(values))
    pd.DataFrame({name: values, "y": labels}).to_csv(path, sep=separator, index=False)
    return path


def encode_new_values(training_values, values):
    encoder = fit_encoder(pd.DataFrame({"x": training_values}))
    return encoder.encode(pd.DataFrame({"x": values}))[:, 0].tolist()


def assert_batch_independent(parse, values):
    """A batch raises if one of its values does, and otherwise gives each value's own result."""
    accepted, expected = [], []
    for value in values:
        try:
            expected += parse([value])
            accepted.append(value)
        except ValueError:
            with pytest.raises(ValueError):
                parse(values)
    if accepted:
        assert list(map(str, parse(accepted))) == list(map(str, expected))


@pytest.mark.filterwarnings("ignore::svmens.exceptions.ColumnWarning")
@settings(max_examples=200)
@given(draw_batch())
def test_estimators_parse_a_batch_like_each_row_alone(batch):
    kind, values = batch
    encoder = fit_encoder(pd.DataFrame({"x": TRAINING_COLUMNS[kind] * 2}))
    assert_batch_independent(lambda x: encoder.encode(pd.DataFrame({"x": x})).tolist(), values)


@settings(max_examples=80)
@given(draw_batch(), st.sampled_from(",;"), st.sampled_from(",;\t"))
def test_reader_parses_a_batch_like_each_row_alone(tmp_path_factory, batch, first, second):
    (kind, values), path = batch, tmp_path_factory.mktemp("batch") / "table.csv"
    train = load_table(save_column(path, TRAINING_COLUMNS[kind] * 2, separator=first), keep="x")

    def parse(fields):
        save_column(path, fields, separator=second)
        return read_new_rows(path, train, header=1)[0]["x"].tolist()

    assert_batch_independent(parse, values)


@pytest.mark.filterwarnings("ignore::svmens.exceptions.ColumnWarning")
@pytest.mark.parametrize(
    ("name", "values", "is_categorical"),
    [
        ("zip_code", ["02139", "10001", "94110"] * 2, True),
        ("shop id", ["1", "2", "3"] * 2, True),
        ("dose code", ["0.5", "1.5", "3"] * 2, False),
        ("lactic acid", ["1", "2", "3"] * 2, False),
        ("x", ["007", "012", "007"], False),
        ("x", ["2", "4", "more"] * 3, True),
        ("x", ["TRUE", "false"] * 2, True),
        ("x", ["1", "1,3", "1,10", "2"] * 2, True),
        *(("x", values * 2, kind == "categories") for kind, values in TRAINING_COLUMNS.items()),
    ],
)
def test_reader_and_estimators_infer_the_same_schema(tmp_path, name, values, is_categorical):
    table = load_table(save_column(tmp_path / "table.csv", values, name), keep=name)
    texts = pd.DataFrame({name: map(str, values)})
    schema = fit_encoder(texts).schema[0]
    assert (schema.format is None) is is_categorical
    assert (schema.format, schema.categories) == (
        table.schema[name].format,
        table.schema[name].categories,
    )


@pytest.mark.parametrize("dtype", [int, float, object])
@pytest.mark.parametrize("name", ["zip", "error_code", "id"])
def test_numbers_under_a_code_name_stay_numeric(name, dtype):
    X = pd.DataFrame({name: [5, 7, 5, 7]}, dtype=dtype)
    assert fit_encoder(X).encode(X).ravel().tolist() == [5, 7, 5, 7]


@pytest.mark.parametrize(
    ("values", "expected"),
    [(["7,672", "950", "12"], [7672, 950, 12]), (["1", "2", "1", "two"], [1, 2, 1, np.nan])],
)
def test_estimators_warn_about_numbers_that_the_reader_rejects(tmp_path, values, expected):
    with pytest.raises(ValueError, match="'7,672' may have a decimal|'two' is not a finite"):
        load_table(save_column(tmp_path / "table.csv", values))
    with pytest.warns(ColumnWarning, match="'7,672'|'two'"):
        assert encode_new_values(values, values) == pytest.approx(expected, nan_ok=True)


@pytest.mark.filterwarnings("error")
def test_other_columns_determine_the_decimal_mark(tmp_path):
    X = pd.DataFrame({"a": ["7,672", "1,234"], "b": ["0,5", "2,25"]})
    X.assign(y=["p", "q"]).to_csv(tmp_path / "table.csv", index=False)
    expected = [[7.672, 0.5], [1.234, 2.25]]
    assert fit_encoder(X).encode(X).tolist() == expected
    assert load_table(tmp_path / "table.csv").X.to_numpy().tolist() == expected


@pytest.mark.parametrize(
    ("kind", "value"), [("ISO dates", "03/04/2023"), ("floats", "1,234"), ("integers", "1,234")]
)
def test_value_that_training_does_not_determine_raises(kind, value):
    with pytest.raises(ValueError, match=f"'{value}', which is ambiguous"):
        encode_new_values(TRAINING_COLUMNS[kind], [value])


def test_point_is_ambiguous_only_after_integers_of_four_digits():
    assert encode_new_values(["1", "2"], ["1.708"]) == [1.708]
    with pytest.raises(ValueError, match="'1.708', which is ambiguous"):
        encode_new_values(["950", "4462"], ["1.708"])


def test_ambiguous_date_in_a_file_raises_with_its_line(tmp_path):
    path = tmp_path / "table.csv"
    train = load_table(save_column(path, TRAINING_COLUMNS["ISO dates"]), keep="x")
    with pytest.raises(ValueError, match="line 3, column 'x': '03/04/2023' cannot be read"):
        read_new_rows(save_column(path, ["13/04/2023", "03/04/2023"]), train)


@pytest.mark.filterwarnings("error")
def test_unambiguous_new_values_are_parsed():
    values = ["1.234", "0,5", "1,234.5", "1.234,5", "$12"]
    assert encode_new_values([1.5, 2.5], values) == [1.234, 0.5, 1234.5, 1234.5, 12]
    dates = ["1970-02-13", "13/02/1970", "02/13/1970", "02/02/1970", "01.02.1970", "1 Feb 1970"]
    microseconds = encode_new_values(TRAINING_COLUMNS["ISO dates"], dates)
    assert [value / MICROSECONDS_PER_DAY for value in microseconds] == [43, 43, 43, 32, 31, 31]


def test_new_values_with_the_other_decimal_mark_warn():
    with pytest.warns(ColumnWarning, match="'0,5', whose decimal mark is not that of training"):
        assert encode_new_values(["1.5", "2.5"], ["0,5", "1,234"]) == [0.5, 1234]


@pytest.mark.parametrize("step", [1, -1], ids=["forward", "reversed"])
def test_a_late_decimal_comma_informs_the_reader_and_the_estimators_alike(tmp_path, step):
    other = [str(index) for index in range(300)] + [f"{index},5" for index in range(100)]
    frame = pd.DataFrame({"x": "8.993", "other": other, "y": ["a", "b"] * 200})[::step]
    frame.to_csv(tmp_path / "t.tsv", sep="\t", index=False)
    encoded = fit_encoder(frame).encode(frame)[0, 0]
    assert load_table(tmp_path / "t.tsv").X["x"][0] == encoded == 8993


def test_a_subjects_id_is_parsed_as_in_training_and_may_be_anything(tmp_path):
    train = load_table(save_column(tmp_path / "t.csv", ["1,000", "1,000,000", "7"]))
    X, raw = read_new_rows(pd.DataFrame({"x": ["1,000", "new"]}), train, subject="x")
    np.testing.assert_array_equal(X["x"], [1000, np.nan])
    assert not raw.diagnostics


@pytest.mark.parametrize("dtype", [int, float, object, "category"])
def test_days_and_compact_dates_may_share_a_batch(tmp_path, dtype):
    train = load_table(save_column(tmp_path / "t.csv", TRAINING_COLUMNS["ISO dates"]), keep="x")
    X, _ = read_new_rows(pd.DataFrame({"x": [19_500, 20230524]}).astype(dtype), train)
    assert X["x"].tolist() == [19_500, 19_501]
