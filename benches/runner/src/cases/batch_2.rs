//! The cases of `benches/kernels/batch_2`.

use std::f32::consts::TAU;

use fastrand::Rng;

use super::Argument::{self, Float, Input, Length, Output, Size, Word};
use super::{Case, Element, between, bytes, floats, linear};

pub(super) const KERNELS: &[&str] = &[
    "seismic_fd8",
    "channel_strip",
    "fdk_cone_beam",
    "gorilla_decode",
    "star_join",
    "paged_decode",
    "quad_overlap",
    "motion_search",
    "viterbi_k7",
    "fuzzy_cmeans",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    match kernel {
        "seismic_fd8" => seismic_fd8(rng, small),
        "channel_strip" => channel_strip(rng, small),
        "fdk_cone_beam" => fdk_cone_beam(rng, small),
        "gorilla_decode" => gorilla_decode(rng, small),
        "star_join" => star_join(rng, small),
        "paged_decode" => paged_decode(rng, small),
        "quad_overlap" => quad_overlap(rng, small),
        "motion_search" => motion_search(rng, small),
        "viterbi_k7" => viterbi_k7(rng, small),
        "fuzzy_cmeans" => fuzzy_cmeans(rng, small),
        _ => unreachable!("{kernel} is not in this batch"),
    }
}

fn of_words(words: Vec<u32>) -> Argument {
    let length = words.len();
    Input(words, length)
}

fn of_floats(values: Vec<f32>) -> Argument {
    of_words(values.into_iter().map(f32::to_bits).collect())
}

fn seismic_fd8(rng: &mut Rng, small: bool) -> Case {
    let (nx, ny, nz) = if small { (64, 32, 6) } else { (512, 512, 64) };
    let n = nx * ny * nz;
    let arguments = vec![
        floats(rng, n, -1.0, 1.0),
        floats(rng, n, -1.0, 1.0),
        floats(rng, n, 1500.0, 4500.0),
        Output(n, n),
        Size(nx),
        Size(ny),
        Size(nz),
        Float(1e-4),
    ];
    Case { grid: (nx as u32 / 32, ny as u32 / 16), block: (32, 16), arguments, element: Element::Float }
}

fn channel_strip(rng: &mut Rng, small: bool) -> Case {
    const PRESETS: usize = 64;
    let (channels, frames) = if small { (200, 64) } else { (1 << 17, 256) };
    let mut presets = Vec::new();
    for _ in 0..PRESETS {
        // Peaking filters, at 48 kHz.
        for hertz in [900.0, 1600.0, 2800.0, 5000.0, 8500.0, 14000.0] {
            let (sin, cos) = (TAU * hertz * between(rng, 0.9, 1.1) / 48000.0).sin_cos();
            let (gain, alpha) = (between(rng, 0.7, 1.4), sin / between(rng, 1.4, 3.0));
            let terms = [1.0 + alpha * gain, -2.0 * cos, 1.0 - alpha * gain, -2.0 * cos, 1.0 - alpha / gain];
            presets.extend(terms.map(|term| term / (1.0 + alpha / gain)));
        }
        presets.extend([between(rng, 0.4, 1.0), between(rng, 0.1, 0.5)]);
    }
    let n = channels * frames;
    let arguments = vec![
        floats(rng, n, -1.0, 1.0),
        of_floats(presets).of_length(PRESETS),
        of_words((0..channels).map(|_| rng.u32(..PRESETS as u32)).collect()),
        Length(channels),
        Output(n, n),
        Size(frames),
    ];
    linear(channels, 128, Element::Float, arguments)
}

fn fdk_cone_beam(rng: &mut Rng, small: bool) -> Case {
    let (n, slices, side, views) = if small { (20, 16, 24, 8) } else { (256, 64, 320, 96) };
    let (mut projections, mut directions) = (Vec::new(), Vec::new());
    for view in 0..views {
        let (sin, cos) = (TAU * view as f32 / views as f32).sin_cos();
        directions.extend([cos, sin]);
        // A smooth shadow, which fades to nothing at the detector's edges.
        let brightness = between(rng, 0.8, 1.2);
        let fade = |i: usize| 1.0 - (2.0 * i as f32 / (side - 1) as f32 - 1.0).powi(2);
        projections.extend(
            (0..side * side).map(|i| brightness * fade(i % side) * fade(i / side) * between(rng, 0.95, 1.05)),
        );
    }
    let voxels = n * n * slices;
    let arguments = vec![
        of_floats(projections),
        of_floats(directions).of_length(views),
        Length(views),
        Output(voxels, voxels),
        Size(n),
        Size(side),
        Float(3.0 * n as f32),
        Float(3.3 * n as f32),
    ];
    let grid = ((n * n).div_ceil(256) as u32, slices as u32 / 8);
    Case { grid, block: (256, 1), arguments, element: Element::Float }
}

