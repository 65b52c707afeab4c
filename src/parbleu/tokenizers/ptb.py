"""pycocoevalcap's tokens, with no Java: Penn Treebank style, lower-cased, less the punctuation.

The rules come from watching what its PTB step does to text. Most words are letters alone, and only
need lower-casing. One pass finds the other *pieces*, such as `isn't` or `(asleep).`, and each
distinct piece meets the rules once. They read its *shape*, in which one character stands for each
kind of non-ASCII character, and the longest match makes the next token.

Time is linear: a rule that could read the same stretch from many starts has a bound on its reach.
No group is possessive, since Python matches those wrongly before 3.11.5.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

# Each kind of character, by what stands for it in a shape. Letters are é, and digits are º.
# The tool deletes a character of no kind, such as an emoji, and those are NUL.
_KINDS = {
    "’": "[’\x92]",
    "‘": "[‘‛\x91]",
    "“": "[“”«»‹›\x93\x94]",
    "„": "[„‟‚]",
    "‐": "[‐‑\u058a]",
    "²": "[⁰¹²³⁴-⁹]",
    "₂": "[₀-₉]",
    "±": "[⁺⁻₊₋]",
    "⁄": "⁄",
    "、": "、",
    "\xa0": "\xa0",
    "\xad": "\xad",
    "\t": "[\u2000-\u200a\u2028\u2029\u3000]",
    "©": (
        "[\x80\x85\x96\x97¡-¬®-¿×÷\u037e\u0387\u0589\u05be\u05c0\u05c3\u05c6\u05f3\u05f4"
        "\u0600-\u0603\u0606-\u060c\u0614\u061b\u061e\u061f\u066a\u066d\u06d4\u0700-\u070d"
        "\u07f6-\u07f8।॥฿๏\u1fbd–-‣…‰-‸※‾-⁂⁺-₎₠₤€℀-⅏⅓-⅞←-\u2bff。〒・！-･￠￡￥￦]"
    ),
    "¨": (  # accents and vowel signs
        "[\u02c2-\u0379\u0384\u0385\u03f6\u0483-\u0487\u055a-\u055f\u0591-\u05c7\u0615-\u061a"
        "\u064b-\u065e\u0670\u06d6-\u06fe\u070f-\u07b0\u07eb-\u07f3\u0900-\u0903\u093c-\u094e"
        "\u0951-\u0955\u0962\u0963\u0981-\u09e3\u0a01-\u0a4f\u0a81-\u0acf\u0b82-\u0bcd\u0c01-\u0c03"
        "\u0c3e-\u0c56\u0d3e-\u0d48\u0e31-\u0e4e\u0eb1-\u0ecd]"
    ),
}


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


# In any case, except that a word listed with a capital must start with one.
_ABBREVIATIONS = _listed("""
    adj adm adv al ala alex apr ariz assn assoc asst atty aug ave bhd bldg blvd brig bros calif capt
    cf cie cmdr co col colo conn corp cos cpl ct dak dec dept det dr drs ed.d elec ens esq est etc
    ext feb fla fri ft ga gen gov govs hon inc ind insp intl invt jan jos jr jul jun kan kans ky
    lieut lt ltd maj mar md messrs mfg mich minn mlle mme mo mon mont mr mrs ms msgr mt mtg natl neb
    nev nov oct okla penn pfc ph ph.d plc ppte ppty pres prof pte ptes pty ptys pvt rd rep reps rev
    rt sen sens sep sept seq sfc sgt spc sq sr st ste supt sys tel tenn thu thurs treas tue tues
    univ va vs vt wed wis wisc wm wyo
    Ark Az Del Ill La Mass Miss Ore Pa Tex Wash""")
_BEFORE_NUMBERS = _listed("art ca fig figs no nos op pp prop")
_MAY_KEEP_PERIOD = {word.lower() for word in _ABBREVIATIONS | _BEFORE_NUMBERS}
_SENTENCE_OPENERS = _listed("""
    A About According Additionally After An As At But Earlier He Her Here However If In It Last Many
    More Mr. Ms. Now Once One Other Our She Since So Some Such That The Their Then There These They
    This We What When While Yet You""")
_EXTENSIONS = (
    "bat|bmp|c|cgi|class|cpp|dll|docx?|exe|gif|gz|h|html?|jar|java|jpe?g|mov|pdf|php|pl|png|ppt|ps"
    "|py|sql|tar|txt|wav|x|xml|zip"
)

_LETTER, _DIGIT, _ALNUM, _SPACE = "[A-Za-zé]", "[0-9º]", "[A-Za-zé0-9º]", r"[ \t-\r\xa0]"
_APOSTROPHE, _ANY_APOSTROPHE = "(?:['’]|&apos;)", "(?:['’‘`]|&apos;)"
_CLITIC = "(?i:[smd]|re|ve|ll)"
_NOT = f"[nN]{_ANY_APOSTROPHE}[tT]"
_ELISION = f"{_ANY_APOSTROPHE}(?!{_CLITIC}(?!{_ALNUM}))"
_WORD = "[A-Za-zé¨\xad][A-Za-zé¨\xad0-9º]*+"
_PART = f"(?:[DLOdlo]{_ELISION}(?={_ALNUM}{{2}}))?{_ALNUM}++"
_SLASHED_PART = "[A-Za-z0-9]{1,99}+(?:-[A-Za-z]{1,99}+){0,2}"
_ACRONYM = r"[A-Za-z](?:\.[A-Za-z]){1,20}\."
_NOT_IN_ADDRESS = r' \t-\r"<>|(){}'
_PATH = rf"[^{_NOT_IN_ADDRESS}]+[^{_NOT_IN_ADDRESS}.,!?-]"
_NAME = "[A-Za-z][A-Za-z0-9_:.-]{0,99}+"
_ATTRIBUTE = f""" ++{_NAME}(?: *+= *+(?:"[^"]{{0,999}}+"|'[^']{{0,999}}+'))?"""
_EYE = r"[-^x=~<>']"

_WORDS = (  # only these can keep a period that follows
    rf"{_WORD}(?:[.!?]{_WORD})*",  # dog, amazon.de
    rf"{_PART}(?:[-‐_]{_PART})*",  # 5kg, two-seat, o'clock
    rf"[A-Za-z0-9][A-Za-z0-9.,\xad]{{0,99}}+(?:-(?:{_ACRONYM}|[A-Za-z0-9\xad]++))+",  # 3.5-inch
    r"[A-Z]++(?:(?:&(?i:amp;)?|\+)[A-Z]++)+",  # AT&T
)
_AS_WRITTEN = (
    # Numbers, and words with slashes
    rf"[-+]?{_DIGIT}*+(?:[.,:]{_DIGIT}++)*(?<={_DIGIT})",  # -1,000.5
    rf"{_DIGIT}{{1,2}}[-/]{_DIGIT}{{1,2}}[-/]{_DIGIT}{{2,4}}",  # 1/2-2022
    rf"(?:{_DIGIT}{{1,4}}[- \xa0])?{_DIGIT}{{1,4}}[/⁄]{_DIGIT}{{1,4}}",  # 1-1/2
    r"±?(?:²++|₂++)",
    rf"{_SLASHED_PART}(?:\\?/{_SLASHED_PART}){{1,2}}",  # and/or
    # Apostrophes that belong to a word
    rf"[A-HJ-XZn]{_ELISION}{_LETTER}{{2,}}",  # M'Baku
    rf"{_LETTER}{{2,99}}+(?<=[aeiouyAEIOUY]){_ELISION}[aeiouA-Z]{_LETTER}*+",  # ma'am
    rf"(?i:[djl]|dunkin|ol|somethin|y(?=.{_LETTER})){_APOSTROPHE}(?!{_CLITIC})",
    rf"{_APOSTROPHE}(?i:n{_APOSTROPHE}|em|till?|cause|[2-9]0s|[0-9]{{2}}(?={_SPACE}))",
    r"(?i:c'mon|c['’]est|cap'n|cont'd\.|e'er|ev'ry|li'l|nat'l|nor'easter|o['’]o|s'mores)",
    rf"(?i:'t(?=is|was)|'n(?={_SPACE})|’n)",
    # Addresses, file names and markup
    rf"(?i:https?)://{_PATH}",
    rf"(?i:www)\.(?:[^{_NOT_IN_ADDRESS}.,!?]{{1,63}}+\.){{1,9}}[A-Za-z]{{2,4}}(?:/{_PATH})?",
    rf"(?:[^{_NOT_IN_ADDRESS}!$',-`]{{1,63}}+\.){{1,9}}(?i:com|edu|net|org)(?:/{_PATH})?",
    rf"<?[A-Za-z0-9][^{_NOT_IN_ADDRESS}\xa0@]{{0,99}}+@(?!\.)(?:\.?[^{_NOT_IN_ADDRESS}\xa0.]++)+>?",
    rf"(?:[A-Za-zé¨0-9º]{{1,99}}+\.){{1,9}}(?i:{_EXTENSIONS})(?={_SPACE}|[.,!?])",
    rf"<(?:{_NAME}(?:{_ATTRIBUTE}){{0,50}} *+/?|/{_NAME}|[!?][A-Za-z-][^>]{{0,999}}+) *+>",
    r"#[A-Za-zé¨\xad]++|@[A-Za-z_][A-Za-z0-9_]*+|&#[0-9]++;",
    # The rest
    r"(?i:anti-|pro-|c\+\+|[cf]#|-[lr][rsc]b-|(?:canada|eu|japan|korean|non|sino)-u\.s)",
    rf"[A-Z]++\$|[!?]{{2,}}|\*++|(?:\\\*){{1,3}}|_++|#++|@++|<<|>>|-{{5,}}|{_EYE}_{_EYE}",
)
_RESPELLED = (  # the brackets and quotes in these get Treebank spellings
    rf"'{_CLITIC}(?![A-Za-z])|(?:’|&apos;){_CLITIC}|{_NOT}",  # 's, n't
    # A telephone number
    r"(?:\([0-9]{2,3}\)[ \xa0]?|\+{0,2}(?:[0-9]{2,4}[- \xa0]){1,2})[0-9]{3,4}[- \xa0]?[0-9]{3,5}",
    r"(?:[<>]?[:;=][-o*']?[()DPdpO\[\]{|\\@]|:3)(?![A-Za-z0-9])",  # :-)
    rf"\((?:{_EYE}[._]?{_EYE}|(?!-){_EYE}-(?!-){_EYE})\)",  # (^_^)
    r"[’‘“„`]{1,2}|''|\.{3,5}|(?:\.[ \xa0]){2,4}\.|-{2,4}|&(?i:amp|apos|quot|[lg]t|nbsp|[mn]dash);",
    r"[!-~©±⁄、]",  # any other sign stands alone
)
# One match tries every rule, and its groups say how far each one reaches.
_RULES = re.compile("".join(f"(?=({rule})|)" for rule in (*_WORDS, *_AS_WRITTEN, *_RESPELLED)))
_BEFORE_NOT = re.compile(f"[A-Za-z]+(?<![nN])(?={_NOT})")
_TOKEN_START = re.compile("[^\0- \x7f\xa0‐]")
_WORD_NEXT = re.compile(rf"{_SPACE}++(\S*+)")
_NUMBER_NEXT = re.compile(f"{_SPACE}?{_DIGIT}")
_INITIALS = re.compile(r"[A-Za-z](?:\.[A-Za-z])*")

_SPELLINGS = (
    {"[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-", "&lt;": "<", "&gt;": ">", "&amp;": "&"}
    | {"£": "#", "¢": "cents", "¼": "1/4", "½": "1/2", "¾": "3/4", "⅓": "1/3", "⅔": "2/3"}
    | dict.fromkeys("€¤₠\x80", "$")
)
_BRACKETS_AND_QUOTES = str.maketrans(
    {"(": "-lrb-", ")": "-rrb-"}
    | dict.fromkeys("‘‛‹\x91", "`")
    | dict.fromkeys("’›\x92", "'")
    | dict.fromkeys("“«\x93", "``")
    | dict.fromkeys("”»\x94", "''")
)
# pycocoevalcap also lists -LRB- and its kin, but looks for them after lower-casing, so they stay.
_DROPPED = re.compile(
    r"""''?|``?|[.\s]+|-{1,4}|["?!,:;–—―…\x85\x96\x97]|&(?:quot|nbsp|[mn]dash);"""
)

_SPACE_INSIDE = (  # where a rule must see past a space, the piece goes on
    r"<(?:[^<>\n]++>)?"  # <a href="x">
    r"| (?<=[\d).] )(?=[\d.])"  # (555) 123 4567, No. 5
    r"| (?<=\b[A-Za-z]\. ) *+(?=[A-Z<\n])"  # Plan B. The
    r"| (?<=[^\S\n] )"  # after another kind of space
)
_WORDS_THEN_PIECE = re.compile(
    rf"([A-Za-z ]*) ([^ <]*+(?:(?<=\n)|(?:(?:{_SPACE_INSIDE})[^ <]*+)*))"
)
# A short cut for most pieces: a word amid punctuation that will be dropped.
_EASY_PIECE = re.compile(f'["“]?({_ALNUM}{{2,}}+(?:-{_ALNUM}++)*)([\'’]s)?[.,:;?!]?["“]?\n?')
# Each pattern starts with plain letters, which makes the search several times faster.
_LAST_STEPS = (
    (re.compile(r"nn(?:(?<= cann)(?=ot\s)|(?<= gonn| wann)(?=a\s))"), "n n"),  # can not, gon na
    (re.compile(r"gott(?<= gott)(?=a\s)"), "got t"),
    (re.compile(r"mm(?<= gimm| lemm)(?=e\s)"), "m m"),
    (re.compile("   *"), " "),
)
_TEXTS_AT_ONCE = 512
_MOST_PIECES, _LONGEST_PIECE = 2**16, 48  # bounds on what is remembered


def split(text: str) -> str:
    """The tokens, with single spaces between them."""
    return _split_block([text])[0]


def split_all(texts: Sequence[str]) -> list[str]:
    """What `split` gives for each text, in less time."""
    results = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        results += _split_block(texts[start : start + _TEXTS_AT_ONCE])
    return results


def _split_block(texts: Sequence[str]) -> list[str]:
    # Every word gets a space before it, and a text's last word gets the newline.
    lines = "\n ".join([text.replace("\n", " ") for text in texts])
    parts = _WORDS_THEN_PIECE.split(f" {lines}\n")
    parts[2::3] = map(_TOKENS.__getitem__, parts[2::3])
    lines = "".join(parts).lower()
    for pattern, replacement in _LAST_STEPS:
        lines = pattern.sub(replacement, lines)
    return list(map(str.strip, lines[:-1].split("\n")))


class _TokensByPiece(dict[str, str]):
    """Threads may share it, since an entry that goes missing is only made again."""

    def __missing__(self, piece: str) -> str:
        tokens = f" {_tokens_of(piece)}\n" if piece.endswith("\n") else f" {_tokens_of(piece)}"
        if len(piece) <= _LONGEST_PIECE:
            if len(self) >= _MOST_PIECES:
                self.clear()
            self[piece] = tokens
        return tokens


class _ShapesByCode(dict[int, str]):
    def __missing__(self, code: int) -> str:
        if code > 0xFFFF:
            return "\0"
        shape = self[code] = _shape_of(chr(code))
        return shape


_TOKENS, _SHAPES = _TokensByPiece(), _ShapesByCode()


def _shape_of(character: str) -> str:
    if character.isascii():
        return character
    if character.isalpha():
        return "é"
    if character.isdecimal():
        return "º"
    return next((kind for kind, members in _KINDS.items() if re.match(members, character)), "\0")


def _tokens_of(piece: str) -> str:
    shape = piece if piece.isascii() else piece.translate(_SHAPES)
    if easy := _EASY_PIECE.fullmatch(shape):
        word = piece[easy.start(1) : easy.end(1)].lower()
        if word not in _MAY_KEEP_PERIOD:
            return f"{word} 's" if easy[2] else word
    # A tag or a telephone number is one token with spaces inside, where the scorer cuts it again.
    return " ".join(" ".join(_scan(piece, f"{shape} ")).split())


def _scan(piece: str, shape: str) -> Iterator[str]:
    end = 0
    while found := _TOKEN_START.search(shape, end):
        start = found.start()
        rule, end = _longest_match(shape, start)
        token = piece[start:end].lower()
        if rule < len(_WORDS):
            if shape[end] == "." and _keeps_period(shape, start, end):
                token, end = f"{token}.", end + 1
            yield token.replace("\xad", "").replace("&amp;", "&")
        elif rule < len(_WORDS) + len(_AS_WRITTEN):
            yield token
        else:
            token = token.replace("&apos;", "'").translate(_BRACKETS_AND_QUOTES)
            if not _DROPPED.fullmatch(token):
                yield _SPELLINGS.get(token, token)


def _longest_match(shape: str, start: int) -> tuple[int, int]:
    """The rule's number, and the token's end. The earlier rule wins a tie."""
    if verb := _BEFORE_NOT.match(shape, start):
        return 0, verb.end()
    spans = _RULES.match(shape, start).regs  # type: ignore[union-attr]
    longest = max(spans)
    return spans.index(longest) - 1, longest[1]


def _keeps_period(shape: str, start: int, period: int) -> bool:
    word = shape[start:period]
    if shape[period + 1] in ",;:、" or _is_among(_ABBREVIATIONS, word):
        return True
    if _is_among(_BEFORE_NUMBERS, word):
        return bool(_NUMBER_NEXT.match(shape, period + 1))
    ends_sentence = len(word) == 1 and _opens_sentence(shape, period + 1)
    return not ends_sentence and bool(_INITIALS.fullmatch(word))


def _opens_sentence(shape: str, start: int) -> bool:
    """Past a text's end, the tool reads the next caption, and most captions open with A."""
    found = _WORD_NEXT.match(shape, start)
    return bool(found and ("\n" in found[0] or _is_among(_SENTENCE_OPENERS, found[1])))


def _is_among(listed: frozenset[str], word: str) -> bool:
    return word.lower() in listed or word[:1] + word[1:].lower() in listed
