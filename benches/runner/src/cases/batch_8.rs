//! The eighth batch of application kernels.

use std::array;
use std::f32::consts::{PI, TAU};

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, deviate, float_records, floats, linear, records, tiled, wide_records,
};

pub(super) const KERNELS: &[&str] = &[
    "proton_dose",
    "lens_spots",
    "molecule_screen",
    "drug_kinetics",
    "gnss_correlate",
    "lidar_match",
    "topic_infer",
    "name_linkage",
    "sea_ice_stress",
    "household_savings",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "proton_dose" => proton_dose(rng, size(80, 10), size(16, 3)),
        "lens_spots" => lens_spots(rng, size(1536, 2)),
        "molecule_screen" => molecule_screen(rng, size(4096, 128), size(16_000, 200), size(32, 2)),
        "drug_kinetics" => drug_kinetics(rng, size(1 << 16, 70), size(12, 4)),
        "gnss_correlate" => gnss_correlate(rng, size(32, 3), size(128, 2), size(25_000, 2500)),
        "lidar_match" => lidar_match(rng, size(30_000, 700), size(192, 2), size(8, 2)),
        "topic_infer" => topic_infer(rng, size(6144, 7), size(20_000, 300), size(10, 4)),
        "name_linkage" => name_linkage(rng, size(1 << 17, 100)),
        "sea_ice_stress" => sea_ice_stress(rng, size(2400, 50), size(1800, 21)),
        "household_savings" => household_savings(rng, size(768, 2), size(60, 10)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

/// A number below `n`, of which the small ones are much the commonest.
fn skewed(rng: &mut Rng, n: usize) -> usize {
    ((n as f32).powf(rng.f32()) as usize).clamp(1, n) - 1
}

/// A ball of 40 mm radius, 100 mm deep in a cube of 160 mm.
fn proton_dose(rng: &mut Rng, side: usize, energies: usize) -> Case {
    let spacing = 160.0 / side as f32;
    let (mut depths, mut reached) = (Vec::new(), vec![0.0; side * side]);
    for z in 0..side {
        for (i, depth) in reached.iter_mut().enumerate() {
            let is_bone = (side / 8..side / 4).contains(&z) && (8 * (i % side) / side).is_multiple_of(2);
            *depth += spacing * (if is_bone { 1.5 } else { 1.0 } + 0.03 * deviate(rng));
            depths.push(*depth);
        }
    }
    let (mut layers, mut curves, mut spots) = (Vec::new(), Vec::new(), Vec::new());
    for energy in 0..energies {
        let offset = 80.0 * (energy as f32 + 0.5) / energies as f32 - 40.0;
        let (range, first) = (100.0 + offset, spots.len() / 3);
        for i in 0..17 * 17 {
            let [x, y] = [i % 17, i / 17].map(|step| 5.0 * (step - 8) as f32);
            if x * x + y * y + offset * offset < 1600.0 {
                spots.extend([x, y, between(rng, 0.5, 1.5) * (offset / 30.0).exp()]);
            }
        }
        let (bins_per_mm, air_sigma) = (255.0 / (1.1 * range), 6.0 - 0.02 * range);
        layers.extend([first, spots.len() / 3 - first].map(|n| n as u32));
        layers.extend([bins_per_mm, air_sigma].map(f32::to_bits));
        for bin in 0..256 {
            let way = 1.1 * bin as f32 / 255.0;
            let plateau = (1.0 + way.powi(4)) / (1.0 + (80.0 * (way - 1.0)).exp());
            let dose = plateau + 3.0 * (-((way - 0.99) / 0.025).powi(2)).exp();
            curves.extend([dose, 0.023 * range * way.powf(1.7), 4.0 + 0.08 * range * way, 0.02 + 0.1 * way]);
        }
    }
    let voxels = depths.len();
    let arguments = vec![
        float_records(depths, 1),
        records(layers, 4),
        float_records(curves, 4 * 256),
        float_records(spots, 3),
        Output(voxels, voxels),
        Size(side),
        Size(side),
        Float(spacing),
        Length(side * side),
        Length(energies),
    ];
    tiled(side, side * side, (16, 8), Element::Float, arguments)
}

/// A triplet of 50 mm with two aspheres, before a sensor under a cover glass.
fn lens_spots(rng: &mut Rng, copies: usize) -> Case {
    const AIR: [f64; 3] = [1.0; 3];
    const CROWN: [f64; 3] = [1.62756, 1.62041, 1.61727];
    const FLINT: [f64; 3] = [1.63208, 1.62004, 1.61503];
    const COVER: [f64; 3] = [1.52238, 1.5168, 1.51432];
    // The shape, the curvature, the distance from the surface before, the radius, and the glass behind.
    const DESIGN: [(u64, f64, f64, f64, [f64; 3]); 9] = [
        (2, 0.045_426, 0.0, 9.5, CROWN),
        (1, -0.002_295, 3.259, 9.5, AIR),
        (1, -0.045_018, 6.008, 5.0, FLINT),
        (1, 0.049_281, 1.0, 4.0, AIR),
        (1, 0.012_55, 4.75, 7.5, CROWN),
        (2, -0.054_362, 2.952, 7.5, AIR),
        (0, 0.0, 40.0, 25.0, COVER),
        (0, 0.0, 1.0, 25.0, AIR),
        (0, 0.0, 1.55, 25.0, AIR),
    ];
    let mut surfaces = Vec::new();
    for _ in 0..copies {
        let mut before = AIR;
        for (shape, curvature, distance, radius, glass) in DESIGN {
            let mut error = |size: f64| size * f64::from(deviate(rng));
            let form = [curvature * (1.0 + error(5e-4)), error(0.02), error(3e-7), error(1e-9), error(1e-11)];
            let place = [error(0.01), error(0.01), distance + error(0.02), radius];
            let ratios: [f64; 3] = array::from_fn(|colour| before[colour] / glass[colour]);
            surfaces.push(shape);
            surfaces.extend(form.into_iter().chain(place).chain(ratios).map(f64::to_bits));
            before = glass;
        }
    }
    let pupil = (0..256).flat_map(|i| {
        let (radius, angle) = (5.0 * ((f64::from(i) + 0.5) / 256.0).sqrt(), 2.399_963 * f64::from(i));
        [radius * angle.cos(), radius * angle.sin(), 11.5]
    });
    let fields = [0.0, 14.0, 20.0].map(f64::to_radians).map(|angle| [0.0, angle.sin(), angle.cos()]);
    let arguments = vec![
        wide_records(surfaces, 13),
        wide_records(pupil.map(f64::to_bits), 3),
        wide_records(fields.into_iter().flatten().map(f64::to_bits), 3),
        Output(12 * copies, 3 * copies),
        Size(DESIGN.len()),
    ];
    Case { grid: (copies as u32, 3), block: (256, 1), arguments, element: Element::Float }
}

/// Molecules that are each a scaffold with a few more features.
fn molecule_screen(rng: &mut Rng, queries: usize, molecules: usize, shards: usize) -> Case {
    fn decorate(rng: &mut Rng, mut print: [u64; 16], most: usize) -> [u64; 16] {
        for _ in 0..rng.usize(most / 4..most) {
            let bit = if rng.bool() { skewed(rng, 1024) * 397 % 1024 } else { rng.usize(..1024) };
            print[bit / 64] |= 1 << (bit % 64);
        }
        print
    }
    let scaffolds: Vec<_> = (0..molecules / shards / 8).map(|_| decorate(rng, [0; 16], 100)).collect();
    let mut molecule = |_| {
        let scaffold = scaffolds[rng.usize(..scaffolds.len())];
        decorate(rng, scaffold, 32)
    };
    let asked: Vec<_> = (0..queries).map(&mut molecule).collect();
    let library: Vec<_> = (0..molecules).map(&mut molecule).collect();
    let counts = library.iter().map(|print| print.iter().map(|word| word.count_ones()).sum()).collect();
    let threads = queries * shards;
    let arguments = vec![
        wide_records(asked.into_flattened(), 16),
        wide_records(library.into_flattened(), 16),
        records(counts, 1),
        Output(8 * threads, threads),
        Size(shards),
        Word(65_536 * 2 / 5),
        Length(molecules),
    ];
    linear(threads, 128, Element::Integer, arguments)
}

fn drug_kinetics(rng: &mut Rng, n: usize, days: usize) -> Case {
    const ARMS: usize = 6;
    const TYPICAL: [f32; 10] = [0.7, 40.0, 60.0, 8.0, 0.15, 0.08, 5.0, 0.035, 0.12, 0.17];
    let (mut starts, mut events) = (vec![0], Vec::new());
    for arm in 0..ARMS {
        let daily = 150.0 * (1 + arm / 2) as f32;
        let mut add = |hour: usize, action: u32, value: f32| {
            events.extend([(hour as f32).to_bits(), action, value.to_bits()]);
        };
        for day in 0..days {
            if day % 3 == 2 {
                add(24 * day, 2, 5.0);
            }
            if arm % 2 == 0 {
                add(24 * day, 0, daily / 2.0);
                add(24 * day + 12, 0, daily / 2.0);
            } else if day % 3 == 0 {
                add(24 * day, 1, daily / 2.0);
                add(24 * day + 6, 1, 0.0);
            }
        }
        add(24 * days, 2, 5.0);
        starts.push(events.len() as u32 / 3);
    }
    let mut patients = Vec::new();
    for i in 0..n {
        patients.push((i * ARMS / n) as u32);
        patients.extend(TYPICAL.map(|value| (value * (0.25 * deviate(rng)).exp()).to_bits()));
    }
    let arguments = vec![
        records(patients, 11),
        records(starts, 1),
        records(events, 3),
        Output(4 * n, n),
        Float(1.0),
        Length(n),
    ];
    linear(n, 128, Element::Float, arguments)
}

/// One period of a shift register of ten bits.
fn shift_register(taps: u32) -> [u32; 1023] {
    let mut state = 0x3ff_u32;
    array::from_fn(|_| {
        let out = (state >> 9) & 1;
        state = (state << 1) | ((state & taps).count_ones() & 1);
        out
    })
}

/// Satellites far below the noise, with `rate` samples a millisecond.
fn gnss_correlate(rng: &mut Rng, satellites: usize, milliseconds: usize, rate: usize) -> Case {
    const SPACING: u64 = 1 << 30;
    let (g1, g2) = (shift_register(0x204), shift_register(0x3a6));
    let wave: [[f32; 2]; 64] =
        array::from_fn(|i| TAU * (i as f32 + 0.5) / 64.0).map(|angle| [angle.cos(), angle.sin()]);
    let mut signal: Vec<[f32; 2]> =
        (0..milliseconds * rate).map(|_| [20.0 * deviate(rng), 20.0 * deviate(rng)]).collect();
    let (mut codes, mut epochs) = (vec![0; 32 * satellites], Vec::new());
    for satellite in 0..satellites {
        let code: [u32; 1023] = array::from_fn(|i| g1[i] ^ g2[(i + 5 + 31 * satellite) % 1023]);
        for (i, bit) in code.iter().enumerate() {
            codes[32 * satellite + i / 32] |= bit << (i % 32);
        }
        let kilohertz = 10.0 * rng.f64() - 5.0;
        let step = |per_millisecond: f64| (per_millisecond / rate as f64 * 2_f64.powi(32)) as i64;
        let (code_step, carrier_step) = (step(1023.0 + kilohertz / 1540.0) as u64, step(kilohertz) as u32);
        let (mut phase, mut turn) = (rng.u64(..1023 << 32), rng.u32(..));
        for (millisecond, samples) in signal.chunks_mut(rate).enumerate() {
            phase %= 1023 << 32;
            epochs.extend([phase, code_step].into_iter().flat_map(|x| [x as u32, (x >> 32) as u32]));
            epochs.extend([turn, carrier_step]);
            epochs.extend([millisecond * rate, rate, satellite, SPACING as usize].map(|x| x as u32));
            for sample in samples {
                let chip = 1.0 - 2.0 * code[((phase + 2 * SPACING) >> 32) as usize % 1023] as f32;
                let [cos, sin] = wave[(turn >> 26) as usize];
                *sample = [sample[0] + chip * cos, sample[1] + chip * sin];
                (phase, turn) = (phase + code_step, turn.wrapping_add(carrier_step));
            }
        }
    }
    let quantised = |pairs: &[[f32; 2]], gain: f32| {
        let parts = pairs.as_flattened().iter().map(|part| (gain * part).round() as i8 as u8);
        bytes(parts.collect()).of_length(pairs.len())
    };
    let blocks = satellites * milliseconds;
    let arguments = vec![
        quantised(&signal, 1.0),
        records(epochs, 10),
        records(codes, 32),
        quantised(&wave, 31.0),
        Output(10 * blocks, blocks),
    ];
    linear(256 * blocks, 256, Element::Counter, arguments)
}

/// A street between two walls, seen by 32 spinning beams.
fn lidar_match(rng: &mut Rng, n: usize, candidates: usize, blocks: usize) -> Case {
    const SLOTS: usize = 1 << 14;
    let (mut keys, mut voxels) = (vec![u64::MAX; SLOTS], vec![[0.0; 9]; SLOTS]);
    for x in -70..70 {
        let road = (-9..9).map(|y| ([x, y, -2], 2));
        let walls = (-2..8).flat_map(|z| [([x, -10, z], 1), ([x, 9, z], 1)]);
        for (cell, thin) in road.chain(walls) {
            let key = cell.into_iter().fold(0_u64, |key, c: i32| (key << 21) | (c & 0x1f_ffff) as u64);
            let mut slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % SLOTS;
            while keys[slot] != u64::MAX {
                slot = (slot + 1) % SLOTS;
            }
            let [x, y, z] = cell.map(|c| c as f32 + 0.5 + 0.02 * deviate(rng));
            let [xx, yy, zz] =
                array::from_fn(|axis| between(rng, 9.0, 14.0) * if axis == thin { 8.0 } else { 1.0 });
            (keys[slot], voxels[slot]) =
                (key, [x, y, z, xx, deviate(rng), deviate(rng), yy, deviate(rng), zz]);
        }
    }
    let mut points = Vec::new();
    for i in 0..n {
        let ring = 32.0 * i as f32 / n as f32;
        let (azimuth, slope) = (TAU * ring.fract(), -0.35 + 0.018 * ring.floor());
        let to_road = if slope < 0.0 { -1.5 / slope } else { f32::MAX };
        let range = to_road.min(9.5 / azimuth.sin().abs()).min(65.0) + 0.02 * deviate(rng);
        points.extend([range * azimuth.cos(), range * azimuth.sin(), range * slope, between(rng, 0.5, 1.0)]);
    }
    let poses = (0..candidates).flat_map(|_| {
        let (sin, cos) = (0.01 * deviate(rng)).sin_cos();
        let (tilt, level) = (0.003 * deviate(rng)).sin_cos();
        let [x, y, z] = [1.0, 0.2, 0.05].map(|spread| spread * deviate(rng));
        [cos * level, -sin, cos * tilt, x, sin * level, cos, sin * tilt, y, -tilt, 0.0, level, z]
    });
    let arguments = vec![
        float_records(points, 4),
        float_records(poses, 12),
        wide_records(keys, 1),
        float_records(voxels.into_flattened(), 9),
        Output(28 * blocks * candidates, blocks * candidates),
        Float(0.2),
        Length(n),
        Length(SLOTS),
    ];
    tiled(256 * blocks, candidates, (256, 1), Element::Float, arguments)
}

/// Documents of three topics each, in which a word is common everywhere or in one topic.
fn topic_infer(rng: &mut Rng, documents: usize, vocabulary: usize, rounds: usize) -> Case {
    let word_of = |topic: usize, rank: usize| (rank + (topic + 1) * (vocabulary / 129)) % vocabulary;
    let mut likelihoods = vec![0.0; 128 * vocabulary];
    for rank in 0..vocabulary {
        let chance = 1.0 / ((rank as f32 + 1.5) * (vocabulary as f32).ln());
        for topic in 0..128 {
            likelihoods[128 * rank + topic] += 0.3 * chance * between(rng, 0.8, 1.2);
            likelihoods[128 * word_of(topic, rank) + topic] += 0.7 * chance;
        }
    }
    let (mut starts, mut terms) = (vec![0], Vec::new());
    for _ in 0..documents {
        let topics: [usize; 3] = array::from_fn(|_| rng.usize(..128));
        let mut words = Vec::new();
        for _ in 0..(75.0 * (0.35 * deviate(rng)).exp()) as usize {
            let rank = skewed(rng, vocabulary);
            words.push(if rng.f32() < 0.3 { rank } else { word_of(topics[rng.usize(..3)], rank) });
        }
        words.sort_unstable();
        terms.extend(
            words.chunk_by(|a, b| a == b).flat_map(|run| [run[0] as u32, (run.len() as f32).to_bits()]),
        );
        starts.push(terms.len() as u32 / 2);
    }
    let arguments = vec![
        records(starts, 1),
        records(terms, 2),
        float_records(likelihoods, 128),
        floats(rng, 128, 0.2, 0.5).of_length(32),
        Output(128 * documents, 32 * documents),
        Size(rounds),
        Length(documents),
    ];
    linear(32 * documents, 128, Element::Float, arguments)
}

/// Each person has a record and a copy with slips, and is compared with the copies of eight neighbours.
fn name_linkage(rng: &mut Rng, n: usize) -> Case {
    const WEIGHTS: [[i32; 5]; 4] = [
        [0, -310, 150, 480, 690],
        [0, -380, 190, 590, 870],
        [0, -170, 120, 640, 930],
        [0, -450, 260, 700, 1180],
    ];
    fn name(rng: &mut Rng) -> Vec<u8> {
        let letters = |i: usize| if i.is_multiple_of(2) { &b"nrlstmdhkbcgpvwjfz"[..] } else { b"aeiouy" };
        (0..rng.usize(4..10)).map(|i| letters(i)[skewed(rng, letters(i).len() + 1)]).collect()
    }
    let names: Vec<_> = (0..n / 16 + 20).map(|_| name(rng)).collect();
    let (mut text, mut people) = (Vec::new(), Vec::new());
    for _ in 0..n {
        let [given, family, road] = array::from_fn(|_| names[skewed(rng, names.len())].clone());
        let kind = [" street", " road", " avenue", " lane"][rng.usize(..4)];
        let street = [format!("{} ", 1 + skewed(rng, 400)).as_bytes(), &road, kind.as_bytes()].concat();
        let (year, month, day) = (rng.u32(1935..2010), rng.u32(1..=12), rng.u32(1..=28));
        for is_copy in [false, true] {
            for mut field in [given.clone(), family.clone(), street.clone()] {
                let at = rng.usize(1..field.len());
                match rng.u32(..20) {
                    0 => field.clear(),
                    1 | 2 if is_copy => field.swap(at - 1, at),
                    3 | 4 if is_copy => field[at] = rng.u8(b'a'..=b'z'),
                    5 if is_copy => field.truncate(at),
                    _ => {}
                }
                people.extend([text.len() as u32, field.len() as u32]);
                text.extend(field);
            }
            people.push(match rng.u32(..20) {
                0 => 0,
                1 if is_copy => year | (day << 16) | (month << 24),
                2 if is_copy => (year + 1) | (month << 16) | (day << 24),
                _ => year | (month << 16) | (day << 24),
            });
        }
    }
    let pairs = (0..8 * n).flat_map(|i| [2 * (i / 8), 2 * ((i / 8 + i % 8) % n) + 1]).map(|i| i as u32);
    let arguments = vec![
        bytes(text),
        records(people, 7),
        records(pairs.collect(), 2),
        records(WEIGHTS.as_flattened().iter().map(|&weight| weight as u32).collect(), 5),
        Output(8 * n, 8 * n),
        Length(8 * n),
    ];
    linear(8 * n, 128, Element::Integer, arguments)
}

/// A drifting pack, with open water along the southern edge.
fn sea_ice_stress(rng: &mut Rng, width: usize, height: usize) -> Case {
    let (mut ice, mut velocities, mut edges) = (Vec::new(), Vec::new(), Vec::new());
    for y in 0..=height {
        for x in 0..width {
            let (east, north) = (TAU * x as f32 / width as f32, y as f32 / height as f32);
            let drift = [0.1 * (PI * north).cos(), 0.05 * (2.0 * east).sin()];
            velocities.extend(drift.map(|speed| speed + 0.002 * deviate(rng)));
            edges.extend([4000.0 * (1.0 - 0.7 * north), 2500.0 + 300.0 * east.cos()]);
            if y < height {
                let inside = (8.0 * (north - 0.15 - 0.1 * (3.0 * east).sin())).clamp(0.0, 1.0);
                ice.extend([inside.sqrt() * between(rng, 0.95, 1.0), inside * between(rng, 1.0, 3.0)]);
            }
        }
    }
    let stresses = 12 * width * height;
    let arguments = vec![
        float_records(ice, 2),
        float_records(velocities, 2),
        float_records(edges, 2),
        floats(rng, stresses, -12_000.0, 4000.0),
        Output(stresses, stresses),
        Size(width),
        Size(height),
        Float(600.0),
    ];
    tiled(width, height, (32, 8), Element::Float, arguments)
}

fn household_savings(rng: &mut Rng, n: usize, years: usize) -> Case {
    let mut economies = Vec::new();
    for _ in 0..n {
        let ranges = [(0.93, 0.98), (1.2, 4.0), (1.01, 1.04), (0.4, 0.8)];
        economies.extend(ranges.map(|(low, high)| between(rng, low, high)));
        let (persistence, spread) = (between(rng, 0.85, 0.97), between(rng, 0.25, 0.45));
        let levels: [f32; 7] = array::from_fn(|state| state as f32 - 3.0);
        economies.extend(levels.map(|level| (spread * level).exp()));
        for from in levels {
            let odds = levels.map(|to| (-1.5 * (to - persistence * from).powi(2)).exp());
            economies.extend(odds.map(|odd| odd / odds.iter().sum::<f32>()));
        }
    }
    let ages = (0..years).flat_map(|year| {
        let life = year as f32 / years as f32;
        [1.0 - 0.001 * (4.8 * life).exp(), if life < 0.7 { 0.7 + 2.4 * life * (1.0 - life) } else { 0.0 }]
    });
    let arguments = vec![
        float_records(economies, 60),
        float_records(ages, 2),
        float_records((0..128).map(|i| (5.3 * i as f32 / 127.0).exp_m1()), 1),
        Output(7 * 128 * n, 128 * n),
        Length(years),
    ];
    linear(128 * n, 128, Element::Float, arguments)
}
