//! The cases of `benches/kernels/batch_4`.

use std::array;
use std::f64::consts::{PI, TAU};

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, float_records, floats, linear, records, unit, wide_records, words,
};

pub(super) const KERNELS: &[&str] = &[
    "skin_mesh",
    "soil_heat",
    "track_fit",
    "pulse_compress",
    "pq_search",
    "chess_moves",
    "lz4_pages",
    "kmer_sketch",
    "orbit_look",
    "route_two_opt",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    match kernel {
        "skin_mesh" => skin_mesh(rng, small),
        "soil_heat" => soil_heat(rng, small),
        "track_fit" => track_fit(rng, small),
        "pulse_compress" => pulse_compress(rng, small),
        "pq_search" => pq_search(rng, small),
        "chess_moves" => chess_moves(rng, small),
        "lz4_pages" => lz4_pages(rng, small),
        "kmer_sketch" => kmer_sketch(rng, small),
        "orbit_look" => orbit_look(rng, small),
        "route_two_opt" => route_two_opt(rng, small),
        _ => unreachable!("{kernel} is not in this batch"),
    }
}

fn skin_mesh(rng: &mut Rng, small: bool) -> Case {
    let (characters, vertices_each, joints) = if small { (3, 150, 12) } else { (300, 20_000, 96) };
    let n = characters * vertices_each;
    let mut vertices = Vec::with_capacity(8 * n);
    for i in 0..n {
        // Neighbouring vertices hang from neighbouring joints.
        let near = i % vertices_each * (joints - 4) / vertices_each;
        vertices.extend([(); 3].map(|()| between(rng, -1.0, 1.0).to_bits()));
        vertices.push(near as u32 * 0x0101_0101 + (rng.u32(..) & 0x0303_0303));
        vertices.extend(unit([between(rng, -1.0, 1.0), between(rng, -1.0, 1.0), 0.5]).map(f32::to_bits));
        vertices.push(rng.u32(..) & 0x1f3f_7fff | 0x80);
    }
    let mut poses = Vec::new();
    for _ in 0..characters * joints {
        let sign = if rng.bool() { 1.0 } else { -1.0 };
        let [x, y, z, w] = unit(array::from_fn(|d| if d == 3 { sign } else { between(rng, -0.5, 0.5) }));
        let [a, b, c] = [(); 3].map(|()| between(rng, -0.5, 0.5));
        poses.extend([x, y, z, w]);
        poses.extend([a * w + b * z - c * y, b * w + c * x - a * z, c * w + a * y - b * x]);
        poses.push(-(a * x + b * y + c * z));
    }
    let arguments = vec![
        records(vertices, 8),
        float_records(poses, 8),
        Output(6 * n, n),
        Length(n),
        Size(vertices_each),
        Size(joints),
    ];
    linear(n, 256, Element::Float, arguments)
}

fn soil_heat(rng: &mut Rng, small: bool) -> Case {
    let (columns, layers, textures) = (if small { 300 } else { 1920 * 960 }, 16, 12);
    let n = columns * layers;
    let climate = |i: usize| 25.0 - 40.0 * (i % columns) as f32 / columns as f32;
    let ranges = [(0.35, 0.5), (1.1e6, 1.4e6), (0.15, 0.3), (1.2, 2.2), (2.0, 3.2)];
    let arguments = vec![
        float_records((0..n).map(|i| climate(i) + between(rng, -3.0, 3.0)), 1),
        floats(rng, n, 0.05, 0.45),
        floats(rng, columns, -80.0, 150.0),
        Length(columns),
        bytes((0..columns).map(|_| rng.u8(..textures)).collect()),
        float_records((0..textures).flat_map(|_| ranges.map(|(low, high)| between(rng, low, high))), 5),
        float_records((0..layers).map(|k| 0.02 * 1.3f32.powi(k as i32)), 1),
        Output(n, n),
        Float(1800.0),
    ];
    linear(columns, 128, Element::Float, arguments)
}

fn track_fit(rng: &mut Rng, small: bool) -> Case {
    let (tracks, planes, gap, field, error) = (if small { 200 } else { 1_000_000 }, 20, 0.2, 0.1, 0.1);
    let strips: Vec<(f32, f32)> = (0..planes).map(|k| [0.0f32, 0.8, -0.8, 1.5][k % 4].sin_cos()).collect();
    let (mut seeds, mut starts, mut hits) = (Vec::new(), vec![0], Vec::new());
    for _ in 0..tracks {
        let state = [0.5, 0.5, 0.3, 0.3, 1.0].map(|limit| between(rng, -limit, limit));
        seeds.extend(state.map(|value| value + between(rng, -0.1, 0.1)));
        let [mut x, mut y, mut tx, ty, qop] = state;
        // Some tracks leave early, and a plane misses one in ten.
        for (plane, (sin, cos)) in strips.iter().enumerate().take(rng.usize(12..=planes + 6)) {
            let turn = -field * gap * qop;
            (x, y, tx) = (x + gap * (tx + 0.5 * turn), y + gap * ty, tx + turn);
            if rng.u8(..10) > 0 {
                let spread = if rng.u8(..50) == 0 { 6.0 * error } else { 1.7 * error };
                hits.extend([plane as u32, (cos * x + sin * y + between(rng, -spread, spread)).to_bits()]);
            }
        }
        starts.push(hits.len() as u32 / 2);
    }
    let plane = |(k, &(sin, cos))| [gap * (k + 1) as f32, cos, sin, error * error, field, 1e-4];
    let arguments = vec![
        float_records(seeds, 5),
        records(starts, 1),
        records(hits, 2),
        float_records(strips.iter().enumerate().flat_map(plane), 6),
        Output(6 * tracks, tracks),
        Length(tracks),
    ];
    linear(tracks, 128, Element::Float, arguments)
}

