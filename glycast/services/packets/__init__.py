"""Photos and barcodes that come with a meal log."""
