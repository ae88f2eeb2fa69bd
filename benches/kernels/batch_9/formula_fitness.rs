//! Scores a population for symbolic regression. A block interprets one postfix formula over all rows of the data.

use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 128;
const DEPTH: usize = 16;

#[derive(Clone, Copy)]
#[repr(u32, align(8))]
pub enum Op {
    Constant(f32),
    Feature(u32),
    Add,
    Subtract,
    Multiply,
    /// The analytic quotient, which has no poles.
    Divide,
    Minimum,
    Maximum,
    Tanh,
    Bell,
    Logarithm,
    Root,
}

/// The top of the stack is held apart from the rest.
#[derive(Default)]
struct Stack {
    top: f32,
    below: [f32; DEPTH],
    len: usize,
}

impl Stack {
    fn push(&mut self, value: f32) {
        self.below[self.len] = self.top;
        self.len += 1;
        self.top = value;
    }

    fn unary(&mut self, f: impl Fn(f32) -> f32) {
        self.top = f(self.top);
    }

    fn binary(&mut self, f: impl Fn(f32, f32) -> f32) {
        self.len -= 1;
        self.top = f(self.below[self.len], self.top);
    }
}

fn evaluate(formula: &[Op], feature: impl Fn(usize) -> f32) -> f32 {
    let mut stack = Stack::default();
    for &op in formula {
        match op {
            Op::Constant(value) => stack.push(value),
            Op::Feature(column) => stack.push(feature(column as usize)),
            Op::Add => stack.binary(|a, b| a + b),
            Op::Subtract => stack.binary(|a, b| a - b),
            Op::Multiply => stack.binary(|a, b| a * b),
            Op::Divide => stack.binary(|a, b| a / (1.0 + b * b).sqrt()),
            Op::Minimum => stack.binary(f32::min),
            Op::Maximum => stack.binary(f32::max),
            Op::Tanh => stack.unary(f32::tanh),
            Op::Bell => stack.unary(|a| (-a * a).exp()),
            Op::Logarithm => stack.unary(|a| a.abs().ln_1p()),
            Op::Root => stack.unary(|a| a.abs().sqrt()),
        }
    }
    stack.top
}

fn huber(error: f32) -> f32 {
    if error.abs() < 1.0 { 0.5 * error * error } else { error.abs() - 0.5 }
}

/// `features` is stored by columns.
#[kernel(block_dim(128))]
pub fn formula_fitness(
    ops: &[Op],
    starts: &[u32],
    features: &[f32],
    targets: &[f32],
    fitness: &[DeviceCell<f32>],
    parsimony: f32,
) {
    let (individual, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let formula = &ops[starts[individual] as usize..starts[individual + 1] as usize];
    let rows = targets.len();
    let loss = |row: usize| huber(evaluate(formula, |column| features[column * rows + row]) - targets[row]);
    let total = Block::sum((t..rows).step_by(THREADS).map(loss).sum::<f32>());
    if t == 0 {
        fitness[individual].store(total / rows as f32 + parsimony * formula.len() as f32);
    }
}
