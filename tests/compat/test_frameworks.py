"""Real frameworks under `parbleu run`, against what they gave alone.

The values are from lm_eval 0.4.13, mbrs 0.1.8 and evaluate 0.4.6, with sacreBLEU 2.6.0. Where a
framework is not installed, its test makes the same calls of sacreBLEU, or skips.
"""

import json
import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import FLUENT, REFERENCE, ROOT, SYSTEMS, lines, write

from parbleu.compat import evaluate

PROGRAMS = Path(__file__).parent / "programs"
HARNESS = {
    "bleu": [55.56211472757094, 3.7519043021591694],
    "chrf": [76.07044514273832, 2.0798257735963173],
    "ter": [29.545454545454547, 3.040477353789324],
}
CANDIDATES = [line for path in SYSTEMS for line in lines(path)[1:3]]
MBRS = {
    "bleu": [1, 25.215322494506836],
    "chrf": [1, 41.83369827270508],
    "ter": [5, 73.33333587646484],
    "aggregate bleu": [1, 24.536880493164062],
    "aggregate chrf": [0, 43.272239685058594],
}
COMBINED = {
    "chr_f_score": 75.69399561414927,
    "char_order": 6,
    "word_order": 0,
    "beta": 2,
    **{f"ter_{n}_score": 29.464285714285715 for n in (0, 1)},
    **{f"ter_{n}_num_edits": 66 for n in (0, 1)},
    **{f"ter_{n}_ref_length": 224 for n in (0, 1)},
}

LIKE_THE_HARNESS = """
import json, random, statistics, sys, sacrebleu
items = list(zip(*(open(name, encoding="utf-8").read().splitlines() for name in sys.argv[1:])))
def score(name, rows):
    references, outputs = zip(*rows)
    return getattr(sacrebleu, f"corpus_{name}")(outputs, [references]).score
def error(name):
    rng = random.Random(0)
    return statistics.stdev(score(name, rng.choices(items, k=len(items))) for _ in range(100))
print(json.dumps({name: [score(name, items), error(name)] for name in ("bleu", "chrf", "ter")}))
"""
LIKE_MBRS = """
import json, statistics, sys
from sacrebleu import BLEU, CHRF, TER
texts, picks = open(sys.argv[1], encoding="utf-8").read().splitlines(), {}
for name, metric in {"bleu": BLEU(effective_order=True), "chrf": CHRF(), "ter": TER()}.items():
    means = [statistics.mean(metric.sentence_score(h, [r]).score for r in texts) for h in texts]
    best = (min if name == "ter" else max)(means)
    picks[name] = [means.index(best), best]
print(json.dumps(picks))
"""


def needs(package):
    return pytest.mark.skipif(not find_spec(package), reason=f"{package} is not installed")


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_EVALUATE_OFFLINE"):
        monkeypatch.setenv(name, "1")


def printed_under_run(programs, *words):
    outcome, said = programs.under_run(sys.executable, *words)
    assert outcome.status == 0, outcome.err.decode()
    assert said.endswith("(BLEU, chrF, TER)")
    return json.loads(outcome.out.splitlines()[-1])


@pytest.mark.parametrize(
    "program",
    [["-c", LIKE_THE_HARNESS], pytest.param([PROGRAMS / "harness.py"], marks=needs("lm_eval"))],
    ids=["its calls", "itself"],
)
def test_the_harnesss_scores_and_error_bars(programs, program):
    printed = printed_under_run(programs, *program, REFERENCE, FLUENT)
    assert printed == {name: pytest.approx(pair, rel=1e-13) for name, pair in HARNESS.items()}


@pytest.mark.parametrize(
    ("program", "picks"),
    [(["-c", LIKE_MBRS], 3), pytest.param([PROGRAMS / "selection.py"], 5, marks=needs("mbrs"))],
    ids=["its calls", "itself"],
)
def test_mbrss_picks(programs, program, picks):
    printed = printed_under_run(programs, *program, write("candidates", CANDIDATES))
    # It keeps scores in 32 bits.
    assert printed == {name: pytest.approx(MBRS[name], rel=1e-6) for name in list(MBRS)[:picks]}


