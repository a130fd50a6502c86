"""Speech to text. Only `audio` is light enough for the API process to import."""
