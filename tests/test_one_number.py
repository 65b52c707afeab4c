"""The same text gives the same counts and notices by every interface, in any order."""

import io
import json
import random
import sys
import warnings
from itertools import pairwise

import pytest
import sacrebleu
from support import A, Z, write

import parbleu
from parbleu import BLEU, CHRF, TER, InputError, InputWarning, RunningTotal
from parbleu.cli import main
from parbleu.integrations import Reward
from parbleu.integrations.dask import corpus_score, score_column

ENGLISH = "the red boat left the dock in 2020.", "the red boat left the port in 2020."
CHINESE = "今天下午我们去学校散步。", "今天下午我们去公园散步。"
JAPANESE = "私は毎朝駅まで歩きます。", "私は毎晩駅まで歩きます。"
WORDS = {
    "spaced": ["the", "red", "boat", "it's", "1.5", "2020.", "a—b", "café", "&amp;", "left"],
    "chinese": [*"今天下午我们去学校散步。", " OK "],
    "japanese": [*"私は毎朝まできます。", " OK "],
    "thai": [*"วนนอากาศดมาก", " "],
    "numbers": ["2020.", " ", "1,5", "…"],
}
MIXTURES = [
    {"spaced": 60, "chinese": 20, "japanese": 10, "thai": 5, "numbers": 5},
    {"spaced": 5, "chinese": 90, "japanese": 3, "numbers": 2},
    {"spaced": 5, "chinese": 5, "japanese": 88, "numbers": 2},
    {"spaced": 10, "chinese": 90},  # on the edge, so that parts disagree with the whole
    {"spaced": 999, "thai": 1},
]


def random_rows(rng, mixture, size):
    """A hypothesis and two references, the second of them often blank."""

    def text(script, least):
        words = rng.choices(WORDS[script], k=rng.randint(least, 14))
        return (" " if script == "spaced" else "").join(words).strip()

    scripts = rng.choices(list(mixture), list(mixture.values()), k=size)
    return [(text(one, 0), text(one, 3), text(one, 3) * rng.randint(0, 1)) for one in scripts]


def sides(rows):
    return [row[0] for row in rows], [row[1:] for row in rows]


def parts(rng, rows):
    edges = [0, *sorted(rng.choices(range(len(rows)), k=6)), len(rows)]
    return [sides(rows[start:stop]) for start, stop in pairwise(edges)]


def frame_of(rows):
    import dask.dataframe

    columns = dict(zip(("hyp", "ref", "other"), zip(*rows, strict=True), strict=True))
    return dask.dataframe.from_dict(columns, npartitions=5)


