//! The twenty-fifth batch of application kernels.

use std::array;
use std::f32::consts::{PI, TAU};

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, deviate, float_records, floats, linear, records, short_records, tiled,
    unit, wide_records, words,
};

pub(super) const KERNELS: &[&str] = &[
    "window_attention",
    "spectral_elements",
    "lucas_kanade",
    "core_numbers",
    "radix_scatter",
    "barnes_hut",
    "kyber_matrix",
    "rans_decode",
    "ggx_prefilter",
    "garch_scores",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "window_attention" => window_attention(rng, size(32, 2), size(56, 14), size(4, 2)),
        "spectral_elements" => spectral_elements(rng, size(32, 2)),
        "lucas_kanade" => lucas_kanade(rng, size(1280, 96), size(720, 80), size(16_000, 10)),
        "core_numbers" => core_numbers(rng, size(750_000, 150)),
        "radix_scatter" => radix_scatter(rng, size(24_000_000, 4500)),
        "barnes_hut" => barnes_hut(rng, size(50_000, 300)),
        "kyber_matrix" => kyber_matrix(rng, size(1 << 14, 9)),
        "rans_decode" => rans_decode(rng, size(4000, 1), size(20_004, 5004)),
        "ggx_prefilter" => ggx_prefilter(rng, size(512, 32), size(256, 6), size(48, 16)),
        "garch_scores" => garch_scores(rng, size(2000, 5), size(32, 9), size(504, 60)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn window_attention(rng: &mut Rng, images: usize, side: usize, heads: usize) -> Case {
    const FEATURES: usize = 32;
    let count = images * side * side * heads;
    // The features repeat, so that they are quick to make.
    let distinct: Vec<f32> = (0..3 * FEATURES * count.min(10_007)).map(|_| 1.2 * deviate(rng)).collect();
    let arguments = vec![
        float_records(distinct.iter().copied().cycle().take(3 * FEATURES * count), 3 * FEATURES),
        floats(rng, 13 * 13 * heads, -2.0, 2.0).of_length(heads),
        Output(FEATURES * count, count),
        Size(side),
        Size(3),
        Length(heads),
    ];
    tiled(64 * images * (side / 7).pow(2), heads, (64, 1), Element::Float, arguments)
}

fn spectral_elements(rng: &mut Rng, side: usize) -> Case {
    const N: usize = 8;
    let half = [0.209_299_217_902_479, 0.591_700_181_433_142, 0.871_740_148_509_607, 1.0_f64];
    let nodes: [f64; N] = array::from_fn(|i| if i < 4 { -half[3 - i] } else { half[i - 4] });
    let legendre = nodes.map(|x| (((429.0 * x * x - 693.0) * x * x + 315.0) * x * x - 35.0) * x / 16.0);
    let derivative = (0..N * N).map(|at| match (at / N, at % N) {
        (0, 0) => -14.0,
        (7, 7) => 14.0,
        (i, j) if i == j => 0.0,
        (i, j) => legendre[i] / legendre[j] / (nodes[i] - nodes[j]),
    });
    let basis = nodes.into_iter().chain(legendre.map(|p| 1.0 / (28.0 * p * p))).chain(derivative);

    // A cube of elements, whose corners are shaken.
    let split = |i: usize, n: usize| [i % n, i / n % n, i / (n * n)];
    let join = |[x, y, z]: [usize; 3], n: usize| (z * n + y) * n + x;
    let corners: Vec<[f32; 3]> = (0..(side + 1).pow(3))
        .map(|i| split(i, side + 1).map(|along| along as f32 + between(rng, -0.12, 0.12)))
        .collect();
    let (count, across) = (side.pow(3), (N - 1) * side + 1);
    let (mut maps, mut numbering) = (Vec::new(), Vec::new());
    for origin in (0..count).map(|element| split(element, side)) {
        let own: [[f32; 3]; 8] =
            array::from_fn(|k| corners[join(array::from_fn(|c| origin[c] + (k >> c & 1)), side + 1)]);
        for term in 0..8_usize {
            let sign = |k: usize| if (term & !k).count_ones() & 1 == 0 { 0.125 } else { -0.125 };
            maps.extend([0, 1, 2].map(|c| (0..8).map(|k| sign(k) * own[k][c]).sum::<f32>()));
        }
        let number =
            |node: [usize; 3]| join(array::from_fn(|c| (N - 1) * origin[c] + node[c]), across) as u32;
        numbering.extend((0..N.pow(3)).map(|node| number(split(node, N))));
    }
    let arguments = vec![
        float_records(basis.map(|value| value as f32), N * (N + 2)),
        float_records(maps, 24),
        records(numbering, N.pow(3)),
        floats(rng, across.pow(3), -1.0, 1.0),
        Output(N.pow(3) * count, count),
        Float(10.0),
    ];
    tiled(N * count, N, (8, 8), Element::Float, arguments)
}

fn lucas_kanade(rng: &mut Rng, width: usize, height: usize, count: usize) -> Case {
    const LEVELS: usize = 3;
    // The scene is waves in all directions, so that any window has enough texture to converge.
    let waves: [[f32; 4]; 10] = array::from_fn(|k| {
        let pitch = TAU / (11.0 * 1.23_f32.powi(k as i32));
        let (sin, cos) = (1.94 * k as f32 + between(rng, -0.1, 0.1)).sin_cos();
        [pitch, pitch * cos, pitch * sin, between(rng, 0.0, TAU)]
    });
    let (mut levels, mut frames) = (Vec::new(), [Vec::new(), Vec::new()]);
    for level in 0..LEVELS {
        let (columns, rows, step) = (width >> level, height >> level, (1 << level) as f32);
        levels.extend([frames[0].len() as u32, columns as u32, rows as u32, (1.0 / step).to_bits()]);
        let heights = waves.map(|[pitch, ..]| 13.0 * (-0.5 * (pitch * step).powi(2)).exp());
        let mut shade = |x: f32, y: f32| {
            let each =
                waves.iter().zip(heights).map(|([_, u, v, phase], h)| h * (u * x + v * y + phase).sin());
            (128.0 + each.sum::<f32>() + 0.5 * deviate(rng)) as u8
        };
        for i in 0..columns * rows {
            let (x, y) = ((i % columns) as f32 * step, (i / columns) as f32 * step);
            frames[0].push(shade(x, y));
            frames[1].push(shade(x - 2.0 - 2.0 * (0.004 * y).sin(), y + 3.0 * (0.003 * x).cos()));
        }
    }
    let points = (0..count).flat_map(|_| [width, height].map(|side| between(rng, 24.0, side as f32 - 24.0)));
    let [earlier, later] = frames.map(bytes);
    let arguments = vec![
        earlier,
        later,
        records(levels, 4),
        float_records(points, 2),
        Output(2 * count, count),
        Length(LEVELS),
        Length(count),
    ];
    linear(32 * count, 128, Element::Float, arguments)
}

fn core_numbers(rng: &mut Rng, vertices: usize) -> Case {
    // The degrees follow a power law, and the ends of edges are paired at random. The estimates start as the degrees.
    let mut degrees: Vec<u32> =
        (0..vertices).map(|_| (12.0 * (1.0 - rng.f32()).powf(-0.65) - 6.0).min(2000.0) as u32).collect();
    degrees[0] += degrees.iter().sum::<u32>() % 2;
    let (mut starts, mut ends) = (vec![0], Vec::new());
    for (vertex, &degree) in degrees.iter().enumerate() {
        ends.extend((0..degree).map(|_| vertex as u32));
        starts.push(ends.len() as u32);
    }
    rng.shuffle(&mut ends);
    let (mut next, mut targets) = (starts.clone(), vec![0; ends.len()]);
    for (i, &from) in ends.iter().enumerate() {
        targets[next[from as usize] as usize] = ends[i ^ 1];
        next[from as usize] += 1;
    }
    let arguments = vec![
        records(starts, 1),
        records(targets, 1),
        records(degrees, 1),
        Output(vertices, vertices),
        Length(vertices),
    ];
    linear(32 * vertices, 256, Element::Integer, arguments)
}

fn radix_scatter(rng: &mut Rng, total: usize) -> Case {
    const TILE: usize = 2048;
    const SHIFT: u32 = 8;
    let tiles = total.div_ceil(TILE);
    let (mut pairs, mut offsets) = (Vec::with_capacity(2 * total), vec![0; 256 * tiles]);
    for i in 0..total {
        // A quarter of the keys are small.
        let key = if rng.u8(..) < 64 { rng.u32(..5000) } else { rng.u32(..) };
        offsets[i / TILE * 256 + (key >> SHIFT) as usize % 256] += 1;
        pairs.extend([key, i as u32]);
    }
    let mut place = 0;
    for at in (0..256).flat_map(|digit| (0..tiles).map(move |tile| tile * 256 + digit)) {
        (offsets[at], place) = (place, place + offsets[at]);
    }
    let arguments =
        vec![records(pairs, 2), records(offsets, 256), Output(2 * total, total), Word(SHIFT), Length(total)];
    linear(256 * tiles, 256, Element::Integer, arguments)
}

/// The cells of an octree in depth-first order, and their quadrupole moments.
#[derive(Default)]
struct Octree {
    cells: Vec<[u32; 8]>,
    moments: Vec<[f32; 12]>,
}

impl Octree {
    /// Adds the cube that holds `bodies`, of which the first is number `first`, and sorts them by its octants.
    fn add(&mut self, bodies: &mut [[f32; 4]], first: usize, middle: [f32; 3], side: f32) {
        const LEAF: usize = 8;
        const ANGLE: f32 = 0.8;
        let mass: f32 = bodies.iter().map(|body| body[3]).sum();
        let centre = [0, 1, 2].map(|c| bodies.iter().map(|body| body[3] * body[c]).sum::<f32>() / mass);
        let offset = |point: &[f32]| [0, 1, 2].map(|c| point[c] - centre[c]);
        let square = |vector: [f32; 3]| vector.iter().map(|along| along * along).sum::<f32>();
        let mut moment = [0.0; 12];
        for body in bodies.iter() {
            let d = offset(body);
            for (at, sum) in moment[..9].iter_mut().enumerate() {
                *sum +=
                    body[3] * (3.0 * d[at / 3] * d[at % 3] - if at / 3 == at % 3 { square(d) } else { 0.0 });
            }
        }
        let opening = (side / ANGLE + square(offset(&middle)).sqrt()).powi(2);
        let [x, y, z] = centre.map(f32::to_bits);
        let (index, count) = (self.cells.len(), if bodies.len() <= LEAF { bodies.len() } else { 0 });
        self.cells.push([x, y, z, mass.to_bits(), opening.to_bits(), 0, first as u32, count as u32]);
        self.moments.push(moment);
        if count == 0 {
            let octant = |body: &[f32; 4]| [0, 1, 2].map(|c| body[c] >= middle[c]);
            bodies.sort_by_key(octant);
            let mut next = first;
            for part in bodies.chunk_by_mut(|a, b| octant(a) == octant(b)) {
                let above = octant(&part[0]);
                let inner = array::from_fn(|c| middle[c] + side * if above[c] { 0.25 } else { -0.25 });
                self.add(part, next, inner, 0.5 * side);
                next += part.len();
            }
        }
        self.cells[index][5] = self.cells.len() as u32;
    }
}

fn barnes_hut(rng: &mut Rng, count: usize) -> Case {
    // Plummer's sphere, cut off at a radius of less than 16.
    let star = |_| {
        let radius = (between(rng, 1e-4, 0.99).powf(-2.0 / 3.0) - 1.0).sqrt().recip();
        let [x, y, z] = unit([(); 3].map(|()| deviate(rng))).map(|along| radius * along);
        [x, y, z, between(rng, 0.3, 1.7) / count as f32]
    };
    let mut bodies: Vec<[f32; 4]> = (0..count).map(star).collect();
    let mut tree = Octree::default();
    tree.add(&mut bodies, 0, [0.0; 3], 32.0);
    let arguments = vec![
        float_records(bodies.concat(), 4),
        records(tree.cells.concat(), 8),
        float_records(tree.moments.concat(), 12),
        Output(4 * count, count),
        Float(1e-4),
        Length(count),
        Length(tree.cells.len()),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn kyber_matrix(rng: &mut Rng, keys: usize) -> Case {
    let count = 9 * keys;
    let arguments = vec![words(rng, 8 * keys).of_length(keys), Output(128 * count, count), Length(count)];
    linear(count, 64, Element::Integer, arguments)
}

/// Bytes of a skewed distribution, compressed: the first slot of each symbol, and each chunk's states and words.
struct Page {
    model: [u16; 256],
    chunks: Vec<([u32; 32], Vec<u16>)>,
}

impl Page {
    const CHUNK: usize = 4096;
    const BYTES: usize = 8 * Self::CHUNK;
    const PRECISION: u32 = 11;

    fn new(rng: &mut Rng, length: usize) -> Self {
        let (middle, spread) = (between(rng, 60.0, 200.0), between(rng, 1.0, 8.0));
        let mut draw = |_| (middle + spread * deviate(rng) * (1.0 - rng.f32()).ln()) as u8;
        let data: Vec<u8> = (0..length).map(&mut draw).collect();
        let mut counts = [0_u32; 256];
        for &byte in &data {
            counts[usize::from(byte)] += 1;
        }
        let slots = 1 << Self::PRECISION;
        let mut frequencies = counts.map(|count| (count * (slots - 256)).div_ceil(length as u32));
        frequencies[middle as usize] += slots - frequencies.iter().sum::<u32>();
        let model = array::from_fn(|symbol| frequencies[..symbol].iter().sum::<u32>() as u16);

        let encode = |chunk: &[u8]| {
            let (mut states, mut stream) = ([1_u32 << 16; 32], Vec::new());
            for (i, &byte) in chunk.iter().enumerate().rev() {
                let (state, frequency) = (&mut states[i % 32], frequencies[usize::from(byte)]);
                if *state >> (32 - Self::PRECISION) >= frequency {
                    stream.push(*state as u16);
                    *state >>= 16;
                }
                *state =
                    *state / frequency * slots + *state % frequency + u32::from(model[usize::from(byte)]);
            }
            stream.reverse();
            (states, stream)
        };
        Self { model, chunks: data.chunks(Self::CHUNK).map(encode).collect() }
    }
}

fn rans_decode(rng: &mut Rng, pages: usize, rest: usize) -> Case {
    // The whole pages repeat, so that they are quick to make.
    let distinct: Vec<Page> = (0..pages.min(61)).map(|_| Page::new(rng, Page::BYTES)).collect();
    let last = Page::new(rng, rest);
    let (mut models, mut headers, mut streams) = (Vec::new(), Vec::new(), Vec::new());
    for page in distinct.iter().cycle().take(pages).chain([&last]) {
        models.extend(page.model);
        for (states, stream) in &page.chunks {
            headers.extend(states);
            headers.extend([streams.len() as u32, stream.len() as u32]);
            streams.extend_from_slice(stream);
        }
    }
    let total = pages * Page::BYTES + rest;
    let arguments = vec![
        short_records(models, 256),
        records(headers, 34),
        short_records(streams, 1),
        Output(total / 4, total),
        Length(total),
    ];
    linear(256 * (pages + 1), 256, Element::Integer, arguments)
}

fn ggx_prefilter(rng: &mut Rng, source_height: usize, height: usize, samples: usize) -> Case {
    const ROUGHNESSES: [f32; 3] = [0.25, 0.5, 0.75];
    // A sky with some soft lamps.
    let lamps = [(); 6].map(|()| {
        let colour = [(); 3].map(|()| between(rng, 2.0, 12.0));
        (unit([(); 3].map(|()| deviate(rng))), between(rng, 20.0, 200.0), colour)
    });
    let width = 2 * source_height;
    let texel = |i: usize| {
        let (sin_phi, cos_phi) = (TAU * ((i % width) as f32 + 0.5) / width as f32).sin_cos();
        let (sin, cos) = (PI * ((i / width) as f32 + 0.5) / source_height as f32).sin_cos();
        let mut light = [0.5 + 0.1 * cos, 0.6 + 0.3 * cos, 0.7 + 0.6 * cos, 1.0];
        for ([x, y, z], focus, colour) in lamps {
            let glow = (focus * (sin * (x * cos_phi + y * sin_phi) + z * cos - 1.0)).exp();
            for (sum, channel) in light.iter_mut().zip(colour) {
                *sum += glow * channel;
            }
        }
        light
    };
    let mut texels: Vec<[f32; 4]> = (0..width * source_height).map(texel).collect();
    let (mut starts, mut finer) = (vec![0], 0);
    for rows in (1..source_height.ilog2() - 1).map(|level| source_height >> level) {
        let start = texels.len();
        for i in 0..2 * rows * rows {
            let corner = finer + i / (2 * rows) * 8 * rows + i % (2 * rows) * 2;
            let four = [0, 1, 4 * rows, 4 * rows + 1].map(|step| texels[corner + step]);
            texels.push(array::from_fn(|c| 0.25 * four.iter().map(|it| it[c]).sum::<f32>()));
        }
        starts.push(start as u32);
        finer = start;
    }
    let (levels, rows) = (starts.len(), ROUGHNESSES.len() * height);
    let arguments = vec![
        float_records(texels.concat(), 4),
        records(starts, 1),
        float_records(ROUGHNESSES, 1),
        Output(8 * height * rows, 2 * height * rows),
        Size(source_height),
        Size(height),
        Word(samples as u32),
        Length(levels),
        Length(ROUGHNESSES.len()),
    ];
    tiled(2 * height, rows, (16, 8), Element::Float, arguments)
}

fn garch_scores(rng: &mut Rng, assets: usize, each: usize, days: usize) -> Case {
    // Returns are in percent. Each asset has a kind of shocks, and several starting points for its fit.
    let limits = [(-0.05, 0.1), (0.03, 0.15), (0.02, 0.08), (0.0, 0.12), (0.78, 0.86), (4.0, 12.0)];
    let (mut returns, mut models) = (Vec::new(), Vec::new());
    for series in 0..assets as u64 {
        let (omega, mut variance) = (between(rng, 0.03, 0.15), 1.5_f32);
        for _ in 0..days {
            let error = variance.sqrt() * deviate(rng) * if rng.u8(..) < 6 { 2.5 } else { 0.95 };
            returns.push(0.03 + error);
            variance = omega + if error < 0.0 { 0.13 } else { 0.04 } * error * error + 0.85 * variance;
        }
        for _ in 0..each {
            models.extend(limits.map(|(low, high)| f64::from(between(rng, low, high)).to_bits()));
            models.push((series % 3) | series << 32);
        }
    }
    let count = assets * each;
    let arguments = vec![
        float_records(returns, 1),
        wide_records(models, 7),
        Output(6 * count, count),
        Size(days),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}
