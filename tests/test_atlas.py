import pytest
import torch
from tiny import ROOT, WRITER_CORPORA

from maclasa import InputError
from maclasa.atlas.layout import Layout
from maclasa.data.rows import read_jsonl
from maclasa.evaluation.placing import score_placing

NEWS = {
    "sports": "The striker scored twice in the second half to win the league.",
    "business": "The bank's quarterly profit fell, and its shares slid.",
    "scitech": "The new software update patches a flaw in the web browser.",
    "world": "Rebels and government troops agreed to a ceasefire at the border.",
}


def test_a_latent_between_two_clusters_lands_in_one_and_not_in_the_gap():
    latents = torch.tensor([[1.0, 0.1]] * 3 + [[1.0, -0.1]] * 2)
    places = torch.tensor([[0.9, 0.9]] * 3 + [[-0.9, -0.9]] * 2)
    layout = Layout(list("abcdé"), latents, places)
    torch.testing.assert_close(layout.place(torch.tensor([[1.0, 0.0]])), places[:1])
    torch.testing.assert_close(layout.latent_at(places[-1]), latents[-1])
    assert Layout.from_weights(layout.to_weights()).texts == layout.texts


def test_the_atlas_is_the_models_own_text(shipped):
    drawn = shipped.atlas.map()
    assert len(set(drawn.texts)) == len(drawn.x) == len(drawn.levels) >= 2000
    files = [ROOT / "corpora" / f"{name}.jsonl.gz" for name in WRITER_CORPORA]
    assert not {row.string("text") for file in files for row in read_jsonl(file)} & set(drawn.texts)


def test_sentences_land_among_their_topic_and_move_nothing(shipped):
    before = shipped.atlas.map()
    points = shipped.atlas.place(NEWS.values())
    assert score_placing(before, points, list(NEWS)).among_own_topic.percent == 100
    assert score_placing(before, points, list(NEWS)[::-1]).among_own_topic.percent == 0
    assert shipped.atlas.map() == before


def test_a_text_of_the_atlas_is_its_own_nearest_neighbour(shipped):
    drawn = shipped.atlas.map()
    nearest = shipped.atlas.neighbours(drawn.texts[7])[0]
    assert (nearest.text, nearest.x) == (drawn.texts[7], pytest.approx(drawn.x[7], abs=1e-3))


def test_a_spot_decodes_to_the_topic_around_it(shipped):
    spots = shipped.atlas.place(NEWS.values())
    texts = [shipped.atlas.decode_at(spot.x, spot.y).text for spot in spots]
    assert shipped.map(texts).labels["topic"] == list(NEWS)
    assert shipped.atlas.decode_at(-50, 50).text
    for bad in (float("nan"), None, "1"):
        with pytest.raises(InputError, match="coordinate"):
            shipped.atlas.decode_at(bad, 0)


def test_samplers_share_a_start_and_only_steered_ones_gain(shipped):
    ode, langevin, random = shipped.atlas.trace({"sentiment": "positive", "topic": "sports"}, 2)
    assert ode.path[0] == pytest.approx(random.path[0], abs=1e-4)
    assert langevin.path[0] == pytest.approx(random.path[0], abs=1e-4)
    assert len(set(random.path)) == 1
    assert ode.probabilities["topic"][0] < 0.5
    assert all(curve[-1] > 0.9 for curve in ode.probabilities.values())
    with pytest.raises(InputError, match="at least one"):
        shipped.atlas.trace({})


def test_the_flow_gathers_sentiment_on_the_last_dimension(shipped):
    before, after = shipped.atlas.axis_views()
    assert after.dimensions[0] == len(after.correlations) - 1
    assert after.correlations[-1] > 0.8
    assert after.correlations[after.dimensions[1]] < 0.3 < before.correlations[before.dimensions[1]]


def test_a_map_takes_long_texts_whole_and_needs_three(shipped):
    review = "The hotel was dreadful. " * 150 + "I loved every wonderful minute. " * 400
    assert shipped.map([review, *NEWS.values()]).labels["sentiment"][0] == "positive"
    with pytest.raises(InputError, match="needs 3 different texts"):
        shipped.map(["a", "b", "a"])
