//! The twenty-third batch of application kernels.

use std::array;
use std::f32::consts::TAU;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, deviate, float_records, linear, records, short_records, tiled,
    wide_records, words,
};

pub(super) const KERNELS: &[&str] = &[
    "top_tokens",
    "cloud_march",
    "parquet_runs",
    "glacier_flow",
    "sonar_rays",
    "mortgage_pools",
    "orb_features",
    "tetromino_drops",
    "sleep_entropy",
    "spot_fits",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "top_tokens" => top_tokens(rng, size(1536, 3), size(32_000, 4400)),
        "cloud_march" => cloud_march(rng, size(960, 20), size(540, 11), size(32, 12)),
        "parquet_runs" => parquet_runs(rng, size(12_288, 9), size(2048, 700)),
        "glacier_flow" => glacier_flow(rng, size(4096, 70), size(3840, 21)),
        "sonar_rays" => sonar_rays(rng, size(128, 3), size(512, 30), size(100, 40)),
        "mortgage_pools" => mortgage_pools(rng, size(128, 4), size(1024, 10)),
        "orb_features" => orb_features(rng, size(1920, 96), size(1080, 64), size(1 << 17, 37)),
        "tetromino_drops" => tetromino_drops(rng, size(24_576, 20)),
        "sleep_entropy" => sleep_entropy(rng, size(960, 2), size(768, 200)),
        "spot_fits" => spot_fits(rng, size(1 << 18, 140)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn top_tokens(rng: &mut Rng, rows: usize, vocabulary: usize) -> Case {
    const K: usize = 50;
    // Each row is a stretch of one pool of bfloat16 pairs.
    let mut logit = || (3.0 * deviate(rng) - rng.f32().max(1e-6).ln() - 2.0).to_bits() >> 16;
    let pool: Vec<u32> = (0..8 * vocabulary).map(|_| logit() | logit() << 16).collect();
    let logits: Vec<_> = (0..rows).map(|_| &pool[rng.usize(..7 * vocabulary)..][..vocabulary / 2]).collect();
    let arguments = vec![records(logits.concat(), 4), Output(rows * K, rows * K), Size(vocabulary), Size(K)];
    linear(256 * rows, 256, Element::Integer, arguments)
}

fn cloud_march(rng: &mut Rng, width: usize, height: usize, steps: usize) -> Case {
    const SIDE: usize = 64;
    let sines: [f32; SIDE] = array::from_fn(|i| (TAU * i as f32 / SIDE as f32).sin());
    let waves = [(); 8].map(|()| ([(); 3].map(|()| SIDE - 5 + rng.usize(..11)), rng.usize(..SIDE)));
    let noise = (0..SIDE.pow(3)).map(|i| {
        let (x, y, z) = (i % SIDE, i / SIDE % SIDE, i / (SIDE * SIDE));
        let sum: f32 =
            waves.iter().map(|([a, b, c], phase)| sines[(a * x + b * y + c * z + phase) % SIDE]).sum();
        (128.0 + 20.0 * sum) as u8
    });
    let pixels = width * height;
    let arguments = vec![
        bytes(noise.collect()).of_length(1),
        Output(4 * pixels, pixels),
        Size(width),
        Size(steps),
        Float(0.55),
        Length(pixels),
    ];
    linear(pixels, 128, Element::Float, arguments)
}

fn parquet_runs(rng: &mut Rng, pages: usize, rows: usize) -> Case {
    const WIDEST: usize = 14;
    fn varint(data: &mut Vec<u8>, mut value: usize) {
        while value >= 0x80 {
            data.push(value as u8 | 0x80);
            value >>= 7;
        }
        data.push(value as u8);
    }
    let (mut headers, mut data) = (Vec::new(), Vec::new());
    for page in 0..pages {
        let (start, width) = (data.len(), rng.usize(3..=WIDEST));
        data.push(width as u8);
        let mut left = rows;
        while left > 0 {
            if rng.bool() {
                let count = rng.usize(8..100).min(left);
                varint(&mut data, count << 1);
                data.extend(&rng.u32(..1 << width).to_le_bytes()[..width.div_ceil(8)]);
                left -= count;
            } else {
                let (groups, end) = (rng.usize(1..20).min(left.div_ceil(8)), data.len());
                varint(&mut data, groups << 1 | 1);
                data.resize(end + 1 + groups * width, 0);
                rng.fill(&mut data[end + 1..]);
                left = left.saturating_sub(8 * groups);
            }
        }
        headers.extend([start, data.len() - start, page * rows, rows].map(|n| n as u32));
    }
    let column = Output(pages * rows, pages * rows);
    let arguments = vec![records(headers, 4), bytes(data), words(rng, 1 << WIDEST), column, Length(pages)];
    linear(32 * pages, 128, Element::Integer, arguments)
}

fn glacier_flow(rng: &mut Rng, width: usize, height: usize) -> Case {
    let mut ridges = |n: usize| -> Vec<f32> {
        let phase = between(rng, 0.0, TAU);
        (0..n).map(|i| (0.05 * i as f32 + phase).sin() + 0.2 * (0.23 * i as f32).sin()).collect()
    };
    let (across, down) = (ridges(width), ridges(height));
    let (mut bed, mut ice) = (Vec::with_capacity(width * height), Vec::with_capacity(width * height));
    for y in down {
        bed.extend(across.iter().map(|x| (2400.0 + 300.0 * (x + y)).to_bits()));
        ice.extend(across.iter().map(|x| (150.0 - 90.0 * (x + y) + 40.0 * x * y).max(0.0).to_bits()));
    }
    let arguments = vec![
        records(bed, 1),
        records(ice, 1),
        Output(width * height, width * height),
        Size(width),
        Size(height),
        Float(100.0),
        Float(0.01),
    ];
    tiled(width, height, (32, 8), Element::Float, arguments)
}

fn sonar_rays(rng: &mut Rng, oceans: usize, fan: usize, steps: usize) -> Case {
    let limits = [
        (50.0, 1500.0),
        (3000.0, 5000.0),
        (900.0, 1400.0),
        (1100.0, 1400.0),
        (5e3, 2e4),
        (5e3, 2e4),
        (500.0, 1200.0),
        (2.0, 15.0),
    ];
    let fields =
        (0..oceans).flat_map(|_| limits.map(|(low, high)| f64::from(between(rng, low, high)).to_bits()));
    let rays = oceans * fan;
    let arguments = vec![
        wide_records(fields, 8),
        Output(4 * rays, rays),
        Size(fan),
        Size(steps),
        Float(250.0),
        Length(rays),
    ];
    linear(rays, 128, Element::Float, arguments)
}

fn mortgage_pools(rng: &mut Rng, deals: usize, paths: usize) -> Case {
    const MONTHS: u32 = 360;
    let mut terms = Vec::new();
    for _ in 0..deals {
        let (rate, age) = (between(rng, 0.04, 0.075), rng.u32(..120));
        terms.extend([rate, between(rng, 0.002, 0.02), between(rng, 0.2, 0.5)].map(f32::to_bits));
        terms.push((MONTHS - age) | age << 16);
        for share in [45.0, 25.0, 18.0, 12.0] {
            let is_floating = rng.bool();
            let coupon =
                if is_floating { between(rng, 0.003, 0.02) } else { rate - between(rng, 0.0, 0.015) };
            terms.extend([is_floating.into(), coupon.to_bits(), (share * between(rng, 0.8, 1.2)).to_bits()]);
        }
    }
    let mut rates = vec![0.035; paths];
    for i in 0..(MONTHS as usize - 1) * paths {
        rates.push(rates[i] + 0.01 * (0.04 - rates[i]) + 0.002 * deviate(rng));
    }
    let count = deals * paths;
    let arguments = vec![
        records(terms, 16),
        float_records(rates, 1),
        Output(4 * count, count),
        Size(paths),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn orb_features(rng: &mut Rng, width: usize, height: usize, corners: usize) -> Case {
    let blocks: Vec<u8> = (0..width * height / 64).map(|_| rng.u8(..224)).collect();
    let image =
        (0..width * height).map(|i| blocks[i / width / 8 * (width / 8) + i % width / 8] + rng.u8(..32));
    let image = bytes(image.collect());
    let mut places: Vec<u32> =
        (0..corners).map(|_| (rng.usize(16..width - 16) | rng.usize(16..height - 16) << 16) as u32).collect();
    places.sort_unstable();
    let headings = (0..32).flat_map(|i| {
        let (sin, cos) = (TAU * i as f32 / 32.0).sin_cos();
        [cos, sin].map(|part| (256.0 * part).round() as i16 as u16)
    });
    let tests = (0..256).map(|_| u32::from_le_bytes([(); 4].map(|()| rng.i8(-10..=10) as u8)));
    let arguments = vec![
        image,
        records(places, 1),
        short_records(headings, 2),
        records(tests.collect(), 1),
        Output(8 * corners, corners),
        Size(width),
        Length(corners),
    ];
    linear(32 * corners, 256, Element::Integer, arguments)
}

fn tetromino_drops(rng: &mut Rng, boards: usize) -> Case {
    let rows = (0..boards).flat_map(|_| {
        let (level, well) = (rng.usize(..12), rng.usize(..10));
        let mut board = [0; 20];
        for column in (0..10).filter(|&column| column != well) {
            for row in &mut board[..level + rng.usize(..4)] {
                *row |= u16::from(rng.u8(..) >= 12) << column;
            }
        }
        board
    });
    let arguments = vec![short_records(rows, 20), Output(14 * boards, 7 * boards), Length(boards)];
    linear(7 * boards, 128, Element::Integer, arguments)
}

fn sleep_entropy(rng: &mut Rng, epochs: usize, length: usize) -> Case {
    let mut samples = Vec::new();
    for _ in 0..epochs {
        let (memory, mut level) = (between(rng, 0.7, 0.98), 0.0);
        samples.extend((0..length).map(|_| {
            level = memory * level + 200.0 * deviate(rng);
            level as i16 as u16
        }));
    }
    let arguments = vec![short_records(samples, 1), Output(4 * epochs, epochs), Size(length)];
    linear(128 * epochs, 128, Element::Float, arguments)
}

fn spot_fits(rng: &mut Rng, spots: usize) -> Case {
    const SIGMA: f32 = 1.1;
    let patch = |rng: &mut Rng| -> [u16; 49] {
        let [columns, rows]: [[f32; 7]; 2] = [(); 2].map(|()| {
            let centre = between(rng, 2.3, 3.7);
            array::from_fn(|i| (-0.5 * ((i as f32 - centre) / SIGMA).powi(2)).exp() / (SIGMA * TAU.sqrt()))
        });
        let (photons, background) = (between(rng, 600.0, 3000.0), between(rng, 8.0, 30.0));
        array::from_fn(|i| {
            let mean = photons * columns[i % 7] * rows[i / 7] + background;
            (mean + mean.sqrt() * deviate(rng)).round() as u16
        })
    };
    // The patches repeat, so that they are quick to make.
    let distinct: Vec<_> = (0..spots.min(1 << 14)).map(|_| patch(rng)).collect();
    let patches = short_records(distinct.into_iter().cycle().take(spots).flatten(), 49);
    let arguments = vec![patches, Output(4 * spots, spots), Float(SIGMA), Word(6), Length(spots)];
    linear(spots, 128, Element::Float, arguments)
}
