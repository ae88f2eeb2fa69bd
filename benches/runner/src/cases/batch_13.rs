//! The thirteenth batch of application kernels.

use std::f32::consts::TAU;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size};
use super::{
    Case, Element, between, bytes, deviate, float_records, floats, linear, records, tiled, wide_records,
    words,
};

pub(super) const KERNELS: &[&str] = &[
    "roi_align",
    "pulsar_dedisperse",
    "blake3_blobs",
    "json_outline",
    "mel_spectrum",
    "prism_gravity",
    "driving_rollouts",
    "router_ports",
    "pair_hmm",
    "plasmon_fdtd",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "roi_align" => roi_align(rng, size(1000, 13), size(256, 6)),
        "pulsar_dedisperse" => pulsar_dedisperse(rng, size(1024, 80), size(192, 8), size(8192, 400)),
        "blake3_blobs" => blake3_blobs(rng, size(3072, 3)),
        "json_outline" => json_outline(rng, size(100_000, 70)),
        "mel_spectrum" => mel_spectrum(rng, size(30_000, 12)),
        "prism_gravity" => prism_gravity(rng, size(360, 14), size(24, 5)),
        "driving_rollouts" => driving_rollouts(rng, size(196_608, 300), size(48, 24)),
        "router_ports" => router_ports(rng, size(1 << 23, 5000), size(200_000, 2000), size(1056, 3)),
        "pair_hmm" => pair_hmm(rng, size(96, 1), size(48, 3)),
        "plasmon_fdtd" => plasmon_fdtd(rng, size(4096, 150), size(3072, 61)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn roi_align(rng: &mut Rng, regions: usize, channels: usize) -> Case {
    const IMAGES: usize = 2;
    const WIDTH: usize = 152;
    const HEIGHT: usize = 100;
    const STRIDE: f32 = 8.0;
    let mut boxes = Vec::new();
    for region in 0..regions {
        let side = between(rng, 40.0, 180.0);
        let [(left, right), (top, bottom)] = [WIDTH, HEIGHT].map(|cells| {
            let extent = side * between(rng, 0.7, 1.4);
            let start = between(rng, 0.0, cells as f32 * STRIDE - extent);
            (start, start + extent)
        });
        boxes.push((region * IMAGES / regions) as u32);
        boxes.extend([left, top, right, bottom].map(f32::to_bits));
    }
    let count = regions * channels * 49;
    let arguments = vec![
        floats(rng, IMAGES * channels * WIDTH * HEIGHT, 0.5, 1.5),
        records(boxes, 5),
        Output(count, count),
        Size(channels),
        Size(WIDTH),
        Size(HEIGHT),
        Float(1.0 / STRIDE),
        Length(count),
    ];
    linear(count, 256, Element::Float, arguments)
}

fn pulsar_dedisperse(rng: &mut Rng, channels: usize, trials: usize, duration: usize) -> Case {
    // Samples of 64 microseconds, in a band from 1500 down to 1200 MHz.
    let delay = |channel: usize| {
        let frequency = 1500.0 - 300.0 * channel as f32 / channels as f32;
        4148.8 / 64e-6 * (frequency.powi(-2) - 1500f32.powi(-2))
    };
    let measure = |trial: usize| 0.5 * trial as f32;
    let row_length = duration.next_multiple_of(256) + (measure(trials) * delay(channels)).ceil() as usize;
    let arguments = vec![
        bytes((0..channels * row_length).map(|_| (128.0 + 24.0 * deviate(rng)) as u8).collect()),
        float_records((0..channels).map(delay), 1),
        float_records((0..trials).map(measure), 1),
        Output(trials * duration, trials * duration),
        Size(row_length),
        Size(duration),
        Length(channels),
    ];
    tiled(duration.div_ceil(4), trials, (64, 4), Element::Integer, arguments)
}

fn blake3_blobs(rng: &mut Rng, blobs: usize) -> Case {
    let chunks = 64 * blobs;
    linear(
        chunks,
        64,
        Element::Integer,
        vec![words(rng, 256 * chunks).of_length(chunks), Output(8 * blobs, blobs)],
    )
}

fn json_string(rng: &mut Rng, longest: usize, text: &mut Vec<u8>) {
    text.push(b'"');
    for _ in 0..rng.usize(2..longest) {
        match rng.u32(..40) {
            0 => text.extend([b'\\', b"\\\"n"[rng.usize(..3)]]),
            1 => text.push(b" :{}[],"[rng.usize(..7)]),
            _ => text.push(rng.u8(b'a'..=b'z')),
        }
    }
    text.push(b'"');
}

fn json_value(rng: &mut Rng, depth: usize, text: &mut Vec<u8>) {
    let kind = match depth {
        0 => 0,
        1..4 => rng.u32(..10),
        _ => rng.u32(2..10),
    };
    match kind {
        0 | 1 => {
            let is_object = kind == 0;
            text.push(if is_object { b'{' } else { b'[' });
            for member in 0..if depth == 0 { rng.usize(6..20) } else { rng.usize(1..6) } {
                if member > 0 {
                    text.push(b',');
                }
                if is_object {
                    json_string(rng, 12, text);
                    text.push(b':');
                }
                json_value(rng, depth + 1, text);
            }
            text.push(if is_object { b'}' } else { b']' });
        }
        2..=4 => text.extend(rng.u32(..1_000_000).to_string().bytes()),
        _ => json_string(rng, 48, text),
    }
}

fn json_outline(rng: &mut Rng, lines: usize) -> Case {
    let samples: Vec<Vec<u8>> = (0..lines.min(4096))
        .map(|_| {
            let mut line = Vec::new();
            json_value(rng, 0, &mut line);
            // A few records have lost their start or their end.
            match rng.u32(..32) {
                0 => line.truncate(line.len() / 2),
                1 => line = line.split_off(line.len() / 2),
                _ => {}
            }
            line.push(b'\n');
            line
        })
        .collect();
    let (mut text, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..lines {
        text.extend_from_slice(&samples[rng.usize(..samples.len())]);
        starts.push(text.len() as u32);
    }
    let arguments = vec![bytes(text), records(starts, 1), Output(4 * lines, lines), Length(lines)];
    linear(32 * lines, 128, Element::Integer, arguments)
}

fn mel_spectrum(rng: &mut Rng, frames: usize) -> Case {
    const WINDOW: usize = 400;
    const BANDS: usize = 80;
    // Noise and a train of pulses, through one resonance.
    let samples = (frames - 1) * 160 + WINDOW;
    let (mut last, mut before) = (0.0, 0.0);
    let audio = (0..samples).flat_map(|i| {
        let drive = 500.0 * deviate(rng) + if i % 133 == 0 { 6000.0 } else { 0.0 };
        (last, before) = (drive + 1.6 * last - 0.8 * before, last);
        (last as i16).to_le_bytes()
    });
    // The bin at each corner of the filters, which are evenly spaced in mels from 100 to 7600 Hz.
    let mel = |hertz: f32| (1.0 + hertz / 700.0).ln();
    let corner = |i: usize| {
        let pitch = mel(100.0) + (mel(7600.0) - mel(100.0)) * i as f32 / (BANDS + 1) as f32;
        700.0 * pitch.exp_m1() * 512.0 / 16_000.0
    };
    let (mut filters, mut weights) = (Vec::new(), Vec::new());
    for band in 0..BANDS {
        let [low, peak, high] = [band, band + 1, band + 2].map(corner);
        let bins = low.ceil() as u32..high.ceil() as u32;
        filters.extend([bins.start, bins.len() as u32, weights.len() as u32]);
        weights
            .extend(bins.map(|k| ((k as f32 - low) / (peak - low)).min((high - k as f32) / (high - peak))));
    }
    let arguments = vec![
        bytes(audio.collect()).of_length(samples),
        float_records((0..WINDOW).map(|i| 0.5 - 0.5 * (TAU * i as f32 / WINDOW as f32).cos()), 1),
        float_records((0..256).map(|k| -TAU * k as f32 / 512.0).flat_map(|turn| [turn.cos(), turn.sin()]), 2),
        records(filters, 3),
        float_records(weights, 1),
        Output(frames * BANDS, frames * BANDS),
        Length(WINDOW),
        Length(BANDS),
    ];
    linear(256 * frames, 256, Element::Float, arguments)
}

fn prism_gravity(rng: &mut Rng, side: usize, prisms: usize) -> Case {
    const EXTENT: f32 = 20_000.0;
    let count = side * side;
    let doubles =
        |values: Vec<f32>, size| wide_records(values.into_iter().map(|x| f64::from(x).to_bits()), size);
    let stations = (0..count).flat_map(|i| {
        let [east, north] = [i % side, i / side].map(|k| (k as f32 + rng.f32()) * EXTENT / side as f32);
        [east, north, -between(rng, 80.0, 120.0)]
    });
    let stations = doubles(stations.collect(), 3);
    let bodies = (0..prisms).flat_map(|_| {
        let [x, y, z] = [EXTENT, EXTENT, 2000.0].map(|limit| between(rng, 100.0, limit));
        let [dx, dy, dz] = [3000.0, 3000.0, 1500.0].map(|limit| between(rng, 300.0, limit));
        [x, x + dx, y, y + dy, z, z + dz, between(rng, -400.0, 600.0)]
    });
    let arguments =
        vec![stations, doubles(bodies.collect(), 7), Output(4 * count, count), Length(count), Length(prisms)];
    linear(count, 128, Element::Float, arguments)
}

fn driving_rollouts(rng: &mut Rng, rollouts: usize, horizon: usize) -> Case {
    const CARS: usize = 16;
    // Guesses at one car's load, grip and state.
    let cars = (0..CARS).flat_map(|_| {
        let (mass, grip) = (between(rng, 1400.0, 1700.0), between(rng, 0.8, 1.0));
        let axles = [1.2, 8.0, 1.4, 5.3 * grip * mass, 1.5, 11.0, 1.4, 4.6 * grip * mass];
        let state = [8.0, 32.0, 0.0, 14.0, 0.0, 0.0].map(|mean| mean + 0.03 * deviate(rng));
        [mass, 1.7 * mass].into_iter().chain(axles).chain(state)
    });
    let cars = float_records(cars, 16);
    // A road that bends left, past a parked car.
    let map = (0..256 * 256).map(|i| {
        let (x, y) = ((i % 256) as f32 / 4.0, (i / 256) as f32 / 4.0);
        let off_centre = y - 32.0 - 0.006 * (x - 8.0).powi(2);
        0.5 * off_centre.powi(2) + 30.0 * (-0.5 * ((x - 22.0).powi(2) + (y - 31.0).powi(2))).exp()
    });
    let arguments = vec![
        cars,
        float_records((0..horizon).flat_map(|step| [0.04 * (0.1 * step as f32).min(1.0), 0.5]), 2),
        float_records((0..horizon * rollouts).flat_map(|_| [0.06 * deviate(rng), 1.5 * deviate(rng)]), 2),
        float_records(map, 256),
        Output(rollouts, rollouts),
        Float(16.0),
        Length(CARS),
        Length(horizon),
        Length(rollouts),
    ];
    linear(rollouts, 128, Element::Float, arguments)
}

fn router_ports(rng: &mut Rng, packets: usize, routes: usize, blocks: usize) -> Case {
    const DEEPER: u32 = 1 << 31;
    const BUNDLES: u32 = 500;
    const RULES: usize = 12;
    const SERVICES: [u32; 6] = [443, 443, 443, 80, 53, 22];
    let mask = |length: u32| u32::MAX << (32 - length);
    let mut prefixes: Vec<(u32, u32)> = (0..routes)
        .map(|_| {
            let length = [16, 19, 20, 22, 23, 24, 24, 24, 24, 28][rng.usize(..10)];
            (length, rng.u32(0x2000_0000..0x6000_0000) & mask(length))
        })
        .collect();
    // Strides of 16, 8 and 8 bits. Longer prefixes come later, and overwrite shorter ones.
    prefixes.sort_unstable();
    let mut trie = vec![0; 1 << 16];
    for &(length, network) in &prefixes {
        let (mut slot, mut known) = ((network >> 16) as usize, 16);
        while known < length {
            if trie[slot] & DEEPER == 0 {
                let table = trie.len() / 256;
                trie.extend([trie[slot]; 256]);
                trie[slot] = DEEPER | table as u32;
            }
            known += 8;
            slot = (trie[slot] & !DEEPER) as usize * 256 + (network >> (32 - known) & 255) as usize;
        }
        trie[slot..][..1 << (known - length)].fill(rng.u32(1..=BUNDLES));
    }
    let headers = (0..packets).flat_map(|_| {
        // Most traffic goes to a few networks.
        let rank = (rng.f32().powi(4) * routes as f32) as usize;
        let (length, network) = prefixes[rank * 7919 % routes];
        let destination =
            if rng.u32(..50) == 0 { rng.u32(..) } else { network | rng.u32(..) & !mask(length) };
        let size = if rng.bool() { 1500 } else { rng.u32(40..600) };
        let protocol = if rng.u32(..5) == 0 { 17 } else { 6 };
        let ports = rng.u32(1024..65_536) | SERVICES[rng.usize(..6)] << 16;
        [rng.u32(..), destination, ports, size | protocol << 16 | rng.u32(1..128) << 24]
    });
    let headers = records(headers.collect(), 4);
    let rules = (0..RULES).flat_map(|_| {
        let (mask, service) = (mask(rng.u32(3..9)), SERVICES[rng.usize(..6)]);
        let ports = if rng.bool() { service | service << 16 } else { 1023 << 16 };
        [rng.u32(..) & mask, mask, ports, [0, 6, 17][rng.usize(..3)] | rng.u32(..2) << 16]
    });
    let rules = records(rules.collect(), 4);
    let bundles = (0..BUNDLES).map(|_| {
        let ports = rng.u32(1..=6);
        rng.u32(..=64 - ports) | ports << 16
    });
    let arguments = vec![
        headers,
        rules,
        records(trie, 1),
        records(bundles.collect(), 1),
        Output(4 * 67, 67),
        Length(packets),
        Length(RULES),
    ];
    linear(256 * blocks, 256, Element::Counter, arguments)
}

fn pair_hmm(rng: &mut Rng, regions: usize, reads: usize) -> Case {
    const CANDIDATES: usize = 4;
    let letter = |rng: &mut Rng| b"ACGT"[rng.usize(..4)];
    let (mut bases, mut haplotypes, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..regions {
        let reference: Vec<u8> = (0..rng.usize(180..300)).map(|_| letter(rng)).collect();
        // Each candidate has a substitution and perhaps a short deletion.
        let candidates = [(); CANDIDATES].map(|()| {
            let mut variant = reference.clone();
            variant[rng.usize(..reference.len())] = letter(rng);
            let gap = rng.usize(..reference.len() - 4);
            variant.drain(gap..gap + rng.usize(..4));
            haplotypes.extend_from_slice(&variant);
            haplotypes.len() - variant.len()..haplotypes.len()
        });
        for _ in 0..reads {
            let source = &haplotypes[candidates[rng.usize(..CANDIDATES)].clone()];
            let length = rng.usize(100..=128);
            for candidate in &candidates {
                pairs.extend([bases.len(), length, candidate.start, candidate.len()].map(|n| n as u32));
            }
            for &truth in &source[rng.usize(..source.len() - length)..][..length] {
                let (seen, quality) =
                    if rng.u32(..100) == 0 { (letter(rng), 12) } else { (truth, rng.u8(20..41)) };
                bases.push(u32::from_le_bytes([seen, quality, rng.u8(35..46), rng.u8(35..46)]));
            }
        }
    }
    let count = pairs.len() / 4;
    let arguments = vec![
        records(bases, 1),
        bytes(haplotypes),
        records(pairs, 4),
        float_records((0..64).map(|score| 10f32.powf(-0.1 * score as f32)), 1),
        Output(count, count),
        Length(count),
    ];
    linear(32 * count, 128, Element::Float, arguments)
}

fn plasmon_fdtd(rng: &mut Rng, width: usize, height: usize) -> Case {
    const COURANT: f32 = 0.7;
    // Air, glass, a lossy semiconductor and a metal.
    let materials = [
        [1.0, COURANT, 0.0, 0.0],
        [1.0, COURANT / 2.25, 0.0, 0.0],
        [0.98, COURANT / 12.0, 0.0, 0.0],
        [1.0, COURANT / 3.7, 0.995, 0.08],
    ];
    // Rows of metal and semiconductor wires over a glass substrate.
    let kind = |x: usize, y: usize| match (x % 48).abs_diff(24).pow(2) + (y % 40).abs_diff(20).pow(2) {
        _ if y < height / 4 => 1,
        ..150 => 2 + (x / 48 % 2) as u8,
        _ => 0,
    };
    let cells = width * height;
    let arguments = vec![
        floats(rng, 4 * cells, -1.0, 1.0),
        bytes((0..height).flat_map(|y| (0..width).map(move |x| kind(x, y))).collect()),
        float_records(materials.into_iter().flatten(), 4),
        Output(4 * cells, 4 * cells),
        Size(width),
        Size(height),
        Float(COURANT),
    ];
    tiled(width, height, (32, 8), Element::Float, arguments)
}
