"""Threads, forks, failures and leaks: each ends in an exception or a right result."""

import gc
import multiprocessing
import random
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from support import A, Z, random_texts

import parbleu
from parbleu import BLEU, CHRF, TER, InputError

rng = random.Random(11)
HYPOTHESES = random_texts(rng, 12_000, words="a b é e\u0301 &amp; 中 1.5 Σ")
REFERENCES = random_texts(rng, 12_000, words="a b é e\u0301 &amp; c d e f g h i j k l 1.5 Σ")
SHARED = BLEU(tokenize="13a", lowercase=True)


def score_all():
    return SHARED.corpus(HYPOTHESES, REFERENCES).score, SHARED.sentence(A, Z).score


def test_one_metric_on_many_threads():
    with ThreadPoolExecutor(8) as pool:
        results = [pool.submit(score_all) for _ in range(16)]
    assert {result.result() for result in results} == {score_all()}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_after_a_fork():
    expected = score_all()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert [pool.apply_async(score_all).get(60) for _ in range(3)] == [expected] * 3


@pytest.mark.parametrize("size", [9000, 20_000])  # copied, and read in place
def test_lists_that_another_thread_changes(size):
    hypotheses, inner = [A] * size, [A]
    done = threading.Event()

    def churn():
        while not done.is_set():
            inner[:] = ["".join(A) for _ in range(rng.randint(1, 3))]  # the old strings are freed
            hypotheses[:] = ["".join(A)] * rng.choice([size, size, size - 1])

    thread = threading.Thread(target=churn)
    thread.start()
    scores = []
    try:
        for _ in range(10):
            with suppress(InputError):
                scores.append(parbleu.corpus_bleu(hypotheses, [inner] * size))
    finally:
        done.set()
        thread.join()
    scores.append(parbleu.corpus_bleu([A] * size, [inner] * size))
    assert {(result.score, result.sys_len) for result in scores} == {(100, 6 * size)}


@pytest.mark.parametrize("collection", range(1, 40, 3))
def test_a_list_that_shrinks_while_it_is_copied(collection):
    """Copying allocates, and an allocation can run the garbage collector's callbacks."""
    inner, calls = ["".join(A) for _ in range(300)], count()

    def shrink(*_):
        if next(calls) == collection:
            inner[:] = ["".join(A)]

    metric, references, thresholds = BLEU(), [inner] * 40, gc.get_threshold()
    metric.corpus([A] * 40, references)
    gc.callbacks.append(shrink)
    gc.set_threshold(1)
    try:
        score = metric.corpus([A] * 40, references).score
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(shrink)
    assert score == 100


@pytest.mark.parametrize("change", [list.clear, list.reverse, lambda texts: texts.append(A)])
def test_a_list_changed_in_mid_call_is_an_error(change):
    hypotheses = [A.split(), Z.split()] * 10_000

    class Meddler:
        def tolist(self):
            change(hypotheses)
            return [A.split()]

    references = [[A.split()]] * 20_000
    references[9000] = Meddler()
    with pytest.raises(InputError, match="changed while"):
        parbleu.corpus_bleu(hypotheses, references)


def test_a_tokenizer_that_raises():
    def split(text):
        if text == Z:
            raise LookupError("no")
        return text.split()

    metric = BLEU(tokenize=split)
    with pytest.raises(LookupError):
        metric.corpus([A] * 9000 + [Z], [A] * 9001)
    assert metric.corpus([A], [A]).score == 100


@pytest.mark.skipif(
    sys.version_info >= (3, 12),
    reason="CPython 3.12.1 and 3.13.0 crash by themselves if making a generator expression fails",
)
@pytest.mark.parametrize("metric", ["bleu", "chrf++", "ter"])
@pytest.mark.parametrize("job", ["text", "tokens"])
def test_each_allocation_may_fail(metric, job):
    pytest.importorskip("_testcapi", reason="this Python cannot fail allocations")
    program = Path(__file__).with_name("failing_allocations.py")
    done = subprocess.run([sys.executable, program, metric, job], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 20


def test_calls_leak_nothing():
    ids, metrics = np.arange(12).reshape(2, 6), [BLEU(pad_id=0), CHRF(word_order=1), TER(pad_id=0)]

    def work(rounds):
        for n in range(rounds):
            for metric in metrics:
                metric.sentence(f"{A} &amp; e\u0301 {n}", [A, None, Z])
                metric.sentence(A.split(), [Z.split()])
                with suppress(InputError):
                    metric.sentence(A, [Z, 7])
            metrics[0].sentences(ids, ids)
            if n % 20 == 0:
                metrics[1].pairwise([A, Z], [A])
        gc.collect()
        sys._clear_type_cache()  # it keeps some thousands of attribute names
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = work(200)
        references_before = sys.getrefcount(A), sys.getrefcount(Z)
        middle, after = work(1000), work(1000)  # one of Python's own tables may grow, once
        assert min(middle - before, after - middle) < 1000 * 8  # the smallest allocation a round
        assert (sys.getrefcount(A), sys.getrefcount(Z)) == references_before
    finally:
        tracemalloc.stop()
