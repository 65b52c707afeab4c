import base64
import csv
import json
import random
import shutil
import subprocess
import zlib
from pathlib import Path

import lxml.html
import numpy as np
import pytest
import sacrebleu
from support import ROOT, A, X, Z, lines, random_texts, textbook_matches, write

import parbleu
from parbleu import InputError, compare
from parbleu.analysis.differences import clipped_matches
from parbleu.analysis.lengths import length_bands
from parbleu.metrics.metric import scorer_of
from parbleu.report import html, html_breakdown, html_segments
from parbleu.report.comparison import comparison_tables, shown_p
from parbleu.report.html import render_report
from parbleu.report.tables import render
from parbleu.segments.rows import corpus_rows

SYSTEMS = {path.stem: lines(path) for path in sorted((ROOT / "examples/systems").iterdir())}
REFERENCES = lines(ROOT / "examples/reference.txt")
LABELS = lines(ROOT / "examples/domains.txt")


def printed(comparison, form):
    tables = comparison_tables(comparison, form, 2)
    return [line for table in tables for line in render(table, form, 2)]


def unpacked(page):
    """The overview, and each set's details by its name."""
    scripts = lxml.html.fromstring(page).xpath("//script[@type='text/plain']/text()")
    overview, *details = (json.loads(zlib.decompress(base64.b64decode(one))) for one in scripts)
    return overview, {it["name"]: one for it, one in zip(overview["sets"], details, strict=True)}


def report(systems, references, metrics="bleu", **about):
    comparison = compare(systems, references, metrics)
    return unpacked(render_report(comparison, systems, references, **about))[1][""]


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


def test_p_values_round_up():
    assert [shown_p(p) for p in (1e-16, 0.05, 0.050001)] == ["0.0001", "0.0500", "0.0501"]


