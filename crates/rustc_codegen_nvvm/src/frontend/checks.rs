//! The checks that rustc's own collector makes after monomorphisation. We do not run it, since it would
//! generate code that no kernel reaches.

use rustc_data_structures::fx::FxHashSet;
use rustc_hir::def::DefKind;
use rustc_middle::middle::codegen_fn_attrs::CodegenFnAttrFlags;
use rustc_middle::mir::mono::{CollectionMode, MonoItem};
use rustc_middle::ty::{Instance, InstanceKind, TyCtxt};

#[derive(Default)]
pub(crate) struct Checks<'tcx> {
    mentioned: FxHashSet<Instance<'tcx>>,
}

pub(crate) fn recursion_limit_message(instance: Instance<'_>) -> String {
    let name: String = instance.to_string().chars().take(120).collect();
    format!("reached the recursion limit while instantiating `{name}`")
}

/// Whether a function may be `depth` calls away from another instance of itself.
pub(crate) fn within_recursion_limit(tcx: TyCtxt<'_>, instance: Instance<'_>, depth: usize) -> bool {
    // Dropping a deeply nested type legitimately goes further than other code.
    let is_drop = matches!(instance.def, InstanceKind::DropGlue(..));
    tcx.recursion_limit().value_within_limit(if is_drop { depth / 4 } else { depth })
}

impl<'tcx> Checks<'tcx> {
    /// Evaluates a body's constants, and those of the code that was optimised out of it, so that a failing
    /// `const { assert!(..) }` is an error in both pipelines. rustc reports such errors itself.
    pub(crate) fn body(&mut self, tcx: TyCtxt<'tcx>, instance: Instance<'tcx>) -> Result<(), String> {
        let id = instance.def_id();
        if let InstanceKind::Item(_) = instance.def {
            if !matches!(tcx.def_kind(id), DefKind::Ctor(..)) && !tcx.is_mir_available(id) {
                return Err(format!(
                    "the crate `{}` was not compiled by `nvvm-rustc`",
                    tcx.crate_name(id.krate)
                ));
            }
            if tcx.codegen_instance_attrs(instance.def).flags.contains(CodegenFnAttrFlags::NAKED) {
                return Err("naked functions are not supported on a GPU".to_owned());
            }
            if tcx.codegen_instance_attrs(instance.def).alignment.is_some() {
                return Err("a function cannot be aligned on a GPU".to_owned());
            }
        }
        let unnormalizable = |_| format!("cannot instantiate `{instance}`");
        let (used, mentioned) =
            tcx.items_of_instance((instance, CollectionMode::UsedItems)).map_err(unnormalizable)?;
        let is_used = |item: &MonoItem<'tcx>| used.iter().any(|other| other.node == *item);
        mentioned
            .iter()
            .filter(|it| !is_used(&it.node))
            .try_for_each(|it| self.mention(tcx, it.node, &mut Vec::new()))
    }

    fn mention(
        &mut self,
        tcx: TyCtxt<'tcx>,
        item: MonoItem<'tcx>,
        path: &mut Vec<Instance<'tcx>>,
    ) -> Result<(), String> {
        let MonoItem::Fn(instance) = item else { return Ok(()) };
        // A function without generic arguments had its constants evaluated when its crate was compiled.
        let is_generic = instance.args.non_erasable_generics().next().is_some();
        if !(is_generic || instance.def_id().is_local()) || !self.mentioned.insert(instance) {
            return Ok(());
        }
        let depth = path.iter().filter(|outer| outer.def_id() == instance.def_id()).count();
        if !within_recursion_limit(tcx, instance, depth) {
            return Err(recursion_limit_message(instance));
        }
        let Ok((used, mentioned)) = tcx.items_of_instance((instance, CollectionMode::MentionedItems)) else {
            return Err(format!("cannot instantiate `{instance}`"));
        };
        path.push(instance);
        let result = rustc_data_structures::stack::ensure_sufficient_stack(|| {
            used.iter().chain(mentioned).try_for_each(|item| self.mention(tcx, item.node, path))
        });
        path.pop();
        result
    }
}