/// The Gorilla coding of a gauge that wanders, and at times stands still.
fn gorilla_series(rng: &mut Rng, points: usize) -> Vec<u32> {
    let mut bits = Vec::new();
    let mut put = |value: u32, count: u32| bits.extend((0..count).rev().map(|bit| (value >> bit) & 1));
    let mut level = between(rng, 10.0, 1000.0).round();
    put(level.to_bits(), 32);
    let (mut width, mut shift) = (32, 0);
    for _ in 1..points {
        let before = level.to_bits();
        if rng.u32(..10) >= 3 {
            level += rng.i32(-40..=40) as f32 / 16.0;
        }
        let change = before ^ level.to_bits();
        if change == 0 {
            put(0, 1);
            continue;
        }
        let (leading, trailing) = (change.leading_zeros(), change.trailing_zeros());
        let needed = 32 - leading - trailing;
        if trailing >= shift && 32 - leading <= width + shift && width <= needed + 10 {
            put(0b10, 2);
        } else {
            (width, shift) = (needed, trailing);
            put((0b11 << 10) | (leading << 5) | (width - 1), 12);
        }
        put(change >> shift, width);
    }
    bits.chunks(32).map(|word| word.iter().enumerate().map(|(i, bit)| bit << (31 - i)).sum()).collect()
}

fn gorilla_decode(rng: &mut Rng, small: bool) -> Case {
    let (series, points) = if small { (200, 64) } else { (1 << 17, 256) };
    let coded: Vec<_> = (0..series.min(2048)).map(|_| gorilla_series(rng, points)).collect();
    let (mut stream, mut starts) = (Vec::new(), Vec::new());
    for words in coded.iter().cycle().take(series) {
        starts.push(stream.len() as u32);
        stream.extend_from_slice(words);
    }
    let n = series * points;
    let arguments = vec![of_words(stream), of_words(starts), Length(series), Output(n, n), Size(points)];
    linear(series, 128, Element::Integer, arguments)
}

/// A hash table of about half the keys from 1 to `slots`, each with a value below `values`.
fn dimension(rng: &mut Rng, slots: usize, values: u32) -> Argument {
    let mut table = vec![[0, 0]; slots];
    for key in 1..=slots as u32 {
        if rng.bool() {
            let h = (key ^ (key >> 16)).wrapping_mul(0x85eb_ca6b);
            let h = (h ^ (h >> 13)).wrapping_mul(0xc2b2_ae35);
            let mut i = (h ^ (h >> 16)) as usize % slots;
            while table[i][0] != 0 {
                i = (i + 1) % slots;
            }
            table[i] = [key, rng.u32(..values)];
        }
    }
    Input(table.into_flattened(), slots)
}

fn star_join(rng: &mut Rng, small: bool) -> Case {
    const BRANDS: u32 = 40;
    const CITIES: u32 = 250;
    let (rows, parts, suppliers, threads) =
        if small { (8000, 512, 128, 1024) } else { (1 << 24, 1 << 20, 1 << 16, 1 << 20) };
    let mut column = |most: usize| of_words((0..rows).map(|_| rng.u32(1..=most as u32)).collect());
    let groups = (BRANDS * CITIES) as usize;
    let arguments = vec![
        column(parts),
        column(suppliers),
        column(100_000),
        Length(rows),
        bytes((0..rows).map(|_| rng.u8(..=10)).collect()),
        dimension(rng, parts, BRANDS),
        Length(parts),
        dimension(rng, suppliers, CITIES),
        Length(suppliers),
        Output(groups, groups),
        Word(2),
        Word(8),
    ];
    linear(threads, 256, Element::Counter, arguments)
}

fn paged_decode(rng: &mut Rng, small: bool) -> Case {
    const PAGE_FLOATS: usize = 2 * 16 * 128;
    let (sequences, pool, most_pages) = if small { (1, 8, 6) } else { (256, 6144, 48) };
    let shortest = if small { 70 } else { 40 };
    let (heads, n) = (sequences * 8, sequences * 8 * 128);
    let arguments = vec![
        floats(rng, n, -2.0, 2.0).of_length(heads),
        floats(rng, pool * PAGE_FLOATS, -2.0, 2.0).of_length(pool),
        floats(rng, pool * PAGE_FLOATS, -1.0, 1.0).of_length(pool),
        of_words((0..sequences * most_pages).map(|_| rng.u32(..pool as u32)).collect()),
        of_words((0..sequences).map(|_| rng.u32(shortest..=16 * most_pages as u32)).collect()),
        Output(n, n),
        Size(most_pages),
        Float(128f32.sqrt().recip()),
    ];
    linear(n, 128, Element::Float, arguments)
}

