"""What is unsure about a meal, and the one question that is most worth asking."""

from collections.abc import Sequence
from dataclasses import dataclass

from glycast.domain.draft import Choice, Question, Topic
from glycast.nlp.lang import Message, say
from glycast.nlp.meal.serving import Serving

# A doubt that is likely to move the total by less than this is left to the range.
WORTH_ASKING_G = 10.0
# The stake of what cannot be put in grams, and must be asked.
UNKNOWN_G = 40.0


@dataclass(frozen=True, slots=True)
class Doubt:
    # How far the answer is likely to move the total.
    stake_g: float
    message: Message
    # What it is about, if it is about one food.
    serving: Serving | None = None
    choices: tuple[Choice, ...] = ()
    # For a question of yes or no, what "yes" adds to the total.
    if_yes_g: float | None = None


def question_of(
    doubts: Sequence[Doubt], servings: Sequence[Serving | None], total_g: float, language: str
) -> Question | None:
    """`servings` holds the source of each item of the meal."""
    doubt = max(doubts, key=lambda doubt: doubt.stake_g, default=None)
    if doubt is None or doubt.stake_g < WORTH_ASKING_G:
        return None
    choices = doubt.choices
    if doubt.if_yes_g is not None:
        with_it_g = round(total_g + doubt.if_yes_g, 1)
        choices = (Choice(say("yes", language), with_it_g), Choice(say("no", language), total_g))
    index = servings.index(doubt.serving) if doubt.serving and doubt.serving in servings else None
    text = say(doubt.message[0], language, *doubt.message[1:])
    return Question(Topic.FOOD, text, index, choices)
