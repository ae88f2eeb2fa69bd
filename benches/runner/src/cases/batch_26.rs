//! The twenty-sixth batch of application kernels.

use std::array;
use std::f32::consts::{PI, TAU};

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{
    Case, Element, between, deviate, float_records, floats, linear, records, short_records, tiled, unit,
    wide_records,
};

pub(super) const KERNELS: &[&str] = &[
    "deformable_attention",
    "visibility_grid",
    "spgemm_hash",
    "curve_buckets",
    "wavefront_align",
    "cdef_filter",
    "pme_gather",
    "gjk_distance",
    "libor_swaptions",
    "roaring_intersect",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "deformable_attention" => deformable_attention(rng, 2, size(152, 5), size(100, 3)),
        "visibility_grid" => visibility_grid(rng, size(1056, 2), size(28, 19)),
        "spgemm_hash" => spgemm_hash(rng, size(52, 5)),
        "curve_buckets" => curve_buckets(rng, size(1 << 16, 100), size(20, 3), size(4096, 24)),
        "wavefront_align" => wavefront_align(rng, size(50_000, 30)),
        "cdef_filter" => cdef_filter(rng, size(5120, 128), size(2880, 64)),
        "pme_gather" => pme_gather(rng, size(240, 10)),
        "gjk_distance" => gjk_distance(rng, size(56, 5)),
        "libor_swaptions" => libor_swaptions(rng, size(80_000, 40)),
        "roaring_intersect" => roaring_intersect(rng, size(256, 6), size(32, 10), size(6000, 10)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn split(i: usize, side: usize) -> [usize; 3] {
    [i / (side * side), i / side % side, i % side]
}

/// The neighbour of a cell in a cube, for a `step` below 27. Step 13 is the cell itself.
fn neighbour(cell: usize, step: usize, side: usize) -> Option<usize> {
    let mut each = split(cell, side).into_iter().zip(split(step, 3));
    each.try_fold(0, |at, (own, step)| Some(at * side + (own + step).checked_sub(1).filter(|&to| to < side)?))
}

fn deformable_attention(rng: &mut Rng, images: usize, width: usize, height: usize) -> Case {
    const HEADS: usize = 8;
    let (mut levels, mut references) = (Vec::new(), Vec::new());
    for level in 0..4 {
        let (columns, rows) = (width.div_ceil(1 << level), height.div_ceil(1 << level));
        levels.extend([references.len(), columns, rows].map(|n| n as u32));
        let centre = |i: usize, n: usize| (i as f32 + 0.5) / n as f32;
        references
            .extend((0..columns * rows).map(|i| [centre(i % columns, columns), centre(i / columns, rows)]));
    }
    let (tokens, queries) = (references.len(), images * references.len());
    // Each head looks its own way, and each of its points further out.
    let ways: [(f32, f32); HEADS] = array::from_fn(|head| (TAU * head as f32 / HEADS as f32).sin_cos());
    let offsets = (0..queries * HEADS * 16).flat_map(|i| {
        let (sin, cos) = ways[i / 16 % HEADS];
        [cos, sin].map(|along| along * (1 + i % 4) as f32 + between(rng, -1.5, 1.5))
    });
    let offsets = float_records(offsets, 32);
    let arguments = vec![
        floats(rng, 256 * queries, -1.0, 1.0).of_length(queries),
        records(levels, 3),
        float_records(references.into_flattened(), 2),
        offsets,
        floats(rng, 16 * HEADS * queries, -2.0, 2.0).of_length(HEADS * queries),
        Output(256 * queries, 64 * queries),
        Length(4),
        Length(tokens),
        Length(64 * queries),
    ];
    linear(64 * queries, 256, Element::Float, arguments)
}

fn visibility_grid(rng: &mut Rng, count: usize, longest: usize) -> Case {
    // Twice the inverse wavelengths, from 150 MHz up.
    let wavenumbers: [f32; 8] = array::from_fn(|channel| 1.0 + 0.0013 * channel as f32);
    let pixels = (0..1024).flat_map(|i| {
        let [x, y] = [i % 32, i / 32].map(|at| (at as f32 - 15.5) / 32.0);
        let (l, m) = (0.08 * x, 0.08 * y);
        [l, m, 1.0 - (1.0 - l * l - m * m).sqrt(), (PI * x).cos() * (PI * y).cos()]
    });
    let (mut subgrids, mut baselines) = (Vec::new(), Vec::new());
    for subgrid in 0..count {
        let steps = if subgrid == 0 { longest } else { rng.usize(longest / 4..=longest) };
        let centre = [3000.0, 3000.0, 300.0].map(|spread| spread * deviate(rng));
        let speed = [6.0, 6.0, 1.0].map(|spread| spread * deviate(rng));
        subgrids.extend([baselines.len() as u32 / 3, steps as u32]);
        subgrids.extend(centre.map(|along| (along * wavenumbers[4]).to_bits()));
        for step in 0..steps {
            baselines.extend([0, 1, 2].map(|c| centre[c] + speed[c] * (step as f32 - 0.5 * steps as f32)));
        }
    }
    let samples = 64 * baselines.len() / 3;
    let arguments = vec![
        records(subgrids, 5),
        float_records(pixels, 4),
        float_records(wavenumbers, 1),
        float_records(baselines, 3),
        float_records((0..samples).map(|_| deviate(rng)), 64),
        Output(8192 * count, count),
    ];
    linear(256 * count, 256, Element::Float, arguments)
}

fn spgemm_hash(rng: &mut Rng, side: usize) -> Case {
    // Both matrices couple the cells of a mesh to some of their neighbours.
    let rows = side.pow(3);
    let [(left_starts, left), (right_starts, right)] = [(); 2].map(|()| {
        let (mut starts, mut columns) = (vec![0], Vec::new());
        for row in 0..rows {
            let density = between(rng, 0.25, 0.7);
            let steps = (0..27).filter(|&step| step == 13 || rng.f32() < density);
            columns.extend(steps.filter_map(|step| neighbour(row, step, side)));
            starts.push(columns.len());
        }
        (starts, columns)
    });
    let (mut out_starts, mut seen, mut total) = (vec![0], vec![usize::MAX; rows], 0);
    for row in 0..rows {
        for &middle in &left[left_starts[row]..left_starts[row + 1]] {
            for &column in &right[right_starts[middle]..right_starts[middle + 1]] {
                total += usize::from(seen[column] != row);
                seen[column] = row;
            }
        }
        out_starts.push(total);
    }
    let starts = |starts: Vec<usize>| records(starts.into_iter().map(|start| start as u32).collect(), 1);
    // The values have few bits, so that their sums are exact in any order.
    let mut entries = |columns: Vec<usize>| {
        let entry = |column: usize| [column as u32, (rng.i32(-200..=200) as f32 / 64.0).to_bits()];
        records(columns.into_iter().flat_map(entry).collect(), 2)
    };
    let arguments = vec![
        starts(left_starts),
        entries(left),
        starts(right_starts),
        entries(right),
        starts(out_starts),
        Output(2 * total, total),
        Length(rows),
    ];
    linear(32 * rows, 256, Element::Integer, arguments)
}

fn curve_buckets(rng: &mut Rng, points: usize, windows: usize, digits: usize) -> Case {
    // Random coordinates stand in for points of the curve, as the addition has no special cases.
    let limbs = (0..30 * points).map(|limb| rng.u32(..1 << (26 - limb % 2))).collect();
    let mut buckets = vec![Vec::new(); windows * digits];
    for window in buckets.chunks_mut(digits) {
        for point in 0..points as u32 {
            window[rng.usize(..digits)].push(2 * point + u32::from(rng.bool()));
        }
    }
    let mut starts = vec![0];
    for (i, bucket) in buckets.iter().enumerate() {
        starts.push(starts[i] + bucket.len() as u32);
    }
    let count = buckets.len();
    let arguments = vec![
        records(limbs, 30),
        records(starts, 1),
        records(buckets.concat(), 1),
        Output(40 * count, count),
        Length(count),
    ];
    linear(count, 128, Element::Integer, arguments)
}

fn wavefront_align(rng: &mut Rng, pairs: usize) -> Case {
    let genome: Vec<u8> = (0..400 + 20 * pairs).map(|_| rng.u8(..4)).collect();
    let (mut packed, mut spans) = (Vec::new(), Vec::new());
    for _ in 0..pairs {
        let pattern = &genome[rng.usize(..20 * pairs)..][..rng.usize(200..300)];
        // Most reads have a few differences, and some are from a distant copy.
        let edits = if rng.u8(..10) == 0 { rng.usize(15..35) } else { rng.usize(..12) };
        let mut text = pattern.to_vec();
        for _ in 0..edits {
            let (at, gap) = (rng.usize(..text.len() - 4), rng.usize(1..=4));
            match rng.u8(..8) {
                0 => drop(text.drain(at..at + gap)),
                1 => drop(text.splice(at..at, (0..gap).map(|_| rng.u8(..4)))),
                _ => text[at] ^= rng.u8(1..4),
            }
        }
        for bases in [pattern, &text] {
            spans.extend([packed.len() as u32, bases.len() as u32]);
            let word = |bases: &[u8]| bases.iter().rfold(0, |word, &base| word << 2 | u32::from(base));
            packed.extend(bases.chunks(16).map(word).chain([0]));
        }
    }
    let arguments = vec![records(packed, 1), records(spans, 4), Output(pairs, pairs), Length(pairs)];
    linear(32 * pairs, 128, Element::Integer, arguments)
}

fn cdef_filter(rng: &mut Rng, width: usize, height: usize) -> Case {
    // Each patch of 16 by 16 pixels has stripes of its own angle and contrast, under coding noise.
    let wave: [i32; 256] = array::from_fn(|i| (256.0 * (TAU * i as f32 / 256.0).sin()) as i32);
    let patches: Vec<[i32; 4]> = (0..width * height / 256)
        .map(|_| [rng.i32(300..700), rng.i32(0..16).pow(2), rng.i32(-40..=40), rng.i32(-40..=40)])
        .collect();
    let mut frame = Vec::with_capacity(width * height);
    for y in 0..height {
        for x in 0..width {
            let [level, contrast, u, v] = patches[y / 16 * (width / 16) + x / 16];
            let stripe = wave[((u * x as i32 + v * y as i32) & 255) as usize];
            frame.push((level + contrast * stripe / 256 + rng.i32(-8..8)) as u16);
        }
    }
    let tiles = width / 64 * (height / 32);
    let strengths = (0..tiles).flat_map(|_| [4 * rng.u32(..16), [0, 4, 8, 16][rng.usize(..4)]]).collect();
    let arguments = vec![
        short_records(frame, 1),
        records(strengths, 2),
        Output(width * height / 2, width * height),
        Size(width),
        Size(height),
        Word(7),
    ];
    tiled(256 * (width / 64), height / 32, (256, 1), Element::Integer, arguments)
}

fn pme_gather(rng: &mut Rng, side: usize) -> Case {
    const SPACING: f32 = 0.12;
    // The box leans a little. Its water molecules are sorted by place.
    let lean = [[1.0, -0.2, -0.1], [0.0, 1.0, -0.15], [0.0, 0.0, 1.0_f32]];
    let axes = lean.into_iter().flat_map(|row| {
        let [a, b, c] = row.map(|part| (part / SPACING).to_bits());
        [a, b, c, (side as f32).to_bits(), side as u32]
    });
    let across = (side as f32 * SPACING / 0.31).round() as usize;
    let mut atoms = Vec::new();
    for molecule in 0..across.pow(3) {
        let centre = split(molecule, across).map(|at| 0.31 * (at as f32 + rng.f32()));
        for (charge, bond) in [(-0.834, 0.0), (0.417, 0.0957), (0.417, 0.0957)] {
            let way = unit([(); 3].map(|()| between(rng, -1.0, 1.0)));
            atoms.extend([0, 1, 2].map(|c| centre[c] + bond * way[c]));
            atoms.push(charge);
        }
    }
    let wave: Vec<f32> = (0..4 * side).map(|i| (TAU * (side / 10 * i) as f32 / side as f32).sin()).collect();
    let mut potential = Vec::with_capacity(side.pow(3));
    for (x, y) in (0..side * side).map(|row| (row / side, row % side)) {
        let value =
            |z: usize| 40.0 * wave[x + y] * wave[y + 2 * z] + 25.0 * wave[x + z] + between(rng, -4.0, 4.0);
        potential.extend((0..side).map(value));
    }
    let count = atoms.len() / 4;
    let arguments = vec![
        float_records(atoms, 4),
        records(axes.collect(), 5),
        float_records(potential, 1),
        Output(3 * count, count),
        Length(count),
    ];
    linear(4 * count, 128, Element::Float, arguments)
}

fn gjk_distance(rng: &mut Rng, side: usize) -> Case {
    let (mut vertices, mut hulls) = (Vec::new(), Vec::new());
    for _ in 0..64 {
        let (count, radii) = (rng.u32(8..=24), [(); 3].map(|()| between(rng, 0.35, 0.7)));
        hulls.push([3, vertices.len() as u32 / 3, count, 0]);
        for _ in 0..count {
            let way = unit([(); 3].map(|()| deviate(rng)));
            vertices.extend([0, 1, 2].map(|c| radii[c] * way[c]));
        }
    }
    // A loose heap of bodies, each paired with some of those around it.
    let (mut bodies, mut pairs) = (Vec::new(), Vec::new());
    for body in 0..side.pow(3) {
        let [x, y, z] = [(); 3].map(|()| between(rng, 0.2, 0.5).to_bits());
        let (margin, shape) = match rng.u8(..10) {
            0 => (between(rng, 0.3, 0.5), [0; 4]),
            1 | 2 => (between(rng, 0.15, 0.3), [1, x, 0, 0]),
            3..=6 => (0.04, [2, x, y, z]),
            _ => (0.04, hulls[rng.usize(..hulls.len())]),
        };
        bodies.extend(unit([(); 4].map(|()| deviate(rng))).map(f32::to_bits));
        bodies.extend(split(body, side).map(|at| (at as f32 + between(rng, -0.25, 0.25)).to_bits()));
        bodies.push(margin.to_bits());
        bodies.extend(shape);
        let others = (14..27).filter(|_| rng.f32() < 0.4).filter_map(|step| neighbour(body, step, side));
        pairs.extend(others.flat_map(|other| [body as u32, other as u32]));
    }
    let count = pairs.len() / 2;
    let arguments = vec![
        records(bodies, 12),
        float_records(vertices, 3),
        records(pairs, 2),
        Output(count, count),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn libor_swaptions(rng: &mut Rng, paths: usize) -> Case {
    const RATES: usize = 80;
    const EXPIRY: usize = 40;
    const SWAPTIONS: usize = 30;
    let years = || (0..RATES).map(|i| 0.25 * i as f32);
    let portfolio = (0..SWAPTIONS).flat_map(|_| {
        let (strike, notional) = (between(rng, 0.035, 0.06), between(rng, 10.0, 100.0));
        [rng.u32(..2), 4 * rng.u32(1..=10), strike.to_bits(), notional.to_bits()]
    });
    let arguments = vec![
        float_records(years().map(|t| 0.05 - 0.02 * (-0.2 * t).exp()), 1),
        float_records(years().map(|t| 0.12 + (0.04 + 0.08 * t) * (-0.6 * t).exp()), 1),
        records(portfolio.collect(), 4),
        float_records((0..EXPIRY * paths).map(|_| deviate(rng)), 1),
        Output(paths, paths),
        Float(0.25),
        Size(EXPIRY),
        Length(RATES),
        Length(SWAPTIONS),
        Length(paths),
    ];
    linear(paths, 128, Element::Float, arguments)
}

fn roaring_intersect(rng: &mut Rng, sets: usize, keys: usize, queries: usize) -> Case {
    let (mut starts, mut headers) = (vec![0], Vec::new());
    let (mut arrays, mut bitmaps, mut runs) = (Vec::new(), Vec::new(), Vec::new());
    for set in 0..sets {
        for key in 0..keys as u32 {
            if rng.u8(..5) == 0 {
                continue;
            }
            // A set is mostly rare, common or clustered, and its density varies.
            let style = if rng.u8(..4) == 0 { rng.usize(..4) } else { set % 4 };
            let gap = between(rng, 5.5, 11.0).exp2() as u32;
            let mut row = rng.u32(..gap);
            let (kind, start, end) = match style {
                0 | 1 => {
                    let start = arrays.len();
                    while let Ok(short) = u16::try_from(row) {
                        arrays.push(short);
                        row += rng.u32(1..gap);
                    }
                    (0, start, arrays.len())
                }
                2 => {
                    let start = bitmaps.len() / 1024;
                    bitmaps.extend((0..1024).map(|_| rng.u64(..) & rng.u64(..)));
                    (1, start, start + 1)
                }
                _ => {
                    let start = runs.len();
                    while row <= 0xffff {
                        let last = (row + rng.u32(..gap)).min(0xffff);
                        runs.push(row | last << 16);
                        row = last + rng.u32(2..3 * gap);
                    }
                    (2, start, runs.len())
                }
            };
            headers.extend([key, kind, start as u32, (end - start) as u32]);
        }
        starts.push(headers.len() as u32 / 4);
    }
    let arguments = vec![
        records((0..2 * queries).map(|_| rng.u32(..sets as u32)).collect(), 2),
        records(starts, 1),
        records(headers, 4),
        short_records(arrays, 1),
        wide_records(bitmaps, 1024),
        records(runs, 1),
        Output(queries, queries),
    ];
    linear(128 * queries, 128, Element::Integer, arguments)
}
