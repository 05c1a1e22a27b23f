"""Parse dates from text."""

import re
from dataclasses import dataclass
from datetime import date
from string import ascii_letters, whitespace

import numpy as np
import pandas as pd

from svmens._preprocessing.arrow import Texts, map_distinct, pc

MICROSECONDS_PER_DAY = 86_400e6

_MONTH_NAMES = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MONTH = rf"(?P<name>{_MONTH_NAMES})(r?uary?|ch|il|[ey]|ust|t|(t?em|o)ber)?\.?"  # "Sept."
_YEAR = r"(?P<year>(19|20)\d\d)"
_ANY_YEAR = r"(?P<year>(\d\d){1,2})"
_DATE_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_ANY_YEAR}",
        rf"(?P<day>\d\d?)\.?[ -]?{_MONTH}[ -]?{_ANY_YEAR}",
        rf"{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})",
        rf"{_MONTH}(,? ?(?=\d{{4}})|[-/]){_ANY_YEAR}",
        rf"{_YEAR}[- ]?{_MONTH}",
        rf"(?P<month>0?[1-9]|1[0-2])[-/.]{_YEAR}",
        rf"{_YEAR}([-/]| ?M)(?P<month>0[1-9]|1[0-2])",
        rf"{_YEAR}[-/ ]?Q(?P<quarter>[1-4])",
        rf"Q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
        rf"{_YEAR}[- ]?W(?P<week>\d\d?)",
        rf"{_YEAR}(?P<month>0[1-9]|1[0-2])(?P<day>0[1-9]|[12]\d|3[01])?(\.0)?",
    )
]
# Matches every text. Both `re` and Arrow's RE2 use it.
_TIMESTAMP = re.compile(
    r"(?s)^(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?P<date>.*?)"
    r"(?:,?[ T]+(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>\d\d(?:[.,]\d+)?))? *(?P<suffix>.*))?$"
)
_TIME_SUFFIX = re.compile(
    r"(?i:[ap]\.?m\b\.?)? *(?P<zone>[A-Za-z]*) *"
    r"((?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?( \D+)?)?"
)
# The UTC offsets in hours. Any other abbreviation counts as UTC. CST and BST also have rarer uses.
_ZONE_OFFSETS = {
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9},
    **{"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
DAY_MONTH_PREFIX = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.]")
SHORT_DATE = re.compile(r"(\d\d)[-/.](\d\d)[-/.](\d\d)(?:\D|$)")
_WEEKDAY_CHARACTERS = f"{ascii_letters}{whitespace}\N{NO-BREAK SPACE}.,"
_PREFIX_LENGTH = len("31/12/")
_FIRST_TWO_DIGIT_YEAR = 1940  # so 39 is 2039
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class DateFormat:
    """How a column writes its dates. `day_first` is None if training did not determine it."""

    day_first: bool | None = None
    year_first: bool = False  # in dates with a two-digit year, such as 23-04-03
    is_assumed: bool = False  # whether every training date is valid in the other order too
    unit = suffix = ""  # only a `NumberFormat` has them

    @property
    def first_part(self) -> str:
        return "year" if self.year_first else "day" if self.day_first else "month"

    def parse(self, texts: Texts) -> np.ndarray:
        """Microseconds since 1970, in UTC if a text has a time zone; NaN if it is not a date."""
        parts = pc.extract_regex(self._normalize(texts), _TIMESTAMP.pattern)
        dates, *clock, suffixes = parts.flatten()
        hours, minutes, seconds = (
            map_distinct(lambda text: float(text.replace(",", ".") or 0), part) for part in clock
        )
        is_pm = pc.match_substring_regex(suffixes, r"(?i)^p\.?m\b").to_numpy()
        is_am = pc.match_substring_regex(suffixes, r"(?i)^a\.?m\b").to_numpy()
        hours += 12 * (is_pm & (hours < 12)) - 12 * (is_am & (hours == 12))
        hours += 24 * map_distinct(self._parse_days, dates) - map_distinct(_parse_offset, suffixes)
        return (60 * hours + minutes) * 60e6 + (seconds * 1e6).round()

    def _normalize(self, texts: Texts) -> Texts:
        """Remove padding, and complete a leading two-digit year."""
        texts = pc.utf8_trim_whitespace(texts)
        if self.year_first:
            is_short = pc.match_substring_regex(texts, f"^{SHORT_DATE.pattern}")
            centuries = pc.if_else(pc.less(texts, str(_FIRST_TWO_DIGIT_YEAR % 100)), "20", "19")
            return pc.if_else(is_short, pc.binary_join_element_wise(centuries, texts, ""), texts)
        return texts

    def _parse_days(self, text: str) -> int | None:
        """Days since 1970. A week, a month or a quarter is its first day."""
        if not (parts := _match_date(text)):
            return None
        year, month, day = int(parts["year"]), int(parts.get("month", 1)), int(parts.get("day", 1))
        if "first" in parts:
            month, day = int(parts["first"]), int(parts["second"])
            is_day_first = "." in text if self.day_first is None else self.day_first
            month, day = (
                (day, month) if month > 12 or (is_day_first and day <= 12) else (month, day)
            )
        month += _MONTH_NAMES.index(parts.get("name", "jan").lower()) // len("jan|")
        month += 3 * (int(parts.get("quarter", 1)) - 1)
        if len(parts["year"]) == 2:
            year = _FIRST_TWO_DIGIT_YEAR + (year - _FIRST_TWO_DIGIT_YEAR) % 100
        try:
            if "week" in parts:
                return (date.fromisocalendar(year, int(parts["week"]), 1) - _EPOCH).days
            return (date(year, month, day) - _EPOCH).days
        except ValueError:
            return None

    def find_ambiguous(self, texts: Texts) -> list[str]:
        """The texts that depend on an undetermined `day_first`, or contradict an assumed one."""
        is_ambiguous = map_distinct(self._is_ambiguous, get_prefixes(self._normalize(texts)))
        return texts.filter(is_ambiguous > 0).to_pylist()

    def _is_ambiguous(self, prefix: str) -> bool:
        if not (match := DAY_MONTH_PREFIX.match(prefix)) or match[2] == ".":
            return False
        first, second = int(match[1]), int(match[3])
        if self.day_first is None:
            return 12 >= first != second <= 12
        return self.is_assumed and (second if self.day_first else first) > 12

    def __str__(self) -> str:
        return "dates"


