"""Subtitles, and the files of translation tools."""

import sys

import pysubs2
import pytest
from saved import CLEAN, H, R, S, as_csv, as_text, peer


def subtitles(texts, form, order=(0, 1), late=0):
    cues = pysubs2.SSAFile()
    for n in order:
        text = "{\\i1}" + texts[n].replace(" ", "{\\i0} ", 1).replace(" at", "\\Nat")
        cues.append(pysubs2.SSAEvent(1004 + 2000 * n + late, 2900 + 2000 * n + late, text))
    return cues.to_string(form, fps=25)


def po(texts, order=(0, 1)):
    entries = (f'#: a.c:{n}\nmsgid "{S[n]}"\nmsgstr ""\n"{texts[n]}"\n' for n in order)
    return as_text(
        ['msgid ""\nmsgstr "Language: en\\n"\n', *entries, '#~ msgid "a"\n#~ msgstr "b"']
    )


def tmx(texts, order=(0, 1), ids=True):
    units = "".join(
        f"<tu {f'tuid={str(n)!r}' * ids}><prop type='x'>no</prop>"
        f"<tuv xml:lang='EN-gb'><seg><bpt i='1'>&lt;b&gt;</bpt>{texts[n]}"
        f"<ept i='1'>&lt;/b&gt;</ept></seg></tuv><tuv xml:lang='de-DE'><seg>{S[n]}</seg></tuv></tu>"
        for n in order
    )
    prolog = "<?xml version='1.0'?>\n<!DOCTYPE tmx SYSTEM 'tmx14.dtd'>"
    return f"{prolog}<tmx><header srclang='de'/><body>{units}</body></tmx>"


def xliff(units, version="1.2"):
    spaces = f"xmlns='urn:oasis:names:tc:xliff:document:{version}' xmlns:mq='MQXliff'"
    return (
        f"<xliff version='{version}' {spaces}>\n<file original='a'>{''.join(units)}</file></xliff>"
    )


def xliff1(texts, order=(0, 1)):
    return xliff(
        f"<trans-unit id='{n}'><source>{S[n]}</source><target><g id='1'>"
        f"""{texts[n].replace(" ", "</g><x id='2'/>", 1)}</target><note>no</note>"""
        "<alt-trans><target>no</target></alt-trans></trans-unit>"
        f"<group translate='no'><trans-unit id='x{n}'><source>a</source>"
        "<target>a</target></trans-unit></group>"
        for n in order
    )


def xliff2(texts, order=(0, 1)):
    segments = "<ignorable><source> </source></ignorable>".join(
        f"<segment><source>{S[n]}</source><target><pc id='1'>{texts[n]}</pc>"
        "<ph id='2'/></target></segment>"
        for n in order
    )
    return xliff([f"<unit id='u'>{segments}</unit>"], "2.0")


def segmented(texts, order=(0, 1), deleted="mtype='x-sdl-deleted'"):
    def marks(texts):
        mark = "<mrk mtype='seg' mid='{}'><mrk {}>old </mrk>{}</mrk>".format
        return " ".join(mark(n, deleted, texts[n]) for n in order)

    return xliff(
        [
            "<trans-unit id='t'><source><x id='1'/></source></trans-unit>",
            f"<trans-unit id='9f'><source>{' '.join(S)}</source><seg-source>{marks(S)}</seg-source>"
            f"<target>{marks(texts)}</target></trans-unit>",
        ]
    )


CUES = {"srt": "srt", "vtt": "vtt", "ass": "ass", "ssa": "ssa", "ttml": "ttml", "sub": "microdvd"}
WRITERS = {
    **{
        ending: lambda texts, order=(0, 1), form=form: subtitles(texts, form, order)
        for ending, form in CUES.items()
    },
    "po": po,
    "tmx": tmx,
    "unnumbered.tmx": lambda texts, order=(0, 1): tmx(texts, order, ids=False),
    "xlf": xliff1,
    "xliff": xliff2,
    "sdlxliff": segmented,
    "mqxliff": lambda texts, order=(0, 1): segmented(
        texts, order, "mtype='x-mq-tc' mq:tctype='del'"
    ),
}


@pytest.mark.parametrize("ending", WRITERS)
def test_only_the_text_is_scored_in_any_order(score, write, ending):
    reference = write(f"ref.{ending}", WRITERS[ending](R))
    output = write(f"hyp.{ending}", "\ufeff" + WRITERS[ending](H, (1, 0)).replace("\n", "\r\n"))
    assert score(f"{reference} -i {output}") == CLEAN
    assert score(f"{reference} -i {write('hyp', as_text(H))}") == CLEAN
    kin = write("kin.srt", subtitles(R, "srt")) if ending in CUES else write("kin.po", po(R))
    assert score(f"{kin} -i {output}") == CLEAN
    assert score(f"{write('renamed.txt', WRITERS[ending](R))} -i {output}") == CLEAN


