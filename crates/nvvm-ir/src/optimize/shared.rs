//! The alignment of shared arrays.

use crate::llvm::Module;
use crate::space;

/// We choose where shared arrays lie, and at this alignment neighbouring elements can share one load.
pub(crate) fn align_for_vectors(module: &Module) {
    for global in module.globals().into_iter().filter(|it| it.ty().address_space() == space::SHARED) {
        if module.size_of(global.value_type()).is_multiple_of(16) {
            global.set_align(global.align().max(16));
        }
    }
}
