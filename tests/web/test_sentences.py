"""The Sentences view's answers, against textbooks, peers, and the code that it shows."""

import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jieba
import lxml.html
import pytest
import sacrebleu
from calculator import LEAK, table
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import sentence_bleu
from support import A, tricky_text

from parbleu.metrics.conventions import CONVENTIONS
from parbleu.web.sentences import EXAMPLES, MAX_CHARACTERS
from parbleu.web.settings import OPTIONS

CAT = "the cat sat on the mat", "the cat is on the mat"


@pytest.fixture(scope="module")
def ask(client):
    def ask(hypothesis, *references, **choices):
        texts = {"hypothesis": hypothesis, "references": references}
        response = client.post("/sentence", json=texts | choices)
        assert response.status_code == 200
        return response.json

    return ask


def shown(answer, name):
    return lxml.html.fromstring(answer["html"]).get_element_by_id(name).text_content().strip()


def example(ask, name):
    texts, choices = EXAMPLES[name]
    return ask(*texts, **choices)


def test_both_scales_for_each_order(ask):
    answer = ask(*CAT)
    assert (shown(answer, "score"), shown(answer, "fraction")) == ("37.99", "0.3799")
    assert table(answer["html"], "orders") == [
        ["BLEU-1", "p1 = 5/6", "83.33 0.8333", "83.33 0.8333"],
        ["BLEU-2", "p2 = 3/5", "60.00 0.6000", "70.71 0.7071"],
        ["BLEU-3", "p3 = 1/4", "25.00 0.2500", "50.00 0.5000"],
        ["BLEU-4", "p4 = 0/3", "0.00 0.0000", "37.99 0.3799"],
    ]
    assert "(1/4)<sup>1/4</sup> × (0.5/3)<sup>1/4</sup></p>" in answer["html"]
    assert "though the formula uses 0.5/3" in shown(answer, "result")


def test_the_textbook_examples(ask):
    clipping = example(ask, "clipping")
    assert (table(clipping["html"], "orders")[0][1], clipping["score"]) == ("p1 = 2/7", "28.57")
    assert "BLEU, weights 1, 0, 0, 0" in shown(clipping, "result")
    precisions = example(ask, "precisions")
    fractions = [row[1].split()[-1] for row in table(precisions["html"], "orders")]
    assert fractions == ["5/6", "3/5", "1/4", "0/3"]
    assert precisions["score"] == "0.00"
    steps = shown(example(ask, "brevity"), "steps")
    assert "r = 12 (of the references' 12, 15, 17" in steps
    assert "BP = 1, since c >= r" in steps
    chinese = example(ask, "chinese")
    tokens = lxml.html.fromstring(chinese["html"]).find_class("token")
    assert [token.text for token in tokens[:4]] == ["猫", "坐在", "垫子", "上"]
    assert chinese["score"] == f"{100 * math.sqrt(3 / 4 * 1 / 3):.2f}"
    assert [example(ask, name)["remarks"] for name in EXAMPLES] == [[]] * 4


def test_a_long_texts_ngrams_are_summed_past_the_first(ask):
    words = [f"w{n}" for n in range(80)]
    steps = lxml.html.fromstring(ask(" ".join(words), " ".join(words[:60]))["html"])
    *listed, rest, total = steps.xpath("//*[@id='steps']//table")[0][1:]
    assert [[cell.text for cell in row] for row in (listed[-1], rest, total)] == [
        ["w49", "1", "1", "1"],
        ["(30 more)", "30", None, "10"],
        ["(total)", "80", None, "60"],
    ]


def test_other_tools_numbers(ask):
    short = ask("the cat sat", CAT[1])  # sacreBLEU's corpus score of this is 0
    peer = sacrebleu.sentence_bleu("the cat sat", [CAT[1]]).score
    assert shown(short, "tool-sacrebleu") == f"sacreBLEU {peer:.2f}"
    pair = "今天下午我们去学校散步。", "今天下午我们去公园散步。"
    peer = sentence_bleu([jieba.lcut(pair[1])], jieba.lcut(pair[0]), weights=(1 / 3,) * 3)
    answer = ask(*pair, tokenize="jieba", weights="（1/3，1/3，1/3）")
    assert shown(answer, "tool-nltk") == f"NLTK {100 * peer:.2f}"


