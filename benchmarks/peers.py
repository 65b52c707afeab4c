"""Times parbleu beside its peers, after checking that they agree, and prints a Markdown table.

usage: python benchmarks/peers.py [NAME...]      the names of the functions below; default: all

A shared machine's speed drifts, so each job is run in several rounds, with the peer timed afresh in
each. A row shows the round with the median ratio, and the range of all.
"""

from __future__ import annotations

import json
import logging
import runpy
import sys
import tempfile
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import sacrebleu
from harness import (
    SPACED,
    command,
    lines,
    pairs,
    peak_megabytes,
    references,
    shown,
    systems,
    timed,
    write,
)
from nltk.translate import bleu_score as nltk
from ptb_agreement import made_up_images
from readers import write as write_table

import parbleu
from parbleu.compat import nltk as our_nltk
from parbleu.compat import sacrebleu as our_sacrebleu
from parbleu.integrations import Reward

ROUNDS = 5
RUNS = 7
PARAGRAPHS = ("wmt24/en-cs", "wmt24/en-de", "wmt24/en-hi", "wmt24/en-ru")
Timing = tuple[float, Any]


class Row(NamedTuple):
    job: str
    peer: str
    peer_seconds: float
    our_seconds: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.our_seconds


def row(job: str, peer: str, theirs: Timing, ours: Timing, per: int = 1) -> Row:
    np.testing.assert_allclose(ours[1], theirs[1], rtol=0, atol=1e-9, err_msg=job)
    return Row(job, peer, theirs[0] / per, ours[0] / per)


def against_sacrebleu(job: str, peer: Any, ours: Any, texts: Any) -> Row:
    """`texts` are hypotheses, then each stream of references."""
    rows = texts[1] if len(texts) == 2 else list(zip(*texts[1:], strict=True))
    theirs = timed(lambda first, *streams: peer.corpus_score(first, streams).score, *texts)
    timing = timed(lambda *pair: ours.corpus(*pair).score, texts[0], rows, runs=RUNS)
    # Our default composes accents and drops blank references, so check with those turned off.
    exact = ours.replace(convention="sacrebleu").corpus(texts[0], rows).score
    return row(f"{job}, a pair", "sacreBLEU", theirs, (timing[0], exact), len(rows))


def corpus() -> Iterator[Row]:
    import bleuscore
    import datasets

    texts = pairs(150_000, *SPACED)
    size, job = len(texts[0]), "Corpus BLEU, 150,000 pairs"
    theirs = timed(lambda h, r: sacrebleu.corpus_bleu(h, [r]).score, *texts)
    ours = timed(lambda *pair: parbleu.corpus_bleu(*pair).score, *texts, runs=RUNS)
    yield row(f"{job}, a pair", "sacreBLEU", theirs, ours, size)
    alone = timed(lambda *pair: parbleu.corpus_bleu(*pair, threads=1).score, *texts, runs=RUNS)
    yield row("The same, on one core", "sacreBLEU", theirs, alone, size)
    nested = [[text] for text in texts[1]]
    rust = timed(lambda h, r: 100 * bleuscore.compute(r, h, 4, False)["bleu"], texts[0], nested)
    yield row("The same, on two", "bleuscore", rust, ours, size)
    drop_in = timed(lambda h, r: our_sacrebleu.corpus_bleu(h, [r]).score, *texts, runs=RUNS)
    yield row("The same, by `compat.sacrebleu`", "sacreBLEU", theirs, drop_in, size)
    table = datasets.Dataset.from_dict(dict(zip("hr", texts, strict=True)))
    columns = timed(lambda: parbleu.corpus_bleu(table["h"], table["r"]).score, runs=RUNS)
    yield row("The same, from columns of `datasets`", "sacreBLEU", theirs, columns, size)


def mojo() -> Iterator[Row]:
    if sys.version_info < (3, 12):  # it has no build for 3.11
        return
    import sacrebleu_mojo as peer

    assert peer.backend_info()["native_available"]
    texts = pairs(40_000, *SPACED)
    for name, function, metric in (
        ("Corpus BLEU", peer.corpus_bleu, parbleu.BLEU()),
        ("chrF", peer.corpus_chrf, parbleu.CHRF()),
    ):
        theirs = timed(lambda h, r, function=function: function(h, [r]).score, *texts)
        seconds, _ = timed(metric.corpus, *texts, runs=RUNS)
        exact = metric.replace(convention="sacrebleu").corpus(*texts).score
        yield row(
            f"{name} on Python 3.12, a pair", "sacrebleu-mojo", theirs, (seconds, exact), 40_000
        )


