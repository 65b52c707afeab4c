"""The command as users run it. Reading each format has its own tests, in readers/."""

import csv
import gzip
import io
import json
import os
import subprocess
import sys

import pytest
import sacrebleu
from support import FLUENT, REFERENCE, SYSTEMS, A, X, Z, lines, peer_score, write

from parbleu.cli import _parse
from parbleu.cli.requests import metrics_of

PROGRAM = [sys.executable, "-m", "parbleu"]


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-lc -tok intl -s floor -sv 0.5",
        "-l de-zh",
        "-m chrf -cc 4 -cw 2 --chrf-beta 3 --chrf-whitespace --chrf-lowercase --chrf-eps-smoothing",
        "-m ter --ter-case-sensitive --ter-no-punct --ter-normalized",
        "-m bleu chrf ter",
        "-sl",
    ],
)
def test_sacrebleus_flags_give_its_numbers(run, flags):
    words = [REFERENCE, SYSTEMS[1], "-i", FLUENT, "-b", "-w", "6", *flags.split()]
    peer = [sys.executable, "-m", "sacrebleu", "-f", "text", *words]
    assert (
        run("score", *words).out
        == subprocess.run(peer, capture_output=True, text=True, check=True).stdout
    )


def test_sacrebleus_convention_keeps_its_order_of_metrics(run):
    words = [REFERENCE, "-i", FLUENT, "-b", "-w", "6", "-m", "ter", "chrf", "bleu"]
    peer = [sys.executable, "-m", "sacrebleu", "-f", "text", *words]
    expected = subprocess.run(peer, capture_output=True, text=True, check=True).stdout.split()
    assert run("score", *words, "--convention", "sacrebleu").out.split() == expected
    assert run("score", *words).out.split() == expected[::-1]


def test_numpy_and_arrow_keep_to_the_threads_asked_for():
    code = (
        "import sys; from parbleu.cli import main; main(sys.argv[1:]);"
        "import pyarrow, threadpoolctl as pools;"
        "print(pyarrow.cpu_count(), *[one['num_threads'] for one in pools.threadpool_info()])"
    )
    words = ["score", REFERENCE, "-i", FLUENT, "-ci", "-j", "1"]
    done = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)
    assert set(done.stdout.splitlines()[-1].split()) == {"1"}


def test_json_is_one_object_or_a_list(run):
    one = json.loads(run("score", REFERENCE, "-i", FLUENT, "-f", "json").out)
    assert one["score"] == pytest.approx(peer_score(), abs=1e-12)
    assert one.keys() >= {
        "precisions",
        "cumulative",
        "counts",
        "totals",
        "sys_len",
        "ref_len",
        "bp",
        "signature",
    }
    several = json.loads(run("score", REFERENCE, "-i", *SYSTEMS, "-f", "json").out)
    assert {row["system"]: row["score"] for row in several} == {
        path.name: pytest.approx(peer_score(path)) for path in SYSTEMS
    }
    each = json.loads(run("score", REFERENCE, "-i", FLUENT, "-f", "json", "-sl").out)
    assert [row["id"] for row in each] == list(range(1, 25))
    assert (
        each[3]["counts"] == sacrebleu.sentence_bleu(lines(FLUENT)[3], [lines(REFERENCE)[3]]).counts
    )


def test_a_gzip_file_and_a_pipe_in_an_ascii_locale(tmp_path):
    (tmp_path / "é.txt.gz").write_bytes(gzip.compress("\ufeffça va très bien\r\n".encode()))
    plain = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    words = [*PROGRAM, "score", tmp_path / "é.txt.gz", "-b"]
    done = subprocess.run(
        words, input="ça\tva très bien".encode(), env=plain, capture_output=True, check=True
    )
    assert (done.stdout, done.stderr) == (b"100.00\n", b"")


def test_many_batches_on_any_number_of_threads(run):
    files = write("ref", lines(REFERENCE) * 700), "-i", write("hyp", lines(FLUENT) * 700)
    printed = {run("score", *files, "-b", "-w", "9", "-j", threads).out for threads in (1, 2, 5)}
    assert printed == {f"{peer_score():.9f}\n"}


