"""The networks, for glucose forecasts and for motion, and their TFLite files."""
