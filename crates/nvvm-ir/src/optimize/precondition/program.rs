//! A precondition as a list of steps, which the kernel's own entry and a host can both run.
//!
//! Each atom and each product of atoms is found small before it is a factor, so 64 bits hold every result exactly. The
//! stored form is in the manual, under "Kernel ABI".

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::shape::SIDES;
use crate::analysis::symbolic::{Atom, Input, Polynomial, Precondition, Uniform};
use crate::intrinsics::{self, ADDRESS};
use crate::llvm::{Builder, IntCmp, Module, Opcode, Type, Value};
use crate::optimize::whole_warps;

const REGISTERS: [&str; 6] = ["nctaid.x", "nctaid.y", "nctaid.z", "ntid.x", "ntid.y", "ntid.z"];

/// An operand is the number of an earlier step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Constant(i64),
    Parameter {
        index: usize,
        offset: Option<u64>,
        bits: u32,
    },
    Register(usize),
    Add(usize, usize),
    Multiply(usize, usize),
    Divide(usize, usize),
    PowerOfTwo(usize),
    And(usize, usize),
    /// The launch fails the test unless this is small.
    Small(usize),
    /// It fails if this is negative.
    NotNegative(usize),
}

fn register(name: &str) -> Step {
    Step::Register(REGISTERS.iter().position(|&it| it == name).expect("it is a side"))
}

#[derive(Default)]
pub(super) struct Program {
    steps: IndexSet<Step>,
    atoms: FxHashMap<Atom, usize>,
}

impl Program {
    pub(super) fn new(
        kernel: Value,
        precondition: &Precondition,
        is_linear: bool,
        warps: &whole_warps::Plan,
        alignments: &BTreeMap<usize, u32>,
    ) -> Self {
        let mut program = Self::default();
        for (atom, uniform) in &precondition.atoms {
            let step = program.uniform(uniform);
            program.atoms.insert(*atom, step);
        }
        for clause in &precondition.clauses {
            // The sign bit is left only if all the numbers are negative.
            let numbers: Vec<_> = clause.numbers().iter().map(|it| program.polynomial(it)).collect();
            let all = numbers.into_iter().reduce(|all, next| program.add(Step::And(all, next)));
            all.map(|all| program.add(Step::NotNegative(all)));
        }
        for (&index, &align) in alignments {
            let bits = kernel.param(index).ty().bits();
            program.require_multiple(Step::Parameter { index, offset: None, bits }, align);
        }
        if !warps.is_empty() {
            program.require_multiple(register("ntid.x"), 32);
            for parameter in &warps.multiples {
                let (index, bits) = (parameter.param_index().expect("it is one"), parameter.ty().bits());
                program.require_multiple(Step::Parameter { index, offset: None, bits }, 32);
            }
        }
        if is_linear {
            let sides = SIDES.map(|name| program.uniform(&Uniform::Input(Input::Shape(name.to_owned()))));
            let sum = sides.into_iter().reduce(|sum, next| program.add(Step::Add(sum, next)));
            let (opposite, count) = (program.scaled(sum.unwrap_or(0), -1), program.add(Step::Constant(4)));
            let room = program.add(Step::Add(opposite, count));
            program.add(Step::NotNegative(room));
        }
        program
    }

    fn add(&mut self, step: Step) -> usize {
        self.steps.insert_full(step).0
    }

    fn require_multiple(&mut self, step: Step, power_of_two: u32) {
        let [number, mask] = [step, Step::Constant(i64::from(power_of_two) - 1)].map(|step| self.add(step));
        let excess = self.add(Step::And(number, mask));
        let opposite = self.scaled(excess, -1);
        self.add(Step::NotNegative(opposite));
    }

    fn uniform(&mut self, uniform: &Uniform) -> usize {
        let unbounded = match *uniform {
            Uniform::Input(Input::Shape(ref name)) => return self.add(register(name)),
            Uniform::Ratio(ref dividend, ref divisor) => {
                let [dividend, divisor] = [dividend, divisor].map(|number| {
                    let step = self.polynomial(number);
                    self.add(Step::Small(step))
                });
                return self.add(Step::Divide(dividend, divisor));
            }
            Uniform::Input(Input::Parameter { index, offset, bits }) => {
                Step::Parameter { index, offset, bits }
            }
            Uniform::Power(ref count) => Step::PowerOfTwo(self.polynomial(count)),
        };
        let step = self.add(unbounded);
        self.add(Step::Small(step))
    }

