"""Made-up test sets and systems for the tests of comparing."""

import random
import runpy
from types import SimpleNamespace

from support import ROOT

WORDS = [f"w{i}" for i in range(300)]
simulation = SimpleNamespace(**runpy.run_path(ROOT / "benchmarks" / "simulation.py"))


def corpus(size, *error_rates, documents=None, seed=0):
    """References, and systems that drop or replace words. Some segments are harder than others.

    With `documents`, each system also does better on some of those than on others.
    """
    rng = random.Random(seed)
    rows = [(rng.choices(WORDS, k=rng.randint(4, 30)), 2 * rng.random()) for _ in range(size)]

    def garbled(words, rate):
        return " ".join(rng.choice(["", "x", "y"]) if rng.random() < rate else w for w in words)

    def system(rate):
        luck = {} if documents is None else {it: 2 * rng.random() for it in sorted(set(documents))}
        by_row = [luck[one] for one in documents] if luck else [1] * size
        return [
            garbled(text, rate * hard * it) for (text, hard), it in zip(rows, by_row, strict=True)
        ]

    systems = {f"s{i}": system(rate) for i, rate in enumerate(error_rates)}
    return systems, [" ".join(words) for words, _ in rows]


def pool(size, *error_rates, documents=None):
    systems, references = corpus(size, *error_rates, documents=documents)
    return simulation.pool_of(systems.values(), references)
