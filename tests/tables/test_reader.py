import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
from compression import zstd

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from svmens import read_table
from svmens._analysis.leakage import find_leaking_columns
from svmens._utils import memory
from svmens._utils.diagnostics import format_diagnostic
from svmens._utils.resources import get_resource_path
from svmens.tables import load_example, load_table, read_new_rows

HEADER = ["height", "mass", "colour", "kind"]
ROWS = [
    ["1.5", "1200.5", "red", "oak"],
    ["2.25", "980", "dark green", "Érable"],
    ["", "15000", "red", "oak"],
    ["-0.5", "3.75", "dark green", "松"],
    ["3", "7", "red", "Érable"],
    ["4.5", "12", "dark green", "松"],
]
HEIGHTS = [1.5, 2.25, np.nan, -0.5, 3, 4.5]
MASSES = [1200.5, 980, 15000, 3.75, 7, 12]


def format_csv(rows=ROWS, header=HEADER, separator=",", **options):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator="\n", **options)
    writer.writerows([header, *rows] if header else rows)
    return file.getvalue()


def format_column_csv(fields, name="x", separator=","):
    return format_csv(
        [[field, "ab"[i % 2]] for i, field in enumerate(fields)], [name, "y"], separator
    )


@pytest.fixture
def save_file(tmp_path):
    def save_file(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save_file


def build_workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def build_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_stata(frame):
    frame.to_stata(buffer := io.BytesIO(), write_index=False, version=118)
    return buffer.getvalue()


CLEAN = format_csv()
GERMAN = format_csv(separator=";").replace(".", ",")
TYPED = [HEADER, *([float(a) if a else None, float(b), c, d] for a, b, c, d in ROWS)]
FRAME = pd.DataFrame(TYPED[1:], columns=HEADER)
ARFF = (
    "% a comment\n@RELATION trees\n@attribute height real\n@attribute 'mass' integer\n"
    "@attribute colour string\n@attribute kind {oak,Érable,松}\n@data\n"
    + "".join(f"{a or '?'},{b},'{c}',{d}\n" for a, b, c, d in ROWS)
)
SAME_TABLE = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "bz2": bz2.compress(CLEAN.encode()),
    "zstd": zstd.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": build_zip({"data/": "", "data/t.csv": CLEAN, "__MACOSX/data/._t.csv": "x"}),
    "xlsx in a zip": build_zip({"t.xlsx": build_workbook(data=TYPED)}),
    "parquet": FRAME.to_parquet(),
    "parquet with an index": FRAME.set_index("height").to_parquet(),
    "stata": build_stata(FRAME.astype({"height": "float32", "colour": "category"})),
    "long comments": "# a long, long story\n" * 2000 + CLEAN,
    "units": CLEAN.replace("kind\n", "kind\nm,kg,,\n"),
    "types and roles": CLEAN.replace("kind\n", "kind\nreal,real,text,text\n,,meta,class\n"),
    "a legend": "".join(
        f"{line},,{note}\n"
        for line, note in zip([*CLEAN.splitlines(), ",,,"], ["Key", "", *"ABCDEF"], strict=True)
    ),
    "a remark past the header": CLEAN.replace("\n", ",\n").replace("oak,", "oak,check", 1),
    "a spacer before the target": format_csv(
        [[*r[:3], "", r[3]] for r in ROWS], [*HEADER[:3], "", "kind"]
    ),
    "a row of means": CLEAN + "Average,2867.21,,\n",
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "bom before a quote": "\ufeff" + format_csv(quoting=csv.QUOTE_ALL),
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": format_csv(separator="\t"),
    "bars": format_csv(separator="|"),
    "decimal commas": GERMAN,
    "quoted decimal commas": format_csv(
        [[field.replace(".", ",") for field in row] for row in ROWS]
    ),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"').replace("15000", '"15,000"'),
    "thousands points": GERMAN.replace("1200", "1.200").replace("15000", "15.000"),
    "thousands spaces": GERMAN.replace("1200", "1\u00a0200").replace("15000", "15\u202f000"),
    "aligned": "".join(
        f"  {a or '?':>6} {b:>8}\t{c if ' ' not in c else f'{chr(34)}{c}{chr(34)}':12} {d} \n"
        for a, b, c, d in [HEADER, *ROWS]
    ),
    "all quoted": format_csv(quoting=csv.QUOTE_ALL),
    "single quotes": format_csv(quoting=csv.QUOTE_ALL, quotechar="'"),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": format_csv(quoting=csv.QUOTE_ALL).replace(",", " , "),
    "title": "Trees, by the river\n\n" + CLEAN,
    "padded title": "Trees,,,\n,,,\n" + CLEAN,
    "export details": "Exported by,the lab,today\nRows,6\n" + CLEAN,
    "group headings": "size,size,looks,\n" + CLEAN,
    "comments": "# made by a script, with care, and, commas\n" + CLEAN + "# end\n",
    "details of the same width": "Trees,by,the,river\nin,May,last,year\n\n" + CLEAN,
    "bare sums": "height,mass,colour,kind\n" + format_csv(header=None) + "10.75,17203.25,,all\n",
    "sep line": "sep=;\n" + GERMAN,
    "empty rows": CLEAN.replace("oak\n", "oak\n\n  \n,,,\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": CLEAN.replace("\n", ",\n").replace("kind,", "kind"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "totals and footnote": CLEAN + "Total,17183.25,,6\nSource: the lab\n",
    "pasted twice": CLEAN.replace("-0.5", "height,mass,colour,kind\n-0.5"),
    "decomposed accent": CLEAN.replace("É", "E\u0301", 1),
    "typographic numbers": CLEAN.replace("-0.5", "−0.5").replace("980", "９８０"),
    "nul": CLEAN.replace("red", "red\0", 1),
    **{
        f"missing as {token}": CLEAN.replace("\n,", f"\n{token},")
        for token in ("?", "NA", "n/a", "NaN", "***", "---", "Missing")
    },
    "xlsx": build_workbook(data=TYPED),
    "xlsx after a cover": build_workbook(cover=[["About"]], data=[["Trees"], [], *TYPED]),
    "xlsx of text": build_workbook(data=[HEADER, *ROWS]),
    "arff": ARFF,
    "arff with tabs": ARFF.replace(",", "\t").replace("@attribute ", "@attribute\t"),
    "arff with comments": "% a long story\n" * 5000 + ARFF.replace("\n", " % it's so\n"),
    "arff with spare commas": ARFF.replace("oak\n", "oak,\n").replace("松}", "松, }"),
    "arff with padding": ARFF.replace(",", " , ").replace("kind {", "kind{ "),
    "arff with crlf": gzip.compress(ARFF.replace("\n", "\r\n").encode()),
}


@pytest.mark.parametrize("variant", SAME_TABLE)
def test_file_variants_give_the_same_table(variant, save_file):
    path = save_file(SAME_TABLE[variant], "no extension")
    table = load_table(path)
    expected = pd.DataFrame(
        {"height": HEIGHTS, "mass": MASSES, "colour": pd.Categorical(["red", "dark green"] * 3)}
    )
    assert_frame_equal(table.X, expected)
    assert (table.y.name, table.y.tolist()) == ("kind", [row[-1] for row in ROWS])
    assert_frame_equal(read_new_rows(path, table)[0], expected)
    clean_table = load_table(save_file(CLEAN))
    if variant == "thousands points":  # training with decimal points does not determine 15.000
        with pytest.raises(ValueError, match="'15.000' may have a decimal mark"):
            read_new_rows(path, clean_table)
    else:
        assert_frame_equal(read_new_rows(path, clean_table)[0], expected)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (SAME_TABLE["title"], "above line 3 as a title"),
        (SAME_TABLE["pasted twice"], "line 5, which repeats the header"),
        (SAME_TABLE["a legend"], "notes beside the table: 'A', 'B'"),
        (SAME_TABLE["totals and footnote"], "line 8, a row of totals"),
        (SAME_TABLE["totals and footnote"], "line 9 and what follows as a footnote"),
        (CLEAN.replace("mass", "height"), "share a name: 'height (1)', 'height (2)'"),
        (CLEAN.replace("red", "Red", 1), "'Red', 'red' differ only by case"),
        (format_csv(header=None), "There is no header"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_skipped_or_renamed_content_has_a_diagnostic(content, expected, save_file):
    assert expected in " ".join(map(format_diagnostic, load_table(save_file(content)).messages))


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 10**6),
    kinds=st.lists(st.sampled_from(["integer", "fraction", "text"]), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t "),
    commas=st.booleans(),
    header=st.booleans(),
    integer_coded=st.booleans(),
)
def test_random_tables_round_trip(
    tmp_path_factory, seed, kinds, separator, commas, header, integer_coded
):
    rng = np.random.default_rng(seed)
    draw = {
        "integer": lambda: rng.integers(-3, 9, 30).astype(float),
        "fraction": lambda: rng.normal(0, 50, 30).round(2),
        "text": lambda: rng.permutation(["it's so", "a, b; c", 'a "b"'] * 10),
    }
    X = pd.DataFrame({f"f{j}": draw[kind]() for j, kind in enumerate(kinds)})
    y = rng.permutation([1, 2] * 15 if integer_coded else ["yes", "no"] * 15)
    path = tmp_path_factory.mktemp("random") / "table.txt"
    options = {"sep": separator, "decimal": "," if commas else ".", "float_format": "%g"}
    X.assign(y=y).to_csv(path, header=header, index=False, **options)
    table = load_table(path)
    assert table.X.to_numpy().tolist() == X.to_numpy().tolist()
    assert table.y.tolist() == y.tolist()


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        (format_csv(header=None), ["column 1", "column 2", "column 3"], 6),
        ("n,y,a\ny,n,b\nn,n,a\ny,y,b\n", ["column 1", "column 2"], 4),
        ("5.1,3.5,rare\n4.9,3,a\n4.7,3.2,a\n4.6,3.1,b\n5,3.6,b\n", ["column 1", "column 2"], 5),
        ("1.5,,,a\n4.9,3,1,a\n4.7,3.2,2,b\n4.6,3.1,5,b\n", ["column 1", "column 2", "column 3"], 4),
        ("# x y\n0.5 0\n7.5 1\n3.5 0\n", ["x"], 3),
        ("rating,y\ngood,a\ngood,b\nbad,a\naverage,b\n", ["rating"], 4),
        ("vote,party\ny,a\nn,b\nn,a\ny,b\n", ["vote"], 4),
        ("2019,2020,kind\n5,6,a\n7,2,b\n3,9,a\n1,1,b\n", ["2019", "2020"], 4),
        ("2021,2020,kind\n5,6,a\n7,2,b\n3,9,a\n1,1,b\n", ["2021", "2020"], 4),
        ("x,y\nn,1.5,a\ns,0.5,b\nn,2.5,a\n", ["column 1", "x"], 3),
        ("2021,2019,2020,y\n5,6,1,a\n7,2,2,b\n3,9,1,a\n1,1,0,b\n", ["2021", "2019", "2020"], 4),
        (",2020,2021\nn,5,0\ns,7,1\nn,3,1\n", ["column 1", "2020"], 3),
        ("Q1,Q2\nHow are you?,Would you buy it?\nok,no\nill,yes\nok,no\n", ["Q1"], 3),
        ("# of rooms,y\n3,a\n5,b\n2,a\n", ["# of rooms"], 3),
        ("0,1,2\n0.5,6.5,0\n7.5,2.5,1\n3.5,9.5,0\n", ["0", "1"], 3),
        ('"x" "y"\n"r1" 1.5 "a"\n"r2" 0.5 "b"\n"r3" 2.5 "a"\n', ["column 1", "x"], 3),
    ],
)
def test_header_detection(content, names, rows, save_file):
    table = load_table(save_file(content))
    assert (table.X.columns.tolist(), len(table.X)) == (names, rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("980", "about 980"), "line 3, column 'mass': 'about 980' is not a finite"),
        (CLEAN.replace("980", "inf"), "line 3, column 'mass'"),
        (CLEAN.replace("980", "9_80"), "line 3, column 'mass'"),
        (CLEAN.replace("980", "98%"), "line 3, column 'mass'"),
        (CLEAN.replace("980", "10²"), "line 3, column 'mass'"),
        (CLEAN.replace("980", '"9,8"'), "line 3, column 'mass'"),
        ("\n\n" + CLEAN.replace("red", '"r\ned"', 1).replace("980", "x"), "line 6, column 'mass'"),
        (ARFF.replace("980", "x"), "line 9, column 'mass'"),
        (build_workbook(data=[[], *TYPED, [1, "x", "red", "oak"]]), "line 9, column 'mass'"),
        (
            format_column_csv(["1,234", "567", "2,501"]),
            "line 2, column 'x': '1,234' may have a decimal",
        ),
        (format_column_csv(["950", "1.234", "2.501"], separator=";"), "'1.234' may have a decimal"),
        (format_column_csv(["5", "1.200", "2.500"], separator=";"), "'1.200' may have a decimal"),
        (build_workbook(data=[["a", "y"], ["1,234", 1], ["950", 2]]), "may have a"),
        (CLEAN.replace("980,", ""), "line 3 has 3 field(s) where the table has 4"),
        (CLEAN.replace("980", "9,80"), "line 3 has 5 field(s) where the table has 4"),
        (CLEAN.replace("-0.5", "oops\n-0.5"), "line 5 has 1 field(s)"),
        (CLEAN.replace("red,oak", 'red,"oak', 1), "line 2 cannot be read"),
        (
            CLEAN.replace("松", "pine").encode("cp1252"),
            "not UTF-8. Save it as 'CSV UTF-8', or name its encoding=",
        ),
        (CLEAN.encode("utf-16"), "not UTF-8. Save it as 'CSV UTF-8', or name its encoding="),
        (gzip.compress(CLEAN.encode())[:-12], "damaged"),
        (build_workbook(data=TYPED)[:500], "damaged"),
        (ARFF.replace("{oak,Érable,松}", "{}").replace(",oak\n", "\n"), "malformed"),
        (ARFF.replace(",oak\n", ",'5% oak'\n"), "5% oak"),
        (ARFF.replace(",oak\n", ",elm\n"), "elm"),
        ("1 1:0.5\n-1 1:0.2 2:1\n1 3:1 2:1\n", "line 3 is not in LIBSVM's format"),
        ("1 1:0.5\n-1 2000000000:1\n", "over the limit"),
        (b"$FL2@(#) IBM SPSS\xff", "this is an SPSS file"),
        (gzip.compress(b"X\n\0\0\0\3\xff"), "this is an R data file"),
        ('[{"x": 1, "y": "a"}]', "this is a JSON file"),
        (build_zip({"a.csv": CLEAN, "b.csv": CLEAN}), "holds 2 files: 'a.csv', 'b.csv'"),
        (FRAME.to_parquet()[:-20], "Parquet"),
        (FRAME[:0].to_parquet(), "no rows"),
        (build_stata(FRAME)[:300], "damaged"),
        (" \n", "empty"),
        ("height,kind\n", "no rows"),
        ("kind\na\nb\na\n", "only one column"),
        ("x,y\n1,a\n5,a\n", "only one class"),
        ("x,y\n" + "".join(f"{i % 3},name {i}\n" for i in range(30)), "30 different values"),
        (format_column_csv(range(30), "id"), "no column is left"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_errors_name_the_cause(content, message, save_file):
    with pytest.raises(ValueError, match=f"^table.csv: .*{re.escape(message)}"):
        read_table(save_file(content))


def test_nonexistent_path_or_target_raises(save_file, tmp_path):
    with pytest.raises(ValueError, match="no such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="not a regular file"):
        read_table(tmp_path)
    with pytest.raises(ValueError, match="'sort'. The columns are 'height', 'mass', 'colour', 'k"):
        read_table(save_file(CLEAN), target="sort")


def test_row_limit_is_checked_before_parsing(save_file, monkeypatch):
    monkeypatch.setattr(memory, "MAX_ROWS", 1000)
    with pytest.raises(ValueError, match="over the limit of 1,000"):
        read_table(save_file('x,y\n1,"never closed\n' + "1,a\n2,b\n" * 1000))


def test_any_column_can_be_the_target(save_file):
    assert read_table(save_file(CLEAN), " Colour", drop=[])[1].tolist() == ["red", "dark green"] * 3
    assert (
        load_table(save_file(format_csv(header=None)), "3").y.tolist() == ["red", "dark green"] * 3
    )


@pytest.mark.parametrize(
    ("fields", "labels", "diagnostic"),
    [
        (["None", "NA", "nan", " NA "], ["None", "NA", "nan", "NA"], "as a value of its own"),
        (["0", "NA", "1", "#N/A", "."], [0, 1], "3 row(s) without a label, the first on line 3"),
        (["TRUE", "NA", "FALSE"], ["TRUE", "FALSE"], "1 row(s) without a label"),
        (["yes", "#N/A", "no"], ["yes", "no"], "1 row(s) without a label"),
        (["1", "1.0", "+1", "-1", "2.000000e+00"], [1, 1, 1, -1, 2], "as classes"),
        (["1.1", "1.10", "1.1", "1.10"], ["1.1", "1.10", "1.1", "1.10"], None),
        (["01", "1", "01", "1"], ["01", "1", "01", "1"], "'01', '1' differ only"),
        (["a", "A", "a", "A"], ["a", "A", "a", "A"], "'A', 'a' differ only by case"),
        (
            ["a", "", "b", "?", "a"],
            ["a", "b", "a"],
            "2 row(s) without a label, the first on line 3",
        ),
    ],
)
def test_label_parsing(fields, labels, diagnostic, save_file):
    table = load_table(
        save_file(format_csv([[i + 0.5, field] for i, field in enumerate(fields)], ["x", "y"]))
    )
    assert table.y.tolist() == labels
    assert len(table.X) == len(labels)
    messages = [format_diagnostic(message) for message in table.diagnostics]
    assert diagnostic in messages[0] if diagnostic else not messages


@pytest.mark.parametrize(
    ("name", "fields", "values"),
    [
        ("x", ["$1,200.50", "-$3", "$4"], [1200.5, -3, 4]),
        ("x", ["12%", "50 %", "7.5%"], [0.12, 0.5, 0.075]),
        ("x", ["1.125", "2", "3.375"], [1.125, 2, 3.375]),
        ("x", ["1,234,567", "1,234", "5"], [1234567, 1234, 5]),
        ("x", ["0,125", "1,234", "5"], [0.125, 1.234, 5]),
        ("x", ["1.200", "950", "2.375"], [1200, 950, 2375]),
        ("x", ["1,200", "950", "2,375"], [1200, 950, 2375]),
        ("x", ["1", "1,3", "1,10", "2"], ["1", "1,3", "1,10", "2"]),
        ("x", ["1,2,4", "1,3", "1,3"], ["1,2,4", "1,3", "1,3"]),
        ("x", ["1", "1,5", "2,5", "5"], [1, 1.5, 2.5, 5]),
        ("x", ["1", "1,3", "3,3", "2"], [1, 1.3, 3.3, 2]),
        ("x", ["1,2", "1,3", "2,3"], ["1,2", "1,3", "2,3"]),
        ("Year", range(1990, 2020), list(range(1990, 2020))),
        ("x", ["NA", "EU", "AS"], ["NA", "EU", "AS"]),
        ("x", ["TRUE", "false", "True"], ["true", "false", "true"]),
        ("x", ["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        ("x", ["2", "4", "more", "2.0", "more"], ["2", "4", "more", "2", "more"]),
        ("x", ["007", "012", "007"], [7, 12, 7]),
        ("zip code", ["01234", "20095", "01234"], ["01234", "20095", "01234"]),
    ],
)
def test_value_parsing(name, fields, values, save_file):
    assert load_table(save_file(format_column_csv(fields, name))).X[name].tolist() == values


def test_caveats_are_warnings(save_file):
    with pytest.warns(UserWarning, match="Read as categories.*line 4, column 'x': 'more'"):
        read_table(save_file(format_column_csv(["2", "4", "more"] * 3)))
    with pytest.warns(UserWarning, match="despite leading zeros"):
        read_table(save_file(format_column_csv(["007", "012", "007"])))


RNG = np.random.default_rng(0)
NOT_FEATURES = {
    "row number": ("n", np.arange(200)),
    "counting down": ("n", np.arange(200)[::-1]),
    "with rows removed": ("n", np.sort(RNG.choice(260, 200, replace=False))),
    "unnamed": ("", RNG.choice(10**6, 200, replace=False)),
    "a numbering, by its name": ("Ticket No.", RNG.choice(10**6, 200, replace=False)),
    "a range for each class": ("n", np.r_[1000:1100, 5000:5100]),
    "restarting": ("n", np.r_[1:131, 1:71]),
    "by its name": ("PatientID", np.sort(RNG.integers(0, 60, 200))),
    "text id": ("n", [f"P{i:03}" for i in range(200)]),
    "free text": ("n", [f"seen, on visit {i}, to be well" for i in range(200)]),
    "dates": ("n", pd.date_range("2024-01-01", periods=200).strftime("%d/%m/%Y")),
    "serial dates": ("start date", 45000 + RNG.integers(0, 30, 200)),
    "empty": ("n", [None] * 200),
}


def make_sorted_table(**columns):
    rng = np.random.default_rng(1)
    features = {"age": rng.integers(18, 90, 200), "pay": rng.integers(10**4, 10**6, 200)}
    return pd.DataFrame({**features, **columns, "y": ["a"] * 100 + ["b"] * 100})


@pytest.mark.parametrize("kind", NOT_FEATURES)
def test_identifier_date_and_empty_columns_are_excluded(kind, save_file):
    name, values = NOT_FEATURES[kind]
    table = load_table(save_file(make_sorted_table(**{name: values}).to_csv(index=False)))
    assert (table.X.columns.tolist(), list(table.excluded)) == (
        ["age", "pay"],
        [name or "column 3"],
    )


def test_id_is_detected_in_shuffled_duplicate_rows_and_can_be_kept(save_file):
    rows = make_sorted_table(n=np.arange(200))
    path = save_file(pd.concat([rows] * 3).sample(frac=1, random_state=0).to_csv(index=False))
    assert load_table(path).X.columns.tolist() == ["age", "pay"]
    assert load_table(path, keep=["n"], drop=["pay"]).X.columns.tolist() == ["age", "n"]


def test_published_tables_lose_no_column():
    data = get_resource_path("data")
    [diagnostic] = load_table(data / "paper/breast-cancer-wisconsin.data").diagnostics[:1]
    assert "drop=" in format_diagnostic(diagnostic)
    assert load_table(data / "paper/haberman.data").X.shape == (306, 3)  # sorted by age
    for path in sorted(data.glob("suite/*.csv")):
        table, plain = load_table(path), pd.read_csv(path)
        assert table.X.shape == plain.iloc[:, :-1].shape, path.name
        assert_frame_equal(
            table.X.select_dtypes(float),
            plain.iloc[:, :-1].select_dtypes("number"),
            check_dtype=False,
        )
        assert not find_leaking_columns(table)


@pytest.mark.parametrize(
    "values",
    [
        ["cured"] * 100 + ["ill"] * 100,
        np.r_[RNG.normal(0, 1, 100), RNG.normal(9, 1, 100)],
        np.r_[RNG.normal(0, 1, 100), [np.nan] * 100],
        [0] * 99 + [1] * 101,
    ],
)
def test_target_leakage_is_detected(values, save_file):
    table = load_table(save_file(make_sorted_table(leak=values).to_csv(index=False)))
    assert find_leaking_columns(table) == ["leak"]


def test_libsvm_format_keeps_its_index_base_and_feature_count(save_file):
    train = load_table(save_file("+1 1:0.5 3:2 # first\n-1 2:1.5\n-1\n+1 qid:4 3:1\n", "train.csv"))
    assert train.X.to_numpy().tolist() == [[0.5, 0, 2], [0, 1.5, 0], [0, 0, 0], [0, 0, 1]]
    assert train.y.tolist() == [1, -1, -1, 1]
    assert read_new_rows(save_file("0 2:7\n"), train)[0].to_numpy().tolist() == [[0, 7, 0]]
    X, raw = read_new_rows(save_file("1:4 5:1\n"), train)
    assert X.to_numpy().tolist() == [[4, 0, 0]]
    assert "'5'" in raw.diagnostics[0]
    with pytest.raises(ValueError, match="indices start at 0 here"):
        read_new_rows(save_file("1 0:4\n"), train)
    from_zero = load_table(save_file("cat 0:1 1:2\ndog 2:3\n"))
    assert read_new_rows(save_file("cat 1:7\n"), from_zero)[0].to_numpy().tolist() == [[0, 7, 0]]


def test_arff_numbers_declared_nominal_are_categories_and_sparse_rows_are_filled(save_file):
    head = "@relation r\n@attribute a {1,2}\n@attribute b numeric\n@attribute y {p,q}\n@data\n"
    X, y = read_table(save_file(head + "{0 2, 1 2.5}\n{2 q}\n"))
    assert (X.to_numpy().tolist(), y.tolist()) == ([["2", 2.5], ["1", 0]], ["p", "q"])


@pytest.mark.parametrize(
    "content",
    [
        "colour,extra,mass,height\nred,x,1234,2\n",
        "KIND,Height , MASS,Colour\n?,2,1234,RED\n",
        'height,mass,colour\n2,"1,234",red\n',
        "Today's trees\nheight;mass;colour\n2,0;1234;red\n",
        "2,1234,red\n",
        "2,1234,red,oak\n",
    ],
)
def test_new_rows_are_matched_to_the_training_columns(content, save_file):
    X, _ = read_new_rows(save_file(content, "new.csv"), load_table(save_file(CLEAN)))
    assert X.to_dict("records") == [{"height": 2, "mass": 1234, "colour": "red"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("height,colour\n2,red\n", r"missing the column\(s\) 'mass'"),
        ("a,b,c\n2,5,red\n", r"missing the column\(s\) 'height', 'mass', 'colour'"),
        ("height,mass,colour\ntall,5,red\n", "line 2, column 'height': 'tall'"),
        ("height;mass;colour\n2;1,234;red\n", "may have a decimal mark"),
        ("2,5\n", "matched by position"),
        (FRAME[:0].to_parquet(), "no rows"),
        (ARFF.partition("1.5")[0], "no rows"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_incompatible_new_rows_raise(content, message, save_file):
    with pytest.raises(ValueError, match=f"^new.csv: .*{message}"):
        read_new_rows(save_file(content, "new.csv"), load_table(save_file(CLEAN)))


def test_new_rows_may_vary_a_name_and_omit_a_constant_column(save_file):
    train = load_table(save_file("leaf_size,site,year,y\n1.5,north,2024,a\n2.5,north,2024,b\n"))
    X, _ = read_new_rows(save_file("Leaf Size\n7\n8\n", "new.csv"), train)
    assert X.to_numpy().tolist() == [[7, "north", 2024], [8, "north", 2024]]


def test_new_rows_get_the_training_types(save_file):
    train = load_table(save_file(format_column_csv(["2", "4", "more"] * 3)))
    X, raw = read_new_rows(save_file("x\n2.0\n4\n6\n", "new.csv"), train)
    assert X["x"].tolist() == ["2", "4", "6"]
    assert "line 4, column 'x': '6'" in raw.diagnostics[0]
    codes = load_table(save_file(format_column_csv(["01234", "20095"] * 2, "zip")))
    assert read_new_rows(save_file("zip\n1234\n"), codes)[0]["zip"].tolist() == ["01234"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_an_encoding_can_be_named(encoding, save_file):
    path = save_file(CLEAN.replace("松", "pine").encode(encoding))
    table = load_table(path, encoding=encoding)
    assert set(table.y) == {"oak", "Érable", "pine"}
    assert read_new_rows(path, table, encoding=encoding)[1].needs_bom == (encoding == "utf-16")
    with pytest.raises(ValueError, match="no encoding= called 'klingon'"):
        read_table(path, encoding="klingon")


def test_header_line_can_be_specified(save_file):
    path = save_file("a,b,c\n7,3,1\n0.5,2.5,0\n1.5,0.5,1\n")
    table = load_table(path, header=2)
    assert (table.X.to_dict("list"), table.y.name) == ({"7": [0.5, 1.5], "3": [2.5, 0.5]}, "1")
    assert load_table(save_file("red,oak\nblue,elm\ngrey,ash\n"), header=0).X.shape == (3, 1)
    for line in (9, -1, "2"):
        with pytest.raises(ValueError, match="header="):
            read_table(path, header=line)


def test_descending_wavenumbers_are_a_header_in_a_wide_table(save_file):
    spectra = pd.DataFrame(RNG.random((20, 400)), columns=np.linspace(4000, 600, 400).round(2))
    spectra.insert(0, "oil", ["olive", "rape"] * 10)
    assert load_table(save_file(spectra.to_csv(index=False)), "oil").X.shape == (20, 400)


def test_survey_questions_are_skipped_but_a_rare_response_is_not(save_file):
    responses = "often,good,yes\nnever,bad,no\nnever,good,yes\n" * 10
    table = load_table(
        save_file("Q1,Q2,Q3\nHow often?,How good?,Again?\n{1},{2},{3}\n" + responses)
    )
    assert (len(table.y), set(table.y), len(table.diagnostics)) == (30, {"yes", "no"}, 2)
    assert len(load_table(save_file("Q1,Q2,Q3\ndaily,superb,yes\n" + responses)).y) == 31


def test_a_hidden_sheet_is_read_only_by_name(save_file):
    book = openpyxl.load_workbook(io.BytesIO(build_workbook(old=TYPED + TYPED[1:], new=TYPED)))
    book["old"].sheet_state, book.active = "hidden", 1
    book.save(path := save_file(b"", "trees.xlsx"))
    table = load_table(path)
    assert (len(table.y), len(load_table(path, sheet="Old").y)) == (6, 12)
    assert "--sheet names another" in format_diagnostic(table.diagnostics[0], "--{}".format)
    with pytest.raises(ValueError, match="Found 'old', 'new'"):
        load_table(path, sheet="older")


def test_na_is_missing_unless_declared_or_beside_blanks(save_file):
    def find_missing(content):
        return load_table(save_file(content)).X["x"].isna().tolist()

    assert find_missing(format_column_csv(["north", "NA", "", "south"])) == [
        False,
        False,
        True,
        False,
    ]
    assert find_missing(format_column_csv(["north", "NA", "north", "south"])) == [
        False,
        True,
        False,
        False,
    ]
    head = "@relation r\n@attribute x {north,NA}\n@attribute y {0,1,NA}\n@data\n"
    table = load_table(save_file(head + "north,0\nNA,1\nNA,NA\n"))
    assert (table.X["x"].tolist(), table.y.tolist()) == (["north", "NA", "NA"], ["0", "1", "NA"])


def test_semicolon_separator_overrides_other_columns_decimal_points(save_file):
    table = load_table(save_file("price;version;y\n1,200;1.0;a\n3,475;2.1;b\n"))
    assert (table.X["price"].tolist(), len(table.diagnostics)) == ([1.2, 3.475], 1)


def test_numeric_workbook_fields_keep_their_point_beside_german_text(save_file):
    rows = [["own", "cost", "pay", "y"], [1.125, "7,5", "60.710", 1], [2.375, "8,25", "51.651", 2]]
    assert load_table(save_file(build_workbook(data=rows))).X.iloc[0].tolist() == [
        1.125,
        7.5,
        60710,
    ]


@pytest.mark.parametrize("rows", [12, 200])
@pytest.mark.parametrize("name", ["salary", "price index", "cost per patient", "cell number"])
def test_sorted_measurement_is_not_an_id(name, rows, save_file):
    values = np.sort(np.random.default_rng(0).choice(9000, rows, replace=False))
    assert (
        load_table(save_file(format_column_csv(values, name))).X[name].tolist() == values.tolist()
    )


def test_high_cardinality_column_with_recurring_values_is_kept(save_file):
    table = load_table(
        save_file(format_column_csv([f"s{i % 5000}" for i in range(10_000)], "shop"))
    )
    assert table.X["shop"].nunique() == 5000


def test_excluded_columns_are_in_unused_and_a_kept_date_is_numeric(save_file):
    rows = "patient_id,seen,x,y\n7,02/01/2024,0.5,a\n7,13/01/2024,1.5,b\n8,01/02/2024,2.5,a\n"
    table = load_table(save_file(rows), drop="patient_id")
    assert (table.ids, table.dates, list(table.X)) == (["patient_id"], ["seen"], ["x"])
    assert table.unused["patient_id"].tolist() == ["7", "7", "8"]
    assert table.unused["seen"].dt.strftime("%m-%d").tolist() == ["01-02", "01-13", "02-01"]
    table = load_table(save_file(rows), keep="seen", drop="patient_id")
    assert (table.X["seen"] - table.X["seen"][0]).tolist() == [0, 11, 30]
    new, _ = read_new_rows(save_file("seen,x\n01/02/2024,1\n2024-02-01,1\n"), table)
    assert new["seen"].tolist() == [table.X["seen"][2]] * 2


@pytest.mark.parametrize("serial", [45322, 20240131, 1706659200])
def test_serial_dates(serial, save_file):
    table = load_table(save_file(f"start date,x,y\n{serial},0.5,a\n,1.5,b\n"))
    assert table.unused["start date"].tolist() == [pd.Timestamp("2024-01-31"), pd.NaT]


def test_last_row_that_equals_the_sum_is_data(save_file):
    train = load_table(save_file("a,b,y\n0,1,p\n3,2,q\n"))
    assert len(read_new_rows(save_file("a,b\n1,1\n1,0\n1,1\n0,1\n0,0\n3,3\n"), train)[0]) == 6


def test_last_row_rated_average_is_data(save_file):
    train = load_table(save_file("rating,x,z,y\ngood,1,2,a\naverage,3,1,b\npoor,2,5,a\n"))
    new = "rating,x,z\ngood,0.1,1\npoor,0.2,2\naverage,0.3,\n"
    assert len(read_new_rows(save_file(new), train)[0]) == 3


@pytest.mark.parametrize(("trained", "new"), [("28", "28%"), ("28%", "28"), ("$28", "€28")])
def test_new_rows_in_another_unit_raise(trained, new, save_file):
    train = load_table(save_file(format_column_csv([trained] * 2)))
    with pytest.raises(ValueError, match=f"line 2, column 'x': '{new}'.*training"):
        read_new_rows(save_file(f"x\n{new}\n"), train)


@pytest.mark.parametrize(("trained", "new"), [("$28", "28"), ("28", "$28")])
def test_new_rows_may_add_or_omit_a_currency(trained, new, save_file):
    train = load_table(save_file(format_column_csv([trained] * 2)))
    assert read_new_rows(save_file(f"x\n{new}\n"), train)[0]["x"].tolist() == [28]


def test_the_example_is_read_like_a_file():
    table = load_example(drop=["age"])
    assert (table.X.shape, set(table.y)) == ((306, 2), {"survived", "died"})
