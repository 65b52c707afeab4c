"""What is resampled, with quick versions of the simulations in benchmarks/calibration.py."""

import numpy as np
import pytest
import sacrebleu
from studies import corpus, pool, simulation
from support import A, X, Z, lines

import parbleu
from parbleu import InputError, InputWarning, compare

DOCUMENTS = np.arange(100).repeat(np.random.default_rng(0).integers(1, 16, 100))


@pytest.fixture(scope="module")
def made_up():
    return [pool(len(DOCUMENTS), 0.2, 0.3, documents=DOCUMENTS.tolist())]


@pytest.mark.parametrize(
    ("settings", "least", "most"),
    [
        ({"ids": True}, 0.025, 0.075),
        ({"ids": True, "test": "bootstrap"}, 0.025, 0.075),
        ({"ids": False}, 0.025, 0.09),
        ({"ids": False, "unit": "segment"}, 0.15, 1),
    ],
)
def test_false_positives_where_whole_documents_are_swapped(made_up, settings, least, most):
    sample = simulation.everything(DOCUMENTS)
    assert least <= simulation.false_positives(made_up, sample, 500, **settings) <= most


@pytest.mark.parametrize(("documents", "ids"), [(100, True), (100, False), (8, True)])
def test_intervals_hold_the_truth(made_up, documents, ids):
    sample = simulation.some_documents(DOCUMENTS, documents)
    assert all(0.92 <= one <= 0.99 for one in simulation.coverage(made_up, sample, 800, ids=ids))


def test_blocks_cost_little_power_on_independent_rows():
    counts = pool(600, 0.2, 0.2)
    ours, theirs = (simulation.power(counts, 200, 400, unit=unit) for unit in (None, "segment"))
    assert 0.5 < theirs < ours + 0.08


@pytest.mark.filterwarnings("ignore::parbleu.InputWarning")
@pytest.mark.parametrize(("ids", "most"), [(True, 0.075), (False, 0.09)])
def test_false_positives_on_real_documents(data, ids, most):
    folder = data / "wmt24/en-zh"
    systems = [lines(folder / f"systems/{name}.txt") for name in ("GPT-4", "ONLINE-B")]
    pools = [simulation.pool_of(systems, lines(folder / "ref.A.txt"))]
    documents = np.unique(lines(folder / "documents.tsv"), return_inverse=True)[1]
    sample = simulation.everything(documents)
    assert 0.025 <= simulation.false_positives(pools, sample, 500, ids=ids) <= most


def test_documents_are_swapped_whole_wherever_their_rows_lie():
    """Every one of seven favours a, and two of the 128 ways to swap them are as lopsided."""
    found = compare({"a": [A] * 70, "b": [X] * 70}, [A] * 70, documents=list("tuvwxyz") * 10)[
        "bleu"
    ]
    assert (found.unit, found.units) == ("document", 7)
    assert found.pairs[0].p == pytest.approx(2 / 128, abs=0.004)
    assert "|unit:document|" in found.signature


def test_with_documents_the_order_of_rows_changes_nothing():
    systems, references = corpus(90, 0.2, 0.25)
    ids, order = np.arange(90) // 6, np.random.default_rng(0).permutation(90)
    shuffled = {name: np.array(one)[order] for name, one in systems.items()}
    again = compare(shuffled, np.array(references)[order], documents=ids[order])
    assert again.to_dict() == compare(systems, references, documents=ids).to_dict()


