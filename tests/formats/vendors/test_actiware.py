import json
from collections import Counter

import pytest

from glycast.domain.entries import ActivityEpoch, IntervalStatus
from glycast.domain.errors import InvalidInputError
from glycast.domain.time import parse_time
from tests.support.vendor_files import at, entries, read

# The device, the offset and the epoch length; then the columns; then the four statuses.
WORDS = {
    "en": (
        "Actiwatch Type:|Time Zone Offset:|Epoch Length:",
        "Line|Date|Time|Marker|Interval Status|Activity",
        "ACTIVE|REST|REST-S|EXCLUDED|NaN",
    ),
    "nl": (
        "Type Actiwatch:|Tijdzone-offset:|Periodelengte:",
        "Lijn|Datum|Tijd|Markering|Intervalstatus|Activiteit",
        "ACTIEF|RUST|RUST-S|UITGEZONDERD|NaN",
    ),
    "fr": (
        "Type d'Actiwatch\xa0:|Décalage horaire\xa0:|Longueur de la période\xa0:",
        "Ligne|Date|Heure|Marqueur|Statut de l\u2019intervalle|Activité",
        "ACTIVITÉ|REPOS|S-REPOS|EXCLU|NAN",
    ),
    "de": (
        "Actiwatch-Typ:|Zeitzonenversatz:|Epochenlänge:",
        "Zeile|Datum|Zeit|Markierung|Intervallstatus|Aktivität",
        "AKTIV|RUHE|RUHE-S|AUSGESCHLOSSEN|kZ",
    ),
}
TIMES = ("23:59:00", "23:59:30", "00:00:00", "00:00:30")


def export(language, days, times=TIMES, offset="+01:00"):
    (device, zone, length), columns, (*statuses, missing) = (w.split("|") for w in WORDS[language])
    rows = [["Actiware"], [device, "Actiwatch 2"], [zone, offset, "h:m"], [length, "30", "s"]]
    rows += [[]] * 60 + [columns[:5], [], ["1", days[0], times[0], "!", statuses[0]], []]
    rows += [columns, []]
    counts = ("120", missing, "0", missing)
    for n, cells in enumerate(zip(times, statuses, counts, strict=True)):
        rows.append([str(n + 1), days[n // 2], cells[0], "0", *cells[1:]])
    return "".join(",".join(f'"{cell}"' for cell in row) + "\r\n" for row in rows)


@pytest.mark.parametrize(
    ("language", "days", "times"),
    [
        (
            "en",
            ("2/4/2015", "2/5/2015"),
            ("11:59:00 PM", "11:59:30 PM", "12:00:00 AM", "12:00:30 AM"),
        ),
        ("en", ("04/02/2015", "05/02/2015"), TIMES),
        ("nl", ("4-2-2015", "5-2-2015"), TIMES),
        ("fr", ("4/02/2015", "5/02/2015"), TIMES),
        ("de", ("04.02.2015", "05.02.2015"), TIMES),
    ],
)
def test_every_language_gives_the_same_epochs_at_the_headers_offset(language, days, times):
    first = at("2015-02-04T22:59:00")
    assert entries(read(export(language, days, times), zone="Asia/Tokyo")) == [
        ActivityEpoch(first + 30 * n, 30, counts=count, status=status)
        for n, (count, status) in enumerate(zip((120, None, 0, None), IntervalStatus, strict=True))
    ]


def test_one_ambiguous_day_is_day_first_in_french_and_asked_about_in_english():
    days, times = ("4/02/2015",) * 2, ("10:00:00", "10:00:30", "10:01:00", "10:01:30")
    assert entries(read(export("fr", days, times)))[0].time == at("2015-02-04T09:00:00")
    with pytest.raises(InvalidInputError, match="date_order"):
        read(export("en", days, times))


def test_a_bad_row_is_rejected_by_its_line_and_the_others_count():
    text = export("en", ("2015-02-04", "2015-02-05")).replace('"120"', '"lots"')
    file = read(text.replace('"REST-S"', '"DOZING"'))
    assert [(row, reason.split(":")[0]) for row, reason in file.rejected] == [
        (71, "activity"),
        (73, "status"),
    ]
    assert len(file.entries) == 2


@pytest.mark.parametrize(
    ("removed", "cause"), [(',"Activity"', "no table of epochs"), ("Epoch Length:", "epoch length")]
)
def test_an_export_that_lacks_a_part_says_which(removed, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(export("en", ("2015-02-04", "2015-02-05")).replace(removed, ""))


@pytest.mark.parametrize("name", ["nl_15s.csv", "en_us_120s.csv"])
def test_real_exports(shared_data, name):
    folder = shared_data / "actiwatch"
    expected = json.loads((folder / "expected.json").read_text())[name]
    file = read((folder / name).read_bytes())
    epochs = entries(file)
    assert (len(epochs), file.rejected) == (expected["epochs"], [])
    assert {epoch.seconds for epoch in epochs} == {expected["epoch_seconds"]}
    ends = [parse_time(expected[end] + expected["utc_offset"]) for end in ("first", "last")]
    assert [epochs[0].time, epochs[-1].time] == ends
    assert sum(epoch.counts or 0 for epoch in epochs) == expected["sum_of_counts"]
    assert sum(epoch.counts is None for epoch in epochs) == expected["missing_counts"]
    statuses = Counter(epoch.status for epoch in epochs)
    assert [statuses[s] for s in IntervalStatus] == list(expected["interval_status"].values())
