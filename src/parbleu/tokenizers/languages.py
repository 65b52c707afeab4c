"""The tokenizer that goes with a language tag."""

from __future__ import annotations

import re

from parbleu.errors import InputError

_LANGUAGES = {
    "zh": "zh zho chi cmn yue lzh cn chinese mandarin cantonese 中文",
    "ja-mecab": "ja jpn jp japanese 日本語",
    "ko-mecab": "ko kor kr korean 한국어",
    "char": "th tha thai lo lao km khm khmer my mya bur burmese bo bod tib tibetan dz dzo",
}
_ALSO_REGIONS = ("my", "dz", "bo", "km", "th", "cn")  # Malaysia, Algeria, Bolivia, the Comoros...
_VARIANTS = "tw hk mo sg kp kh mm la simpl simplified traditional classical"


def for_language(tag: str) -> str | None:
    """The tokenizer for a tag such as `zh`, `zho_Hans` or `ja-JP`, or a pair's target language.

    None is for a language with spaces. If the tag could be a pair, or a language and its region,
    the text is to decide: that is `auto`.
    """
    if not isinstance(tag, str) or not tag.strip():
        raise InputError(f"lang must be a tag such as 'zh' or a pair such as 'en-zh', not {tag!r}.")
    tag = tag.strip().lower() if tag.isupper() else tag.strip()
    first, *rest = re.split(r"[\W_]+|(?<=[a-z])2(?=[a-z])", tag)
    languages = [first, *(part for part in rest if not _is_script_or_region(part))]
    target = languages[-1].lower()
    if len(languages) == 2 and target in _ALSO_REGIONS and first.lower() != target:
        return "auto"
    return next((name for name, tags in _LANGUAGES.items() if target in tags.split()), None)


def _is_script_or_region(part: str) -> bool:
    is_script = len(part) == 4 and part.lower() != "thai"
    is_region = not part.isalpha() or (part.isupper() and part not in ("ZH", "JA", "KO", "EN"))
    return is_script or is_region or part.lower() in _VARIANTS.split()
