import json
import tracemalloc
from itertools import product

import numpy as np
import pytest
import sacrebleu
from sacrebleu.significance import PairedTest
from studies import corpus, pool, simulation
from support import ROOT, A, X, lines

import parbleu
from parbleu import InputError, InputWarning, compare
from parbleu.analysis.comparison import Pair
from parbleu.analysis.resampling import CountTable, bootstrap, compact
from parbleu.analysis.uncertainty import t_bound, t_tails
from parbleu.analysis.verdicts import holm, rank_ranges, shared_ranks

TESTS = ["ar", "bootstrap"]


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
    ours = compare(systems, references, name, test=test, seed=7, unit="segment")[name].systems["s0"]
    assert (ours.mean, ours.half_width) == pytest.approx((theirs._mean, theirs._ci), abs=1e-4)


def test_randomisation_is_sacrebleus_where_nothing_ties(monkeypatch):
    monkeypatch.setenv("SACREBLEU_SEED", "12345")
    systems, references = corpus(101, 0.2, 0.21)
    metrics = {"BLEU": sacrebleu.BLEU(references=[references])}
    _, theirs = PairedTest(list(systems.items()), metrics, None, "ar", n_samples=1000)()
    ours = compare(systems, references, trials=1000, unit="segment")["BLEU"].pairs[0]
    assert 0.01 < ours.p == pytest.approx(theirs["BLEU"][1].p_value)


@pytest.mark.parametrize("largest", [2**32, 2**50])
def test_sums_are_exact_across_tiles_and_chunks(largest):
    counts = np.random.default_rng(0).integers(largest, size=(2501, 3)) * [1, 0, -1]
    drawn = np.random.default_rng(5).choice(2501, size=(300, 2501))
    parts = bootstrap(CountTable([compact(counts)]), 300, 5, swaps=True)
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


def test_a_range_of_ranks_runs_from_the_losses_to_the_wins():
    """Each is too close to its neighbours to tell, so all four share the rank 1."""
    pairs = [Pair(*names, 1, 0, 2, 0.01, 0.01) for names in ("ac", "da", "bd")]
    pairs += [Pair(*names, 1, 0, 2, 0.5, 0.5) for names in ("ab", "bc", "cd")]
    assert rank_ranges(list("abcd"), pairs) == {"a": (1, 2), "b": (1, 3), "c": (2, 4), "d": (3, 4)}


@pytest.mark.parametrize(
    ("freedom", "bound"), [(1, 12.706), (2, 4.303), (5, 2.571), (19, 2.093), (120, 1.980)]
)
def test_students_t_is_the_tables(freedom, bound):
    assert t_bound(freedom) == pytest.approx(bound, abs=5e-4)
    assert t_tails(bound, freedom) == pytest.approx(0.05, abs=1e-4)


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
    assert "|unit:block|bs:1000|ar:10000|seed:0|adjust:holm|" in first["bleu"].signature
    repeated = parbleu.BLEU.from_signature(first["bleu"].signature)
    assert repeated.corpus(inputs[0]["s0"], inputs[1]).score == first["bleu"].systems["s0"].score


def test_one_system_with_empty_output():
    found = compare({"a": ["", ""]}, [A, X], ["bleu", "ter"])
    assert found.plan.test is None
    scores = [one.systems["a"] for one in found.metrics.values()]
    assert [(one.mean, one.low, one.high, one.rank) for one in scores] == [
        (0, 0, 0, None),
        (100, 100, 100, None),
    ]


def test_generators_and_repeated_metrics():
    references = lines(ROOT / "examples/reference.txt")
    systems = {1: iter(references), 2: map(str.upper, references)}
    found = compare(systems, iter(references), ["bleu", parbleu.BLEU(lowercase=True)], test=None)
    assert found["BLEU"].systems["2"].score < found["BLEU (2)"].systems["2"].score == 100


def test_memory_is_flat():
    a, b = compact(np.tile(pool(100, 0.2, 0.3), (1, 1000, 1)))
    tracemalloc.start()
    try:
        simulation.compared([{"a": a, "b": b}], trials=1000, unit="segment")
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
        ({"unit": "line"}, "document, block, segment"),
        ({"unit": "document"}, "documents="),
        ({"level": "document"}, "documents="),
        ({"documents": [1, 2]}, "1 hypotheses but 2 document ids"),
        ({"documents": [None]}, "Row 0 has no document"),
        ({"groups": ["(mean)"]}, "name of the macro-average"),
        ({"references": None}, "needs systems and references"),
        ({"runs": {"x": "a"}}, "names of its runs"),
        ({"runs": {"x": ["a", "c"]}}, "A run of 'x' must be one of a, b"),
        ({"runs": {"x": ["a"], "y": ["a"]}}, "listed twice"),
        ({"runs": {"a": ["b"]}}, "Rename one"),
        ({"scores": [1]}, "each metric's name"),
        ({"scores": {"a": [1], "b": [2]}}, "each metric's name"),
        ({"scores": {"comet": {"c": [1]}}}, "not among the systems"),
        ({"scores": {"comet": {"a": [1, 2]}}}, "1 hypotheses but 2 comet scores for 'a'"),
        ({"scores": {"comet": {"a": ["good"]}}}, "must be numbers"),
        ({"scores": {"comet": {"a": [float("-inf")]}}}, "include -inf"),
        ({"scores": {"comet": {"a": [None]}}}, "No segment has a comet score"),
        ({"scores": {"bleu": {"a": [1]}}}, "Two metrics are called"),
        ({"references": {"de": [A]}}, "'a' must be a dictionary by set"),
        ({"systems": {"a": {"fr": [A]}}, "references": {"de": [A]}}, "'fr', which has no ref"),
        ({"systems": {"a": {"de": [A, X]}}, "references": {"de": [A]}}, "set 'de'.*2 hypotheses"),
        ({"scores": {"comet": {"a": [(1, 2)]}}}, "one number for each"),
        ({"systems": {"a": {}}, "references": {}}, "no sets"),
        ({"seed": -1}, "seed"),
        ({"resamples": 0}, "resamples"),
        ({"test": "bootstrap", "trials": 100}, "set resamples"),
    ],
)
def test_bad_arguments(changes, message):
    with pytest.raises(InputError, match=message):
        compare(**{"systems": {"a": [A], "b": [X]}, "references": [A]} | changes)
