"""Fails each allocation of a call in turn, and prints how many of the calls ran out of memory.

It is a program of its own, since the failure falls on whichever thread allocates next.
"""

import _testcapi
import sys
from itertools import count

import parbleu.metrics.metric
from parbleu import BLEU, CHRF, TER

SHORT, LONG = "the red boat left the port", "wörd &amp; e\u0301 1.5 " * 30
METRICS = {"bleu": BLEU, "chrf++": lambda: CHRF(word_order=2), "ter": TER}
JOBS = {
    "text": lambda metric: metric.sentence(LONG, [SHORT, LONG + SHORT]),
    "tokens": lambda metric: metric.corpus([LONG.split()], [[SHORT.split(), LONG.split()[3:]]]),
}

# A warning walks the stack, and out of memory CPython's `f_back` returns None with the error set.
parbleu.metrics.metric.warn = lambda message: None

new_metric, job = METRICS[sys.argv[1]], JOBS[sys.argv[2]]
expected, failures, last_failure = job(new_metric()).score, 0, 0
for allocation in count():
    metric = new_metric()
    _testcapi.set_nomemory(allocation, allocation + 1)
    try:
        score = job(metric).score
    except MemoryError:
        score = None
    finally:
        _testcapi.remove_mem_hooks()
    assert score in (None, expected), allocation
    assert job(metric).score == expected, allocation
    if score is None:
        failures, last_failure = failures + 1, allocation
    elif allocation > last_failure + 100:  # the call makes no more than this
        break
print(failures)
