"""The codes for household amounts, which every language's words are read into."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Unit(StrEnum):
    SERVING = "serving"
    # One of the thing itself, or a piece of it where it is cut up.
    PIECE = "piece"
    # All of something that is usually shared: a pizza, a cake, a baguette.
    WHOLE = "whole"
    SLICE = "slice"
    WEDGE = "wedge"
    STRIP = "strip"
    SQUARE = "square"
    ROW = "row"
    CUBE = "cube"
    BAR = "bar"
    STICK = "stick"
    FINGER = "finger"
    TABLET = "tablet"
    LINK = "link"
    PAT = "pat"
    EAR = "ear"
    LEAF = "leaf"
    CLOVE = "clove"
    LOAF = "loaf"
    CONE = "cone"
    BUNCH = "bunch"
    PACKET = "packet"
    BAG = "bag"
    POUCH = "pouch"
    BOX = "box"
    CARTON = "carton"
    # A pot, tub or other container.
    TUB = "tub"
    JAR = "jar"
    TUBE = "tube"
    SLEEVE = "sleeve"
    CAN = "can"
    BOTTLE = "bottle"
    PINT = "pint"
    GLASS = "glass"
    MUG = "mug"
    CUP = "cup"
    SHOT = "shot"
    BOWL = "bowl"
    PLATE = "plate"
    LADLE = "ladle"
    SCOOP = "scoop"
    HANDFUL = "handful"
    TABLESPOON = "tablespoon"
    SPOON = "spoon"
    TEASPOON = "teaspoon"
    DOLLOP = "dollop"
    SPLASH = "splash"
    DRIZZLE = "drizzle"
    KNOB = "knob"
    SPRINKLE = "sprinkle"
    PINCH = "pinch"
    BITE = "bite"
    SIP = "sip"


class Size(StrEnum):
    MINI = "mini"
    FUN = "fun"
    KID = "kid"
    SMALL = "small"
    THIN = "thin"
    PERSONAL = "personal"
    MEDIUM = "medium"
    THICK = "thick"
    LARGE = "large"
    EXTRA_LARGE = "extra_large"
    KING = "king"
    FOOTLONG = "footlong"
    SHARING = "sharing"


@dataclass(frozen=True, slots=True)
class Quantity:
    """How much was said. Each part is missing unless it was."""

    count: float | None = None
    unit: Unit | None = None
    size: Size | None = None
    # Of one, when there is a count as well: two 330 ml cans.
    grams: float | None = None
    ml: float | None = None
    # These measure a drink by volume and anything else by weight.
    ounces: float | None = None
    # The food was named in the plural, so with no count it is a serving and not one piece.
    is_plural: bool = False


class Weight(NamedTuple):
    """The likeliest weight, and the range that holds the true one four times in five."""

    grams: float
    low_g: float
    high_g: float


# A size that a food does not list scales its ordinary portion.
SIZE_FACTORS: dict[Size | None, float] = {
    Size.MINI: 0.4, Size.FUN: 0.4, Size.KID: 0.6, Size.SMALL: 0.7, Size.THIN: 0.8,
    Size.THICK: 1.35, Size.LARGE: 1.35, Size.EXTRA_LARGE: 1.7, Size.KING: 1.7,
    Size.FOOTLONG: 2.0, Size.SHARING: 3.0,
}  # fmt: skip
