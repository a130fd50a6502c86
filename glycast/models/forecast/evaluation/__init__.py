"""Backtests of the forecaster beside other methods."""
