//! Float formats and rounding modes that the host has no instructions for.

use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, IeeeFloat, Semantics, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    E4m3,
    E5m2,
    F16,
    Bf16,
    /// An `f32` whose low 13 bits are zero.
    Tf32,
    F32,
    F64,
}

/// Evaluates `$body` with the constant `$F` equal to a [`Format`], so that closures in it capture nothing.
macro_rules! with_format {
    ($format:expr, $F:ident => $body:expr) => {
        $crate::decode::softfloat::with_format!($format, $F, $body; E4m3 E5m2 F16 Bf16 Tf32 F32 F64)
    };
    ($format:expr, $F:ident, $body:expr; $($name:ident)*) => {
        match $format {
            $($crate::decode::softfloat::Format::$name => {
                const $F: $crate::decode::softfloat::Format = $crate::decode::softfloat::Format::$name;
                $body
            })*
        }
    };
}
pub(super) use with_format;

/// Evaluates `$body` with `$T` naming the software type of a [`Format`], and `$shift` its unused low bits.
macro_rules! with_soft {
    ($format:expr, $T:ident, $shift:ident => $body:expr) => {
        with_soft!($format, $T, $shift, $body; E4m3 Float8E4M3FN 0, E5m2 Float8E5M2 0, F16 Half 0, Bf16 BFloat 0,
            Tf32 Tensor 13, F32 Single 0, F64 Double 0)
    };
    ($format:expr, $T:ident, $shift:ident, $body:expr; $($name:ident $soft:ident $bits:literal),*) => {
        match $format {
            $(Format::$name => {
                type $T = $soft;
                let $shift: u32 = $bits;
                $body
            })*
        }
    };
}

struct TensorSemantics;

impl Semantics for TensorSemantics {
    const BITS: usize = 19;
    const EXP_BITS: usize = 8;
}

type Tensor = IeeeFloat<TensorSemantics>;

/// The rounding modes by number, which is how an operation carries one.
pub(super) const MODES: [(&str, Round); 5] = [
    ("rn", Round::NearestTiesToEven),
    ("rz", Round::TowardZero),
    ("rm", Round::TowardNegative),
    ("rp", Round::TowardPositive),
    ("rna", Round::NearestTiesToAway),
];

pub(super) fn mode_named(name: &str) -> Option<u64> {
    MODES.iter().position(|(known, _)| *known == name).map(|index| index as u64)
}

fn round(mode: u64) -> Round {
    MODES[mode as usize].1
}

#[derive(Clone, Copy)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Fused,
}

impl Format {
    pub(crate) const fn size(self) -> u8 {
        match self {
            Self::E4m3 | Self::E5m2 => 1,
            Self::F16 | Self::Bf16 => 2,
            Self::Tf32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    pub(super) const fn sign(self) -> u64 {
        1 << (self.size() * 8 - 1)
    }

    pub(super) fn one(self) -> u64 {
        self.narrow(1.0, 0)
    }

    /// The NaN that a GPU's operations give. Only those on `f64` keep an operand's payload instead.
    pub(super) const fn nan(self) -> u64 {
        match self {
            Self::F64 => 0xfff8 << 48,
            Self::Tf32 => 0x7fff_e000,
            _ => self.sign() - 1,
        }
    }

    fn soft_bits(self, bits: u64, shift: u32) -> u128 {
        u128::from(bits & (self.sign() | (self.sign() - 1))) >> shift
    }

    /// The same number as an `f64`.
    #[inline]
    pub(crate) fn widen(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::Bf16 => f32::from_bits((bits as u32) << 16).into(),
            _ => with_soft!(self, T, shift => {
                let wide: Double = T::from_bits(self.soft_bits(bits, shift)).convert(&mut false).value;
                f64::from_bits(wide.to_bits() as u64)
            }),
        }
    }

    /// Rounds to this format.
    #[inline]
    pub(crate) fn narrow(self, value: f64, mode: u64) -> u64 {
        match self {
            Self::F64 => value.to_bits(),
            _ if value.is_nan() => self.nan(),
            Self::F32 if mode == 0 => (value as f32).to_bits().into(),
            _ => with_soft!(self, T, shift => {
                let narrow: T = Double::from_bits(value.to_bits().into()).convert_r(round(mode), &mut false).value;
                (narrow.to_bits() << shift) as u64
            }),
        }
    }

    pub(super) fn round_integer(self, value: i128, mode: u64) -> u64 {
        match (self, i32::try_from(value)) {
            (Self::F32 | Self::F64, Ok(small)) => self.narrow(small.into(), mode),
            _ => {
                with_soft!(self, T, shift => (T::from_i128_r(value, round(mode)).value.to_bits() << shift) as u64)
            }
        }
    }

    pub(super) fn largest(self) -> f64 {
        self.widen(with_soft!(self, T, shift => (T::largest().to_bits() << shift) as u64))
    }

    pub(super) fn is_subnormal(self, bits: u64) -> bool {
        match self {
            Self::F32 => f32::from_bits(bits as u32).is_subnormal(),
            _ => with_soft!(self, T, shift => T::from_bits(self.soft_bits(bits, shift)).is_denormal()),
        }
    }

    /// A subnormal becomes a zero of its sign.
    pub(super) fn flush(self, bits: u64) -> u64 {
        if self.is_subnormal(bits) { bits & self.sign() } else { bits }
    }

    pub(super) fn compute(self, operation: Arithmetic, operands: [u64; 3], mode: u64) -> u64 {
        with_soft!(self, T, shift => {
            let ([a, b, c], round) = (operands.map(|bits| T::from_bits(self.soft_bits(bits, shift))), round(mode));
            let result = match operation {
                Arithmetic::Add => a.add_r(b, round),
                Arithmetic::Subtract => a.sub_r(b, round),
                Arithmetic::Multiply => a.mul_r(b, round),
                Arithmetic::Divide => a.div_r(b, round),
                Arithmetic::Fused => a.mul_add_r(b, c, round),
            };
            if result.value.is_nan() { self.nan() } else { (result.value.to_bits() << shift) as u64 }
        })
    }

    pub(super) fn square_root(self, bits: u64, mode: u64) -> u64 {
        let value = self.widen(bits);
        // The root of an `f32` is never so near another `f32` that rounding it twice goes wrong.
        if self != Self::F64 || mode == 0 || !(value > 0.0 && value.is_finite()) {
            return self.narrow(value.sqrt(), mode);
        }
        // Scaled, so that the residual does not underflow.
        let scale = if value < 1.0 { 2f64.powi(200) } else { 1.0 };
        let root = value.sqrt();
        let excess = (root * scale).mul_add(root * scale, -(value * scale * scale));
        match round(mode) {
            Round::TowardPositive if excess < 0.0 => root.next_up(),
            Round::TowardZero | Round::TowardNegative if excess > 0.0 => root.next_down(),
            _ => root,
        }
        .to_bits()
    }
}
