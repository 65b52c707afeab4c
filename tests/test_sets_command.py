"""Many sets, systems and runs in one command: from patterns of paths, and from a long table."""

import csv
import json
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import sacrebleu
from studies import corpus
from support import REFERENCE, ROOT, A, Z, lines, peer_score, write

import parbleu

CHINESE = "今天下午我们去公园散步然后回家吃晚饭看书写字"
SETS = "'ref/{set}.txt' -i 'out/{system}/{set}.txt'"


def saved(path, texts):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return write(path, texts)


def in_chinese(texts):
    return ["".join(CHINESE[hash_of(word)] for word in text.split()) or "无" for text in texts]


def hash_of(word):
    return sum(word.encode()) % len(CHINESE)


def peer(name, outputs, *references):
    tokenizer = "zh" if name == "zh" else "13a"
    return sacrebleu.corpus_bleu(outputs, references, tokenize=tokenizer, force=True).score


@pytest.fixture
def sh(run):
    return lambda words, code=0: run(*shlex.split(words), code=code)


@pytest.fixture
def scores(sh):
    """By system and group."""

    def scores(words):
        rows = json.loads(sh(f"score {words} -f json").out)
        rows = rows if isinstance(rows, list) else [rows]
        return {(row["system"], row.get("group")): row["score"] for row in rows}

    return scores


@pytest.fixture
def study(run):
    """Each set's references and outputs, also on disk. The system tiny lacks zh."""
    sets = {}
    for seed, (name, size) in enumerate({"de": 60, "fr": 45, "zh": 50}.items()):
        systems, references = corpus(size, 0.1, 0.3, 0.4, seed=seed)
        outputs = dict(zip(["big", "small", "tiny"], systems.values(), strict=True))
        if name == "zh":
            outputs = {system: in_chinese(outputs[system]) for system in ("big", "small")}
            references = in_chinese(references)
        saved(f"ref/{name}.txt", references)
        for system, texts in outputs.items():
            saved(f"out/{system}/{name}.txt", texts)
        sets[name] = references, outputs
    return sets


@pytest.fixture
def expected(study):
    found = {
        (system, name): peer(name, texts, references)
        for name, (references, outputs) in study.items()
        for system, texts in outputs.items()
    }
    for system in ("big", "small"):
        found[system, "(mean)"] = statistics.mean(found[system, name] for name in study)
    return pytest.approx(found)


def long_rows(study):
    return [
        {"model": system, "lang": name, "id": row, "ref": references[row], "hyp": texts[row]}
        for name, (references, outputs) in study.items()
        for system, texts in outputs.items()
        for row in range(len(texts))
    ]


def as_table(path, rows, *columns):
    return saved(path, [json.dumps({key: row[key] for key in columns or row}) for row in rows])


def compared(printed):
    return {
        (system["system"], group["group"]): system["score"]
        for group in json.loads(printed.out)["groups"]
        for metric in group["metrics"]
        for system in metric["systems"]
    }


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_each_set_has_its_own_tokenizer_and_the_mean_needs_them_all(scores, expected, threads):
    assert scores(f"{SETS} -j {threads}") == expected


@pytest.mark.parametrize("command", ["compare", "score -ci", "score -pbs", "score -par"])
def test_the_tests_take_sets(sh, expected, command):
    assert compared(sh(f"{command} {SETS} -f json")) == expected


def test_the_command_compares_as_python_does(sh, study):
    by_system = {
        system: {name: outputs[system] for name, (_, outputs) in study.items() if system in outputs}
        for system in ("big", "small", "tiny")
    }
    documents = {
        name: [f"{name}{row // 3}" for row in range(len(study[name][0]))] for name in study
    }
    for name, ids in documents.items():
        saved(f"docs/{name}.txt", ids)
    with pytest.warns(parbleu.InputWarning):
        ours = parbleu.compare(by_system, {it: study[it][0] for it in study}, documents=documents)
    printed = sh(f"compare {SETS} --documents 'docs/{{set}}.txt' -f json")
    assert json.loads(printed.out) == ours.to_dict()
    assert ours["BLEU"].unit == "document"


