"""The mechanics of the public API, on the tiny model."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from maclasa import InputError, MacLaSaError, generation, options
from maclasa.decoding.decoder import Decoder, Draft

WANTED = {"sentiment": "negative", "topic": "sports"}


def texts(samples):
    return [sample.text for sample in samples]


@pytest.mark.parametrize("sampler", options.SAMPLERS)
@pytest.mark.parametrize("prior", options.PRIORS)
def test_the_seed_decides_the_texts(tiny_model, sampler, prior):
    def write(seed):
        return tiny_model.generate(WANTED, "The lake", 2, seed, sampler, False, prior=prior)

    assert write(1) == write(1) != write(2)


def test_threads_and_global_random_state_do_not_interfere(tiny_model):
    def write(seed):
        return tiny_model.generate(WANTED, n=2, seed=seed, verify=False)

    state = torch.get_rng_state()
    alone = [write(seed) for seed in range(4)]
    assert torch.equal(state, torch.get_rng_state())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write, range(4))) == alone


def test_the_random_sampler_ignores_the_attributes(tiny_model):
    steered, free = (tiny_model.generate(a, "", 3, 0, "random", False) for a in (WANTED, {}))
    assert texts(steered) == texts(free)


def test_more_texts_than_a_batch_are_distinct_and_keep_the_prompt(tiny_model):
    written = texts(tiny_model.generate(prompt="Café <b> 🙂 ", n=90, seed=0, verify=False))
    assert len(set(written)) == 90
    assert all(text.startswith("Café <b> 🙂") for text in written)


def test_scores_cover_every_aspect(tiny_model):
    (sample,) = tiny_model.generate({"topic": "world"}, seed=0)
    assert {aspect: list(shares) for aspect, shares in sample.scores.items()} == tiny_model.aspects
    assert sum(sample.scores["topic"].values()) == pytest.approx(1)


def test_letter_case_does_not_matter(tiny_model):
    shouted = {"TOPIC": "Sports ", "Sentiment": "NEGATIVE"}
    assert tiny_model.generate(shouted, seed=0, sampler="ODE") == tiny_model.generate(
        WANTED, seed=0
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"attributes": {"mood": "sad"}}, "aspect 'mood'.*sentiment, topic"),
        ({"attributes": {"topic": "art"}}, "topic 'art'.*world, sports, business, scitech"),
        ({"attributes": {"topic": "world", "Topic": "sports"}}, "twice"),
        ({"attributes": "sports"}, "must be a dict"),
        ({"n": 0}, "1 to 1000"),
        ({"n": 1001}, "1 to 1000"),
        ({"n": 2.5}, "whole number"),
        ({"seed": -1}, "seed"),
        ({"prompt": "The soup was cold. " * 300}, "limit is 1,000"),
        ({"prompt": "🙂" * 200}, "limit is 256"),
        ({"prompt": "\ud800"}, "Unicode"),
        ({"prompt": 7}, "string"),
        ({"sampler": "mcmc"}, "ode, langevin, random"),
        ({"prior": "flat"}, "gan, gaussian"),
        ({"temperature": float("nan")}, "temperature"),
        ({"weights": {"topic": -1}}, "weight"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(tiny_model, arguments, message):
    with pytest.raises(InputError, match=message):
        tiny_model.generate(**arguments)


@pytest.fixture
def script(monkeypatch):
    """Makes the decoder write the given texts in turn, and "win" score as positive."""

    def install(*continuations):
        queue = list(continuations)

        def decode(_self, latents, *_):
            return [Draft(queue.pop(0) if len(queue) > 1 else queue[0], -1.0) for _ in latents]

        def classify(_networks, texts):
            shares = [0.99 if "win" in text else 0.01 for text in texts]
            return [({"sentiment": {"negative": 1 - p, "positive": p}}, None) for p in shares]

        monkeypatch.setattr(Decoder, "__call__", decode)
        monkeypatch.setattr(generation, "classify", classify)

    return install


def test_verify_redraws_misses(tiny_model, script):
    script(*["We lose."] * (1 + generation.SPARE_DRAFTS), "We win.")
    assert texts(tiny_model.generate({"sentiment": "positive"})) == ["We win."]


def test_without_verify_a_miss_stands_and_is_marked(tiny_model, script):
    script("We lose.", "We win.")
    (sample,) = tiny_model.generate({"sentiment": "positive"}, verify=False)
    assert (sample.text, sample.matches) == ("We lose.", False)


def test_offensive_text_is_never_returned(tiny_model, script):
    script("They are bastards.", "We win.")
    assert texts(tiny_model.generate(verify=False)) == ["We win."]
    script("They are bastards.")
    with pytest.raises(MacLaSaError, match="inoffensive"):
        tiny_model.generate()
    with pytest.raises(MacLaSaError, match="offensive"):
        tiny_model.decode(torch.zeros(8))


def test_encode_keeps_the_order_of_its_texts(tiny_model):
    sentences = ["A rather long sentence about nothing.", "Short.", "In between them."]
    one_by_one = torch.cat([tiny_model.encode(sentence) for sentence in sentences])
    torch.testing.assert_close(tiny_model.encode(sentences), one_by_one, atol=1e-4, rtol=0)
    assert tiny_model.decode(tiny_model.encode([])) == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.encode(["fine", " "]), "Text 2 is empty"),
        (lambda model: model.encode("🙂" * 600), "limit is 512"),
        (lambda model: model.encode(None), "string"),
        (lambda model: model.decode(torch.zeros(2, 3)), r"\(n, 8\)"),
        (lambda model: model.decode([[float("nan")] * 8]), "finite"),
        (lambda model: model.decode("text"), "numbers"),
        (lambda model: model.interpolate("a", "b", steps=1), "steps"),
    ],
)
def test_bad_texts_and_latents_are_refused(tiny_model, call, message):
    with pytest.raises(InputError, match=message):
        call(tiny_model)
