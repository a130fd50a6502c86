from statistics import fmean

import numpy as np
import pytest

from glycast.nlp.foods.locale import Locale
from glycast.nlp.lang import LANGUAGES
from glycast.nlp.tagger.network import Tagger, tagger

pytestmark = pytest.mark.training


def accuracy(model, language, table):
    from glycast.nlp.tagger.train import tagged_logs

    agreements = []
    # Training draws its logs with the seed 0.
    for doc in tagged_logs(language, 100, table, seed=1):
        kinds = [token.tag.kind for token in doc]
        model.tag(doc, lambda word: table.has_word(word, Locale(language)))
        agreements += (token.tag.kind is kind for token, kind in zip(doc, kinds, strict=True))
    return fmean(agreements)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_shipped_weights_fit_todays_grammars_and_features(table, language):
    assert accuracy(tagger(), language, table) > 0.93


def test_numpy_runs_the_network_as_torch_trained_it(tmp_path):
    import torch

    from glycast.nlp.tagger.features import HASHED_ROWS
    from glycast.nlp.tagger.train import Network, save

    torch.manual_seed(0)
    network, rows = Network(HASHED_ROWS + 1), torch.randint(HASHED_ROWS, (1, 12, 8))
    save(network, {"toast": 1}, tmp_path / "weights.npz")
    scores = Tagger(tmp_path / "weights.npz").scores(rows[0].numpy())
    assert np.allclose(scores, network(rows)[0].detach().numpy(), atol=2e-3)
