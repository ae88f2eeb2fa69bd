//! The fifteenth batch of application kernels.

use std::array::from_fn;
use std::f32::consts::PI;

use fastrand::Rng;

use super::Argument::{Float, Length, Output, Size, Word};
use super::{Case, Element, between, bytes, deviate, float_records, linear, records, tiled, unit, words};

pub(super) const KERNELS: &[&str] = &[
    "adamw_step",
    "iris_match",
    "inkjet_halftone",
    "runoff_ballots",
    "coating_spectra",
    "bundle_jacobians",
    "sudoku_grades",
    "radiocarbon_dates",
    "crop_water",
    "nurbs_faces",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    match kernel {
        "adamw_step" => adamw_step(rng, size(6_000_000, 3500), size(150, 4)),
        "iris_match" => iris_match(rng, size(120_000, 150), size(4, 2)),
        "inkjet_halftone" => inkjet_halftone(rng, size(2560, 2), 2),
        "runoff_ballots" => runoff_ballots(rng, size(7000, 700), size(1000, 3)),
        "coating_spectra" => coating_spectra(rng, size(4096, 4), size(380, 150)),
        "bundle_jacobians" => bundle_jacobians(rng, size(1700, 20), size(900_000, 120)),
        "sudoku_grades" => sudoku_grades(rng, size(50_000, 100)),
        "radiocarbon_dates" => radiocarbon_dates(rng, size(20_000, 8)),
        "crop_water" => crop_water(rng, size(150_000, 200), size(600, 3)),
        "nurbs_faces" => nurbs_faces(rng, size(10_000, 4)),
        _ => unreachable!("`{kernel}` is not in this group"),
    }
}

fn adamw_step(rng: &mut Rng, quads: usize, tensors: usize) -> Case {
    const LOSS_SCALE: f32 = 1024.0;
    let (chunks, weights) = (quads.div_ceil(1024), 4 * quads);
    let settings = (0..tensors).flat_map(|i| {
        let numbers = [between(rng, 1e-3, 3e-3), 0.9, 0.95, 0.1, between(rng, 0.5, 2.0)];
        numbers.map(f32::to_bits).into_iter().chain([[2, 0, 1, 2][i % 4]])
    });
    let settings = records(settings.collect(), 6);
    let gradients = (0..2 * quads).map(|_| {
        let [low, high] = from_fn(|_| (0.05 * LOSS_SCALE * deviate(rng)).to_bits() >> 16);
        low | high << 16
    });
    let gradients = records(gradients.collect(), 2);
    let state = (0..3 * weights).map(|i| {
        let (low, high) = [(-0.08, 0.08), (-0.02, 0.02), (0.001, 0.004)][i / weights];
        between(rng, low, high)
    });
    let arguments = vec![
        settings,
        records((0..chunks).map(|chunk| (chunk * tensors / chunks) as u32).collect(), 1),
        gradients,
        float_records(state, 4),
        Output(3 * weights, 3 * quads),
        Word(20),
        Float(LOSS_SCALE),
        Float(1.0),
        Length(quads),
    ];
    linear(256 * chunks, 256, Element::Float, arguments)
}

fn iris_match(rng: &mut Rng, people: usize, probes: usize) -> Case {
    const ANGLES: usize = 64;
    // The lids hide the outer rings at the top and the bottom.
    let visible = |rng: &mut Rng, angle: usize| match angle {
        8..24 | 42..54 => u32::MAX >> (2 * rng.u32(2..14)),
        _ => !(3 << (2 * rng.u32(..16))),
    };
    let gallery: Vec<[u32; 2]> =
        (0..ANGLES * people).map(|i| [rng.u32(..), visible(rng, i / people)]).collect();
    let mut seen = Vec::new();
    for _ in 0..probes {
        let (person, tilt) = (rng.usize(..people), rng.usize(ANGLES - 5..=ANGLES + 5));
        for angle in 0..ANGLES {
            let noise = rng.u32(..) & rng.u32(..) & rng.u32(..);
            seen.extend([gallery[(angle + tilt) % ANGLES * people + person][0] ^ noise, visible(rng, angle)]);
        }
    }
    let arguments = vec![
        records(seen, 2 * ANGLES),
        records(gallery.into_flattened(), 2),
        Output(2 * probes * people, probes * people),
        Size(people),
    ];
    tiled(people, probes, (128, 1), Element::Integer, arguments)
}

fn inkjet_halftone(rng: &mut Rng, labels: usize, bands: usize) -> Case {
    const WIDTH: usize = 1024;
    let rows = 32 * bands * labels;
    let mut pixels = Vec::with_capacity(rows * WIDTH);
    for _ in 0..labels {
        // Waves of tone that run into bare paper and solid ink, with some grain.
        let (pitch, mean) = (between(rng, 0.005, 0.05), between(rng, 60.0, 190.0));
        let tones: Vec<f32> =
            (0..WIDTH + 32 * bands).map(|x| mean + 110.0 * (pitch * x as f32).sin()).collect();
        for row in tones.windows(WIDTH).take(32 * bands) {
            pixels.extend(row.iter().map(|tone| (tone + between(rng, -6.0, 6.0)) as u8));
        }
    }
    let count = rows * WIDTH / 16;
    let arguments = vec![bytes(pixels).of_length(rows), Output(count, count), Size(bands)];
    linear(32 * labels, 64, Element::Integer, arguments)
}

