import json
import random
import tracemalloc
from itertools import product

import numpy as np
import pytest
import sacrebleu
from sacrebleu.significance import PairedTest
from support import ROOT, A, X, counts_of_each, lines

import parbleu
from parbleu import InputError, InputWarning, compare
from parbleu.analysis.comparison import Pair
from parbleu.analysis.resampling import CountTable, bootstrap, compact
from parbleu.analysis.significance import compare_entries, holm, plan_for, shared_ranks
from parbleu.counting.stats import Stats

TESTS = ["ar", "bootstrap"]
WORDS = [f"w{i}" for i in range(300)]
BLEU = parbleu.BLEU()


def corpus(size, *error_rates):
    """References, and systems that drop or replace words. Some segments are harder than others."""
    rng = random.Random(0)
    rows = [(rng.choices(WORDS, k=rng.randint(4, 30)), 2 * rng.random()) for _ in range(size)]

    def garbled(words, rate):
        return " ".join(rng.choice(["", "x", "y"]) if rng.random() < rate else w for w in words)

    systems = {
        f"s{i}": [garbled(words, rate * hardness) for words, hardness in rows]
        for i, rate in enumerate(error_rates)
    }
    return systems, [" ".join(words) for words, _ in rows]


def counted(systems, references):
    return [(BLEU.stats(one, references), counts_of_each(BLEU, one, references)) for one in systems]


def compare_rows(stats, a, b, test="ar", seed=0, resamples=None, trials=None):
    """Compare two matrices of BLEU's counts, made from those behind `stats`."""

    def entry(counts):
        totals = {stats.choice: (*stats.tally, *counts.sum(axis=0).tolist())}
        return BLEU.score(Stats(stats.settings, True, totals)), compact(counts)

    plan = plan_for(["a", "b"], test, None, seed, resamples, trials, print)
    return compare_entries([{"a": entry(a), "b": entry(b)}], plan)["BLEU"]


def false_positive_rate(systems, references, test, runs=400):
    """Shuffling two systems' outputs between them leaves no true difference."""
    (stats, a), (_, b) = counted(systems, references)
    settings = {"resamples": 1, "trials": 199} if test == "ar" else {"resamples": 199}
    rng, found = np.random.default_rng(1), 0
    for seed in range(runs):
        swap = rng.random((len(a), 1)) < 0.5
        shuffled = np.where(swap, a, b), np.where(swap, b, a)
        found += (
            compare_rows(stats, *shuffled, test=test, seed=seed, **settings).pairs[0].significant
        )
    return found / runs


def coverage(systems, references, size, runs=400):
    """How often intervals from a sample hold the population's score, and its difference."""
    (stats, a), (other, b) = counted(systems, references)
    score = BLEU.score(stats).score
    difference = score - BLEU.score(other).score
    rng, held = np.random.default_rng(2), []
    for seed in range(runs):
        rows = rng.integers(len(a), size=size)
        found = compare_rows(stats, a[rows], b[rows], seed=seed, trials=20)
        one, pair = found.systems["a"], found.pair("a", "b")
        held.append((one.low <= score <= one.high, pair.low <= difference <= pair.high))
    return np.mean(held, axis=0)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("size", [20, 200])
def test_one_in_twenty_false_positives(test, size):
    systems, references = corpus(size, 0.2, 0.3)
    assert 0.03 <= false_positive_rate(systems.values(), references, test, 1000) <= 0.07


@pytest.mark.parametrize("test", TESTS)
def test_false_positives_on_real_systems(data, test):
    folder = data / "wmt22/de-en"
    systems = [lines(folder / f"systems/Online-{name}.txt") for name in "AB"]
    assert 0.02 <= false_positive_rate(systems, lines(folder / "ref.A.txt"), test) <= 0.08


def test_intervals_hold_the_truth_95_times_in_100():
    systems, references = corpus(3000, 0.2, 0.3)
    assert coverage(systems.values(), references, 200) == pytest.approx([0.95, 0.95], abs=0.03)


