//! Finds the flipped bits of flash sectors under a binary BCH code: syndromes, Berlekamp-Massey and a Chien search. A warp
//! takes a sector.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

/// How many errors the code corrects.
const STRENGTH: usize = 8;
const WORDS: usize = 132;
/// The number of non-zero elements of GF(2^13).
const ORDER: usize = 8191;
const UNCORRECTABLE: u32 = 0xbad;

struct Field {
    powers: [u16; ORDER],
    logs: [u16; ORDER + 1],
}

static FIELD: Field = Field::new(0x201b);

impl Field {
    const fn new(modulus: u16) -> Self {
        let mut field = Self { powers: [0; ORDER], logs: [0; ORDER + 1] };
        let (mut i, mut x) = (0, 1);
        while i < ORDER {
            field.powers[i] = x;
            field.logs[x as usize] = i as u16;
            x = if x & 0x1000 == 0 { x << 1 } else { (x << 1) ^ modulus };
            i += 1;
        }
        field
    }

    fn power(&self, exponent: usize) -> u16 {
        self.powers[exponent % ORDER]
    }

    fn log(&self, x: u16) -> Option<usize> {
        (x != 0).then(|| self.logs[usize::from(x)].into())
    }

    fn product(&self, a: u16, b: u16) -> u16 {
        self.log(a).zip(self.log(b)).map_or(0, |(a, b)| self.power(a + b))
    }
}

/// A multiple of the error locator, and the number of errors that it stands for.
fn locator(syndromes: &[u16; 2 * STRENGTH]) -> ([u16; STRENGTH + 1], usize) {
    let mut current = [0; STRENGTH + 1];
    current[0] = 1;
    let mut shifted = [0; STRENGTH + 1];
    shifted[1] = 1;
    let (mut errors, mut scale) = (0, 1);
    for step in (0..2 * STRENGTH).step_by(2) {
        let terms = current.iter().zip(syndromes[..=step].iter().rev());
        let discrepancy = terms.fold(0, |sum, (&c, &s)| sum ^ FIELD.product(c, s));
        let next = core::array::from_fn(|i| {
            FIELD.product(scale, current[i]) ^ FIELD.product(discrepancy, shifted[i])
        });
        if discrepancy != 0 && 2 * errors <= step {
            (shifted, scale, errors) = (current, discrepancy, step + 1 - errors);
        }
        shifted.copy_within(..STRENGTH - 1, 2);
        shifted[..2].fill(0);
        current = next;
    }
    (current, errors)
}

/// A report is the number of errors, and then their positions.
#[kernel(block_dim(128))]
pub fn bch_sectors(sectors: &[[u32; WORDS]], reports: &[[DeviceCell<u32>; STRENGTH + 1]]) {
    let (index, lane) = (thread::rank_in_grid() / 32, thread::rank_in_grid() % 32);
    let Some(sector) = sectors.get(index) else { return };
    let [status, positions @ ..] = &reports[index];

    let mut odd = [0u16; STRENGTH];
    for (w, &word) in sector.iter().enumerate().skip(lane).step_by(32) {
        let mut bits = word;
        while bits != 0 {
            let position = 32 * w + bits.trailing_zeros() as usize;
            for (j, syndrome) in odd.iter_mut().enumerate() {
                *syndrome ^= FIELD.power((2 * j + 1) * position);
            }
            bits &= bits - 1;
        }
    }
    let mut syndromes = [0; 2 * STRENGTH];
    for (j, part) in odd.into_iter().enumerate() {
        syndromes[2 * j] = Warp::reduce(u32::from(part), |a, b| a ^ b) as u16;
        syndromes[2 * j + 1] = FIELD.product(syndromes[j], syndromes[j]);
    }

    let (polynomial, errors) = locator(&syndromes);
    let logs = polynomial.map(|coefficient| FIELD.log(coefficient));
    let mut found = 0;
    for w in 0..WORDS {
        if found == errors {
            break;
        }
        let position = 32 * w + lane;
        let terms =
            logs.iter().enumerate().filter_map(|(i, &log)| Some(FIELD.power(log? + i * (ORDER - position))));
        let is_root = terms.fold(0, |sum, term| sum ^ term) == 0;
        let roots = Warp::ballot(is_root);
        if is_root {
            positions[found + (roots & ((1 << lane) - 1)).count_ones() as usize].store(position as u32);
        }
        found += roots.count_ones() as usize;
    }
    if lane == 0 {
        status.store(if found == errors { errors as u32 } else { UNCORRECTABLE });
    }
}
