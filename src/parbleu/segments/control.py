"""What a model writes around its answer: control tokens, and reasoning.

Each function takes `kept`, the row's references. A tag that they have inside them is text.
"""

import re
from functools import lru_cache

_NAMES = r"""s /s pad bos eos sos go start end startseq endseq sos/eos sep cls eod eop sop eot eoa
eom eoh (?:start|begin|beginning|end)_of_\w{1,20} (?:role|im)?_end end_message [be]os_token
seed:[be]os seed:pad /?longcat_s endoftext (?:extra_id_|special_|reserved_|unused)\d+ \|turn
turn\|"""
_TOKEN = (
    rf"\ufeff|<(?i:{'|'.join(_NAMES.split())})>|<[|｜][^\s<>|｜]{{1,60}}[|｜]>|\[\|\w{{1,30}}\|\]"
    r"|\[(?:CLS|SEP|PAD|[BES]OS|EOT|START|END|gMASK|/?INST|END FINAL RESPONSE|unused\d+)\]|\[e~\["
)
_LONGEST_TOKEN = 70

# A chat template names who speaks. The name stays behind when special tokens are skipped.
_TURN = r"<\|?(?:\w*start\w*|turn|begin|seed:bos|im_user|im_assistant)\|?>"
_SPEAKER = rf"{_TURN}(?:assistant|model)\b|assistant\n(?=\s*\S)"
_PROMPT = re.compile(
    rf"\s*({_TURN}(?:system|user)\b|<[|｜](?i:system|user)[|｜]>|\[INST\]"
    r"|(?:system|user)\n|<｜begin▁of▁sentence｜>(?=[^｜]*+｜User｜>))"
)
_REPLY = re.compile(
    rf"{_TURN}(?:assistant|model)\b|<[|｜](?i:assistant)[|｜]>|\[/INST\]"
    r"|(?:assistant|\nmodel)\n"
)
_FINAL_CHANNEL = r"<\|channel\|>final(?: ?<\|constrain\|>\w+)?<\|message\|>"

# Language codes as M2M-100, SeamlessM4T, NLLB, mBART, Marian and MADLAD write them.
_TWO_LETTERS = """af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa ff fi fr fy
ga gd gl gu ha he hi hr ht hu hy id ig is it ja jv ka kk km kn ko ku ky lb lg ln lo lt lv mg mi mk
ml mn mr ms mt my nb ne nl nn no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta te
tg th tl tn tr ug uk ur uz vi wo xh yi yo zh zu"""
_THREE_LETTERS = """afr amh ara arb ary arz asm ast azj bel ben bos bul cat ceb ces ckb cmn cym dan
deu ell eng est eus fin fra fuv gaz gle glg guj heb hin hrv hun hye ibo ilo ind isl ita jav jpn kan
kat kaz khk khm kir kor lao lit ltz lug luo lvs mai mal mar mkd mlt mni mya nld nno nob npi nya oci
ory pan pbt pes pol por ron rus sat slk slv sna snd som spa srp swe swh tam tel tgk tgl tha tur ukr
urd uzn vie xho yor yue zho zlm zsm zul"""
_SCRIPTS = """Arab Armn Beng Cyrl Deva Ethi Geor Grek Gujr Guru Hang Hans Hant Hebr Jpan Khmr Knda
Laoo Latn Mlym Mtei Mymr Olck Orya Sinh Taml Telu Tfng Thaa Thai Tibt"""
_REGIONS = """XX AF AR AZ CN CZ DE EE ES FI GE HR ID IL IN IR IT KE KH KR KZ LK LT LV MK MM MN NP PK
PL RO RU SE SI TH TR UA VN ZA"""
_TWO, _THREE, _SCRIPT, _REGION = (
    f"(?:{'|'.join(names.split())})" for names in (_TWO_LETTERS, _THREE_LETTERS, _SCRIPTS, _REGIONS)
)
_BARE_CODE = rf"[a-z]{{3}}_{_SCRIPT}|{_TWO}_{_REGION}"
_VARIETY = rf"(?:[_-](?:{_SCRIPT}|[A-Za-z]{{2}}))?"
_CODE = (
    rf"(?:__(?:{_TWO}|{_THREE}|{_BARE_CODE})__|{_BARE_CODE})(?=\s+[^\s=]|[^\0-\x7f])"
    rf"|>>[a-z]{{2,3}}{_VARIETY}<<|<2(?:{_TWO}|{_THREE}){_VARIETY}>|\[{_TWO}_{_REGION}\]"
)
# Tutorials on captioning and translation use these. Each counts only at its own end, beside a word.
_FIRST_WORDS, _LAST_WORDS = r"(?:startseq|\[start\])(?= \w)", ("endseq", "[end]")
_OPENING = re.compile(rf"\s*({_FINAL_CHANNEL}|{_SPEAKER}|{_TOKEN}|{_CODE}|{_FIRST_WORDS})")
_ENDING = re.compile(
    rf"(?:(?:{_TOKEN})(?:\s*(?:{_BARE_CODE}))?"  # mBART ends with `</s> en_XX`,
    rf"| \[{_TWO}_{_REGION}\]"  # or in fairseq with `[en_XX]`
    rf"|(?<=[\w.!?]) (?:{'|'.join(map(re.escape, _LAST_WORDS))}))\Z"
)
_LAST_OF_AN_ENDING = frozenset(">[]_\ufeffq")  # each has one among its last five characters
_END_TOKEN = re.compile(
    r"</s>|<eos>|<end_of_turn>|<[|｜](?:im_end|return|eo[stm]|end)[^\s<>|｜]{0,20}[|｜]>"
)

