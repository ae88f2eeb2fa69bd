//! Shuffles: reading another lane's value.

use cuda_std_macros::family;

use super::lane_id;
use crate::lowp::{Bf16, Bf16x2, F16, F16x2};

/// How a shuffle finds the lane to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WarpShuffleMode {
    /// The lane with a given number.
    Idx,
    /// A lane a given distance below.
    Up,
    /// A lane a given distance above.
    Down,
    /// The lane whose number differs in given bits.
    Xor,
}

/// The result of [`warp_shuffle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WarpShuffleResult<T = u32> {
    /// The other lane's value, or this lane's own if `predicate` is false.
    pub value: T,
    /// Whether the lane to read was in range.
    pub predicate: bool,
}

/// A value that can move between lanes, 32 bits at a time.
///
/// Numbers, `bool`, vectors, arrays and pairs have it. A struct gets it by mapping each field.
pub trait WarpShuffleValue: Copy {
    /// Rebuilds the value with each of its 32-bit words passed through `exchange`.
    ///
    /// It must call `exchange` equally often in every lane.
    fn map_words(self, exchange: &impl Fn(u32) -> u32) -> Self;
}

family! {
    (T, TO_WORDS, FROM_WORDS) in [
        (u8, self as u32, words as u8), (i8, self as u32, words as i8),
        (u16, self as u32, words as u16), (i16, self as u32, words as i16),
        (i32, self as u32, words as i32), (bool, self as u32, words != 0),
        (u64, (self as u32, (self / 0x1_0000_0000) as u32), words.0 as u64 + words.1 as u64 * 0x1_0000_0000),
        (i64, self as u64, words as i64), (usize, self as u64, words as usize), (isize, self as u64, words as isize),
        (u128, (self as u64, (self >> 64) as u64), (words.0 as u128 | (words.1 as u128) << 64)),
        (i128, self as u128, words as i128),
    ] =>
    impl WarpShuffleValue for T {
        #[inline(always)]
        #[allow(unused_parens)]
        fn map_words(self, exchange: &impl Fn(u32) -> u32) -> Self {
            let words = WarpShuffleValue::map_words(TO_WORDS, exchange);
            FROM_WORDS
        }
    }
}

impl WarpShuffleValue for u32 {
    #[inline(always)]
    fn map_words(self, exchange: &impl Fn(u32) -> u32) -> Self {
        exchange(self)
    }
}

family! {
    (T, CONDITION) in [
        (f32, all()), (f64, all()), (F16, all()), (Bf16, all()), (F16x2, all()), (Bf16x2, all()),
        (half::f16, feature = "half"), (half::bf16, feature = "half"),
        (f16, target_os = "cuda"), (f128, target_os = "cuda"),
    ] =>
    #[cfg(CONDITION)]
    impl WarpShuffleValue for T {
        #[inline(always)]
        fn map_words(self, exchange: &impl Fn(u32) -> u32) -> Self {
            Self::from_bits(self.to_bits().map_words(exchange))
        }
    }
}

impl<A: WarpShuffleValue, B: WarpShuffleValue> WarpShuffleValue for (A, B) {
    #[inline(always)]
    fn map_words(self, exchange: &impl Fn(u32) -> u32) -> Self {
        (self.0.map_words(exchange), self.1.map_words(exchange))
    }
}

impl<T: WarpShuffleValue, const N: usize> WarpShuffleValue for [T; N] {
    #[inline(always)]
    fn map_words(self, exchange: &impl Fn(u32) -> u32) -> Self {
        self.map(|element| element.map_words(exchange))
    }
}

family! {
    MODES in [[
        (Idx, warp_shuffle_idx, "__shfl_sync", "idx", lane, 31, true,
            "Reads `value` from lane `lane % width` of this lane's group"),
        (Up, warp_shuffle_up, "__shfl_up_sync", "up", delta, 0, (delta % 32 <= lane_id() & (width - 1)),
            "Reads `value` from the lane `delta` below, if that is in this lane's group"),
        (Down, warp_shuffle_down, "__shfl_down_sync", "down", delta, 31, (delta % 32 + (lane_id() & (width - 1)) < width),
            "Reads `value` from the lane `delta` above, if that is in this lane's group"),
        (Xor, warp_shuffle_xor, "__shfl_xor_sync", "bfly", bits, 31, (lane_id() ^ (bits % 32) <= lane_id() | (width - 1)),
            "Reads `value` from lane `lane_id() ^ bits`, unless that is in a later group"),
    ]] =>
    each! { (MODE, NAME, CUDA, PTX, OPERAND, CLAMP, IN_RANGE, DOC) in MODES =>
        #[doc = concat!(DOC, ": `", CUDA, "`.")]
        ///
        /// The warp is split into groups of `width` lanes. Returns the value read and `true`, or the lane's own
        /// value and `false` if the lane to read is out of range. Only the operand's low five bits count.
        ///
        /// # Safety
        /// [The mask condition](super#the-mask-condition).
        ///
        /// # Panics
        /// Unless `width` is a power of two up to 32.
        #[doc(alias = CUDA)]
        #[inline(always)]
        #[track_caller]
        #[allow(unused_parens, clippy::identity_op)]
        pub unsafe fn NAME<T: WarpShuffleValue>(
            mask: u32,
            value: T,
            OPERAND: u32,
            width: u32,
        ) -> (T, bool) {
            import! {
                fn shuffle(mask: u32, word: u32, operand: u32, control: u32) -> u32
                    = concat!("llvm.nvvm.shfl.sync.", PTX, ".i32");
            }
            assert!(width <= 32 && width.is_power_of_two(), "a shuffle's width must be a power of two up to 32");
            let control = (32 - width) << 8 | CLAMP;
            // SAFETY: the caller's promise.
            (value.map_words(&|word| unsafe { shuffle(mask, word, OPERAND, control) }), IN_RANGE)
        }
    }

    /// The shuffle that `mode` names.
    ///
    /// # Safety
    /// [The mask condition](super#the-mask-condition), with the same `mode` in each lane.
    ///
    /// # Panics
    /// Unless `width` is a power of two up to 32.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn warp_shuffle<T: WarpShuffleValue>(
        mode: WarpShuffleMode,
        mask: u32,
        value: T,
        operand: u32,
        width: u32,
    ) -> WarpShuffleResult<T> {
        let (value, predicate) = match mode {
            each! { (MODE, NAME) in MODES =>
                // SAFETY: the caller's promise.
                WarpShuffleMode::MODE => unsafe { NAME(mask, value, operand, width) },
            }
        };
        WarpShuffleResult { value, predicate }
    }
}

/// The `value` of the lowest lane in `mask`.
///
/// # Safety
/// [The mask condition](super#the-mask-condition), and no lane in `mask` has exited.
#[inline(always)]
pub unsafe fn read_first_lane<T: WarpShuffleValue>(mask: u32, value: T) -> T {
    // SAFETY: the caller's promise.
    unsafe { warp_shuffle_idx(mask, value, mask.trailing_zeros(), 32).0 }
}
