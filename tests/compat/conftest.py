import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

PARBLEU_RUN = [sys.executable, "-m", "parbleu", "run"]


class Outcome(NamedTuple):
    status: int
    out: bytes
    err: bytes


class Programs:
    """Starts real processes, in a folder of the test's own."""

    prefix = PARBLEU_RUN

    def plain(self, *command, **options):
        done = subprocess.run(list(map(str, command)), capture_output=True, **options)
        return Outcome(done.returncode, done.stdout, done.stderr)

    def under_run(self, *command, **options):
        """What the command did, and apart from that, what the last line said."""
        status, out, err = self.plain(*PARBLEU_RUN, *command, **options)
        before, found, said = err.rpartition(b"parbleu: run: ")
        assert (found != b"", said.count(b"\n")) == (True, 1), err
        return Outcome(status, out, before), said.decode().strip()

    def alike(self, *command, **options):
        """Check that it does the same either way. Returns its output, and the last line."""
        outcome, said = self.under_run(*command, **options)
        assert outcome == self.plain(*command, **options)
        assert outcome.status == 0, outcome.err.decode()
        return outcome.out.decode(), said


@pytest.fixture
def programs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return Programs()
