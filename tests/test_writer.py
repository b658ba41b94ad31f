import pytest
import torch
from transformers import DynamicCache

from maclasa.models.decoding import Decoder, draw_tokens
from maclasa.models.writer import Writer
from maclasa.specs import Backbone

TEXTS = ["The team lost.", "Shares rose sharply on Monday after an excellent quarter."]


@pytest.fixture(params=["llama", "gpt2"])
def writer(request, tiny_assets):
    torch.manual_seed(0)
    writer = Writer(Backbone(name=str(tiny_assets / request.param), lora_rank=2), latent_size=4)
    for parameter in writer.parameters():
        if parameter.requires_grad:
            torch.nn.init.normal_(parameter, std=0.5)
    return writer


def test_cached_steps_on_merged_weights_give_the_training_likelihood(writer):
    latent = torch.randn(1, 4)
    expected = writer(TEXTS[:1], latent, [""])[0].detach()
    writer.merge_adapters(torch.float32)
    tokens = [writer.end_token, *writer.token_ids(TEXTS)[0], writer.end_token]
    cache, total = DynamicCache(config=writer.backbone.config), 0
    for place, target in enumerate(tokens[1:]):
        logits = writer.next_logits(torch.tensor([[tokens[place]]]), writer.biases(latent), cache)
        total -= logits.log_softmax(-1)[0, target]
    torch.testing.assert_close(total, expected, rtol=1e-4, atol=1e-4)


def test_likelihood_ignores_padding_and_depends_on_latent_and_prompt(writer):
    latents = torch.randn(2, 4)
    together = writer(TEXTS, latents, ["", ""])[0]
    torch.testing.assert_close(together, writer(TEXTS[:1], latents[:1], [""])[0])
    assert not torch.isclose(together, writer(TEXTS[:1], latents[1:], [""])[0])
    assert writer(TEXTS[:1], latents[:1], ["The team"])[0] < together - 1


def test_even_an_untrained_writer_ends_its_sentences(writer):
    drafts = Decoder(writer)(torch.randn(16, 4), "The", 1.0, torch.Generator().manual_seed(0))
    for draft in drafts:
        assert draft.continuation.rstrip("\"')")[-1] in ".!?"
        assert not draft.continuation[0].isalnum()
        assert not set(draft.continuation) & set("\n<>")


def test_a_lone_space_may_precede_a_digit_but_not_another_space(writer):
    rules = Decoder(writer).rules
    space, word = (writer.token_ids([piece])[0][0] for piece in (" ", " the"))
    flat = torch.zeros(2, len(rules.banned))
    allowed = rules.constrain(flat, torch.tensor([word, space]), step=3).isfinite()
    assert allowed[:, space].tolist() == allowed[:, word].tolist() == [True, False]


def test_special_tokens_in_a_prompt_stay_text(writer):
    assert writer.end_token not in writer.token_ids(["a <|end|> b"])[0]


def test_nucleus_sampling_never_draws_from_the_tail():
    logits = torch.tensor([0.6, 0.35, *[0.001] * 50]).log().repeat(2000, 1)
    tokens = draw_tokens(logits, 1.0, torch.Generator().manual_seed(0))
    assert set(tokens.flatten().tolist()) == {0, 1}
    assert (tokens == 0).float().mean() == pytest.approx(0.6 / 0.95, abs=0.04)
