//! The twenty-second batch of application kernels.

use std::f32::consts::TAU;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{Case, Element, between, bytes, deviate, float_records, linear, records, tiled, wide_records};

pub(super) const KERNELS: &[&str] = &[
    "kidney_offers",
    "bridge_envelopes",
    "beam_tracking",
    "bell_strikes",
    "seat_bids",
    "dna_mixtures",
    "comfort_votes",
    "weave_drafts",
    "chroma_keyer",
    "eye_diagrams",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "kidney_offers" => kidney_offers(rng, size(1024, 6), size(40_000, 1500)),
        "bridge_envelopes" => bridge_envelopes(rng, size(127, 3), size(2000, 140)),
        "beam_tracking" => beam_tracking(rng, size(1 << 17, 200), size(8, 3)),
        "bell_strikes" => bell_strikes(rng, size(16_384, 7), size(256, 96)),
        "seat_bids" => seat_bids(rng, size(2048, 3), size(16, 4)),
        "dna_mixtures" => dna_mixtures(rng, size(65_536, 40)),
        "comfort_votes" => comfort_votes(rng, size(1400, 19), size(365, 4)),
        "weave_drafts" => weave_drafts(rng, size(1 << 19, 100)),
        "chroma_keyer" => chroma_keyer(rng, size(640, 40), size(2160, 20), size(5, 2)),
        "eye_diagrams" => eye_diagrams(rng, size(8, 2), size(1 << 20, 1200), size(128, 2)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn kidney_offers(rng: &mut Rng, donors: usize, patients: usize) -> Case {
    let centres: Vec<u32> = (0..60).map(|_| rng.u32(..1500) | rng.u32(..1000) << 16).collect();
    let person = |rng: &mut Rng| {
        // The antigens with low numbers are the common ones.
        let [a, b, c, d, e, f] = [(); 6].map(|()| (32.0 * rng.f32().powi(2)) as u8);
        let blood = [0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 3][rng.usize(..11)];
        [
            u32::from_le_bytes([a, b, c, d]),
            u32::from_le_bytes([e, f, blood, rng.u8(8..75)]),
            centres[rng.usize(..60)],
        ]
    };
    let offered = records((0..donors).flat_map(|_| person(rng)).collect(), 3);
    let list = (0..patients).flat_map(|_| {
        let is_sensitised = rng.u32(..10) < 3;
        let [a, b, dr] =
            [(); 3].map(|()| if is_sensitised { rng.u32(..) & rng.u32(..) & rng.u32(..) } else { 0 });
        let sensitisation = (4 * (a.count_ones() + b.count_ones() + dr.count_ones())).min(100);
        person(rng).into_iter().chain([a, b, dr, (4500.0 * rng.f32().powi(2)) as u32, sensitisation])
    });
    let arguments = vec![offered, records(list.collect(), 8), Output(8 * donors, donors), Length(patients)];
    linear(256 * donors, 256, Element::Integer, arguments)
}

fn bridge_envelopes(rng: &mut Rng, sections: usize, lorries: usize) -> Case {
    const SPAN: f32 = 30.0;
    // A beam that is continuous over two equal spans.
    let lines = (0..sections * 257).map(|i| {
        let (section, load) = (2.0 * (i / 257 + 1) as f32 / (sections + 1) as f32, (i % 257) as f32 / 128.0);
        let [x, a] = [section, load].map(|at| at.min(2.0 - at));
        let simple = if (section < 1.0) == (load < 1.0) { x.min(a) * (1.0 - x.max(a)) } else { 0.0 };
        SPAN * (simple - 0.25 * x * a * (1.0 - a * a))
    });
    let traffic = (0..lorries).flat_map(|_| {
        let axles = [2, 2, 3, 4, 5, 5, 5, 5, 6, 7][rng.usize(..10)];
        let (mut record, mut offset, laden) = ([0.0; 16], 0.0, between(rng, 30.0, 100.0));
        record[1] = between(rng, 15.0, 26.0);
        for (axle, gap) in [3.6, 5.5, 1.3, 1.3, 3.0, 1.3, 0.0].into_iter().enumerate().take(axles) {
            record[2 + 2 * axle..][..2].copy_from_slice(&[offset, laden * between(rng, 0.8, 1.2)]);
            offset += gap * between(rng, 0.9, 1.1);
        }
        let mut words = record.map(f32::to_bits);
        words[0] = axles as u32;
        words
    });
    let arguments = vec![
        float_records(lines, 257),
        records(traffic.collect(), 16),
        Output(2 * sections * lorries, sections * lorries),
        Float(2.0 * SPAN),
        Size(156),
        Length(lorries),
    ];
    tiled(lorries, sections, (128, 1), Element::Float, arguments)
}

fn beam_tracking(rng: &mut Rng, particles: usize, turns: usize) -> Case {
    const HALF_CELLS: usize = 24;
    let angle = std::f64::consts::TAU / HALF_CELLS as f64;
    let mut ring: Vec<(u64, f64, f64)> = Vec::new();
    for half in 0..HALF_CELLS {
        // A quadrupole, a sextupole and a bend, with drifts between them. They focus and defocus in turn.
        let sign = if half % 2 == 0 { 1.0 } else { -1.0 };
        let error = 1.0 + 0.002 * f64::from(deviate(rng));
        ring.extend([(2, sign * 0.27 * error, 0.0), (3, sign * 0.1, 0.0), (0, 2.5, 0.0)]);
        ring.extend([(1, angle, angle / 3.0), (0, 2.5, 0.0)]);
        if half % 8 == 3 {
            ring.push((5, 0.016, 0.022));
        }
    }
    ring.push((4, 2e-4, 1.0));
    let elements = ring.len();
    let bunch = (0..particles).flat_map(|_| [4e-3, 5e-4, 1.2e-3, 3e-4, 0.05, 5e-4]);
    let arguments = vec![
        wide_records(ring.into_iter().flat_map(|(kind, a, b)| [kind, a.to_bits(), b.to_bits()]), 3),
        wide_records(bunch.map(|spread| f64::from(spread * deviate(rng)).to_bits()), 6),
        Output(7 * particles, particles),
        Size(turns),
        Length(elements),
        Length(particles),
    ];
    linear(particles, 128, Element::Float, arguments)
}

fn bell_strikes(rng: &mut Rng, bells: usize, samples: usize) -> Case {
    let mut modes = Vec::with_capacity(bells * 128 * 5);
    for _ in 0..bells {
        // Each bell still rings from an earlier strike.
        let hum = between(rng, 80.0, 300.0);
        for mode in 0..128 {
            let order = 1.0 + 0.55 * (mode as f32 + rng.f32());
            let (turn, decay) = (TAU * hum * order / 48_000.0, (-2e-5 * order).exp());
            let [re, im, coupling] = [1.0, 1.0, 0.1].map(|size| size * deviate(rng) / order.sqrt());
            modes.extend([decay * turn.cos(), decay * turn.sin(), re, im, coupling]);
        }
    }
    let ranges = (0..bells).flat_map(|_| [(0.0, samples as f32), (12.0, 48.0), (0.2, 1.0)]);
    let arguments = vec![
        float_records(modes, 128 * 5),
        float_records(ranges.map(|(low, high)| between(rng, low, high)), 3),
        Output(bells * samples, bells * samples),
        Size(samples),
        Length(bells),
    ];
    linear(32 * bells, 128, Element::Float, arguments)
}

fn seat_bids(rng: &mut Rng, count: usize, most_windows: usize) -> Case {
    let (mut flights, mut windows) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let (full_fare, popularity) = (between(rng, 250.0, 900.0), between(rng, 2.0, 5.0));
        let open = rng.usize(most_windows / 2..=most_windows);
        flights.extend((0..8).map(|class| (full_fare * 0.76f32.powi(class)).to_bits()));
        flights.extend([windows.len() as u32 / 9, open as u32]);
        for window in 0..open {
            // The cheap classes book early.
            let requests: [f32; 8] = std::array::from_fn(|class| {
                let lag = class as f32 / 8.0 - window as f32 / most_windows as f32;
                popularity * between(rng, 0.7, 1.3) * (-4.0 * lag * lag).exp()
            });
            windows.extend(requests.map(f32::to_bits));
            windows.push((2.0 * requests.iter().sum::<f32>()).ceil() as u32);
        }
    }
    let tables = windows.len() / 9;
    linear(
        192 * count,
        192,
        Element::Float,
        vec![records(flights, 10), records(windows, 9), Output(192 * tables, tables)],
    )
}

fn dna_mixtures(rng: &mut Rng, profiles: usize) -> Case {
    const ALLELES: [usize; 16] = [6, 8, 7, 9, 5, 7, 12, 6, 8, 7, 5, 10, 6, 7, 8, 6];
    // The mean of two draws, so that the alleles of middling length are the common ones.
    let draw = |rng: &mut Rng, alleles: usize| (rng.usize(..alleles) + rng.usize(..=alleles)) / 2;
    let (mut stain, mut baselines) = (Vec::new(), Vec::new());
    for (locus, alleles) in ALLELES.into_iter().enumerate() {
        let mut frequencies = [0.0; 12];
        for _ in 0..2000 {
            frequencies[draw(rng, alleles)] += 1.0 / 2000.0;
        }
        let drop_out = [0.05, 0.2].map(|least| least + 0.01 * locus as f64);
        let peaks = (0..4)
            .fold(0, |peaks, copy| peaks | u64::from(rng.f64() > drop_out[copy / 2]) << draw(rng, alleles));
        stain.extend(frequencies.into_iter().chain(drop_out).map(f64::to_bits));
        stain.push(alleles as u64 | peaks << 32);
        // Roughly, as if the alleles were independent.
        let each = frequencies[..alleles].iter().enumerate().map(|(allele, share)| {
            let unseen: f64 = drop_out.iter().map(|lost| (1.0 - share * (1.0 - lost)).powi(2)).product();
            let silent = unseen * (1.0 - 0.05 * share);
            if peaks >> allele & 1 != 0 { 1.0 - silent } else { silent }
        });
        baselines.push(each.product::<f64>().to_bits());
    }
    let mut database = Vec::with_capacity(32 * profiles);
    for _ in 0..profiles {
        // Older profiles have fewer loci.
        let typed = if rng.u32(..5) == 0 { 10 } else { 16 };
        database.extend((0..32).map(|i| if i / 2 < typed { draw(rng, ALLELES[i / 2]) as u8 } else { 0xff }));
    }
    let arguments = vec![
        wide_records(stain, 15),
        wide_records(baselines, 1),
        bytes(database).of_length(profiles),
        Output(profiles, profiles),
        Length(profiles),
    ];
    linear(profiles, 128, Element::Float, arguments)
}

fn comfort_votes(rng: &mut Rng, rooms: usize, days: usize) -> Case {
    let count = 24 * days * rooms;
    let summer = |day: usize| -(TAU * day as f32 / days as f32).cos();
    let biases: Vec<f32> = (0..rooms).map(|_| 1.5 * deviate(rng)).collect();
    let climates = (0..count).flat_map(|i| {
        let (hour, bias) = (i / rooms, biases[i % rooms]);
        let air = 22.5 + bias + 3.5 * summer(hour / 24) - 2.0 * (TAU * (hour % 24) as f32 / 24.0).cos();
        [air, air + between(rng, -2.0, 3.0), between(rng, 0.05, 0.35), between(rng, 0.3, 0.7)]
    });
    let arguments = vec![
        float_records(climates, 4),
        bytes((0..rooms).map(|_| [0, 1, 1, 1, 2, 3][rng.usize(..6)]).collect()),
        float_records((0..days).map(|day| 0.8 - 0.32 * summer(day)), 1),
        Output(2 * count, count),
        Length(rooms),
        Length(count),
    ];
    linear(count, 256, Element::Float, arguments)
}

fn weave_drafts(rng: &mut Rng, count: usize) -> Case {
    let mut drafts = Vec::with_capacity(72 * count);
    for _ in 0..count {
        // The threading and the treadling are twills that turn now and then.
        for _ in 0..2 {
            let (mut at, mut step) = (rng.u8(..8), 1);
            drafts.extend((0..32).map(|_| {
                if rng.u32(..6) == 0 {
                    step = 8 - step;
                }
                at = (at + step) % 8;
                at
            }));
        }
        let (twill, is_regular) = (rng.u8(1..255), rng.bool());
        drafts.extend(
            (0..8).map(|treadle| if is_regular { twill.rotate_left(treadle) } else { rng.u8(1..255) }),
        );
    }
    let arguments = vec![bytes(drafts).of_length(count), Output(4 * count, count), Length(count)];
    linear(32 * count, 256, Element::Integer, arguments)
}

fn chroma_keyer(rng: &mut Rng, across: usize, rows: usize, frames: usize) -> Case {
    let count = across * rows * frames;
    let mut video = |colour: fn(f32, f32) -> [f32; 3]| {
        let groups = (0..count).flat_map(|i| {
            let [y, cb, cr] =
                colour((i % across) as f32 / across as f32, (i / across % rows) as f32 / rows as f32);
            let mut sample = |k: usize| [cb, y, cr, y][k % 4] as u32 + rng.u32(..12);
            [0, 3, 6, 9].map(|k| sample(k) | sample(k + 1) << 10 | sample(k + 2) << 20)
        });
        records(groups.collect(), 4)
    };
    // A presenter with soft edges in front of the screen.
    let camera = video(|u, v| {
        let screen = (8.0 * ((3.0 * (u - 0.5)).hypot(v - 0.7) - 0.5)).clamp(0.0, 1.0);
        [(620.0 - 300.0 * v, 560.0), (450.0, 330.0), (590.0, 270.0)]
            .map(|(own, green)| own + screen * (green - own))
    });
    let backdrop = video(|u, v| [300.0 + 400.0 * u * v, 650.0 - 150.0 * v, 430.0 + 120.0 * u]);
    let mut arguments = vec![camera, backdrop, Output(4 * count, count)];
    arguments.extend([-614, -819, 60, 6].map(|setting: i32| Word(setting as u32)));
    arguments.push(Length(count));
    linear(count, 256, Element::Integer, arguments)
}

fn eye_diagrams(rng: &mut Rng, lanes: usize, bursts: usize, blocks: usize) -> Case {
    let (mut captures, mut receivers) = (Vec::with_capacity(16 * lanes * bursts), Vec::new());
    for _ in 0..lanes {
        // Four levels through a lossy channel, at a little over four samples a symbol.
        let (phase, advance) = (rng.u32(..), rng.u32(950_000_000..1_050_000_000));
        let (mut clock, mut sent, mut voltage, response) = (phase, 0.0, 0.0, between(rng, 0.4, 0.55));
        captures.extend((0..16 * bursts).map(|_| {
            let has_wrapped;
            (clock, has_wrapped) = clock.overflowing_add(advance);
            if has_wrapped {
                sent = [-90.0, -30.0, 30.0, 90.0][rng.usize(..4)];
            }
            voltage += response * (sent - voltage);
            (voltage + between(rng, -4.0, 4.0)) as i8 as u8
        }));
        receivers.extend([4, -20, -110, 440, -40, -14, 3].map(|tap| (tap + rng.i32(-3..=3)) as u32));
        receivers.extend([phase, advance]);
    }
    let arguments = vec![
        bytes(captures).of_length(lanes * bursts),
        records(receivers, 9),
        Output(4096 * lanes, lanes),
        Size(bursts),
    ];
    tiled(256 * blocks, lanes, (256, 1), Element::Counter, arguments)
}
