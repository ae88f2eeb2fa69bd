//! The thirty-second batch of application kernels.

use std::array;
use std::collections::HashSet;
use std::f32::consts::TAU;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, deviate, float_records, floats, linear, records, unit, wide_records,
};

pub(super) const KERNELS: &[&str] = &[
    "lambert_transfers",
    "mersenne_factors",
    "slater_condon",
    "unifrac_pairs",
    "soft_nms",
    "protobuf_spans",
    "mixed_logit",
    "hazard_curves",
    "polar_decode",
    "restir_reuse",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "lambert_transfers" => lambert_transfers(size(2000, 30), size(1500, 25)),
        "mersenne_factors" => mersenne_factors(size(600_000, 300)),
        "slater_condon" => slater_condon(rng, size(12_000, 150)),
        "unifrac_pairs" => unifrac_pairs(rng, size(1500, 45), size(400, 35)),
        "soft_nms" => soft_nms(rng, size(4000, 4)),
        "protobuf_spans" => protobuf_spans(rng, size(1_500_000, 1500)),
        "mixed_logit" => mixed_logit(rng, size(10_000, 10), size(500, 50)),
        "hazard_curves" => hazard_curves(rng, size(400, 13), size(600, 60)),
        "polar_decode" => polar_decode(rng, size(12_000, 6)),
        "restir_reuse" => restir_reuse(rng, size(2560, 64), size(1440, 36)),
        _ => unreachable!(),
    }
}

/// From Earth to Mars, in km and seconds, on circular orbits.
fn lambert_transfers(width: usize, height: usize) -> Case {
    const MU: f32 = 1.327_124_4e11;
    let states = |count: usize, first_day: f64, days: f64, radius: f64, phase: f64, tilt: f64| {
        let speed = (f64::from(MU) / radius).sqrt();
        let state = |i: usize| {
            let time = 86_400.0 * (first_day + days * i as f64 / count as f64);
            let (sin, cos) = (phase + time * speed / radius).sin_cos();
            let tilted = |x: f64, y: f64| [x, y * tilt.cos(), y * tilt.sin()];
            let (position, velocity) =
                (tilted(radius * cos, radius * sin), tilted(-speed * sin, speed * cos));
            [time].into_iter().chain(position).chain(velocity)
        };
        wide_records((0..count).flat_map(state).map(f64::to_bits), 7)
    };
    let arguments = vec![
        states(width, 0.0, 200.0, 1.496e8, 0.3, 0.0),
        Length(width),
        states(height, 181.0, 420.0, 2.279e8, 1.85, 0.0323),
        Length(height),
        Output(2 * width * height, width * height),
        Float(MU),
    ];
    linear(width * height, 128, Element::Float, arguments)
}

/// A stretch of one class that holds a factor, sieved by the primes from 13 to 2,000.
fn mersenne_factors(words: usize) -> Case {
    const EXPONENT: u64 = 50_804_297;
    const FACTOR_K: u64 = 1_777_608_657_747;
    let first = FACTOR_K - 4620 * 20 * words as u64;
    let mut sieve = vec![u32::MAX; words];
    for prime in (13..2000u64).filter(|n| (2..*n).all(|d| n % d != 0)) {
        let divides = |bit: &u64| (2 * EXPONENT * ((first + 4620 * bit) % prime) + 1).is_multiple_of(prime);
        let start = (0..prime).find(divides).expect("the prime does not divide the step");
        for bit in (start as usize..32 * words).step_by(prime as usize) {
            sieve[bit / 32] &= !(1 << (bit % 32));
        }
    }
    let arguments = vec![
        records(sieve, 1),
        Length(words),
        Output(3, 1),
        Word(EXPONENT as u32),
        Word(first as u32),
        Word((first >> 32) as u32),
    ];
    linear(words, 256, Element::Counter, arguments)
}

