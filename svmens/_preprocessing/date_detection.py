"""Detect whether a column holds dates, and the order of their day, month and year."""

from calendar import monthrange

import numpy as np
import pyarrow as pa

from svmens._preprocessing.arrow import Texts
from svmens._preprocessing.date_format import (
    DAY_MONTH_PREFIX,
    MICROSECONDS_PER_DAY,
    SHORT_DATE,
    DateFormat,
    get_prefixes,
    is_date,
)
from svmens._preprocessing.number_format import is_number
from svmens._preprocessing.text import DATE_NAME, matches_name

_MIN_DATE_FRACTION = 0.9
_MIN_UNPADDED_MONTHS = 3  # distinct, for 2.2015 to be a month and not a number
_COMPACT_DATE_NAME = f"{DATE_NAME}|(.* )?(day|month|yearmonth|period|time|dt|yyyymm(dd)?)"
_MIN_ORDER_MAJORITY = 3  # of the dates in one order of day and month to those in the other
_MAX_IRREGULARITY = 2.5  # which allows for weekends
_MIN_RATIO = 2.5  # between the irregularities of the two orders
_MONTH_STARTS = {(1, month) for month in range(1, 13)}
# As two-digit years, a span from the first week to the 30th would reach far into the future.
_EARLY_DAY = 7
_LATE_DAY = 30


def are_dates(texts: list[str], name: str) -> bool:
    """Whether nearly all of `texts`, the distinct values of the column `name`, are dates."""
    example = next(filter(is_date, texts[:5]), None)
    if example is None or sum(map(is_date, texts)) <= _MIN_DATE_FRACTION * len(texts):
        return False
    if example.removesuffix(".0").isdigit():  # 202401 may also be a week, a code or an id
        return matches_name(name, _COMPACT_DATE_NAME) and all(map(is_date, texts))
    # 10.2015 is also a number. Months have a leading zero, or several values before the point.
    months = {text[:-5] for text in texts if not text.endswith("00")}
    has_months = len(months) >= _MIN_UNPADDED_MONTHS or any(text[0] == "0" for text in texts)
    return has_months or not all(map(is_number, texts))


def detect_date_format(texts: Texts, sample: list[str]) -> DateFormat:
    """The format of the dates in `texts`, of which `sample` has some distinct ones.

    31/01/2024 and 01.02.2024 have the day first, and 01/31/2024 the month. The majority decides.
    """
    if _is_year_first(sample):
        return DateFormat(year_first=True)
    dates = [*filter(None, map(DAY_MONTH_PREFIX.match, get_prefixes(texts).unique().to_pylist()))]
    day_first = sum(int(match[1]) > 12 >= int(match[3]) for match in dates)
    month_first = sum(int(match[3]) > 12 >= int(match[1]) for match in dates)
    if max(day_first, month_first) > _MIN_ORDER_MAJORITY * min(day_first, month_first):
        return DateFormat(day_first > month_first)
    if any(match[2] == "." for match in dates):
        return DateFormat(day_first=True)
    if day_first or all(int(match[1]) == int(match[3]) for match in dates):
        return DateFormat()
    is_whole_year = {(int(match[1]), int(match[3])) for match in dates} == _MONTH_STARTS
    return DateFormat(_is_day_first_more_regular(texts, is_whole_year), is_assumed=True)


def _is_day_first_more_regular(texts: Texts, is_whole_year: bool) -> bool:
    """Whether that order spaces the days evenly, and the instants far more evenly than the other.

    01/01 to 01/12 are even in both orders, and are taken for the twelve months.
    """
    distinct = pa.chunked_array([texts.unique()])
    by_day, by_month = DateFormat(True).parse(distinct), DateFormat(False).parse(distinct)
    ratio = _measure_irregularity(by_month) / _measure_irregularity(by_day)
    is_even = _measure_irregularity(by_day // MICROSECONDS_PER_DAY) < _MAX_IRREGULARITY
    return is_even and ratio > (1 / _MIN_RATIO if is_whole_year else _MIN_RATIO)


def _measure_irregularity(times: np.ndarray) -> float:
    """The longest interval between consecutive times, relative to the mean one."""
    intervals = np.diff(np.unique(times[np.isfinite(times)]))
    return float(intervals.max() / intervals.mean()) if len(intervals) else 1.0


def _is_year_first(texts: list[str]) -> bool:
    """Whether, in dates such as 23-04-03, only the last of the three numbers can be the day."""
    dates = [[*map(int, match.groups())] for match in map(SHORT_DATE.match, texts) if match]
    if len(dates) <= _MIN_DATE_FRACTION * len(texts):
        return False
    years, months, days = zip(*dates, strict=True)
    if not (set(months) <= set(range(1, 13)) and set(days) <= set(range(1, 32))):
        return False
    if sum(not 1 <= year <= 31 for year in years) > 1:  # a single one may be a typing error
        return True
    is_spread = min(days) <= _EARLY_DAY and max(days) >= _LATE_DAY
    is_monthly = len(set(months)) > 2 and (
        max(days) == 1 or all(day == monthrange(year, month)[1] for year, month, day in dates)
    )
    return (is_spread or is_monthly) and max(years) < _LATE_DAY
