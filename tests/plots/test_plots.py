from io import BytesIO
from types import SimpleNamespace
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs, make_moons
from sklearn.feature_selection import RFE
from sklearn.svm import SVC

from svmens import SVM, AutoEnsemble, HeterogeneousEnsemble, HomogeneousEnsemble, plots

X, y = make_moons(60, noise=0.3, random_state=0)
SPECIAL_STRINGS = [r"$\bad{ and $5", "<b>bold</b>", "_hidden", r"C:\$x$"]


@pytest.fixture(autouse=True)
def apply_style():
    plt.switch_backend("agg")
    with plt.rc_context():
        plots.use_style()
        yield
    plt.close("all")


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def ensemble():
    return HeterogeneousEnsemble(params=(1, 3)).fit(X, y)


def get_texts(artists):
    return [artist.get_text() for artist in artists]


def is_in_second_class_region(ax, points):
    (path,) = [
        path
        for regions in ax.collections
        if isinstance(regions, ContourSet) and regions.filled
        for path, color in zip(regions.get_paths(), regions.get_facecolor(), strict=True)
        if to_hex(color) == plots.PALETTE[1].lower()
    ]
    # A region with holes is several outlines: a point is in it if an odd number enclose it.
    outlines = [type(path)(polygon) for polygon in path.to_polygons()]
    return sum(outline.contains_points(points) for outline in outlines) % 2 == 1


def get_rendered_texts(figure):
    """Return each string that the SVG renderer receives as plain text."""
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg := BytesIO(), format="svg")
    return [node.text for node in ElementTree.fromstring(svg.getvalue()).findall(".//{*}text")]


@pytest.mark.parametrize(
    "model",
    [
        SVM("erbf", 1, 10),
        HeterogeneousEnsemble(params=(1, 3)),
        HomogeneousEnsemble("rbf", [(0.3, 10), (5, 10)]),
        AutoEnsemble(),
    ],
    ids=["one SVM", "odd vote", "even vote", "weighted vote"],
)
def test_regions_match_the_predictions(model, ax):
    assert plots.plot_regions(model.fit(X, y), X, y, ax) is ax
    points = np.random.default_rng(0).uniform(X.min(axis=0), X.max(axis=0), (500, 2))
    assert np.mean(is_in_second_class_region(ax, points) == model.predict(points)) > 0.98
    assert not plt.get_fignums()


@pytest.mark.parametrize("model", [SVM("rbf", 1, 10), HeterogeneousEnsemble(), SVC()], ids=repr)
def test_rows_are_drawn_by_class_and_support_vectors_circled(model, ax):
    model.fit(X, y)
    first, second, support_markers = plots.plot_regions(model, X, y, ax).lines
    assert np.array_equal(first.get_xydata(), X[y == 0])
    assert np.array_equal(second.get_xydata(), X[y == 1])
    assert np.array_equal(support_markers.get_xydata(), X[model.support_])


def test_feature_mask_is_not_drawn_as_support_vectors(ax):
    model = RFE(SVC(kernel="linear"), n_features_to_select=1).fit(X, y)  # `support_` masks features
    assert len(plots.plot_regions(model, X, y, ax).lines) == 2


def test_margin_edges_are_at_decision_values_of_one(ax):
    model = SVM("linear").fit(X, y)
    drawn = plots.plot_regions(model, X, y, ax, street=True).collections
    (edges,) = [lines for lines in drawn if len(lines.get_paths()) == 2 and not lines.filled]
    for edge, margin in zip(edges.get_paths(), (-1, 1), strict=True):
        assert model.decision_function(edge.vertices) == pytest.approx(margin)


def test_three_classes_get_three_regions():
    rows, labels = make_blobs(45, centers=3, random_state=0)
    model = HomogeneousEnsemble("rbf", [(1, 1), (2, 1)]).fit(rows, np.array(list("cab"))[labels])
    points = plots.Plane(rows).points
    predictions = [*model.member_predictions(points).T, model.predict(points)]
    axes = plots.plot_members_and_vote(model, rows, np.array(list("cab"))[labels])
    for panel, expected in zip(axes, predictions, strict=True):
        assert np.array_equal(model.classes_[panel.collections[0].get_array().ravel()], expected)