_THOUGHT = r"(?:think(?:ing)?|thoughts?|reasoning)"
_BLOCK = rf"(?i:(?:\w{{1,12}}[:_])?think|{_THOUGHT}|scratchpad|思考)"
_BEGIN = r"(?:start|begin)"
_OPENER = re.compile(
    rf"\s*(<{_BLOCK}>|(?i:<\|(?:{_BEGIN}(?:_of)?_)?{_THOUGHT}(?:_{_BEGIN})?\|>)"
    r"|\[THINK\]|◁think▷|<\|channel>thought|<\|inner_prefix\|>|<\|channel\|>analysis"
    r"|<unused94>thought|\[unused16\]|<start_working_out>"
    r"|Thinking\.\.\.(?=\s(?s:.*?)\.\.\.done thinking\.)"  # as Ollama prints it
    r"|Here is my thought process:|Here are my reasoning steps:)(?! (?:tag|token)s?\b)"
)
# These end a block even where the prompt opened it.
_LONE_CLOSER = (
    rf"</{_BLOCK}>|(?i:<\|(?:(?:/|end_|end_of_){_THOUGHT}|{_THOUGHT}_end)\|>)"
    rf"|\[/THINK\]|◁/think▷|<channel\|>|<\|inner_suffix\|>|{_FINAL_CHANNEL}"
    r"|<unused95>|\[unused17\]|<end_working_out>|\[BEGIN FINAL RESPONSE\]"
)
_CLOSER = re.compile(
    rf"{_LONE_CLOSER}|<\|(?:content|answer|response)\|>|Here is my response:|\.\.\.done thinking\."
)
_PROMPT_OPENED = re.compile(_LONE_CLOSER)
_ESCAPED_BREAK = r"\n\n"  # in a file that keeps each output on one line
_WRAPPER = re.compile(
    r"\s*<((?i:answer|final_answer|final|response|output|solution|translation|translate))>"
)
_BEFORE_A_MENTION = re.compile(
    r"(?:[`“‘「(]|(?<![A-Za-z0-9.!?])['\"]"
    r"|\b(?i:the|an?|with|by|of|to|as|like|and|or|is|tag|token|(?:use|write|emit)s?) )\Z"
)
_AFTER_A_MENTION = re.compile(r"[`”’」)]|[.,;，。](?:\s|\Z)| (?:tag|token|marker)s?\b| ?标[签记]")


def without_control_tokens(text: str, kept: str | None) -> tuple[str, str | None]:
    """The answer alone, and what went: control (tokens only), reasoning, or unfinished.

    `kept` is None for a reference, in which no prompt has opened a block.
    """
    start, cause = _start_of_answer(text, kept or "", may_be_opened=kept is not None)
    kept = kept or ""
    stop = _start_of_ending(text, start, kept)
    # With no reasoning before them, tags other than <answer> may well be the answer's own XML.
    tag = _WRAPPER.match(text, start, stop)
    if tag and tag[0].strip() not in kept and (tag[1] == "answer" or cause == "reasoning"):
        inner, _, after = text[tag.end() : stop].partition(f"</{tag[1]}>")
        if not after.strip():
            start, _ = _start_of_answer(inner, kept, may_be_opened=False)
            return inner[start : _start_of_ending(inner, start, kept)].strip(), cause or "control"
    if cause is None and stop == len(text):
        return text, None
    return text[start:stop].strip(), cause or "control"