@pytest.mark.parametrize("form", ["text", "markdown", "latex"])
@pytest.mark.parametrize("command", ["score", "compare"])
def test_a_system_that_lacks_a_set_has_a_blank(sh, expected, command, form):
    printed = sh(f"{command} {SETS} -f {form}")
    rows = {
        re.sub(r"^\| |^\{\}", "", line).split(" ")[0]: line
        for line in printed.out.splitlines()[:10][::-1]
    }
    for name in ("de", "fr", "zh", "(mean)"):
        shown = re.findall(r"(?<!± )(?<!pm\$ )\b\d+\.\d\d\b", rows[name])
        assert shown == [f"{it:.2f}" for (_, at), it in expected.expected.items() if at == name]
    assert printed.err.count("no mean for tiny") == 1


def test_numbers_alone_keep_their_places(sh, expected):
    places = [(it, at) for it in ("big", "small", "tiny") for at in ("de", "fr", "zh", "(mean)")]
    shown = [f"{expected.expected[at]:.2f}" if at in expected.expected else "" for at in places]
    assert sh(f"score {SETS} -b").out.splitlines() == shown
    assert [line.split(" ")[0] for line in sh(f"score {SETS} -b -ci").out.splitlines()] == shown


@pytest.mark.parametrize("command", ["score", "compare"])
def test_the_signature_below_the_table_reruns_every_set(sh, study, command):
    first = sh(f"{command} {SETS} -m bleu ter -lc").out
    again = " ".join(f"--signature '{line}'" for line in first.splitlines()[-2:])
    assert sh(f"{command} {SETS} {again}").out == first


@pytest.mark.parametrize(
    ("references", "outputs"),
    [
        ("{set}.ref", "{system}.{set}.hyp"),
        ("{set}/test.{set}.txt", "o/{set}-{system}"),
        ("gold.{set}.*", "{system}-{set}.txt"),
        ("r/{set}", "o[1]/{system}_{set}/hyp.?xt"),
        ("t/{set}/ref.txt", "t/{set}/{system}.txt"),
    ],
)
def test_names_with_the_separator_in_them(scores, references, outputs):
    expected = {}
    for size, name in enumerate(["de-en", "en", "x.y_z"], 4):
        systems, texts = corpus(size, 0.1, 0.2)
        saved(references.format(set=name).replace("*", "A.txt"), texts)
        for system, output in zip(["a.v1-b_c", "模型 2"], systems.values(), strict=True):
            saved(outputs.format(set=name, system=system).replace("?", "t"), output)
            expected[system, name] = peer(name, output, texts)
    found = scores(f"'{references}' -i '{outputs}'")
    assert {key: found[key] for key in found if key[1] != "(mean)"} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("outputs", "names"),
    [
        ("out/big/{set}.txt out/small/{set}.txt", ["big", "small"]),
        ("out/??n?/{set}.txt", ["tiny"]),
        ("out/*/{set}.txt", ["big", "small", "tiny"]),
        ("out/small/{set}.txt out/{system}/{set}.txt", ["small", "big", "tiny"]),
        ("out/big/{set}.txt", ["big"]),
    ],
)
def test_systems_without_a_placeholder_go_by_their_paths(scores, study, outputs, names):
    assert [it for it, at in scores(f"ref/{{set}}.txt -i {outputs}") if at == "de"] == names


def test_a_date_in_each_name_is_not_a_system(scores, study):
    for day, name in enumerate(study):
        rows = [row for row in long_rows(study) if (row["model"], row["lang"]) == ("big", name)]
        as_table(f"logs/samples_{name}_2025-01-{day}.jsonl", rows)
    found = scores("'logs/samples_{set}_2025*.jsonl'")
    assert list(found) == [("logs", name) for name in (*study, "(mean)")]


def test_partial_outputs_in_each_set(scores, study):
    rows = [row for row in long_rows(study) if row["model"] == "big"]
    for name in study:
        own = [row for row in rows if row["lang"] == name]
        (
            as_table(f"r/{name}.jsonl", own, "id", "ref"),
            as_table(f"h/{name}.jsonl", own[5:], "id", "hyp"),
        )
    references, outputs = study["fr"]
    found = scores("'r/{set}.jsonl' -i 'h/{set}.jsonl' --partial")
    assert found["h", "fr"] == pytest.approx(peer("fr", outputs["big"][5:], references[5:]))


def test_a_check_can_fail_in_one_set_of_many(sh):
    """The others make up for it in the mean."""
    systems, references = corpus(20, 0.2)
    for number in range(60):
        saved(f"ref/{number}.txt", references), saved(f"out/old/{number}.txt", systems["s0"])
        saved(f"out/new/{number}.txt", references if number else [A] * 20)
    words = f"compare {SETS} --baseline old --fail-if-worse --test bootstrap"
    assert "new is significantly worse than old in BLEU on 0 " in sh(words, code=3).err


