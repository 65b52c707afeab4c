"""Every message that the page rewords, provoked by real input.

If the English of one changes, its entry no longer matches, and its case here fails.
"""

import re
import sys

import lxml.html
import pytest
from calculator import LEAK, H, R, ask, both, hyp, records, ref, upload, workbook

from parbleu import InputError
from parbleu.jobs.sentence import answer
from parbleu.report.messages import entries
from parbleu.segments.causes import CAUSES
from parbleu.segments.checks import Names, notices
from parbleu.segments.findings import HYPOTHESES, REFERENCES, Found
from parbleu.web import streaming
from parbleu.web.rewording import AREAS, remark_on

(H1, H2), (R1, R2) = H.splitlines(), R.splitlines()
PO = 'msgid "{}"\nmsgstr "{}"\n\n'
SRT = "{0}\n00:00:0{0},000 --> 00:00:0{0},900\n{1}\n\n"
DOC = '<dataset><doc id="d"><ref translator="A"><p>{}</p></ref></doc></dataset>'
NUMBERED = "".join(f"w x{n * n} y{n * 7} z{n * 3} {'a ' * (n * n % 11)}\n" for n in range(60))


def refs(*ids, **more):
    rows = ({"id": one, "ref": f"{R1} {one}", **more} for one in ids)
    return ref(records(*rows), "ref.jsonl")


def hyps(*ids, text=H1):
    return hyp(records(*({"id": one, "hyp": text} for one in ids)), "hyp.jsonl")


def captions(*ids):
    return records(*({"image_id": one, "caption": R1} for one in ids))


def systems(count, text=H):
    return [hyp(text, f"{n}.txt") for n in range(count)]


def documents(count):
    authors = ['ref translator="A"', 'hyp system="a"', 'hyp system="b"']
    parts = "".join(f"<{one}><p><seg>{R1}</seg><seg>{R2}</seg></p></{one[:3]}>" for one in authors)
    return (
        "<dataset>" + "".join(f'<doc id="{n}">{parts}</doc>' for n in range(count)) + "</dataset>"
    )


def case(*files, **choices):
    return files, choices


