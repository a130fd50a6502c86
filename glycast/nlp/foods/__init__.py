"""The food table. The API process searches it, so it must stay light to import."""
