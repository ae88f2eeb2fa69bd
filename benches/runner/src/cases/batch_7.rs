//! The seventh batch of application kernels.

use std::array;
use std::f32::consts::TAU;
use std::f64::consts::PI;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{Case, Element, between, bytes, float_records, floats, linear, records, unit, words};

pub(super) const KERNELS: &[&str] = &[
    "prime_gaps",
    "qubit_gates",
    "coulomb_matrix",
    "feeder_flow",
    "ranked_search",
    "glyph_raster",
    "ring_traffic",
    "flame_rates",
    "wind_wakes",
    "walk_sat",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "prime_gaps" => prime_gaps(rng, size(1 << 16, 70)),
        "qubit_gates" => qubit_gates(rng, size(23, 13), size(40, 16)),
        "coulomb_matrix" => coulomb_matrix(rng, size(4, 2), size(3072, 70)),
        "feeder_flow" => feeder_flow(rng, size(2 * 365 * 96, 150)),
        "ranked_search" => ranked_search(rng, size(256, 5), size(64, 2), size(512, 40)),
        "glyph_raster" => glyph_raster(rng, size(6144, 5)),
        "ring_traffic" => ring_traffic(rng, size(1056, 2), size(20, 6)),
        "flame_rates" => flame_rates(rng, size(1 << 18, 150)),
        "wind_wakes" => wind_wakes(rng, size(112, 2), size(72, 5)),
        "walk_sat" => walk_sat(rng, size(8448, 6), size(64, 40)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn split(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

fn double_words(values: impl IntoIterator<Item = f64>) -> Vec<u32> {
    values.into_iter().map(f64::to_bits).flat_map(split).collect()
}

fn uniform(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

/// `N` different numbers below `limit`.
fn distinct<const N: usize>(rng: &mut Rng, limit: u32) -> [u32; N] {
    loop {
        let picks: [u32; N] = array::from_fn(|_| rng.u32(..limit));
        if (1..N).all(|i| !picks[..i].contains(&picks[i])) {
            return picks;
        }
    }
}

fn prime_gaps(rng: &mut Rng, n: usize) -> Case {
    const DIVISORS: usize = 32;
    let starts = (0..n).flat_map(|_| split(rng.u64(1 << 61..1 << 62))).collect();
    let primes = (3u64..).filter(|&p| (2..p).all(|factor| p % factor != 0)).take(DIVISORS);
    let inverse = |p: u64| (0..5).fold(p, |x, _| x.wrapping_mul(2u64.wrapping_sub(p.wrapping_mul(x))));
    let divisors = primes.flat_map(|p| [inverse(p), u64::MAX / p]).flat_map(split).collect();
    let arguments = vec![records(starts, 2), records(divisors, 4), Output(n, n), Length(n), Length(DIVISORS)];
    linear(n, 128, Element::Integer, arguments)
}

fn qubit_gates(rng: &mut Rng, qubits: usize, count: usize) -> Case {
    let n = 1usize << qubits;
    let largest = (1.5 / n as f32).sqrt();
    let state = floats(rng, 2 * n, -largest, largest).of_length(n);
    let mut gates = Vec::new();
    for i in 0..count {
        let kind = [0, 0, 1, 0, 2, 0, 1, 3][i % 8];
        let [a, b, c, d] = unit(array::from_fn(|_| between(rng, -1.0, 1.0)));
        let mut matrix = [a, b, c, d, -c, d, a, -b];
        if kind == 2 {
            matrix[..2].copy_from_slice(&unit([a, b]));
        }
        gates.extend([kind, 0]);
        gates.extend(distinct::<2>(rng, 11));
        gates.extend(matrix.map(f32::to_bits));
    }
    let arguments = vec![state, records(gates, 12), Output(2 * n, n), Word(qubits as u32 / 2), Length(count)];
    linear(n / 8, 256, Element::Float, arguments)
}

/// The Boys function, by its series.
fn boys(order: u32, t: f64) -> f64 {
    let mut term = 1.0 / f64::from(2 * order + 1);
    let mut sum = 0.0;
    for k in 1..200 {
        sum += term;
        term *= 2.0 * t / f64::from(2 * (order + k) + 1);
    }
    sum * (-t).exp()
}

/// The `n` strongest shell pairs of a cube of hydrogen atoms in the 3-21G basis.
fn coulomb_matrix(rng: &mut Rng, side: usize, n: usize) -> Case {
    const SHELLS: [&[(f64, f64)]; 2] = [&[(5.4472, 0.1563), (0.8245, 0.9047)], &[(0.1832, 1.0)]];
    let mut shells = Vec::new();
    for atom in 0..side.pow(3) {
        let cell = [atom % side, atom / side % side, atom / side / side];
        let centre = cell.map(|x| 3.0 * x as f64 + uniform(rng, -0.6, 0.6));
        shells.extend(SHELLS.map(|primitives| (centre, primitives)));
    }
    let mut all = Vec::new();
    for (i, (here, left)) in shells.iter().enumerate() {
        for (there, right) in &shells[..=i] {
            let square: f64 = here.iter().zip(there).map(|(a, b)| (a - b).powi(2)).sum();
            let product = |(a, first): (f64, f64), (b, second): (f64, f64)| {
                let [x, y, z] = array::from_fn(|axis| (a * here[axis] + b * there[axis]) / (a + b));
                let weight = first * second * (4.0 * a * b / (PI * PI)).powf(0.75);
                let overlap = (-a * b / (a + b) * square).exp();
                [x, y, z, a + b, (2.0 * PI.powf(2.5)).sqrt() * weight * overlap / (a + b)]
            };
            let products: Vec<_> =
                left.iter().flat_map(|&a| right.iter().map(move |&b| product(a, b))).collect();
            let bound: f64 = products.iter().map(|p| p[4] / (2.0 * p[3]).powf(0.25)).sum();
            all.push((bound, uniform(rng, 0.1, 0.5) * (-0.3 * square.sqrt()).exp(), products));
        }
    }
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut pairs, mut products) = (Vec::new(), Vec::new());
    for (bound, density, own) in &all[..n] {
        pairs.extend([products.len() as u32, (products.len() + own.len()) as u32]);
        pairs.extend(double_words([*bound, *density]));
        products.extend_from_slice(own);
    }
    let table = (0..=256).flat_map(|i| (0..8).map(move |order| boys(order, f64::from(i) / 8.0)));
    let arguments = vec![
        records(pairs, 6),
        records(double_words(products.into_iter().flatten()), 10),
        records(double_words(table), 16),
        Output(4 * n, n),
        Float(1e-5),
        Length(n),
    ];
    linear(32 * n, 128, Element::Float, arguments)
}

/// A feeder with homes, shops, works and solar panels, in steps of a quarter of an hour.
fn feeder_flow(rng: &mut Rng, steps: usize) -> Case {
    const BUSES: u32 = 69;
    let mut buses = Vec::new();
    for i in 0..BUSES {
        let parent = if i < 2 || rng.f32() < 0.85 { i.saturating_sub(1) } else { rng.u32(1..i) };
        let (resistance, power, load) = (between(rng, 0.002, 0.008), between(rng, 0.01, 0.05), rng.u32(..4));
        buses.extend([resistance, 0.7 * resistance, power, 0.4 * power].map(f32::to_bits));
        let profile = if load == 3 { 3 } else { rng.u32(..3) };
        buses.extend([parent, profile, load, between(rng, 1.0, 2.0).to_bits()]);
    }
    let mut profiles = Vec::new();
    for (base, peak) in [(0.55, 19.0), (0.5, 14.0), (0.7, 11.0), (0.0, 12.0)] {
        for step in 0..steps {
            let swing = (TAU * ((step % 96) as f32 / 4.0 - peak) / 24.0).cos();
            let level = if base > 0.0 { base + 0.3 * swing } else { swing.max(0.0) };
            profiles.push(level * between(rng, 0.8, 1.2));
        }
    }
    let arguments = vec![
        records(buses, 8),
        float_records(profiles, 1),
        floats(rng, steps, 1.0, 1.05),
        Output(4 * steps, steps),
        Length(BUSES as usize),
        Length(steps),
    ];
    linear(steps, 128, Element::Float, arguments)
}

fn ranked_search(rng: &mut Rng, queries: usize, shards: usize, terms: usize) -> Case {
    let (mut lists, mut frames, mut packed) = (vec![0], Vec::new(), Vec::new());
    for list in 0..terms * shards {
        let density = 5.0 / (10 + list / shards) as f32;
        let documents: Vec<u32> = (0..4096).filter(|_| rng.f32() < density).collect();
        for run in documents.chunks(32) {
            let gaps: Vec<u32> = (0..run.len()).map(|i| run[i] - run[i.saturating_sub(1)]).collect();
            let width = 38 - gaps.iter().fold(0, |all, gap| all | gap).leading_zeros() as usize;
            let start = packed.len();
            frames.extend([start as u32, run[0] | ((width as u32) << 16)]);
            packed.resize(start + width + 1, 0);
            for (i, gap) in gaps.iter().enumerate() {
                let posting = (gap << 6) | rng.u32(1..64).min(rng.u32(1..64));
                let [low, high] = split(u64::from(posting) << (i * width % 32));
                packed[start + i * width / 32] |= low;
                packed[start + i * width / 32 + 1] |= high;
            }
            packed.pop();
        }
        lists.push(frames.len() as u32 / 2);
    }
    packed.push(0);
    let (mut starts, mut clauses) = (vec![0], Vec::new());
    for _ in 0..queries {
        for i in 0..rng.usize(3..12) {
            let term = (terms as f32).powf(rng.f32()) as u32 - 1;
            let occurrence = if i < 2 { rng.u32(..2) } else { 2 * u32::from(rng.f32() < 0.1) };
            clauses.extend([term, 16 * (term + 2).ilog2(), occurrence]);
        }
        starts.push(clauses.len() as u32 / 3);
    }
    let hits = 8 * queries * shards;
    let arguments = vec![
        records(starts, 1),
        records(clauses, 3),
        records(lists, 1),
        records(frames, 2),
        records(packed, 1),
        Output(hits, hits),
        Size(shards),
    ];
    Case { grid: (shards as u32, queries as u32), block: (256, 1), arguments, element: Element::Integer }
}

/// Each outline is a ragged ring: an outer contour, and an inner one that runs the other way.
fn glyph_raster(rng: &mut Rng, n: usize) -> Case {
    let (mut glyphs, mut segments) = (Vec::new(), Vec::new());
    for _ in 0..n {
        glyphs.push(segments.len() as u32 / 5);
        for (count, radius, turn) in [(rng.usize(10..28), 1000.0, TAU), (rng.usize(4..12), 400.0, -TAU)] {
            let point = |rng: &mut Rng, place: f32| {
                let (sin, cos) = (turn * place / count as f32).sin_cos();
                let reach = radius * between(rng, 0.7, 1.0);
                let [x, y] = [cos, sin].map(|along| u32::from((reach * along) as i16 as u16));
                x | (y << 16)
            };
            let corners: Vec<u32> = (0..count).map(|i| point(rng, i as f32)).collect();
            for i in 0..count {
                let degree = rng.usize(1..=3);
                let mut points: [u32; 4] =
                    array::from_fn(|k| point(rng, i as f32 + k as f32 / degree as f32));
                (points[0], points[degree]) = (corners[i], corners[(i + 1) % count]);
                segments.push(degree as u32 - 1);
                segments.extend(points);
            }
        }
        glyphs.push(segments.len() as u32 / 5);
        glyphs.extend([between(rng, 0.011, 0.015), rng.f32(), rng.f32()].map(f32::to_bits));
    }
    let arguments = vec![records(glyphs, 5), records(segments, 5), Output(1024 * n, 256 * n)];
    linear(256 * n, 256, Element::Float, arguments)
}

fn ring_traffic(rng: &mut Rng, roads: usize, steps: usize) -> Case {
    let mut cells = Vec::new();
    for _ in 0..roads {
        let density = between(rng, 0.06, 0.35);
        cells.extend((0..2048).map(|x| {
            let lorry = if x < 1024 && rng.f32() < 0.2 { 0x40 } else { 0 };
            if rng.f32() < density { 0x80 | lorry | rng.u8(..4) } else { 0 }
        }));
    }
    let arguments =
        vec![bytes(cells).of_length(roads), Output(3 * roads, 3 * roads), Word(steps as u32), Word(1 << 30)];
    linear(256 * roads, 256, Element::Counter, arguments)
}

/// A made-up mechanism of the size of a reduced one for methane, across wrinkled flame fronts.
fn flame_rates(rng: &mut Rng, cells: usize) -> Case {
    const SPECIES: usize = 21;
    const REACTIONS: usize = 84;
    let mut species = Vec::new();
    for _ in 0..SPECIES {
        let (heat, enthalpy, entropy) =
            (uniform(rng, 2.5, 4.0), uniform(rng, -3e3, 3e3), uniform(rng, 0.0, 4.0));
        for slope in [uniform(rng, 1e-3, 3e-3), uniform(rng, 5e-4, 2e-3)] {
            species.extend([heat, slope, -3e-4 * slope, 5e-8 * slope, -3e-12 * slope, enthalpy, entropy]);
        }
    }
    let (mut reactions, mut efficiencies) = (Vec::new(), Vec::new());
    for _ in 0..REACTIONS {
        let pressure = if rng.f32() < 0.8 { 0 } else { rng.u32(1..3) };
        let [a, b, c, d] = distinct(rng, SPECIES as u32).map(|k| k as u8);
        let products = if pressure == 0 { [2, c, d, 0] } else { [1, c, 0, 0] };
        reactions.extend([[2, a, b, 0], products].map(u32::from_le_bytes));
        let rate = [uniform(rng, 22.0, 28.0), uniform(rng, -0.5, 0.8), uniform(rng, 0.0, 9e3)];
        reactions.extend(double_words(rate));
        reactions.extend([pressure, (efficiencies.len() / SPECIES) as u32]);
        reactions.extend(double_words([rate[0] + uniform(rng, 16.0, 20.0), rate[1] - 1.0, 0.8 * rate[2]]));
        let decays = [uniform(rng, 70.0, 300.0), uniform(rng, 1e3, 3e3)].map(f64::recip);
        reactions.extend(double_words([uniform(rng, 0.4, 0.8), decays[0], decays[1]]));
        if pressure != 0 {
            efficiencies.extend((0..SPECIES).map(|_| if rng.bool() { 1.0 } else { uniform(rng, 0.7, 6.0) }));
        }
    }
    let burnt = |cell: usize| 0.5 + 0.5 * (3.0 * (cell as f32 / 20.0).sin()).tanh();
    let temperatures: Vec<f32> = (0..cells).map(|i| 1500.0 * burnt(i) + between(rng, 600.0, 650.0)).collect();
    let mut mixtures = Vec::new();
    for k in 0..SPECIES {
        let fraction = 0.3 * 0.7f32.powi(k as i32);
        mixtures.extend(temperatures.iter().map(|t| fraction * between(rng, 0.8, 1.2) / (82.057 * t)));
    }
    let arguments = vec![
        records(double_words(species), 28),
        records(reactions, 22),
        records(double_words(efficiencies), 2),
        float_records(temperatures, 1),
        float_records(mixtures, 1),
        Output(SPECIES * cells, SPECIES * cells),
        Length(SPECIES),
        Length(REACTIONS),
        Length(cells),
    ];
    linear(cells, 128, Element::Float, arguments)
}

fn wind_wakes(rng: &mut Rng, layouts: usize, sectors: usize) -> Case {
    const POINTS: usize = 26;
    let sites: Vec<f32> = (0..32 * layouts)
        .flat_map(|i| [5.0 * (i % 8) as f32 - 17.5, 7.0 * (i / 8 % 4) as f32 - 10.5])
        .map(|x| x + between(rng, -1.2, 1.2))
        .collect();
    let mut rose = Vec::new();
    for sector in 0..sectors {
        let bearing = TAU * sector as f32 / sectors as f32;
        let scale = 9.5 + 1.5 * bearing.cos();
        rose.extend([bearing, between(rng, 0.05, 0.1)]);
        for speed in [5.0f32, 7.5, 10.0, 12.5, 15.0, 17.5] {
            let weibull = 2.0 * speed / (scale * scale) * (-(speed / scale).powi(2)).exp();
            rose.extend([speed, 2.5 * weibull / sectors as f32]);
        }
    }
    let curve = (0..POINTS).flat_map(|speed| {
        let ratio = speed as f32 / 11.0;
        [5000.0 * (ratio.powi(3) - 0.02).clamp(0.0, 1.0), 0.8 / ratio.max(1.0).powi(3)]
    });
    let n = 32 * layouts * sectors;
    let arguments = vec![
        float_records(sites, 64),
        float_records(rose, 14),
        float_records(curve, 2),
        Output(n, n),
        Length(sectors),
        Length(POINTS),
        Length(n),
    ];
    linear(n, 128, Element::Float, arguments)
}

/// A random formula near the threshold of satisfiability.
fn walk_sat(rng: &mut Rng, walks: usize, flips: usize) -> Case {
    const VARIABLES: u32 = 1024;
    const CLAUSES: usize = 4300;
    let (mut clauses, mut lists) = (Vec::new(), vec![Vec::new(); 2 * VARIABLES as usize]);
    for clause in 0..CLAUSES as u32 {
        for variable in distinct::<3>(rng, VARIABLES) {
            let literal = 2 * variable + rng.u32(..2);
            clauses.push(literal);
            lists[literal as usize].push(clause);
        }
    }
    let mut starts = vec![0];
    for list in &lists {
        starts.push(starts[starts.len() - 1] + list.len() as u32);
    }
    let n = 32 * walks;
    let arguments = vec![
        records(clauses, 3),
        records(starts, 1),
        records(lists.concat(), 1),
        words(rng, walks),
        Output(n, n),
        Word(flips as u32),
        Word(u32::MAX / 100 * 57),
        Length(CLAUSES),
        Length(n),
    ];
    linear(n, 128, Element::Integer, arguments)
}
