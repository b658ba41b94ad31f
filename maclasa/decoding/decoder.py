"""From latents to finished sentences."""

from dataclasses import dataclass

import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from maclasa.decoding.draw import draw_tokens, is_time_to_look
from maclasa.decoding.rules import MAX_TOKENS, TokenRules
from maclasa.decoding.step import Engine
from maclasa.models.backbones import token_ids
from maclasa.models.writer import opening_tokens

_STEPS = MAX_TOKENS + 2  # A forced full stop and the end follow.


@dataclass(frozen=True)
class Draft:
    continuation: str  # What follows the prompt.
    fluency: float  # The writer's mean log-probability per token.
    forced: bool = False  # Whether the length limit ended it.


@dataclass(frozen=True)
class Decoder:
    tokenizer: PreTrainedTokenizerBase
    rules: TokenRules
    engine: Engine

    @torch.inference_mode()
    def __call__(
        self,
        latents: Tensor,
        prompt: str,
        temperature: float,
        generator: torch.Generator,
    ) -> list[Draft]:
        """One draft for each latent."""
        end, count, device = self.rules.end_token, len(latents), latents.device
        given = [*opening_tokens(self.tokenizer), *token_ids(self.tokenizer, [prompt])[0]]
        tokens = torch.tensor(given, device=device).repeat(count, 1)
        rows = torch.arange(count, device=device)
        going = torch.ones(count, dtype=torch.bool, device=device)
        written = tokens.new_full((count, _STEPS), end)
        log_probability = torch.zeros(count, device=device)

        with self.engine.start(latents, tokens.shape[1] + _STEPS) as run:
            for step in range(_STEPS):
                scores, shortlist = run.advance(tokens)
                logits = self.rules.constrain(
                    scores, shortlist, written[rows, :step], tokens[:, -1:]
                )
                drawn = draw_tokens(logits, temperature, generator)
                tokens = shortlist.gather(1, drawn).where(going[:, None], end)
                written[rows, step] = tokens[:, 0]
                log_probability[rows] += scores.gather(1, drawn)[:, 0] * going
                going = tokens[:, 0] != end
                if is_time_to_look(step, device) and not going.any():
                    break
                if device.type == "cpu" and not going.all():  # A GPU gains nothing from fewer rows.
                    run.keep(going.nonzero()[:, 0])
                    rows, tokens, going = rows[going], tokens[going], going[going]

        lengths = (written != end).sum(1)
        fluency, forced = log_probability / (lengths + 1), lengths >= MAX_TOKENS
        texts = self.tokenizer.batch_decode(written.tolist(), skip_special_tokens=True)
        return [
            Draft(*draft) for draft in zip(texts, fluency.tolist(), forced.tolist(), strict=True)
        ]