def with_notices(call):
    """Other warnings are left out, since the garbage of an earlier test can give one."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = call()
    return result, sorted(str(one.message) for one in caught if one.category is InputWarning)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(rows, *flags, piped=False):
        names = ("hyp", "ref", "other")[: len(rows[0])]
        for name, texts in zip(names, zip(*rows, strict=True), strict=True):
            (tmp_path / name).write_text("\n".join(texts) + "\n", encoding="utf-8")
        piped_text = io.BytesIO((tmp_path / "hyp").read_bytes())
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped_text))
        assert main(["score", *names[1:], "-i", "-" if piped else "hyp", *flags]) == 0
        return capsys.readouterr()

    return command


@pytest.mark.parametrize("seed", range(len(MIXTURES)))
@pytest.mark.parametrize("kind", [BLEU, CHRF, TER])
def test_every_interface_gives_the_same_counts(kind, seed, command):
    rng = random.Random(seed)
    rows = random_rows(rng, MIXTURES[seed], 4500)
    metric, flags = kind(), ["-m", kind.__name__, "-f", "json"]
    expected = metric.corpus(*sides(rows)).to_dict()

    def shuffled():
        return rng.sample(rows, len(rows))

    def totalled():
        totals = [RunningTotal(metric), RunningTotal(metric)]
        for part in parts(rng, shuffled()):
            rng.choice(totals).update(*part)
        return totals[0].merge(totals[1]).compute()

    labels = rng.choices("abc", k=len(rows))
    results = {
        "one thread": kind(threads=1).corpus(*sides(shuffled())),
        "five threads": kind(threads=5).corpus(*sides(sorted(rows))),
        "stats": metric.score(sum(metric.stats(*part) for part in parts(rng, sorted(rows)))),
        "running total": totalled(),
        "groups": parbleu.score_groups(metric, *sides(shuffled()), labels).overall,
        "compare": parbleu.compare({"a": sides(rows)[0]}, sides(rows)[1], metric, resamples=1)[
            metric.name
        ]
        .systems["a"]
        .result,
        "dask": corpus_score(frame_of(sorted(rows)), "hyp", ["ref", "other"], metric),
    }
    found = {name: result.to_dict() for name, result in results.items()}
    for name, printed in {
        "files": command(sorted(rows), *flags, "-j", "3"),
        "files, backwards": command(sorted(rows, reverse=True), *flags, "-j", "1"),
        "pipe": command(shuffled(), *flags, piped=True),
    }.items():
        found[name] = {key: json.loads(printed.out)[key] for key in expected}
    assert found == dict.fromkeys(found, expected)


@pytest.mark.parametrize("seed", range(len(MIXTURES)))
def test_every_interface_gives_the_same_segment_scores(seed, command):
    rng = random.Random(seed)
    rows = random_rows(rng, MIXTURES[seed], 4500)
    for order, piped in ((rows, True), (sorted(rows), False)):
        expected = BLEU().sentences(*sides(order)).tolist()
        printed = command(order, "-sl", "-b", "-w", "15", piped=piped).out
        assert list(map(float, printed.split())) == pytest.approx(expected, abs=1e-13)
        assert score_column(frame_of(order), "hyp", ["ref", "other"]).compute().tolist() == expected


def peer_counts(*groups):
    """Each group is a pair, how often it comes, and the tokenizer that should cut it."""
    scores = [
        sacrebleu.corpus_bleu([pair[0]] * times, [[pair[1]] * times], tokenize=name)
        for pair, times, name in groups
    ]
    return [
        sum(one) for one in zip(*(score.counts + score.totals for score in scores), strict=True)
    ]


@pytest.mark.parametrize(
    ("groups", "signed"),
    [
        ([(ENGLISH, 10, "13a"), (CHINESE, 1, "zh")], "mixed[13a,zh]"),
        ([(ENGLISH, 5, "13a"), (JAPANESE, 5, "char")], "mixed[13a,char]"),
        ([(ENGLISH, 11, "13a"), (CHINESE, 89, "zh")], "mixed[13a,zh]"),
        ([(ENGLISH, 10, "zh"), (CHINESE, 90, "zh")], "zh"),
        ([(ENGLISH, 5, "zh"), (CHINESE, 90, "zh"), (JAPANESE, 5, "char")], "mixed[zh,char]"),
        ([(ENGLISH, 5, "char"), (CHINESE, 5, "char"), (JAPANESE, 90, "char")], "char"),
    ],
)
def test_each_row_is_cut_by_its_script_unless_nine_in_ten_are_unspaced(groups, signed):
    rows = [pair for pair, times, _ in groups for _ in range(times)]
    result = parbleu.corpus_bleu(*sides(rows))
    assert result.counts + result.totals == peer_counts(*groups)
    assert f"|tok:{signed}|" in result.signature
    assert BLEU.from_signature(result.signature).corpus(*sides(rows)) == result
    ter = TER().corpus(*sides(rows))
    assert TER.from_signature(ter.signature).corpus(*sides(rows)) == ter


def test_a_reward_goes_by_its_own_row_and_a_segment_score_by_its_corpus():
    rows = [ENGLISH] + [JAPANESE] * 20
    alone, as_characters = (
        sacrebleu.sentence_bleu(ENGLISH[0], [ENGLISH[1]], tokenize=name).score
        for name in ("13a", "char")
    )
    hypotheses, references = sides(rows)
    assert Reward()(hypotheses, reference=references)[0] == pytest.approx(alone / 100)
    assert BLEU().sentences(hypotheses, references)[0] == pytest.approx(as_characters)


def test_one_chinese_row_among_english_scores_as_it_does_alone(command):
    assert command([ENGLISH] * 10 + [CHINESE], "-sl", "-b").out.split()[-1] == "63.40"


@pytest.mark.parametrize(("opening", "name"), [(1000, "char"), (1001, "13a")])
def test_only_a_stream_that_opens_with_over_1000_spaced_rows_may_differ(opening, name, command):
    rows = [ENGLISH] * opening + [JAPANESE] * 12_000
    total = RunningTotal()
    for start in range(0, len(rows), 300):
        total.update(*sides(rows[start : start + 300]))
    result, notices = with_notices(total.compute)
    piped = command(rows, "-f", "json", piped=True)
    expected = peer_counts((ENGLISH, opening, name), (JAPANESE, 12_000, "char"))
    assert result.counts == json.loads(piped.out)["counts"] == expected[:4]
    assert bool(notices) == ("could not be read again" in piped.err) == (opening > 1000)
    from_files = json.loads(command(rows, "-f", "json").out)["counts"]
    assert from_files == peer_counts((ENGLISH, opening, "char"), (JAPANESE, 12_000, "char"))[:4]


@pytest.mark.parametrize(("pair", "name"), [("en-zh", "zh"), ("en-ja", "char")])
def test_all_domains_together_are_the_corpus(data, capsys, pair, name):
    folder = data / "wmt24" / pair
    files = [str(folder / "ref.A.txt"), "-i", str(min((folder / "systems").iterdir())), "-b", "-q"]
    assert main(["score", *files, "--by", f"{folder}/documents.tsv:1", "-w", "8"]) == 0
    overall = capsys.readouterr().out.split()[-1]
    assert main(["score", *files, "-tok", name, "--convention", "sacrebleu", "-w", "8"]) == 0
    assert float(overall) == pytest.approx(float(capsys.readouterr().out), abs=0.01)  # NFC aside


def test_two_languages_can_be_compared_and_reported(command, tmp_path):
    command([ENGLISH] * 30 + [JAPANESE] * 30)
    (tmp_path / "labels").write_text("en\n" * 30 + "ja\n" * 30)
    words = "compare ref -i hyp ref -m bleu ter --by labels --html report.html -q"
    assert main(words.split()) == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (
        f">{sacrebleu.sentence_bleu(JAPANESE[0], [JAPANESE[1]], tokenize='char').score:.1f}<"
        in page
    )


def test_every_interface_gives_the_same_notices(command):
    rows = (
        [(A, A)] * 3000 + [("", Z)] * 40 + [("cafe\u0301 noir", "café noir")] * 7 + [(Z, Z)] * 3000
    )
    metric = BLEU()

    def totalled():
        total = RunningTotal()
        for part in parts(random.Random(0), rows):
            total.update(*part)
        total.compute(), total.compute()

    _, expected = with_notices(lambda: metric.corpus(*sides(rows)))
    assert "no output in 40 of 6,047 segments (0.661%), such as row 3000" in expected[0]
    assert "NFC in 7 of 6,047" in expected[1]
    for call in (
        totalled,
        lambda: metric.sentences(*sides(rows)),
        lambda: metric.score(sum(metric.stats(*part) for part in parts(random.Random(1), rows))),
        lambda: parbleu.score_groups(metric, *sides(rows), [n % 3 for n in range(len(rows))]),
        lambda: corpus_score(frame_of([(*row, "") for row in rows]), "hyp", "ref"),
        lambda: score_column(frame_of([(*row, "") for row in rows]), "hyp", "ref"),
    ):
        assert with_notices(call)[1] == expected
    printed = command(rows, "-m", "bleu", "chrf").err.replace("parbleu: notice: hyp", "hypotheses")
    printed = printed.replace("line 3001", "row 3000").replace("line 3041", "row 3040")
    assert sorted(printed.splitlines()) == expected


@pytest.mark.parametrize("score", [corpus_score, score_column])
@pytest.mark.parametrize("metric", ["bleu", "chrf"])
def test_dask_refuses_what_a_call_refuses(score, metric):
    rows = [(A, A, "")] * 40 + [("the red bo@@ at left the port", A, "")] * 10
    with pytest.raises(InputError, match="subword marks in 10 of 50"):
        score(frame_of(rows), "hyp", "ref", metric)


@pytest.mark.parametrize("score", [corpus_score, score_column])
def test_dask_sees_spelled_out_lists_behind_an_empty_partition(score):
    frame = frame_of([(A, [A, Z], row) for row in range(50)])
    with pytest.raises(InputError, match="convert-string"):
        score(frame[frame["other"] >= 20], "hyp", "ref")


def test_a_reward_for_chinese_has_only_the_notices_of_a_call():
    outputs, references = [f"{CHINESE[0]}</s>"] * 8, [CHINESE[1]] * 8
    _, expected = with_notices(lambda: parbleu.corpus_bleu(outputs, references))
    _, notices = with_notices(lambda: Reward()(outputs, reference=references))
    assert [one.replace("completions", "hypotheses") for one in notices] == expected


def test_a_piped_group_that_is_cut_otherwise_says_so(command, tmp_path):
    (tmp_path / "labels").write_text("en\n" * 2000 + "ja\n" * 10 + "en\n" * 20_000 + "ja\n" * 200)
    rows = [ENGLISH] * 22_010 + [JAPANESE] * 200
    files, piped = (command(rows, "--by", "labels", piped=piped) for piped in (False, True))
    assert files.out != piped.out
    assert (files.err, "could not be read again" in piped.err) == ("", True)


def test_rerank_checks_the_file_and_not_each_list(run):
    texts = [f"{A} {n}</s>" for n in range(800)]
    texts[403] = "the red bo@@ at left</s>"
    [notice] = run("rerank", write("texts", texts), "-n", "8").err.splitlines()
    assert "texts: control tokens in 800 of 800" in notice
    pieces = write("pieces", ["the red bo@@ at"] * 80)
    assert "subword marks in 80 of 80" in run("rerank", pieces, "-n", "8", code=1).err
