"""An optional language model that fills what the food table cannot."""

from glycast.nlp.llm.client import Llm
from glycast.nlp.llm.refining import refine

__all__ = ["Llm", "refine"]
