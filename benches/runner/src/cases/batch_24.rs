//! The twenty-fourth batch of application kernels.

use std::array;
use std::f32::consts::{PI, TAU};

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size};
use super::{
    Case, Element, between, bytes, deviate, float_records, floats, linear, records, short_records, tiled,
    unit, wide_records, words,
};

pub(super) const KERNELS: &[&str] = &[
    "winograd_conv",
    "householder_fit",
    "lanczos_resize",
    "boruvka_edges",
    "merge_path",
    "sph_forces",
    "chacha_poly",
    "polyphase_bank",
    "heston_prices",
    "docking_poses",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "winograd_conv" => winograd_conv(rng, size(16, 2), size(128, 16), size(128, 64), size(56, 10)),
        "householder_fit" => householder_fit(rng, size(81_920, 10)),
        "lanczos_resize" => {
            lanczos_resize(rng, [size(7680, 75), size(4320, 69)], [size(4096, 40), size(2304, 37)])
        }
        "boruvka_edges" => boruvka_edges(rng, size(1 << 19, 150)),
        "merge_path" => merge_path(rng, size(12_000_000, 2500), size(8_000_000, 1601)),
        "sph_forces" => sph_forces(rng, size(40, 4)),
        "chacha_poly" => chacha_poly(rng, size(1 << 17, 40)),
        "polyphase_bank" => polyphase_bank(rng, size(2048, 2), size(16, 3)),
        "heston_prices" => heston_prices(rng, size(256, 3), size(256, 15), size(96, 48)),
        "docking_poses" => docking_poses(rng, size(81_920, 10)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn sinc(x: f32) -> f32 {
    if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) }
}

