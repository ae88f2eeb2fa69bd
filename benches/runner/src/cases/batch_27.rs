//! The twenty-seventh batch of application kernels.

use std::array;
use std::f32::consts::{PI, TAU};

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size};
use super::{
    Argument, Case, Element, between, bytes, deviate, float_records, linear, records, tiled, unit,
    wide_records,
};

pub(super) const KERNELS: &[&str] = &[
    "rotary_heads",
    "hash_encoding",
    "graph_ann",
    "zfp_blocks",
    "matrix_profile",
    "pet_projection",
    "phase_flash",
    "plastic_bricks",
    "like_filter",
    "cryo_orientations",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "rotary_heads" => rotary_heads(rng, size(12_288, 7), size(32, 5), size(8, 2)),
        "hash_encoding" => hash_encoding(rng, size(8192, 3), size(1 << 19, 1 << 13)),
        "graph_ann" => graph_ann(rng, size(18, 5), size(3600, 6)),
        "zfp_blocks" => zfp_blocks(rng, size(320, 24), size(256, 16), size(256, 12)),
        "matrix_profile" => matrix_profile(rng, size(16_000, 330), size(64, 16)),
        "pet_projection" => pet_projection(rng, size(800_000, 300), size(200, 24), size(96, 10)),
        "phase_flash" => phase_flash(rng, size(150_000, 100)),
        "plastic_bricks" => plastic_bricks(rng, size(124, 6)),
        "like_filter" => like_filter(rng, size(500_000, 300)),
        "cryo_orientations" => cryo_orientations(rng, size(64, 20), size(1152, 4), size(4, 2)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn split(i: usize, side: usize) -> [usize; 3] {
    [i % side, i / side % side, i / (side * side)]
}

fn direction(rng: &mut Rng) -> [f32; 3] {
    unit(array::from_fn(|_| deviate(rng)))
}

fn double_records(values: impl IntoIterator<Item = f64>, size: usize) -> Argument {
    wide_records(values.into_iter().map(f64::to_bits), size)
}

/// Words of two 16-bit floats, each with the bits of `fixed` and random ones under `free`.
fn packed_pairs(rng: &mut Rng, words: usize, fixed: u32, free: u32) -> Vec<u32> {
    (0..words).map(|_| rng.u32(..) & (free * 0x1_0001) | (fixed * 0x1_0001)).collect()
}

fn rotary_heads(rng: &mut Rng, tokens: usize, query_heads: usize, key_heads: usize) -> Case {
    let threads = tokens * (query_heads + 2 * key_heads) * 32;
    let context = tokens.div_ceil(3);
    let rotations = (0..context).flat_map(|position| {
        let angle = move |k: usize| position as f32 * 1e6f32.powf(-(k as f32) / 64.0);
        (0..128).map(move |k| if k < 64 { angle(k).cos() } else { angle(k - 64).sin() })
    });
    let arguments = vec![
        records(packed_pairs(rng, 2 * threads, 0x3e00, 0x81ff), 2),
        records(packed_pairs(rng, 64, 0x3f00, 0xff), 2),
        records(packed_pairs(rng, 64, 0x3f00, 0xff), 2),
        records((0..tokens).map(|token| (token % context) as u32).collect(), 1),
        float_records(rotations, 128),
        Output(4 * threads, threads),
        Size(query_heads),
        Size(key_heads),
        Float(1e-6),
        Length(threads),
    ];
    linear(threads, 256, Element::Float, arguments)
}

fn hash_encoding(rng: &mut Rng, rays: usize, capacity: usize) -> Case {
    const LEVELS: usize = 16;
    const SAMPLES: usize = 48;
    let (mut levels, mut entries) = (Vec::new(), 0);
    for level in 0..LEVELS {
        let scale = 16.0 * 1.382f32.powi(level as i32) - 1.0;
        let resolution = scale.ceil() as usize + 1;
        let own = resolution.pow(3).next_multiple_of(8).min(capacity);
        levels.extend([scale.to_bits(), resolution as u32, entries as u32, own as u32]);
        entries += own;
    }
    let mut points = Vec::new();
    for _ in 0..rays {
        let (start, along) = ([(); 3].map(|()| between(rng, 0.2, 0.8)), direction(rng));
        points.extend((0..3 * SAMPLES).map(|k| start[k % 3] + 0.004 * (k / 3) as f32 * along[k % 3]));
    }
    let count = rays * SAMPLES;
    let arguments = vec![
        float_records(points, 3),
        records(levels, 4),
        records(packed_pairs(rng, entries, 0x3000, 0x8fff), 1),
        Output(8 * LEVELS * count, 4 * LEVELS * count),
        Length(count),
    ];
    tiled(count, LEVELS, (256, 1), Element::Float, arguments)
}

/// The vectors lie near a lattice of four dimensions. They hold whole numbers, so their distances are exact.
fn graph_ann(rng: &mut Rng, side: usize, queries: usize) -> Case {
    let nodes = side.pow(4);
    let place = |node: usize| -> [usize; 4] { array::from_fn(|k| node / side.pow(k as u32) % side) };
    let basis: [[f32; 4]; 128] = array::from_fn(|_| array::from_fn(|_| between(rng, -3.0, 3.0)));
    let embed = |rng: &mut Rng, node: usize| {
        let at = place(node).map(|c| c as f32 + rng.f32());
        basis.map(|row| (row.iter().zip(at).map(|(a, b)| a * b).sum::<f32>() + 4.0 * rng.f32()) as i32 as f32)
    };
    let vectors = float_records((0..nodes).flat_map(|node| embed(rng, node)), 128);
    let mut edges = Vec::new();
    for node in 0..nodes {
        let at = place(node);
        edges.extend((0..32).map(|edge| {
            let reach = [1, 1, 2, 4][edge / 8];
            let mut near = |c: usize| rng.usize(c.saturating_sub(reach)..side.min(c + reach + 1));
            at.iter().rev().fold(0, |to, &c| to * side + near(c)) as u32
        }));
    }
    let targets: Vec<usize> = (0..queries).map(|_| rng.usize(..nodes)).collect();
    let arguments = vec![
        vectors,
        records(edges, 32),
        records((0..32).map(|_| rng.u32(..nodes as u32)).collect(), 1),
        float_records(targets.into_iter().flat_map(|node| embed(rng, node)), 128),
        Output(32 * queries, 32 * queries),
        Length(queries),
    ];
    linear(32 * queries, 128, Element::Integer, arguments)
}

/// Waves and a little noise, with a solid corner in which the field is zero.
fn zfp_blocks(rng: &mut Rng, width: usize, height: usize, depth: usize) -> Case {
    let wave: Vec<f32> = (0..width + height + depth).map(|k| (0.11 * k as f32).sin()).collect();
    let mut field = Vec::with_capacity(width * height * depth);
    for (z, y) in (0..depth * height).map(|row| (row / height, row % height)) {
        field.extend((0..width).map(|x| {
            let value = 9.0 * wave[x] * wave[y] + 4.0 * wave[x + z] + wave[x + y + z] + 0.02 * rng.f32();
            if x < width / 4 && y < height / 4 { 0.0 } else { value }
        }));
    }
    let blocks = field.len() / 64;
    let arguments =
        vec![float_records(field, 1), Output(16 * blocks, blocks), Size(width), Size(height), Length(blocks)];
    linear(blocks, 128, Element::Integer, arguments)
}

fn matrix_profile(rng: &mut Rng, count: usize, window: usize) -> Case {
    let mut drift = 0.0;
    let series: Vec<f64> = (0..count + window)
        .map(|i| {
            drift = 0.95 * drift + 0.3 * deviate(rng);
            f64::from(drift + (0.13 * i as f32).sin())
        })
        .collect();
    let means: Vec<f64> = series.windows(window).map(|all| all.iter().sum::<f64>() / window as f64).collect();
    let terms = (0..count).flat_map(|i| {
        let (leaving, entering) = (series[i], series[i + window]);
        let squares: f64 = series[i..i + window].iter().map(|x| (x - means[i]).powi(2)).sum();
        [0.5 * (entering - leaving), entering - means[i + 1] + leaving - means[i], squares.sqrt().recip()]
    });
    let (terms, exclusion) = (double_records(terms, 3), window / 4);
    let arguments = vec![
        double_records(series, 1),
        double_records(means, 1),
        terms,
        Output(count, count),
        Size(window),
        Size(exclusion),
        Length(count),
    ];
    tiled(count - exclusion, (count - exclusion).div_ceil(256), (256, 1), Element::Float, arguments)
}

fn pet_projection(rng: &mut Rng, count: usize, side: usize, slices: usize) -> Case {
    const AROUND: u32 = 576;
    const RINGS: u32 = 48;
    let half = side as f32 / 2.0;
    let crystals = (0..AROUND * RINGS).flat_map(|crystal| {
        let (sin, cos) = (TAU * ((crystal % AROUND) as f32 + 0.3) / AROUND as f32).sin_cos();
        let z = ((crystal / AROUND) as f32 + 0.4) / RINGS as f32 * slices as f32;
        [z, half * (1.0 + 1.5 * sin), half * (1.0 + 1.5 * cos)]
    });
    let mut events = Vec::new();
    for _ in 0..count {
        let first = rng.u32(..AROUND);
        let second = (first + AROUND / 2 - 100 + rng.u32(..=200)) % AROUND;
        let [from, to] = [first, second].map(|crystal| rng.u32(..RINGS) * AROUND + crystal);
        events.push(from | to << 16);
        events.extend(
            [0.35 * half * deviate(rng), between(rng, 0.3, 1.0), between(rng, 0.01, 0.1)].map(f32::to_bits),
        );
    }
    let activity = (0..slices * side * side).map(|voxel| {
        let [x, y, z] = split(voxel, side).map(|c| c as f32 / half - 1.0);
        (1.0 + 0.3 * z) / (1.0 + 3.0 * x * x + 5.0 * y * y) * between(rng, 0.9, 1.1)
    });
    let arguments = vec![
        records(events, 4),
        float_records(crystals, 3),
        float_records(activity, 1),
        Output(count, count),
        Size(side),
        Size(slices),
        Float(0.04 * side as f32),
        Length(count),
    ];
    linear(count, 256, Element::Float, arguments)
}

/// Carbon dioxide and five alkanes, in bars and kelvins.
fn phase_flash(rng: &mut Rng, count: usize) -> Case {
    const CONSTANTS: [[f64; 3]; 6] = [
        [73.8, 304.1, 0.224],
        [46.0, 190.6, 0.011],
        [42.5, 369.8, 0.152],
        [30.3, 507.6, 0.301],
        [21.1, 617.7, 0.492],
        [14.8, 708.0, 0.686],
    ];
    let interaction = |i: usize, j: usize| match (i.min(j), i.abs_diff(j)) {
        (_, 0) => 1.0,
        (0, _) => 0.89,
        (1, apart) => 1.0 - 0.012 * apart as f64,
        _ => 1.0,
    };
    let components =
        (0..6).flat_map(|i| CONSTANTS[i].into_iter().chain((0..6).map(move |j| interaction(i, j))));
    let mut cells = Vec::new();
    for _ in 0..count {
        let amounts = [0.1, 0.45, 0.1, 0.1, 0.15, 0.1].map(|share| share * between(rng, 0.5, 1.5));
        let total: f32 = amounts.iter().sum();
        cells.extend([between(rng, 20.0, 130.0), between(rng, 320.0, 400.0)]);
        cells.extend(amounts.map(|amount| amount / total));
    }
    let arguments = vec![
        double_records(components, 9),
        double_records(cells.into_iter().map(f64::from), 8),
        Output(15 * count, count),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

/// Layers of steel and aluminium, in millimetres, milliseconds and gigapascals.
fn plastic_bricks(rng: &mut Rng, side: usize) -> Case {
    let (count, row) = (side.pow(3), side + 1);
    let bricks = (0..count).flat_map(|brick| {
        let [x, y, z] = split(brick, side);
        let first = (z * row + y) * row + x;
        let face = [first, first + 1, first + row + 1, first + row];
        array::from_fn::<_, 8, _>(|k| (face[k % 4] + k / 4 * row * row) as u32)
    });
    let positions = (0..row.pow(3)).flat_map(|node| {
        let [x, y, z] = split(node, row).map(|c| 2.0 * (c as f32 + between(rng, -0.15, 0.15)));
        [x, y, z, 0.0]
    });
    let positions = float_records(positions, 4);
    let velocities = float_records((0..4 * row.pow(3)).map(|_| between(rng, -8.0, 8.0)), 4);
    let mut state: Vec<f32> = (0..6 * count).map(|_| between(rng, -0.25, 0.25)).collect();
    state.extend((0..count).map(|_| between(rng, -0.05, 0.2).max(0.0)));
    let materials =
        [[115.0, 80.0, 0.35, 0.275, 0.36, 0.022, 1e-3], [55.0, 26.0, 0.324, 0.114, 0.42, 0.002, 4e-4]];
    let arguments = vec![
        records(bricks.collect(), 8),
        bytes((0..count).map(|brick| (brick / (side * side) / 3 % 2) as u8).collect()),
        float_records(materials.into_iter().flatten(), 7),
        positions,
        velocities,
        float_records(state, 1),
        Output(31 * count, 31 * count),
        Float(2e-4),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn like_filter(rng: &mut Rng, rows: usize) -> Case {
    const WORDS: &str = "special requests Customer customer Complaints pending final deposits café express ironic \
        packages accounts 15% Zürich carefully regular the above sleep";
    const PREDICATES: [(&str, bool, bool); 4] = [
        ("%special%requests%", false, true),
        ("%customer%complaints%", true, false),
        ("%caf_ %s", false, false),
        ("%1_\\% %", false, false),
    ];
    let words: Vec<&str> = WORDS.split(' ').collect();
    let (mut characters, mut offsets) = (Vec::new(), vec![0]);
    for _ in 0..rows {
        for k in 0..rng.usize(..=10) {
            characters.extend((k > 0).then_some(b' '));
            characters.extend_from_slice(words[rng.usize(..words.len())].as_bytes());
        }
        offsets.push(characters.len() as u32);
    }
    let (mut patterns, mut predicates) = (Vec::new(), Vec::new());
    for (pattern, ignore_case, negated) in PREDICATES {
        let start = patterns.len() as u32;
        patterns.extend(pattern.bytes());
        predicates.extend([start, patterns.len() as u32, ignore_case.into(), negated.into()]);
    }
    let bitmap = rows.div_ceil(32);
    let arguments = vec![
        bytes(characters),
        records(offsets, 1),
        records((0..bitmap).map(|_| (0..4).fold(0, |valid, _| valid | rng.u32(..))).collect(), 1),
        bytes(patterns),
        records(predicates, 4),
        Output(PREDICATES.len() * bitmap, PREDICATES.len() * bitmap),
        Length(rows),
    ];
    tiled(rows, PREDICATES.len(), (256, 1), Element::Integer, arguments)
}

/// The model is sampled twice as finely as the images.
fn cryo_orientations(rng: &mut Rng, side: usize, orientations: usize, particles: usize) -> Case {
    let (model_side, width) = (2 * side + 3, side / 2 + 1);
    let voxels = model_side * model_side * (model_side / 2 + 1);
    let model = float_records((0..2 * voxels).map(|_| 2.0 * deviate(rng)), 2);
    let images = (0..particles * side * width).flat_map(|pixel| {
        let (x, row) = (pixel % width, pixel / width % side);
        let squared = (x * x + row.min(side - row).pow(2)) as f32;
        [deviate(rng), deviate(rng), (0.3 + 0.02 * squared).sin(), 1.0 / (1.0 + 0.1 * squared)]
    });
    let images = float_records(images, 4);
    let axes = (0..orientations).flat_map(|_| {
        let (u, other) = (direction(rng), direction(rng));
        let along: f32 = u.iter().zip(other).map(|(a, b)| a * b).sum();
        let v: [f32; 3] = unit(array::from_fn(|k| other[k] - along * u[k]));
        (0..3).flat_map(move |k| [2.0 * u[k], 2.0 * v[k]])
    });
    let shifts = (0..9).flat_map(|k| [k % 3, k / 3].map(|step| (step - 1) as f32 * 4.0 * PI / side as f32));
    let count = orientations * particles;
    let arguments = vec![
        model,
        images,
        float_records(axes, 6),
        float_records(shifts, 2),
        Output(9 * count, count),
        Size(side),
        Size(model_side),
    ];
    tiled(128 * orientations, particles, (128, 1), Element::Float, arguments)
}
