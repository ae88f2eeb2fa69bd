"""The kernels of `fused.rs` in Triton, each tuned for its shape."""

import torch
import triton
import triton.language as tl
from torch import Tensor

_WARPS = [triton.Config({}, num_warps=warps) for warps in (4, 8, 16, 32)]
_LOOPS = [
    triton.Config({"EACH": each, "STAGES": stages}, num_warps=warps)
    for each in (1, 2, 4)
    for stages in (1, 3)
    for warps in (4, 8, 16)
]
_TILES = [
    triton.Config({"TILE": tile}, num_warps=warps) for tile in (2048, 4096, 8192, 16384) for warps in (4, 8, 16, 32)
]


@triton.jit
def add(a: tl.tensor, b: tl.tensor, total: tl.tensor, count: int, TILE: tl.constexpr) -> None:
    at = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(total + at, tl.load(a + at, at < count) + tl.load(b + at, at < count), at < count)


@triton.autotune(_WARPS, key=["width"])
@triton.jit
def _norm(
    x: tl.tensor, weight: tl.tensor, y: tl.tensor, scales: tl.tensor, width: int, eps: float, TILE: tl.constexpr
) -> None:
    row, columns = tl.program_id(0).to(tl.int64), tl.arange(0, TILE)
    inside, at = columns < width, row * width + columns
    values = tl.load(x + at, inside, 0.0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(values * values) / width + eps)
    tl.store(y + at, values * scale * tl.load(weight + columns, inside).to(tl.float32), inside)
    tl.store(scales + row, scale)


@triton.autotune(_LOOPS, key=["width"])
@triton.jit
def _norm_backward(
    d_y: tl.tensor,
    x: tl.tensor,
    weight: tl.tensor,
    scales: tl.tensor,
    d_x: tl.tensor,
    parts: tl.tensor,
    rows: int,
    width: int,
    TILE: tl.constexpr,
    EACH: tl.constexpr,
    STAGES: tl.constexpr,
) -> None:
    columns = tl.arange(0, TILE)
    inside = columns < width
    weights, sums = tl.load(weight + columns, inside, 0.0).to(tl.float32), tl.zeros([TILE], tl.float32)
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0), num_stages=STAGES):
        at = tl.cast(row, tl.int64) * width + columns
        values, upstream = tl.load(x + at, inside, 0.0).to(tl.float32), tl.load(d_y + at, inside, 0.0).to(tl.float32)
        scale = tl.load(scales + row)
        sums += upstream * values * scale
        pull = tl.sum(upstream * values * weights) * scale * scale / width
        tl.store(d_x + at, (upstream * weights - values * pull) * scale, inside)
    tl.store(parts + tl.program_id(0) * width + columns, sums, inside)


@triton.autotune(_TILES, key=["width"])
@triton.jit
def _loss(
    logits: tl.tensor, targets: tl.tensor, losses: tl.tensor, log_sums: tl.tensor, width: int, TILE: tl.constexpr
) -> None:
    row = tl.program_id(0).to(tl.int64)
    greatest, total = -3e38, 0.0
    for start in range(0, width, TILE):
        columns = start + tl.arange(0, TILE)
        values = tl.load(logits + row * width + columns, columns < width, -float("inf")).to(tl.float32)
        following = tl.maximum(greatest, tl.max(values))
        total = total * tl.exp(greatest - following) + tl.sum(tl.exp(values - following))
        greatest = following
    log_sum, target = greatest + tl.log(total), tl.load(targets + row)
    hit = tl.load(logits + row * width + target, target != -100).to(tl.float32)
    tl.store(log_sums + row, log_sum)
    tl.store(losses + row, tl.where(target == -100, 0.0, log_sum - hit))


@triton.autotune(_TILES, key=["width"])
@triton.jit
def _loss_backward(
    d_losses: tl.tensor,
    logits: tl.tensor,
    targets: tl.tensor,
    log_sums: tl.tensor,
    d_logits: tl.tensor,
    width: int,
    TILE: tl.constexpr,
) -> None:
    row, columns = tl.program_id(1).to(tl.int64), tl.program_id(0) * TILE + tl.arange(0, TILE)
    inside, at, target = columns < width, row * width + columns, tl.load(targets + row)
    chances = tl.exp(tl.load(logits + at, inside).to(tl.float32) - tl.load(log_sums + row))
    d_loss = tl.where(target == -100, 0.0, tl.load(d_losses + row))
    tl.store(d_logits + at, tl.where(columns == target, chances - 1, chances) * d_loss, inside)


def rms_norm(x: Tensor, weight: Tensor, d_y: Tensor) -> tuple[Tensor, ...]:
    """The result and both gradients."""
    (rows, width), y, d_x = x.shape, torch.empty_like(x), torch.empty_like(x)
    multiprocessors = torch.cuda.get_device_properties(x.device).multi_processor_count
    scales, parts = (x.new_empty(shape, dtype=torch.float32) for shape in (rows, (4 * multiprocessors, width)))
    tile = triton.next_power_of_2(width)
    _norm[(rows,)](x, weight, y, scales, width, 1e-6, TILE=tile)
    backward = _norm_backward[lambda options: (options["EACH"] * multiprocessors,)]
    backward(d_y, x, weight, scales, d_x, parts, rows, width, TILE=tile)
    programs = _norm_backward.best_config.kwargs["EACH"] * multiprocessors
    return y, d_x, parts[:programs].sum(0).to(weight.dtype)


def cross_entropy(logits: Tensor, targets: Tensor, d_losses: Tensor) -> tuple[Tensor, ...]:
    """The result and the gradient."""
    (rows, width), d_logits = logits.shape, torch.empty_like(logits)
    losses, log_sums = logits.new_empty((2, rows), dtype=torch.float32)
    _loss[(rows,)](logits, targets, losses, log_sums, width)
    backward = _loss_backward[lambda options: (triton.cdiv(width, options["TILE"]), rows)]
    backward(d_losses, logits, targets, log_sums, d_logits, width)
    return losses, d_logits
