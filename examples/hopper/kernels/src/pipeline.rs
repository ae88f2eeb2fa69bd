//! What the matrix product and attention share: tiles in shared memory, and a ring of them between warpgroups.

use cuda_std::lowp::{Bf16, Bf16x2};
use cuda_std::mbarrier::Mbarrier;
use cuda_std::mma::{self, Fragment};
use cuda_std::prelude::*;
use cuda_std::tma::Swizzle;
use cuda_std::wgmma::Descriptor;
use cuda_std::{Shared, warp};

/// `ROWS` rows of 64 elements, swizzled as the copy engine and the tensor cores both want them.
#[repr(C, align(1024))]
pub struct Tile<const ROWS: usize>(Shared<[[Bf16; 64]; ROWS]>);

impl<const ROWS: usize> Tile<ROWS> {
    pub const BYTES: u32 = size_of::<Self>() as u32;

    #[inline(always)]
    pub fn row(&self, row: u32) -> *mut Bf16 {
        self.0.as_ptr().cast::<Bf16>().wrapping_add(64 * row as usize)
    }

    /// The rows from `row` on, with K along each. A step of 16 along K is 32 bytes.
    #[inline(always)]
    pub fn descriptor(&self, row: u32) -> Descriptor<Bf16> {
        Descriptor::new(self.row(row), 16, 1024, Swizzle::Bytes128)
    }

    /// Writes 64 by 64 of a warpgroup's sums, of which this thread has `sums`, from `first_row` on.
    ///
    /// # Safety
    /// The whole warpgroup calls it, and nothing else uses those rows meanwhile.
    #[inline(always)]
    pub unsafe fn write_sums(&self, first_row: u32, sums: &[f32; 32]) {
        let (warp, lane) = (thread::thread_idx_x() / 32 % 4, warp::lane_id());
        for (step, sums) in sums.as_chunks::<8>().0.iter().enumerate() {
            unroll!();
            let offset = (warp * 16 + lane % 16) * 128 + step as u32 * 32 + lane / 16 * 16;
            let row = self.row(first_row).wrapping_byte_add(Swizzle::Bytes128.apply(offset as usize));
            // SAFETY: the caller's promise; the 16 bytes lie in this warp's rows.
            unsafe { mma::store_matrices(row, pack(sums)) };
        }
    }
}

/// Rounds this thread's part of 16 by 16 sums. They are laid out as an A operand is.
#[inline(always)]
pub fn pack(sums: &[f32; 8]) -> Fragment<Bf16, 4> {
    let pair = |first: usize| Bf16x2::from_f32(sums[first], sums[first + 1]).to_bits();
    Fragment::from_registers([pair(0), pair(2), pair(4), pair(6)])
}

/// `STAGES` buffers that a producer fills and consumers empty, in turn. Each side counts its own steps.
#[repr(C)]
pub struct Ring<const STAGES: usize> {
    full: [Mbarrier; STAGES],
    empty: [Mbarrier; STAGES],
}

impl<const STAGES: usize> Ring<STAGES> {
    /// # Safety
    /// One thread calls it, before a barrier.
    #[inline(always)]
    pub unsafe fn init(&self, consumers: u32) {
        for (full, empty) in self.full.iter().zip(&self.empty) {
            // SAFETY: the caller's promise.
            unsafe {
                full.init(1);
                empty.init(consumers);
            }
        }
    }

    /// Waits for the buffer of `step` to be free. Returns its number, and the barrier for the copies of `bytes`.
    ///
    /// # Safety
    /// The producer calls it once for each step, in order.
    #[inline(always)]
    pub unsafe fn produce(&self, step: u32, bytes: u32) -> (usize, &Mbarrier) {
        let (stage, lap) = (step as usize % STAGES, step / STAGES as u32);
        // SAFETY: the caller's promise.
        unsafe {
            self.empty[stage].wait(lap.wrapping_sub(1));
            self.full[stage].arrive_expecting(bytes);
        }
        (stage, &self.full[stage])
    }

    /// Waits for the buffer of `step` to be full, and returns its number.
    ///
    /// # Safety
    /// The caller has not released that step yet.
    #[inline(always)]
    pub unsafe fn consume(&self, step: u32) -> usize {
        let stage = step as usize % STAGES;
        // SAFETY: the caller's promise.
        unsafe { self.full[stage].wait(step / STAGES as u32) };
        stage
    }

    /// The barrier at which each consumer arrives when it is done with `step`.
    #[inline(always)]
    pub fn released(&self, step: u32) -> &Mbarrier {
        &self.empty[step as usize % STAGES]
    }
}

/// This thread's warpgroup, in a way that tells the compiler that all lanes agree.
#[inline(always)]
pub fn warpgroup() -> u32 {
    // SAFETY: kernels call this first, with whole warps.
    unsafe { warp::read_first_lane(warp::FULL_MASK, thread::thread_idx_x() / 128) }
}