fn pulse_compress(rng: &mut Rng, small: bool) -> Case {
    let (pulses, bins) = (if small { 2 } else { 24_576 }, 1024);
    let n = pulses * bins;
    let phasor = |gain: f64, angle: f64| [(gain * angle.cos()) as f32, (gain * angle.sin()) as f32];
    // The match of a linear chirp, under a Hamming window.
    let filter = (0..bins).flat_map(|bin| {
        let frequency = ((bin + bins / 2) % bins) as f64 / bins as f64 - 0.5;
        phasor(0.54 + 0.46 * (TAU * frequency).cos(), PI * 200.0 * frequency * frequency)
    });
    let twiddles = (0..bins).flat_map(|k| phasor(1.0, -TAU * k as f64 / bins as f64));
    let arguments = vec![words(rng, n), float_records(filter, 2), float_records(twiddles, 2), Output(n, n)];
    linear(n / 4, 256, Element::Float, arguments)
}

fn pq_search(rng: &mut Rng, small: bool) -> Case {
    let (queries, probes, lists, longest) = if small { (2, 2, 3, 900) } else { (1024, 8, 1024, 4000) };
    let mut starts = vec![0];
    for list in 0..lists {
        // The first list has fewer vectors than are asked for.
        starts.push(starts[list] + if list == 0 { 5 } else { rng.u32(longest / 8..longest) });
    }
    let (vectors, searches) = (starts[lists] as usize, queries * probes);
    let first = rng.usize(..lists);
    let arguments = vec![
        words(rng, 16 * queries).of_length(queries),
        records((0..searches).map(|i| ((first + i * 389) % lists) as u32).collect(), 1),
        words(rng, 16 * lists).of_length(lists),
        words(rng, 16 * 256).of_length(16),
        records(starts, 1),
        words(rng, 4 * vectors).of_length(vectors),
        Output(16 * searches, 8 * searches),
    ];
    Case { grid: (probes as u32, queries as u32), block: (256, 1), arguments, element: Element::Integer }
}

fn chess_moves(rng: &mut Rng, small: bool) -> Case {
    let n = if small { 70 } else { 300_000 };
    let mut boards = Vec::new();
    for _ in 0..n {
        let mut board = [0u64; 8];
        for colour in 0..2 {
            for (piece, count) in [8, 2, 2, 2, 1, 1].into_iter().enumerate() {
                for _ in 0..count {
                    if piece != 5 && rng.u8(..4) == 0 {
                        continue;
                    }
                    // Pawns and kings keep to their own side of the board, but for the odd runner.
                    let ranks = match piece {
                        0 if rng.u8(..8) == 0 => 8..56,
                        0 => 8..32,
                        5 => 0..16,
                        _ => 0..56,
                    };
                    let squares = std::iter::repeat_with(|| 1 << (rng.usize(ranks.clone()) ^ (56 * colour)));
                    let mut free = squares.filter(|square| (board[6] | board[7]) & square == 0);
                    let square: u64 = free.next().expect("it repeats for ever");
                    board[piece] |= square;
                    board[6 + colour] |= square;
                }
            }
        }
        boards.extend(board);
    }
    let relations: [fn(i32, i32) -> bool; 6] = [
        |file, _| file == 0,
        |_, rank| rank == 0,
        |file, rank| file == rank,
        |file, rank| file == -rank,
        |file, rank| (file * rank).abs() == 2,
        |file, rank| file.abs().max(rank.abs()) == 1,
    ];
    let reaches = (0..64).flat_map(|from| {
        relations.map(|related| {
            let reached = (0..64).filter(|&to| to != from && related(to % 8 - from % 8, to / 8 - from / 8));
            reached.map(|to| 1u64 << to).sum()
        })
    });
    let arguments = vec![wide_records(boards, 8), wide_records(reaches, 6), Output(3 * n, n), Length(n)];
    linear(n, 128, Element::Integer, arguments)
}

