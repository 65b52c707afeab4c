"""The `ptb` tokenizer against pycocoevalcap 1.2's own step, recorded and live."""

import csv
import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import any_character, lines, tricky_text

import parbleu
from parbleu.tokenizers import ptb

# The texts are model-written. The tokens are what `tokens_from_java` gave for them.
RECORDED = [
    # Captions
    ("A man's dog isn't on the two-seat sofa.", "a man 's dog is n't on the two-seat sofa"),
    (
        "A man's dog is on the two-seat sofa (asleep).",
        "a man 's dog is on the two-seat sofa -lrb- asleep -rrb-",
    ),
    ("The dog, a pug, sleeps.", "the dog a pug sleeps"),
    ("  Two  cats   on a mat . ", "two cats on a mat"),
    ("A RED BUS.\n", "a red bus"),
    ("a kite\nover\tthe beach", "a kite over the beach"),
    (
        "A b&w photo of an AT&T store w/ a T.V. in it",
        "a b & w photo of an at&t store w / a t.v. in it",
    ),
    ("a bus,a car;a van.Two men", "a bus a car a van.two men"),
    ('A sign that says "Stop!"', "a sign that says stop"),
    ("A black/white/grey/red scarf", "a black/white/grey / red scarf"),
    ("Hay bales, wheels, tires, etc.", "hay bales wheels tires etc."),
    ("A store at 5th Ave. and Main St.", "a store at 5th ave. and main st."),
    ("A car wash. In Seattle, Wash.", "a car wash in seattle wash."),
    ("", ""),
    ("...", ""),
    # Apostrophes
    ("The dogs' bowls aren’t 'empty'", "the dogs bowls are n't 'em pty"),
    ("I'd've said we'll go; THEY'RE here", "i 'd 've said we 'll go they 're here"),
    ("He cannot, won't and can't", "he can not wo n't and ca n't"),
    ("Gonna wanna gotta lemme gimme.", "gon na wan na got ta lem me gim me"),
    ("a cannon, a gimmel, Madonna and wannabes", "a cannon a gimmel madonna and wannabes"),
    ("Ma'am, O'Neil's here at 5 o'clock", "ma'am o'neil 's here at 5 o'clock"),
    ("rock'n'roll in the '80s, or in '99 or '05.", "rock 'n' roll in the '80s or in '99 or 05"),
    ("Y'all c'mon, 'tis Dunkin' time, get 'em", "y' all c'mon 't is dunkin' time get 'em"),
    ("do's and don'ts, isn‘t, Ann't", "do 's and do n'ts is n`t ann t"),
    ("l'été, j'ai, d'un, qu'il, M'Baku", "l'été j' ai d'un qu'il m'baku"),
    # Periods
    ("Mr. Li of Acme Inc. has a Ph.D.", "mr. li of acme inc. has a ph.d."),
    ("the U.S.-based, non-U.S. firm, e.g. this", "the u.s.-based non-u.s. firm e.g. this"),
    ("No. 5, fig.2, and no. Never", "no. 5 fig. 2 and no never"),
    ("John F. Kennedy took plan B. The end", "john f. kennedy took plan b the end"),
    ("The letter x.", "the letter x"),
    ("A shirt with an M. ", "a shirt with an m"),
    ("a dog., a 2-seat.; a 1.5., end", "a dog. a 2-seat. a 1.5 end"),
    ("Wait... what?! No . . .5 .. ok!", "wait what ?! no 5 ok"),
    # Numbers
    ("1,000.50 at 3:30pm, -5 or +.5", "1,000.50 at 3:30 pm -5 or +.5"),
    ("a 3.5-inch, 5kg, 1.5kg, 1.5-2.5 nail", "a 3.5-inch 5kg 1.5 kg 1.5-2 .5 nail"),
    ("$5, US$6, £20-£25, €7, ¥8, 9¢, 10%", "$ 5 us$ 6 # 20 # 25 $ 7 ¥ 8 9 cents 10 %"),
    ("1 1/2 cups, 2-1/4, ¾, 1/2/2020, 10 m², H₂O", "1 1/2 cups 2-1/4 3/4 1/2/2020 10 m ² h ₂ o"),
    ("Call (555) 123-4567 or 12 345678x", "call -lrb-555-rrb- 123-4567 or 12 345678 x"),
    # Signs, addresses and markup
    (
        "[a] {b} (c) -LRB- a--b — c ----- d",
        "-lsb- a -rsb- -lcb- b -rcb- -lrb- c -rrb- -lrb- a b c ----- d",
    ),
    ("“Yes,” ‘no’, «oui», „ja“, “‘both’”", "yes no oui „ ja ``` both '''"),
    ("a+b=c * d ** e_f __ g | C++ anti- war", "a + b = c * d ** e_f __ g | c++ anti- war"),
    (
        "Nice :) sad :-( odd :P ^_^ (^.^) :)x",
        "nice :-rrb- sad :--lrb- odd :p ^_^ -lrb-^.^-rrb- -rrb- x",
    ),
    ("#tag1 @user_1 me@example.org, ok", "#tag 1 @user_1 me@example.org, ok"),
    (
        "See https://example.org/a?b=1. Or www.example.de/ab",
        "see https://example.org/a?b=1 or www.example.de/ab",
    ),
    ("example.com/ab, example.de/ab, 2.txt, 2.text", "example.com/ab example.de / ab 2.txt 2 text"),
    ('<unk> <a href="x.y">b</a> 1 < 2 >> <3', '<unk> <a href="x.y"> b </a> 1 < 2 >> < 3'),
    ("it&apos;s &quot;A&amp;B&quot; &amp; &lt;c&gt;&nbsp;&#39;", "it 's a&b & < c > &#39;"),
    # Other scripts, and characters that the tool deletes
    ("Ein Café, ÜBER ΟΔΟΣ. İz Москва-река", "ein café über οδος i\u0307z москва-река"),
    ("cafe\u0301-bar हिंदी में। ๒ ที่นี่", "cafe\u0301 bar हिंदी में । ๒ ที่นี่"),
    ("一只狗，在沙发上。ソファー・犬、１２", "一只狗 ， 在沙发上 。 ソファー ・ 犬 、 １２"),
    ("a😀b \u200bc\ufeff d\x00e \ue000 𠀀 ₹5 「f」", "a b c d e 5 f"),
    (
        "soft\xadware no\xa0break thin\u2009space non\u2011stop \u2011",
        "software no break thin space non\u2011stop",
    ),
]
FRAGMENTS = [
    *"aAxdnsé中1 .,-'’\"/\\()<>=:;!?&#@$*+_^\0\n\t\xa0\xad\u0301…😀\ud83d",
    *["No", "U.S.", "The", "n't", "100", "www.", ".com", "http://", "&amp;", "<a ", ' b="', "<!a"],
]


