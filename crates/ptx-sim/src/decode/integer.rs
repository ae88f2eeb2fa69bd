//! Integer and bit instructions, comparisons and selection.

use std::cmp::Ordering;

use super::types::with_integer;
use super::{Decoded, Instruction, Type, UNSUPPORTED};
use crate::program::{Binary, CARRY, Op, Source, Ternary};

const U32: Type = Type::Unsigned(4);

/// A mask of the low `bits` bits.
pub(super) fn low_bits(bits: u64) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

/// The function that extends a value of this type to 64 bits.
pub(super) fn extend(ty: Type) -> Decoded<Binary> {
    Ok(with_integer!(ty, T, W => |a, _| a as T as u64))
}

/// The two-operand integer functions.
pub(super) fn arithmetic(name: &str, ty: Type) -> Decoded<Binary> {
    Ok(match name {
        "add" => u64::wrapping_add,
        "sub" => u64::wrapping_sub,
        "lo" => u64::wrapping_mul,
        "and" => |a, b| a & b,
        "or" => |a, b| a | b,
        "xor" => |a, b| a ^ b,
        "shl" => |a, b| a.unbounded_shl(b as u32),
        _ => with_integer!(ty, T, W => match name {
            "wide" => |a, b| (a as T as W * b as T as W) as u64,
            "hi" => |a, b| ((a as T as W * b as T as W) >> T::BITS) as u64,
            "min" => |a, b| (a as T).min(b as T) as u64,
            "max" => |a, b| (a as T).max(b as T) as u64,
            "shr" => |a, b| (a as T).unbounded_shr(b as u32) as u64,
            // PTX leaves division by zero unspecified. GPUs give all ones.
            "div" => |a, b| if b as T == 0 { u64::MAX } else { (a as T).wrapping_div(b as T) as u64 },
            "rem" => |a, b| if b as T == 0 { u64::MAX } else { (a as T).wrapping_rem(b as T) as u64 },
            _ => return Err(UNSUPPORTED),
        }),
    })
}

fn saturate_i32(value: i64) -> u64 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as u64
}

/// `bfe`. The last operand is the type's bits, plus 256 if it is signed.
fn extract(value: u64, start: u64, len: u64, ty: u64) -> u64 {
    let (bits, start, len) = (ty & 0xff, start & 0xff, len & 0xff);
    let inside = low_bits(len.min(bits.saturating_sub(start)));
    let negative = ty > 0xff && len > 0 && value >> (start + len - 1).min(bits - 1) & 1 == 1;
    value.unbounded_shr(start as u32) & inside | if negative { !inside } else { 0 }
}

fn insert(field: u64, base: u64, start: u64, len: u64) -> u64 {
    let start = start as u32 & 0xff;
    let mask = low_bits(len & 0xff).unbounded_shl(start);
    base & !mask | field.unbounded_shl(start) & mask
}

fn join(low: u64, high: u64) -> u64 {
    low & 0xffff_ffff | high << 32
}

fn permute(a: u64, b: u64, selectors: u64) -> u64 {
    let bytes = join(a, b).to_le_bytes();
    let pick = |index: usize| {
        let selector = selectors >> (4 * index);
        let byte = bytes[selector as usize & 7];
        if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
    };
    u32::from_le_bytes(std::array::from_fn(pick)).into()
}

fn look_up(a: u64, b: u64, c: u64, table: u64) -> u64 {
    let term = |row: u64| {
        [(a, 4), (b, 2), (c, 1)].iter().fold(!0, |all, &(x, bit)| all & if row & bit == 0 { !x } else { x })
    };
    (0..8).filter(|row| table >> row & 1 == 1).fold(0, |any, row| any | term(row))
}

/// `dp4a` and `dp2a`. `form` holds whether a and b are signed (bits 0 and 1), and a's lane width from bit 8.
fn dot(a: u64, b: u64, sum: u64, form: u64) -> u64 {
    let width = form >> 8;
    let lane = |word, index, width, signed: u64| extract(word, index * width, width, 32 + 256 * (signed & 1));
    let product = |index| lane(a, index, width, form).wrapping_mul(lane(b, index, 8, form >> 1));
    (0..32 / width).map(product).fold(sum, u64::wrapping_add)
}

