//! The cases of `benches/kernels/batch_3`.

use std::collections::VecDeque;

use fastrand::Rng;

use super::Argument::{self, Float, Input, Length, Output, Size, Word};
use super::{Case, Element, between, bytes, floats, linear, records, tiled};

pub(super) const KERNELS: &[&str] = &[
    "weno_advect",
    "sky_predict",
    "hex_forces",
    "als_update",
    "gbdt_predict",
    "arm_collision",
    "sgm_scanline",
    "ising_sweep",
    "poseidon_tree",
    "packet_scan",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    match kernel {
        "weno_advect" => weno_advect(rng, small),
        "sky_predict" => sky_predict(rng, small),
        "hex_forces" => hex_forces(rng, small),
        "als_update" => als_update(rng, small),
        "gbdt_predict" => gbdt_predict(rng, small),
        "arm_collision" => arm_collision(rng, small),
        "sgm_scanline" => sgm_scanline(rng, small),
        "ising_sweep" => ising_sweep(rng, small),
        "poseidon_tree" => poseidon_tree(rng, small),
        "packet_scan" => packet_scan(rng, small),
        _ => unreachable!("{kernel} is not in this batch"),
    }
}

fn weno_advect(rng: &mut Rng, small: bool) -> Case {
    let (nx, ny, layers) = if small { (36, 10, 3) } else { (1024, 512, 24) };
    let n = nx * ny * layers;
    // Patches of warm and cold water, with sharp fronts between them.
    let tracer = (0..n).map(|i| ((i % nx / 20 + i / nx / 28) % 2) as f32 + between(rng, 0.0, 0.2));
    let arguments = vec![
        Input(tracer.map(f32::to_bits).collect(), n),
        Length(n),
        floats(rng, n, -0.3, 1.0),
        floats(rng, n, -0.5, 0.5),
        Output(n, n),
        Size(nx),
        Size(ny),
        Float(0.2),
    ];
    tiled(nx, ny, (32, 4), Element::Float, arguments)
}

fn sky_predict(rng: &mut Rng, small: bool) -> Case {
    let (baselines, channels, sources) = if small { (35, 4, 140) } else { (8128, 64, 500) };
    let n = baselines * channels;
    let mut sky = Vec::new();
    for _ in 0..sources {
        let (l, m, flux) = (between(rng, -0.02, 0.02), between(rng, -0.02, 0.02), between(rng, 0.1, 2.0));
        sky.extend([l, m, -0.5 * (l * l + m * m), between(rng, -1.2, 0.2), flux].map(f32::to_bits));
        sky.extend([(); 3].map(|()| (flux * between(rng, -0.2, 0.2)).to_bits()));
        let shape = [between(rng, 1e-9, 1e-8), between(rng, -1e-9, 1e-9), between(rng, 1e-9, 1e-8)];
        sky.extend(shape.map(f32::to_bits));
        sky.push(u32::from(rng.u32(..4) == 0));
    }
    let ratios = (0..channels).map(|i| (0.8 + 0.4 * i as f32 / channels as f32).to_bits()).collect();
    let arguments = vec![
        floats(rng, 3 * baselines, -1e4, 1e4).of_length(baselines),
        records(ratios, 1),
        Length(channels),
        records(sky, 12),
        Length(sources),
        Output(8 * n, n),
        Length(n),
    ];
    linear(n, 128, Element::Float, arguments)
}

fn hex_forces(rng: &mut Rng, small: bool) -> Case {
    let side: usize = if small { 5 } else { 112 };
    let (n, row) = (side.pow(3), side + 1);
    let nodes = row.pow(3);
    let place = |i: usize, side: usize| [i % side, i / side % side, i / side / side];
    let elements = (0..n).flat_map(|i| {
        let [x, y, z] = place(i, side);
        let face = [0, 1, row + 1, row].map(|corner| (z * row + y) * row + x + corner);
        face.into_iter().chain(face.map(|node| node + row * row)).map(|node| node as u32)
    });
    let rest = (0..nodes).flat_map(|i| place(i, row)).map(|x| (x as f32 + between(rng, -0.1, 0.1)).to_bits());
    let arguments = vec![
        records(elements.collect(), 8),
        Length(n),
        records(rest.collect(), 3),
        floats(rng, 3 * nodes, -0.08, 0.08).of_length(nodes),
        Output(24 * n, 24 * n),
        Float(1.0),
        Float(2.5),
    ];
    linear(n, 128, Element::Float, arguments)
}

