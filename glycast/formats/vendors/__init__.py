"""Vendors' exports in, domain values out. `exports.read_export` is the way in."""
