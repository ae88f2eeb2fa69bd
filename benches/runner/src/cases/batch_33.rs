//! The thirty-third batch of application kernels.

use std::array;
use std::f32::consts::TAU;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{Case, Element, between, bytes, deviate, float_records, floats, linear, records, tiled};

pub(super) const KERNELS: &[&str] = &[
    "bch_sectors",
    "cky_charts",
    "crowd_steering",
    "euler_curves",
    "map_matching",
    "read_pileup",
    "stellar_ages",
    "telluric_soundings",
    "voronoi_cells",
    "vtrace_targets",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "bch_sectors" => bch_sectors(rng, size(8192, 11)),
        "cky_charts" => cky_charts(rng, size(2048, 3), size(20_000, 50)),
        "crowd_steering" => crowd_steering(rng, size(512, 7)),
        "euler_curves" => euler_curves(rng, size(640, 37), size(640, 13), size(128, 9)),
        "map_matching" => map_matching(rng, size(8192, 6), size(32, 7), size(64, 20)),
        "read_pileup" => read_pileup(rng, size(300_000, 300)),
        "stellar_ages" => stellar_ages(rng, size(135_000, 150), size(2000, 200)),
        "telluric_soundings" => telluric_soundings(rng, size(50_000, 9), size(40, 30)),
        "voronoi_cells" => voronoi_cells(rng, size(1000, 18)),
        "vtrace_targets" => vtrace_targets(rng, size(32_768, 7), size(240, 75)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

/// Where each of `count` runs starts, and where the last ends.
fn starts(count: usize, mut length: impl FnMut() -> usize) -> Vec<u32> {
    let mut starts = vec![0];
    for i in 0..count {
        starts.push(starts[i] + length() as u32);
    }
    starts
}

/// The generator of the BCH code over GF(2^13) that corrects 8 errors, a bit to a coefficient.
fn bch_generator() -> u128 {
    let double = |x: u16| if x & 0x1000 == 0 { x << 1 } else { (x << 1) ^ 0x201b };
    let product = |a: u16, b: u16| (0..13).rev().fold(0, |sum, bit| double(sum) ^ (a * (b >> bit & 1)));
    let mut coefficients = vec![1];
    for odd in (1..16).step_by(2) {
        let mut root = 1;
        for _ in 0..odd {
            root = double(root);
        }
        for _ in 0..13 {
            coefficients.insert(0, 0);
            for i in 1..coefficients.len() {
                coefficients[i - 1] ^= product(coefficients[i], root);
            }
            root = product(root, root);
        }
    }
    coefficients.iter().rfold(0, |bits, &coefficient| bits << 1 | u128::from(coefficient))
}

fn bch_sectors(rng: &mut Rng, sectors: usize) -> Case {
    const BITS: usize = 132 * 32;
    const PARITY_BITS: usize = 104;
    let generator = bch_generator();
    let mut data = Vec::new();
    for i in 0..sectors {
        let mut sector: [u32; BITS / 32] = array::from_fn(|_| rng.u32(..));
        let remainder = (0..BITS).rev().fold(0, |remainder, bit| {
            let next = remainder << 1 | u128::from(sector[bit / 32] >> (bit % 32) & 1);
            if next >> PARITY_BITS == 0 { next } else { next ^ generator }
        });
        let parity = (0..PARITY_BITS).filter(|bit| remainder >> bit & 1 == 1);
        // From no errors to one more than the code corrects.
        for bit in parity.chain((0..i * 7 % 10).map(|_| rng.usize(..BITS))) {
            sector[bit / 32] ^= 1 << (bit % 32);
        }
        data.extend(sector);
    }
    let arguments = vec![records(data, BITS / 32), Length(sectors), Output(9 * sectors, sectors)];
    linear(32 * sectors, 128, Element::Integer, arguments)
}

fn cky_charts(rng: &mut Rng, sentences: usize, vocabulary: usize) -> Case {
    const SYMBOLS: usize = 32;
    let sentence_starts = starts(sentences, || rng.usize(6..=24));
    let words =
        (0..sentence_starts[sentences]).map(|_| (vocabulary as f32).powf(rng.f32()) as u32 - 1).collect();
    let lexicon = (0..vocabulary * SYMBOLS).map(|_| -2.0 - 18.0 * rng.f32().sqrt());
    let lexicon = float_records(lexicon, SYMBOLS);
    let rule_starts = starts(SYMBOLS, || rng.usize(8..=20));
    let binary = (0..rule_starts[SYMBOLS])
        .flat_map(|_| [rng.u32(..32) | rng.u32(..32) << 16, between(rng, -7.0, -1.0).to_bits()]);
    let binary = records(binary.collect(), 2);
    let unary = (0..3 * SYMBOLS).flat_map(|_| [rng.u32(..32), between(rng, -5.0, -1.0).to_bits()]);
    let arguments = vec![
        records(words, 1),
        records(sentence_starts, 1),
        lexicon,
        records(rule_starts, 1),
        binary,
        records(unary.collect(), 6),
        Output(SYMBOLS * sentences, sentences),
    ];
    linear(256 * sentences, 256, Element::Float, arguments)
}

fn crowd_steering(rng: &mut Rng, side: usize) -> Case {
    let (mut people, mut walls) = (Vec::new(), Vec::new());
    let (mut person_starts, mut wall_starts) = (vec![0], vec![0]);
    for cell in 0..side * side {
        let [x, y] = [cell % side, cell / side].map(|it| 2.0 * it as f32);
        let density = 0.6 + 0.3 * (0.05 * x).sin() * (0.07 * y).cos();
        for spot in 0..9 {
            if rng.f32() < density {
                let [dx, dy] = [spot % 3, spot / 3].map(|it| (it as f32 + between(rng, 0.2, 0.8)) / 1.5);
                let (sin, cos) = (0.02 * (x + y) + 0.4 * deviate(rng)).sin_cos();
                let speed = between(rng, 0.3, 1.2);
                people.extend([x + dx, y + dy, speed * cos, speed * sin + 0.1 * deviate(rng), cos, sin]);
                people.extend([between(rng, 0.22, 0.3), between(rng, 1.0, 1.7)]);
            }
        }
        // The walls of rooms 12 m square, each with a door in its last 2 m.
        let corner = |it: f32| 12.0 * (it / 12.0).floor();
        for edge in [0.0, 12.0] {
            if (corner(x) + edge - x - 1.0).abs() < 2.0 {
                walls.extend([corner(x) + edge, corner(y), 0.0, 10.0]);
            }
            if (corner(y) + edge - y - 1.0).abs() < 2.0 {
                walls.extend([corner(x), corner(y) + edge, 10.0, 0.0]);
            }
        }
        person_starts.push(people.len() as u32 / 8);
        wall_starts.push(walls.len() as u32 / 4);
    }
    let count = people.len() / 8;
    let arguments = vec![
        float_records(people, 8),
        Length(count),
        records(person_starts, 1),
        float_records(walls, 4),
        records(wall_starts, 1),
        Output(2 * count, count),
        Size(side),
        Float(0.02),
    ];
    linear(count, 256, Element::Float, arguments)
}

fn euler_curves(rng: &mut Rng, width: usize, height: usize, depth: usize) -> Case {
    // A gyroid foam, with the scanner's noise.
    let waves: Vec<_> =
        (0..width.max(height).max(depth)).map(|i| (TAU * i as f32 / 19.3).sin_cos()).collect();
    let voxels = (0..width * height * depth).map(|i| {
        let [x, y, z] = [i % width, i / width % height, i / (width * height)].map(|it| waves[it]);
        (128.0 + 70.0 * (x.0 * y.1 + y.0 * z.1 + z.0 * x.1) + between(rng, -18.0, 18.0)) as u8
    });
    let arguments = vec![bytes(voxels.collect()), Output(256, 256), Size(width), Size(height), Size(depth)];
    tiled(width, height, (32, 8), Element::Counter, arguments)
}

fn map_matching(rng: &mut Rng, trips: usize, side: usize, most_fixes: usize) -> Case {
    // A grid of two-way streets, with a tile around each junction.
    const BLOCK: i32 = 1200;
    let junctions = side * side;
    let place = |junction: usize| [junction % side, junction / side].map(|it| it as i32 * BLOCK);
    let distance = |a: [i32; 2], b: [i32; 2]| a[0].abs_diff(b[0]) + a[1].abs_diff(b[1]);
    let routes: Vec<u32> =
        (0..junctions * junctions).map(|i| distance(place(i / junctions), place(i % junctions))).collect();
    let exits: Vec<Vec<usize>> = routes
        .chunks(junctions)
        .map(|row| (0..junctions).filter(|&to| row[to] == BLOCK as u32).collect())
        .collect();
    let ends: Vec<_> =
        exits.iter().enumerate().flat_map(|(from, exits)| exits.iter().map(move |&to| (from, to))).collect();
    let roads = ends.iter().flat_map(|&(from, to)| {
        let ([x, y], [end_x, end_y]) = (place(from), place(to));
        [x, y, end_x - x, end_y - y, BLOCK, (from | to << 16) as i32].map(|it| it as u32)
    });
    let tiles = routes.chunks(junctions).flat_map(|row| {
        let mut nearest: Vec<u32> = (0..ends.len() as u32).collect();
        nearest.sort_by_key(|&road| row[ends[road as usize].0] + row[ends[road as usize].1]);
        nearest.into_iter().take(32)
    });
    let tiles = records(tiles.collect(), 32);

    let starts = starts(trips, || rng.usize(most_fixes / 2..=most_fixes));
    let mut fixes = Vec::new();
    for trip in starts.windows(2) {
        let ((mut from, mut to), mut along) = (ends[rng.usize(..ends.len())], 0);
        for _ in trip[0]..trip[1] {
            let travelled = rng.i32(200..900);
            along += travelled;
            if along >= BLOCK {
                let onward = exits[to].iter().copied().filter(|&next| next != from).collect::<Vec<_>>();
                (from, to, along) = (to, onward[rng.usize(..onward.len())], along - BLOCK);
            }
            let (start, end) = (place(from), place(to));
            let position =
                [0, 1].map(|i| start[i] + (end[i] - start[i]) * along / BLOCK + (70.0 * deviate(rng)) as i32);
            let tile = if 2 * along < BLOCK { from } else { to };
            fixes.extend(
                [position[0], position[1], travelled + rng.i32(-20..=20), tile as i32].map(|it| it as u32),
            );
        }
    }
    let count = fixes.len() / 4;
    let arguments = vec![
        records(fixes, 4),
        records(starts, 1),
        Length(trips),
        tiles,
        records(roads.collect(), 6),
        records(routes, 1),
        Output(count, count),
        Size(junctions),
    ];
    linear(32 * trips, 128, Element::Integer, arguments)
}

fn read_pileup(rng: &mut Rng, count: usize) -> Case {
    const LENGTH: u32 = 150;
    let places = 5 * count + 1000;
    let reference: Vec<u8> = (0..places).map(|_| 1 << rng.u8(..4)).collect();
    let (mut reads, mut cigars, mut codes) = (Vec::new(), Vec::new(), Vec::new());
    for i in 0..count {
        let (position, cut, gap) = (5 * i + rng.usize(..5), rng.u32(20..120), rng.u32(1..8));
        let cigar = match rng.u8(..25) {
            0 => vec![(0, cut), (1, gap), (0, LENGTH - cut - gap)],
            1 => vec![(0, cut), (2, gap), (0, LENGTH - cut)],
            2 => vec![(0, cut), (3, 90 * gap), (0, LENGTH - cut)],
            3 => vec![(5, gap), (7, cut), (8, 1), (7, LENGTH - cut - 1)],
            4 | 5 => vec![(4, 3 * gap), (0, LENGTH - 3 * gap)],
            _ => vec![(0, LENGTH)],
        };
        let flags = rng.u32(..2) << 4 | u32::from(rng.u8(..20) == 0) << 10;
        let mapping = if rng.u8(..10) == 0 { rng.u32(..60) } else { 60 };
        reads.extend([position, codes.len(), cigars.len()].map(|it| it as u32));
        reads.push(flags | (cigar.len() as u32) << 16 | mapping << 24);
        let mut place = position;
        for (operation, length) in cigar {
            cigars.push(length << 4 | operation);
            let length = length as usize;
            match operation {
                0 | 7 => codes.extend(
                    reference[place..][..length].iter().map(|&code| if rng.u8(..) == 0 { 15 } else { code }),
                ),
                1 | 4 | 8 => codes.extend((0..length).map(|_| 1 << rng.u8(..4))),
                _ => {}
            }
            if !matches!(operation, 1 | 4 | 5) {
                place += length;
            }
        }
    }
    let qualities = codes.iter().map(|_| if rng.u8(..10) == 0 { rng.u8(2..25) } else { rng.u8(30..41) });
    let arguments = vec![
        records(reads, 4),
        Length(count),
        records(cigars, 1),
        bytes(codes.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect()),
        bytes(qualities.collect()),
        Output(12 * places, places),
        Word(20),
        Word(13),
    ];
    linear(count, 256, Element::Counter, arguments)
}

fn stellar_ages(rng: &mut Rng, count: usize, points: usize) -> Case {
    let model = |_| {
        let (mass, age, metallicity) =
            (between(rng, 0.6, 1.6), between(rng, 0.5, 13.0), between(rng, -1.0, 0.4));
        let spent = (age * mass.powf(2.5) / 10.0).min(1.5);
        let magnitude = 4.8 - 10.0 * mass.log10() - spent * spent + 0.4 * metallicity;
        let colour = 0.65 - 1.6 * mass.log10() + 0.2 * spent.powi(3);
        let [u, b, v, r, i] = [(2.2, 0.5), (1.0, 0.15), (0.0, 0.0), (-0.6, 0.0), (-1.1, -0.05)]
            .map(|(slope, blanketing)| magnitude + slope * colour + blanketing * metallicity);
        [u, b, v, r, i, metallicity, age, -2.35 * mass.ln()]
    };
    let models: Vec<[f32; 8]> = (0..points).map(model).collect();
    let mut stars = Vec::new();
    for _ in 0..count {
        let (model, modulus) = (models[rng.usize(..points)], between(rng, 5.0, 11.0));
        let mut measure = |value: f32, error: f32, missing: f32| {
            let error = error * between(rng, 0.7, 1.5);
            stars.extend(if rng.f32() < missing { [0.0; 2] } else { [value + error * deviate(rng), error] });
        };
        for magnitude in &model[..5] {
            measure(magnitude + modulus, 0.05, 0.05);
        }
        measure(model[5], 0.1, 0.4);
        measure(modulus, 0.15, 0.0);
    }
    let arguments = vec![
        float_records(stars, 14),
        Length(count),
        float_records(models.into_iter().flatten(), 8),
        Length(points),
        Output(4 * count, count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn telluric_soundings(rng: &mut Rng, earths: usize, frequencies: usize) -> Case {
    let starts = starts(earths, || rng.usize(12..=30));
    let mut layers = Vec::new();
    for earth in starts.windows(2) {
        let mut log_resistivity = between(rng, 1.0, 3.0);
        for depth in 0..earth[1] - earth[0] {
            log_resistivity = (log_resistivity + 0.4 * deviate(rng)).clamp(0.5, 3.5);
            let thickness = between(rng, 15.0, 40.0) * 1.2f32.powi(depth as i32);
            let chargeability = if rng.u8(..6) == 0 { between(rng, 0.05, 0.5) } else { 0.0 };
            layers.extend([thickness, 10f32.powf(log_resistivity), chargeability, between(rng, 0.01, 2.0)]);
        }
    }
    let count = earths * frequencies;
    let arguments = vec![
        float_records(layers, 4),
        records(starts, 1),
        float_records((0..frequencies).map(|i| 10f32.powf(3.0 - 5.0 * i as f32 / frequencies as f32)), 1),
        Length(frequencies),
        Output(2 * count, count),
        Length(count),
        Float(0.45),
    ];
    linear(count, 256, Element::Float, arguments)
}

fn voronoi_cells(rng: &mut Rng, side: usize) -> Case {
    const NEIGHBOURS: usize = 20;
    let count = side * side;
    let sites: Vec<[f32; 2]> =
        (0..count).map(|i| [i % side, i / side].map(|it| it as f32 + between(rng, 0.05, 0.95))).collect();
    let around = |at: usize| {
        let first = at.saturating_sub(2).min(side - 5);
        first..first + 5
    };
    let mut neighbours = Vec::new();
    for (i, &[x, y]) in sites.iter().enumerate() {
        let block = around(i / side).flat_map(|row| around(i % side).map(move |column| row * side + column));
        let mut near: Vec<_> =
            block.map(|j| ((sites[j][0] - x).hypot(sites[j][1] - y).to_bits(), j as u32)).collect();
        near.sort_unstable();
        neighbours.extend(near[1..=NEIGHBOURS].iter().map(|&(_, j)| j));
    }
    let arguments = vec![
        float_records(sites.into_iter().flatten(), 2),
        Length(count),
        records(neighbours, NEIGHBOURS),
        Output(4 * count, count),
        Float(side as f32),
        Float(2.0),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn vtrace_targets(rng: &mut Rng, rollouts: usize, length: usize) -> Case {
    let count = rollouts * length;
    let (mut steps, mut logits) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let policy: [f32; 6] = array::from_fn(|_| deviate(rng));
        let action = rng.usize(..6);
        let behaviour =
            policy[action] - policy.iter().map(|it| it.exp()).sum::<f32>().ln() + 0.2 * deviate(rng);
        let reward = if rng.u8(..8) == 0 { deviate(rng) } else { 0.0 };
        let outcome = match rng.u8(..100) {
            0 => 1,
            1 => 2,
            _ => 0,
        };
        steps.extend([reward, between(rng, 1.0, 3.0), behaviour.min(0.0)].map(f32::to_bits));
        steps.push(action as u32 | outcome << 16);
        logits.extend(policy);
    }
    let arguments = vec![
        records(steps, 4),
        float_records(logits, 6),
        floats(rng, rollouts, 1.0, 3.0),
        Length(rollouts),
        Output(2 * count, count),
        Size(length),
        Float(0.99),
        Float(0.95),
    ];
    linear(32 * rollouts, 128, Element::Float, arguments)
}
