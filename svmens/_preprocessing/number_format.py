"""Parse numbers from text, and detect their decimal mark and unit."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from svmens._preprocessing.arrow import Texts, map_distinct, pc, select_matches
from svmens._preprocessing.unit_suffix import remove_suffix

_UNIT = re.compile(r"(?:(?:R|US|A|C)?\$|[€£¥₹₩₽₺%]|CHF|EUR|USD|zł)")
_UNIT_AFFIX = re.compile(rf"^([+-]?)\s*{_UNIT.pattern}\s*|\s*{_UNIT.pattern}$")
# A spreadsheet's accounting format has $(5.00) or ($5.00) for -5, and $ - for zero.
_ACCOUNTING_NEGATIVE = re.compile(r"([^(\d]*)\(([^()]+)\)(\D*)")
_TRAILING_MINUS = re.compile(r"\d.*[.,]\d+-")  # as SAP exports it; without decimals, 2- is a grade
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_UNAMBIGUOUS_DECIMAL = re.compile(r"(?m)^-?(0[.,]\d+|\d+[.,](\d\d?|\d{4,}))$")  # excludes 1.234
# Excludes 1.234, which may be 1234; 10.2015, which may be a month; and 20240131.0.
_CERTAIN_DECIMAL = re.compile(r"-?(0\.\d+|\d+\.(?!(19|20)\d\d$)(\d?[1-9]|\d{4,}))")
_MIN_CERTAIN_DECIMALS = 2  # a single one may be a typing error
_NUMBER_BY_DECIMAL_MARK = {
    decimal: re.compile(
        rf"""[+-]?
        ( ( \d+
          | [1-9]\d{{0,2}} ([{thousands} '’]\d{{3}})+               # 1,234,567
          | [1-9]\d? ([{thousands}]\d\d)+ [{thousands}]\d{{3}}      # 12,34,567, as in India
          ) ([{decimal}]\d*)?
        | [{decimal}]\d+
        ) ([eE][+-]?\d+)?""",
        re.VERBOSE,
    )
    for decimal, thousands in (".,", ",.")
}


@dataclass(frozen=True)
class NumberFormat:
    """How a column writes its numbers.

    `ambiguous_marks` has the marks whose role the training rows did not determine. With the
    default, which is the format of a numeric dtype, 1.234 is a decimal and 1,234 is ambiguous.
    """

    decimal_mark: str = "."
    unit: str = ""
    ambiguous_marks: str = ","
    suffix: str = ""  # a unit of measurement, which a value may omit

    def parse(self, texts: Texts) -> np.ndarray:
        """The value of each text, or NaN if it is not a number in this format."""
        texts = remove_suffix(texts, self.suffix)
        if self.unit == "%":
            return map_distinct(self._parse_one, texts)
        numbers = _cast_plain_numbers(texts, self.decimal_mark)
        if (is_unparsed := np.isnan(numbers)).any():
            numbers[is_unparsed] = map_distinct(self._parse_one, texts.filter(is_unparsed))
        return numbers

    def _parse_one(self, text: str) -> float | None:
        # $5 is compatible with 5. But €5 is on another scale, and beside 5%, 5 may mean 0.05.
        units = {_find_unit(text), self.unit}
        is_compatible = len(units) == 1 or ("" in units and "%" not in units)
        return parse_number(text, self.decimal_mark) if is_compatible else None

    def find_ambiguous(self, texts: Texts) -> list[str]:
        """The texts whose value depends on the role of one of `ambiguous_marks`."""
        return [
            text
            for mark in self.ambiguous_marks  # fewer than three digits after it are decimals
            for text in select_matches(
                remove_suffix(texts, self.suffix), rf"[{mark}]\p{{Nd}}{{3}}"
            ).to_pylist()
            if None not in (parse_number(text, "."), parse_number(text, ","))
        ]

    def __str__(self) -> str:
        unit = self.unit or self.suffix
        return f"numbers with {unit}" if unit else "numbers without a unit"


def _cast_plain_numbers(texts: Texts, decimal_mark: str) -> np.ndarray:
    """Convert the texts in Arrow's subset of the syntax of `parse_number`; others give NaN."""
    if decimal_mark == ",":  # Arrow would parse the German 1.200 as 1.2
        texts = pc.replace_substring(pc.replace_substring(texts, ".", "_"), ",", ".")
    # The cast fails if one text does. So first try it without the empty texts, which is cheap.
    try:
        is_filled = pc.binary_length(texts).to_numpy() > 0
        filled = texts if is_filled.all() else pc.if_else(is_filled, texts, None)
        numbers = filled.cast(pa.float64())
    except pa.ArrowInvalid:
        texts = pc.ascii_trim_whitespace(texts)
        is_plain = pc.match_substring_regex(texts, f"^{_PLAIN_NUMBER.pattern}$")
        numbers = pc.if_else(is_plain, texts, None).cast(pa.float64())
    return np.require(numbers.to_numpy(), requirements="W")


def parse_number(text: str, decimal_mark: str) -> float | None:
    """The value of "1,234.5", "$12" or "7 %"; None if `text` is not a number."""
    if decimal_mark == "." and _PLAIN_NUMBER.fullmatch(text):
        return float(text)
    if not text.isascii():
        if any(unicodedata.category(character) == "No" for character in text):
            return None  # NFKC would turn 10² into 102
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    text = text.strip("\0").strip()
    negative = _ACCOUNTING_NEGATIVE.fullmatch(text)
    if negative and (_find_unit(text) or re.search(r"\.\d\d\)$", text)):
        text = "-" + "".join(negative.groups()).strip()
    if text.endswith("-") and _TRAILING_MINUS.fullmatch(text):
        text = "-" + text.removesuffix("-")
    digits = _UNIT_AFFIX.sub(r"\1", text, count=1)
    if digits == "-" != text and "%" not in text:
        return 0.0
    if not _NUMBER_BY_DECIMAL_MARK[decimal_mark].fullmatch(digits):
        return None
    value = float(re.sub(rf"[^\deE+\-{decimal_mark}]", "", digits).replace(",", "."))
    return value / 100 if "%" in text else value


def is_number(text: str) -> bool:
    """Whether `text` is a number with either decimal mark."""
    if text[:1].isalpha() and not _UNIT.match(text):
        return False
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def are_plain_decimals(texts: list[str]) -> bool:
    """Whether all `texts` are like -1.25, and several can be neither integers nor months."""
    if not all(map(_PLAIN_NUMBER.fullmatch, texts)):
        return False
    return sum(1 for text in texts if _CERTAIN_DECIMAL.fullmatch(text)) >= _MIN_CERTAIN_DECIMALS


def detect_decimal_mark(texts: list[str]) -> str | None:
    """The mark that `texts` require, if any: 1.5 requires a point; 1,234 and 7 allow either."""
    marked = [text for text in texts if "." in text or "," in text]
    lines = "\n".join(marked)
    for mark, other in (".,", ",."):  # the common case, decided without parsing
        is_only_mark = other not in lines and lines.count(mark) == len(marked)
        if is_only_mark and _UNAMBIGUOUS_DECIMAL.search(lines):
            return mark
    if point_lead := sum(
        (parse_number(text, ".") is not None) - (parse_number(text, ",") is not None)
        for text in marked
    ):
        return "." if point_lead > 0 else ","
    # A format that pads the decimal 1.200 with zeros would write 950.000, and not 950.
    padded = re.search(r"\d([.,])\d\d0(?!\d)", lines)
    if padded and any(re.fullmatch(r"\D*[1-9]\d\d\D*", text) for text in texts):
        return "," if padded[1] == "." else "."
    return None


def detect_unit(texts: list[str]) -> str:
    """% if most of the numbers have it; otherwise their most frequent currency, if any."""
    if not _UNIT.search("".join(texts)):
        return ""
    units = Counter(_find_unit(text) for text in texts if is_number(text))
    currency = max(sorted(set(units) - {"", "%"}), key=units.__getitem__, default="")
    return "%" if 2 * units["%"] > units.total() else currency


def _find_unit(text: str) -> str:
    return unit[0] if (unit := _UNIT.search(text)) else ""
