"""The product behind a barcode: from the patient's earlier scans, or from Open Food Facts."""

from glycast.domain.draft import Source
from glycast.domain.errors import TryAgainError
from glycast.domain.packets import Scan
from glycast.domain.time import DAY, now
from glycast.domain.users import Patient
from glycast.formats.packets import barcodes, open_food_facts
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.storage.packets import products
from glycast.storage.packets.products import Known

_FRESH_SECONDS = 30 * DAY
# Someone may add a missing product at any time.
_MISSING_SECONDS = DAY
_OFF = "off"


def look_up(db: Database, settings: Settings, patient: Patient, digits: str) -> Scan:
    if not (barcode := barcodes.normalised(digits)):
        return Scan(
            None, digits, trouble=f"{digits} is not a barcode: a digit is wrong or missing."
        )
    with db.read() as connection:
        known = products.find(connection, patient.key, barcode)
    if known and _is_fresh(known):
        return known.scan
    try:
        scan = _fetched(settings.open_food_facts_url, barcode, patient.language)
    except TryAgainError as trouble:
        # Someone is waiting to eat, so an old answer or a question is better than a later try.
        return known.scan if known else Scan(None, barcode, trouble=str(trouble))
    with db.write(durable=False) as connection:
        products.put(connection, patient.key, scan)
    return scan


def _is_fresh(known: Known) -> bool:
    packet, age = known.scan.packet, now() - known.learned_at
    if packet and packet.source is Source.LABEL:
        return True
    return age < (_FRESH_SECONDS if packet else _MISSING_SECONDS)


def _fetched(address: str, barcode: str, language: str) -> Scan:
    if address == _OFF:
        raise TryAgainError("This server does not look barcodes up.")
    if (product := open_food_facts.fetch(address, barcode)) is None:
        return Scan(None, barcode, trouble=f"Open Food Facts does not know the barcode {barcode}.")
    name, packet = open_food_facts.name_of(product, language), open_food_facts.packet_of(product)
    trouble = None if packet else f"Open Food Facts has no carbs for {name or barcode}."
    return Scan(packet, barcode, name, trouble)
