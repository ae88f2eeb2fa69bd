//! The safe collectives of a warp. Each names all 32 lanes, and so the caller; PTX then waits for those that remain.

use bytemuck::Pod;
use cuda_std_macros::family;

use super::Group;
use crate::device::Sealed;
use crate::thread;
use crate::warp::{self, FULL_MASK, Summand, WarpShuffleValue};

/// A run of 32 threads of a block, in the order of [`thread::rank_in_block`]. A block's last may be shorter.
///
/// The [module](super) says which threads take part in a collective.
#[derive(Debug)]
pub enum Warp {}

impl Sealed for Warp {}

impl Group for Warp {
    #[inline(always)]
    fn number() -> usize {
        let warps = thread::block_size().div_ceil(32) as usize;
        thread::block_rank() * warps + thread::rank_in_block() as usize / 32
    }

    #[inline(always)]
    fn rank() -> u32 {
        thread::rank_in_block() % 32
    }

    #[inline(always)]
    fn size() -> u32 {
        // The compiler often knows the remainder.
        let (whole, rest) = (thread::block_size() & !31, thread::block_size() % 32);
        if rest == 0 || thread::rank_in_block() < whole { 32 } else { rest }
    }
}

/// Plain data on its way between lanes.
#[derive(Clone, Copy)]
struct Bits<T>(T);

impl<T: Pod> WarpShuffleValue for Bits<T> {
    #[inline(always)]
    fn map_words(mut self, exchange: &impl Fn(u32) -> u32) -> Self {
        let (bytes, rest) = ((&raw mut self.0).cast::<u8>(), size_of::<T>() % 4);
        // SAFETY: each access lies in the value, all of whose bytes are initialised and may be any.
        unsafe {
            for index in 0..size_of::<T>() / 4 {
                let word = bytes.cast::<u32>().add(index);
                word.write_unaligned(exchange(word.read_unaligned()));
            }
            if rest > 0 {
                let (end, mut word) = (bytes.add(size_of::<T>() - rest), 0u32);
                end.copy_to_nonoverlapping((&raw mut word).cast(), rest);
                word = exchange(word);
                end.copy_from_nonoverlapping((&raw const word).cast(), rest);
            }
        }
        self
    }
}

/// The lanes that have not exited. The compiler knows the question by the register's name, and may know its answer.
#[inline(always)]
pub(super) fn present() -> u32 {
    requires!("sm_70");
    let lanes: u32;
    // SAFETY: the mask has this lane.
    unsafe {
        ptx!(
            "{{ .reg .pred %rust_present; setp.eq.u32 %rust_present, 0, 0; vote.sync.ballot.b32 {}, %rust_present, -1; }}",
            out(reg32) lanes, options(nomem),
        );
    }
    lanes
}

family! {
    (NAME, MARK, WHO) in [
        (same_in_warp, "rust_same_in_warp", "lanes of a warp"), (same_in_block, "rust_same_in_block", "threads of a block"),
    ] =>
    #[doc = concat!("Tells the compiler that the ", WHO, " hold the same `value`, so that a branch on it parts none.")]
    #[inline(always)]
    pub(super) fn NAME<T: Pod>(value: T) -> T {
        let mark = |mut word: u32| {
            // SAFETY: it does nothing.
            unsafe { ptx!(concat!("/* ", MARK, " {} */"), inout(reg32) word, options(nomem)) };
            word
        };
        Bits(value).map_words(&mark).0
    }
}

/// The highest of the `present` lanes that equal this one but for `bit`, modulo twice that; or `u32::MAX` for none.
///
/// `class` has a one for each multiple of twice the bit. As assembly, none of this is moved ahead of a loop.
#[inline(always)]
fn partner(present: u32, bit: u32, class: u32) -> u32 {
    let lane: u32;
    // SAFETY: it only computes.
    unsafe {
        ptx!(
            "mov.u32 {lane}, %laneid; xor.b32 {lane}, {lane}, {bit}; and.b32 {lane}, {lane}, {low};",
            "shl.b32 {lane}, {class}, {lane}; and.b32 {lane}, {lane}, {present}; bfind.u32 {lane}, {lane};",
            lane = out(reg32) lane, bit = in(reg32) bit, low = in(reg32) 2 * bit - 1,
            class = in(reg32) class, present = in(reg32) present, options(nomem),
        );
    }
    lane
}

family! {
    (NAME, CUDA, PTX, OPERAND, BOUND, DOC) in [
        // A bound that is no constant makes a run of broadcasts a fifth slower.
        (shuffle, "__shfl_sync", "idx", lane, 31, "lane `lane`"),
        (shuffle_up, "__shfl_up_sync", "up", delta, 0, "the lane `delta` below, or its own if the warp ends sooner"),
        (
            shuffle_down, "__shfl_down_sync", "down", delta, Self::size() - 1,
            "the lane `delta` above, or its own if the warp ends sooner"
        ),
        (
            shuffle_xor, "__shfl_xor_sync", "bfly", bits, Self::size() - 1,
            "the lane whose number differs in `bits`, or its own if the warp ends sooner"
        ),
    ] =>
    impl Warp {
        #[doc = concat!("Gives a lane the `value` of ", DOC, ".")]
        ///
        /// Only the operand's low five bits count. A lane that has returned or is not there gives an unspecified number,
        /// whose use the simulator reports.
        #[doc(alias = CUDA)]
        #[inline(always)]
        pub fn NAME<T: Pod>(value: T, OPERAND: u32) -> T {
            import! {
                fn shuffle(mask: u32, word: u32, operand: u32, bound: u32) -> u32
                    = concat!("llvm.nvvm.shfl.sync.", PTX, ".i32");
            }
            requires!("sm_70");
            // SAFETY: the mask has this lane, and any bits are a `T`.
            Bits(value).map_words(&|word| unsafe { shuffle(FULL_MASK, word, OPERAND, BOUND) }).0
        }
    }
}