@pytest.mark.parametrize("test", ["ar", "bootstrap"])
def test_five_documents_prove_nothing(test):
    inputs = {"a": [A] * 50, "b": [X] * 50}, [A] * 50
    with pytest.warns(InputWarning, match="documents are too few"):
        found = compare(*inputs, documents=np.arange(50) // 10, test=test)["bleu"]
    assert found.pairs[0].p >= 2 / 32
    assert not found.can_tell
    assert compare(*inputs, documents=np.arange(50) // 10, unit="block")["bleu"].pairs[0].p < 0.01


def test_one_document_is_taken_in_blocks():
    inputs = corpus(100, 0.2, 0.3)
    with pytest.warns(InputWarning, match="all of one document"):
        assert compare(*inputs, documents=["talk"] * 100).to_dict() == compare(*inputs).to_dict()


@pytest.mark.parametrize(
    "key", [lambda h, r: len(r), lambda h, r: -sacrebleu.sentence_chrf(h, [r]).score]
)
def test_sorted_rows_are_resampled_one_by_one(key):
    systems, references = corpus(400, 0.3)
    rows = sorted(zip(systems["s0"], references, strict=True), key=lambda row: key(*row))
    inputs = {"a": [row[0] for row in rows]}, [row[1] for row in rows]
    with pytest.warns(InputWarning, match="look sorted"):
        assert compare(*inputs).to_dict() == compare(*inputs, unit="segment").to_dict()


def test_an_easy_domain_after_a_hard_one_is_not_sorted():
    (hard, first), (easy, second) = corpus(200, 0.4), corpus(200, 0.05, seed=1)
    assert compare({"a": hard["s0"] + easy["s0"]}, first + second)["bleu"].unit == "block"


def test_sacrebleus_convention_resamples_segments_even_with_documents():
    systems, references = corpus(60, 0.2)
    metric, theirs = parbleu.BLEU(convention="sacrebleu"), sacrebleu.BLEU()
    ours = compare(systems, references, metric, documents=np.arange(60) // 5)["bleu"].systems["s0"]
    peer = theirs.corpus_score(systems["s0"], [references], n_bootstrap=1000)
    assert (ours.mean, ours.half_width) == pytest.approx((peer._mean, peer._ci), abs=1e-4)


def test_an_interval_stays_within_what_the_metric_can_score():
    found = compare({"a": [A, X]}, [A, Z])["bleu"].systems["a"]
    assert (found.low, found.high) == (0, 100)


def test_document_bleu_is_bleu_of_the_joined_text():
    systems, references = corpus(60, 0.2, 0.3)
    second = systems.pop("s1")

    def joined(texts):
        return [" ".join(texts[start::12]) for start in range(12)]

    both = list(zip(references, second, strict=True))
    found = compare(systems, both, documents=np.arange(60) % 12, level="document")
    theirs = sacrebleu.corpus_bleu(joined(systems["s0"]), [joined(references), joined(second)])
    assert found["bleu"].systems["s0"].score == pytest.approx(theirs.score)
    assert found.segments == 12
    assert "|level:document|" in found["bleu"].signature


def of_documents(output, references, documents, metric="bleu", **more):
    return compare({"a": output}, references, metric, documents=documents, level="document", **more)


@pytest.mark.parametrize(
    ("references", "nrefs"),
    [
        ([[X, A], [X, Z]], 2),
        ([[A, X], [Z, None]], 1),
        ([[A, None], ["", Z]], 1),
        ([[A], [Z, X]], 1),
        ([[None, A], [X, Z]], 1),
    ],
)
def test_a_documents_reference_has_no_gaps(references, nrefs):
    found = of_documents([A, Z], references, [1, 1])["bleu"]
    assert found.systems["a"].score == 100
    assert found.signature.startswith(f"nrefs:{nrefs}|")


@pytest.mark.parametrize("form", ["<think>hm</think> {}", "{}</s>"])
def test_segments_are_cleaned_before_they_are_joined(form):
    with pytest.warns(InputWarning, match="in 2 of 2 segments"):
        found = of_documents([form.format(A), form.format(Z)], [A, Z], [1, 1])
    assert found["bleu"].systems["a"].score == 100


def test_sets_do_not_share_a_joined_document():
    found = of_documents([A, Z, X, X], [A, Z, A, Z], [1] * 4, groups=["de", "de", "fr", "fr"])
    assert [one["bleu"].systems["a"].score for one in found.groups.values()] == [100, 0, 50]


def test_a_documents_given_score_is_the_mean_of_its_segments():
    scores = {"human": {"a": [1, 3, 50, 8], "b": [0, 0, None, 0]}}
    found = compare(scores=scores, documents=list("xxxy"), level="document", test=None)
    assert found["human"].systems["a"].score == (2 + 8) / 2


def test_only_text_is_joined():
    with pytest.raises(InputError, match="as text"):
        of_documents([[1, 2]], [[1, 2]], [1], parbleu.BLEU(pad_id=None))


def test_two_segments_give_no_interval_that_bleu_cannot_reach():
    references = ["the red boat left the port", "we ate warm bread at noon"]
    systems = {"a": [references[0], "we ate"], "b": ["a boat", references[1]]}
    found = parbleu.compare(systems, references)["BLEU"]
    [pair] = found.pairs
    assert (pair.low, pair.high) == (-100, 100)
    assert {(one.low, one.high) for one in found.systems.values()} == {(0, 100)}
