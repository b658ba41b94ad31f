"""Finding people's names with a pretrained entity tagger."""

from collections.abc import Iterator, Sequence

import torch
from transformers import AutoModelForTokenClassification

from maclasa.models.backbones import load_pretrained, map_by_length
from maclasa.specs import Pretrained


class NameFinder:
    def __init__(self, source: Pretrained, device: torch.device, dtype: torch.dtype) -> None:
        model, self.tokenizer = load_pretrained(AutoModelForTokenClassification, source)
        self.model = model.to(device, dtype)
        self.person_tags = {i for i, tag in model.config.id2label.items() if tag.endswith("PER")}

    def find(self, texts: Sequence[str]) -> list[set[str]]:
        """For each text, the words that are part of a person's name."""
        return map_by_length(self._find, texts)

    @torch.inference_mode()
    def _find(self, texts: list[str]) -> Iterator[set[str]]:
        batch = self.tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        tags = self.model(**batch.to(self.model.device)).logits.argmax(-1).tolist()
        for row, text in enumerate(texts):
            tagged = zip(batch.word_ids(row), tags[row], strict=True)
            words = {word for word, tag in tagged if word is not None and tag in self.person_tags}
            yield {text[slice(*batch.word_to_chars(row, word))] for word in words}