@pytest.mark.parametrize("test", TESTS)
def test_a_copy_is_no_different(test):
    systems, references = corpus(60, 0.2)
    both = {"a": systems["s0"], "b": systems["s0"]}
    for found in compare(both, references, ["bleu", "chrf", "ter"], test=test).metrics.values():
        assert found.pairs == [Pair("a", "b", 0, 0, 0, 1, 1)]
        assert [one.rank for one in found.systems.values()] == [1, 1]


@pytest.mark.parametrize("test", TESTS)
def test_one_segment_proves_nothing(test):
    assert compare({"a": [A], "b": [X], "c": [""]}, [A], test=test)["bleu"].pair("a", "b").p == 1


def test_randomisation_approaches_the_exact_test_with_its_ties():
    systems, references = corpus(7, 0.15, 0.3)
    a, b = systems.values()
    peer = sacrebleu.TER()

    def gap(swaps):
        sides = [[pair[swap ^ i] for *pair, swap in zip(a, b, swaps, strict=True)] for i in (0, 1)]
        return abs(np.subtract(*[peer.corpus_score(one, [references]).num_edits for one in sides]))

    gaps = np.array([gap(swaps) for swaps in product((0, 1), repeat=7)])
    found = compare(systems, references, "ter", trials=50_000)["ter"].pairs[0]
    assert found.p == pytest.approx((gaps >= gaps[0]).mean(), abs=0.006)


@pytest.mark.parametrize("name", ["BLEU", "CHRF", "TER"])
@pytest.mark.parametrize("test", [None, "bootstrap"])
def test_intervals_are_sacrebleus(name, test, monkeypatch):
    monkeypatch.setenv("SACREBLEU_SEED", "7")
    systems, first = corpus(101, 0.2, 0.3)
    streams = [first, systems["s1"]]  # TER's mean length then has a fraction
    theirs = getattr(sacrebleu, name)().corpus_score(systems["s0"], streams, n_bootstrap=1000)
    references = parbleu.References.from_streams(streams)
    ours = compare(systems, references, name, test=test, seed=7)[name].systems["s0"]
    assert (ours.mean, ours.half_width) == pytest.approx((theirs._mean, theirs._ci), abs=1e-4)


def test_randomisation_is_sacrebleus_where_nothing_ties(monkeypatch):
    monkeypatch.setenv("SACREBLEU_SEED", "12345")
    systems, references = corpus(101, 0.2, 0.21)
    metrics = {"BLEU": sacrebleu.BLEU(references=[references])}
    _, theirs = PairedTest(list(systems.items()), metrics, None, "ar", n_samples=1000)()
    ours = compare(systems, references, trials=1000)["BLEU"].pairs[0]
    assert 0.01 < ours.p == pytest.approx(theirs["BLEU"][1].p_value)


def test_sums_are_exact_across_tiles_and_chunks():
    counts = np.random.default_rng(0).integers(2**32, size=(2501, 3)) * [1, 0, 1]
    drawn = np.random.default_rng(5).choice(2501, size=(300, 2501))
    parts = bootstrap(CountTable([counts]), 300, 5, swaps=True)
    assert (np.concatenate([part.drawn for part in parts]) == counts[drawn].sum(axis=1)).all()


def test_holm_by_the_definition():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm(np.array([0.6, 0.7])).tolist() == [1, 1]


@pytest.mark.parametrize(
    ("alike", "ranks"), [([], [1, 2, 3, 4]), (["ab", "bc"], [1, 1, 1, 4]), (["bd"], [1, 2, 2, 2])]
)
def test_ranks_part_only_where_every_pair_differs(alike, ranks):
    pairs = [Pair(*names, 1, 0, 2, 0.5, 0.5) for names in alike]
    assert list(shared_ranks(list("abcd"), pairs).values()) == ranks