impl Instruction<'_, '_> {
    pub(super) fn integer(&mut self) -> Decoded {
        let ty = self.take_type()?;
        let result = match (self.name, ty) {
            ("add" | "min" | "max", Type::IntegerPair { signed }) => {
                let function =
                    arithmetic(self.name, if signed { Type::Signed(2) } else { Type::Unsigned(2) })?;
                let [a, b] = self.sources(ty)?;
                self.lanewise(2, &[a, b], |this, lanes| Ok(this.out.binary(function, lanes[0], lanes[1])))?
            }
            ("add" | "sub" | "addc" | "subc", _) => {
                let [a, b] = self.sources(ty)?;
                self.add(ty, a, b)?
            }
            ("mul" | "mad" | "madc" | "mul24" | "mad24", _) => self.multiply(ty)?,
            ("and" | "or" | "xor" | "shl" | "shr" | "min" | "max" | "div" | "rem", _) => {
                let [a, b] = self.sources(ty)?;
                self.out.binary(arithmetic(self.name, ty)?, a, b)
            }
            ("not" | "cnot" | "neg" | "abs" | "popc" | "clz" | "brev" | "bfind", _) => self.unary(ty)?,
            _ => self.bit_field(ty)?,
        };
        let relu = self.take("relu");
        let result = match ty {
            Type::Signed(4) if relu => self.out.unary(|a, _| (a as i32).max(0) as u64, result),
            _ if relu => return Err(UNSUPPORTED),
            _ => result,
        };
        self.finish(result)
    }

    /// Applies `each` to the low lanes and to the high lanes, of `size` bytes, and packs the two results.
    pub(super) fn lanewise(
        &mut self,
        size: u8,
        sources: &[Source],
        mut each: impl FnMut(&mut Self, &[Source]) -> Decoded<Source>,
    ) -> Decoded<Source> {
        let bits = Source::constant(u64::from(size) * 8);
        let low = each(self, sources)?;
        let high: Vec<_> =
            sources.iter().map(|&source| self.out.binary(|a, bits| a >> bits, source, bits)).collect();
        let high = each(self, &high)?;
        Ok(self.out.ternary(pack, [low, high, bits]))
    }

    /// Addition and subtraction, with the carry flag in and out as the opcode says.
    fn add(&mut self, ty: Type, a: Source, b: Source) -> Decoded<Source> {
        let (subtract, carry_in, carry_out) =
            (self.name.starts_with("sub"), self.name.ends_with('c'), self.take("cc"));
        if ty == Type::Signed(4) && self.take("sat") {
            let add: Binary = |a, b| saturate_i32(i64::from(a as i32) + i64::from(b as i32));
            let sub: Binary = |a, b| saturate_i32(i64::from(a as i32) - i64::from(b as i32));
            return Ok(self.out.binary(if subtract { sub } else { add }, a, b));
        }
        if !carry_in && !carry_out {
            return Ok(self
                .out
                .compute(if subtract { Op::Binary(u64::wrapping_sub) } else { Op::Add }, &[a, b]));
        }
        // As on a GPU, subtraction adds the complement, so its flag means "no borrow". libnvvm's 128-bit
        // division counts on that: it reads the flag of `subc.cc` with `addc`.
        let b = if subtract { self.out.unary(|b, _| !b, b) } else { b };
        let carry = if carry_in { Source::register(CARRY) } else { Source::constant(subtract.into()) };
        let flag: Ternary = with_integer!(Type::Unsigned(ty.size()), T, W =>
            |a, b, c| ((a as T as W + b as T as W + c as W) >> T::BITS) as u64);
        let sum = self.out.ternary(|a, b, c| a.wrapping_add(b).wrapping_add(c), [a, b, carry]);
        if carry_out {
            self.out.emit(Op::Ternary(flag), CARRY, &[a, b, carry]);
        }
        Ok(sum)
    }

    fn multiply(&mut self, ty: Type) -> Decoded<Source> {
        let part = self.take_any(&["lo", "hi", "wide"]).ok_or(UNSUPPORTED)?;
        let (mut a, mut b) = (self.source(1, ty)?, self.source(2, ty)?);
        if self.name == "mad" && part == "lo" && self.modifiers.is_empty() {
            let c = self.source(3, ty)?;
            return Ok(self.out.ternary(|a, b, c| a.wrapping_mul(b).wrapping_add(c), [a, b, c]));
        }
        let product = if self.name.ends_with("24") {
            let narrow: Binary =
                if ty.is_signed() { |a, _| ((a as i64) << 40 >> 40) as u64 } else { |a, _| a & 0xff_ffff };
            (a, b) = (self.out.unary(narrow, a), self.out.unary(narrow, b));
            self.out.binary(
                if part == "hi" { |a, b| a.wrapping_mul(b) >> 16 } else { u64::wrapping_mul },
                a,
                b,
            )
        } else {
            self.out.binary(arithmetic(part, ty)?, a, b)
        };
        if self.name.starts_with("mul") {
            return Ok(product);
        }
        let addend = self.source(3, Type::Unsigned(8))?;
        self.add(ty, product, addend)
    }

