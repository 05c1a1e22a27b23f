"""Time `read_table` against `pandas.read_csv` on generated files, each on one thread.

    python -m benchmarks.reading [--rows 300000] [--columns 10] [--repeats 3] [KIND ...]

The two readers alternate, and the best time of each is reported.
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

from benchmarks.timing import time_call
from svmens import read_table

KINDS = {
    "numeric": ["decimal"],  # with a numeric target; the others have two classes
    "mixed": ["decimal", "integer", "category", "incomplete", "decimal"],
    "export": ["id", "timestamp", "decimal", "integer", "category", *["decimal", "incomplete"] * 2],
}


def generate_column(kind: str, row_count: int, rng: np.random.Generator) -> pa.Array:
    match kind:
        case "decimal":
            return pa.array(rng.normal(size=row_count).round(4))
        case "incomplete":
            is_missing = rng.random(row_count) < 0.1
            return pa.array(rng.normal(50, 10, row_count).round(2), mask=is_missing)
        case "integer":
            return pa.array(rng.integers(1000, size=row_count))
        case "category":
            return pa.array(["north", "south", "east", "west"]).take(
                rng.integers(4, size=row_count)
            )
        case "id":
            return pa.array([f"C{number:08}" for number in rng.permutation(row_count).tolist()])
    seconds = 1_600_000_000 + rng.integers(10**8, size=row_count)
    return pa.compute.strftime(pa.array(seconds, pa.timestamp("s")), "%m/%d/%Y %I:%M:%S %p")


def write_table(path: Path, kind: str, row_count: int, column_count: int) -> None:
    rng = np.random.default_rng(0)
    columns = {
        f"x{index}": generate_column(column_kind, row_count, rng)
        for index, column_kind in enumerate(np.resize(KINDS[kind], column_count))
    }
    labels = pa.array(["yes", "no"]).take(rng.integers(2, size=row_count))
    columns["target"] = generate_column("decimal", row_count, rng) if kind == "numeric" else labels
    pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", choices=list(KINDS))
    parser.add_argument("--rows", type=int, default=300_000)
    parser.add_argument("--columns", type=int, default=10)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    pd.set_option("mode.max_threads", 1)  # read_table uses one thread
    warnings.simplefilter("ignore")
    print("kind\trows\tcolumns\tread_csv_s\tread_table_s\tratio")
    for kind in args.kinds or KINDS:
        with tempfile.TemporaryDirectory() as directory:
            write_table(path := Path(directory, "table.csv"), kind, args.rows, args.columns)
            seconds = [
                [time_call(read, path)[0] for read in (pd.read_csv, read_table)]
                for _ in range(args.repeats)
            ]
        pandas_seconds, read_table_seconds = np.min(seconds, axis=0)
        print(
            f"{kind}\t{args.rows}\t{args.columns}\t{pandas_seconds:.2f}\t{read_table_seconds:.2f}\t"
            f"{read_table_seconds / pandas_seconds:.1f}"
        )


if __name__ == "__main__":
    main()
