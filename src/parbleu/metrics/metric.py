"""What all metrics have in common: their methods. The functions below are for parbleu's layers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from parbleu.counting.chooser import BY_ROW, EVERY_CHOICE, SPACED_OPENING, Chooser
from parbleu.counting.engine import Engine
from parbleu.counting.stats import Stats
from parbleu.counting.tally import Total
from parbleu.errors import InputError, Notify, warn
from parbleu.metrics.results import Result
from parbleu.metrics.scorer import Scorer
from parbleu.metrics.signature import Signature
from parbleu.metrics.spec import Spec
from parbleu.segments.checks import Names, Notice, deliver, notices, notices_of_row
from parbleu.segments.columns import Column, as_column
from parbleu.segments.findings import Findings, Found
from parbleu.segments.rows import Rows, corpus_rows, sentence_rows

if TYPE_CHECKING:
    from parbleu.counting.ngrams import Scores
    from parbleu.counting.pairwise import Report

R = TypeVar("R", bound=Result)


class Metric(Generic[R]):
    """Immutable, picklable and safe to share between threads.

    `references[i]` belongs to `hypotheses[i]`, and is one reference or a list of them. A segment is
    a string, which is tokenized, or a sequence of strings or integers, which is not.
    """

    name: str
    convention: str
    normalize: bool
    strip: bool | None
    aggregate: str = "corpus"
    higher_is_better: ClassVar[bool] = True
    range: ClassVar[tuple[float, float]] = (0, 100)

    _spec: ClassVar[Spec]
    _result: type[R]
    _given: dict[str, Any]

    def __new__(cls, **settings: Any) -> Self:
        self = super().__new__(cls)
        defaults = cls.__init__.__kwdefaults__ or {}
        self._given = {
            name: settings[name]
            for name, default in defaults.items()
            if name in settings
            and (type(settings[name]), settings[name]) != (type(default), default)
        }
        return self

    def corpus(self, hypotheses: Any, references: Any) -> R:
        """Score a corpus."""
        return self._reviewed(self._score_rows(corpus_rows(hypotheses, references)))

    @classmethod
    def from_signature(cls, text: str, **overrides: Any) -> Self:
        """The metric behind one of our signatures, or one of sacreBLEU's."""
        return cls(**cls._overridden(settings_in(Signature.parse(text), cls), overrides))

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that were given."""
        return dict(self._given)

    def replace(self, **changes: Any) -> Self:
        """A metric like this one, with some settings changed."""
        return type(self)(**{**self._given, **changes})

    def _count_with(self, chooser: Chooser) -> None:
        """End `__init__` with this."""
        self._chooser, self._scorer = chooser, Scorer(type(self).__name__, chooser, self._fields)
        self._is_frozen = True

    def _fields(self, tokenizers: Sequence[str], is_sentence: bool) -> dict[str, Any]:
        """The signature's fields that are this metric's own, for the tokenizers that ran."""
        raise NotImplementedError

    @classmethod
    def _overridden(cls, signed: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
        return signed | overrides

    def _score_rows(self, rows: Rows) -> R:
        return result_of(self, self._scorer.count(rows)[0])

    def _reviewed(self, result: R) -> R:
        review(self, result.stats)
        return result

    def __setattr__(self, name: str, value: Any) -> None:
        if "_is_frozen" in self.__dict__:
            raise AttributeError(f"A metric is immutable; use metric.replace({name}=...).")
        super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self._given, 2)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Metric) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash(self._scorer.identity)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._given.items())
        return f"{type(self).__name__}({settings})"


class AdditiveMetric(Metric[R]):
    """A metric whose counts add over segments."""

    def sentence(self, hypothesis: Any, references: Any) -> R:
        """Score one hypothesis against one reference or a list of them."""
        is_usual = type(references) is str or (type(references) is list and len(references) < 3)
        if is_usual and type(hypothesis) is str:
            if plain := self._chooser.by_row.count_sentence(hypothesis, references):
                return self._of_plain_row(plain, True)
            rows = sentence_rows(hypothesis, references)
        else:
            rows = sentence_rows(hypothesis, references)
            if plain := self._chooser.engine(BY_ROW, rows.is_text).count_plain_row(rows):
                return self._of_plain_row(plain, rows.is_text)
        return self._reviewed(self._result(self, self._scorer.count(rows)[0], True))

    def sentences(self, hypotheses: Any, references: Any) -> Scores:
        """A score for each segment."""
        import numpy as np

        stats, scores = self._scorer.count(corpus_rows(hypotheses, references), "scores")
        review(self, stats)
        return np.asarray(scores)

    def pairwise(self, hypotheses: Any, pool: Any) -> Scores:
        """M[i, j] scores hypotheses[i] with pool[j] as its reference."""
        sides = as_column(hypotheses, "hypotheses"), as_column(pool, "pool")

        def report(findings: Findings, size: int) -> None:
            names, may_refuse = Names(references=["pool"]), self._scorer.method.may_refuse
            deliver(notices([findings], size, names, may_refuse), warn)

        return pairs_of(self, *sides, report)

    def stats(self, hypotheses: Any, references: Any) -> Stats:
        """Counts that add with `+`, for `score`."""
        rows = corpus_rows(hypotheses, references)
        counted = self._chooser.count_under(rows, EVERY_CHOICE)
        return Stats.of(self._scorer.identity, rows.is_text, counted)

    def score(self, stats: Stats) -> R:
        """The result for what `stats` returned, or for a sum of those."""
        if not isinstance(stats, Stats):
            raise InputError(f"score takes what stats() returns, not {stats!r:.60}.")
        stats.expect(self._scorer.identity)
        return self._reviewed(result_of(self, stats))

    def _of_plain_row(self, counted: tuple[Total, int], is_text: bool) -> R:
        total, verdict = counted
        if verdict:
            deliver(notices_of_row(verdict, self._scorer.method.may_refuse), warn)
        return self._result._of_row(self, total, is_text)

    def _ngram_sources(self, engine: Engine) -> list[tuple[Engine, int]]:
        """For a metric of n-grams: each way that it cuts text, with the order counted there."""
        return []


def spec_of(kind: type[Metric[Any]]) -> Spec:
    return kind._spec


def scorer_of(metric: Metric[Any]) -> Scorer:
    return metric._scorer


def result_of(metric: Metric[R], stats: Stats, is_sentence: bool = False) -> R:
    """Without notices, which are then the caller's to give."""
    if not stats.tally.segments:
        raise InputError("There are no segments to score.")
    return metric._result(metric, stats, is_sentence)


