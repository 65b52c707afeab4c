"""Times real programs with and without `parbleu run`, after checking that their results agree.

usage: python benchmarks/frameworks.py [sacrebleu] [lm_eval] [mbrs]

It needs parbleu, lm_eval, accelerate and mbrs in one environment, and fetches distilgpt2. mbrs
holds NumPy at version 1, and starts only with "setuptools<81"; lm_eval then needs "pyarrow<22".
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness import BIN, lines, pairs, references, shown, systems, write

TEST_SET = "wmt22/de-en"
LM_EVAL_LINES = 1000
MBR_SOURCES, MBR_CANDIDATES = 8, 128
# distilgpt2 scores about 1 BLEU at this. Better answers give TER more shifts to try.
PROMPT = (
    "Draft: The train leaves on nine.\nFinal: The train leaves at nine.\n\n"
    "Draft: She has sold her old bicycle.\nFinal: She sold her old bicycle.\n\n"
    "Draft: {{draft}}\nFinal:"
)


class Job(NamedTuple):
    name: str
    command: list[object]
    result: Callable[[bytes], object] = bytes  # from what it printed
    runs: int = 1


class Run(NamedTuple):
    wall: float
    cpu: float  # of all its processes
    result: object


def sacrebleu(folder: Path) -> Iterator[Job]:
    hypotheses, targets = pairs(2000, TEST_SET)
    files = write(folder / "ref", targets), "-i", write(folder / "hyp", hypotheses)
    command = [BIN / "sacrebleu", *files, "-m", "bleu", "chrf", "ter"]
    yield Job("`sacrebleu -m bleu chrf ter`, 2,000 lines", command, runs=5)


def lm_eval(folder: Path) -> Iterator[Job]:
    """The model writes its answers beforehand, into lm_eval's cache."""
    rows = zip(*pairs(LM_EVAL_LINES, TEST_SET), strict=True)
    data = write(folder / "data.jsonl", [json.dumps({"draft": h, "final": r}) for h, r in rows])
    task = {
        "task": "drafts",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(data)}, "cache_dir": str(folder)},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": PROMPT,
        "doc_to_target": "{{final}}",
        "generation_kwargs": {"until": ["\n"], "max_gen_toks": 48, "do_sample": False},
        "metric_list": [{"metric": name} for name in ("bleu", "chrf", "ter")],
    }
    write(folder / "drafts.yaml", [json.dumps(task)])
    command = [BIN / "lm_eval", "--model_args", "pretrained=distilbert/distilgpt2"]
    command += ["--device", "cpu", "--batch_size", 32, "--use_cache", folder / "answers"]
    command += ["--include_path", folder, "--tasks", "drafts", "--output_path", folder / "results"]

    def newest_results(_: bytes) -> object:
        return json.loads(max(folder.glob("results/*/results_*.json")).read_bytes())["results"]

    execute([BIN / "parbleu", "run", *command], newest_results)
    yield Job(f"`lm_eval`, BLEU, chrF and TER, {LM_EVAL_LINES:,} answers", command, newest_results)


def mbrs(folder: Path) -> Iterator[Job]:
    """A source's candidates are the test set's translations of it, each less one of its words."""
    outputs = [lines(path) for path in (*systems(TEST_SET), *references(TEST_SET))]
    candidates = []
    for source in range(MBR_SOURCES):
        for n in range(MBR_CANDIDATES):
            words = outputs[n % len(outputs)][100 * source].split()
            candidates.append(
                " ".join(word for i, word in enumerate(words) if i != n // len(outputs))
            )
    file = write(folder / "candidates", candidates)
    for metric in ("bleu", "chrf", "ter"):
        command = [BIN / "mbrs-decode", file, "--num_candidates", MBR_CANDIDATES, "--quiet"]
        command += ["--metric", metric, "--metric.num_workers", 2]
        command += ["--format", "json", "--nbest", MBR_CANDIDATES]
        size = f"{MBR_SOURCES} sources of {MBR_CANDIDATES} candidates"
        yield Job(f"`mbrs-decode --metric {metric}`, {size}", command)


def execute(command: list[object], result: Callable[[bytes], object]) -> Run:
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True)
    wall, after = time.perf_counter() - start, os.times()
    is_idle = command[1] == "run" and b"accelerated nothing" in done.stderr
    if done.returncode or is_idle:
        sys.exit(done.stderr.decode())
    return Run(wall, sum(after[2:4]) - sum(before[2:4]), result(done.stdout))


def report(job: Job) -> str:
    theirs, ours = (
        sorted((execute(words, job.result) for _ in range(job.runs)), key=lambda one: one.wall)[
            job.runs // 2
        ]
        for words in (job.command, [BIN / "parbleu", "run", *job.command])
    )
    if not theirs.result or theirs.result != ours.result:
        sys.exit(f"{job.name}: the results differ.\n{theirs.result!r}\n{ours.result!r}")
    times = (f"{shown(run.wall)} ({shown(run.cpu)})" for run in (theirs, ours))
    ratio = f"{theirs.wall / ours.wall:.1f}x ({theirs.cpu / ours.cpu:.1f}x)"
    return f"| {job.name} | {' | '.join(times)} | {ratio} |"


if __name__ == "__main__":
    print("| Job | Alone (CPU) | Under `parbleu run` (CPU) | Faster (CPU) |\n|---|---|---|---|")
    for jobs in (sacrebleu, lm_eval, mbrs):
        if jobs.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with TemporaryDirectory() as scratch:
                for job in jobs(Path(scratch)):
                    print(report(job), flush=True)
