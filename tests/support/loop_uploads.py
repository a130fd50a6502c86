"""Device statuses with the fields that each app's source gives them."""

from glycast.domain.time import format_time


def loop(time, iob=1.25, failure=None):
    at = format_time(time)
    run = {
        "name": "Loop",
        "timestamp": at,
        "iob": {"iob": iob, "timestamp": at},
        "cob": {"cob": 18.4, "timestamp": at},
        "predicted": {"startDate": at, "values": [126, 120, 108, 90]},
        "recommendedBolus": 0.8,
    }
    enacted = {"rate": 0, "duration": 30, "received": True, "timestamp": at}
    return {
        "device": "loop://iPhone",
        "created_at": at,
        "loop": run | ({"failureReason": failure} if failure else {"enacted": enacted}),
        "pump": {"clock": at, "pumpID": "17", "manufacturer": "Insulet", "suspended": False},
        "uploader": {"battery": 55, "timestamp": at},
    }


def _decision(time, cob):
    curves = {
        "IOB": [140 - 3 * n for n in range(24)],
        "COB": [140 + n - n * n // 12 for n in range(36)],
        "UAM": [140 + 4 * n - n * n // 5 for n in range(24)],
        "ZT": [140 - 3 * n + n * n // 10 for n in range(30)],
    }
    return {"timestamp": format_time(time), "COB": cob, "eventualBG": 104, "predBGs": curves}


def trio(time, enacted_at=None, received=True):
    at = format_time(time)
    return {
        "device": "Trio",
        "created_at": at,
        "openaps": {
            "iob": {"iob": 2.4, "basaliob": 0.3, "time": at},
            "suggested": _decision(time, 31),
            "enacted": _decision(enacted_at or time, 35) | {"received": received},
        },
        "pump": {
            "clock": at,
            "battery": {"percent": 25, "string": "normal"},
            "reservoir": 8.35,
            "status": {"status": "normal", "bolusing": False, "suspended": False},
        },
        "uploader": {"battery": 72, "isCharging": False},
    }


def aaps(time, is_looping=True, pump_heard_at=None):
    at = format_time(time)
    run = {"iob": {"iob": -0.35, "time": at}, "suggested": _decision(time, 0)}
    return {
        "app": "AAPS",
        "device": "openaps://Google Pixel 8",
        "created_at": at,
        "uploaderBattery": 64,
        "openaps": run if is_looping else {"suggested": None, "enacted": None},
        "pump": {
            "clock": at,
            "reservoir": 112,
            "battery": {"voltage": 1.42},
            "status": {"status": "Closed Loop", "timestamp": format_time(pump_heard_at or time)},
        },
    }
