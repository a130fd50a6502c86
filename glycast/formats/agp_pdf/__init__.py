"""The one-page ambulatory glucose profile. Only `sheet` is light enough to import at start-up."""