fn runoff_ballots(rng: &mut Rng, voters: usize, recounts: usize) -> Case {
    const CANDIDATES: usize = 11;
    // Voters prefer candidates who are near them on one axis, and well known.
    let candidates: [(f32, f32); CANDIDATES] = from_fn(|_| (deviate(rng), rng.f32()));
    let ballots = (0..voters).map(|_| {
        let view = deviate(rng);
        let dislike = candidates.map(|(stance, fame)| (stance - view).abs() - fame + 0.7 * deviate(rng));
        let mut order: [usize; CANDIDATES] = from_fn(|i| i);
        order.sort_by(|&a, &b| dislike[a].total_cmp(&dislike[b]));
        order[..rng.usize(1..=8)].iter().rfold(0, |rest, &candidate| rest << 4 | (candidate as u32 + 1))
    });
    let rounds = recounts * (CANDIDATES - 1);
    let arguments = vec![
        records(ballots.collect(), 1),
        words(rng, recounts),
        Output(2 * rounds, rounds),
        Size(CANDIDATES),
        Length(voters),
    ];
    linear(256 * recounts, 256, Element::Integer, arguments)
}

fn coating_spectra(rng: &mut Rng, designs: usize, samples: usize) -> Case {
    const DEPTH: usize = 12;
    // Crown glass, silica, alumina, hafnia and tantala.
    const MATERIALS: [[f32; 4]; 5] = [
        [1.505, 0.0042, 1e-6, 1.0],
        [1.458, 0.0035, 1e-4, 1.0],
        [1.62, 0.006, 5e-4, 1.2],
        [1.88, 0.012, 2e-3, 1.5],
        [2.03, 0.025, 5e-3, 2.0],
    ];
    let layers = (0..designs * DEPTH).flat_map(|i| {
        let material = if i % 2 == 0 { rng.u32(3..5) } else { rng.u32(1..3) };
        [material, between(rng, 0.015, 0.13).to_bits()]
    });
    let arguments = vec![
        float_records(MATERIALS.into_iter().flatten(), 4),
        records(layers.collect(), 2),
        float_records((0..samples).map(|i| 0.4 + 0.38 * i as f32 / samples as f32), 1),
        Output(2 * designs * samples, designs * samples),
        Size(DEPTH),
        Float(PI / 6.0),
        Length(samples),
    ];
    tiled(samples, designs, (128, 1), Element::Float, arguments)
}

fn bundle_jacobians(rng: &mut Rng, cameras: usize, points: usize) -> Case {
    // The cameras stand around a monument, and each point is seen by a few that follow each other.
    let poses = (0..cameras).flat_map(|_| {
        let angle = between(rng, 0.3, 2.8);
        let [x, y, z] = unit([0.2 * deviate(rng), 1.0, 0.2 * deviate(rng)]).map(|axis| angle * axis);
        let rest = [(-1.0, 1.0), (-1.0, 1.0), (9.0, 14.0), (800.0, 1400.0), (-0.2, 0.0), (0.0, 0.05)];
        [x, y, z].into_iter().chain(rest.map(|(low, high)| between(rng, low, high)))
    });
    let poses = float_records(poses, 9);
    let mut observations = Vec::new();
    for point in 0..points {
        let first = rng.usize(..cameras);
        for view in 0..rng.usize(2..=8) {
            let [u, v] = from_fn(|_| between(rng, -400.0, 400.0).to_bits());
            observations.extend([((first + view) % cameras) as u32, point as u32, u, v]);
        }
    }
    let count = observations.len() / 4;
    let arguments = vec![
        poses,
        float_records((0..3 * points).map(|_| between(rng, -3.0, 3.0)), 3),
        records(observations, 4),
        Output(26 * count, 13 * count),
        Length(count),
    ];
    linear(count, 128, Element::Float, arguments)
}

