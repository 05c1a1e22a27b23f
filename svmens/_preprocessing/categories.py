"""Normalize category names, and match new values to the training categories."""

import re
import unicodedata
from collections.abc import Collection

from svmens._preprocessing.missing import (
    BLANK_TOKENS,
    MISSING_TOKENS,
    find_missing_symbols,
    is_missing_token,
)
from svmens._preprocessing.text import normalize_whitespace
from svmens._utils.grouping import group_by

BOOLEAN_TOKENS = {"true": "1", "false": "0"}


def normalize_integer(text: str) -> str:
    """Convert 1, +1 and 1.0 to "1". Other text, such as the code 01, is unchanged."""
    if text[:1].isalpha() or text.isdigit():
        return text
    if re.fullmatch(r"-?[0-9]\.[0-9]+[eE]\+0[0-9]", text):  # as numpy.savetxt writes labels
        return repr(float(text)).removesuffix(".0")
    integer = re.fullmatch(r"([+-]?(0|[1-9][0-9]{0,17}))(\.0*|,00?)?", text)
    return str(int(integer[1])) if integer else text


def normalize_mark(text: str) -> str:
    """A key that is equal for variants of a mark for missing values: -200 and "-200,0 "."""
    return normalize_integer(normalize_whitespace(text)).casefold()


def normalize_key(text: str) -> str:
    """A key that is equal for variants of a value: "Red", "red." and "ｒｅｄ"; 007 and 7.0."""
    text = normalize_mark(unicodedata.normalize("NFKC", text))
    return BOOLEAN_TOKENS.get(text) or re.sub(r"^0+(?=\d+$)", "", text.rstrip(".") or text)


def normalize_categories(texts: Collection[str], is_nominal: bool) -> list[str]:
    """The category of each of a column's distinct values, with "" for a missing value.

    NA is a missing value unless the column is declared nominal, marks missing values with blanks,
    or consists of two-letter codes.
    """
    names = [normalize_integer(normalize_whitespace(text)) for text in texts]
    missing_tokens = BLANK_TOKENS if is_nominal else MISSING_TOKENS | find_missing_symbols(names)
    present = [name for name in names if name.lower() not in MISSING_TOKENS]
    are_codes = len(present) > 1 and all(len(name) == 2 and name[0].isupper() for name in present)
    if are_codes or BLANK_TOKENS.intersection(names):
        missing_tokens = missing_tokens - {"na", "n/a"}
    replacements = dict.fromkeys(missing_tokens, "") | {token: token for token in BOOLEAN_TOKENS}
    return [replacements.get(name.lower(), name) for name in names]


def match_categories(texts: list[str], categories: frozenset[str]) -> list[str]:
    """Map each new value to a training category: "yes " to "Yes". Unseen values are kept."""
    if categories.issuperset(texts):
        return texts
    names = normalize_categories(texts, is_nominal=True)
    variants = (
        {} if categories.issuperset(filter(None, names)) else group_by(categories, normalize_key)
    )

    def match_name(name: str) -> str:
        if name in categories or not name:
            return name
        matches = variants.get(normalize_key(name), [])
        return matches[0] if len(matches) == 1 else "" if is_missing_token(name) else name

    return [
        text if text in categories else match_name(name)
        for text, name in zip(texts, names, strict=True)
    ]
