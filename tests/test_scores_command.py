"""Documents and other metrics' scores, from the command. The scores are made up."""

import json
import random
import re
import shlex
import statistics
from pathlib import Path

import pytest
import sacrebleu
from studies import corpus
from support import write

import parbleu

ROWS = 48
DOCUMENTS = [f"story {row // 4}" for row in range(ROWS)]
SYSTEMS, REFERENCES = corpus(ROWS, 0.1, 0.3)
SYSTEMS = dict(zip("ab", SYSTEMS.values(), strict=True))
SCORES = {
    name: [round(random.Random(f"{name}{row}").gauss(mean, 0.05), 4) for row in range(ROWS)]
    for name, mean in (("a", 0.8), ("b", 0.7))
}
MEANS = {name: statistics.mean(values) for name, values in SCORES.items()}
TEXT = "ref -i out/a.txt out/b.txt"


@pytest.fixture
def sh(run):
    for folder in ("out", "comet"):
        Path(folder).mkdir()
    write("ref", REFERENCES), write("docs", DOCUMENTS)
    for name, texts in SYSTEMS.items():
        write(f"out/{name}.txt", texts), write(f"comet/{name}.txt", SCORES[name])
    return lambda words, code=0: run(*shlex.split(words), code=code)


def found(printed, name="comet"):
    """Each system's score, from either command."""
    rows = json.loads(printed.out)
    if "metrics" in rows:
        rows = next(one["systems"] for one in rows["metrics"] if one["name"] == name)
    else:
        rows = [row for row in (rows if type(rows) is list else [rows]) if row["name"] == name]
    return {Path(row["system"]).stem: row["score"] for row in rows}


