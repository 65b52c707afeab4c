"""The Files view's jobs, against peers and the command."""

import io
import json
import zipfile

import lxml.html
import openpyxl
import pytest
import sacrebleu
from calculator import H, R, ask, bleu, both, hyp, records, ref, table, upload, workbook
from python_calamine import CalamineWorkbook
from support import REFERENCE, ROOT, SYSTEMS, lines, peer_score

(H1, H2), (R1, R2) = H.splitlines(), R.splitlines()
EXAMPLES = [ref(REFERENCE.read_bytes()), *(hyp(one.read_bytes(), one.name) for one in SYSTEMS)]


def preview(client, name, content, role="reference", **described):
    return ask(client, "preview", upload(name, content, role=role, **described))["preview"]


def test_scores_and_the_comparison(client, run):
    answer = ask(client, "scores", *EXAMPLES, chrf="yes", ter="yes")
    peers = sacrebleu.corpus_bleu, sacrebleu.corpus_chrf, sacrebleu.corpus_ter
    for row, system in zip(table(answer["scores"], "totals"), SYSTEMS, strict=True):
        expected = [f"{peer(lines(system), [lines(REFERENCE)]).score:.2f}" for peer in peers]
        assert [cell.split()[0] for cell in row] == [system.name, *expected]
    [by_command] = json.loads(run("compare", REFERENCE, "-i", *SYSTEMS, "-f", "json").out)[
        "metrics"
    ]
    best = by_command["systems"][0]
    assert table(answer["comparison"], "ranking")[0] == [
        *("fluent.txt", "1", f"{peer_score():.2f}", f"{best['low']:.2f} – {best['high']:.2f}")
    ]
    assert "fluent.txt is significantly better in BLEU" in answer["comparison"]


def test_groups(client):
    labels = ROOT / "examples" / "domains.txt"
    files = *EXAMPLES, upload("d.txt", labels.read_bytes(), label=[""])
    groups = table(ask(client, "scores", *files, chrf="yes")["scores"], "groups")
    assert [row[0] for row in groups] == list(dict.fromkeys(lines(labels)))
    for group, size, *scores in groups:
        rows = [n for n, label in enumerate(lines(labels)) if label == group]
        theirs, *outputs = ([lines(path)[n] for n in rows] for path in (REFERENCE, *SYSTEMS))
        peers = sacrebleu.corpus_bleu, sacrebleu.corpus_chrf
        assert size == str(len(rows))
        assert scores == [f"{peer(one, [theirs]).score:.2f}" for one in outputs for peer in peers]


def test_long_work_reports_its_progress(client):
    answer = ask(client, "scores", ref(R * 20_000), hyp(H * 20_000))
    fractions = [one["fraction"] for one in answer["stages"] if one["fraction"]]
    assert (len(set(fractions)) > 2, fractions[-1], bleu(answer)) == (True, 1, ["55.84"])


def test_the_report_is_the_commands(client, run, tmp_path):
    run("compare", REFERENCE, "-i", *SYSTEMS, "--html", "report.html", "--locale", "zh")
    page = ask(client, "report", *EXAMPLES, locale="zh")["content"]
    assert page.strip() == (tmp_path / "report.html").read_bytes().strip()


TRAPS = [
    *("=1+1", "+SUM(A1)", "-2", "@x", "{=A1}", "http://a.example", "007", "1e5", "'a", " a "),
    *("<r><t>a</t></r>", "<r>&</r>", "a_x000D_b", "a\nb", "猫坐在垫子上 😀", "a\x01b"),
]


