"""Large tables, on threads and on Dask."""

import os
import pickle
import threading
import time
import tracemalloc

import numpy as np
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from joblib.parallel import ThreadingBackend
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from svmens import AutoEnsemble, AutoRegressor
from svmens._utils.jobs import run_jobs
from svmens.auto._partitions import MAX_GRAM_SAMPLES, fit_partitions

pytestmark = pytest.mark.slow


def make_waves(n, seed=0):
    X = np.random.default_rng(seed).uniform(0, 10, (n, 2))
    return X, np.sin(X[:, 0]) > np.cos(X[:, 1])


@pytest.fixture(scope="module")
def fitted():
    return AutoEnsemble().fit(*make_waves(12_000))


def test_partitions_learn_the_rule_whatever_the_threads_and_batches(fitted):
    X_new, y_true = make_waves(5000, seed=1)
    probabilities = fitted.predict_proba(X_new)
    assert fitted.n_cells_ > 1 and set(fitted.cell_of(X_new)) == set(range(fitted.n_cells_))
    assert fitted.score(X_new, y_true) > 0.99
    assert (fitted.predict(X_new) == probabilities.argmax(axis=1)).all()
    assert fitted.predict_proba(X_new[7:8]) == pytest.approx(probabilities[7:8])
    X, y = make_waves(12_000)
    reversed_fit = AutoEnsemble(n_jobs=2).fit(X[::-1], y[::-1])
    assert (pickle.loads(pickle.dumps(reversed_fit)).predict_proba(X_new) == probabilities).all()


def test_prediction_memory_does_not_grow_with_rows_times_support_vectors(fitted):
    X_new, _ = make_waves(100_000, seed=1)
    tracemalloc.start()
    fitted.predict(X_new)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


DISTRIBUTIONS = {
    "even": lambda rng: rng.normal(size=(30_000, 3)),
    "many dimensions": lambda rng: rng.normal(size=(20_000, 60)),
    "all identical": lambda rng: np.zeros((20_000, 2)),
    "half identical": lambda rng: np.r_[np.zeros((15_000, 2)), rng.normal(size=(15_000, 2))],
    "uneven": lambda rng: rng.standard_cauchy((30_000, 4)) ** 3,
}


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_every_sample_is_in_a_shard_and_no_shard_is_too_large(name):
    rng = np.random.default_rng(0)
    X = DISTRIBUTIONS[name](rng)
    shards = fit_partitions(np.array, X, MAX_GRAM_SAMPLES // 2, rng).build_shards(X)
    assert len(np.unique(np.concatenate([rows for _, rows in shards]))) == len(X)
    assert max(len(rows) for _, rows in shards) <= MAX_GRAM_SAMPLES
    assert len(shards) <= len(X) / 700


def test_single_class_partitions_a_rare_class_and_duplicates():
    rng = np.random.default_rng(0)
    centers = {"far": [50, 50], "rare": [9, -9], "same": [-20, 0], "wide": [0, 0]}
    y = np.repeat(list(centers), [4500, 5, 5000, 1000])
    X = (
        np.array([centers[label] for label in y])
        + rng.normal(size=(len(y), 2)) * (y != "same")[:, None]
    )
    assert AutoEnsemble().fit(X, y).predict(list(centers.values())).tolist() == list(centers)


def test_a_table_of_identical_rows_predicts_its_majority():
    model = AutoEnsemble().fit(np.ones((4200, 1)), np.arange(4200) % 4 == 0)
    assert model.predict_proba([[1]])[0] == pytest.approx([0.75, 0.25], abs=0.05)


def test_a_global_trend_needs_no_partitions_and_matches_logistic_regression():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 15))
    y = rng.random(20_000) < expit(X.sum(axis=1) / 5 - 2)
    models = [model.fit(X[:8000], y[:8000]) for model in (AutoEnsemble(), LogisticRegression())]
    actual, baseline = (log_loss(y[8000:], model.predict_proba(X[8000:])) for model in models)
    assert models[0].n_cells_ == 1 and actual < baseline + 0.004


def test_sharp_thresholds_are_found():
    X = np.random.default_rng(0).normal(size=(12_000, 20))
    y = (X[:, 0] > 1) & (X[:, 1] < 0.5) | (X[:, 2] > 0.3) & (X[:, 3] > 0) & (X[:, 4] < 1)
    assert AutoEnsemble().fit(X[:6000], y[:6000]).score(X[6000:], y[6000:]) > 0.99


