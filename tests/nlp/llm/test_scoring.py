import pytest
from click.testing import CliRunner

from glycast.cli.llm import score_llm
from tests.nlp.llm.drafts import answer

LOGS = """country,language,text,carbs_min,carbs_max
GB,en,200g cooked rice,50,60
GB,en,a zorblatki,50,60
GB,en,30g chia seeds,50,60
GB,en,10g sugar,9,11
"""


def scored(tmp_path, url, logs=LOGS):
    (tmp_path / "logs.csv").write_text(logs)
    settings = {"GLYCAST_LLM_URL": url, "GLYCAST_FOOD_TABLE": "book"}
    return CliRunner().invoke(score_llm, [str(tmp_path / "logs.csv")], env=settings)


@pytest.mark.slow
def test_the_score_counts_what_the_llm_mended_caught_and_asked_needlessly(endpoint, tmp_path):
    def always_rice(request):
        said = request.json["messages"][1]["content"]
        request.complete(answer((said, "white rice", 200, "g")))

    endpoint.replies = [always_rice]
    lines = [" ".join(line.split()) for line in scored(tmp_path, endpoint.url).stdout.splitlines()]
    assert lines[1:5] == [
        "right, with no question 2 1",
        "asked about 1 3",
        "over 10 g out, with no question 1 0",
        "right, asked about or not 2 3",
    ]
    assert lines[-1] == "It caught or mended 2 drafts, and asked needlessly about 1."


def test_a_missing_setting_a_dead_llm_and_a_wrong_file_are_named(endpoint, tmp_path):
    endpoint.replies = [lambda request: request.send(401)]
    assert "GLYCAST_LLM_URL" in str(scored(tmp_path, None).exception)
    assert "HTTP 401" in scored(tmp_path, endpoint.url).stdout
    assert "carbs_min" in str(scored(tmp_path, endpoint.url, "text\nrice\n").exception)
