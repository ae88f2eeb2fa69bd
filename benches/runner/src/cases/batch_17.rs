//! The seventeenth batch of application kernels.

use std::array::from_fn;
use std::f32::consts::PI;

use fastrand::Rng;

use super::Argument::{Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, deviate, float_records, linear, records, short_records, tiled, unit,
    wide_records,
};

pub(super) const KERNELS: &[&str] = &[
    "crystal_misfit",
    "call_centre",
    "water_hammer",
    "flash_drums",
    "exam_abilities",
    "line_breaks",
    "local_times",
    "herd_kinship",
    "colour_grade",
    "cache_replay",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "crystal_misfit" => crystal_misfit(rng, size(2000, 45), size(1200, 27)),
        "call_centre" => call_centre(rng, size(1024, 5), size(64, 14)),
        "water_hammer" => water_hammer(rng, size(1056, 2), size(640, 560)),
        "flash_drums" => flash_drums(rng, size(150_000, 150)),
        "exam_abilities" => exam_abilities(rng, size(140_000, 50)),
        "line_breaks" => line_breaks(rng, size(60_000, 150)),
        "local_times" => local_times(rng, size(20_000_000, 3000)),
        "herd_kinship" => herd_kinship(rng, size(4096, 128), size(1024, 64), size(128, 32)),
        "colour_grade" => colour_grade(rng, size(8192, 90), size(4320, 37)),
        "cache_replay" => cache_replay(rng, size(1024, 5), size(600, 150)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn crystal_misfit(rng: &mut Rng, width: usize, height: usize) -> Case {
    const GRAIN: usize = 20;
    // Each pixel belongs to the nearest of some scattered seeds, and strays a degree or two from it.
    let (across, down) = (width / GRAIN + 3, height / GRAIN + 3);
    let grains: Vec<([usize; 2], [f32; 4])> = (0..across * down)
        .map(|i| {
            (
                [i % across, i / across].map(|k| k * GRAIN + rng.usize(..GRAIN)),
                unit(from_fn(|_| deviate(rng))),
            )
        })
        .collect();
    let map = (0..width * height).flat_map(|i| {
        let (x, y) = (i % width + GRAIN, i / width + GRAIN);
        let near = (0..9).map(|k| &grains[(y / GRAIN + k / 3 - 1) * across + x / GRAIN + k % 3 - 1]);
        let nearest = near.min_by_key(|([u, v], _)| u.abs_diff(x).pow(2) + v.abs_diff(y).pow(2));
        unit(nearest.expect("there are nine").1.map(|part| part + 0.006 * deviate(rng)))
    });
    let count = width * height;
    let arguments = vec![float_records(map, 4), Output(2 * count, count), Size(width), Size(height)];
    tiled(width, height, (32, 4), Element::Float, arguments)
}

fn call_centre(rng: &mut Rng, rosters: usize, repeats: usize) -> Case {
    let shifts = (0..12 * rosters).flat_map(|i| {
        let start = 1800 * [0, rng.u32(..6), 5][i % 3];
        [start, start + 27_000, rng.u32(1..8)]
    });
    let shifts = records(shifts.collect(), 36);
    let quantiles = |inverse: fn(f32) -> f32| {
        let values: [f32; 256] = from_fn(|i| inverse((i as f32 + 0.5) / 256.0));
        let mean = values.iter().sum::<f32>() / 256.0;
        records(values.iter().map(|value| (1024.0 * value / mean) as u32).collect(), 1)
    };
    let days = rosters * repeats;
    let arguments = vec![
        shifts,
        records(vec![140, 80, 55, 55, 70, 65, 60, 75, 100, 160], 1),
        quantiles(|p| -(1.0 - p).ln()),
        quantiles(|p| (3.0 * (p.powf(0.14) - (1.0 - p).powf(0.14))).exp()),
        Output(4 * days, days),
        Size(repeats),
        Word(rng.u32(..)),
        Length(days),
    ];
    linear(days, 128, Element::Integer, arguments)
}

fn water_hammer(rng: &mut Rng, mains: usize, steps: usize) -> Case {
    let pipes = (0..mains).flat_map(|_| {
        let (head, bore, speed) =
            (between(rng, 140.0, 220.0), between(rng, 0.3, 1.0), between(rng, 0.4, 0.9));
        let (area, reach) = (0.25 * PI * bore * bore, between(rng, 5.0, 20.0));
        let impedance = between(rng, 900.0, 1200.0) / (9.81 * area);
        let friction = 0.02 * reach / (2.0 * 9.81 * bore * area * area);
        let pipe = [head, speed * area, impedance, friction, between(rng, 40.0, 400.0)].map(f32::to_bits);
        let relief = [head + between(rng, 15.0, 40.0), between(rng, 0.5, 3.0) / impedance].map(f32::to_bits);
        pipe.into_iter().chain([rng.u32(128..250)]).chain(relief)
    });
    let arguments = vec![records(pipes.collect(), 8), Output(512 * mains, 256 * mains), Size(steps)];
    linear(256 * mains, 256, Element::Float, arguments)
}

fn flash_drums(rng: &mut Rng, count: usize) -> Case {
    // Live oils at a separator's conditions, which all have two phases.
    let feeds = (0..count).flat_map(|_| {
        let amounts = [0.03, 0.45, 0.1, 0.08, 0.1, 0.24].map(|mean| f64::from(mean * between(rng, 0.7, 1.3)));
        let total: f64 = amounts.iter().sum();
        let state = [between(rng, 290.0, 380.0), between(rng, 5.0, 50.0)].map(f64::from);
        state.into_iter().chain(amounts.map(|amount| amount / total)).map(f64::to_bits)
    });
    let affinities = (0..36usize).map(|k| match ((k / 6).min(k % 6), (k / 6).abs_diff(k % 6)) {
        (_, 0) => 1.0,
        (0, _) => 0.88,
        (_, apart) => 1.0 - 0.0025 * (apart * apart) as f64,
    });
    let arguments = vec![
        wide_records(feeds, 8),
        wide_records(affinities.map(f64::to_bits), 6),
        Output(7 * count, count),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn exam_abilities(rng: &mut Rng, candidates: usize) -> Case {
    const PAPERS: usize = 12;
    const QUESTIONS: usize = 128;
    let questions: Vec<([f32; 3], u8)> = (0..PAPERS * QUESTIONS)
        .map(|_| ([between(rng, 0.7, 1.8), 1.3 * deviate(rng), between(rng, 0.08, 0.22)], rng.u8(1..=5)))
        .collect();
    let taken: Vec<u32> = (0..candidates).map(|_| rng.u32(..PAPERS as u32)).collect();
    let mut sheets = Vec::with_capacity(candidates * QUESTIONS);
    for &paper in &taken {
        // Some run out of time.
        let (ability, reached) = (0.8 * deviate(rng), rng.usize(100..240));
        for (i, &([slope, difficulty, guessing], key)) in
            questions[paper as usize * QUESTIONS..][..QUESTIONS].iter().enumerate()
        {
            let chance = guessing + (1.0 - guessing) / (1.0 + (slope * (difficulty - ability)).exp());
            let choice = if rng.f32() < chance { key } else { (key + rng.u8(..4)) % 5 + 1 };
            sheets.push(if i >= reached || rng.u32(..50) == 0 { 0 } else { choice });
        }
    }
    let papers =
        questions.iter().flat_map(|&(terms, key)| terms.map(f32::to_bits).into_iter().chain([key.into()]));
    let arguments = vec![
        records(papers.collect(), 4 * QUESTIONS),
        records(taken, 1),
        bytes(sheets).of_length(candidates),
        Output(2 * candidates, candidates),
        Length(candidates),
    ];
    linear(32 * candidates, 128, Element::Float, arguments)
}

fn line_breaks(rng: &mut Rng, paragraphs: usize) -> Case {
    let (mut fragments, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..paragraphs {
        for left in (0..rng.usize(20..=128)).rev() {
            let joint = match rng.u32(..100) {
                _ if left == 0 => 3,
                ..75 => 0,
                75..98 => 1,
                _ => 2,
            };
            let width: u32 = (0..rng.usize(1..=7)).map(|_| rng.u32(28..72)).sum();
            fragments.push(width | joint << 16);
        }
        starts.push(fragments.len() as u32);
    }
    let count = fragments.len();
    let measures = (0..paragraphs).map(|i| [2200, 2600, 3000][i / 50 % 3]);
    let arguments = vec![
        records(fragments, 1),
        records(starts, 1),
        records(measures.collect(), 1),
        Output(count, count),
        Length(paragraphs),
    ];
    linear(paragraphs, 128, Element::Integer, arguments)
}

fn local_times(rng: &mut Rng, rows: usize) -> Case {
    const ZONES: usize = 300;
    const YEAR: i64 = 31_556_952;
    let (mut zones, mut changes, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ZONES {
        // Two in three have summer time, from some year up to 2037.
        let (standard, first) = (1800 * rng.i32(-22..=26), changes.len());
        let years = if rng.u32(..3) == 0 { 0..0 } else { rng.i64(-10..25)..68 };
        for year in years {
            for (day, summer) in [(85, 3600), (300, 0)] {
                changes.push((year * YEAR / 3600 + 24 * (day + rng.i64(0..7))) * 3600);
                offsets.push((standard + summer) as u32);
            }
        }
        zones.extend([first as u32, (changes.len() - first) as u32, standard as u32]);
    }
    // A log of a few years in rough order, with some dates from long before.
    let stamps = (0..rows as i64).map(|row| {
        let logged = 52 * YEAR + row * 3 * YEAR / rows as i64 + rng.i64(-600..600);
        let seconds = if rng.u32(..50) == 0 { rng.i64(-40 * YEAR..50 * YEAR) } else { logged };
        (seconds * 1_000_000 + rng.i64(0..1_000_000)) as u64
    });
    let arguments = vec![
        wide_records(stamps, 1),
        short_records((0..rows).map(|_| (rng.f32().powi(6) * (ZONES - 1) as f32) as u16), 1),
        records(zones, 3),
        wide_records(changes.into_iter().map(|change| change as u64), 1),
        records(offsets, 1),
        Output(2 * rows, rows),
        Length(rows),
    ];
    linear(rows / 4, 256, Element::Integer, arguments)
}

fn herd_kinship(rng: &mut Rng, cows: usize, bulls: usize, words: usize) -> Case {
    // A quarter of alleles are minor. Each cow has one of her two from a bull, and a few markers are not read.
    let haplotype = |rng: &mut Rng| rng.u32(..) & rng.u32(..);
    let sires: Vec<[u32; 2]> = (0..bulls * words).map(|_| [haplotype(rng), haplotype(rng)]).collect();
    let daughters: Vec<[u32; 2]> =
        (0..cows * words).map(|i| [sires[i % sires.len()][rng.usize(..2)], haplotype(rng)]).collect();
    let [(cow_markers, cow_counts), (bull_markers, bull_counts)] = [daughters, sires].map(|herd| {
        let genotype = |[a, b]: [u32; 2]| {
            let read = !1u32.unbounded_shl(rng.u32(..128));
            [!(a & b) & read, (a | b) & read]
        };
        let markers: Vec<[u32; 2]> = herd.into_iter().map(genotype).collect();
        let counts =
            markers.chunks(words).map(|animal| animal.iter().map(|[a, b]| (a & b).count_ones()).sum());
        (records(markers.concat(), 2), records(counts.collect(), 1))
    });
    let count = cows * bulls;
    let arguments = vec![
        cow_markers,
        bull_markers,
        cow_counts,
        bull_counts,
        Output(count, count),
        Size(words),
        Length(bulls),
    ];
    tiled(bulls / 4, cows / 4, (16, 16), Element::Float, arguments)
}

fn colour_grade(rng: &mut Rng, width: usize, height: usize) -> Case {
    const SIDE: usize = 33;
    // Broad washes of colour, under grain.
    let mut waves = |length: usize| -> Vec<[f32; 3]> {
        let rates: [f32; 3] = from_fn(|_| between(rng, 5.0, 20.0) / length as f32);
        (0..length).map(|i| rates.map(|rate| 200.0 * (rate * i as f32).sin())).collect()
    };
    let (columns, rows) = (waves(width), waves(height));
    let frame = (0..width * height).map(|i| {
        let [red, green, blue] =
            from_fn(|c| (480.0 + columns[i % width][c] + rows[i / width][c]) as u32 + rng.u32(..16));
        red << 22 | green << 12 | blue << 2
    });
    let curves = [0.9, 1.0, 1.15]
        .into_iter()
        .flat_map(|power| (0..1024).map(move |code| (65_535.0 * (code as f32 / 1023.0).powf(power)) as u16));
    let cube = (0..SIDE.pow(3)).flat_map(|i| {
        let colour = [i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE].map(|k| k as f32 / 32.0);
        let grey = 0.21 * colour[0] + 0.72 * colour[1] + 0.07 * colour[2];
        let [red, green, blue] = colour.map(|value| {
            let vivid = (grey + 1.2 * (value - grey)).clamp(0.0, 1.0);
            (65_535.0 * vivid * vivid * (3.0 - 2.0 * vivid)) as u16
        });
        [red, green, blue, 0]
    });
    let count = width * height;
    let arguments = vec![
        records(frame.collect(), 1),
        short_records(curves, 1024),
        short_records(cube, 4),
        Output(count, count),
        Size(width),
        Size(height),
    ];
    tiled(width, height, (32, 8), Element::Integer, arguments)
}

fn cache_replay(rng: &mut Rng, sets: usize, accesses: usize) -> Case {
    let (mut trace, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..sets {
        // A working set with a hot core, and a stream that is never read again.
        for i in 0..rng.usize(3 * accesses / 4..5 * accesses / 4) {
            let tag = if rng.u32(..6) == 0 { 1000 + i as u32 } else { (rng.f32().powi(3) * 48.0) as u32 };
            trace.push(tag << 1 | u32::from(rng.u32(..10) < 3));
        }
        starts.push(trace.len() as u32);
    }
    let designs: Vec<u32> = (0..3).flat_map(|policy| [policy, 12, policy, 20, policy, 32]).collect();
    let count = designs.len() / 2;
    let arguments = vec![
        records(trace, 1),
        records(starts, 1),
        records(designs, 2),
        Output(3 * count * sets, count * sets),
        Length(sets),
    ];
    tiled(32 * sets, count, (128, 1), Element::Integer, arguments)
}
