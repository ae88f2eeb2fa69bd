//! Keeps apart a `loop` and a loop that stands first in it.
//!
//! MIR gives the two one head. They would then run as one loop, in which a lane that has left the inner one goes on at
//! once, where it should wait for the others.

use rustc_hir::def_id::LocalDefId;
use rustc_middle::mir::{Body, Statement, StatementKind, TerminatorKind};
use rustc_middle::ty::TyCtxt;
use rustc_span::DesugaringKind;

/// Puts a statement that has no code into the head of each loop of a newly built body.
///
/// A `for` is left out, and so is the standard library: the loop of `filter` is better one with that of its caller. So is
/// code that rustc may evaluate, since the statement counts against its limit.
pub(crate) fn keep_heads<'tcx>(tcx: TyCtxt<'tcx>, id: LocalDefId, body: &mut Body<'tcx>) {
    if tcx.features().staged_api() || tcx.hir_body_const_context(id).is_some() {
        return;
    }
    for block in body.basic_blocks.as_mut_preserves_cfg() {
        let end = block.terminator();
        if matches!(end.kind, TerminatorKind::FalseUnwind { .. })
            && !end.source_info.span.is_desugaring(DesugaringKind::ForLoop)
        {
            block.statements.push(Statement::new(end.source_info, StatementKind::ConstEvalCounter));
        }
    }
}
