"""Split English and Chinese text into sentences."""

import re

_CLOSERS = "\"'”’»)\\]）】」』》"
_STOP = re.compile(
    rf"[。！？]+[{_CLOSERS}]*"
    rf"|(?<![.!?…])[.!?…]+[{_CLOSERS}]*(?:\[\d{{1,3}}\]|[⁰¹²³⁴-⁹])*(?=\s)"
    r"|(?<=[\u4e00-\u9fff])[!?]+"
)
_WORD_BEFORE = re.compile(r"[A-Za-z0-9.&$£€'’-]*$")
_WORD_AFTER = re.compile(r"\s*[\"'“‘(\[]*(\w+\.?|\S?)")
_INITIALS = re.compile(r"(?:[A-Za-z]\.-?)+[A-Za-z]|[A-Z]")
_ITEM_NUMBER = re.compile(r"\(?(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[ivx]{1,4}|[IVX]{1,4})")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEVER_LAST = _words("Mr Mrs Ms Mx Dr Prof Messrs Hon Rev Gen Sen Rep Gov Capt Lt Col Sgt Mt")
_JOINING = _words("e.g i.e eg ie cf vs v viz approx incl excl esp")
_BEFORE_NUMBERS = _words(
    "no nos fig figs p pp vol art sec ch para eq ref tel ext est ca c min max rs"
    " jan feb mar apr jun jul aug sep sept oct nov dec"
)
_SOMETIMES_LAST = _words("inc ltd co corp bros pty jr sr st ave dept univ assn etc al ph.d pub fed reg")
# After "Inc." or "U.S.", a capital proves nothing ("U.S. Treasury"), but one of these words does.
_OPENERS = _words(
    "A After All Also Although An And As At Because Before Both But By During Each For From He Her His How"
    " However I If In It Its Many Most No On Our She Since So Some Such That The Their Then There These They"
    " This Those To We What When Where While With You Your"
)


def split_sentences(text: str) -> list[str]:
    """The sentences of `text` in order, each an exact, stripped part of it. A newline always ends one."""
    sentences = []
    for line in text.splitlines():
        start = 0
        for stop in _STOP.finditer(line):
            if _ends_sentence(line, start, stop):
                sentences.append(line[start : stop.end()])
                start = stop.end()
        sentences.append(line[start:])
    return [stripped for sentence in sentences if (stripped := sentence.strip())]


def _ends_sentence(line: str, start: int, stop: re.Match[str]) -> bool:
    mark = stop.group()
    if mark[0] in "。！？":
        return not _inside_quotation(line, start, stop.end()) and not line.startswith(
            tuple("，、；"), stop.end()
        )
    after = match.group(1) if (match := _WORD_AFTER.match(line, stop.end())) else ""
    # A name such as "iPhone" may open a sentence; an ordinary word in lower case continues one.
    if after.islower() and after[0].islower():
        return False
    if mark.rstrip(")") != ".":
        return True
    before = line[max(start, stop.start() - 20) : stop.start()]
    if stop.start() - start <= 20 and _ITEM_NUMBER.fullmatch(before.strip()):
        return False
    word = match.group() if (match := _WORD_BEFORE.search(before)) else ""
    if word in _NEVER_LAST or word.lower() in _JOINING:
        return False
    if word.lower() in _BEFORE_NUMBERS and (after[:1].isdigit() or after in ("-", "+", "$")):
        return False
    if word.lower() in _SOMETIMES_LAST or _INITIALS.fullmatch(word):
        return after in _OPENERS or after.rstrip(".") in _NEVER_LAST or "\u4e00" <= after[:1] <= "\u9fff"
    return True


def _inside_quotation(line: str, start: int, end: int) -> bool:
    """Whether a quotation or bracket that is open at `end` closes soon after it."""
    before, after = line[max(start, end - 200) : end], line[end : end + 200]
    return any(
        before.rfind(opener) > before.rfind(closer) and closer in after.partition(opener)[0]
        for opener, closer in ("“”", "「」", "（）", "《》")
    )
