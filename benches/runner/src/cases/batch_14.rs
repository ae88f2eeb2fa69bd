//! The fourteenth batch of application kernels.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, bytes, deviate, float_records, floats, linear, records, tiled, wide_records,
    words,
};

pub(super) const KERNELS: &[&str] = &[
    "nf4_logits",
    "tissue_texture",
    "option_lattice",
    "tiled_lights",
    "drifter_tracks",
    "electron_density",
    "net_wirelength",
    "node2vec_walks",
    "battery_cells",
    "pixel_clusters",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "nf4_logits" => nf4_logits(rng, size(8192, 832), size(49_152, 72)),
        "tissue_texture" => tissue_texture(rng, size(128, 3), size(80, 2)),
        "option_lattice" => option_lattice(rng, size(3072, 3)),
        "tiled_lights" => tiled_lights(rng, size(1920, 56), size(1080, 30), size(1000, 300)),
        "drifter_tracks" => {
            drifter_tracks(rng, size(720, 60), size(480, 48), size(1 << 19, 600), size(24, 10))
        }
        "electron_density" => electron_density(rng, size(96, 9), size(12, 4)),
        "net_wirelength" => net_wirelength(rng, size(1600, 40), size(2_500_000, 1500)),
        "node2vec_walks" => node2vec_walks(rng, size(1 << 18, 700), size(24, 12)),
        "battery_cells" => battery_cells(rng, size(1 << 17, 150), size(80, 30)),
        "pixel_clusters" => pixel_clusters(rng, size(12_288, 8)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn nf4_logits(rng: &mut Rng, width: usize, vocabulary: usize) -> Case {
    const TOKENS: usize = 4;
    const LEVELS: [f32; 16] = [
        -1.0, -0.6962, -0.5251, -0.3949, -0.2844, -0.1848, -0.0911, 0.0, 0.0796, 0.1609, 0.2461, 0.3379,
        0.4407, 0.5626, 0.723, 1.0,
    ];
    let arguments = vec![
        words(rng, vocabulary * width / 8),
        floats(rng, vocabulary * width / 64, 0.03, 0.08),
        float_records(LEVELS, 1),
        float_records((0..TOKENS * width).map(|_| deviate(rng)), 1),
        Output(TOKENS * vocabulary, TOKENS * vocabulary),
        Size(width),
        Size(vocabulary),
    ];
    linear(32 * vocabulary / 4, 128, Element::Float, arguments)
}

fn tissue_texture(rng: &mut Rng, across: usize, down: usize) -> Case {
    let (width, height) = (64 * across, 64 * down);
    // Each pixel follows those above it and to its left, with a grain that differs between columns of patches.
    let grains: Vec<f32> = (0..across).map(|_| between(rng, 30.0, 70.0)).collect();
    let (mut row, mut slide) = (vec![0.0f32; width], Vec::with_capacity(width * height));
    for _ in 0..height {
        let mut left = 0.0;
        slide.extend(row.iter_mut().enumerate().map(|(x, above)| {
            left = 0.5 * left + (0.42 * *above + grains[x / 64] * (rng.f32() - 0.5));
            *above = left;
            (140.0 + left) as u8
        }));
    }
    let count = 4 * across * down;
    let arguments = vec![bytes(slide), Output(5 * count, count), Size(width)];
    tiled(32 * across, 4 * down, (32, 4), Element::Float, arguments)
}

fn option_lattice(rng: &mut Rng, options: usize) -> Case {
    let contracts = (0..options as u64).flat_map(|i| {
        let spot = between(rng, 20.0, 200.0);
        let terms = [(0.8 * spot, 1.2 * spot), (0.1, 2.0), (0.01, 0.06), (0.0, 0.04), (0.12, 0.6)];
        let [strike, years, rate, dividend, volatility] = terms.map(|(low, high)| between(rng, low, high));
        let (right, style) = (i % 2, [2, 1, 0, 2, 2][i as usize % 5]);
        let numbers = [spot, strike, years, rate, dividend, volatility].map(|x| f64::from(x).to_bits());
        numbers.into_iter().chain([right | style << 32])
    });
    linear(128 * options, 128, Element::Float, vec![wide_records(contracts, 7), Output(2 * options, options)])
}

fn tiled_lights(rng: &mut Rng, width: usize, height: usize, lights: usize) -> Case {
    let pixel_size = 1.2 / width as f32;
    // A rippled wall that leans away, behind a row of pillars.
    let depth = |u: f32, v: f32| {
        if (7.0 * u).fract() < 0.2 { 14.0 + 2.0 * u } else { 28.0 - 10.0 * v + 0.5 * (25.0 * u).sin() }
    };
    let texels = (0..width * height).flat_map(|i| {
        let (u, v) = ((i % width) as f32 / width as f32, (i / width) as f32 / height as f32);
        let [x, y] = [0.3 * (25.0 * u).cos(), -0.3]
            .map(|tilt| u32::from(((tilt + between(rng, -0.1, 0.1)) * 32_767.0) as i16 as u16));
        let metalness = if (5.0 * v).fract() < 0.2 { 65_535 } else { 0 };
        [
            depth(u, v).to_bits(),
            x | y << 16,
            rng.u32(..) | 0xff40_4040,
            rng.u32(30_000..60_000) | metalness << 16,
        ]
    });
    let texels = records(texels.collect(), 4);
    let lamps = (0..lights).flat_map(|_| {
        let (u, v) = (rng.f32(), rng.f32());
        let z = depth(u, v) - between(rng, 0.3, 1.5);
        let [x, y] =
            [(u, width), (v, height)].map(|(at, pixels)| (at - 0.5) * pixels as f32 * pixel_size * z);
        [x, y, z, between(rng, 1.5, 3.0), rng.f32(), rng.f32(), rng.f32(), between(rng, 1.0, 5.0)]
    });
    let arguments = vec![
        texels,
        float_records(lamps, 8),
        Output(3 * width * height, width * height),
        Size(width),
        Size(height),
        Float(pixel_size),
        Length(lights),
    ];
    tiled(width, height, (16, 16), Element::Float, arguments)
}

fn drifter_tracks(rng: &mut Rng, columns: usize, rows: usize, drifters: usize, steps: usize) -> Case {
    const DAYS: usize = 5;
    const SPILL: usize = 256;
    // Eddies some three degrees across, which creep west.
    let currents = (0..DAYS * rows * columns).flat_map(|i| {
        let (x, y, day) = (i % columns, i / columns % rows, i / columns / rows);
        let (along, across) = (TAU * (x as f32 + 0.6 * day as f32) / 72.0, TAU * y as f32 / 60.0);
        [0.1 - 0.6 * along.sin() * across.cos(), 0.5 * along.cos() * across.sin()]
    });
    let mut site = [0.0; 3];
    let releases = (0..drifters).flat_map(|i| {
        if i % SPILL == 0 {
            site = [columns as f32 / 12.0, rows as f32 / 12.0, 86_400.0].map(|limit| limit * rng.f32());
        }
        [site[0] + 0.1 * deviate(rng), site[1] + 0.1 * deviate(rng), site[2], between(rng, 0.0, 0.03)]
    });
    let arguments = vec![
        float_records(currents, 2),
        float_records(releases, 4),
        Output(2 * drifters, drifters),
        Size(columns),
        Size(rows),
        Size(steps),
        Float(7200.0),
        Length(DAYS),
        Length(drifters),
    ];
    linear(drifters, 128, Element::Float, arguments)
}

fn electron_density(rng: &mut Rng, side: usize, atoms: usize) -> Case {
    const ORBITALS: usize = 20;
    // The angular momentum and the exponents of each shell of a split-valence basis.
    const CARBON: &[(u32, &[f32])] = &[
        (0, &[3047.5, 457.37, 103.95, 29.21, 9.287, 3.164]),
        (0, &[7.868, 1.881, 0.544]),
        (1, &[7.868, 1.881, 0.544]),
        (0, &[0.169]),
        (1, &[0.169]),
        (2, &[0.8]),
    ];
    const HYDROGEN: &[(u32, &[f32])] = &[(0, &[18.731, 2.825, 0.64]), (0, &[0.161]), (1, &[1.1])];
    let (mut shells, mut primitives, mut functions) = (Vec::new(), Vec::new(), 0);
    for atom in 0..atoms {
        // A ring of carbons, each with a hydrogen outside it.
        let (basis, radius) = if atom % 2 == 0 { (CARBON, 2.64) } else { (HYDROGEN, 4.69) };
        let angle = TAU * (atom / 2) as f32 / (atoms / 2) as f32;
        let centre = [radius * angle.cos(), radius * angle.sin(), 0.1 * deviate(rng)];
        for &(momentum, exponents) in basis {
            shells.extend(centre.map(f32::to_bits));
            shells.push(exponents[exponents.len() - 1].to_bits());
            shells.extend([momentum, primitives.len() as u32, exponents.len() as u32, functions]);
            primitives.extend(exponents.iter().map(|&exponent| {
                let norm = (2.0 * exponent / PI).powf(0.75) * (4.0 * exponent).sqrt().powi(momentum as i32);
                [exponent, norm / (1.0 + exponent).sqrt()]
            }));
            functions += 2 * momentum + 1;
        }
    }
    let (count, shell_count) = (side.pow(3), shells.len() / 8);
    let arguments = vec![
        records(shells, 8),
        float_records(primitives.into_iter().flatten(), 2),
        float_records((0..functions as usize * ORBITALS).map(|_| 0.1 * deviate(rng)), ORBITALS),
        floats(rng, ORBITALS, 1.9, 2.0),
        Output(count, count),
        Size(side),
        Float(15.0 / side as f32),
        Length(shell_count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn net_wirelength(rng: &mut Rng, side: usize, nets: usize) -> Case {
    let cells =
        (0..side * side).flat_map(|i| [i % side, i / side].map(|k| k as f32 + between(rng, -2.0, 2.0)));
    let cells = float_records(cells, 2);
    let (mut pins, mut starts) = (Vec::new(), vec![0]);
    for net in 0..nets {
        // Most nets join two or three cells that lie close together.
        let degree = match rng.u32(..100) {
            ..55 => 2,
            55..75 => 3,
            75..98 => rng.usize(4..8),
            _ => rng.usize(8..24),
        };
        let driver = net * side * side / nets;
        for _ in 0..degree {
            let [x, y] =
                [driver % side, driver / side].map(|k| (k + rng.usize(..17)).saturating_sub(8).min(side - 1));
            pins.extend([(y * side + x) as u32, rng.f32().to_bits(), rng.f32().to_bits()]);
        }
        starts.push(pins.len() as u32 / 3);
    }
    let count = pins.len() / 3;
    let arguments = vec![
        cells,
        records(pins, 3),
        records(starts, 1),
        floats(rng, nets, 0.5, 2.0),
        Output(2 * count, count),
        Float(0.4),
        Length(nets),
    ];
    linear(nets, 256, Element::Float, arguments)
}

fn node2vec_walks(rng: &mut Rng, nodes: usize, steps: usize) -> Case {
    // Each node has friends close by, and follows a few of the popular nodes, which have low numbers.
    let mut neighbours = vec![Vec::with_capacity(24); nodes];
    for node in 0..nodes {
        for link in 0..8 {
            let other =
                if link < 6 { node + rng.usize(1..24) } else { (rng.f32().powi(2) * nodes as f32) as usize };
            let other = other % nodes;
            if other != node {
                neighbours[node].push(other as u32);
                neighbours[other].push(node as u32);
            }
        }
    }
    let (mut edges, mut starts) = (Vec::new(), vec![0]);
    for mut list in neighbours {
        list.sort_unstable();
        list.dedup();
        edges.extend(list);
        starts.push(edges.len() as u32);
    }
    let mut origins: Vec<u32> = (0..nodes as u32).collect();
    rng.shuffle(&mut origins);
    let arguments = vec![
        records(starts, 1),
        records(edges, 1),
        records(origins, 1),
        Output(steps * nodes, steps * nodes),
        Size(steps),
        Word(rng.u32(..)),
        Length(nodes),
    ];
    linear(nodes, 128, Element::Integer, arguments)
}

fn battery_cells(rng: &mut Rng, cells: usize, steps: usize) -> Case {
    let fleet = (0..cells).flat_map(|_| {
        let charge = between(rng, 0.3, 0.95);
        let mut vary = |mean: f32| mean * between(rng, 0.85, 1.15);
        let anode = [0.03 + 0.87 * charge, vary(0.14), vary(21_000.0), vary(4.0)];
        let cathode = [0.85 - 0.58 * charge, vary(0.02), vary(31_000.0), vary(12.0)];
        let thermal = [vary(0.015), vary(70.0), vary(0.1), between(rng, 275.0, 310.0)];
        [anode, cathode, thermal].into_iter().flatten()
    });
    let fleet = float_records(fleet, 12);
    let arguments = vec![
        fleet,
        float_records((0..steps).map(|step| 3.0 + 5.0 * (0.3 * step as f32).sin() + deviate(rng)), 1),
        Output(steps * cells, steps * cells),
        Float(5.0),
        Length(cells),
        Length(steps),
    ];
    linear(cells, 128, Element::Float, arguments)
}

fn pixel_clusters(rng: &mut Rng, modules: usize) -> Case {
    let (mut hits, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..modules {
        // Each track lights a short streak of pixels.
        let mut pixels = Vec::new();
        for _ in 0..rng.usize(20..180) {
            let (mut column, mut row) = (rng.u32(..408), rng.u32(..152));
            for _ in 0..rng.usize(1..=5) {
                pixels.push((column, row));
                (column, row) = [(column + 1, row), (column, row + 1), (column + 1, row + 1)][rng.usize(..3)];
            }
        }
        pixels.sort_unstable_by_key(|&(column, row)| column << 8 | row);
        pixels.dedup();
        hits.extend(pixels.into_iter().map(|(column, row)| column | row << 16 | rng.u32(10..200) << 24));
        starts.push(hits.len() as u32);
    }
    let count = hits.len();
    let arguments = vec![records(hits, 1), records(starts, 1), Output(count, count), Word(100)];
    linear(256 * modules, 256, Element::Integer, arguments)
}
