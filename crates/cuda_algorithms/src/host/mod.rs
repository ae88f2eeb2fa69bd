//! The host side: [`Algorithms`], and what its methods share.

mod histogram;
mod number;
mod operator;
mod reduce;
mod scan;
mod scratch;
mod select;
mod sort;

use cuda_launch::{Device, Error, Launch, Result};

pub use self::histogram::{Binning, Even, own_binning};
pub use self::number::Number;
pub use self::operator::{Max, Min, Sum};
pub use self::reduce::{Reduction, own_reduction};
pub use self::scan::{Scan, own_scan};
use self::scratch::Scratch;
pub use self::select::{Selection, Within, own_selection};
pub use self::sort::{Order, Sorting, own_sorting};
use crate::device::shape::{HEADER, IN_FLIGHT, MOST_BYTES, packet, status_words};

#[allow(unreachable_pub, missing_docs)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}
use self::generated::Kernels;

/// The algorithms on one stream, with the scratch memory that they need.
///
/// Each method queues its work and returns. Its arguments are buffers, views, or anything else that a kernel takes.
///
/// The scratch memory grows when a call needs more, and is kept until this is dropped. A graph's capture cannot allocate,
/// so before it, run any sort that it holds once, and any scan or selection of more than a million elements.
///
/// ```
/// use cuda_algorithms::{Algorithms, Max};
///
/// let device = cuda_launch::Device::new()?;
/// let stream = device.new_stream()?;
/// let mut algorithms = Algorithms::new(&device)?.on(&stream)?;
/// let (mut input, mut greatest) = (device.zeros::<i32>(3)?, device.zeros(1)?);
/// let graph = stream.capture(|| algorithms.reduce(Max, &input, &mut greatest))?;
/// input.copy_from(&[-4, 7, 2])?;
/// graph.launch()?;
/// assert_eq!(greatest.get(0)?, 7);
/// # Ok::<(), cuda_launch::Error>(())
/// ```
#[derive(Debug)]
pub struct Algorithms {
    kernels: Kernels,
    multiprocessors: usize,
    /// A reduction's header, and the totals of its blocks.
    totals: Scratch,
    /// The look-back of scans and selections. Nothing else may write it, since it is not cleared between launches.
    statuses: Scratch,
    /// A sort's state, and the keys and values between its passes.
    sorting: [Scratch; 3],
}

/// The blocks for each multiprocessor in a long reduction, where a block costs little and faster multiprocessors can take
/// more of them.
const MOST_BLOCKS_EACH: usize = 16;

impl Algorithms {
    /// Loads the kernels for numbers on `device`.
    pub fn new(device: &Device) -> Result<Self> {
        Self::with(Kernels::load(device)?)
    }

    /// The same kernels for another stream of the same GPU, with scratch memory of their own. Nothing is loaded again.
    pub fn on(&self, stream: &Device) -> Result<Self> {
        Self::with(self.kernels.on(stream)?)
    }

    fn with(kernels: Kernels) -> Result<Self> {
        let device = kernels.module.device();
        let multiprocessors = device.multiprocessors()? as usize;
        // A million of the largest elements make 4,096 tiles.
        let statuses = Scratch::new(device, HEADER + 4096 * status_words(MOST_BYTES))?;
        let totals = Scratch::new(device, HEADER + multiprocessors * MOST_BLOCKS_EACH * MOST_BYTES / 8)?;
        let sorting = [Scratch::new(device, 0)?, Scratch::new(device, 0)?, Scratch::new(device, 0)?];
        Ok(Self { kernels, multiprocessors, totals, statuses, sorting })
    }
}

/// The blocks of `threads` for a kernel that loops over `len` elements of `T`: up to `most`, and more only so that no
/// block's share overflows a 32-bit count.
fn looping_blocks<T>(len: usize, threads: usize, most: usize) -> usize {
    let trip = threads * IN_FLIGHT * const { packet(size_of::<T>()) };
    len.div_ceil(trip).clamp(1, most).max(len.div_ceil(1 << 31))
}

/// The tiles of `len` elements and their launch. Even no elements have a tile, so that a count is written.
fn tiles(len: usize, threads: usize, items: usize) -> (usize, Launch) {
    let count = len.div_ceil(threads * items).max(1);
    (count, Launch::new(count, threads))
}

fn check_len(what: &str, len: usize, expected: usize) -> Result<()> {
    if len != expected {
        return Err(Error::Usage(format!("{what} must have a length of {expected}, not {len}")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_block_counts_two_to_the_32() {
        for len in [0, 1, (1 << 32) - 1, 1 << 32, (1 << 36) + 5, 1 << 44] {
            let (blocks, trip) = (looping_blocks::<u8>(len, 512, 4), 512 * IN_FLIGHT * 16);
            let share = len.div_ceil(trip * blocks) * trip + 32;
            assert!(blocks >= 1 && share < 1 << 32, "{len} elements in {blocks} blocks");
        }
    }

    #[test]
    fn tiles_cover_more_than_two_to_the_32() {
        assert_eq!(tiles((1 << 33) + 1, 512, 32), ((1 << 19) + 1, Launch::new((1 << 19) + 1, 512)));
    }
}
