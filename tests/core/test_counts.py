import itertools
import random

import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from support import random_texts, textbook_matches, tricky_text

import parbleu
from parbleu import BLEU, CHRF, TER

pytestmark = pytest.mark.filterwarnings("ignore::parbleu.InputWarning")

# Words that differ only late, or in length, or by a NUL, are where a hash could be taken for proof.
WORDS = [
    "a",
    "b",
    "c",
    "a\0",
    "x" * 8,
    "x" * 9,
    "x" * 16,
    "x" * 17,
    "x" * 40,
    "x" * 20 + "y" + "x" * 19,
]


@pytest.mark.parametrize("longest", [5, 64, 70, 400])
@pytest.mark.parametrize("vocabulary", [1, 2, 4, 10, 300])
def test_counts_are_the_textbooks(longest, vocabulary):
    rng = random.Random(longest * vocabulary)
    words = (WORDS + [f"w{i}" for i in range(300)])[:vocabulary]
    for _ in range(25):
        order = rng.choice([1, 2, 4, 4, 6, 32])
        hypothesis, *references = (
            rng.choices(words, k=rng.choice([longest, rng.randint(1, longest)]))
            for _ in range(rng.randint(2, 5))
        )
        expected = [textbook_matches(hypothesis, references, n) for n in range(1, order + 1)]
        closest = min(map(len, references), key=lambda size: (abs(size - len(hypothesis)), size))
        for form in (list, " ".join, lambda tokens: [words.index(token) for token in tokens]):
            result = BLEU(max_order=order, pad_id=[]).sentence(
                form(hypothesis), [*map(form, references)]
            )
            assert result.counts == expected
            assert result.totals == [max(0, len(hypothesis) - n) for n in range(order)]
            assert result.ref_len == closest


@pytest.mark.parametrize("kind", [BLEU, CHRF, TER])
def test_threads_and_splits_change_nothing(kind):
    rng = random.Random(1)
    hypotheses = random_texts(rng, 9000)
    references = [random_texts(rng, rng.randint(1, 3)) for _ in hypotheses]
    whole = kind(threads=1).stats(hypotheses, references)
    assert kind(threads=2).stats(hypotheses, references) == whole
    assert kind(threads=7).stats(hypotheses, references) == whole
    edges = [0, 0, *sorted(rng.sample(range(9000), 5)), 9000]
    parts = [kind().stats(hypotheses[a:b], references[a:b]) for a, b in itertools.pairwise(edges)]
    assert sum(parts) == whole
    each = kind(threads=3).sentences(hypotheses, references)
    assert [
        kind().sentence(hypotheses[i], references[i]).score for i in range(0, 9000, 90)
    ] == list(each[::90])


@pytest.mark.parametrize("kind", [BLEU, TER])
def test_the_order_of_references_changes_nothing(kind):
    rng = random.Random(2)
    hypotheses = random_texts(rng, 300, longest=90)
    references = [random_texts(rng, 4, longest=90) for _ in hypotheses]
    reordered = [rng.sample(row, 4) for row in references]
    assert kind().stats(hypotheses, references) == kind().stats(hypotheses, reordered)


def test_a_million_repeated_tokens():
    size = 1_000_000
    result = parbleu.sentence_bleu("ha " * size, "ha " * (size - 10))
    assert result.counts == [size - 10 - n for n in range(4)]


