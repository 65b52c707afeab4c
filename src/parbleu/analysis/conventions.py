"""One input under every tool's convention, and the search for settings behind a published score."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import Any, NamedTuple

from parbleu.analysis.variants import Variants
from parbleu.errors import InputError, MissingExtraError
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.bleu_spec import REF_LENGTHS
from parbleu.metrics.conventions import CONVENTIONS, Convention
from parbleu.metrics.metric import result_for, review
from parbleu.segments.rows import Rows, corpus_rows

BASELINE = "sacrebleu"
MAX_CHANGES = 3  # with more, nearly any number can be matched

Settings = dict[str, Any]

# Words for a field of a convention's row: for each of its values, or with the value filled in.
_PHRASES: dict[str, str | dict[Any, str]] = {
    "tokenize": "{} tokenizer",
    "lowercase": {True: "lower case", False: "case kept"},
    "normalize": {True: "NFC", False: "no NFC"},
    "smooth": "{} smoothing",
    "effective_order": {True: "effective order", False: "no effective order"},
    "ref_length": "{} reference",
    "spaces": {"ascii": "ASCII spaces only", "unicode": "Perl's spaces"},
    "folding": {"ascii": "folds A-Z only", "perl": "Perl's case folding"},
    "strips": {False: "no final strip"},
    "sgml": {True: "SGML text"},
    "skips_blank": {True: "skips blank references"},
    "scores_no_match": {True: "smooths even with no match"},
    "empty_order_is_perfect": {True: "empty orders count as 1"},
    "like_nltk": {True: "at least one n-gram a segment"},
    "like_codexglue": {True: "brevity penalty on lengths plus one"},
    "aggregate": {"mean": "mean of sentences"},
    "repairs": {True: "repairs unclean text"},
    "needs_reference": {True: "0 if the reference length is 0"},
}
_PLAINER = {"none tokenizer": "splits at spaces", "none smoothing": "unsmoothed"}

# Word segmenters are slow, so each is tried only on its script, with the tools it is used with.
_SEGMENTERS = {"jieba": "[\u4e00-\u9fff]", "ja-mecab": "[\u3040-\u30ff]", "ko-mecab": "[가-힣]"}
_USED_WITH_SEGMENTERS = ("sacrebleu", "nltk")
# People run these scripts as they are, so the search changes none of their settings.
_WITHOUT_OPTIONS = ("llamafactory", "codexglue")
_FIXED_BY = {"lang": "tokenize", "smooth_value": "smooth", "weights": "max_order"}


class ConventionScore(NamedTuple):
    convention: str
    about: str
    differences: list[str]  # from the baseline
    score: float | None = None
    signature: str | None = None
    problem: str | None = None  # why there is no score

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


class Match(NamedTuple):
    published: str
    is_match: bool  # False for the nearest miss
    score: float  # from 0 to 100
    scale: int  # 100, or 1 if the published number is read as a fraction
    settings: Settings  # for `BLEU`
    is_sentence_mean: bool
    also: list[str]  # other conventions that give this score with the same changes
    tried: int  # how many different scores the search met

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


class _Trial(NamedTuple):
    convention: str
    changes: Settings


def under_every_convention(
    hypotheses: Any, references: Any, **overrides: Any
) -> list[ConventionScore]:
    """Corpus BLEU under each convention. Raises only if none of them can score the input."""
    rows, table = corpus_rows(hypotheses, references), []
    for name in _conventions(overrides):
        tool, differences = CONVENTIONS[name], []
        try:
            metric = BLEU(**{**overrides, "convention": name})
            differences = _differences(tool, overrides)
            result = result_for(metric, rows)
            review(metric, result.stats, lambda _: None)  # the default may refuse what others score
        except InputError as error:
            table.append(ConventionScore(name, tool.about, differences, problem=str(error)))
        else:
            table.append(
                ConventionScore(name, tool.about, differences, result.score, result.signature)
            )
    if all(one.problem for one in table):
        raise InputError(table[0].problem)
    return table


def find_matches(published: str, hypotheses: Any, references: Any, **overrides: Any) -> list[Match]:
    """Settings whose score rounds to `published`, simplest first; or else the nearest miss.

    Each score is listed once, with the fewest changes to a convention that give it. The search
    leaves alone the settings in `overrides`.
    """
    value, margin, scales = _read_number(published)
    rows = corpus_rows(hypotheses, references)
    trials = list(_trials(rows, overrides))
    alike: dict[float, list[tuple[_Trial, float]]] = defaultdict(list)
    for position, score in sorted(_scores(trials, rows, overrides)):
        alike[round(score, 6)].append((trials[position], score))

    def gap(match: Match) -> float:
        return abs(match.score * match.scale / 100 - value)

    found = []
    for (trial, score), *others in alike.values():
        scale = min(scales, key=lambda scale: abs(score * scale / 100 - value))
        also = [other.convention for other, _ in others if other[1:] == trial[1:]]
        settings = _settings(trial, overrides)
        is_mean = settings.get("aggregate", CONVENTIONS[trial.convention].aggregate) == "mean"
        found.append(Match(published, True, score, scale, settings, is_mean, also, len(alike)))
    matches = [match for match in found if gap(match) <= margin]
    return matches or [min(found, key=lambda one: gap(one) / one.scale)._replace(is_match=False)]


def _conventions(overrides: Settings) -> list[str]:
    if overrides.get("convention") is None:
        return list(CONVENTIONS)
    return [BLEU(convention=overrides["convention"]).convention]


def _fixed(overrides: Settings) -> set[str]:
    names = {name for name, value in overrides.items() if value is not None}
    return names | {_FIXED_BY[name] for name in names & _FIXED_BY.keys()}


def _differences(tool: Convention, overrides: Settings) -> list[str]:
    given = {name: value for name, value in overrides.items() if value is not None}
    ours, theirs = (
        one._asdict() | one.dialect._asdict() | given for one in (tool, CONVENTIONS[BASELINE])
    )
    idle = {"folding": not ours["lowercase"], "scores_no_match": ours["smooth"] == "none"}
    phrases = [
        phrase.format(ours[field]) if isinstance(phrase, str) else phrase[ours[field]]
        for field, phrase in _PHRASES.items()
        if ours[field] != theirs[field] and not idle.get(field)
    ]
    return [_PLAINER.get(phrase, phrase) for phrase in phrases]


def _read_number(published: str) -> tuple[float, float, tuple[int, ...]]:
    """The value, how far a score can be from it and still round to it, and its possible scales."""
    text = str(published).strip().replace(",", ".")
    digits = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?|\.[0-9]+) ?(%?)", text)
    if not digits or float(digits[1]) > 100:
        raise InputError(
            f"The score to match must be a number from 0 to 100, such as 27.3 or 0.273; "
            f"got {published!r:.40}."
        )
    value, decimals = float(digits[1]), len(digits[1].partition(".")[2])
    may_be_fraction = value <= 1 and decimals and not digits[2]
    return value, 0.5 * 10.0**-decimals + 1e-11, (1, 100) if may_be_fraction else (100,)


def _trials(rows: Rows, overrides: Settings) -> Iterator[_Trial]:
    """Each convention with no change, then with one, and so on."""
    names, fixed, segmenters = _conventions(overrides), _fixed(overrides), _segmenters(rows)
    for size, name in product(range(MAX_CHANGES + 1), names):
        if size > 1 and name in _WITHOUT_OPTIONS:
            continue
        axes = _axes(name, segmenters if name in _USED_WITH_SEGMENTERS else [])
        free = [options for setting, options in axes.items() if setting not in fixed]
        for chosen in combinations(free, size):
            for changes in product(*chosen):
                yield _Trial(name, dict(changes))


def _axes(name: str, segmenters: list[str]) -> dict[str, list[tuple[str, Any]]]:
    """For each setting, the changes to it that are worth a try; likelier settings first."""
    tool = CONVENTIONS[name]
    usual: dict[str, Any] = {
        "lowercase": (True, False),
        "tokenize": ("13a", "none", "intl", "zh", "char", *segmenters),
        "ref_length": REF_LENGTHS,
        "smooth": ("none", "exp", "floor", "add-k", "add-k-all", "exp-length"),
    }
    axes = {
        setting: [(setting, value) for value in values if value != getattr(tool, setting)]
        for setting, values in usual.items()
    }
    axes["effective_order"] = [("effective_order", not tool.effective_order)]
    if tool.effective_sentences:
        axes["effective_order"].append(("effective_order", False))
    axes["max_order"] = [("max_order", n) for n in (1, 2, 3)]
    axes["max_order"] += [("weights", (0,) * n + (1,)) for n in (1, 2, 3)]
    axes["aggregate"] = [("aggregate", "corpus" if tool.aggregate == "mean" else "mean")]
    return axes


def _segmenters(rows: Rows) -> list[str]:
    step = len(rows) // 100 + 1
    sample = "".join(str(rows.hypotheses[row]) for row in range(0, len(rows), step))
    names = []
    for name, script in _SEGMENTERS.items():
        if rows.is_text and 20 * len(re.findall(script, sample)) > len(sample):
            try:
                BLEU(tokenize=name)
            except MissingExtraError:
                continue
            names.append(name)
    return names


def _settings(trial: _Trial, overrides: Settings) -> Settings:
    given = {name: value for name, value in overrides.items() if value is not None}
    return {"convention": trial.convention, **given, **trial.changes}


def _scores(trials: list[_Trial], rows: Rows, overrides: Settings) -> Iterator[tuple[int, float]]:
    """The position and score of each trial that can be scored."""
    if not rows:
        raise InputError("There are no segments to score.")
    variants = Variants(rows, max(BLEU(**overrides).max_order, 4))
    problems = []
    for position, trial in enumerate(trials):
        try:
            yield position, variants.score(BLEU(**{**overrides, **_settings(trial, overrides)}))
        except InputError as error:
            problems.append(error)
    if len(problems) == len(trials):
        raise problems[0]
