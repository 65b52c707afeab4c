import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from parbleu.cli import main

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run"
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


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET.split())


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