def test_a_million_distinct_tokens():
    size = 1_000_000
    words = [f"a_long_shared_prefix_{i}" for i in range(size)]
    halves_swapped = words[size // 2 :] + words[: size // 2]
    result = parbleu.sentence_bleu(" ".join(words), " ".join(halves_swapped), tokenize="none")
    assert result.counts == [size - 2 * n for n in range(4)]


def test_counts_past_what_float32_holds():
    ids = np.broadcast_to(np.arange(4099, dtype=np.int16), (4099, 4099))
    assert parbleu.corpus_bleu(ids, ids, pad_id=None, max_order=1).counts == [4099**2]


segments = st.lists(tricky_text, min_size=2, max_size=4)


@settings(max_examples=300)
@given(
    segments,
    st.fixed_dictionaries(
        {
            "smooth": st.sampled_from(["none", "floor", "add-k", "exp"]),
            "effective_order": st.booleans(),
            "max_order": st.integers(1, 5),
        }
    ),
)
def test_bleu_is_sacrebleus(texts, options):
    peer = sacrebleu.BLEU(
        smooth_method=options["smooth"],
        effective_order=options["effective_order"],
        max_ngram_order=options["max_order"],
    )
    expected = peer.corpus_score(texts[:1], [[text] for text in texts[1:]])
    result = BLEU(convention="sacrebleu", **options).corpus(texts[:1], [tuple(texts[1:])])
    assert result.score == pytest.approx(expected.score, abs=1e-9)


@settings(max_examples=400)
@given(
    segments,
    st.fixed_dictionaries(
        {
            "char_order": st.integers(1, 7),
            "word_order": st.integers(0, 3),
            "beta": st.integers(1, 3),
            **dict.fromkeys(["lowercase", "whitespace", "eps_smoothing"], st.booleans()),
        }
    ),
)
def test_chrf_is_sacrebleus(texts, options):
    peer = sacrebleu.CHRF(**options)
    [expected] = peer._extract_corpus_statistics(texts[:1], [[text] for text in texts[1:]])
    result = CHRF(convention="sacrebleu", **options).corpus(texts[:1], [tuple(texts[1:])])
    assert list(result.stats.counts) == expected
    assert result.score == pytest.approx(peer._compute_f_score(expected), abs=1e-9)


def test_chrf_of_precision_alone_breaks_ties_between_references_as_sacrebleu_does():
    options = {"beta": 0, "eps_smoothing": True}
    [expected] = sacrebleu.CHRF(**options)._extract_corpus_statistics(["ab"], [["cdefg"], ["c"]])
    result = CHRF(convention="sacrebleu", **options).corpus(["ab"], [("cdefg", "c")])
    assert list(result.stats.counts) == expected


ter_options = st.fixed_dictionaries(
    dict.fromkeys(["normalized", "no_punct", "asian_support", "case_sensitive"], st.booleans())
)


@settings(max_examples=500)
@given(segments, ter_options)
def test_ter_is_sacrebleus(texts, options):
    expected = sacrebleu.TER(**options).sentence_score(texts[0], texts[1:])
    result = TER(convention="sacrebleu", **options).sentence(texts[0], texts[1:])
    assert result.num_edits == expected.num_edits
    assert result.ref_length == pytest.approx(expected.ref_length, abs=1e-9)


@pytest.mark.parametrize(
    ("hyp_length", "ref_length", "vocabulary", "repeats"),
    [
        (8, 8, 3, 200),
        (20, 20, 8, 40),
        (70, 45, 40, 3),
        (30, 90, 25, 3),
        (2, 150, 5, 20),
        (120, 3, 4, 5),
        (40, 40, 2, 2),
    ],
)
def test_ter_shifts_within_the_band_like_sacrebleu(hyp_length, ref_length, vocabulary, repeats):
    rng = random.Random(hyp_length)
    for _ in range(repeats):
        hypothesis, reference = (
            " ".join(map(str, rng.choices(range(vocabulary), k=size)))
            for size in (hyp_length, ref_length)
        )
        expected = sacrebleu.TER().sentence_score(hypothesis, [reference]).num_edits
        assert TER(beam=True).sentence(hypothesis, reference).num_edits == expected


@given(tricky_text, ter_options)
def test_a_text_has_no_edits_against_itself(text, options):
    assert TER(**options).sentence(text, text).score == 0


@pytest.mark.parametrize("end", ["\t", "\r", "\xa0", "\t\n-"])
def test_ter_splits_a_last_possessive_as_sacrebleu_does(end):
    texts = f"it is John's{end}", ["it is John's"]
    expected = sacrebleu.TER(normalized=True).sentence_score(*texts).score
    assert TER(normalized=True, convention="sacrebleu").sentence(*texts).score == expected


def test_sacrebleu_normalizes_references_twice():
    text = "it is John's."
    assert TER(normalized=True, convention="sacrebleu").sentence(text, text).score == 40


def test_ter_limits_its_work_and_not_one_sides_length():
    assert TER().sentence("and so " * 700, "and so it ends").num_edits == 1398
    assert TER().sentence("and so " * 10_001, "and so it ends").num_edits == 20_000
    with pytest.raises(parbleu.InputError, match=r"Row 1 sets 20,001 tokens against 20,001"):
        TER().corpus(["a b", "a " * 20_001], ["a b", "a " * 20_001])


@pytest.mark.parametrize(("given", "wanted", "right"), [(150, 200, 25), (900, 1000, 10)])
def test_ter_of_output_that_stops_early(given, wanted, right):
    pair = [" ".join(map(str, range(1, size + 1))) for size in (given, wanted)]
    assert TER().sentence(*pair).score == right
    if wanted <= 200:
        beam = sacrebleu.TER().sentence_score(pair[0], pair[1:]).score
        assert TER(beam=True).sentence(*pair).score == beam == 61.5


def edit_distance(ours, theirs):
    above = range(len(theirs) + 1)
    for i, word in enumerate(ours, 1):
        row = [i]
        for j, other in enumerate(theirs):
            row.append(min(row[-1] + 1, above[j + 1] + 1, above[j] + (word != other)))
        above = row
    return above[-1]


def test_ter_is_at_most_the_plain_edit_distance():
    rng = random.Random(3)
    for _ in range(60):
        words = rng.choices(range(rng.choice([3, 400])), k=rng.choice([5, 64, 65, 130, 200]))
        start = rng.randrange(len(words))
        shorter = [word + (rng.random() < 0.1) for word in words[start:] or words]
        pair = rng.sample([words, shorter], 2)
        beam = TER(beam=True, pad_id=[]).sentence(*pair).num_edits
        assert TER(pad_id=[]).sentence(*pair).num_edits == min(beam, edit_distance(*pair))