/// Where each list starts when lists of these lengths are joined, and where the last ends.
fn starts(lengths: impl Iterator<Item = usize>) -> Vec<u32> {
    let ends = lengths.scan(0, |end, length| {
        *end += length as u32;
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

fn winograd_conv(rng: &mut Rng, images: usize, channels: usize, filters: usize, side: usize) -> Case {
    let widen = |[a, b, c]: [f32; 3]| [a, 0.5 * (a + b + c), 0.5 * (a - b + c), c];
    let scale = (2.0 / (9 * channels) as f32).sqrt();
    let mut weights = vec![0.0; channels * 16 * filters];
    for i in 0..channels * filters {
        let rows = [(); 3].map(|()| widen([(); 3].map(|()| scale * deviate(rng))));
        for (e, weight) in (0..4).flat_map(|x| widen(rows.map(|row| row[x]))).enumerate() {
            weights[(i / filters * 16 + e) * filters + i % filters] = weight;
        }
    }
    let outputs = images * filters * side * side;
    let arguments = vec![
        float_records((0..images * channels * side * side).map(|_| deviate(rng).max(0.0)), 1),
        float_records(weights, 4),
        floats(rng, filters, -0.2, 0.2),
        Output(outputs, outputs),
        Size(images),
        Size(channels),
        Size(side),
        Length(filters),
    ];
    tiled(images * side * side / 4, filters / 4, (32, 8), Element::Float, arguments)
}

fn householder_fit(rng: &mut Rng, count: usize) -> Case {
    const ROWS: usize = 32;
    const UNKNOWNS: usize = 12;
    let problem = |rng: &mut Rng| {
        let mut values = vec![1.0; ROWS];
        values.extend((ROWS..ROWS * UNKNOWNS).map(|_| deviate(rng)));
        let truth = [(); UNKNOWNS].map(|()| between(rng, -2.0, 2.0));
        for row in 0..ROWS {
            let exact: f32 = truth.iter().enumerate().map(|(k, x)| x * values[k * ROWS + row]).sum();
            values.push(exact + 0.5 * deviate(rng));
        }
        values
    };
    // The problems repeat, so that they are quick to make.
    let distinct: Vec<_> = (0..count.min(1 << 12)).map(|_| problem(rng)).collect();
    let problems =
        float_records(distinct.iter().cycle().take(count).flatten().copied(), ROWS * (UNKNOWNS + 1));
    let arguments = vec![problems, Output((UNKNOWNS + 1) * count, count), Length(count)];
    linear(ROWS * count, 128, Element::Float, arguments)
}

fn lanczos_resize(rng: &mut Rng, source: [usize; 2], [width, height]: [usize; 2]) -> Case {
    let windows = |from: usize, to: usize| {
        let scale = from as f32 / to as f32;
        let window = |i: usize| {
            let centre = (i as f32 + 0.5) * scale;
            let [first, end] = [-3.0, 3.0].map(|lobes| ((centre + lobes * scale + 0.5) as usize).min(from));
            let offsets = (first..end).map(|at| (at as f32 + 0.5 - centre) / scale);
            let weights: Vec<f32> = offsets.map(|x| sinc(x) * sinc(x / 3.0)).collect();
            let total: f32 = weights.iter().sum();
            let mut fields = vec![first as u16, (end - first) as u16];
            fields.extend(weights.iter().map(|weight| (16384.0 * weight / total).round() as i16 as u16));
            fields.resize(16, 0);
            fields
        };
        short_records((0..to).flat_map(window), 16)
    };
    // Patches of colour with grain, whose edges make the filter overshoot.
    let patches: Vec<u32> = (0..1 << 12).map(|_| rng.u32(..) & 0xf0f0_f0f0).collect();
    let image = (0..source[0] * source[1])
        .map(|i| patches[i / source[0] / 11 % 64 * 64 + i % source[0] / 13 % 64] | rng.u32(..) & 0x0f0f_0f0f);
    let arguments = vec![
        records(image.collect(), 1),
        windows(source[0], width),
        windows(source[1], height),
        Output(width * height, width * height),
        Size(source[0]),
        Length(width),
        Length(height),
    ];
    tiled(width, height.div_ceil(2), (32, 8), Element::Integer, arguments)
}

fn boruvka_edges(rng: &mut Rng, vertices: usize) -> Case {
    // Most edges are local, and a few vertices have many.
    let mut lists = vec![Vec::new(); vertices];
    for from in 0..vertices {
        let degree = if rng.u8(..) < 4 { rng.usize(50..300) } else { rng.usize(2..24) };
        for _ in 0..degree {
            let span = if rng.u8(..) < 32 { vertices } else { 1 << rng.u32(2..12) };
            let (to, weight) = ((from + rng.usize(1..span.min(vertices))) % vertices, rng.u32(1..100_000));
            lists[from].extend([to as u32, weight]);
            lists[to].extend([from as u32, weight]);
        }
    }
    // A parent never comes after its child, so there is no cycle.
    let parents =
        (0..vertices as u32).map(|v| if rng.u8(..) < 90 { v } else { v.saturating_sub(rng.u32(1..16)) });
    let arguments = vec![
        records(starts(lists.iter().map(|list| list.len() / 2)), 1),
        records(lists.concat(), 2),
        records(parents.collect(), 1),
        Output(2 * vertices, vertices),
        Length(vertices),
    ];
    linear(32 * vertices, 256, Element::Counter, arguments)
}

fn merge_path(rng: &mut Rng, lefts: usize, rights: usize) -> Case {
    let total = lefts + rights;
    // Both runs span about the same keys, of which some repeat.
    let mut run = |first: usize, length: usize| {
        let (widest, mut key) = ((8 * total / length) as u32, 0);
        let rows = (first..first + length).flat_map(|id| {
            key += rng.u32(..=widest);
            [key, id as u32]
        });
        records(rows.collect(), 2)
    };
    let arguments =
        vec![run(0, lefts), run(lefts, rights), Output(2 * total, total), Length(lefts), Length(rights)];
    linear(total.div_ceil(7), 256, Element::Integer, arguments)
}

fn sph_forces(rng: &mut Rng, side: usize) -> Case {
    const REACH: f32 = 0.025;
    const SOUND_SPEED: f32 = 30.0;
    // A shaken lattice, in a swirl.
    let across = side * 21 / 10;
    let spacing = REACH * side as f32 / across as f32;
    let mut cells = vec![Vec::new(); side.pow(3)];
    for i in 0..across.pow(3) {
        let site = [i % across, i / across % across, i / (across * across)];
        let [x, y, z] = site.map(|n| (n as f32 + between(rng, 0.2, 0.8)) * spacing);
        let density = 1004.0 + 3.0 * deviate(rng);
        let pressure = 1000.0 * SOUND_SPEED * SOUND_SPEED / 7.0 * ((density / 1000.0).powi(7) - 1.0);
        let [u, v, w] = [y, z, x].map(|along| (6.0 * along).sin() + 0.05 * deviate(rng));
        let [cx, cy, cz] = [x, y, z].map(|along| ((along * (1.0 / REACH)) as usize).min(side - 1));
        cells[(cz * side + cy) * side + cx].extend([x, y, z, density, u, v, w, pressure]);
    }
    let count = across.pow(3);
    let arguments = vec![
        float_records(cells.concat(), 8),
        records(starts(cells.iter().map(|cell| cell.len() / 8)), 1),
        Output(4 * count, count),
        Size(side),
        Float(REACH),
        Float(1000.0 * spacing.powi(3)),
        Float(SOUND_SPEED),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn chacha_poly(rng: &mut Rng, count: usize) -> Case {
    const SESSIONS: usize = 1024;
    let (mut packets, mut total) = (Vec::new(), 0);
    for i in 0..count as u32 {
        // Keep-alives, acknowledgements, odd sizes and full frames.
        let blocks = match rng.u8(..20) {
            0 => 0,
            1..8 => rng.usize(3..6),
            8..12 => rng.usize(6..88),
            _ => 88,
        };
        packets.extend([total as u32, (blocks | rng.usize(..SESSIONS) << 16) as u32, i, rng.u32(..2)]);
        total += blocks;
    }
    let arguments = vec![
        records(packets, 4),
        words(rng, 8 * SESSIONS).of_length(SESSIONS),
        words(rng, 4 * total).of_length(total),
        Output(4 * (total + count), total + count),
        Length(count),
    ];
    linear(count, 128, Element::Integer, arguments)
}

fn polyphase_bank(rng: &mut Rng, spectra: usize, frames: usize) -> Case {
    const CHANNELS: usize = 1024;
    const TAPS: usize = 8;
    let length = spectra * frames + TAPS - 1;
    // Two carriers in noise. The samples repeat, so that they are quick to make.
    let distinct = (0..length.min(509) * CHANNELS).flat_map(|i| {
        let phases = [1237, 7001].map(|pitch| TAU * (i * pitch % 10_007) as f32 / 10_007.0);
        [f32::cos, f32::sin]
            .map(|wave| (20.0 * deviate(rng) + 6.0 * wave(phases[0]) + 3.0 * wave(phases[1])) as i8 as u8)
    });
    let mut samples = distinct.collect::<Vec<_>>().repeat(length.div_ceil(509));
    samples.truncate(2 * CHANNELS * length);
    let window = (0..TAPS * CHANNELS).map(|i| {
        let share = (i as f32 + 0.5) / (TAPS * CHANNELS) as f32;
        sinc(TAPS as f32 * (share - 0.5)) * (PI * share).sin().powi(2)
    });
    let twiddles = (0..CHANNELS).flat_map(|i| {
        let (sin, cos) = (TAU * i as f32 / CHANNELS as f32).sin_cos();
        [cos, -sin]
    });
    let arguments = vec![
        bytes(samples).of_length(length),
        float_records(window, CHANNELS),
        float_records(twiddles, 2),
        Output(spectra * CHANNELS, spectra),
        Size(frames),
    ];
    linear(256 * spectra, 256, Element::Float, arguments)
}

fn heston_prices(rng: &mut Rng, models: usize, each: usize, terms: usize) -> Case {
    let limits =
        [(50.0, 150.0), (0.0, 0.05), (0.02, 0.12), (0.03, 0.09), (1.0, 4.0), (0.2, 0.7), (-0.8, -0.2)];
    let (mut fields, mut contracts) = (Vec::new(), Vec::new());
    for model in 0..models as u64 {
        let values = limits.map(|(low, high)| f64::from(between(rng, low, high)));
        fields.extend(values.map(f64::to_bits));
        for _ in 0..each {
            let (strike, years) = (values[0] * (0.8 + 0.45 * rng.f64()), f64::from(rng.u8(1..=24)) / 12.0);
            contracts.extend([strike.to_bits(), years.to_bits(), model | rng.u64(..4) << 32]);
        }
    }
    let count = models * each;
    let arguments = vec![
        wide_records(fields, 7),
        wide_records(contracts, 3),
        Output(count, count),
        Size(terms),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn docking_poses(rng: &mut Rng, count: usize) -> Case {
    const ATOMS: usize = 46;
    const TORSIONS: usize = 9;
    const MAPS: usize = 4;
    const SIDE: usize = 64;
    // The molecule is a coil, in which every fourth bond turns all the atoms that follow it.
    let places: [[f32; 3]; ATOMS] = array::from_fn(|i| {
        let (sin, cos) = (0.42 * i as f32).sin_cos();
        [3.4 * cos, 3.4 * sin, 0.3 * i as f32 - 5.0].map(|along| along + 0.15 * deviate(rng))
    });
    let pivots: [usize; TORSIONS] = array::from_fn(|k| 40 - 4 * k);
    let kinds = [(); ATOMS].map(|()| rng.usize(..MAPS + 3).saturating_sub(3));
    let moved_by = |i: usize| (0..TORSIONS).map(|k| u32::from(i > pivots[k]) << k).sum::<u32>();
    let atoms = (0..ATOMS).flat_map(|i| {
        let [x, y, z] = places[i].map(f32::to_bits);
        [x, y, z, kinds[i] as u32 | moved_by(i) << 16]
    });
    let bonds = pivots.map(|i| [places[i], unit(array::from_fn(|c| places[i][c] - places[i - 1][c]))]);
    let mut pairs = Vec::new();
    for a in 0..ATOMS {
        for b in (a + 4..ATOMS).filter(|&b| moved_by(a) != moved_by(b)) {
            let contact = match (kinds[a], kinds[b]) {
                (0, 0) => 1,
                (1, 2) | (2, 1) => 2,
                _ => 0,
            };
            let radii: f32 = [a, b].iter().map(|&i| [1.9, 1.8, 1.7, 2.0][kinds[i]]).sum();
            pairs.extend([(a | b << 8 | contact << 16) as u32, radii.to_bits()]);
        }
    }
    let mut maps = Vec::new();
    for _ in 0..MAPS {
        let [xs, ys, zs]: [[f32; SIDE]; 3] = [(); 3].map(|()| {
            let (pitch, phase) = (between(rng, 0.2, 0.5), between(rng, 0.0, TAU));
            array::from_fn(|i| (pitch * i as f32 + phase).sin())
        });
        maps.extend(
            (0..SIDE.pow(3)).map(|i| xs[i % SIDE] * ys[i / SIDE % SIDE] + 0.5 * zs[i / (SIDE * SIDE)] - 0.3),
        );
    }
    let mut poses = Vec::new();
    for _ in 0..count {
        poses.extend([(); 3].map(|()| between(rng, 9.0, 15.0)));
        poses.extend(unit([(); 4].map(|()| deviate(rng))));
        poses.extend([(); TORSIONS].map(|()| between(rng, -PI, PI)));
    }
    let pair_count = pairs.len() / 2;
    let arguments = vec![
        float_records(poses, 7 + TORSIONS),
        records(atoms.collect(), 4),
        float_records(bonds.into_iter().flatten().flatten(), 6),
        records(pairs, 2),
        float_records(maps, SIDE.pow(3)),
        Output(2 * count, count),
        Length(count),
        Length(ATOMS),
        Length(TORSIONS),
        Length(pair_count),
    ];
    linear(32 * count, 128, Element::Float, arguments)
}
