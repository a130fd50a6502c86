"""The food table. Nothing here imports spaCy, so the API process can search it."""
