//! Float arithmetic. An approximate instruction gives the nearest value, which is within its stated error.

use super::softfloat::{Arithmetic, Format, mode_named, with_format};
use super::{Decoded, Instruction, Type, UNSUPPORTED};
use crate::program::{Binary, Op, Quaternary, Source};

#[inline]
fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[inline]
fn from_single(value: f32) -> u64 {
    if value.is_nan() { Format::F32.nan() } else { value.to_bits().into() }
}

#[inline]
fn double(bits: u64) -> f64 {
    f64::from_bits(bits)
}

/// The host's own instruction for rounding to nearest, if it has one.
fn native(operation: Arithmetic, format: Format) -> Option<Op> {
    Some(match (format, operation) {
        (Format::F32, Arithmetic::Add) => Op::Binary(|a, b| from_single(single(a) + single(b))),
        (Format::F32, Arithmetic::Subtract) => Op::Binary(|a, b| from_single(single(a) - single(b))),
        (Format::F32, Arithmetic::Multiply) => Op::Binary(|a, b| from_single(single(a) * single(b))),
        (Format::F32, Arithmetic::Divide) => Op::Binary(|a, b| from_single(single(a) / single(b))),
        (Format::F32, Arithmetic::Fused) => {
            Op::Ternary(|a, b, c| from_single(single(a).mul_add(single(b), single(c))))
        }
        (Format::F64, Arithmetic::Add) => Op::Binary(|a, b| (double(a) + double(b)).to_bits()),
        (Format::F64, Arithmetic::Subtract) => Op::Binary(|a, b| (double(a) - double(b)).to_bits()),
        (Format::F64, Arithmetic::Multiply) => Op::Binary(|a, b| (double(a) * double(b)).to_bits()),
        (Format::F64, Arithmetic::Divide) => Op::Binary(|a, b| (double(a) / double(b)).to_bits()),
        (Format::F64, Arithmetic::Fused) => {
            Op::Ternary(|a, b, c| double(a).mul_add(double(b), double(c)).to_bits())
        }
        _ => return None,
    })
}

fn soft(operation: Arithmetic, format: Format) -> Quaternary {
    with_format!(format, F => match operation {
        Arithmetic::Add => |a, b, c, mode| F.compute(Arithmetic::Add, [a, b, c], mode),
        Arithmetic::Subtract => |a, b, c, mode| F.compute(Arithmetic::Subtract, [a, b, c], mode),
        Arithmetic::Multiply => |a, b, c, mode| F.compute(Arithmetic::Multiply, [a, b, c], mode),
        Arithmetic::Divide => |a, b, c, mode| F.compute(Arithmetic::Divide, [a, b, c], mode),
        Arithmetic::Fused => |a, b, c, mode| F.compute(Arithmetic::Fused, [a, b, c], mode),
    })
}

/// `min` and `max`, for which -0 is below +0. Bit 0 of `form` asks for the greater, and bit 1 lets a NaN win.
#[inline]
fn extreme(format: Format, a: u64, b: u64, form: u64) -> u64 {
    let (x, y) = (format.widen(a), format.widen(b));
    match (x.is_nan(), y.is_nan()) {
        (false, false) if x.total_cmp(&y).is_gt() == (form & 1 == 1) => a,
        (false, false) => b,
        (false, true) if form & 2 == 0 => a,
        (true, false) if form & 2 == 0 => b,
        _ => format.nan(),
    }
}

/// The modifiers that apply to each lane alike.
#[derive(Clone, Copy)]
struct Form {
    mode: u64,
    flush: bool,
    approximate: bool,
    nan_wins: bool,
}

impl Instruction<'_, '_> {
    pub(super) fn flush(&mut self, format: Format, value: Source) -> Source {
        self.out.unary(with_format!(format, F => |a, _| F.flush(a)), value)
    }

