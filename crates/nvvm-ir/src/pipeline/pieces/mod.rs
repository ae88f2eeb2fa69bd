//! Compiles each kernel as a module of its own, a piece, so that the pieces share the cores and an edit costs only those
//! that it changes. A kernel then gets the same code whatever other kernels its crate has.
//!
//! A piece's text holds all that its PTX depends on, and nothing of where it stands in the crate. So the text is also its
//! key in the cache.

mod cache;
mod link;
mod plan;
mod text;

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use tracing::{Span, info_span};

pub(super) use self::cache::{Cache, Key};
use super::unit::{Input, Job, Output, Unit};
use crate::llvm::{self, Module};
use crate::threads::on_threads;
use crate::{Config, DebugLevel, Problem};

/// One module for the passes after this.
struct Piece {
    /// Its first kernel, to name its files by.
    label: String,
    text: String,
    /// The whole module's name for each symbol that has another here.
    originals: FxHashMap<String, String>,
    /// The names here of the variables that are one with another piece's.
    common: Vec<String>,
}

/// Debug info and LTO IR have one table for the whole module.
pub(super) fn applies(config: &Config) -> bool {
    config.optimize && config.debug == DebugLevel::None && !config.lto_ir
}

/// Leaves `unit` with its PTX, unless its module is best compiled whole and is not in the cache.
pub(super) fn compile(unit: &mut Unit<'_>) {
    let options = unit.options;
    if !unit.may_be_separated || options.keep_ir.is_some() || options.keep_bitcode.is_some() {
        return;
    }
    let cache = Cache::new(unit.config, options);
    let Some(plan) = plan::plan(&unit.module) else {
        let entry = cache.map(|cache| (cache.key(&unit.module.to_string()), cache));
        match entry.as_ref().and_then(|(key, cache)| cache.get(key)) {
            Some(ptx) => unit.set_ptx(ptx),
            None => unit.cache_entry = entry,
        }
        return;
    };
    let pieces = text::pieces(&unit.module, &plan, &unit.first_names);

    let (config, workers, kept_ir, span) = (unit.config, unit.workers, &unit.kept_ir, Span::current());
    let mut largest_first: Vec<_> = pieces.iter().enumerate().collect();
    largest_first.sort_by_key(|(_, piece)| Reverse(piece.text.len()));
    let mut results = on_threads(&largest_first, |&(index, piece)| {
        let kept_ir = kept_ir.with_extension("").with_extension(format!("{}.nvvm.ll", piece.label));
        (index, compile_piece(piece, Job { config, options, workers, kept_ir }, cache.as_ref(), &span))
    });
    results.sort_by_key(|&(index, _)| index);

    let (mut compiled, mut seen) = (Vec::new(), FxHashSet::default());
    for (piece, (_, result)) in pieces.iter().zip(results) {
        let in_whole = |mut problem: Problem| {
            problem.symbol = piece.originals.get(&problem.symbol).cloned().unwrap_or(problem.symbol);
            // A function that several kernels call is in each of their pieces.
            seen.insert((problem.symbol.clone(), problem.message.clone())).then_some(problem)
        };
        match result {
            Ok(output) => {
                unit.warnings.extend(output.warnings.into_iter().filter_map(in_whole));
                compiled.push((piece, output.code));
            }
            Err(problems) => unit.problems.extend(problems.into_iter().filter_map(in_whole)),
        }
    }
    cache.iter().for_each(Cache::trim);
    if unit.problems.is_empty() {
        unit.set_ptx(info_span!("link").in_scope(|| link::link(&compiled, &plan.places)));
    }
}

fn compile_piece(
    piece: &Piece,
    job: Job<'_>,
    cache: Option<&Cache>,
    span: &Span,
) -> Result<Output, Vec<Problem>> {
    let entry = cache.map(|cache| (cache.key(&piece.text), cache));
    if let Some(code) = entry.as_ref().and_then(|(key, cache)| cache.get(key)) {
        return Ok(Output { code, ..Output::default() });
    }
    let output = llvm::in_own_context(|| {
        let _span = info_span!(parent: span, "piece", kernel = piece.label).entered();
        let mut parse = || {
            let module = Module::parse(&piece.text)?;
            llvm::discard_value_names();
            Ok(Input { module, ..Input::default() })
        };
        super::compile_piece(job, &mut parse, &piece.label)
    })?;
    entry.iter().for_each(|(key, cache)| cache.put(key, &output));
    Ok(output)
}
