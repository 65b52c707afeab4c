"""What a model writes around its answer: control tokens, and reasoning.

Each function takes `kept`, the row's references. A tag that they have inside them is text.
"""

import re

_NAMES = """s /s pad bos eos sos go start end startseq endseq sos/eos sep cls eod eop sop eot eoa
eom eoh end_of_turn start_of_turn end_of_utterance role_end [be]os_token seed:[be]os seed:pad
endoftext extra_id_\\d+ special_\\d+ \\|turn turn\\|"""
_TOKEN = (
    rf"\ufeff|<(?i:{'|'.join(_NAMES.split())})>|<[|｜][^\s<>|｜]{{1,60}}[|｜]>|\[\|\w{{1,30}}\|\]"
    r"|\[(?:CLS|SEP|PAD|[BES]OS|EOT|START|END|gMASK|/?INST)\]|\[e~\["
)
_LONGEST_TOKEN = 70
# A chat template names the speaker between two tokens, or after one.
_SPEAKER = r"<\|?(?:\w*start\w*|turn)\|?>(?:assistant|model)\b"
_FINAL_CHANNEL = r"<\|channel\|>final<\|message\|>"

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
_CODE = (
    rf"(?:__(?:{_TWO}|{_THREE}(?:_{_SCRIPT})?)__|{_BARE_CODE})(?=\s+[^\s=]|[^\0-\x7f])"
    rf"|>>[a-z]{{2,3}}(?:_{_SCRIPT})?<<|<2(?:{_TWO}|{_THREE})>"
)
_OPENING = re.compile(rf"\s*({_FINAL_CHANNEL}|{_SPEAKER}|{_TOKEN}|{_CODE})")
_ENDING = re.compile(rf"(?:{_TOKEN})(?:\s*(?:{_BARE_CODE}))?\Z")  # mBART ends with `</s> en_XX`
_LAST_OF_AN_ENDING = frozenset(">[]_\ufeff")  # each has one among its last five characters

_THINK = r"(?:\w{1,12}[:_])?think"
_LONE_CLOSER = (
    rf"</{_THINK}>|\[/THINK\]|◁/think▷|<\|(?:/think|end_of_thought|END_THINKING|inner_suffix)\|>"
    rf"|<channel\|>|{_FINAL_CHANNEL}"
)
_OPENER = re.compile(
    rf"\s*(<(?:{_THINK}|thinking|thought|reasoning)>|\[THINK\]|◁think▷|<\|channel>thought"
    r"|<\|(?:think|begin_of_thought|START_THINKING|inner_prefix)\|>|<\|channel\|>analysis"
    r"|Here is my thought process:)(?! (?:tag|token)s?\b)"
)
_CLOSER = re.compile(rf"{_LONE_CLOSER}|</(?:thinking|thought|reasoning)>|Here is my response:")
_PROMPT_OPENED = re.compile(_LONE_CLOSER)
_ANSWER = re.compile(r"\s*<(answer|response)>")
_BEFORE_A_MENTION = re.compile(
    r"(?:[`'\"“‘「(]"
    r"|\b(?i:the|an?|with|by|of|to|as|like|and|or|is|tag|token|(?:use|write|emit)s?) )\Z"
)
_AFTER_A_MENTION = re.compile(r"[`”’」)]|[.,;，。](?:\s|\Z)| (?:tag|token|marker)s?\b| ?标[签记]")


def without_control_tokens(text: str, kept: str | None) -> tuple[str, str | None]:
    """The answer alone, and what went: control (tokens only), reasoning, or unfinished.

    `kept` is None for a reference, in which no prompt has opened a block.
    """
    may_be_opened, kept = kept is not None, kept or ""
    start, cause = 0, None
    if (final := text.find("assistantfinal")) >= 0 and text.lstrip().startswith("analysis"):
        start, cause = final + len("assistantfinal"), "reasoning"  # gpt-oss, less its tokens
    while True:
        if (opener := _OPENER.match(text, start)) and opener[1] not in kept:
            closers = (one for one in _CLOSER.finditer(text, start) if not _is_quoted(one))
            if (closer := next(closers, None)) is None:
                return "", "unfinished"
            start, cause = closer.end(), "reasoning"
        elif (token := _OPENING.match(text, start)) and token[1] not in kept:
            start, cause = token.end(), cause or "control"
        elif may_be_opened and (end := _end_of_prompts_block(text, start, kept)):
            start, cause, may_be_opened = end, "reasoning", False
        else:
            break
    stop = _start_of_ending(text, start, kept)
    answer = _ANSWER.match(text, start, stop)
    if answer and answer[0].strip() not in kept and (answer[1] == "answer" or cause == "reasoning"):
        inner, _, after = text[answer.end() : stop].partition(f"</{answer[1]}>")
        if not after.strip():
            return inner.strip(), cause or "control"
    if cause is None and stop == len(text):
        return text, None
    return text[start:stop].strip(), cause or "control"


def without_any_control_token(text: str) -> str:
    return re.sub(_TOKEN, " ", text) if "<" in text or "[" in text or "\ufeff" in text else text


def is_control_token(token: str) -> bool:
    return (found := _OPENING.match(f"{token} x")) is not None and found[1] == token


def _end_of_prompts_block(text: str, start: int, kept: str) -> int:
    """Where a block that the prompt opened is closed, or 0."""
    end = 0
    for closer in _PROMPT_OPENED.finditer(text, start):
        before = text[max(closer.start() - 8, 0) : closer.start()]
        if closer[0] in kept or _is_quoted(closer) or _BEFORE_A_MENTION.search(before):
            break
        if not end and closer[0].replace("/", "") in text[start : closer.start() + 1]:
            break  # it is half of a pair, within the text
        end = closer.end()
    return end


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
