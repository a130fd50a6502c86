"""Glucose forecasts, and the models that make them."""
