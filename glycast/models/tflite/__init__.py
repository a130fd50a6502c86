"""Writing and running TFLite files, for both networks."""