def test_each_member_has_a_panel_and_the_vote_is_last(ensemble):
    axes = plots.plot_members_and_vote(ensemble, X, y, Figure().subplots(2, 4))
    assert [ax.get_title() for ax in axes] == [
        *(member.name for member in ensemble.members_),
        "vote",
    ]
    predictions = [*ensemble.member_predictions(X).T, ensemble.predict(X)]
    for panel, expected in zip(axes, predictions, strict=True):
        assert np.array_equal(is_in_second_class_region(panel, X), expected)


def test_too_few_axes_or_too_many_columns_are_rejected(ensemble):
    with pytest.raises(ValueError, match="must hold 8 axes"):
        plots.plot_members_and_vote(ensemble, X, y, Figure().subplots(1, 3))
    with pytest.raises(ValueError, match="two columns"):
        plots.plot_regions(ensemble, np.ones((60, 3)), y)


def test_missing_values_do_not_affect_the_regions(ax):
    X_missing = X.copy()
    X_missing[0, 0] = np.nan
    model = SVM("linear").fit(X_missing, y)
    plots.plot_regions(model, X_missing, y, ax)
    assert np.array_equal(is_in_second_class_region(ax, X[1:]), model.predict(X[1:]))


def test_errors_match_the_predictions_and_rows_are_sorted_by_error_count(ensemble, ax):
    columns, lines = plots.plot_mistakes(ensemble, X, y, ax).lines[0].get_data()
    image = np.zeros((len(ensemble.members_) + 1, len(y)), dtype=bool)
    image[lines, columns.astype(int)] = True
    is_error = np.column_stack([ensemble.member_predictions(X), ensemble.predict(X)]) != y[:, None]
    assert is_error.any() and sorted(image.T.tolist()) == sorted(is_error.tolist())
    assert (np.diff(image[:-1].sum(axis=0)) <= 0).all()
    assert get_texts(ax.get_yticklabels())[-2:] == ["linear C=10", "vote"]


def test_scores_are_drawn_per_split_with_their_means(ensemble, ax):
    scores = np.random.default_rng(0).random((5, len(ensemble.members_) + 1))
    *dots, means = plots.plot_scores(ensemble, scores, ax).lines
    assert np.allclose([line.get_xdata() for line in dots], 100 * scores.T)
    assert np.allclose(means.get_xdata(), 100 * scores.mean(axis=0))
    with pytest.raises(ValueError, match="then the vote"):
        plots.plot_scores(ensemble, scores[:, 1:], ax)


def test_accuracies_match_the_summary(ax):
    summary = pd.DataFrame({"accuracy": [0.5, 0.75, 1, 0.25]}, ["a", "b", "vote", "majority class"])
    members, vote, majority = plots.plot_accuracies(summary, ax).lines
    assert list(members.get_xdata()) == [50, 75] and get_texts(ax.get_yticklabels()) == ["a", "b"]
    assert (vote.get_xdata()[0], majority.get_xdata()[0]) == (100, 25)


@pytest.mark.parametrize(
    ("errors", "vote", "bars", "lines"),
    [([0.1, 0.4, 0.25], 0.08, [0.25, 1, 0.625], [0.2, 0.625]), ([0, 0], 0, [0, 0], [0, 0])],
)
def test_figure_1_divides_by_the_largest_member_error(errors, vote, bars, lines, ax):
    plots.plot_relative_errors(errors, vote, ax)
    assert [bar.get_height() for bar in ax.patches] == pytest.approx(bars)
    assert [line.get_ydata()[0] for line in ax.lines] == pytest.approx(lines)


