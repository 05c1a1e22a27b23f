from itertools import permutations, product

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from svmens import SVM
from svmens._preprocessing.encoder import fit_encoder
from svmens._preprocessing.frame import to_dataframe
from svmens._preprocessing.scaler import MAX_ONE_HOT, fit_scaler
from svmens.exceptions import ColumnWarning, UnseenValueWarning


def compute_features(train, new=None, scale="standard"):
    encoder = fit_encoder(to_dataframe(train))
    scaler = fit_scaler(encoder, encoder.encode(to_dataframe(train)), scale)
    return scaler.transform(encoder.encode(to_dataframe(train if new is None else new))).tolist()


@pytest.mark.parametrize(("scale", "expected"), [("standard", 3), ("minmax", 2), (None, 10)])
def test_scaling_comes_from_the_training_rows(scale, expected):
    assert compute_features([[2], [6]], [[10]], scale) == [[expected]]


def test_missing_value_gets_the_training_median_and_an_indicator():
    assert compute_features([[1], [2], [9], [None]], [[np.nan], [5]], None) == [[2, 1], [5, 0]]


def test_one_hot_has_a_missing_category_and_zeros_for_unseen_values():
    train = [["a"], ["b"], [None]] * 2
    with pytest.warns(UnseenValueWarning, match="1 value.* never occur.*'c'") as caught:
        actual = compute_features(train, [[np.nan], ["b"], ["c"], ["c"]])
    assert (actual, len(caught)) == ([[1, 0, 0], [0, 0, 1], [0, 0, 0], [0, 0, 0]], 1)


def test_numbers_stay_numbers_beside_text_and_as_text():
    assert compute_features([[1, "a"], [3, "b"]] * 2, scale=None)[:2] == [[1, 1, 0], [3, 0, 1]]
    assert compute_features([["1"], ["3"], ["?"]], scale=None) == [[1, 0], [3, 0], [2, 1]]


def test_a_category_is_recognised_as_a_number_or_as_text():
    train = pd.DataFrame({"doors": ["2", "4", "more"] * 2})
    assert compute_features(train, pd.DataFrame({"doors": [2.0, 4.0]})) == [[1, 0, 0], [0, 1, 0]]
    assert compute_features(pd.DataFrame({"code": pd.Categorical([1, 5] * 2)}))[:2] == [
        [1, 0],
        [0, 1],
    ]


def test_one_hot_feature_count_is_limited():
    assert len(compute_features([[f"v{i % 500}"] for i in range(1000)])[0]) == MAX_ONE_HOT
    with pytest.warns(ColumnWarning, match="Column 0 is ignored"):
        assert compute_features([[f"id{i}"] for i in range(30)]) == [[0]] * 30


def test_category_codes_are_independent_of_row_order():
    shops = pd.DataFrame({"shop": [f"s{i % 400}" for i in range(800)] + ["s399", "once"]})
    codes = fit_encoder(shops).categories[0]
    assert (sorted(codes.values()), codes["s399"]) == (list(range(400)), 0)
    assert fit_encoder(shops[::-1]).categories[0] == codes


def test_values_whose_squares_overflow_are_standardised():
    assert compute_features([[1e300], [3e300]]) == [[pytest.approx(-1)], [pytest.approx(1)]]


@pytest.mark.parametrize("token", ["n/a", " ? ", "NULL", " "])
def test_missing_token_leaves_a_column_numeric(token):
    assert compute_features([["1"], ["3"], [token]], scale=None) == [[1, 0], [3, 0], [2, 1]]


def test_non_numeric_token_among_measurements_is_missing():
    with pytest.warns(UserWarning, match="'<0.1' counts as missing"):
        actual = compute_features(
            [*([str(i)] for i in range(21)), ["<0.1"]], [["4"], [">99"]], None
        )
    assert actual == [[4, 0], [10, 1]]


@pytest.mark.parametrize(
    "convert", [lambda d: d.date, lambda d: d.astype(object), lambda d: d.to_period("D")]
)
def test_dates_are_numbers_in_any_of_their_types(convert):
    days = pd.date_range("2020-01-01", periods=3)
    train, new = pd.DataFrame({"day": days}), pd.DataFrame({"day": convert(days)})
    assert (
        compute_features(train, new, "minmax")
        == compute_features(new, train, "minmax")
        == [[0], [0.5], [1]]
    )


