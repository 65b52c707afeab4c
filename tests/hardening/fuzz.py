"""Fuzzers for every parser that parbleu has of its own. `make fuzz` runs them under sanitizers."""

import csv
import io
import os
import sys
import tempfile
import time
import unicodedata
import warnings
from contextlib import chdir, suppress
from pathlib import Path

import atheris

# sacreBLEU's branches guide the search too: they are the rules that our scanner must match.
with atheris.instrument_imports(include=["parbleu", "sacrebleu"]):
    import sacrebleu

    import parbleu
    from parbleu.core import packed, quoting, utf8
    from parbleu.readers import patterns, specs
    from parbleu.segments import cleaning, rows
    from parbleu.tokenizers import Style, get_tokenizer, ptb

NAMES = ["13a", "intl", "zh", "char", "none"]
PEERS = {
    (name, low): sacrebleu.BLEU(tokenize=name, lowercase=low)
    for name in NAMES
    for low in (False, True)
}
TEXT_PIECES = [
    *".,-1a \n\t&<;Σİ中。\u0301\u093c\u0928\ud800😀",
    "&amp;",
    "&quot;",
    "lt;",
    "<skipped>",
    "'s",
]
SIGNATURE_WORDS = """BLEU chrF2 TER NIST nrefs: case:lc eff:yes eff:no tok: 13a tercom smooth: floor
exp-length add-k order: weights: reflen:average nfc:yes conv:nltk nc: nw: beta: pad: eos: norm:yes
version: nan inf t s c case.lc tok.zh smooth."""
SIGNATURE_PIECES = [*"||||:+.,[]-019e ", *SIGNATURE_WORDS.split()]
TAG_WORDS = """<s> </s> <think> </think> <|im_end|> <｜x｜> [SEP] [THINK] [/THINK] __en__ eng_Latn
>>deu<< <answer> </answer> analysis assistantfinal <|channel|> final <|message|> @@ ▁ ## Ġ ￭ </w>
&apos; &#39; <unk> en_XX the boat Thinking... ...done thinking. <eos> [gMASK]"""
TAG_PIECES = [*"   \n<>|[]_`.\ufeff", *TAG_WORDS.split()]
CAPTION_WORDS = "n't 's can not Mr. U.S. http:// www. .com <a> &amp; The dog 555 1/2"
CAPTION_PIECES = [*"   \n.,-'\"()<>$%@#/:;!?aB1é’“…\xad", *CAPTION_WORDS.split()]
NAME_PIECES = [*"aab.-_ 1[]{}:*?中", "de", "{set}", "a" * 20]
PATH_PIECES = [*NAME_PIECES, *"***//：=!\\\0\n", *specs.PLACEHOLDERS * 3, "*a*a*a*a", ".xml"]


def draw_text(source, pieces, most):
    """Mostly pieces that mean something, and among them any code point."""
    picks = [
        source.ConsumeIntInRange(0, len(pieces) + 2)
        for _ in range(source.ConsumeIntInRange(0, most))
    ]
    return "".join(
        pieces[pick] if pick < len(pieces) else chr(source.ConsumeIntInRange(0, sys.maxunicode))
        for pick in picks
    )


@atheris.instrument_func
def tokenizers(data):
    source = atheris.FuzzedDataProvider(data)
    name, lowercase = source.PickValueInList(NAMES), source.ConsumeBool()
    text, other = draw_text(source, TEXT_PIECES, 90), draw_text(source, TEXT_PIECES, 90)
    expected = PEERS[name, lowercase]._preprocess_segment(text).split()
    assert get_tokenizer(name, Style(lowercase))(text) == expected, ascii(text)
    composed = unicodedata.normalize("NFC", text).split()
    assert get_tokenizer("none", Style(normalize=True))(text) == composed, ascii(text)
    for metric in (parbleu.BLEU(tokenize=name), parbleu.CHRF(word_order=2), parbleu.TER()):
        assert metric.sentence(text, other).score >= 0


@atheris.instrument_func
def signatures(data):
    source = atheris.FuzzedDataProvider(data)
    kind = source.PickValueInList([parbleu.BLEU, parbleu.CHRF, parbleu.TER, parbleu.NIST])
    text = draw_text(source, SIGNATURE_PIECES, 24)
    with suppress(parbleu.InputError):
        metric = kind.from_signature(text)
        result = metric.corpus(["a b c d"], ["a b c e"])
        assert result.score >= 0, ascii(text)


@atheris.instrument_func
def control_tokens(data):
    source = atheris.FuzzedDataProvider(data)
    output, reference = draw_text(source, TAG_PIECES, 16), draw_text(source, TAG_PIECES, 16)
    for strip, name in (None, "auto"), (True, "yes"):
        clean, _ = cleaning.cleaned(rows.corpus_rows([output], [reference]), [0], name)
        expected = parbleu.CHRF(strip=False).stats(clean.hypotheses, clean.references[0]).counts
        found = parbleu.CHRF(strip=strip).stats([output], [reference]).counts
        assert found == expected, ascii((output, reference, strip))


@atheris.instrument_func
def captions(data):
    source = atheris.FuzzedDataProvider(data)
    texts = [draw_text(source, CAPTION_PIECES, 30) for _ in range(3)]
    assert ptb.split_all(texts) == list(map(ptb.split, texts)), ascii(texts)
    assert parbleu.corpus_bleu(texts, texts, convention="coco").score >= 0


@atheris.instrument_func
def blocks(data):
    text = data.decode(errors="ignore")
    assert utf8.is_valid(data) == (text.encode() == data)
    unix = data.removesuffix(b"\r").replace(b"\r\n", b"\n").replace(b"\r", b" ")
    assert packed.without_cr(data) == unix
    with suppress(ValueError):  # a column of Arrow's may hold any bytes
        parbleu.BLEU(strip=False).stats(packed.Lines(data + b"\n"), packed.Lines(data + b"\n"))
    block = text.replace("\r", " ").encode() + b"\n"
    end, is_regular = quoting.whole_rows(block, ord(","), False)
    if is_regular:  # so Python's parser raises no error
        parsed = list(csv.reader(io.StringIO(block[:end].decode(), newline="\n"), strict=True))
        assert bool(parsed) == bool(end)


@atheris.instrument_func
def paths(data):
    source = atheris.FuzzedDataProvider(data)
    # A name starts with a letter, and a pattern has no .. in it, so neither leaves the folder.
    names = [["a" + draw_text(source, NAME_PIECES, 6) for _ in range(2)] for _ in range(3)]
    spec = "./" + draw_text(source, PATH_PIECES, 24)
    while ".." in spec:
        spec = spec.replace("..", ".")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for parts in names:
            with suppress(OSError, ValueError):  # a name that no file can have
                parts = [part.replace("/", "") for part in parts]
                os.makedirs(parts[0], exist_ok=True)
                Path(*parts).touch()
        start = time.process_time()
        with suppress(parbleu.InputError):
            specs.expanded([spec])
        with suppress(parbleu.InputError):
            specs.Encodings([f"{spec}=utf-8"])
        with suppress(parbleu.InputError):
            found = patterns.hits(spec, patterns.possible_sets(spec))
            assert len(patterns.outputs_of(found)) == len(found) > 0, ascii(spec)
            for hit in found:
                assert all(name in hit.path for name in hit.names.values()), ascii((spec, hit))
        assert time.process_time() - start < 5, ascii((spec, names))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    atheris.Setup([sys.argv[0], *sys.argv[2:]], globals()[sys.argv[1]])
    atheris.Fuzz()
