"""Pretrained transformers and their LoRA adapters."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from huggingface_hub import snapshot_download
from peft import LoraConfig, LoraModel
from peft.tuners.lora import LoraLayer
from torch import nn
from transformers import AutoTokenizer, BatchEncoding, PreTrainedTokenizerBase
from transformers.pytorch_utils import Conv1D
from transformers.utils.logging import set_tqdm_hook

from maclasa.errors import CheckpointError, one_line
from maclasa.specs import Backbone, Pretrained

T = TypeVar("T")


def load_pretrained(auto_class: Any, source: Pretrained) -> tuple[Any, PreTrainedTokenizerBase]:
    """A frozen float32 model and its tokenizer, read from safetensors only."""
    model = _load(auto_class, source, use_safetensors=True, dtype=torch.float32)
    return model.requires_grad_(False), load_tokenizer(source)


def load_tokenizer(source: Pretrained) -> PreTrainedTokenizerBase:
    # With split_special_tokens, a typed "<|endoftext|>" stays text.
    return _load(AutoTokenizer, source, split_special_tokens=True)


def token_ids(tokenizer: PreTrainedTokenizerBase, texts: Sequence[str]) -> list[list[int]]:
    return tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]


def _load(auto_class: Any, source: Pretrained, **settings: Any) -> Any:
    # Hide the bar for reading local weights; downloads keep theirs.
    hook = set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        return auto_class.from_pretrained(
            _cached_folder(source) or source.name,
            revision=source.revision,
            trust_remote_code=False,
            **settings,
        )
    except Exception as error:  # Network, cache and format failures share no narrower base.
        raise CheckpointError(
            f"Cannot download or read the pretrained model {source.name}: {one_line(error)}"
        ) from error
    finally:
        set_tqdm_hook(hook)


def _cached_folder(source: Pretrained) -> Path | None:
    """Given a name, transformers asks the Hub even for a cached commit, and stalls offline."""
    if source.revision is None:
        return None
    needed = ["model.safetensors", "config.json", "tokenizer.json"]
    try:  # It checks these against the commit's list of files.
        folder = snapshot_download(
            source.name,
            revision=source.revision,
            allow_patterns=[*needed, "tokenizer_config.json"],
            local_files_only=True,
        )
    except (OSError, ValueError):
        return None
    return Path(folder) if all(Path(folder, file).exists() for file in needed) else None


class Adapted(nn.Module):
    """A backbone, as a rule frozen and with LoRA adapters. Only what is trained is saved."""

    def __init__(self, auto_class: Any, spec: Backbone) -> None:
        super().__init__()
        model, self.tokenizer = load_pretrained(auto_class, spec)
        self.backbone: Any = _with_adapters(model, spec.lora_rank)
        self.eval()

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        return token_ids(self.tokenizer, texts)

    def merge_adapters(self, dtype: torch.dtype) -> None:
        """Fold the adapters into the backbone, which speeds up inference and ends training."""
        if isinstance(self.backbone, LoraModel):
            self.backbone = self.backbone.merge_and_unload()
        self.requires_grad_(False)
        self._cast_frozen(dtype)

    def prepare_training(self, dtype: torch.dtype) -> None:
        """Hold the frozen weights in `dtype`; the trained ones stay float32."""
        self._cast_frozen(dtype)
        self.train(not isinstance(self.backbone, LoraModel))  # Only a whole one needs its dropout.
        for module in self.backbone.modules():
            if isinstance(module, LoraLayer):  # Autocast makes the copy to float32 needless.
                module.cast_input_dtype_enabled = False
        if self.device.type == "cpu":  # On short texts the fused kernel's backward is slower.
            self.backbone.set_attn_implementation("eager")

    def _cast_frozen(self, dtype: torch.dtype) -> None:
        """Buffers are left alone: rounded rotary frequencies would shift the positions."""
        for parameter in self.backbone.parameters():
            if not parameter.requires_grad:
                parameter.data = parameter.data.to(dtype)


def _with_adapters(model: Any, rank: int | None) -> nn.Module:
    if rank is None:
        return model.requires_grad_()
    config = LoraConfig(
        r=rank,
        lora_alpha=2 * rank,
        target_modules="all-linear",
        fan_in_fan_out=any(isinstance(module, Conv1D) for module in model.modules()),
    )
    return LoraModel(model, config, "default")


def map_by_length(
    compute: Callable[[list[str]], Iterable[T]], texts: Sequence[str], batch_size: int = 64
) -> list[T]:
    """`compute`'s result for each text, in order, from batches that need little padding."""
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    results: dict[int, T] = {}
    for start in range(0, len(order), batch_size):
        batch = order[start : start + batch_size]
        results.update(zip(batch, compute([texts[index] for index in batch]), strict=True))
    return [results[index] for index in range(len(texts))]


def mean_token_state(model: nn.Module, batch: BatchEncoding) -> torch.Tensor:
    """The sentence embedding of a sentence-transformers model, before normalising."""
    states = model(**batch).last_hidden_state.float()
    mask = batch["attention_mask"].unsqueeze(-1)
    return (states * mask).sum(1) / mask.sum(1)
