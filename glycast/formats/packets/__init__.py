"""Packaged food: barcodes, Open Food Facts, nutrition labels, and the photos that show them."""
