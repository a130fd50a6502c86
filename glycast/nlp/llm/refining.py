"""Asks the LLM to read a log's meal, and weighs its reading against the draft."""

import logging

from glycast.domain.draft import Draft
from glycast.domain.time import Instant
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.llm.answers import INSTRUCTIONS, Answer, Reading, reading_of
from glycast.nlp.llm.client import Llm, LlmError, Prompt, ask
from glycast.nlp.llm.merging import with_reading
from glycast.nlp.llm.selection import may_be_bettered, words_to_send

logger = logging.getLogger(__name__)


def prompt_for(
    text: str, photo: bytes | None, draft: Draft, table: FoodTable, locale: Locale
) -> Prompt | None:
    """None if the LLM is not to be asked about this log."""
    words = words_to_send(text, draft, table, locale._replace(language=draft.language))
    if not may_be_bettered(draft) or not (words or photo):
        return None
    return Prompt(INSTRUCTIONS, words or "", Answer.model_json_schema(), photo)


def read_by(llm: Llm, prompt: Prompt, table: FoodTable, locale: Locale) -> Reading | None:
    """Blocks until the LLM's deadline at most. None if it gave nothing that can be used."""
    try:
        reply = ask(llm, prompt)
    except LlmError as error:
        logger.warning("The LLM gave no answer: %s", error)
        return None
    reading = reading_of(reply.content, prompt.text, reply.has_seen_photo, table, locale)
    if reading is None:
        logger.info("The LLM's answer was not used: it does not fit the log or the food table")
    return reading


def refine(
    draft: Draft, prompt: Prompt, llm: Llm, table: FoodTable, locale: Locale, said_at: Instant
) -> Draft:
    """Whatever the LLM does, the draft comes back, and no dose in it has changed."""
    reading = read_by(llm, prompt, table, locale._replace(language=draft.language))
    return with_reading(draft, reading, said_at) if reading else draft
