import csv
import json
import random
import shutil
import subprocess

import lxml.html
import numpy as np
import pytest
import sacrebleu
from support import ROOT, A, X, Z, lines, random_texts, textbook_matches

import parbleu
from parbleu import InputError, compare
from parbleu.analysis.differences import clipped_matches, length_bands
from parbleu.metrics.metric import scorer_of
from parbleu.report import html_segments
from parbleu.report.comparison import comparison_tables, shown_p
from parbleu.report.html import render_report
from parbleu.report.tables import render
from parbleu.segments.rows import corpus_rows

SYSTEMS = {path.stem: lines(path) for path in sorted((ROOT / "examples/systems").iterdir())}
REFERENCES = lines(ROOT / "examples/reference.txt")


def printed(comparison, form):
    tables = comparison_tables(comparison, form, 2)
    return [line for table in tables for line in render(table, form, 2)]


def report(systems, references, metrics="bleu", **about):
    comparison = compare(systems, references, metrics)
    page = lxml.html.fromstring(render_report(comparison, systems, references, **about))
    return page, json.loads(page.get_element_by_id("data").text)


@pytest.mark.parametrize(
    ("settings", "size"), [({}, 6), ({"baseline": "terse"}, 3), ({"test": None}, 3)]
)
def test_csv_is_one_table_of_plain_numbers(settings, size):
    rows = list(csv.DictReader(printed(compare(SYSTEMS, REFERENCES, **settings), "csv")))
    scores = {name: sacrebleu.corpus_bleu(one, [REFERENCES]).score for name, one in SYSTEMS.items()}
    assert len(rows) == size
    for row in rows:
        assert float(row["score"]) == round(scores[row["system"]], 2)
        if row.get("other"):
            assert float(row["difference"]) == round(
                scores[row["system"]] - scores[row["other"]], 2
            )
            assert 0 < float(row["p_raw"]) <= float(row["p"]) <= 1


def test_latex_is_one_table_with_the_best_in_bold():
    systems = {"base_1": SYSTEMS["literal"], "R&D": SYSTEMS["fluent"]}
    text = "\n".join(printed(compare(systems, REFERENCES, "ter", baseline="base_1"), "latex"))
    best = sacrebleu.corpus_ter(SYSTEMS["fluent"], [REFERENCES]).score
    assert text.count(r"\begin{tabular}") == text.count(r"\textbf") == text.count("$^*$") == 1
    assert rf"R\&D & \textbf{{{best:.2f} $\pm$" in text
    assert r"base\_1 & " in text


