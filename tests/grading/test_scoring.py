"""The points of a test cell, from the value of its last expression."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from svmens.course.grading.execution import CellResult
from svmens.course.grading.runner import convert_to_scalar
from svmens.course.grading.scoring import score_test


@pytest.mark.parametrize(
    ("expected", "values"),
    [
        (1, [1, 1.0, np.int64(1), np.float32(1), np.array(1.0), np.array([1]), Fraction(1)]),
        (0, [0, np.float64(0), -2, np.int8(-2), np.nan, np.array(np.nan), -np.inf]),
        (
            0,
            [False, np.False_, np.array([True, False]), pd.Series([True, False]), np.ones(0, bool)],
        ),
        (4, [4, 5, np.float64(5), np.inf, np.nextafter(4, 0)]),
        (4, [True, np.True_, np.array([True, True])]),
        (4, [None, "0", [0], np.zeros(2), np.str_("0"), pd.DataFrame({"a": [0, 0]}), np.ndarray]),
    ],
    ids=["partial", "not positive", "false", "maximum", "true", "other type"],
)
def test_the_last_value_decides_the_points(expected, values):
    results = [CellResult(True, convert_to_scalar(value), ()) for value in values]
    assert [score_test(result, 4) for result in results] == [expected] * len(values)