CASES = {
    "encoding": case(ref("猫坐在垫子上".encode("gbk")), hyp()),
    "carriage_returns": case(ref("a\rb\rc"), hyp()),
    "damaged": case(ref(b"\x1f\x8b\x08", "ref.txt.gz"), hyp()),
    "empty": case(both("a.csv", "")),
    "nothing_to_score": case(ref(""), hyp("")),
    "one_is_empty": case(ref(), hyp("")),
    "header_as_text": case(ref(f"reference\n{R}"), hyp(f"hypothesis\n{H}")),
    "saved_as_values": case(ref(R * 5), hyp(f"{[H1]}\n{[H2]}\n" * 5)),
    "packed": case(ref(b"PK\3\4", "a.zip"), hyp()),
    "unread": case(ref(b"%PDF-", "a.pdf"), hyp()),
    "missing_extra": case(ref(PO.format("a", R1), "a.po"), hyp()),
    "usual_column": case(both("a.csv", f"ref,hyp\n{R1},{H1}")),
    "late_reference": case(
        both("a.jsonl", records(*[{"ref": R1, "hyp": H1}] * 5000, {"ref2": R1, "hyp": H1}))
    ),
    "which_column": case(both("a.csv", "x,y\na b,c d")),
    "no_column": case(refs(1, 2), hyps(1, 2), key="qid"),
    "repeated_column": case(both("a.csv", "x,x,hyp\na,b,c", reference=["x"])),
    "which_sheet": case(both("a.xlsx", workbook(a=[["ref"], [R1]], b=[["ref"], [R2]]))),
    "one_sheet": case(both("a.xlsx", workbook(a=[["notes"]], b=[["ref", "hyp"], [R1, H1]]))),
    "no_sheet": case(both("a.xlsx", workbook(a=[["ref"]]), sheet="b")),
    "bad_workbook": case(both("a.xlsx", "text")),
    "formula_error": case(both("a.xlsx", workbook(a=[["ref", "hyp"], [R1, "#NAME?"]]))),
    "uncalculated": case(both("a.xlsx", workbook(a=[["ref", "hyp"], [R1, "=A2"]]))),
    "is_it_a_header": case(both("a.csv", f"x,y\n{R1},{H1}", reference=["1"], system=["2"])),
    "no_header": case(both("a.csv", f"{R1},{H1}", reference=["1"], system=["2"])),
    "header_below": case(both("a.csv", f"Title,\nref,hyp\n{R1},{H1}")),
    "header_first": case(both("a.csv", f"ref,hyp\n{R1},{H1}", reference=["1"], system=["2"])),
    "uneven_row": case(both("a.tsv", f"ref\thyp\n{R1}\t{H1}\tmore")),
    "stray_quote": case(both("a.csv", 'ref,hyp\n"a" b,c')),
    "mixed_quoting": case(both("a.tsv", "ref\thyp\n" + '"a ""b"""\tc\n' * 30_000 + 'a "b\tc\n')),
    "not_text": case(both("a.jsonl", records({"ref": R1, "hyp": [H1, H2]}))),
    "bad_json": case(both("a.jsonl", '{"ref": ')),
    "deep_json": case(both("a.json", "[" * 100_000)),
    "not_a_table": case(both("a.json", '{"a": [1], "b": [1, 2]}')),
    "bad_parquet": case(both("a.parquet", "PAR1 and no more")),
    "spelled_references": case(both("a.jsonl", records({"ref": str([R1, R2]), "hyp": H1}))),
    "spelled_output": case(both("a.csv", f"ref,hyp\n{R1},{[H1]}")),
    "bad_xml": case(ref("<dataset>a & b", "a.xml"), hyp()),
    "entity": case(
        ref('<!DOCTYPE dataset [<!ENTITY e "x">]>' + DOC.format("<seg>&e;</seg>"), "a.xml"), hyp()
    ),
    "bad_sgml": case(ref("<seg id=1>a</seg>", "a.sgm"), hyp()),
    "no_segments": case(ref("<dataset/>", "a.xml"), hyp()),
    "repeated_segment": case(ref(DOC.format('<seg id="1">a</seg>' * 2), "a.xml"), hyp()),
    "no_units": case(ref("<xliff/>", "a.xlf"), hyp()),
    "no_translations": case(ref(PO.format("a", ""), "a.po"), hyp()),
    "other_sources": case(ref(PO.format("a", R1), "a.po"), hyp(PO.format("b", H1), "b.po")),
    "bad_po": case(ref(R, "a.po"), hyp()),
    "no_cues": case(ref(R, "a.srt"), hyp()),
    "bad_subtitles": case(ref(SRT.format(1, R1) + "2\n0:0 --> x\nb\n", "a.srt"), hyp()),
    "several_runs": case(both("a.txt", f"T-0\t{R1}\nD-0\t-1\t{H1}\n" * 2)),
    "numbers": case(ref(), hyp("0.81\n0.62\n")),
    "ids_and_tabs": case(ref(f"0\t{R1}\n1\t{R2}\n"), hyp(f"0\t{H1}\n1\t{H2}\n")),
    "id_column": case(ref(f"0\t{R1}\n1\t{R2}\n"), hyp()),
    "tabs_in_output": case(ref(), hyp(f"{H1}\t0.5\n{H2}\t0.7\n")),
    "tabs_in_references": case(ref(f"{R1}\t{R1}\n{R2}\t{R2}\n"), hyp()),
    "too_few_references": case(ref(f"{R1}\t{R1}\n{R2}"), hyp(), num_refs="2"),
    "references_on_a_line": case(ref(), ref(name="b.txt"), hyp(), num_refs="2"),
    "reordered_ids": case(ref(f"u1 {R1}\nu2 {R2}\n"), hyp(f"u2 {H2}\nu1 {H1}\n")),
    "no_closing_id": case(ref(f"{R1} (u_1)\n{R2} (u_2)\nmore\n"), hyp(), line_ids="yes"),
    "misnumbered_rows": case(
        ref(), hyp(records({"id": 1, "hyp": H2}, {"id": 0, "hyp": H1}), "hyp.jsonl")
    ),
    "fields_with_bars": case(ref(), hyp(f"0 ||| {H1} ||| -1\n1 ||| {H2} ||| -2\n")),
    "json_as_text": case(ref(), hyp(records({"hyp": H1}, {"hyp": H2}))),
    "lists_of_words": case(both("a.jsonl", records({"ref": R1.split(), "hyp": R1}))),
    "single_words": case(both("a.jsonl", records({"ref": list("abcdefgh"), "hyp": H1}))),
    "several_sets": case(
        *(ref(R, "ref.de.txt"), ref(H, "ref.fr.txt"), hyp(H, "hyp.de.txt"), hyp(H, "hyp.fr.txt"))
    ),
    "unequal_lines": case(ref(NUMBERED), hyp(re.sub("w x400 .*\n", "", NUMBERED))),
    "unequal_lines, cues": case(ref(SRT.format(1, R1), "a.srt"), hyp()),
    "unequal_lines, labels": case(ref(), hyp(), upload("a.txt", "news", label=[""])),
    "unequal_rows": case(refs(1, 2, 3), hyps(1, 2)),
    "other_order": case(refs("a", "b"), hyps("b", "a")),
    "other_order, quoted": case(
        ref(f"my id,ref\na,{R1}\nb,{R2}", "a.csv"), hyp(f"my id,hyp\nb,{H2}\na,{H1}", "b.csv")
    ),
    "shifted_ids": case(refs(0, 1), hyps(1, 2)),
    "unsorted": case(
        ref(f"lang,ref\nde,{R1}\nde,{R1}\nfr,{R2}", "a.csv"),
        hyp(f"lang,hyp\nfr,{H2}\nde,{H1}\nde,{H1}", "b.csv"),
    ),
    "two_pairings": case(refs(1), hyps(1), key="id", by_position="yes"),
    "shared_key": case(refs(1, 2, 3), hyps(1, 2), partial="yes"),
    "some_ids": case(refs(1, 2), hyps(2, 3), partial="yes"),
    "partial_needs_ids": case(ref(), hyp(), partial="yes"),
    "no_ids": case(refs(1, 2), hyp(), key="id"),
    "no_image_ids": case(ref(captions(1, 2), "a.jsonl"), hyp()),
    "some_images": case(ref(captions(1, 2), "a.jsonl"), hyp(captions(1), "b.jsonl")),
    "blank_id": case(refs(1, ""), hyps(1, 2), key="id"),
    "repeated_id": case(refs(1, 2), hyps(1, 1), key="id"),
    "left_out": case(ref(PO.format("a", R1) + PO.format("b", ""), "a.po"), hyp()),
    "left_out, segments": case(ref(DOC.format(f"<seg>{R1}</seg><seg/>"), "a.xml"), hyp()),
    "no_shared_ids": case(refs(1), hyps(2), key="id", partial="yes"),
    "other_ids": case(refs(1, 2), hyps(3, 4), key="id"),
    "extra_ids": case(refs(1), hyps(1, 2), key="id"),
    "missing_output": case(refs(1, 2), hyps(1), key="id"),
    "missing_id": case(
        refs(1, 2), hyps(1, 2), upload("a.csv", "id,domain\n1,news", label=["domain"]), key="id"
    ),
    "null_output": case(both("a.jsonl", records({"ref": R1, "hyp": H1}, {"ref": R2}))),
    "null_output_by_id": case(refs(1), hyps(1, text=None), key="id"),
    "no_reference": case(both("a.jsonl", records({"ref": R1, "hyp": H1}, {"hyp": H2}))),
    "too_long_for_ter": case(ref("a " * 30_000), hyp("b " * 30_000), ter="yes"),
    "sorted_rows": case(
        ref("".join("a b " * n + "\n" for n in range(1, 81))),
        *systems(2, "".join("a b " * n + "\n" for n in range(1, 81))),
    ),
    "few_documents": case(both("a.xml", documents(2))),
    "one_document": case(both("a.xml", documents(1))),
    "group_named_mean": case(ref(), *systems(2), upload("g.txt", "(mean)\nb\n", label=[""])),
    "too_many_pairs": case(ref(), *systems(65)),
    "too_many_groups": case(
        both("a.csv", "n,ref,hyp\n" + "".join(f"{n},a,a\n" for n in range(10_001)), label=["n"]),
        hyp("a\n" * 10_001),
    ),
    "of_a_corpus": case(ref(), *systems(6, H.replace("\n", "</s>\n"))),
    "of_a_corpus, sized": case(ref('he said "go"\n' * 2), *systems(2, "he said “go”\n" * 2)),
    "of_a_sentence": case(ref(R1), hyp(H1 + "</s>")),
}
# The page has no control for the language, and no running total.
NOT_ON_THE_PAGE = {"uncut by lang", "not Chinese, by lang", "layout"}


