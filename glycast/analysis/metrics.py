"""The consensus figures of a stretch of glucose, weighted by time."""

from dataclasses import dataclass

import numpy as np

from glycast.analysis import bands
from glycast.analysis.bands import CUTS_MG_DL, Band
from glycast.analysis.trace import Trace
from glycast.domain.glucose import MG_DL_PER_MMOL_L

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
    # The percent of time under each of `CUTS_MG_DL`. Rounding these, not the bands between them,
    # makes any set of bands that covers the scale add to 100.
    percent_under: list[float]

    def percent(self, band: Band) -> float:
        under_start = self.percent_under[_CUT_INDEX[band.start]] if band.start else 0.0
        under_stop = self.percent_under[_CUT_INDEX[band.stop]] if band.stop else 100.0
        return round(under_stop - under_start, 2)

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
    return Metrics(len(trace), total, mean, sd, (100 * in_band.cumsum()[:-1]).round(2).tolist())


def wear_percent(metrics: Metrics | None, elapsed_seconds: int) -> float:
    if metrics is None:
        return 0.0
    # The last reading's time can run past the period's end.
    return round(100 * metrics.measured_seconds / max(elapsed_seconds, metrics.measured_seconds), 2)
