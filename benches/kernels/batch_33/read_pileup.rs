//! Counts the bases, deletions and insertions that aligned reads show at each place of a reference, strand by strand, for
//! a variant caller. A thread follows the CIGAR of a read, in BAM's encoding.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

const REVERSE: u16 = 0x10;
/// Unmapped, secondary, failed or duplicate.
const UNUSABLE: u16 = 0x704;

#[repr(C, align(16))]
pub struct Read {
    position: u32,
    first_base: u32,
    first_operation: u32,
    flags: u16,
    operations: u8,
    mapping_quality: u8,
}

enum Operation {
    Aligned,
    Insertion,
    Deletion,
    Intron,
    SoftClip,
}

impl Operation {
    /// The operation and its length. Hard clips and padding take up neither the read nor the reference.
    fn decode(word: u32) -> Option<(Self, usize)> {
        let operation = match word & 0xf {
            0 | 7 | 8 => Self::Aligned,
            1 => Self::Insertion,
            2 => Self::Deletion,
            3 => Self::Intron,
            4 => Self::SoftClip,
            _ => return None,
        };
        Some((operation, (word >> 4) as usize))
    }
}

#[repr(C)]
pub struct Tally {
    bases: [AtomicU32; 4],
    deletions: AtomicU32,
    insertions: AtomicU32,
}

/// A, C, G or T, unless the base is ambiguous.
fn base_at(packed: &[u8], i: usize) -> Option<usize> {
    let code = if i.is_multiple_of(2) { packed[i / 2] >> 4 } else { packed[i / 2] & 0xf };
    code.is_power_of_two().then(|| code.trailing_zeros() as usize)
}

#[kernel]
pub fn read_pileup(
    reads: &[Read],
    cigars: &[u32],
    bases: &[u8],
    qualities: &[u8],
    pileup: &[[Tally; 2]],
    least_mapping: u32,
    least_quality: u32,
) {
    let Some(read) = reads.get(thread::rank_in_grid()) else { return };
    if read.flags & UNUSABLE != 0 || u32::from(read.mapping_quality) < least_mapping {
        return;
    }
    let strand = usize::from(read.flags & REVERSE != 0);
    let cigar = &cigars[read.first_operation as usize..][..read.operations.into()];
    let (mut place, mut next) = (read.position as usize, read.first_base as usize);

    for (operation, length) in cigar.iter().copied().filter_map(Operation::decode) {
        match operation {
            Operation::Aligned => {
                let columns = pileup[place..place + length].iter().zip(&qualities[next..next + length]);
                for (i, (column, &quality)) in columns.enumerate() {
                    if u32::from(quality) >= least_quality
                        && let Some(base) = base_at(bases, next + i)
                    {
                        column[strand].bases[base].fetch_add(1, Relaxed);
                    }
                }
                place += length;
                next += length;
            }
            Operation::Insertion => {
                let total: u32 = qualities[next..next + length].iter().copied().map(u32::from).sum();
                if total >= least_quality * length as u32 {
                    pileup[place][strand].insertions.fetch_add(1, Relaxed);
                }
                next += length;
            }
            Operation::Deletion => {
                for column in &pileup[place..place + length] {
                    column[strand].deletions.fetch_add(1, Relaxed);
                }
                place += length;
            }
            Operation::Intron => place += length,
            Operation::SoftClip => next += length,
        }
    }
}
