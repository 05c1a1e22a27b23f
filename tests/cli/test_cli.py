import csv
import errno
import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from svmens._utils.atomic_write import write_atomically
from svmens.cli import main


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    """A training table, sorted by class and then numbered. Only size determines the class."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    size = np.r_[rng.normal(2, 1, 30), rng.normal(6, 1, 30)].round(2)
    columns = {"n": range(60), "size": size, "shade": rng.choice(["dark", "pale"], 60)}
    pd.DataFrame({**columns, "kind": ["small"] * 30 + ["大"] * 30}).to_csv("train.csv", index=False)
    write_file("new.csv", "n,size,shade\n59,1,dark\n0,7,pale\n")
    return tmp_path


def write_file(name, text):
    Path(name).write_bytes(text.encode())


def run_predict(capsys, *options, train="train.csv", new="new.csv"):
    assert main(["predict", train, new, *options]) == 0
    out, err = capsys.readouterr()
    return list(csv.reader(io.StringIO(out, newline=""))), err


def start_svmens(*arguments, **options):
    command = [sys.executable, "-m", "svmens", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def test_predictions_depend_on_the_feature_and_not_the_row_number(capsys):
    rows, messages = run_predict(capsys)
    added = ["prediction", "probability", "probability_small", "probability_大"]
    assert rows[0] == ["n", "size", "shade", *added]
    assert [row[3] for row in rows[1:]] == ["small", "大"]
    assert all(0.8 < float(row[4]) <= 1 for row in rows[1:])
    assert (rows[1][4], rows[2][4]) == (rows[1][5], rows[2][6])
    assert float(rows[1][5]) + float(rows[1][6]) == pytest.approx(1)
    assert "Left out 'n'" in messages


def test_the_order_of_the_training_columns_does_not_matter(capsys):
    pd.read_csv("train.csv").iloc[:, ::-1].to_csv("other.csv", index=False)
    assert run_predict(capsys, "--target=kind", train="other.csv")[0] == run_predict(capsys)[0]


def test_input_fields_are_written_unchanged_and_in_order(capsys):
    write_file(
        "new.csv", 'note;shade ;kind;size\n"two\rlines";?;;7,50\n007; new;old;NA\n=1;dark;;1\n'
    )
    rows, _ = run_predict(capsys)
    assert [row[:4] for row in rows] == [
        ["note", "shade ", "kind", "size"],
        ["two\rlines", "?", "", "7,50"],
        ["007", " new", "old", "NA"],
        ["=1", "dark", "", "1"],
    ]
    assert (rows[1][4], rows[3][4]) == ("大", "small")


@pytest.mark.parametrize(
    ("existing", "added"),
    [
        ("prediction", ["prediction_2", "probability_2"]),
        ("probability", ["prediction", "prediction_probability"]),
    ],
)
def test_a_column_of_the_same_name_is_kept(existing, added, capsys):
    write_file("new.csv", f"size,shade,{existing}\n1,dark,mine\n")
    rows, messages = run_predict(capsys)
    assert rows[0][:5] == ["size", "shade", existing, *added]
    assert rows[1][2:4] == ["mine", "small"]
    assert added[1] in messages


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(["=1+1", "@x"], ["'=1+1", "'@x"]), (["-", "+"], ["-", "+"]), (["-1", "+1"], ["-1", "+1"])],
)
def test_labels_are_written_verbatim_with_formulas_escaped(labels, expected, capsys):
    pd.read_csv("train.csv").assign(kind=np.repeat(labels, 30)).to_csv("other.csv", index=False)
    assert [row[3] for row in run_predict(capsys, train="other.csv")[0][1:]] == expected


def test_libsvm_rows_are_written_densely(capsys):
    write_file("a", "".join(f"-1 1:{i / 9:.2f}\n+1 1:{5 + i / 9:.2f} 2:1\n" for i in range(10)))
    write_file("b", "0 1:5.05 2:1\n0\n")
    rows, _ = run_predict(capsys, train="a", new="b")
    assert [row[:4] for row in rows[1:]] == [["0", "5.05", "1", "+1"], ["0", "0", "0", "-1"]]


def test_target_leakage_is_reported_and_can_be_dropped(capsys):
    table = pd.read_csv("train.csv")
    table.assign(box=np.repeat(["S", "L"], 30)).to_csv("other.csv", index=False)
    write_file("both.csv", "size,shade,box\n1,dark,S\n")
    assert (
        "'box' alone gives"
        in run_predict(capsys, "--target=kind", train="other.csv", new="both.csv")[1]
    )
    assert run_predict(capsys, "--target=kind", "--drop=box", train="other.csv")[0][1][3] == "small"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict absent.csv new.csv", "absent.csv: no such file"),
        ("predict train.csv new.csv --target sort", "The columns are 'n', 'size'"),
        ("predict train.csv new.csv --task numbers", "is not a finite number"),
        ("predict train.csv new.csv --out ./new.csv", "is an input"),
        ("predict train.csv new.csv --out link.html", "is an input"),
        ("predict train.csv new.csv --out no/such.csv", "does not exist"),
        ("predict train.csv new.csv --out .", "is a directory"),
        ("predict train.csv new.csv --out a.xlsx", "plain CSV"),
        ("predict train.csv new.csv --out a.parquet", "plain CSV"),
        ("predict train.csv new.csv --out a.csv.zip", "plain CSV"),
        ("predict train.csv short.csv --out old.html", "missing the column(s) 'shade'"),
        ("predict train.csv new.csv --positive big", "no class 'big' to be --positive"),
        ("predict train.csv new.csv --threshold 20", "--threshold must lie between 0 and 1"),
        ("predict train.csv new.csv --time shade", "dates or numbers, but 'shade' holds"),
        ("predict train.csv new.csv --group clinic", "no column 'clinic'"),
        ("predict train.csv new.csv --group kind", "target"),
        ("report absent.csv", "no such file"),
        ("report train.csv --out link.html", "is an input"),
        ("report train.csv --out new.csv", "ends in .html"),
        ("report train.csv --out mine.html", "mine.ipynb was edited or is not a generated report"),
        ("report train.csv --out old.html --target sort", "error: train.csv: there is no column"),
    ],
)
def test_expected_error_is_one_line_and_modifies_no_file(arguments, message, directory, capsys):
    write_file("short.csv", "n,size\n1,2\n")
    write_file("old.html", "an earlier result")
    write_file("mine.ipynb", '{"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": []}')
    os.link("train.csv", "link.html")
    before = {path: path.read_bytes() for path in directory.iterdir()}
    assert main(arguments.split()) == 1
    out, err = capsys.readouterr()
    [error] = [line for line in err.splitlines() if not line.startswith("[1/")]
    assert (out, error[:14]) == ("", "svmens: error:")
    assert message in error
    assert {path: path.read_bytes() for path in directory.iterdir()} == before


def test_threshold_applies_to_the_positive_class(capsys):
    write_file("new.csv", "size,shade\n" + "".join(f"{size / 10},dark\n" for size in range(20, 60)))
    rows = run_predict(capsys, "--positive=small", "--threshold=0.2")[0][1:]
    small = np.array([float(row[4]) for row in rows])
    assert ((small > 0.2) & (small < 0.5)).any()
    assert [row[2] == "small" for row in rows] == (small >= 0.2).tolist()
    assert all(row[3] == row[4 if row[2] == "small" else 5] for row in rows)


def test_many_classes_give_the_top_three_per_row(capsys):
    x = np.arange(0, 22, 0.125) + 0.01
    pd.DataFrame({"x": x, "y": [f"c{int(value)}" for value in x]}).to_csv("many.csv", index=False)
    write_file("new.csv", "x\n10.5\n")
    header, row = run_predict(capsys, "--positive=c3", train="many.csv")[0]
    fields = dict(zip(header, row, strict=True))
    assert len(fields) == 8 and "probability_c3" in fields
    assert len({fields["prediction"], fields["second_choice"], fields["third_choice"]}) == 3
    assert fields["probability"] >= fields["second_probability"] >= fields["third_probability"]


def test_a_single_row_beyond_the_training_range_is_named_with_its_column(capsys):
    write_file("new.csv", "size,shade\n" + "4,dark\n" * 50 + "9999,dark\n4,dark\n")
    messages = run_predict(capsys)[1]
    assert "1 row(s) lie beyond the training range of 'size'" in messages
    assert "as far as 9999: line(s) 52." in messages
    assert "lie beyond" not in run_predict(capsys, new="train.csv")[1]


def test_missing_option_applies_to_both_files(capsys):
    table = pd.read_csv("train.csv")
    table.assign(size=table["size"].mask(table.index == 3, -200)).to_csv("other.csv", index=False)
    write_file("new.csv", "size,shade\n-200.0,dark\n,dark\n-100,dark\n")
    rows, messages = run_predict(capsys, "--missing", "-200", train="other.csv")
    assert rows[1][2:] == rows[2][2:]
    assert "as far as −100: line(s) 4." in messages


@pytest.mark.parametrize("options", [["--out", "out.csv"], []], ids=["file", "standard output"])
def test_a_failed_write_names_its_destination(options, monkeypatch, capsys):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("svmens.cli.predict._write_rows", raise_disk_full)
    assert main(["predict", "train.csv", "new.csv", *options]) == 1
    name = "out.csv" if options else "standard output"
    assert f"error: {name}: No space left on device" in capsys.readouterr().err


def test_missing_value_in_the_only_informative_column_gives_the_class_priors(capsys):
    size = np.random.default_rng(0).normal(100, 20, 200).round(1)
    table = pd.DataFrame({"size": size, "age": size[::-1], "kind": size > np.quantile(size, 0.7)})
    table.to_csv("other.csv", index=False)
    write_file("new.csv", "size,age\n,100\n60,100\n")
    rows, messages = run_predict(capsys, train="other.csv")
    assert float(rows[1][3]) == pytest.approx(0.7, abs=0.15)  # from only 12 imputations
    assert float(rows[2][3]) > 0.9
    assert "1 row(s) lack a value in 'size'" in messages


@pytest.mark.parametrize(
    ("options", "description"),
    [([], "rows of one 'patient_id'"), (["--time=week"], "rows close in 'week'")],
)
def test_the_models_folds_follow_the_group_or_the_time(options, description, capsys):
    table = pd.read_csv("train.csv").drop(columns="n")
    table.insert(0, "patient_id", np.arange(60) // 2)
    table.insert(0, "week", np.arange(60) % 12)
    table.to_csv("other.csv", index=False)
    assert (
        f"keep {description} together"
        in run_predict(capsys, *options, train="other.csv", new="other.csv")[1]
    )


def test_each_file_can_have_its_own_encoding_header_and_sheet(capsys):
    expected = run_predict(capsys)[0]
    Path("wide.csv").write_text(Path("train.csv").read_text("utf-8"), encoding="gbk")
    write_file("titled.csv", "a,b,c\n" + Path("new.csv").read_text("utf-8"))
    options = ["--encoding=gbk", "--encoding=utf-8", "--header=1", "--header=2"]
    assert run_predict(capsys, *options, train="wide.csv", new="titled.csv")[0] == expected

    with pd.ExcelWriter("book.xlsx") as book:
        for name in "train", "new":
            pd.read_csv(f"{name}.csv").to_excel(book, sheet_name=name, index=False)
    rows = run_predict(capsys, "--sheet=train", "--sheet=new", train="book.xlsx", new="book.xlsx")[
        0
    ]
    assert rows == [["\ufeffn", *expected[0][1:]], *expected[1:]]


@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_the_output_has_a_byte_order_mark_if_new_had_one(bom):
    write_file("new.csv", bom + "size,shade\n7,pale\n")
    assert main(["predict", "train.csv", "new.csv", "--out", "out.csv"]) == 0
    assert Path("out.csv").read_text("utf-8").startswith(bom + "size,shade,")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.slow
def test_sighup_leaves_no_temporary_file(directory):
    write_file("new.csv", "size,shade\n" + "7,dark\n" * 300_000)
    before = set(directory.iterdir())
    process = start_svmens(
        *["predict", "train.csv", "new.csv", "--out", "out.csv"],
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    process.stderr.readline()
    assert set(directory.iterdir()) > before
    process.send_signal(signal.SIGHUP)
    process.communicate(timeout=30)
    assert (process.returncode, set(directory.iterdir())) == (129, before)


def test_a_usage_error_is_two_lines(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["predict", "train.csv"])
    assert len(capsys.readouterr().err.splitlines()) == 2


def test_a_replaced_file_keeps_its_permissions(directory):
    (directory / "new.csv").chmod(0o600)
    before = (directory / "new.csv").stat().st_mode
    with write_atomically(directory / "new.csv") as file:
        file.write("text")
    assert ((directory / "new.csv").read_text(), (directory / "new.csv").stat().st_mode) == (
        "text",
        before,
    )


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_does_not_import_numpy(option):
    out, imports = start_svmens(
        option, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ).communicate()
    assert b"svmens" in out
    assert b"svmens.cli" in imports
    assert b"numpy" not in imports


def test_output_is_utf8_in_any_locale_and_a_closed_pipe_is_no_error():
    write_file("new.csv", "size,shade\n" + "7,dark\n" * 20_000)
    with start_svmens(
        "predict", "train.csv", "new.csv", env=os.environ | {"PYTHONIOENCODING": "ascii"}
    ) as process:
        process.stdout.readline()
        assert process.stdout.readline().decode().startswith("7,dark,大,")
        process.stdout.close()
        assert b"rror" not in process.stderr.read()


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.slow
def test_ctrl_c_stops_the_report_and_its_kernel(directory):
    before = set(directory.iterdir())
    # A test run that was started in the background would pass on an ignored SIGINT.
    process = start_svmens(
        "report", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    assert process.stderr.readline().startswith(b"[1/")
    kernels = psutil.Process(process.pid).children()
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=10)[1].splitlines()[-1] == b"svmens: interrupted"
    assert process.returncode == 130
    assert kernels
    assert not psutil.wait_procs(kernels, timeout=2)[1]
    assert set(directory.iterdir()) == before
