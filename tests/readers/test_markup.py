import pytest
import sacrebleu

from parbleu.errors import InputError

WMT = """<?xml version="1.0" encoding="utf-8"?>
<dataset>
  <doc id="d1" origlang="de" domain="news">
    <src><p><seg id="1">eins</seg><seg id="2">zwei</seg></p></src>
    <ref translator="A"><p><seg id="1">one &amp; all</seg><seg id="2">two</seg></p></ref>
    <ref translator="B"><p><seg id="2">a pair</seg></p></ref>
    <hyp system="big"><p><seg id="2">2</seg><seg id="1"/></p></hyp>
    <hyp system="small"><p><seg id="1">i</seg><seg id="2">ii</seg></p></hyp>
  </doc>
  <doc id="d2" origlang="en" domain="chat">
    <src><p><seg id="1">drei</seg></p></src>
    <hyp system="big"><p><seg id="1">3</seg></p></hyp>
  </doc>
</dataset>
"""


def test_all_references_and_systems_by_default(read, write):
    result = read([write("a.xml", WMT)], ["a.xml"], source="a.xml", labels=["domain"])
    assert result.references == [["one & all", "two"], [None, "a pair"]]
    assert result.systems == [["", "2"], ["i", "ii"]]
    assert result.corpus.system_names == ["big", "small"]
    assert result.corpus.reference_names == ["ref:A", "ref:B"]
    assert result.ids == ["d1:1", "d1:2"]
    assert (result.sources, result.labels) == (["eins", "zwei"], ["news", "news"])
    assert "Left out 1 of 3 segments" in result.notices


@pytest.mark.parametrize("column", ["B", "ref:B"])
def test_one_reference_and_one_system(read, write, column):
    result = read([f"{write('a.xml', WMT)}:{column}"], ["a.xml:small"])
    assert result.references + result.systems == [["a pair"], ["ii"]]


@pytest.mark.parametrize("lines", ["p\nq\n", "p\nq\nr\n"])
def test_text_may_cover_the_referenced_segments_or_all(read, write, lines):
    assert read([write("a.xml", WMT)], [write("hyp.txt", lines)]).systems == [["p", "q"]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('<seg id="1">i</seg>', "", "small, id 'd1:1': the output is null or missing"),
        ('<seg id="1">i<', '<seg id="2">i<', "small has the segment d1:2 twice"),
        ('<seg id="1">i<', '<seg id="9">i<', "'d1:9' has no reference"),
        ("&amp;", "&", "line 5: this is not well-formed"),
        ("seg", "s", "has no segments"),
    ],
)
def test_broken_xml(read, write, old, new, message):
    with pytest.raises(InputError, match=message):
        read([write("a.xml", WMT)], [write("b.xml", WMT.replace(old, new))])


@pytest.mark.parametrize("definition", ['"inner"', 'SYSTEM "other.txt"'])
def test_entities_are_never_expanded(read, write, definition):
    write("other.txt", "outer")
    declared = WMT.replace("<dataset>", f"<!DOCTYPE dataset [<!ENTITY e {definition}>]><dataset>")
    with pytest.raises(InputError, match="&e; is never expanded"):
        read([write("a.xml", declared.replace("two", "&e;"))], ["a.xml"])


def test_sgml_keeps_bare_markup_and_pairs_by_document(read, write):
    doc = "<DOC docid={} sysid='{}' genre=\"news\">\n<seg id=1> {} </seg>\n</DOC>\n".format
    write("ref.sgm", f"<refset>{doc('a', 'r', 'AT&T <b>')}{doc('b', 'r', '1 < 2')}</refset>")
    write("tst.sgm", f"<tstset>{doc('b', 'mt', 'q')}{doc('a', 'mt', '<unk>')}</tstset>")
    result = read(["ref.sgm"], ["tst.sgm"], labels=["genre"])
    assert result.references + result.systems == [["AT&T <b>", "1 < 2"], ["<unk>", "q"]]
    assert result.labels == ["news", "news"]
    with pytest.raises(InputError, match="line 2: expected <seg"):
        read([write("cut.sgm", "<refset><doc docid=a>\n<seg id=1>one")], ["tst.sgm"])


def test_mteval_xml(read, write):
    part = '<{0} {1}><doc docid="a"><p><seg id="1">{2}</seg></p></doc></{0}>'.format
    parts = [("refset", 'refid="1"', "a"), ("refset", 'refid="2"', "b"), ("tstset", "", "c")]
    write("a.xml", f"<mteval>{''.join(part(*values) for values in parts)}</mteval>")
    result = read(["a.xml"], ["a.xml"])
    assert (result.references, result.systems) == ([["a"], ["b"]], [["c"]])


def test_published_wmt_xml_scores(read, data):
    path = str(data / "xml/wmttest2022.liv-en.all.xml")
    result = read([path], [path])
    scores = {
        name: round(sacrebleu.corpus_bleu(system, result.references).score, 4)
        for name, system in zip(result.corpus.system_names, result.systems, strict=True)
    }
    assert scores == {
        "HuaweiTSC": 23.4251,
        "Liv4ever": 23.3414,
        "NiuTrans": 13.0321,
        "TAL-SJTU": 30.4067,
        "TartuNLP": 29.8940,
    }


def test_separate_wmt_files_give_sacrebleus_segments(read, data):
    references = str(data / "xml/sample-src-ref.xml")
    result = read([references], [str(data / "xml/sample-hyp.xml")], source=references)
    fields = sacrebleu.dataset.WMTXMLDataset._unwrap_wmt21_or_later(references)
    assert result.references == [[text.strip() for text in fields["ref:A"]]]
    assert result.sources == [text.strip() for text in fields["src"]]


def test_real_sgml_matches_its_text_copy_and_mtevals_score(read, data):
    stem = f"{data}/sgml/newstest2015-100sents-enru"
    systems = [f"{stem}-google.ru.sgm", f"{data}/sgml/google.ru"]
    result = read([f"{stem}-ref.ru.sgm"], systems, source=f"{stem}-src.en.sgm")
    assert result.systems[0] == result.systems[1]
    # mteval lower-cases ASCII letters only.
    system, reference = (
        [text.encode().lower().decode() for text in texts]
        for texts in (result.systems[0], result.references[0])
    )
    assert round(sacrebleu.corpus_bleu(system, [reference], force=True).score, 2) == 23.18
