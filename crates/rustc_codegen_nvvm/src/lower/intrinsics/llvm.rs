//! Calls of foreign functions named `llvm.*`: NVVM's intrinsics, and our own under `llvm.rust`.

use nvvm_ir::llvm::{Metadata, Opcode, Ordering, RmwOp, Type, TypeKind, Value};
use nvvm_ir::{intrinsics, space};
use nvvm_sys::NvvmArch;
use rustc_codegen_ssa::mir::operand::OperandValue;
use rustc_codegen_ssa::traits::*;
use rustc_middle::ty::Instance;
use rustc_middle::ty::layout::{HasTypingEnv, LayoutOf};

use super::Operand;
use crate::lower::Bx;

impl<'tcx> Bx<'_, 'tcx> {
    pub(super) fn call_llvm_intrinsic(&mut self, instance: Instance<'tcx>, args: &[Operand<'tcx>]) -> Value {
        let tcx = self.tcx;
        let signature = instance.ty(tcx, self.typing_env()).fn_sig(tcx);
        let output =
            self.layout_of(tcx.normalize_erasing_late_bound_regions(self.typing_env(), signature).output());
        let result = if output.is_zst() { Type::void() } else { self.immediate_backend_type(output) };
        let mut values = Vec::new();
        for arg in args {
            let value = match arg.val {
                OperandValue::Ref(place) => self.read(place.with_type(arg.layout), false),
                value => value,
            };
            match value {
                OperandValue::Immediate(value) => values.push(value),
                OperandValue::Pair(a, b) => values.extend([a, b]),
                OperandValue::Ref(place) => {
                    values.push(self.load_from_place(self.backend_type(arg.layout), place))
                }
                OperandValue::ZeroSized => {}
            }
        }
        self.llvm_intrinsic(tcx.symbol_name(instance).name, result, &values).unwrap_or_else(|message| {
            self.error(message);
            if result.is_void() { Value::bool(false) } else { result.poison() }
        })
    }

    fn llvm_intrinsic(&self, name: &str, result: Type, args: &[Value]) -> Result<Value, String> {
        let declared = Type::function(result, &args.iter().map(|arg| arg.ty()).collect::<Vec<_>>());
        let expect = |signature: &str| match intrinsics::function_type(signature) {
            actual if actual == declared => Ok(()),
            actual => Err(format!("`{name}` is declared as `{declared:?}`, but its type is `{actual:?}`")),
        };
        let target = self.config.arch.sm_name();
        let unknown = || format!("`{name}` is not an intrinsic that every libnvvm has; use `asm!`");
        if let Some(short) = name.strip_prefix("llvm.nvvm.") {
            let intrinsic = intrinsics::find(short).ok_or_else(unknown)?;
            expect(intrinsic.signature)?;
            if !self.config.at_least(intrinsic.capability) {
                return Err(format!(
                    "`{name}` needs sm_{} or later, but the target is {target}",
                    intrinsic.capability
                ));
            }
            return Ok(intrinsics::call(&self.module, &self.ll, short, args));
        }
        if let Some(message) = name.strip_prefix("llvm.rust.error.") {
            return Err(message.to_owned());
        }
        if let Some(message) = name.strip_prefix("llvm.rust.warning.") {
            self.site.get().inspect(|site| site.warn(self.tcx, message.to_owned()));
            return expect("void()").map(|()| Value::bool(true));
        }
        if let Some(needed) = name.strip_prefix("llvm.rust.requires.") {
            expect("void()")?;
            let arch: NvvmArch = needed.parse().map_err(|_| unknown())?;
            let later = if arch.is_base_variant() { " or later" } else { "" };
            return match self.config.arch.includes(arch) {
                true => Ok(Value::bool(true)),
                false => Err(format!("this needs {needed}{later}, but the target is {target}")),
            };
        }
        if let Some((scope, ty)) =
            name.strip_prefix("llvm.rust.atomic.add.").and_then(|rest| rest.split_once('.'))
        {
            let (ty, op) = match ty {
                "f32" => ("float", RmwOp::FAdd),
                "f64" => ("double", RmwOp::FAdd),
                "u32" | "i32" => ("i32", RmwOp::Add),
                "u64" | "i64" => ("i64", RmwOp::Add),
                _ => return Err(unknown()),
            };
            expect(&format!("{ty}(ptr,{ty})"))?;
            let sum = self.ll.atomic_rmw(op, args[0], args[1], Ordering::Relaxed);
            sum.set_sync_scope(if scope == "system" { "" } else { scope });
            return Ok(sum);
        }
        match name {
            "llvm.rust.unroll" => {
                expect("void(i32)").map(|()| self.ll.call_named(intrinsics::UNROLL, result, args))
            }
            "llvm.rust.search" => {
                expect("void()").map(|()| self.ll.call_named(intrinsics::SEARCH, result, args))
            }
            "llvm.rust.ldg" => expect("void(ptr,ptr,i64,i64)").map(|()| self.read_only_copy(args)),
            "llvm.rust.cell.load" | "llvm.rust.cell.store" => {
                expect("void(ptr,ptr,i64,i64)")?;
                let copied = self.cell_copy(args, name.ends_with("load"));
                copied.ok_or_else(|| format!("`{name}` takes a constant size and alignment"))
            }
            // `core::arch::nvptx` declares these two.
            "llvm.minimum.v2f16" | "llvm.maximum.v2f16"
                if result.kind() == TypeKind::Array && declared.params() == [result; 2] =>
            {
                let lanes = self.ll.unpack(args[0]).into_iter().zip(self.ll.unpack(args[1]));
                Ok(self.ll.pack(
                    result,
                    &lanes.map(|(a, b)| self.ll.math(&name[..12], &[a, b])).collect::<Vec<_>>(),
                ))
            }
            _ => Err(unknown()),
        }
    }

    /// Copies `size` bytes out of a cell or into one, in words that each have an `unordered` access.
    fn cell_copy(&self, args: &[Value], is_load: bool) -> Option<Value> {
        let (ll, size) = (&self.ll, args[2].as_uint()? as u64);
        let align = args[3].as_uint().filter(|align| align.is_power_of_two())?.min(16) as u64;
        // What is aligned to more than a number is mostly a vector of 32-bit ones.
        let step = if align == 16 { 4 } else { align };
        for offset in (0..size).step_by(step as usize) {
            let align = 1 << (align | offset).trailing_zeros();
            let load = ll.load(Type::int(8 * step as u32), ll.offset(args[1], Value::u64(offset)), align);
            let store = ll.store(load, ll.offset(args[0], Value::u64(offset)), align);
            if is_load { load } else { store }.set_ordering(Ordering::Unordered);
        }
        Some(args[0])
    }

    /// Copies `size` bytes of global memory that nothing writes, in the widest loads that `align` allows.
    fn read_only_copy(&self, args: &[Value]) -> Value {
        let (ll, to) = (&self.ll, args[0]);
        let constants = args[2].as_uint().zip(args[3].as_uint().filter(|align| align.is_power_of_two()));
        let Some((size, align)) = constants.map(|(size, align)| (size as u64, align.min(16) as u32)) else {
            return ll.memcpy(to, 1, args[1], 1, args[2]);
        };
        let step = align.min(1 << size.trailing_zeros().min(4));
        let in_words = step > 4 && size > 8;
        let ty = if in_words { Type::int(32).vector(step / 4) } else { Type::int(step * 8) };
        let from = ll.cast(Opcode::AddrSpaceCast, args[1], Type::ptr_in(space::GLOBAL));
        for offset in (0..size).step_by(step as usize) {
            let load = ll.load(ty, ll.offset(from, Value::u64(offset)), step);
            load.set_metadata("invariant.load", Some(Metadata::node(&[])));
            // LLVM drops the metadata of loads that it splits or joins, and does neither through a `freeze`.
            let value = if in_words || size > step.into() { ll.freeze(load) } else { load };
            let words = if in_words { ll.unpack(value) } else { vec![value] };
            for (word, at) in words.into_iter().zip((offset..).step_by(4)) {
                ll.store(word, ll.offset(to, Value::u64(at)), step.min(4));
            }
        }
        to
    }
}
