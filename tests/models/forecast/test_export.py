import numpy as np
import pytest
import torch
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from flatbuffers import Builder

from glycast.domain.insulin import Therapy
from glycast.models.forecast.export import from_tflite, to_tflite, with_weights
from glycast.models.forecast.forecaster import fitted_to, general_model
from glycast.models.forecast.inputs import build_inputs, take
from glycast.models.forecast.sense import VerificationError
from glycast.models.forecast.verification import verify
from glycast.models.forecast.windows import forecast_origins
from glycast.models.tflite.runtime import Runtime
from glycast.models.training import repeatable
from tests.models.forecast.records import untidy

pytestmark = pytest.mark.training

SHIPPED = general_model().tflite
ON_A_PUMP = Therapy(basal_units_per_hour=(0.8,) * 48, reports_basal=True)
INPUTS = build_inputs(untidy(0), forecast_origins(untidy(0)))


def edited(change):
    model = schema.ModelT.InitFromPackedBuf(SHIPPED, 0)
    change(model)
    builder = Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def scrambled(seed):
    """Weights that no training would give, held only by the bounds."""
    with repeatable(seed):
        network = from_tflite(fitted_to(ON_A_PUMP, general_model()).tflite)
        for weight in network.parameters():
            torch.nn.init.normal_(weight, std=1 if weight.dim() == 1 else weight.shape[1] ** -0.5)
    network.keep_monotone()
    return network.eval()


def test_the_shipped_file_is_what_this_code_exports_from_its_weights():
    assert to_tflite(from_tflite(SHIPPED)) == SHIPPED


def test_new_weights_in_an_old_file_give_the_bytes_of_a_fresh_export():
    assert with_weights(SHIPPED, scrambled(0)) == to_tflite(scrambled(0)) != SHIPPED


def test_the_shipped_file_passes_verification():
    assert verify(SHIPPED, from_tflite(SHIPPED), INPUTS) < 0.01


def test_a_default_interpreter_gives_the_servers_answer():
    run = Interpreter(model_content=SHIPPED).get_signature_runner()
    together = Runtime(SHIPPED).run(INPUTS)
    for row in range(0, len(INPUTS["glucose"]), 10):
        for name, [alone] in run(**take(INPUTS, slice(row, row + 1))).items():
            np.testing.assert_allclose(alone, together[name][row], atol=0.005)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("series", "direction"), [("carbs", 1), ("bolus", -1), ("basal", -1)])
def test_any_weights_within_bounds_are_monotone_in_treatments(seed, series, direction):
    network, random = scrambled(seed).double(), np.random.default_rng(seed)
    inputs = {name: torch.tensor(x, dtype=torch.float64) for name, x in INPUTS.items()}
    extra = random.exponential(3, inputs[series].shape) * (
        random.random(inputs[series].shape) < 0.03
    )
    before, after = (
        network(inputs),
        network(inputs | {series: inputs[series] + torch.tensor(extra)}),
    )
    for name in before:
        move = (after[name] - before[name]) * direction * (1 if before[name].shape[1] > 1 else -1)
        assert move.min() >= -1e-9
        assert move.max() > 0
    assert (before["lower"] <= before["value"]).all()
    assert (before["value"] <= before["upper"]).all()


def test_the_lstm_itself_hears_of_carbs_and_insulin():
    assert (from_tflite(SHIPPED).lstm.weight_ih_l0[:, -3:].abs().sum(0) > 0).all()


def rename_an_output(model):
    model.signatureDefs[0].outputs[0].name = "glucose_level"


def make_an_operator_custom(model):
    code = model.operatorCodes[0]
    code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.CUSTOM
    code.customCode = "Unheard"


@pytest.mark.parametrize(
    ("tflite", "failure"),
    [
        pytest.param(SHIPPED[: len(SHIPPED) // 2], "cannot run", id="truncated"),
        pytest.param(b"", "cannot run", id="empty"),
        pytest.param(SHIPPED + bytes(300_000), "too large", id="large"),
        pytest.param(edited(rename_an_output), "names, shapes or types", id="renamed"),
        pytest.param(edited(make_an_operator_custom), "cannot run|built in", id="custom"),
    ],
)
def test_a_damaged_file_fails_verification(tflite, failure):
    with pytest.raises(VerificationError, match=failure):
        verify(tflite, from_tflite(SHIPPED), INPUTS)


def test_a_file_that_is_slightly_off_fails_verification():
    network = from_tflite(SHIPPED)
    network.forecast.head.bias.data[0] += 0.005
    with pytest.raises(VerificationError, match="disagrees with torch"):
        verify(SHIPPED, network, INPUTS)


def test_a_training_that_diverged_fails_verification():
    network = from_tflite(SHIPPED)
    network.forecast.head.bias.data[:] = torch.nan
    with pytest.raises(VerificationError, match=r"not finite|disagrees"):
        verify(to_tflite(network), network, INPUTS)


def test_a_network_in_which_insulin_raises_glucose_fails_verification():
    network = from_tflite(SHIPPED)
    network.forecast.first.weight.data[:, -16:] *= -1
    with pytest.raises(VerificationError, match="bolus moves the forecast the wrong way"):
        verify(to_tflite(network), network, INPUTS)
