//! Turns one PTX instruction into operations. Each sibling file knows one family of opcodes.

// `as T as u64` narrows and extends for every `T` but one.
#![allow(clippy::unnecessary_cast)]

mod control;
mod convert;
mod float;
mod integer;
mod matrix;
mod memory;
mod operand;
mod softfloat;
mod sync;
mod types;

pub(crate) use self::operand::Operand;
pub(crate) use self::softfloat::Format;
pub(crate) use self::types::Type;
use crate::program::{Binary, Inst, Op, Program, Quaternary, Rare, Register, Source, Ternary, Wide};

/// Why an instruction is not valid PTX.
pub(crate) struct Refusal(pub(crate) String);

enum Failure {
    /// It may be valid, but the simulator has no model of it, or of the operand named here.
    Unsupported(Option<String>),
    Invalid(String),
}

const UNSUPPORTED: Failure = Failure::Unsupported(None);

type Decoded<T = ()> = Result<T, Failure>;

/// Appends operations to a program.
pub(crate) struct Emitter<'p> {
    program: &'p mut Program,
    register_count: &'p mut u32,
    /// Registers that any instruction of the function may use for its intermediate values.
    temporaries: &'p mut Vec<Register>,
    temporaries_used: usize,
    origin: (u32, Option<u32>),
}

impl<'p> Emitter<'p> {
    pub(crate) fn new(
        program: &'p mut Program,
        register_count: &'p mut u32,
        temporaries: &'p mut Vec<Register>,
        origin: (u32, Option<u32>),
    ) -> Self {
        Self { program, register_count, temporaries, temporaries_used: 0, origin }
    }

    pub(crate) fn emit(&mut self, op: Op, to: Register, sources: &[Source]) {
        let source = |index: usize| sources.get(index).copied().unwrap_or_default();
        let registers = std::array::from_fn(|index| source(index).register);
        let constants = std::array::from_fn(|index| source(index).plus);
        self.program.code.push(Inst { op, to, weight: 0, registers, constants });
        self.program.origins.push(self.origin);
    }

    fn temporary(&mut self) -> Register {
        if self.temporaries_used == self.temporaries.len() {
            self.temporaries.push(*self.register_count);
            *self.register_count += 1;
        }
        self.temporaries_used += 1;
        self.temporaries[self.temporaries_used - 1]
    }

    /// Computes into a temporary.
    fn compute(&mut self, op: Op, sources: &[Source]) -> Source {
        let to = self.temporary();
        self.emit(op, to, sources);
        Source::register(to)
    }

    fn binary(&mut self, function: Binary, a: Source, b: Source) -> Source {
        self.compute(Op::Binary(function), &[a, b])
    }

    fn unary(&mut self, function: Binary, a: Source) -> Source {
        self.compute(Op::Binary(function), &[a])
    }

    fn ternary(&mut self, function: Ternary, sources: [Source; 3]) -> Source {
        self.compute(Op::Ternary(function), &sources)
    }

    fn quaternary(&mut self, function: Quaternary, sources: [Source; 4]) -> Source {
        self.compute(Op::Quaternary(function), &sources)
    }

    /// Makes `value` the result. If the last operation computed it, that one writes `to` instead.
    fn finish(&mut self, to: Register, value: Source) {
        let is_temporary = self.temporaries[..self.temporaries_used].contains(&value.register);
        match self.program.code.last_mut() {
            Some(last) if is_temporary && value == Source::register(last.to) => last.to = to,
            _ => self.emit(Op::Move, to, &[value]),
        }
    }

    fn wide(&mut self, to: Vec<Register>, from: Vec<Source>) -> u32 {
        self.program.wide.push(Wide { to, from, matrix: None });
        self.program.wide.len() as u32 - 1
    }
}

/// An instruction being decoded. Decoding takes each modifier that it understands; one left over means that
/// the instruction is not modelled.
struct Instruction<'i, 'p> {
    out: Emitter<'p>,
    name: &'i str,
    modifiers: Vec<&'i str>,
    operands: &'i [Operand<'i>],
}

impl<'i> Instruction<'i, '_> {
    fn take_if<T>(&mut self, parse: impl Fn(&'i str) -> Option<T>) -> Option<T> {
        let (at, value) =
            self.modifiers.iter().enumerate().find_map(|(at, name)| Some((at, parse(name)?)))?;
        self.modifiers.remove(at);
        Some(value)
    }

    fn take_any(&mut self, names: &[&str]) -> Option<&'i str> {
        self.take_if(|name| names.contains(&name).then_some(name))
    }

    fn take(&mut self, name: &str) -> bool {
        self.take_any(&[name]).is_some()
    }

    fn take_type(&mut self) -> Decoded<Type> {
        self.take_if(Type::named).ok_or(UNSUPPORTED)
    }

    /// Drops the modifiers that change nothing here.
    fn ignore(&mut self, names: &[&str]) {
        self.modifiers.retain(|name| !names.contains(name));
    }

    fn dispatch(&mut self) -> Decoded {
        let is_float = self.modifiers.iter().find_map(|name| Type::named(name)).is_some_and(Type::is_float);
        match self.name {
            "mov" | "ld" | "ldu" | "st" | "atom" | "red" | "cvta" | "isspacep" | "mapa" | "getctarank"
            | "cp" | "prefetch" | "prefetchu" | "alloca" | "stacksave" | "stackrestore" => self.memory(),
            "call" | "ret" | "exit" | "trap" | "brkpt" | "brx" | "pmevent" | "nanosleep" | "setmaxnreg" => {
                self.control()
            }
            "bar" | "barrier" | "membar" | "fence" | "shfl" | "vote" | "match" | "redux" | "activemask"
            | "elect" | "mbarrier" => self.sync(),
            "mma" | "wgmma" | "ldmatrix" | "stmatrix" => self.matrix(),
            "cvt" => self.convert(),
            "setp" | "set" | "selp" | "slct" => self.compare(),
            _ if is_float => self.float(),
            _ => self.integer(),
        }?;
        if self.modifiers.is_empty() { Ok(()) } else { Err(UNSUPPORTED) }
    }
}

pub(crate) fn instruction(out: Emitter<'_>, opcode: &str, operands: &[Operand<'_>]) -> Result<(), Refusal> {
    let start = out.program.code.len();
    let mut parts = opcode.split('.');
    let name = parts.next().unwrap_or_default();
    let mut instruction = Instruction { out, name, modifiers: parts.collect(), operands };
    let operand = match instruction.dispatch() {
        Ok(()) => return Ok(()),
        Err(Failure::Invalid(why)) => return Err(Refusal(why)),
        Err(Failure::Unsupported(operand)) => operand,
    };
    let mut out = instruction.out;
    out.program.code.truncate(start);
    out.program.origins.truncate(start);
    out.program.unsupported.push(operand.unwrap_or_else(|| opcode.to_owned()));
    out.emit(Op::Rare(Rare::Unsupported(out.program.unsupported.len() as u32 - 1)), 0, &[]);
    Ok(())
}
