"""A packaged food, as its label or Open Food Facts describes it."""

from dataclasses import astuple, dataclass

from glycast.domain.draft import Source


@dataclass(frozen=True, slots=True)
class Nutrition:
    """As printed, so the carbs include the fibre where the packet's country counts it."""

    carbs_g: float
    fat_g: float | None = None
    protein_g: float | None = None
    kcal: float | None = None
    sugars_g: float | None = None
    fibre_g: float | None = None
    polyols_g: float | None = None

    def scaled(self, factor: float) -> "Nutrition":
        others = (None if each is None else round(each * factor, 2) for each in astuple(self)[1:])
        return Nutrition(round(self.carbs_g * factor, 2), *others)


@dataclass(frozen=True, slots=True)
class Packet:
    """It has at least one of `per_100` and `per_serving`. Sizes are in its `unit`."""

    source: Source
    per_100: Nutrition | None
    per_serving: Nutrition | None = None
    serving_size: float | None = None
    pack_size: float | None = None
    # g or ml.
    unit: str = "g"
    # Whether it prints its figures for a serving alone, as American labels do.
    is_by_serving: bool = False
    # Whether its figures bear one another out. If not, the draft asks about them.
    adds_up: bool = True


@dataclass(frozen=True, slots=True)
class Scan:
    """One barcode or label of a log, and what came of it."""

    packet: Packet | None
    barcode: str | None = None
    name: str | None = None
    # Why there is no packet, in words for the patient.
    trouble: str | None = None


@dataclass(frozen=True, slots=True)
class Scans:
    found: tuple[Scan, ...] = ()
    # Whether the log has a photo in which no packet was seen, as of a plate.
    has_other_photo: bool = False
    # Why its photo was of no use, in words for the patient.
    trouble: str | None = None
