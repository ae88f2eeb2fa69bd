//! What a reduction or a scan combines elements with.

use super::{Bits, Flips};

/// An associative operation with an identity.
pub trait Operator<T> {
    fn identity(&self) -> T;

    fn combine(&self, left: T, right: T) -> T;

    /// The form in which an element is combined.
    #[inline(always)]
    fn encode(&self, element: T) -> T {
        element
    }

    #[inline(always)]
    fn decode(&self, result: T) -> T {
        result
    }
}

/// An identity and a function.
pub struct Monoid<T, F: Fn(T, T) -> T>(pub T, pub F);

impl<T: Copy, F: Fn(T, T) -> T> Operator<T> for Monoid<T, F> {
    #[inline(always)]
    fn identity(&self) -> T {
        self.0
    }

    #[inline(always)]
    fn combine(&self, left: T, right: T) -> T {
        (self.1)(left, right)
    }
}

/// The maximum or the minimum of any type of one width, as the maximum of its keys.
///
/// A float's NaNs have the keys at both ends. Adding the number of those at one end wraps them all round to the bottom,
/// below the identity.
pub struct Greatest<T> {
    flips: Flips<T>,
    nans: T,
}

impl<T: Bits> Greatest<T> {
    /// From the two flips, and the number of NaNs of each sign.
    #[inline(always)]
    pub fn new([always, if_negative, nans]: [u64; 3]) -> Self {
        Self { flips: Flips::new(always, if_negative), nans: T::low(nans) }
    }
}

impl<T: Bits> Operator<T> for Greatest<T> {
    #[inline(always)]
    fn identity(&self) -> T {
        T::low(self.nans.wide() << 1)
    }

    #[inline(always)]
    fn combine(&self, left: T, right: T) -> T {
        left.max(right)
    }

    #[inline(always)]
    fn encode(&self, element: T) -> T {
        T::low(self.flips.key(element).wide().wrapping_add(self.nans.wide())).max(self.identity())
    }

    #[inline(always)]
    fn decode(&self, result: T) -> T {
        self.flips.number(T::low(result.wide().wrapping_sub(self.nans.wide())))
    }
}
