"""What a task is asked for beside its goal: an audience, a length, a tone, an as-of date and a language."""

import re
import unicodedata
from datetime import date
from typing import Any, get_args

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agents.protocol import Brief, Language
from agents.verifier.dates import dates_in
from graphs.changes import Change
from graphs.models import Source
from knowledge.storable import typed_line
from tenants.refusal import Refusal

AUDIENCE_LENGTH, FEWEST_WORDS, MOST_WORDS = 200, 50, 10_000
LENGTHS = {"short": 400, "medium": 1_000, "long": 3_000}
TONES = {"formal": gettext_lazy("Formal"), "plain": gettext_lazy("Plain"), "brisk": gettext_lazy("Brisk")}
_IN_CHINESE = {"短": "short", "简短": "short", "中": "medium", "中等": "medium", "长": "long", "详细": "long"}
_WORDS = re.compile(
    r"(?:about |at most |up to |under |约|不超过|最多)?(\d[\d, ]{0,8}) ?(?:words?|[字词](?:以内|左右)?)?"
)


def read_brief(*, audience: str = "", length: str = "", tone: str = "", as_of: str = "") -> Brief:
    """From what a person typed. Each part may be empty."""
    audience, tone = typed_line(audience), tone.strip().lower()
    if len(audience) > AUDIENCE_LENGTH:
        raise Refusal(_("An audience has at most 200 characters."))
    if tone and tone not in TONES:
        raise Refusal(_("The tone is one of: %(tones)s.") % {"tones": ", ".join(TONES)})
    words, day = read_length(length) if length.strip() else None, read_date(as_of) if as_of.strip() else None
    return Brief.model_validate({"audience": audience, "words": words, "tone": tone or None, "as_of": day})


def read_length(text: str) -> int:
    text = unicodedata.normalize("NFKC", text).strip().lower()
    match = _WORDS.fullmatch(text)
    words = int(re.sub(r"\D", "", match[1])) if match else LENGTHS.get(_IN_CHINESE.get(text, text), 0)
    if not FEWEST_WORDS <= words <= MOST_WORDS:
        raise Refusal(_("A length is short, medium or long, or from 50 to 10,000 words."))
    return words


def read_date(text: str) -> date:
    """A day, spelled in any way that has one meaning."""
    days = {(found.year, found.month, found.day) for found in dates_in(text[:100])}
    try:
        (day,) = days
        return date(*day)
    except ValueError:
        raise Refusal(_("The as-of date must name one day, such as 2025-06-30.")) from None


def read_language(text: str) -> Language | None:
    code = re.split(r"[-_]", text.strip().lower())[0]
    code = {"english": "en", "chinese": "zh", "中文": "zh", "英文": "en"}.get(code, code)
    if code and code not in get_args(Language):
        raise Refusal(_("A report’s language is en or zh."))
    return "zh" if code == "zh" else "en" if code else None


def amend_brief(change: Change, **parts: Any) -> None:
    brief = Brief.model_validate(change.task.brief | parts)
    change.set(brief=brief.model_dump(mode="json"))
    change.record("brief_set", ", ".join(parts), data=brief.model_dump(include={"words", "tone", "as_of"}))


def leave_out_later(change: Change) -> None:
    """Take from the task the sources that are dated after its as-of date. An undated one stays."""
    if not (as_of := change.task.brief.get("as_of")):
        return
    sources = Source.objects.filter(task=change.task, use=Source.Use.SOURCE)
    later = sources.filter(version__document__date__gt=as_of).order_by("version__document__name")
    if names := list(later.values_list("version__document__name", flat=True)):
        if len(names) == sources.count() and not change.task.web:
            raise Refusal(_("Every document is dated after the as-of date, so there is nothing to read."))
        gone = [str(version) for version in later.values_list("version", flat=True)]
        change.record("sources_left_out", "Dated after the as-of date", inputs=gone)
        later.delete()
        amend_brief(change, later=names)