    fn unary(&mut self, ty: Type) -> Decoded<Source> {
        let [a] = self.sources(ty)?;
        let function: Binary = match self.name {
            "not" => |a, _| !a,
            "neg" => |a, _| a.wrapping_neg(),
            name => with_integer!(ty, T, W => match name {
                "cnot" => |a, _| (a as T == 0).into(),
                "abs" => |a, _| (a as T).abs_diff(0) as u64,
                "popc" => |a, _| (a as T).count_ones().into(),
                "clz" => |a, _| (a as T).leading_zeros().into(),
                "brev" => |a, _| (a as T).reverse_bits() as u64,
                _ => |a, as_shift| {
                    let zeros = (if i128::from(a as T) < 0 { !(a as T) } else { a as T }).leading_zeros();
                    if zeros == T::BITS { u64::MAX } else if as_shift == 1 { zeros.into() } else { (T::BITS - 1 - zeros).into() }
                },
            }),
        };
        let as_shift = self.name == "bfind" && self.take("shiftamt");
        Ok(self.out.binary(function, a, Source::constant(as_shift.into())))
    }

    fn bit_field(&mut self, ty: Type) -> Decoded<Source> {
        let described = Source::constant(u64::from(ty.size()) * 8 + 256 * u64::from(ty.is_signed()));
        Ok(match self.name {
            "bfe" => {
                let [a, start, len] = self.sources(ty)?;
                self.out.quaternary(extract, [a, start, len, described])
            }
            "bfi" => self.sources(ty).map(|sources| self.out.quaternary(insert, sources))?,
            "lop3" => self.sources(ty).map(|sources| self.out.quaternary(look_up, sources))?,
            "prmt" => self.sources(ty).map(|sources| self.out.ternary(permute, sources))?,
            "sad" => {
                let function: Ternary =
                    with_integer!(ty, T, W => |a, b, c| c.wrapping_add((a as T).abs_diff(b as T) as u64));
                self.sources(ty).map(|sources| self.out.ternary(function, sources))?
            }
            "shf" => {
                let function: Ternary = match (self.take_any(&["l", "r"]), self.take_any(&["wrap", "clamp"]))
                {
                    (Some("l"), Some("wrap")) => |a, b, n| join(a, b) << (n & 31) >> 32,
                    (Some("l"), Some(_)) => |a, b, n| join(a, b) << (n as u32).min(32) >> 32,
                    (Some(_), Some("wrap")) => |a, b, n| join(a, b) >> (n & 31),
                    (Some(_), Some(_)) => |a, b, n| join(a, b) >> (n as u32).min(32),
                    _ => return Err(UNSUPPORTED),
                };
                self.sources(ty).map(|sources| self.out.ternary(function, sources))?
            }
            "szext" | "bmsk" => {
                let count: Binary = match self.take_any(&["wrap", "clamp"]) {
                    Some("wrap") => |n, _| n & 31,
                    _ => |n, _| (n as u32).min(32).into(),
                };
                let [a, len] = self.sources(ty)?;
                let len = self.out.unary(count, len);
                if self.name == "szext" {
                    self.out.quaternary(extract, [a, Source::default(), len, described])
                } else {
                    let start = self.out.unary(count, a);
                    self.out.binary(|start, len| low_bits(len) << start, start, len)
                }
            }
            "dp4a" | "dp2a" => {
                let (other, [a, mut b, sum]) = (self.take_type()?, self.sources(ty)?);
                if self.take_any(&["lo", "hi"]) == Some("hi") {
                    b = self.out.unary(|b, _| b >> 16, b);
                }
                let width = if self.name == "dp4a" { 8 } else { 16 };
                let form = u64::from(ty.is_signed()) + 2 * u64::from(other.is_signed()) + (width << 8);
                self.out.quaternary(dot, [a, b, sum, Source::constant(form)])
            }
            _ => return Err(UNSUPPORTED),
        })
    }

