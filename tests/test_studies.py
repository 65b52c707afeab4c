"""Comparisons over many sets, other metrics' scores and training runs."""

import statistics
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from studies import corpus, pool, simulation

import parbleu
from parbleu import InputError, InputWarning, compare
from parbleu.analysis.regressions import regressions
from parbleu.segments import chunks

RNG = np.random.default_rng


def chinese(texts):
    return ["".join(chr(0x4E00 + int(word[1:] or 999)) for word in it.split()) for it in texts]


def two_languages():
    """Each set as its systems and references."""
    (systems, references), other = corpus(50, 0.1, 0.2, 0.3, seed=1), corpus(70, 0.1, 0.2, 0.3)
    return {"de": other, "zh": ({k: chinese(v) for k, v in systems.items()}, chinese(references))}


def apart(sets):
    names = dict.fromkeys(name for systems, _ in sets.values() for name in systems)
    systems = {it: {key: one[0][it] for key, one in sets.items() if it in one[0]} for it in names}
    return systems, {key: one[1] for key, one in sets.items()}


@pytest.mark.parametrize("test", ["ar", "bootstrap"])
@pytest.mark.parametrize("rows_a_chunk", [16, 1000])
def test_a_set_gives_what_it_gives_alone(test, rows_a_chunk, monkeypatch):
    monkeypatch.setattr(chunks, "_GROUPED_ROWS", rows_a_chunk)
    sets, how = two_languages(), {"metrics": ["bleu", "chrf"], "test": test}
    (de, first), (zh, second) = sets.values()
    stacked = {name: de[name] + zh[name] for name in de}, first + second
    labelled = compare(*stacked, groups=["de"] * 70 + ["zh"] * 50, **how)
    separate = compare(*apart(sets), **how)
    assert labelled.to_dict()["groups"] == separate.to_dict()["groups"]
    for name, inputs in sets.items():
        assert separate.groups[name].to_dict() == compare(*inputs, **how).to_dict()
    assert labelled.to_dict()["metrics"] == compare(*stacked, **how).to_dict()["metrics"]
    assert separate["bleu"] is separate.groups["(mean)"]["bleu"]


def test_the_mean_is_of_each_sets_score_under_its_own_tokenizer():
    sets = two_languages()
    theirs = [
        sacrebleu.corpus_bleu(systems["s0"], [references], tokenize=tokenizer).score
        for (systems, references), tokenizer in zip(sets.values(), ("13a", "zh"), strict=True)
    ]
    found = compare(*apart(sets))["bleu"]
    assert found.systems["s0"].score == pytest.approx(sum(theirs) / 2)
    assert (found.segments, found.units) == (120, 40)
    (de, first), (zh, second) = sets.values()
    scores = parbleu.score_groups("bleu", de["s0"] + zh["s0"], first + second, [1] * 70 + [2] * 50)
    assert scores.mean == found.systems["s0"].score


def test_a_system_that_lacks_a_set_has_no_mean():
    sets = two_languages()
    del sets["de"][0]["s1"]
    with pytest.warns(InputWarning, match="no mean for s1"):
        found = compare(*apart(sets))
    assert [one.systems for one in found.groups.values()] == [
        ["s0", "s2"],
        ["s0", "s2", "s1"],
        ["s0", "s2"],
    ]
    del sets["zh"][0]["s1"]
    assert found["bleu"].pairs == compare(*apart(sets))["bleu"].pairs


def test_the_means_test_approaches_the_exact_one():
    gaps = {"x": [3, -1, 2], "y": [1, 4, -2, 2, 1]}
    flips = [np.array([*product((-1, 1), repeat=len(it))]) @ it / len(it) for it in gaps.values()]
    exact = (abs(np.add.outer(*flips)) >= 4 / 3 + 6 / 5 - 1e-9).mean()
    scores = {"human": {"a": gaps, "b": {name: [0] * len(it) for name, it in gaps.items()}}}
    assert compare(scores=scores, trials=50_000)["human"].pairs[0].p == pytest.approx(
        exact, abs=0.006
    )