fn lz4_pages(rng: &mut Rng, small: bool) -> Case {
    let (pages, page_size) = if small { (6, 2048) } else { (8192, 8192) };
    let extend_length = |stream: &mut Vec<u8>, length: usize| {
        if let Some(rest) = length.checked_sub(15) {
            stream.extend(std::iter::repeat_n(255, rest / 255).chain([(rest % 255) as u8]));
        }
    };
    let length = |rng: &mut Rng, usual: usize| match rng.u8(..100) {
        0 => rng.usize(..400),
        1..10 => rng.usize(..60),
        _ => rng.usize(..usual),
    };
    let (mut streams, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..pages {
        let mut at = 0;
        while at < page_size {
            let (literals, extra) = (length(rng, 10).max(usize::from(at == 0)), length(rng, 24));
            let is_last = at + literals + extra + 4 + 12 > page_size;
            let (literals, extra) = if is_last { (page_size - at, 0) } else { (literals, extra) };
            streams.push((literals.min(15) << 4 | extra.min(15)) as u8);
            extend_length(&mut streams, literals);
            streams.extend((0..literals).map(|_| rng.u8(..)));
            at += literals;
            if !is_last {
                let farthest = if rng.u8(..8) == 0 { at.min(8) } else { at };
                streams.extend((rng.usize(1..=farthest) as u16).to_le_bytes());
                extend_length(&mut streams, extra);
                at += extra + 4;
            }
        }
        starts.push(streams.len() as u32);
    }
    let n = pages * page_size;
    let arguments =
        vec![bytes(streams), records(starts, 1), Length(pages), Output(n / 4, n), Size(page_size)];
    linear(32 * pages, 128, Element::Integer, arguments)
}

fn kmer_sketch(rng: &mut Rng, small: bool) -> Case {
    let (reads, bases, width_bits) = if small { (100, 2000, 10) } else { (400_000, 5_000_000, 20) };
    let genome: Vec<u8> = (0..bases).map(|_| b"ACGTACGTACGTacgt"[rng.usize(..16)]).collect();
    let (mut letters, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..reads {
        let (start, length) = (letters.len(), rng.usize(100..=150));
        letters.extend(&genome[rng.usize(..bases - length)..][..length]);
        if rng.u8(..5) == 0 {
            letters[start + rng.usize(..length)] = b'N';
        }
        starts.push(letters.len() as u32);
    }
    let n = 3 << width_bits;
    let arguments = vec![bytes(letters), records(starts, 1), Length(reads), Output(n, n), Word(width_bits)];
    linear(reads, 128, Element::Counter, arguments)
}

fn orbit_look(rng: &mut Rng, small: bool) -> Case {
    let (satellites, steps, stations) = if small { (12, 25, 3) } else { (6000, 720, 40) };
    let orbits = (0..satellites).flat_map(|i| {
        // Most are low and nearly circular.
        let eccentricity = rng.f64() * if i % 6 == 0 { 0.74 } else { 0.02 };
        let axis = (6750.0 + 1200.0 * rng.f64()) / (1.0 - eccentricity);
        [axis, eccentricity, 1.8 * rng.f64(), TAU * rng.f64(), TAU * rng.f64(), TAU * rng.f64()]
    });
    let orbits = wide_records(orbits.map(f64::to_bits), 6);
    let sites = (0..stations).flat_map(|_| {
        let ((sin_lat, cos_lat), (sin, cos)) =
            ((2.4 * rng.f64() - 1.2).sin_cos(), (TAU * rng.f64()).sin_cos());
        let up = [cos_lat * cos, cos_lat * sin, sin_lat];
        [up.map(|x| 6371.0 * x), [-sin, cos, 0.0], [-sin_lat * cos, -sin_lat * sin, cos_lat], up]
    });
    let sites = wide_records(sites.flatten().map(f64::to_bits), 12);
    let n = satellites * steps;
    let trackers = records((0..satellites).map(|_| rng.u32(..stations)).collect(), 1);
    let arguments = vec![orbits, trackers, sites, Output(3 * n, n), Length(n), Size(steps), Float(120.0)];
    linear(n, 128, Element::Float, arguments)
}

fn route_two_opt(rng: &mut Rng, small: bool) -> Case {
    let (routes, longest, max_moves) = if small { (3, 60, 6) } else { (1024, 200, 10) };
    let mut starts = vec![0];
    for route in 0..routes {
        // The first round is so short that it runs out of moves.
        starts.push(starts[route] + if route == 0 { 6 } else { rng.u32(longest / 2..=longest) });
    }
    let n = starts[routes] as usize;
    let mut customers: Vec<u32> = (0..n as u32).collect();
    rng.shuffle(&mut customers);
    let places = records((0..n).map(|_| rng.u32(..) & 0x3fff_3fff).collect(), 1);
    let arguments = vec![places, records(customers, 1), records(starts, 1), Output(n, n), Size(max_moves)];
    linear(256 * routes, 256, Element::Integer, arguments)
}
