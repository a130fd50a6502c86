"""A log as a spaCy document: its tokens, numbers, times and clauses."""

import sys

# spaCy imports torch wherever it is installed, which costs seconds and 200 MB and serves only
# trained pipelines. A None in `sys.modules` makes that one import fail.
if "torch" not in sys.modules:
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        import spacy  # noqa: F401
    finally:
        del sys.modules["torch"]
