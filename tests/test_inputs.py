"""Every container gives the same score, and every wrong layout a clear error."""

import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sacrebleu
from support import A, X, Z, random_texts

from parbleu import (
    BLEU,
    CHRF,
    NIST,
    TER,
    InputError,
    InputWarning,
    References,
    corpus_bleu,
    sentence_bleu,
)

HYPOTHESES = [A, "we ate 暖かい bread 😀 at noon today", "", "ça va"]
REFERENCES = [A, Z, "\u3000", "c\u0327a va bien"]


def chunked(values):
    return pa.chunked_array([pa.array(["x", *values[:1]])[1:], [], values[1:]], pa.string())


CONTAINERS = {
    "tuple": tuple,
    "generator": iter,
    "numpy": np.array,
    "numpy objects": lambda values: np.array(values, object),
    "pandas": lambda values: pd.Series(values, index=range(9, 9 - len(values), -1)),
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas categories": lambda values: pd.Series(values, dtype="category"),
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow large": lambda values: pa.array(values, pa.large_string()),
    "arrow view": lambda values: pa.array(values, pa.string_view()),
    "arrow chunks": chunked,
}


@pytest.mark.parametrize("metric", [BLEU(), BLEU(tokenize=str.split), CHRF(), TER(), NIST()])
@pytest.mark.parametrize("name", CONTAINERS)
def test_containers(name, metric):
    make = CONTAINERS[name]
    assert metric.corpus(make(HYPOTHESES), make(REFERENCES)) == metric.corpus(
        HYPOTHESES, REFERENCES
    )


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_table_of_references_with_gaps(table):
    references = table(
        {"first": [A, None, "\xa0"], "second": [Z, X, Z + " ok"], "third": ["", A, "\u2003"]}
    )
    expected = corpus_bleu([A, X, "we ate"], [[A, Z], [X, A], [Z + " ok"]])
    assert corpus_bleu([A, X, "we ate"], references) == expected
    assert "nrefs:var" in expected.signature


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        ([A, X], [[A, Z]], r"transposed.*zip\(\*references\)"),
        ([A], [[A], [Z]], "1 hypotheses but 2"),
        ([], [], "no segments"),
        (A, [A], "one string"),
        ([A], A, "one string"),
        ([A.split()], [A], "tokens against text"),
        ([A], [[A.split()]], "tokens against text"),
        ([A, A.split()], [A, A.split()], "Row 1 sets tokens against text"),
        ([[1, 2]], [["a", "b"]], "ids against words"),
        ([[1, "b"]], [[1, 2]], "all strings or all"),
        ([[1.5]], [[1]], "all strings or all"),
        ([[2**70]], [[1]], "64-bit"),
        ([A, X], [A, [None, float("nan")]], "Row 1 has no reference"),
        ([A, X], [A, []], "Row 1 has no reference"),
        ([A, None], [A, Z], "row 1 is None"),
        ([A], [b"bytes"], "not a string"),
        ([A], [7], "not a string"),
        ({A}, [A], "one column"),
        (pd.DataFrame({"a": [A]}), [A], "one column"),
        (None, [A], "list of segments"),
        (np.ones((2, 3), int), np.ones((2, 3), int), "pad_id"),
        ([[1, 2]], np.ones((1, 3), int), "pad_id"),
        (
            list(np.eye(2, 6, dtype=int)),
            list(np.eye(2, 6, dtype=int)),
            "look padded|only suits text",
        ),
        (pl.Series([[1, 0]], dtype=pl.Array(pl.Int64, 2)), [[1]], "pad_id"),
        (pa.array([[1, 0]], pa.list_(pa.int32(), 2)), [[1]], "pad_id"),
        (np.ones((2, 3)), np.ones((2, 3)), "integers"),
        (np.arange(3), np.arange(3), "a row for each"),
    ],
)
@pytest.mark.parametrize("metric", [BLEU(), BLEU(tokenize=str.split), TER()])
def test_wrong_layouts(metric, hypotheses, references, message):
    with pytest.raises(InputError, match=message):
        metric.corpus(hypotheses, references)


def test_errors_name_the_row_of_the_whole_input():
    with pytest.raises(InputError, match="Row 20000 has no reference"):
        corpus_bleu([A] * 30_000, [A] * 20_000 + [None] * 10_000)


@pytest.mark.parametrize("name", CONTAINERS)
def test_containers_of_one_sentences_references(name):
    assert sentence_bleu(A, CONTAINERS[name]([Z, A])).score == 100


@pytest.mark.parametrize("metric", [BLEU(), CHRF(), TER()])
def test_pairwise_refuses_tokens_against_text(metric):
    for sides in ([A.split()], [A, Z]), ([A], [A.split()]):
        with pytest.raises(InputError, match="tokens against text"):
            metric.pairwise(*sides)


