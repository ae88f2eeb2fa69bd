//! Types in LLVM 7's spelling.

use std::fmt;

use crate::llvm::{Type, TypeKind};

/// Displays a type.
#[derive(Clone, Copy)]
pub(super) struct Ty(pub(super) Type);

/// Displays a pointer to the first thing, in the address space of the second, which is a pointer type.
pub(super) struct PointerTo<T>(pub(super) T, pub(super) Type);

impl<T: fmt::Display> fmt::Display for PointerTo<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1.address_space() {
            0 => write!(f, "{}*", self.0),
            space => write!(f, "{} addrspace({space})*", self.0),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ty = self.0;
        let list = |types: Vec<Type>| super::join(types.into_iter().map(|ty| Ty(ty).to_string()));
        match ty.kind() {
            TypeKind::Int => write!(f, "i{}", ty.bits()),
            TypeKind::Pointer => PointerTo("i8", ty).fmt(f),
            TypeKind::Void => f.write_str("void"),
            TypeKind::Float => f.write_str("float"),
            TypeKind::Array => write!(f, "[{} x {}]", ty.count(), Ty(ty.element())),
            TypeKind::Vector => write!(f, "<{} x {}>", ty.count(), Ty(ty.element())),
            TypeKind::Function => write!(f, "{} ({})", Ty(ty.result()), list(ty.params())),
            TypeKind::Struct => {
                let fields = list((0..ty.count()).map(|index| ty.member(index)).collect());
                if ty.is_packed() { write!(f, "<{{ {fields} }}>") } else { write!(f, "{{ {fields} }}") }
            }
            _ => write!(f, "{ty:?}"),
        }
    }
}
