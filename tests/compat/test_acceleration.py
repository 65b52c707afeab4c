"""The real sacreBLEU and NLTK give the same with our counting as without, to the last digit.

To verify another release, install it, add its digest to `VERIFIED`, and run these.
"""

import os
import shutil
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import FLUENT, REFERENCE, SYSTEMS, lines, write

from parbleu.compat.acceleration import nltk, sacrebleu

CALLS = Path(__file__).parent / "programs" / "calls.py"
SACREBLEU, NLTK = f"sacreBLEU {version('sacrebleu')}", f"NLTK {version('nltk')}"
SCORE = "print(sacrebleu.sentence_bleu('a b c d e', ['a b c d']).score)"

pytestmark = pytest.mark.skipif(
    version("sacrebleu") not in sacrebleu.VERIFIED or version("nltk") not in nltk.VERIFIED,
    reason="the installed sacreBLEU or NLTK is not among the verified releases",
)


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        ("sacrebleu_as_meant", f"{SACREBLEU} (BLEU, chrF, TER)"),
        ("sacrebleu_with_other_tokenizers", f"{SACREBLEU} (BLEU)"),
        ("nltk_as_meant", f"{NLTK} (BLEU, chrF)"),
    ],
)
def test_calls_that_we_count(programs, group, expected):
    _, said = programs.alike(sys.executable, CALLS, group)
    assert said == f"accelerated {expected}"


@pytest.mark.parametrize(
    "group", ["sacrebleu_misused", "sacrebleu_from_inside", "sacrebleu_changed", "nltk_misused"]
)
def test_calls_that_go_to_the_original(programs, group):
    _, said = programs.alike(sys.executable, CALLS, group)
    assert "some calls of BLEU" in said.partition("left as it was: ")[2]


@pytest.mark.parametrize(
    "flags",
    [
        "-m bleu chrf ter",
        "-m ter chrf bleu -b -w 14",
        "-f text --short -lc -tok intl -s floor -sv 0.3 -w 14",
        "-m chrf ter -cw 2 --chrf-eps-smoothing --ter-normalized --ter-no-punct -w 14",
        "-m chrf -sl -w 14",
        "-m bleu ter --confidence --confidence-n 50 -w 8",
        "{others} -m bleu chrf -f latex",
        "{others} -m bleu chrf ter --paired-bs --paired-bs-n 50 -w 8 -f text",
        "{others} -m bleu ter --paired-ar --paired-ar-n 50 --paired-jobs 2 -q -f text",
        "-l en-ja -w 14",
    ],
)
def test_the_command_prints_the_same_bytes(programs, flags):
    if "en-ja" in flags:
        pytest.importorskip("MeCab")
    words = [one for word in flags.split() for one in (SYSTEMS[1:-1] if "{" in word else [word])]
    printed, said = programs.alike("sacrebleu", REFERENCE, SYSTEMS[-1], "-i", FLUENT, *words)
    assert (len(printed) > 20, said.startswith(f"accelerated {SACREBLEU}")) == (True, True)


def test_the_command_reads_a_pipe_and_warns_and_fails_alike(programs):
    tokenized = [f"{line} ." for line in lines(FLUENT)] * 5
    command = "sacrebleu", write("ref", lines(REFERENCE) * 5)
    (_, _, warning), _ = programs.under_run(*command, input="\n".join(tokenized).encode())
    assert b"tokenized period" in warning
    programs.alike(*command, input="\n".join(tokenized).encode())
    outcome, _ = programs.under_run(*command, "-i", FLUENT)
    assert (outcome.status, outcome) == (1, programs.plain(*command, "-i", FLUENT))


def test_the_originals_counting_does_not_run(programs):
    program = """if True:
        import cProfile, pstats, sacrebleu
        from nltk.translate import bleu, chrf
        with cProfile.Profile() as profile:
            for kind in (sacrebleu.BLEU, sacrebleu.CHRF, sacrebleu.TER):
                kind(references=[["a b c"]]).corpus_score(["b a c"], None)
            for name in ("13a", "intl", "zh", "char", "none"):
                sacrebleu.sentence_bleu("a b", ["a c"], tokenize=name)
            bleu(["abcde"], "abcd"), chrf("abc", "abd")
        slow = {"extract_all_word_ngrams", "extract_all_char_ngrams", "_shift", "ngrams"}
        ran = {(file[-7:], name) for file, _, name in pstats.Stats(profile).stats}
        print(len(slow & {name for _, name in ran}), ("bleu.py", "_preprocess_segment") in ran)
    """
    assert programs.plain(sys.executable, "-c", program).out.strip() == b"4 True"
    assert programs.under_run(sys.executable, "-c", program)[0].out.strip() == b"0 False"


@pytest.mark.parametrize(
    ("file", "addition", "reason"),
    [
        ("__init__.py", "__version__ = '9.0.0'", "sacreBLEU 9.0.0 (this version is not verified)"),
        (
            "tokenizers/tokenizer_13a.py",
            "Tokenizer13a.__call__ = lambda self, line: line[2:]",
            f"{SACREBLEU} (its files differ from the release)",
        ),
    ],
)
def test_another_release_or_a_fork_is_left_alone(programs, file, addition, reason):
    shutil.copytree(Path(find_spec("sacrebleu").origin).parent, "sacrebleu")
    with open(Path("sacrebleu", file), "a", encoding="utf-8") as source:
        source.write(f"\n{addition}\n")
    _, said = programs.alike(sys.executable, "-c", f"import sacrebleu; {SCORE}")
    assert said == f"accelerated nothing; left as it was: {reason}"


@pytest.mark.parametrize("imports_first", [False, True])
def test_accelerate_is_the_same_for_one_process(programs, imports_first):
    imports = "import sacrebleu; from nltk.translate.bleu_score import corpus_bleu"
    steps = [imports, "compat.accelerate(); compat.accelerate()"][:: 1 if imports_first else -1]
    scores = f"{SCORE}; print(corpus_bleu([['abcde']], ['abcd']))"
    program = (
        f"from parbleu import compat; {'; '.join(steps)}; {scores}; print(compat.accelerated())"
    )
    expected, _ = programs.alike(sys.executable, "-c", f"{imports}; {scores}")
    printed, said = programs.alike(sys.executable, "-c", program)
    assert printed == f"{expected}{said}\n"
    assert said == f"accelerated {NLTK} (BLEU), {SACREBLEU} (BLEU)"


def test_a_change_made_before_accelerate_is_kept(programs):
    program = f"""if True:
        import functools, sacrebleu, parbleu.compat
        closest = functools.wraps(sacrebleu.BLEU._get_closest_ref_len)(lambda *_: 10**6)
        sacrebleu.BLEU._get_closest_ref_len = closest
        parbleu.compat.accelerate()
        {SCORE}
    """
    assert programs.plain(sys.executable, "-c", program).out.strip() == b"0.0"


@pytest.mark.timeout(1200)
def test_sacrebleus_own_tests_pass(programs):
    source = os.environ.get("PARBLEU_SACREBLEU_TESTS")
    if source is None:
        pytest.skip("$PARBLEU_SACREBLEU_TESTS does not name the folder test/ of sacreBLEU's sdist")
    shutil.copytree(source, "test")
    offline = "not (test_dataset or get_source or get_reference)"
    outcome, said = programs.under_run(sys.executable, "-m", "pytest", "-q", "-k", offline, "test")
    assert (outcome.status, b"133 passed" in outcome.out) == (0, True), outcome.out.decode()
    assert said == f"accelerated {SACREBLEU} (BLEU, chrF, TER)"