@needs("mbrs")
def test_the_manuals_recipe_for_mbrs(programs):
    manual = (ROOT / "docs" / "frameworks.md").read_text(encoding="utf-8")
    command = re.search(r"^parbleu run (mbrs-decode .*)", manual, re.M)[1].split()
    write("candidates.txt", [*CANDIDATES, *lines(REFERENCE)[1:3]] * 8)
    outcome, said = programs.under_run(*command)
    pick = programs.plain(*command).out.splitlines()[0]  # a table of its timings follows
    assert (outcome.status, outcome.out.splitlines()[0]) == (0, pick)
    assert said.endswith("(chrF)")


def test_the_drop_in_combines_as_evaluate_does():
    combined = evaluate.combine(["chrf", "ter", "ter"])
    combined.add(predictions="we ate bread", references=["we ate warm bread"])
    assert combined.compute(lines(FLUENT), lines(REFERENCE)) == pytest.approx(COMBINED, rel=1e-13)


@needs("evaluate")
def test_evaluate_itself(programs):
    """$PARBLEU_EVALUATE_BLEU may name a folder `bleu` with that metric's three scripts."""
    bleu = [os.environ[name] for name in ["PARBLEU_EVALUATE_BLEU"] if name in os.environ]
    printed, said = programs.alike(
        sys.executable, PROGRAMS / "modules.py", REFERENCE, FLUENT, *bleu
    )
    alone, by_ours, by_theirs, *_ = json.loads(printed)  # each combines metrics of both kinds
    assert list(by_ours) == list(by_theirs) == list(alone)
    assert [alone, by_ours, by_theirs] == [pytest.approx(COMBINED, rel=1e-13)] * 3
    assert ("evaluate (BLEU)" in said, said.endswith("(chrF, TER)")) == (bool(bleu), True)


SCRIPT = """
from collections import Counter

def _get_ngrams(tokens, n):
    return Counter(zip(*(tokens[i:] for i in range(n))))

def compute_bleu(reference_corpus, translation_corpus, max_order=4):
    matches_by_order, possible_matches_by_order = [0] * max_order, [0] * max_order
    translation_length = reference_length = 0
    for row, output in zip(reference_corpus, translation_corpus):
        translation_length += len(output)
        reference_length += min(map(len, row))
        for n in range(max_order):
            ours, ceiling = _get_ngrams(output, n + 1), Counter()
            for reference in row:
                ceiling |= _get_ngrams(reference, n + 1)
            matches_by_order[n] += (ours & ceiling).total()
            possible_matches_by_order[n] += ours.total()
    return matches_by_order, possible_matches_by_order, translation_length, reference_length
"""


@pytest.mark.parametrize(
    ("is_listed", "expected"),
    [
        (True, "accelerated evaluate (BLEU)"),
        (False, "accelerated nothing; left as it was: evaluate (this nmt_bleu.py is not verified)"),
    ],
)
def test_a_script_of_evaluates_is_sped_up_only_if_its_code_is_listed(programs, is_listed, expected):
    os.mkdir("evaluate_modules")
    Path("evaluate_modules", "nmt_bleu.py").write_text(f'"""Words do not count."""\n{SCRIPT}')
    program = f"""if True:
        from parbleu.compat.acceleration import evaluate
        if {is_listed}:
            evaluate.VERIFIED.add(evaluate.code_digest({SCRIPT.encode()!r}))
        from evaluate_modules.nmt_bleu import compute_bleu
        print(compute_bleu([["abcab", "ca"], ["b"]], [list("abcaba"), ["b"]], 3))
    """
    printed, said = programs.alike(sys.executable, "-c", program)
    assert (printed.strip(), said) == ("([6, 4, 3], [7, 5, 4], 7, 3)", expected)
