//! The twelfth batch of application kernels.

use std::array;
use std::f32::consts::TAU;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, deviate, float_records, linear, records, tiled, unit, wide_records,
};

pub(super) const KERNELS: &[&str] = &[
    "ecg_match",
    "terrain_horizon",
    "rsa_recover",
    "embedding_bags",
    "longwave_fluxes",
    "flow_shop",
    "room_echoes",
    "dendrite_growth",
    "utf16_transcode",
    "distinct_visitors",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "ecg_match" => ecg_match(rng, size(1 << 19, 600)),
        "terrain_horizon" => terrain_horizon(rng, size(1024, 41), size(640, 19)),
        "rsa_recover" => rsa_recover(rng, size(49_152, 40)),
        "embedding_bags" => embedding_bags(rng, size(16, 3), size(65_536, 300), size(8192, 43)),
        "longwave_fluxes" => longwave_fluxes(rng, size(16_384, 26)),
        "flow_shop" => flow_shop(rng, size(1024, 5), size(50, 23)),
        "room_echoes" => room_echoes(rng, size(1024, 4), size(7, 5)),
        "dendrite_growth" => dendrite_growth(rng, size(4096, 110), size(4096, 75)),
        "utf16_transcode" => utf16_transcode(rng, size(32_768, 45)),
        "distinct_visitors" => distinct_visitors(rng, size(1 << 24, 30_000), size(2048, 6)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn ecg_match(rng: &mut Rng, windows: usize) -> Case {
    const LENGTH: usize = 96;
    // The P, Q, R, S and T waves: where each lies in a beat, its width and its height.
    const WAVES: [[f32; 3]; 5] =
        [[0.2, 0.03, 0.15], [0.36, 0.012, -0.15], [0.4, 0.015, 1.1], [0.44, 0.012, -0.25], [0.68, 0.05, 0.3]];
    let beat = |phase: f32| -> f32 {
        WAVES.iter().map(|[at, width, height]| height * (-0.5 * ((phase - at) / width).powi(2)).exp()).sum()
    };
    let (mut phase, mut rate) = (0.0, 1.0 / LENGTH as f32);
    let signal = (0..windows + LENGTH - 1).map(|i| {
        phase += rate;
        if phase >= 1.0 {
            (phase, rate) = (0.0, between(rng, 0.85, 1.2) / LENGTH as f32);
        }
        beat(phase) + 0.1 * (i as f32 / 70.0).sin() + 0.02 * deviate(rng)
    });
    let template: [f32; LENGTH] = array::from_fn(|i| beat(i as f32 / LENGTH as f32));
    let mean = template.iter().sum::<f32>() / LENGTH as f32;
    let template = unit(template.map(|x| x - mean)).map(|x| x * (LENGTH as f32).sqrt());
    let arguments =
        vec![float_records(signal, 1), float_records(template, 1), Output(windows, windows), Length(windows)];
    linear(windows, 256, Element::Float, arguments)
}

fn terrain_horizon(rng: &mut Rng, width: usize, height: usize) -> Case {
    const BEARINGS: usize = 16;
    // Ridges of many sizes, the smaller ones lower.
    let ridges: [[f32; 4]; 12] = array::from_fn(|octave| {
        let (length, (sin, cos)) = (90.0 * 0.7f32.powi(octave as i32), between(rng, 0.0, TAU).sin_cos());
        [cos / length, sin / length, between(rng, 0.0, TAU), 4.0 * length]
    });
    let heights = (0..width * height).map(|i| {
        let (x, y) = ((i % width) as f32, (i / width) as f32);
        1200.0 + ridges.iter().map(|[a, b, phase, size]| size * (a * x + b * y + phase).sin()).sum::<f32>()
    });
    let bearings = (0..BEARINGS).flat_map(|i| <[f32; 2]>::from((TAU * i as f32 / BEARINGS as f32).sin_cos()));
    let arguments = vec![
        float_records(heights, 1),
        float_records(bearings, 2),
        Output(width * height, width * height),
        Size(width),
        Size(height),
        Float(30.0),
        Float(100.0),
        Length(BEARINGS),
    ];
    tiled(width, height, (32, 8), Element::Float, arguments)
}

fn rsa_recover(rng: &mut Rng, count: usize) -> Case {
    const LIMBS: usize = 32;
    const KEYS: u32 = 64;
    let mut keys = Vec::new();
    for _ in 0..KEYS {
        let mut modulus: [u32; LIMBS] = array::from_fn(|_| rng.u32(..));
        modulus[0] |= 1;
        modulus[LIMBS - 1] |= 1 << 31;
        let mut power: [u32; LIMBS] = array::from_fn(|limb| u32::from(limb == 0));
        for _ in 0..64 * LIMBS {
            let mut carry = 0;
            for limb in &mut power {
                (*limb, carry) = ((*limb << 1) | carry, *limb >> 31);
            }
            if carry == 1 || power.iter().rev().ge(modulus.iter().rev()) {
                let mut borrow = 0;
                for (limb, &other) in power.iter_mut().zip(&modulus) {
                    let difference = i64::from(*limb) - i64::from(other) + borrow;
                    (*limb, borrow) = (difference as u32, difference >> 32);
                }
            }
        }
        // Each step of Newton's method doubles the bits that are right.
        let inverse = (0..5).fold(1u32, |x, _| x.wrapping_mul(2u32.wrapping_sub(x.wrapping_mul(modulus[0]))));
        keys.extend(modulus.into_iter().chain(power).chain([inverse.wrapping_neg()]));
    }
    // With its top bit clear, a signature is less than any modulus.
    let signatures = (0..count * LIMBS).map(|i| rng.u32(..) >> u32::from(i % LIMBS == LIMBS - 1));
    let arguments = vec![
        records(signatures.collect(), LIMBS),
        records((0..count).map(|_| rng.u32(..KEYS)).collect(), 1),
        records(keys, 2 * LIMBS + 1),
        Output(count * LIMBS, count),
        Length(count),
    ];
    linear(count, 128, Element::Integer, arguments)
}

fn embedding_bags(rng: &mut Rng, features: usize, typical_rows: usize, samples: usize) -> Case {
    let (mut rows, mut tables, mut offsets, mut lookups) = (Vec::new(), Vec::new(), vec![0], Vec::new());
    for feature in 0..features {
        let count = rng.usize(typical_rows / 4..2 * typical_rows);
        tables.extend([rows.len() as u32 / 34, count as u32, feature as u32 % 2]);
        for _ in 0..count {
            let range = between(rng, 0.05, 0.5);
            rows.extend((0..32).map(|_| rng.u32(..)));
            rows.extend([range / 127.5, -range].map(f32::to_bits));
        }
        let longest = 20 + 30 * (feature % 4);
        for _ in 0..samples {
            for _ in 0..rng.usize(..longest) {
                // A few items are far more popular than the rest.
                let item = (rng.f32().powi(3) * 1e6) as u32;
                lookups.extend([item.wrapping_mul(0x9e37_79b1), between(rng, 0.2, 1.0).to_bits()]);
            }
            offsets.push(lookups.len() as u32 / 2);
        }
    }
    let bags = features * samples;
    let arguments = vec![
        records(rows, 34),
        records(tables, 3),
        records(offsets, 1),
        records(lookups, 2),
        Output(128 * bags, 32 * bags),
        Size(samples),
        Length(features),
    ];
    let grid = (samples.div_ceil(8) as u32, features as u32);
    Case { grid, block: (32, 8), arguments, element: Element::Float }
}

fn longwave_fluxes(rng: &mut Rng, columns: usize) -> Case {
    const LAYERS: usize = 48;
    const BANDS: usize = 32;
    // From the window, where the air is clear, to the centres of strong lines.
    let strengths: [f32; BANDS] = array::from_fn(|band| 0.003 * 1.3f32.powi(band as i32));
    let (mut gas, mut air, mut surfaces) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..columns {
        let (ground, humidity) = (between(rng, 255.0, 305.0), between(rng, 0.3, 1.5));
        let cloud_top = rng.usize(16..LAYERS + 12);
        let cloud = cloud_top..cloud_top + rng.usize(2..14);
        for layer in 0..LAYERS {
            let pressure = (layer + 1) as f32 / LAYERS as f32;
            gas.extend(strengths.map(|strength| strength * humidity * pressure * between(rng, 0.8, 1.2)));
            let temperature = (ground * pressure.powf(0.19)).max(205.0) + deviate(rng);
            let depth = if cloud.contains(&layer) { between(rng, 0.05, 3.0) } else { 0.0 };
            air.extend([temperature, depth, between(rng, 0.4, 0.7), between(rng, 0.75, 0.92)]);
        }
        surfaces.extend([ground, between(rng, 0.9, 0.99)]);
    }
    let arguments = vec![
        float_records(gas, LAYERS * BANDS),
        float_records(air, 4 * LAYERS),
        float_records(surfaces, 2),
        float_records((0..BANDS).map(|band| (47.5 - band as f32) / 1024.0), 1),
        Output(2 * (LAYERS + 1) * columns, columns),
        Length(columns),
    ];
    Case { grid: (columns.div_ceil(4) as u32, 1), block: (32, 4), arguments, element: Element::Float }
}

fn flow_shop(rng: &mut Rng, population: usize, jobs: usize) -> Case {
    const MACHINES: usize = 15;
    let times = records((0..jobs * MACHINES).map(|_| rng.u32(1..100)).collect(), MACHINES);
    let mut orders: Vec<u8> = (0..population).flat_map(|_| 0..jobs as u8).collect();
    for order in orders.chunks_mut(jobs) {
        rng.shuffle(order);
    }
    let arguments = vec![times, bytes(orders), Output(3 * population, population), Length(jobs)];
    linear(256 * population, 256, Element::Integer, arguments)
}

fn room_echoes(rng: &mut Rng, rooms: usize, order: usize) -> Case {
    const SAMPLES: usize = 2048;
    let axes = (0..3 * rooms).flat_map(|i| {
        let length = if i % 3 == 2 { between(rng, 2.4, 4.0) } else { between(rng, 3.0, 8.0) };
        let (source, microphone) = (length * between(rng, 0.1, 0.45), length * between(rng, 0.55, 0.9));
        [length, source, microphone, between(rng, 0.75, 0.97).ln(), between(rng, 0.75, 0.97).ln()]
    });
    let arguments = vec![
        float_records(axes, 15),
        Output(rooms * SAMPLES, rooms * SAMPLES),
        Size(order),
        Float(16_000.0 / 343.0),
    ];
    linear(256 * rooms, 256, Element::Float, arguments)
}

fn dendrite_growth(rng: &mut Rng, width: usize, height: usize) -> Case {
    const PLOT: usize = 64;
    // Each square plot has a warm crystal with four arms.
    let plots = width.div_ceil(PLOT);
    let radii: Vec<f32> = (0..plots * height.div_ceil(PLOT)).map(|_| between(rng, 8.0, 22.0)).collect();
    let mut sites = Vec::with_capacity(2 * width * height);
    for row in 0..height {
        for column in 0..width {
            let [x, y] = [column, row].map(|place| (place % PLOT) as f32 - 31.5);
            let squared = x * x + y * y;
            let arms = 1.25 - 2.0 * (x * y / squared).powi(2);
            let depth = 0.6 * (radii[row / PLOT * plots + column / PLOT] * arms - squared.sqrt());
            let phase = 0.5 + 0.5 * depth / (1.0 + depth * depth).sqrt();
            let temperature = 0.45 + 0.45 * depth / (4.0 + depth.abs()) + between(rng, 0.0, 0.01);
            sites.extend([phase, temperature].map(f32::to_bits));
        }
    }
    let arguments = vec![
        records(sites, 2),
        Output(2 * width * height, width * height),
        Size(width),
        Size(height),
        Float(0.05),
        Float(4.0),
    ];
    tiled(width, height, (32, 8), Element::Float, arguments)
}

fn utf16_transcode(rng: &mut Rng, count: usize) -> Case {
    // Each script's letters, and their share in hundredths: English, French, Russian, Chinese, and chat with emoji.
    let scripts = [('a'..='z', 100), ('à'..='ü', 6), ('а'..='я', 82), ('一'..='龥', 92), ('😀'..='🙏', 4)];
    let (mut text, mut documents, mut units) = (Vec::new(), Vec::new(), 0usize);
    for _ in 0..count {
        let (letters, share) = &scripts[rng.usize(..7).saturating_sub(2)];
        let (start, destination, length) = (text.len(), units, rng.usize(200..3000));
        while text.len() - start < length {
            let character =
                if rng.u8(..100) < *share { rng.char(letters.clone()) } else { rng.char(' '..='z') };
            let mut buffer = [0; 4];
            let encoded = character.encode_utf8(&mut buffer).as_bytes();
            // Now and then a character is cut short.
            let is_cut = encoded.len() > 1 && rng.u16(..1000) == 0;
            text.extend(encoded[..encoded.len() - usize::from(is_cut)].iter().copied());
            units += if is_cut { 1 } else { character.len_utf16() };
        }
        documents.extend([start, text.len() - start, destination].map(|n| n as u32));
    }
    let arguments = vec![bytes(text), records(documents, 3), Output(units.div_ceil(2), units), Length(count)];
    linear(32 * count, 256, Element::Integer, arguments)
}

fn distinct_visitors(rng: &mut Rng, events: usize, blocks: usize) -> Case {
    const SITES: usize = 256;
    const DAY: u32 = 86_400;
    // A day's log, nearly in order. A few sites have most of the traffic, and visitors come back.
    let log = (0..events).flat_map(|i| {
        let site = (rng.f32().powi(2) * SITES as f32) as u64;
        let visitor = (site << 40) | rng.u64(..events as u64 / 256);
        let time = i as u64 * u64::from(DAY) / events as u64 + rng.u64(..60);
        let kind = [0, 0, 0, 0, 0, 1, 1, 2][rng.usize(..8)];
        let is_robot = rng.u8(..8) == 0;
        [visitor, time | (site << 32) | (kind << 48) | (u64::from(is_robot) << 56)]
    });
    let arguments = vec![
        wide_records(log, 2),
        Output(SITES * (2 + 4096), SITES),
        Word(DAY / 12),
        Word(DAY - DAY / 12),
        Length(events),
    ];
    linear(256 * blocks, 256, Element::Counter, arguments)
}
