import socket
import tarfile
from urllib.error import URLError

import pytest
import sacrebleu
from sacrebleu.dataset import FakeSGMLDataset, WMTXMLDataset

from parbleu.errors import InputError
from parbleu.readers.testsets import echo_test_set, list_test_sets, open_test_set

DOC = """<doc id="{0}" origlang="{1}" domain="{2}">
<src lang="de"><seg id="1">Quelle {0}</seg></src>
<ref lang="en" translator="A"><seg id="1">first {0}</seg></ref>
<ref lang="en" translator="B"><seg id="1">second {0}</seg></ref></doc>"""
DOCS = [("a", "de", "news"), ("b", "en", "news"), ("c", "de", "chat")]
XML = f"<dataset>{''.join(DOC.format(*doc) for doc in DOCS)}</dataset>"


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def refuse(*args, **options):
        raise URLError("no network")

    monkeypatch.setattr(socket, "create_connection", refuse)


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Adds a test set to the catalogue, with a file: URL and an empty cache."""
    for module in (sacrebleu.dataset.base, sacrebleu.utils):
        monkeypatch.setattr(module, "SACREBLEU_DIR", str(tmp_path / "cache"))

    def publish(name, path, pairs, kind=WMTXMLDataset, **options):
        archive = tmp_path / f"{name}.tar.gz"
        with tarfile.open(archive, "w:gz") as tar:
            tar.add(path, "set.xml" if kind is WMTXMLDataset else "set.sgm")
        options = {"data": [archive.as_uri()], "description": "For testing."} | options
        monkeypatch.setitem(sacrebleu.DATASETS, name, kind(name, langpairs=pairs, **options))

    return publish


@pytest.fixture
def tiny(publish, write):
    publish("tiny", write("set.xml", XML), {"de-en": {"path": "set.xml", "refs": ["B"]}})


def test_official_references_sources_and_labels(tiny, read, write):
    write("hyp", "x\ny\nz\n")
    result = read("tiny", "de-en", ["hyp"], labels=["domain"], opener=open_test_set)
    assert result.references == [["second a", "second b", "second c"]]
    assert result.sources == ["Quelle a", "Quelle b", "Quelle c"]
    assert result.labels == ["news", "news", "chat"]
    with pytest.raises(InputError, match="tiny de-en has 3 segments but hyp has 2 lines"):
        read("tiny", "de-en", [write("hyp", "x\ny\n")], opener=open_test_set)


@pytest.mark.parametrize("lines", ["x\ny\nz\n", "x\nz\n"])
def test_a_selection_takes_whole_or_selected_output(tiny, read, write, lines):
    result = read("tiny", "de-en", [write("hyp", lines)], origlang="de", opener=open_test_set)
    assert result.references + result.systems == [["second a", "second c"], ["x", "z"]]


def test_documents_come_with_a_set(tiny, publish, read, write):
    publish("again", "set.xml", {"de-en": {"path": "set.xml", "refs": ["B"]}})
    [chunk] = read("tiny,again", "de-en", [write("hyp", "x\n" * 6)], opener=open_test_set).chunks
    assert chunk.documents == [f"{name}/{one}" for name in ("tiny", "again") for one in "abc"]


def test_each_pair_or_set_is_a_set_of_a_study(publish, run, write):
    pairs = {
        "de-en": {"path": "set.xml", "refs": ["A"]},
        "cs-en": {"path": "set.xml", "refs": ["B"]},
    }
    publish("tiny", write("set.xml", XML), pairs)
    for name in (*pairs, "tiny.txt"):
        write(f"out/{name}", "first a\nfirst b\nfirst c\n")
    words = (
        "score",
        "-t",
        "tiny",
        "-l",
        "{set}",
        "-i",
        "out/{set}",
        "--sets",
        "*-en",
        "-m",
        "bleu-1",
    )
    assert run(*words, "-b").out.split() == ["50.00", "100.00", "75.00"]
    assert "each set's documents" in run(*words, "-ci").out
    words = "score", "-t", "{set}", "-l", "de-en", "-i", "out/{set}.txt", "-b"
    assert run(*words).out.split() == ["100.00"] * 2


def test_echo(tiny):
    def echo(*fields, name="tiny", **options):
        return list(echo_test_set(name, "de-en", fields, **options))

    assert echo("src", "ref", origlang="non-de") == ["Quelle b\tfirst b"]
    assert echo("ref:B", origlang="de", subset="^n") == ["second a"]
    assert echo("docid", name="tiny,tiny") == list("abcabc")
    assert len(echo("all")[0].split("\t")) == 6
    with pytest.raises(InputError, match="Its fields are src"):
        echo("colour")
    with pytest.raises(InputError, match="domain are chat, news"):
        echo("src", subset="law")
    with pytest.raises(InputError, match="regular expression"):
        echo("src", subset="(")


def test_sgml_sets_are_selected_too(publish, write):
    doc = '<doc sysid="ref" docid="{0}" genre="news" origlang="{0}">\n<seg id="1">in {0}</seg>\n'
    write("set.sgm", doc.format("de") + doc.format("en"))
    publish("old", "set.sgm", {"de-en": ["set.sgm", "set.sgm"]}, FakeSGMLDataset)
    assert list(echo_test_set("old", "de-en", ["ref"], origlang="en")) == ["in en"]


def test_lists(tiny):
    assert any(line.startswith("wmt22 ") for line in list_test_sets(None, "liv-en"))
    assert len(list_test_sets(None, None)) == len(sacrebleu.DATASETS)
    assert list_test_sets("tiny", None) == ["tiny: de-en"]
    assert "origlang" in list_test_sets("tiny", "de-en")[0]


@pytest.mark.parametrize(
    ("name", "pair", "options", "message"),
    [
        ("absent", "de-en", {}, "no test set 'absent'"),
        ("tiny", "fr-en", {}, "no language pair 'fr-en'.* de-en"),
        ("tiny", None, {}, "needs a language pair"),
        ("tiny", "de-en", {"md5": ["0"]}, "MD5 sum"),
        ("tiny", "de-en", {"data": ["http://localhost/a.tgz"]}, "could not be downloaded"),
    ],
)
def test_failures_are_plain_errors(publish, write, caplog, name, pair, options, message):
    publish("tiny", write("set.xml", XML), {"de-en": ["set.xml"]}, **options)
    with pytest.raises(InputError, match=message):
        open_test_set(name, pair, [write("hyp", "x\n")], notify=print)
    assert not caplog.records


def test_published_score_on_real_wmt_xml(publish, read, write, data):
    pairs = {"liv-en": {"path": "set.xml", "refs": [""]}}
    publish("real", data / "xml/wmttest2022.liv-en.all.xml", pairs)
    write("hyp", "\n".join(echo_test_set("real", "liv-en", ["TAL-SJTU"])))
    result = read("real", "liv-en", ["hyp"], opener=open_test_set)
    assert round(sacrebleu.corpus_bleu(*result.systems, result.references).score, 4) == 30.4067