/// Convex, anticlockwise quadrilaterals, each inscribed in a circle near the origin.
fn quadrilaterals(rng: &mut Rng, count: usize) -> Argument {
    let mut coordinates = Vec::new();
    for _ in 0..count {
        let (x, y) = (between(rng, -1.0, 1.0), between(rng, -1.0, 1.0));
        let (radius, turn) = (between(rng, 0.7, 1.5), rng.f32());
        for corner in 0..4 {
            let (sin, cos) = (TAU * (turn + 0.25 * corner as f32 + between(rng, -0.06, 0.06))).sin_cos();
            coordinates.extend([x + radius * cos, y + radius * sin]);
        }
    }
    of_floats(coordinates).of_length(count)
}

fn quad_overlap(rng: &mut Rng, small: bool) -> Case {
    let (subjects, windows) = if small { (30, 40) } else { (3000, 2000) };
    let n = subjects * windows;
    let arguments = vec![
        quadrilaterals(rng, subjects),
        quadrilaterals(rng, windows),
        Length(windows),
        Output(n, n),
        Length(n),
    ];
    linear(n, 128, Element::Float, arguments)
}

fn motion_search(rng: &mut Rng, small: bool) -> Case {
    let (width, height) = if small { (32, 32) } else { (3840, 2160) };
    let reference: Vec<u8> =
        (0..width * height).map(|i| ((i % width + 2 * (i / width)) % 160) as u8 + rng.u8(..80)).collect();
    // Each macroblock moves on its own, and gains some noise.
    let blocks = width / 16 * (height / 16);
    let moves: Vec<_> = (0..blocks).map(|_| (rng.isize(-7..=7), rng.isize(-7..=7))).collect();
    let pixel = |i: usize| {
        let (x, y) = (i % width, i / width);
        let (dx, dy) = moves[y / 16 * (width / 16) + x / 16];
        let (x, y) =
            (x.saturating_add_signed(dx).min(width - 1), y.saturating_add_signed(dy).min(height - 1));
        reference[y * width + x] + rng.u8(..8)
    };
    let frame: Vec<u8> = (0..width * height).map(pixel).collect();
    let arguments =
        vec![bytes(frame), bytes(reference), Output(2 * blocks, blocks), Size(width), Size(height), Word(4)];
    Case {
        grid: (width as u32 / 16, height as u32 / 16),
        block: (16, 16),
        arguments,
        element: Element::Integer,
    }
}

fn viterbi_k7(rng: &mut Rng, small: bool) -> Case {
    const STEPS: usize = 256;
    let frames = if small { 6 } else { 1 << 15 };
    let mut symbols = Vec::new();
    for _ in 0..frames {
        let mut register = 0u32;
        for step in 0..STEPS {
            register = (register << 1) | u32::from(step < STEPS - 6 && rng.bool());
            for taps in [0o171, 0o133] {
                let sent = if (register & taps).count_ones() % 2 == 1 { 12 } else { 3 };
                symbols.push((sent + rng.i32(-4..=4) + rng.i32(-4..=4)).clamp(0, 15) as u8);
            }
        }
    }
    let arguments =
        vec![bytes(symbols).of_length(frames), Length(frames), Output(frames * STEPS / 32, frames)];
    linear(32 * frames, 128, Element::Integer, arguments)
}

fn fuzzy_cmeans(rng: &mut Rng, small: bool) -> Case {
    const FEATURES: usize = 16;
    const CLUSTERS: usize = 12;
    let points = if small { 700 } else { 2_400_000 };
    let mut clusters = Vec::new();
    for _ in 0..CLUSTERS {
        clusters.extend((0..FEATURES).map(|_| between(rng, -3.0, 3.0)));
        clusters.extend((0..FEATURES).map(|_| between(rng, 0.5, 2.0)));
    }
    let homes: Vec<_> = (0..points).map(|_| rng.usize(..CLUSTERS)).collect();
    let mut features = Vec::with_capacity(FEATURES * points);
    for feature in 0..FEATURES {
        features.extend(
            homes.iter().map(|home| clusters[2 * FEATURES * home + feature] + between(rng, -1.5, 1.5)),
        );
    }
    let n = CLUSTERS * points;
    let arguments = vec![
        of_floats(features),
        of_floats(clusters).of_length(CLUSTERS),
        Output(n, n),
        Size(points),
        Float(1.8),
    ];
    linear(points, 256, Element::Float, arguments)
}
