"""How well nutrition labels and barcodes are read from photos.

    python -m benchmarks.label_photos FOLDER --part tuning|held-out|drawn|barcodes

FOLDER has labels/ and barcodes/, each with its photos and a labels.csv. The labels are dealt
alternately into the two parts, by style and then by the digest of their names. The drawn labels
are of made-up foods, and need the DejaVu fonts.
"""

import csv
import hashlib
import time
from collections import Counter
from pathlib import Path

import click

from benchmarks.label_drawings import drawn_label
from glycast.formats.packets import barcodes, labels, photos


def listed(folder):
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def label_part(folder, part):
    def order(row):
        return row["style"], hashlib.sha256(row["file"].encode()).hexdigest()

    return sorted(listed(folder), key=order)[part == "held-out" :: 2]


def photos_of(folder, part):
    if part == "drawn":
        return list(map(drawn_label, range(1000, 1050)))
    folder /= "barcodes" if part == "barcodes" else "labels"
    rows = listed(folder) if part == "barcodes" else label_part(folder, part)
    return [((folder / row["file"]).read_bytes(), row) for row in rows]


def is_right(packet, row):
    """The carbs as printed, for 100 g if the label has that, and any serving that was read."""

    def same(nutrition, printed):
        value = float(printed[1:]) / 2 if printed.startswith("<") else float(printed)
        return nutrition is not None and abs(nutrition.carbs_g - value) < 0.051

    size = float(row["serving_size"]) if row["serving_size"] else None
    if row["carbs_per_100"]:
        is_serving_right = None in (packet.serving_size, size) or packet.serving_size == size
        return same(packet.per_100, row["carbs_per_100"]) and is_serving_right
    return same(packet.per_serving, row["carbs_per_serving"]) and packet.serving_size == size


def label_outcome(packet, row):
    if not packet:
        return "not read, and said so"
    if not packet.adds_up:
        return "asked, right" if is_right(packet, row) else "asked, wrong"
    return "right" if is_right(packet, row) else "WRONG, with no question"


def barcode_outcome(codes, row):
    if not codes:
        return "not read"
    return "right" if [int(code) for code in codes] == [int(row["code"])] else "WRONG"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--part", type=click.Choice(["tuning", "held-out", "drawn", "barcodes"]), default="tuning"
)
def main(folder, part):
    rows = photos_of(folder, part)
    outcomes, began = Counter(), time.process_time()
    for photo, row in rows:
        image = photos.opened(photos.cleaned(photo))
        reading = labels.read_photo(image)
        if part == "barcodes":
            outcomes[barcode_outcome(barcodes.shown_in(image, reading.text), row)] += 1
        else:
            outcomes[label_outcome(reading.packet, row)] += 1
    for outcome, count in outcomes.most_common():
        click.echo(f"{outcome}: {count} of {len(rows)}")
    click.echo(f"{(time.process_time() - began) / len(rows):.2f} s of CPU a photo")


if __name__ == "__main__":
    main()
