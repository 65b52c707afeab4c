"""`parbleu run` as a parent process: whom it reaches, what it passes on, and what it leaves."""

import os
import signal
import subprocess
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

import pytest

from parbleu.cli import child

PYTHON = sys.executable
SCORE = "import sacrebleu; print(sacrebleu.sentence_ter('b a c', ['a b c']).score)"
WAITS = """if True:
    import os, signal, sys, time
    heard = []
    for name in sys.argv[1:]:
        signal.signal(getattr(signal, name), lambda number, _: heard.append(number))
    print(os.getpid(), flush=True)
    while not heard:
        time.sleep(0.01)
    time.sleep(0.3)
    sys.exit(40 + len(heard))
"""

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or a shell")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def is_accelerated(said):
    return said.startswith("accelerated sacreBLEU") and said.endswith("(TER)")


def test_words_input_and_status_pass_through(programs):
    program = "import sys; print(sys.argv[1:], input()); sys.exit(3)"
    words = "--help", "--", "-q", "a b", ""
    outcome, said = programs.under_run("--", PYTHON, "-c", program, *words, input=b"hello")
    assert (outcome.status, outcome.out.decode().strip()) == (3, f"{list(words)} hello")
    assert said.startswith("accelerated nothing: no BLEU")


@posix
def test_open_files_pass_through(programs):
    with open("text", "w+") as file:
        print("kept", file=file, flush=True)
        number = file.fileno()
        assert programs.alike("cat", f"/dev/fd/{number}", pass_fds=[number])[0] == "kept\n"


@posix
def test_its_line_never_goes_to_standard_output(programs):
    outcome = programs.plain("sh", "-c", '"$@" 2>&-', "-", *programs.prefix, "sh", "-c", "exit 5")
    assert outcome == (5, b"", b"")


def test_nothing_is_imported_or_left_behind(programs, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    program = "import sys; print(sorted({*sys.modules} - {'sitecustomize'}), sys.path)"
    programs.alike(PYTHON, "-c", program)
    assert os.listdir() == []


def test_a_library_keeps_its_own_modules(programs):
    program = "import sacrebleu as s; print(s, vars(s.__loader__), s.BLEU, s.BLEU.__mro__)"
    programs.alike(PYTHON, "-c", program)


@pytest.mark.parametrize("ending", ["", "import missing_module"])
def test_the_programs_own_sitecustomize_still_runs(programs, monkeypatch, tmp_path, ending):
    Path("sitecustomize.py").write_text(f"print('mine'); NAME = 'theirs'\n{SCORE}\n{ending}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    program = "import sys; print(getattr(sys.modules.get('sitecustomize'), 'NAME', None))"
    expected = programs.plain(PYTHON, "-c", program)
    outcome, said = programs.under_run(PYTHON, "-c", program)
    assert outcome.out.endswith(expected.out)  # parbleu's own Python runs it too
    assert outcome.err == 2 * expected.err
    assert is_accelerated(said)


@posix
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_it_reaches_the_workers_of_a_pool(programs, method):
    Path("pool.py").write_text(
        f"import multiprocessing\ndef work(): {SCORE}\nif __name__ == '__main__':\n"
        f"    with multiprocessing.get_context({method!r}).Pool(2) as pool: pool.apply(work)"
    )
    printed, said = programs.alike("sh", "-c", f"'{PYTHON}' -u pool.py")
    assert (float(printed), is_accelerated(said)) == (pytest.approx(100 / 3), True)


@linux
@pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")
def test_it_reaches_the_ranks_of_torchrun(programs):
    Path("rank.py").write_text(f"import os\nif os.environ['RANK'] == '1': {SCORE}")
    meeting = "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"
    outcome, said = programs.under_run("torchrun", *meeting, "--nproc-per-node=2", "rank.py")
    assert (float(outcome.out), is_accelerated(said)) == (pytest.approx(100 / 3), True)


def test_it_says_when_it_reached_no_python(programs):
    _, said = programs.alike(PYTHON, "-I", "-c", SCORE)
    assert said.startswith("accelerated nothing: the command started no Python, or none that")


@pytest.fixture
def other_python(programs, tmp_path):
    """The command for another environment, which has all our packages but parbleu."""
    venv.create("other", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "other"}))
    for one in Path(find_spec("sacrebleu").origin).parents[1].iterdir():
        if "parbleu" not in one.name and one.suffix != ".pth":
            (packages / one.name).symlink_to(one)
    # A checkout that is tested from PYTHONPATH must not reach it by that way.
    return ["sh", "-c", 'PYTHONPATH="${PYTHONPATH%%:*}" exec "$@"', "-", "other/bin/python"]


@posix
def test_it_lends_its_core_to_an_environment_without_parbleu(programs, other_python):
    assert programs.under_run(*other_python, "-c", "import parbleu")[0].status == 1
    outcome, said = programs.under_run(*other_python, "-c", SCORE)
    assert (float(outcome.out), is_accelerated(said)) == (pytest.approx(100 / 3), True)


@posix
def test_it_says_why_an_environment_cannot_be_accelerated(programs, other_python, tmp_path):
    older = next(tmp_path.glob("other/lib/*/site-packages")) / "parbleu"
    older.mkdir()
    (older / "__init__.py").write_text("__version__ = 'older'")
    program = f"{SCORE}; import parbleu; print(parbleu.__version__)"
    outcome, said = programs.under_run(*other_python, "-c", program)
    assert (outcome.status, outcome.out.split()[1]) == (0, b"older")
    assert "other/bin/python needs a parbleu of its own, as new as this one" in said


def waiting(programs, *names, **options):
    parent = subprocess.Popen(
        [*programs.prefix, PYTHON, "-c", WAITS, *names],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        **options,
    )
    parent.stdout.readline()
    return parent


@linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1"])
def test_a_signal_reaches_the_program_once(programs, name):
    with waiting(programs, name) as parent:
        parent.send_signal(getattr(signal, name))
        assert parent.wait(30) == 41


@linux
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_signal_that_ends_one_ends_both(programs, monkeypatch, tmp_path, name):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with waiting(programs) as parent:
        parent.send_signal(getattr(signal, name))
        _, err = parent.communicate(timeout=30)  # which waits for the child to close them too
    assert parent.returncode == -getattr(signal, name)
    assert err.startswith(b"parbleu: run: ") == (name == "SIGTERM")


@linux
def test_ctrl_c_reaches_the_program_once(programs):
    keyboard, terminal = os.openpty()
    opens_it = lambda: os.close(os.open(os.ttyname(terminal), os.O_RDWR))  # noqa: E731
    with waiting(programs, "SIGINT", start_new_session=True, preexec_fn=opens_it) as parent:
        os.write(keyboard, b"\x03")
        assert parent.wait(30) == 41
    os.close(keyboard), os.close(terminal)


@posix
def test_the_way_of_other_systems_passes_on_a_signal(monkeypatch):
    wait = subprocess.Popen.wait

    def signalled_while_waiting(process):
        signal.raise_signal(signal.SIGTERM)
        return wait(process)

    monkeypatch.setattr(subprocess.Popen, "wait", signalled_while_waiting)
    program = "import signal; signal.alarm(60); signal.pause()"
    assert child._run_elsewhere([PYTHON, "-c", program], os.environ) == -signal.SIGTERM


@posix
def test_mistakes(programs, run):
    Path("script.py").write_text("")
    assert "use: parbleu run python ./script.py" in run("run", "./script.py", code=126).err
    assert "Cannot run no-such-program" in run("run", "no-such-program", code=127).err
    assert "name a command" in run("run", code=2).err
    assert "\n  parbleu run " in run("run", "--help").out