@pytest.mark.parametrize(
    "settings",
    [
        {"smooth": False},
        {"weights": {1: 0.5, 2: 0.5}},
        {"weights": np.ones((2, 2))},
        {"pad_id": "0"},
    ],
)
def test_settings_that_could_be_misread(settings):
    with pytest.raises(InputError):
        BLEU(**settings)


@pytest.mark.parametrize(
    "metric", [BLEU(pad_id=0), BLEU(convention="papineni", pad_id=0), TER(pad_id=0)]
)
def test_the_signature_of_ids_reruns(metric):
    sides = np.array([[5, 6, 7, 0]]), np.array([[5, 6, 8, 9]])
    result = metric.corpus(*sides)
    assert type(metric).from_signature(result.signature).corpus(*sides) == result


def test_prepared_references_keep_a_copy_of_arrays():
    ids = np.array([[5, 6, 7, 8]])
    prepared = References(list(ids))
    ids[:] = 1
    assert corpus_bleu([[5, 6, 7, 8]], prepared).score == 100


def test_one_sentence_of_tokens():
    assert sentence_bleu(iter(A.split()), [iter(A.split()), np.float32("nan")]).score == 100
    assert sentence_bleu(A.split(), A.split()).score == 100
    assert sentence_bleu(A.split(), [None, Z.split(), tuple(A.split())]).score == 100
    assert sentence_bleu(np.arange(5), np.arange(5)).score == 100
    assert sentence_bleu(["A", "B"], ["a", "b"], lowercase=True).score == 100
    assert CHRF().sentence(A.split(), Z.split()).score == CHRF().sentence(A, Z).score
    with pytest.raises(InputError, match="tokens against text"):
        sentence_bleu(A.split(), A)


@pytest.mark.parametrize(
    "metric", [BLEU(lowercase=True), BLEU(tokenize="13a"), BLEU(lang="zh"), CHRF()]
)
def test_ids_refuse_what_only_suits_text(metric):
    with pytest.raises(InputError, match="only suits text"):
        metric.sentence([1, 2], [1, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sentence_bleu("it is in Paris", ["Paris", "paris", "Lutetia"]), "whole reference"),
        (lambda: corpus_bleu(A.split(), A.split()), "single word"),
        (lambda: corpus_bleu(["猫", "坐在", "垫子"], ["猫", "在", "垫子"]), "single word"),
        (lambda: sentence_bleu(["New York", "is"], ["New York", "was"]), "one token"),
        (lambda: corpus_bleu([[5, 0, 0, 0]], [[6, 0, 0, 0]], convention="nltk"), "look padded"),
    ],
)
def test_layouts_that_may_be_meant_draw_a_notice(call, message):
    with pytest.warns(InputWarning, match=message) as caught:
        call()
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: corpus_bleu([A, Z], [[A, Z], [A + " now", Z + " then"]]), "square"),
        (lambda: sentence_bleu(A, A.split()), "whole reference"),
        (lambda: corpus_bleu(pd.Series([A, Z]), pd.Series([A, Z]).str.split()), "whole reference"),
        (lambda: corpus_bleu(pa.array([A, Z]), pl.Series([A, Z]).str.split(" ")), "whole ref"),
        (lambda: corpus_bleu([A, Z], [np.array(A.split()), np.array(Z.split())]), "whole ref"),
        (lambda: sentence_bleu("猫坐在垫子上", ["猫", "在", "垫子", "上"]), "whole reference"),
        (lambda: sentence_bleu([A], [A]), "one token"),
        (lambda: corpus_bleu([["猫坐在垫子上"]], [["猫在垫子上"]]), "one token"),
        (lambda: sentence_bleu([A.split()], A.split()), "for NLTK's order, swap them"),
        (lambda: corpus_bleu([[A.split()]], [A.split()]), "for NLTK's order, swap them"),
        (lambda: sentence_bleu([A], A), "for NLTK's order, swap them"),
    ],
)
def test_layouts_that_spoil_the_score_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_prepared_references_are_taken_as_they_are():
    expected = sacrebleu.sentence_bleu(A, A.split()).score
    assert corpus_bleu([A], References([A.split()])).score == pytest.approx(expected)