def test_latex_marks_those_that_are_worse_than_the_best():
    systems = SYSTEMS | {"copy": SYSTEMS["fluent"]}
    rows = [line for line in printed(compare(systems, REFERENCES), "latex") if r"\pm" in line]
    assert [(r"\textbf" in row, r"\dagger" in row, row.split(" & ")[-1][:4]) for row in rows] == [
        *[(True, False, "1--2")] * 2,
        *[(False, True, "3--4")] * 2,
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
@pytest.mark.filterwarnings("ignore::parbleu.InputWarning")
def test_latex_compiles(tmp_path):
    names = ["[a]_1 & 5%", "*b #2 {\\x}", "c^~$<é>"]
    systems = dict(zip(names, SYSTEMS.values(), strict=True))
    scores = {"MQM_%": {name: -np.arange(24) / 50 - n for n, name in enumerate(names[:2])}}
    labels = [f"[{label}]&_" for label in lines(ROOT / "examples/domains.txt")]
    tests = [{}, {"baseline": names[1]}, {"test": None}, {"runs": {"d_": names[:2]}}]
    tables = [
        line
        for settings in tests
        for groups in (None, labels)
        for line in [
            *printed(
                compare(systems, REFERENCES, scores=scores, groups=groups, **settings), "latex"
            ),
            r"\par",
        ]
    ]
    page = [r"\documentclass{article}\usepackage{booktabs}\begin{document}", *tables]
    (tmp_path / "paper.tex").write_text("\n".join([*page, r"\end{document}"]), encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]


def test_scores_from_0_to_1_get_two_more_decimals():
    assert "0.8123 ± 0.0000" in printed(compare(scores={"comet": {"a": [0.8123] * 2}}), "text")[1]


def test_the_report_gives_ranges_of_ranks_and_names_the_unit():
    page, _ = report(SYSTEMS, REFERENCES)
    assert page.xpath("//td[@class='rank']/text()") == ["1", "2–3", "2–3"]
    assert "resamples of 24 segments" in page.xpath("string(//footer)")


def test_p_values_round_up():
    assert [shown_p(p) for p in (1e-16, 0.05, 0.050001)] == ["0.0001", "0.0500", "0.0501"]


def test_matches_are_the_textbooks():
    rng, scorer = random.Random(0), scorer_of(parbleu.BLEU())
    references = list(zip(random_texts(rng, 200), random_texts(rng, 200), strict=True))
    cut = [
        scorer.count(corpus_rows(random_texts(rng, 200), references), "cuts")[1] for _ in range(3)
    ]
    systems = [[row[0] for row in rows] for rows in cut]
    found = clipped_matches(systems, [row[1:] for row in cut[0]], 4)
    words = [[[one.tolist() for one in row] for row in rows] for rows in cut]
    for n, table in enumerate(found.ngrams, 1):
        expected = [sum(textbook_matches(row[0], row[1:], n) for row in rows) for rows in words]
        assert table.counts.sum(axis=1).tolist() == expected


def test_tokens_carry_their_longest_clipped_match():
    _, data = report({"a": ["the cat sat on the mat, the end"]}, ["the cat is on the mat"])
    assert data["marks"] == [[32, 32, 30, 23, 33, 33, 10, 30, 30]]


def test_ngrams_that_only_one_system_gets_right():
    systems = {"a": ["Yes, sir", "Yes, no"], "b": ["Yeah sir", "Yes no"]}
    _, data = report(systems, ["Yes, sir", "Yes, madam"])
    assert data["leads"][0][1][:2] == [
        [[",", 2, 0], ["Yes", 2, 1]],
        [["Yes,", 2, 0], [", sir", 1, 0]],
    ]
    assert data["leads"][1][0] == [[], [], [], []]


@pytest.mark.parametrize(
    ("hypothesis", "reference", "metric", "shown"),
    [
        ("It's  OK.", "it's ok.", parbleu.BLEU(lowercase=True), "It's  OK."),
        ("猫坐在 mat 上。", "猫坐在垫子上。", "chrf", "猫坐在 mat 上。"),
        ("a &amp; b", "a & b", "bleu", "a & b"),
        ("cafe\u0301!", "café", "bleu", "café!"),
        ("a \ud800", "a b", "bleu", "a ?"),
        (["a", "b"], ["a", "c"], "ter", "a b"),
        ([1, 20], [1, 3], "bleu", "1 20"),
        ("", "", "bleu", ""),
    ],
)
def test_segments_are_shown_as_written_where_they_can_be(hypothesis, reference, metric, shown):
    _, data = report({"a": [hypothesis], "b": [reference]}, [reference], metric)
    assert data["hypotheses"][0] == shown
    assert sum(mark // 10 for mark in data["marks"][0]) == len(shown.replace(" ", ""))


def test_scores_by_group_are_sacrebleus():
    labels = lines(ROOT / "examples/domains.txt")
    page, _ = report({"a": SYSTEMS["fluent"]}, REFERENCES, labels=labels)
    table = page.xpath("//*[@aria-label='BLEU by group']")[0]
    shown = dict(
        zip(table.xpath(".//thead//bdi/text()"), table.xpath(".//tbody//td/text()"), strict=True)
    )
    for label in set(labels):
        rows = [i for i, one in enumerate(labels) if one == label]
        own = [SYSTEMS["fluent"][i] for i in rows], [[REFERENCES[i] for i in rows]]
        assert shown[label] == f"{sacrebleu.corpus_bleu(*own).score:.1f}"


def test_length_bands_hold_each_segment_once():
    bands = length_bands(np.array([5, 1, 1, 1, 1, 9, 2, 7]), 4)
    assert {name: rows.tolist() for name, rows in bands.items()} == {
        "1": [1, 2, 3, 4],
        "2–5": [0, 6],
        "7–9": [5, 7],
    }


@pytest.mark.parametrize(
    ("limit", "value", "kept"),
    [("MAX_SEGMENTS", 1, [3]), ("MAX_CHARACTERS", 100, [3]), ("MAX_CHARACTERS", 10, [])],
)
def test_past_the_limit_the_most_telling_segments_are_kept(monkeypatch, limit, value, kept):
    monkeypatch.setattr(html_segments, limit, value)
    page, data = report({"a": [A, X, Z, A], "b": [A, X, X, A]}, [A, Z, Z, A])
    assert data["numbers"] == kept
    assert f"keeps {len(kept)} of the 4" in page.get_element_by_id("excerpt").text_content()


def test_columns_must_fit_the_comparison():
    with pytest.raises(InputError, match="24 segments, but there are 1 sources"):
        report(SYSTEMS, REFERENCES, sources=["x"])
    with pytest.raises(InputError, match="fluent, literal, terse"):
        render_report(compare(SYSTEMS, REFERENCES), {"a": REFERENCES}, REFERENCES)
