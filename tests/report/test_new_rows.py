"""New rows as people pass them to `report.predict`."""

import numpy as np
import pandas as pd
import pytest

from svmens.report.tasks import report_on
from svmens.tables import read_new_rows

ANSWERS = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


@pytest.mark.parametrize("labels", [[0, 1], [False, True], ["no", "yes"]], ids=str)
def test_predicted_labels_equal_those_of_the_dataframe(save_table, labels):
    table = pd.DataFrame({"x": np.repeat([0.5, 9.5], 20), "y": np.repeat(labels, 20)})
    table["x"] += np.random.default_rng(0).random(len(table))
    report = report_on(save_table(table))
    assert report.predict(table)["prediction"].tolist() == table["y"].tolist()
    assert report.predict(table.iloc[-1])["prediction"].tolist() == labels[1:]


@pytest.mark.parametrize("row_count", [2, 3, 5])
def test_no_row_of_a_short_survey_is_skipped(save_table, tmp_path, row_count):
    rng = np.random.default_rng(0)
    survey = pd.DataFrame(rng.choice(ANSWERS, (200, 21))).add_prefix("question ")
    train = save_table(survey).load_table()
    for start in range(0, len(survey) - row_count, row_count):
        survey[start : start + row_count].to_csv(tmp_path / "new.csv", index=False)
        assert len(read_new_rows(tmp_path / "new.csv", train)[0]) == row_count


def test_wavelengths_match_by_value(save_table, tmp_path):
    spectra = pd.DataFrame(np.random.default_rng(0).random((30, 8)), columns=900.0 + np.arange(8))
    train = save_table(spectra.assign(y=spectra[900])).load_table()
    spectra[:3].rename(columns=int).to_csv(tmp_path / "new.csv", index=False)
    X, _ = read_new_rows(tmp_path / "new.csv", train)
    np.testing.assert_allclose(X, spectra[:3])