fn als_update(rng: &mut Rng, small: bool) -> Case {
    let (users, catalogue) = if small { (7, 100) } else { (65_536, 50_000) };
    let (mut starts, mut items) = (vec![0], Vec::new());
    for _ in 0..users {
        let count = 8 + (160.0 * rng.f32().powi(3)) as usize;
        items.extend((0..count).map(|_| (rng.f32().powi(2) * (catalogue - 1) as f32) as u32));
        starts.push(items.len() as u32);
    }
    let plays = floats(rng, items.len(), 1.0, 5.0);
    let gram = (0..32 * 32).map(|i| {
        let (row, column) = (i / 32, i % 32);
        if row == column { 20.0 } else { 0.3 * ((row * column) as f32).sin() }
    });
    let n = 32 * users;
    let arguments = vec![
        records(starts, 1),
        records(items, 1),
        plays,
        floats(rng, 32 * catalogue, -0.3, 0.3).of_length(catalogue),
        records(gram.map(f32::to_bits).collect(), 32),
        Output(n, n),
        Length(n),
        Float(2.0),
    ];
    linear(n, 128, Element::Float, arguments)
}

fn gbdt_predict(rng: &mut Rng, small: bool) -> Case {
    const NUMERIC: u32 = 26;
    let (rows, rounds) = if small { (150, 5) } else { (400_000, 40) };
    let (mut nodes, mut roots) = (Vec::new(), Vec::new());
    for _ in 0..4 * rounds {
        roots.push(nodes.len() as u32 / 2);
        let (mut depths, mut size) = (VecDeque::from([0]), 1);
        while let Some(depth) = depths.pop_front() {
            if depth == 8 || (depth > 2 && rng.u32(..5) == 0) {
                nodes.extend([between(rng, -0.2, 0.2).to_bits(), 1 << 24]);
                continue;
            }
            let feature = rng.u32(..32);
            let (payload, kind) = if feature < NUMERIC { (rng.f32().to_bits(), 0) } else { (rng.u32(..), 2) };
            nodes.extend([payload, size | (feature << 16) | ((kind | (4 * rng.u32(..2))) << 24)]);
            depths.extend([depth + 1; 2]);
            size += 2;
        }
    }
    let table = (0..32 * rows as u32).map(|i| match rng.u32(..20) {
        0 => f32::NAN,
        _ if i % 32 < NUMERIC => rng.f32(),
        _ => rng.u32(..36) as f32,
    });
    let arguments = vec![
        records(table.map(f32::to_bits).collect(), 1),
        records(nodes, 2),
        records(roots, 4),
        Length(rounds),
        Output(4 * rows, rows),
        Length(rows),
    ];
    linear(rows, 128, Element::Float, arguments)
}

fn arm_collision(rng: &mut Rng, small: bool) -> Case {
    let (n, obstacles) = if small { (100, 9) } else { (1 << 19, 36) };
    let mut world = Vec::new();
    for _ in 0..obstacles {
        world.extend([between(rng, -0.8, 0.8), between(rng, -0.8, 0.8), rng.f32()].map(f32::to_bits));
        world.push(rng.u32(..3));
        world.extend([(); 4].map(|()| between(rng, 0.02, 0.1).to_bits()));
    }
    let arguments = vec![
        floats(rng, 7 * n, -2.8, 2.8).of_length(n),
        records(world, 8),
        Length(obstacles),
        Output(n, n),
        Length(n),
        Float(0.15),
    ];
    linear(n, 128, Element::Float, arguments)
}

fn sgm_scanline(rng: &mut Rng, small: bool) -> Case {
    // The large case is six frames, one above another.
    let (width, height) = if small { (140, 3) } else { (640, 6 * 480) };
    let n = width * height;
    let right: Vec<u32> = (0..n).map(|_| rng.u32(..)).collect();
    let disparity = |i: usize| (i % width / 40 * 13 + i / width / 30 * 7) % 128;
    let left = (0..n)
        .map(|i| right[i.saturating_sub(disparity(i))] ^ (rng.u32(..) & rng.u32(..) & rng.u32(..)))
        .collect();
    let grey = (0..n).map(|i| disparity(i) as u8 + rng.u8(..24)).collect();
    let arguments = vec![
        records(left, 1),
        records(right, 1),
        bytes(grey),
        Output(32 * n, 32 * n),
        Size(width),
        Size(height),
        Word(10),
        Word(120),
    ];
    linear(32 * height, 128, Element::Integer, arguments)
}

