//! Fixed-rate compression of a field of floats, in the manner of ZFP. A thread turns a block of 4 x 4 x 4 numbers
//! into 512 bits: a common exponent, a decorrelating transform, and bit planes coded by group tests.

use cuda_std::FloatExt;
use cuda_std::prelude::*;

const WORDS: usize = 8;
const NEGABINARY: u32 = 0xaaaa_aaaa;

/// The coefficients from the smoothest to the roughest.
const ORDER: [usize; 64] = [
    0, 1, 4, 16, 5, 17, 20, 2, 8, 32, 21, 6, 9, 18, 24, 33, 36, 3, 12, 48, 22, 25, 37, 10, 34, 40, 7, 13, 19,
    28, 49, 52, 26, 38, 41, 23, 29, 53, 11, 14, 35, 44, 50, 56, 42, 27, 30, 39, 45, 54, 57, 15, 51, 60, 43,
    46, 58, 31, 55, 61, 47, 59, 62, 63,
];

struct BitWriter<'a> {
    words: &'a mut [u64],
    written: usize,
    pending: u64,
}

impl BitWriter<'_> {
    fn room(&self) -> usize {
        64 * self.words.len() - self.written
    }

    /// Appends the low `count` bits of `bits`, of which no others may be set.
    fn put(&mut self, bits: u64, count: usize) {
        let used = self.written % 64;
        self.pending |= bits << used;
        if used + count >= 64 {
            self.words[self.written / 64] = self.pending;
            self.pending = bits.unbounded_shr((64 - used) as u32);
        }
        self.written += count;
    }

    fn put_bit(&mut self, bit: bool) -> bool {
        self.put(bit.into(), 1);
        bit
    }

    fn finish(mut self) {
        for word in &mut self.words[self.written / 64..] {
            *word = std::mem::take(&mut self.pending);
        }
    }
}

fn lift(block: &mut [i32; 64], first: usize, stride: usize) {
    let [mut x, mut y, mut z, mut w] = std::array::from_fn(|k| block[first + k * stride]);
    x = (x + w) >> 1;
    w -= x;
    z = (z + y) >> 1;
    y -= z;
    x = (x + z) >> 1;
    z -= x;
    w = (w + y) >> 1;
    y -= w;
    w += y >> 1;
    y -= w >> 1;
    for (k, value) in [x, y, z, w].into_iter().enumerate() {
        block[first + k * stride] = value;
    }
}

fn encode_planes(coefficients: &[u32; 64], writer: &mut BitWriter) {
    let mut significant = 0;
    for bit in (0..32).rev() {
        if writer.room() == 0 {
            break;
        }
        let plane =
            coefficients.iter().enumerate().fold(0, |all, (k, c)| all | u64::from((c >> bit) & 1) << k);
        let verbatim = significant.min(writer.room());
        writer.put(plane & !u64::MAX.unbounded_shl(verbatim as u32), verbatim);
        let mut rest = plane.unbounded_shr(verbatim as u32);
        while significant < 64 && writer.room() > 0 && writer.put_bit(rest != 0) {
            while significant < 63 && writer.room() > 0 && !writer.put_bit(rest & 1 == 1) {
                rest >>= 1;
                significant += 1;
            }
            rest >>= 1;
            significant += 1;
        }
    }
}

/// The width and the height are multiples of 4.
#[kernel]
pub fn zfp_blocks(field: &[f32], mut stream: OutSlice<[u64; WORDS]>, width: usize, height: usize) {
    let Some((i, words)) = stream.get_mut() else { return };
    let (across, down) = (width / 4, height / 4);
    let (x, y, z) = (4 * (i % across), 4 * (i / across % down), 4 * (i / across / down));
    let mut values = [0.0; 64];
    for (row, values) in values.chunks_exact_mut(4).enumerate() {
        let start = ((z + row / 4) * height + y + row % 4) * width + x;
        values.copy_from_slice(&field[start..start + 4]);
    }

    let mut writer = BitWriter { words, written: 0, pending: 0 };
    let largest = values.iter().fold(0.0, |largest: f32, value| largest.max(value.abs()));
    if writer.put_bit(largest > 0.0) {
        let exponent = largest.frexp().1.max(-96);
        writer.put((exponent + 127) as u64, 8);
        let scale = 1.0f32.ldexp(30 - exponent);
        let mut block = values.map(|value| (value * scale) as i32);
        for line in 0..16 {
            lift(&mut block, 4 * line, 1);
        }
        for line in 0..16 {
            lift(&mut block, 16 * (line / 4) + line % 4, 4);
        }
        for line in 0..16 {
            lift(&mut block, line, 16);
        }
        let coefficients = ORDER.map(|k| block[k].cast_unsigned().wrapping_add(NEGABINARY) ^ NEGABINARY);
        encode_planes(&coefficients, &mut writer);
    }
    writer.finish();
}