@pytest.mark.parametrize(("text", "value"), [("0.1", 0.1), ("1.0", 1), ("True", True)])
def test_a_category_matches_its_own_value_read_as_another_type(text, value):
    assert compute_features([[text], ["word"]] * 2, [[value]]) == [[1, 0]]


def encode_column(train, new=None):
    train, new = (to_dataframe(pd.DataFrame({"x": fields})) for fields in (train, new or train))
    return fit_encoder(train).encode(new)[:, 0].tolist()


@pytest.mark.parametrize(
    ("fields", "numbers"),
    [
        (["$5,123.40", "$7", "#N/A"], [5123.4, 7, np.nan]),
        (["1,5", "-0,25"], [1.5, -0.25]),
        (["1,234", "950", "2,500"], [1234, 950, 2500]),
        (["1.200", "950"], [1200, 950]),
        (["12%", "50 %"], [0.12, 0.5]),
        (["1970-01-01 00:00:01", "1970-01-01T01:00:02+01:00"], [1e6, 2e6]),
    ],
)
def test_text_is_read_as_in_a_file(fields, numbers):
    assert encode_column(fields) == pytest.approx(numbers, nan_ok=True)


@pytest.mark.parametrize(("train", "new"), [([3, 28], ["28%"]), (["3%", "28%"], [28.0])])
def test_another_unit_raises(train, new):
    with pytest.raises(ValueError, match="Column 'x' held .* in training, but now holds '28"):
        encode_column(train, new)


@pytest.mark.filterwarnings("error")
def test_variants_of_a_category_or_missing_token_are_matched():
    train = ["Yes", "No", None] * 2
    assert encode_column(train, ["yes", "NO ", "#N/A"]) == encode_column(train)[:3]


@pytest.mark.filterwarnings("error")
def test_declared_category_absent_from_a_fold_does_not_warn():
    table = pd.DataFrame({"x": pd.Categorical([*"aabbc"])})
    assert fit_encoder(table[:4]).encode(table[4:]).tolist() == [[-1]]


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, pa.table, lambda X: pa.table(X).to_pandas(types_mapper=pd.ArrowDtype)],
)
def test_polars_and_arrow_match_pandas(convert):
    days = pd.Series(pd.to_datetime(["2024-01-01", None, "2024-03-01", "2024-01-09"]))
    X = pd.DataFrame(
        {
            "size": [1.5, None, 3, 4],
            "word": ["a", "b", None, "a"],
            "code": pd.Categorical(["10", "2", "2", "10"]),
            "day": days.dt.date,
            "time": days.dt.tz_localize("Europe/Paris"),
            "wait": days - days[0],
        }
    )
    assert compute_features(convert(X)) == compute_features(X) == compute_features(X, convert(X))
    model = SVM().fit(convert(X), [0, 1, 1, 0])
    assert model.feature_names_in_.tolist() == list(X)
    with pytest.raises(ValueError, match="in their order"):
        model.predict(convert(X.iloc[:, ::-1]))


@pytest.mark.parametrize("values", [[{"a": 1}, {"a": 2}], [[1], [2, 3]]])
@pytest.mark.parametrize("convert", [pl.DataFrame, pa.table])
def test_nested_column_error_names_the_column(convert, values):
    with pytest.raises(ValueError, match="(?i)Column 'extra' has the nested dtype (struct|list)"):
        SVM().fit(convert({"x": [1, 2], "extra": values}), [0, 1])


@pytest.mark.filterwarnings("error")
def test_lazy_frame_error_names_the_type():
    X = pl.DataFrame({"x": [1, 2]})
    with pytest.raises(ValueError, match="LazyFrame.*collect"):
        SVM().fit(X.lazy(), [0, 1])
    with pytest.raises(ValueError, match="LazyFrame.*collect"):
        SVM().fit(X, [0, 1]).predict(X.lazy())


def test_infinity_in_an_object_column_raises():
    with pytest.raises(ValueError, match="holds an infinity"):
        compute_features([[1.5, "a"], [2.5, "b"], [np.inf, "a"]])


