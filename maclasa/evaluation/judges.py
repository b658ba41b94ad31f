"""The judges. They run in float32, one at a time, so that only one is ever in memory."""

from collections.abc import Mapping, Sequence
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
ENTAILMENT_JUDGE = Pretrained(
    name="facebook/bart-large-mnli", revision="d7645e127eaf1aefc7862fd59a17a5aa8558b8ce"
)
PROBE_LABELS = {
    "topic": TOPICS,
    "formality": ("informal", "formal"),  # Below and above a rating of 0.
    "emotion": ("anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise"),
}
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
    embedded = embeddings(texts, device)
    valences = _probe("valence", embedded)[:, 0].tolist()
    return list(zip(_probed_labels("topic", embedded), valences, strict=True))


def labels(texts: Sequence[str], device: torch.device) -> list[dict[str, str]]:
    """Each text's label in each of the shipped aspects."""
    embedded = embeddings(texts, device)
    columns = {name: _probed_labels(name, embedded) for name in PROBE_LABELS}
    columns["sentiment"] = sentiments(texts, device)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@torch.no_grad()
def likeliest(
    texts: Sequence[str], hypotheses: Sequence[Mapping[str, str]], device: torch.device
) -> list[str]:
    """Zero-shot: of each text's labels, the one whose hypothesis it entails most."""
    model, tokenizer = load_pretrained(AutoModelForSequenceClassification, ENTAILMENT_JUDGE)
    entailment, found = model.to(device).config.label2id["entailment"], []
    for text, claims in zip(tqdm(texts, leave=False, disable=None), hypotheses, strict=True):
        pairs = _tokenize(tokenizer, [(text, claim) for claim in claims.values()], device)
        found.append(list(claims)[model(**pairs).logits[:, entailment].argmax()])
    return found


def _probe(name: str, embedded: Tensor) -> Tensor:
    probes = safetensors.torch.load_file(PROBES_FILE)
    return linear(embedded, probes[f"{name}.weight"], probes[f"{name}.bias"])


def _probed_labels(name: str, embedded: Tensor) -> list[str]:
    scores = _probe(name, embedded)
    indices = scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(-1)
    return [PROBE_LABELS[name][index] for index in indices.tolist()]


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


def _tokenize(tokenizer: Any, texts: list[Any], device: torch.device) -> BatchEncoding:
    batch = tokenizer(texts, padding=True, return_tensors="pt", verbose=False)
    if batch["input_ids"].shape[1] > _MAX_TOKENS:
        longest = texts[int(batch["attention_mask"].sum(1).argmax())]
        raise DataError(f"The text {longest[:40]!r}... is past the judges' {_MAX_TOKENS} tokens.")
    return batch.to(device)
