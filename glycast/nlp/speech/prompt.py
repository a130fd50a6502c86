"""The words that prime Whisper for a meal log. It recites them when it cannot make speech out."""

import re

from glycast.nlp.lang import say

INSULINS = (
    *("Humalog", "Novolog", "NovoRapid", "Fiasp", "Apidra", "Lyumjev", "lispro"),
    *("Lantus", "Levemir", "Tresiba", "Toujeo", "Basaglar", "glargine", "degludec"),
)
_ANY_INSULIN = f"(?:{'|'.join(INSULINS)})"


def prompt_in(language: str) -> str:
    """It holds no number, so that a recital cannot be a dose, and is plain to tell from a log."""
    return say("speech_prompt", language, ", ".join(INSULINS))


def echoes_prompt(text: str, language: str) -> bool:
    recital = rf"{say('speech_recital', language)}|{_ANY_INSULIN}\W+{_ANY_INSULIN}"
    return re.search(recital, text, re.IGNORECASE) is not None
