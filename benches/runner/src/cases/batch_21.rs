//! The twenty-first batch of application kernels.

use std::collections::VecDeque;
use std::f32::consts::TAU;

use fastrand::Rng;

use super::Argument::{Length, Output, Size, Word};
use super::{Case, Element, between, bytes, deviate, float_records, linear, records, short_records, tiled};

pub(super) const KERNELS: &[&str] = &[
    "crispr_sites",
    "slope_circles",
    "wavefront_slopes",
    "word_grids",
    "train_runs",
    "iban_checks",
    "sail_loads",
    "echo_classes",
    "survival_markers",
    "print_layers",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "crispr_sites" => crispr_sites(rng, size(1 << 20, 700), size(96, 30)),
        "slope_circles" => slope_circles(rng, size(4096, 3)),
        "wavefront_slopes" => wavefront_slopes(rng, size(40, 5), size(400, 3)),
        "word_grids" => word_grids(rng, size(60_000, 20_000), size(16_384, 20)),
        "train_runs" => train_runs(rng, size(1000, 70), size(320, 3)),
        "iban_checks" => iban_checks(rng, size(5_000_000, 1500)),
        "sail_loads" => sail_loads(rng, size(5120, 4)),
        "echo_classes" => echo_classes(rng, size(14, 3), size(720, 6), size(1832, 230)),
        "survival_markers" => survival_markers(rng, size(20_000, 14), size(4100, 300)),
        "print_layers" => print_layers(rng, size(64, 2), size(128, 14), size(256, 20)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn crispr_sites(rng: &mut Rng, words: usize, guides: usize) -> Case {
    const G: u8 = 2;
    // A tenth of the genome is copies of one repeat, which have drifted apart.
    let repeat: Vec<u8> = (0..300).map(|_| rng.u8(..4)).collect();
    let mut genome = Vec::with_capacity(32 * words + 6000);
    while genome.len() < 32 * words {
        let (unique, is_reversed) = (rng.usize(..5400), rng.bool());
        genome.extend((0..unique).map(|_| rng.u8(..4)));
        genome.extend((0..300).map(|i| match (rng.u32(..10), is_reversed) {
            (0, _) => rng.u8(..4),
            (_, true) => 3 - repeat[299 - i],
            (_, false) => repeat[i],
        }));
    }
    genome.truncate(32 * words);
    let planes = |bases: &[u8]| {
        [0, 1].map(|bit| bases.iter().rfold(0, |plane, base| plane << 1 | u32::from(base >> bit & 1)))
    };
    let sites = std::iter::repeat_with(|| &genome[rng.usize(..genome.len() - 23)..][..23]);
    let spacers = sites.filter(|site| site[21..] == [G, G]).take(guides).flat_map(|site| planes(&site[..20]));
    let arguments = vec![
        records(genome.chunks(32).flat_map(planes).collect(), 2),
        records(spacers.collect(), 2),
        Output(5 * guides, guides),
        Length(words),
        Length(guides),
    ];
    linear(words, 256, Element::Counter, arguments)
}

fn slope_circles(rng: &mut Rng, count: usize) -> Case {
    let mut sections = Vec::new();
    for _ in 0..count {
        let (height, crest, toe) =
            (between(rng, 6.0, 11.0), between(rng, 20.0, 23.0), between(rng, 38.0, 42.0));
        sections.extend(
            (0..65).map(|x| height * ((toe - x as f32) / (toe - crest)).clamp(0.0, 1.0) + 0.1 * rng.f32()),
        );
        sections.push(between(rng, -3.0, 3.0));
        // Fill on soft clay on gravel.
        let levels = [50.0, between(rng, -0.5, 0.5), between(rng, -7.0, -3.0), -100.0];
        for (k, soil) in [[19.0, 8.0, 0.6], [17.0, 18.0, 0.35], [21.0, 1.0, 0.75]].into_iter().enumerate() {
            sections.extend([levels[k], levels[k + 1]]);
            sections.extend(soil.map(|mean| mean * between(rng, 0.85, 1.15)));
        }
    }
    let trials = (0..256).flat_map(|i| {
        [9.0 + 1.5 * (i % 8) as f32, 36.0 + 2.0 * (i / 8 % 8) as f32, 0.4 + 0.2 * (i / 64) as f32]
    });
    let arguments =
        vec![float_records(sections, 81), float_records(trials, 3), Output(256 * count, 256 * count)];
    linear(256 * count, 256, Element::Float, arguments)
}

fn wavefront_slopes(rng: &mut Rng, across: usize, frames: usize) -> Case {
    let (lenslets, width) = (across * across, 16 * across);
    let spots: Vec<[u16; 256]> = (0..1024)
        .map(|_| {
            let (x, y, peak) =
                (7.5 + 1.5 * deviate(rng), 7.5 + 1.5 * deviate(rng), between(rng, 400.0, 3000.0));
            let squared = |i: usize| ((i % 16) as f32 - x).powi(2) + ((i / 16) as f32 - y).powi(2);
            std::array::from_fn(|i| (peak * (-squared(i) / 6.0).exp()) as u16)
        })
        .collect();
    let dark: Vec<u16> = (0..width * width).map(|_| rng.u16(90..110)).collect();
    let mut pixels = Vec::with_capacity(frames * dark.len());
    for _ in 0..frames {
        let seen: Vec<_> = (0..lenslets).map(|_| &spots[rng.usize(..spots.len())]).collect();
        for (y, row) in dark.chunks(width).enumerate() {
            let light = |x: usize| seen[y / 16 * across + x / 16][y % 16 * 16 + x % 16];
            pixels.extend(row.iter().enumerate().map(|(x, bias)| bias + light(x) + rng.u16(..16) - 8));
        }
    }
    let arguments = vec![
        short_records(pixels, 8),
        short_records(dark, 8),
        short_records((0..width * width).map(|_| rng.u16(15_500..17_300)), 8),
        float_records((0..2 * lenslets).map(|_| 0.2 * deviate(rng)), 2),
        Output(2 * frames * lenslets, frames * lenslets),
        Size(across),
        Length(lenslets),
    ];
    tiled(32 * lenslets, frames, (128, 1), Element::Float, arguments)
}

fn word_grids(rng: &mut Rng, words: usize, grids: usize) -> Case {
    let letter = |rng: &mut Rng, is_vowel: bool| {
        let pool: &[u8] = if is_vowel {
            b"aaaeeeeeiiiooouy"
        } else {
            b"bbcccdddffgghhjkllllmmnnnnnppqrrrrrsssssstttttvwxz"
        };
        pool[rng.usize(..pool.len())] - b'a'
    };
    // Vowels and consonants mostly take turns.
    let mut dictionary: Vec<Vec<u8>> = (0..words)
        .map(|_| {
            let (length, mut is_vowel) = (3 + rng.usize(..5) + rng.usize(..6), rng.u32(..4) != 0);
            let next = |_| {
                is_vowel ^= rng.u32(..5) != 0;
                letter(rng, is_vowel)
            };
            (0..length).map(next).collect()
        })
        .collect();
    dictionary.sort_unstable();
    dictionary.dedup();
    let (mut trie, mut queue, mut nodes) = (Vec::new(), VecDeque::from([(&dictionary[..], 0)]), 1);
    while let Some((group, depth)) = queue.pop_front() {
        let is_word = group[0].len() == depth;
        let (mut letters, first_child) = (u32::from(is_word) << 31, nodes);
        for child in group[usize::from(is_word)..].chunk_by(|a, b| a[depth] == b[depth]) {
            letters |= 1 << child[0][depth];
            queue.push_back((child, depth + 1));
            nodes += 1;
        }
        trie.extend([letters, first_child]);
    }
    let count = 16 * grids;
    let cells = (0..count).map(|_| {
        let is_vowel = rng.u32(..8) < 3;
        letter(rng, is_vowel)
    });
    let arguments = vec![
        records(trie, 2),
        bytes(cells.collect()).of_length(grids),
        Output(2 * count, count),
        Length(count),
    ];
    linear(count, 128, Element::Integer, arguments)
}

fn train_runs(rng: &mut Rng, trains: usize, routes: usize) -> Case {
    let (mut sections, mut starts) = (Vec::new(), vec![0]);
    for _ in 0..routes {
        for _ in 0..rng.usize(20..=48) {
            let limit = [60.0, 80.0, 100.0, 120.0, 160.0, 160.0][rng.usize(..6)] / 3.6;
            let dwell = if rng.u32(..6) == 0 { between(rng, 30.0, 120.0) } else { 0.0 };
            sections.push([between(rng, 300.0, 1600.0), 0.004 * deviate(rng), limit, dwell]);
        }
        starts.push(sections.len() as u32);
    }
    let fleet = (0..trains).flat_map(|_| {
        let mass = between(rng, 1.2e5, 6e5);
        let ranges = [
            (8.0 * mass, 18.0 * mass),
            (0.5 * mass, 1.0 * mass),
            (0.5, 0.9),
            (33.0, 55.0),
            (0.008 * mass, 0.015 * mass),
            (20.0, 80.0),
            (4.0, 9.0),
            (0.0, 0.7),
        ];
        [mass].into_iter().chain(ranges.map(|(low, high)| between(rng, low, high)))
    });
    let arguments = vec![
        float_records(sections.into_iter().flatten(), 4),
        records(starts, 1),
        float_records(fleet, 9),
        Output(2 * routes * trains, routes * trains),
        Length(trains),
    ];
    tiled(trains, routes, (128, 1), Element::Float, arguments)
}

fn iban_checks(rng: &mut Rng, count: usize) -> Case {
    // A country, the length of its numbers, and the letters in its bank codes. The last is not served.
    const COUNTRIES: [(&[u8; 2], usize, usize); 13] = [
        (b"DE", 22, 0),
        (b"FR", 27, 0),
        (b"NL", 18, 4),
        (b"IT", 27, 1),
        (b"ES", 24, 0),
        (b"GB", 22, 4),
        (b"BE", 16, 0),
        (b"AT", 20, 0),
        (b"PL", 28, 0),
        (b"CH", 21, 0),
        (b"SE", 24, 0),
        (b"NO", 15, 0),
        (b"TR", 26, 0),
    ];
    let (mut text, mut starts, mut number) = (Vec::new(), vec![0], Vec::new());
    for _ in 0..count {
        let (code, length, letters) = COUNTRIES[rng.usize(..13).min(rng.usize(..14))];
        number.clear();
        number.extend([code[0], code[1], b'0', b'0']);
        number.extend(
            (0..length - 4).map(|i| if i < letters { rng.u8(b'A'..=b'Z') } else { rng.u8(b'0'..=b'9') }),
        );
        let remainder = number[4..].iter().chain(&number[..4]).fold(0, |sum, &symbol| match symbol {
            ..=b'9' => (sum * 10 + u32::from(symbol - b'0')) % 97,
            _ => (sum * 100 + u32::from(symbol - b'A') + 10) % 97,
        });
        let check = 98 - remainder as u8;
        number[2..4].copy_from_slice(&[b'0' + check / 10, b'0' + check % 10]);
        match rng.u32(..100) {
            0..2 => number.swap(8, 9),
            2 => number.truncate(rng.usize(..length)),
            3 => number[rng.usize(..length)] = b"Ol."[rng.usize(..3)],
            4..12 => number.make_ascii_lowercase(),
            _ => {}
        }
        let separator = [None, None, None, Some(b' '), Some(b' '), Some(b'-')][rng.usize(..6)];
        for (i, group) in number.chunks(4).enumerate() {
            text.extend(separator.filter(|_| i > 0));
            text.extend(group);
        }
        starts.push(text.len() as u32);
    }
    linear(
        count,
        256,
        Element::Integer,
        vec![bytes(text), records(starts, 1), Output(count, count), Length(count)],
    )
}

fn sail_loads(rng: &mut Rng, trims: usize) -> Case {
    let jib = [(-2.6, -2.3), (1.1, 1.4), (2.6, 3.0), (0.05, 0.2), (0.1, 0.16), (0.1, 0.5)];
    let main = [(0.0, 0.0), (0.0, 0.0), (2.8, 3.4), (0.2, 0.4), (0.07, 0.13), (0.0, 0.3)];
    let ranges = (0..trims).flat_map(|_| jib.into_iter().chain(main));
    let sails = float_records(ranges.map(|(low, high)| between(rng, low, high)), 12);
    tiled(16 * trims, 8, (16, 8), Element::Float, vec![sails, Output(48 * trims, trims)])
}

fn echo_classes(rng: &mut Rng, sweeps: usize, rays: usize, per_ray: usize) -> Case {
    let count = sweeps * rays * per_ray;
    let gates = (0..count).map(|i| {
        let (sweep, ray, gate) = (i / per_ray / rays, i / per_ray % rays, i % per_ray);
        let (range, bearing) = (gate as f32 / per_ray as f32, TAU * ray as f32 / rays as f32);
        let height = range * (30.0 + 9.0 * sweep as f32) + 25.0 * range * range;
        // Bands of rain with cores of hail, and clutter and insects near the radar.
        let storm = 22.0 + 34.0 * (19.0 * range + bearing).sin() * (3.0 * bearing + 5.0 * range).cos();
        let melting = (1.0 - (height - 28.0).abs() / 5.0).max(0.0);
        let [dbz, zdr, rho] = if range < 0.06 {
            [between(rng, 5.0, 45.0), between(rng, -3.0, 6.0), between(rng, 0.4, 0.9)]
        } else {
            let drops = if height < 28.0 && storm < 50.0 { storm / 25.0 } else { 0.2 };
            [
                storm + deviate(rng),
                drops + melting + 0.3 * rng.f32(),
                0.995 - 0.06 * melting - 0.02 * rng.f32(),
            ]
        };
        let reflectivity = if dbz < 4.0 { 0.0 } else { 2.0 * (dbz + 32.0) };
        u32::from_le_bytes([reflectivity, 16.0 * (zdr + 8.0), 300.0 * (rho - 0.2), height].map(|x| x as u8))
    });
    let arguments =
        vec![records(gates.collect(), 1), Output(count / 2, count), Size(per_ray), Word(31), Length(count)];
    linear(count, 256, Element::Integer, arguments)
}

fn survival_markers(rng: &mut Rng, markers: usize, patients: usize) -> Case {
    let outcomes =
        (0..patients).map(|i| u8::from(rng.f32() < 0.15 + 0.6 * i as f32 / patients as f32)).collect();
    // One marker in ten is higher in those who die sooner.
    let levels = (0..markers * patients).map(|i| {
        let effect = if (i / patients).is_multiple_of(10) { 0.5 } else { 0.0 };
        deviate(rng) + effect * ((i % patients) as f32 / patients as f32 - 0.5)
    });
    let arguments = vec![
        float_records(levels, 1),
        bytes(outcomes),
        Output(markers, markers),
        Length(patients),
        Length(markers),
    ];
    linear(32 * markers, 128, Element::Float, arguments)
}

fn print_layers(rng: &mut Rng, parts: usize, rings: usize, around: usize) -> Case {
    const THICKNESS: usize = 200;
    const RING: usize = 340;
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for part in 0..parts {
        // A fluted, twisted vase.
        let (girth, flutes, twist) =
            (between(rng, 7000.0, 11_000.0), rng.u32(3..9) as f32, between(rng, -6.0, 6.0));
        let [x, y] = [part % 8, part / 8].map(|k| 32_000.0 * (k as f32 + 0.5));
        let index = |side: usize, ring: usize| ((part * around + side % around) * (rings + 1) + ring) as u32;
        for side in 0..around {
            for ring in 0..=rings {
                let (angle, up) = (TAU * side as f32 / around as f32, ring as f32 / rings as f32);
                let radius =
                    girth * (1.0 + 0.3 * (5.0 * up).sin() + 0.08 * (flutes * angle + twist * up).sin());
                let z = ring * RING + if ring == 0 { 0 } else { rng.usize(..RING / 2) };
                vertices.extend([
                    (x + radius * angle.cos()) as u32,
                    (y + radius * angle.sin()) as u32,
                    z as u32,
                ]);
            }
            for ring in 0..rings {
                let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, j)| index(side + i, ring + j));
                triangles.extend([a, b, c, part as u32, a, c, d, part as u32]);
            }
        }
    }
    let (count, layers) = (triangles.len() / 4, rings * RING / THICKNESS);
    let arguments = vec![
        records(vertices, 3),
        records(triangles, 4),
        Output(4 * parts * layers, parts * layers),
        Size(layers),
        Word(THICKNESS as u32),
        Length(count),
    ];
    linear(count, 256, Element::Counter, arguments)
}
