import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glycast.analysis import bands
from glycast.analysis.episodes import high_episodes, low_episodes
from glycast.analysis.metrics import metrics_of
from glycast.analysis.trace import weighted
from glycast.domain.glucose import Unit
from glycast.formats.record_folder import read_record
from tests.support.traces import spaced, trace_of

FIVE_RANGES = bands.five_ranges(bands.IN_RANGE)


def band_of(mg_dl):
    metrics = metrics_of(trace_of(spaced([mg_dl])))
    return next(name for name, band in FIVE_RANGES.items() if metrics.percent(band) == 100)


@pytest.mark.parametrize(
    ("band", "mg_dl", "mmol_l"),
    [
        ("very_low", (20, 53), (1.1, 2.9)),
        ("low", (54, 69), (3.0, 3.8)),
        ("in_range", (70, 180), (3.9, 10.0)),
        ("high", (181, 250), (10.1, 13.9)),
        ("very_high", (251, 600), (14.0, 33.3)),
    ],
)
def test_a_bands_limits_are_inside_it_in_either_unit(band, mg_dl, mmol_l):
    assert {band_of(value) for value in (*mg_dl, *map(Unit.MMOL_L.to_mg_dl, mmol_l))} == {band}


def test_the_tight_range_ends_with_140_mg_dl_and_with_7_8_mmol_l():
    values = [140, Unit.MMOL_L.to_mg_dl(7.8), 141, Unit.MMOL_L.to_mg_dl(7.9)]
    assert metrics_of(trace_of(spaced(values))).percent(bands.TIGHT_RANGE) == 50


def test_bands_are_labelled_as_the_consensus_prints_them():
    labels = [[band.label(unit) for band in FIVE_RANGES.values()] for unit in Unit]
    assert [" ".join(row).replace("\N{EN DASH}", "-") for row in labels] == [
        "<54 54-69 70-180 181-250 >250",
        "<3.0 3.0-3.8 3.9-10.0 10.1-13.9 >13.9",
    ]


def test_the_indices_follow_their_formulas():
    metrics = metrics_of(trace_of(spaced([50] + [60] * 2 + [140] * 12 + [200] * 3 + [300] * 2)))
    assert metrics.mean_mg_dl == pytest.approx(152.5)
    assert (metrics.gmi, metrics.gmi_mmol_mol) == pytest.approx((6.958, 52.544), abs=0.002)
    assert (metrics.gri, metrics.gri_zone) == (3 * 5 + 24 + 0.8 * 15 + 16, "D")
    assert metrics_of(trace_of(spaced([40, 40]))).gri == 100


@pytest.mark.slow
@given(st.lists(st.integers(20, 600), min_size=2, max_size=80))
def test_even_readings_give_the_plain_statistics_and_bands_that_add_to_100(values):
    metrics = metrics_of(trace_of(spaced(values)))
    assert metrics.mean_mg_dl == pytest.approx(statistics.mean(values))
    assert metrics.sd_mg_dl == pytest.approx(statistics.stdev(values), abs=1e-9)
    assert sum(map(metrics.percent, FIVE_RANGES.values())) == pytest.approx(100)
    in_range = 100 * sum(70 <= value <= 180 for value in values) / len(values)
    assert metrics.percent(bands.IN_RANGE) == pytest.approx(in_range, abs=0.0101)


# From iglu-python 0.4.3: percent under 54, under 70, in range, tight and over 250; mean, CV, GMI
# and GRI; episodes under 54 and over 250.
@pytest.mark.parametrize(
    ("person", "figures", "episodes"),
    [
        ("azt1d/18", (0.07, 0.43, 75.11, 48.23, 4.95, 152.05, 32.3, 6.95, 24.6), (1, 27)),
        (
            "shanghai_t1dm/1012",
            (0.75, 3.66, 49.29, 29.28, 14.04, 177.82, 38.14, 7.56, 58.1),
            (5, 20),
        ),
        ("hall2018/2133-020", (2.41, 12.05, 86.69, 81.33, 0, 96.93, 28.19, 5.63, 31.37), (6, 0)),
        (
            "hupa_ucm/HUPA0002P",
            (9.27, 20.56, 63.81, 53.63, 3.53, 117.09, 50.17, 6.11, 70.24),
            (24, 8),
        ),
    ],
)
def test_real_records_give_iglus_figures(shared_data, person, figures, episodes):
    record = read_record(shared_data / "cgm" / person)
    trace = weighted(record.reading_times, record.reading_mg_dl.round())
    metrics = metrics_of(trace)
    ranges = (
        bands.VERY_LOW,
        bands.Band(None, 70),
        bands.IN_RANGE,
        bands.TIGHT_RANGE,
        bands.VERY_HIGH,
    )
    ours = (*map(metrics.percent, ranges), metrics.mean_mg_dl, metrics.cv, metrics.gmi, metrics.gri)
    assert ours == pytest.approx(figures, abs=0.1)
    assert (
        len(low_episodes(trace)["very_low"]),
        len(high_episodes(trace)["very_high"]),
    ) == episodes
