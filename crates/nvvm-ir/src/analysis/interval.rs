//! Intervals of unsigned integers of up to 64 bits, and what arithmetic makes of them.

use crate::llvm::{IntCmp, Opcode};

/// The numbers `low..=high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub(crate) low: u64,
    pub(crate) high: u64,
}

impl Interval {
    pub(crate) fn new(low: u64, high: u64) -> Self {
        Self { low, high }
    }

    /// Every number of this width.
    pub(crate) fn full(bits: u32) -> Self {
        Self::new(0, u64::MAX >> (64 - bits))
    }

    /// Whether this many bits hold every number.
    pub(crate) fn fits(self, bits: u32) -> bool {
        self.high.unbounded_shr(bits) == 0
    }

    pub(crate) fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The common part, if there is one.
    pub(crate) fn meet(self, other: Self) -> Option<Self> {
        Some(Self::new(self.low.max(other.low), self.high.min(other.high))).filter(|it| it.low <= it.high)
    }

    /// What is left of exact results in this many bits.
    pub(crate) fn wrapped(low: i128, high: i128, bits: u32) -> Self {
        let mask = Self::full(bits).high;
        if low >> bits == high >> bits {
            Self::new(low as u64 & mask, high as u64 & mask)
        } else {
            Self::full(bits)
        }
    }

    /// The least and the greatest result of an operation that can wrap, if it did not.
    pub(crate) fn exact(self, opcode: Opcode, other: Self, bits: u32) -> Option<(i128, i128)> {
        let [a, b, c, d] = [self.low, self.high, other.low, other.high].map(i128::from);
        Some(match opcode {
            Opcode::Add => (a + c, b + d),
            Opcode::Sub => (a - d, b - c),
            Opcode::Mul => (a.saturating_mul(c), b.checked_mul(d)?),
            Opcode::Shl if d < bits.into() => (a << c, b << d),
            _ => return None,
        })
    }

    pub(crate) fn binary(self, opcode: Opcode, other: Self, bits: u32) -> Self {
        let ones = |value: u64| u64::MAX.unbounded_shr(value.leading_zeros());
        let are_positive = self.fits(bits - 1) && other.fits(bits - 1);
        match opcode {
            Opcode::UDiv | Opcode::SDiv if opcode == Opcode::UDiv || are_positive => {
                Self::new(self.low / other.high.max(1), self.high / other.low.max(1))
            }
            Opcode::URem | Opcode::SRem if opcode == Opcode::URem || are_positive => {
                Self::new(0, self.high.min(other.high.saturating_sub(1)))
            }
            Opcode::LShr | Opcode::AShr if opcode == Opcode::LShr || are_positive => {
                Self::new(self.low.unbounded_shr(other.high.min(64) as u32), self.high >> other.low.min(63))
            }
            Opcode::And => Self::new(0, self.high.min(other.high)),
            Opcode::Or => Self::new(
                self.low.max(other.low),
                ones(self.high | other.high).min(self.high.saturating_add(other.high)),
            ),
            Opcode::Xor => Self::new(0, ones(self.high | other.high)),
            _ => self
                .exact(opcode, other, bits)
                .map_or(Self::full(bits), |(low, high)| Self::wrapped(low, high, bits)),
        }
    }

    /// The numbers that stand in this relation to some number of `other`.
    pub(crate) fn satisfying(self, predicate: IntCmp, other: Self, bits: u32) -> Option<Self> {
        let (is_positive, greatest_signed) = (self.fits(bits - 1), Self::full(bits).high >> 1);
        match predicate {
            IntCmp::Eq => self.meet(other),
            IntCmp::Ne if other.low == other.high && self.low == other.low => {
                self.satisfying(IntCmp::Ugt, other, bits)
            }
            IntCmp::Ne if other.low == other.high && self.high == other.low => {
                self.satisfying(IntCmp::Ult, other, bits)
            }
            IntCmp::Ult => self.meet(Self::new(0, other.high.checked_sub(1)?)),
            IntCmp::Ule => self.meet(Self::new(0, other.high)),
            IntCmp::Ugt => self.meet(Self::new(other.low.checked_add(1)?, u64::MAX)),
            IntCmp::Uge => self.meet(Self::new(other.low, u64::MAX)),
            IntCmp::Slt | IntCmp::Sle if is_positive => {
                self.satisfying(predicate.unsigned(), Self::new(0, other.high.min(greatest_signed)), bits)
            }
            IntCmp::Sgt | IntCmp::Sge if other.fits(bits - 1) => {
                self.meet(Self::new(0, greatest_signed))?.satisfying(predicate.unsigned(), other, bits)
            }
            _ => Some(self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BITS: u32 = 4;

    fn all() -> impl Iterator<Item = (Interval, u64)> + Clone {
        let intervals = (0..16).flat_map(|low| (low..16).map(move |high| Interval::new(low, high)));
        intervals.flat_map(|it| (it.low..=it.high).map(move |member| (it, member)))
    }

    fn holds(interval: Interval, number: u64) -> bool {
        (interval.low..=interval.high).contains(&number)
    }

    fn signed(number: u64) -> i64 {
        (number as i64) << 60 >> 60
    }

    #[test]
    fn every_result_in_four_bits_lies_in_its_interval() {
        for ((left, x), (right, y)) in all().flat_map(|left| all().map(move |right| (left, right))) {
            let shift = Some(y).filter(|&y| y < BITS.into());
            let results = [
                (Opcode::Add, Some(x + y)),
                (Opcode::Sub, Some(x.wrapping_sub(y))),
                (Opcode::Mul, Some(x * y)),
                (Opcode::UDiv, x.checked_div(y)),
                (Opcode::URem, x.checked_rem(y)),
                (Opcode::SDiv, signed(x).checked_div(signed(y)).map(|it| it as u64)),
                (Opcode::SRem, signed(x).checked_rem(signed(y)).map(|it| it as u64)),
                (Opcode::Shl, shift.map(|y| x << y)),
                (Opcode::LShr, shift.map(|y| x >> y)),
                (Opcode::AShr, shift.map(|y| (signed(x) >> y) as u64)),
                (Opcode::And, Some(x & y)),
                (Opcode::Or, Some(x | y)),
                (Opcode::Xor, Some(x ^ y)),
            ];
            for (opcode, result) in results {
                let interval = left.binary(opcode, right, BITS);
                assert!(
                    result.is_none_or(|it| holds(interval, it & 15)),
                    "{x} of {left:?} {opcode:?} {y} of {right:?}"
                );
            }
            let relations = [
                (IntCmp::Eq, x == y),
                (IntCmp::Ult, x < y),
                (IntCmp::Ugt, x > y),
                (IntCmp::Slt, signed(x) < signed(y)),
                (IntCmp::Sgt, signed(x) > signed(y)),
            ];
            for (predicate, is_true) in relations {
                let predicate = if is_true { predicate } else { predicate.inverse() };
                let interval = left.satisfying(predicate, right, BITS);
                assert!(
                    interval.is_some_and(|it| holds(it, x)),
                    "{x} of {left:?} {predicate:?} {y} of {right:?}"
                );
            }
        }
    }
}
