//! The sixth batch of application kernels.

use std::array;

use fastrand::Rng;

use super::Argument::{self, Float, Input, Length, Output, Size, Word};
use super::{Case, Element, between, bytes, deviate, float_records, linear, records, tiled, unit, words};

pub(super) const KERNELS: &[&str] = &[
    "warm_rain",
    "geodesic_routes",
    "tree_likelihood",
    "fault_simulation",
    "raw_develop",
    "reinsurance_years",
    "epidemic_day",
    "erasure_parity",
    "ctc_loss",
    "diffusion_tensor",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "warm_rain" => warm_rain(rng, size(512 * 512, 150)),
        "geodesic_routes" => geodesic_routes(rng, size(1 << 21, 1000)),
        "tree_likelihood" => tree_likelihood(rng, 64, size(200_000, 150)),
        "fault_simulation" => fault_simulation(rng, size(16, 3), size(256, 12), size(6, 2)),
        "raw_develop" => raw_develop(rng, size(6720, 80), size(4480, 44)),
        "reinsurance_years" => reinsurance_years(rng, size(80_000, 30), size(1 << 18, 1 << 10)),
        "epidemic_day" => epidemic_day(rng, size(1 << 22, 4000), size(1056, 3)),
        "erasure_parity" => erasure_parity(rng, size(20, 2), size(1 << 16, 200)),
        "ctc_loss" => ctc_loss(rng, size(2048, 4), size(120, 30)),
        "diffusion_tensor" => diffusion_tensor(rng, if small { [9, 11, 9] } else { [145, 174, 145] }),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

/// An input of 16-bit numbers.
fn halves(values: &[u16]) -> Argument {
    let word = |pair: &[u16]| pair.iter().rev().fold(0, |word, &half| (word << 16) | u32::from(half));
    Input(values.chunks(2).map(word).collect(), values.len())
}

fn warm_rain(rng: &mut Rng, columns: usize) -> Case {
    const LEVELS: usize = 32;
    let storms: Vec<f32> =
        (0..columns.div_ceil(48)).map(|_| if rng.f32() < 0.4 { rng.f32() } else { 0.0 }).collect();
    let (mut levels, mut air) = (Vec::new(), Vec::new());
    for k in 0..LEVELS {
        let height = 250.0 * (k as f32 + 0.5);
        let (theta, exner) = (298.0 + 0.004 * height, 1.0 - 3.15e-5 * height);
        let (kelvins, pressure) = (theta * exner, 1000.0 * exner.powf(3.5));
        levels.extend([theta, exner, pressure, 100.0 * pressure / (287.0 * kelvins), 250.0]);
        let saturation = 3800.0 / pressure * (17.27 * (kelvins - 273.0) / (kelvins - 36.0)).exp();
        for column in 0..columns {
            let storm = storms[column / 48];
            let is_cloudy = storm > 0.0 && (5..26).contains(&k);
            let humidity = if is_cloudy { between(rng, 0.97, 1.06) } else { between(rng, 0.5, 0.9) };
            let cloud = if is_cloudy { 3.0 * storm * rng.f32() } else { 0.0 };
            let rain = if k < 22 { 4.0 * storm * rng.f32() } else { 0.0 };
            air.extend([between(rng, -1.5, 1.5), humidity * saturation, cloud, rain]);
        }
    }
    let cells = LEVELS * columns;
    let arguments = vec![
        float_records(air, 4),
        float_records(levels, 5),
        Output(4 * cells, cells),
        Size(columns),
        Float(10.0),
        Length(LEVELS),
    ];
    linear(columns, 128, Element::Float, arguments)
}

fn geodesic_routes(rng: &mut Rng, n: usize) -> Case {
    let count = n / 64;
    let degrees = (0..count).flat_map(|_| [125.0 * rng.f64() - 55.0, 360.0 * rng.f64() - 180.0]);
    let places = degrees.map(f64::to_bits).flat_map(|bits| [bits as u32, (bits >> 32) as u32]).collect();
    let routes = (0..2 * n).map(|_| rng.u32(..count as u32)).collect();
    linear(n, 128, Element::Float, vec![records(places, 4), records(routes, 2), Output(2 * n, n), Length(n)])
}

/// A random tree in postorder, and sequences that evolved on it.
#[derive(Default)]
struct Phylogeny {
    nodes: Vec<u32>,
    branches: Vec<f32>,
    alignment: Vec<u8>,
}

impl Phylogeny {
    const FREQUENCIES: [f32; 4] = [0.3, 0.2, 0.2, 0.3];
    const RATES: [f32; 4] = [0.14, 0.48, 1.0, 2.38];

    fn grow(&mut self, rng: &mut Rng, taxa: usize, ancestor: &[u8]) {
        let length = between(rng, 0.02, 0.25);
        let kept = Self::RATES.map(|rate| (-rate * length).exp());
        let evolve = |(site, &base)| if rng.f32() < kept[site % 4_usize] { base } else { rng.u8(..4) };
        let sequence: Vec<u8> = ancestor.iter().enumerate().map(evolve).collect();
        if taxa == 1 {
            self.nodes.extend([0, (self.alignment.len() / sequence.len()) as u32]);
            self.alignment.extend(sequence.iter().map(|base| if rng.u8(..50) == 0 { 15 } else { 1 << base }));
        } else {
            // The larger side comes first, which keeps the kernel's stack shallow.
            let fewer = rng.usize(1..=taxa / 2);
            self.grow(rng, taxa - fewer, &sequence);
            self.grow(rng, fewer, &sequence);
            self.nodes.extend([1, 0]);
        }
        for kept in kept {
            let chance =
                |from, to| (1.0 - kept) * Self::FREQUENCIES[to] + if from == to { kept } else { 0.0 };
            self.branches.extend((0..16_usize).map(|i| chance(i / 4, i % 4)));
        }
    }
}

fn tree_likelihood(rng: &mut Rng, taxa: usize, sites: usize) -> Case {
    let root: Vec<u8> = (0..sites).map(|_| rng.u8(..4)).collect();
    let mut tree = Phylogeny::default();
    tree.grow(rng, taxa, &root);
    let blocks = (4 * sites).div_ceil(256);
    let arguments = vec![
        records(tree.nodes, 2),
        float_records(tree.branches, 64),
        bytes(tree.alignment),
        float_records((0..sites).map(|_| f32::from(rng.u8(1..=4))), 1),
        float_records(Phylogeny::FREQUENCIES, 4),
        Output(blocks, blocks),
        Length(2 * taxa - 1),
        Length(sites),
    ];
    linear(4 * sites, 256, Element::Float, arguments)
}

fn fault_simulation(rng: &mut Rng, levels: usize, width: usize, pattern_words: usize) -> Case {
    const INPUTS: usize = 256;
    let (mut gates, mut starts) = (Vec::<[u16; 4]>::new(), vec![0]);
    let mut last_level = 0..INPUTS as u16;
    for _ in 0..levels {
        let mut level: Vec<[u16; 4]> = (0..rng.usize(width * 7 / 8..=width))
            .map(|_| {
                let (near, far) = (last_level.clone(), ..last_level.end);
                [rng.u16(..8), rng.u16(near), rng.u16(far), rng.u16(far)]
            })
            .collect();
        level.sort_by_key(|gate| gate[0]);
        last_level = last_level.end..last_level.end + level.len() as u16;
        gates.extend(level);
        starts.push(gates.len() as u32);
    }
    let nets = INPUTS + gates.len();
    let is_observed = |net: &u32| *net >= u32::from(last_level.start) || rng.u8(..8) == 0;
    let observed: Vec<u32> = (INPUTS as u32..nets as u32).filter(is_observed).collect();
    let patterns: Vec<u32> = (0..pattern_words * INPUTS).map(|_| rng.u32(..)).collect();
    let mut responses = Vec::new();
    for inputs in patterns.chunks(INPUTS) {
        let mut values = inputs.to_vec();
        for &[kind, pins @ ..] in &gates {
            let [a, b, c] = pins.map(|net| values[usize::from(net)]);
            let results = [!a, a & b, a | b, !(a & b), !(a | b), a ^ b, (a & b) | (!a & c), !((a & b) | c)];
            values.push(results[usize::from(kind)]);
        }
        responses.extend(observed.iter().map(|&net| values[net as usize]));
    }
    let (faults, observed_count) = (2 * nets, observed.len());
    let arguments = vec![
        halves(gates.as_flattened()).of_length(gates.len()),
        records(starts, 1),
        records(patterns, INPUTS),
        records(observed, 1),
        records(responses, 1),
        Output(faults, faults),
        Length(levels),
        Length(pattern_words),
        Length(observed_count),
    ];
    linear(faults * 128, 128, Element::Integer, arguments)
}

fn raw_develop(rng: &mut Rng, width: usize, height: usize) -> Case {
    // Patches of colour, with noise.
    let across = width.div_ceil(24);
    let patches: Vec<[u16; 3]> = (0..across * height.div_ceil(24))
        .map(|_| {
            let light = between(rng, 100.0, 3600.0);
            [0.5, 1.0, 0.65].map(|response| (light * response * between(rng, 0.6, 1.0)) as u16)
        })
        .collect();
    let mut mosaic = Vec::with_capacity(width * height);
    for y in 0..height {
        mosaic.extend(
            (0..width).map(|x| 240 + patches[y / 24 * across + x / 24][y % 2 + x % 2] + rng.u16(..32)),
        );
    }
    let camera = [256, 2150, 1090, 1095, 1680, 1740, -560, -156, -210, 1560, -326, 30, -520, 1514];
    let curve = (0..4096).map(|i| (255.0 * (i as f32 / 4095.0).powf(1.0 / 2.2)).round() as u8).collect();
    let arguments = vec![
        halves(&mosaic),
        records(camera.map(i32::cast_unsigned).to_vec(), camera.len()),
        bytes(curve),
        Output(width * height, width * height),
        Size(width),
        Size(height),
    ];
    tiled(width, height, (32, 8), Element::Integer, arguments)
}

fn reinsurance_years(rng: &mut Rng, years: usize, slots: usize) -> Case {
    // Two events in five touch the portfolio.
    let events = slots as u32;
    let mut table = vec![[u32::MAX, 0, 0, 0]; slots];
    for event in 0..events {
        if rng.f32() < 0.4 {
            let mut slot = (event.wrapping_mul(0x9e37_79b1) >> 8) as usize;
            while table[slot % slots][0] != u32::MAX {
                slot += 1;
            }
            let median = (1.4 * deviate(rng)).exp();
            let [median, spread, value] = [median, between(rng, 0.3, 1.0), 20.0 * median].map(f32::to_bits);
            table[slot % slots] = [event, median, spread, value];
        }
    }
    let (mut starts, mut occurrences) = (vec![0], Vec::new());
    for _ in 0..years {
        let count = rng.u32(150..300);
        for i in 0..count {
            let time_left = 1.0 - (i as f32 + rng.f32()) / count as f32;
            occurrences.extend([rng.u32(..events), time_left.to_bits(), deviate(rng).to_bits()]);
        }
        starts.push((occurrences.len() / 3) as u32);
    }
    let layers = [
        [10.0, 10.0, 10.0, 50.0, 0.6, 0.35],
        [20.0, 30.0, 5.0, 90.0, 0.8, 0.2],
        [50.0, 50.0, 0.0, 100.0, 0.9, 0.1],
        [100.0, 150.0, 0.0, 300.0, 1.0, 0.04],
    ];
    let arguments = vec![
        records(starts, 1),
        records(occurrences, 3),
        records(table.into_flattened(), 4),
        float_records(layers.into_iter().flatten(), 6),
        Output(2 * years, years),
        Length(slots),
        Length(years),
    ];
    linear(32 * years, 256, Element::Float, arguments)
}

fn epidemic_day(rng: &mut Rng, n: usize, blocks: usize) -> Case {
    let (mut people, mut starts, mut contacts) = (Vec::new(), vec![0], Vec::new());
    for i in 0..n {
        let percentile = rng.u8(..100);
        let stage = [68, 74, 78, 83, 85, 99].partition_point(|&bound| bound <= percentile) as u8;
        people.push(u32::from_le_bytes([stage, rng.u8(..8), (i * 64 / n) as u8, u8::from(rng.bool())]));
        for _ in 0..rng.u8(4..=20) {
            // Home, school, work and anywhere.
            let setting = rng.usize(..4);
            let reach = [4, 500, 20_000, n][setting].min(n);
            let other = (i + n - reach / 2 + rng.usize(..reach)) % n;
            contacts.push((4 * other + setting) as u32);
        }
        starts.push(contacts.len() as u32);
    }
    let by_age =
        |young: f64, old: f64| (0..8).map(move |band| young * (old / young).powf(f64::from(band) / 7.0));
    let chances = [0.12, 0.04, 0.03, 0.01, 0.25, 0.15].into_iter();
    let chances = chances.chain(by_age(0.3, 0.8)).chain(by_age(0.005, 0.3)).chain(by_age(0.01, 0.35));
    let arguments = vec![
        records(people, 1),
        records(starts, 1),
        records(contacts, 1),
        records(chances.map(|chance| (chance * f64::from(u32::MAX)) as u32).collect(), 30),
        Output(64 * 7, 64 * 7),
        Word(40),
        Word(rng.u32(..)),
        Length(n),
    ];
    linear(blocks * 256, 256, Element::Counter, arguments)
}

fn erasure_parity(rng: &mut Rng, stripes: usize, shard_len: usize) -> Case {
    const DATA_SHARDS: usize = 10;
    // A Cauchy matrix, from the powers of the field's generator.
    let doubled = |x: &u8| Some((x << 1) ^ ((x >> 7) * 0x1d));
    let powers: Vec<u8> = std::iter::successors(Some(1), doubled).take(256).collect();
    let inverse = |x: u8| powers[255 - powers.iter().position(|&power| power == x).expect("it is not zero")];
    let column = |d: usize| u32::from_le_bytes(array::from_fn(|p| inverse((d ^ (DATA_SHARDS + p)) as u8)));
    let (data, parity) = (stripes * DATA_SHARDS * shard_len, stripes * 4 * shard_len);
    let arguments = vec![
        words(rng, 4 * data).of_length(data),
        records((0..DATA_SHARDS).map(column).collect(), 1),
        Output(4 * parity, parity),
        Size(shard_len),
        Length(DATA_SHARDS),
    ];
    tiled(shard_len, stripes, (256, 1), Element::Integer, arguments)
}

fn ctc_loss(rng: &mut Rng, n: usize, most_labels: usize) -> Case {
    let (mut utterances, mut scores, mut transcripts) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..n {
        let labels: Vec<u8> = (0..rng.usize(most_labels / 3..=most_labels)).map(|_| rng.u8(1..32)).collect();
        let frames = rng.usize(3 * labels.len()..=4 * labels.len());
        utterances.extend([scores.len() / 32, frames, transcripts.len(), labels.len()].map(|x| x as u32));
        for frame in 0..frames {
            // A partly trained model, which favours the right label or a blank.
            let mut logits: [f32; 32] = array::from_fn(|_| between(rng, -2.0, 2.0));
            let likely = if rng.bool() { labels[frame * labels.len() / frames] } else { 0 };
            logits[usize::from(likely)] += 4.0;
            let total = logits.iter().map(|logit| logit.exp()).sum::<f32>().ln();
            scores.extend(logits.map(|logit| logit - total));
        }
        transcripts.extend(labels);
    }
    let arguments = vec![records(utterances, 4), float_records(scores, 32), bytes(transcripts), Output(n, n)];
    linear(256 * n, 256, Element::Float, arguments)
}

/// The weight of each observation in each unknown of a least-squares fit.
fn pseudo_inverse<const N: usize>(design: &[[f64; N]]) -> Vec<[f64; N]> {
    let normal = |i: usize, j: usize| design.iter().map(|row| row[i] * row[j]).sum::<f64>();
    let mut rows: [Vec<f64>; N] =
        array::from_fn(|i| (0..N).map(|j| normal(i, j)).chain(design.iter().map(|row| row[i])).collect());
    for i in 0..N {
        let pivot: Vec<f64> = rows[i].iter().map(|x| x / rows[i][i]).collect();
        for row in &mut rows {
            let factor = row[i];
            row.iter_mut().zip(&pivot).for_each(|(x, p)| *x -= factor * p);
        }
        rows[i] = pivot;
    }
    (0..design.len()).map(|k| array::from_fn(|i| rows[i][N + k])).collect()
}

fn diffusion_tensor(rng: &mut Rng, [nx, ny, nz]: [usize; 3]) -> Case {
    const VOLUMES: usize = 33;
    let voxels = nx * ny * nz;
    let mut direction = || unit(array::from_fn::<_, 3, _>(|_| deviate(rng)));
    // The first three volumes have no gradient.
    let gradients: [[f32; 3]; VOLUMES] = array::from_fn(|v| if v < 3 { [0.0; 3] } else { direction() });
    let fibres: [[f32; 3]; 256] = array::from_fn(|_| direction());
    let tissues = fibres.map(|fibre| (fibre, between(rng, 0.3, 0.9), between(rng, 0.0, 1.2)));
    let design = gradients.map(|[x, y, z]| {
        [-x * x, -y * y, -z * z, -2.0 * y * z, -2.0 * z * x, -2.0 * x * y, 1.0].map(f64::from)
    });
    let solver =
        pseudo_inverse(&design).into_iter().flat_map(|row| row.into_iter().take(6).map(|x| x as f32));

    let offset = |i: usize, n: usize| ((2 * i + 1) as f32 / n as f32 - 1.0).powi(2);
    let is_brain = |i: usize| offset(i % nx, nx) + offset(i / nx % ny, ny) + offset(i / (nx * ny), nz) < 1.1;
    let mask: Vec<u8> = (0..voxels).map(|i| u8::from(is_brain(i))).collect();
    let kinds: Vec<u8> = (0..voxels).map(|_| rng.u8(..)).collect();
    let mut signals = Vec::with_capacity(VOLUMES * voxels);
    for gradient in gradients {
        let strength: f32 = gradient.iter().map(|g| g * g).sum();
        let clean = tissues.map(|(fibre, radial, extra)| {
            let along: f32 = fibre.iter().zip(gradient).map(|(f, g)| f * g).sum();
            (2000.0 * (-radial * strength - extra * along * along).exp()) as u16
        });
        let voxel = |(&kind, &inside)| clean[usize::from(kind)] * u16::from(inside) + rng.u16(..) % 64;
        signals.extend(kinds.iter().zip(&mask).map(voxel));
    }
    let arguments = vec![
        halves(&signals),
        bytes(mask),
        float_records(solver, 6),
        Output(4 * voxels, voxels),
        Length(VOLUMES),
        Length(voxels),
    ];
    linear(voxels, 256, Element::Float, arguments)
}
