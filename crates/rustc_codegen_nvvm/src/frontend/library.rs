//! What the backend and its runtime know of `core` and `alloc` by name, and the check that it is all still there.
//!
//! Most of it is private, so any Rust release may rename it, and a name that matches nothing would go unnoticed. The
//! check runs once, when the sysroot is built.

use rustc_hir::def::DefKind;
use rustc_hir::def_id::{DefId, DefIndex};
use rustc_middle::middle::codegen_fn_attrs::CodegenFnAttrFlags;
use rustc_middle::ty::{self, Instance, List, TyCtxt, TypingEnv};
use rustc_span::{Symbol, sym};

use super::symbols::Symbols;

/// The runtime's `__nvvm_default_NAME` defines the foreign function `NAME` if no other crate does.
pub(crate) const DEFAULT: &str = "__nvvm_default_";
/// Its `__nvvm_brief_MODULE_NAME` replaces core's `MODULE::NAME`, unless panics format their messages.
pub(crate) const BRIEF: &str = "__nvvm_brief_";

/// Code that turns values into text and back is large and never hot, so it is optimised for size.
pub(crate) const TEXT_MODULES: &[&str] =
    &["core$fmt$", "core$num$flt2dec$", "core$num$dec2flt$", "core$num$bignum$"];

/// What follows [`BRIEF`] in the name of a function's replacement.
pub(crate) fn brief_name(tcx: TyCtxt<'_>, id: DefId) -> Option<String> {
    Some(format!("{}_{}", tcx.opt_item_name(tcx.parent(id))?, tcx.item_name(id)))
}

/// Reports each name that no longer means what we take it to.
pub(crate) fn check(tcx: TyCtxt<'_>) {
    let (core, alloc) = (definitions(tcx, sym::core), definitions(tcx, sym::alloc));
    let functions = |all: &[DefId]| -> Vec<DefId> {
        all.iter().copied().filter(|&id| tcx.def_kind(id) == DefKind::Fn).collect()
    };
    let (in_core, in_alloc, symbols) = (functions(&core), functions(&alloc), Symbols::collect(tcx));

    for (name, ours) in symbols.with_prefix(BRIEF) {
        let is_replaced = |&&id: &&DefId| {
            brief_name(tcx, id).as_deref() == Some(name)
                && !tcx.generics_of(id).requires_monomorphization(tcx)
        };
        match in_core.iter().filter(is_replaced).collect::<Vec<_>>()[..] {
            [&theirs] => check_signature(tcx, ours, theirs),
            ref all => report(tcx, ours, format!("{} functions of `core` are `{name}`", all.len())),
        }
    }
    for (name, ours) in symbols.with_prefix(DEFAULT) {
        let is_defined = |&&id: &&DefId| tcx.item_name(id).as_str() == name && is_left_to_runtime(tcx, id);
        match in_core.iter().chain(&in_alloc).find(is_defined) {
            Some(&theirs) => check_signature(tcx, ours, theirs),
            None => report(tcx, ours, format!("neither `core` nor `alloc` leaves `{name}` to the runtime")),
        }
    }

    let modules = core.iter().filter(|&&id| tcx.def_kind(id) == DefKind::Mod);
    let modules: Vec<_> =
        modules.map(|&id| format!("core{}::", tcx.def_path(id).to_string_no_crate_verbose())).collect();
    for path in TEXT_MODULES.iter().map(|module| module.replace('$', "::")).filter(|it| !modules.contains(it))
    {
        tcx.dcx().err(format!(
            "there is no module `{}`, which is to be optimised for size",
            path.trim_end_matches(':')
        ));
    }
    if arguments_start_with_template(tcx) != Some(true) {
        tcx.dcx().err("`fmt::Arguments` does not start with its `template`, where brief panics read it");
    }
}

fn report(tcx: TyCtxt<'_>, ours: DefId, why: String) {
    tcx.dcx().span_err(
        tcx.def_span(ours),
        format!("`{}` does not fit this Rust release: {why}", tcx.item_name(ours)),
    );
}

/// All named definitions of the dependency `name`, whether public or not.
fn definitions(tcx: TyCtxt<'_>, name: Symbol) -> Vec<DefId> {
    let crates = tcx.crates(()).iter().filter(|&&krate| tcx.crate_name(krate) == name);
    let all = crates.flat_map(|&krate| {
        (0..tcx.num_extern_def_ids(krate))
            .map(move |index| DefId { krate, index: DefIndex::from_usize(index) })
    });
    all.filter(|&id| tcx.def_key(id).get_opt_name().is_some()).collect()
}

fn is_left_to_runtime(tcx: TyCtxt<'_>, id: DefId) -> bool {
    tcx.is_foreign_item(id)
        && tcx.codegen_fn_attrs(id).flags.contains(CodegenFnAttrFlags::RUSTC_STD_INTERNAL_SYMBOL)
}

/// The runtime cannot name private types, so only sizes are compared. A caller's location counts as an argument.
fn check_signature(tcx: TyCtxt<'_>, ours: DefId, theirs: DefId) {
    let sizes = |id| {
        let query = TypingEnv::fully_monomorphized().as_query_input((Instance::mono(tcx, id), List::empty()));
        let abi = tcx.fn_abi_of_instance(query).expect("its types have layouts");
        (abi.args.iter().map(|arg| arg.layout.size.bytes()).collect::<Vec<_>>(), abi.ret.layout.size.bytes())
    };
    if sizes(ours) != sizes(theirs) {
        let (arguments, result) = sizes(theirs);
        report(
            tcx,
            ours,
            format!("the library's takes arguments of {arguments:?} bytes, and returns {result}"),
        );
    }
}

fn arguments_start_with_template(tcx: TyCtxt<'_>) -> Option<bool> {
    let id = tcx.lang_items().format_arguments()?;
    let arguments = tcx.erase_and_anonymize_regions(tcx.type_of(id).instantiate_identity());
    let layout = tcx.layout_of(TypingEnv::fully_monomorphized().as_query_input(arguments)).ok()?;
    let ty::Adt(adt, _) = arguments.kind() else { return None };
    let template = adt.all_fields().position(|field| field.name.as_str() == "template")?;
    Some(layout.fields.offset(template).bytes() == 0)
}
