"""Drawn photos of barcodes, nutrition labels and plates."""

import io

import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFont

GRANOLA = (
    ("Typical values", "per 100g", "per 45g serving"),
    ("Energy", "1812kJ/433kcal", "815kJ/195kcal"),
    ("Fat", "15.0g", "6.8g"),
    ("Carbohydrate", "61.0g", "27.5g"),
    ("of which sugars", "18.0g", "8.1g"),
    ("Fibre", "7.0g", "3.2g"),
    ("Protein", "10.0g", "4.5g"),
)


def label(rows=GRANOLA):
    image = Image.new("RGB", (1100, 120 + 64 * len(rows)), "ivory")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(36)
    for line, row in enumerate(rows):
        for x, cell in zip((50, 430, 770), row, strict=False):
            draw.text((x, 60 + 64 * line), cell, "black", font)
    return image


def barcode(digits):
    bars = zxingcpp.create_barcode(digits, zxingcpp.BarcodeFormat.EAN13).to_image(scale=4)
    image = Image.new("RGB", (700, 400), "white")
    image.paste(Image.fromarray(np.asarray(bars)), (120, 80))
    return image


def plate(size=(640, 480)):
    image = Image.new("RGB", size, "saddlebrown")
    ImageDraw.Draw(image).ellipse((120, 40, 520, 440), "white")
    ImageDraw.Draw(image).pieslice((180, 100, 460, 380), 20, 250, "orange")
    return image


def saved(image, file_format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()
