//! The twenty-ninth batch of application kernels.

use std::array;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, deviate, float_records, floats, linear, records, short_records, tiled, unit,
    wide_records,
};

pub(super) const KERNELS: &[&str] = &[
    "hadamard_quantise",
    "argon2_fill",
    "brandes_sweeps",
    "pivoted_solve",
    "haplotype_copying",
    "parcel_ascent",
    "pauli_frames",
    "farthest_points",
    "bspline_warp",
    "cfar_detect",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "hadamard_quantise" => hadamard_quantise(rng, size(1 << 19, 21)),
        "argon2_fill" => argon2_fill(rng, size(2112, 5), size(64, 12), size(3, 2)),
        "brandes_sweeps" => brandes_sweeps(rng, size(2000, 600), size(1320, 3)),
        "pivoted_solve" => pivoted_solve(rng, size(20_000, 6)),
        "haplotype_copying" => haplotype_copying(rng, size(1584, 2), size(320, 24)),
        "parcel_ascent" => parcel_ascent(rng, size(600_000, 200)),
        "pauli_frames" => pauli_frames(rng, size(135_168, 150), size(5, 3), size(3, 2)),
        "farthest_points" => farthest_points(rng, size(264, 2), size(4096, 1400), size(384, 10)),
        "bspline_warp" => bspline_warp(rng, [size(256, 14), size(256, 11), size(160, 7)]),
        "cfar_detect" => cfar_detect(rng, size(512, 64), size(256, 32), size(64, 2)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn hadamard_quantise(rng: &mut Rng, tiles: usize) -> Case {
    // Pairs of bf16, from 1/32 to 8 in size.
    let pairs = (0..128 * tiles).map(|_| (rng.u32(..) & 0x83ff_83ff) + 0x3d00_3d00).collect();
    let arguments = vec![records(pairs, 4), Output(34 * tiles, tiles), Length(tiles), Word(rng.u32(..))];
    linear(32 * tiles, 256, Element::Integer, arguments)
}

fn argon2_fill(rng: &mut Rng, hashes: usize, blocks: usize, passes: usize) -> Case {
    let arguments = vec![
        wide_records((0..256 * hashes).map(|_| rng.u64(..)), 256),
        Length(hashes),
        Output(256 * hashes * blocks, hashes * blocks),
        Size(blocks),
        Word(passes as u32),
    ];
    linear(32 * hashes, 128, Element::Integer, arguments)
}

/// A small world: most edges join vertices that are near on a ring.
fn brandes_sweeps(rng: &mut Rng, vertices: usize, sources: usize) -> Case {
    let mut neighbours = vec![Vec::new(); vertices];
    for from in 0..vertices {
        for _ in 0..rng.usize(2..=9) {
            let reach = if rng.u8(..10) == 0 { vertices } else { 20 };
            let to = (from + rng.usize(1..reach)) % vertices;
            neighbours[from].push(to as u32);
            neighbours[to].push(from as u32);
        }
    }
    let (mut starts, mut targets) = (vec![0], Vec::new());
    for mut list in neighbours {
        list.sort_unstable();
        list.dedup();
        targets.extend(list);
        starts.push(targets.len() as u32);
    }
    let arguments = vec![
        records(starts, 1),
        Length(vertices),
        records(targets, 1),
        records((0..sources).map(|i| (i * vertices / sources) as u32).collect(), 1),
        Output(sources * vertices, sources * vertices),
    ];
    linear(256 * sources, 256, Element::Float, arguments)
}

fn pivoted_solve(rng: &mut Rng, systems: usize) -> Case {
    const ENTRIES: usize = 33 * 32;
    let entries = (0..systems * ENTRIES).map(|_| (2.0 * rng.f64() - 1.0).to_bits());
    let arguments = vec![wide_records(entries, ENTRIES), Length(systems), Output(32 * systems, 32 * systems)];
    linear(32 * systems, 128, Element::Float, arguments)
}

fn haplotype_copying(rng: &mut Rng, targets: usize, sites: usize) -> Case {
    let mut panel: Vec<u16> = Vec::new();
    for _ in 0..sites {
        let rarity = rng.usize(1..=4);
        panel.extend((0..128).map(|_| (0..rarity).fold(u16::MAX, |bits, _| bits & rng.u16(..))));
    }
    // Each target copies one haplotype at a time, and has a read at half of the sites.
    let mut likelihoods = Vec::new();
    let mut copied = 0;
    for site in (0..targets).flat_map(|_| 0..sites) {
        if site == 0 || rng.u8(..50) == 0 {
            copied = rng.usize(..2048);
        }
        let is_alternate = panel[128 * site + copied / 16] >> (copied % 16) & 1 == 1;
        let doubt = if rng.bool() { 0.5 } else { between(rng, 0.001, 0.05) };
        likelihoods.extend(if is_alternate { [doubt, 1.0 - doubt] } else { [1.0 - doubt, doubt] });
    }
    let arguments = vec![
        short_records(panel, 128),
        Length(sites),
        floats(rng, sites, 0.002, 0.04),
        float_records(likelihoods, 2),
        Output(targets * sites, targets * sites),
        Float(0.001),
    ];
    linear(128 * targets, 128, Element::Float, arguments)
}

fn parcel_ascent(rng: &mut Rng, columns: usize) -> Case {
    let levels: [f32; 37] = array::from_fn(|k| 100_000.0 - 2500.0 * k as f32);
    // Warmth, moisture and terrain change slowly from one column to the next.
    let wave = |i: usize, rate: f32| (i as f32 * rate).sin();
    let climate: Vec<_> =
        (0..columns).map(|i| (297.0 + 7.0 * wave(i, 0.004), 0.011 + 0.005 * wave(i, 0.011))).collect();
    let grounds: Vec<f32> =
        (0..columns).map(|i| 96_000.0 + 6000.0 * wave(i, 0.007) + between(rng, -300.0, 300.0)).collect();
    let profile = |pressure: f32| ((pressure / 1e5).powf(0.19), (pressure / 1e5).powi(3));
    let mut air = |(temperature, moisture): (f32, f32), (cooling, drying): (f32, f32)| {
        [(temperature * cooling).max(212.0) + between(rng, -0.5, 0.5), moisture * drying]
    };
    let mut aloft = Vec::with_capacity(2 * levels.len() * columns);
    for level in levels.map(profile) {
        aloft.extend(climate.iter().flat_map(|&column| air(column, level)));
    }
    let surface = climate.iter().zip(&grounds).flat_map(|(&column, &ground)| air(column, profile(ground)));
    let arguments = vec![
        float_records(levels, 1),
        Length(levels.len()),
        float_records(aloft, 2),
        float_records(surface, 2),
        Length(columns),
        float_records(grounds, 1),
        Output(3 * columns, columns),
    ];
    linear(columns, 128, Element::Float, arguments)
}

/// A rotated surface code that holds its qubit for some rounds, and is then read in the Y basis.
fn pauli_frames(rng: &mut Rng, batches: usize, distance: usize, rounds: usize) -> Case {
    const RARITY: usize = 9;
    let [hadamard, phase, cnot, depolarise, depolarise_pair, measure] = array::from_fn(|kind| kind);
    let data = distance * distance;
    let is_inner = |at: usize| 0 < at && at < distance;
    let checks: Vec<_> = (0..=distance)
        .flat_map(|y| (0..=distance).map(move |x| (x, y, (x + y) % 2 == 0)))
        .filter(|&(x, y, is_x)| is_inner(if is_x { x } else { y }))
        .zip(data..)
        .collect();
    let turns = || checks.iter().filter(|((.., is_x), _)| *is_x).map(|&(_, qubit)| [hadamard, qubit, 0, 0]);

    let mut round: Vec<_> = (0..data).map(|qubit| [depolarise, qubit, RARITY, 0]).chain(turns()).collect();
    for step in 0..4 {
        for &((x, y, is_x), check) in &checks {
            let (dx, dy) = if is_x { (step % 2, step / 2) } else { (step / 2, step % 2) };
            let (x, y) = ((x + dx).wrapping_sub(1), (y + dy).wrapping_sub(1));
            if x < distance && y < distance {
                let (a, b) = if is_x { (check, y * distance + x) } else { (y * distance + x, check) };
                round.extend([[cnot, a, b, 0], [depolarise_pair, a, b, RARITY]]);
            }
        }
    }
    round.extend(turns().chain(checks.iter().map(|&(_, qubit)| [measure, qubit, RARITY, 0])));
    let mut circuit = round.repeat(rounds);
    circuit.extend((0..data).flat_map(|q| [[phase, q, 0, 0], [hadamard, q, 0, 0], [measure, q, RARITY, 0]]));

    let outputs = (rounds * checks.len() + data) * batches;
    let arguments = vec![
        records(circuit.iter().map(|gate| u32::from_le_bytes(gate.map(|field| field as u8))).collect(), 1),
        Length(circuit.len()),
        Output(outputs, outputs),
        Size(data + checks.len()),
        Size(batches),
        Word(rng.u32(..)),
    ];
    linear(batches, 128, Element::Integer, arguments)
}

fn farthest_points(rng: &mut Rng, clouds: usize, most: usize, samples: usize) -> Case {
    let (mut starts, mut points) = (vec![0], Vec::new());
    for _ in 0..clouds {
        let radii: [f32; 3] = array::from_fn(|_| between(rng, 0.3, 1.0));
        for _ in 0..rng.usize(most * 3 / 4..=most) {
            // Points of an ellipsoid, on a grid so coarse that every squared distance is exact.
            let direction: [f32; 3] = unit(array::from_fn(|_| deviate(rng)));
            points.extend(
                direction.iter().zip(radii).map(|(c, radius)| (c * radius * 1024.0).round() / 1024.0),
            );
        }
        starts.push(points.len() as u32 / 3);
    }
    let arguments = vec![
        float_records(points, 3),
        records(starts, 1),
        Output(clouds * samples, clouds * samples),
        Size(samples),
    ];
    linear(512 * clouds, 512, Element::Integer, arguments)
}

fn bspline_warp(rng: &mut Rng, shape: [usize; 3]) -> Case {
    const SPACING: usize = 5;
    let [width, height, depth] = shape;
    let count = width * height * depth;
    // A body that fades to air at the scan's faces.
    let [across, down, along] =
        shape.map(|size| Vec::from_iter((0..size).map(|at| (3.1 * (at as f32 + 0.5) / size as f32).sin())));
    let voxels = (0..count).map(|i| {
        let density = across[i % width] * down[i / width % height] * along[i / width / height];
        (1400.0 * density - 1000.0 + between(rng, -30.0, 30.0)) as i16 as u16
    });
    let voxels = short_records(voxels, 1);
    let controls: usize = shape.iter().map(|size| size.div_ceil(SPACING) + 3).product();
    let arguments = vec![
        voxels,
        floats(rng, 4 * controls, -4.0, 4.0).of_length(controls),
        Output(count, count),
        Size(width),
        Size(height),
        Size(depth),
        Size(SPACING),
    ];
    linear(count, 256, Element::Float, arguments)
}

fn cfar_detect(rng: &mut Rng, ranges: usize, dopplers: usize, maps: usize) -> Case {
    let cells = ranges * dopplers * maps;
    let mut samples = Vec::with_capacity(4 * cells);
    for _ in 0..cells {
        // Noise of 8 bits, and now and then an echo of up to 12.
        let shift = if rng.u8(..40) == 0 { rng.u32(4..8) } else { 8 };
        let part = |bits: u32| u32::from((bits as i16 >> shift) as u16);
        samples.extend((0..4).map(|_| rng.u32(..)).map(|bits| part(bits) | part(bits >> 16) << 16));
    }
    let arguments = vec![
        records(samples, 4),
        Output(cells / 32, cells / 32),
        Size(ranges),
        Size(dopplers),
        Size(104),
        Float(3.0),
    ];
    tiled(ranges, dopplers * maps, (32, 16), Element::Integer, arguments)
}
