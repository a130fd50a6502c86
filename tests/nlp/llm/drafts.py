"""Answers that an LLM might give, and drafting with and without one."""

from zoneinfo import ZoneInfo

from glycast.domain.draft import Habits
from glycast.nlp.drafting import draft_log
from glycast.nlp.foods.locale import Locale
from glycast.nlp.llm.refining import prompt_for, refine

EVENING = 1_772_661_600
BRITAIN = Locale("en", "GB")


def answer(*foods):
    """Each food is its words in the log, its name, an amount and a unit."""
    return {"foods": [dict(zip(("said", "food", "amount", "unit"), f, strict=True)) for f in foods]}


def without_and_with(llm, table, text, photo=None, locale=BRITAIN):
    zone = ZoneInfo("UTC")
    made = draft_log(text, said_at=EVENING, zone=zone, table=table, habits=Habits(), locale=locale)
    prompt = prompt_for(text, photo, made, table, locale)
    return made, refine(made, prompt, llm, table, locale, EVENING) if prompt else made
