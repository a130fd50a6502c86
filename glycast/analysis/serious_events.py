"""The single events that a clinician should see, whatever the week's percentages say."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from glycast.analysis.bands import glucose_text
from glycast.analysis.episodes import EpisodeKind
from glycast.analysis.report import Report
from glycast.analysis.wording import duration_text
from glycast.domain.glucose import Unit
from glycast.domain.time import HOUR, MINUTE, Instant

# A shorter spell over 250 mg/dL is an ordinary day for many, unless it reaches the sensor's limit.
_LONG_HIGH_SECONDS = 6 * HOUR
_SENSOR_LIMIT_MG_DL, _AT_THE_LIMIT_SECONDS = 399.5, 2 * HOUR


class SeriousKind(StrEnum):
    VERY_LOW = "very_low"
    EXTENDED_LOW = "extended_low"
    LONG_HIGH = "long_high"


# An event that was under way when it was seen is news again once it has gone on this much longer.
_GROWTH_SECONDS = {
    SeriousKind.VERY_LOW: HOUR // 2,
    SeriousKind.EXTENDED_LOW: HOUR,
    SeriousKind.LONG_HIGH: _LONG_HIGH_SECONDS,
}


class SeriousEvent(NamedTuple):
    kind: SeriousKind
    start: Instant
    end: Instant
    extreme_mg_dl: float

    def text(self, unit: Unit) -> str:
        length = duration_text((self.end - self.start) / MINUTE)
        extreme = f"{glucose_text(self.extreme_mg_dl, unit)} {unit}"
        if self.kind is SeriousKind.LONG_HIGH:
            return f"Very high for {length}, up to {extreme}"
        how = "Very low" if self.kind is SeriousKind.VERY_LOW else "Low"
        return f"{how} for {length}, down to {extreme}"


def serious_events(report: Report) -> list[SeriousEvent]:
    """Oldest first."""
    episodes = report.episodes
    highs = [
        high
        for high in episodes[EpisodeKind.VERY_HIGH]
        if high.end - high.start
        >= (
            _LONG_HIGH_SECONDS
            if high.extreme_mg_dl < _SENSOR_LIMIT_MG_DL
            else _AT_THE_LIMIT_SECONDS
        )
    ]
    by_kind = {
        SeriousKind.VERY_LOW: episodes[EpisodeKind.VERY_LOW],
        SeriousKind.EXTENDED_LOW: episodes[EpisodeKind.EXTENDED_LOW],
        SeriousKind.LONG_HIGH: highs,
    }
    found = [SeriousEvent(kind, *episode) for kind, own in by_kind.items() for episode in own]
    return sorted(found, key=lambda event: event.start)


def as_seen(events: Sequence[SeriousEvent]) -> str:
    """What a review keeps of them."""
    return " ".join(f"{event.kind}:{event.start}:{event.end}" for event in events)


def are_all_seen(events: Sequence[SeriousEvent], seen: str) -> bool:
    """By their spans, so that an event which was uploaded late is new too."""
    known = [one.split(":") for one in seen.split()]
    spans = [(kind, int(start), int(end)) for kind, start, end in known]
    return all(any(_is_same(event, *span) for span in spans) for event in events)


def _is_same(event: SeriousEvent, kind: str, start: Instant, end: Instant) -> bool:
    unseen = max(start - event.start, 0) + max(event.end - end, 0)
    overlaps = event.start < end and start < event.end
    return event.kind == kind and overlaps and unseen < _GROWTH_SECONDS[event.kind]