@pytest.mark.parametrize("form", [list, np.array])
def test_padding_is_never_scored_as_words(form):
    ours, theirs = form([[5, 6, 7, 8, 9] + [0] * 7]), form([[5, 6, 7, 8, 9] + [-100] * 7])
    assert corpus_bleu(ours, theirs, pad_id=0).score == 100
    unrelated = [form([[first, first + 1] + [0] * 20] * 3) for first in (5, 8)]
    for settings in ({}, {"pad_id": None}):
        for sides in ((ours, theirs), unrelated):
            with pytest.raises(InputError, match="pad_id=tokenizer"):
                corpus_bleu(*sides, **settings)
    with pytest.raises(InputError, match="padded with 0"):
        corpus_bleu(*unrelated, pad_id=1)
    assert corpus_bleu(*unrelated, pad_id=0).score == 0
    assert corpus_bleu(*unrelated, pad_id=[]).counts[0] == 60


def test_an_output_of_ids_that_loops_still_scores():
    result = corpus_bleu(
        np.array([[5, 6, 6, 6, 6, 6]]), np.array([[5, 6, 7, 8, 9, 4]]), pad_id=None
    )
    assert (result.counts[0], result.totals[0]) == (2, 6)


def test_square_references_that_are_meant_draw_none():
    assert corpus_bleu([A, Z], [[A, A + " now"], [Z + " then", Z]]).score == 100


PLAIN = [[5, 6, 7, 8], [9], []], [[[5, 6, 7], [7, 8]], [[9, 5]], [[6]]]


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "int64", ">i4"])
@pytest.mark.parametrize("kind", [BLEU, TER])
def test_padded_ids(kind, dtype):
    hypotheses = np.array([[0, 5, 6, 7, 8, 1], [9, 1, 6, 6, 0, 0], [0, 0, 0, 0, 0, 0]], dtype)
    references = np.array(
        [[[5, 6, 7], [7, 8, -100]], [[9, 5, 1], [0, 0, 0]], [[6, -100, -100], [-100] * 3]], dtype
    )
    result = kind(pad_id=[0, -100], eos_id=1).corpus(np.asfortranarray(hypotheses), references)
    assert result.stats.counts == kind().stats(*PLAIN).counts
    assert "pad:-100,0|eos:1" in result.signature


def test_an_array_needs_pad_id_even_if_its_rows_end_at_once():
    ids = np.array([[2, 5, 0, 0]])
    with pytest.raises(InputError, match="needs pad_id"):
        corpus_bleu(ids, ids, eos_id=2)


def test_an_id_that_both_pads_and_ends():
    ids = np.array([[2, 2, 5, 6, 2, 7]], "uint16")
    assert corpus_bleu(ids, [[5, 6]], pad_id=2, eos_id=2).score == 100


def test_tensors():
    torch = pytest.importorskip("torch", reason="torch is not installed")
    hypotheses = torch.tensor([[5, 6, 7, 8], [9, 0, 0, 0], [0, 0, 0, 0]], dtype=torch.int32)
    expected = BLEU().sentences(*PLAIN).tolist()
    assert BLEU(pad_id=0).sentences(hypotheses, PLAIN[1]).tolist() == expected
    assert BLEU(pad_id=0).sentences(list(hypotheses), PLAIN[1]).tolist() == expected
    assert (
        sentence_bleu(hypotheses[0], torch.tensor([[5, 6, 7], [7, 8, 0]]), pad_id=0).score
        == expected[0]
    )


def test_prepared_references_are_cut_once_and_give_the_plain_result():
    seen = []

    def split(text):
        seen.append(text)
        return text.split()

    raw = [[A, Z], [Z], A]
    prepared = References(raw)
    for metric in (BLEU(), CHRF(), TER(), BLEU(lowercase=True), BLEU(tokenize="char")):
        assert metric.corpus([X, A, A], prepared) == metric.corpus([X, A, A], raw)
    metric = BLEU(tokenize=split)
    scores = [metric.corpus([X] * 3, prepared) for _ in range(3)]
    assert (seen.count(A), seen.count(Z)) == (1, 1)
    raw[0].clear()
    assert metric.corpus([X] * 3, pickle.loads(pickle.dumps(prepared))) == scores[0]


def test_a_segment_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit of 100,000,000"):
        sentence_bleu("a" * 100_000_001, "a")


def test_columns_of_datasets():
    datasets = pytest.importorskip("datasets")
    rng = random.Random(3)
    hypotheses, references = random_texts(rng, 50), random_texts(rng, 50)
    whole = datasets.Dataset.from_dict(
        {"output": hypotheses, "translation": [{"de": "", "en": text} for text in references]}
    )
    upper = whole.with_transform(lambda rows: rows | {"output": [*map(str.upper, rows["output"])]})
    for table in whole, whole.shuffle(0).select(range(9)), upper, whole.to_iterable_dataset():
        columns = table["output"], table["translation"]["en"]
        assert BLEU().corpus(*columns) == BLEU().corpus(*map(list, columns))