def test_screening_plot_shows_the_shortlist_and_the_final_weights(ax):
    model = AutoEnsemble().fit(X, y)
    candidates = model.race_summary()
    dropped, shortlisted = plots.plot_race(model, ax).lines
    assert sorted(dropped.get_xdata()) == sorted(candidates.first_weight[~candidates.finalist])
    assert sorted(shortlisted.get_xdata()) == sorted(candidates.first_weight[candidates.finalist])
    assert sorted(bar.get_width() for bar in ax.patches) == sorted(candidates.weight)


def test_weights_are_drawn_in_descending_order_with_totals_by_kernel(ax):
    model = AutoEnsemble().fit(X, y)
    plots.plot_weights(model, ax)
    widths = [bar.get_width() for bar in ax.patches]
    assert widths == pytest.approx(sorted(model.weights_, reverse=True))
    summary = model.summary().loc[get_texts(ax.get_yticklabels())]
    assert widths == pytest.approx(summary["weight"].tolist())
    assert get_texts(ax.texts) == [f"accuracy {score:.1%}" for score in summary["cv_accuracy"]]
    kernel = summary["kernel"].iloc[0]
    total = summary.loc[summary["kernel"] == kernel, "weight"].sum()
    assert f"{kernel}: {total:.0%}" in get_texts(ax.get_legend().get_texts())


def test_weight_of_a_custom_kernel_has_its_own_colour(ax):
    kernels = ["my_kernel", "laplacian", "other_kernel", "rbf"]
    summary = pd.DataFrame({"kernel": kernels, "weight": [0.4, 0.3, 0.2, 0.1], "cv_accuracy": 0.9})
    plots.plot_weights(SimpleNamespace(summary=lambda: summary), ax)
    colors = [to_hex(bar.get_facecolor()).upper() for bar in ax.patches]
    assert len(set(colors)) == 4
    assert colors[1::2] == [plots.COLORS["laplacian"], plots.COLORS["rbf"]]


@pytest.mark.parametrize("text", SPECIAL_STRINGS)
def test_labels_and_column_names_are_escaped(text):
    table, labels = pd.DataFrame(X, columns=[text, "other"]), np.array([text, "plain"])[y]
    model = HomogeneousEnsemble("rbf", [(1, 1)]).fit(table, labels)
    single_ax = plots.plot_regions(model, table, labels)
    panel_axes = plots.plot_members_and_vote(model, table, labels)
    for figure in (single_ax.figure, panel_axes[0].figure):
        assert {text, f"class {text}"} <= set(get_rendered_texts(figure))


@pytest.mark.parametrize("text", SPECIAL_STRINGS)
def test_custom_kernel_name_is_escaped(text):
    def kernel(A, B):
        return A @ B.T

    kernel.__name__ = text
    model = SVM(kernel).fit(X, y)
    for ax in (plots.plot_mistakes(model, X, y), plots.plot_accuracies(model.summary(X, y))):
        assert f"{text} C=1" in get_rendered_texts(ax.figure)


@pytest.mark.parametrize("model", [SVM(), HeterogeneousEnsemble(), SVC()], ids=repr)
def test_support_vectors_are_circled_only_in_the_training_set(model):
    def get_legend_labels(X_plotted, y_plotted):
        ax = plots.plot_regions(model, X_plotted, y_plotted, Figure().add_subplot())
        return [text.get_text() for text in ax.get_legend().get_texts()]

    X_test, y_test = make_moons(len(X), noise=0.3, random_state=1)
    model.fit(X, y)
    assert "support vector" in get_legend_labels(X, y)
    assert "support vector" not in get_legend_labels(X_test, y_test)
    assert "support vector" not in get_legend_labels(X_test[:9], y_test[:9])


@pytest.mark.parametrize("plot", [plots.plot_weights, plots.plot_race])
def test_labels_stay_inside_the_figure_in_the_default_style(plot):
    plt.rcdefaults()
    ax = plot(AutoEnsemble().fit(X, y))
    ax.figure.draw_without_rendering()
    assert ax.figure.bbox.padded(1).contains(*ax.get_tightbbox().min)
    assert ax.figure.bbox.padded(1).contains(*ax.get_tightbbox().max)