    /// `setp`, `set`, `selp` and `slct`.
    pub(super) fn compare(&mut self) -> Decoded {
        let first = self.take_type()?;
        if let "selp" | "slct" = self.name {
            let (a, b) = (self.source(1, first)?, self.source(2, first)?);
            let condition = if self.name == "selp" {
                self.source(3, Type::Predicate)?
            } else {
                let (ty, flush) = (self.take_type()?, self.take("ftz"));
                let c = self.source(3, ty)?;
                self.relation("ge", ty, flush, c, Source::default())?
            };
            let chosen = self.out.ternary(select, [a, b, condition]);
            return self.finish(chosen);
        }

        let ty = if self.name == "set" { self.take_type()? } else { first };
        let name = self.take_if(|name| outcomes(name).map(|_| name)).ok_or(UNSUPPORTED)?;
        let (flush, a, b) = (self.take("ftz"), self.source(1, ty)?, self.source(2, ty)?);
        let [to, other] = self.destination_pair()?;
        let (mut p, mut q) = if let Type::FloatPair(format) = ty {
            let lane = Type::Float(format);
            let [high_a, high_b] = [a, b].map(|x| self.out.unary(|x, _| x >> 16, x));
            (self.relation(name, lane, flush, a, b)?, Some(self.relation(name, lane, flush, high_a, high_b)?))
        } else {
            let p = self.relation(name, ty, flush, a, b)?;
            (p, (other != crate::program::SINK).then(|| self.out.unary(|p, _| !p, p)))
        };
        if let Some(logic) = self.take_any(&["and", "or", "xor"]) {
            let (logic, c) = (arithmetic(logic, U32)?, self.source(3, Type::Predicate)?);
            (p, q) = (self.out.binary(logic, p, c), q.map(|q| self.out.binary(logic, q, c)));
        }
        if self.name == "set" {
            let truth = match first {
                Type::Float(format) | Type::FloatPair(format) => format.one(),
                _ => u64::MAX,
            };
            let mut widen = |p| self.out.ternary(select, [Source::constant(truth), Source::default(), p]);
            let (low, high) = (widen(p), q.take().map(widen));
            p = high.map_or(low, |high| self.out.ternary(pack, [low, high, Source::constant(16)]));
        }
        if let Some(q) = q {
            self.out.emit(Op::Move, other, &[q]);
        }
        self.out.finish(to, p);
        Ok(())
    }

    fn relation(&mut self, name: &str, ty: Type, flush: bool, a: Source, b: Source) -> Decoded<Source> {
        let outcomes = Source::constant(outcomes(name).ok_or(UNSUPPORTED)?);
        let Type::Float(format) = ty else {
            let function: Ternary =
                with_integer!(ty, T, W => |a, b, set| holds(Some((a as T).cmp(&(b as T))), set));
            return Ok(self.out.ternary(function, [a, b, outcomes]));
        };
        let [a, b] = [a, b].map(|x| if flush { self.flush(format, x) } else { x });
        let function: Ternary = super::softfloat::with_format!(format, F =>
            |a, b, set| holds(F.widen(a).partial_cmp(&F.widen(b)), set));
        Ok(self.out.ternary(function, [a, b, outcomes]))
    }
}

pub(super) fn pack(low: u64, high: u64, bits: u64) -> u64 {
    low & low_bits(bits) | high << bits
}

fn select(a: u64, b: u64, condition: u64) -> u64 {
    if condition & 1 == 1 { a } else { b }
}

/// The outcomes for which a comparison is true: a bit each for less, equal, greater and unordered.
fn outcomes(name: &str) -> Option<u64> {
    let ordered = |name| match name {
        "lt" | "lo" => Some(0b001),
        "eq" => Some(0b010),
        "le" | "ls" => Some(0b011),
        "gt" | "hi" => Some(0b100),
        "ne" => Some(0b101),
        "ge" | "hs" => Some(0b110),
        "num" => Some(0b111),
        "nan" => Some(0b1000),
        _ => None,
    };
    ordered(name).or_else(|| Some(ordered(name.strip_suffix('u')?)? | 0b1000))
}

#[inline]
fn holds(ordering: Option<Ordering>, outcomes: u64) -> u64 {
    outcomes >> ordering.map_or(3, |ordering| ordering as i32 + 1) & 1
}
