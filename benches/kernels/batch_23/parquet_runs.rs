//! Decodes dictionary pages of a Parquet column, whose indices are in repeated and bit-packed runs. A warp takes a page.

use cuda_std::prelude::*;

const LANES: usize = 32;

#[repr(C)]
pub struct Page {
    start: u32,
    bytes: u32,
    first_row: u32,
    rows: u32,
}

enum Run<'a> {
    Repeated { index: u32, count: usize },
    Packed { bits: &'a [u8], count: usize },
}

struct Runs<'a> {
    rest: &'a [u8],
    width: usize,
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

impl Runs<'_> {
    fn varint(&mut self) -> Option<usize> {
        let mut value = 0;
        for shift in (0..32).step_by(7) {
            let byte = self.rest.split_off_first()?;
            value |= usize::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                return Some(value);
            }
        }
        None
    }
}

impl<'a> Iterator for Runs<'a> {
    type Item = Run<'a>;

    fn next(&mut self) -> Option<Run<'a>> {
        let header = self.varint()?;
        let size = header >> 1;
        Some(if header & 1 == 0 {
            Run::Repeated {
                index: little_endian(self.rest.split_off(..self.width.div_ceil(8))?),
                count: size,
            }
        } else {
            Run::Packed { bits: self.rest.split_off(..size * self.width)?, count: 8 * size }
        })
    }
}

/// The `n`th number of `width` bits, which is at most 24.
fn unpack(bits: &[u8], width: usize, n: usize) -> u32 {
    let first = n * width;
    let window = little_endian(&bits[first / 8..(first + width).div_ceil(8)]);
    window >> (first % 8) & ((1 << width) - 1)
}

#[kernel]
pub fn parquet_runs(pages: &[Page], data: &[u8], dictionary: &[u32], column: &[DeviceCell<u32>]) {
    let lane = thread::rank_in_grid() % LANES;
    let Some(page) = pages.get(thread::rank_in_grid() / LANES) else { return };
    let Some((&width, rest)) = data[page.start as usize..][..page.bytes as usize].split_first() else {
        return;
    };
    let width = usize::from(width);
    let mut rows = &column[page.first_row as usize..][..page.rows as usize];
    for run in (Runs { rest, width }) {
        // The last packed run may end in padding.
        let (Run::Repeated { count, .. } | Run::Packed { count, .. }) = run;
        let (filled, later) = rows.split_at(count.min(rows.len()));
        let mine = filled.iter().enumerate().skip(lane).step_by(LANES);
        match run {
            Run::Repeated { index, .. } => {
                let value = dictionary[index as usize];
                mine.for_each(|(_, row)| row.store(value));
            }
            Run::Packed { bits, .. } => {
                for (n, row) in mine {
                    row.store(dictionary[unpack(bits, width, n) as usize]);
                }
            }
        }
        rows = later;
    }
}
