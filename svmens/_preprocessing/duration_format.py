"""Parse durations and times of day, such as 1:23:45, 9:30 PM or "2 days, 3:00:00"."""

import re
from dataclasses import dataclass
from statistics import median

import numpy as np

from svmens._preprocessing.arrow import Texts, map_distinct

_DURATION = re.compile(
    r"(?:(-?\d+) days?,? \+?)?(-?)(\d+):([0-5]\d)(?::([0-5]\d))?(\.\d+)?(?:\s?(?i:([ap])\.?m\.?))?"
)
_MIN_DURATION_FRACTION = 0.9
_HOURS_PER_DAY = 24
_MIN_CLOCK_HOUR = 3  # of the median value; times that are written as m:ss are shorter
_MAX_RATIOS = 10  # so few distinct values such as 16:10 or 08:00 are categories


@dataclass(frozen=True)
class DurationFormat:
    """`minutes_first` is whether a value of two parts, such as 59:30, is m:ss and not h:mm."""

    minutes_first: bool = False
    unit = suffix = ""  # only a `NumberFormat` has them

    def parse(self, texts: Texts) -> np.ndarray:
        """Microseconds; NaN if a text is not a duration."""
        return 1e6 * map_distinct(self._parse_seconds, texts)

    def _parse_seconds(self, text: str) -> float | None:
        if not (match := _DURATION.fullmatch(text.strip())):
            return None
        days, sign, first, second, third, fraction, meridiem = match.groups("")
        leading = int(first)
        if meridiem:  # 12 AM is 0:00, and 12 PM is 12:00
            leading = leading % 12 + (12 if meridiem.lower() == "p" else 0)
        seconds = 60 * leading + int(second)
        if third or meridiem or not (self.minutes_first or fraction):
            seconds = 60 * seconds + int(third or 0)
        return 86_400 * int(days or 0) + float(f"{sign}{seconds}{fraction}")

    def find_ambiguous(self, texts: Texts) -> list[str]:
        return []

    def __str__(self) -> str:
        return "durations"


def detect_duration_format(texts: list[str]) -> DurationFormat | None:
    """The format of `texts`, which are distinct and not missing, if nearly all are durations."""
    matches = [*filter(None, map(_DURATION.fullmatch, texts))]
    has_seconds = any(match[5] or match[6] for match in matches)
    are_durations = len(matches) > _MIN_DURATION_FRACTION * len(texts)
    is_clear = has_seconds or len(matches) > _MAX_RATIOS
    if not (are_durations and is_clear):
        return None
    # Beside 1:02:10, 14:30 is minutes and seconds. Beside 14:45:10, it is a time of day.
    hours = [int(match[3]) for match in matches if match[5]]
    two_part_matches = [match for match in matches if not match[5]]
    has_minutes = any(int(match[3]) >= _HOURS_PER_DAY or match[6] for match in two_part_matches)
    is_clock = bool(hours) and median(hours) >= _MIN_CLOCK_HOUR and not has_minutes
    return DurationFormat(minutes_first=has_seconds and not is_clock)
