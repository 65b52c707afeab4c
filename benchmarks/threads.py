"""How well each job uses cores: its time with the GIL held, and the gain from each doubling.

usage: python benchmarks/threads.py

py-spy samples one thread's run twice, the second time keeping only samples in which it holds the
GIL. That share cannot overlap, so by Amdahl's law it bounds the gain from any number of cores.
"""

from __future__ import annotations

import contextlib
import io
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from harness import BIN, SPACED, pairs, timed, write
from readers import write as write_table

import parbleu
from parbleu.cli import main as run_command
from parbleu.counting.threads import usable_cores

Job = Callable[[int], object]
ROWS, REPEATS, SAMPLED_RUNS = 100_000, 10, 12


def command(*words: object) -> Job:
    def job(threads: int) -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            assert run_command(["score", *map(str, words), "-q", "-j", str(threads)]) == 0

    return job


def jobs(folder: Path) -> dict[str, Job]:
    texts, chinese = pairs(3 * ROWS, *SPACED), pairs(20_000, "wmt22/en-zh")
    files = folder / "ref", "-i", folder / "hyp"
    return {
        "`corpus_bleu` on lists": lambda threads: parbleu.corpus_bleu(*texts, threads=threads),
        "TER on Chinese": lambda threads: parbleu.TER(threads=threads).corpus(*chinese),
        "`self_bleu`": lambda threads: parbleu.self_bleu(texts[0][:ROWS], threads=threads),
        "The command on text files": command(*files),
        "The same, with `--by`": command(*files, "--by", folder / "labels"),
        "The command on JSON Lines": command(folder / "table.jsonl"),
        "The command on CSV": command(folder / "table.csv"),
        "The command on Parquet": command(folder / "table.parquet"),
    }


def write_files(folder: Path) -> None:
    hypotheses, references = pairs(ROWS, *SPACED)
    write(folder / "hyp", hypotheses, REPEATS)
    write(folder / "ref", references, REPEATS)
    write(folder / "labels", [f"domain {row // 100 % 20}" for row in range(ROWS)], REPEATS)
    for extension in ("jsonl", "csv", "parquet"):
        write_table(folder / f"table.{extension}", hypotheses * REPEATS, references * REPEATS)


def sampled(job: Job) -> None:
    """Only samples inside this function count."""
    for _ in range(SAMPLED_RUNS):
        job(1)


def share_of_gil(folder: Path, name: str) -> float:
    counts = []
    for flag in ("--gil", "--idle"):
        record = BIN / "py-spy", "record", "-r", "500", "-f", "raw", "-o", folder / "samples", flag
        child = sys.executable, __file__, folder, name
        subprocess.run([*record, "--", *child], capture_output=True, check=False)
        stacks = (folder / "samples").read_text().splitlines()
        counts.append(sum(int(one.rpartition(" ")[2]) for one in stacks if "sampled (" in one))
    return counts[0] / counts[1]


def main() -> None:
    counts = [1 << power for power in range(usable_cores().bit_length())]
    doublings = "".join(f" {a} to {b} threads |" for a, b in pairwise(counts))
    print(f"| Job |{doublings} GIL held | Bound on 16 cores |\n|:--|{'--:|' * (len(counts) + 1)}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder)
        for title, job in jobs(folder).items():
            rounds = [[timed(job, threads)[0] for threads in counts] for _ in range(7)]
            seconds = [min(column) for column in zip(*rounds, strict=True)]
            gains = "".join(f" {a / b:.2f}x |" for a, b in pairwise(seconds))
            share = share_of_gil(folder, title)
            bound = min(16, 1 / (share + (1 - share) / 16))
            print(f"| {title} |{gains} {share:.0%} | {bound:.1f}x |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:]:
        chosen = jobs(Path(sys.argv[1]))[sys.argv[2]]
        chosen(1)
        sampled(chosen)
    else:
        main()
