"""Finding the packets of a log: in its photo, and in the barcodes typed among its words."""

from dataclasses import replace

from glycast.domain.packets import Scan, Scans
from glycast.domain.users import Patient
from glycast.formats.packets import barcodes, labels, photos
from glycast.services.packets.lookup import look_up
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.storage.packets import products

# Open Food Facts limits how often one address may ask.
MOST_BARCODES = 5
_BLURRED = "The photo is too blurred to read. Hold the camera still, a little further away."
_UNREAD_LABEL = (
    "The label's carbs could not be read. Photograph the whole table, flat and in good light."
)
_TOO_MANY = f"One log can look up {MOST_BARCODES} barcodes."


def scan(
    db: Database, settings: Settings, patient: Patient, text: str, jpeg: bytes | None
) -> Scans:
    """The typed barcodes come first, in their order."""
    typed = barcodes.typed_in(text).codes
    found = [look_up(db, settings, patient, code) for code in typed[:MOST_BARCODES]]
    found += [Scan(None, code, trouble=_TOO_MANY) for code in typed[MOST_BARCODES:]]
    if jpeg is None:
        return Scans(tuple(found))
    image = photos.opened(jpeg)
    reading = labels.read_photo(image)
    shown = barcodes.shown_in(image, reading.text)[:MOST_BARCODES]
    new = [code for code in shown if code not in {each.barcode for each in found}]
    found += [look_up(db, settings, patient, code) for code in new]
    if reading.packet and len(found) == 1:
        found = [_with_label(db, patient, found[0], Scan(reading.packet))]
    elif reading.packet and not shown:
        found.append(Scan(reading.packet))
    if reading.packet or shown:
        return Scans(tuple(found))
    if photos.is_blurred(image):
        return Scans(tuple(found), trouble=_BLURRED)
    if reading.shows_label:
        return Scans(tuple(found), trouble=_UNREAD_LABEL)
    return Scans(tuple(found), has_other_photo=True)


def _with_label(db: Database, patient: Patient, listed: Scan, label: Scan) -> Scan:
    """The packet in the hand outranks a database, and its barcode is then known for next time."""
    assert label.packet
    if listed.packet and not label.packet.adds_up:
        return listed
    pack_size = listed.packet.pack_size if listed.packet else None
    both = replace(listed, packet=replace(label.packet, pack_size=pack_size), trouble=None)
    if label.packet.adds_up and barcodes.normalised(listed.barcode or ""):
        with db.write(durable=False) as connection:
            products.put(connection, patient.key, both)
    return both
