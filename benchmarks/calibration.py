"""Print the manual's tables of false positives, coverage and power. It takes about ten minutes.

usage: python benchmarks/calibration.py [--runs N] [TABLE...]
"""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Iterator
from functools import cache

import numpy as np
import simulation as sim
from harness import DATA, lines, references, systems

import parbleu

PAIRS = ("en-cs", "en-de", "en-hi", "en-ja", "en-ru", "en-zh")

Table = Iterator[list[str]]


@cache
def pool(pair: str) -> sim.Array:
    """Every system of a WMT24 pair, best first."""
    outputs = [lines(path) for path in systems(f"wmt24/{pair}")]
    counts = sim.pool_of(outputs, lines(references(f"wmt24/{pair}")[0]))
    return counts[np.argsort(-sim.score(counts.sum(axis=1)))]


@cache
def documents() -> sim.Array:
    """The same in every pair."""
    return np.unique(lines(DATA / "wmt24/en-de/documents.tsv"), return_inverse=True)[1]


def percent(*shares: float) -> str:
    return ", ".join(f"{100 * share:.1f}" for share in shares)


def whole_sets(runs: int) -> Table:
    yield [
        "WMT24",
        *("False positives: documents", "blocks", "segments"),
        *("Coverage: documents", "blocks"),
        *("Power: blocks", "segments"),
    ]
    real, drawn = sim.everything(documents()), sim.some_documents(documents(), 171)
    rows = {pair: [pool(pair)] for pair in PAIRS} | {"(mean)": list(map(pool, PAIRS))}
    for name, pools in rows.items():
        powers = [
            sim.power(pools[0], 998, runs, unit=it) for it in (None, "segment") * (name in PAIRS)
        ]
        yield [
            name,
            *(percent(sim.false_positives(pools, real, runs, ids=ids)) for ids in (True, False)),
            percent(sim.false_positives(pools, real, runs, ids=False, unit="segment")),
            *(percent(*sim.coverage(pools, drawn, runs, ids=ids)) for ids in (True, False)),
            *([percent(one) for one in powers] or ["", ""]),
        ]


def small_sets(runs: int) -> Table:
    """Each figure is over the six pairs."""
    yield [
        "Test set",
        *("False positives: documents", "with the bootstrap", "blocks", "segments"),
        *("Coverage: documents", "blocks", "segments"),
    ]
    samples = {f"{n} documents": sim.some_documents(documents(), n) for n in (3, 6, 10, 30, 80)}
    alone = np.arange(len(documents()))
    samples |= {f"{n} unrelated lines": sim.some_documents(alone, n) for n in (10, 30, 200)}
    ways = [{"ids": True}, {"ids": False}, {"ids": False, "unit": "segment"}]
    tests = [ways[0], {"ids": True, "test": "bootstrap"}, *ways[1:]]
    for name, sample in samples.items():
        cells = [
            np.mean([measure([pool(pair)], sample, runs // 6, **way) for pair in PAIRS], axis=0)
            for measure, some in ((sim.false_positives, tests), (sim.coverage, ways))
            for way in some
        ]
        yield [name, *(percent(*np.atleast_1d(cell)) for cell in cells)]


def sorted_files(runs: int) -> Table:
    """The width of the best system's interval, against its width by segment, in the worst pair."""
    yield ["Rows sorted by", "Seen as sorted", "Width", "Width with `--unit block`"]
    rng = np.random.default_rng(5)
    orders = {
        "Length of the source": lambda pair, _: list(
            map(len, lines(DATA / f"wmt24/{pair}/source.txt"))
        ),
        "Sentence BLEU": lambda _, bleu: bleu,
        "A score that correlates 0.7 with it": lambda _, bleu: (
            bleu + rng.normal(0, bleu.std(), len(bleu))
        ),
        "Nothing": lambda _, bleu: rng.random(len(bleu)),
    }
    for name, key in orders.items():
        found = []
        for pair in PAIRS:
            best = pool(pair)[0]
            outputs = {"a": best[np.argsort(key(pair, sim.score(best)), kind="stable")]}
            ours, *others = (sim.compared([outputs], unit=it) for it in (None, "block", "segment"))
            widths = np.array([one.systems["a"].half_width for one in (ours, *others)])
            found.append([ours.unit == "segment", *widths[:2] / widths[2]])
        widest = np.max(found, axis=0)[1:]
        yield [name, f"{np.sum(found, axis=0)[0]:.0f} of 6", *(f"{one:.1f}" for one in widest)]


def training_runs(runs: int) -> Table:
    counts = [(2, 2), (3, 3), (5, 5), (3, 1)]
    yield ["sd between runs", "One run each", *(f"{a} runs against {b}" for a, b in counts)]
    three = pool("en-de")[[0, 1, 5]]
    for spread in (0, 0.03, 0.06, 0.12):
        found = np.array(
            [sim.with_training_runs(three, documents(), it, spread, runs) for it in counts]
        )
        _, alone, sd = found.mean(axis=0)
        yield [f"{sd:.1f} BLEU", percent(alone), *map(percent, found[:, 0])]


def main() -> None:
    tables = {one.__name__: one for one in (whole_sets, small_sets, sorted_files, training_runs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(tables))
    parser.add_argument("--runs", type=int, default=3000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", parbleu.InputWarning)  # WMT24 has empty outputs
    for name in arguments.tables or tables:
        for number, row in enumerate(tables[name](arguments.runs)):
            print(f"| {' | '.join(row)} |", flush=True)
            if not number:
                print("|---" + "|--:" * (len(row) - 1) + "|")
        print()


if __name__ == "__main__":
    main()