family! {
    (NAME, CUDA, T, DOC) in [
        (all, "__all_sync", bool, "Whether `predicate` holds in every lane."),
        (any, "__any_sync", bool, "Whether `predicate` holds in some lane."),
        (ballot, "__ballot_sync", u32, "A bit for each lane in which `predicate` holds."),
    ] =>
    impl Warp {
        #[doc = DOC]
        #[doc(alias = CUDA)]
        #[inline(always)]
        pub fn NAME(predicate: bool) -> T {
            requires!("sm_70");
            // SAFETY: the mask has this lane. Lanes that do not all come here hang, or get some other answer.
            unsafe { warp::[<warp_vote_ NAME>](FULL_MASK, predicate) }
        }
    }
}

family! {
    (NAME, PTX, COMBINE, DOC) in [
        (sum, "add", plus_unfused, "The sum of `value` over the warp. Every lane gets the same bits, and integers wrap."),
        (min, "min", lesser, "The least `value` in the warp. A NaN is ignored."),
        (max, "max", greater, "The greatest `value` in the warp. A NaN is ignored."),
    ] =>
    impl Warp {
        #[doc = DOC]
        #[doc(alias = "WarpReduce")]
        #[inline(always)]
        pub fn NAME<T: Summand>(value: T) -> T {
            // Unless this is a constant, debug code for an older architecture keeps the `redux`.
            if const { T::IS_SIGNED_WORD.is_none() || !cfg!(target_feature = "sm_80") } {
                return same_in_warp(Self::reduce(value, T::COMBINE).with_one_nan());
            }
            Bits(value).map_words(&|word| {
                let result: u32;
                // SAFETY: the mask has this lane.
                unsafe {
                    match const { matches!(T::IS_SIGNED_WORD, Some(true)) } {
                        each! { (IS_SIGNED, TYPE) in [(true, ".s32"), (false, ".u32")] =>
                            IS_SIGNED => ptx!(
                                concat!("redux.sync.", PTX, TYPE, " {}, {}, -1; /* rust_same_in_warp */"),
                                out(reg32) result, in(reg32) word, options(nomem),
                            ),
                        }
                    }
                }
                result
            }).0
        }
    }
}

impl Warp {
    /// Waits for the other lanes, and orders memory among them.
    #[doc(alias = "__syncwarp")]
    #[inline(always)]
    pub fn sync() {
        requires!("sm_70");
        // SAFETY: the mask has this lane.
        unsafe { warp::sync_warp(FULL_MASK) }
    }

    /// Combines `value` over the warp, for every lane. `combine` is associative and commutative.
    #[doc(alias = "WarpReduce")]
    #[inline(always)]
    pub fn reduce<T: Pod>(mut value: T, combine: impl Fn(T, T) -> T) -> T {
        let present = present();
        if present == FULL_MASK {
            family! { BIT in [16, 8, 4, 2, 1] =>
                // SAFETY: the mask has this lane, and any bits are a `T`.
                value = combine(value, unsafe { warp::warp_shuffle_xor(FULL_MASK, Bits(value), BIT, 32) }.0.0);
            }
            return value;
        }
        // Before each step, the lanes that are equal modulo `2 * BIT` hold the same value, so any of them stands in for an
        // absent partner.
        family! { (BIT, CLASS) in [(16, 0x1), (8, 0x0001_0001), (4, 0x0101_0101), (2, 0x1111_1111), (1, 0x5555_5555)] =>
            let source = partner(present, BIT, CLASS);
            let other = Self::shuffle(value, source);
            if source != u32::MAX {
                value = combine(value, other);
            }
        }
        value
    }

    /// Combines `value` over the lanes up to and including this one, lower lanes on the left. `combine` is associative.
    #[doc(alias = "WarpScan")]
    #[inline(always)]
    pub fn scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
        // SAFETY: the mask has this lane, and any bits are a `T`.
        unsafe {
            warp::warp_scan_with(present(), Bits(value), |left, right| Bits(combine(left.0, right.0))).0
        }
    }

    /// The sum of `value` over the lanes up to and including this one.
    #[doc(alias = "WarpScan")]
    #[inline(always)]
    pub fn inclusive_sum<T: Summand>(value: T) -> T {
        Self::scan(value, T::plus)
    }

    /// The sum of `value` over the lanes below this one.
    #[doc(alias = "WarpScan")]
    #[inline(always)]
    pub fn exclusive_sum<T: Summand>(value: T) -> T {
        from_lane_before(Self::inclusive_sum(value))
    }
}

/// The `sum` of the nearest lower lane that is present, or zero.
#[inline(always)]
pub(super) fn from_lane_before<T: Summand>(sum: T) -> T {
    // SAFETY: the mask has this lane, and any bits are a number.
    unsafe { warp::from_lane_before(present(), sum) }.unwrap_or(T::ZERO)
}
