"""TER's tokenizer: whitespace, unless it is asked to normalize or to drop punctuation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from parbleu.tokenizers.builtin import SYMBOLS, Rules, Style, decode_entities, role_in_13a
from parbleu.tokenizers.characters import IDEOGRAPHS, OTHER_UNSPACED, THAI_TO_KHMER, Ranges, within
from parbleu.tokenizers.tokenizer import Tokenizer

_MARKS = '.,?:;!"()'
_ASIAN_MARKS = "、。〈〉《》「」『』【】〔〕〖〗〘〙〚〛〜〝〞〟・！（），．：；？＂｡｢｣､･"
_IDEOGRAPHS = (
    *((0x2E80, 0x2EFF), (0x31C0, 0x31EF), (0x3200, 0x4DBF)),
    *((0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0xFE30, 0xFE4F)),
)
_POSSESSIVE = rf"'s(?=[ {re.escape(SYMBOLS)}]|\Z)"


@cache
def tercom(
    style: Style, normalized: bool, no_punct: bool, asian: bool, like_sacrebleu: bool
) -> Tokenizer:
    """Its name is tercom-asian if it cuts scripts that have no spaces."""
    dropped = (_MARKS + _ASIAN_MARKS * asian) * no_punct
    rules = Rules(lambda _: "word", dropped=dropped)
    if normalized:
        scripts: list[Ranges] = [_IDEOGRAPHS] if like_sacrebleu else [_IDEOGRAPHS, THAI_TO_KHMER]
        scripts += [IDEOGRAPHS, OTHER_UNSPACED] if style.word_breaks else []
        role = (lambda character: _asian_role(character, scripts)) if asian else role_in_13a
        rules = Rules(role, markup="&'\n", rewrite=_rewritten, dropped=dropped)
    name = "tercom-asian" if normalized and asian else "tercom"
    once = Tokenizer(name, style, rules=rules)
    if like_sacrebleu and normalized:  # which runs references through twice
        once.for_references = Tokenizer(name, style, split=lambda text: once(" ".join(once(text))))
    return once


def _asian_role(character: str, scripts: Sequence[Ranges]) -> str:
    stands_alone = character in _ASIAN_MARKS or any(within(character, one) for one in scripts)
    return "alone" if stands_alone else role_in_13a(character)


def _rewritten(text: str) -> str:
    text = decode_entities(text.rstrip().replace("\n-", "").replace("\n", " "))
    return re.sub(_POSSESSIVE, " 's", text)