def test_matches_are_the_textbooks():
    rng, scorer = random.Random(0), scorer_of(parbleu.BLEU())
    references = list(zip(random_texts(rng, 200), random_texts(rng, 200), strict=True))
    rows = [
        row
        for _ in range(3)
        for row in scorer.count(corpus_rows(random_texts(rng, 200), references), "cuts")[1]
    ]
    systems = [[row[0] for row in rows[start : start + 200]] for start in (0, 200, 400)]
    found = clipped_matches(systems, [row[1:] for row in rows[:200]], 4)
    by_hypothesis = np.split(found.orders, np.cumsum([len(row[0]) for row in rows])[:-1])
    for row, orders in zip(rows, by_hypothesis, strict=True):
        hypothesis, *theirs = (cut.tolist() for cut in row)
        expected = [textbook_matches(hypothesis, theirs, n + 1) for n in range(4)]
        assert [np.count_nonzero(orders & 1 << n) for n in range(4)] == expected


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
    details = report({"a": [hypothesis], "b": [reference]}, [reference], metric)
    text, _, marks = details["segments"]["hypotheses"][0][0]
    assert text == shown
    assert sum(mark // 16 for mark in marks) == len(shown.replace(" ", ""))


# From compare-mt 0.2.10 with its default buckets, on the tokens of sacreBLEU's 13a or zh: the
# F-measures, less those of buckets that no reference word is in, and the counts of differences.
COMPARE_MT = {
    "examples": {
        "fluent": ("89.1 88.5 80.0 71.4 86.4 97.0", "0 0 0 0 0 0 4 7 9 2 2 0 0 0 0 0 0"),
        "literal": ("78.7 76.4 47.1 50.0 82.6 94.1", "0 0 0 0 0 1 1 9 2 6 4 1 0 0 0 0 0"),
        "terse": ("71.5 69.8 15.4 53.8 76.9 87.7", "0 0 5 3 6 7 0 3 0 0 0 0 0 0 0 0 0"),
    },
    "wmt22/de-en": {
        "JDExploreAcademy": (
            "57.5 63.8 65.4 54.4 63.8 62.0 69.9 85.5",
            "0 6 68 61 100 159 214 351 440 265 132 93 48 26 20 1 0",
        ),
        "LT22": (
            "48.3 55.7 58.5 50.5 57.5 56.4 65.3 82.6",
            "4 30 178 92 128 171 253 339 378 218 93 54 27 10 9 0 0",
        ),
    },
    "wmt24/en-zh": {
        "Aya23": (
            "62.1 60.7 65.2 59.1 64.7 67.1 68.2 86.1",
            "12 37 67 26 31 29 62 87 131 86 95 58 47 40 122 57 11",
        ),
        "CycleL": (
            "1.1 3.1 3.7 6.7 7.6 14.6 35.2 59.1",
            "104 111 151 42 55 59 50 59 64 59 50 41 25 18 59 36 15",
        ),
    },
}


@pytest.mark.filterwarnings("ignore::parbleu.InputWarning")
@pytest.mark.parametrize("name", COMPARE_MT)
def test_word_accuracy_and_differences_in_length_are_compare_mts(request, name):
    systems, references = SYSTEMS, REFERENCES
    if name != "examples":
        folder = request.getfixturevalue("data") / name
        systems = {one: lines(folder / "systems" / f"{one}.txt") for one in COMPARE_MT[name]}
        references = lines(folder / "ref.A.txt")
    found = report(systems, references)["breakdown"]
    for n, table in enumerate(("by_frequency", "by_difference")):
        expected = {one: list(map(float, it[n].split())) for one, it in COMPARE_MT[name].items()}
        assert dict(found[table]["rows"]) == expected


def test_words_and_lengths_go_by_the_first_reference():
    found = report({"a": ["x y y z"]}, [["x x y", "x y y z"]])["breakdown"]
    assert found["by_frequency"]["rows"] == [["a", [66.7, 66.7]]]  # 1 of 2 and 1; 1 of 1 and 2
    [(_, counts)], bands = found["by_difference"]["rows"], found["by_difference"]["bands"]
    assert bands[counts.index(1)] == [1, 1]


def test_length_bands_hold_each_segment_once():
    bands = length_bands(np.array([5, 1, 1, 1, 1, 9, 2, 7]), 4)
    assert {name: rows.tolist() for name, rows in bands.items()} == {
        "1": [1, 2, 3, 4],
        "2–5": [0, 6],
        "7–9": [5, 7],
    }


def test_a_system_with_runs_has_the_mean_of_their_breakdowns():
    with pytest.warns(parbleu.InputWarning, match="Too few runs"):
        comparison = compare(SYSTEMS, REFERENCES, runs={"both": ["fluent", "terse"]})
    _, details = unpacked(render_report(comparison, SYSTEMS, REFERENCES))
    peers = [sacrebleu.corpus_bleu(SYSTEMS[name], [REFERENCES]) for name in ("fluent", "terse")]
    expected = np.mean([[*it.precisions, it.bp, it.ratio] for it in peers], axis=0)
    rows = dict(details[""]["breakdown"]["metrics"][0]["precisions"]["rows"])
    assert rows["both"][:4] == pytest.approx(expected[:4], abs=0.05)
    assert rows["both"][4:] == pytest.approx(expected[4:], abs=0.0005)


def test_given_scores_by_length_leave_out_those_that_are_missing():
    references, scores = [A, A, "a b", "a b", "a"], {"human": {"a": [70, None, 20, 40, None]}}
    with pytest.warns(parbleu.InputWarning, match="3 of 5"):
        comparison = compare({"a": references}, references, scores=scores)
    details = unpacked(render_report(comparison, {"a": references}, references))[1][""]
    table = details["breakdown"]["metrics"][1]["by_length"]
    assert (table["bands"], table["sizes"], table["rows"]) == (
        ["2", "6"],
        [2, 1],
        [["a", [30, 70]]],
    )
    assert details["segments"]["scores"][1]["outputs"] == [scores["human"]["a"]]


def test_a_set_is_the_same_by_label_and_kept_apart():
    def split(column):
        return {
            label: [text for text, own in zip(column, LABELS, strict=True) if own == label]
            for label in LABELS
        }

    apart = {name: split(one) for name, one in SYSTEMS.items()}, split(REFERENCES)
    labelled = compare(SYSTEMS, REFERENCES, groups=LABELS)
    _, ours = unpacked(render_report(labelled, SYSTEMS, REFERENCES, labels=LABELS))
    _, theirs = unpacked(render_report(compare(*apart), *apart))
    assert list(ours) == ["(mean)", "(all)", *list(theirs)[1:]]
    assert ours["recipe"]["segments"].pop("numbers") == list(range(11, 17))
    assert theirs["recipe"]["segments"].pop("numbers") == list(range(1, 7))
    assert ours["recipe"] == theirs["recipe"]


@pytest.mark.parametrize(
    ("limit", "value", "kept"),
    [("MAX_SEGMENTS", 1, [3]), ("MAX_SET_BYTES", 100, [3]), ("MAX_BYTES", 10, [])],
)
def test_past_the_limit_the_most_telling_segments_are_kept(monkeypatch, limit, value, kept):
    columns = {"a": [A, X, Z, A], "b": [A, X, X, A]}, [A, Z, Z, A]
    whole = report(*columns)
    monkeypatch.setattr(html_segments, limit, value)
    part = report(*columns)
    assert part["segments"]["numbers"] == kept
    assert part["breakdown"] == whole["breakdown"]


def test_sets_share_the_room(monkeypatch):
    monkeypatch.setattr(html_segments, "MAX_BYTES", 1000)
    sizes = {"a": np.array([900, 900]), "b": np.array([100]), "c": np.array([500])}
    assert html_segments.shares_of(sizes) == {"a": 450, "b": 100, "c": 450}


def test_past_the_limit_words_are_counted_on_a_sample(monkeypatch):
    monkeypatch.setattr(html_breakdown, "MAX_COUNTED_BYTES", 2000)
    found = report(SYSTEMS, REFERENCES)["breakdown"]
    assert 0 < found["sampled"] == sum(found["by_difference"]["rows"][0][1]) < 24


def test_past_the_limit_the_largest_sets_are_kept(monkeypatch):
    monkeypatch.setattr(html, "MAX_SETS", 2)
    comparison = compare(SYSTEMS, REFERENCES, groups=LABELS)
    overview, details = unpacked(render_report(comparison, SYSTEMS, REFERENCES, labels=LABELS))
    assert (list(details), overview["set_count"]) == (["(mean)", "(all)", "news", "chat"], 3)


def test_without_scripts_the_scores_are_still_there():
    page = lxml.html.fromstring(render_report(compare(SYSTEMS, REFERENCES), SYSTEMS, REFERENCES))
    score = sacrebleu.corpus_bleu(SYSTEMS["terse"], [REFERENCES]).score
    line = page.xpath("string(//noscript//li[2])")
    assert line.startswith(f"terse {score:.1f} ± ")
    assert line.endswith(" (2–3)")


def test_columns_must_fit_the_comparison():
    plain, text = compare(SYSTEMS, REFERENCES), (SYSTEMS, REFERENCES)
    apart = compare({"a": {"x": REFERENCES}}, {"x": REFERENCES})
    joined = compare(*text, documents=[row // 3 for row in range(24)], level="document")
    for comparison, columns, about, message in [
        (plain, text, {"sources": ["x"]}, "24 segments, but there are 1 sources"),
        (plain, ({"a": REFERENCES}, REFERENCES), {}, "fluent, literal, terse"),
        (plain, (), {}, "needs the systems and the references"),
        (plain, text, {"locale": "fr"}, "locale must be one of en, zh"),
        (compare(*text, groups=LABELS), text, {}, "as labels="),
        (apart, ({"a": REFERENCES}, REFERENCES), {}, "a must be a dictionary by set"),
        (apart, ({"a": {"y": REFERENCES}}, {"y": REFERENCES}), {}, "In the set 'x': The report"),
        (joined, text, {}, "8 documents, but there are 24 references. Pass the report documents="),
    ]:
        with pytest.raises(InputError, match=message):
            render_report(comparison, *columns, **about)


# From the command


@pytest.fixture
def study(run):
    """Two sets, with two runs of two systems. Returns what runs `compare --html` on them."""
    outputs = {"old/1": "terse", "old/2": "literal", "new/1": "fluent", "new/2": "fluent"}
    for name, rows in {"p": slice(12), "q": slice(12, 24)}.items():
        columns = {"ref": REFERENCES, "labels": LABELS, "src": [f"s{n}" for n in range(24)]}
        columns["docs"] = [f"d{n // 2}" for n in range(24)]
        for output, system in outputs.items():
            columns[f"out/{output}"] = SYSTEMS[system]
            columns[f"size/{output}"] = list(map(len, SYSTEMS[system]))
        for folder, column in columns.items():
            Path(folder).mkdir(parents=True, exist_ok=True)
            write(f"{folder}/{name}.txt", column[rows])

    def reported(words):
        run("compare", *words.split(), "--html", "report.html", "-q")
        return unpacked(Path("report.html").read_text(encoding="utf-8"))

    return reported


STUDY = "ref/{set}.txt -i out/{system}/{run}/{set}.txt"
SIZES = "--scores size=size/{system}/{run}/{set}.txt"


def test_the_command_reports_sets_runs_and_scores(study):
    overview, details = study(f"{STUDY} {SIZES} --source src/{{set}}.txt --locale zh")
    assert (overview["locale"], overview["metrics"]) == ("zh", ["BLEU", "size"])
    assert list(details) == ["(mean)", "p", "q"]
    new, old = overview["sets"][2]["rankings"][0]["systems"]
    peers = [
        round(sacrebleu.corpus_bleu(SYSTEMS[name][12:], [REFERENCES[12:]]).score, 2)
        for name in ("terse", "literal")
    ]
    assert (new["name"], [score for _, score in old["runs"]]) == ("new", peers)
    segments = details["q"]["segments"]
    output = segments["outputs"].index(old["runs"][1][0])
    assert [row[output][0] for row in segments["hypotheses"]] == SYSTEMS["literal"][12:]
    assert segments["scores"][1]["outputs"][output] == list(map(len, SYSTEMS["literal"][12:]))
    assert (segments["sources"][0], segments["numbers"][0]) == ("s12", 1)


def test_the_command_reports_scores_alone(study):
    for words, sets in ((SIZES, ["(mean)", "p", "q"]), (SIZES.replace("{set}", "p"), [""])):
        overview, details = study(words)
        assert (overview["locale"], list(details)) == (None, sets)
        assert details[sets[-1]]["segments"]["numbers"] == list(range(1, 13))
        assert details[sets[-1]]["breakdown"] is None


def test_labels_within_sets_keep_their_line_numbers(study):
    _, details = study(f"{STUDY} --by labels/{{set}}.txt")
    numbers = [one["segments"]["numbers"] for name, one in details.items() if "recipe" in name]
    assert numbers == [[11, 12], [1, 2, 3, 4]]


def test_the_command_reports_whole_documents(study):
    overview, details = study(f"{STUDY} --documents docs/{{set}}.txt --document-level")
    assert overview["level"] == "document"
    assert details["q"]["segments"]["references"][0] == [" ".join(REFERENCES[12:14])]


def test_a_locale_needs_a_report(run):
    words = "compare", ROOT / "examples/reference.txt", "-i", ROOT / "examples/reference.txt"
    assert "add --html FILE" in run(*words, "--locale", "zh", code=1).err
