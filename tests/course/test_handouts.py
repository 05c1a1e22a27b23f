"""The student's version of a teacher's notebook: what is removed, rejected and kept."""

from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from svmens._utils.notebooks import read_notebook
from svmens.course.handouts import build_handout, build_student_version
from svmens.course.notebooks import list_notebooks, remove_claims

IMPORTS = "import numpy as np\nfrom svmens.course.exercises import Exercise, Key, check"
MARKED = "def twice(x):\n    # BEGIN SOLUTION\n    return 2 * x\n    # END SOLUTION"
UNMARKED = "def twice(x):\n    return 2 * x"
CHECK = 'check("twice", twice, Exercise(twice, lambda rng: [(1,), (3,)]))'
LAMBDA_CHECK = CHECK.replace("Exercise(twice", "Exercise(lambda x: x + x")
VOTE = "def weighted_vote(votes, weights):\n    return np.sign(votes @ weights)"
VOTE_CHECK = 'check("weighted_vote", weighted_vote)'


def build_cells(*cells):
    """Return the student's version of `cells`. A string is the source of a code cell."""
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    return build_student_version(new_notebook(cells=cells)).cells


def create_executed_cell(source, text="42"):
    return new_code_cell(source, outputs=[new_output("stream", text=text)])


@pytest.mark.parametrize("line", ["# {}", "### {}", "=== {} ===", "<!-- {} -->", "{}", "# {} \r"])
@pytest.mark.parametrize(
    ("create_cell", "stub"),
    [
        (new_code_cell, "raise NotImplementedError"),
        (new_markdown_cell, "YOUR ANSWER HERE"),
        (new_raw_cell, "YOUR ANSWER HERE"),
    ],
)
def test_marked_regions_are_removed(create_cell, stub, line):
    regions = [
        f"{line.format(f'BEGIN {kind}')}\nsecret\n{line.format(f'END {kind}')}"
        for kind in ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
    ]
    (cell,) = build_cells(create_cell("\n".join(["before", *regions, "after"])))
    assert cell.source == f"before\n{stub}\nafter"


def test_nbgrader_answer_cell_without_markers_is_replaced():
    metadata = {"nbgrader": {"solution": True}}
    cells = build_cells(
        new_code_cell("secret", metadata=metadata),
        new_markdown_cell("secret", metadata=metadata),
        new_code_cell("given", metadata={"nbgrader": {"solution": False}}),
    )
    expected = ["raise NotImplementedError", "YOUR ANSWER HERE", "given"]
    assert [cell.source for cell in cells] == expected


@pytest.mark.parametrize(
    "cell",
    [
        new_raw_cell("# BEGIN SOLUTION"),
        new_markdown_cell("secret\n# END SOLUTION"),
        new_markdown_cell("# begin solution\nsecret\n# end solution"),
        new_markdown_cell("# BEGIN SOLUTION: secret"),
        new_markdown_cell("Why? <!-- BEGIN SOLUTION --> secret <!-- END SOLUTION -->"),
        new_markdown_cell("secret", metadata={"tags": ["solution"]}),
        new_code_cell("### BEGIN HIDDEN TESTS\nsecret\n### END SOLUTION"),
        new_code_cell("### BEGIN HIDDEN TEST\nsecret\n### END HIDDEN TEST"),
    ],
    ids=lambda cell: cell.source,
)
def test_malformed_marker_is_rejected_with_its_cell_number(cell):
    with pytest.raises(ValueError, match="^cell 2, "):
        build_cells(new_code_cell("assert 1", metadata={"tags": ["claim"]}), cell)


@pytest.mark.parametrize(
    "text",
    [
        "Write between # BEGIN SOLUTION and # END SOLUTION.",
        "`# BEGIN SOLUTION`\nstarts an answer, which ends at\n`# END SOLUTION`",
        "The line ### BEGIN HIDDEN TESTS starts the tests.",
        "## Begin solution design early",
        "<details><summary>Answer</summary>\n\nThe margin widens.\n</details>",
    ],
)
def test_ordinary_prose_is_unchanged(text):
    assert build_cells(new_markdown_cell(text))[0].source == text


def test_only_attachments_outside_solutions_are_kept():
    cell = new_markdown_cell(
        '![](attachment:a%20b.png) <img src="attachment:c.png">\n'
        "# BEGIN SOLUTION\n![](attachment:c)\n# END SOLUTION",
        attachments={name: {"image/png": "AAAA"} for name in ("a b.png", "c.png", "c", "unused")},
    )
    assert list(build_cells(cell)[0].attachments) == ["a b.png", "c.png"]


def test_widget_state_is_removed():
    data = {"text/plain": "Text(value='secret')", "application/vnd.jupyter.widget-view+json": {}}
    cell = new_code_cell("box", outputs=[new_output("display_data", data)])
    notebook = new_notebook(cells=[cell], metadata={"widgets": {"state": "secret"}})
    assert "secret" not in nbformat.writes(build_student_version(notebook))


