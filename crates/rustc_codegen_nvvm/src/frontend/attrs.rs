//! The `#[nvvm::..]` attributes. rustc accepts anything after a tool's name, so all checking is ours.

use nvvm_ir::{ANNOTATIONS, GRID_CONSTANT, space};
use rustc_abi::ExternAbi;
use rustc_ast::LitKind;
use rustc_hir::Attribute;
use rustc_hir::def::DefKind;
use rustc_hir::def_id::DefId;
use rustc_middle::ty::TyCtxt;
use rustc_span::Symbol;

pub(crate) const TOOL: &str = "nvvm";

fn find<'tcx>(tcx: TyCtxt<'tcx>, id: DefId, name: &str) -> Vec<&'tcx Attribute> {
    if matches!(tcx.def_kind(id), DefKind::Static { nested: true, .. }) {
        return Vec::new();
    }
    tcx.get_attrs_by_path(id, &[Symbol::intern(TOOL), Symbol::intern(name)]).collect()
}

/// Whether a function is marked `#[nvvm::kernel]` or has one of rustc's kernel ABIs.
pub(crate) fn is_kernel(tcx: TyCtxt<'_>, id: DefId) -> bool {
    matches!(tcx.def_kind(id), DefKind::Fn | DefKind::AssocFn)
        && (!find(tcx, id, "kernel").is_empty()
            || matches!(tcx.fn_sig(id).skip_binder().abi(), ExternAbi::PtxKernel | ExternAbi::GpuKernel))
}

/// Whether an item is to be kept and exported even if no kernel uses it.
pub(crate) fn is_used(tcx: TyCtxt<'_>, id: DefId) -> bool {
    !find(tcx, id, "used").is_empty()
}

/// Whether a foreign function is defined by another module, to be linked with this one.
pub(crate) fn is_linked(tcx: TyCtxt<'_>, id: DefId) -> bool {
    !find(tcx, id, "linked").is_empty()
}

/// The address space that a static asks for.
pub(crate) fn address_space(tcx: TyCtxt<'_>, id: DefId) -> Option<u32> {
    let attr = find(tcx, id, "address_space").pop()?;
    let name = attr.meta_item_list().filter(|list| list.len() == 1).and_then(|list| list[0].name());
    match name.as_ref().map(Symbol::as_str) {
        Some("global") => Some(space::GLOBAL),
        Some("shared") => Some(space::SHARED),
        Some("constant") => Some(space::CONSTANT),
        _ => {
            tcx.dcx()
                .span_err(tcx.def_span(id), "a static's address space is `global`, `shared` or `constant`");
            None
        }
    }
}

/// A kernel's annotations, in order.
pub(crate) fn annotations(tcx: TyCtxt<'_>, id: DefId) -> Vec<(&'static str, u32)> {
    let items =
        find(tcx, id, "annotate").into_iter().flat_map(|attr| attr.meta_item_list().unwrap_or_default());
    let parse = |item: &rustc_ast::MetaItemInner| {
        let item = item.meta_item()?;
        let name =
            *ANNOTATIONS.iter().chain([&GRID_CONSTANT]).find(|name| item.has_name(Symbol::intern(name)))?;
        let LitKind::Int(value, _) = item.name_value_literal()?.kind else { return None };
        Some((name, u32::try_from(value.get()).ok().filter(|&value| value > 0 || name == GRID_CONSTANT)?))
    };
    let expected =
        format!("expected `NAME = POSITIVE_INTEGER`, with a name from: {}", ANNOTATIONS.join(", "));
    items
        .filter_map(|item| parse(&item).ok_or_else(|| tcx.dcx().span_err(item.span(), expected.clone())).ok())
        .collect()
}