def varieties() -> Iterator[Row]:
    for name, test_sets in {"zh": ["wmt22/en-zh"], "char": ["wmt22/en-ja"], "intl": SPACED}.items():
        ours = parbleu.BLEU(tokenize=name)
        yield against_sacrebleu(
            f"`{name}`", sacrebleu.BLEU(tokenize=name), ours, pairs(24_000, *test_sets)
        )
    yield against_sacrebleu(
        "WMT24 paragraphs", sacrebleu.BLEU(), parbleu.BLEU(), pairs(24_000, *PARAGRAPHS)
    )
    outputs = [lines(path) for path in systems("wmt22/de-en")]
    streams = [lines(path) * 7 for path in references("wmt22/de-en")] + [
        outputs[0] * 7,
        outputs[1] * 7,
    ]
    texts = [line for output in outputs[2:] for line in output], *streams
    yield against_sacrebleu("4 references", sacrebleu.BLEU(), parbleu.BLEU(), texts)


def rare_text() -> Iterator[Row]:
    plain = pairs(24_000, *SPACED)
    texts = {
        "Hindi paragraphs": pairs(12_000, "wmt24/en-hi"),
        "Text in NFD": [[unicodedata.normalize("NFD", text) for text in side] for side in plain],
        "An entity in every line": [[f"&quot;{text}&quot;" for text in side] for side in plain],
    }
    for job, sides in texts.items():
        yield against_sacrebleu(job, sacrebleu.BLEU(), parbleu.BLEU(), sides)
    ended = [f"{text}</s>" for text in plain[0]], plain[1]
    yield against_sacrebleu("`</s>` after every line", sacrebleu.BLEU(), parbleu.BLEU(), ended)


def scripts() -> Iterator[Row]:
    """The scripts of LLaMA-Factory, CodeXGLUE and COCO. The second comes with lm_eval."""
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

    def llamafactory(hypotheses: list[str], targets: list[str]) -> float:
        smooth = nltk.SmoothingFunction().method3
        scores = (
            nltk.sentence_bleu([list(target)], list(hypothesis), smoothing_function=smooth)
            for hypothesis, target in zip(hypotheses, targets, strict=True)
        )
        return float(np.mean([round(100 * score, 4) for score in scores]))

    def coco(hypotheses: list[str], rows: list[list[str]]) -> float:
        sides = (
            {image: [{"caption": text} for text in texts] for image, texts in enumerate(side)}
            for side in (rows, [[text] for text in hypotheses])
        )
        return 100 * Bleu(4).compute_score(*map(PTBTokenizer().tokenize, sides), verbose=0)[0][3]

    folder = Path(find_spec("lm_eval").origin).parent / "tasks/code_x_glue/code-text"
    codexglue = runpy.run_path(str(folder / "bleu.py"))["smoothed_bleu_4"]
    jobs = {
        "llamafactory": (llamafactory, pairs(20_000, "wmt22/en-zh", "wmt22/zh-en")),
        "codexglue": (lambda h, r: codexglue(r, h), pairs(20_000, *SPACED)),
        "coco": (coco, made_up_images(20_000)),
    }
    for name, (script, texts) in jobs.items():
        metric = parbleu.BLEU(convention=name)
        theirs = timed(script, *texts)
        ours = timed(lambda *pair, metric=metric: metric.corpus(*pair).score, *texts, runs=RUNS)
        assert abs(ours[1] - theirs[1]) < 0.001, name
        yield Row(f"`{name}`, a row", "Its own script", theirs[0] / 20_000, ours[0] / 20_000)


def each(function: Callable[..., Any]) -> Callable[..., list[Any]]:
    return lambda *columns: list(map(function, *columns))


def sentence() -> Iterator[Row]:
    texts = pairs(10_000, *SPACED)
    theirs = timed(each(lambda h, r: sacrebleu.sentence_bleu(h, [r]).score), *texts)
    ours = timed(each(lambda h, r: parbleu.sentence_bleu(h, [r]).score), *texts, runs=RUNS)
    yield row("One `sentence_bleu` call", "sacreBLEU", theirs, ours, 10_000)


def score_command(program: str, reference: Path, system: Path) -> float:
    words = [program, *(["score"] if program == "parbleu" else [])]
    return float(command(*words, reference, "-i", system, "-b", "-w", "10"))


