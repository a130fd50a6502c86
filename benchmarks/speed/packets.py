"""Logging a photo of a label, of a barcode and of a plate."""

from tests.support import packet_photos


def photos(run):
    me = run.site.add_user()
    size = run.given("pixels across", 1100, 2000, 4000)
    pictures = {
        "a label": (packet_photos.label(), {"carbs_g": 27.5}),
        "a barcode": (packet_photos.barcode("2000000000015"), {"items": 1}),
        "a plate": (packet_photos.plate(), {"items": 1}),
    }
    for name, (picture, meal) in pictures.items():
        photo = packet_photos.saved(picture.resize((size, size * picture.height // picture.width)))
        form = {"files": {"photo": photo}, "data": {"text": "one serving"}}
        with run.working(f"job read_packet, {name}", "photos", with_cpu=True):
            receipt = run.call(me, f"POST {{p}}/logs/upload, {name}", {"job": bool}, **form)
            run.finish(me, receipt, {"log": receipt["id"]})
        run.call(me, f"GET {{p}}/logs/{{id}}, of {name}", {"meal": meal}, id=receipt["id"])
    run.repeat(me, "GET {p}/logs/{id}/photo", b"JFIF", id=receipt["id"])
    run.call(me, "DELETE {p}/logs/{id}/photo", id=receipt["id"])
