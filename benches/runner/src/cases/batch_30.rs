//! The thirtieth batch of application kernels.

use std::array;
use std::f64::consts::PI;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Argument, Case, Element, between, bytes, deviate, float_records, floats, linear, records, short_records,
    tiled, unit, wide_records,
};

pub(super) const KERNELS: &[&str] = &[
    "tree_shap",
    "voigt_lines",
    "turbo_extrinsic",
    "deep_quotient",
    "lbvh_nodes",
    "flac_costs",
    "settle_waters",
    "eddy_transport",
    "legendre_rings",
    "eikonal_bricks",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "tree_shap" => tree_shap(rng, size(8192, 10), size(48, 8)),
        "voigt_lines" => voigt_lines(rng, size(16_384, 300), size(16, 2), size(20, 6)),
        "turbo_extrinsic" => {
            turbo_extrinsic(rng, size(2048, 37), if small { [96, 11, 24] } else { [6144, 263, 480] })
        }
        "deep_quotient" => deep_quotient(rng, size(1 << 20, 1 << 8), size(48, 7)),
        "lbvh_nodes" => lbvh_nodes(rng, size(6_000_000, 1500)),
        "flac_costs" => flac_costs(rng, size(2048, 2), size(12, 3)),
        "settle_waters" => settle_waters(rng, size(3_500_000, 500)),
        "eddy_transport" => eddy_transport(rng, size(900, 37), size(400, 10), size(42, 9)),
        "legendre_rings" => legendre_rings(rng, size(1024, 20), size(1024, 150)),
        "eikonal_bricks" => eikonal_bricks(rng, size(28, 2)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn double_records(values: impl IntoIterator<Item = f64>, size: usize) -> Argument {
    wide_records(values.into_iter().map(f64::to_bits), size)
}

fn tree_shap(rng: &mut Rng, rows: usize, bins: usize) -> Case {
    let table = (0..64 * rows).map(|_| if rng.u8(..20) == 0 { f32::NAN } else { rng.f32() });
    let table = float_records(table, 64);
    let mut features: [u32; 64] = array::from_fn(|i| i as u32);
    let mut conditions = Vec::new();
    for _ in 0..bins {
        let mut free = 32;
        while free > 0 {
            let (length, leaf) = (rng.usize(4..=9).min(free), deviate(rng));
            rng.shuffle(&mut features);
            for (rank, &feature) in features[..length].iter().enumerate() {
                let cover = between(rng, 0.3, 0.9);
                let low = between(rng, 0.0, 1.0 - cover);
                conditions.extend([low, low + cover, cover, leaf].map(f32::to_bits));
                conditions
                    .extend([feature, u32::from_le_bytes([rank as u8, length as u8 - 1, rng.u8(..2), 0])]);
            }
            free -= length;
        }
    }
    let arguments =
        vec![table, Length(rows), records(conditions, 6 * 32), Length(bins), Output(64 * rows, 64 * rows)];
    linear(32 * rows, 128, Element::Float, arguments)
}

/// `density` is the number of lines in a wavenumber.
fn voigt_lines(rng: &mut Rng, points: usize, layers: usize, density: usize) -> Case {
    const START: f32 = 2100.0;
    const SPACING: f32 = 0.002;
    let count = (60 + (points as f32 * SPACING) as usize) * density;
    let mut lines = Vec::new();
    for i in 0..count {
        let centre = (f64::from(START) - 30.0 + (i as f64 + rng.f64()) / density as f64).to_bits();
        lines.extend([centre as u32, (centre >> 32) as u32, between(rng, -6.0, 0.0).exp().to_bits()]);
        let ranges = [(0.0, 1500.0), (0.04, 0.09), (0.5, 0.8), (-0.005, 0.0), (28.0, 30.0)];
        lines.extend(ranges.map(|(low, high)| between(rng, low, high).to_bits()));
    }
    let atmosphere = (0..layers).flat_map(|i| {
        let height = i as f32 / (layers - 1) as f32;
        [290.0 - 70.0 * height, (-5.0 * height).exp()]
    });
    let arguments = vec![
        records(lines, 8),
        Length(count),
        float_records(atmosphere, 2),
        Output(layers * points, layers * points),
        Size(points),
        Float(START),
        Float(SPACING),
    ];
    tiled(points, layers, (256, 1), Element::Float, arguments)
}

fn turbo_extrinsic(rng: &mut Rng, frames: usize, [length, f1, f2]: [usize; 3]) -> Case {
    let bits = frames * length;
    let mut states = vec![0u8; frames];
    let received = (0..bits).map(|i| {
        let (state, feedback) = (states[i % frames], rng.u8(..2));
        states[i % frames] = feedback << 2 | state >> 1;
        let (bit, parity) = (feedback ^ state >> 1 ^ state, feedback ^ state >> 2 ^ state);
        let [systematic, parity, prior] =
            [bit, parity, bit].map(|bit| 32 * i16::from(bit & 1) - 16 + rng.i16(-30..=30));
        let [low, high] = prior.to_le_bytes();
        u32::from_le_bytes([systematic as u8, parity as u8, low, high])
    });
    let arguments = vec![
        records(received.collect(), 1),
        Output(bits / 2, bits),
        Size(frames),
        Size(length),
        Size(f1),
        Size(f2),
    ];
    tiled(frames, length / 32, (128, 1), Element::Integer, arguments)
}

fn deep_quotient(rng: &mut Rng, height: usize, columns: usize) -> Case {
    const P: u64 = 0x7800_0001;
    const OPENINGS: usize = 2;
    let exponent = (P - 1) / height as u64;
    let generator =
        (0..32).rev().fold(1, |x, bit| x * x % P * if exponent >> bit & 1 == 1 { 31 } else { 1 } % P);
    let mut residues =
        |count: usize, size: usize| records((0..count * size).map(|_| rng.u32(..P as u32)).collect(), size);
    let arguments = vec![
        residues(columns * height, 1),
        residues(columns, 4),
        Length(columns),
        residues(OPENINGS, 12),
        Length(OPENINGS),
        Output(4 * height, height),
        Length(height),
        Word(((generator << 32) % P) as u32),
    ];
    linear(height, 256, Element::Integer, arguments)
}

/// The gaps between codes are of many sizes, as in a scene with clusters, and a few are zero.
fn lbvh_nodes(rng: &mut Rng, leaves: usize) -> Case {
    let codes = (0..leaves).scan(0, |code, _| {
        if rng.u8(..32) != 0 {
            *code += rng.u64(..) >> rng.u32(22..34);
        }
        Some(*code)
    });
    let arguments = vec![wide_records(codes, 1), Length(leaves), Output(4 * (leaves - 1), leaves - 1)];
    linear(leaves - 1, 256, Element::Integer, arguments)
}

/// Each frame is a resonator driven by noise whose loudness jumps. Its predictors are near the resonator's own.
fn flac_costs(rng: &mut Rng, frames: usize, candidates: usize) -> Case {
    let (mut samples, mut predictors) = (Vec::with_capacity(4096 * frames), Vec::new());
    for _ in 0..frames {
        let (pull, damping) = (between(rng, 1.2, 1.85), -0.9);
        let (mut older, mut newer, mut loudness) = (0.0, 0.0, 100.0);
        for _ in 0..4096 {
            if rng.u16(..600) == 0 {
                loudness = between(rng, 1.0, 7.0).exp();
            }
            (older, newer) = (newer, pull * newer + damping * older + loudness * (rng.f32() - 0.5));
            samples.push(newer as i16 as u16);
        }
        for order in (1..=candidates).map(|i| 12 * i / candidates) {
            predictors.extend([order as u32, 10]);
            predictors.extend((0..12).map(|tap| {
                let ideal = match order.checked_sub(tap) {
                    Some(1) => pull,
                    Some(2) => damping,
                    _ => 0.0,
                };
                ((1024.0 * ideal) as i32 + rng.i32(-8..=8)) as u32
            }));
        }
    }
    let tasks = frames * candidates;
    let arguments = vec![short_records(samples, 4096), records(predictors, 14), Output(tasks, tasks)];
    tiled(256 * candidates, frames, (256, 1), Element::Integer, arguments)
}

/// The waters follow the atoms of a solute, and have an ion after every 400.
fn settle_waters(rng: &mut Rng, waters: usize) -> Case {
    const SOLUTE: usize = 100;
    let side = (waters as f32 / 33.4).cbrt();
    let (share, half_span, height) = (1.008 / 18.015, 0.0757, 0.0586);
    let shapes: [[[f32; 3]; 3]; 256] = array::from_fn(|_| {
        let [axis, other] = array::from_fn(|_| unit::<3>(array::from_fn(|_| deviate(rng))));
        let across: [f32; 3] = unit(array::from_fn(|i| {
            axis[(i + 1) % 3] * other[(i + 2) % 3] - axis[(i + 2) % 3] * other[(i + 1) % 3]
        }));
        let hydrogen = |span: f32| array::from_fn(|i| height * axis[i] + span * across[i]);
        [[0.0; 3], hydrogen(-half_span), hydrogen(half_span)]
    });
    let oxygens: Vec<u32> = (0..waters).map(|i| (SOLUTE + 3 * i + i / 400) as u32).collect();
    let mut before = vec![[0.0; 3]; oxygens[waters - 1] as usize + 3];
    for &oxygen in &oxygens {
        let centre: [f32; 3] = array::from_fn(|_| side * rng.f32());
        for (atom, offset) in before[oxygen as usize..].iter_mut().zip(shapes[rng.usize(..shapes.len())]) {
            *atom = array::from_fn(|i| centre[i] + offset[i]).map(|x| if x < 0.0 { x + side } else { x });
        }
    }
    let before = before.as_flattened();
    let arguments = vec![
        records(oxygens, 1),
        Length(waters),
        float_records(before.iter().copied(), 3),
        float_records(before.iter().map(|x| x + between(rng, -0.006, 0.006)), 3),
        Output(9 * waters, waters),
        Float(side),
        Float(share),
        Float(2.0 * share * height),
        Float((1.0 - 2.0 * share) * height),
        Float(half_span),
    ];
    linear(waters, 256, Element::Float, arguments)
}

fn eddy_transport(rng: &mut Rng, columns: usize, rows: usize, levels: usize) -> Case {
    const SPACING: f32 = 40_000.0;
    const SMOOTH_TAPER: u32 = 2;
    let plane = columns * rows;
    let latitude = |y: usize| 2.6 * (y as f64 / rows as f64 - 0.5);
    let depths: Vec<f64> = (1..=levels).map(|k| 5000.0 * (k as f64 / levels as f64).powi(2)).collect();
    let floors = (0..plane).map(|i| {
        let relief =
            (6.0 * PI * (i % columns) as f64 / columns as f64).sin() * (3.0 * latitude(i / columns)).cos();
        (levels as f64 * (1.1 + 1.5 * relief + 0.05 * rng.f64())).clamp(0.0, levels as f64) as u8
    });
    let floors = bytes(floors.collect());
    let mut water = Vec::with_capacity(2 * levels * plane);
    for depth in &depths {
        for y in 0..rows {
            let warmth = (-depth / 1200.0).exp() * latitude(y).cos();
            for _ in 0..columns {
                water.extend([
                    1.0 + warmth * (26.0 + 3.0 * rng.f64()),
                    34.7 + warmth * (0.8 + 0.2 * rng.f64()),
                ]);
            }
        }
    }
    let arguments = vec![
        double_records(water, 2),
        floors,
        double_records(depths, 1),
        Length(levels),
        double_records((0..rows).map(|y| f64::from(SPACING) * latitude(y).cos()), 1),
        Length(rows),
        Output(2 * levels * plane, levels * plane),
        Size(columns),
        Float(SPACING),
        Float(1000.0),
        Word(SMOOTH_TAPER),
    ];
    tiled(columns, rows, (32, 4), Element::Float, arguments)
}

fn legendre_rings(rng: &mut Rng, rings: usize, degrees: usize) -> Case {
    let angles = (0..rings).map(|i| 0.5 * PI * (i as f64 + 0.5) / rings as f64);
    let (mut orders, mut terms) = (Vec::new(), Vec::new());
    let mut log2_size = -0.5 * (4.0 * PI).log2();
    for m in 0..degrees {
        let pairs = (degrees - m).div_ceil(2);
        orders.extend([log2_size.to_bits(), (terms.len() / 8) as u64 | (pairs as u64) << 32]);
        log2_size += 0.5 * ((2 * m + 3) as f64 / (2 * m + 2) as f64).log2();
        let epsilon = |l: usize| ((l * l - m * m) as f64 / ((4 * l * l) as f64 - 1.0)).abs().sqrt();
        for l in m..m + 2 * pairs {
            let size = if l < degrees { 100.0 / (l + 10) as f64 } else { 0.0 };
            terms.extend([deviate(rng), deviate(rng)].map(|part| size * f64::from(part)));
            terms.extend([1.0 / epsilon(l + 1), epsilon(l) / epsilon(l + 1)]);
        }
    }
    let arguments = vec![
        double_records(angles.flat_map(|angle| [angle.cos(), angle.sin().log2()]), 2),
        Length(rings),
        wide_records(orders, 2),
        double_records(terms, 8),
        Output(4 * degrees * rings, degrees * rings),
    ];
    tiled(rings, degrees, (128, 1), Element::Float, arguments)
}

/// Every other brick is active and not yet reached. The rest hold the times of straight rays from one source.
fn eikonal_bricks(rng: &mut Rng, bricks: usize) -> Case {
    const SPACING: f32 = 0.025;
    let side = 8 * bricks;
    let split = |i: usize, side: usize| [i % side, i / side % side, i / (side * side)];
    let is_active = |[x, y, z]: [usize; 3]| (x + y + z) % 2 == 1;
    let source = [0.4, 0.3, 0.1].map(|share| share * side as f32);
    let times = (0..side.pow(3)).map(|i| split(i, side)).map(|at| {
        let square: f32 = at.iter().zip(source).map(|(&c, from)| (c as f32 - from).powi(2)).sum();
        if is_active(at.map(|c| c / 8)) { f32::INFINITY } else { 0.3 * SPACING * square.sqrt() }
    });
    let active = (0..bricks.pow(3)).map(|i| split(i, bricks)).filter(|&at| is_active(at));
    let active: Vec<u32> = active.flatten().map(|c| c as u32).collect();
    let cells = active.len() / 3 * 512;
    let arguments = vec![
        float_records(times, 1),
        floats(rng, side.pow(3), 0.25, 0.35),
        records(active, 3),
        Output(cells, cells),
        Size(side),
        Float(SPACING),
    ];
    linear(cells, 512, Element::Float, arguments)
}
