"""sacreBLEU's statistics for each segment. Its own code still sums, resamples, scores and signs."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, wraps
from operator import attrgetter
from types import ModuleType
from typing import Any

from parbleu.compat.acceleration.counts import chooser_for, count_tokens
from parbleu.compat.acceleration.patching import Originals, is_original, is_verified, note_call
from parbleu.compat.acceleration.recipes import Recipe, Streams, bleu_recipe, chrf_recipe
from parbleu.core.formulas import TerCounts
from parbleu.metrics.ter import TER

FILES = (
    *(f"metrics/{name}.py" for name in ("base", "bleu", "chrf", "helpers", "lib_ter", "ter")),
    *(f"tokenizers/tokenizer_{name}.py" for name in ("13a", "char", "intl", "none", "re", "zh")),
)
VERIFIED = {
    "2.2.0": "1520d668044e8722",
    "2.2.1": "1520d668044e8722",
    "2.3.0": "f314d2b9d7698f4a",
    "2.3.1": "f314d2b9d7698f4a",
    "2.3.2": "c6d3aed6450cc16e",
    "2.3.3": "c6d3aed6450cc16e",
    "2.4.0": "c6d3aed6450cc16e",
    "2.4.1": "c6d3aed6450cc16e",
    "2.4.2": "c6d3aed6450cc16e",
    "2.4.3": "715589cbee9ea7d4",
    "2.5.0": "715589cbee9ea7d4",
    "2.5.1": "98277b287409b2f7",
    "2.6.0": "752279192a4abe12",
}

_DEFERRED = "_parbleu_references"  # a metric as it was built, and the references that it was given
_TOKENIZED_LINES = 100  # BLEU warns when this many hypotheses end in " ."
_TER_PARTS = Originals(
    "_shift _perform_shift _find_shifted_pairs _flip_trace trace_to_alignment "
    "BeamEditDistance.__init__ BeamEditDistance.__call__ BeamEditDistance._edit_distance"
)
_TER_CONSTANTS = {
    **dict.fromkeys(("_COST_INS", "_COST_DEL", "_COST_SUB"), 1),
    "_BEAM_WIDTH": 25,
    "_MAX_SHIFT_SIZE": 10,
    "_MAX_SHIFT_DIST": 50,
    "_MAX_SHIFT_CANDIDATES": 1000,
}


def speed_up(package: ModuleType) -> None:
    if package.__name__ != "sacrebleu":  # the program has put a drop-in in its place
        return
    library, metrics = f"sacreBLEU {package.__version__}", package.metrics
    if not is_verified(library, package, FILES, VERIFIED):
        return
    if is_original(metrics.base.Metric._extract_corpus_statistics):
        _replace_statistics(library, metrics)
    if is_original(metrics.ter.translation_edit_rate):
        _replace_edits(library, metrics.ter, metrics.lib_ter)


def _replace_statistics(library: str, metrics: Any) -> None:
    """For BLEU and chrF, whose every score, interval and paired test begins with this method."""
    base, bleu, chrf = metrics.base.Metric, metrics.bleu.BLEU, metrics.chrf.CHRF
    original = base._extract_corpus_statistics

    def recipe_of(metric: Any) -> Recipe | None:
        if isinstance(metric, bleu):
            return bleu_recipe(metrics.bleu, metric)
        return chrf_recipe(metrics.chrf, metric)

    @wraps(original)
    def extract(self: Any, hypotheses: Any, references: Any) -> Any:
        if not isinstance(self, (bleu, chrf)):
            return original(self, hypotheses, references)
        counted = _statistics(self, recipe_of, hypotheses, references)
        note_call(library, "BLEU" if isinstance(self, bleu) else "chrF", counted)
        if counted is None:
            return original(self, hypotheses, references)
        # sacreBLEU would warn here, so give it a small input that makes it do so.
        if _looks_tokenized(self, hypotheses, len(counted)):
            original(_twin(self), [" ."] * _TOKENIZED_LINES, [[""] * _TOKENIZED_LINES])
        return counted

    base._extract_corpus_statistics = extract
    for kind in (bleu, chrf):
        _defer_references(kind, recipe_of, extract)


def _statistics(
    metric: Any, recipe_of: Callable[[Any], Recipe | None], hypotheses: Any, references: Any
) -> Any:
    recipe, state = recipe_of(metric), vars(metric)
    if recipe is None:
        return None
    if references is not None:
        streams = Streams.of(references)
        counted = streams and recipe.statistics(metric, hypotheses, metric, streams)
        if streams and counted:
            metric.num_refs = streams.per_row
        return counted
    if _DEFERRED in state and "_ref_cache" not in state:
        as_built, streams = state[_DEFERRED]
        if recipe_of(as_built) == recipe:  # or it would cut the two sides in different ways
            return recipe.statistics(metric, hypotheses, as_built, streams)
    return None


def _looks_tokenized(metric: Any, hypotheses: Any, size: int) -> bool:
    if metric._force or size < _TOKENIZED_LINES:
        return False
    return sum(text.endswith(" .") for text in tuple(hypotheses)[:size]) >= _TOKENIZED_LINES


def _defer_references(kind: Any, recipe_of: Callable[[Any], Recipe | None], extract: Any) -> None:
    """A metric that is built with references finds their n-grams only if something asks for them.

    That is half of the command's work, and the core needs none of it.
    """
    original = kind.__init__

    @wraps(original)
    def build(self: Any, *args: Any, **settings: Any) -> None:
        references = settings.get("references")
        is_ours = type(self) is kind and kind._extract_corpus_statistics is extract
        streams = Streams.of(references) if is_ours and references is not None else None
        if streams is None:
            original(self, *args, **settings)
            return
        original(self, *args, **{**settings, "references": None})
        if recipe_of(self) is None:
            self._ref_cache = self._cache_references(references)
            return
        del self._ref_cache
        self.num_refs = streams.per_row
        setattr(self, _DEFERRED, (_twin(self), streams))

    def ngrams(self: Any) -> Any:
        as_built, streams = getattr(self, _DEFERRED)
        return as_built._cache_references(streams.columns)

    def plain_state(self: Any) -> dict[str, Any]:
        """So that a pickle is what it would have been, and opens without parbleu."""
        state = dict(vars(self))
        if state.pop(_DEFERRED, None) and "_ref_cache" not in state:
            state["_ref_cache"] = ngrams(self)
        return state

    if is_original(original):
        kind.__init__, kind.__getstate__ = build, plain_state
        kind._ref_cache = cached_property(ngrams)
        kind._ref_cache.__set_name__(kind, "_ref_cache")


def _twin(metric: Any) -> Any:
    twin = object.__new__(type(metric))
    vars(twin).update(vars(metric))
    return twin


def _replace_edits(library: str, ter: Any, lib_ter: ModuleType) -> None:
    """TER's time is nearly all in the search for edits, so it keeps even its tokenizer."""
    original = ter.translation_edit_rate
    chooser = chooser_for(TER, "sacrebleu", case_sensitive=True, pad_id=None)
    constants, expected = attrgetter(*_TER_CONSTANTS), tuple(_TER_CONSTANTS.values())

    @wraps(original)
    def edit_rate(words_hyp: Any, words_ref: Any) -> Any:
        is_intact = constants(lib_ter) == expected and _TER_PARTS.are_intact(lib_ter)
        is_plain = is_intact and type(words_hyp) is type(words_ref) is list
        counts = count_tokens(chooser, [[words_ref]], [words_hyp]) if is_plain else None
        note_call(library, "TER", counts)
        if counts is None:
            return original(words_hyp, words_ref)
        return counts[TerCounts.EDITS], len(words_ref)

    ter.translation_edit_rate = edit_rate
