"""What a log says, with no word of any language left to interpret and no knowledge of foods."""

from dataclasses import dataclass
from enum import Enum, auto

from glycast.domain.draft import MealType
from glycast.domain.entries import DoseKind
from glycast.domain.time import Instant
from glycast.nlp.foods.measures import Quantity, Unit
from glycast.nlp.lang import Message
from glycast.nlp.tagger.tags import Kind
from glycast.nlp.text.times import When

# Each of these is all of what was bought.
PACKS = (
    Unit.PACKET, Unit.BAG, Unit.BOX, Unit.TUB, Unit.POUCH, Unit.CARTON, Unit.JAR, Unit.CAN,
    Unit.BOTTLE, Unit.BAR, Unit.WHOLE, Unit.LOAF,
)  # fmt: skip


class Link(Enum):
    """How a phrase follows the one before it."""

    # It starts a sentence, or comes after words of some other kind.
    NEW = auto()
    # Nothing stands between them.
    NEXT = auto()
    COMMA = auto()
    AND = auto()
    PLUS = auto()
    WITH = auto()
    ON = auto()
    BRACKET = auto()
    # It takes back the one before: "an apple, sorry, a banana".
    INSTEAD = auto()


class Nutrient(Enum):
    """The values are the fields of an `Item`."""

    CARBS = "carbs_g"
    PROTEIN = "protein_g"
    FAT = "fat_g"
    ENERGY = "kcal"


@dataclass(frozen=True, slots=True)
class Figure:
    nutrient: Nutrient
    amount: float
    # What the words around it say that it is for.
    is_total: bool = False
    is_from_label: bool = False
    # It was given in exchanges, which are always of what was eaten.
    is_exchange: bool = False


@dataclass(frozen=True, slots=True)
class Amount:
    quantity: Quantity = Quantity()  # noqa: RUF009 - it is frozen
    # The count is a share of something else: "half", "all of it", "the whole pack".
    is_share: bool = False
    # The 4 of "3 out of 4".
    out_of: float | None = None
    # "Some", "a few", "most".
    is_vague: bool = False
    # The two counts or weights of "15 or 50", as shares of the one that is used.
    either: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True)
class Phrase:
    kind: Kind
    # The position of its first token.
    start: int
    said: str
    # The words of the food, if it names one.
    name: str = ""
    amount: Amount = Amount()
    # The words of the amount.
    portion: str = ""
    figure: Figure | None = None
    link: Link = Link.NEW
    # The words between it and the phrase before.
    joint: str = ""
    # The words that follow it and are in no phrase.
    trailing: str = ""
    # It says what a serving is: "serving size 2/3 cup".
    is_serving: bool = False
    # It may speak of a food again: "the sheet cake kind".
    is_definite: bool = False
    # It follows "left", though the tagger may have taken it for a food that was never served.
    is_left: bool = False
    # The log is in whole sentences.
    is_in_prose: bool = False
    # It names the edge of a bread or pizza, which no recipe lists.
    is_crust: bool = False
    # The words leave it in doubt whether the patient ate it.
    is_doubtful: bool = False


class Recall(Enum):
    """Which earlier meal is meant."""

    USUAL = auto()
    YESTERDAY = auto()
    LAST = auto()


@dataclass(frozen=True, slots=True)
class Reference:
    said: str
    recall: Recall


@dataclass(frozen=True, slots=True)
class ParsedMeal:
    """What a log says of food. Plans for later are left out."""

    text: str
    phrases: tuple[Phrase, ...]
    reference: Reference | None
    type: MealType | None
    # Of every food, figure and reference.
    times: tuple[When, ...]
    # The words that no phrase took in: names of foods, and clauses that may tell of an amount.
    loose_foods: tuple[str, ...]
    loose_amounts: tuple[str, ...]
    # It holds words that the parser does not know, and nothing that it does.
    is_unread: bool
    # The words say that it is on top of what may be recorded: "another biscuit".
    is_separate: bool
    # The words of each finger test or ketone value that no meter could show.
    impossible_tests: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ParsedDose:
    time: Instant
    units: float | None
    # None for plain "insulin".
    kind: DoseKind | None
    brand: str | None
    is_misheard: bool
    # Why the words alone leave it in doubt, if they do.
    doubt: Message | None
    is_time_unclear: bool
    # Nothing says that it was taken on top of the dose before it.
    may_repeat_last: bool
    # The words say that it is not a dose that a pump has recorded: "another 4 units by pen".
    is_separate: bool
