"""The kernels of `fused.rs` as PyTorch operators, for autograd and `torch.compile`."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

import cuda_launch

_SOURCE = Path(__file__).with_suffix(".rs")
_BUILT = _SOURCE.with_suffix(".ptx")
# A machine without Rust gets the PTX from one that has it.
kernels = cuda_launch.load(_BUILT) if _BUILT.exists() else cuda_launch.build(_SOURCE, arch="sm_80")


def _threads(width: int, columns_each: int) -> int:
    """Whole warps."""
    return max(32, -(-width // (32 * columns_each)) * 32)


def _per_row(x: Tensor) -> Tensor:
    return x.new_empty((x.shape[0], 1), dtype=torch.float32)


@torch.library.custom_op("rust::rms_norm", mutates_args=())
def rms_norm_forward(x: Tensor, weight: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    y, scales = x.new_empty(x.shape), _per_row(x)
    kernels.rms_norm.configure(block=_threads(x.shape[1], 32))(x, weight, eps, y, scales)
    return y, scales


@rms_norm_forward.register_fake
def _(x: Tensor, weight: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    return x.new_empty(x.shape), _per_row(x)


@torch.library.custom_op("rust::rms_norm_backward", mutates_args=())
def rms_norm_backward(d_y: Tensor, x: Tensor, weight: Tensor, scales: Tensor) -> tuple[Tensor, Tensor]:
    (rows, width), d_x = x.shape, x.new_empty(x.shape)
    kernel, each = (kernels.rms_norm_backward, 8) if width <= 8192 else (kernels.wide_rms_norm_backward, 16)
    threads = _threads(width, each)
    multiprocessors = torch.cuda.get_device_properties(x.device).multi_processor_count if x.is_cuda else 1
    parts = x.new_empty((min(rows, multiprocessors * (1024 // threads)), width), dtype=torch.float32)
    kernel.configure(block=threads)(d_y.contiguous(), x, weight[None], scales, d_x, parts)
    return d_x, parts.sum(0).to(weight.dtype)


@rms_norm_backward.register_fake
def _(d_y: Tensor, x: Tensor, weight: Tensor, scales: Tensor) -> tuple[Tensor, Tensor]:
    return x.new_empty(x.shape), weight.new_empty(weight.shape)


@torch.library.custom_op("rust::cross_entropy", mutates_args=())
def cross_entropy_forward(logits: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    losses, log_sums = _per_row(logits), _per_row(logits)
    kernels.cross_entropy(logits, targets, losses, log_sums)
    return losses, log_sums


@cross_entropy_forward.register_fake
def _(logits: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    return _per_row(logits), _per_row(logits)


@torch.library.custom_op("rust::cross_entropy_backward", mutates_args=())
def cross_entropy_backward(d_losses: Tensor, logits: Tensor, targets: Tensor, log_sums: Tensor) -> Tensor:
    (rows, classes), d_logits = logits.shape, logits.new_empty(logits.shape)
    kernel = kernels.cross_entropy_backward.configure(grid=rows * -(-classes // 4096), block=128)
    kernel(d_losses.contiguous(), logits, targets, log_sums, d_logits)
    return d_logits


@cross_entropy_backward.register_fake
def _(d_losses: Tensor, logits: Tensor, targets: Tensor, log_sums: Tensor) -> Tensor:
    return logits.new_empty(logits.shape)


def _save(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    """Each backward pass takes the two tensors of its forward pass, and that one's second result."""
    ctx.save_for_backward(inputs[0], inputs[1], output[1])
    ctx.mark_non_differentiable(output[1])
    ctx.set_materialize_grads(False)


rms_norm_forward.register_autograd(
    lambda ctx, d_y, _: (*rms_norm_backward(d_y, *ctx.saved_tensors), None), setup_context=_save
)
cross_entropy_forward.register_autograd(
    lambda ctx, d_losses, _: (cross_entropy_backward(d_losses, *ctx.saved_tensors), None), setup_context=_save
)


def rms_norm(x: Tensor, weight: Tensor, eps: float = 1e-6) -> Tensor:
    """`torch.nn.functional.rms_norm` over the last dimension, which is a multiple of 8 and at most 16,384."""
    y: Tensor = rms_norm_forward(x.flatten(0, -2), weight, eps)[0]
    return y.view(x.shape)


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """`torch.nn.functional.cross_entropy` with `reduction="none"`, in float32. The classes are a multiple of 8."""
    losses: Tensor = cross_entropy_forward(logits, targets)[0]
    return losses.squeeze(1)