def commands() -> Iterator[Row]:
    files = references("wmt22/de-en")[0], systems("wmt22/de-en")[0]
    theirs, ours = (
        timed(score_command, name, *files, runs=11) for name in ("sacrebleu", "parbleu")
    )
    yield row("Whole command, 2,000 lines", "`sacrebleu`", theirs, ours)
    hypotheses, targets = pairs(100_000, *SPACED)
    with tempfile.TemporaryDirectory() as folder:

        def written(repeats: int) -> tuple[Path, Path]:
            return write(Path(folder, "ref"), targets, repeats), write(
                Path(folder, "hyp"), hypotheses, repeats
            )

        theirs = timed(score_command, "sacrebleu", *written(1))
        for repeats in (10, 100):
            files = written(repeats)
            seconds, score = timed(score_command, "parbleu", *files, runs=3)
            peak = peak_megabytes("parbleu", "score", files[0], "-i", files[1])
            job = f"Whole command, {repeats // 10}M lines ({peak:.0f} MB), a line"
            yield row(job, "`sacrebleu`", theirs, (seconds / repeats, score), 100_000)
        for name in ("CSV", "JSONL", "Parquet"):
            table = Path(folder, f"table.{name.lower()}")
            write_table(table, hypotheses * 10, targets * 10)
            inputs = f"{table}:ref", f"{table}:hyp"
            seconds, score = timed(score_command, "parbleu", *inputs, runs=3)
            peak = peak_megabytes("parbleu", "score", inputs[0], "-i", inputs[1])
            job = f"Whole command, 1M rows of {name} ({peak:.0f} MB), a row"
            yield row(job, "`sacrebleu`", theirs, (seconds / 10, score), 100_000)


def drop_ins() -> Iterator[Row]:
    hypotheses, targets = pairs(20_000, *SPACED)
    tokens = [[text.split()] for text in targets], [text.split() for text in hypotheses]
    for name, wrap in (("sentence_bleu", each), ("corpus_bleu", lambda call: call)):
        theirs, ours = (
            timed(wrap(getattr(nltk, name)), *tokens),
            timed(wrap(getattr(our_nltk, name)), *tokens, runs=RUNS),
        )
        yield row(f"`compat.nltk.{name}`, a pair", "NLTK", theirs, ours, 20_000)


def jieba() -> Iterator[Row]:
    import jieba as segmenter

    def cut(text: str) -> list[str]:
        return [word for word in segmenter.cut(text) if word.strip()]

    segmenter.setLogLevel("WARNING")
    segmenter.initialize()
    texts, metric = pairs(20_000, "wmt22/en-zh"), parbleu.BLEU(tokenize="jieba", convention="nltk")
    theirs = timed(
        lambda h, r: 100 * nltk.corpus_bleu([[cut(one)] for one in r], list(map(cut, h))), *texts
    )
    ours = timed(lambda *pair: metric.corpus(*pair).score, *texts, runs=3)
    yield row("`jieba` BLEU, a pair", "jieba, then NLTK", theirs, ours, 20_000)


def chrf_and_ter() -> Iterator[Row]:
    import fastchrf

    texts = pairs(20_000, *SPACED)
    chrf = against_sacrebleu("chrF", sacrebleu.CHRF(), parbleu.CHRF(), texts)
    yield chrf
    nested = ([[text] for text in side] for side in texts)
    theirs = timed(lambda *pair: np.ravel(fastchrf.pairwise_chrf(*pair)), *nested, runs=3)
    ours = timed(parbleu.CHRF().sentences, *texts, runs=RUNS)
    yield row("chrF, a score each", "fastchrf", theirs, ours, 20_000)
    yield against_sacrebleu(
        "chrF++", sacrebleu.CHRF(word_order=2), parbleu.CHRF(word_order=2), texts
    )
    yield against_sacrebleu("TER", sacrebleu.TER(), parbleu.TER(), pairs(5000, *SPACED))


def significance() -> Iterator[Row]:
    files = references("wmt22/de-en")[0], "-i", *systems("wmt22/de-en"), "-f", "json"

    def their_scores(flag: str) -> list[float]:
        return [one["BLEU"]["score"] for one in json.loads(command("sacrebleu", *files, flag))]

    def our_scores(flag: str) -> list[float]:
        found = json.loads(command("parbleu", "score", *files, flag))["metrics"][0]["systems"]
        return [one["score"] for one in found]

    for flag in ("--paired-bs", "--paired-ar"):
        theirs, ours = timed(their_scores, flag, runs=3), timed(our_scores, flag, runs=RUNS)
        yield row(f"`{flag}`, 9 systems, whole command", "`sacrebleu`", theirs, ours)