def test_checkpoints_are_in_the_order_of_their_numbers(scores):
    for step in (1000, 200, 30):
        saved(f"step-{step}/hyp", [A])
    found = scores(f"{write('ref', [A])} -i '{{system}}/hyp'")
    assert list(found) == [(f"step-{step}", None) for step in (30, 200, 1000)]


def test_several_references_a_shared_one_and_a_choice_of_sets(sh, scores, study):
    references, outputs = study["de"]
    saved("ref/de.B.txt", outputs["small"])
    found = scores("'ref/{set}.txt' 'ref/{set}.B.txt' -i 'out/{system}/{set}.txt' --sets fr 'd*'")
    assert [name for system, name in found if system == "big"] == ["fr", "de", "(mean)"]
    assert found["big", "de"] == pytest.approx(
        peer("de", outputs["big"], references, outputs["small"])
    )
    shared = scores("ref/de.txt -i 'out/{set}/de.txt'")
    assert [shared["de.txt", it] for it in outputs] == pytest.approx(
        [peer("de", texts, references) for texts in outputs.values()]
    )
    assert "Left out de.B" in sh(f"score {SETS}").err


def test_labels_divide_each_set(sh, scores, study):
    for name, (references, _) in study.items():
        saved(f"domain/{name}", ["news" if row < 20 else "chat" for row in range(len(references))])
    words = f"{SETS} --by 'domain/{{set}}'"
    found, (references, outputs) = scores(words), study["zh"]
    assert found["big", "zh / chat"] == pytest.approx(
        peer("zh", outputs["big"][20:], references[20:])
    )
    assert len(found) == 7 + 7 + 4
    assert compared(sh(f"compare {words} -f json")) == found


@pytest.mark.parametrize(
    "words",
    [
        "'t/{system}/{set}.jsonl'",
        "'t/{system}/{set}.jsonl:ref' -i 't/{system}/{set}.jsonl:hyp'",
        "'t/{system}/{set}.jsonl' --key id",
        "'t/big/{set}.jsonl:ref' -i 't/{system}/{set}.jsonl:hyp' --key id",
        "long.jsonl --system model --by lang",
        "long.jsonl:ref -i long.jsonl:hyp --system model --by lang --key id",
        "gold.jsonl -i hyps.jsonl --system model --by lang --key id",
        "'long/{set}.jsonl' --system model",
    ],
)
def test_tables_in_any_order(sh, scores, study, expected, words):
    rows = long_rows(study)
    as_table("gold.jsonl", [row for row in rows if row["model"] == "big"], "lang", "id", "ref")
    random.Random(0).shuffle(rows)
    for name, (_, outputs) in study.items():
        own = [row for row in rows if row["lang"] == name]
        as_table(f"long/{name}.jsonl", own)
        for system in outputs:
            theirs = [row for row in own if row["model"] == system]
            as_table(f"t/{system}/{name}.jsonl", theirs, "id", "ref", "hyp")
    as_table("long.jsonl", rows), as_table("hyps.jsonl", rows, "model", "lang", "id", "hyp")
    assert scores(words) == expected
    printed = sh(f"compare {words} -f json")
    assert compared(printed) == expected
    assert printed.err.count("as the system") <= 1
    # Rows are paired: a sentence's references are its own in every system.
    for one in json.loads(sh(f"score {words} -sl --with-text -f json").out):
        references, outputs = study[one["group"]]
        assert outputs[one["system"]][references.index(*one["references"])] == one["hypothesis"]


def test_a_long_table_whose_systems_lack_rows(sh, scores, study):
    rows = [row for row in long_rows(study) if row["lang"] == "de"]
    as_table("long.jsonl", rows[:-1])
    references, outputs = study["de"]
    for key, what in (("", references[-1][:20]), ("--key id", "the id '59'")):
        words = f"long.jsonl --system model {key}"
        error = sh(f"score {words}", code=1).err
        assert all(part in error for part in ("tiny in long.jsonl lacks", what, "--partial"))
        assert list(scores(f"{words} --partial").values()) == pytest.approx(
            [peer("de", texts[:-1], references[:-1]) for texts in outputs.values()]
        )
    as_table("long.jsonl", [*rows[:-1], rows[-1] | {"ref": Z}])
    assert "different references" in sh("score long.jsonl --system model --key id", code=1).err
    as_table("long.jsonl", long_rows(study))
    assert "--by" in sh("score long.jsonl --system model --key id", code=1).err


