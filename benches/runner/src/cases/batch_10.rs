//! The tenth batch of application kernels.

use std::array;
use std::collections::BTreeMap;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size};
use super::{Case, Element, between, bytes, deviate, float_records, linear, records, tiled, wide_records};

pub(super) const KERNELS: &[&str] = &[
    "jpeg_quantise",
    "lattice_commit",
    "expert_route",
    "rna_fold",
    "bond_spreads",
    "trip_zones",
    "structure_factors",
    "cloth_step",
    "wordpiece_tokens",
    "gate_timing",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "jpeg_quantise" => jpeg_quantise(rng, size(8256, 328), size(6192, 24)),
        "lattice_commit" => lattice_commit(rng, size(16_384, 6), size(256, 3)),
        "expert_route" => expert_route(rng, size(163_840, 43)),
        "rna_fold" => rna_fold(rng, size(6144, 5)),
        "bond_spreads" => bond_spreads(rng, size(1 << 18, 200)),
        "trip_zones" => trip_zones(rng, size(1 << 20, 1500)),
        "structure_factors" => structure_factors(rng, size(52, 6), size(400, 150)),
        "cloth_step" => cloth_step(rng, size(2560, 45), size(2048, 27)),
        "wordpiece_tokens" => wordpiece_tokens(rng, size(32_768, 22), size(60_000, 900)),
        "gate_timing" => gate_timing(rng, size(1 << 21, 1500)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

/// An index below `n`, of which the low ones are much the likeliest.
fn popular(rng: &mut Rng, n: usize) -> usize {
    ((n as f64).powf(rng.f64()) as usize - 1).min(n - 1)
}

fn jpeg_quantise(rng: &mut Rng, width: usize, height: usize) -> Case {
    let shades: Vec<f32> = (0..width).map(|x| (x as f32 * 0.05).sin()).collect();
    let mut plane = Vec::with_capacity(width * height);
    for y in 0..height {
        let contrast = 100.0 * (y as f32 * 0.03).cos();
        plane.extend(shades.iter().map(|shade| (116.0 + contrast * shade) as u8 + rng.u8(..24)));
    }
    let steps = (0..64).map(|place| 4 + 3 * (place / 8 + place % 8));
    let mut order: [u8; 64] = array::from_fn(|place| place as u8);
    order.sort_by_key(|place| {
        let (row, column) = (place / 8, place % 8);
        (row + column, if (row + column) % 2 == 1 { row } else { column })
    });
    let mut zigzag = vec![0; 64];
    for (rank, place) in (0..).zip(order) {
        zigzag[usize::from(place)] = rank;
    }
    let pixels = width * height;
    let arguments =
        vec![bytes(plane), bytes(steps.collect()), bytes(zigzag), Output(pixels / 2, pixels), Size(width)];
    tiled(width / 8, height, (32, 8), Element::Integer, arguments)
}

fn lattice_commit(rng: &mut Rng, signatures: usize, keys: usize) -> Case {
    const Q: i64 = 8_380_417;
    const VECTOR: usize = 4 * 256;
    // Powers of a 512th root of unity, times 2^32, in bit-reversed order.
    let root = |i: u8| {
        let power = (0..i.reverse_bits()).fold((1 << 32) % Q, |power, _| power * 1753 % Q);
        (if power > Q / 2 { power - Q } else { power }) as u32
    };
    let arguments = vec![
        records((0..keys * 4 * VECTOR).map(|_| rng.u32(..Q as u32)).collect(), 4 * VECTOR),
        records((0..signatures).map(|_| popular(rng, keys) as u32).collect(), 1),
        records((0..signatures * VECTOR).map(|_| rng.i32(-131_071..=131_072) as u32).collect(), VECTOR),
        records((0..=255).map(root).collect(), 1),
        Output(signatures * VECTOR, signatures),
    ];
    linear(signatures * 128, 128, Element::Integer, arguments)
}

fn expert_route(rng: &mut Rng, tokens: usize) -> Case {
    let arguments = vec![
        float_records((0..tokens * 256).map(|_| deviate(rng) - 1.0), 8),
        float_records((0..256).map(|_| 0.1 * deviate(rng)), 8),
        Output(tokens * 256, tokens * 32),
        Float(2.5),
        Length(tokens),
    ];
    linear(tokens * 32, 256, Element::Float, arguments)
}

fn rna_fold(rng: &mut Rng, strands: usize) -> Case {
    const STACKING: [[i32; 6]; 6] = [
        [-24, -33, -21, -14, -21, -21],
        [-33, -34, -25, -15, -22, -24],
        [-21, -25, 13, -5, -14, -13],
        [-14, -15, -5, 3, -6, -10],
        [-21, -22, -14, -6, -11, -9],
        [-21, -24, -13, -10, -9, -13],
    ];
    let (mut letters, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..strands {
        letters.extend((0..rng.usize(60..=96)).map(|_| b"ACGU"[rng.usize(..4)]));
        starts.push(letters.len() as u32);
    }
    let hairpin = |bases: u8| (54.0 + 10.8 * (f32::from(bases.max(3)) / 3.0).ln()) as u32;
    let arguments = vec![
        bytes(letters),
        records(starts, 1),
        records(STACKING.as_flattened().iter().map(|&energy| energy as u32).collect(), 6),
        records((0..96).map(hairpin).collect(), 1),
        Output(strands, strands),
    ];
    linear(strands * 96, 96, Element::Integer, arguments)
}

fn bond_spreads(rng: &mut Rng, count: usize) -> Case {
    const TENORS: [f64; 14] = [0.02, 0.08, 0.25, 0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 7.0, 10.0, 15.0, 20.0, 30.0];
    let bonds = (0..count).flat_map(|_| {
        let kind = [0, 0, 0, 0, 1, 2][rng.usize(..6)];
        let per_year = [1, 2, 2][rng.usize(..3)];
        let years = [5, 10, 10, 20][rng.usize(..4)];
        let payments = rng.u64(per_year + 1..=per_year * years);
        let period = 1.0 / per_year as f64;
        let coupon = if kind == 2 { 0.005 + 0.015 * rng.f64() } else { 0.04 + 0.03 * rng.f64() };
        let terms = [0.94 + 0.08 * rng.f64(), coupon, period * (0.05 + 0.95 * rng.f64()), period];
        terms.map(f64::to_bits).into_iter().chain([payments | kind << 32])
    });
    let knots = TENORS.iter().flat_map(|&time| [time, 0.042 - 0.012 * (-time / 4.0).exp()].map(f64::to_bits));
    let arguments = vec![
        wide_records(bonds, 5),
        wide_records(knots, 2),
        Output(3 * count, count),
        Length(count),
        Length(TENORS.len()),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn trip_zones(rng: &mut Rng, trips: usize) -> Case {
    const ACROSS: usize = 16;
    const ZONES: usize = ACROSS * ACROSS;
    // Each side of a zone has this many edges, which it shares with its neighbour.
    const EDGES: usize = 6;
    const MESH: usize = ACROSS * EDGES + 1;
    let mesh: Vec<[u32; 2]> = (0..MESH * MESH)
        .map(|i| {
            let (x, y) = ((i % MESH) as f32, (i / MESH) as f32);
            let bent = [x + 2.0 * (0.13 * y).sin(), y + 2.0 * (0.11 * x).cos()];
            bent.map(|along| (40_000.0 + 10_000.0 * (along + between(rng, -0.3, 0.3))) as u32)
        })
        .collect();
    let (mut zones, mut vertices, mut cells) = (Vec::new(), Vec::new(), vec![Vec::new(); 64 * 64]);
    for zone in 0..ZONES {
        let corner = (zone / ACROSS * MESH + zone % ACROSS) * EDGES;
        let mut at = corner;
        let mut ring = vec![mesh[at]];
        for step in [1, MESH as isize, -1, -(MESH as isize)] {
            for _ in 0..EDGES {
                at = at.wrapping_add_signed(step);
                ring.push(mesh[at]);
            }
        }
        let bound = |pick: fn(u32, u32) -> u32| {
            ring.iter().fold(ring[0], |[x, y], point| [pick(x, point[0]), pick(y, point[1])])
        };
        let (low, high) = (bound(u32::min), bound(u32::max));
        for y in low[1] >> 14..=high[1] >> 14 {
            for x in low[0] >> 14..=high[0] >> 14 {
                cells[(y * 64 + x) as usize].push(zone as u32);
            }
        }
        zones.extend([low, high, [vertices.len(), vertices.len() + ring.len()].map(|n| n as u32)]);
        vertices.extend(ring);
    }
    let mut cell_starts = vec![0];
    for (i, cell) in cells.iter().enumerate() {
        cell_starts.push(cell_starts[i] + cell.len() as u32);
    }
    let rides = (0..trips).flat_map(|_| {
        let from: [f32; 2] = array::from_fn(|_| 520_000.0 + 180_000.0 * deviate(rng));
        let to = from.map(|along| along + 110_000.0 * deviate(rng));
        let cents = 300.0 + 0.01 * (to[0] - from[0]).hypot(to[1] - from[1]);
        [from[0], from[1], to[0], to[1], cents, between(rng, 1.0, 4.0)].map(|value| value as i32 as u32)
    });
    let arguments = vec![
        records(rides.collect(), 6),
        records(zones.into_flattened(), 6),
        records(vertices.into_flattened(), 2),
        records(cell_starts, 1),
        records(cells.concat(), 1),
        Output(3 * ZONES * ZONES, ZONES * ZONES),
        Length(trips),
        Length(ZONES),
    ];
    linear(trips, 256, Element::Counter, arguments)
}

fn structure_factors(rng: &mut Rng, orders: usize, atoms: usize) -> Case {
    const CELL: [f32; 3] = [58.0, 66.0, 74.0];
    // Carbon, nitrogen, oxygen and sulphur.
    const ELEMENTS: [[f32; 9]; 4] = [
        [2.31, 1.02, 1.589, 0.865, 20.844, 10.208, 0.569, 51.651, 0.216],
        [12.213, 3.132, 2.013, 1.166, 0.006, 9.893, 28.998, 0.583, -11.529],
        [3.049, 2.287, 1.546, 0.867, 13.277, 5.701, 0.324, 32.909, 0.251],
        [6.905, 5.203, 1.438, 1.586, 1.468, 22.215, 0.254, 56.172, 0.867],
    ];
    // The space group P 21 21 21: the signs of the axes, and a shift.
    const MATES: [[f32; 6]; 4] = [
        [1.0, 1.0, 1.0, 0.0, 0.0, 0.0],
        [-1.0, -1.0, 1.0, 0.5, 0.0, 0.5],
        [-1.0, 1.0, -1.0, 0.0, 0.5, 0.5],
        [1.0, -1.0, -1.0, 0.5, 0.5, 0.0],
    ];
    let count = orders.pow(3) - 1;
    let reflections = (1..=count).flat_map(|i| {
        let miller = [i / orders / orders, i / orders % orders, i % orders].map(|index| index as f32);
        let s2 = miller.iter().zip(CELL).map(|(index, edge)| (0.5 * index / edge).powi(2)).sum();
        miller.into_iter().chain([s2])
    });
    let model = (0..atoms).flat_map(|_| {
        let occupancy = if rng.u8(..10) == 0 { 0.5 } else { 1.0 };
        let site = [rng.f32(), rng.f32(), rng.f32(), between(rng, 6.0, 25.0), occupancy];
        site.map(f32::to_bits).into_iter().chain([[0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3][rng.usize(..12)]])
    });
    let symmetries = MATES.map(|[x, y, z, u, v, w]| [x, 0.0, 0.0, 0.0, y, 0.0, 0.0, 0.0, z, u, v, w]);
    let arguments = vec![
        float_records(reflections, 4),
        records(model.collect(), 6),
        float_records(ELEMENTS.into_iter().flatten(), 9),
        float_records(symmetries.into_iter().flatten(), 12),
        Output(2 * count, count),
        Length(count),
        Length(atoms),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn cloth_step(rng: &mut Rng, width: usize, height: usize) -> Case {
    let (count, spacing) = (width * height, 2.0 / width as f32);
    let particles = (0..count).flat_map(|i| {
        let (x, y) = ((i % width) as f32 * spacing - 1.0, (i / width) as f32 * spacing - 0.7);
        let (sin, cos) = (5.0 * x + 3.0 * y).sin_cos();
        let [x, y, z] = [x, y, 0.03 * sin].map(|along| along + spacing * between(rng, -0.02, 0.02));
        [x, y, z, 0.1 * sin, between(rng, -0.02, 0.02), 0.6 * cos]
    });
    let arguments = vec![
        float_records(particles, 6),
        Output(6 * count, count),
        Size(width),
        Size(height),
        Float(spacing),
        Float(5e-4),
    ];
    tiled(width, height, (32, 8), Element::Float, arguments)
}

fn wordpiece_tokens(rng: &mut Rng, count: usize, lexicon: usize) -> Case {
    const ROW: usize = 128;
    let syllable = |rng: &mut Rng| {
        let letters = [&b"tnsrhldcmfpgwbvk"[..], b"eaoiu", b"nrstl"].map(|set| set[rng.usize(..set.len())]);
        letters[..rng.usize(2..=3)].to_vec()
    };
    // Common words are short.
    let lexicon: Vec<Vec<u8>> = (0..lexicon)
        .map(|rank| (0..rng.u32(1..=1 + (rank + 1).ilog10())).flat_map(|_| syllable(rng)).collect())
        .collect();
    let letters = || (b'a'..=b'z').map(|letter| vec![letter]);
    let starts: Vec<_> = letters().chain(lexicon[..lexicon.len() / 3].iter().cloned()).collect();
    let endings = (0..lexicon.len() / 12).map(|i| (0..=i % 2).flat_map(|_| syllable(rng)).collect());
    let endings: Vec<_> = letters().chain(endings).collect();

    // In the order of depth, root and spelling, the children of a node are side by side.
    let mut prefixes = BTreeMap::new();
    let pieces = starts.iter().map(|piece| (0, piece)).chain(endings.iter().map(|piece| (1, piece)));
    for (token, (root, piece)) in (2..).zip(pieces) {
        for depth in 0..piece.len() {
            prefixes.entry((depth, root, &piece[..depth])).or_insert(0);
        }
        prefixes.insert((piece.len(), root, &piece[..]), token);
    }
    let order: Vec<_> = prefixes.keys().copied().collect();
    let nodes = prefixes.iter().flat_map(|(&(depth, root, prefix), &token)| {
        let bound = |last: u8| {
            let child = [prefix, &[last]].concat();
            order.partition_point(|&other| other < (depth + 1, root, &child[..])) as u32
        };
        [bound(0), bound(u8::MAX), token]
    });
    let labels = order.iter().map(|(_, _, prefix)| prefix.last().copied().unwrap_or(0));

    let (mut text, mut words, mut sentences) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..count {
        let first = words.len() as u32;
        for place in 0..rng.usize(12..120) {
            let start = text.len();
            text.extend(&lexicon[popular(rng, lexicon.len())]);
            match rng.u8(..100) {
                0 => text.push(rng.u8(b'0'..=b'9')),
                1..16 => text.extend(&endings[popular(rng, endings.len())]),
                _ => {}
            }
            if place == 0 || rng.u8(..16) == 0 {
                text[start].make_ascii_uppercase();
            }
            words.push([start as u32, text.len() as u32]);
            text.push(b' ');
        }
        sentences.extend([first, words.len() as u32]);
    }
    let arguments = vec![
        bytes(text),
        records(words.into_flattened(), 2),
        records(sentences, 2),
        records(nodes.collect(), 3),
        bytes(labels.collect()),
        Output(count * ROW, count * ROW),
        Length(count),
    ];
    linear(count * 32, 128, Element::Integer, arguments)
}

fn gate_timing(rng: &mut Rng, count: usize) -> Case {
    const POINTS: usize = 7;
    const ARC: usize = 1 + 2 * POINTS + 4 * POINTS * POINTS;
    // Times are in picoseconds, and loads in femtofarads.
    let (mut library, mut cells) = (Vec::new(), Vec::new());
    for _ in 0..120 {
        let (inputs, sense) = ([1, 2, 2, 2, 3, 3, 4][rng.usize(..7)], [0, 0, 1, 1, 1, 2][rng.usize(..6)]);
        let drive = between(rng, 0.5, 4.0);
        let slews: [f32; POINTS] = array::from_fn(|k| (4 << k) as f32);
        let loads: [f32; POINTS] = array::from_fn(|k| 0.3 * drive * (1 << k) as f32);
        let first = (library.len() / ARC) as u32;
        cells.push(first..first + inputs);
        for _ in 0..inputs {
            library.push(sense);
            library.extend(slews.into_iter().chain(loads).map(f32::to_bits));
            for _ in 0..4 {
                let (intrinsic, resistance) = (between(rng, 5.0, 25.0), between(rng, 3.0, 6.0) / drive);
                let time = |slew: f32, load: f32| intrinsic + resistance * load + 0.4 * (slew * load).sqrt();
                library.extend(slews.iter().flat_map(|&slew| loads.map(|load| time(slew, load).to_bits())));
            }
        }
    }
    // Gates of a kind come in runs, and most read nets nearby.
    let (mut gates, mut pins, mut cell) = (Vec::new(), Vec::new(), 0);
    for gate in 0..count {
        if rng.u8(..24) == 0 {
            cell = popular(rng, cells.len());
        }
        gates.extend([pins.len() as u32, cells[cell].len() as u32, between(rng, 0.4, 20.0).to_bits()]);
        for arc in cells[cell].clone() {
            let reach = if rng.u8(..8) == 0 { count } else { 256 };
            let net = (gate + rng.usize(..reach)) % count;
            pins.push([net as u32, arc, between(rng, 0.2, 12.0).to_bits()]);
        }
    }
    let edges = (0..2 * count).flat_map(|_| [between(rng, 100.0, 400.0), between(rng, 5.0, 150.0)]);
    let arguments = vec![
        records(gates, 3),
        records(pins.into_flattened(), 3),
        records(library, ARC),
        float_records(edges, 4),
        Output(4 * count, count),
        Length(count),
    ];
    linear(count, 256, Element::Float, arguments)
}