def training() -> Iterator[Row]:
    hypotheses, targets = pairs(150_000, *SPACED)
    numbers: dict[str, int] = {}

    def ids(texts: list[str]) -> Any:
        documents = (
            " ".join(texts[row * 200 : row * 200 + 200]).split()[:1024] for row in range(512)
        )
        return np.array(
            [[numbers.setdefault(word, len(numbers)) for word in one] for one in documents]
        )

    arrays = ids(hypotheses), ids(targets)
    theirs = timed(
        each(lambda h, r: 100 * nltk.sentence_bleu([r], h)), *(one.tolist() for one in arrays)
    )
    ours = timed(parbleu.BLEU(pad_id=None).sentences, *arrays, runs=RUNS)
    yield row("Token ids, 512 x 1,024, a score each", "NLTK", theirs, ours)

    texts = [
        [" ".join(" ".join(side[row * 500 : row * 500 + 60]).split()[:240]) for row in range(256)]
        for side in (hypotheses, targets)
    ]
    theirs = timed(each(lambda h, r: sacrebleu.sentence_bleu(h, [r]).score / 100), *texts, runs=3)
    reward = Reward()  # one for all the steps, as in training
    ours = timed(lambda h, r: reward(h, reference=r), *texts, runs=RUNS)
    yield row("Rewards for 256 completions of 240 words", "sacreBLEU", theirs, ours)


def candidates(count: int) -> list[str]:
    """Every system's version of each source in turn, so that many are alike, as samples are."""
    outputs = [lines(path) for path in systems("wmt22/de-en")]
    return [text for versions in zip(*outputs, strict=True) for text in versions][:count]


def pairwise() -> Iterator[Row]:
    import fastchrf

    texts, peer = candidates(1024), sacrebleu.BLEU(effective_order=True)
    theirs = timed(
        lambda pool: [[peer.sentence_score(h, [r]).score for r in pool] for h in pool[:32]], texts
    )
    seconds, matrix = timed(parbleu.BLEU().pairwise, texts, texts, runs=RUNS)
    yield row(
        "Pairwise BLEU, 1,024 x 1,024, a pair",
        "sacreBLEU",
        theirs,
        (seconds / 32, matrix[:32]),
        32 * 1024,
    )
    texts = candidates(256)
    theirs = timed(lambda pool: fastchrf.pairwise_chrf([pool], [pool])[0], texts, runs=3)
    ours = timed(parbleu.CHRF().pairwise, texts, texts, runs=RUNS)
    yield row("Pairwise chrF, 256 x 256, a pair", "fastchrf", theirs, ours, 256 * 256)


def self_bleu() -> Iterator[Row]:
    from fast_bleu import SelfBLEU

    texts = [text for text in pairs(20_100, *SPACED)[0] if text.strip()][:20_000]
    weights = {"4": (0.25,) * 4}
    theirs = timed(
        lambda some: SelfBLEU([text.split() for text in some], weights).get_score()["4"], texts
    )
    ours = timed(
        lambda some: parbleu.self_bleu(some, convention="nltk", smooth="floor") / 100,
        texts,
        runs=RUNS,
    )
    np.testing.assert_allclose(ours[1], theirs[1], atol=1e-6)  # its weights and floor are floats
    yield Row("Self-BLEU, 20,000 lines, a line", "fast-bleu", theirs[0] / 20_000, ours[0] / 20_000)


JOBS = (
    corpus,
    mojo,
    varieties,
    rare_text,
    scripts,
    sentence,
    commands,
    drop_ins,
    jieba,
    chrf_and_ter,
    significance,
    training,
    pairwise,
    self_bleu,
)


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.2g}x"


def summary(rounds: list[Row]) -> str:
    median = rounds[len(rounds) // 2]
    job, peer, theirs, ours = median
    spread = f"{times(rounds[0].ratio)[:-1]}-{times(rounds[-1].ratio)}"
    cells = job, peer, shown(theirs), shown(ours), times(median.ratio), spread
    return f"| {' | '.join(cells)} |"


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    by_name = {job.__name__: job for job in JOBS}
    print("| Job | Peer | Its time | Ours | Ratio | Range |")
    print("|:--|:--|--:|--:|--:|--:|")
    for name in sys.argv[1:] or by_name:
        for rounds in zip(*(list(by_name[name]()) for _ in range(ROUNDS)), strict=True):
            print(summary(sorted(rounds, key=lambda one: one.ratio)), flush=True)


if __name__ == "__main__":
    main()
