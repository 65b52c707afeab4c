import hashlib
import pickle
import sys

import pytest
import sacrebleu
import sentencepiece
from support import ROOT, A, lines

from parbleu import BLEU, InputError, sentence_bleu
from parbleu.tokenizers import Style, external, get_tokenizer


def test_jieba():
    assert get_tokenizer("jieba", Style())("猫坐在 垫子上") == ["猫", "坐在", "垫子", "上"]


@pytest.mark.parametrize(
    ("name", "hypothesis", "reference"),
    [
        ("ja-mecab", " 私は毎朝、駅まで歩きます。", "私は毎晩、駅まで歩きます。"),
        ("ko-mecab", "나는 매일 아침 역까지 걸어갑니다.", "나는 매일 저녁 역까지 걸어갑니다."),
    ],
)
def test_mecab(name, hypothesis, reference):
    peer = sacrebleu.BLEU(tokenize=name)
    expected = peer.corpus_score([hypothesis], [[reference]])
    result = pickle.loads(pickle.dumps(BLEU(tokenize=name))).sentence(hypothesis, reference)
    assert (result.counts, result.totals) == (expected.counts, expected.totals)
    assert f"tok:{peer.tokenizer_signature}|" in result.signature
    assert get_tokenizer(name, Style())("a\0b\ud800c") == list("a\0b\ud800c")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("spm") / "tiny"
    sentencepiece.SentencePieceTrainer.train(
        input=str(ROOT / "examples" / "reference.txt"),
        model_prefix=str(prefix),
        vocab_size=120,
        minloglevel=2,
    )
    return prefix.with_suffix(".model")


def test_a_local_sentencepiece_model(model):
    processor = sentencepiece.SentencePieceProcessor(model_file=str(model))
    texts = (
        lines(ROOT / "examples" / "systems" / "fluent.txt"),
        lines(ROOT / "examples" / "reference.txt"),
    )
    result = pickle.loads(pickle.dumps(BLEU(tokenize=str(model)))).corpus(*texts)
    assert (
        result.counts
        == BLEU().corpus(*(processor.encode(side, out_type=str) for side in texts)).counts
    )
    assert sentencepiece.__version__ in result.signature
    assert BLEU.from_signature(result.signature, tokenize=str(model)).corpus(*texts) == result


def test_a_published_model_is_downloaded_once_and_only_if_whole(model, tmp_path, monkeypatch):
    served, cache = tmp_path / "served.model", tmp_path / "cache"
    monkeypatch.setenv("SACREBLEU", str(cache))
    monkeypatch.setitem(external.MODEL_URLS, "flores200", served.as_uri())
    load = external.LOADERS["flores200"]
    with pytest.raises(InputError, match="Cannot download"):
        load()
    served.write_bytes(b"<html>")
    with pytest.raises(InputError, match="Cannot load"):
        load()
    assert not list((cache / "models").iterdir())
    served.write_bytes(model.read_bytes())
    first = load()[1](A)
    for wrong in (b"", b"<html>", model.read_bytes() + b"\0" * 4):
        (cache / "models/served.model").write_bytes(wrong)
        assert load()[1](A) == first
        assert (cache / "models/served.model").read_bytes() == model.read_bytes()
    served.unlink()
    assert load()[1](A) == first
    assert hashlib.sha256(model.read_bytes()).hexdigest()[:10] in load()[0]


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "jieba", None)
    with pytest.raises(ImportError, match=r"pip install \".\[zh\]\""):
        external._jieba_with.__wrapped__("")


@pytest.mark.parametrize("split", [list, " ".join, iter, lambda text: [ord(one) for one in text]])
def test_functions_give_tokens_text_or_ids(split):
    assert sentence_bleu("abcde", "abcdf", tokenize=split).counts == [4, 3, 2, 1]


@pytest.mark.parametrize("output", [None, {"input_ids": [1]}, [[1]], [1.5]])
def test_functions_that_give_something_else(output):
    with pytest.raises(InputError, match="must return"):
        sentence_bleu(A, A, tokenize=lambda text: output)
