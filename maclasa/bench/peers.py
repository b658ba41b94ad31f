"""What a user would try instead, against our defaults. Peers run in bfloat16 if it is native."""

import tempfile
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any

import torch
from huggingface_hub import snapshot_download
from transformers import AutoModelForCausalLM

from maclasa.bench.inputs import ATTRIBUTES, pair, passage
from maclasa.bench.timing import Timing, timed
from maclasa.decoding.rules import MAX_TOKENS
from maclasa.evaluation.judges import labels
from maclasa.model import MacLaSa
from maclasa.models.backbones import load_pretrained
from maclasa.models.devices import fast_dtype
from maclasa.options import LEVELS
from maclasa.specs import Pretrained

PAPER_DECODER = Pretrained(name="openai-community/gpt2-medium")
CHAT_MODEL = Pretrained(name="HuggingFaceTB/SmolLM2-360M-Instruct")
_TOKENS = 32  # About our longest texts.
_TEMPERATURE = 0.7
_SUBJECTS = {"world": "world politics", "scitech": "science and technology"}

Write = Callable[[int, int], list[str]]  # (a request's number, how many) -> texts


def time_peers(model: MacLaSa) -> Iterator[Timing]:
    def ours(number: int, n: int) -> list[str]:
        return [sample.text for sample in model.generate(pair(number), n=n, seed=number)]

    rates = {n: _words_a_second(ours, n) for n in (1, 16)}
    for n, (seconds, rate) in rates.items():
        yield Timing(f"ours, {n} at once", seconds, f"{rate:.0f} words/s")

    def against(name: str, write: Write) -> Iterator[Timing]:
        for n, (_, own) in rates.items():
            seconds, rate = _words_a_second(write, n)
            yield Timing(
                f"{name}, {n} at once", seconds, f"{rate:.0f} words/s; ours {own / rate:.1f}x"
            )

    paper = _Transformers(PAPER_DECODER, model.device)
    yield from against("gpt2-medium", lambda _, n: paper.complete([paper.tokenizer.eos_token] * n))
    chat = paper = _Transformers(CHAT_MODEL, model.device)
    yield from against("chat model", lambda number, n: chat.answer([_request(number)] * n))

    own = timed(lambda i: model.ladder(passage(1, i), seed=i), 9)
    seconds = timed(lambda i: chat.answer(_ladder_requests(passage(1, i))), 3, warm=False)
    yield Timing("ours, a ladder", own)
    yield Timing("chat model, a ladder", seconds, f"ours {seconds / own:.1f}x")

    seconds, share, best = _right_a_second(ours, model.device)
    yield Timing("ours, 8 pairs of 16", seconds, f"{share:.0%} right; {best:.1f} right/s")
    seconds, share, rate = _right_a_second(_ctranslate2(chat), model.device)
    remark = f"{share:.0%} right; {rate:.1f} right/s; ours {best / rate:.1f}x"
    yield Timing("chat model under CTranslate2 in 8 bits, the same", seconds, remark)


class _Transformers:
    def __init__(self, source: Pretrained, device: torch.device) -> None:
        model, self.tokenizer = load_pretrained(AutoModelForCausalLM, source)
        self.model = model.to(device, fast_dtype(device))
        self.tokenizer.pad_token, self.tokenizer.padding_side = self.tokenizer.eos_token, "left"
        self.tokenizer.split_special_tokens = False

    def complete(self, prompts: list[str]) -> list[str]:
        batch = self.tokenizer(prompts, padding=True, return_tensors="pt").to(self.model.device)
        written = self.model.generate(
            **batch,
            max_new_tokens=_TOKENS,
            do_sample=True,
            temperature=_TEMPERATURE,
            pad_token_id=self.tokenizer.pad_token_id,
        )
        return self.tokenizer.batch_decode(
            written[:, batch["input_ids"].shape[1] :], skip_special_tokens=True
        )

    def answer(self, requests: list[str]) -> list[str]:
        return self.complete([self.chat(request) for request in requests])

    def chat(self, request: str) -> Any:
        """A short system message saves the peer reading its long default one."""
        turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": request}]
        return self.tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)


def _ctranslate2(chat: _Transformers) -> Write:
    """The prompt is read once for the whole batch."""
    import ctranslate2

    source = snapshot_download(
        CHAT_MODEL.name, allow_patterns=["*.json", "*.txt", "model.safetensors"]
    )
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(source).convert(
            folder, quantization="int8", force=True
        )
        engine = ctranslate2.Generator(
            folder, chat.model.device.type, intra_threads=torch.get_num_threads()
        )

    def write(number: int, n: int) -> list[str]:
        *shared, last = chat.tokenizer.tokenize(chat.chat(_request(number)))
        results = engine.generate_batch(
            [[last]] * n,
            static_prompt=shared,
            include_prompt_in_result=False,
            max_length=MAX_TOKENS,
            sampling_topk=40,
            sampling_temperature=_TEMPERATURE,
        )
        return chat.tokenizer.batch_decode([result.sequences_ids[0] for result in results])

    return write


def _words_a_second(write: Write, n: int) -> tuple[float, float]:
    write(0, 1)
    repeats, start = 8 if n == 1 else 3, perf_counter()
    words = sum(len(text.split()) for number in range(repeats) for text in write(number, n))
    seconds = perf_counter() - start
    return seconds / repeats, words / seconds


def _right_a_second(write: Write, device: torch.device) -> tuple[float, float, float]:
    """Seconds, the share of texts that are right and not repeats, and those a second."""
    write(0, 1)
    start = perf_counter()
    written = [(text, number) for number in range(len(ATTRIBUTES)) for text in write(number, 16)]
    seconds, distinct = perf_counter() - start, list(dict.fromkeys(written))
    verdicts = labels([text or "." for text, _ in distinct], device)
    right = sum(pair(n).items() <= v.items() for (_, n), v in zip(distinct, verdicts, strict=True))
    return seconds, right / len(written), right / seconds


def _request(number: int) -> str:
    sentiment, topic = pair(number).values()
    news = "bad" if sentiment == "negative" else "good"
    return f"Write one {sentiment} sentence of {news} news about {_SUBJECTS.get(topic, topic)}."


def _ladder_requests(text: str) -> list[str]:
    scale = f"on a scale from 1 (scathing) to {LEVELS} (glowing)"
    return [f"Rewrite at sentiment {level} {scale}: {text}" for level in range(1, LEVELS + 1)]
