"""Where results go: in the format that the name says, and never at the cost of earlier work."""

import csv
import gzip
import io
import json
import os
import select
import signal
import subprocess
import sys
import time
import tracemalloc
from contextlib import suppress
from pathlib import Path

import pytest
import sacrebleu
from saved import CLEAN, H, R, table
from support import A, write

PROGRAM = [sys.executable, "-m", "parbleu"]
PATIENCE = 120  # seconds; only a process that hangs takes this long
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX descriptors and signals")


@pytest.fixture
def words(run):
    return ["score", write("ref", R), "-i", write("hyp", H)]


@posix
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/dev/stderr", "log"])
@pytest.mark.parametrize("mode", ["a", "r+"])
def test_an_open_log_is_added_to(words, name, mode):
    with open(write("log", ["before"]), mode) as log:
        log.seek(0, os.SEEK_END)
        subprocess.run([*PROGRAM, *words, "-b", "-o", name], stdout=log, stderr=log, check=True)
        os.write(log.fileno(), b"after\n")
    assert Path("log").read_text() == f"before\n{CLEAN}\nafter\n"


@pytest.mark.parametrize("command", ["score ref", "score ref -i -", "rerank - -n 1", "self-bleu -"])
def test_standard_input_is_not_overwritten(words, command):
    with open("hyp") as stdin:
        done = subprocess.run(
            [*PROGRAM, *command.split(), "-o", "hyp"], stdin=stdin, capture_output=True, text=True
        )
    assert "one of the inputs" in done.stderr
    assert Path("hyp").read_text().splitlines() == H


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.json", "json"),
        ("a.CSV", "csv"),
        ("a.md", "markdown"),
        ("a.tex", "latex"),
        ("a.pt", "text"),
    ],
)
def test_the_name_gives_the_format(run, words, name, form):
    run(*words, "-o", name)
    run(*words, "-o", f"{name}.gz")
    expected = run(*words, "-f", form).out
    assert (
        Path(name).read_text()
        == gzip.decompress(Path(f"{name}.gz").read_bytes()).decode()
        == expected
    )


def test_explain_writes_a_page(run):
    run("explain", H[0], "-r", R[0], "-o", "page.html")
    assert Path("page.html").read_text(encoding="utf-8").startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score -o result.xlsx", "Excel opens the .csv"),
        ("score -o page.html", "gives no .html file"),
        ("score -f json -o a.csv", "End the name in .json"),
        ("score -b -o a.json", "End the name in .txt"),
        ("score -o no/a.txt", "no folder no"),
        ("score -o .", "it is a folder"),
        ("compare --html report.pdf", "End the name in .html"),
        ("compare --html no/report.html", "no folder no"),
    ],
)
def test_a_bad_destination_is_refused_before_any_input_is_read(run, command, message):
    assert message in run(*command.split(), "absent", "-i", "absent", code=1).err
    assert not os.listdir()


@pytest.mark.parametrize("rows", [1, 3000])
def test_csv_that_excel_reads_as_utf8(run, rows):
    files = write("ref", [R[0]] * rows), "-i", "ref", "-sl", "-f", "csv"
    run("score", *files, "-o", "ascii.csv")
    assert Path("ascii.csv").read_text(encoding="utf-8") == run("score", *files).out
    files += "--by", write("labels", [*["a"] * (rows - 1), "新闻"])
    run("score", *files, "-o", "a.csv")
    with open("b.csv", "w") as redirected:
        subprocess.run([*PROGRAM, "score", *files], stdout=redirected, check=True)
    piped = subprocess.check_output([*PROGRAM, "score", *files])
    assert piped.startswith(b"id,")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes() == b"\xef\xbb\xbf" + piped


def test_segments_with_their_text(run):
    references = [[R[0], 'a "red", ship\nleft'], [R[1]]]
    Path("a.jsonl").write_text(table(ref=references, hyp=H, other=["=1", ""]))
    words = "score", "a.jsonl", "-sl", "--with-text", "-i", "a.jsonl:hyp"
    scores = [sacrebleu.sentence_bleu(*row).score for row in zip(H, references, strict=True)]
    assert list(csv.reader(io.StringIO(run(*words, "-f", "csv").out))) == [
        ["id", "BLEU", "reference 1", "reference 2", "hypothesis"],
        ["1", f"{scores[0]:.2f}", *references[0], H[0]],
        ["2", f"{scores[1]:.2f}", R[1], "", H[1]],
    ]
    objects = json.loads(run(*words, "a.jsonl:other", "-m", "bleu", "ter", "-f", "json").out)
    assert [one["hypothesis"] for one in objects[::2]] == [H[0], "=1", H[1], ""]
    assert [one["references"] for one in objects[::4]] == references
    assert "goes with -sl" in run("score", "a.jsonl", "--with-text", code=1).err


