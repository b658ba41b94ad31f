import torch

TEXTS = ["The team lost.", "Shares rose sharply on Monday after an excellent quarter."]


def test_likelihood_ignores_padding_and_depends_on_latent_and_prompt(writer):
    latents = torch.randn(2, 4)
    together = writer(TEXTS, latents, ["", ""])[0]
    torch.testing.assert_close(together, writer(TEXTS[:1], latents[:1], [""])[0])
    assert not torch.isclose(together, writer(TEXTS[:1], latents[1:], [""])[0])
    assert writer(TEXTS[:1], latents[:1], ["The team"])[0] < together - 1


def test_special_tokens_in_a_prompt_stay_text(writer):
    assert writer.end_token not in writer.token_ids(["a <|end|> b"])[0]
