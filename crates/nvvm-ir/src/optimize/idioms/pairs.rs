//! Splits a pair that arms pass on as one value, such as the `Option` of a `try_fold`, so that each part can be followed.

use rustc_hash::FxHashMap;

use crate::llvm::{Builder, Opcode, TypeKind, Value};

pub(crate) fn split(function: Value) {
    let is_pair = |it: &Value| it.ty().kind() == TypeKind::Struct && it.ty().count() == 2;
    for whole in Vec::from_iter(function.instructions().filter(is_pair)) {
        let b = Builder::before(whole);
        let parts = match whole.opcode() {
            Some(Opcode::Phi) => split_phi(whole),
            Some(Opcode::Select) => [0, 1].map(|index| {
                let [then, otherwise] = [1, 2].map(|arm| b.extract(whole.operand(arm), index));
                b.select(whole.operand(0), then, otherwise)
            }),
            _ => continue,
        };
        let b = if whole.is(Opcode::Phi) { Builder::before(whole.block().start()) } else { b };
        whole.replace_with(b.pack(whole.ty(), &parts));
    }
}

fn split_phi(whole: Value) -> [Value; 2] {
    [0, 1].map(|index| {
        // Two edges from one block must bring one value.
        let mut parts = FxHashMap::default();
        let mut edges = whole.incoming();
        for (value, from) in &mut edges {
            *value = *parts
                .entry(*from)
                .or_insert_with(|| Builder::before(from.terminator()).extract(*value, index));
        }
        Builder::before(whole).phi(whole.ty().member(index), &edges)
    })
}