@pytest.mark.parametrize("test", TESTS)
def test_many_systems_can_still_be_told_apart(test):
    systems, references = corpus(300, *np.linspace(0, 0.5, 12))
    found = compare(systems, references, "ter", test=test)["ter"]
    assert len(found.pairs) == 66
    assert found.pair("s0", "s11").p < 0.01
    assert found.ranking[0] == "s0"  # the lowest TER
    assert found.systems["s0"].rank == 1 < found.systems["s11"].rank


def test_too_few_trials_are_pointed_out():
    with pytest.warns(InputWarning, match="no difference can reach"):
        compare(*corpus(5, 0.1, 0.2, 0.3), trials=50)


def test_a_baseline_limits_the_pairs_and_the_correction():
    found = compare(*corpus(100, 0.05, 0.2, 0.4), baseline="s1")["bleu"]
    assert [pair[:2] for pair in found.pairs] == [("s0", "s1"), ("s2", "s1")]
    assert [pair.p for pair in found.pairs] == pytest.approx([2 / 10_001] * 2)
    assert found.pairs[1].high < 0 < found.pairs[0].low
    assert found.systems["s0"].rank is None


def test_the_seed_decides_and_is_in_the_signature():
    inputs = corpus(30, 0.2, 0.25)
    first, again, other = (compare(*inputs, seed=seed) for seed in (0, 0, 1))
    assert json.dumps(first.to_dict()) == json.dumps(again.to_dict())
    assert first["bleu"].pairs != other["bleu"].pairs
    assert "|bs:1000|ar:10000|seed:0|adjust:holm|" in first["bleu"].signature
    repeated = parbleu.BLEU.from_signature(first["bleu"].signature)
    assert repeated.corpus(inputs[0]["s0"], inputs[1]).score == first["bleu"].systems["s0"].score


def test_one_system_with_empty_output():
    found = compare({"a": ["", ""]}, [A, X], ["bleu", "ter"])
    assert found.plan.test is None
    assert [one.systems["a"][1:] for one in found.metrics.values()] == [
        (0, 0, 0, None),
        (100, 100, 100, None),
    ]


def test_generators_and_repeated_metrics():
    references = lines(ROOT / "examples/reference.txt")
    systems = {1: iter(references), 2: map(str.upper, references)}
    found = compare(systems, iter(references), ["bleu", parbleu.BLEU(lowercase=True)], test=None)
    assert found["BLEU"].systems["2"].score < found["BLEU (2)"].systems["2"].score == 100


def test_memory_is_flat():
    systems, references = corpus(100, 0.2, 0.3)
    (stats, a), (_, b) = counted(systems.values(), references)
    a, b = np.tile(a, (1000, 1)), np.tile(b, (1000, 1))
    tracemalloc.start()
    try:
        compare_rows(stats, a, b, trials=1000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 50e6  # all the draws at once would take 800 MB


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"systems": [[A], [X]]}, "name with its hypotheses"),
        ({"systems": {}}, "no systems"),
        ({"systems": {"a": [A], "b": [A, X]}}, "system 'b'.*2 hypotheses"),
        ({"systems": {1: [A], "1": [X]}}, "same name"),
        ({"systems": {i: [A] for i in range(65)}}, "limit is 2,016"),
        ({"systems": {"a": []}, "references": []}, "no segments"),
        ({"metrics": [parbleu.NIST()]}, "not 'NIST'"),
        ({"metrics": []}, "empty"),
        ({"test": "t"}, "ar, bootstrap"),
        ({"baseline": "c"}, "one of a, b"),
        ({"seed": -1}, "seed"),
        ({"resamples": 0}, "resamples"),
        ({"test": "bootstrap", "trials": 100}, "set resamples"),
    ],
)
def test_bad_arguments(changes, message):
    with pytest.raises(InputError, match=message):
        compare(**{"systems": {"a": [A], "b": [X]}, "references": [A]} | changes)