def test_text_is_kept_in_memory_that_does_not_grow(run):
    def peak(rows):
        write("ref", (f"{'x' * 3000} {n}" for n in range(rows)))
        tracemalloc.start()
        try:
            run("score", "ref", "-i", "ref", "-sl", "--with-text", "-j", "1", "-o", "a.csv")
            most = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert Path("a.csv").read_text().splitlines()[-1].endswith(f"x {rows - 1}")
        return most

    peak(10)  # so that what is imported on first use does not count
    assert peak(12_000) < 1.2 * peak(4000)


def test_text_from_a_source_that_is_read_twice(run):
    lines = [R[0]] * 2500 + ["今天下午我们去公园散步。"] * 40_000
    printed = run("score", write("ref", lines), "-i", "ref", "-sl", "--with-text", "-f", "csv").out
    assert [row[2] for row in csv.reader(io.StringIO(printed))][1:] == lines


@pytest.fixture
def heeded_signals():
    """A child ignores the signals that its parent does, as when tests run under nohup or &."""
    numbers = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    ignored = [number for number in numbers if signal.getsignal(number) == signal.SIG_IGN]
    for number in ignored:
        signal.signal(number, lambda *_: None)  # a handler is not inherited
    yield
    for number in ignored:
        signal.signal(number, signal.SIG_IGN)


def feed(process):
    """This is more than a pipe holds, so the process is at work by the time it returns."""
    process.stdin.write(f"{A}\n".encode() * 80_000)
    process.stdin.flush()


@posix
def test_ctrl_c_and_a_closed_pipe_stop_it_quietly(tmp_path, heeded_signals):
    reference = write(tmp_path / "ref", [A] * 200_000)
    words = [*PROGRAM, "score", reference]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*words, "-o", tmp_path / "out"], **pipes) as process:
        feed(process)
        process.send_signal(signal.SIGINT)
        assert (process.wait(PATIENCE), process.stderr.read()) == (130, b"")
    assert os.listdir(tmp_path) == ["ref"]
    with subprocess.Popen([*words, "-i", reference, "-sl"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(PATIENCE), process.stderr.read()) == (141, b"")


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(tmp_path, heeded_signals, name):
    words = [*PROGRAM, "rerank", "-", "-n", "200", "-o", tmp_path / "out"]
    with subprocess.Popen(words, stdin=subprocess.PIPE) as process:
        feed(process)
        assert list(tmp_path.iterdir())
        process.send_signal(getattr(signal, name))
        assert process.wait(PATIENCE) == 128 + getattr(signal, name)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="finds the threads in /proc")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_that_another_thread_takes_still_stops_it(tmp_path, heeded_signals, name):
    reference, number = write(tmp_path / "ref", [A] * 100_000), getattr(signal, name)
    code = (  # without the exit by force, which would hide a signal that went unheard
        "import sys; from parbleu.cli import program, stopping;"
        "stopping._SECONDS_TO_TIDY_UP *= 1000; sys.exit(program())"
    )
    words = [sys.executable, "-c", code, "score", reference, "-sl", "-o", tmp_path / "out"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        feed(process)
        threads = Path(f"/proc/{process.pid}/task")
        while (threads / str(process.pid) / "stat").read_text().rpartition(") ")[2][0] != "S":
            os.sched_yield()  # until the main thread waits, and so cannot notice by itself
        oldest = int(os.listdir(threads)[1])  # later ones may end at any moment
        os.kill(oldest, number)  # Linux prefers the thread that is named
        assert (process.wait(PATIENCE), process.stderr.read()) == (128 + number, b"")
    assert list(tmp_path.iterdir()) == [reference]


@posix
def test_a_terminal_shows_progress_until_it_is_stopped(tmp_path, heeded_signals):
    terminal, screen = os.openpty()
    reference = write(tmp_path / "ref", [A] * 100_000)
    words = [*PROGRAM, "score", reference, "-sl", "-o", tmp_path / "out"]
    env = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=screen, env=env) as process:
        os.close(screen)
        feed(process)
        shown = b""
        while "━".encode() not in shown:
            assert select.select([terminal], [], [], PATIENCE)[0], shown
            shown += os.read(terminal, 4096)
        process.terminate()
        with suppress(OSError):  # a terminal that nobody reads would block the process
            while os.read(terminal, 4096):
                pass
        assert process.wait(PATIENCE) == 143
    os.close(terminal)
    assert list(tmp_path.iterdir()) == [reference]


@posix
@pytest.mark.parametrize("is_counting", [False, True])
def test_ctrl_c_stops_a_local_cluster_quietly(tmp_path, heeded_signals, is_counting):
    psutil = pytest.importorskip("psutil")
    os.mkfifo(shard := tmp_path / "shard")  # its worker waits for as long as the test likes
    words = [*PROGRAM, "score", write(tmp_path / "ref", R), "-i", shard, "--cluster", "local"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, start_new_session=True) as process:
        while not psutil.Process(process.pid).children():
            assert process.poll() is None
            time.sleep(0.01)
        with open(shard if is_counting else os.devnull, "w"):
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
            assert (process.stderr.read(), process.wait(PATIENCE)) == (b"", 130)
