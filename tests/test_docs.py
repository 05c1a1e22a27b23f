"""The examples in the README, the docs and the docstrings run, and relative links resolve."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import svmens

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
PAPER_MODULES = ["kernels.py", "algorithms.py", "voting.py"]
MODULES_WITH_EXAMPLES = [
    import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    for path in sorted((ROOT / "svmens").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


def list_public_objects():
    """Return the functions and classes of the modules that docs/api.md describes."""
    public_objects = [getattr(svmens, name) for name in svmens.__all__]
    for module_name in ("datasets", "diversity", "experiments", "paper", "plots", "validation"):
        module = import_module(f"svmens.{module_name}")
        public_objects += [
            public_object
            for name, public_object in vars(module).items()
            if (inspect.isfunction(public_object) or inspect.isclass(public_object))
            and public_object.__module__.startswith(module.__name__)
            and not name.startswith("_")
        ]
    return list(dict.fromkeys(public_objects))


def test_readme_example_runs(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    exec(code, {})
    output = capsys.readouterr().out
    assert re.search(r"vote .* (0\.9|1\.0)\d+\nmajority class .* 0\.[67]\d+", output)


@pytest.mark.parametrize("page", ["api.md", "kernels.md"])
def test_api_reference_examples_run(page):
    result = doctest.testfile(str(ROOT / "docs" / page), module_relative=False, encoding="utf-8")
    plt.close("all")
    assert result.attempted and not result.failed


@pytest.mark.parametrize("module", MODULES_WITH_EXAMPLES, ids=lambda module: module.__name__)
def test_docstring_examples_run(module):
    with plt.rc_context():
        result = doctest.testmod(module)
    plt.close("all")
    assert result.attempted and not result.failed


@pytest.mark.parametrize(
    "public_object", list_public_objects(), ids=lambda public_object: public_object.__name__
)
def test_public_docstring_has_an_example_and_lists_every_parameter(public_object):
    text = inspect.getdoc(public_object)
    assert ">>>" in text
    assert ("Attributes\n---" in text) == inspect.isclass(public_object)
    documented = " ".join(re.findall(r"^[*\w][*\w, ]*(?= :|$)", text, re.MULTILINE))
    assert set(inspect.signature(public_object).parameters) <= set(re.findall(r"\w+", documented))


def test_paper_modules_total_under_450_lines():
    line_counts = [
        (ROOT / "svmens" / name).read_text("utf-8").count("\n") for name in PAPER_MODULES
    ]
    assert sum(line_counts) < 450


def test_links_between_pages_resolve():
    links = [
        (page.parent / target)
        for page in PAGES
        for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links and [link for link in links if not link.exists()] == []
