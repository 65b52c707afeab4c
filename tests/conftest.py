import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from parbleu.cli import main

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = Path(os.environ.get("PARBLEU_DATA", SHARED / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of public test sets, which is kept beside the checkout."""
    if not DATA.is_dir():
        pytest.skip("the public test sets are not in $PARBLEU_DATA or ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def golden():
    """Small cases with the real output of other BLEU tools, kept beside the public test sets."""
    path = SHARED / "conventions-golden.json"
    if not path.is_file():
        pytest.skip("the other tools' outputs are not in ../shared")
    return json.loads(path.read_text(encoding="utf-8"))["cases"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs the command in a fresh working directory, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*words, code=0):
        try:
            status = main(list(map(str, words)))
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        assert status == code, printed.err
        return printed

    return run
