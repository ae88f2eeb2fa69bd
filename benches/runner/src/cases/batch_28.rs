//! The twenty-eighth batch of application kernels.

use std::array;
use std::f32::consts::PI;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Argument, Case, Element, between, bytes, deviate, float_records, floats, linear, records, tiled,
    wide_records,
};

pub(super) const KERNELS: &[&str] = &[
    "delta_rule",
    "temporal_aa",
    "rns_extend",
    "inspiral_match",
    "umap_epoch",
    "batched_bicgstab",
    "pricing_summary",
    "inverse_dynamics",
    "angular_symmetry",
    "sar_focus",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "delta_rule" => delta_rule(rng, size(96, 3), size(96, 20), size(16, 2)),
        "temporal_aa" => temporal_aa(rng, size(3200, 45), size(1800, 21)),
        "rns_extend" => rns_extend(rng, size(1 << 16, 300), size(16, 2), size(24, 5)),
        "inspiral_match" => inspiral_match(rng, size(8192, 6), size(8192, 700)),
        "umap_epoch" => umap_epoch(rng, size(400_000, 300)),
        "batched_bicgstab" => batched_bicgstab(rng, size(3072, 2), size(16, 9), size(15, 7)),
        "pricing_summary" => pricing_summary(rng, size(12_000_000, 3000), size(528, 2)),
        "inverse_dynamics" => inverse_dynamics(rng, size(1_500_000, 200)),
        "angular_symmetry" => angular_symmetry(rng, size(26, 3)),
        "sar_focus" => sar_focus(rng, size(512, 20), size(192, 12)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn double_records(values: impl IntoIterator<Item = f64>, size: usize) -> Argument {
    wide_records(values.into_iter().map(f64::to_bits), size)
}

/// Where each of `count` runs starts, and where the last ends.
fn starts(count: usize, mut length: impl FnMut() -> usize) -> Vec<u32> {
    let mut starts = vec![0];
    for i in 0..count {
        starts.push(starts[i] + length() as u32);
    }
    starts
}

fn delta_rule(rng: &mut Rng, sequences: usize, length: usize, heads: usize) -> Case {
    let starts = starts(sequences, || rng.usize(length * 3 / 4..=length * 5 / 4));
    let rows = starts[sequences] as usize * heads;
    let mut tokens = Vec::with_capacity(rows * 98);
    for _ in 0..rows {
        // Pairs of bf16, from 1/16 to 1/4 in size, so that 64 have about unit length.
        tokens.extend((0..96).map(|_| (rng.u32(..) & 0x80ff_80ff) + 0x3d80_3d80));
        tokens.extend([deviate(rng), deviate(rng)].map(f32::to_bits));
    }
    let gates = (0..heads).flat_map(|_| [between(rng, 0.02, 0.5), between(rng, -2.0, 0.0)]);
    let arguments = vec![
        records(tokens, 98),
        records(starts, 1),
        float_records(gates, 2),
        Length(heads),
        Output(rows * 64, rows * 64),
    ];
    Case { grid: (sequences as u32, heads as u32), block: (64, 1), arguments, element: Element::Float }
}

fn temporal_aa(rng: &mut Rng, width: usize, height: usize) -> Case {
    let pixels = width * height;
    let mut image = || {
        let noise = (0..pixels).flat_map(|_| rng.u32(..).to_le_bytes());
        float_records(noise.map(|byte| f32::from(byte) / 255.0), 4)
    };
    let (frame, history) = (image(), image());
    // The camera rolls and moves forward.
    let motion = (0..pixels).flat_map(|i| {
        let (x, y) = ((i % width) as f32 / width as f32 - 0.5, (i / width) as f32 / height as f32 - 0.5);
        [3.0 * x - 7.0 * y + 0.3, 3.0 * y + 7.0 * x]
    });
    let arguments = vec![
        frame,
        history,
        float_records(motion, 2),
        Output(4 * pixels, pixels),
        Size(width),
        Size(height),
        Float(0.9),
    ];
    tiled(width, height, (32, 8), Element::Float, arguments)
}

fn product(a: u64, b: u64, modulus: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64
}

fn power(base: u64, exponent: u64, modulus: u64) -> u64 {
    (0..64).rev().fold(1, |x, bit| {
        product(product(x, x, modulus), if exponent >> bit & 1 == 1 { base } else { 1 }, modulus)
    })
}

fn rns_extend(rng: &mut Rng, degree: usize, polynomials: usize, targets: usize) -> Case {
    let is_prime = |&n: &u64| [2, 3, 5, 7].iter().all(|&base| power(base, n - 1, n) == 1);
    let primes: Vec<u64> =
        (1..).map(|k| (1 << 59) - (k << 17) + 1).filter(is_prime).take(8 + targets).collect();
    let (old, new) = primes.split_at(8);
    let cofactor = |without: u64, modulus: u64| {
        old.iter().filter(|&&prime| prime != without).fold(1, |x, &prime| product(x, prime, modulus))
    };
    let sources = old.iter().flat_map(|&prime| {
        let inverse = power(cofactor(prime, prime), prime - 2, prime);
        [prime, inverse, ((u128::from(inverse) << 64) / u128::from(prime)) as u64]
    });
    let tables = new.iter().flat_map(|&prime| {
        let ratio = u128::MAX / u128::from(prime);
        let cofactors = old.iter().map(move |&source| cofactor(source, prime));
        [prime, ratio as u64, (ratio >> 64) as u64].into_iter().chain(cofactors)
    });
    let input = (0..polynomials * 8 * degree).map(|i| rng.u64(..old[i / degree % 8]));
    let outputs = polynomials * targets * degree;
    let arguments = vec![
        wide_records(input, 1),
        wide_records(sources, 3),
        wide_records(tables, 11),
        Length(targets),
        Output(2 * outputs, outputs),
        Size(degree),
    ];
    tiled(degree, polynomials, (256, 1), Element::Integer, arguments)
}

fn inspiral_match(rng: &mut Rng, templates: usize, bins: usize) -> Case {
    let pair = |low: f32, high: f32| u64::from(low.to_bits()) | u64::from(high.to_bits()) << 32;
    let spectrum = (0..bins).flat_map(|i| {
        let frequency = 20.0 + 1024.0 * i as f32 / bins as f32;
        let (root, x) = (f64::from(frequency).cbrt(), frequency / 215.0);
        let noise = x.powf(-4.14) + 20.0 + 30.0 * x * x;
        let amplitude = x.powf(-7.0 / 6.0) / noise.sqrt();
        [root.to_bits(), root.ln().to_bits(), pair(deviate(rng), deviate(rng)), pair(frequency, amplitude)]
    });
    let spectrum = wide_records(spectrum, 4);
    let ranges = [(1.0, 6.0), (1.0, 2.5), (-0.4, 0.4), (-0.1, 0.1)];
    let bank = (0..templates).flat_map(|_| ranges.map(|(low, high)| f64::from(between(rng, low, high))));
    let arguments = vec![spectrum, Length(bins), double_records(bank, 4), Output(2 * templates, templates)];
    linear(templates * 256, 256, Element::Float, arguments)
}

fn umap_epoch(rng: &mut Rng, points: usize) -> Case {
    const CLUSTERS: usize = 20;
    let centres: [[f32; 2]; CLUSTERS] = array::from_fn(|_| array::from_fn(|_| between(rng, -10.0, 10.0)));
    let layout = (0..points).flat_map(|i| centres[i % CLUSTERS].map(|centre| centre + deviate(rng)));
    let layout = float_records(layout, 2);
    let starts = starts(points, || rng.usize(14..=24));
    let mut edges = Vec::new();
    for i in 0..points {
        for _ in starts[i]..starts[i + 1] {
            let target = rng.usize(..points / CLUSTERS) * CLUSTERS + i % CLUSTERS;
            edges.extend([target as u32, between(rng, 0.2, 1.0).powi(2).to_bits()]);
        }
    }
    let arguments = vec![
        layout,
        Length(points),
        records(starts, 1),
        records(edges, 2),
        Output(2 * points, points),
        Float(1.577),
        Float(0.895),
        Float(0.6),
        Word(80),
    ];
    linear(points, 256, Element::Float, arguments)
}

/// Nine-point stencils on a grid, with a dominant diagonal.
fn batched_bicgstab(rng: &mut Rng, systems: usize, width: usize, height: usize) -> Case {
    let rows = width * height;
    let columns = (0..9 * rows).map(|at| {
        let (slot, row) = ((at / rows + 4) % 9, at % rows);
        let (x, y) = ((row % width + slot % 3).wrapping_sub(1), (row / width + slot / 3).wrapping_sub(1));
        if x < width && y < height { (y * width + x) as u32 } else { u32::MAX }
    });
    let mut values = Vec::with_capacity(systems * 9 * rows);
    for _ in 0..systems {
        let diagonal = 6.0 + 6.0 * rng.f64();
        values.extend((0..rows).map(|_| diagonal + rng.f64()));
        values.extend((0..8 * rows).map(|_| -rng.f64()));
    }
    let arguments = vec![
        records(columns.collect(), 1),
        Length(9 * rows),
        double_records(values, 1),
        double_records((0..systems * rows).map(|_| rng.f64()), 1),
        Output(systems * rows, systems * rows),
        Size(rows),
        Word(50),
        Float(1e-9),
    ];
    linear(systems * 256, 256, Element::Float, arguments)
}

fn pricing_summary(rng: &mut Rng, rows: usize, blocks: usize) -> Case {
    const TODAY: u32 = 1263;
    let dates: Vec<u32> = (0..rows).map(|_| rng.u32(..2526)).collect();
    let flags = dates.iter().map(|&date| if date + 15 > TODAY { 1 } else { 2 * rng.u8(..2) }).collect();
    let statuses = dates.iter().map(|&date| u8::from(date > TODAY)).collect();
    let quantities: Vec<u32> = (0..rows).map(|_| rng.u32(1..51)).collect();
    let prices = wide_records(quantities.iter().map(|&n| u64::from(n * rng.u32(90_000..210_000))), 1);
    let arguments = vec![
        records(dates, 1),
        Length(rows),
        bytes(flags),
        bytes(statuses),
        records(quantities, 1),
        prices,
        bytes((0..rows).map(|_| rng.u8(..11)).collect()),
        bytes((0..rows).map(|_| rng.u8(..9)).collect()),
        Output(72, 6),
        Word(2436),
    ];
    linear(blocks * 256, 256, Element::Counter, arguments)
}

fn inverse_dynamics(rng: &mut Rng, states: usize) -> Case {
    let mut links = Vec::new();
    for i in 0..7 {
        let (sin, cos) = between(rng, -PI, PI).sin_cos();
        let ranges = [(0.0, 0.2), (0.0, 0.4), (1.0, 5.0), (0.1, 0.5), (-0.1, 0.1), (-0.1, 0.1), (-0.1, 0.1)];
        let [xx, yy, zz] = array::from_fn(|_| between(rng, 0.02, 0.04));
        let [xy, xz, yz] = array::from_fn(|_| between(rng, -0.005, 0.005));
        links.extend([u32::from(i == 2), sin.to_bits(), cos.to_bits()]);
        links.extend(ranges.map(|(low, high)| between(rng, low, high).to_bits()));
        links.extend([xx, xy, xz, xy, yy, yz, xz, yz, zz].map(f32::to_bits));
    }
    let arguments = vec![
        records(links, 19),
        floats(rng, 21 * states, -2.0, 2.0).of_length(states),
        Output(7 * states, states),
        Length(states),
    ];
    linear(states, 128, Element::Float, arguments)
}

/// Atoms near the points of a cubic lattice, with the 26 around each as its candidates.
fn angular_symmetry(rng: &mut Rng, side: usize) -> Case {
    const SPACING: f32 = 2.4;
    let count = side.pow(3);
    let split = |i: usize, side: usize| [i % side, i / side % side, i / (side * side)];
    let (mut atoms, mut candidates) = (Vec::new(), Vec::new());
    for i in 0..count {
        let at = split(i, side);
        atoms.extend(at.map(|c| (SPACING * c as f32 + between(rng, -0.6, 0.6)).to_bits()));
        atoms.push(rng.u32(..4));
        for step in (0..27).filter(|&n| n != 13).map(|n| split(n, 3)) {
            let [x, y, z] = array::from_fn(|axis| (at[axis] + step[axis] + side - 1) % side);
            candidates.push(((z * side + y) * side + x) as u32);
        }
    }
    let arguments = vec![
        records(atoms, 4),
        Length(count),
        records(starts(count, || 26), 1),
        records(candidates, 1),
        Output(320 * count, 320 * count),
        Float(SPACING * side as f32),
        Float(8.0),
        Float(14.1),
    ];
    linear(32 * count, 128, Element::Float, arguments)
}

fn sar_focus(rng: &mut Rng, side: usize, pulses: usize) -> Case {
    // The window, at four samples a metre, just misses the image's nearest and farthest edges.
    let samples = side * 3 / 2;
    let track = (0..pulses).flat_map(|p| {
        let [x, y, z] = [-8000.0 + rng.f64(), 2.0 * p as f64 - pulses as f64, 5000.0 + rng.f64()];
        [x, y, z, (x * x + y * y + z * z).sqrt() - samples as f64 / 8.0]
    });
    let arguments = vec![
        double_records(track, 4),
        Length(pulses),
        floats(rng, 2 * pulses * samples, -1.0, 1.0).of_length(pulses * samples),
        floats(rng, side * side, -1.0, 1.0),
        Output(2 * side * side, side * side),
        Size(side),
        Size(samples),
        Float(0.5),
        Float(4.0),
        Float(0.031),
    ];
    tiled(side, side, (16, 16), Element::Float, arguments)
}
