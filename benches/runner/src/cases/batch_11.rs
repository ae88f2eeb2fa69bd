//! The eleventh batch of application kernels.

use std::array;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, deviate, float_records, floats, linear, records, tiled, wide_records,
};

pub(super) const KERNELS: &[&str] = &[
    "depth_fusion",
    "galaxy_pairs",
    "poker_equity",
    "selective_scan",
    "read_seeds",
    "euler_cells",
    "mimo_equalise",
    "video_ssim",
    "louvain_move",
    "life_reserves",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "depth_fusion" => depth_fusion(rng, size(512, 37), size(64, 12)),
        "galaxy_pairs" => galaxy_pairs(rng, size(16_384, 300), size(16_384, 1200)),
        "poker_equity" => poker_equity(rng, size(1024, 6), size(32, 8) as u32),
        "selective_scan" => selective_scan(rng, size(4, 2), size(2048, 7), size(256, 96)),
        "read_seeds" => read_seeds(rng, size(1 << 20, 1 << 10), size(196_608, 700)),
        "euler_cells" => euler_cells(rng, [size(192, 17), size(128, 13), size(96, 9)]),
        "mimo_equalise" => mimo_equalise(rng, size(1 << 20, 1500)),
        "video_ssim" => video_ssim(rng, size(3840, 110), size(2160, 53)),
        "louvain_move" => louvain_move(rng, size(1 << 19, 603)),
        "life_reserves" => life_reserves(rng, size(16_384, 300), size(32, 2)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn depth_fusion(rng: &mut Rng, side: usize, layers: usize) -> Case {
    const FRAMES: usize = 4;
    const WIDTH: usize = 640;
    const HEIGHT: usize = 480;
    let voxels = side * side * layers;
    let volume = (0..voxels).flat_map(|_| [between(rng, -1.0, 1.0), between(rng, 1.0, 14.0)]);
    let volume = float_records(volume, 2);
    // A rippled wall, two metres away.
    let images = (0..FRAMES * HEIGHT * WIDTH).flat_map(|i| {
        let (u, v) = ((i % WIDTH + 30 * (i / WIDTH / HEIGHT)) as f32, (i / WIDTH % HEIGHT) as f32);
        ((2000.0 + 120.0 * (u / 70.0).sin() * (v / 55.0).cos() + deviate(rng)) as u16).to_le_bytes()
    });
    let images = bytes(images.collect()).of_length(FRAMES);
    // The volume is 2.2 metres wide and half a metre deep.
    let (across, deep) = (2.2 / side as f32, 0.5 / layers as f32);
    let poses = (0..FRAMES).flat_map(|frame| {
        let (sin, cos) = (0.05 * frame as f32 - 0.08).sin_cos();
        [
            [cos * across, 0.0, sin * deep, -1.1 * cos + 0.1 * frame as f32],
            [0.0, across, 0.0, -1.1],
            [-sin * across, 0.0, cos * deep, 1.7 + 1.1 * sin],
        ]
    });
    let arguments = vec![
        volume,
        images,
        float_records(poses.flatten(), 12),
        Output(2 * voxels, voxels),
        Size(side),
        Size(layers),
        Float(0.06),
        Length(FRAMES),
    ];
    tiled(side, side, (32, 8), Element::Float, arguments)
}

fn galaxy_pairs(rng: &mut Rng, galaxies: usize, randoms: usize) -> Case {
    const BINS: usize = 16 * 32;
    // Galaxies come in clusters of about twelve.
    let mut centre = [0u32; 3];
    let clustered = (0..galaxies).flat_map(|_| {
        if rng.usize(..12) == 0 {
            centre = array::from_fn(|_| rng.u32(..));
        }
        let [x, y, z] = centre.map(|x| x.wrapping_add_signed((3e7 * deviate(rng)) as i32));
        [x, y, z, rng.u32(8..24)]
    });
    let clustered = records(clustered.collect(), 4);
    let uniform = (0..randoms).flat_map(|_| [rng.u32(..), rng.u32(..), rng.u32(..), rng.u32(12..20)]);
    let edges = (0..16).map(|ring| (6000.0 * 0.75f32.powi(15 - ring)).powi(2) as u32);
    let arguments = vec![
        clustered,
        records(uniform.collect(), 4),
        records(edges.collect(), 1),
        Output(2 * BINS, BINS),
        Length(galaxies),
        Length(randoms),
    ];
    let grid = (galaxies.div_ceil(256) as u32, randoms.div_ceil(1024) as u32);
    Case { grid, block: (256, 1), arguments, element: Element::Counter }
}

fn poker_equity(rng: &mut Rng, matchups: usize, deals: u32) -> Case {
    let mut deck: [u64; 52] = array::from_fn(|card| 1 << (card % 4 * 16 + card / 4));
    let hands = (0..matchups).flat_map(|_| {
        rng.shuffle(&mut deck);
        [deck[0] | deck[1], deck[2] | deck[3]]
    });
    let arguments =
        vec![wide_records(hands, 2), Output(3 * matchups, matchups), Word(deals), Word(rng.u32(..))];
    linear(256 * matchups, 256, Element::Counter, arguments)
}

fn selective_scan(rng: &mut Rng, sequences: usize, channels: usize, quads: usize) -> Case {
    const STATES: usize = 16;
    let (all, projected) = (sequences * channels * quads, sequences * STATES * quads);
    let mut arguments: Vec<_> =
        [all, all, projected, projected].map(|n| floats(rng, 4 * n, -1.0, 1.0).of_length(n)).into();
    let parameters = (0..channels).flat_map(|_| {
        let rates: [f32; STATES] = array::from_fn(|n| -between(rng, 0.7, 1.3) * (n + 1) as f32);
        rates.into_iter().chain([between(rng, -6.0, -2.0), between(rng, 0.5, 1.5)])
    });
    arguments.extend([
        float_records(parameters, STATES + 2),
        Output(4 * all, all),
        Size(quads),
        Length(channels),
    ]);
    let grid = (channels.div_ceil(4) as u32, sequences as u32);
    Case { grid, block: (32, 4), arguments, element: Element::Float }
}

fn read_seeds(rng: &mut Rng, buckets: usize, reads: usize) -> Case {
    const READ_LENGTH: usize = 76;
    let places = |[low, high]: [u64; 2], base: usize| {
        (if base & 1 == 0 { !low } else { low }) & (if base & 2 == 0 { !high } else { high })
    };
    // The transform of a random genome. One more bucket holds the totals.
    let mut counts = [0u32; 4];
    let index: Vec<([u32; 4], [u64; 2])> = (0..=buckets)
        .map(|_| {
            let (before, planes) = (counts, [rng.u64(..), rng.u64(..)]);
            counts = array::from_fn(|base| before[base] + places(planes, base).count_ones());
            (before, planes)
        })
        .collect();
    let firsts: [u32; 5] = array::from_fn(|base| index[buckets].0[..base].iter().sum());

    // Each read walks back through the genome from a random row, with a few errors and unknown bases.
    let mut rows: Vec<u32> = (0..reads).map(|_| rng.u32(..firsts[4])).collect();
    let mut bases = vec![0; reads * READ_LENGTH];
    for (rows, reads) in rows.chunks_mut(256).zip(bases.chunks_mut(256 * READ_LENGTH)) {
        for position in (0..READ_LENGTH).rev() {
            for (row, read) in rows.iter_mut().zip(reads.chunks_mut(READ_LENGTH)) {
                let ((before, planes), bit) = (&index[*row as usize / 64], *row % 64);
                let base = (((planes[0] >> bit) & 1) | (((planes[1] >> bit) & 1) << 1)) as usize;
                *row = firsts[base] + before[base] + (places(*planes, base) & ((1 << bit) - 1)).count_ones();
                read[position] = base as u8;
            }
        }
    }
    for _ in 0..bases.len() / 60 {
        let place = rng.usize(..bases.len());
        bases[place] = rng.u8(..5);
    }
    let pair = |low: u32, high: u32| u64::from(low) | (u64::from(high) << 32);
    let index = index.iter().flat_map(|&([a, c, g, t], [low, high])| [pair(a, c), pair(g, t), low, high]);
    let arguments = vec![
        wide_records(index, 4),
        records(firsts.to_vec(), 1),
        bytes(bases),
        Output(16 * reads, 4 * reads),
        Size(READ_LENGTH),
        Size(17),
        Length(reads),
    ];
    linear(reads, 128, Element::Integer, arguments)
}

fn euler_cells(rng: &mut Rng, shape: [usize; 3]) -> Case {
    const MACH: f32 = 0.85;
    const WALL: i32 = -1;
    const FAR_FIELD: i32 = -2;
    let count = shape.iter().product();
    let strides = [1, shape[0], shape[0] * shape[1]];
    let cells = (0..count).flat_map(|i| {
        let speed = MACH + 0.3 * ((i % shape[0]) as f32 * 0.2).sin();
        let [u, v, w] = [speed, 0.0, 0.0].map(|mean| mean + between(rng, -0.05, 0.05));
        let (density, pressure) = (between(rng, 0.9, 1.1), between(rng, 0.65, 0.78));
        let energy = pressure / 0.4 + 0.5 * density * (u * u + v * v + w * w);
        [density, density * u, density * v, density * w, energy]
    });
    let cells = float_records(cells, 5);
    // A duct of slightly skewed hexahedra, open at both ends. Two cells agree on the face between them.
    let mut faces = Vec::with_capacity(24 * count);
    for (axis, (length, stride)) in shape.into_iter().zip(strides).enumerate() {
        let areas: Vec<[f32; 3]> = (0..count + stride)
            .map(|_| array::from_fn(|k| f32::from(k == axis) + between(rng, -0.06, 0.06)))
            .collect();
        let boundary = if axis == 0 { FAR_FIELD } else { WALL };
        for (sign, shift, last) in [(-1.0, 0, 0), (1.0, stride, length - 1)] {
            for i in 0..count {
                let is_outer = i / stride % length == last;
                let neighbour = if is_outer { boundary } else { (i + 2 * shift - stride) as i32 };
                faces.extend(areas[i + shift].map(|x| (sign * x).to_bits()));
                faces.push(neighbour as u32);
            }
        }
    }
    let arguments = vec![
        cells,
        records(faces, 4),
        floats(rng, count, 0.9, 1.1),
        Output(5 * count, count),
        Float(MACH),
        Float(0.15),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn mimo_equalise(rng: &mut Rng, tones: usize) -> Case {
    const ANTENNAS: usize = 8;
    const LAYERS: usize = 4;
    let level = |rng: &mut Rng| (2 * rng.i32(0..4) - 3) as f32 / 10f32.sqrt();
    let sent: Vec<[f32; 2]> = (0..LAYERS * tones).map(|_| [level(rng), level(rng)]).collect();
    let mut received: Vec<[f32; 2]> =
        (0..ANTENNAS * tones).map(|_| [0.2 * deviate(rng), 0.2 * deviate(rng)]).collect();
    let mut channel = Vec::with_capacity(2 * ANTENNAS * LAYERS * tones);
    for antenna in received.chunks_mut(tones) {
        for layer in sent.chunks(tones) {
            // The gain fades slowly from tone to tone.
            let mut gain = [0.7 * deviate(rng), 0.7 * deviate(rng)];
            for (sample, [re, im]) in antenna.iter_mut().zip(layer) {
                gain = gain.map(|last| 0.95 * last + between(rng, -0.38, 0.38));
                sample[0] += gain[0] * re - gain[1] * im;
                sample[1] += gain[0] * im + gain[1] * re;
                channel.extend(gain.map(f32::to_bits));
            }
        }
    }
    let arguments = vec![
        records(channel, 2),
        float_records(received.into_flattened(), 2),
        Output(4 * LAYERS * tones, tones),
        Float(0.08),
        Length(tones),
    ];
    linear(tones, 128, Element::Float, arguments)
}

fn video_ssim(rng: &mut Rng, width: usize, height: usize) -> Case {
    let source: Vec<u8> = (0..width * height)
        .map(|i| {
            let (x, y) = ((i % width) as f32, (i / width) as f32);
            (110.0 + 70.0 * (x / 37.0).sin() * (y / 23.0).cos() + 8.0 * deviate(rng)) as u8
        })
        .collect();
    // The codec blurs and quantises.
    let decoded =
        source.iter().enumerate().map(|(i, &own)| (own.midpoint(source[i.saturating_sub(1)]) & !7) + 4);
    let decoded = bytes(decoded.collect());
    let tiles = width.div_ceil(32) * height.div_ceil(16);
    let arguments = vec![bytes(source), decoded, Output(tiles, tiles), Size(width), Size(height)];
    tiled(width, height, (32, 16), Element::Float, arguments)
}

fn louvain_move(rng: &mut Rng, vertices: usize) -> Case {
    const CIRCLE: usize = 96;
    // Most ties lie within a circle of friends, which earlier rounds have gathered into a few communities.
    let communities: Vec<u32> =
        (0..vertices).map(|v| (v / CIRCLE * CIRCLE + rng.usize(..=v % CIRCLE) / 8) as u32).collect();
    let (mut offsets, mut edges, mut volumes) = (vec![0], Vec::new(), vec![0; vertices]);
    for (vertex, &community) in communities.iter().enumerate() {
        let degree = ((12.0 / (rng.f32() + 1e-3).powf(0.6)) as usize).min(200);
        for _ in 0..degree {
            let near = vertex / CIRCLE * CIRCLE + rng.usize(..CIRCLE);
            let target = if rng.u8(..4) == 0 { rng.usize(..vertices) } else { near % vertices };
            let weight = rng.u32(1..10);
            if target != vertex {
                edges.extend([target as u32, weight]);
                volumes[community as usize] += weight;
            }
        }
        offsets.push(edges.len() as u32 / 2);
    }
    let total = volumes.iter().sum();
    let arguments = vec![
        records(offsets, 1),
        records(edges, 2),
        records(communities, 1),
        records(volumes, 1),
        Output(vertices, vertices),
        Word(total),
        Length(vertices),
    ];
    Case { grid: (vertices.div_ceil(8) as u32, 1), block: (32, 8), arguments, element: Element::Integer }
}

fn life_reserves(rng: &mut Rng, policies: usize, scenarios: usize) -> Case {
    const AGES: usize = 121;
    const MONTHS: usize = 360;
    // The book is sorted by product: term, endowment, annuity and unit-linked.
    let book = (0..policies).flat_map(|i| {
        let (product, size) = (4 * i / policies, between(rng, 0.3, 3.0));
        let (ages, benefit, premium, fund) = match product {
            0 => (25..55, 200_000.0, 45.0, 0.0),
            2 => (60..85, 600.0, 0.0, 0.0),
            _ => (25..55, 50_000.0, 140.0, between(rng, 0.0, 30_000.0)),
        };
        let age = 12 * rng.u32(ages) + rng.u32(..12);
        let terms = [product as u32, rng.u32(..4), age, rng.u32(60..=MONTHS as u32)];
        let amounts = [size * benefit, size * premium, size * fund, between(rng, 0.0005, 0.003)];
        terms.into_iter().chain(amounts.map(f32::to_bits))
    });
    let book = records(book.collect(), 8);
    let mortality = [0.7, 1.0, 1.3, 1.9]
        .into_iter()
        .flat_map(|load| (0..AGES).map(move |age| (load * (3e-5 + 2e-6 * 1.1f64.powi(age as i32))).min(0.5)));
    let mut paths = Vec::new();
    for _ in 0..scenarios {
        let (mut discount, mut interest, mut prices) = (1.0, 0.0025, 1.0);
        for _ in 0..MONTHS {
            interest += 0.02 * (0.0028 - interest) + 2e-4 * f64::from(deviate(rng));
            discount /= 1.0 + interest;
            prices *= 1.0 + 0.6 * interest;
            paths.extend([discount, interest, interest + 0.04 * f64::from(deviate(rng)), prices]);
        }
    }
    let sums = policies.div_ceil(128) * scenarios;
    let arguments = vec![
        book,
        wide_records(mortality.map(f64::to_bits), AGES),
        wide_records(paths.into_iter().map(f64::to_bits), 4),
        Output(sums, sums),
        Size(MONTHS),
        Length(policies),
    ];
    tiled(policies, scenarios, (128, 1), Element::Float, arguments)
}
