"""A student's feedback page, rendered without running the submission."""

import re
from collections import defaultdict
from html import unescape

import pytest

from svmens.course.grading.feedback import render_feedback
from svmens.course.grading.scoring import Result
from svmens.course.grading.submissions import Cell, Submission
from tests.grading.examples import answer_handout

URL = "data:image/png;base64,iVBO+/8="


def render_answers(assignment, **answers):
    cells = answer_handout(assignment.handout, **answers).cells
    submission = Submission(tuple(Cell(index, cell) for index, cell in enumerate(cells)))
    result = Result("ok", submission=submission)
    return render_feedback(assignment, "student01", result, defaultdict(str))


@pytest.mark.parametrize("markup", ["![image.png]({})", '<img src="{}" onload="f()">'])
def test_a_picture_in_the_text_becomes_an_image(assignment, markup):
    answer = f"a <b> {markup} c"
    page = render_answers(assignment, q3=answer.format(URL))
    assert re.findall(r'<img [^>]*src="(.*)">', page) == [URL]
    assert "<b>" not in page and answer.format("picture below") in unescape(page)


def test_svg_prose_and_code_stay_text(assignment):
    answers = {
        "q3": f"![a](data:image/svg+xml;base64,AAAA) A URL looks like {URL}.",
        "square": f"text = '![a]({URL})'",
    }
    page = render_answers(assignment, **answers)
    assert "<img" not in page
    assert all(answer in unescape(page) for answer in answers.values())