@pytest.fixture(scope="module")
def provoked(client):
    """For each case, what the layers below said."""
    said = {}
    for name, (files, choices) in CASES.items():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(streaming, "remark_on", noting(said.setdefault(name, [])))
            if name == "missing_extra":
                patch.setitem(sys.modules, "polib", None)
            ask(client, "scores", *files, **choices)
    with pytest.raises(InputError) as refusal:
        answer(R1, R1.split(), {}, print)
    return said | {"words_as_references": [str(refusal.value)]}


def noting(heard):
    return lambda cause, locale: heard.append(cause) or remark_on(cause, locale)


def notices_of(cause):
    """From each side, for one sentence and for a corpus."""
    for sides in ([HYPOTHESES], [REFERENCES], [HYPOTHESES, REFERENCES]):
        for rows in (1, 4):
            sample = [(row, f"utt_{row} a", "b") for row in range(rows)]
            findings = {(cause, side): Found(rows, 0, None, "a b", sample) for side in sides}
            yield from (one.text for one in notices([findings], rows, Names(), may_refuse=True))


@pytest.fixture(scope="module")
def controls(client):
    """Each control on the page, with the values that it can take, or None for any."""
    page = lxml.html.fromstring(client.get("/").text)
    return {
        one.get("name"): [option.get("value") for option in one.iter("option")] or None
        for one in page.xpath("//select | //input[@name]")
    }


