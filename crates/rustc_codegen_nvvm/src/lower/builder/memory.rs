//! Loading and storing Rust values.

use nvvm_ir::llvm::{IntCmp, Metadata, Opcode, Type, TypeKind, Value};
use rustc_abi::{BackendRepr, Primitive, Scalar, Size};
use rustc_codegen_ssa::MemFlags;
use rustc_codegen_ssa::mir::operand::{OperandRef, OperandValue};
use rustc_codegen_ssa::mir::place::PlaceRef;
use rustc_codegen_ssa::traits::*;

use super::Bx;

impl<'tcx> Bx<'_, 'tcx> {
    /// The value at `place`, in registers if its layout allows.
    pub(in crate::lower) fn read(
        &mut self,
        place: PlaceRef<'tcx, Value>,
        volatile: bool,
    ) -> OperandValue<Value> {
        let cx = self.cx;
        let mut scalar_at = |scalar: Scalar, offset: Size| {
            let address = match offset.bytes() {
                0 => place.val.llval,
                bytes => self.inbounds_ptradd(place.val.llval, Value::u64(bytes)),
            };
            let load = self.load(
                self.type_from_scalar(scalar),
                address,
                place.val.align.restrict_for_offset(offset),
            );
            load.set_volatile(volatile);
            self.describe_load(load, scalar);
            self.to_immediate_scalar(load, scalar)
        };
        match place.layout.backend_repr {
            _ if place.val.llextra.is_some() => OperandValue::Ref(place.val),
            _ if place.layout.is_zst() => OperandValue::ZeroSized,
            BackendRepr::Memory { .. } => OperandValue::Ref(place.val),
            BackendRepr::Scalar(scalar) => OperandValue::Immediate(scalar_at(scalar, Size::ZERO)),
            BackendRepr::ScalarPair(a, b) => OperandValue::Pair(
                scalar_at(a, Size::ZERO),
                scalar_at(b, a.size(cx).align_to(b.align(cx).abi)),
            ),
            BackendRepr::SimdVector { .. } | BackendRepr::ScalableVector { .. } => {
                let load = self.load_from_place(self.backend_type(place.layout), place.val);
                load.set_volatile(volatile);
                OperandValue::Immediate(load)
            }
        }
    }

    /// Tells the optimiser which values the type of a load allows.
    fn describe_load(&mut self, load: Value, scalar: Scalar) {
        if !self.config.optimize || scalar.is_uninit_valid() {
            return;
        }
        load.set_metadata("noundef", Some(Metadata::node(&[])));
        match scalar.primitive() {
            Primitive::Int(..) if !scalar.is_always_valid(self) => {
                self.range_metadata(load, scalar.valid_range(self))
            }
            Primitive::Pointer(_) if !scalar.valid_range(self).contains(0) => self.nonnull_metadata(load),
            _ => {}
        }
    }

    pub(super) fn fill(
        &mut self,
        element: OperandRef<'tcx, Value>,
        count: u64,
        array: PlaceRef<'tcx, Value>,
    ) {
        if count == 0 {
            return;
        }
        let (before, body, after) =
            (self.llbb(), self.append_sibling_block(""), self.append_sibling_block(""));
        self.br(body);
        self.switch_to_block(body);
        let index = self.ll.phi(Type::int(64), &[(Value::u64(0), before)]);
        let slot = array.project_index(self, index);
        element.val.store(self, slot);
        let next = self.ll.add(index, Value::u64(1)).no_wrap(true, true);
        index.add_incoming(next, self.llbb());
        self.cond_br(self.ll.icmp(IntCmp::Ult, next, Value::u64(count)), body, after);
        self.switch_to_block(after);
    }

    /// The same bits as another type. SIMD vectors are arrays, which only memory can reinterpret.
    pub(super) fn transmute(&self, value: Value, to: Type) -> Value {
        if value.ty() == to || to.kind() != TypeKind::Array {
            return self.ll.cast(Opcode::BitCast, value, to);
        }
        let slot = self.ll.alloca(to, 16);
        self.ll.store(value, slot, 16);
        self.ll.load(to, slot, 16)
    }
}

/// Makes a call of `memcpy`, `memmove` or `memset` volatile if the flags ask for that.
pub(super) fn apply_flags(call: Value, flags: MemFlags) {
    call.set_operand(3, Value::bool(flags.contains(MemFlags::VOLATILE)));
}
