import copy

import pytest
import torch

from maclasa import CheckpointError
from maclasa.decoding.build import build_decoder
from maclasa.decoding.draw import draw_tokens
from maclasa.decoding.rules import TokenRules
from maclasa.specs import Pretrained

CPU = torch.device("cpu")
ENGINES = {
    "float32": (CPU, torch.float32),
    "8 bits": (CPU, None),
    "cuda graph": (torch.device("cuda"), torch.float32),
}


def decoder_of(writer, device=CPU, dtype=torch.float32, digest="random"):
    def load(dtype):
        merged = copy.deepcopy(writer)
        merged.merge_adapters(dtype)
        return merged.to(device)

    return build_decoder(
        Pretrained(name=writer.tokenizer.name_or_path), digest, load, device, dtype
    )


@pytest.mark.parametrize("engine", ENGINES)
@torch.inference_mode()
def test_each_engine_gives_the_scores_of_the_model_that_was_trained(writer, engine):
    device, dtype = ENGINES[engine]
    if device.type == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs CUDA")
    decoder, latents = decoder_of(writer, device, dtype), torch.randn(3, 4)
    vocabulary, tokens = decoder.rules.vocabulary.cpu(), torch.randint(1, 500, (3, 7))
    logits = writer.backbone(tokens, latent_biases=writer.biases(latents)).logits
    expected = logits - logits[..., vocabulary].logsumexp(-1, keepdim=True)

    for _ in range(2):  # A second run starts afresh.
        rows = torch.arange(3)
        with decoder.engine.start(latents.to(device), 7) as run:
            for start, end in ((0, 4), (4, 5), (5, 6), (6, 7)):
                scores, shortlist = (
                    t.cpu() for t in run.advance(tokens[rows, start:end].to(device))
                )
                wanted = expected[rows, end - 1]
                torch.testing.assert_close(
                    scores, wanted.gather(1, shortlist), atol=1e-4 if dtype else 0.02, rtol=0
                )
                assert (scores.amax(1) > wanted[:, vocabulary].amax(1) - 0.02).all()
                if end == 5 and device.type == "cpu":
                    run.keep(rows := torch.tensor([0, 2]))


def test_an_export_is_reused_and_a_damaged_one_is_named(writer, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path))
    decoder_of(writer, dtype=None)
    monkeypatch.setattr("maclasa.decoding.onnx_engine.export_step", lambda *_: 1 / 0)
    decoder_of(writer, dtype=None)
    with pytest.raises(ZeroDivisionError):
        decoder_of(writer, dtype=None, digest="other weights")
    (graph,) = tmp_path.rglob("*.onnx")
    graph.write_bytes(b"damaged")
    with pytest.raises(CheckpointError, match=f"delete {graph.parent}"):
        decoder_of(writer, dtype=None)


def test_even_an_untrained_writer_ends_its_sentences(writer):
    generator = torch.Generator().manual_seed(0)
    for draft in decoder_of(writer)(torch.randn(16, 4), "The", 1.0, generator):
        assert draft.continuation.rstrip("\"')")[-1] in ".!?"
        assert not draft.continuation[0].isalnum()
        assert not set(draft.continuation) & set("\n<>")


def test_a_lone_space_may_precede_a_digit_but_not_another_space(writer):
    rules = TokenRules(writer.tokenizer, CPU)
    space, word = (writer.token_ids([piece])[0][0] for piece in (" ", " the"))
    shortlist = torch.tensor([[space, word, *rules.closing]] * 2)
    last = torch.tensor([[word], [space]])
    allowed = rules.constrain(torch.zeros(2, 4), shortlist, last, last).isfinite()
    assert allowed[:, :2].tolist() == [[True, True], [False, False]]


def test_nucleus_sampling_never_draws_from_the_tail():
    logits = torch.tensor([0.6, 0.35, *[0.001] * 50]).log().repeat(2000, 1)
    tokens = draw_tokens(logits, 1.0, torch.Generator().manual_seed(0))
    assert set(tokens.flatten().tolist()) == {0, 1}
    assert (tokens == 0).float().mean() == pytest.approx(0.6 / 0.95, abs=0.04)
