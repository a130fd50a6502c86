"""Asks the LLM about a draft's foods."""

import asyncio
import logging

import httpx

from glycast.domain.draft import Draft, Item
from glycast.nlp.llm.client import Chat, Llm, LlmError
from glycast.nlp.llm.estimate import INSTRUCTIONS, Estimate, possible_estimate
from glycast.nlp.llm.merging import with_estimate
from glycast.nlp.llm.selection import items_to_ask_about

logger = logging.getLogger(__name__)


def refine(draft: Draft, llm: Llm) -> Draft:
    """Blocks. Whatever the LLM does, the draft comes back, with the answers so far."""
    items = items_to_ask_about(draft)
    return asyncio.run(_refined(draft, items, llm)) if items else draft


async def _refined(draft: Draft, items: dict[int, Item], llm: Llm) -> Draft:
    try:
        async with httpx.AsyncClient(timeout=None) as http:
            chat = Chat(llm, http)
            # One food to a request, so that the words of one cannot sway the answer for another.
            for index, item in items.items():
                answer = await chat.ask(INSTRUCTIONS, item.said, Estimate.model_json_schema())
                if not answer:
                    logger.warning("The LLM's reply was empty, cut short or not JSON")
                if estimate := possible_estimate(answer):
                    draft = with_estimate(draft, index, estimate)
    except Exception as error:
        # Other errors' messages may quote the meal or the key.
        cause = error if isinstance(error, LlmError) else type(error).__name__
        logger.warning("The LLM gave no answer: %s", cause)
    return draft