def tokens_from_java(texts):
    """A caption that opens with A follows each text, since the tool looks at the next one."""
    module = pytest.importorskip("pycocoevalcap.tokenizer.ptbtokenizer")
    if not shutil.which("java"):
        pytest.skip("pycocoevalcap needs Java")
    captions = {row: [{"caption": text}, {"caption": "A dog"}] for row, text in enumerate(texts)}
    tokenized = module.PTBTokenizer().tokenize(captions)
    return [" ".join(tokens.split()) for tokens, _ in tokenized.values()]  # as its scorer cuts


def jumbles(count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(FRAGMENTS, k=rng.randint(1, 6))) for _ in range(count)]


@pytest.mark.parametrize(("text", "tokens"), RECORDED)
def test_recorded_tokens(text, tokens):
    assert ptb.split(text) == tokens


def test_the_recorded_tokens_are_the_tools():
    texts, tokens = zip(*RECORDED, strict=True)
    assert tokens_from_java(texts) == list(tokens)


def test_pycocoevalcaps_score():
    hypothesis, *references = (text for text, _ in RECORDED[:3])
    result = parbleu.corpus_bleu([hypothesis], [references], convention="coco")
    assert result.score == pytest.approx(53.8755, abs=5e-5)
    assert parbleu.corpus_bleu([hypothesis], [references], tokenize="ptb").counts == result.counts


def test_public_text_against_the_tool(data):
    coco = data / "coco"
    records = json.loads((coco / "captions_val2017.mini.json").read_bytes())["annotations"]
    records += json.loads((coco / "captions_val2014_fakecap_results.json").read_bytes())
    texts = [record["caption"] for record in records]
    texts += [row["ref"] for row in csv.DictReader(lines(data / "e2e/testset_w_refs.csv"))]
    for name in "wmt22/de-en/ref.A", "wmt22/en-de/source", "wmt24/en-de/source":
        texts += lines(data / f"{name}.txt")
    for path in sorted(data.glob("wmt24/*/ref.A.txt")):
        texts += lines(path)[::4]
    assert ptb.split_all(texts) == tokens_from_java(texts)


def test_nearly_all_jumbles_against_the_tool():
    texts = [text for text in jumbles(10_000, seed=1) if "\ud83d" not in text]  # it needs UTF-8
    pairs = zip(ptb.split_all(texts), tokens_from_java(texts), strict=True)
    assert sum(ours == theirs for ours, theirs in pairs) > 0.98 * len(texts)


@pytest.mark.parametrize("line_break", ["\r", "\r\n", "\v", "\f", "\u2028", "\u2029"])
def test_a_line_break_is_a_space(line_break):
    """The tool starts a new caption here, and so gives all later ones to the wrong images."""
    text = "Plan B. The dog at http://a.org. sleeps. "
    assert ptb.split_all([text.replace(" ", line_break), "A cat."]) == [ptb.split(text), "a cat"]


def test_a_lone_surrogate_goes_as_an_emoji_does():
    assert ptb.split("a\ud83db \udc00") == ptb.split("a😀b 😀") == "a b"


any_text = st.one_of(
    tricky_text, st.lists(st.sampled_from(FRAGMENTS) | any_character, max_size=12).map("".join)
)


@settings(max_examples=300)
@given(st.lists(any_text, max_size=4))
def test_any_text_gives_tokens_whatever_is_beside_it(texts):
    results = ptb.split_all(texts)
    assert results == [ptb.split(text) for text in texts]
    assert results == [" ".join(result.lower().split()) for result in results]


def test_threads_share_a_memo_that_stays_small(monkeypatch):
    texts = [text for text, _ in RECORDED] * 20
    monkeypatch.setattr(ptb, "_MOST_PIECES", 20)
    ptb._TOKENS.clear()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(ptb.split_all, [texts] * 4))
    assert results == [[tokens for _, tokens in RECORDED] * 20] * 4
    ptb.split("a-" * 100)
    assert len(ptb._TOKENS) < 20 + 4
    assert max(map(len, ptb._TOKENS)) < 100
