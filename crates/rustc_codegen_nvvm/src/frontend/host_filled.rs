//! Statics that Rust takes for immutable, and that the host may fill all the same.

use std::sync::OnceLock;

use nvvm_ir::space;
use rustc_hir::def::DefKind;
use rustc_hir::def_id::DefId;
use rustc_middle::ty::{self, Ty, TyCtxt};

use super::{attrs, symbols};

/// How deep a cell is looked for. A type that contains itself has no bottom, and its error comes later.
const DEPTH: u32 = 12;

/// Whether a static is exported for the host to write between launches.
pub(crate) fn is_open_to_host(tcx: TyCtxt<'_>, id: DefId) -> bool {
    symbols::is_named(tcx, id)
        && (attrs::is_used(tcx, id) || attrs::address_space(tcx, id) == Some(space::CONSTANT))
}

/// Whether rustc's optimiser would put the initial value of such a static in place of a read. Constants and other
/// statics may lead to it, so this holds for all code of a crate that can see one.
pub(crate) fn could_be_folded(tcx: TyCtxt<'_>) -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    if let Some(&answer) = ANSWER.get() {
        return answer;
    }
    // A query in here may come back to this function, so it runs outside the lock.
    let local = tcx.hir_crate_items(()).definitions().map(|id| id.to_def_id());
    let answer = local.chain(symbols::upstream_exports(tcx)).any(|id| {
        matches!(tcx.def_kind(id), DefKind::Static { mutability: ty::Mutability::Not, nested: false, .. })
            && !tcx.is_foreign_item(id)
            && is_open_to_host(tcx, id)
            && !shows_a_cell(tcx, tcx.type_of(id).instantiate_identity(), DEPTH)
    });
    *ANSWER.get_or_init(|| answer)
}

/// Unlike rustc's own test, this evaluates no array's length, which may call the function that is being asked about.
fn shows_a_cell<'tcx>(tcx: TyCtxt<'tcx>, ty: Ty<'tcx>, depth: u32) -> bool {
    let inside = |ty| depth > 0 && shows_a_cell(tcx, ty, depth - 1);
    match *ty.kind() {
        ty::Array(element, _) => inside(element),
        ty::Tuple(fields) => fields.iter().any(inside),
        ty::Adt(adt, args) => {
            adt.is_unsafe_cell() || adt.all_fields().any(|field| inside(field.ty(tcx, args)))
        }
        _ => false,
    }
}
