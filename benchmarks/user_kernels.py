"""Sparse text, fingerprints, wide tables and string kernels, against SVC on one thread."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from problems import ROOT
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from timing import time_fit_and_predict

from svmens import SVM, AutoEnsemble, HeterogeneousEnsemble

SVC_GRID = {"kernel": ["linear", "rbf"], "C": [1, 10]}
SPLICE_TRAINING_SIZE = 600


def make_texts(count: int, length: int) -> tuple[Any, np.ndarray]:
    """TF-IDF of Zipf-distributed words. The 15% in class 1 have more of 200 marker words."""
    rng = np.random.default_rng(0)
    y, zipf = rng.random(count) < 0.15, 1 / np.arange(1, 20_001)
    words = rng.choice(len(zipf), (count, length), p=zipf / zipf.sum())
    is_marker = rng.random(words.shape) < np.where(y, 4, 0.3)[:, None] / length
    words[is_marker] = len(zipf) + rng.integers(200, size=is_marker.sum())
    return TfidfVectorizer().fit_transform(" ".join(f"w{w}" for w in row) for row in words), y


def make_fingerprints(count: int, bit_count: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    y = rng.random(count) < 0.4
    rates = rng.beta(0.5, 8, bit_count) * np.exp(0.3 * rng.normal(size=(2, bit_count)))
    return (rng.random((count, bit_count)) < rates[y.astype(int)]).astype(float), y


def make_expression_table(count: int, gene_count: int) -> tuple[np.ndarray, np.ndarray]:
    y = np.arange(count) % 2 == 0
    noise = np.random.default_rng(0).normal(8, 1, (count, gene_count))
    return noise + np.outer(y, np.arange(gene_count) < 100), y


def compute_tanimoto(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    shared = A @ B.T
    return shared / (A.sum(axis=1)[:, None] + B.sum(axis=1) - shared)


def compute_spectrum(A: list[str], B: list[str], k: int) -> np.ndarray:
    """The number of pairs of equal k-mers, wherever they occur."""
    counts = CountVectorizer(analyzer="char", ngram_range=(k, k)).fit_transform([*A, *B]).toarray()
    return counts[: len(A)].astype(float) @ counts[len(A) :].T


def compute_aligned_matches(A: list[str], B: list[str], k: int) -> np.ndarray:
    """The number of indices at which both strings have the same k-mer."""

    def list_kmers(string: str) -> list[str]:
        return [f"{i}{string[i : i + k]}" for i in range(len(string) - k + 1)]

    counts = CountVectorizer(analyzer=list_kmers).fit_transform([*A, *B])
    return (counts[: len(A)] @ counts[len(A) :].T).toarray()


def iter_cases() -> Iterator[tuple[str, Any, Any, Any, np.ndarray]]:
    """Each case's name, our model, the baseline, X and y. A quarter of the samples is predicted."""
    for count, length in ((1600, 20), (4000, 80)):
        texts = make_texts(count, length)
        yield "linear, TF-IDF", SVM("linear"), SVC(kernel="linear"), *texts
        yield "rbf, TF-IDF", SVM(), SVC(), *texts
        if count < 2000:
            yield (
                "AutoEnsemble, TF-IDF",
                AutoEnsemble(),
                GridSearchCV(SVC(), SVC_GRID, cv=3),
                *texts,
            )
    for shape in ((800, 1024), (2000, 1024), (3200, 2048)):
        models = SVM(compute_tanimoto), SVC(kernel=compute_tanimoto)
        X, y = make_fingerprints(*shape)
        yield "Tanimoto", *models, X, y
        K = compute_tanimoto(X, X[: len(y) * 3 // 4])
        yield "precomputed", SVM("precomputed"), SVC(kernel="precomputed"), K, y
    for shape in ((160, 9000), (400, 20_000)):
        baseline = make_pipeline(StandardScaler(), SVC(kernel="linear"))
        yield "linear, wide", SVM("linear"), baseline, *make_expression_table(*shape)


def compare_speed() -> None:
    for name, *models, X, y in iter_cases():
        n, results = len(y) * 3 // 4, []
        for model in models:
            runs = [time_fit_and_predict(model, X[:n], y[:n], X[n:])]
            while len(runs) < 5 and sum(seconds for seconds, _ in runs) < 1:
                runs.append(time_fit_and_predict(model, X[:n], y[:n], X[n:]))
            results.append((min(seconds for seconds, _ in runs), f1_score(y[n:], runs[0][1])))
        (seconds, f1), (baseline_seconds, baseline_f1) = results
        print(
            f"{name:22}{n:5} × {X.shape[1]:<6}{seconds:7.3f} s against {baseline_seconds:7.3f} s: "
            f"{baseline_seconds / seconds:4.1f} times; F1 {f1:.2f} against {baseline_f1:.2f}"
        )


def compare_string_kernels() -> None:
    table = pd.read_csv(ROOT / "data/sequences/splice.csv.gz").drop_duplicates("sequence")
    table, n = table.sample(frac=1, random_state=0), SPLICE_TRAINING_SIZE
    X, y = table["sequence"].tolist(), (table["junction"] != "N").to_numpy()
    kernels = [partial(compute_spectrum, k=k) for k in (1, 2, 3)]
    kernels += [partial(compute_aligned_matches, k=k) for k in (1, 3)]
    ensembles = HeterogeneousEnsemble(kernels, C=1), AutoEnsemble(kernels)
    for ensemble in ensembles:
        print(ensemble.fit(X[:n], y[:n]).summary(X[n:], y[n:]).drop(columns="p").to_string())


if __name__ == "__main__":
    with threadpool_limits(1):
        compare_speed()
        compare_string_kernels()
