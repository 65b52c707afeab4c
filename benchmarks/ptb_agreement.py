"""The `ptb` tokenizer beside pycocoevalcap's own step: equal tokens, scores and CPU time.

It needs Java and `pip install pycocoevalcap`. The rules were tuned on the first 50 of every 100
rows of each test set, so agreement is measured on the other 50. Differences go to stderr.
"""

from __future__ import annotations

import csv
import gc
import json
import random
import re
import resource
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate, chain, islice
from multiprocessing import get_context
from typing import Any, NamedTuple

from harness import DATA, Texts, lines, references, systems
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

import parbleu

LANGUAGES = {"cs": "Czech", "de": "German", "en": "English", "hi": "Hindi", "ja": "Japanese"}
LANGUAGES |= {"ru": "Russian", "uk": "Ukrainian", "zh": "Chinese"}


class TestSet(NamedTuple):
    name: str
    systems: list[Texts]
    references: list[Texts]  # for each row; with none, only the tokens are compared


def held_out(rows: Iterable[Any]) -> list[Any]:
    return [row for index, row in enumerate(rows) if index % 100 >= 50]


def grouped(records: Iterable[dict[str, Any]], key: str, text: str) -> dict[Any, Texts]:
    groups = defaultdict(list)
    for record in records:
        groups[record[key]].append(record[text])
    return groups


def annotations() -> list[dict[str, Any]]:
    return json.loads((DATA / "coco/captions_val2017.mini.json").read_bytes())["annotations"]


def test_sets() -> Iterator[TestSet]:
    # These results are for other images, so each image's first caption is scored against the rest.
    images = grouped(held_out(annotations()), "image_id", "caption").values()
    firsts, others = zip(*((first, rest) for first, *rest in images if rest), strict=True)
    yield TestSet("COCO captions", [list(firsts)], list(others))
    results = json.loads((DATA / "coco/captions_val2014_fakecap_results.json").read_bytes())
    yield TestSet("COCO captions", [[result["caption"] for result in held_out(results)]], [])

    inputs = grouped(csv.DictReader(lines(DATA / "e2e/testset_w_refs.csv")), "mr", "ref")
    outputs = [dict(csv.reader(lines(path), delimiter="\t")) for path in systems("e2e")]
    keys = held_out(inputs)
    columns = [[output[key] for key in keys] for output in outputs]
    yield TestSet("E2E descriptions", columns, [inputs[key] for key in keys])

    for folder in sorted(DATA.glob("wmt*/*-*")):
        name, (source, target) = f"{folder.parent.name}/{folder.name}", folder.name.split("-")
        rows = held_out(map(list, zip(*map(lines, references(name)), strict=True)))
        columns = [held_out(lines(path)) for path in systems(name)]
        yield TestSet(f"WMT, {LANGUAGES[target]}", columns, rows)
        yield TestSet(f"WMT, {LANGUAGES[source]}", [held_out(lines(folder / "source.txt"))], [])


def their_tokens(texts: Texts) -> Texts:
    return PTBTokenizer().tokenize({0: [{"caption": text} for text in texts]})[0]


def our_tokens(texts: Texts) -> Texts:
    from parbleu.tokenizers import ptb  # here, so that compiling its rules is timed

    return ptb.split_all(texts)


def their_score(hypotheses: Texts, rows: list[Texts]) -> float:
    outputs = {index: [text] for index, text in enumerate(hypotheses)}
    return 100 * Bleu(4).compute_score(dict(enumerate(rows)), outputs, verbose=0)[0][3]


def our_score(hypotheses: Texts, rows: list[Texts]) -> float:
    with warnings.catch_warnings(action="ignore"):
        return parbleu.corpus_bleu(hypotheses, rows, convention="coco", tokenize="none").score


def by_row(tokenize: Callable[[Texts], Texts], rows: list[Texts]) -> list[Texts]:
    tokens = iter(tokenize(list(chain(*rows))))
    return [list(islice(tokens, len(row))) for row in rows]


def print_agreement() -> None:
    texts, differing, gaps = defaultdict(set), defaultdict(set), defaultdict(list)
    for name, columns, rows in test_sets():
        everything, count = columns + rows, len(columns)
        theirs, ours = by_row(their_tokens, everything), by_row(our_tokens, everything)
        for text, a, b in zip(chain(*everything), chain(*theirs), chain(*ours), strict=True):
            texts[name].add(text)
            if a.split() != b.split():
                differing[name].add(text)
                print(f"{text!r}\n  theirs: {a!r}\n  ours:   {b!r}", file=sys.stderr)
        for a, b in zip(theirs[:count], ours[:count], strict=True) if rows else ():
            gaps[name].append(abs(their_score(a, theirs[count:]) - our_score(b, ours[count:])))
    print("| Text | Distinct segments | Same tokens | Systems | Largest gap in BLEU |")
    print("|---|--:|--:|--:|--:|")
    for name in sorted(texts):
        same = 1 - len(differing[name]) / len(texts[name])
        gap = f"{max(gaps[name]):.4f}" if gaps[name] else ""
        print(f"| {name} | {len(texts[name]):,} | {same:.2%} | {len(gaps[name])} | {gap} |")


def made_up_images(count: int) -> tuple[Texts, list[Texts]]:
    """Real captions with some words swapped for ones from WMT, so that new words keep coming."""
    rng = random.Random(0)
    english = [*references("wmt22/de-en"), *references("wmt22/zh-en"), *references("wmt22/uk-en")]
    text = " ".join(chain(*map(lines, english)))
    words = [word for word, _ in Counter(re.findall(r"[A-Za-z][A-Za-z'-]*", text)).most_common()]
    weights = list(accumulate(1 / (rank + 200) for rank in range(len(words))))

    def swap(word: re.Match[str]) -> str:
        return rng.choices(words, cum_weights=weights)[0] if rng.random() < 0.15 else word[0]

    images = rng.choices(list(grouped(annotations(), "image_id", "caption").values()), k=count)
    rows = [[re.sub("[a-z]{4,}", swap, caption) for caption in image] for image in images]
    return [re.sub("[a-z]{4,}", swap, rng.choice(image)) for image in images], rows


def cpu_time(ours: bool, hypotheses: Texts, rows: list[Texts]) -> tuple[float, float]:
    """Seconds in this process and in Java, and the score."""

    def seconds() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    tokenize, score = (our_tokens, our_score) if ours else (their_tokens, their_score)
    gc.collect()
    start = seconds()
    result = score(tokenize(hypotheses), by_row(tokenize, rows))
    return seconds() - start, result


def median_time(*arguments: Any) -> tuple[float, float]:
    """Each run has a new process, in which the tokenizer remembers nothing."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return sorted(pool.submit(cpu_time, *arguments).result() for _ in range(3))[1]


def print_times() -> None:
    news = [lines(path) for path in references("wmt22/zh-en")]
    jobs = {
        "5,000 images": made_up_images(5_000),
        "40,000 images": made_up_images(40_000),
        "WMT22 zh-en": (lines(systems("wmt22/zh-en")[0]), list(map(list, zip(*news, strict=True)))),
    }
    print("\n| Job | pycocoevalcap, CPU | parbleu, CPU | Ratio | Gap in BLEU |")
    print("|---|--:|--:|--:|--:|")
    for name, job in jobs.items():
        (slow, theirs), (fast, ours) = median_time(False, *job), median_time(True, *job)
        gap = abs(theirs - ours)
        print(f"| {name} | {slow:.2f} s | {fast:.3f} s | {slow / fast:.0f}x | {gap:.4f} |")


if __name__ == "__main__":
    print_agreement()
    print_times()