    /// `.sat`: clamps to 0..=1, and makes a NaN 0.
    pub(super) fn saturate(&mut self, format: Format, value: Source) -> Source {
        let function: Binary = with_format!(format, F => |a, _| if F.widen(a) > 0.0 { F.narrow(F.widen(a).min(1.0), 0) } else { 0 });
        self.out.unary(function, value)
    }

    /// `.relu`: makes a negative number 0.
    pub(super) fn rectify(&mut self, format: Format, value: Source) -> Source {
        self.out.unary(with_format!(format, F => |a, _| if F.widen(a) <= 0.0 { 0 } else { a }), value)
    }

    pub(super) fn float(&mut self) -> Decoded {
        let ty = self.take_type()?;
        let (Type::Float(format) | Type::FloatPair(format)) = ty else { return Err(UNSUPPORTED) };
        if self.name == "testp" {
            return self.test(format);
        }
        let count = match self.name {
            "fma" | "mad" => 3,
            "min" | "max" => self.operands.len().clamp(3, 4) - 1,
            "add" | "sub" | "mul" | "div" | "copysign" => 2,
            "abs" | "neg" | "sqrt" | "rsqrt" | "rcp" | "sin" | "cos" | "ex2" | "lg2" | "tanh" => 1,
            _ => return Err(UNSUPPORTED),
        };
        self.ignore(&["full"]);
        let form = Form {
            mode: self.take_if(mode_named).unwrap_or(0),
            flush: self.take("ftz"),
            approximate: self.take("approx"),
            nan_wins: self.take("NaN"),
        };
        let (saturate, rectify) = (self.take("sat"), self.take("relu"));
        // From sm_100 on, all sources of an `f32` sum but the last may have a narrower type, which is named second.
        let narrow = self.take_type().ok();
        let source = |index| match narrow.filter(|_| index < count) {
            None => self.source(index, ty),
            Some(narrow @ Type::Float(from)) if format == Format::F32 => {
                let value = self.source(index, narrow)?;
                Ok(self.out.unary(with_format!(from, F => |a, _| Format::F32.narrow(F.widen(a), 0)), value))
            }
            Some(_) => Err(UNSUPPORTED),
        };
        let sources = (1..=count).map(source).collect::<Decoded<Vec<_>>>()?;
        let lane = |this: &mut Self, sources: &[Source]| {
            let mut operands = [Source::default(); 3];
            for (operand, &source) in operands.iter_mut().zip(sources) {
                *operand = if form.flush { this.flush(format, source) } else { source };
            }
            let mut result = this.lane(format, form, operands)?;
            if form.flush {
                result = this.flush(format, result);
            }
            if saturate {
                result = this.saturate(format, result);
            }
            Ok(if rectify { this.rectify(format, result) } else { result })
        };
        let result = match ty {
            Type::FloatPair(_) => self.lanewise(format.size(), &sources, lane)?,
            _ => lane(self, &sources)?,
        };
        self.finish(result)
    }

    fn arithmetic(
        &mut self,
        operation: Arithmetic,
        format: Format,
        mode: u64,
        [a, b, c]: [Source; 3],
    ) -> Source {
        let op = native(operation, format).filter(|_| mode == 0);
        self.out.compute(
            op.unwrap_or(Op::Quaternary(soft(operation, format))),
            &[a, b, c, Source::constant(mode)],
        )
    }

    fn lane(&mut self, format: Format, form: Form, [a, b, c]: [Source; 3]) -> Decoded<Source> {
        let operation = match self.name {
            "add" => Arithmetic::Add,
            "sub" => Arithmetic::Subtract,
            "mul" => Arithmetic::Multiply,
            "div" => Arithmetic::Divide,
            "fma" | "mad" => Arithmetic::Fused,
            "min" | "max" => {
                let function: crate::program::Ternary =
                    with_format!(format, F => |a, b, form| extreme(F, a, b, form));
                let form = Source::constant(u64::from(self.name == "max") + 2 * u64::from(form.nan_wins));
                let two = self.out.ternary(function, [a, b, form]);
                return Ok(if self.operands.len() > 3 {
                    self.out.ternary(function, [two, c, form])
                } else {
                    two
                });
            }
            "copysign" => {
                return Ok(self.out.binary(
                    with_format!(format, F => |a, b| a & F.sign() | b & !F.sign()),
                    a,
                    b,
                ));
            }
            _ => return self.unary_lane(format, form, a),
        };
        Ok(self.arithmetic(operation, format, form.mode, [a, b, c]))
    }