@lru_cache(maxsize=1024)
def always_go(head: str, tail: str) -> bool:
    """Whether these ends are control tokens around any plain text. A model repeats a few."""
    if not re.fullmatch(r"(?:<[^<>]+>|\s)*", tail):
        return False
    stand_in = "model"  # which a token that opens a turn would take with it
    is_plain = without_control_tokens(head + stand_in + tail, "") == (stand_in, "control")
    return is_plain and not _PROMPT_OPENED.search(tail)


def _start_of_answer(text: str, kept: str, *, may_be_opened: bool) -> tuple[int, str | None]:
    start, cause, may_have_prompt = 0, None, True
    if (final := text.find("assistantfinal")) >= 0 and text.lstrip().startswith("analysis"):
        start, cause = final + len("assistantfinal"), "reasoning"  # gpt-oss, less its tokens
    while True:
        if cause == "reasoning" and text.startswith(_ESCAPED_BREAK, start):
            start += len(_ESCAPED_BREAK)
        elif (opener := _OPENER.match(text, start)) and opener[1] not in kept:
            closers = (one for one in _CLOSER.finditer(text, start) if not _is_quoted(one))
            if (closer := next(closers, None)) is None:
                return len(text), "unfinished"
            start, cause = closer.end(), "reasoning"
        elif may_have_prompt and (turn := _PROMPT.match(text, start)) and turn[1] not in kept:
            # The prompt was decoded along with the answer, which is then the last reply.
            replies = [reply.end() for reply in _REPLY.finditer(text, start)]
            may_have_prompt = False
            if replies:
                start, cause = replies[-1], cause or "control"
        elif (token := _OPENING.match(text, start)) and token[1] not in kept:
            start, cause = token.end(), cause or "control"
        elif may_be_opened and (end := _end_of_prompts_block(text, start, kept)):
            start, cause, may_be_opened = end, "reasoning", False
        else:
            return start, cause


def runs_on(answer: str, kept: str) -> bool:
    """Whether a model went on after its end token. In HTML, `</s>` closes an `<s>`."""
    token = _END_TOKEN.search(answer)
    if token is None or token[0] in kept or _is_mentioned(token):
        return False
    return "<s>" not in answer[: token.start()]


def without_any_control_token(text: str) -> str:
    return re.sub(_TOKEN, " ", text) if "<" in text or "[" in text or "\ufeff" in text else text


def is_control_token(token: str) -> bool:
    found = _OPENING.match(f"{token} x")
    return (found is not None and found[1] == token) or token in _LAST_WORDS


def _end_of_prompts_block(text: str, start: int, kept: str) -> int:
    """Where a block that the prompt opened is closed, or 0."""
    end = 0
    for closer in _PROMPT_OPENED.finditer(text, start):
        if closer[0] in kept or _is_mentioned(closer):
            break
        if not end and closer[0].replace("/", "").rstrip(">") in text[start : closer.start() + 1]:
            break  # it is half of a pair, within the text
        end = closer.end()
    return end


def _is_mentioned(tag: re.Match[str]) -> bool:
    before = tag.string[max(tag.start() - 8, 0) : tag.start()]
    return _is_quoted(tag) or _BEFORE_A_MENTION.search(before) is not None


def _is_quoted(closer: re.Match[str]) -> bool:
    return _AFTER_A_MENTION.match(closer.string, closer.end()) is not None


def _start_of_ending(text: str, start: int, kept: str) -> int:
    stop, visible = len(text), len(text.rstrip())
    while not _LAST_OF_AN_ENDING.isdisjoint(text[max(visible - 5, 0) : visible]):
        ending = _ENDING.search(text, max(visible - _LONGEST_TOKEN, start), visible)
        if ending is None or ending[0] in kept:
            break
        stop = ending.start()
        while text.endswith(ending[0], start, stop):  # padding can be thousands long
            stop -= len(ending[0])
        visible = stop
        while visible > start and text[visible - 1].isspace():
            visible -= 1
    return stop