@pytest.mark.parametrize("is_long", [False, True])
def test_training_runs(sh, is_long):
    systems, references = corpus(80, 0.1, 0.12, 0.15, 0.3, 0.33, 0.35)
    names = [(system, seed) for system in ("new-model", "old") for seed in (1, 2, 3)]
    outputs = dict(zip(names, systems.values(), strict=True))
    rows = []
    for (system, seed), texts in outputs.items():
        saved(f"out/{system}-{seed}", texts)
        pairs = zip(references, texts, strict=True)
        rows += [{"m": system, "seed": seed, "ref": ref, "hyp": hyp} for ref, hyp in pairs]
    words = f"{write('ref', references)} -i 'out/{{system}}-{{run}}'"
    words = f"{as_table('t.jsonl', rows)} --system m --run seed" if is_long else words
    each = [peer("de", outputs["old", seed], references) for seed in (1, 2, 3)]
    mean, sd = statistics.mean(each), statistics.stdev(each)
    _, old = json.loads(sh(f"score {words} -f json").out)
    assert [old["score"], old["sd"], *old["runs"].values()] == pytest.approx([mean, sd, *each])
    assert re.search(rf"old +{mean:.2f} +{sd:.2f}", sh(f"score {words}").out)
    named = {f"{system}/{seed}": texts for (system, seed), texts in outputs.items()}
    runs = {system: [f"{system}/{seed}" for seed in (1, 2, 3)] for system, _ in names}
    ours = parbleu.compare(named, references, runs=runs).to_dict()
    assert json.loads(sh(f"compare {words} -f json").out) == ours
    assert ours["test"] == "t"
    sh(f"compare {words} --baseline new-model --fail-if-worse", code=3)


def test_the_mean_of_sets_varies_between_runs(sh, study):
    words = "score 'ref/{set}.txt' -i 'out/{run}/{set}.txt' -f json"
    assert "no mean for out" in sh(words).err
    by_run = [
        statistics.mean(peer(it, study[it][1][run], study[it][0]) for it in ("de", "fr"))
        for run in ("big", "small", "tiny")
    ]
    mean = json.loads(sh(f"{words} --sets de fr").out)[-1]
    assert [mean["score"], mean["sd"]] == pytest.approx(
        [statistics.mean(by_run), statistics.stdev(by_run)]
    )


def test_each_segment_of_each_set(sh, study):
    rows = list(csv.DictReader(sh(f"score {SETS} -sl -f csv --with-text -w 6").out.splitlines()))
    assert [row["group"] for row in rows] == ["de"] * 60 + ["fr"] * 45 + ["zh"] * 50
    for row in rows[::7]:
        references, outputs = study[row["group"]]
        at, tokenizer = int(row["id"]) - 1, "zh" if row["group"] == "zh" else "13a"
        for system in ("big", "small", "tiny"):
            text = outputs[system][at] if system in outputs else ""
            score = sacrebleu.sentence_bleu(text, [references[at]], tokenize=tokenizer).score
            assert row[f"{system} BLEU"] == (f"{score:.6f}" if system in outputs else "")
            assert (row[system], row["reference"]) == (text, references[at])
    assert sh(f"score {SETS} -sl -b").out.splitlines()[-1].endswith("\t")


@pytest.mark.parametrize("command", ["score", "score -sl", "compare"])
def test_one_notice_for_each_cause(sh, study, command):
    for path in Path("out").glob("*/*"):
        write(path, [f"{text}</s>" for text in lines(path)])
    [notice] = [it for it in sh(f"{command} {SETS}").err.splitlines() if "control tokens" in it]
    assert "big (de)" in notice
    assert notice.endswith("Likewise in the sets fr, zh.")


