import itertools
import sys
import unicodedata

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from support import any_character, tricky_text

from parbleu.tokenizers import Style, get_tokenizer

BUILT_IN = ["13a", "intl", "zh", "char", "none"]
PEERS = {
    (name, lowercase): sacrebleu.BLEU(tokenize=name, lowercase=lowercase)
    for name in BUILT_IN
    for lowercase in (False, True)
}


def peer_tokens(name, text, lowercase=False):
    return PEERS[name, lowercase]._preprocess_segment(text).split()


@pytest.mark.parametrize("name", BUILT_IN)
@settings(max_examples=400)
@given(text=tricky_text, lowercase=st.booleans())
def test_tokens_are_sacrebleus(name, text, lowercase):
    assert get_tokenizer(name, Style(lowercase))(text) == peer_tokens(name, text, lowercase)


@pytest.mark.parametrize("name", ["13a", "intl", "zh"])
def test_every_short_run_of_marks_and_digits(name):
    ours = get_tokenizer(name, Style())
    for size in range(7):
        for text in map("".join, itertools.product(".1a- ", repeat=size)):
            assert ours(text) == peer_tokens(name, text), text


@pytest.mark.parametrize("name", ["13a", "intl", "zh"])
def test_every_character_of_the_first_planes(name):
    text = "x".join(map(chr, itertools.chain(range(0x10000), range(0x1F000, 0x20100))))
    assert get_tokenizer(name, Style())(text) == peer_tokens(name, text)


def nfc_words(text):
    return unicodedata.normalize("NFC", text).split()


def test_every_decomposable_character_is_composed():
    ours = get_tokenizer("none", Style(normalize=True))
    for character in map(chr, range(sys.maxunicode + 1)):
        if unicodedata.decomposition(character) or character in "가각":
            parts = unicodedata.normalize("NFD", character)
            halfway = unicodedata.normalize("NFC", parts[:-1]) + parts[-1]
            for text in (character, parts, halfway):
                assert ours(f"a{text}b") == nfc_words(f"a{text}b"), ascii(text)


MARKS = "aeạêآاअनऩड़़्ােোৗுொ்ัิุู่้かが゙゚ᄀ가각ᅡᆨًَِّཱཱིུٕ̣ٓٔ̀̂̃͏ "


@settings(max_examples=2000)
@given(st.text(st.sampled_from(MARKS) | any_character, max_size=6))
def test_marks_in_any_order_come_out_in_nfc(text):
    assert get_tokenizer("none", Style(normalize=True))(text) == nfc_words(text)


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0e48\u0e38", "\u0344\u0f73é\u0316"])
def test_long_runs_of_combining_marks(marks):
    cut = get_tokenizer("none", Style(normalize=True))
    assert cut("a" + marks * 800) == [unicodedata.normalize("NFC", "a" + marks * 800)]
    assert len(cut("a" + marks * 100_000)) == 1  # the library alone would take half a minute


PIECES = [*MARKS, *"&;\u037e\u212a\u2000\u0338<I\u0307J\u030c1.-", "amp", "lt", "quot", "AMP"]


@pytest.mark.parametrize("name", BUILT_IN)
@settings(max_examples=600)
@given(
    pieces=st.lists(st.sampled_from([*PIECES, "&amp;", "&lt;"]), max_size=9), lower=st.booleans()
)
def test_accents_and_entities_together(name, pieces, lower):
    text = "".join(pieces)
    expected = unicodedata.normalize("NFC", text)
    expected = unicodedata.normalize("NFC", expected.lower()) if lower else expected
    assert get_tokenizer(name, Style(lower, normalize=True))(text) == peer_tokens(name, expected)


def test_more_distinct_accents_than_are_remembered():
    text = unicodedata.normalize("NFD", " ".join(map(chr, range(0xAC00, 0xD7A4))))
    assert get_tokenizer("none", Style(normalize=True))(text * 2) == nfc_words(text * 2)
