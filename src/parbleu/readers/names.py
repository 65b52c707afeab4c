"""What people and tools call their columns."""

from __future__ import annotations

import re
from itertools import product

from parbleu.readers.cells import Role


def _names(*parts: str) -> set[str]:
    """Each way to take one word of every part, end to end."""
    return set(map("".join, product(*map(str.split, parts))))


_TEXT = "text texts str sentence translation answer answers summary caption output response"
_SYSTEMS = _names(
    "hyp hyps hypothesis hypotheses pred preds prediction predictions predict predicted output "
    "outputs systemoutput modeloutput mt translation candidate candidates generation generated "
    "generatedtext completion response"
)
_MORE_SYSTEMS = (
    _names("hyp pred predicted output generated model machine mt system sys actual", _TEXT)
    | _names("modelprediction filteredresps")  # the second is lm-evaluation-harness's
    | _names("机器 機器 模型 系统 系統 候选 候選", "译文 譯文 翻译 翻譯 输出 輸出 回答 预测 預測")
    | _names("输出 輸出 预测 預測 生成 翻译 翻譯", "结果 結果 文本")
    | _names("输出 輸出 预测 預測 机翻 機翻 機械翻訳 機械訳 出力 システム出力 予測 기계번역")
)
_REFERENCES = _names("ref reference target tgt gold groundtruth")
_MORE_REFERENCES = (
    _names("ref reference target tgt gold groundtruth human expected", _TEXT)
    | _names("sentencesraw")  # Karpathy's splits of caption sets
    | _names("参考 參考 标准 標準 人工", "译文 譯文 翻译 翻譯 答案 文本 摘要")
    | _names("参考 參考 参照 参照訳 参照文 正解 正解訳 참조번역")
)
_LISTS = _names("nbest samples generations translations completions responses")
# For each role, sets of `plain` names. One counts only if no earlier one fits a column.
USUAL_NAMES: dict[Role, tuple[set[str], ...]] = {
    "reference": (
        _REFERENCES | {f"{name}s" for name in _REFERENCES} | _names("ref reference", "a b c d"),
        _MORE_REFERENCES,
    ),
    "system": (_SYSTEMS, _MORE_SYSTEMS),
    "candidate": (_SYSTEMS | _LISTS, _MORE_SYSTEMS),
    "source": (
        _names("src source input prompt"),
        _names("src source", "text sentence") | _names("originprompt 原文 源文 源文本"),
    ),
    "label": (_names("label domain group category genre 领域 領域 类别 類別"),),
}
# Names that have other meanings too, and so count only where nothing else fits.
LAST_RESORTS: dict[Role, set[str]] = {
    "reference": _names("label labels answer answers 答案 译文 譯文 訳文"),
    "system": _names("译文 譯文 訳文"),
}
LONGEST_UNSPACED_NAME = 6  # a header or an id in Chinese is longer than a word may be
_NUMERALS = "0123456789一二三四"
DOCUMENT_IDS = "docid", "documentid", "document", "doc", "文档"
ANY_TEXT = ("text", "sentence", "segment", "caption")
PANDAS_INDEX = ("unnamed0", "indexlevel0")

_ID = (
    r"(?i:(.+[_ .-])?(id|idx|index|key|uid|uuid|guid)|([qs]|img|image|doc|seg|sent|coco|utt)id)"
    r"|\w+[a-z](I[dD]|Idx|Index)|.*(序号|序號|编号|編號)"
)
_GROUPS = _names(
    "lang language lp langpair languagepair pair domain subset dataset task docid documentid"
)


def plain(name: str) -> str:
    """A column's name without the case, spacing and punctuation that people vary."""
    return "".join(filter(str.isalnum, name.casefold()))


def stem(name: str) -> str:
    """What ref, ref2 and ref_b have in common."""
    name = plain(name)
    return name[:-1] if name.endswith(tuple("abcd")) else name.rstrip(_NUMERALS)


def fits(name: str, role: Role, names: set[str]) -> bool:
    """References may be numbered."""
    return (plain(name).rstrip(_NUMERALS) if role == "reference" else plain(name)) in names


def is_usual(name: str, role: Role | None = None) -> bool:
    """Whether it is a usual name for that role, or with no role, for any column."""
    name = plain(name)
    if role:
        return any(fits(name, role, names) for names in USUAL_NAMES[role])
    others = (*ANY_TEXT, "id", "idx", "index", "key", "序号", "编号", "译文")
    return name in others or any(is_usual(name, role) for role in USUAL_NAMES)


def is_id(name: str) -> bool:
    return re.fullmatch(_ID, name.strip()) is not None or plain(name) in PANDAS_INDEX


def is_group(name: str) -> bool:
    """Whether it names something that many rows share, and that no system would change."""
    return plain(name) in _GROUPS


def key_names(key: str | None) -> list[str]:
    return [name for name in (key or "").replace("，", ",").split(",") if name.strip()]