@pytest.mark.parametrize(
    ("words", "parts"),
    [
        (
            "'ref/{set}.txt' -i 'none/{system}/{set}.txt'",
            ["No file matches none/{system}/{set}.txt"],
        ),
        ("'ref/{set}.txt' -i 'out/{model}/{set}.txt'", ["{model} is not a placeholder"]),
        ("'none/{set}.txt' -i 'out/{system}/{set}.txt'", ["No file matches none/{set}.txt"]),
        ("'ref/{set}.txt' -i 'odd/{set}.txt'", ["odd/it.txt has no reference", "ref/it.txt"]),
        (
            "'ref/{set}.txt' -i 'odd/{set}.txt' --sets de",
            ["ref/de.txt has 60", "odd/de.txt has 1 "],
        ),
        ("'ref/{set}.txt' -i out/big/de.txt", ["ref/{set}.txt has {set}", "out/big/de.txt"]),
        ("'ref/{set}.txt' -i 'out/big/{set}.txt' odd/de.txt", ["odd/de.txt has no {set}"]),
        ("ref/de.txt -i 'out/{system}/*.txt'", ["out/big/de.txt and out/big/fr.txt"]),
        ("ref/de.txt -i 'ref/de.txt:{system}'", ["must be in the path"]),
        (f"{SETS} --sets it", ["--sets it", "de, fr, zh"]),
        (f"{SETS} --document-level --documents 'docs/{{set}}.txt'", ["docs/de.txt"]),
        (f"{SETS} -l '{{set}}'", ["Leave out -l"]),
        (f"{SETS} -o out/big/fr.txt", ["one of the inputs"]),
        (f"{SETS} --cluster local", ["does not go with"]),
        ("- -i 'out/{system}/{set}.txt'", ["pipe"]),
        ("ref/de.txt -i odd/de.txt --system model", ["--system model"]),
        ("ref/de.txt -i odd/de.txt --run seed", ["--system COLUMN"]),
    ],
)
def test_errors_name_the_file(sh, study, words, parts):
    saved("odd/it.txt", [A]), saved("odd/de.txt", [A])
    error = sh(f"score {words}", code=1).err.splitlines()[-1]
    assert [part for part in parts if part not in error] == [], error


@pytest.mark.parametrize("baseline", ["out/small/de.txt", "./out/small/{set}.txt", "out/small"])
def test_a_baseline_goes_by_its_path_under_a_pattern(sh, study, baseline):
    printed = sh(f"compare {SETS} --baseline '{baseline}' -f json")
    assert json.loads(printed.out)["baseline"] == "small"
    assert "one of big, small" in sh(f"compare {SETS} --baseline 'out/*/de.txt'", code=1).err


@pytest.mark.parametrize("folder", ["./flat", "out/../flat", "{here}/flat", "link"])
def test_the_references_are_no_system_however_their_path_is_written(scores, study, folder):
    references, outputs = study["de"]
    saved("flat/ref.de", references), saved("flat/big.de", outputs["big"])
    if folder == "link":
        os.symlink("flat", "link")
    words = (
        f"'{folder.format(here=Path.cwd().as_posix())}/ref.{{set}}' -i 'flat/{{system}}.{{set}}'"
    )
    assert {system for system, _ in scores(words)} == {"big"}


@pytest.mark.parametrize(
    "words",
    [
        "'v [1]/de.ref' -i 'v [1]/*.out'",
        "'v [1]/{set}.ref' -i 'v [1]/{set}.out' --by 'v [1]/{set}.d*'",
    ],
)
def test_brackets_in_a_name_beside_a_star(scores, study, words):
    references, outputs = study["de"]
    saved("v [1]/de.ref", references), saved("v [1]/de.out", outputs["big"])
    saved("v [1]/de.domains", ["news"] * len(references))
    assert next(iter(scores(words).values())) == pytest.approx(
        peer("de", outputs["big"], references)
    )


@pytest.mark.parametrize(
    "spec", ["\0/*", "\ud800/*", "*/" * 2000], ids=["NUL", "surrogate", "deep"]
)
def test_a_pattern_that_no_path_can_fit_matches_nothing(run, spec):
    with pytest.raises(parbleu.InputError, match="No file matches"):
        parbleu.read(spec)


def test_many_stars_take_no_exponential_time(scores):
    saved("ref/de", [A]), saved(f"out/big{'a' * 50}-de", [A])
    found = scores(f"'ref/{{set}}' -i 'out/{{system}}{'*a' * 50}*-{{set}}'")
    assert found["big", "de"] == pytest.approx(100)


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_system_that_is_alone_in_a_set_has_no_rank_there(sh, study, form):
    os.remove("out/small/zh.txt")
    rows = sh(f"compare {SETS} -f {form}").out.replace("|", "").splitlines()
    cells = {row.split()[0]: row for row in rows if "±" in row}
    ranked = {name for name, row in cells.items() if re.search(r"\(\d", row)}
    assert (set(cells), ranked) == ({"de", "fr", "zh", "(mean)"}, {"de", "fr"})


