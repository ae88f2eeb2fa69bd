//! The thirty-first batch of application kernels.

use std::array;
use std::f32::consts::{PI, TAU};

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, deviate, float_records, linear, records, short_records, wide_records,
};

pub(super) const KERNELS: &[&str] = &[
    "jet_clusters",
    "mie_spheres",
    "fsst_strings",
    "trie_hashes",
    "circadian_cells",
    "joint_histogram",
    "peridynamic_bonds",
    "priority_cuts",
    "wavelet_lifting",
    "mineral_unmix",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "jet_clusters" => jet_clusters(rng, size(3072, 3)),
        "mie_spheres" => mie_spheres(rng, size(2000, 50), size(400, 5)),
        "fsst_strings" => fsst_strings(rng, size(16_384, 11), size(1600, 400)),
        "trie_hashes" => trie_hashes(rng, size(400_000, 150)),
        "circadian_cells" => circadian_cells(rng, size(528, 2), size(128, 32)),
        "joint_histogram" => {
            joint_histogram(rng, [size(224, 40), size(224, 14), size(160, 9)], size(13, 3), size(120, 2))
        }
        "peridynamic_bonds" => peridynamic_bonds(rng, [size(128, 9), size(64, 7), size(48, 6)]),
        "priority_cuts" => priority_cuts(rng, size(200_000, 300)),
        "wavelet_lifting" => wavelet_lifting(rng, size(8192, 150), size(4320, 70)),
        "mineral_unmix" => mineral_unmix(rng, size(1024 * 512, 300)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

/// A few hard sprays of pions over a soft background.
fn jet_clusters(rng: &mut Rng, events: usize) -> Case {
    const SLOTS: usize = 128;
    let (mut particles, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..events {
        let axes =
            Vec::from_iter((0..rng.usize(2..=5)).map(|_| (between(rng, -2.0, 2.0), between(rng, -PI, PI))));
        for _ in 0..rng.usize(60..=SLOTS) {
            let (eta, phi, mean) = if rng.f32() < 0.6 {
                let (eta, phi) = axes[rng.usize(..axes.len())];
                (eta + 0.15 * deviate(rng), phi + 0.15 * deviate(rng), 8.0)
            } else {
                (between(rng, -2.5, 2.5), between(rng, -PI, PI), 0.7)
            };
            let pt = 0.5 - mean * (1.0 - rng.f32()).ln();
            particles.extend([
                pt * phi.cos(),
                pt * phi.sin(),
                pt * eta.sinh(),
                (pt * eta.cosh()).hypot(0.14),
            ]);
        }
        starts.push(particles.len() as u32 / 4);
    }
    let slots = events * SLOTS;
    let arguments =
        vec![float_records(particles, 4), records(starts, 1), Output(4 * slots, slots), Float(0.4)];
    linear(slots, SLOTS as u32, Element::Float, arguments)
}

/// Dust of up to 2.5 micrometres, from violet light to the near infrared.
fn mie_spheres(rng: &mut Rng, radii: usize, bands: usize) -> Case {
    let sizes = (0..radii).map(|i| 0.05 * 50f32.powf(i as f32 / radii as f32));
    let optics = (0..bands).flat_map(|band| {
        let wavelength = 0.38 + 0.9 * band as f32 / bands as f32;
        [TAU / wavelength, between(rng, 1.45, 1.56), between(rng, 0.001, 0.02)]
            .map(|x| f64::from(x).to_bits())
    });
    let count = radii * bands;
    let arguments = vec![
        float_records(sizes, 1),
        Length(radii),
        wide_records(optics, 3),
        Output(4 * count, count),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn fsst_strings(rng: &mut Rng, pages: usize, tokens: usize) -> Case {
    const ESCAPE: u8 = 255;
    let lengths: [u8; 256] = array::from_fn(|_| [1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8][rng.usize(..12)]);
    let symbols =
        lengths.map(|length| (0..length).fold(0, |word, _| word << 8 | u64::from(rng.u8(b'a'..=b'z'))));
    let (mut codes, mut headers, mut text) = (Vec::new(), Vec::new(), 0);
    for _ in 0..pages {
        let (first_code, first_byte) = (codes.len(), text);
        for _ in 0..rng.usize(tokens * 3 / 4..=tokens * 5 / 4) {
            if rng.f32() < 0.04 {
                codes.extend([ESCAPE, if rng.f32() < 0.1 { ESCAPE } else { rng.u8(128..) }]);
                text += 1;
            } else {
                let code = rng.u8(..ESCAPE).min(rng.u8(..ESCAPE));
                codes.push(code);
                text += usize::from(lengths[usize::from(code)]);
            }
        }
        headers.extend([first_code, codes.len() - first_code, first_byte].map(|n| n as u32));
    }
    let arguments = vec![
        wide_records(symbols, 1),
        bytes(lengths.to_vec()),
        records(headers, 3),
        Length(pages),
        bytes(codes),
        Output(text.div_ceil(4), text),
    ];
    linear(32 * pages, 256, Element::Integer, arguments)
}

/// Leaves that hold accounts, and branches of two to sixteen children.
fn trie_hashes(rng: &mut Rng, count: usize) -> Case {
    let (mut nodes, mut encoded) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let length =
            if rng.f32() < 0.7 { rng.u32(104..=148) } else { 20 + 32 * rng.u32(2..=16).min(rng.u32(2..=16)) };
        nodes.extend([encoded.len() as u32, length]);
        encoded.extend((0..=length / 8).map(|_| rng.u64(..)));
    }
    let arguments =
        vec![records(nodes, 2), Length(count), wide_records(encoded, 1), Output(8 * count, count)];
    linear(count, 128, Element::Integer, arguments)
}

/// Rates per hour, about the published ones.
fn circadian_cells(rng: &mut Rng, variants: usize, cells: usize) -> Case {
    const RATES: [f32; 16] =
        [1.0, 50.0, 1.0, 100.0, 50.0, 500.0, 0.01, 50.0, 50.0, 5.0, 2.0, 1.0, 1.0, 0.2, 10.0, 0.5];
    let rates = (0..variants).flat_map(|_| RATES.map(|rate| rate * between(rng, 0.85, 1.15)));
    let bins = variants * 8 * 64;
    let arguments = vec![float_records(rates, 16), Output(bins, bins), Float(0.08), Word(2002)];
    linear(variants * cells, cells as u32, Element::Counter, arguments)
}

/// A head in two contrasts, under small turns and shifts.
fn joint_histogram(rng: &mut Rng, size: [usize; 3], trials: usize, blocks: usize) -> Case {
    let [width, height, depth] = size;
    let (mut fixed, mut moving) = (Vec::new(), Vec::new());
    for i in 0..width * height * depth {
        let at = [i % width, i / width % height, i / (width * height)];
        let [x, y, z] = array::from_fn(|k| 2.0 * (at[k] as f32 + 0.5) / size[k] as f32 - 1.0);
        let tissue = 0.5 + 0.25 * (9.0 * x + 4.0 * z).sin() + 0.2 * (13.0 * y).cos() * (7.0 * z).sin();
        let is_inside = x * x + y * y + z * z < 1.1;
        fixed.push(if is_inside { (20.0 + 210.0 * tissue + 6.0 * deviate(rng)) as u8 } else { 0 });
        moving.push(if is_inside {
            (240.0 - 220.0 * tissue * tissue + 8.0 * deviate(rng)) as u8
        } else {
            rng.u8(..8)
        });
    }
    let poses = (0..trials).flat_map(|_| {
        let [a, b, c] = array::from_fn(|_| 0.02 * deviate(rng));
        let [x, y, z] = array::from_fn(|_| 1.5 * deviate(rng));
        [1.0, -c, b, x, c, 1.0, -a, y, -b, a, 1.0, z].map(|entry| (entry * 65536.0) as i32 as u32)
    });
    let bins = trials * 64 * 64;
    let arguments = vec![
        bytes(fixed),
        bytes(moving),
        records(poses.collect(), 12),
        Output(bins, bins),
        Size(width),
        Size(height),
        Size(depth),
    ];
    Case { grid: (blocks as u32, trials as u32), block: (256, 1), arguments, element: Element::Counter }
}

/// A reinforced beam in tension, with a crack opening across its middle.
fn peridynamic_bonds(rng: &mut Rng, size: [usize; 3]) -> Case {
    let [length, width, height] = size;
    let count = length * width * height;
    let offsets: Vec<[isize; 3]> = (0..343)
        .map(|i| [i % 7 - 3, i / 7 % 7 - 3, i / 49 - 3])
        .filter(|[x, y, z]| (1..=9).contains(&(x * x + y * y + z * z)))
        .collect();
    let (mut points, mut shifts) = (Vec::new(), Vec::new());
    let mut families = vec![u32::MAX; offsets.len() * count];
    for i in 0..count {
        let at = [i % length, i / length % width, i / (length * width)];
        let [x, y, z] = at.map(|n| n as f32);
        let is_steel = at[1] % 16 / 2 == 1 && at[2] % 32 / 2 == 1;
        let is_aggregate = (0.7 * x).sin() + (0.9 * y).sin() + (0.8 * z + 0.2 * x).sin() > 0.5;
        points.extend([x, y, z].map(|along| (along + 0.03 * deviate(rng)).to_bits()));
        points.push(if is_steel { 2 } else { is_aggregate.into() });
        let opening = 2e-3 * (1.0 - z / height as f32) * (x - 0.5 * length as f32).tanh();
        shifts.extend([1.4e-4 * x + opening, -3e-5 * y, -3e-5 * z].map(|shift| shift + 4e-5 * deviate(rng)));
        shifts.push(0.0);
        let neighbours = offsets.iter().filter_map(|offset| {
            let step = |k: usize| at[k].checked_add_signed(offset[k]).filter(|&n| n < size[k]);
            Some((step(2)? * width + step(1)?) * length + step(0)?)
        });
        for (row, neighbour) in neighbours.enumerate() {
            families[row * count + i] = neighbour as u32;
        }
    }
    let arguments = vec![
        records(points, 4),
        Length(count),
        float_records(shifts, 4),
        records(families, 1),
        Length(offsets.len() * count),
        Output(4 * count, count),
        Float(3.0),
    ];
    linear(count, 128, Element::Float, arguments)
}

/// Gates whose inputs lie close together, so that their cuts share leaves.
fn priority_cuts(rng: &mut Rng, gates: usize) -> Case {
    let inputs = gates + 8;
    let arrivals = Vec::from_iter((0..inputs / 2 + 12).map(|_| rng.u32(3..=7)));
    let mut sets = Vec::new();
    for input in 0..inputs {
        for _ in 0..rng.usize(4..=11).min(8) {
            let mut leaves =
                Vec::from_iter((0..rng.usize(2..=6)).map(|_| (input / 2 + rng.usize(..10)) as u32));
            leaves.sort_unstable();
            leaves.dedup();
            let signature = leaves.iter().fold(0, |bits, leaf| bits | 1 << (leaf % 32));
            let delay = leaves.iter().fold(0, |latest, &leaf| arrivals[leaf as usize].max(latest));
            let size = leaves.len() as u32;
            leaves.resize(6, 0);
            sets.extend(leaves.into_iter().chain([signature, delay << 16 | size]));
        }
        sets.resize(64 * (input + 1), 0);
    }
    let fanins = (0..gates as u32).flat_map(|gate| [gate, gate + rng.u32(1..8)]).collect();
    let arguments = vec![records(fanins, 2), Length(gates), records(sets, 64), Output(64 * gates, gates)];
    linear(gates, 128, Element::Integer, arguments)
}

/// Twelve-bit samples of smooth shading, with edges and grain.
fn wavelet_lifting(rng: &mut Rng, width: usize, height: usize) -> Case {
    let pixels = width * height;
    let frame = (0..pixels).map(|i| {
        let (x, y) = (i % width, i / width);
        let shade = 1800.0 + 1100.0 * (0.013 * x as f32).sin() * (0.021 * y as f32).cos();
        (shade + 700.0 * ((x / 53 + y / 37) % 2) as f32 + 25.0 * deviate(rng)) as u16
    });
    let arguments = vec![short_records(frame, 1), Output(pixels, pixels), Size(width), Size(height)];
    let grid = (width.div_ceil(64) as u32, height.div_ceil(32) as u32);
    Case { grid, block: (256, 1), arguments, element: Element::Float }
}

/// Mixes of three minerals, without the bands that water vapour absorbs.
fn mineral_unmix(rng: &mut Rng, pixels: usize) -> Case {
    const BANDS: usize = 224;
    const MINERALS: usize = 12;
    let is_absorbed = |band: usize| matches!(band, 107..=112 | 153..=166);
    let waves: [[f32; 2]; MINERALS] = array::from_fn(|m| [0.03 + 0.025 * m as f32, between(rng, 0.0, TAU)]);
    let library: [[f32; MINERALS]; BANDS] = array::from_fn(|band| {
        waves.map(
            |[rate, phase]| {
                if is_absorbed(band) { 0.0 } else { 0.4 + 0.25 * (rate * band as f32 + phase).sin() }
            },
        )
    });
    let gram = (0..MINERALS * MINERALS)
        .map(|i| library.iter().map(|row| row[i / MINERALS] * row[i % MINERALS]).sum());
    let mixes: Vec<[(usize, f32); 3]> =
        (0..pixels).map(|_| array::from_fn(|_| (rng.usize(..MINERALS), between(rng, 0.1, 0.45)))).collect();
    let mut cube = Vec::with_capacity(BANDS * pixels);
    for (band, spectra) in library.iter().enumerate() {
        cube.extend(mixes.iter().map(|mix| {
            let reflectance: f32 = mix.iter().map(|&(mineral, share)| share * spectra[mineral]).sum();
            if is_absorbed(band) { 0 } else { (1e4 * reflectance + between(rng, -60.0, 60.0)) as u16 }
        }));
    }
    let arguments = vec![
        short_records(cube, 1),
        float_records(library.into_iter().flatten(), MINERALS),
        float_records(gram, MINERALS),
        Output(MINERALS * pixels, pixels),
        Length(pixels),
        Word(40),
    ];
    linear(pixels, 256, Element::Float, arguments)
}
