"""All that a notice about text can say: the cause, its cure, and from what rate it counts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from parbleu.segments.line_ids import are_ids


class Cause(NamedTuple):
    what: str
    cure: str
    least_rate: float = 0  # below this share of the rows, it is ordinary text
    refused_rate: float = 2  # from this share it is refused by default; 2 means never
    needs_company: bool = False  # no notice when a single sentence is scored
    fewest_rows: int = 1  # in fewer rows than this, it may be chance
    is_of_pairs: bool = False  # it means something only if the references are the row's own
    is_sized: bool = False  # plain_punctuation cures it, so its effect can be measured
    holds_for: Callable[[Sequence[Any]], bool] = lambda sample: True  # asked of its first rows


def _punctuation(what: str, least_rate: float) -> Cause:
    """Most test sets differ so in some rows. The rates are above those of WMT22's systems."""
    cure = "plain_punctuation=True (--plain-punctuation) counts them as equal"
    return Cause(what, cure, least_rate, is_of_pairs=True, is_sized=True)


_STRAY = 0.005  # real systems leave a flaw in a line or two, which does not move a score
_NEARLY_ALL = 0.8  # a model may drop an id now and then
_AS_GIVEN = "strip=False (--no-strip) scores the text as it is"
_STRIP = "strip=True (--strip)"
_UNCUT = "a script without spaces, which this tokenizer does not cut into words,"
_AUTO = "To have it cut, use tokenize='auto' (-tok auto)"
_WRONG_LANG = (
    "lang (-l) names the target language, or a pair such as en-zh. Correct it, or leave it out"
)

CAUSES = {
    # What was done to the text.
    "control": Cause("control tokens", f"They were removed; {_AS_GIVEN}"),
    "reasoning": Cause("reasoning before the answer", f"It was removed; {_AS_GIVEN}"),
    "unfinished": Cause(
        "reasoning that never ends",
        "That counts as an empty answer; generate again with room for more tokens",
    ),
    "normalized": Cause(
        "text that was not in Unicode's NFC",
        "It was composed first; normalize=False (--no-normalize) skips that",
    ),
    # What has more than one reading.
    "subwords": Cause("subword marks", f"{_STRIP} joins the pieces; {_AS_GIVEN}", _STRAY, 0.1),
    "escapes": Cause("Moses' escapes", f"{_STRIP} decodes them; {_AS_GIVEN}", _STRAY, 0.1),
    "line ids": Cause(
        "an id before or after the text, on both sides,",
        "It would match as a word. Cut it off, or if a space or a tab sets it apart, read it as "
        f"the id with --line-ids; {_AS_GIVEN}",
        least_rate=_NEARLY_ALL,
        refused_rate=_NEARLY_ALL,
        holds_for=are_ids,
        is_of_pairs=True,
    ),
    # A call refuses this at once. In a running total, what a model wrote may fit so by chance.
    "layout": Cause(
        "references that seem to be transposed, or split into words,",
        "references[i] holds the whole references of hypotheses[i]. If they are meant as they are, "
        "pass parbleu.References(references)",
        least_rate=0.5,
        refused_rate=0.5,
    ),
    "uncut by lang": Cause(_UNCUT, _WRONG_LANG, 0.1, 0.1),
    "not Chinese, by lang": Cause(_UNCUT, _WRONG_LANG, 0.1, 0.1),
    # Why a score is lower or higher than its owner may expect.
    "not the answer": Cause(
        "control tokens or reasoning",
        f"This convention counts them as words; {_STRIP} removes them",
    ),
    "ran on": Cause(
        "text after an end token",
        "Both count as words. Stop the generation at that token, or cut each output there",
        _STRAY,
    ),
    "entities": Cause(
        "HTML entities that the other side lacks",
        f"{_STRIP} decodes them",
        _STRAY,
        is_of_pairs=True,
    ),
    "unknown": Cause(
        "<unk> in both the output and the reference",
        "These match each other, whatever words they stand for; score against the original text",
        _STRAY,
        is_of_pairs=True,
    ),
    "tokenized": Cause(
        "text that looks tokenized already",
        "Detokenize it, or scores will not compare with others' (--force silences this)",
        0.2,
        needs_company=True,
    ),
    "empty": Cause(
        "no output",
        "That counts as no words; check that generation finished",
        _STRAY,
        needs_company=True,
        is_of_pairs=True,
    ),
    "unreferenced": Cause(
        "a blank reference for an output",
        "It can match nothing; fill in the reference, or drop the row",
        _STRAY,
        needs_company=True,
        is_of_pairs=True,
    ),
    "drift": Cause(
        "output that matches a neighbouring reference better than its own",
        "Look there for a line that was dropped, split or added, or join by id with --key",
        is_of_pairs=True,
    ),
    "quotes": _punctuation("quotation marks in another style than in {references}", 0.15),
    "apostrophes": _punctuation("apostrophes in another style than in {references}", 0.2),
    "width": _punctuation("punctuation of another width than in {references}", 0.2),
    "danda": _punctuation("a danda that is spaced otherwise than in {references}", 0.2),
    "script": Cause(
        "output in another script than {references}",
        "Check the file, and the language that the system was asked for",
        0.2,
        fewest_rows=2,
        is_of_pairs=True,
    ),
    "copy": Cause(
        "output that copies the source, where {references} does not,",
        "Check the file, and that the system was asked to translate",
        0.1,
    ),
    "korean": Cause(
        "Korean",
        "13a leaves particles on their words, which lowers the score; lang='ko' (-l ko) cuts "
        "them off, as sacreBLEU does",
        0.5,
    ),
    "cut already": Cause(
        "text that is cut into words already",
        "It was scored by character, as WMT does; tokenize='none' (-tok none) scores those words, "
        "which gives a lower number",
        0.5,
    ),
    "uncut": Cause(_UNCUT, _AUTO, 0.1),
    "not Chinese": Cause(_UNCUT, _AUTO, 0.1),
    "uncut by TER": Cause(
        _UNCUT,
        "To have it cut, use normalized=True, asian_support=True (--ter-normalized "
        "--ter-asian-support)",
        0.1,
    ),
}
