"""Screening for undiagnosed diabetes."""
