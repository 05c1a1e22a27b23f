import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from svmens import SVM, AutoEnsemble, HeterogeneousEnsemble, HomogeneousEnsemble
from svmens._utils import available_memory, memory


def measure_peak_memory(model, n):
    X = np.random.default_rng(0).normal(size=(n, 3))
    tracemalloc.start()
    model.fit(X, X[:, 0] > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_memory_is_one_gram_matrix_and_the_distances_however_many_members():
    many = HomogeneousEnsemble("rbf", [(p, 1) for p in range(1, 25)])
    assert measure_peak_memory(many, 1200) < 20 * 1200**2
    assert measure_peak_memory(HeterogeneousEnsemble(), 1200) < 20 * 1200**2


def test_fewer_workers_are_used_where_that_is_enough(monkeypatch):
    monkeypatch.setattr(memory, "get_available_memory", lambda: 24 * 1600**2)
    assert measure_peak_memory(HeterogeneousEnsemble(n_jobs=2), 1600) < 20 * 1600**2


@pytest.mark.parametrize("model", [SVM(), HeterogeneousEnsemble(), HomogeneousEnsemble()])
def test_exact_estimators_raise_and_suggest_auto_ensemble(model):
    with pytest.raises(
        MemoryError, match=r"1,000,000 rows needs (8|12|16),000\.\d GB.*AutoEnsemble"
    ):
        model.fit(np.zeros((1_000_000, 1)), np.arange(1_000_000) % 2)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.broadcast_to(0.0, (memory.MAX_ROWS + 1, 1)), [], "rows are over the limit"),
        (np.broadcast_to(0.0, (9, memory.MAX_COLUMNS + 1)), [], "columns are over the limit"),
        (sparse.csr_array((memory.MAX_ROWS + 1, 900)), [], "rows are over the limit"),
        (np.zeros((1002, 1)), np.arange(1002) // 2, "501 classes are over the limit"),
    ],
)
def test_stated_limits(X, y, message):
    with pytest.raises(ValueError, match=message):
        AutoEnsemble().fit(X, y)


def test_a_containers_limit_counts(tmp_path, monkeypatch):
    (tmp_path / "own").write_text("7:cpu:/\n0::/pod/job\n")
    (tmp_path / "pod").mkdir()
    stat = "inactive_file 200\nactive_file 300\nshmem 900\n"
    for name, text in {"memory.max": "5000", "memory.current": "3000", "memory.stat": stat}.items():
        (tmp_path / "pod" / name).write_text(text)
    monkeypatch.setattr(available_memory, "_CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(available_memory, "_PROCESS_CGROUPS", tmp_path / "own")
    assert available_memory.get_available_memory() == 2500


@pytest.mark.skipif(sys.platform != "linux", reason="needs an address-space limit")
@pytest.mark.slow
def test_under_a_memory_cap_the_exact_svm_refuses_and_auto_ensemble_works():
    script = """
import resource, numpy as np, psutil
from svmens import SVM, AutoEnsemble
cap = psutil.Process().memory_info().vms + 1_200_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
X = np.random.default_rng(0).normal(size=(12000, 2))
try:
    SVM().fit(X, X[:, 0] > 0)
except MemoryError as error:
    print(error)
print(AutoEnsemble(n_jobs=2).fit(X, X[:, 0] > 0).predict([[-1, 0], [1, 0]]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "12,000 rows needs 1.3 GB" in done.stdout and "[False  True]" in done.stdout, done.stderr
