"""The batch interfaces each give exactly what the plain calls give."""

import pickle
import random
from itertools import pairwise

import numpy as np
import pytest
from nltk.translate import bleu_score
from support import A, Z, random_texts

import parbleu
from parbleu import BLEU, CHRF, TER, InputError, RunningTotal
from parbleu.counting import threads
from parbleu.metrics.conventions import CONVENTIONS

CHINESE, JAPANESE = "今天下午我们去学校散步。", "私は毎朝駅まで歩きます。"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(
    "metric",
    [
        *(BLEU(convention=name) for name in CONVENTIONS),
        BLEU(weights=(1, 0, 2, 1, 1), tokenize=list),
        CHRF(),
        CHRF(word_order=2, whitespace=True, eps_smoothing=True),
        CHRF(char_order=0, word_order=1),
        TER(),
        TER(normalized=True, convention="sacrebleu"),
    ],
    ids=repr,
)
@pytest.mark.parametrize("form", [str, str.split])
def test_pairwise(metric, form):
    rng = random.Random(4)
    hypotheses, pool = ([form(text) for text in ["", *random_texts(rng, size)]] for size in (9, 14))
    expected = [[metric.sentence(one, [other]).score for other in pool] for one in hypotheses]
    assert metric.pairwise(hypotheses, pool).tolist() == expected


@pytest.mark.parametrize("metric", [BLEU(), TER()])
def test_pairwise_cuts_each_pair_by_its_references_script(metric):
    texts = [A, CHINESE, f"{A} 2020.", JAPANESE, CHINESE[:-3], JAPANESE[2:]]
    expected = [[metric.sentence(one, other).score for other in texts] for one in texts]
    assert metric.pairwise(texts, texts).tolist() == expected


def test_pairwise_on_several_threads_on_ids_and_on_nothing():
    ids = np.random.default_rng(0).integers(0, 6, (300, 12))
    metric = BLEU(pad_id=0, threads=3)
    matrix = metric.pairwise(ids, ids)
    assert matrix[217].tolist() == metric.sentences(ids[[217] * 300], ids).tolist()
    assert BLEU().pairwise([], [A]).shape == (0, 1)
    with pytest.raises(InputError, match="pad_id"):
        BLEU().pairwise(ids, ids)
    with pytest.raises(InputError, match="limit"):
        BLEU().pairwise([A] * 30_000, [A] * 30_000)


@pytest.mark.parametrize(("metric", "best"), [(BLEU(), max), (CHRF(), max), (TER(), min)])
def test_mbr_selection(metric, best):
    candidates = random_texts(random.Random(5), 20)
    means = [sum(metric.sentence(one, other).score for other in candidates) for one in candidates]
    assert parbleu.mbr_select(candidates, metric) == means.index(best(means))
    assert parbleu.mbr_select([Z, A, A], metric) == 1


@pytest.mark.parametrize("convention", ["default", "sacrebleu", "nltk"])
@pytest.mark.parametrize("ref_length", ["closest", "shortest", "average"])
def test_self_bleu_leaves_one_out(convention, ref_length, monkeypatch):
    monkeypatch.setattr("parbleu.counting.ngrams._TOKENS_IN_A_SHARE", 40)
    monkeypatch.setattr("parbleu.counting.ngrams._TOKENS_IN_A_PART", 7)
    settings = {"convention": convention, "ref_length": ref_length}
    rng = random.Random(6)
    for size in (2, 2, 3, 3, 5, 60):
        texts = random_texts(rng, size, longest=rng.choice([2, 15]))
        others = [texts[:i] + texts[i + 1 :] for i in range(size)]
        assert (
            parbleu.self_bleu(texts, **settings).tolist()
            == BLEU(**settings).sentences(texts, others).tolist()
        )


def test_nist_is_the_same_in_any_number_of_shares(monkeypatch):
    rng = random.Random(7)
    texts = [random_texts(rng, 80, words="0 a b c d e") for _ in range(2)]  # mteval singles out 0
    whole = parbleu.NIST().corpus(*texts)
    monkeypatch.setattr("parbleu.counting.ngrams._TOKENS_IN_A_SHARE", 40)
    monkeypatch.setattr("parbleu.counting.ngrams._TOKENS_IN_A_PART", 7)
    assert parbleu.NIST().corpus(*texts).individual == whole.individual


def test_self_bleu_is_nltks():
    texts = random_texts(random.Random(7), 40)
    tokens = [text.split() for text in texts]
    smooth = bleu_score.SmoothingFunction().method1
    expected = [
        100
        * bleu_score.sentence_bleu(
            tokens[:i] + tokens[i + 1 :], tokens[i], smoothing_function=smooth
        )
        for i in range(40)
    ]
    assert parbleu.self_bleu(texts, convention="nltk", smooth="floor") == pytest.approx(
        expected, abs=1e-9
    )


@pytest.mark.parametrize("metric", [BLEU(), CHRF(), TER(), BLEU(ref_length="average")])
@pytest.mark.parametrize("later", ["", CHINESE])
def test_a_running_total_is_the_corpus_score_for_any_split(metric, later):
    rng = random.Random(8)
    hypotheses = [text + later * (row > 30) for row, text in enumerate(random_texts(rng, 2500))]
    references = [
        [text + later * (row > 30) for text in random_texts(rng, 1 + row % 3)]
        for row in range(2500)
    ]
    shards = [RunningTotal(metric) for _ in range(4)]
    for start, stop in pairwise([0, 0, 1, 20, 700, 701, 1900, 2500]):
        rng.choice(shards[:3]).update(hypotheses[start:stop], references[start:stop])
    total = RunningTotal(metric)
    for shard in shards:
        total.merge(pickle.loads(pickle.dumps(shard)))
    assert (
        total.compute() == total.across_ranks().compute() == metric.corpus(hypotheses, references)
    )
    total.reset()
    with pytest.raises(InputError, match="no segments"):
        total.compute()


def test_totals_with_other_settings_do_not_merge():
    with pytest.raises(InputError, match="different settings"):
        RunningTotal().merge(RunningTotal(BLEU(max_order=2)))


def test_groups_choose_their_own_tokenizers():
    texts, labels = [A, CHINESE, Z, JAPANESE], ["en", "zh", "en", "ja"]
    hypotheses = [text[:-3] for text in texts]
    scores = parbleu.score_groups(BLEU(), hypotheses, texts, labels)
    assert scores.overall == BLEU().corpus(hypotheses, texts)
    assert scores.groups == {
        "en": BLEU().corpus(hypotheses[::2], texts[::2]),
        "zh": BLEU().corpus(hypotheses[1:2], texts[1:2]),
        "ja": BLEU().corpus(hypotheses[3:], texts[3:]),
    }
    assert parbleu.score_groups(CHRF(), hypotheses, texts, labels).overall == CHRF().corpus(
        hypotheses, texts
    )


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        ({}, None),
    ],
)
def test_a_containers_quota_bounds_the_threads(tmp_path, monkeypatch, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(threads, "_quota", lambda _, read=threads._quota: read(str(tmp_path)))
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    assert threads.usable_cores() == (cores or 64)