def get_prefixes(texts: Texts) -> Texts:
    """The start of each text, which holds the day and month of a date such as 31/12/2024."""
    return pc.utf8_slice_codeunits(pc.utf8_ltrim(texts, _WEEKDAY_CHARACTERS), 0, _PREFIX_LENGTH)


def is_date(text: str) -> bool:
    """Whether `text` is written like a date, with or without a time."""
    return bool(_match_date(_TIMESTAMP.sub(r"\g<date>", text)))


def _match_date(text: str) -> dict[str, str]:
    """The named parts of a date without a time; empty if `text` is not one."""
    for pattern in _DATE_PATTERNS:
        if match := pattern.fullmatch(text):
            return {name: part for name, part in match.groupdict().items() if part}
    return {}


def _parse_offset(suffix: str) -> float | None:
    """The UTC offset in hours of the text after a time, such as "PM EST" or "+05:30"."""
    match = _TIME_SUFFIX.fullmatch(suffix)
    if match and match["sign"]:
        return float(f"{match['sign']}{int(match['hours']) + int(match['minutes'] or 0) / 60}")
    return _ZONE_OFFSETS.get(match["zone"].upper(), 0) if match else None


def convert_serial_dates(numbers: np.ndarray) -> pd.DatetimeIndex:
    """Convert spreadsheet serial days, YYYYMMDD integers or Unix times, told apart by magnitude."""
    median = np.nanmedian(numbers)
    if median < 1e7:
        return pd.to_datetime(numbers, unit="D", origin="1899-12-30", errors="coerce")
    if median < 1e8:  # some are invalid, or the column would be text of a `DateFormat`
        return pd.to_datetime([f"{x:.0f}" for x in numbers], format="%Y%m%d", errors="coerce")
    return pd.to_datetime(numbers, unit="s" if median < 1e11 else "ms", errors="coerce")