def test_only_outputs_that_depend_on_a_solution_are_cleared():
    solution = "# BEGIN SOLUTION\nmodel.fit(data)\nnp.seterr()\nresult = 1\n# END SOLUTION"
    has_output_by_source = {
        "print(twice(21))": False,
        "twice??": False,
        "%%time\ny = call_twice()": False,
        "print(y)": False,
        "model.coef_": False,
        "print(result)": False,
        "np.sum(data)": True,
        "print('twice')  # result": True,
        "result = 5\nprint(result)": True,
    }
    setup = [IMPORTS, "model = data = 0\ndef call_twice(): return twice(1)", MARKED, solution]
    cells = build_cells(*setup, *map(create_executed_cell, has_output_by_source))[len(setup) :]
    assert {cell.source: bool(cell.outputs) for cell in cells} == has_output_by_source
    assert not build_cells(create_executed_cell("%history", MARKED))[0].outputs


@pytest.mark.parametrize(
    ("statement", "is_mutated"),
    [
        ("accuracy = model.fit(X).score(X)", True),
        ("print(model.steps[0].fit_transform(X))", True),
        ("losses = [member.train(X) for member in model]", True),
        ("column = model.pop('a')", True),
        ("accuracy = model.score(X) + X.sum()", False),
        ("accuracy = clone(model).fit(X).score(X.dropna())", False),
    ],
)
def test_method_call_in_an_expression_clears_only_its_objects_outputs(statement, is_mutated):
    solution = f"# BEGIN SOLUTION\n{statement}\n# END SOLUTION"
    cells = build_cells("model = X = 0", solution, *map(create_executed_cell, ["model", "X"]))
    assert [bool(cell.outputs) for cell in cells[2:]] == [not is_mutated, True]


@pytest.mark.parametrize(
    "sources",
    [
        [UNMARKED, CHECK],
        [UNMARKED, LAMBDA_CHECK],
        [MARKED, UNMARKED, CHECK],
        ["twice = lambda x: 2 * x", LAMBDA_CHECK],
        ["factor = 2", "def twice(x): return factor * x", LAMBDA_CHECK],
        [f"{MARKED.replace('twice', 'other')}\n{UNMARKED}", CHECK],
        [MARKED, "def model(x): return x + x", CHECK.replace("(twice", "(model")],
        [
            MARKED.replace("twice", "first"),
            CHECK.replace("twice", "first"),
            "def twice(x): return first(x)",
            CHECK,
        ],
        [UNMARKED, "check('twice', twice, Key.recorded([], 0, [({'x': 3}, 6, [])]))"],
        [VOTE, VOTE_CHECK],
        ["from svmens.course import exercises as e", VOTE, f"e.{VOTE_CHECK}"],
    ],
)
def test_unmarked_answer_is_rejected(sources):
    with pytest.raises(ValueError, match=f"^cell {len(sources)}, .* is the answer to a check"):
        build_cells(IMPORTS, *sources)


@pytest.mark.parametrize(
    ("unmarked", "sources"),
    [
        ("def add(a, b): return a + b", [MARKED.replace("2 * x", "add(x, x)"), CHECK]),
        ("def twice(x): return inner(x)", [MARKED.replace("twice", "inner"), CHECK]),
        ("def twice(x): return x * x  # fix this", [LAMBDA_CHECK]),
        ("def twice(x): raise NotImplementedError", [LAMBDA_CHECK]),
        ("def slow(x): return x + x", [MARKED, CHECK.replace("(twice", "(lambda x: slow(x)")]),
        ("def weighted_vote(votes, weights): pass", [VOTE_CHECK]),
        (UNMARKED, ["def check(label, function): pass", 'check("twice", twice)']),
        (UNMARKED, ["from helpers import check", 'check("twice", twice)']),
    ],
)
def test_helper_or_starter_code_is_kept(unmarked, sources):
    assert build_cells(IMPORTS, unmarked, *sources)[1].source == unmarked


def test_aliased_exercise_is_recorded():
    alias = "from svmens.course.exercises import Exercise as Task"
    cells = build_cells(IMPORTS, alias, MARKED, LAMBDA_CHECK.replace("Exercise", "Task "))
    assert "Key.recorded" in cells[-1].source and "x + x" not in cells[-1].source


def test_exercise_reads_the_notebooks_files_and_overwrites_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    solution = (
        "# BEGIN SOLUTION\nfrom pathlib import Path\nPath('results.csv').write_text('answer')\n"
        "factor = int(Path('data/factor.txt').read_text()) + helpers.OFFSET\n# END SOLUTION"
    )
    sources = [IMPORTS, "import helpers", solution, MARKED.replace("2 *", "factor *"), CHECK]
    notebook = new_notebook(cells=list(map(new_code_cell, sources)))
    for offset in (1, 2):  # two modules with the same name
        directory = Path(f"source{offset}")
        (directory / "data").mkdir(parents=True)
        (directory / "data" / "factor.txt").write_text("70")
        (directory / "helpers.py").write_text(f"OFFSET = {offset}")
        nbformat.write(notebook, directory / "lesson.ipynb")
        results_paths = [Path("results.csv"), directory / "results.csv"]
        for path in results_paths:
            path.write_text("original")
        assert f", {70 + offset}, " in build_handout(directory / "lesson.ipynb").cells[-1].source
        assert [path.read_text() for path in results_paths] == ["original", "original"]


def test_course_cells_other_than_exercises_are_unchanged():
    for path in list_notebooks():
        notebook = read_notebook(path)
        pairs = zip(
            remove_claims(notebook).cells, build_student_version(notebook).cells, strict=True
        )
        for original, cell in pairs:
            assert cell == original or {"solution", "check"} & set(cell.metadata.tags)