    fn unary_lane(&mut self, format: Format, form: Form, mut a: Source) -> Decoded<Source> {
        // These read and write only the high half of an `f64`.
        let coarse = format == Format::F64 && form.approximate && form.flush;
        if coarse {
            a = self.out.unary(|a, _| a >> 32 << 32, a);
        }
        let result = if self.name == "rcp" {
            self.arithmetic(Arithmetic::Divide, format, form.mode, [Source::constant(format.one()), a, a])
        } else {
            // A GPU computes `abs` and `neg` with its adder, so they do not keep a NaN's bits.
            let function: Binary = with_format!(format, F => match self.name {
                "abs" => |a, _| if F.widen(a).is_nan() { F.narrow(F.widen(a), 0) } else { a & !F.sign() },
                "neg" => |a, _| if F.widen(a).is_nan() { F.narrow(F.widen(a), 0) } else { a ^ F.sign() },
                "sqrt" => |a, mode| F.square_root(a, mode),
                "rsqrt" => |a, _| F.narrow(F.widen(a).sqrt().recip(), 0),
                "sin" => |a, _| F.narrow(F.widen(a).sin(), 0),
                "cos" => |a, _| F.narrow(F.widen(a).cos(), 0),
                "ex2" => |a, _| F.narrow(F.widen(a).exp2(), 0),
                "lg2" => |a, _| F.narrow(F.widen(a).log2(), 0),
                "tanh" => |a, _| F.narrow(F.widen(a).tanh(), 0),
                _ => return Err(UNSUPPORTED),
            });
            self.out.binary(function, a, Source::constant(form.mode))
        };
        Ok(if coarse { self.out.unary(|a, _| a >> 32 << 32, result) } else { result })
    }

    fn test(&mut self, format: Format) -> Decoded {
        let class = self.take_any(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"]);
        let function: Binary = with_format!(format, F => match class.ok_or(UNSUPPORTED)? {
            "finite" => |a, _| F.widen(a).is_finite().into(),
            "infinite" => |a, _| F.widen(a).is_infinite().into(),
            "number" => |a, _| (!F.widen(a).is_nan()).into(),
            "notanumber" => |a, _| F.widen(a).is_nan().into(),
            "normal" => |a, _| (F.widen(a).is_finite() && !F.is_subnormal(a)).into(),
            _ => |a, _| F.is_subnormal(a).into(),
        });
        let [a] = self.sources(Type::Float(format))?;
        let result = self.out.unary(function, a);
        self.finish(result)
    }
}

/// The function of an atomic float operation. In global memory, `f32` addition flushes subnormals.
pub(super) fn atomic(name: &str, ty: Type, flush: bool) -> Decoded<crate::program::Ternary> {
    fn add(format: Format, a: u64, b: u64) -> u64 {
        format.compute(Arithmetic::Add, [a, b, 0], 0)
    }
    Ok(match (name, ty) {
        ("add", Type::Float(Format::F32)) if flush => |a, b, _| {
            Format::F32.flush(from_single(single(Format::F32.flush(a)) + single(Format::F32.flush(b))))
        },
        ("add", Type::Float(format)) => with_format!(format, F => |a, b, _| add(F, a, b)),
        ("add", Type::FloatPair(format)) if format.size() == 2 => {
            with_format!(format, F => |a, b, _| super::integer::pack(add(F, a, b), add(F, a >> 16, b >> 16), 16))
        }
        _ => return Err(UNSUPPORTED),
    })
}