def test_the_parts_of_a_set_stay_together(scores, study):
    rows = [row | {"part": row["id"] % 3} for row in long_rows(study)]
    as_table("long.jsonl", sorted(rows, key=lambda row: row["id"]))
    groups = [it for system, it in scores("long.jsonl --system model --by lang --by part")]
    expected = [f"{name} / {part}" for name in study for part in range(3)]
    assert list(dict.fromkeys(groups)) == [*expected, "(mean)"]


def test_a_table_of_documents_counts_documents(sh, study):
    saved("docs", [f"story {row // 10}" for row in range(60)])
    printed = sh(f"score {SETS} --sets de --documents docs --document-level").out
    assert re.search(r"^documents +6$", printed, re.M)


def test_latex_says_what_chinese_needs(sh, study):
    assert "xeCJK" not in sh(f"score {SETS} -f latex").out
    os.rename("out/big", "out/大模型")
    assert "xeCJK" in sh(f"score {SETS} -f latex").out


def test_all_of_wmt22_is_one_command(sh, data):
    # chrF takes the first of equally good references, and the organisers listed the last first.
    references = " ".join(f"'{data}/wmt22/{{set}}/ref.{name}.*'" for name in "CBA")
    words = f"{references} -i '{data}/wmt22/{{set}}/systems/{{system}}.txt'"
    found = {
        (row["group"], row["system"], row["name"][:4].lower()): row["score"]
        for row in json.loads(sh(f"score {words} -m bleu chrf -f json").out)
    }
    published = {}
    for path in data.glob("wmt22/*/published-scores.tsv"):
        # Where there is one reference, there is no score for all of them.
        rows = sorted(csv.DictReader(lines(path), delimiter="\t"), key=lambda it: it["metric"])
        published |= {(it["pair"], it["system"], it["metric"][:4]): it["score"] for it in rows}
    assert len(found) == 96
    assert found == pytest.approx({key: float(published[key]) for key in found}, abs=0.002)
    for command in ("score", "compare"):
        table = sh(f"{command} {words}").out.partition("\nIntervals")[0].partition("nrefs")[0]
        assert max(map(len, table.splitlines())) <= 100


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
@pytest.mark.parametrize(("sets", "systems"), [(200, 3), (200, 1), (22, 24), (50, 9)])
def test_large_tables_fit_a_page(sh, sets, systems):
    outputs, references = corpus(8, *(0.1 + n / 50 for n in range(systems)))
    for number in range(sets):
        saved(f"ref/l{number}_Latn.txt", references)
        for name, texts in outputs.items():
            saved(f"out/system_{name}/l{number}_Latn.txt", texts)
    commands = "score", "compare --trials 200 --resamples 100"
    tables = [sh(f"{command} {SETS} -f latex").out for command in commands]
    assert all(f"l{sets - 1}\\_Latn" in table for table in tables)
    preamble = r"\documentclass[10pt]{article}\usepackage{booktabs,longtable}\textwidth=16cm"
    write("paper.tex", [preamble, r"\parindent=0pt\begin{document}", *tables, r"\end{document}"])
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, capture_output=True, errors="replace")
    assert (done.returncode, "Overfull" in done.stdout) == (0, False), done.stdout[-2000:]


@pytest.mark.skipif(not find_spec("mweralign"), reason="mweralign is not installed")
def test_the_manuals_recipe_for_speech(run):
    manual = (ROOT / "docs" / "comparing.md").read_text(encoding="utf-8")
    [recipe] = re.findall(r"```sh\n(mweralign .*?)```", manual, re.S)
    shutil.copytree(ROOT / "examples", "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        recipe,
        shell=True,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        check=True,
    )
    aligned, spoken = lines(Path("aligned.txt")), lines(Path("examples/speech.txt"))
    assert len(spoken) != len(aligned) == len(lines(REFERENCE))
    assert " ".join(aligned).split() == " ".join(spoken).split()
    assert f"BLEU = {peer('en', aligned, lines(REFERENCE)):.2f} " in done.stdout
    # It is the fluent system's text, so a good alignment loses next to nothing.
    assert peer("en", aligned, lines(REFERENCE)) == pytest.approx(peer_score(), abs=1)
