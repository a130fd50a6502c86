"""The Keras side of night_speed.py: the same network, weights and examples.

It trains both sets of layers in one fit, since a second would cost Keras another compilation.
For each line read, it trains and converts once, and prints CPU-seconds and the held-out loss.
"""

import json
import sys
import time

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.threading.set_inter_op_parallelism_threads(1)

TASK = dict(np.load(sys.argv[1]))
INPUTS = ("steps", "context", "background", "usual", "clock")
TARGETS = ("change", "change_known", "went_low", "low_known")
LOWER, UPPER = TASK["quantiles"].tolist()
STEPS, BATCH_SIZE = int(TASK["steps"]), int(TASK["batch_size"])


class Within(keras.constraints.Constraint):
    def __init__(self, bounds):
        self.bounds = bounds.transpose(0, 2, 1)

    def __call__(self, weights):
        return ops.clip(weights, *self.bounds)


class Rates(keras.optimizers.schedules.LearningRateSchedule):
    def __call__(self, step):
        return ops.take((TASK["rates"] * TASK["learning_rate"]).astype("float32"), step)


def dense(name, rows, activation=None):
    weight, bounds = TASK[f"{name}.weight"], TASK.get(f"bounds.{name}.weight")
    constraint = None if bounds is None else Within(bounds)
    trainable = not name.endswith("background")
    layer = layers.Dense(
        len(weight), activation, kernel_constraint=constraint, trainable=trainable, name=name
    )
    outputs = layer(rows)
    layer.set_weights([weight.T, TASK[f"{name}.bias"]])
    return outputs


def tower(name, memory, clock, context, background):
    clock = dense(f"{name}.clock", clock, activation="relu")
    hidden = dense(f"{name}.first", ops.concatenate([clock, memory, context], 1))
    hidden = ops.relu(hidden + dense(f"{name}.background", background))
    return dense(f"{name}.head", dense(f"{name}.second", hidden, activation="relu"))


def build():
    inputs = {name: keras.Input(TASK[f"train.{name}"].shape[1:], name=name) for name in INPUTS}
    steps, context, background, usual, clock = inputs.values()
    # Unrolled, since the converter cannot otherwise keep to built-in operators.
    lstm = layers.LSTM(TASK["lstm.weight_hh_l0"].shape[1], unroll=True, trainable=False)
    shared = (lstm(steps), clock, context)
    bias = TASK["lstm.bias_ih_l0"] + TASK["lstm.bias_hh_l0"]
    lstm.set_weights([TASK["lstm.weight_ih_l0"].T, TASK["lstm.weight_hh_l0"].T, bias])
    corners = tower("forecast", *shared, ops.concatenate([background, usual], 1))
    paths = [ops.matmul(part, TASK["between_corners"].T) for part in ops.split(corners, 3, 1)]
    logit = tower("lows", *shared, background)
    model = keras.Model(list(inputs.values()), ops.concatenate([*paths, logit], 1))
    model.compile(keras.optimizers.Adam(Rates(), beta_2=0.99, epsilon=1e-8), loss)
    return model


def pinball(miss, quantile):
    return ops.maximum(quantile * miss, (quantile - 1) * miss)


def loss(targets, outputs):
    change, known, low, low_known = ops.split(targets, [24, 48, 49], 1)
    value, lower, upper, logit = ops.split(outputs, [24, 48, 72], 1)
    miss = ops.abs(change - value)
    capped = ops.minimum(miss, float(TASK["squared_error_limit"]))
    errors = (
        capped * (miss - capped / 2)
        + pinball(change - lower, LOWER)
        + pinball(change - upper, UPPER)
    )
    lows = ops.binary_crossentropy(low, logit, from_logits=True) * low_known
    return ops.mean(errors * known, 1) + ops.mean(lows, 1)


def fit_and_convert(model):
    general = model.get_weights()
    chances = TASK["chances"] / TASK["chances"].sum()
    rows = np.random.default_rng(0).choice(len(chances), STEPS * BATCH_SIZE, p=chances)
    inputs = [TASK[f"train.{name}"][rows] for name in INPUTS]
    targets = np.hstack([TASK[f"train.{name}"][rows] for name in TARGETS], dtype="float32")
    model.fit(inputs, targets, batch_size=BATCH_SIZE, shuffle=False, verbose=0)
    for weight, old in zip(model.weights, general, strict=True):
        share = TASK["kept_share"] / (2 if weight.path.startswith("lows.") else 1)
        weight.assign(old + (weight.numpy() - old) * float(share))
    return tf.lite.TFLiteConverter.from_keras_model(model).convert()


def held_out_loss(tflite):
    run = tf.lite.Interpreter(model_content=tflite).get_signature_runner()
    [outputs] = run(**{name: TASK[f"test.{name}"] for name in INPUTS}).values()
    paths = np.split(outputs[:, :72], 3, axis=1)
    misses = [
        TASK["future"] - x * TASK["typical_change"] - TASK["test.latest_mg_dl"] for x in paths
    ]
    return float(np.nanmean(list(map(pinball, misses, (0.5, 0.1, 0.9)))))


kept = build()
general_weights = kept.get_weights()
for line in sys.stdin:
    started = time.process_time()
    if line.strip() == "reused":
        kept.set_weights(general_weights)
        for state in kept.optimizer.variables:
            state.assign(ops.zeros_like(state))
    converted = fit_and_convert(kept if line.strip() == "reused" else build())
    seconds = time.process_time() - started
    print("\n" + json.dumps([seconds, held_out_loss(converted)]), flush=True)