fn sudoku_grades(rng: &mut Rng, puzzles: usize) -> Case {
    let lines = |rng: &mut Rng| {
        let mut bands = [[0, 1, 2], [3, 4, 5], [6, 7, 8]];
        rng.shuffle(&mut bands);
        bands.iter_mut().for_each(|band| rng.shuffle(band));
        bands.concat()
    };
    let mut squares = Vec::with_capacity(81 * puzzles);
    for _ in 0..puzzles {
        // A shuffled pattern, with some of its squares rubbed out.
        let (rows, columns, digits) = (lines(rng), lines(rng), lines(rng));
        let mut grid: [u8; 81] = from_fn(|i| {
            let (row, column) = (rows[i / 9], columns[i % 9]);
            digits[(3 * (row % 3) + row / 3 + column) % 9] as u8 + 1
        });
        let mut order: [usize; 81] = from_fn(|i| i);
        rng.shuffle(&mut order);
        for &square in &order[..rng.usize(40..=50)] {
            grid[square] = 0;
        }
        squares.extend(grid);
    }
    let arguments =
        vec![bytes(squares).of_length(puzzles), Output(4 * puzzles, puzzles), Word(72), Length(puzzles)];
    linear(puzzles, 64, Element::Integer, arguments)
}

fn radiocarbon_dates(rng: &mut Rng, finds: usize) -> Case {
    const YEARS: usize = 50_000;
    const WINDOW: usize = 2048;
    // The sea follows the wiggles of the air faintly, and seems some centuries older.
    let (mut land, mut sea, mut wiggle) = (Vec::new(), Vec::new(), 0.0);
    for year in 0..YEARS {
        wiggle = 0.995 * wiggle + 4.0 * deviate(rng);
        let (age, error) = (0.9 * year as f32, 12.0 + 0.004 * year as f32);
        land.push([age + wiggle, error]);
        sea.push([age + 500.0 + 0.3 * wiggle, error + 45.0]);
    }
    let samples = (0..finds).flat_map(|_| {
        let first = (rng.f32().powi(2) * (YEARS - WINDOW) as f32) as usize;
        let year = first + WINDOW / 2;
        let error = between(rng, 20.0, 50.0) + 0.002 * year as f32;
        let (share, reservoir) = ([0.0, 0.0, rng.f32(), 1.0][rng.usize(..4)], 80.0 * deviate(rng));
        let age = (1.0 - share) * land[year][0] + share * (sea[year][0] + reservoir) + error * deviate(rng);
        [age, error, share, reservoir].map(f32::to_bits).into_iter().chain([first as u32])
    });
    let samples = records(samples.collect(), 5);
    let [land, sea] = [land, sea].map(|curve| float_records(curve.into_flattened(), 2));
    linear(256 * finds, 256, Element::Float, vec![land, sea, samples, Output(4 * finds, finds)])
}

fn crop_water(rng: &mut Rng, fields: usize, stations: usize) -> Case {
    const DAYS: usize = 170;
    let weather = (0..stations * DAYS).flat_map(|i| {
        let summer = (PI * (i % DAYS) as f32 / DAYS as f32).sin();
        let rain = if rng.u32(..4) == 0 { -10.0 * (1.0 - rng.f32()).ln() } else { 0.0 };
        let temperature = 12.0 + 12.0 * summer + 3.0 * deviate(rng);
        [temperature, between(rng, 0.4, 0.9), 6.0 + 9.0 * summer * rng.f32(), between(rng, 0.5, 5.0), rain]
    });
    let weather = float_records(weather, 5);
    let plots = (0..fields).flat_map(|i| {
        let crop = rng.u32(..3);
        let soil = [(-100.0, 300.0), (0.08, 0.2), (40.0, 140.0)].map(|(low, high)| between(rng, low, high));
        [[(i * stations / fields) as u32, 8 * crop + rng.u32(..12), crop], soil.map(f32::to_bits)].concat()
    });
    let arguments =
        vec![weather, records(plots.collect(), 6), Output(4 * fields, fields), Size(DAYS), Length(fields)];
    linear(fields, 128, Element::Float, arguments)
}

fn nurbs_faces(rng: &mut Rng, faces: usize) -> Case {
    let (mut headers, mut knots, mut points) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..faces {
        let counts = [rng.u32(4..=12), rng.u32(4..=12)];
        headers.extend(counts);
        for count in counts {
            let spans = count - 3;
            headers.push(knots.len() as u32);
            knots.extend([0.0; 4]);
            knots.extend((1..spans).map(|i| (i as f32 + between(rng, -0.3, 0.3)) / spans as f32));
            knots.extend([1.0; 4]);
        }
        headers.push(points.len() as u32);
        // A curved panel, in its own frame.
        let (bend, twist) = (deviate(rng), deviate(rng));
        for i in 0..counts[0] * counts[1] {
            let x = (i % counts[0]) as f32 / (counts[0] - 1) as f32 - 0.5;
            let y = (i / counts[0]) as f32 / (counts[1] - 1) as f32 - 0.5;
            let z = 0.5 * (bend * x * x + twist * x * y) + 0.02 * deviate(rng);
            let weight = between(rng, 0.8, 1.2);
            points.push([x, y, z, 1.0].map(|component| weight * component));
        }
    }
    let arguments = vec![
        records(headers, 5),
        float_records(knots, 1),
        float_records(points.into_flattened(), 4),
        Output(6 * 1024 * faces, 1024 * faces),
    ];
    tiled(32 * faces, 8, (32, 8), Element::Float, arguments)
}
