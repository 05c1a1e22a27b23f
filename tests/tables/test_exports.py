"""Files as survey tools, spreadsheets and instruments save them."""

import numpy as np
import pytest

from svmens.tables import load_table


@pytest.fixture
def load_lines(tmp_path):
    def load_lines(*lines):
        (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
        return load_table(tmp_path / "t.csv")

    return load_lines


def append_labels(fields, separator=","):
    return [f"{field}{separator}{'ab'[i % 2]}" for i, field in enumerate(fields)]


def test_multiline_question_does_not_end_the_header(load_lines):
    imports = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in (1, 2, 3))
    responses = append_labels(f"{20 + i % 7},{i % 3}" for i in range(30))
    table = load_lines(
        "Q1,Q2,Q3", '"Age?\nIn years\n",How many pets?,Would you buy?', imports, *responses
    )
    assert list(table.X) == ["Q1", "Q2"] and len(table.X) == 30


@pytest.mark.parametrize("second", [",Response,Response", ",,Response", ",[size],"])
def test_a_subheading_is_skipped_in_a_short_narrow_table(load_lines, second):
    responses = append_labels(f"{9000 + 17 * i},{'SML'[i % 3]}" for i in range(12))
    table = load_lines("Respondent ID,Shirt,Team", second, *responses)
    assert table.y.tolist() == ["a", "b"] * 6 and "Skipped line 2" in table.messages[0]


def test_nitric_oxide_is_not_a_row_counter(load_lines):
    levels = np.random.default_rng(0).choice(900, 30, replace=False)
    assert "NO" in load_lines("NO,t,y", *append_labels(f"{n},{n % 4}" for n in levels)).X
    assert (
        "NO" not in load_lines("NO,t,y", *append_labels(f"{n},{n % 4}" for n in sorted(levels))).X
    )


@pytest.mark.parametrize(
    ("unit", "separator", "warns"), [("", ";", True), ("€", ",", True), ("", ",", False)]
)
def test_three_decimals_warn_for_currency_or_semicolons(load_lines, unit, separator, warns):
    table = load_lines(
        f"pay{separator}y", *append_labels([f"75.855{unit}", f"41.203{unit}"], separator)
    )
    assert any("thousands separator" in message for message in table.messages) is warns


@pytest.mark.parametrize(
    ("fields", "values"),
    [
        (['" $1,204.50 "', " $(310.25)", "($7.00)", " $-   "], [1204.5, -310.25, -7, 0]),
        (["12.50", "(3.25)"], [12.5, -3.25]),
        (['"R$ 1.200,50"', '"-R$ 3,00"'], [1200.5, -3]),
        (["CHF 1'200.50", "CHF 3.00"], [1200.5, 3]),
        (["12.50", "3.25-"], [12.5, -3.25]),
        (['"1.200,50-"', '"3,00-"'], [-1200.5, -3]),
        (["1-", "2-", "2+"], ["1-", "2-", "2+"]),
        (["(1)", "(2)"], ["(1)", "(2)"]),
        (["$", "$$", "-"], ["$", "$$", "-"]),
        (["1", '"1,3"', '"2,3"', "2"], ["1", "1,3", "2,3", "2"]),
    ],
)
def test_currency_formats_and_similar_text(load_lines, fields, values):
    assert load_lines("x,y", *append_labels(fields)).X["x"].tolist() == values


def test_summary_statistics_below_a_numeric_target_are_skipped(load_lines):
    rows = [f"mouse {i},{i % 5},{20 + i / 4}" for i in range(30)]
    assert (
        len(load_lines("name,dose,mass", *rows, "Mean,2,23.6", "SD,1.4,2.2", "Max,4,27.25").y) == 30
    )
    assert len(load_lines("name,dose,mass", *rows, "Max,4,27.25").y) == 31
