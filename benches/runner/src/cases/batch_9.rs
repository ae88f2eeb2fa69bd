//! The ninth batch of application kernels.

use std::array;
use std::f32::consts::TAU;

use fastrand::Rng;

use super::Argument::{Float, Input, Length, Output, Size};
use super::{Case, Element, between, deviate, float_records, floats, linear, records, tiled};

pub(super) const KERNELS: &[&str] = &[
    "ultrasound_image",
    "grain_contacts",
    "gene_pairs",
    "transit_search",
    "order_book",
    "formula_fitness",
    "fatigue_rainflow",
    "product_mix",
    "forest_change",
    "wildfire_front",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "ultrasound_image" => ultrasound_image(rng, size(384, 11), size(512, 37), size(11, 3)),
        "grain_contacts" => grain_contacts(rng, size(128, 9)),
        "gene_pairs" => gene_pairs(rng, size(1024, 20), size(1024, 35), size(2000, 600)),
        "transit_search" => transit_search(rng, size(16_384, 12), size(3000, 700)),
        "order_book" => order_book(rng, size(8192, 6), 400),
        "formula_fitness" => formula_fitness(rng, size(4096, 24), size(2048, 200)),
        "fatigue_rainflow" => fatigue_rainflow(rng, size(8192, 22), size(768, 200)),
        "product_mix" => product_mix(rng, size(8192, 5)),
        "forest_change" => forest_change(rng, size(1 << 20, 500)),
        "wildfire_front" => wildfire_front(rng, size(2560, 75), size(2048, 30)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn double_words(value: f64) -> [u32; 2] {
    [value.to_bits() as u32, (value.to_bits() >> 32) as u32]
}

fn ultrasound_image(rng: &mut Rng, width: usize, height: usize, waves: usize) -> Case {
    const ELEMENTS: usize = 128;
    const SAMPLES: usize = 640;
    const HALF_PROBE: f32 = 128.0;
    let spread =
        |n: usize, low: f32, high: f32| (0..n).map(move |i| low + (high - low) * i as f32 / (n - 1) as f32);
    // Speckle: noise of a limited band.
    let mut echo = [0.0; 2];
    let echoes = (0..ELEMENTS * waves * SAMPLES).flat_map(|_| {
        echo = echo.map(|last| 0.6 * last + deviate(rng));
        echo
    });
    let steer = |angle: f32| [angle.sin(), angle.cos(), HALF_PROBE * angle.sin().abs()];
    let arguments = vec![
        float_records(echoes, 2),
        float_records(spread(waves, -0.2, 0.2).flat_map(steer), 3),
        float_records(spread(ELEMENTS, -HALF_PROBE, HALF_PROBE), 1),
        float_records(spread(width, -HALF_PROBE, HALF_PROBE), 1),
        float_records(spread(height, 20.0, 300.0), 1),
        Output(width * height, width * height),
        Size(SAMPLES),
        Float(0.52),
        Float(1.2),
        Length(waves),
        Length(ELEMENTS),
        Length(width),
        Length(height),
    ];
    tiled(width, height, (8, 32), Element::Float, arguments)
}

fn grain_contacts(rng: &mut Rng, across: usize) -> Case {
    // A shaken cubic packing. A cell is as wide as the largest grain.
    const CELLS_PER_LENGTH: f32 = 1.0 / 1.15;
    let (n, side) = (across.pow(3), (across as f32 * CELLS_PER_LENGTH).ceil() as usize);
    let grain = |i: usize| {
        let site = [i % across, i / across % across, i / across / across];
        let [x, y, z] = site.map(|k| k as f32 + between(rng, 0.42, 0.58));
        [x, y, z, between(rng, 0.46, 0.57)]
    };
    let mut spheres: Vec<[f32; 4]> = (0..n).map(grain).collect();
    let cell = |sphere: &[f32; 4]| {
        sphere[..3].iter().rev().fold(0, |cell, x| cell * side + (x * CELLS_PER_LENGTH) as usize)
    };
    spheres.sort_by_cached_key(cell);
    let starts = (0..=side.pow(3)).map(|k| spheres.partition_point(|it| cell(it) < k) as u32).collect();
    let mut motions = Vec::new();
    for sphere in &spheres {
        let [u, v, w, a, b, c] = array::from_fn(|_| 0.5 * deviate(rng));
        motions.extend([u, v, w, 10.5 * sphere[3].powi(3), a, b, c, between(rng, 0.3, 0.6)]);
    }
    let arguments = vec![
        float_records(spheres.into_flattened(), 4),
        float_records(motions, 8),
        records(starts, 1),
        Output(6 * n, n),
        Size(side),
        Float(CELLS_PER_LENGTH),
        Float(5000.0),
        Float(0.3),
        Length(n),
    ];
    linear(n, 128, Element::Float, arguments)
}

fn gene_pairs(rng: &mut Rng, rows: usize, columns: usize, cases: usize) -> Case {
    let controls = cases * 3 / 2;
    let [case_words, control_words] =
        [cases, controls].map(|people| people.div_ceil(32).next_multiple_of(16));
    let words = case_words + control_words;
    let mut markers = |count: usize| {
        let mut planes = vec![0; count * 3 * words];
        for marker in planes.chunks_mut(3 * words) {
            let frequency = between(rng, 0.05, 0.5);
            for person in (0..cases).chain((0..controls).map(|i| 32 * case_words + i)) {
                let genotype = usize::from(rng.f32() < frequency) + usize::from(rng.f32() < frequency);
                let is_called = rng.u8(..100) != 0;
                marker[genotype * words + person / 32] |= u32::from(is_called) << (person % 32);
            }
        }
        records(planes, 1)
    };
    let arguments = vec![
        markers(rows),
        markers(columns),
        Output(rows * columns, rows * columns),
        Size(rows),
        Size(columns),
        Size(case_words),
        Size(control_words),
    ];
    tiled(columns, rows, (16, 16), Element::Float, arguments)
}

fn transit_search(rng: &mut Rng, trials: usize, n: usize) -> Case {
    // Four years of nights, and a planet whose year is 3.7 days.
    let mut times: Vec<f64> = (0..n).map(|_| f64::from(rng.u32(..1460)) + 0.35 * rng.f64()).collect();
    times.sort_by(f64::total_cmp);
    let measure = |time: &f64| {
        let error = between(rng, 0.003, 0.008);
        let dip = if (time / 3.7).fract() < 0.03 { 0.01 } else { 0.0 };
        (error * deviate(rng) - dip, error.powi(-2))
    };
    let points: Vec<(f32, f32)> = times.iter().map(measure).collect();
    let total: f32 = points.iter().map(|(_, weight)| weight).sum();
    let mean = points.iter().map(|(flux, weight)| flux * weight).sum::<f32>() / total;
    let curve = times.iter().zip(points).flat_map(|(&time, (flux, weight))| {
        let [low, high] = double_words(time);
        [low, high, (flux - mean).to_bits(), (weight / total).to_bits()]
    });
    let frequencies = (0..trials).flat_map(|i| double_words(0.05 + 0.9 * i as f64 / trials as f64));
    let arguments = vec![
        records(curve.collect(), 4),
        records(frequencies.collect(), 2),
        Output(trials, trials),
        Float(0.1),
        // Less than any one observation's.
        Float(0.1 / n as f32),
        Length(n),
    ];
    linear(128 * trials, 128, Element::Float, arguments)
}

fn order_book(rng: &mut Rng, books: usize, per_book: usize) -> Case {
    let mut messages = Vec::new();
    for _ in 0..books {
        let (mut middle, mut placed) = (rng.i32(2000..30_000), Vec::new());
        for id in 0..per_book as u32 {
            if rng.u8(..12) == 0 {
                middle += rng.i32(-1..=1);
            }
            let (side, quantity) = (rng.u32(..2), 10 * rng.u32(1..=30));
            messages.extend(match rng.u8(..100) {
                0..30 if placed.len() > 20 => placed.swap_remove(rng.usize(..placed.len())),
                30..38 => [1 | (side << 16), id, 0, 2 * quantity],
                _ => {
                    let behind = (-6.0 * (1.0 - rng.f32()).ln()) as i32 - 1;
                    let price = (if side == 0 { middle - behind } else { middle + behind }) as u32;
                    placed.push([2 | (side << 16), id, price, quantity]);
                    [side << 16, id, price, quantity]
                }
            });
        }
    }
    let n = books * per_book;
    let arguments = vec![records(messages, 4), Output(2 * n, n), Size(books), Size(per_book)];
    linear(32 * books, 128, Element::Integer, arguments)
}

const FEATURES: usize = 8;

/// Appends a random formula of `size` operations in postfix.
fn grow_formula(rng: &mut Rng, size: usize, ops: &mut Vec<[u32; 2]>) {
    let op = if size == 1 {
        if rng.u8(..3) == 0 {
            [0, between(rng, -2.0, 2.0).to_bits()]
        } else {
            [1, rng.u32(..FEATURES as u32)]
        }
    } else if size == 2 || rng.u8(..8) == 0 {
        grow_formula(rng, size - 1, ops);
        [rng.u32(8..12), 0]
    } else {
        // The larger side comes first, which keeps the kernel's stack shallow.
        let fewer = rng.usize(1..=(size - 1) / 2);
        grow_formula(rng, size - 1 - fewer, ops);
        grow_formula(rng, fewer, ops);
        [[2, 2, 2, 3, 3, 4, 4, 5, 6, 7][rng.usize(..10)], 0]
    };
    ops.push(op);
}

fn formula_fitness(rng: &mut Rng, population: usize, rows: usize) -> Case {
    let (mut ops, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..population {
        let size = rng.usize(7..56);
        grow_formula(rng, size, &mut ops);
        starts.push(ops.len() as u32);
    }
    let arguments = vec![
        records(ops.into_flattened(), 2),
        records(starts, 1),
        floats(rng, FEATURES * rows, -1.5, 1.5),
        floats(rng, rows, -2.0, 2.0),
        Output(population, population),
        Float(0.002),
        Length(rows),
    ];
    linear(128 * population, 128, Element::Float, arguments)
}

fn fatigue_rainflow(rng: &mut Rng, nodes: usize, steps: usize) -> Case {
    // The stresses vary smoothly from node to node.
    let mut units = [0.0; 12].map(|_| 30.0 * deviate(rng));
    let stresses = (0..nodes).flat_map(|_| {
        units = units.map(|last| 0.95 * last + 9.0 * deviate(rng));
        units
    });
    let stresses = float_records(stresses, 12);
    // Each load is a resonance that the road excites.
    let (mut last, mut earlier) = ([0.0; 4], [0.0; 4]);
    let history = (0..steps).flat_map(|_| {
        let next = |k: usize| [1.6, 1.45, 1.3, 1.1][k] * last[k] - 0.8 * earlier[k] + 0.3 * deviate(rng);
        (earlier, last) = (last, array::from_fn(next));
        last
    });
    let arguments = vec![
        stresses,
        float_records(history, 4),
        Output(nodes, nodes),
        Float(600.0),
        Float(1400.0),
        Float(6.5),
        Length(nodes),
        Length(steps),
    ];
    linear(16 * nodes, 128, Element::Float, arguments)
}

fn product_mix(rng: &mut Rng, problems: usize) -> Case {
    const RESOURCES: usize = 32;
    const PRODUCTS: usize = 64;
    let mut tableaus = Vec::new();
    for _ in 0..problems {
        let mut costs = [0.0; PRODUCTS];
        for resource in 0..RESOURCES {
            for (product, cost) in costs.iter_mut().enumerate() {
                // Every product needs some resource, so that the profit is bounded.
                let is_used = product % RESOURCES == resource || rng.f32() < 0.4;
                let usage = if is_used { between(rng, 0.2, 2.0) } else { 0.0 };
                *cost += usage;
                tableaus.push(usage);
            }
            tableaus.push(between(rng, 50.0, 150.0));
        }
        tableaus.extend(costs.map(|cost| -cost * between(rng, 0.05, 0.15)));
        tableaus.push(0.0);
    }
    let tableaus = float_records(tableaus, (RESOURCES + 1) * (PRODUCTS + 1));
    linear(128 * problems, 128, Element::Float, vec![tableaus, Output(problems, problems), Size(200)])
}

fn forest_change(rng: &mut Rng, pixels: usize) -> Case {
    const PER_YEAR: usize = 23;
    const HISTORY: usize = 5 * PER_YEAR;
    const DATES: usize = 7 * PER_YEAR;
    // Stands and clouds each cover a run of pixels.
    const STAND: usize = 20;
    const CLOUD: usize = 75;
    let terms = |date: usize| {
        let angle = TAU * date as f32 / PER_YEAR as f32;
        let trend = 2.0 * date as f32 / HISTORY as f32 - 1.0;
        [1.0, trend, angle.sin(), angle.cos(), (2.0 * angle).sin(), (2.0 * angle).cos()]
    };
    let stand = |_| {
        let felled = if rng.u8(..6) == 0 { rng.usize(HISTORY..DATES) } else { DATES };
        (between(rng, 0.5, 0.7), between(rng, 0.05, 0.15), felled)
    };
    let stands: Vec<(f32, f32, usize)> = (0..pixels.div_ceil(STAND)).map(stand).collect();
    let mut images = Vec::with_capacity(DATES * pixels);
    for date in 0..DATES {
        let (season, cover, mut is_cloudy) = (terms(date)[2], between(rng, 0.0, 0.6), false);
        for pixel in 0..pixels {
            if pixel % CLOUD == 0 {
                is_cloudy = rng.f32() < cover;
            }
            let (level, swing, felled) = stands[pixel / STAND];
            let index = if date < felled { level + swing * season } else { 0.25 } + between(rng, -0.1, 0.1);
            images.push(if is_cloudy { -9999 } else { (1e4 * index) as i16 });
        }
    }
    let word = |pair: &[i16]| pair.iter().rev().fold(0, |word, &half| (word << 16) | u32::from(half as u16));
    let arguments = vec![
        Input(images.chunks(2).map(word).collect(), images.len()),
        float_records((0..DATES).flat_map(terms), 6),
        Output(2 * pixels, pixels),
        Size(HISTORY),
        Float(0.7),
        Length(DATES),
        Length(pixels),
    ];
    linear(pixels, 128, Element::Float, arguments)
}

fn wildfire_front(rng: &mut Rng, width: usize, height: usize) -> Case {
    const PATCH: usize = 12;
    // Rock, short and tall grass, chaparral, brush and timber litter.
    const FUELS: [[f32; 5]; 6] = [
        [0.0, 0.0, 0.0, 1.0, 0.0],
        [2.4, 12.0, 0.9, 2.07, 41.0],
        [2.6, 25.0, 2.6, 1.31, 34.0],
        [2.5, 20.0, 2.3, 1.42, 25.0],
        [0.7, 20.0, 2.0, 1.39, 30.0],
        [0.4, 25.0, 1.1, 1.43, 18.0],
    ];
    let across = width.div_ceil(PATCH);
    let fuel = |_| if rng.u8(..12) == 0 { 0 } else { rng.u32(1..6) };
    let patches: Vec<u32> = (0..across * height.div_ceil(PATCH)).map(fuel).collect();
    let (mut ground, mut winds, mut times) = (Vec::new(), Vec::new(), Vec::new());
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        let (east, north) = (x as f32, y as f32);
        let ridge = (0.021 * east).sin() * (0.017 * north).cos();
        let metres = 900.0 + 300.0 * ridge + 25.0 * (0.11 * east + 0.13 * north).sin();
        let fuel = patches[y / PATCH * across + x / PATCH];
        ground.push((10.0 * metres) as u32 | (fuel << 16) | (rng.u32(4..11) << 24));
        winds.extend([2.0 + ridge + 0.2 * deviate(rng), 0.8 + 0.2 * deviate(rng)]);
        // Embers have started spot fires.
        times.push(if fuel != 0 && rng.u32(..300) == 0 { between(rng, 0.0, 120.0) } else { 720.0 });
    }
    let arguments = vec![
        records(ground, 1),
        float_records(winds, 2),
        float_records(FUELS.into_iter().flatten(), 5),
        float_records(times, 1),
        Output(width * height, width * height),
        Size(width),
        Size(height),
        Float(30.0),
    ];
    tiled(width, height, (32, 8), Element::Float, arguments)
}
