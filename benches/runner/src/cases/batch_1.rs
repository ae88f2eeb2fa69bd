//! A batch of application kernels, written without sight of the optimiser.

use std::array::from_fn;
use std::io::Write;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{Case, Element, between, bytes, floats, linear, records, tiled, words};

pub(super) const KERNELS: &[&str] = &[
    "lbm_channel",
    "lj_neighbours",
    "bvh_closest",
    "graph_triads",
    "protein_align",
    "depthwise_i8",
    "aes256_ctr",
    "canny_edges",
    "csv_ledger",
    "asian_paths",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    match kernel {
        "lbm_channel" => lbm_channel(rng, small),
        "lj_neighbours" => lj_neighbours(rng, small),
        "bvh_closest" => bvh_closest(rng, small),
        "graph_triads" => graph_triads(rng, small),
        "protein_align" => protein_align(rng, small),
        "depthwise_i8" => depthwise_i8(rng, small),
        "aes256_ctr" => aes256_ctr(rng, small),
        "canny_edges" => canny_edges(rng, small),
        "csv_ledger" => csv_ledger(rng, small),
        "asian_paths" => asian_paths(rng, small),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn lbm_channel(rng: &mut Rng, small: bool) -> Case {
    let (width, height) = if small { (60, 24) } else { (2048, 1792) };
    let n = width * height;
    let mut current = Vec::with_capacity(9 * n);
    for weight in [16.0, 4.0, 4.0, 4.0, 4.0, 1.0, 1.0, 1.0, 1.0] {
        current.extend((0..n).map(|_| (weight / 36.0 * between(rng, 0.9, 1.1)).to_bits()));
    }
    let pitch = height / 4;
    let cell = |i: usize| {
        let (x, y) = (i % width, i / width);
        let [dx, dy] = [x, y].map(|at| (at % pitch).abs_diff(pitch / 2));
        let is_wall = y == 0 || y == height - 1 || 25 * (dx * dx + dy * dy) < pitch * pitch;
        if is_wall {
            1
        } else if x == 0 {
            2
        } else {
            0
        }
    };
    let cells = bytes((0..n).map(cell).collect());
    let arguments = vec![
        records(current, 1),
        cells,
        Output(9 * n, 9 * n),
        Size(width),
        Size(height),
        Float(0.55),
        Float(0.08),
    ];
    tiled(width, height, (64, 4), Element::Float, arguments)
}

fn lj_neighbours(rng: &mut Rng, small: bool) -> Case {
    const SPACING: f32 = 1.1;
    let cells: usize = if small { 6 } else { 80 };
    let (n, side) = (cells.pow(3), cells as f32 * SPACING);
    let site = |i: usize, size: usize| [i % size, i / size % size, i / (size * size)];
    let mut atoms = Vec::new();
    for i in 0..n {
        atoms.extend(site(i, cells).map(|at| ((at as f32 + between(rng, 0.4, 0.6)) * SPACING).to_bits()));
        atoms.push(rng.u32(..4));
    }
    // A list has the five nearest shells of the lattice, and some of the sixth.
    let wrapped: Vec<usize> = (0..cells + 4).map(|at| (at + cells - 2) % cells).collect();
    let (mut counts, mut neighbours) = (vec![0; n], vec![0; 80 * n]);
    for offset in (0..125).map(|k| site(k, 5)) {
        let shell: usize = offset.iter().map(|d| d.abs_diff(2).pow(2)).sum();
        if !(1..=6).contains(&shell) {
            continue;
        }
        let mut i = 0;
        for z in &wrapped[offset[2]..][..cells] {
            for y in &wrapped[offset[1]..][..cells] {
                for x in &wrapped[offset[0]..][..cells] {
                    if shell < 6 || rng.u8(..) < 200 {
                        neighbours[counts[i] as usize * n + i] = ((z * cells + y) * cells + x) as u32;
                        counts[i] += 1;
                    }
                    i += 1;
                }
            }
        }
    }
    let pair = |k: usize| {
        let sigma6 = (0.9 + 0.02 * (k / 4 + k % 4) as f32).powi(6);
        [4.0 * sigma6 * sigma6, 4.0 * sigma6].map(f32::to_bits)
    };
    let pairs = records((0..16).flat_map(pair).collect(), 2);
    let arguments = vec![
        records(atoms, 4),
        records(counts, 1),
        records(neighbours, 1),
        pairs,
        Output(4 * n, n),
        Float(side),
        Float(4.0),
        Float(6.25),
        Length(n),
    ];
    linear(n, 128, Element::Float, arguments)
}

type Triangle = [[f32; 3]; 3];

/// Fills in `nodes[at]` and its descendants, by median splits of triangles that start at `first`.
fn build_bvh(nodes: &mut Vec<[u32; 8]>, at: usize, triangles: &mut [Triangle], first: usize) {
    let (mut low, mut high) = ([f32::MAX; 3], [f32::MIN; 3]);
    for corner in triangles.as_flattened() {
        low = from_fn(|axis| low[axis].min(corner[axis]));
        high = from_fn(|axis| high[axis].max(corner[axis]));
    }
    let (link, count) = if triangles.len() <= 4 {
        (first, triangles.len())
    } else {
        let axis = (0..3).max_by(|&a, &b| (high[a] - low[a]).total_cmp(&(high[b] - low[b]))).unwrap();
        let (half, child) = (triangles.len() / 2, nodes.len());
        triangles.select_nth_unstable_by(half, |a, b| a[0][axis].total_cmp(&b[0][axis]));
        nodes.extend([[0; 8]; 2]);
        build_bvh(nodes, child, &mut triangles[..half], first);
        build_bvh(nodes, child + 1, &mut triangles[half..], first + half);
        (child, 0)
    };
    let ([a, b, c], [x, y, z]) = (low.map(f32::to_bits), high.map(f32::to_bits));
    nodes[at] = [a, b, c, link as u32, x, y, z, count as u32];
}

fn bvh_closest(rng: &mut Rng, small: bool) -> Case {
    let (leaves, side, size) = if small { (200, 20, 0.3) } else { (100_000, 1024, 0.03) };
    // The leaves of a bush, seen by a camera in front of it.
    let mut leaf = |_| {
        let centre: [f32; 3] = from_fn(|_| between(rng, -1.0, 1.0));
        from_fn(|_| centre.map(|at| at + between(rng, -size, size)))
    };
    let mut triangles: Vec<Triangle> = (0..leaves).map(&mut leaf).collect();
    let mut nodes = vec![[0; 8]];
    build_bvh(&mut nodes, 0, &mut triangles, 0);
    let edges = |&[a, b, c]: &Triangle| [a, from_fn(|k| b[k] - a[k]), from_fn(|k| c[k] - a[k])];
    let triangles = triangles.iter().flat_map(edges).flatten().map(f32::to_bits).collect();
    let n = side * side;
    let ray = |i: usize| {
        let [x, y] = [i % side, i / side].map(|at| (at as f32 + 0.5) / side as f32 - 0.5);
        [0.1, 0.2, -3.0, x, y, 1.0].map(f32::to_bits)
    };
    let rays = records((0..n).flat_map(ray).collect(), 6);
    let arguments = vec![records(nodes.concat(), 8), records(triangles, 9), rays, Output(n, n), Length(n)];
    linear(n, 128, Element::Integer, arguments)
}

fn graph_triads(rng: &mut Rng, small: bool) -> Case {
    let (n, links) = if small { (50, 8.0) } else { (1 << 16, 12.0) };
    // Degrees have a heavy tail, and most edges stay within a community.
    let mut lists = vec![Vec::new(); n];
    for a in 0..n {
        for _ in 0..(links / between(rng, 0.002, 1.0).sqrt()) as usize {
            let b = if rng.u8(..5) == 0 { rng.usize(..n) } else { (a + rng.usize(1..128)) % n };
            if a != b {
                lists[a].push(b as u32);
                lists[b].push(a as u32);
            }
        }
    }
    let (mut offsets, mut targets) = (vec![0], Vec::new());
    for mut list in lists {
        list.sort_unstable();
        list.dedup();
        targets.extend(list);
        offsets.push(targets.len() as u32);
    }
    linear(
        32 * n,
        256,
        Element::Integer,
        vec![records(offsets, 1), records(targets, 1), Output(n, n), Length(n)],
    )
}

fn protein_align(rng: &mut Rng, small: bool) -> Case {
    let (n, lengths) = if small { (6, 20..60) } else { (16_384, 80..520) };
    let query: Vec<u8> = (0..256).map(|_| rng.u8(..20)).collect();
    let (mut database, mut offsets) = (Vec::new(), vec![0]);
    for sequence in 0..n {
        // Every fourth sequence is a relative of the query.
        let start = rng.usize(..256);
        for k in start..start + rng.usize(lengths.clone()) {
            database.push(if sequence % 4 == 0 && rng.bool() { query[k % 256] } else { rng.u8(..20) });
        }
        offsets.push(database.len() as u32);
    }
    let drawn: Vec<i32> =
        (0..400).map(|k| if k % 21 == 0 { rng.i32(4..10) } else { rng.i32(-4..2) }).collect();
    let matrix = (0..400).map(|k: usize| drawn[k.min(k % 20 * 20 + k / 20)] as u32).collect();
    let arguments =
        vec![bytes(query), bytes(database), records(offsets, 1), records(matrix, 1), Output(n, n), Length(n)];
    linear(32 * n, 128, Element::Integer, arguments)
}

fn depthwise_i8(rng: &mut Rng, small: bool) -> Case {
    let (images, side, groups) = if small { (2, 7, 6) } else { (128, 56, 36) };
    let n = images * side * side * groups;
    let channel = |_| [rng.i32(-5000..5000) as u32, rng.u32(1 << 30..1 << 31), rng.u32(7..10)];
    let channels = records((0..4 * groups).flat_map(channel).collect(), 3);
    let arguments = vec![
        words(rng, n),
        words(rng, 9 * groups),
        channels,
        Output(n, n),
        Size(side),
        Size(side),
        Size(groups),
        Word(-7i32 as u32),
        Word(-100i32 as u32),
        Length(n),
    ];
    linear(n, 256, Element::Integer, arguments)
}

fn aes256_ctr(rng: &mut Rng, small: bool) -> Case {
    let (n, threads) = if small { (600, 512) } else { (1 << 22, 1 << 18) };
    let double = |x: u8| (x << 1) ^ ((x >> 7) * 0x1b);
    // Three generates the field, so its powers give each element's inverse.
    let powers: Vec<u8> = std::iter::successors(Some(1), |&x| Some(x ^ double(x))).take(256).collect();
    let entry = |x: u8| {
        let inverse = powers.iter().position(|&power| power == x).map_or(0, |log| powers[255 - log]);
        let s = (0..5).fold(0x63, |sum, bits| sum ^ inverse.rotate_left(bits));
        u32::from_le_bytes([double(s), s, s, double(s) ^ s])
    };
    let table = records((0..=255).map(entry).collect(), 1);
    let arguments = vec![
        words(rng, 4 * n).of_length(n),
        table,
        words(rng, 60),
        Output(4 * n, n),
        Word(rng.u32(..)),
        Word(rng.u32(..)),
        Word(rng.u32(..)),
        Length(n),
    ];
    linear(threads, 256, Element::Integer, arguments)
}

fn canny_edges(rng: &mut Rng, small: bool) -> Case {
    let (width, height) = if small { (60, 30) } else { (7680, 4320) };
    let n = width * height;
    // Rings and stripes, with noise.
    let mut image = Vec::with_capacity(n);
    for y in 0..height {
        for x in 0..width {
            let (ring, stripe) =
                (((x % 256).pow(2) + (y % 256).pow(2)) / 2048 % 2, (x + 3 * (height - y)) / 64 % 2);
            image.push((40 + 110 * ring + 30 * stripe) as u8 + rng.u8(..16));
        }
    }
    let arguments =
        vec![bytes(image), Output(n / 4, n), Size(width), Size(height), Word(60 * 60), Word(180 * 180)];
    tiled(width, height, (32, 8), Element::Integer, arguments)
}

fn csv_ledger(rng: &mut Rng, small: bool) -> Case {
    const PAYEES: [&str; 6] = [
        "Rent",
        "Corner Bakery",
        "NORTHERN RAIL TICKETS",
        "\"Hill, Dale and Sons\"",
        "\"The \"\"Red Lion\"\" Inn\"",
        "City Water and Power Company",
    ];
    let n = if small { 500 } else { 1 << 21 };
    let (mut text, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..n {
        let start = text.len();
        let (year, month, day) = (rng.u32(1995..2030), rng.u32(1..13), rng.u32(1..29));
        let (payee, limit) = (PAYEES[rng.usize(..PAYEES.len())], 10i32.pow(rng.u32(1..6)));
        write!(text, "{year}-{month:02}-{day:02},{payee},{}", rng.i32(-limit..limit)).unwrap();
        let decimals = rng.usize(..5).min(2);
        if decimals > 0 {
            text.push(b'.');
            text.extend((0..decimals).map(|_| rng.u8(b'0'..=b'9')));
        }
        if rng.u8(..50) == 0 {
            let damaged = rng.usize(start..text.len());
            text[damaged] = b'?';
        }
        text.push(b'\n');
        starts.push(text.len() as u32);
    }
    linear(n, 256, Element::Integer, vec![bytes(text), records(starts, 1), Output(4 * n, n), Length(n)])
}

fn asian_paths(rng: &mut Rng, small: bool) -> Case {
    let (contracts, steps) = if small { (3, 16) } else { (4096, 128) };
    let n = 256 * contracts;
    let contract = |k: usize| {
        let [spot, strike, years] =
            [(80.0, 120.0), (80.0, 120.0), (0.5, 3.0)].map(|(low, high)| between(rng, low, high).to_bits());
        [spot, strike, years, k as u32 % 3]
    };
    let contracts = records((0..contracts).flat_map(contract).collect(), 4);
    let arguments = vec![
        contracts,
        floats(rng, steps, 0.15, 0.35),
        Output(n, n),
        Float(0.03),
        Word(rng.u32(..)),
        Length(steps),
        Length(n),
    ];
    linear(n, 256, Element::Float, arguments)
}