@pytest.mark.parametrize("ending", ["srt", "po", "tmx", "xlf"])
def test_a_missing_unit(score, refusal, write, ending):
    write(f"r.{ending}", WRITERS[ending](R))
    write(f"h.{ending}", WRITERS[ending](H, [1]))
    words = f"r.{ending} -i h.{ending}"
    refusal(words, f"h.{ending}", "--partial")
    assert score(f"{words} --partial") == peer(H[1:], R[1:])
    refusal(f"r.{ending}", "with -i")


def test_cues_at_other_times(score, refusal, write):
    write("ref.srt", subtitles(R, "srt"))
    assert score(f"ref.srt -i {write('hyp.srt', subtitles(H, 'srt', late=400))}") == CLEAN
    refusal(f"ref.srt -i {write('hyp.srt', subtitles(H, 'srt', late=2000))}", "--by-position")
    assert score("ref.srt -i hyp.srt --by-position") == CLEAN


VTT = """WEBVTT - a title

STYLE
::cue { color: red }

first
00:01.000 --> 00:02.000 align:start
<v Ann>we<00:00:01.200><c> sail</c><00:00:01.400> &amp; row -
now

NOTE not said

second
00:03.000 --> 00:04.000
room
101
"""
SBV = "0:00:01.000,0:00:02.000\nwe sail & row -\nnow\n\n0:00:03.000,0:00:04.000\nroom\n101\n"
SRT = (
    "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<font>we sail</font> & row -\nnow\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\nroom\n101"
)


@pytest.mark.parametrize(("name", "content"), [("a.vtt", VTT), ("a.sbv", SBV), ("a.srt", SRT)])
def test_all_that_is_said_and_nothing_else(read, write, name, content):
    assert read([], [write(name, content)]).systems == [["we sail & row - now", "room 101"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.srt", SRT.replace("00:00:03,000", "00:03"), "times of 1 cues are unclear"),
        ("a.srt", "a\nb\n", "has no cues"),
        ("a.ttml", "<tt>", "cannot be read as subtitles"),
        ("a.po", 'msgid "a"\nnonsense\n', "cannot be read as PO"),
        ("a.pot", 'msgid "a"\nmsgstr ""\n', "a.pot:source"),
        ("a.xlf", "<xliff>", "not well-formed"),
        ("a.tmx", "<tmx/>", "no text"),
    ],
)
def test_broken_files(refusal, write, name, content, message):
    refusal(f"{write(name, content)} -i {name}", name, message)


def test_plurals_contexts_drafts_and_gaps_in_po(read, write):
    entries = """
msgctxt "verb"\nmsgid "open"\nmsgstr "{0} 1"\n
msgctxt "adjective"\nmsgid "open"\nmsgstr "{0} 2"\n
msgid "a file"\nmsgid_plural "files"\nmsgstr[0] "{0} 3"\nmsgstr[1] "{1}"\n
#, fuzzy\nmsgid "close"\nmsgstr "{0} 5"\n
msgid "save"\nmsgstr "{2}"\n""".format
    write("ref.po", entries("r", "r 4", ""))
    write("hyp.po", entries("h", "", "h 6"))
    result = read(["ref.po"], ["hyp.po"], source="ref.po")
    assert result.references == [["r 1", "r 2", "r 3", "r 4"]]
    assert result.systems == [["h 1", "h 2", "h 3", ""]]
    assert result.sources == ["open", "open", "a file", "files"]
    assert "Left out 2 of 6" in result.notices
    assert len(read(["ref.po:msgstr"], ["hyp.po"]).systems[0]) == 6


def test_a_memory_of_several_languages(score, refusal, write):
    write("ref.tmx", tmx(R).replace("</tu>", "<tuv xml:lang='id'><seg>ya</seg></tuv></tu>"))
    write("hyp.tmx", tmx(H))
    refusal("ref.tmx -i hyp.tmx", "ref.tmx:COLUMN", "'en-gb'")
    assert score("ref.tmx:en -i hyp.tmx") == CLEAN


def test_the_same_ids_for_other_texts(score, refusal, write):
    write("ref.xlf", xliff1(R))
    write("hyp.xlf", xliff1(H).replace("<source>", "<source>x "))
    refusal("ref.xlf -i hyp.xlf", "no source text in common", "--by-position")
    assert score("ref.xlf -i hyp.xlf --by-position") == CLEAN


def test_a_table_beside_a_bilingual_file(score, refusal, write):
    write("hyp.csv", as_csv([["source", "mt"], *zip(S[::-1], H[::-1], strict=True)]))
    refusal(f"{write('ref.xlf', xliff1(R))} -i hyp.csv", "--key source")
    assert score("ref.xlf -i hyp.csv --key source") == CLEAN


def test_without_the_extra(refusal, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "polib", None)
    refusal(f"{write('a.po', po(R))} -i a.po", "[translators]")
