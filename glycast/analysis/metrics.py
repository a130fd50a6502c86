"""The consensus figures of a stretch of glucose, weighted by time."""

from dataclasses import dataclass

import numpy as np

from glycast.analysis import bands
from glycast.analysis.bands import Band, cut_below
from glycast.analysis.trace import Trace
from glycast.domain.glucose import MG_DL_PER_MMOL_L

_GRI_WEIGHTS = {bands.VERY_LOW: 3.0, bands.LOW: 2.4, bands.HIGH: 0.8, bands.VERY_HIGH: 1.6}
_CONSENSUS_EDGES = {edge for band in (*_GRI_WEIGHTS, bands.TIGHT_RANGE) for edge in band if edge}


@dataclass(frozen=True, slots=True)
class Metrics:
    """Of one reading or more. Nothing is rounded here but `percent`; see `figures`."""

    readings: int
    measured_seconds: int
    mean_mg_dl: float
    sd_mg_dl: float | None
    # By each whole mg/dL at which a consensus range, or the target range, begins or ends.
    seconds_under: dict[int, int]

    def share(self, band: Band) -> float:
        """The exact percentage of measured time."""
        start, stop = band
        under_stop = self.seconds_under[stop] if stop else self.measured_seconds
        under_start = self.seconds_under[start] if start else 0
        return 100 * (under_stop - under_start) / self.measured_seconds

    def percent(self, band: Band) -> float:
        """In hundredths. Rounding its edges makes any bands that cover the scale add to 100."""
        (start, stop), hundredths = band, 10_000 / self.measured_seconds
        under_stop = round(self.seconds_under[stop] * hundredths) if stop else 10_000
        under_start = round(self.seconds_under[start] * hundredths) if start else 0
        return (under_stop - under_start) / 100

    @property
    def cv(self) -> float | None:
        return None if self.sd_mg_dl is None else 100 * self.sd_mg_dl / self.mean_mg_dl

    @property
    def gmi(self) -> float:
        return 3.31 + 0.02392 * self.mean_mg_dl

    @property
    def gmi_mmol_mol(self) -> float:
        return 12.71 + 4.70587 * self.mean_mg_dl / MG_DL_PER_MMOL_L

    @property
    def gri(self) -> float:
        """The index is defined on the consensus ranges, whatever the patient's targets."""
        return min(sum(weight * self.share(band) for band, weight in _GRI_WEIGHTS.items()), 100.0)

    @property
    def gri_zone(self) -> str:
        return "ABCDE"[sum(self.gri > limit for limit in (20, 40, 60, 80))]


def metrics_of(trace: Trace, target: Band = bands.IN_RANGE) -> Metrics | None:
    if not len(trace):
        return None
    total = int(trace.seconds.sum())
    shares = trace.seconds / total
    mean = float((shares * trace.mg_dl).sum())
    sd = None
    if len(trace) > 1:
        # With equal weights this is the sample SD.
        variance = (shares * (trace.mg_dl - mean) ** 2).sum() / (1 - (shares**2).sum())
        sd = float(np.sqrt(variance))
    edges = _CONSENSUS_EDGES.union(filter(None, target))
    under = {edge: int(trace.seconds @ (trace.mg_dl < cut_below(edge))) for edge in edges}
    return Metrics(len(trace), total, mean, sd, under)


def wear_share(metrics: Metrics | None, elapsed_seconds: int) -> float:
    """The exact percentage of the time that was measured."""
    if metrics is None:
        return 0.0
    # The last reading's time can run past the period's end.
    return 100 * metrics.measured_seconds / max(elapsed_seconds, metrics.measured_seconds)


def wear_percent(metrics: Metrics | None, elapsed_seconds: int) -> float:
    return round(wear_share(metrics, elapsed_seconds), 2)