def test_groups_in_several_scripts_also_have_a_pooled_score(run):
    records = [
        ("en", "the red boat left the dock", A),
        ("zh", "今天下午我们去学校散步。", "今天下午我们去公园散步。"),
    ]
    table = write(
        "t.jsonl",
        [json.dumps(dict(zip(("lang", "hyp", "ref"), row, strict=True))) for row in records],
    )
    words = "score", f"{table}:ref", "-i", f"{table}:hyp", "--by", "lang", "-f", "csv"
    assert [row[1:4] for row in csv.reader(io.StringIO(run(*words).out))][1:] == [
        ["en", "1", "75.98"],
        ["zh", "1", "63.40"],
        ["(mean)", "2", "69.69"],
        ["(all)", "2", f"{100 * (15 / 18 * 12 / 16 * 9 / 14 * 6 / 12) ** 0.25:.2f}"],
    ]
    assert run(*words, "-sl").out.split()[1:] == ["1,en,75.98", "2,zh,63.40"]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("text", r"=a|b_&<i>\x1b[2J"),
        ("csv", r"'=a|b_&<i>\x1b[2J"),
        ("markdown", r"=a\|b\_\&\<i\>\\x1b\[2J"),
        ("latex", r"=a\textbar{}b\_\&\textless{}i\textgreater{}\textbackslash{}x1b{[}2J"),
    ],
)
def test_labels_stay_text(run, form, expected):
    labels = write("labels", ["=a|b_&<i>\x1b[2J"] * 24)
    assert expected in run("score", REFERENCE, "-i", FLUENT, "--by", labels, "-f", form).out


def test_an_output_file_is_whole_or_untouched(run, tmp_path):
    reference, short = write("ref", [A] * 9000), write("short", [A] * 8000)
    write("out", ["earlier"])
    assert (
        "9,000 lines but short has 8,000"
        in run("score", reference, "-i", short, "-sl", "-o", "out", code=1).err
    )
    assert lines(tmp_path / "out") == ["earlier"]
    assert (
        "one of the inputs" in run("score", reference, "-i", reference, "-o", reference, code=1).err
    )
    run("score", reference, "-i", reference, "-b", "-o", "out")
    assert lines(tmp_path / "out") == ["100.00"]
    assert sorted(os.listdir()) == ["out", "ref", "short"]


def test_the_figures_of_public_files_as_they_are(run, data):
    e2e = {
        "tgen": 65.93,
        "slug": 66.19,
        "chen": 58.59,
        "tuda": 56.57,
        "sheff2": 54.36,
        "forge3": 45.99,
    }
    outputs = [f"{data}/e2e/systems/{name}.tsv:output" for name in e2e]
    words = "score", f"{data}/e2e/testset_w_refs.csv:ref", "--key", "mr", "-lc", "-b"
    assert list(map(float, run(*words, "-i", *outputs).out.split())) == list(e2e.values())
    assert run(*words, "-i", outputs[0], "-m", "nist", "-w", "4").out == "8.6094\n"
    xml = data / "xml" / "wmttest2022.liv-en.all.xml"
    assert sorted(run("score", xml, "-i", xml, "-b", "-w", "4").out.split()) == [
        "13.0321", "23.3414", "23.4251", "29.8940", "30.4067"
    ]  # fmt: skip
    stem = f"{data}/sgml/newstest2015-100sents-enru-"
    words = (
        "score",
        f"{stem}ref.ru.sgm",
        "-i",
        f"{stem}google.ru.sgm",
        "-b",
        "--convention",
        "mteval-v13a",
    )
    assert (run(*words).out, run(*words, "-m", "nist", "-w", "4").out) == ("23.18\n", "5.0564\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("score", "Name the references"),
        ("score nothing -i {0}", "no such file"),
        ("score {0} -i {0} -tok spacy", "Unknown tokenizer"),
        ("score {0} -i {0} -e idna", "unknown encoding"),
        ("score *.txt -i {0}", "No file matches"),
        ("compare {0} -i {0} --html out -o ./out", "same file"),
        ("score {0} -i {0} -m nist -sl", "whole corpus"),
        ("score {0} -i {0} --paired-bs", "two systems"),
        ("score {0} -i {0} --signature tok:13a|odd:1", "odd"),
        ("score {0} -i {0} -o no/folder", "Cannot write no/folder"),
        ("score {0} -i {0} --subset news", "go with -t"),
        ("compare {0} -i {0} --source {0}", "--html"),
        ("rerank {0} -n 5", "24"),
    ],
)
def test_errors_are_one_line(run, words, message):
    [line] = run(*(word.format(REFERENCE) for word in words.split()), code=1).err.splitlines()
    assert line.startswith("parbleu: error: ")
    assert message in line


@pytest.mark.parametrize(
    "command", ["", "score", "compare", "explain", "conventions", "rerank", "self-bleu"]
)
def test_help_has_an_example(run, command):
    assert f"\n  parbleu {command}" in run(*command.split(), "--help").out.partition("\nexample")[2]


@pytest.mark.parametrize("command", ["score", "compare"])
def test_help_opens_with_ten_flags(run, command):
    opening, *groups = run(command, "--help").out.partition("\noptions:\n")[2].split("\n\n")
    flags = [line.split()[0].rstrip(",") for line in opening.splitlines() if line.startswith("  -")]
    assert (flags[:2], len(flags[1:])) == (["-h", "-i"], 10)
    assert all(group.splitlines()[0].endswith(":") for group in groups)


