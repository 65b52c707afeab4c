import shlex

import pytest

from parbleu.readers import open_corpus
from parbleu.segments.columns import cells


class Reading:
    """A corpus read to its end, with each column joined up."""

    def __init__(self, corpus, notices):
        self.corpus = corpus
        self.chunks = list(corpus.chunks())
        self.notices = "\n".join(notices)
        self.references = self._columns("references")
        self.systems = self._columns("systems")
        self.sources, self.labels, self.ids = map(self._column, ("sources", "labels", "ids"))
        self.ids = self.ids if corpus.has_ids else None

    def _columns(self, field):
        runs = zip(*(getattr(chunk, field) for chunk in self.chunks), strict=True)
        return [[cell for column in run for cell in cells(column)] for run in runs]

    def _column(self, field):
        return [cell for chunk in self.chunks for cell in getattr(chunk, field) or []] or None


@pytest.fixture
def read():
    def read(*args, opener=open_corpus, **options):
        notices = []
        return Reading(opener(*args, notify=notices.append, **options), notices)

    return read


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in a fresh working directory and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def score(run, write):
    """The numbers that `parbleu score WORDS` prints."""
    return lambda words: " ".join(run("score", *shlex.split(words), "-b").out.split())


@pytest.fixture
def refusal(run, write):
    """The error of `parbleu score WORDS`, which must mention each of `parts`."""

    def refusal(words, *parts):
        error = run("score", *shlex.split(words), code=1).err.splitlines()[-1]
        assert [part for part in parts if part not in error] == [], error
        return error

    return refusal
