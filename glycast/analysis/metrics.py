"""The consensus figures of a stretch of glucose, weighted by time."""

from dataclasses import dataclass

import numpy as np

from glycast.analysis import bands
from glycast.analysis.bands import CUTS_MG_DL, Band
from glycast.analysis.trace import Trace
from glycast.domain.glucose import MG_DL_PER_MMOL_L

_ALL_THE_TIME = 10_000
_CUT_INDEX = {whole: index for index, whole in enumerate(CUTS_MG_DL)}
_CUTS = np.array(list(CUTS_MG_DL.values()))
_GRI_WEIGHTS = {bands.VERY_LOW: 3.0, bands.LOW: 2.4, bands.HIGH: 0.8, bands.VERY_HIGH: 1.6}


@dataclass(frozen=True, slots=True)
class Metrics:
    """Of one reading or more."""

    readings: int
    measured_seconds: int
    mean_mg_dl: float
    sd_mg_dl: float | None
    # The time under each of `CUTS_MG_DL`, in hundredths of a percent. Rounding these, and not the
    # bands between them, makes any set of bands that covers the scale add to 100.
    time_under: list[int]

    def percent(self, band: Band) -> float:
        start, stop = band
        under_start = self.time_under[_CUT_INDEX[start]] if start else 0
        under_stop = self.time_under[_CUT_INDEX[stop]] if stop else _ALL_THE_TIME
        return (under_stop - under_start) / 100

    @property
    def cv(self) -> float | None:
        return None if self.sd_mg_dl is None else round(100 * self.sd_mg_dl / self.mean_mg_dl, 2)

    @property
    def gmi(self) -> float:
        return round(3.31 + 0.02392 * self.mean_mg_dl, 2)

    @property
    def gmi_mmol_mol(self) -> float:
        return round(12.71 + 4.70587 * self.mean_mg_dl / MG_DL_PER_MMOL_L, 1)

    @property
    def gri(self) -> float:
        risk = sum(weight * self.percent(band) for band, weight in _GRI_WEIGHTS.items())
        return round(min(risk, 100.0), 2)

    @property
    def gri_zone(self) -> str:
        return "ABCDE"[sum(self.gri > limit for limit in (20, 40, 60, 80))]


def metrics_of(trace: Trace) -> Metrics | None:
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
    in_band = np.bincount(np.searchsorted(_CUTS, trace.mg_dl, "right"), shares, len(_CUTS) + 1)
    time_under = (_ALL_THE_TIME * in_band.cumsum()[:-1]).round().astype(int)
    return Metrics(len(trace), total, mean, sd, time_under.tolist())


def wear_percent(metrics: Metrics | None, elapsed_seconds: int) -> float:
    if metrics is None:
        return 0.0
    # The last reading's time can run past the period's end.
    measured = metrics.measured_seconds
    return round(_ALL_THE_TIME * measured / max(elapsed_seconds, measured)) / 100