def check(said, controls):
    english, chinese = remark_on(said, "en"), remark_on(said, "zh")
    assert english.keys, f"The page has no words for: {said}"
    assert not LEAK.search(english.text + chinese.text)
    assert re.search("[一-鿿]", chinese.text) or not english.text
    unquoted = re.sub(r"'.*?'|pip install", "", chinese.text)
    assert not re.search(r"\b[a-z]{2,} [a-z]{2,} [a-z]{2,}\b", unquoted)
    assert english.offers == chinese.offers
    for control, value in (step for offer in english.offers for step in offer.items()):
        assert value is None or value in (controls[control] or [value])
        assert control in controls


@pytest.mark.parametrize("name", [*CASES, "words_as_references"])
def test_a_readers_message(provoked, controls, name):
    keys = [key for said in provoked[name] for key in remark_on(said, "en").keys]
    assert f"message.{name.partition(',')[0]}" in keys, provoked[name]
    for said in provoked[name]:
        check(said, controls)


@pytest.mark.parametrize("cause", sorted(CAUSES.keys() - NOT_ON_THE_PAGE))
def test_a_notice_about_text(controls, cause):
    texts = list(notices_of(cause))
    assert texts
    for said in texts:
        check(said, controls)


def test_every_entry_is_provoked(provoked):
    texts = [*(said for some in provoked.values() for said in some)]
    texts += [said for cause in CAUSES for said in notices_of(cause)]
    used = {key for said in texts for key in remark_on(said, "en").keys}
    assert {key for area in AREAS for key in entries(area)} - used == set()


def test_an_offer_has_the_values_of_its_message(provoked):
    def offers(name):
        return remark_on(provoked[name][-1], "zh").offers

    assert offers("other_order, quoted") == [{"key": "my id"}, {"by_position": "yes"}]
    assert offers("shifted_ids")[0] == {"key": "id", "partial": "yes"}
    assert offers("tabs_in_references")[0] == {"num_refs": "2"}


def test_a_list_of_references_is_in_chinese_too(client):
    references = [ref("猫坐在垫子上\n" * 2, name) for name in ("a.txt", "b.txt", "c.txt")]
    found = ask(client, "scores", *references, hyp("猫\n" * 2), tokenize="13a", locale="zh")
    assert any("a.txt 或 b.txt 或 c.txt" in one["text"] for one in found["remarks"])


def test_a_new_message_is_shown_without_its_flags():
    remark = remark_on("a.txt is odd. Add --even, or pass even=True. Or mend it.", "zh")
    assert remark.text == "以下提示暂无中文：a.txt is odd. Or mend it."
