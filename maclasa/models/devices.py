"""Where the networks run, at what precision, and with what randomness."""

import secrets

import torch

from maclasa import options
from maclasa.errors import InputError


def pick_device(name: str | None = None) -> torch.device:
    """The named device, or else CUDA if there is one, or else the CPU."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    valid = ["cpu"]
    if torch.cuda.is_available():
        valid += ["cuda", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if str(name).lower() not in valid:
        raise InputError(f"There is no device {name!r} here. Valid devices: {', '.join(valid)}.")
    return torch.device(str(name).lower())


def seeded(device: torch.device, seed: int | None) -> torch.Generator:
    """A request's own source of randomness. None draws a seed."""
    chosen = secrets.randbelow(options.MAX_SEED) if seed is None else options.seed(seed)
    return torch.Generator(device).manual_seed(chosen)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def prepare_attention(device: torch.device) -> None:
    """cuDNN plans anew for each shape, and ours change at each step."""
    if device.type == "cuda":
        torch.backends.cuda.enable_cudnn_sdp(False)
