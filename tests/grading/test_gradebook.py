"""grades.csv keeps the teacher's entries, and names stay text."""

import csv

import pytest

from svmens.course.grading.gradebook import Grade, Question, update_gradebook
from tests.grading.examples import read_grades

QUESTIONS = [Question("q1", 2.5, False), Question("q2", 1, False), Question("q3", 4, True)]
FULL = Grade("ok", "", {"q1": 2.5, "q2": 1})
PARTIAL = Grade("ok", "", {"q1": 0, "q2": 1})
TIMEOUT = Grade("timeout", "The timeout expired.", {"q1": 0})


def update_grades(directory, grades):
    return update_gradebook(directory, "hw1.ipynb", QUESTIONS, grades)


def save_rows(directory, rows, encoding="utf-8", delimiter=","):
    with (directory / "grades.csv").open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def enter_fields(directory, **fields):
    save_rows(directory, [row | fields for row in read_grades(directory).values()])


def get_fields(update, *columns):
    return [update.fields["student01"][column] for column in columns]


def test_a_failure_has_no_score_until_the_teacher_completes_it(tmp_path):
    update = update_grades(tmp_path, {"student01": TIMEOUT})
    assert get_fields(update, "score", "q1", "q2", "total") == ["", "0", "", ""]
    enter_fields(tmp_path, q2="1", q3="3")
    update = update_grades(tmp_path, {"student01": TIMEOUT})
    assert get_fields(update, "status", "score", "total") == ["timeout", "1", "4"]


def test_a_timeout_after_the_last_test_has_a_score(tmp_path):
    update = update_grades(tmp_path, {"student01": Grade("timeout", "", FULL.points)})
    assert get_fields(update, "status", "score") == ["timeout", "3.5"]


def test_written_points_are_pending_until_entered(tmp_path):
    columns = ("q3", "written_score", "written_pending", "total", "max_total")
    update = update_grades(tmp_path, {"student01": FULL})
    assert get_fields(update, *columns) == ["", "", "4", "", "7.5"]
    enter_fields(tmp_path, q3="0")
    update = update_grades(tmp_path, {"student01": FULL})
    assert get_fields(update, *columns) == ["0", "0", "0", "3.5", "7.5"]


@pytest.mark.parametrize(("field", "total"), [("ask", ""), ("=1+1", ""), ("40", "43.5")])
def test_a_doubtful_entry_is_kept_with_a_warning(tmp_path, field, total):
    update_grades(tmp_path, {"student01": FULL})
    enter_fields(tmp_path, q3=field)
    update = update_grades(tmp_path, {"student01": FULL})
    assert get_fields(update, "q3", "total") == [field, total]
    assert field in update.warnings[0]


def test_an_override_stays_until_it_is_cleared(tmp_path):
    update_grades(tmp_path, {"student01": PARTIAL})
    enter_fields(tmp_path, q1="2.5")
    for grade in (PARTIAL, FULL, PARTIAL):
        assert get_fields(update_grades(tmp_path, {"student01": grade}), "score") == ["3.5"]
    enter_fields(tmp_path, q1="")
    assert get_fields(update_grades(tmp_path, {"student01": PARTIAL}), "score") == ["1"]


def test_an_override_may_change_to_an_earlier_computed_value(tmp_path):
    update_grades(tmp_path, {"student01": PARTIAL})
    for field in ("2", "0"):
        enter_fields(tmp_path, q1=field)
        assert get_fields(update_grades(tmp_path, {"student01": FULL}), "q1") == [field]


def test_entries_survive_the_loss_of_the_state_file(tmp_path):
    update_grades(tmp_path, {"student01": PARTIAL})
    enter_fields(tmp_path, q1="2", q3="4")
    (tmp_path / ".svmens-grades.json").unlink()
    update = update_grades(tmp_path, {"student01": PARTIAL})
    assert get_fields(update, "q1", "q3") == ["2", "4"]
    assert "student01: kept '1' in score. Clear it to get '3'." in update.warnings


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8-sig", ";"), ("cp1252", ";"), ("utf-16", "\t")]
)
def test_a_file_that_a_spreadsheet_saved_keeps_its_entries(tmp_path, encoding, delimiter):
    update_grades(tmp_path, {"007": FULL, "étudiant02": FULL, "student03": FULL})
    rows = [
        {"group": "A;B"}
        | {name: field.replace(".5", ",50") for name, field in reversed(row.items())}
        | {"student": row["student"].lstrip("'"), "q3": "1,5", "comment": 'Très "bien",\nmerci'}
        for row in reversed(read_grades(tmp_path).values())
    ]
    save_rows(tmp_path, rows, encoding, delimiter)
    update = update_grades(tmp_path, {"007": FULL, "étudiant02": PARTIAL, "student04": FULL})
    assert update.warnings == ("these rows have no directory, and were kept: student03",)
    grades = read_grades(tmp_path, delimiter)
    assert list(grades) == ["student03", "étudiant02", "'007", "student04"]
    assert grades["student03"] == rows[0]
    assert [row["total"] for row in grades.values()] == ["", "2,5", "5", ""]
    for column in ("group", "q3", "comment"):
        assert grades["étudiant02"][column] == grades["'007"][column] == rows[0][column]


def test_names_stay_text_and_keep_their_rows(tmp_path):
    escaped = ["=1+1", "+1", "-1", "@a", "\t=1", "007", "1e5", "1-2", "TRUE", "Mar 1", "'=1+1"]
    escaped += ["1" * 16, "march2", "Sept-01", "june99"]
    plain = ["student01", "12345678", "a;=1", 'a,"b"', "marker01x", "maria2", "mark01", "julia99"]
    grades = dict.fromkeys(escaped + plain, FULL) | {"a\udcff": FULL}
    for _ in range(2):
        assert update_grades(tmp_path, grades).warnings == ()
        assert list(read_grades(tmp_path)) == [*(f"'{x}" for x in escaped), *plain, r"a\udcff"]
    assert '\n"a;=1",' in (tmp_path / "grades.csv").read_text()


def test_a_row_and_a_column_with_a_needless_apostrophe_still_match(tmp_path):
    (tmp_path / "grades.csv").write_text("student,'margin1\n'maria2,3\n")
    questions = [Question("margin1", 4, True)]
    update = update_gradebook(tmp_path, "hw1.ipynb", questions, {"maria2": Grade("ok", "", {})})
    assert (update.fields["maria2"]["total"], update.warnings) == ("3", ())
    assert list(read_grades(tmp_path)) == ["maria2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("name,points\na,1\n", "column 'student'"), ("student\na\na\n", "several rows")],
)
def test_a_file_that_cannot_be_merged_is_left_alone(tmp_path, content, message):
    (tmp_path / "grades.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        update_grades(tmp_path, {"a": FULL})
    assert (tmp_path / "grades.csv").read_text() == content


def test_another_assignments_grades_are_left_alone(tmp_path):
    update_grades(tmp_path, {"student01": FULL})
    with pytest.raises(ValueError, match="grades of hw1.ipynb"):
        update_gradebook(tmp_path, "hw2.ipynb", QUESTIONS, {"student01": FULL})
