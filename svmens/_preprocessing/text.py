"""Normalize text, and recognize the column names that denote identifiers and dates."""

import re
import unicodedata

# Patterns for `matches_name`.
SUBJECT = "(subject|patient|participant|person|respondent|student|customer|client|user)"
RECORD = "(row|record|case|sample|obs|serial|order|invoice|account)"
ID_NAME = (
    r"(.* )?(id|uid|uuid|guid|identifier)|id .*|rowid|row ?names?|unnamed 0"
    rf"|({SUBJECT}|{RECORD})( code)? (no|nr|num|number)"
)
CODE_NAME = f"{ID_NAME}|(.* )?(zip|zipcode|postcode|plz|code)"
DATE_NAME = r"(.* )?(date|datum|timestamp)|date .*"


def normalize_whitespace(text: str) -> str:
    """Remove padding and invisible characters, and compose accents (NFC)."""
    if text.isascii() and text.isalnum():
        return text
    return " ".join(unicodedata.normalize("NFC", re.sub("[\0\u200b\ufeff]", "", text)).split())


def normalize_name(name: str) -> str:
    """Convert a name to lower-case words: PatientID and patient_id both give "patient id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def matches_name(name: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, normalize_name(name)))
