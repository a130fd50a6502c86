"""Export, backup, erasure and retention."""
