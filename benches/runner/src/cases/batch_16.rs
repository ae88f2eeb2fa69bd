//! The sixteenth batch of application kernels.

use std::array::from_fn;
use std::f32::consts::{PI, TAU};

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, deviate, float_records, linear, records, tiled, wide_records, words,
};

pub(super) const KERNELS: &[&str] = &[
    "mri_fingerprints",
    "tax_reforms",
    "peptide_search",
    "rotor_downwash",
    "mpm_scatter",
    "ore_kriging",
    "skyrmion_film",
    "lot_sizing",
    "backup_chunks",
    "fringe_scan",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "mri_fingerprints" => mri_fingerprints(rng, size(12_000, 7), size(640, 160)),
        "tax_reforms" => tax_reforms(rng, size(750_000, 600), size(6, 2)),
        "peptide_search" => peptide_search(rng, size(10_000, 6), size(400_000, 3000), size(15_000, 600_000)),
        "rotor_downwash" => rotor_downwash(rng, size(256, 13), size(216, 50)),
        "mpm_scatter" => mpm_scatter(rng, size(3000, 3)),
        "ore_kriging" => ore_kriging(rng, size(160, 10), size(60, 4)),
        "skyrmion_film" => skyrmion_film(rng, size(5120, 70), size(4096, 60)),
        "lot_sizing" => lot_sizing(rng, size(250_000, 150)),
        "backup_chunks" => backup_chunks(rng, size(1 << 24, 9000)),
        "fringe_scan" => fringe_scan(rng, size(5120, 70), size(3840, 30)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn mri_fingerprints(rng: &mut Rng, entries: usize, length: usize) -> Case {
    let tissues = (0..entries).flat_map(|_| {
        let t1 = between(rng, 300.0, 3000.0);
        [t1, t1 * between(rng, 0.04, 0.2), between(rng, 0.8, 1.2)]
    });
    let tissues = float_records(tissues, 3);
    let pulses =
        (0..length).flat_map(|i| [0.1 + (PI * i as f32 / 130.0).sin().abs(), between(rng, 11.5, 14.5)]);
    let arguments = vec![
        tissues,
        float_records(pulses, 2),
        Output(entries * length, entries * length),
        Float(20.0),
        Float(2.0),
        Length(entries),
        Length(length),
    ];
    linear(32 * entries, 128, Element::Float, arguments)
}

fn tax_reforms(rng: &mut Rng, families: usize, reforms: usize) -> Case {
    // Amounts in cents, and rates in hundredths of a per cent.
    const BRACKETS: [[u32; 2]; 6] = [
        [0, 1000],
        [1_100_000, 1200],
        [4_500_000, 2200],
        [9_500_000, 2700],
        [18_000_000, 3300],
        [50_000_000, 4100],
    ];
    const REST: [u32; 12] =
        [1_380_000, 765, 16_000_000, 1500, 200_000, 60_000, 400_000, 660_000, 740_000, 3400, 2_800_000, 1600];
    let laws = (0..reforms).flat_map(|_| BRACKETS.into_iter().flatten().chain(REST));
    let laws = records(laws.map(|number| number / 100 * rng.u32(92..=108)).collect(), 24);
    let (mut people, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..families {
        let age = rng.u32(20..85);
        for _ in 0..rng.usize(1..=2) {
            let (status, median) = if age >= 66 { (2, 2.2e6) } else { (u32::from(rng.u32(..9) == 0), 4.2e6) };
            let capital = if rng.u32(..4) == 0 { 2e5 * (1.5 * deviate(rng)).exp() } else { 0.0 };
            people.extend([(median * (0.9 * deviate(rng)).exp()) as u32, capital as u32, age | status << 16]);
        }
        for _ in 0..if age < 55 { [0, 0, 0, 1, 1, 2, 2, 3, 4][rng.usize(..9)] } else { 0 } {
            people.extend([0, 0, rng.u32(..18) | 3 << 16]);
        }
        starts.push(people.len() as u32 / 3);
    }
    let count = reforms * families;
    let arguments =
        vec![laws, records(people, 3), records(starts, 1), Output(2 * count, count), Length(families)];
    tiled(families, reforms, (256, 1), Element::Integer, arguments)
}

fn peptide_search(rng: &mut Rng, spectra: usize, peptides: usize, tolerance: usize) -> Case {
    const RESIDUES: [u32; 20] = [
        570_215, 710_371, 870_320, 970_528, 990_684, 1_010_477, 1_030_092, 1_130_841, 1_130_841, 1_140_429,
        1_150_269, 1_280_586, 1_280_950, 1_290_426, 1_310_405, 1_370_589, 1_470_684, 1_561_011, 1_630_633,
        1_860_793,
    ];
    const PROTON: u32 = 10_073;
    const WATER: u32 = 180_106;
    let (mut residues, mut database) = (Vec::new(), Vec::new());
    for _ in 0..peptides {
        // Trypsin cuts after a lysine or an arginine.
        let first = residues.len();
        residues.extend((0..rng.usize(6..25)).map(|_| rng.u8(..20)));
        residues.push(if rng.bool() { 12 } else { 17 });
        let mass: u32 = residues[first..].iter().map(|&residue| RESIDUES[usize::from(residue)]).sum();
        database.push([mass + WATER, first as u32, (residues.len() - first) as u32]);
    }
    database.sort_unstable();
    let (mut headers, mut peaks) = (Vec::new(), Vec::new());
    for _ in 0..spectra {
        // Most of the ions of one peptide, among noise.
        let ([mass, first, length], first_peak) = (database[rng.usize(..peptides)], peaks.len());
        let mut prefix = 0;
        for &residue in &residues[first as usize..][..length as usize - 1] {
            prefix += RESIDUES[usize::from(residue)];
            for ion in [prefix, mass - prefix] {
                if rng.u32(..10) < 7 {
                    peaks.push([ion + PROTON, rng.u32(40..256)]);
                }
            }
        }
        peaks.extend((0..rng.usize(60..250)).map(|_| [rng.u32(1_000_000..mass), rng.u32(1..60)]));
        peaks[first_peak..].sort_unstable();
        let charge = if length > 16 { 3 } else { 2 };
        headers.extend([mass + rng.u32(..200), charge, first_peak as u32, (peaks.len() - first_peak) as u32]);
    }
    let arguments = vec![
        records(headers, 4),
        records(peaks.into_flattened(), 2),
        records(database.into_flattened(), 3),
        bytes(residues),
        Output(2 * spectra, spectra),
        Word(tolerance as u32),
        Length(peptides),
    ];
    linear(128 * spectra, 128, Element::Integer, arguments)
}

fn rotor_downwash(rng: &mut Rng, side: usize, per_blade: usize) -> Case {
    const BLADES: usize = 4;
    // Each tip leaves a helix, which shrinks, sinks and falls behind, and whose core spreads.
    let node = |blade: usize, step: usize| {
        let age = TAU * step as f32 / 36.0;
        let (radius, angle) = (6.2 + 1.8 * (-0.3 * age).exp(), TAU * blade as f32 / BLADES as f32 - age);
        [radius * angle.cos() + 0.3 * age, radius * angle.sin(), -0.35 * age]
    };
    let wake = (0..BLADES * per_blade).flat_map(|i| {
        let (blade, step) = (i / per_blade, i % per_blade);
        let ([a, b, c], [x, y, z]) = (node(blade, step), node(blade, step + 1));
        [a, b, c, between(rng, 18.0, 22.0), x, y, z, 0.1 * (1.0 + 0.1 * step as f32).sqrt()]
    });
    let count = side * side;
    let points = (0..count).flat_map(|i| {
        let [across, down] = [i % side, i / side].map(|k| k as f32 / side as f32);
        [-10.0 + 30.0 * across, 0.5, 3.0 - 18.0 * down]
    });
    let arguments = vec![
        float_records(wake, 8),
        float_records(points, 3),
        Output(3 * count, count),
        Float(8.0),
        Length(BLADES * per_blade),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn mpm_scatter(rng: &mut Rng, tiles: usize) -> Case {
    let (mut particles, mut starts) = (Vec::new(), vec![0]);
    for tile in 0..tiles {
        // A tile inside the material has eight particles to a cell, and one at its surface fewer.
        let count = if tile % 3 == 1 { rng.usize(20..400) } else { rng.usize(470..550) };
        let (flow, jelly): ([f32; 3], _) = (from_fn(|_| deviate(rng)), [0.0, 0.5, 1.0][tile % 3]);
        for _ in 0..count {
            let is_jelly = rng.f32() < jelly;
            let position: [f32; 3] = from_fn(|_| between(rng, 0.501, 4.499));
            let velocity = flow.map(|mean| mean + 0.2 * deviate(rng));
            let affine: [f32; 9] = from_fn(|_| 0.2 * deviate(rng));
            let deformation: [f32; 9] = from_fn(|i| f32::from(i % 4 == 0) + 0.04 * deviate(rng));
            let mass = if is_jelly { 0.15 } else { 0.125 };
            particles.extend(position.into_iter().chain([mass]).chain(velocity).map(f32::to_bits));
            particles.push(u32::from(is_jelly));
            particles.extend(affine.into_iter().chain(deformation).map(f32::to_bits));
        }
        starts.push(particles.len() as u32 / 26);
    }
    let arguments = vec![
        records(particles, 26),
        records(starts, 1),
        Output(4 * 216 * tiles, 216 * tiles),
        Float(0.02),
        Float(40.0),
        Float(120.0),
    ];
    linear(128 * tiles, 128, Element::Float, arguments)
}

fn ore_kriging(rng: &mut Rng, side: usize, benches: usize) -> Case {
    const VARIOGRAMS: [[f32; 5]; 3] =
        [[0.1, 0.5, 0.02, 0.4, 0.015], [0.2, 0.4, 0.03, 0.3, 0.02], [0.15, 0.7, 0.0125, 0.2, 0.01]];
    // Blocks of 5 m, and holes every 20 m with a sample on each bench.
    let holes = side / 4 + 2;
    let samples = (0..holes * holes * benches).flat_map(|i| {
        let [x, y] = [i / benches % holes, i / benches / holes].map(|k| 20.0 * k as f32 + 1.5 * deviate(rng));
        [x, y, 5.0 * (i % benches) as f32 + rng.f32(), (0.5 * deviate(rng) + (0.02 * (x + y)).sin()).exp()]
    });
    let samples = float_records(samples, 4);
    let count = side * side * benches;
    let place = |i: usize| [i % side, i / side % side, i / side / side];
    let targets = (0..count).flat_map(|i| {
        let [x, y, z] = place(i);
        [x, y, z]
            .map(|k| (5.0 * k as f32 + 2.5).to_bits())
            .into_iter()
            .chain([((x + y + 2 * z) / 7 % 3) as u32])
    });
    // Two or three samples from each of the four holes around a block.
    let chosen = (0..10 * count).map(|i| {
        let (rank, [x, y, z]) = (i / count, place(i % count));
        let hole = (y / 4 + rank / 2 % 2) * holes + x / 4 + rank % 2;
        (hole * benches + z.clamp(1, benches - 2) + [1, 2, 0][rank / 4] - 1) as u32
    });
    let arguments = vec![
        samples,
        float_records(VARIOGRAMS.into_iter().flatten(), 5),
        records(targets.collect(), 4),
        records(chosen.collect(), 1),
        Output(2 * count, count),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn skyrmion_film(rng: &mut Rng, width: usize, height: usize) -> Case {
    const PITCH: usize = 52;
    const GRAINS: u8 = 32;
    // Racetracks of grainy film with gaps between them, each with a row of skyrmions.
    let across = width.div_ceil(12);
    let grains: Vec<u8> = (0..across * height.div_ceil(12)).map(|_| rng.u8(1..GRAINS)).collect();
    let map = (0..width * height).map(|i| {
        let (x, y) = (i % width, i / width);
        if y % PITCH >= 48 { 0 } else { grains[y / 12 * across + x / 12] }
    });
    let skyrmion: Vec<[f32; 3]> = (0..PITCH * PITCH)
        .map(|i| {
            let [x, y] = [i % PITCH, i / PITCH].map(|k| k as f32 - 23.5);
            let radius = x.hypot(y);
            let (sin, cos) = (2.0 * ((10.0 - radius) / 3.0).exp().atan()).sin_cos();
            if i / PITCH >= 48 { [0.0; 3] } else { [sin * x / radius, sin * y / radius, cos] }
        })
        .collect();
    let spins = (0..width * height).flat_map(|i| skyrmion[i / width % PITCH * PITCH + i % width % PITCH]);
    let regions =
        (0..GRAINS).flat_map(|_| [12.0, 2.5, 1.3, 0.3, 0.02]).map(|mean| mean * between(rng, 0.9, 1.1));
    let arguments = vec![
        float_records(spins, 3),
        bytes(map.collect()),
        float_records(regions, 5),
        Output(3 * width * height, width * height),
        Size(width),
        Size(height),
        Float(0.05),
        Float(0.005),
    ];
    tiled(width, height, (32, 8), Element::Float, arguments)
}

fn lot_sizing(rng: &mut Rng, products: usize) -> Case {
    const WEEKS: usize = 52;
    let volumes: Vec<f32> = (0..products).map(|_| 40.0 * deviate(rng).exp()).collect();
    // The catalogue is in aisles, whose goods keep about equally well.
    let catalogue = volumes.iter().enumerate().flat_map(|(i, volume)| {
        let (price, life) = (rng.u32(100..3000), [26, 3, 13, 6, 20][i / 50 % 5] + rng.u32(..3));
        let bulk = (volume * between(rng, 3.0, 10.0)) as u32;
        [rng.u32(2000..20_000), 1 + price / 150, price, bulk, price * rng.u32(92..100) / 100, life]
    });
    let catalogue = records(catalogue.collect(), 6);
    let forecasts = (0..WEEKS * products).flat_map(|i| {
        let season = 1.0 + 0.4 * (TAU * (i / products + i % products % 7) as f32 / WEEKS as f32).sin();
        let units =
            if rng.u32(..8) == 0 { 0.0 } else { volumes[i % products] * season * between(rng, 0.5, 1.5) };
        (units as u16).to_le_bytes()
    });
    let count = (WEEKS + 1) * products;
    let forecasts = bytes(forecasts.collect()).of_length(WEEKS * products);
    linear(
        products,
        128,
        Element::Integer,
        vec![catalogue, forecasts, Output(count, count), Length(products)],
    )
}

fn backup_chunks(rng: &mut Rng, lines: usize) -> Case {
    // Compressed files, which look like noise.
    let segments = lines.div_ceil(32);
    let arguments = vec![
        words(rng, 4 * lines).of_length(lines),
        wide_records((0..256).map(|_| rng.u64(..)), 1),
        Output(2 * segments, segments),
        Length(lines),
    ];
    linear(segments, 256, Element::Integer, arguments)
}

fn fringe_scan(rng: &mut Rng, width: usize, height: usize) -> Case {
    // The projector stands 200 mm to the side, and spreads 64 fringes over these slopes.
    const BASELINE: f32 = 200.0;
    const FIRST: f32 = -0.75;
    const SWEEP: f32 = 0.8 / 64.0;
    let (area, inverse_focal) = (width * height, 0.6 / width as f32);
    let mut frames = vec![0; 11 * area];
    for pixel in 0..area {
        let u = ((pixel % width) as f32 - 0.5 * width as f32) * inverse_focal;
        let v = ((pixel / width) as f32 - 0.5 * height as f32) * inverse_focal;
        // A dished casting with a dark bore and a bright rim.
        let radius = u * u + v * v;
        let fringe = (u - BASELINE / (600.0 - 400.0 * radius) - FIRST) / SWEEP;
        let gain = match radius {
            ..0.003 => 3.0,
            0.003..0.004 => 140.0,
            _ => 80.0,
        };
        let ((sin, cos), halves) = ((TAU * fringe).sin_cos(), (2.0 * fringe) as u32);
        let stripes = (0..7).rev().map(|bit| if (halves ^ halves >> 1) >> bit & 1 == 1 { 1.0 } else { -1.0 });
        for (frame, light) in [cos, sin, -cos, -sin].into_iter().chain(stripes).enumerate() {
            frames[frame * area + pixel] = (15.0 + gain * (1.0 + light) + 4.0 * rng.f32()) as u8;
        }
    }
    let camera = [0.5 * width as f32, 0.5 * height as f32, inverse_focal, 0.02];
    let rig = [camera, [1.0, 0.0, -FIRST, -BASELINE], [0.0, 0.0, -SWEEP, 0.0]];
    let arguments = vec![
        bytes(frames),
        float_records(rig.into_iter().flatten(), 12),
        Output(4 * area, area),
        Size(width),
        Size(height),
    ];
    tiled(width, height, (32, 8), Element::Float, arguments)
}
