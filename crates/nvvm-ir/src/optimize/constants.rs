//! Where constant tables lie while LLVM optimises.
//!
//! LLVM folds no arithmetic on addresses across a cast between address spaces, so it would not know the length of
//! `TABLE.iter()`. The tables lie in the generic space until it has finished.

use crate::llvm::{Module, Value};
use crate::space;

pub(crate) fn make_generic(module: &Module) {
    relocate(module, space::GLOBAL, space::GENERIC);
}

pub(crate) fn make_global(module: &Module) {
    relocate(module, space::GENERIC, space::GLOBAL);
}

fn relocate(module: &Module, from: u32, to: u32) {
    let is_table = |it: &Value| it.ty().address_space() == from && it.is_immutable() && !it.is_external();
    for old in module.globals().into_iter().filter(is_table) {
        let (name, Some(contents)) = (old.name(), old.initializer()) else { continue };
        old.set_name("");
        let new = module.add_global(&name, old.value_type(), to);
        new.set_initializer(contents);
        new.set_align(old.align());
        new.set_external(false);
        new.set_immutable();
        if old.is_mergeable() {
            new.set_mergeable();
        }
        old.replace_uses_with(new.const_cast(old.ty()));
        old.erase_global();
    }
}
