//! A kernel's body gets a grid constant where it lies, in memory that is read-only and that all threads share. MIR
//! takes a parameter for the body's own, so this keeps it from writing there or handing it over.

use nvvm_ir::GRID_CONSTANT;
use rustc_hir::def_id::LocalDefId;
use rustc_middle::mir::visit::{MutVisitor, PlaceContext};
use rustc_middle::mir::{
    Body, Local, Location, Operand, Rvalue, START_BLOCK, SourceInfo, Statement, StatementKind,
};
use rustc_middle::ty::TyCtxt;

use super::attrs;

/// The optimised `body` of any function, made fit for the grid constants that it takes.
pub(crate) fn protect<'tcx>(tcx: TyCtxt<'tcx>, id: LocalDefId, body: &'tcx Body<'tcx>) -> &'tcx Body<'tcx> {
    if !attrs::is_kernel(tcx, id.to_def_id()) {
        return body;
    }
    let annotations = attrs::annotations(tcx, id.to_def_id());
    let constants = annotations.iter().filter(|(name, _)| *name == GRID_CONSTANT);
    let parameters: Vec<_> =
        constants.filter_map(|&(_, index)| body.args_iter().nth(index as usize)).collect();
    if parameters.is_empty() {
        return body;
    }
    let mut body = body.clone();
    for parameter in parameters {
        let mut uses = Uses { tcx, parameter, replacement: parameter, is_written: false };
        uses.visit_blocks(&mut body);
        if uses.is_written {
            uses.replacement = body.local_decls.push(body.local_decls[parameter].clone());
            uses.visit_blocks(&mut body);
            body.var_debug_info.iter_mut().for_each(|variable| uses.visit_var_debug_info(variable));
            let copy = (uses.replacement.into(), Rvalue::Use(Operand::Copy(parameter.into())));
            let copy =
                Statement::new(SourceInfo::outermost(body.span), StatementKind::Assign(Box::new(copy)));
            body.basic_blocks_mut()[START_BLOCK].statements.insert(0, copy);
        }
    }
    tcx.arena.alloc(body)
}

/// Turns each move of a parameter into a copy, renames it, and notes whether it is written.
struct Uses<'tcx> {
    tcx: TyCtxt<'tcx>,
    parameter: Local,
    replacement: Local,
    is_written: bool,
}

impl<'tcx> Uses<'tcx> {
    fn visit_blocks(&mut self, body: &mut Body<'tcx>) {
        for (block, data) in body.basic_blocks_mut().iter_enumerated_mut() {
            self.visit_basic_block_data(block, data);
        }
    }
}

impl<'tcx> MutVisitor<'tcx> for Uses<'tcx> {
    fn tcx(&self) -> TyCtxt<'tcx> {
        self.tcx
    }

    fn visit_operand(&mut self, operand: &mut Operand<'tcx>, location: Location) {
        // A callee may use what is moved to it as its own variable.
        if let Operand::Move(place) = *operand
            && place.local == self.parameter
        {
            *operand = Operand::Copy(place);
        }
        self.super_operand(operand, location);
    }

    fn visit_local(&mut self, local: &mut Local, context: PlaceContext, _: Location) {
        if *local == self.parameter {
            self.is_written |= context.is_mutating_use();
            *local = self.replacement;
        }
    }
}
