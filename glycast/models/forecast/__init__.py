"""The glucose forecaster: inputs, training, evaluation, TFLite export and inference."""
