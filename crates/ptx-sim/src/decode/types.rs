//! PTX's scalar types.

use super::softfloat::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Predicate,
    /// Bit types are unsigned. The number is the size in bytes.
    Unsigned(u8),
    Signed(u8),
    Float(Format),
    FloatPair(Format),
    /// Two 16-bit integers.
    IntegerPair {
        signed: bool,
    },
}

impl Type {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "pred" => Self::Predicate,
            "b8" | "u8" => Self::Unsigned(1),
            "b16" | "u16" => Self::Unsigned(2),
            "b32" | "u32" => Self::Unsigned(4),
            "b64" | "u64" => Self::Unsigned(8),
            "b128" => Self::Unsigned(16),
            "s8" => Self::Signed(1),
            "s16" => Self::Signed(2),
            "s32" => Self::Signed(4),
            "s64" => Self::Signed(8),
            "u16x2" => Self::IntegerPair { signed: false },
            "s16x2" => Self::IntegerPair { signed: true },
            "f16" => Self::Float(Format::F16),
            "bf16" => Self::Float(Format::Bf16),
            "tf32" => Self::Float(Format::Tf32),
            "f32" => Self::Float(Format::F32),
            "f64" => Self::Float(Format::F64),
            "e4m3" => Self::Float(Format::E4m3),
            "e5m2" => Self::Float(Format::E5m2),
            "f16x2" => Self::FloatPair(Format::F16),
            "bf16x2" => Self::FloatPair(Format::Bf16),
            "f32x2" => Self::FloatPair(Format::F32),
            "e4m3x2" => Self::FloatPair(Format::E4m3),
            "e5m2x2" => Self::FloatPair(Format::E5m2),
            _ => return None,
        })
    }

    pub(crate) fn size(self) -> u8 {
        match self {
            Self::Predicate => 1,
            Self::Unsigned(size) | Self::Signed(size) => size,
            Self::Float(format) => format.size(),
            Self::FloatPair(format) => 2 * format.size(),
            Self::IntegerPair { .. } => 4,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Float(_) | Self::FloatPair(_))
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Signed(_))
    }
}

/// Evaluates `$body` with `$T` naming the Rust type of an integer [`Type`], and `$W` one twice as wide.
macro_rules! with_integer {
    ($ty:expr, $T:ident, $W:ident => $body:expr) => {
        with_integer!($ty, $T, $W, $body; Unsigned 1 u8 u16, Unsigned 2 u16 u32, Unsigned 4 u32 u64,
            Unsigned 8 u64 u128, Signed 1 i8 i16, Signed 2 i16 i32, Signed 4 i32 i64, Signed 8 i64 i128)
    };
    ($ty:expr, $T:ident, $W:ident, $body:expr; $($kind:ident $size:literal $narrow:ident $wide:ident),*) => {
        match $ty {
            $(Type::$kind($size) => {
                type $T = $narrow;
                #[allow(dead_code)]
                type $W = $wide;
                $body
            })*
            _ => return Err(UNSUPPORTED),
        }
    };
}
pub(super) use with_integer;
