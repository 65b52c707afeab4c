"""Times whole studies beside sacreBLEU, after checking that they agree. Prints a Markdown table.

usage: python benchmarks/studies.py [NAME...]      the names of the functions below; default: all

Unless a row says otherwise, sacreBLEU gets one command for each set, with all of its systems, which
is its quickest way. A loop takes it minutes, so each job has one round, or $ROUNDS.
"""

from __future__ import annotations

import csv
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import DATA, SPACED, command, pairs, references, systems, timed, write
from peers import RUNS, Row, row, summary

SETS = [f"wmt22/{path.name}" for path in sorted(DATA.glob("wmt22/*"))]
STUDY = f"{DATA}/wmt22/{{set}}/ref.*.txt", "-i", f"{DATA}/wmt22/{{set}}/systems/{{system}}.txt"
TOKENIZERS = {"zh": "zh", "ja": "char"}

Scores = dict[tuple[str, str, str], float]  # by set, system and metric


def their_scores(test_sets: list[str], *flags: str) -> Scores:
    scores = {}
    for name in test_sets:
        files = *references(name), "-i", *systems(name)
        tokenizer = "-tok", TOKENIZERS.get(name[-2:], "13a")
        printed = command("sacrebleu", *files, *tokenizer, "-f", "json", "-w", "10", *flags)
        for path, found in zip(systems(name), json.loads(printed), strict=True):
            for metric in found.keys() - {"system"}:
                score = found[metric]["score"] if type(found[metric]) is dict else found[metric]
                scores[Path(name).name, path.stem, metric] = float(score)
    return scores


def their_scores_one_by_one(*flags: str) -> Scores:
    scores = {}
    for name in SETS:
        tokenizer = "-tok", TOKENIZERS.get(name[-2:], "13a")
        for path in systems(name):
            words = *references(name), "-i", path, *tokenizer, "-f", "json", "-w", "10", *flags
            for one in json.loads(command("sacrebleu", *words)):
                scores[Path(name).name, path.stem, one["name"]] = one["score"]
    return scores


def compared(comparison: dict[str, Any], name: str) -> Scores:
    return {
        (name, one["system"].removesuffix(".txt"), metric["name"]): one["score"]
        for metric in comparison["metrics"]
        for one in metric["systems"]
    }


def agreeing(job: str, theirs: Any, ours: Any) -> Row:
    """One of WMT22's files opens with a byte-order mark, which sacreBLEU counts as text."""
    assert theirs[1].keys() == {key for key in ours[1] if key[0] != "(mean)"}
    keys = [key for key in theirs[1] if key[:2] != ("uk-en", "PROMT")]
    theirs, ours = ((seconds, [scores[key] for key in keys]) for seconds, scores in (theirs, ours))
    return row(job, "`sacrebleu`", theirs, ours)


def table() -> Iterator[Row]:
    metrics = "-m", "bleu", "chrf"
    seconds, printed = timed(command, "parbleu", "score", *STUDY, *metrics, "-f", "json", runs=RUNS)
    ours = {(one["group"], one["system"], one["name"]): one["score"] for one in json.loads(printed)}
    theirs = timed(their_scores, SETS, *metrics)
    yield agreeing("A table of WMT22, BLEU and chrF", theirs, (seconds, ours))
    theirs = timed(their_scores_one_by_one, *metrics)
    yield agreeing("The same, beside a command for each system", theirs, (seconds, ours))


def comparison() -> Iterator[Row]:
    """Ours tests every pair of systems, and sacreBLEU each against the first."""
    seconds, printed = timed(command, "parbleu", "compare", *STUDY, "-f", "json", runs=RUNS)
    groups = [compared(one, one["group"]) for one in json.loads(printed)["groups"]]
    ours = {key: score for scores in groups for key, score in scores.items()}
    theirs = timed(their_scores, SETS, "--paired-ar")
    yield agreeing("`compare` on WMT22", theirs, (seconds, ours))


def segments() -> Iterator[Row]:
    hypotheses, targets = pairs(50_000, *SPACED)
    with tempfile.TemporaryDirectory() as folder:
        files = write(Path(folder, "ref"), targets), "-i", write(Path(folder, "hyp"), hypotheses)
        outputs = Path(folder, "scores.csv"), Path(folder, "scores.json")
        words = "parbleu", "score", *files, "-sl", "-o"
        seconds = [timed(command, *words, path, runs=RUNS)[0] for path in outputs]
        as_csv = [float(one["BLEU"]) for one in csv.DictReader(outputs[0].read_text().splitlines())]
        as_json = [round(one["score"], 2) for one in json.loads(outputs[1].read_bytes())]
    job = "`-sl -f json`, 50,000 rows"
    yield row(job, "our own CSV", (seconds[0], as_csv), (seconds[1], as_json))


def groups() -> Iterator[Row]:
    hypotheses, targets = pairs(100_000, *SPACED)
    labels = [f"domain {number // 50 % 20}" for number in range(len(targets))]
    with tempfile.TemporaryDirectory() as folder:
        columns = {"ref": targets, "hyp": hypotheses, "by": labels}
        ref, hyp, by = (write(Path(folder, name), texts, 10) for name, texts in columns.items())

        def scores(threads: int) -> list[float]:
            words = ref, "-i", hyp, "--by", by, "-j", threads, "-b", "-w", "10"
            return list(map(float, command("parbleu", "score", *words).split()))

        alone, both = (timed(scores, threads, runs=RUNS) for threads in (1, 2))
    yield row("`--by`, 1M lines, two threads", "one thread", alone, both)


def main() -> None:
    jobs = {job.__name__: job for job in (table, comparison, segments, groups)}
    print("| Job | Peer | Its time | Ours | Ratio | Range |")
    print("|:--|:--|--:|--:|--:|--:|")
    for name in sys.argv[1:] or jobs:
        rounds = [list(jobs[name]()) for _ in range(int(os.environ.get("ROUNDS", "1")))]
        for rows in zip(*rounds, strict=True):
            print(summary(sorted(rows, key=lambda one: one.ratio)), flush=True)


if __name__ == "__main__":
    main()
