//! Finds and reads an EAN-13 barcode in the widths of the spaces and bars along each scan line.

use cuda_std::prelude::*;

/// Runs in a line, of which the first is a space.
const RUNS: usize = 80;
/// Runs in a symbol, with the quiet zone before it.
const SYMBOL: usize = 60;

/// The digits' widths in modules: ten of odd parity, then ten of even.
const PATTERNS: [[u8; 4]; 20] = [
    [3, 2, 1, 1],
    [2, 2, 2, 1],
    [2, 1, 2, 2],
    [1, 4, 1, 1],
    [1, 1, 3, 2],
    [1, 2, 3, 1],
    [1, 1, 1, 4],
    [1, 3, 1, 2],
    [1, 2, 1, 3],
    [3, 1, 1, 2],
    [1, 1, 2, 3],
    [1, 2, 2, 2],
    [2, 2, 1, 2],
    [1, 1, 4, 1],
    [2, 3, 1, 1],
    [1, 3, 2, 1],
    [4, 1, 1, 1],
    [2, 1, 3, 1],
    [3, 1, 2, 1],
    [2, 1, 1, 3],
];
/// The parities of the left half, which give the leading digit.
const PARITIES: [u8; 10] = [0x00, 0x0b, 0x0d, 0x0e, 0x13, 0x19, 0x1c, 0x15, 0x16, 0x1a];

fn width(runs: &[u8]) -> u32 {
    runs.iter().map(|&run| u32::from(run)).sum()
}

/// Whether the runs are all about as wide.
fn is_guard(runs: &[u8]) -> bool {
    let total = width(runs);
    runs.iter().all(|&run| 2 * (u32::from(run) * runs.len() as u32).abs_diff(total) < total)
}

/// The pattern that is closest to four runs, if it is close enough.
fn closest(runs: &[u8; 4], patterns: &[[u8; 4]]) -> Option<u32> {
    let total = width(runs);
    let error = |pattern: &[u8; 4]| -> u32 {
        let pairs = runs.iter().zip(pattern);
        pairs.map(|(&run, &modules)| (7 * u32::from(run)).abs_diff(total * u32::from(modules))).sum()
    };
    let (index, least) = patterns.iter().map(error).enumerate().min_by_key(|&(_, error)| error)?;
    (2 * least < 3 * total).then_some(index as u32)
}

fn read(symbol: &[u8]) -> Option<u64> {
    let has_quiet_zone = u32::from(symbol[0]) >= 2 * width(&symbol[1..4]);
    if !(has_quiet_zone && is_guard(&symbol[1..4]) && is_guard(&symbol[28..33]) && is_guard(&symbol[57..])) {
        return None;
    }
    let (mut number, mut checksum, mut parities) = (0, 0, 0);
    let mut push = |place: usize, digit: u32| {
        number = 10 * number + u64::from(digit);
        checksum += if place.is_multiple_of(2) { 3 * digit } else { digit };
    };
    for (place, runs) in symbol[4..28].as_chunks().0.iter().enumerate() {
        let pattern = closest(runs, &PATTERNS)?;
        parities = parities << 1 | u8::from(pattern >= 10);
        push(place, pattern % 10);
    }
    for (place, runs) in symbol[33..57].as_chunks().0.iter().enumerate() {
        push(place, closest(runs, &PATTERNS[..10])?);
    }
    let leading = PARITIES.iter().position(|&it| it == parities)? as u32;
    (checksum + leading).is_multiple_of(10).then(|| u64::from(leading) * 1_000_000_000_000 + number)
}

/// A line without a legible code gives zero.
#[kernel]
pub fn barcode_lines(lines: &[[u8; RUNS]], mut codes: OutSlice<u64>) {
    if let Some((i, code)) = codes.get_mut() {
        *code = lines[i].windows(SYMBOL).step_by(2).find_map(read).unwrap_or(0);
    }
}