/// Up to quadruple excitations of 14 electrons in 40 orbitals, mostly near the highest occupied one.
fn slater_condon(rng: &mut Rng, count: usize) -> Case {
    const ORBITALS: usize = 40;
    const ELECTRONS: usize = 7;
    let mut chosen = HashSet::new();
    while chosen.len() < count {
        let mut strings = [(1u64 << ELECTRONS) - 1; 2];
        for _ in 0..rng.usize(..=4) {
            let hole = ELECTRONS - 1 - (rng.f32().powi(2) * ELECTRONS as f32) as usize;
            let particle = ELECTRONS + (rng.f32().powi(4) * (ORBITALS - ELECTRONS) as f32) as usize;
            let string = &mut strings[rng.usize(..2)];
            if (*string >> hole) & 1 == 1 && (*string >> particle) & 1 == 0 {
                *string ^= 1 << hole | 1 << particle;
            }
        }
        chosen.insert(strings);
    }
    let mut determinants = Vec::from_iter(chosen);
    determinants.sort_unstable();
    let pairs = ORBITALS * (ORBITALS + 1) / 2;
    let arguments = vec![
        wide_records(determinants.into_iter().flatten(), 2),
        Length(count),
        floats(rng, count, -0.02, 0.02),
        floats(rng, count, 0.0, 3.0),
        floats(rng, pairs, -0.2, 0.2),
        floats(rng, pairs * (pairs + 1) / 2, -0.05, 0.05),
        Output(count, count),
    ];
    linear(32 * count, 256, Element::Float, arguments)
}

/// Sparse abundances at the tips of a random tree, summed towards its root.
fn unifrac_pairs(rng: &mut Rng, samples: usize, tips: usize) -> Case {
    let mut rows: Vec<Vec<f32>> = Vec::new();
    for _ in 0..tips {
        let prevalence = between(rng, 0.2, 0.9).powi(2);
        let abundance = |_| if rng.f32() < prevalence { (1.5 * deviate(rng)).exp() } else { 0.0 };
        rows.push((0..samples).map(abundance).collect());
    }
    let totals = Vec::from_iter((0..samples).map(|i| rows.iter().map(|row| row[i]).sum::<f32>().max(1e-6)));
    let mut roots = Vec::from_iter(0..tips);
    while roots.len() > 2 {
        let [a, b] = array::from_fn(|_| roots.swap_remove(rng.usize(..roots.len())));
        roots.push(rows.len());
        rows.push(rows[a].iter().zip(&rows[b]).map(|(a, b)| a + b).collect());
    }
    let shares = rows.iter().flat_map(|row| row.iter().zip(&totals).map(|(count, total)| count / total));
    let arguments = vec![
        float_records(shares, 1),
        floats(rng, rows.len(), 0.005, 0.2),
        Length(rows.len()),
        Output(samples * samples, samples * samples),
        Size(samples),
    ];
    let tiles = samples.div_ceil(32) as u32;
    Case { grid: (tiles, tiles), block: (16, 16), arguments, element: Element::Float }
}

/// Boxes that cluster around a few objects.
fn soft_nms(rng: &mut Rng, lists: usize) -> Case {
    let (mut boxes, mut scores, mut starts) = (Vec::new(), Vec::new(), vec![0]);
    for _ in 0..lists {
        let ranges = [(0.0, 1100.0), (0.0, 600.0), (30.0, 200.0), (30.0, 200.0), (0.3, 1.0)];
        let objects =
            Vec::from_iter((0..rng.usize(3..30)).map(|_| ranges.map(|(low, high)| between(rng, low, high))));
        for _ in 0..rng.usize(200..=512) {
            let [x, y, width, height, confidence] = objects[rng.usize(..objects.len())];
            let edges = [(x, width), (y, height), (x + width, width), (y + height, height)];
            boxes.extend(edges.map(|(edge, size)| edge + 0.1 * size * deviate(rng)));
            scores.push(confidence * rng.f32());
        }
        starts.push(scores.len() as u32);
    }
    let count = scores.len();
    let arguments = vec![
        float_records(boxes, 4),
        float_records(scores, 1),
        records(starts, 1),
        Output(count, count),
        Float(0.5),
        Float(0.05),
        Size(100),
    ];
    linear(128 * lists, 128, Element::Float, arguments)
}