def test_overlapping_partitions_are_calibrated():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(15_000, 16))
    y = (X[:, :8] * X[:, 8:]).sum(axis=1) > rng.normal(0, 0.7, len(X))
    model = AutoEnsemble().fit(X[:7000], y[:7000])
    accuracy = model.score(X[7000:], y[7000:])
    assert model.n_cells_ > 1 and accuracy > 0.88
    assert model.predict_proba(X[7000:]).max(axis=1).mean() == pytest.approx(accuracy, abs=0.02)


def test_a_joblib_task_is_about_the_size_of_one_shard():
    task_sizes = []

    class MeasuringBackend(ThreadingBackend):
        def submit(self, batch, callback=None):
            task_sizes.append(len(pickle.dumps(batch.items)))
            return super().submit(batch, callback)

    with parallel_config(backend=MeasuringBackend()):
        model = AutoEnsemble(n_jobs=2).fit(*make_waves(9000))
    values_per_sample = 3  # two features and the label
    assert len(task_sizes) >= model.n_cells_ > 1
    assert max(task_sizes) < MAX_GRAM_SAMPLES * values_per_sample * 8 + 10_000


def test_dask_gives_the_same_model_and_survives_the_loss_of_a_worker(fitted):
    X_new, _ = make_waves(500, seed=1)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster) as client, parallel_config(backend="dask"):
        pids = client.run(os.getpid)
        assert set(run_jobs(os.getpid, [()] * 8, None, "Asking")) <= set(pids.values())
        killed = []

        def kill_busy_worker():
            deadline = time.monotonic() + 60
            while not killed and time.monotonic() < deadline:
                for worker, tasks in client.processing().items():
                    if any("solve" in str(task) for task in tasks) and not killed:
                        os.kill(pids[worker], 9)
                        killed.append(worker)
                time.sleep(0.01)

        killer = threading.Thread(target=kill_busy_worker, daemon=True)
        killer.start()
        model = AutoEnsemble().fit(*make_waves(12_000))
        killer.join()
    assert killed
    assert (model.predict_proba(X_new) == fitted.predict_proba(X_new)).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_large_table_of_few_groups_is_calibrated_on_all_of_them(seed):
    rng, groups = np.random.default_rng(seed), np.r_[np.arange(5000) // 250, 20:1020]
    X = rng.normal(size=(6000, 4)) + rng.normal(0, 0.7, (1020, 4))[groups]
    y = X @ [1, -0.8, 0.6, 0.5] + rng.normal(size=1020)[groups] + rng.normal(0, 0.5, 6000)
    training, X_new, y_new = X[:5000], X[5000:], y[5000:]
    regressor = AutoRegressor().fit(training, y[:5000], groups=groups[:5000])
    low, high = regressor.predict_interval(X_new).T
    assert np.mean((low <= y_new) & (y_new <= high)) > 0.8
    classifier = AutoEnsemble().fit(training, y[:5000] > 0, groups=groups[:5000])
    linear = LogisticRegression().fit(training, y[:5000] > 0)
    actual, expected = (log_loss(y_new > 0, m.predict_proba(X_new)) for m in (classifier, linear))
    assert actual < expected + 0.05


def test_few_groups_still_get_partitions_where_those_are_needed():
    X, y = make_waves(7000)
    model = AutoEnsemble().fit(X[:6000], y[:6000], groups=np.arange(6000) % 10)
    assert model.n_cells_ > 1 and model.score(X[6000:], y[6000:]) > 0.98


@pytest.mark.parametrize("seed", range(4))
def test_a_very_rare_class_in_a_large_table_is_ranked_as_by_logistic_regression(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(20_000, 6))
    risk = X[:, :4] @ [1, -0.8, 0.6, 0.5] + rng.normal(0, 0.5, 20_000)
    y = risk > np.quantile(risk, 0.995)
    actual, expected = (
        roc_auc_score(y[5000:], model.fit(X[:5000], y[:5000]).predict_proba(X[5000:])[:, 1])
        for model in (AutoEnsemble(), LogisticRegression())
    )
    assert actual > expected - 0.005
