//! The eighteenth batch of application kernels.

use std::array::from_fn;
use std::f32::consts::TAU;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size};
use super::{Case, Element, between, bytes, deviate, float_records, linear, records, short_records, tiled};

pub(super) const KERNELS: &[&str] = &[
    "enigma_settings",
    "polymer_writhe",
    "drop_cutter",
    "cytometry_gates",
    "flight_conflicts",
    "voice_pitch",
    "meter_bills",
    "ad_auctions",
    "surface_nets",
    "laminate_plies",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "enigma_settings" => enigma_settings(rng, size(60, 3), size(17_576, 700), size(72, 30)),
        "polymer_writhe" => polymer_writhe(rng, size(4096, 3)),
        "drop_cutter" => drop_cutter(rng, size(768, 32)),
        "cytometry_gates" => cytometry_gates(rng, size(96, 2), size(100_000, 2500)),
        "flight_conflicts" => flight_conflicts(rng, size(1500, 200), size(64, 2)),
        "voice_pitch" => voice_pitch(rng, size(12_000, 14)),
        "meter_bills" => meter_bills(rng, size(180_000, 45)),
        "ad_auctions" => ad_auctions(rng, size(800_000, 150), size(200_000, 500)),
        "surface_nets" => surface_nets(rng, size(360, 21), size(240, 9)),
        "laminate_plies" => laminate_plies(rng, size(1_200_000, 400), size(500, 40)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn enigma_settings(rng: &mut Rng, orders: usize, starts: usize, length: usize) -> Case {
    let mut wheels: Vec<[u32; 3]> =
        (0..125).map(|i| [i % 5, i / 5 % 5, i / 25]).filter(|[a, b, c]| a != b && b != c && a != c).collect();
    rng.shuffle(&mut wheels);
    let arguments = vec![
        bytes((0..length).map(|_| rng.u8(b'A'..=b'Z')).collect()),
        records(wheels[..orders].concat(), 3),
        Output(orders * starts, orders * starts),
        Size(starts),
        Length(length),
    ];
    tiled(starts, orders, (256, 1), Element::Integer, arguments)
}

fn polymer_writhe(rng: &mut Rng, rings: usize) -> Case {
    const BEADS: usize = 128;
    // Shaken torus knots of either hand, whose strands stay well apart.
    let mut beads = Vec::with_capacity(rings * BEADS);
    for _ in 0..rings {
        let (p, q) = [(2.0, 3.0), (2.0, -5.0), (3.0, 4.0), (1.0, 6.0), (3.0, -2.0)][rng.usize(..5)];
        let (major, minor) = (between(rng, 0.9, 1.3), between(rng, 0.35, 0.5));
        beads.extend((0..BEADS).map(|i| {
            let angle = TAU * i as f32 / BEADS as f32;
            let reach = major + minor * (q * angle).cos();
            [reach * (p * angle).cos(), reach * (p * angle).sin(), minor * (q * angle).sin()]
                .map(|x| x + between(rng, -0.015, 0.015))
        }));
    }
    let arguments = vec![float_records(beads.into_iter().flatten(), 3 * BEADS), Output(3 * rings, rings)];
    linear(BEADS * rings, BEADS as u32, Element::Float, arguments)
}

fn drop_cutter(rng: &mut Rng, side: usize) -> Case {
    const SPACING: f32 = 0.125;
    const RADIUS: f32 = 1.5;
    // A scanned mould with a vertex about every millimetre, which reaches past the raster.
    let (pitch, bins) = (side / 8 + 7, side / 16);
    let vertices: Vec<[f32; 4]> = (0..pitch * pitch)
        .map(|i| {
            let [x, y] = [i % pitch, i / pitch].map(|k| k as f32 - 3.0 + between(rng, -0.2, 0.2));
            [x, y, 12.0 + 4.0 * (0.15 * x).sin() * (0.11 * y).cos() + 0.6 * (0.7 * x + 0.5 * y).sin(), 0.0]
        })
        .collect();
    let corners = (0..pitch * (pitch - 1)).filter(|i| i % pitch != pitch - 1);
    let triangles: Vec<[usize; 3]> =
        corners.flat_map(|i| [[i, i + 1, i + pitch], [i + 1, i + pitch + 1, i + pitch]]).collect();
    let mut lists = vec![Vec::new(); bins * bins];
    for (index, triangle) in triangles.iter().enumerate() {
        let [columns, rows] = [0, 1].map(|axis| {
            let [a, b, c] = triangle.map(|vertex| vertices[vertex][axis]);
            let bin = |at: f32| at / (16.0 * SPACING);
            bin(a.min(b).min(c) - RADIUS) as usize..(bin(a.max(b).max(c) + RADIUS).ceil() as usize).min(bins)
        });
        for row in rows {
            for column in columns.clone() {
                lists[row * bins + column].push(index as u32);
            }
        }
    }
    let (mut binned, mut starts) = (Vec::new(), vec![0]);
    for list in lists {
        binned.extend(list);
        starts.push(binned.len() as u32);
    }
    let arguments = vec![
        float_records(vertices.into_iter().flatten(), 4),
        records(triangles.into_iter().flatten().map(|vertex| vertex as u32).collect(), 3),
        records(starts, 1),
        records(binned, 1),
        Output(side * side, side * side),
        Size(side),
        Float(SPACING),
        Float(RADIUS),
    ];
    tiled(side, side, (16, 8), Element::Float, arguments)
}

fn cytometry_gates(rng: &mut Rng, tubes: usize, per_tube: usize) -> Case {
    const SPILL: f32 = 0.08;
    // Forward and side scatter, CD45, CD3, CD4, CD8, CD19 and a stain for dead cells.
    const CELLS: [[f32; 8]; 6] = [
        [9000.0, 1500.0, 20_000.0, 12_000.0, 9000.0, 150.0, 100.0, 150.0],
        [9000.0, 1500.0, 20_000.0, 12_000.0, 150.0, 15_000.0, 100.0, 150.0],
        [8500.0, 1400.0, 18_000.0, 150.0, 100.0, 100.0, 8000.0, 150.0],
        [18_000.0, 6000.0, 12_000.0, 200.0, 1800.0, 200.0, 200.0, 300.0],
        [20_000.0, 22_000.0, 4000.0, 300.0, 300.0, 300.0, 300.0, 400.0],
        [1500.0, 800.0, 500.0, 200.0, 200.0, 200.0, 200.0, 9000.0],
    ];
    let events = (0..tubes * per_tube).flat_map(|_| {
        let light = CELLS[[0, 0, 0, 1, 1, 2, 3, 4, 4, 4, 5][rng.usize(..11)]];
        let light = light.map(|mean| mean * (1.0 + 0.2 * deviate(rng)));
        from_fn::<_, 8, _>(|c| (light[c] + if c > 2 { SPILL * light[c - 1] } else { 0.0 }) as u16)
    });
    let compensation = (0..64).map(|i| {
        let (dye, channel) = (i / 8, i % 8);
        let is_mixed = dye == channel || (2..dye).contains(&channel);
        if is_mixed { (4096.0 * (-SPILL).powi(dye - channel)) as i32 as u32 } else { 0 }
    });
    let shown = |light: f32| (400.0 + 110.0 * (light / 500.0).asinh()) as u32;
    let mut vertices = Vec::new();
    let mut oval = |x: f32, y: f32, sides: u32| {
        let first = vertices.len() as u32 / 2;
        vertices.extend((0..=sides).flat_map(|k| {
            let (sine, cosine) = (TAU * (k % sides) as f32 / sides as f32).sin_cos();
            [shown(x * 1.7f32.powf(cosine)), shown(y * 1.8f32.powf(sine))]
        }));
        [2, first, sides + 1, 0, 0]
    };
    let above = |level: f32| [0, shown(level), 0, 0, 0];
    let within = |limits: [f32; 4]| {
        let [left, bottom, right, top] = limits.map(shown);
        [1, left, bottom, right, top]
    };
    let gates = [
        ([0, 0, 7], within([4000.0, -2000.0, 50_000.0, 2000.0])),
        ([1, 2, 2], above(2000.0)),
        ([3, 0, 1], oval(9000.0, 1500.0, 9)),
        ([3, 0, 1], oval(18_000.0, 6000.0, 7)),
        ([3, 2, 1], oval(4000.0, 22_000.0, 6)),
        ([4, 3, 3], above(4000.0)),
        ([32, 4, 5], within([4000.0, -2000.0, 50_000.0, 1500.0])),
        ([32, 4, 5], within([-2000.0, 6000.0, 1500.0, 50_000.0])),
        ([4, 6, 2], oval(8000.0, 18_000.0, 5)),
        ([8, 4, 4], above(1800.0)),
    ];
    let count = tubes * gates.len();
    let arguments = vec![
        short_records(events, 8),
        records(compensation.collect(), 8),
        short_records((0..4096).map(|i| shown(16.0 * i as f32 - 4096.0) as u16), 1),
        records(gates.iter().flat_map(|(head, region)| head.iter().chain(region)).copied().collect(), 8),
        records(vertices, 2),
        Output(count, count),
        Size(per_tube),
        Length(gates.len()),
    ];
    tiled(per_tube / 8, tubes, (256, 1), Element::Counter, arguments)
}

fn flight_conflicts(rng: &mut Rng, aircraft: usize, forecasts: usize) -> Case {
    let reach = 8.0 * (aircraft as f32).sqrt();
    let filed: Vec<[f32; 6]> = (0..aircraft)
        .map(|_| {
            // Most cruise at a flight level, and the rest climb or descend.
            let (heading, speed) = (between(rng, 0.0, TAU), between(rng, 6.0, 8.5));
            let climb = if rng.u32(..4) == 0 { between(rng, -1500.0, 1500.0) } else { 0.0 };
            let [x, y] = from_fn(|_| between(rng, -reach, reach));
            [x, y, 1000.0 * rng.u32(24..42) as f32, speed * heading.sin(), speed * heading.cos(), climb]
        })
        .collect();
    let count = aircraft * forecasts;
    let tracks = (0..6 * count)
        .map(|i| filed[i / 6 % aircraft][i % 6] + [0.5, 0.5, 30.0, 0.15, 0.15, 5.0][i % 6] * deviate(rng));
    let arguments = vec![float_records(tracks, 6), Output(2 * count, count), Size(aircraft), Float(10.0)];
    tiled(aircraft, forecasts, (128, 1), Element::Float, arguments)
}

fn voice_pitch(rng: &mut Rng, frames: usize) -> Case {
    // Two gliding vowels, and then a hiss.
    let (mut phase, mut pitch, mut glide) = (0.0, 0.0, 0.0);
    let samples = (0..160 * frames + 656).map(|i| {
        if i % 1000 == 0 {
            (pitch, glide) = (between(rng, 90.0, 280.0), between(rng, -0.01, 0.01));
        }
        pitch += glide;
        phase = (phase + TAU * pitch / 16_000.0) % TAU;
        let vowel: f32 = (1..6).map(|k| (k as f32 * phase).sin() / k as f32).sum();
        (if i / 1000 % 3 == 2 { 2500.0 * deviate(rng) } else { 8000.0 * vowel + 400.0 * deviate(rng) }) as i16
            as u16
    });
    linear(256 * frames, 256, Element::Float, vec![short_records(samples, 1), Output(2 * frames, frames)])
}

fn meter_bills(rng: &mut Rng, customers: usize) -> Case {
    const SLOTS: usize = 1440;
    const SCHEDULES: u32 = 14;
    let busy = |slot: usize| match slot % 48 {
        ..13 => 1,
        32..42 => 4,
        _ => 2,
    };
    let mut readings = Vec::with_capacity(customers * SLOTS);
    for _ in 0..customers {
        // One meter in five loses its link for a while.
        let (base, lost) = (rng.u16(30..200), rng.usize(..5 * SLOTS));
        let outage = lost..lost + rng.usize(1..100);
        readings.extend(
            (0..SLOTS).map(|slot| {
                if outage.contains(&slot) { u16::MAX } else { base + rng.u16(..base * busy(slot)) }
            }),
        );
    }
    let prices = (0..SCHEDULES as usize * SLOTS).map(|i| match i / SLOTS % 3 {
        0 => 2450,
        1 => 1100 * busy(i),
        _ => 900 * busy(i) + rng.u16(..800),
    });
    let prices = short_records(prices, SLOTS);
    let accounts = (0..customers).flat_map(|_| {
        let [terms, first, second] = match rng.u32(..10) {
            ..6 => [0, rng.u32(40..65), 0],
            6..9 => [1, rng.u32(150..400), rng.u32(3..9)],
            _ => [2, rng.u32(500..900), 1000],
        };
        [rng.u32(..SCHEDULES), terms, first, second]
    });
    let arguments = vec![
        short_records(readings, SLOTS),
        prices,
        records(accounts.collect(), 4),
        Output(4 * customers, customers),
        Length(customers),
    ];
    linear(32 * customers, 256, Element::Integer, arguments)
}

fn ad_auctions(rng: &mut Rng, pages: usize, adverts: usize) -> Case {
    let embedding = |rng: &mut Rng| -> [u32; 4] {
        from_fn(|_| u32::from_le_bytes(from_fn(|_| (35.0 * deviate(rng)) as i8 as u8)))
    };
    // Low numbers are the big spenders and the popular adverts.
    let skewed = |rng: &mut Rng, count: usize| (rng.f32().powi(2) * (count - 1) as f32) as u32;
    let advertisers = adverts / 25;
    let visits = (0..pages).flat_map(|_| {
        [embedding(rng), [rng.u32(..32), rng.u32(..3), skewed(rng, advertisers), rng.u32(50_000..900_000)]]
    });
    let visits = records(visits.flatten().collect(), 8);
    let catalogue = (0..adverts).flat_map(|_| {
        let bid = 100 + skewed(rng, 3000);
        [embedding(rng), [rng.u32(..) | rng.u32(..), rng.u32(1..8), skewed(rng, advertisers), bid]]
    });
    let catalogue = records(catalogue.flatten().collect(), 8);
    let rates = (0..256).map(|i| (32_768.0 / (1.0 + (7.0 - i as f32 / 48.0).exp())) as u32);
    let arguments = vec![
        visits,
        records((0..32 * pages).map(|_| skewed(rng, adverts)).collect(), 32),
        catalogue,
        records(rates.collect(), 1),
        Output(6 * pages, pages),
        Length(pages),
    ];
    linear(32 * pages, 256, Element::Integer, arguments)
}

fn surface_nets(rng: &mut Rng, side: usize, layers: usize) -> Case {
    // A gyroid, as a noisy scan of a printed lattice would show it.
    let pitch = side + 1;
    let waves: Vec<(f32, f32)> = (0..pitch).map(|k| (0.07 * k as f32).sin_cos()).collect();
    let volume = (0..pitch * pitch * (layers + 1)).map(|i| {
        let [x, y, z] = [i % pitch, i / pitch % pitch, i / pitch / pitch].map(|k| waves[k]);
        x.0 * y.1 + y.0 * z.1 + z.0 * x.1 + between(rng, -0.005, 0.005)
    });
    let count = side * side * layers;
    let arguments = vec![float_records(volume, 1), Output(4 * count, count), Size(side), Float(0.6)];
    tiled(side * side, layers, (256, 1), Element::Float, arguments)
}

fn laminate_plies(rng: &mut Rng, count: usize, per_zone: usize) -> Case {
    // Carbon and glass: the moduli, Poisson's ratio, and the strengths in tension, compression and shear.
    const MATERIALS: [[f32; 9]; 2] = [
        [181_000.0, 10_300.0, 7170.0, 0.28, 1500.0, 1500.0, 40.0, 246.0, 68.0],
        [38_600.0, 8270.0, 4140.0, 0.26, 1062.0, 610.0, 31.0, 118.0, 72.0],
    ];
    let materials = MATERIALS.into_iter().flat_map(|[e1, e2, g, poisson, xt, xc, yt, yc, s]| {
        let (d, f11, f22) = (1.0 - poisson * poisson * e2 / e1, 1.0 / (xt * xc), 1.0 / (yt * yc));
        let (f1, f2, f12) = (1.0 / xt - 1.0 / xc, 1.0 / yt - 1.0 / yc, -0.5 * (f11 * f22).sqrt());
        [e1 / d, e2 / d, poisson * e2 / d, g, f1, f2, f11, f22, 1.0 / (s * s), f12]
    });
    let (mut elements, mut plies) = (Vec::with_capacity(10 * count), Vec::new());
    for _ in 0..count / per_zone {
        // Each zone has its own stack of carbon, between two plies of glass.
        let (first, layers, mut height) = (plies.len() as u32 / 3, rng.u32(8..=24), 0.0);
        for layer in 0..layers {
            let is_glass = layer == 0 || layer == layers - 1;
            let angle: f32 =
                [45.0, 0.0, -45.0, 90.0, 0.0][if layer < 5 { layer as usize } else { rng.usize(..5) }];
            let thickness: f32 = if is_glass { 0.1 } else { 0.18 };
            plies.extend([is_glass.into(), angle.to_radians().to_bits(), thickness.to_bits()]);
            height += thickness;
        }
        for _ in 0..per_zone {
            elements.extend([first, layers]);
            elements.extend([0.05 * deviate(rng), -0.5 * height].map(f32::to_bits));
            elements
                .extend([300.0, 100.0, 80.0, 60.0, 30.0, 15.0].map(|load| (load * deviate(rng)).to_bits()));
        }
    }
    let arguments = vec![
        records(elements, 10),
        records(plies, 3),
        float_records(materials, 10),
        Output(count, count),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}
