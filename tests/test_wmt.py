"""Real test sets: the published scores, and sacreBLEU's counts for each segment."""

import csv
import os

import pytest
import sacrebleu
from support import counts_of_each, lines

import parbleu
from parbleu import BLEU, CHRF, NIST, TER

WMT22 = ["de-en", "en-cs", "en-de", "en-ja", "en-ru", "en-zh", "uk-en", "zh-en"]
WMT24 = ["en-cs", "en-de", "en-hi", "en-ja", "en-ru", "en-zh"]
TEST_SETS = [f"wmt22/{pair}" for pair in WMT22] + [f"wmt24/{pair}" for pair in WMT24]
# sacreBLEU needs minutes for all of it, so the usual run takes every seventh segment.
STEP = 1 if os.environ.get("PARBLEU_TEST_EVERY_SEGMENT") else 7
pytestmark = pytest.mark.filterwarnings("ignore::parbleu.InputWarning")


def references_of(folder):
    return {path.name.split(".")[1]: lines(path) for path in sorted(folder.glob("ref.*.txt"))}


@pytest.mark.parametrize("pair", WMT22)
def test_published_scores_with_no_settings(data, pair):
    folder = data / "wmt22" / pair
    streams = references_of(folder)
    # chrF takes the first of equally good references, and the organisers listed the last first.
    streams["all"] = list(zip(*reversed(streams.values()), strict=True))
    scored = set()
    for row in csv.DictReader(lines(folder / "published-scores.tsv"), delimiter="\t"):
        name, _, reference = row["metric"].partition("-")
        path = folder / "systems" / f"{row['system']}.txt"
        if name in ("bleu", "chrf") and path.exists() and reference in streams:
            has_mark = lines(path)[0].startswith("\ufeff")  # which the organisers counted as text
            metric = {"bleu": BLEU, "chrf": CHRF}[name](strip=False if has_mark else None)
            result = metric.corpus(lines(path), streams[reference])
            assert result.score == pytest.approx(float(row["score"]), abs=1e-9), row
            scored.add(path)
    assert scored == set((folder / "systems").iterdir())


def each_system(data, test_set, step):
    streams = [stream[::step] for stream in references_of(data / test_set).values()]
    for path in sorted((data / test_set / "systems").iterdir()):
        hypotheses = lines(path)[::step]
        yield hypotheses, streams, (hypotheses, list(zip(*streams, strict=True)))


@pytest.mark.parametrize("test_set", TEST_SETS)
def test_bleu_counts_of_each_segment(data, test_set):
    tokenize = {"zh": "zh", "ja": "char"}.get(test_set[-2:], "13a")
    for hypotheses, streams, rows in each_system(data, test_set, STEP):
        expected = sacrebleu.BLEU(tokenize=tokenize)._extract_corpus_statistics(hypotheses, streams)
        counts = counts_of_each(BLEU(convention="sacrebleu", tokenize=tokenize), *rows)
        assert counts[:, [0, 1, 3, 5, 7, 9, 4, 6, 8, 10]].tolist() == expected


@pytest.mark.parametrize("test_set", TEST_SETS)
def test_chrf_counts_of_each_segment(data, test_set):
    for hypotheses, streams, rows in each_system(data, test_set, 5 * STEP):
        expected = sacrebleu.CHRF(word_order=2)._extract_corpus_statistics(hypotheses, streams)
        assert (
            counts_of_each(CHRF(convention="sacrebleu", word_order=2), *rows).tolist() == expected
        )


@pytest.mark.parametrize("test_set", ["wmt22/de-en", "wmt22/en-ru", "wmt24/en-de", "wmt24/en-cs"])
def test_ter_edits_of_each_segment(data, test_set):
    for hypotheses, streams, rows in each_system(data, test_set, 19 * STEP):
        expected = sacrebleu.TER()._extract_corpus_statistics(hypotheses, streams)
        counts = counts_of_each(TER(convention="sacrebleu"), *rows)
        assert counts[:, 0].tolist() == [edits for edits, _ in expected]


@pytest.mark.parametrize("test_set", TEST_SETS)
def test_the_automatic_choice(data, test_set):
    reference = next(iter(references_of(data / test_set).values()))
    expected = {"zh": "zh", "ja": "char"}.get(test_set[-2:], "13a")
    assert f"|tok:{expected}|" in parbleu.corpus_bleu(reference, reference).signature


def test_the_figures_of_mteval_and_multi_bleu(data):
    from parbleu.readers import open_corpus

    stem = str(data / "sgml" / "newstest2015-100sents-enru-")
    [chunk] = open_corpus([stem + "ref.ru.sgm"], [stem + "google.ru.sgm"], notify=print).chunks()
    pair = chunk.systems[0], chunk.references[0]
    result = BLEU(convention="mteval-v13a", max_order=9).corpus(*pair)
    assert result.cumulative == pytest.approx(
        [54.15, 40.12, 30.44, 23.18, 17.84, 13.62, 10.31, 7.54, 4.93], abs=0.005
    )
    nist = NIST().corpus(*pair)
    assert nist.score == pytest.approx(5.0564, abs=5e-5)
    assert nist.individual == pytest.approx([4.4488, 0.5554, 0.0477, 0.0045, 0], abs=5e-5)
    pair = lines(data / "sgml" / "google.ru"), lines(data / "sgml" / "ref.ru")
    assert BLEU(convention="multi-bleu").corpus(*pair).score == pytest.approx(23.17, abs=0.005)


@pytest.mark.parametrize("test_set", TEST_SETS)
@pytest.mark.parametrize("kind", [BLEU, CHRF])
def test_no_repair_touches_real_output(data, test_set, kind):
    """A byte-order mark aside."""
    for reference in references_of(data / test_set).values():
        for path in (data / test_set / "systems").iterdir():
            hypotheses = [line.removeprefix("\ufeff") for line in lines(path)]
            untouched = kind(strip=False, word_breaks=False).corpus(hypotheses, reference)
            assert kind().corpus(hypotheses, reference).score == untouched.score, path