@pytest.mark.parametrize("tokenize", ["", "jieba"])
def test_choosing_a_tool_gives_the_number_beside_it(ask, tokenize):
    texts = "The cat, sat on the mat\u3000猫坐在垫子上", CAT[1] + "，猫在垫子上", "a cat sat there"
    listed = ask(*texts, tokenize=tokenize)
    for name in OPTIONS["convention"]:
        chosen = ask(*texts, tokenize=tokenize, convention=name)
        assert shown(listed, f"tool-{name}").split()[-1] == chosen["score"]
    assert {"default", *OPTIONS["convention"]} == CONVENTIONS.keys()


AWKWARD = [
    (CAT, {}),
    (("it's \"so\" good, isn't it", "it's \"so\" bad, isn't it"), {"lowercase": "yes"}),
    (("one two\nthree\tfour\n", "one two\nthree five"), {"convention": "llamafactory"}),
    (("- a dash opens this", "- a dash opens that", "-r"), {"weights": "1/3 1/3 1/3"}),
    (("--help", "--help"), {"tokenize": "char"}),
    (("--", "--", "-"), {"tokenize": "char", "smooth": "floor"}),
    (("@file a b c D", "@file a b c d"), {"lowercase": "no", "convention": "papineni"}),
    (("$HOME `id` $(touch x) !! 5% \\n", "$HOME `id` $(touch y) !! 5% \\n"), {"strip": "no"}),
    (("a\x1b[2J b\u3000c\\ 'd'", "a\x1b[2J b c\\ 'd'"), {"convention": "llamafactory"}),
    (
        ("他说：“猫坐在垫子上”", '他说:"猫在垫子上"'),
        {"tokenize": "jieba", "plain_punctuation": "yes"},
    ),
    (("<b>a</b> &amp; {{7*7}} * ~ #", "<b>a</b> & {{7*7}} * ~ ;"), {"strip": "yes"}),
]


@pytest.mark.skipif(not shutil.which("bash"), reason="there is no bash")
@pytest.mark.parametrize(("texts", "choices"), AWKWARD)
def test_the_code_gives_the_pages_number(ask, tmp_path, texts, choices):
    answer = ask(*texts, **choices)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def printed(*words):
        done = subprocess.run(
            words, cwd=tmp_path, env={**os.environ, "PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    explained = printed("bash", "-c", shown(answer, "command"))
    called = printed(sys.executable, "-c", shown(answer, "python"))
    assert float(answer["score"]) > 0
    assert explained.split()[2] == called.split()[2] == answer["score"]
    assert explained.split()[-1] == shown(answer, "steps").split()[-1]  # the signature
    assert list(tmp_path.iterdir()) == []


settings = st.fixed_dictionaries(
    {}, optional={name: st.sampled_from(values[:4]) for name, values in OPTIONS.items()}
)


@pytest.mark.filterwarnings("ignore:Each of")
@given(tricky_text, st.lists(tricky_text, max_size=3), settings, st.sampled_from(["en", "zh"]))
def test_any_text_gets_an_answer_in_the_pages_terms(ask, hypothesis, references, choices, locale):
    answer = ask(hypothesis, *references, **choices, locale=locale)
    assert not any(
        LEAK.search(one["text"]) or "暂无中文" in one["text"] for one in answer["remarks"]
    )


def test_subword_marks_are_refused_until_a_way_on_is_taken(ask):
    texts = "the inter@@ nation@@ al sum@@ mit ended early", "the international summit closed today"
    [remark] = ask(*texts, locale="zh")["remarks"]
    assert (remark["kind"], remark["text"][:11]) == ("error", "候选译文：含有子词标记")
    assert ask(*texts, **remark["offers"][0])["score"] == "39.76"


@pytest.mark.parametrize("weights", ["a", "0 0", "-1, 2", "1/0", "1 " * 99, "1e999", "nan", ","])
def test_bad_weights(ask, weights):
    [remark] = ask(*CAT, weights=weights)["remarks"]
    assert (remark["text"][:11], remark["offers"]) == ("Weights are", [{"weights": None}])


def test_blanks_many_references_and_the_limit(ask):
    assert ask("", A) == ask(A, " ") == {"remarks": []}
    assert ask(A, "", *["no"] * 300, A)["score"] == "100.00"
    assert "20,000 characters" in ask("a" * MAX_CHARACTERS, A)["remarks"][0]["text"]
    assert "No command line can hold" in shown(ask("a\0b", A), "code")