    fn scaled(&mut self, step: usize, factor: i64) -> usize {
        if factor == 1 {
            return step;
        }
        let factor = self.add(Step::Constant(factor));
        self.add(Step::Multiply(step, factor))
    }

    fn polynomial(&mut self, number: &Polynomial) -> usize {
        let mut sum = None;
        for (monomial, factor) in number.terms().collect::<Vec<_>>().into_iter().rev() {
            let atoms: Vec<_> = monomial.atoms().map(|atom| self.atoms[&atom]).collect();
            let product = atoms.into_iter().rev().reduce(|so_far, next| {
                let product = self.add(Step::Multiply(so_far, next));
                self.add(Step::Small(product))
            });
            let factor = i64::try_from(factor).expect("a clause can be tested");
            let term = match product {
                Some(product) => self.scaled(product, factor),
                None => self.add(Step::Constant(factor)),
            };
            sum = Some(sum.map_or(term, |sum| self.add(Step::Add(sum, term))));
        }
        sum.unwrap_or_else(|| self.add(Step::Constant(0)))
    }

    /// About how many instructions it takes a thread.
    pub(super) fn cost(&self) -> usize {
        self.steps.iter().map(|step| if matches!(step, Step::Divide(..)) { 8 } else { 1 }).sum()
    }

    /// The stored form.
    pub(super) fn stored(&self) -> String {
        let triple = |step: &Step| match *step {
            Step::Constant(number) => [0, number as u64, 0],
            Step::Parameter { index, offset, bits } => {
                [1, index as u64, offset.unwrap_or(0) << 8 | u64::from(bits / 8)]
            }
            Step::Register(number) => [2, number as u64, 0],
            Step::Add(a, b) => [3, a as u64, b as u64],
            Step::Multiply(a, b) => [4, a as u64, b as u64],
            Step::Divide(a, b) => [5, a as u64, b as u64],
            Step::PowerOfTwo(a) => [6, a as u64, 0],
            Step::And(a, b) => [7, a as u64, b as u64],
            Step::Small(a) => [8, a as u64, 0],
            Step::NotNegative(a) => [9, a as u64, 0],
        };
        self.steps.iter().flat_map(triple).map(|word: u64| format!(" {}", word.cast_signed())).collect()
    }

    /// Whether the launch passes.
    pub(super) fn emit(&self, module: &Module, b: &Builder) -> Value {
        let (kernel, zero) = (b.block().function(), Value::u64(0));
        let (wide, low) = (|it| b.resize(it, Type::int(64), false), |it| b.resize(it, Type::int(32), false));
        let (mut values, mut sizes, mut signs) = (Vec::<Value>::new(), zero, zero);
        for step in &self.steps {
            values.push(match *step {
                Step::Constant(number) => Value::u64(number as u64),
                Step::Parameter { index, offset: None, .. } if kernel.param(index).ty().is_ptr() => {
                    let address = b.call_named(ADDRESS, Type::int(64), &[kernel.param(index)]);
                    intrinsics::mark_pure(address.callee());
                    address
                }
                Step::Parameter { index, offset: None, .. } => wide(kernel.param(index)),
                Step::Parameter { index, offset: Some(offset), bits } => {
                    wide(b.load(Type::int(bits), b.offset(kernel.param(index), Value::u64(offset)), bits / 8))
                }
                Step::Register(number) => {
                    wide(intrinsics::call(module, b, &format!("read.ptx.sreg.{}", REGISTERS[number]), &[]))
                }
                Step::Add(x, y) => b.add(values[x], values[y]),
                Step::Multiply(x, y) => b.mul(values[x], values[y]),
                Step::Divide(x, y) => {
                    let divisor = b.math("llvm.umax", &[low(values[y]), Value::u32(1)]);
                    wide(b.binary(Opcode::UDiv, low(values[x]), divisor))
                }
                Step::PowerOfTwo(x) => {
                    b.shl(Value::u64(1), b.math("llvm.umin", &[values[x], Value::u64(31)]))
                }
                Step::And(x, y) => b.and(values[x], values[y]),
                Step::Small(x) => {
                    sizes = b.or(sizes, values[x]);
                    wide(low(values[x]))
                }
                Step::NotNegative(x) => {
                    signs = b.or(signs, values[x]);
                    values[x]
                }
            });
        }
        b.and(b.icmp(IntCmp::Sge, signs, zero), b.icmp(IntCmp::Ult, sizes, Value::u64(1 << 31)))
    }
}
