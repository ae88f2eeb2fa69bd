//! The queries and hooks of rustc that we replace, each with its reason.

use std::sync::OnceLock;

use rustc_abi::{BackendRepr, ExternAbi, Float, Primitive, Reg, Scalar};
use rustc_hir::attrs::OptimizeAttr;
use rustc_hir::def_id::LocalDefId;
use rustc_middle::queries;
use rustc_middle::ty::{self, InstanceKind, Ty, TyCtxt};
use rustc_middle::util::Providers;
use rustc_span::{Ident, Symbol};
use rustc_target::callconv::{ArgAbi, FnAbi, PassMode};

use crate::frontend::attrs::TOOL;
use crate::frontend::{grid_constants, host_filled, loops};

static STOCK: OnceLock<queries::Providers> = OnceLock::new();

fn stock() -> &'static queries::Providers {
    STOCK.get().expect("`install` ran")
}

pub(crate) fn install(providers: &mut Providers) {
    STOCK.get_or_init(|| providers.queries);

    // No crate holds code, so none has instances to share, and finding them would walk every library.
    providers.queries.exported_generic_symbols = |_, _| &[];
    // The checks of a body must follow its calls into other crates.
    providers.hooks.should_codegen_locally = |tcx, instance| {
        instance.def.def_id_if_not_guaranteed_local_codegen().is_none_or(|id| !tcx.is_foreign_item(id))
    };
    // `#[nvvm::..]` needs no `register_tool`.
    providers.queries.registered_tools = |tcx, ()| {
        let mut tools = (stock().registered_tools)(tcx, ());
        tools.insert(Ident::with_dummy_span(Symbol::intern(TOOL)));
        tools
    };
    // The runtime's panic handler stands in when no crate has one.
    providers.extern_queries.missing_lang_items = |_, _| &[];
    // Lanes meet behind an inner loop only while it is a loop of its own.
    providers.queries.mir_built = |tcx, id| {
        let mut body = (stock().mir_built)(tcx, id).steal();
        loops::keep_heads(tcx, id, &mut body);
        tcx.alloc_steal_mir(body)
    };
    // A grid constant is not the kernel's own to write.
    providers.queries.optimized_mir =
        |tcx, id| grid_constants::protect(tcx, id, (stock().optimized_mir)(tcx, id));
    // MIR's optimiser would fold a static that the host fills, and its time grows with the square of a function's length.
    // LLVM still optimises these functions.
    providers.queries.codegen_fn_attrs = |tcx, id| {
        let mut attrs = (stock().codegen_fn_attrs)(tcx, id);
        if tcx.def_kind(id).is_fn_like() && (host_filled::could_be_folded(tcx) || is_very_long(tcx, id)) {
            attrs.optimize = OptimizeAttr::DoNotOptimize;
        }
        attrs
    };

    providers.queries.fn_abi_of_fn_ptr = |tcx, query| {
        let (signature, extra) = query.value;
        let signature = with_rust_abi(tcx, query.typing_env, signature).unwrap_or(signature);
        (stock().fn_abi_of_fn_ptr)(tcx, query.typing_env.as_query_input((signature, extra)))
            .map(|abi| without_halves(tcx, abi))
    };
    providers.queries.fn_abi_of_instance = |tcx, query| {
        let (instance, extra) = query.value;
        if let InstanceKind::Item(id) | InstanceKind::ReifyShim(id, _) = instance.def
            && tcx.def_kind(id).is_fn_like()
            && let ty::FnDef(..) = tcx.type_of(id).skip_binder().kind()
            && let Some(signature) =
                with_rust_abi(tcx, query.typing_env, tcx.fn_sig(id).instantiate(tcx, instance.args))
        {
            return tcx.fn_abi_of_fn_ptr(query.typing_env.as_query_input((signature, extra)));
        }
        (stock().fn_abi_of_instance)(tcx, query).map(|abi| without_halves(tcx, abi))
    };
}

/// Whether a function has more expressions and patterns than some thousand lines of arithmetic do.
fn is_very_long(tcx: TyCtxt<'_>, id: LocalDefId) -> bool {
    tcx.opt_hir_owner_nodes(id).is_some_and(|owner| owner.nodes.len() > 20_000)
}

/// The same signature with Rust's ABI, if its own is of no use: a kernel gets a separate entry function, and
/// rustc's C ABI for this target crashes on an alignment above 16.
fn with_rust_abi<'tcx>(
    tcx: TyCtxt<'tcx>,
    env: ty::TypingEnv<'tcx>,
    signature: ty::PolyFnSig<'tcx>,
) -> Option<ty::PolyFnSig<'tcx>> {
    if signature.abi().is_rustic_abi() {
        return None;
    }
    let mut plain =
        tcx.try_normalize_erasing_regions(env, tcx.instantiate_bound_regions_with_erased(signature)).ok()?;
    let is_over_aligned =
        |ty| tcx.layout_of(env.as_query_input(ty)).is_ok_and(|layout| layout.align.bytes() > 16);
    let replace = matches!(plain.abi, ExternAbi::PtxKernel | ExternAbi::GpuKernel)
        || plain.inputs_and_output.iter().any(is_over_aligned);
    plain.abi = ExternAbi::Rust;
    replace.then(|| ty::Binder::dummy(plain))
}

/// Passes each `f16` as an integer. When it optimises, libnvvm drops the stores of `half` arguments and results.
fn without_halves<'tcx>(tcx: TyCtxt<'tcx>, abi: &'tcx FnAbi<'tcx, Ty<'tcx>>) -> &'tcx FnAbi<'tcx, Ty<'tcx>> {
    let is_half = |scalar: Scalar| scalar.primitive() == Primitive::Float(Float::F16);
    let passes_half = |arg: &ArgAbi<'tcx, Ty<'tcx>>| match (&arg.mode, arg.layout.backend_repr) {
        (PassMode::Direct(_), BackendRepr::Scalar(element) | BackendRepr::SimdVector { element, .. }) => {
            is_half(element)
        }
        (PassMode::Pair(..), BackendRepr::ScalarPair(a, b)) => is_half(a) || is_half(b),
        _ => false,
    };
    if !abi.args.iter().chain([&abi.ret]).any(passes_half) {
        return abi;
    }
    let mut abi = abi.clone();
    for arg in abi.args.iter_mut().chain([&mut abi.ret]).filter(|arg| passes_half(arg)) {
        match arg.layout.backend_repr {
            BackendRepr::Scalar(_) => arg.cast_to(Reg::i16()),
            _ => arg.make_indirect(),
        }
    }
    tcx.arena.alloc(abi)
}
