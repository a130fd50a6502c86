import gzip

import pytest
from click.testing import CliRunner

from glycast.cli import main
from glycast.models.forecast.forecaster import read_model
from tests.support.movements import still, wobble

pytestmark = pytest.mark.slow


def write(path, label, samples):
    rows = [f"a,{n / 20},{','.join(map(str, row))},{label},x" for n, row in enumerate(samples)]
    path.parent.mkdir(parents=True, exist_ok=True)
    header = "recording,t,ax,ay,az,gx,gy,gz,label,original_label"
    path.write_bytes(gzip.compress("\n".join([header, *rows]).encode()))


def test_training_repeats_and_leaves_out_test_people_and_unlicensed_data(tmp_path):
    write(tmp_path / "data/own/a.csv.gz", "standing", still(30))
    write(tmp_path / "data/own/b.csv.gz", "itching", wobble(30))
    write(tmp_path / "data/umafall/a.csv.gz", "falling", wobble(30))
    for name in ("first", "second"):
        options = ["--out", str(tmp_path / name), "--steps", "2"]
        assert (
            CliRunner().invoke(main, ["train-motion", str(tmp_path / "data"), *options]).exit_code
            == 0
        )
    first, second = (read_model(tmp_path / name) for name in ("first", "second"))
    assert first.tflite == second.tflite
    assert (first.manifest["trained_classes"], first.manifest["attribution"]) == (
        ["standing"],
        ["own"],
    )
