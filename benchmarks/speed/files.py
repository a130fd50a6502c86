"""Importing one-minute readings from vendors' files."""

import numpy as np

from benchmarks.speed.filling import glucose_of
from glycast.domain.time import DAY, MINUTE, parse_time

_END = parse_time("2026-01-01T00:00:00Z")
_LIBREVIEW = (
    "Device,Serial Number,Device Timestamp,Record Type,Historic Glucose mg/dL,Scan Glucose mg/dL"
    + ",Other" * 13
)


def _libreview(rows):
    yield f"{_LIBREVIEW}\n"
    for _, at, mg_dl in rows:
        when = f"{at[8:10]}-{at[5:7]}-{at[:4]} {at[11:16]}"
        yield f"FreeStyle Libre 3,0A000000-000A-00AA-0A0A-A0AAA0A00AAA,{when},0,{mg_dl}{',' * 14}\n"


def _nightscout(rows):
    for n, (time, at, mg_dl) in enumerate(rows):
        yield (
            f'{"," if n else "["}{{"_id":"{time:024x}","device":"Juggluco","date":{time}000,'
            f'"dateString":"{at}.000Z","sgv":{mg_dl},"delta":0.5,"direction":"Flat","type":"sgv",'
            f'"filtered":{mg_dl}000,"unfiltered":{mg_dl}000,"rssi":100,"noise":1,'
            f'"sysTime":"{at}.000Z","utcOffset":0}}'
        )
    yield "]"


def _write(path, lines, record, days):
    times = np.arange(_END - days * DAY, _END, MINUTE)
    mg_dl = np.interp(times, times[::5], glucose_of(record, len(times) // 5)).astype(int)
    texts = np.datetime_as_string(times.astype("datetime64[s]")).tolist()
    with path.open("w") as file:
        file.writelines(lines(zip(times.tolist(), texts, mg_dl.tolist(), strict=True)))
    return len(times)


def imports(run):
    site, days = run.site, run.given("days", 14, 183, 1826)
    path = site.folder / "export"
    formats = {"Nightscout JSON": _nightscout, "LibreView CSV": _libreview}
    for name, lines in formats.items():
        count, me = _write(path, lines, site.people[0].record, days), site.add_user()
        with run.working(f"job import, {name}", "imports"), path.open("rb") as file:
            receipt = run.call(
                me, f"POST {{p}}/imports, {name}", {"job": bool}, files={"file": file}
            )
            run.finish(me, receipt, {"accepted": count})
    run.repeat(me, "GET {p}/imports", {"imports": 1})
    run.repeat(me, "GET {p}/imports/{id}", {"status": "done"}, id=receipt["id"])

    count = _write(path, _libreview, site.people[0].record, run.given("days", 1, 9, 90))
    me, added = site.add_user(), f"{count:,} added".encode()
    run.command("glycast import", me.user.email, path, expected=added)
    [done] = me.ask("GET {p}/imports")["imports"]
    with run.working("job import, moving one to another zone", "imports"):
        body = {"timezone": "Asia/Tokyo"}
        receipt = run.call(me, "PATCH {p}/imports/{id}", {"job": bool}, id=done["id"], json=body)
        run.finish(me, receipt, {"accepted": count})
    with run.working("job import, undoing one", "imports"):
        receipt = run.call(me, "DELETE {p}/imports/{id}", {"job": bool}, id=done["id"])
        run.finish(me, receipt, {"removed": count})
