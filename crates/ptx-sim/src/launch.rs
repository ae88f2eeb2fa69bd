//! A launch's shape, and the checks that a driver makes before it starts one.

use crate::error::Error;
use crate::memory::{MOST_SHARED, MOST_STATIC_SHARED};
use crate::program::{Function, Program};

/// The shape of a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// Blocks in the grid.
    pub grid: [u32; 3],
    /// Threads in a block.
    pub block: [u32; 3],
    /// Blocks in a cluster. By default what the kernel asks for, else one.
    pub cluster: Option<[u32; 3]>,
    /// Bytes of dynamic shared memory for each block.
    pub shared_bytes: u32,
    /// Whether all blocks must be able to run at once, as a grid barrier needs.
    pub cooperative: bool,
}

impl Launch {
    /// A launch without clusters or dynamic shared memory.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, cluster: None, shared_bytes: 0, cooperative: false }
    }
}

/// An H100 holds this many threads at once.
const MOST_COOPERATIVE_THREADS: u128 = 132 * 2048;

/// A launch that passed the checks.
pub(crate) struct Plan<'a> {
    pub(crate) kernel: &'a Function,
    pub(crate) launch: &'a Launch,
    pub(crate) cluster: [u32; 3],
    pub(crate) parameters: Vec<u8>,
    pub(crate) static_shared: u32,
}

pub(crate) fn volume(shape: [u32; 3]) -> u128 {
    shape.iter().map(|&side| u128::from(side)).product()
}

/// The index in `shape` of the element numbered `rank`, x fastest.
pub(crate) fn unrank(rank: u64, shape: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = shape.map(u64::from);
    [rank % x, rank / x % y, rank / x / y].map(|index| index as u32)
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        program: &'a Program,
        name: &str,
        launch: &'a Launch,
        arguments: &[&[u8]],
    ) -> Result<Self, Error> {
        let kernel = program.kernel(name)?;
        let refuse = |why: String| Err(Error::usage(format!("cannot launch `{name}`: {why}")));
        let fits =
            |shape: [u32; 3], most: [u32; 3]| (0..3).all(|axis| (1..=most[axis]).contains(&shape[axis]));
        let Launch { grid, block, shared_bytes, .. } = *launch;
        let cluster = launch.cluster.or(kernel.cluster).unwrap_or([1; 3]);
        let static_shared = program.static_shared_bytes(kernel);
        let most_threads = kernel.most_threads.unwrap_or(1024).min(1024);

        if !fits(grid, [i32::MAX as u32, 65535, 65535]) {
            return refuse(format!("a grid of {grid:?} is outside [1, 1, 1] to [2147483647, 65535, 65535]"));
        }
        if !fits(block, [1024, 1024, 64]) || volume(block) > most_threads {
            return refuse(format!(
                "a block of {block:?} is empty, deeper than 64 or over {most_threads} threads"
            ));
        }
        if let Some(required) = kernel.block.filter(|&required| required != block) {
            return refuse(format!("it needs a block of {required:?}, not {block:?}"));
        }
        if let Some(required) = kernel.cluster.filter(|&required| required != cluster) {
            return refuse(format!("it needs a cluster of {required:?}, not {cluster:?}"));
        }
        if !(1..=8).contains(&volume(cluster)) || (0..3).any(|axis| grid[axis] % cluster[axis] != 0) {
            return refuse(format!(
                "a cluster of {cluster:?} must have 1 to 8 blocks and divide the grid {grid:?}"
            ));
        }
        if static_shared > MOST_STATIC_SHARED || shared_bytes > MOST_SHARED - static_shared {
            return refuse(format!(
                "{static_shared} static and {shared_bytes} dynamic bytes of shared memory pass the limits of \
                 {MOST_STATIC_SHARED} static and {MOST_SHARED} in all"
            ));
        }
        if launch.cooperative && volume(grid) * volume(block) > MOST_COOPERATIVE_THREADS {
            return refuse(format!("a cooperative launch holds at most {MOST_COOPERATIVE_THREADS} threads"));
        }
        let expected: Vec<_> = kernel.parameters.iter().map(|slot| slot.size as usize).collect();
        let given: Vec<_> = arguments.iter().map(|bytes| bytes.len()).collect();
        if expected != given {
            return refuse(format!(
                "its parameters have {expected:?} bytes, but the arguments have {given:?}"
            ));
        }

        let mut parameters = Vec::new();
        for (slot, bytes) in kernel.parameters.iter().zip(arguments) {
            parameters.resize(slot.offset as usize, 0);
            parameters.extend_from_slice(bytes);
        }
        // Wide loads may read the padding after the last parameter.
        parameters.resize(parameters.len().next_multiple_of(16), 0);
        Ok(Self { kernel, launch, cluster, parameters, static_shared })
    }
}
