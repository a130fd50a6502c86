"""The words that prime Whisper for a meal log. It recites them when it cannot make speech out."""

import re

INSULINS = (
    *("Humalog", "Novolog", "NovoRapid", "Fiasp", "Apidra", "Lyumjev", "lispro"),
    *("Lantus", "Levemir", "Tresiba", "Toujeo", "Basaglar", "glargine", "degludec"),
)
# It holds no number, so that a recital cannot be a dose, and is plain to tell from a real log.
PROMPT = f"Food diary: I ate grams of carbs, and took units of insulin, {', '.join(INSULINS)}."

_ANY_INSULIN = f"(?:{'|'.join(INSULINS)})"
_RECITAL = re.compile(
    rf"food diary|ate grams|took units|{_ANY_INSULIN}\W+{_ANY_INSULIN}", re.IGNORECASE
)


def echoes_prompt(text: str) -> bool:
    return _RECITAL.search(text) is not None
