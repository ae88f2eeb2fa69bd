//! The alignment of shared arrays, and what LLVM sees of their addresses.

use rustc_hash::FxHashMap;

use crate::llvm::{Module, Value};
use crate::space;

/// We choose where shared arrays lie, and at this alignment neighbouring elements can share one load.
pub(crate) fn align_for_vectors(module: &Module) {
    for global in module.globals().into_iter().filter(|it| it.ty().address_space() == space::SHARED) {
        if module.size_of(global.value_type()).is_multiple_of(16) {
            global.set_align(global.align().max(16));
        }
    }
}

/// Runs `optimize` with a foreign variable in the generic space in the place of each shared one.
///
/// LLVM folds no arithmetic on addresses across a cast between address spaces. It would not know the length of
/// `TILE.iter()`, nor that its items are not null. All dynamic shared arrays lie at one address, so they stay.
pub(crate) fn as_generic(module: &Module, optimize: impl FnOnce()) {
    let is_static =
        |it: &Value| it.ty().address_space() == space::SHARED && !it.is_declaration() && !it.is_external();
    let stand_in = |shared: Value| {
        let generic =
            module.add_global(&format!("{}$generic", shared.name()), shared.value_type(), space::GENERIC);
        generic.set_align(shared.align());
        shared.replace_uses_with(generic.const_cast(shared.ty()));
        // Nothing uses it now.
        shared.set_external(true);
        (generic.name(), shared)
    };
    let originals: FxHashMap<_, _> = module.globals().into_iter().filter(is_static).map(stand_in).collect();
    optimize();
    for generic in module.globals() {
        let Some(&shared) = originals.get(&generic.name()) else { continue };
        generic.replace_uses_with(shared.const_cast(generic.ty()));
        generic.erase_global();
    }
    originals.values().for_each(|shared| shared.set_external(false));
}
