"""Names that a sentence brings up and does not explain: bodies, projects and laws worth a search."""

import re

_NAME = r"(?!The |An? )[A-Z][\w&-]+(?: (?:of |for )?[A-Z][\w&-]+){1,4}"
_BODY = """Ltd Limited Inc plc Group Company Corporation Energy Power Systems Technologies Bank Fund Agency
    Authority Commission Institute Centre Center Trust Project Programme Program Act"""
_HAN = r"[\u4e00-\u9fff]"
_LEADS = (
    re.compile(
        rf"\b(?:by|with|called|named|known as|operator|developer|supplier|owner),? (?:the )?({_NAME})"
    ),
    re.compile(rf"\b((?!The |An? )(?:[A-Z][\w&-]+ ){{1,4}}(?:{'|'.join(_BODY.split())}))\b"),
    re.compile(r"《([^《》]{3,30})》"),
    # Chinese marks no word's start, so a name is taken to begin after a word that introduces one.
    re.compile(
        rf"(?:^|[由与和是为的，。、；])((?:(?![由与和是为的该这其在了]){_HAN}){{2,10}}(?:公司|集团|研究院|研究所|银行|基金会))"
    ),
)


def leads_in(sentence: str) -> list[str]:
    return list(dict.fromkeys(name for pattern in _LEADS for name in pattern.findall(sentence)))