def result_for(metric: Metric[R], rows: Rows) -> R:
    """The same for a whole corpus, whether or not the metric's counts add."""
    return metric._score_rows(rows)


def pairs_of(
    metric: AdditiveMetric[Any], hypotheses: Column, pool: Column, report: Report
) -> Scores:
    """`pairwise`, for a caller that gives the notices."""
    from parbleu.counting.pairwise import score_pairwise

    return score_pairwise(metric._chooser, metric._ngram_sources, hypotheses, pool, report)


def notices_for(
    metric: Metric[Any], stats: Sequence[Stats], findings: Sequence[Findings], names: Names
) -> Iterator[Notice]:
    """`stats` and `findings` have an item for each system."""

    def effect(system: int, found: Found) -> str:
        if not isinstance(metric, AdditiveMetric):
            return ""
        plain = metric.replace(plain_punctuation=True)._scorer
        change = metric._scorer.change_under(plain, stats[system], found)
        return f", and would move {metric.name} by about {change:+.1f}"

    yield from notices(
        findings, stats[0].tally.segments, names, metric._scorer.method.may_refuse, effect
    )
    yield from opening_notices(metric, stats[0])


def opening_notices(metric: Metric[Any], stats: Stats) -> Iterator[Notice]:
    for choice in stats.lacking() if metric._chooser.is_auto else ():
        yield Notice(
            "opening",
            f"The input opened with over {SPACED_OPENING:,} rows in a script with spaces and could "
            "not be read again, so each row was cut by its own script. Published scores cut all "
            f"by {choice[0]}: for that, name the tokenizer, or shuffle the rows.",
        )


def review(metric: Metric[Any], stats: Stats, notify: Notify = warn) -> None:
    if stats.findings:
        deliver(notices_for(metric, [stats], [stats.findings], Names()), notify)


def settings_named(name: str, kind: type[Metric[Any]]) -> dict[str, Any] | None:
    """What a name such as bleu-2, chrF++ or TER-mean sets. None if it is another metric's."""
    own, fields = re.sub(r"(?i)-mean$", "", name), kind._spec.fields
    if not re.fullmatch(kind._spec.name, own, re.IGNORECASE) or (
        own != name and "agg" not in fields
    ):
        return None
    settings = fields["metric"](own) if "metric" in fields else {}
    return settings | ({} if own == name else {"aggregate": "mean"})


def settings_in(signature: Signature, kind: type[Metric[Any]]) -> dict[str, Any]:
    """A signature that names no convention is sacreBLEU's."""
    name = signature.get("metric")
    named = settings_named(name, kind) if name else {}
    if named is None:
        raise InputError(f"That is a signature of {name:.40}, not of {kind.__name__}.")
    fields = Signature({key: value for key, value in signature.items() if key != "metric"})
    settings = {
        "convention": "sacrebleu",
        **named,
        **fields.settings(kind._spec.fields, kind.__name__),
    }
    return (
        {**kind._spec.when_unsigned, **settings}
        if settings["convention"] == "default"
        else settings
    )


def _rebuild(kind: type[Metric[R]], settings: dict[str, Any], version: int = 1) -> Metric[R]:
    """Pickles name this function, so it stays here."""
    if version == 1 and settings.get("convention") == "coco" and not settings.get("lang"):
        # In version 1, coco split at spaces, since there was no ptb tokenizer.
        settings = {**settings, "tokenize": settings.get("tokenize") or "none"}
    return kind(**settings)