def test_metrics_by_the_names_of_their_variants(run):
    texts = lines(FLUENT), [lines(REFERENCE)]
    peers = sacrebleu.BLEU(max_ngram_order=2), sacrebleu.CHRF(word_order=2)
    printed = run("score", REFERENCE, "-i", FLUENT, "-m", "bleu-2", "chrF++", "-b").out
    assert printed.split() == [f"{peer.corpus_score(*texts).score:.2f}" for peer in peers]
    assert "choose from" in run("compare", REFERENCE, "-m", "nist", code=2).err


def test_self_bleu_counts_a_files_rows_from_one(run):
    assert "such as row 2:" in run("self-bleu", write("texts", [A, f"{A}</s>", A])).err


def test_rerank_and_self_bleu(run):
    nbest = write(
        "nbest", [f"{n} ||| {text} ||| 0 ||| 0" for n, text in [(0, X), (0, A), (0, A), (1, Z)]]
    )
    assert run("rerank", nbest).out == f"{A}\n{Z}\n"
    assert run("self-bleu", write("texts", [A, A, X, Z]), "-b").out == "50.00\n"


def test_the_plain_command_imports_nothing_heavy():
    code = "import sys; from parbleu.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    words = [
        sys.executable,
        "-c",
        code,
        "score",
        REFERENCE,
        "-i",
        FLUENT,
        "-m",
        "bleu",
        "chrf",
        "ter",
    ]
    loaded = subprocess.run(words, capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "rich", "regex", "jinja2", "lxml", "logging"} & set(loaded)
    assert "dataclasses" not in loaded or sys.version_info >= (3, 14)  # there, argparse loads it
    assert not {"parbleu.analysis", "parbleu.readers.patterns", "glob", "json"} & set(loaded)


@pytest.mark.parametrize("metric", ["bleu", "chrf", "ter"])
def test_the_signature_below_a_table_reruns(run, metric):
    words = "score", REFERENCE, "-i", *SYSTEMS
    first = run(*words, "-m", metric, "-lc", "-cw", "2", "--ter-no-punct").out
    assert run(*words, "--signature", first.splitlines()[-1]).out == first


def test_numbers_alone_keep_a_line_for_each_system(run):
    words = "score", write("ref", [A]), "-i", "ref", write("hyp", [X])
    assert run(*words, "-m", "bleu", "-m", "ter", "-b").out == "100.00\t0.00\n0.00\t100.00\n"


def test_a_bad_flag_is_one_line(run):
    [line] = run("score", REFERENCE, "--max-order", "99", code=2).err.splitlines()
    assert "from 1 to 32" in line


@pytest.mark.parametrize("flag", ["-m chrf --no-lowercase", "--ter-beam", "--no-ter-beam"])
def test_an_idle_flag_is_named_as_it_was_typed(run, flag):
    notice = run("score", REFERENCE, "-i", FLUENT, *flag.split()).err
    assert f"notice: {flag.split()[-1]} has no effect" in notice


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-m chrf++ ter bleu-2",
        "--weights 0,1 -s floor",
        "--ref-length average --no-effective-order -s exp-length",
        "-m bleu chrf --aggregate mean",
        *(f"--convention {name}" for name in ("nltk", "coco", "codexglue", "mteval-v13a")),
        "--convention nltk -s exp-length",
    ],
)
@pytest.mark.filterwarnings("ignore::parbleu.InputWarning")
def test_each_segments_json_is_its_results(run, flags):
    outputs = [*lines(FLUENT), "", "boat", "the red", "今天下午我们去学校散步。"]
    references = [*lines(REFERENCE), A, A, A, "今天下午我们去公园散步。"]
    others = [" ".join(text.split()[:-1]) if row % 2 else "" for row, text in enumerate(references)]
    words = "score", write("a", references), write("b", others), "-i", write("hyp", outputs)
    words = (*words, *flags.split(), "-sl", "-f", "json")
    expected = [
        {"id": row, "system": "hyp", **metric.sentence(text, list(theirs)).to_dict()}
        for row, (text, *theirs) in enumerate(zip(outputs, references, others, strict=True), 1)
        for metric in metrics_of(_parse(words), print)
    ]
    assert json.loads(run(*words).out) == expected


def test_the_plain_command_compiles_no_annotation():
    """A NamedTuple compiles each one that is a string, which adds up to a twentieth of the run."""
    code = (
        "import sys, typing; typing.ForwardRef.__init__ = None;"
        "from parbleu.cli import main; sys.exit(main(sys.argv[1:]))"
    )
    words = [sys.executable, "-c", code, "score", REFERENCE, "-i", FLUENT]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
