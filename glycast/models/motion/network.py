"""Two stacked LSTM layers over half-second steps, and a score for each activity."""

from collections.abc import Collection

import torch
from torch import Tensor, nn

from glycast.domain.motion import Activity
from glycast.models.motion.body_frame import CHANNELS, POSTURE_WIDTH, BodyFrame
from glycast.models.motion.inputs import CLASSES, HZ, WINDOW_SAMPLES
from glycast.models.motion.preprocessing import Preprocessing, Recipe

UNITS = 64
_STEP_SAMPLES = HZ // 2
_STEPS = WINDOW_SAMPLES // _STEP_SAMPLES
# The LSTM's last state, the mean step, and the posture.
SUMMARY_WIDTH = 2 * UNITS + POSTURE_WIDTH
# Far enough under any score for its probability to be exactly zero.
_NEVER = -1e4


class Network(nn.Module):
    never: Tensor
    usual_climate: Tensor

    def __init__(self, recipe: Recipe = Recipe()) -> None:  # noqa: B008
        super().__init__()
        self.body_frame, self.preprocessing = BodyFrame(), Preprocessing(recipe)
        self.step = nn.Linear(_STEP_SAMPLES * CHANNELS, UNITS)
        self.lstm = nn.LSTM(UNITS, UNITS, num_layers=2, batch_first=True)
        self.dropout = nn.Dropout(0.2)
        self.hidden, self.scores = nn.Linear(SUMMARY_WIDTH, UNITS), nn.Linear(UNITS, len(CLASSES))
        # No public data has humidity or temperature: they count only once a user has taught them.
        self.climate = nn.Linear(2, UNITS)
        nn.init.zeros_(self.climate.weight)
        nn.init.zeros_(self.climate.bias)
        self.register_buffer("usual_climate", torch.tensor([[50.0, 80.0]]))
        self.register_buffer("never", torch.zeros(1, len(CLASSES)))

    @property
    def trained_classes(self) -> list[Activity]:
        return [label for label, never in zip(CLASSES, self.never[0], strict=True) if not never]

    def allow(self, classes: Collection[Activity]) -> None:
        """The graph itself rules the others out, so no phone can show one by mistake."""
        self.never = torch.tensor([[0.0 if label in classes else _NEVER for label in CLASSES]])

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return {"scores": self.classify(self.summarise(inputs), inputs["climate"])}

    def summarise(self, inputs: dict[str, Tensor]) -> Tensor:
        channels, posture = self.body_frame(inputs)
        steps = self.preprocessing(channels).reshape(-1, _STEP_SAMPLES * CHANNELS)
        steps = torch.relu(self.step(steps))
        _, (last, _) = self.lstm(steps.reshape(-1, _STEPS, UNITS))
        in_a_row = steps.reshape(-1, _STEPS * UNITS)
        first, *others = (in_a_row[:, n * UNITS : (n + 1) * UNITS] for n in range(_STEPS))
        movement = self.dropout(torch.cat([last[-1], sum(others, first) / _STEPS], 1))
        return torch.cat([movement, (posture - 0.5) * 4], 1)

    def classify(self, summary: Tensor, climate: Tensor) -> Tensor:
        air = self.climate((climate[:, 1:3] - self.usual_climate) / 20) * climate[:, 0:1]
        scores: Tensor = self.scores(torch.relu(self.hidden(summary) + air))
        return scores + self.never