/// Spans with identifiers, a name, attributes and flags to skip. One in a hundred is cut short.
fn protobuf_spans(rng: &mut Rng, messages: usize) -> Case {
    fn filler(rng: &mut Rng, data: &mut Vec<u8>, field: u8, length: u8) {
        data.extend([field << 3 | 2, length]);
        data.extend((0..length).map(|_| rng.u8(b'a'..=b'z')));
    }
    let (mut data, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..messages {
        filler(rng, &mut data, 1, 16);
        filler(rng, &mut data, 2, 8);
        let service = (32.0 * rng.f32().powi(2)) as u8;
        if service > 0 {
            data.extend([3 << 3, service]);
        }
        let name = rng.u8(6..24);
        filler(rng, &mut data, 5, name);
        let start = 1_700_000_000_000_000_000 + rng.u64(..60_000_000_000);
        let duration = (13.0 + 0.15 * f32::from(service) + 1.5 * deviate(rng)).exp() as u64;
        for (field, time) in [(7, start), (8, start + duration)] {
            data.push(field << 3 | 1);
            data.extend(time.to_le_bytes());
        }
        for _ in 0..rng.usize(..4) {
            let attribute = rng.u8(8..32);
            filler(rng, &mut data, 9, attribute);
        }
        match rng.usize(..20) {
            0 => {
                data.extend([15 << 3 | 2, 16]);
                filler(rng, &mut data, 2, 12);
                data.extend([3 << 3, 2]);
            }
            1..10 => data.extend([15 << 3 | 2, 2, 3 << 3, 1]),
            _ => {}
        }
        // Field 16 has a tag of two bytes.
        data.extend([0x85, 1, 1, 1, 0, 0]);
        if rng.usize(..100) == 0 {
            data.truncate(data.len() - rng.usize(1..40));
        }
        starts.push(data.len() as u32);
    }
    let counters = 32 * 33 + 1;
    let arguments = vec![bytes(data), records(starts, 1), Length(messages), Output(counters, counters)];
    linear(messages.div_ceil(4), 256, Element::Counter, arguments)
}

fn mixed_logit(rng: &mut Rng, people: usize, draws: usize) -> Case {
    let (mut situations, mut starts) = (Vec::new(), vec![0]);
    for person in 0..people {
        let count = rng.u32(6..=14);
        for _ in 0..count {
            situations.extend((0..20).map(|_| between(rng, 0.0, 2.0).to_bits()));
            let chosen = rng.u32(..4);
            situations.extend([rng.u32(..16) | rng.u32(..16) | 1 << chosen, chosen]);
        }
        starts.push(starts[person] + count);
    }
    let arguments = vec![
        records(situations, 22),
        records(starts, 1),
        float_records([-0.4, 0.5, -0.7, 0.4, -0.5, 0.3, -0.3, 0.4, 0.4, 0.6], 2),
        float_records((0..5 * people * draws).map(|_| deviate(rng)), 5),
        Output(11 * people, people),
        Length(people),
        Size(draws),
    ];
    linear(32 * people, 128, Element::Float, arguments)
}

/// A square grid of sites, 600 km wide, among ruptures whose rates follow Gutenberg and Richter's law.
fn hazard_curves(rng: &mut Rng, side: usize, ruptures: usize) -> Case {
    let (count, spacing) = (side * side, 600.0 / side as f32);
    let site = |i| [(i % side) as f32 * spacing, (i / side) as f32 * spacing, between(rng, 5.0, 7.0).exp()];
    let sites = float_records((0..count).flat_map(site), 3);
    let mut words = Vec::new();
    for _ in 0..ruptures {
        let [x, y] = array::from_fn(|_| between(rng, -50.0, 650.0));
        let ((sin, cos), magnitude) = (between(rng, 0.0, TAU).sin_cos(), between(rng, 5.0, 7.8));
        let (length, rate) = (10f32.powf(0.59 * magnitude - 2.44), 10f32.powf(2.5 - magnitude));
        words.extend([x, y, cos, sin, length, magnitude, rate].map(f32::to_bits));
        words.push(rng.u32(..3));
    }
    let arguments = vec![
        sites,
        Length(count),
        records(words, 8),
        Length(ruptures),
        Output(8 * count, count),
        Float(50.0),
    ];
    linear(count, 128, Element::Float, arguments)
}

/// The steps that decode the node of these bits, each as its operation, level and offset.
fn polar_schedule(free: &[bool], offset: usize, steps: &mut Vec<u32>) {
    let step = |operation: u32| operation | free.len().ilog2() << 8 | (offset as u32) << 16;
    match free.iter().filter(|&&is_free| is_free).count() {
        0 => steps.push(step(3)),
        count if count == free.len() => steps.push(step(4)),
        1 if free[free.len() - 1] => steps.push(step(5)),
        count if count == free.len() - 1 && !free[0] => steps.push(step(6)),
        _ => {
            let (left, right) = free.split_at(free.len() / 2);
            steps.push(step(0));
            polar_schedule(left, offset, steps);
            steps.push(step(1));
            polar_schedule(right, offset + left.len(), steps);
            steps.push(step(2));
        }
    }
}

/// A code of rate one half, chosen by polarisation weights, over a Gaussian channel.
fn polar_decode(rng: &mut Rng, frames: usize) -> Case {
    const LENGTH: usize = 1024;
    let weight =
        |i: usize| (0..10).map(|bit| ((i >> bit) & 1) as f32 * (bit as f32 / 4.0).exp2()).sum::<f32>();
    let mut order = Vec::from_iter(0..LENGTH);
    order.sort_by(|&a, &b| weight(a).total_cmp(&weight(b)));
    let free: [bool; LENGTH] = array::from_fn(|i| order[LENGTH / 2..].contains(&i));
    let mut schedule = Vec::new();
    polar_schedule(&free, 0, &mut schedule);

    let mut received = Vec::new();
    for _ in 0..frames {
        let mut bits = free.map(|is_free| is_free && rng.bool());
        for half in (0..10).map(|level| 1 << level) {
            (0..LENGTH).filter(|i| i & half == 0).for_each(|i| bits[i] ^= bits[i + half]);
        }
        let ratio = |bit| 6.0 * (if bit { -1.0 } else { 1.0 } + 0.72 * deviate(rng));
        received.extend(bits.map(ratio).map(|ratio| ratio.round().clamp(-15.0, 15.0) as i8 as u8));
    }
    let steps = schedule.len();
    let arguments = vec![
        bytes(received).of_length(frames),
        Length(frames),
        records(schedule, 1),
        Length(steps),
        Output(32 * frames, 32 * frames),
    ];
    linear(32 * frames, 128, Element::Integer, arguments)
}

/// A row of rippled walls at different depths, under a strip of sky.
fn restir_reuse(rng: &mut Rng, width: usize, height: usize) -> Case {
    const LIGHTS: u32 = 1000;
    let (mut surfaces, mut reservoirs) = (Vec::new(), Vec::new());
    for i in 0..width * height {
        let (u, v) = ((i % width) as f32 / width as f32 - 0.5, (i / width) as f32 / height as f32 - 0.5);
        let wall = 9.0 + 3.0 * (2.0 * (5.0 * u).floor()).sin() + 0.2 * (20.0 * v).sin();
        let depth = if v < -0.4 { 0.0 } else { wall };
        let [x, y, z] = unit([0.1 * deviate(rng), 0.4 * (20.0 * v).cos(), -1.0]);
        surfaces.extend([1.6 * u * depth, 0.9 * v * depth, depth, depth, x, y, z, between(rng, 0.3, 0.8)]);
        reservoirs.extend([rng.u32(..LIGHTS) | rng.u32(8..=160) << 16, between(rng, 50.0, 900.0).to_bits()]);
    }
    let light = |_| {
        let ranges = [(-8.0, 8.0), (-5.0, 5.0), (1.0, 9.0), (10.0, 25.0), (0.2, 2.0), (0.2, 2.0), (0.2, 2.0)];
        let [x, y, z, range, red, green, blue] = ranges.map(|(low, high)| between(rng, low, high));
        [x, y, z, range, red, green, blue, 0.2126 * red + 0.7152 * green + 0.0722 * blue]
    };
    let arguments = vec![
        float_records(surfaces, 8),
        records(reservoirs, 2),
        float_records((0..LIGHTS).flat_map(light), 8),
        Output(4 * width * height, width * height),
        Size(width),
        Size(height),
        Word(77),
    ];
    linear(width * height, 256, Element::Float, arguments)
}