DURATIONS, DATES = pd.to_timedelta([0, 3000, 6000], "s"), pd.date_range("2023-04-01", periods=3)
TIME_COLUMNS = {
    "durations": [
        DURATIONS,
        DURATIONS.astype(object),
        DURATIONS.astype("duration[s][pyarrow]"),
        ["0:00:00", "0:50:00", "1:40:00"],
    ],
    "dates": [
        DATES,
        DATES.date,
        DATES.to_period("D"),
        DATES.tz_localize("UTC"),
        np.fromiter(DATES.to_numpy(), object),
        DATES.strftime("%Y-%m-%d"),
    ],
    "numbers": [[0.0, 3000, 6000], [20230401, 20230402, 20230403]],
}


def to_column(values):
    return pd.DataFrame({"when": pd.Series(values, dtype=getattr(values, "dtype", None))})


@pytest.mark.parametrize("kind", ["durations", "dates"])
def test_times_mean_the_same_in_every_type(kind):
    for train, new in product(map(to_column, TIME_COLUMNS[kind]), repeat=2):
        assert compute_features(train, new[1:2], "minmax") == [[0.5]]


@pytest.mark.parametrize(("kind", "new_kind"), list(permutations(TIME_COLUMNS, 2)))
def test_numbers_dates_and_durations_never_stand_for_each_other(kind, new_kind):
    for train, new in product(TIME_COLUMNS[kind], TIME_COLUMNS[new_kind]):
        with pytest.raises(ValueError, match=f"'when' held {kind}"):
            compute_features(to_column(train), to_column(new))


def encode_first_column(train, new):
    return fit_encoder(pd.DataFrame(train)).encode(pd.DataFrame(new))[:, 0].tolist()


@pytest.mark.filterwarnings("ignore::svmens.exceptions.ColumnWarning")
@pytest.mark.parametrize("inconsistent_date", ["03/24/2023", "31/13/2023"])
def test_one_inconsistent_date_does_not_swap_day_and_month(inconsistent_date):
    train = [*pd.date_range("2023-01-01", periods=200).strftime("%d/%m/%Y"), inconsistent_date]
    expected = pd.Timestamp("2023-04-03").timestamp() * 1e6
    assert encode_first_column({"day": train}, {"day": ["03/04/2023"]}) == [expected]


def test_dates_that_are_often_in_both_orders_give_a_warning():
    days = pd.date_range("2023-01-01", periods=60)
    with pytest.warns(ColumnWarning, match="month first"):
        fit_encoder(pd.DataFrame([*days.strftime("%d/%m/%Y"), *days.strftime("%m/%d/%Y")]))


@pytest.mark.parametrize(
    ("train", "seconds"),
    [
        (["08:15:00", "12:00:30", "20:27:10"], 14.5 * 3600),
        (["08:15", "12:00", "20:27:10"], 14.5 * 3600),
        (["0:58:15", "1:02:10", "1:45:00"], 14.5 * 60),
        (["59:30", "4:02:10", "5:45:00"], 14.5 * 60),
    ],
)
def test_a_time_of_two_parts_follows_the_magnitude_of_the_others(train, seconds):
    assert encode_first_column({"time": train}, {"time": ["14:30"]}) == [1e6 * seconds]


def test_integers_with_a_missing_value_are_no_evidence_of_a_decimal_point():
    table = {"a": ["8,567", "1,234"], "b": ["0,5", "1,5"], "c": [1, np.nan], "d": [np.nan, 2]}
    assert encode_first_column(table, table) == [8.567, 1.234]


def test_another_unit_is_refused_even_if_training_had_a_non_numeric_token():
    with pytest.warns(ColumnWarning, match="'unknown'"):
        encoder = fit_encoder(pd.DataFrame([*(f"{n} kg" for n in range(50, 80)), "unknown"]))
    with pytest.raises(ValueError, match="'500 g'"):
        encoder.encode(pd.DataFrame(["500 g"]))
    with pytest.warns(ColumnWarning, match="'refused' counts as missing"):
        assert np.isnan(encoder.encode(pd.DataFrame(["refused"]))).all()


def test_booleans_with_missing_values_accept_their_text():
    assert encode_first_column({"a": [True, None, False]}, {"a": ["TRUE", "false", "?"]})[:2] == [
        1,
        0,
    ]
