"""Which tokens the writer may use, and when."""

import re

import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

MIN_TOKENS = 6
WIND_DOWN_TOKENS = 40  # From here a full stop and the end grow likelier.
MAX_TOKENS = 56  # Here they are forced.
_WIND_DOWN_BOOST = 0.5
_REPEAT_PENALTY = 2.0
# Special tokens, control characters, markup and fragments of a character.
_BANNED = r"^$|\s\s|[\x00-\x1f<>#*\\|{}\[\]_`~^=@\ufffd]|\.\.|--"


class TokenRules:
    """Rules apply to a shortlist of tokens, whose last two are always `closing`."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, device: torch.device) -> None:
        singles = [[token] for token in range(len(tokenizer))]
        pieces = tokenizer.batch_decode(singles, skip_special_tokens=True)

        def matching(pattern: str) -> Tensor:
            search = re.compile(pattern).search
            return torch.tensor([bool(search(piece)) for piece in pieces], device=device)

        self.end_token: int = tokenizer.eos_token_id
        self.closing = torch.tensor([pieces.index("."), self.end_token], device=device)
        others = (~matching(_BANNED)).index_fill(0, self.closing, False).nonzero()[:, 0]
        self.vocabulary = torch.cat([others, self.closing])
        self._ends_sentence = matching(r"""[.!?]["')]?$""")
        self._space = matching(r"^ $")  # Some vocabularies need it before a digit.
        self._starts_with_space = matching(r"^ ")
        self._ends_word = matching(r"[\w.,!?;:\ufffd]\Z")
        self._glues_to_word = matching(r"^\w")
        self._long_word = matching(r"^ [A-Za-z]{4}")

    def constrain(self, scores: Tensor, shortlist: Tensor, written: Tensor, last: Tensor) -> Tensor:
        """Discourage repeats, let a text end only after a sentence, and make it do so in time."""
        step = written.shape[1]
        if step == 0:  # "The lake" must not become "The lakers".
            scores = scores.masked_fill(
                self._ends_word[last] & self._glues_to_word[shortlist], -torch.inf
            )
        repeats = (shortlist[:, :, None] == written[:, None]).sum(-1) * self._long_word[shortlist]
        scores = scores - _REPEAT_PENALTY * repeats
        scores.masked_fill_(self._space[last] & self._starts_with_space[shortlist], -torch.inf)
        scores[:, -1:].masked_fill_(~self._ends_sentence[last] | (step < MIN_TOKENS), -torch.inf)
        if step >= WIND_DOWN_TOKENS:
            boost = _WIND_DOWN_BOOST * (step - WIND_DOWN_TOKENS) if step < MAX_TOKENS else 1e3
            scores[:, -2] += boost
            scores[:, -1] += 2 * boost
        return scores