@pytest.mark.parametrize("ids", [None, np.arange(100) // 4])
def test_translations_of_one_text_add_no_certainty(ids):
    systems, references = corpus(100, 0.2, 0.22)
    alone = compare(systems, references, documents=ids)["bleu"].pairs[0]
    sets = dict.fromkeys(range(9), (systems, references))
    nine = compare(*apart(sets), documents=dict.fromkeys(sets, ids))["bleu"].pairs[0]
    assert nine[2:] == pytest.approx(alone[2:])


def test_sets_with_their_own_documents_do():
    systems, references = corpus(100, 0.2)
    sets = dict.fromkeys(range(9), (systems, references))
    found = compare(*apart(sets), documents={n: 100 * n + np.arange(100) for n in sets})
    mean, one = (found.groups[name]["bleu"].systems["s0"].half_width for name in ("(mean)", 0))
    assert mean == pytest.approx(one / 3, rel=0.15)


def test_one_bad_set_fails_the_check_though_the_mean_holds():
    old = {name: RNG(name).normal(size=60 + name) for name in range(4)}
    new = {name: values + [-3, 1, 1, 1][name] for name, values in old.items()}
    worse = regressions(compare(scores={"human": {"old": old, "new": new}}, baseline="old"))
    assert [(one.group, one.pair.system) for one in worse] == [(0, "new")]
    del new[0]
    with pytest.warns(InputWarning, match="no mean"), pytest.raises(InputError, match="every set"):
        regressions(compare(scores={"human": {"old": old, "new": new}}, baseline="old"))


def test_too_much_work_is_refused():
    scores = {"human": {name: np.zeros(400) for name in range(60)}}
    with pytest.raises(InputError, match="over all pairs and sets"):
        compare(scores=scores, groups=np.arange(400) // 2)
    with pytest.raises(InputError, match="over 10,000 groups"):
        compare(scores={"human": {"a": np.zeros(10_001)}}, groups=range(10_001))


# Other metrics' scores


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_given_scores_at_any_scale_get_the_exact_test(scale):
    """0.1 + 0.2 ties with 0.3."""
    tenths = np.array([1, 2, -3, 4, 1, 3, -1, 2])
    exact = (abs(np.array([*product((-1, 1), repeat=8)]) @ tenths) >= tenths.sum()).mean()
    scores = {"human": {"a": (tenths / 10 - 5) * scale, "b": [-5 * scale] * 8}}
    found = compare(scores=scores, trials=50_000)["human"]
    assert found.pairs[0].p == pytest.approx(exact, abs=0.006)
    assert found.systems["b"][1:5] == pytest.approx([-5 * scale] * 4, rel=1e-12, abs=0)


def test_a_mean_is_exact_in_any_order():
    values = [1e16, 0.1, -1e16, 0.3]
    exact = float(sum(map(Fraction, values)) / 4)
    found = compare(scores={"x": {"a": values, "b": sorted(values)}})["x"]
    assert [one.score for one in found.systems.values()] == [exact, exact]


def test_an_interval_of_given_scores_is_about_students():
    values = RNG(0).normal(size=30)
    found = compare(scores={"x": {"a": values}}, resamples=20_000)["x"].systems["a"]
    assert found.half_width == pytest.approx(2.045 * statistics.stdev(values) / 30**0.5, rel=0.02)


@pytest.mark.parametrize(
    ("spec", "sign", "name", "best"),
    [
        ("comet", 1, "comet", "large"),
        ("MetricX-24", 1, "MetricX-24", "small"),
        ("human_mqm", 1, "human_mqm", "small"),
        ("mqm", -1, "mqm", "small"),
        ("xcomet-mqm", 1, "xcomet-mqm", "large"),
        ("interrater", 1, "interrater", "large"),
        ("cost:lower", 1, "cost", "small"),
        ("mqm:higher", 1, "mqm", "large"),
    ],
)
def test_which_way_is_better(spec, sign, name, best):
    found = compare(scores={spec: {"small": [sign] * 9, "large": [5 * sign] * 9}})
    assert found.metrics[name].ranking[0] == best
    assert found[name].systems[best].rank_range == (1, 1)


def test_missing_scores_leave_their_segments_out_for_that_metric_alone():
    systems, references = corpus(60, 0.1, 0.2)
    frame = pd.DataFrame(RNG(0).normal(size=(60, 2)), columns=list(systems), dtype="Float64")
    frame.iloc[:7, 0] = frame.iloc[50:, 1] = None
    with pytest.warns(InputWarning, match="comet is compared on the 43 of 60 segments"):
        found = compare(systems, references, scores={"comet": frame})
    assert found["comet"].segments == 43
    assert found["comet"].systems["s0"].score == pytest.approx(frame.dropna()["s0"].mean())
    assert found["bleu"].to_dict() == compare(systems, references)["bleu"].to_dict()


def test_a_system_without_scores_is_left_out_of_that_metric():
    systems, references = corpus(20, 0.1, 0.2, 0.3)
    with pytest.warns(InputWarning, match="human leaves out s1, s2"):
        found = compare(systems, references, scores={"human": {"s0": [1] * 20, "s1": [None] * 20}})
    assert (list(found["human"].systems), found["human"].segments) == (["s0"], 20)


# Training runs

RUNS = {"a": ["s0", "s1", "s2"], "b": ["s3", "s4", "s5"]}


def test_a_system_is_the_mean_and_deviation_of_its_runs():
    systems, references = corpus(80, 0.1, 0.12, 0.15, 0.3, 0.33, 0.36)
    theirs = [sacrebleu.corpus_bleu(systems[run], [references]).score for run in RUNS["a"]]
    found = compare(systems, references, runs=RUNS)["bleu"]
    assert found.systems["a"].score == pytest.approx(statistics.mean(theirs))
    assert found.systems["a"].sd == pytest.approx(statistics.stdev(theirs))
    assert found.pair("a", "b").significant
    assert "|runs:3|" in found.signature


def test_where_only_runs_vary_the_test_is_students():
    """Variances of 1 in three runs each give t = 2.776, the 5% point at 4 degrees of freedom."""
    gap = 2.776 * (2 / 3) ** 0.5
    levels = [gap - 1, gap, gap + 1, -1, 0, 1]
    scores = {"x": {f"s{n}": [level] * 30 for n, level in enumerate(levels)}}
    pair = compare(scores=scores, runs=RUNS)["x"].pair("a", "b")
    assert (pair.p, pair.low) == pytest.approx((0.05, 0), abs=5e-4)


def test_the_spread_of_the_mean_is_that_of_each_runs_mean():
    scores = {"x": {f"s{n}": {"de": [n] * 9, "fr": [3 * n] * 8} for n in range(3)}}
    found = compare(scores=scores, runs={"a": RUNS["a"]})["x"].systems["a"]
    assert (found.score, found.sd, found.runs) == (2, 2, {"s0": 0, "s1": 2, "s2": 4})


@pytest.mark.parametrize(("spread", "least_alone"), [(0, 0), (0.15, 0.2)])
def test_false_positives_over_runs(spread, least_alone):
    documents = np.arange(300) // 5
    counts = pool(300, 0.1, 0.1, 0.3, documents=documents.tolist())
    over_runs, alone, _ = simulation.with_training_runs(counts, documents, (3, 3), spread, 300)
    assert 0.015 <= over_runs <= 0.085
    assert alone >= least_alone


def test_too_few_runs_are_pointed_out():
    systems, references = corpus(30, *[0.2] * 6)
    with pytest.warns(InputWarning, match="Too few runs.*b, s5 have under 3"):
        compare(systems, references, runs={"a": RUNS["a"], "b": ["s3", "s4"]})