fn ising_sweep(rng: &mut Rng, small: bool) -> Case {
    let (width, height) = if small { (40, 14) } else { (512, 16_384) };
    let n = width * height;
    let mut colour = || Input((0..2 * n).map(|_| rng.u32(..) & 0x1111_1111).collect(), n);
    let acceptance = (0..10).map(|i| {
        let energy = 2.0 * f64::from(2 * (i / 5) - 1) * f64::from(2 * (i % 5) - 4);
        ((-0.44 * energy).exp() * f64::from(u32::MAX)) as u32
    });
    let arguments = vec![
        colour(),
        colour(),
        records(acceptance.collect(), 1),
        Output(2 * n, n),
        Size(width),
        Size(height),
        Word(rng.u32(..)),
        Word(17),
    ];
    tiled(width, height, (32, 4), Element::Integer, arguments)
}

fn poseidon_tree(rng: &mut Rng, small: bool) -> Case {
    const CONSTANTS: usize = 9 * 16 + 13;
    let n = if small { 100 } else { 1 << 20 };
    let mut elements = |count: usize| (0..count).map(|_| rng.u32(..0x7800_0001)).collect();
    let arguments =
        vec![records(elements(16 * n), 16), Input(elements(CONSTANTS), 1), Output(8 * n, n), Length(n)];
    linear(n, 256, Element::Integer, arguments)
}

/// The Aho-Corasick automaton of `signatures`: its transitions, and each state's rules.
fn automaton(signatures: &[Vec<u8>]) -> (Argument, Argument) {
    let (mut next, mut rules) = (vec![[0; 256]], vec![0u32]);
    for (i, signature) in signatures.iter().enumerate() {
        let mut state = 0;
        for byte in signature.iter().map(|&it| usize::from(it)) {
            if next[state][byte] == 0 {
                next[state][byte] = next.len();
                next.push([0; 256]);
                rules.push(0);
            }
            state = next[state][byte];
        }
        rules[state] |= 1 << (i % 32);
    }
    let mut queue: VecDeque<_> = next[0].iter().filter(|&&it| it != 0).map(|&it| (it, 0)).collect();
    while let Some((state, fallback)) = queue.pop_front() {
        rules[state] |= rules[fallback];
        let inherited = next[fallback];
        for (target, inherited) in next[state].iter_mut().zip(inherited) {
            match *target {
                0 => *target = inherited,
                child => queue.push_back((child, inherited)),
            }
        }
    }
    let entry = |state: usize| state as u32 | if rules[state] == 0 { 0 } else { 0x8000 };
    let table = next.as_flattened().chunks(2).map(|pair| entry(pair[0]) | (entry(pair[1]) << 16)).collect();
    (records(table, 128), records(rules, 1))
}

fn packet_scan(rng: &mut Rng, small: bool) -> Case {
    let n = if small { 150 } else { 300_000 };
    let word = |rng: &mut Rng| (0..rng.usize(4..12)).map(|_| rng.u8(b'a'..=b'z')).collect();
    let signatures: Vec<Vec<u8>> = (0..200).map(|_| word(rng)).collect();
    let mut text = Vec::new();
    while text.len() < 1 << 18 {
        text.extend(if rng.u32(..100) == 0 { signatures[rng.usize(..200)].clone() } else { word(rng) });
        text.push(b' ');
    }
    let (mut capture, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..n {
        let mut frame = vec![2; 12];
        if rng.u32(..4) == 0 {
            frame.extend([0x81, 0, 0, 7]);
        }
        let protocol = [6, 6, 6, 6, 6, 17, 17, 1][rng.usize(..8)];
        match rng.u32(..20) {
            0 => frame.extend([8, 6]),
            1..5 => frame.extend([0x86, 0xdd, 0x60, 0, 0, 0, 0, 0, protocol, 64].into_iter().chain([1; 32])),
            _ => {
                let offset = u8::from(rng.u32(..30) == 0);
                frame.extend([8, 0, 0x45, 0, 0, 0, 0, 0, 0, offset, 64, protocol].into_iter().chain([1; 10]));
            }
        }
        frame.extend([rng.u8(..), rng.u8(..), rng.u8(..2), rng.u8(..), 0, 0, 0, 0]);
        if protocol == 6 {
            frame.extend([0, 0, 0, 0, rng.u8(5..9) << 4, 0x18, 0, 0, 0, 0, 0, 0]);
        }
        let length = [rng.usize(..64), rng.usize(..64), rng.usize(64..600), 1400][rng.usize(..4)];
        frame.extend(&text[rng.usize(..text.len() - length)..][..length]);
        if rng.u32(..40) == 0 {
            frame.truncate(rng.usize(..60));
        }
        capture.extend(frame);
        starts.push(capture.len() as u32);
    }
    let (transitions, rules) = automaton(&signatures);
    let arguments = vec![bytes(capture), records(starts, 1), transitions, rules, Output(2 * n, n), Length(n)];
    linear(n, 128, Element::Integer, arguments)
}
