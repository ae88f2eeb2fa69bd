//! The loads and stores that a kernel makes in its buffers, and the vectors that they fall into.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::analysis::symbolic::{Atom, Input, Model, Monomial, Needs, Polynomial, Uniform};
use crate::llvm::{Block, Opcode, Value};
use crate::optimize::checks::Check;

/// The widest access of a GPU.
pub(super) const WIDEST: i128 = 16;

pub(super) struct Access {
    pub(super) instruction: Value,
    /// The first of the blocks that only checks part from its own. They are likely to become one.
    pub(super) region: Block,
    pub(super) parameter: usize,
    pub(super) offset: Polynomial,
    pub(super) needs: Needs,
}

impl Access {
    pub(super) fn is_load(&self) -> bool {
        self.instruction.is(Opcode::Load)
    }

    pub(super) fn width(&self) -> u32 {
        if self.is_load() { self.instruction } else { self.instruction.operand(0) }.ty().bits() / 8
    }

    pub(super) fn moving(&self) -> Polynomial {
        self.offset.plus(-self.offset.constant_term())
    }

    /// The widest vector that the moving part of its offset is a multiple of, if some parameters are multiples as given.
    pub(super) fn vector(&self, model: &Model<'_>, multiples: &BTreeMap<usize, u32>) -> i128 {
        let zeros = |(monomial, factor): (Monomial, i128)| {
            let multiple = monomial.atoms().filter_map(|it| multiples.get(&parameter(model, it)?)).max();
            factor.trailing_zeros() + multiple.map_or(0, |it| it.ilog2())
        };
        1 << self.moving().terms().map(zeros).fold(WIDEST.ilog2(), u32::min)
    }
}

fn parameter(model: &Model<'_>, atom: Atom) -> Option<usize> {
    match *model.uniform(atom)? {
        Uniform::Input(Input::Parameter { index, offset: None, bits: 8.. }) => Some(index),
        _ => None,
    }
}

pub(super) fn accesses(model: &mut Model<'_>, blocks: &[Block]) -> Vec<Access> {
    let mut first_of = FxHashMap::default();
    for &block in blocks {
        let before = block
            .predecessors()
            .next()
            .filter(|&it| block.predecessors().count() == 1 && Check::at(it).is_some());
        first_of.insert(block, before.and_then(|it| first_of.get(&it).copied()).unwrap_or(block));
    }
    let access = |instruction: Value| {
        let operand = [Opcode::Load, Opcode::Store].iter().position(|&it| instruction.is(it))?;
        let address = instruction.is_simple().then(|| instruction.operand(operand as u32))?;
        let (parameter, offset, needs) = model.in_buffer(address)?;
        Some(Access { instruction, region: first_of[&instruction.block()], parameter, offset, needs })
    };
    blocks.iter().flat_map(|block| block.instructions()).filter_map(access).collect()
}

/// What the lengths of rows must be multiples of, for the rows to start on vectors.
///
/// A kernel most likely has such rows if it goes along them by whole vectors, and has no code for a rest.
pub(super) fn row_lengths(model: &Model<'_>, accesses: &[Access]) -> BTreeMap<usize, u32> {
    // A mask of the bytes that are used of each vector in each buffer, and the size of its parts.
    let mut buffers = IndexMap::<_, IndexMap<_, _>>::new();
    for access in accesses {
        let (start, width) = (access.offset.constant_term(), i128::from(access.width()).min(WIDEST));
        let vector = (access.moving(), access.region, access.is_load(), start.div_euclid(WIDEST));
        let used = buffers.entry(access.parameter).or_default().entry(vector).or_insert((0, width));
        used.0 |= ((1 << width) - 1) << start.rem_euclid(WIDEST);
    }
    let mut lengths = BTreeMap::new();
    for vectors in buffers.values().filter(|it| it.values().all(|used| used.0 == (1u32 << WIDEST) - 1)) {
        let (mut wanted, mut rows) = (Vec::new(), Vec::new());
        for ((moving, ..), &(_, width)) in vectors {
            let parameters = |it: Monomial| Vec::from_iter(it.atoms().filter_map(|it| parameter(model, it)));
            let has_column = moving.terms().any(|(monomial, _)| parameters(monomial).is_empty());
            for (monomial, factor) in moving.terms().filter(|term| term.1 % WIDEST != 0) {
                let index = parameters(monomial).pop().filter(|_| has_column);
                wanted.push(index.map(|index| (index, WIDEST as u32 >> factor.trailing_zeros())));
                // A parameter that is only added is an offset, and may be any number.
                rows.extend(index.filter(|_| monomial.degree() > 1 || factor.abs() > width));
            }
        }
        let wanted = wanted.into_iter().map(|it| it.filter(|it| rows.contains(&it.0)));
        for (index, multiple) in wanted.collect::<Option<Vec<_>>>().unwrap_or_default() {
            lengths.entry(index).and_modify(|it| *it = multiple.max(*it)).or_insert(multiple);
        }
    }
    lengths
}
