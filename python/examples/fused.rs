//! RMSNorm and cross-entropy in bf16, each with its backward pass. A row's length is a multiple of 8.

#![forbid(unsafe_code)]

use std::array::from_fn;
use std::f32::consts::LOG2_E;

use bytemuck::{Pod, Zeroable};
use cuda_std::group::{Block, Group};
use cuda_std::lowp::Bf16x2;
use cuda_std::prelude::*;

const LANES: usize = 8;

/// The target of a row that has no loss, as in PyTorch.
const IGNORED: i64 = -100;

/// What one instruction loads or stores.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Pack([Bf16x2; LANES / 2]);

/// A sum for each lane of a [`Pack`].
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Sums([f32; LANES]);

impl Pack {
    fn from_fn(lane: impl Fn(usize) -> f32) -> Self {
        Self(from_fn(|i| Bf16x2::from_f32(lane(2 * i), lane(2 * i + 1))))
    }

    fn lanes(self) -> [f32; LANES] {
        let pairs = self.0.map(|pair| <[f32; 2]>::from(pair.to_f32()));
        from_fn(|i| pairs[i / 2][i % 2])
    }
}

/// This thread's `N` columns from `start` on, in a row that its block shares.
fn columns<const N: usize>(start: usize) -> [usize; N] {
    from_fn(|i| start + i * Block::size() as usize + Block::rank() as usize)
}

/// Loads all those before any is used, which keeps the memory busy. Past the row's end, each lane is `padding`.
fn load<const N: usize>(matrix: GridView<Pack>, row: usize, start: usize, padding: f32) -> [Pack; N] {
    let ([_, width], padding) = (matrix.shape(), Pack::from_fn(|_| padding));
    columns(start).map(|column| if column < width { matrix[[row, column]] } else { padding })
}

/// Scales each row of `x` to a root mean square of 1, and then each column by its `weight`. `scales` gets each row's
/// factor. A block needs a thread for every 32 columns.
#[kernel(launch_bounds(512, 2))]
pub fn rms_norm(
    x: GridView<Pack>,
    weight: &[Pack],
    eps: f32,
    mut y: OutRows<Pack, Block>,
    mut scales: OutRows<f32, Block>,
) {
    let (Some(row), [_, width]) = (y.row(), x.shape()) else { return };
    assert!(width <= 4 * Block::size() as usize, "the block is too small for these rows");
    let x = load::<4>(x, row, 0, 0.0);
    let squares = x.iter().map(|x| x.lanes().iter().map(|x| x * x).sum::<f32>());
    let scale = 1.0 / (Block::sum(squares.sum::<f32>()) / (width * LANES) as f32 + eps).sqrt();
    for (x, (column, y)) in x.into_iter().zip(y.iter_mut()) {
        unroll!();
        let (x, weight) = (x.lanes(), weight[column].lanes());
        *y = Pack::from_fn(|i| x[i] * scale * weight[i]);
    }
    scales.iter_mut().for_each(|(_, slot)| *slot = scale);
}

/// The gradients of `rms_norm`. The blocks share out the rows, and each writes its part of the weight's gradient to its
/// row of `d_weight`. A block needs a thread for every `8 * N` columns.
#[kernel(launch_bounds(1024), instances(rms_norm_backward = <1>, wide_rms_norm_backward = <2>))]
pub fn backward<const N: usize>(
    d_y: GridView<Pack>,
    x: GridView<Pack>,
    weight: GridView<Pack>,
    scales: &[f32],
    d_x: GridView<DeviceCell<Pack>>,
    mut d_weight: OutRows<Sums, Block>,
) {
    let (Some(first), [blocks, _], [rows, width]) = (d_weight.row(), d_weight.shape(), x.shape()) else {
        return;
    };
    assert!(width <= N * Block::size() as usize, "the block is too small for these rows");
    let (is_busy, share) = ((Block::rank() as usize) < width, 1.0 / (width * LANES) as f32);
    // ptxas would keep a scale that all threads load in a register of the warp's, and wait for it at once.
    let load_row = |row| {
        (load::<N>(x, row, 0, 0.0), load::<N>(d_y, row, 0, 0.0), if is_busy { scales[row] } else { 0.0 })
    };
    let (weight, mut sums, mut next) =
        (load::<N>(weight, 0, 0, 0.0), [Sums([0.0; LANES]); N], load_row(first));
    // Where the registers allow, the next row is on its way while this one is summed.
    let looks_ahead = N == 1;
    for row in (first..rows).step_by(blocks) {
        let (x, d_y, scale) = if looks_ahead { next } else { load_row(row) };
        if looks_ahead && row + blocks < rows {
            next = load_row(row + blocks);
        }
        let mut dot = 0.0;
        for part in 0..N {
            unroll!();
            let (x, d_y, weight) = (x[part].lanes(), d_y[part].lanes(), weight[part].lanes());
            for i in 0..LANES {
                dot += d_y[i] * x[i] * weight[i];
                sums[part].0[i] += d_y[i] * x[i] * scale;
            }
        }
        let pull = Block::sum(dot) * scale * scale * share;
        for (part, column) in columns::<N>(0).into_iter().enumerate() {
            unroll!();
            let (x, d_y, weight) = (x[part].lanes(), d_y[part].lanes(), weight[part].lanes());
            if column < width {
                d_x[[row, column]].store(Pack::from_fn(|i| (d_y[i] * weight[i] - x[i] * pull) * scale));
            }
        }
    }
    for (sums, (_, slot)) in sums.into_iter().zip(d_weight.iter_mut()) {
        unroll!();
        *slot = sums;
    }
}

