//! `cvt`.

use super::integer::{extend, pack};
use super::softfloat::{Format, mode_named, with_format};
use super::types::with_integer;
use super::{Decoded, Instruction, Type, UNSUPPORTED};
use crate::program::{Binary, Source, Ternary};

/// The modifiers of a conversion between floats.
#[derive(Clone, Copy)]
struct Form {
    mode: u64,
    to_integral: Option<Binary>,
    flush: bool,
    saturate: bool,
    rectify: bool,
    finite: bool,
}

/// The function on `f64` that an integer rounding modifier names.
fn integral(name: &str) -> Option<Binary> {
    Some(match name {
        "rni" => |a, _| f64::from_bits(a).round_ties_even().to_bits(),
        "rzi" => |a, _| f64::from_bits(a).trunc().to_bits(),
        "rmi" => |a, _| f64::from_bits(a).floor().to_bits(),
        "rpi" => |a, _| f64::from_bits(a).ceil().to_bits(),
        _ => return None,
    })
}

/// An integer that [`extend`] has widened.
fn whole(bits: u64, signed: u64) -> i128 {
    if signed == 1 { (bits as i64).into() } else { bits.into() }
}

impl Instruction<'_, '_> {
    pub(super) fn convert(&mut self) -> Decoded {
        let (to, from) = (self.take_type()?, self.take_type()?);
        let form = Form {
            mode: self.take_if(mode_named).unwrap_or(0),
            to_integral: self.take_if(integral),
            flush: self.take("ftz"),
            saturate: self.take("sat"),
            rectify: self.take("relu"),
            finite: self.take("satfinite"),
        };
        let a = self.source(1, from)?;
        let signed = Source::constant(from.is_signed().into());
        let result = match (to, from) {
            (Type::Float(to), Type::Float(from)) => self.between_floats(to, from, form, a),
            (Type::FloatPair(to), Type::Float(source) | Type::FloatPair(source)) => {
                let (low, high) = if from == Type::Float(source) {
                    (self.source(2, from)?, a)
                } else {
                    (
                        a,
                        self.out.binary(
                            |a, bits| a >> bits,
                            a,
                            Source::constant(u64::from(source.size()) * 8),
                        ),
                    )
                };
                let [low, high] = [low, high].map(|lane| self.between_floats(to, source, form, lane));
                self.out.ternary(pack, [low, high, Source::constant(u64::from(to.size()) * 8)])
            }
            (Type::Float(to), _) => {
                let a = self.out.unary(extend(from)?, a);
                let function: Ternary =
                    with_format!(to, F => |a, signed, mode| F.round_integer(whole(a, signed), mode));
                let result = self.out.ternary(function, [a, signed, Source::constant(form.mode)]);
                if form.saturate { self.saturate(to, result) } else { result }
            }
            (_, Type::Float(from)) => {
                let value = self.widen(from, form, a);
                // A NaN gives 0, or the top bit alone if either type has 64 bits.
                let wide = from == Format::F64 || to.size() == 8;
                let function: Binary = with_integer!(to, T, W => |a, wide| match f64::from_bits(a) {
                    value if value.is_nan() => (wide << (T::BITS - 1)) as T as u64,
                    value => value as T as u64,
                });
                self.out.binary(function, value, Source::constant(wide.into()))
            }
            _ if form.saturate => {
                let a = self.out.unary(extend(from)?, a);
                let function: Binary = with_integer!(to, T, W => |a, signed| whole(a, signed).clamp(T::MIN.into(), T::MAX.into()) as u64);
                self.out.binary(function, a, signed)
            }
            _ if to.size() <= from.size() => self.out.unary(extend(to)?, a),
            _ if to.size() == 8 || to.is_signed() || !from.is_signed() => self.out.unary(extend(from)?, a),
            _ => {
                let a = self.out.unary(extend(from)?, a);
                self.out.unary(extend(to)?, a)
            }
        };
        self.finish(result)
    }

    /// The operand as an `f64`, rounded to an integer if the instruction asks.
    fn widen(&mut self, from: Format, form: Form, mut a: Source) -> Source {
        if form.flush && from == Format::F32 {
            a = self.flush(from, a);
        }
        a = self.out.unary(with_format!(from, F => |a, _| F.widen(a).to_bits()), a);
        form.to_integral.map_or(a, |round| self.out.unary(round, a))
    }

    fn between_floats(&mut self, to: Format, from: Format, form: Form, a: Source) -> Source {
        let mut value = self.widen(from, form, a);
        if form.finite {
            let clamp: Binary =
                |a, most| f64::from_bits(a).clamp(-f64::from_bits(most), f64::from_bits(most)).to_bits();
            value = self.out.binary(clamp, value, Source::constant(to.largest().to_bits()));
        }
        let narrow: Binary = with_format!(to, F => |a, mode| F.narrow(f64::from_bits(a), mode));
        value = self.out.binary(narrow, value, Source::constant(form.mode));
        if form.flush && to == Format::F32 {
            value = self.flush(to, value);
        }
        if form.saturate {
            value = self.saturate(to, value);
        }
        if form.rectify { self.rectify(to, value) } else { value }
    }
}
