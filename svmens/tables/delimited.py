"""Tokenize delimited text: detect its dialect, and split it into records."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import TextIO

import clevercsv
import pyarrow as pa
import pyarrow.csv

from svmens._preprocessing.arrow import pc
from svmens.tables.raw import Record

_MAX_SNIFFED_CHARACTERS = 100_000  # CleverCSV is too slow on rows of thousands of fields
_MIN_BLOCK_CHARACTERS = 2**21
_BLOCK_CHARACTERS_PER_COLUMN = 1000  # because Arrow has a fixed cost per column and block


def detect_dialect(head: list[str]) -> tuple[str, str]:
    """The separator and the quote character."""
    body = [line for line in head if not line.startswith("#")] or head
    if len({len(line.split()) for line in body}) == 1 < len({line.count("\t") for line in body}):
        body = [line.replace("\t", " ") for line in body]  # aligned with both tabs and spaces
    sample = "\n".join(re.sub(" +", " ", line.strip(" ")) for line in body)
    sample = re.sub(" ?([,;|\t]) ?", r"\1", sample)  # or padding is detected as the separator
    # CleverCSV takes as long as reading 100,000 rows, so it is skipped if there is no choice.
    candidates = set(",;\t|'").intersection(sample) | set(" ").intersection(body[0])
    if len(candidates) == 1 and candidates <= set(",;\t|").intersection(body[0]):
        return candidates.pop(), '"'
    with suppress(clevercsv.Error):
        if len(sample) < _MAX_SNIFFED_CHARACTERS and (
            dialect := clevercsv.Sniffer().sniff(sample.replace("\0", ""), delimiters=",;\t| ")
        ):
            has_single_quotes = dialect.quotechar == "'" and '"' not in sample
            return dialect.delimiter or ",", "'" if has_single_quotes else '"'
    return next((separator for separator in "\t;,| " if separator in body[-1]), ","), '"'


@dataclass
class Tokenizer:
    """Splits `file` with Python's `csv`, or with Arrow where both give the same fields."""

    file: TextIO
    sample: str  # of the first lines
    separator: str
    quote: str
    next_line: int = 1

    @property
    def has_initial_spaces(self) -> bool:
        pattern = f"[{self.separator}] +{self.quote}"
        return self.separator == " " or bool(re.search(pattern, self.sample))

    def read_records(self, lines: Iterable[str]) -> Iterator[Record]:
        """Yield the non-blank rows in `lines`, which begin at `next_line`, one at a time."""
        separator, quote, first_line = self.separator, self.quote, self.next_line
        if separator == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        reader = csv.reader(
            lines,
            delimiter=separator,
            quotechar=quote,
            skipinitialspace=self.has_initial_spaces,
            # Strict mode detects an unclosed quote, but rejects padding after a closing one.
            strict=separator == " "
            or not re.search(f"(?m){quote} +([{separator}]|$)", self.sample),
        )
        try:
            for fields in reader:
                line, self.next_line = self.next_line, first_line + reader.line_num
                if "".join(fields).strip():
                    yield line, fields
        except csv.Error as error:
            raise ValueError(
                f"line {self.next_line} cannot be read ({error}). Check for an unescaped or "
                "unclosed quote."
            ) from None

    def read_blocks(self, field_count: int) -> Iterator[Record | tuple[int, pa.Table]]:
        """Yield the rest of the file, with each regular block of lines as one table."""
        size = max(_MIN_BLOCK_CHARACTERS, _BLOCK_CHARACTERS_PER_COLUMN * field_count)
        while text := self.file.read(size) + self.file.readline():
            if (table := self._split_block(text, field_count)) is not None:
                yield self.next_line, table
                self.next_line += len(table)
                continue
            lines = io.StringIO(text, newline="")
            for record in self.read_records(chain(lines, self.file)):  # a field may outlast `text`
                yield record
                if lines.tell() == len(text):
                    break

    def _split_block(self, text: str, field_count: int) -> pa.Table | None:
        """The fields of `text`, if each line is one well-quoted row of `field_count` fields."""
        quote, ends, content = self.quote, rf"{self.separator}\r\n", text.encode()
        field = rf"(?:{quote}(?:[^{quote}\r\n]|{quote * 2})*{quote}|[^{quote}{ends}][^{ends}]*|)"
        pattern = rf"^(?:{field}[{ends}])*{field}$"
        if (
            self.has_initial_spaces
            or text.isspace()
            or (quote in text and not pc.match_substring_regex(content, pattern).as_py())
        ):
            return None
        names = [*map(str, range(field_count))]
        with suppress(pa.ArrowInvalid):  # a row has another number of fields
            table = pyarrow.csv.read_csv(
                pa.py_buffer(content),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(content) + 1, column_names=names
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, quote_char=quote, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(check_utf8=False, default_column_type=pa.string()),
            )
            max_length = max(pc.max(pc.binary_length(column)).as_py() for column in table.columns)
            return table if max_length <= csv.field_size_limit() else None
        return None
