//! The Rust intrinsics that `rustc_codegen_ssa` leaves to a backend.

mod llvm;
mod scalar;
mod simd;

use nvvm_ir::llvm::{IntCmp, Type, Value};
use rustc_abi::Align;
use rustc_codegen_ssa::MemFlags;
use rustc_codegen_ssa::mir::operand::{OperandRef, OperandValue};
use rustc_codegen_ssa::mir::place::{PlaceRef, PlaceValue};
use rustc_codegen_ssa::traits::*;
use rustc_middle::ty::Instance;
use rustc_middle::ty::layout::{LayoutOf, TyAndLayout};
use rustc_span::Span;

use super::Bx;

type Operand<'tcx> = OperandRef<'tcx, Value>;

/// Values of at most this many words are compared without a call.
const INLINE_COMPARE_WORDS: u64 = 32;

impl<'tcx> IntrinsicCallBuilderMethods<'tcx> for Bx<'_, 'tcx> {
    fn codegen_intrinsic_call(
        &mut self,
        instance: Instance<'tcx>,
        args: &[Operand<'tcx>],
        result: PlaceRef<'tcx, Value>,
        _: Span,
    ) -> Result<(), Instance<'tcx>> {
        let name = self.tcx.item_name(instance.def_id());
        let arg = |index: usize| args[index].immediate();
        let value = match name.as_str() {
            "black_box" => {
                args[0].val.store(self, result);
                let (constraints, inputs) = if result.layout.is_zst() {
                    ("~{memory}", &[][..])
                } else {
                    ("l,~{memory}", &[result.val.llval][..])
                };
                self.ll.asm(Type::void(), "", constraints, true, inputs);
                return Ok(());
            }
            "breakpoint" => {
                self.ll.intrinsic("llvm.debugtrap", &[], &[]);
                return Ok(());
            }
            "volatile_load" | "unaligned_volatile_load" => {
                let align =
                    if name.as_str() == "volatile_load" { result.layout.align.abi } else { Align::ONE };
                match self.read(PlaceValue::new_sized(arg(0), align).with_type(result.layout), true) {
                    OperandValue::Ref(from) => {
                        self.typed_place_copy_with_flags(result.val, from, result.layout, MemFlags::VOLATILE);
                    }
                    value => value.store(self, result),
                }
                return Ok(());
            }
            "select_unpredictable"
                if !matches!(args[1].val, OperandValue::Ref(_) | OperandValue::ZeroSized) =>
            {
                let [then, otherwise] = [args[1], args[2]].map(|it| it.immediate_or_packed_pair(self));
                let chosen = self.ll.select(arg(0), then, otherwise);
                OperandRef::from_immediate_or_packed_pair(self, chosen, result.layout)
                    .val
                    .store(self, result);
                return Ok(());
            }
            "is_val_statically_known" if self.config.optimize && args[0].layout.ty.is_primitive() => {
                self.ll.math("llvm.is.constant", &[arg(0)])
            }
            "ptr_mask" => self.ll.intrinsic("llvm.ptrmask", &[Type::ptr(), Type::int(64)], &[arg(0), arg(1)]),
            "compare_bytes" => self.call_library("memcmp", &[arg(0), arg(1), arg(2)]),
            "raw_eq" => self.same_bytes(arg(0), arg(1), self.layout_of(instance.args.type_at(0))),
            "catch_unwind" => self.fatal("a GPU cannot unwind, so a panic cannot be caught"),
            name if name.starts_with("simd_") => {
                if let Err(why) = self.simd(&name[5..], instance, args, result) {
                    self.error(format!("invalid use of the intrinsic `{name}`: {why}"));
                }
                return Ok(());
            }
            name => {
                let scalars: Option<Vec<_>> =
                    args.iter().map(|it| (it.layout.ty.is_numeric()).then(|| it.immediate())).collect();
                let is_signed = args.first().is_some_and(|it| it.layout.ty.is_signed());
                match scalars
                    .filter(|it| !it.is_empty())
                    .and_then(|scalars| self.scalar(name, &scalars, is_signed))
                {
                    Some(value) if result.layout.ty.is_integral() => {
                        self.intcast(value, self.backend_type(result.layout), false)
                    }
                    Some(value) => value,
                    None if self.tcx.intrinsic(instance.def_id()).is_some_and(|it| it.must_be_overridden) => {
                        self.error(format!(
                            "the intrinsic `{name}` is not supported on a GPU for these types"
                        ));
                        return Ok(());
                    }
                    None => return Err(Instance::new_raw(instance.def_id(), instance.args)),
                }
            }
        };
        OperandValue::Immediate(value).store(self, result);
        Ok(())
    }

    fn codegen_llvm_intrinsic_call(
        &mut self,
        instance: Instance<'tcx>,
        args: &[Operand<'tcx>],
        _: bool,
    ) -> Value {
        self.call_llvm_intrinsic(instance, args)
    }

    fn abort(&mut self) {
        self.ll.intrinsic("llvm.trap", &[], &[]);
    }

    fn assume(&mut self, condition: Value) {
        if self.config.optimize {
            self.ll.intrinsic("llvm.assume", &[], &[condition]);
        }
    }

    /// LLVM knows that a panic is rare without being told, and PTX has no branch weights.
    fn expect(&mut self, condition: Value, _: bool) -> Value {
        condition
    }

    fn type_checked_load(&mut self, vtable: Value, offset: u64, (): ()) -> Value {
        self.ll.load(Type::ptr(), self.ll.offset(vtable, Value::u64(offset)), 8)
    }

    fn va_start(&mut self, list: Value) -> Value {
        self.va_arg(list, Type::void())
    }

    fn va_end(&mut self, list: Value) -> Value {
        self.va_arg(list, Type::void())
    }
}

impl<'tcx> Bx<'_, 'tcx> {
    fn same_bytes(&self, a: Value, b: Value, layout: TyAndLayout<'tcx>) -> Value {
        let (size, step) = (layout.size.bytes(), layout.align.bytes().min(8));
        if size > step * INLINE_COMPARE_WORDS {
            return self.ll.icmp(
                IntCmp::Eq,
                self.call_library("memcmp", &[a, b, Value::u64(size)]),
                Value::u32(0),
            );
        }
        let word = |base, offset| {
            self.ll.load(Type::int(step as u32 * 8), self.ll.offset(base, Value::u64(offset)), step as u32)
        };
        let equal =
            (0..size).step_by(step as usize).map(|at| self.ll.icmp(IntCmp::Eq, word(a, at), word(b, at)));
        equal.fold(Value::bool(true), |all, equal| self.ll.and(equal, all))
    }
}
