//! The nineteenth batch of application kernels.

use std::f32::consts::PI;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{Case, Element, between, bytes, deviate, float_records, linear, records, tiled};

pub(super) const KERNELS: &[&str] = &[
    "tide_tables",
    "transport_plans",
    "go_liberties",
    "barcode_lines",
    "seam_carving",
    "solar_strings",
    "card_velocity",
    "glicko_ratings",
    "hull_stability",
    "live_variables",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "tide_tables" => tide_tables(rng, size(1024, 3), size(31, 2)),
        "transport_plans" => transport_plans(rng, size(6144, 3), size(30, 8)),
        "go_liberties" => go_liberties(rng, size(40_960, 10)),
        "barcode_lines" => barcode_lines(rng, size(1 << 20, 500)),
        "seam_carving" => seam_carving(rng, size(4096, 2)),
        "solar_strings" => solar_strings(rng, size(65_536, 22)),
        "card_velocity" => card_velocity(rng, size(10_000_000, 4000)),
        "glicko_ratings" => glicko_ratings(rng, size(1_500_000, 1000)),
        "hull_stability" => hull_stability(rng, size(96, 14), size(48, 16), size(4096, 9)),
        "live_variables" => live_variables(rng, size(32_768, 14)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn tide_tables(rng: &mut Rng, ports: usize, days: usize) -> Case {
    const METRES: [f32; 16] =
        [1.2, 0.4, 0.24, 0.11, 0.04, 0.05, 0.3, 0.2, 0.1, 0.04, 0.06, 0.04, 0.02, 0.02, 0.01, 0.08];
    let mut constants = Vec::new();
    for _ in 0..ports {
        let range = between(rng, 0.3, 2.0);
        constants.push(2.0 * range);
        constants.extend(METRES.map(|metres| range * metres * between(rng, 0.6, 1.4)));
        constants.extend((0..METRES.len()).map(|_| rng.f32()));
    }
    let count = 288 * days * ports;
    let arguments = vec![float_records(constants, 33), Output(2 * count, count), Word(9500)];
    tiled(288 * days, ports, (288, 1), Element::Float, arguments)
}

fn transport_plans(rng: &mut Rng, problems: usize, rounds: usize) -> Case {
    let mut points = Vec::new();
    for _ in 0..2 * problems {
        let centre = [(); 3].map(|()| between(rng, 0.35, 0.65));
        let masses = [(); 64].map(|()| between(rng, 0.2, 1.0));
        let total: f32 = masses.iter().sum();
        for mass in masses {
            points.extend(centre.map(|x| x + 0.12 * deviate(rng)));
            points.push(mass / total);
        }
    }
    let count = 64 * problems;
    let arguments =
        vec![float_records(points, 2 * 64 * 4), Output(3 * count, count), Float(0.05), Size(rounds)];
    linear(count, 64, Element::Float, arguments)
}

fn go_liberties(rng: &mut Rng, boards: usize) -> Case {
    let rows = (0..boards).flat_map(|_| {
        // Most moves are played next to the one before.
        let (mut board, mut point) = ([[0u32; 19]; 2], [9, 9]);
        for turn in 0..rng.usize(40..330) {
            let is_local = rng.u32(..8) != 0;
            point = point.map(
                |k: usize| if is_local { (k + rng.usize(..3)).clamp(1, 19) - 1 } else { rng.usize(..19) },
            );
            let [x, y] = point;
            if (board[0][y] | board[1][y]) >> x & 1 == 0 {
                board[turn % 2][y] |= 1 << x;
            }
        }
        board.into_iter().flatten()
    });
    let arguments = vec![records(rows.collect(), 38), Output(76 * boards, boards), Length(boards)];
    linear(32 * boards, 128, Element::Integer, arguments)
}

fn barcode_lines(rng: &mut Rng, lines: usize) -> Case {
    const DIGITS: [[u8; 4]; 10] = [
        [3, 2, 1, 1],
        [2, 2, 2, 1],
        [2, 1, 2, 2],
        [1, 4, 1, 1],
        [1, 1, 3, 2],
        [1, 2, 3, 1],
        [1, 1, 1, 4],
        [1, 3, 1, 2],
        [1, 2, 1, 3],
        [3, 1, 1, 2],
    ];
    const PARITIES: [u8; 10] = [0x00, 0x0b, 0x0d, 0x0e, 0x13, 0x19, 0x1c, 0x15, 0x16, 0x1a];
    // Lines that cross the same label.
    const SWEEP: usize = 64;
    let (mut runs, mut modules) = (Vec::with_capacity(80 * lines), Vec::new());
    let (mut scale, mut margin) = (0.0, 0);
    for line in 0..lines {
        if line % SWEEP == 0 {
            let mut digits = [(); 13].map(|()| rng.usize(..10));
            let sum: usize =
                digits[..12].iter().zip([1, 3].iter().cycle()).map(|(d, weight)| d * weight).sum();
            digits[12] = (10 - sum % 10) % 10;
            modules = vec![11, 1, 1, 1];
            for (place, &digit) in digits[1..].iter().enumerate() {
                let mut pattern = DIGITS[digit];
                if place < 6 && PARITIES[digits[0]] >> (5 - place) & 1 == 1 {
                    pattern.reverse();
                }
                modules.extend(pattern);
                modules.extend(if place == 5 { &[1; 5][..] } else { &[] });
            }
            modules.extend([1, 1, 1]);
            (scale, margin) = (between(rng, 5.0, 14.0), rng.usize(..10));
        }
        // Print lies around the symbol, and some lines miss it or are out of focus.
        let blur = if rng.u32(..10) == 0 { 0.3 } else { 0.08 };
        runs.extend((0..2 * (margin + usize::from(rng.u32(..16) == 0))).map(|_| rng.u8(2..40)));
        if rng.u32(..8) != 0 {
            runs.extend(
                modules.iter().map(|&it| (scale * (f32::from(it) + blur * deviate(rng))).round() as u8),
            );
        }
        runs.resize_with(80 * (line + 1), || rng.u8(2..40));
    }
    let arguments = vec![bytes(runs).of_length(lines), Output(2 * lines, lines), Length(lines)];
    linear(lines, 128, Element::Integer, arguments)
}

fn seam_carving(rng: &mut Rng, pictures: usize) -> Case {
    let mut pixels = Vec::with_capacity(256 * 96 * pictures);
    for _ in 0..pictures {
        // Each pixel follows those above it and to its left.
        let (mut row, grain) = ([0.0f32; 256], between(rng, 15.0, 60.0));
        for _ in 0..96 {
            let mut left = 0.0;
            pixels.extend(row.iter_mut().map(|above| {
                left = 0.45 * left + (0.53 * *above + grain * (rng.f32() - 0.5));
                *above = left;
                (128.0 + left) as u8
            }));
        }
    }
    let arguments = vec![bytes(pixels).of_length(pictures), Output(96 * pictures, pictures)];
    linear(256 * pictures, 256, Element::Integer, arguments)
}

fn solar_strings(rng: &mut Rng, strings: usize) -> Case {
    const MODELS: u32 = 24;
    let ranges = [(8.5, 11.0), (5e-11, 4e-10), (1.5, 1.9), (0.2, 0.4), (200.0, 500.0), (0.003, 0.006)];
    let models =
        float_records((0..MODELS).flat_map(|_| ranges.map(|(low, high)| between(rng, low, high))), 6);
    let mut chains = Vec::new();
    for _ in 0..strings {
        let (sky, air, shaded) = (between(rng, 0.3, 1.05), between(rng, 275.0, 305.0), rng.usize(..5));
        chains.push(rng.u32(..MODELS));
        for panel in 0..12 {
            let suns = sky * if panel < shaded { between(rng, 0.2, 0.7) } else { between(rng, 0.96, 1.0) };
            chains.extend([suns, air + 28.0 * suns].map(f32::to_bits));
        }
    }
    let arguments = vec![models, records(chains, 25), Output(2 * strings, strings), Length(strings)];
    linear(32 * strings, 128, Element::Float, arguments)
}

fn card_velocity(rng: &mut Rng, count: usize) -> Case {
    const CATEGORIES: usize = 800;
    let (mut card, mut time, mut home, mut pace) = (0, 0, 0, 40_000);
    let payments = (0..count).flat_map(|_| {
        if rng.u32(..20) == 0 {
            // A few cards are used in bursts.
            pace = if rng.u32(..16) == 0 { 1500 } else { rng.u32(20_000..120_000) };
            (card, time, home) = (card + 1, rng.u32(..86_400), rng.u32(..40));
        }
        time += rng.u32(..pace);
        let channel = [0, 0, 0, 0, 1, 2, 2, 2, 2, 3][rng.usize(..10)];
        let cents =
            if channel == 3 { 2000 * rng.u32(1..25) } else { (7.5 + 1.6 * deviate(rng)).exp() as u32 };
        let category = (rng.f32().powi(4) * (CATEGORIES - 1) as f32) as u32;
        let country = if rng.u32(..30) == 0 { rng.u32(..40) } else { home };
        [card, time, cents, category | country << 16 | channel << 24]
    });
    let payments = records(payments.collect(), 4);
    let risks = bytes((0..CATEGORIES).map(|_| rng.u8(..30)).collect());
    linear(count, 256, Element::Integer, vec![payments, risks, Output(count, count), Length(count)])
}

fn glicko_ratings(rng: &mut Rng, players: usize) -> Case {
    let ratings: Vec<[f32; 3]> = (0..players)
        .map(|_| [0.9 * deviate(rng), between(rng, 0.25, 1.5), between(rng, 0.04, 0.09)])
        .collect();
    let (mut games, mut starts) = (Vec::new(), vec![0]);
    for [skill, ..] in &ratings {
        for _ in 0..(rng.f32().powi(2) * 28.0) as usize {
            let opponent = rng.usize(..players);
            let lead = skill - ratings[opponent][0] + 1.7 * deviate(rng);
            games.extend([opponent as u32, u32::from(lead > -0.2) + u32::from(lead > 0.2)]);
        }
        starts.push(games.len() as u32 / 2);
    }
    let arguments = vec![
        float_records(ratings.into_iter().flatten(), 3),
        records(starts, 1),
        records(games, 2),
        Output(3 * players, players),
        Float(0.5),
        Length(players),
    ];
    linear(players, 128, Element::Float, arguments)
}

fn hull_stability(rng: &mut Rng, stations: usize, around: usize, attitudes: usize) -> Case {
    // Boxy sections 20 m wide and 12 m deep, which narrow to a line at the bow and the stern.
    let vertices = (0..=stations).flat_map(|station| {
        let along = 2.0 * station as f32 / stations as f32 - 1.0;
        (0..around).flat_map(move |k| {
            let (sin, cos) = (2.0 * PI * k as f32 / around as f32).sin_cos();
            let [y, z] = [cos, sin].map(|x| x.abs().sqrt().copysign(x));
            [60.0 * along, 10.0 * (1.0 - along.powi(4)) * y, 6.0 + 6.0 * z]
        })
    });
    let faces = (0..stations * around).flat_map(|a| {
        let b = a - a % around + (a + 1) % around;
        [a, b, b + around, a, b + around, a + around].map(|vertex| vertex as u32)
    });
    let ranges = [(0.0, 1.2), (-0.03, 0.03), (3.0, 9.0)];
    let arguments = vec![
        float_records(vertices, 3),
        records(faces.collect(), 3),
        float_records((0..attitudes).flat_map(|_| ranges.map(|(low, high)| between(rng, low, high))), 3),
        Output(4 * attitudes, attitudes),
        Length(2 * stations * around),
    ];
    linear(128 * attitudes, 128, Element::Float, arguments)
}

fn live_variables(rng: &mut Rng, functions: usize) -> Case {
    let (mut starts, mut exits, mut effects) = (vec![0], Vec::new(), Vec::new());
    for _ in 0..functions {
        let blocks = rng.u32(6..=48);
        let variables = 21 * blocks as usize;
        for block in 0..blocks {
            let ahead = (block + rng.u32(2..6)).min(blocks - 1);
            exits.extend(match rng.u32(..20) {
                _ if block == blocks - 1 => [0; 3],
                0 => [0; 3],
                1..4 => [2, block.saturating_sub(rng.u32(..8)), block + 1],
                4..13 => [2, ahead, block + 1],
                13..16 => [1, ahead, 0],
                _ => [1, block + 1, 0],
            });
            // A block writes mostly its own variables, and reads those of the blocks before it.
            let (own, mut sets) = (21 * block as usize, [[0u32; 32]; 2]);
            for _ in 0..rng.usize(4..24) {
                let read = own.saturating_sub(1 + (rng.f32().powi(3) * own as f32) as usize);
                let written = if rng.u32(..6) == 0 { rng.usize(..variables) } else { own + rng.usize(..21) };
                for (set, variable) in sets.iter_mut().zip([read, written]) {
                    set[variable / 32] |= 1 << (variable % 32);
                }
            }
            effects.extend(sets.as_flattened());
        }
        starts.push(exits.len() as u32 / 3);
    }
    let count = exits.len() / 3;
    let arguments = vec![
        records(starts, 1),
        records(exits, 3),
        records(effects, 64),
        Output(2 * count, count),
        Length(functions),
    ];
    linear(32 * functions, 128, Element::Integer, arguments)
}