def records(**columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def as_comet_prints(names):
    each = [
        f"out/{it}.txt\tSegment {n}\tscore: {SCORES[it][n]:.4f}"
        for n in range(ROWS)
        for it in names
    ]
    return ["Seed set to 1", *each, *(f"out/{it}.txt\tscore: {MEANS[it]:.4f}" for it in names)]


def as_comet_saves(names):
    data = {
        f"out/{it}.txt": records(src=REFERENCES, mt=SYSTEMS[it], ref=REFERENCES, COMET=SCORES[it])
        for it in names
    }
    return [json.dumps(data, ensure_ascii=False, indent=4)]


def as_metricx_saves(name):
    rows = records(hypothesis=SYSTEMS[name], reference=REFERENCES, prediction=SCORES[name])
    return map(json.dumps, rows)


def joined(texts):
    return [" ".join(filter(None, texts[start : start + 4])) for start in range(0, ROWS, 4)]


def as_xml(tag, name, texts):
    documents = (
        f'<doc id="{DOCUMENTS[start]}"><{tag} system="{name}">'
        + "".join(f'<seg id="{n + 1}">{texts[start + n]}</seg>' for n in range(4))
        + f"</{tag}></doc>"
        for start in range(0, ROWS, 4)
    )
    return write(f"{name}.xml", ["<dataset>", *documents, "</dataset>"])


@pytest.mark.parametrize("command", ["score", "compare"])
@pytest.mark.parametrize(
    "words",
    [
        f"{TEXT} --scores 'comet=comet/{{system}}.txt'",
        "ref -i 'out/{system}.txt' --scores 'comet=comet/{system}.txt'",
        "-i out/b.txt out/a.txt --scores 'comet=comet/{system}'",
        "--scores 'comet=comet/{system}.txt'",
        "--scores 'comet=comet/*.txt'",
        f"{TEXT} --scores 'comet=wide.csv:{{system}}'",
        f"{TEXT} --scores 'comet={{system}}.log'",
        f"{TEXT} --scores 'comet={{system}}.json'",
        f"{TEXT} --scores 'comet={{system}}.jsonl'",
        f"{TEXT} --scores comet=both.log",
        f"{TEXT} --scores comet=both.json",
        "--scores comet=both.log",
        "ref -i a.jsonl:hypothesis b.jsonl:hypothesis --scores comet=prediction",
        "'{system}.jsonl:reference' -i '{system}.jsonl:hypothesis' --scores comet=prediction",
        "long.ndjson --system model --scores comet",
        "--scores long.ndjson:comet --system model",
    ],
)
def test_scores_as_they_are_saved(sh, command, words):
    write("wide.csv", ["b,a", *(f"{b},{a}" for a, b in zip(*SCORES.values(), strict=True))])
    write("both.log", as_comet_prints("ba")), write("both.json", as_comet_saves("ba"))
    long = []
    for name, texts in SYSTEMS.items():
        write(f"{name}.log", as_comet_prints(name)), write(f"{name}.json", as_comet_saves(name))
        write(f"{name}.jsonl", as_metricx_saves(name))
        long += records(model=[name] * ROWS, ref=REFERENCES, hyp=texts, comet=SCORES[name])
    write("long.ndjson", map(json.dumps, long))
    assert found(sh(f"{command} {words} -f json")) == pytest.approx(MEANS)


def test_the_command_compares_as_python_does(sh):
    ours = parbleu.compare(SYSTEMS, REFERENCES, documents=DOCUMENTS, scores={"comet": SCORES})
    words = "compare ref -i 'out/{system}.txt' --documents docs --scores 'comet=comet/{system}.txt'"
    assert json.loads(sh(f"{words} -f json").out) == ours.to_dict()
    assert re.search(rf"\na +[\d.]+ +{MEANS['a']:.4f}\n", sh(words.replace("compare", "score")).out)


@pytest.mark.parametrize("command", ["score", "compare"])
@pytest.mark.parametrize("blank", ["", "None", "nan", "NA"])
def test_missing_scores(sh, command, blank):
    (
        write("comet/a.txt", [blank, *SCORES["a"][1:]]),
        write("comet/b.txt", [*SCORES["b"][:-1], blank]),
    )
    printed = sh(f"{command} {TEXT} --scores 'comet=comet/{{system}}' -f json")
    assert found(printed) == pytest.approx({it: statistics.mean(SCORES[it][1:-1]) for it in "ab"})
    assert "on the 46 of 48 segments" in printed.err
    write("comet/a.txt", [])
    printed = sh(f"{command} {TEXT} --scores 'comet=comet/{{system}}' -f json")
    assert (list(found(printed)), list(found(printed, "BLEU"))) == (["b"], ["a", "b"])
    assert "comet leaves out a.txt" in printed.err


def test_ratings_of_some_segments_pair_by_id(sh):
    rated = {"a": range(40), "b": range(47, 9, -1)}
    rows = [{"by": it, "id": row, "score": SCORES[it][row]} for it in "ab" for row in rated[it]]
    write("all.jsonl", map(json.dumps, rows))
    write("ref.jsonl", map(json.dumps, records(id=range(ROWS), ref=REFERENCES)))
    for name in "ab":
        write(f"out/{name}.jsonl", [json.dumps(row) for row in rows if row["by"] == name])
    for words in (
        "--scores human=all.jsonl --system by",
        "--scores 'human=out/{system}.jsonl'",
        "ref.jsonl -i out/a.txt out/b.txt --scores 'human=out/{system}.jsonl'",
    ):
        assert found(sh(f"compare {words} --key id -f json"), "human") == pytest.approx(
            {name: statistics.mean(SCORES[name][10:40]) for name in "ab"}
        )
    assert "--key" in sh("compare --scores human=all.jsonl --system by", code=1).err


@pytest.mark.parametrize("command", ["score", "compare"])
def test_scores_by_set_and_run(sh, command):
    for name, values in SCORES.items():
        for run, shift in ((1, 0), (2, 0.1)):
            write(f"{name}.{run}.de", [one + shift for one in values[:40]])
            write(f"{name}.{run}.fr", [one + shift for one in values[40:]])
    printed = json.loads(sh(f"{command} --scores 'comet={{system}}.{{run}}.{{set}}' -f json").out)
    mean = printed[-1] if command == "score" else printed["metrics"][0]["systems"][-1]
    halves = statistics.mean(SCORES["b"][:40]), statistics.mean(SCORES["b"][40:])
    assert [mean["score"], mean["sd"]] == pytest.approx([sum(halves) / 2 + 0.05, 0.1 / 2**0.5])


def test_one_systems_scores_by_set(sh):
    found = json.loads(sh("score --scores 'comet=comet/{set}.txt' -f json").out)
    assert {(row["system"], row["group"]): row["score"] for row in found} == pytest.approx(
        {
            ("comet", "a"): MEANS["a"],
            ("comet", "b"): MEANS["b"],
            ("comet", "(mean)"): statistics.mean(MEANS.values()),
        }
    )


def test_runs_in_tables_of_their_own_cannot_share_scores(sh):
    for run in (1, 2):
        write(f"out/a.{run}.jsonl", map(json.dumps, records(ref=REFERENCES, hyp=SYSTEMS["a"])))
    words = "score 'out/{system}.{run}.jsonl' --scores 'comet=comet/{system}.txt'"
    assert "needs {run}" in sh(words, code=1).err


def test_which_way_is_better_is_in_the_signature_and_reruns(sh):
    words = "compare --scores '{}=comet/{{system}}.txt'"
    assert sh(words.format("comet")).out.splitlines()[1].startswith("a ")
    assert sh(words.format("metricx")).out.splitlines()[1].startswith("b ")
    first = sh(words.format("cost:lower") + " --seed 3 --unit segment").out
    assert first.splitlines()[1].startswith("b ")
    assert sh(words.format("cost") + f" --signature '{first.splitlines()[-1]}'").out == first


@pytest.mark.parametrize(
    ("content", "flags", "parts"),
    [
        (SCORES["b"][1:], "", ["ref has 48 lines", "comet/b.txt has 47 lines"]),
        ([*SCORES["b"], 0.7], "", ["comet/b.txt has 49 lines"]),
        ([0.5, "0,5", *SCORES["b"][2:]], "", ["comet/b.txt, line 2", "'0,5'"]),
        (["inf"] * ROWS, "", ["comet/b.txt, line 1"]),
        (as_comet_prints("b")[:-9], "", ["comet/b.txt has 40 scores"]),
        (as_comet_prints("b") * 2, "", ["comet/b.txt is not one whole"]),
        ([as_comet_saves("b")[0][:-50]], "", ["comet/b.txt is not one whole"]),
        (None, "", ["comet/b.txt: no such file", "empty file"]),
        (SCORES["b"], "--scores 'x=none/{system}.txt'", ["none/a.txt"]),
        (
            SCORES["b"],
            "--scores x=comet/a.txt",
            ["comet/a.txt", "both a.txt and b.txt", "{system}"],
        ),
        (SCORES["b"], "--scores comet=comet/a.txt", ["comet twice"]),
        (SCORES["b"], "--scores 'comet/{system}'", ["name the metric"]),
        (SCORES["b"], "--scores 'bleu=comet/{system}'", ["Two metrics"]),
        (SCORES["b"], "-o comet/a.txt", ["one of the inputs"]),
    ],
)
@pytest.mark.parametrize("command", ["score", "compare"])
def test_errors_name_the_file(sh, command, content, flags, parts):
    write("comet/b.txt", content) if content else Path("comet/b.txt").unlink()
    error = sh(f"{command} {TEXT} --scores 'comet=comet/{{system}}.txt' {flags}", code=1).err
    assert [part for part in parts if part not in error] == [], error


def test_a_long_table_of_scores_alone_needs_ids_or_a_regular_order(sh):
    rows = [f"{name},{row},{SCORES[name][row]}" for name in SCORES for row in range(ROWS)]
    in_turns = sorted(rows, key=lambda row: int(row.split(",")[1]))
    words = "compare --scores long.csv:comet --system model --unit segment --trials 999 -f json"
    for ordered in (rows, in_turns):
        write("long.csv", ["model,seg,comet", *ordered])
        expected = sh(words)
        assert "paired in their order" in expected.err
        assert expected.out == sh(f"{words} --key seg").out
    write("long.csv", ["model,seg,comet", *random.Random(0).sample(rows, len(rows))])
    assert "--key" in sh(words, code=1).err
    for cure in ("--key seg", "--by-position"):
        printed = sh(f"{words} {cure}")
        assert (found(printed), printed.err) == (pytest.approx(MEANS), "")


def test_a_small_loss_is_not_shown_as_zero(sh):
    write("comet/b.txt", [score - 0.003 for score in SCORES["a"]])
    words = "compare --scores 'comet=comet/{system}.txt' --baseline a --fail-if-worse"
    assert "(-0.0030, p" in sh(words, code=3).err


def test_a_counted_metric_still_needs_references(sh):
    assert "references" in sh("score --scores 'comet=comet/{system}.txt' -m chrf", code=1).err


@pytest.mark.parametrize(
    "words",
    [
        f"{TEXT} --documents docs",
        f"{TEXT} --documents docs.tsv:2",
        f"{TEXT} --documents t.jsonl",
        "t.jsonl -i out/a.txt out/b.txt --documents doc_id",
        "ref.xml -i a.xml b.xml",
        "ref.xml -i out/a.txt out/b.txt",
        "ref -i a.xml b.xml",
    ],
)
def test_documents_are_resampled_and_scored_wherever_they_are_known(sh, words):
    write("docs.tsv", [f"news\t{one}" for one in DOCUMENTS])
    write("t.jsonl", map(json.dumps, records(doc_id=DOCUMENTS, ref=REFERENCES)))
    as_xml("ref", "ref", REFERENCES), [as_xml("hyp", *item) for item in SYSTEMS.items()]
    [bleu] = json.loads(sh(f"compare {words} -f json").out)["metrics"]
    [pair] = parbleu.compare(SYSTEMS, REFERENCES, documents=DOCUMENTS)["BLEU"].pairs
    assert (bleu["unit"], bleu["units"], bleu["pairs"][0]["low"]) == ("document", 12, pair.low)
    assert "of 48 segments" in sh(f"score {words} -ci --unit segment").out
    peer = [
        sacrebleu.corpus_bleu(joined(it), [joined(REFERENCES)]).score for it in SYSTEMS.values()
    ]
    for command in ("score", "compare", "score -ci"):
        printed = sh(f"{command} {words} --document-level -f json")
        assert list(found(printed, "BLEU").values()) == pytest.approx(peer)
        assert "|level:document|" in printed.out


def test_document_bleu_reruns_and_goes_by_document(sh):
    words = "score ref -i out/a.txt --documents docs"
    first = sh(f"{words} --document-level").out
    assert sh(f"{words} --signature '{first.split()[-1]}'").out == first != sh(words).out
    each = json.loads(sh(f"{words} --document-level -sl -f json").out)
    peer = sacrebleu.sentence_bleu(joined(SYSTEMS["a"])[1], [joined(REFERENCES)[1]])
    assert (len(each), each[1]["id"], each[1]["counts"]) == (12, "story 1", peer.counts)
    assert "|level:document|" in each[1]["signature"]
    assert "--documents" in sh("score ref -i out/a.txt --document-level", code=1).err
    write("docs", ["x", "", *DOCUMENTS[2:]])
    assert "docs, line 2" in sh(f"{words} --document-level", code=1).err