/// The loss of each row of `logits` for its target, and the logarithm of the sum of its exponentials.
#[kernel(block_dim(128))]
pub fn cross_entropy(
    logits: GridView<Pack>,
    targets: &[i64],
    mut losses: OutRows<f32, Block>,
    mut log_sums: OutRows<f32, Block>,
) {
    let (Some(row), [_, width]) = (losses.row(), logits.shape()) else { return };
    // The sum is of exponentials less the greatest logit so far, so that one pass does and nothing overflows.
    let (mut greatest, mut sum) = (f32::MIN, 0.0);
    for start in (0..width).step_by(2 * Block::size() as usize) {
        unroll!(1);
        let lanes = load::<2>(logits, row, start, f32::NEG_INFINITY).map(Pack::lanes);
        let lanes = lanes.as_flattened().iter().copied();
        let next = lanes.clone().fold(greatest, f32::max);
        sum = lanes.fold(sum * exp(greatest - next), |sum, logit| sum + exp(logit - next));
        greatest = next;
    }
    let of_all = Block::max(greatest);
    let log_sum = of_all + Block::sum(sum * exp(greatest - of_all)).ln();
    log_sums.iter_mut().for_each(|(_, slot)| *slot = log_sum);
    for (_, loss) in losses.iter_mut() {
        *loss = match targets[row] {
            IGNORED => 0.0,
            target => {
                let (column, lane) = (target as usize / LANES, target as usize % LANES);
                let pair = logits[[row, column]].0[lane / 2];
                log_sum - if lane % 2 == 0 { pair.x() } else { pair.y() }.to_f32()
            }
        };
    }
}

/// The gradient of `cross_entropy`. Each block takes 4,096 columns, and the blocks of a row follow one another.
#[kernel(block_dim(128))]
pub fn cross_entropy_backward(
    d_losses: &[f32],
    logits: GridView<Pack>,
    targets: &[i64],
    log_sums: &[f32],
    d_logits: GridView<DeviceCell<Pack>>,
) {
    let ([_, width], block, span) = (logits.shape(), thread::block_idx_x(), 4 * Block::size());
    let parts = (width as u32).div_ceil(span);
    let (row, start) = ((block / parts) as usize, (block % parts * span) as usize);
    let (packs, target, log_sum, d_loss) =
        (load::<4>(logits, row, start, 0.0), targets[row], log_sums[row], d_losses[row]);
    let d_loss = if target == IGNORED { 0.0 } else { d_loss };
    let (target_column, target_lane) = (target as usize / LANES, target as usize % LANES);
    for (pack, column) in packs.into_iter().zip(columns::<4>(start)) {
        unroll!();
        if column < width {
            let (chances, slot) = (pack.lanes().map(|logit| exp(logit - log_sum)), &d_logits[[row, column]]);
            slot.store(Pack::from_fn(|i| chances[i] * d_loss));
            // One thread of a row stores twice, so that the others need not look for the target.
            if column == target_column {
                slot.store(Pack::from_fn(|i| (chances[i] - f32::from(i == target_lane)) * d_loss));
            }
        }
    }
}

/// The GPU has an instruction for powers of two.
fn exp(x: f32) -> f32 {
    (x * LOG2_E).exp2()
}
