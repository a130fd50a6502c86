"""What insulin and food are doing to a patient, and the settings that say how strongly."""

from dataclasses import dataclass

from glycast.domain.time import HOUR

# No mealtime insulin acts for longer than this.
LONGEST_ACTION_SECONDS = 8 * HOUR


@dataclass(frozen=True, slots=True)
class InsulinJudgement:
    """What a patient should be told of their insulin, as sentences. None is nothing to tell."""

    # Such as "12 U at 19:05, and no food logged."
    warning: str | None = None
    # Such as "No long-acting insulin is logged since yesterday 22:05. It is usually by 22:30."
    missed_long_acting: str | None = None
