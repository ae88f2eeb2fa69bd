//! Accesses to cells, which LLVM has as `unordered`: it never repeats such a load, nor takes a race for undefined.
//!
//! libnvvm has no such accesses, and may load twice what the code loads once. So each load that is still `unordered`
//! becomes inline PTX, to which PTX's memory model gives one value even in a race. A volatile load would do too, but
//! ptxas takes a loop that has one for a wait, and stops bringing the warp's lanes back together after it.
//!
//! A store needs nothing, since any mix of old and new bytes is a value.

use crate::analysis::{Origin, origin};
use crate::llvm::{Builder, Opcode, Ordering, Type, TypeKind, Value};
use crate::space::{self, address_class};

pub(crate) fn rewrite(function: Value) {
    for access in function.instructions().filter(|it| it.is_cell_access()).collect::<Vec<_>>() {
        access.set_ordering(Ordering::NotAtomic);
        if access.is(Opcode::Load) {
            hide(access);
        }
    }
}

/// Replaces the load of a number, or of a vector of 32-bit words.
fn hide(load: Value) {
    let (b, ty) = (Builder::before(load), load.ty());
    let (state_space, pointer) = match origin(load.operand(0)) {
        // These have bits, and no other thread writes them.
        Origin::Local | Origin::Constant => return,
        Origin::Shared => (".shared", Type::ptr_in(space::SHARED)),
        Origin::Global => (".global", Type::ptr_in(space::GLOBAL)),
        Origin::Unknown => ("", Type::ptr()),
    };
    let address = b.reinterpret(load.operand(0), pointer);
    let read = |result: Type, form: String, outputs: &str| {
        b.asm(
            result,
            &format!("ld{state_space}{form};"),
            &format!("{outputs}{},~{{memory}}", address_class(address)),
            true,
            &[address],
        )
    };
    let bits = ty.bits();
    load.replace_with(if ty.kind() == TypeKind::Vector {
        let count = ty.count() as usize;
        let registers: Vec<_> = (0..count).map(|index| format!("${index}")).collect();
        let form = format!(".v{count}.u32 {{{}}}, [${count}]", registers.join(", "));
        let words = read(Type::structure(&vec![Type::int(32); count], false), form, &"=r,".repeat(count));
        b.pack(ty, &b.unpack(words))
    } else {
        // `ld` fills the rest of a wider register with zeros.
        let (register, output) = if bits == 64 { (64, "=l,") } else { (32, "=r,") };
        let word = read(Type::int(register), format!(".u{bits} $0, [$1]"), output);
        b.reinterpret(b.resize(word, Type::int(bits), false), ty)
    });
}
