"""The judges. They run in float32, one at a time, so that only one is ever in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear, normalize
from tqdm import tqdm
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
    BatchEncoding,
)

from maclasa.errors import DataError
from maclasa.evaluation.outputs import TOPICS
from maclasa.models.backbones import load_pretrained, map_by_length, mean_token_state
from maclasa.models.names import NameFinder
from maclasa.specs import Pretrained

SENTIMENT_JUDGE = Pretrained(
    name="distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    revision="714eb0fa89d2f80546fda750413ed43d93601a13",
)
EMBEDDER = Pretrained(
    name="sentence-transformers/all-mpnet-base-v2",
    revision="e8c3b32edf5434bc2275fc9bab85f82640a19130",
)
FLUENCY_JUDGE = Pretrained(
    name="openai-community/gpt2-large", revision="32b71b12589c2f8d625668d2335a01cac3249519"
)
NAME_JUDGE = Pretrained(
    name="dslim/bert-base-NER", revision="d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"
)
PROBES_FILE = Path(__file__).with_name("probes.safetensors")
_MAX_TOKENS = 512


@dataclass(frozen=True)
class Verdict:
    sentiment: str
    topic: str
    valence: float  # Graded sentiment, from -4 to 4.
    surprise: float  # Mean negative log-likelihood per token.
    names: set[str]


@torch.no_grad()
def judge(texts: Sequence[str], device: torch.device) -> list[Verdict]:
    judges = (sentiments, topics_and_valences, surprises, names)
    columns: list[Any] = [
        run(texts, device) for run in tqdm(judges, desc="judging", leave=False, disable=None)
    ]
    return [
        Verdict(sentiment, topic, valence, surprise, found)
        for sentiment, (topic, valence), surprise, found in zip(*columns, strict=True)
    ]


@torch.no_grad()
def sentiments(texts: Sequence[str], device: torch.device) -> list[str]:
    model, tokenizer = load_pretrained(AutoModelForSequenceClassification, SENTIMENT_JUDGE)
    model.to(device)

    def classify(batch: list[str]) -> list[str]:
        classes = model(**_tokenize(tokenizer, batch, device)).logits.argmax(-1).tolist()
        return [model.config.id2label[index].lower() for index in classes]

    return map_by_length(classify, texts)


@torch.no_grad()
def embeddings(texts: Sequence[str], device: torch.device) -> Tensor:
    model, tokenizer = load_pretrained(AutoModel, EMBEDDER)
    model.to(device)
    rows = map_by_length(lambda b: mean_token_state(model, _tokenize(tokenizer, b, device)), texts)
    return normalize(torch.stack(rows)).cpu()


def topics_and_valences(texts: Sequence[str], device: torch.device) -> list[tuple[str, float]]:
    probes, embedded = safetensors.torch.load_file(PROBES_FILE), embeddings(texts, device)
    topics = linear(embedded, probes["topic.weight"], probes["topic.bias"]).argmax(-1)
    valences = linear(embedded, probes["valence.weight"], probes["valence.bias"])[:, 0]
    return list(zip((TOPICS[index] for index in topics.tolist()), valences.tolist(), strict=True))


@torch.no_grad()
def surprises(texts: Sequence[str], device: torch.device) -> list[float]:
    """Each text is scored whole, after the end-of-text token."""
    model, tokenizer = load_pretrained(AutoModelForCausalLM, FLUENCY_JUDGE)
    model.to(device)
    tokenizer.pad_token = tokenizer.eos_token

    def score(texts: list[str]) -> list[float]:
        batch = _tokenize(tokenizer, texts, device)
        targets, mask = batch["input_ids"], batch["attention_mask"]
        inputs = torch.nn.functional.pad(targets[:, :-1], (1, 0), value=model.config.eos_token_id)
        logits = model(inputs, attention_mask=mask, use_cache=False).logits
        losses = cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="none")
        return ((losses.view_as(mask) * mask).sum(1) / mask.sum(1)).tolist()

    return map_by_length(score, texts, batch_size=16)


def names(texts: Sequence[str], device: torch.device) -> list[set[str]]:
    return NameFinder(NAME_JUDGE, device, torch.float32).find(texts)


def _tokenize(tokenizer: Any, texts: list[str], device: torch.device) -> BatchEncoding:
    batch = tokenizer(texts, padding=True, return_tensors="pt", verbose=False)
    if batch["input_ids"].shape[1] > _MAX_TOKENS:
        longest = texts[int(batch["attention_mask"].sum(1).argmax())]
        raise DataError(f"The text {longest[:40]!r}... is past the judges' {_MAX_TOKENS} tokens.")
    return batch.to(device)