def test_the_table_keeps_text_as_text(client):
    rows = ({"src": text, "ref": text, "=hyp": text, "domain": "=A1"} for text in TRAPS)
    file = ref(records(*rows), "=a.jsonl", system=["=hyp"], source=["src"], label=["domain"])
    content = ask(client, "table", file, locale="zh", strip="no")["content"]
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    header, *rows = book.get_sheet_by_name("逐句分数", load_merged_cells=False).to_python()
    assert header == ["编号", "分组", "BLEU", "原文", "参考译文", "_a.jsonl"]
    assert rows == [[n, "=A1", 100, *[text] * 3] for n, text in enumerate(TRAPS, 1)]
    cells = openpyxl.load_workbook(io.BytesIO(content)).active.iter_rows()
    assert {(cell.data_type, cell.hyperlink) for row in cells for cell in row} == {
        *(("s", None), ("n", None))
    }
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_the_table_has_each_segments_score(client):
    content = ask(client, "table", ref(), ref(H, "b.txt"), hyp(R[::-1].lstrip()), hyp(name="c.txt"))
    header, *_ = openpyxl.load_workbook(io.BytesIO(content["content"])).active.values
    assert header == (
        *("Id", "hyp.txt BLEU", "c.txt BLEU", "Reference 1", "Reference 2", "hyp.txt", "c.txt"),
    )
    content = ask(client, "table", *EXAMPLES[:2])["content"]
    _, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.values
    assert [row[3] for row in rows] == lines(SYSTEMS[0])
    for _, score, reference, hypothesis in rows:
        assert score == pytest.approx(sacrebleu.sentence_bleu(hypothesis, [reference]).score)


def test_more_rows_than_excel_holds(client, monkeypatch):
    monkeypatch.setattr("parbleu.web.workbook._MOST_ROWS", 1)
    assert ask(client, "table", ref(), hyp())["text"].startswith("Excel holds at most 1 rows")


def test_a_cell_past_excels_limit_shows_that_it_is_cut(client):
    content = ask(client, "table", ref("a " * 20_000), hyp("a"))["content"]
    cell = openpyxl.load_workbook(io.BytesIO(content)).active["C2"].value
    assert (len(cell), cell[-1]) == (32_767, "…")


def test_a_preview_suggests_what_the_command_would_take(client):
    rows = [["序号", "原文", "参考译文", "机器译文"], [1, "x y", R1, H1]]
    found = preview(client, "a.xlsx", workbook(blank=[], notes=[["a note"]], data=rows))
    assert found["usual"] == {"source": [1], "reference": [2], "system": [3]}
    assert (found["sheet"], found["cells"]) == ("data", [["1"], ["x y"], [R1], [H1]])
    # A translator's file has one translation, even where some of it is a draft.
    drafts = f'#, fuzzy\nmsgid "a"\nmsgstr "{R1}"\n\nmsgid "b"\nmsgstr "{R2}"\n'
    assert "system" not in preview(client, "a.po", drafts)["usual"]


@pytest.mark.parametrize(
    ("name", "content", "layout", "columns"),
    [
        ("a.csv", f"{R1},{H1}\n{R2},{H2}\n", "", ["1", "2"]),
        ("a.csv", f"Ann,Bob\n{R1},{H1}\n{R2},{H2}\n", "", ["Ann", "Bob"]),
        ("a.csv", f"By Ann,By Bob\n{R1},{H1}\n{R2},{H2}\n", "header", ["By Ann", "By Bob"]),
        ("a.csv", f"ref,ref,x\n{R1},{H1},\n{R2},{H2},\n", "", ["1", "2", "x"]),
        ("a.txt", f"{R1}\t{H1}\n{R2}\t{H2}\n", "numbered", ["1", "2"]),
        ("a.txt", records({"a": R1, "b": H1}, {"a": R2, "b": H2}), "header", ["a", "b"]),
    ],
)
def test_columns_chosen_from_the_preview(client, name, content, layout, columns):
    found = preview(client, name, content, layout=layout)
    assert (found["columns"], found["cells"][0]) == (columns, [R1, R2])
    file = both(name, content, reference=columns[:1], system=columns[1:2])
    assert bleu(ask(client, "scores", file)) == ["55.84"]


def test_names_stay_text(client):
    text = f"ref,<b>a</b>,b&amp;c\n{R1},{H1},{R1}\n"
    answer = ask(client, "scores", both("a.csv", text, system=["<b>a</b>", "b&amp;c"]))
    for html in (answer["scores"], answer["comparison"]):
        assert {"a.csv:<b>a</b>", "a.csv:b&amp;c"} <= set(lxml.html.fromstring(html).itertext())
