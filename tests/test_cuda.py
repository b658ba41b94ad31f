"""The GPU's results against the CPU's. test_decoding.py checks its engine."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from maclasa import MacLaSa

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
TEXTS = [
    f"The {thing} was {word}."
    for thing in ("match", "soup", "loan", "app")
    for word in ("awful", "fine", "superb")
]
WANTED = {"sentiment": "negative", "topic": "sports"}


@pytest.fixture(scope="module")
def on_cpu():
    return MacLaSa.from_pretrained(device="cpu", precision="float32")


def test_in_float32_it_writes_what_the_cpu_writes(on_cpu):
    exact, latents = MacLaSa.from_pretrained(precision="float32"), on_cpu.encode(TEXTS)
    assert exact.device.type == "cuda"
    torch.testing.assert_close(exact.encode(TEXTS), latents, atol=1e-3, rtol=0)
    assert exact.decode(latents) == on_cpu.decode(latents)


def test_its_texts_score_on_the_cpu_as_it_says(shipped, on_cpu):
    samples = shipped.generate(WANTED, "The weekend", 40, seed=0)
    assert all(sample.matches for sample in samples)
    levels = on_cpu.map([sample.text for sample in samples]).levels
    assert levels == pytest.approx([sample.level for sample in samples], abs=0.1)


def test_threads_get_what_a_seed_gives_alone(shipped):
    def write(seed):
        return shipped.generate(WANTED, n=1 + 7 * seed, seed=seed)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write, range(4))) == list(map(write, range(4)))


def test_many_batch_sizes_leave_the_first_as_it_was(shipped):
    first = shipped.generate(n=2, seed=0)
    for n in (20, 50, 100, 200):
        for prompt in ("", "word " * 30):
            assert len(shipped.generate(prompt=prompt, n=n, seed=0, verify=False)) == n
    assert shipped.generate(n=2, seed=0) == first


def test_ladders_traces_and_taught_aspects_work(shipped):
    assert len({level.text for level in shipped.ladder(TEXTS[0], seed=0).levels}) >= 8
    own = shipped.copy()
    own.add_aspect("kind", {"first": TEXTS[:6], "second": TEXTS[6:]}, warn=False)
    assert len(own.atlas.trace({"topic": "sports", "kind": "first"}, seed=0)) == 3
    assert own.generate({"kind": "second"}, level=17, seed=0)[0].scores["kind"]["second"] > 0.5


def test_training_runs_on_it(cli, tiny_assets, tmp_path):
    status, _, errors = cli(
        "train", tiny_assets / "recipe.toml", "--data", tiny_assets, "--work", tmp_path
    )
    assert status == 0, errors
    assert MacLaSa.from_pretrained(tmp_path / "checkpoint").generate(verify=False)
