//! The twentieth batch of application kernels.

use std::cmp::Reverse;
use std::f32::consts::TAU;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, deviate, float_records, linear, records, short_records, tiled, unit, words,
};

pub(super) const KERNELS: &[&str] = &[
    "stable_matches",
    "tree_rings",
    "reentry_footprint",
    "ridge_thinning",
    "hologram_field",
    "riscv_programs",
    "project_risk",
    "pallet_packing",
    "tyre_forces",
    "step_counts",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "stable_matches" => stable_matches(rng, size(12_288, 3)),
        "tree_rings" => tree_rings(rng, size(4096, 2)),
        "reentry_footprint" => reentry_footprint(rng, size(1 << 17, 100)),
        "ridge_thinning" => ridge_thinning(rng, size(3072, 2)),
        "hologram_field" => hologram_field(rng, size(960, 40), size(540, 20), size(400, 280)),
        "riscv_programs" => riscv_programs(rng, size(6144, 14)),
        "project_risk" => project_risk(rng, size(1 << 19, 300)),
        "pallet_packing" => pallet_packing(rng, size(49_152, 14)),
        "tyre_forces" => tyre_forces(rng, size(7_500_000, 3000)),
        "step_counts" => step_counts(rng, size(30_720, 21)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn stable_matches(rng: &mut Rng, markets: usize) -> Case {
    let count = 256 * markets;
    let lists = (0..count).flat_map(|_| {
        // Posts with low numbers are popular, and employers partly agree on who is good.
        let (merit, mut is_listed) = (rng.u16(..160), [false; 256]);
        [(); 12].map(|()| {
            let mut post = usize::from(rng.u8(..).min(rng.u8(..).saturating_add(64)));
            while is_listed[post] {
                post = (post + 1) % 256;
            }
            is_listed[post] = true;
            post as u16 | (merit + rng.u16(..96)) << 8
        })
    });
    linear(count, 256, Element::Integer, vec![short_records(lists, 12), Output(2 * count, count)])
}

fn tree_rings(rng: &mut Rng, timbers: usize) -> Case {
    const DATES: usize = 1792;
    let master: Vec<f32> = (0..2048).map(|_| 0.2 * deviate(rng)).collect();
    let (mut widths, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..timbers {
        // Rings follow the climate in part, and narrow as the tree ages.
        let (sprouted, vigour) = (rng.usize(..DATES), between(rng, 120.0, 350.0));
        for (age, climate) in master[sprouted..][..rng.usize(50..220)].iter().enumerate() {
            widths.push((vigour * (climate + 0.22 * deviate(rng) - 0.005 * age as f32).exp()) as u16);
        }
        starts.push(widths.len() as u32);
    }
    let arguments = vec![
        float_records(master, 1),
        records(starts, 1),
        short_records(widths, 1),
        Output(DATES * timbers, timbers),
    ];
    linear(256 * timbers, 256, Element::Float, arguments)
}

fn reentry_footprint(rng: &mut Rng, fragments: usize) -> Case {
    const LEVELS: usize = 21;
    let levels = (0..LEVELS).flat_map(|level| {
        let km = 5.0 * level as f32;
        let jet = 5.0 + 35.0 * (-((km - 11.0) / 8.0).powi(2)).exp();
        [0.2 - km / 7.1, 312.0 + 24.0 * (km / 8.0).cos(), jet, 12.0 * (km / 14.0).sin()]
    });
    let pieces = (0..fragments).flat_map(|_| {
        let [u, v, w] = [7300.0, 0.0, -180.0].map(|speed| speed + 40.0 * deviate(rng));
        let numbers = [0.0, 0.0, 78_000.0 + 1500.0 * deviate(rng), u, v, w, between(rng, -6.5, -4.2).exp()];
        numbers.map(f32::to_bits).into_iter().chain([rng.u32(..3)])
    });
    let arguments = vec![
        float_records(levels, 4),
        records(pieces.collect(), 8),
        Output(4 * fragments, fragments),
        Length(LEVELS),
        Length(fragments),
    ];
    linear(fragments, 128, Element::Float, arguments)
}

fn ridge_thinning(rng: &mut Rng, patches: usize) -> Case {
    let mut pixels = Vec::with_capacity(64 * 64 * patches);
    for _ in 0..patches {
        // Arcs about a distant core, with a twist in their phase at each minutia.
        let period = between(rng, 8.0, 11.0);
        let core = [(); 2].map(|()| between(rng, -100.0, 160.0));
        let minutiae = [(); 2].map(|()| [between(rng, 8.0, 56.0), between(rng, 8.0, 56.0)]);
        pixels.extend((0..64 * 64).map(|i| {
            let (x, y) = ((i % 64) as f32, (i / 64) as f32);
            let twist: f32 = minutiae.iter().map(|at| (y - at[1]).atan2(x - at[0])).sum();
            let phase = TAU * (x - core[0]).hypot(y - core[1]) / period + twist;
            (128.0 + 90.0 * phase.cos() + 10.0 * deviate(rng)) as u8
        }));
    }
    let arguments = vec![bytes(pixels).of_length(patches), Output(6 * 64 * patches, patches), Word(128)];
    tiled(32 * patches, 8, (32, 8), Element::Integer, arguments)
}

fn hologram_field(rng: &mut Rng, width: usize, height: usize, count: usize) -> Case {
    let sources = (0..count).flat_map(|_| {
        // At its reach, a source's phase changes by half a turn from one pixel to the next.
        let reach = rng.u32(width as u32 / 6..width as u32 / 2);
        let place = rng.u32(..width as u32) | rng.u32(..height as u32) << 16;
        [place, (1 << 30) / reach, reach | rng.u32(..) << 16, between(rng, 0.2, 1.0).to_bits()]
    });
    let arguments = vec![
        records(sources.collect(), 4),
        Output(2 * width * height, width * height),
        Size(width),
        Size(height),
        Length(count),
    ];
    tiled(width, height, (16, 16), Element::Float, arguments)
}

fn riscv_programs(rng: &mut Rng, programs: usize) -> Case {
    let code = (0..192 * programs).map(|_| {
        let (target, a, b) = (rng.u32(..32) << 7, rng.u32(..32) << 15, rng.u32(..32) << 20);
        let (function, offset) = (rng.u32(..8), 4 * rng.u32(..16));
        let alternate = if function == 0 || function == 5 { rng.u32(..2) << 30 } else { 0 };
        // Nearly all accesses are relative to zero, and so aligned.
        let base = if rng.u32(..100) == 0 { a } else { 0 };
        match rng.u32(..1000) {
            0 => 0,
            1..60 => rng.u32(..) << 12 | target | 0x37,
            60..360 if function % 4 == 1 => alternate | b | a | function << 12 | target | 0x13,
            60..360 => rng.u32(..) << 20 | a | function << 12 | target | 0x13,
            360..690 => alternate | b | a | function << 12 | target | 0x33,
            690..760 => 1 << 25 | b | a | [0, 0, 3, 5, 7][rng.usize(..5)] << 12 | target | 0x33,
            760..860 => offset << 20 | base | 2 << 12 | target | 0x03,
            860..940 => (offset >> 5) << 25 | b | base | 2 << 12 | (offset & 31) << 7 | 0x23,
            _ => b | a | [0, 1, 4, 5, 6, 7][rng.usize(..6)] << 12 | (4 * rng.u32(2..6)) << 7 | 0x63,
        }
    });
    let (code, count) = (records(code.collect(), 192), 32 * programs);
    linear(
        count,
        128,
        Element::Integer,
        vec![code, words(rng, count), Output(2 * count, count), Length(count)],
    )
}

fn project_risk(rng: &mut Rng, trials: usize) -> Case {
    const TASKS: u32 = 60;
    let (mut tasks, mut links) = (Vec::new(), Vec::new());
    for task in 0..TASKS {
        let days = between(rng, 3.0, 30.0);
        let (kind, terms) = match rng.u32(..10) {
            0 => (0, [days, 0.0, 0.0]),
            1..3 => (1, [0.8 * days, 1.3 * days, 0.0]),
            3..9 => (2, [0.75 * days, days, between(rng, 1.2, 2.0) * days]),
            _ => (3, [days, between(rng, 0.05, 0.3), 0.6 * days]),
        };
        let first = links.len() as u32 / 2;
        for _ in 0..rng.u32(1..=3).min(task) {
            let earlier = task - rng.u32(1..=task.min(10));
            links.extend([earlier | u32::from(rng.u32(..5) == 0) << 16, f32::from(rng.u8(..4)).to_bits()]);
        }
        let exposure = if task < TASKS / 2 { between(rng, 0.0, 0.4) } else { 0.0 };
        tasks.push(kind);
        tasks.extend(terms.into_iter().chain([exposure, between(rng, 0.1, 0.8)]).map(f32::to_bits));
        tasks.extend([first, links.len() as u32 / 2]);
    }
    let arguments = vec![
        records(tasks, 8),
        records(links, 2),
        Output(2 * trials, trials),
        Word(rng.u32(..)),
        Float(340.0),
        Float(1.5),
        Length(TASKS as usize),
        Length(trials),
    ];
    linear(trials, 128, Element::Float, arguments)
}

fn pallet_packing(rng: &mut Rng, orders: usize) -> Case {
    let (mut cartons, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..orders {
        let mut volumes: Vec<u32> =
            (0..rng.usize(20..200)).map(|_| 20 + (rng.f32().powi(2) * 600.0) as u32).collect();
        volumes.sort_unstable_by_key(|&litres| Reverse(litres));
        for litres in volumes {
            let grams = litres * rng.u32(100..900);
            let handling = if grams > 200_000 { 8 } else { 4 * u32::from(rng.u32(..6) == 0) };
            cartons.extend([grams, litres | ([0, 0, 1, 1, 2][rng.usize(..5)] | handling) << 16]);
        }
        starts.push(cartons.len() as u32 / 2);
    }
    let count = cartons.len() / 2;
    let arguments = vec![
        records(starts, 1),
        records(cartons, 2),
        Output(count, count),
        Word(800_000),
        Word(1500),
        Length(orders),
    ];
    linear(32 * orders, 128, Element::Integer, arguments)
}

fn tyre_forces(rng: &mut Rng, count: usize) -> Case {
    const TYRES: usize = 12;
    const RADIUS: f32 = 0.32;
    // Samples of one wheel on one stretch of road.
    const STINT: usize = 200;
    let mut tyres = Vec::new();
    for _ in 0..TYRES {
        let curves = [11.0, 1.65, 1.15, 0.4, 9.0, 9.0, 1.3, 1.05, -0.8, 7.0];
        tyres.extend(curves.map(|mean| mean * between(rng, 0.9, 1.1)));
        tyres.push(RADIUS);
        tyres.extend([4500.0, 0.12, 0.08, 0.035, 80.0].map(|mean| mean * between(rng, 0.85, 1.15)));
    }
    let (mut setting, mut pace) = (0, 0.0);
    let samples = (0..count).flat_map(|i| {
        if i % STINT == 0 {
            setting = rng.u32(..TYRES as u32) | [0, 0, 0, 1, 1, 2, 3][rng.usize(..7)] << 16;
            pace = between(rng, 0.5, 60.0);
        }
        let forward = pace * between(rng, 0.95, 1.05);
        let (sideways, spin) =
            (0.05 * forward * deviate(rng), forward / RADIUS * (1.0 + 0.05 * deviate(rng)));
        let (camber, load) = (0.03 * deviate(rng), 4200.0 + 900.0 * deviate(rng));
        let (celsius, pressure) = (between(rng, 40.0, 110.0), between(rng, 1.9, 2.6));
        let [a, b, c, d, e, f, g] =
            [forward, sideways, spin, camber, load, celsius, pressure].map(f32::to_bits);
        [a, b, c, d, e, f, g, setting]
    });
    let arguments = vec![
        float_records(tyres, 16),
        records(samples.collect(), 8),
        Output(4 * count, count),
        Length(count),
    ];
    linear(count, 256, Element::Float, arguments)
}

fn step_counts(rng: &mut Rng, epochs: usize) -> Case {
    const SAMPLES: usize = 1536;
    // The swing in thousandths of gravity, the steps in a second, and the skin's temperature.
    const MOODS: [(f32, f32, u32); 6] = [
        (0.0, 0.0, 2100),
        (5.0, 0.3, 3400),
        (8.0, 0.4, 3300),
        (140.0, 0.7, 3200),
        (380.0, 1.8, 3100),
        (950.0, 2.7, 3000),
    ];
    let mut readings = Vec::with_capacity(2 * SAMPLES * epochs);
    for _ in 0..epochs {
        let (swing, cadence, skin) = MOODS[rng.usize(..MOODS.len())];
        let down = unit([deviate(rng), deviate(rng), between(rng, 0.3, 1.0)]);
        let turn = TAU * cadence * between(rng, 0.85, 1.15) / 50.0;
        for k in 0..SAMPLES {
            let force = 1000.0 + swing * (turn * k as f32).sin();
            let [x, y, z] = down.map(|share| u32::from(((force * share) as i16 + rng.i16(-15..=15)) as u16));
            readings.extend([x | y << 16, z | (skin + rng.u32(..20)) << 16]);
        }
    }
    let arguments = vec![records(readings, 2 * SAMPLES), Output(4 * epochs, epochs), Length(epochs)];
    linear(32 * epochs, 256, Element::Integer, arguments)
}
