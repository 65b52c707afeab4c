"""Looks for cliffs: the time a segment for each setting, text and interface, at three sizes.

usage: python benchmarks/sweep.py [WORD]      only the rows whose name has WORD
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
from harness import SPACED, Texts, pairs, shown, timed

import parbleu
from parbleu import BLEU, CHRF, NIST, TER
from parbleu.integrations import Reward

SIZES = (1, 2000, 1_000_000)
SLOW_SIZE = 20_000
Case = tuple[str, Callable[..., Any], tuple[Any, ...]]


def cases() -> Iterator[Case]:
    plain = pairs(20_000, *SPACED)
    hypotheses, references = plain
    corpus = BLEU().corpus

    def changed(change: Callable[[str], Any]) -> tuple[Texts, Texts]:
        return list(map(change, hypotheses)), list(map(change, references))

    def ending(tail: str, head: str = "") -> tuple[Texts, Texts]:
        return [f"{head}{text}{tail}" for text in hypotheses], references

    def compared(*pair: Texts) -> Any:
        return parbleu.compare({"a": pair[0], "b": pair[1]}, pair[1])

    labels = [str(row // 100 % 20) for row in range(len(hypotheses))]
    chinese = pairs(6000, "wmt22/en-zh")
    mixed = tuple(
        [*chain(*zip(ours, theirs, strict=False))]
        for ours, theirs in zip(plain, chinese, strict=True)
    )
    yield "BLEU", corpus, plain
    yield "Chinese", corpus, chinese
    yield "Chinese and other rows in turn", corpus, mixed
    yield "Reasoning before every answer", corpus, ending("<|im_end|>", "<think>Well.</think>")
    yield "Outputs that loop ten times", corpus, ([f"{t} " * 10 for t in hypotheses], references)
    yield "16 references", corpus, (hypotheses, [[text] * 16 for text in references])
    yield "Lists of words", corpus, changed(str.split)
    yield "Arrow columns", corpus, (pa.array(hypotheses), pa.array(references))
    yield "A function as tokenizer", BLEU(tokenize=str.split).corpus, plain
    yield "The mean of sentence scores", BLEU(aggregate="mean").corpus, plain
    for name in ("llamafactory", "codexglue", "coco"):
        yield f"`{name}`", BLEU(convention=name).corpus, plain
    yield "`sentences`", BLEU().sentences, plain
    yield "`RunningTotal`", lambda *pair: parbleu.RunningTotal().update(*pair), plain
    yield "`Reward`", lambda ours, theirs: Reward()(ours, reference=theirs), plain
    yield "`score_groups`", partial(parbleu.score_groups, "bleu"), (*plain, labels)
    yield "`compare`, two systems", compared, plain
    yield "`self_bleu`", lambda texts: parbleu.self_bleu(texts + texts[:1]), (hypotheses,)
    yield "chrF++", CHRF(word_order=2).corpus, plain
    yield "TER", TER().corpus, plain
    yield "NIST", NIST().corpus, plain


def resized(column: Any, size: int) -> Any:
    if size < len(column):
        rows = [(row * len(column) // size + 101) % len(column) for row in range(size)]
        return [column[row] for row in rows] if isinstance(column, list) else column.take(rows)
    repeats = size // len(column) + 1
    return (column * repeats if isinstance(column, list) else pa.concat_arrays([column] * repeats))[
        :size
    ]


def seconds_each(call: Callable[..., Any], columns: tuple[Any, ...], size: int) -> float:
    columns, calls = tuple(resized(column, size) for column in columns), 200 if size == 1 else 1
    if size > SIZES[1]:  # copying a million segments would take longer than scoring them
        return timed(lambda: call(*columns))[0] / size
    return (
        timed(lambda *some: [call(*some) for _ in range(calls)], *columns, runs=3)[0] / size / calls
    )


def main() -> None:
    warnings.simplefilter("ignore")
    print("| Time a segment, among | 1 | 2,000 | 1,000,000 |\n|:--|--:|--:|--:|")
    for name, call, columns in cases():
        if all(word in name for word in sys.argv[1:]):
            one, some = (seconds_each(call, columns, size) for size in SIZES[:2])
            # These cut each distinct text once, so a million repeats would flatter them.
            is_slow = name in ("A function as tokenizer", "`coco`")
            many = seconds_each(call, columns, SLOW_SIZE if is_slow else SIZES[2])
            print(
                f"| {name} | {shown(one)} | {shown(some)} | {shown(many)}{'*' * is_slow} |",
                flush=True,
            )
    print(f"\n\\* among {SLOW_SIZE:,}")


if __name__ == "__main__":
    main()
