"""From latents to finished sentences: batched sampling with the attention cache."""

import re
from dataclasses import dataclass

import torch
from torch import Tensor
from transformers import DynamicCache

from maclasa.models.writer import Writer

MIN_TOKENS = 6
WIND_DOWN_TOKENS = 40  # From here a full stop and the end grow likelier.
MAX_TOKENS = 56  # Here they are forced.
_WIND_DOWN_BOOST = 0.5
_REPEAT_PENALTY = 2.0
_TOP_K = 40
_TOP_P = 0.9
_ENDS_WORD = re.compile(r"[\w.,!?;:]$")


@dataclass(frozen=True)
class Draft:
    continuation: str  # What follows the prompt.
    fluency: float  # The writer's mean log-probability per token.
    forced: bool = False  # Whether the length limit ended it.


class TokenRules:
    """Which tokens may come when. Each attribute is a mask over the vocabulary."""

    def __init__(self, writer: Writer) -> None:
        size = writer.backbone.config.vocab_size
        pieces = writer.tokenizer.batch_decode([[i] for i in range(size)], skip_special_tokens=True)

        def matching(pattern: str) -> Tensor:
            search = re.compile(pattern).search
            return torch.tensor([bool(search(piece)) for piece in pieces], device=writer.device)

        self.end_token = writer.end_token
        self.full_stop = writer.tokenize(["."])[0][0]
        # Special tokens, control characters, markup and fragments of a character.
        self.banned = matching(r"^$|\s\s|[\x00-\x1f<>#*\\|{}\[\]_`~^=@\ufffd]|\.\.|--")
        self.banned[self.end_token] = False
        self.ends_sentence = matching(r"""[.!?]["')]?$""")
        self.space = matching(r"^ $")  # Some vocabularies need it before a digit.
        self.starts_with_space = matching(r"^ ")
        self.glues_to_word = matching(r"^\w")
        self.long_word = matching(r"^ [A-Za-z]{4}")

    def constrain(self, logits: Tensor, last: Tensor, step: int) -> Tensor:
        """Let a text end only after a sentence, and make it do so in time."""
        at_end = self.ends_sentence[last] & (step >= MIN_TOKENS)
        logits = logits.masked_fill(self.banned, -torch.inf)
        logits[:, self.end_token].masked_fill_(~at_end, -torch.inf)
        logits.masked_fill_(self.space[last, None] & self.starts_with_space, -torch.inf)
        if step >= WIND_DOWN_TOKENS:
            boost = _WIND_DOWN_BOOST * (step - WIND_DOWN_TOKENS) if step < MAX_TOKENS else 1e3
            logits[:, self.full_stop] += boost
            logits[:, self.end_token] += 2 * boost
        return logits


class Decoder:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.rules = TokenRules(writer)

    @torch.inference_mode()
    def __call__(
        self, latents: Tensor, prompt: str, temperature: float, generator: torch.Generator
    ) -> list[Draft]:
        """One draft for each latent. Finished rows leave the batch."""
        writer, rules, count = self.writer, self.rules, len(latents)
        opening = [writer.end_token, *writer.tokenize([prompt])[0]]
        tokens = torch.tensor([opening], device=writer.device).repeat(count, 1)
        biases = writer.biases(latents)
        cache = DynamicCache(config=writer.backbone.config)
        rows = torch.arange(count, device=writer.device)
        written = tokens.new_full((count, MAX_TOKENS + 2), writer.end_token)
        log_probability = torch.zeros(count, device=writer.device)

        for step in range(MAX_TOKENS + 2):
            scores = writer.next_logits(tokens, biases, cache).log_softmax(-1)
            logits = rules.constrain(scores, tokens[:, -1], step)
            if step == 0 and _ENDS_WORD.search(prompt):  # "The lake" must not become "The lakers".
                logits.masked_fill_(rules.glues_to_word, -torch.inf)
            used = written[rows, :step]
            logits.scatter_add_(1, used, -_REPEAT_PENALTY * rules.long_word[used])
            tokens = draw_tokens(logits, temperature, generator)
            written[rows, step] = tokens[:, 0]
            log_probability[rows] += scores.gather(1, tokens)[:, 0]

            going = (tokens[:, 0] != writer.end_token).nonzero()[:, 0]
            if len(going) == 0:
                break
            if len(going) < len(rows):
                rows, tokens, biases = rows[going], tokens[going], biases[going]
                cache.batch_select_indices(going)

        lengths = (written != writer.end_token).sum(1)
        fluency, forced = log_probability / (lengths + 1), lengths >= MAX_TOKENS
        texts = writer.tokenizer.batch_decode(written.tolist(), skip_special_tokens=True)
        return [
            Draft(*draft) for draft in zip(texts, fluency.tolist(), forced.tolist(), strict=True)
        ]


def draw_tokens(logits: Tensor, temperature: float, generator: torch.Generator) -> Tensor:
    """(rows, 1) tokens by top-k and nucleus sampling; a temperature of 0 takes the likeliest."""
    best, tokens = logits.topk(_TOP_K)
    if temperature == 0:
        return tokens[:, :1]
    probabilities = ((best - best[:, :1]) / max(temperature, 1e-4)).softmax(-1)
    in_nucleus = probabilities.cumsum(-1) - probabilities < _TOP_P
    return tokens.gather(1, torch.multinomial(probabilities * in_nucleus, 1, generator=generator))
