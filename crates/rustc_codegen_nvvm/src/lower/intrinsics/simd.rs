//! The `simd_*` intrinsics, lane by lane: a GPU thread has no vector unit.

use nvvm_ir::llvm::{FloatCmp, IntCmp, Opcode, Type, Value};
use rustc_codegen_ssa::mir::operand::OperandValue;
use rustc_codegen_ssa::mir::place::PlaceRef;
use rustc_codegen_ssa::traits::*;
use rustc_middle::ty::layout::LayoutOf;
use rustc_middle::ty::{Instance, Ty};

use super::Operand;
use crate::lower::Bx;

/// The lanes of a vector, or one scalar.
struct Lanes<'tcx> {
    values: Vec<Value>,
    element: Ty<'tcx>,
    is_vector: bool,
}

type Outcome<T> = Result<T, &'static str>;

const MISMATCH: &str = "the types of its operands and result do not fit each other";

impl<'tcx> Bx<'_, 'tcx> {
    pub(super) fn simd(
        &mut self,
        name: &str,
        instance: Instance<'tcx>,
        args: &[Operand<'tcx>],
        result: PlaceRef<'tcx, Value>,
    ) -> Outcome<()> {
        let args: Vec<_> = args.iter().map(|arg| self.lanes(arg)).collect();
        let (count, element) = self.shape(result.layout.ty);
        let ty = self.backend_type(self.layout_of(element));
        let (first, ll) = (&args[0], &self.ll);
        if !first.is_vector && !matches!(name, "splat" | "select_bitmask") {
            return Err("its first operand is no SIMD vector");
        }
        let lanes = match name {
            "splat" => vec![first.values[0]; count],
            "extract" | "extract_dyn" => {
                let vector = ll.pack(first.values[0].ty().array(first.values.len() as u64), &first.values);
                vec![self.extract_element(vector, args[1].values[0])]
            }
            "insert" | "insert_dyn" if args[2].element == first.element => {
                let is_chosen = |at| ll.icmp(IntCmp::Eq, args[1].values[0], Value::u32(at));
                (0..)
                    .zip(&first.values)
                    .map(|(at, &old)| ll.select(is_chosen(at), args[2].values[0], old))
                    .collect()
            }
            "shuffle" => {
                let both = [&first.values[..], &args[1].values].concat();
                let pick = |index: &Value| both.get(index.as_uint()? as usize).copied();
                args[2].values.iter().map(pick).collect::<Option<_>>().ok_or("an index is out of range")?
            }
            "bitmask" => self.bitmask(&first.values, ty, count),
            "select_bitmask" => {
                let width = first.values[0].ty().bits() as usize;
                let choose = |at: usize| {
                    let word = *first.values.get(at / width)?;
                    let bit = ll.resize(
                        ll.lshr(word, word.ty().constant((at % width) as u128)),
                        Type::bool(),
                        false,
                    );
                    Some(ll.select(bit, *args[1].values.get(at)?, *args[2].values.get(at)?))
                };
                (0..count).map(choose).collect::<Option<_>>().ok_or(MISMATCH)?
            }
            "gather" | "scatter" | "masked_load" | "masked_store" => {
                self.masked_access(name, instance, &args)?
            }
            _ if name.starts_with("reduce_") => vec![self.reduce(&name[7..], &args)?],
            _ if args.iter().any(|arg| arg.values.len() != count) => return Err(MISMATCH),
            _ => {
                let lane = |at: usize| args.iter().map(|arg| arg.values[at]).collect::<Vec<_>>();
                (0..count)
                    .map(|at| self.lane(name, &lane(at), first.element, element))
                    .collect::<Outcome<_>>()?
            }
        };
        if result.layout.is_zst() {
            return Ok(());
        }
        let lanes: Vec<_> = lanes.into_iter().map(|lane| self.from_immediate(lane)).collect();
        if lanes.len() != count || lanes.iter().any(|lane| lane.ty() != ty) {
            return Err(MISMATCH);
        }
        let whole = if count == 1 { lanes[0] } else { self.ll.pack(ty.array(count as u64), &lanes) };
        self.store_to_place(whole, result.val);
        Ok(())
    }

    /// The number and type of the lanes of a vector or array. Anything else is one lane.
    fn shape(&self, ty: Ty<'tcx>) -> (usize, Ty<'tcx>) {
        if ty.is_simd() {
            let (count, element) = ty.simd_size_and_type(self.tcx);
            (count as usize, element)
        } else if ty.is_array() {
            (self.layout_of(ty).fields.count(), ty.sequence_element_type(self.tcx))
        } else {
            (1, ty)
        }
    }

    fn lanes(&mut self, operand: &Operand<'tcx>) -> Lanes<'tcx> {
        let (count, element) = self.shape(operand.layout.ty);
        let ty = self.backend_type(self.layout_of(element)).array(count as u64);
        let mut values = match operand.val {
            OperandValue::Immediate(value) if element == operand.layout.ty => vec![value],
            OperandValue::Immediate(vector) => self.ll.unpack(vector),
            OperandValue::Ref(place) => {
                let vector =
                    self.constant_at(place.llval, ty).unwrap_or_else(|| self.load_from_place(ty, place));
                self.ll.unpack(vector)
            }
            OperandValue::Pair(..) | OperandValue::ZeroSized => vec![ty.element().poison()],
        };
        values.truncate(count);
        Lanes { values, element, is_vector: operand.layout.ty.is_simd() }
    }

    /// The array of integers in an anonymous constant, which is how a packed vector of indices arrives.
    fn constant_at(&self, address: Value, ty: Type) -> Option<Value> {
        let (memory, _) = *self
            .allocations
            .borrow()
            .iter()
            .find(|(_, known)| **known == address && ty.element().is_int())?
            .0;
        let memory = memory.inner();
        let bytes = memory.inspect_with_uninit_and_ptr_outside_interpreter(0..memory.len());
        let number = |bytes: &[u8]| {
            ty.element().constant(bytes.iter().rev().fold(0, |n, &byte| n << 8 | u128::from(byte)))
        };
        let lanes: Vec<_> =
            bytes.chunks(ty.element().bits() as usize / 8).take(ty.count() as usize).map(number).collect();
        memory.mutability.is_not().then(|| ty.element().array_of(&lanes))
    }

    fn is_set(&self, mask: Value) -> Value {
        self.ll.icmp(IntCmp::Slt, mask, mask.ty().zero())
    }

    /// One bit for each lane, in `count` words of type `word`.
    fn bitmask(&self, masks: &[Value], word: Type, count: usize) -> Vec<Value> {
        let ll = &self.ll;
        let bit = |(at, &mask): (u128, &Value)| {
            ll.shl(ll.resize(self.is_set(mask), word, false), word.constant(at))
        };
        let pack = |masks: &[Value]| (0..).zip(masks).map(bit).fold(word.zero(), |all, bit| ll.or(all, bit));
        let mut words: Vec<_> = masks.chunks(word.bits().max(1) as usize).map(pack).collect();
        words.resize(count.max(words.len()), word.zero());
        words
    }

    fn masked_access(
        &mut self,
        name: &str,
        instance: Instance<'tcx>,
        args: &[Lanes<'tcx>],
    ) -> Outcome<Vec<Value>> {
        let is_contiguous = name.starts_with("masked");
        let (masks, values) = if is_contiguous { (&args[0], &args[2]) } else { (&args[2], &args[0]) };
        let count = values.values.len();
        if masks.values.len() != count || args[1].values.len() != if is_contiguous { 1 } else { count } {
            return Err(MISMATCH);
        }
        // The fourth generic argument of a contiguous access starts with the variant `Unaligned`.
        let is_unaligned = is_contiguous && instance.args.const_at(3).to_branch()[0].to_leaf().is_null();
        let align = if is_unaligned { 1 } else { self.layout_of(values.element).align.bytes() as u32 };
        let mut lanes = Vec::new();
        for (at, (&mask, &value)) in masks.values.iter().zip(&values.values).enumerate() {
            let (before, access, after) =
                (self.llbb(), self.append_sibling_block(""), self.append_sibling_block(""));
            let ll = &self.ll;
            ll.cond_br(self.is_set(mask), access, after);
            ll.move_to_end(access);
            let pointers = &args[1].values;
            let address = if is_contiguous {
                ll.gep(value.ty(), pointers[0], &[Value::u64(at as u64)])
            } else {
                pointers[at]
            };
            let loaded =
                matches!(name, "gather" | "masked_load").then(|| ll.load(value.ty(), address, align));
            if loaded.is_none() {
                ll.store(value, address, align);
            }
            ll.br(after);
            ll.move_to_end(after);
            lanes.extend(loaded.map(|loaded| ll.phi(value.ty(), &[(value, before), (loaded, access)])));
        }
        Ok(lanes)
    }

    fn reduce(&self, name: &str, args: &[Lanes<'tcx>]) -> Outcome<Value> {
        let (element, lanes) = (args[0].element, args[0].values.iter().copied());
        let (operation, lanes): (_, Vec<_>) = match name {
            "all" | "any" => {
                (if name == "all" { "and" } else { "or" }, lanes.map(|lane| self.is_set(lane)).collect())
            }
            "add_ordered" | "mul_ordered" => {
                (&name[..3], [args[1].values[0]].into_iter().chain(lanes).collect())
            }
            _ => (name.trim_end_matches("_unordered"), lanes.collect()),
        };
        lanes[1..]
            .iter()
            .try_fold(lanes[0], |total, &lane| self.lane(operation, &[total, lane], element, element))
    }

    /// One lane of an operation from lanes of type `from` to lanes of type `to`.
    fn lane(&self, name: &str, args: &[Value], from: Ty<'tcx>, to: Ty<'tcx>) -> Outcome<Value> {
        let (ll, x, result) = (&self.ll, args[0], self.backend_type(self.layout_of(to)));
        let (is_float, is_signed) = (from.is_floating_point(), from.is_signed());
        let signed = |yes, no| if is_signed { yes } else { no };
        let arithmetic = |float, int| {
            if is_float { self.float_binary(float, x, args[1]) } else { ll.binary(int, x, args[1]) }
        };
        let compare = |float, if_signed, if_unsigned| {
            let holds = match is_float {
                true => self.float_compare(float, x, args[1]),
                false => ll.icmp(if is_signed { if_signed } else { if_unsigned }, x, args[1]),
            };
            ll.resize(holds, result, true)
        };
        let unsupported = "it is not defined for this lane type";
        Ok(match name {
            "eq" => compare(FloatCmp::Oeq, IntCmp::Eq, IntCmp::Eq),
            "ne" => compare(FloatCmp::Une, IntCmp::Ne, IntCmp::Ne),
            "lt" => compare(FloatCmp::Olt, IntCmp::Slt, IntCmp::Ult),
            "le" => compare(FloatCmp::Ole, IntCmp::Sle, IntCmp::Ule),
            "gt" => compare(FloatCmp::Ogt, IntCmp::Sgt, IntCmp::Ugt),
            "ge" => compare(FloatCmp::Oge, IntCmp::Sge, IntCmp::Uge),
            "select" => ll.select(self.is_set(x), args[1], args[2]),
            "cast_ptr" | "expose_provenance" | "with_exposed_provenance" => ll.reinterpret(x, result),
            "arith_offset" => {
                let pointee = self.layout_of(from.builtin_deref(true).ok_or(unsupported)?);
                ll.gep(self.backend_type(pointee), x, &[args[1]])
            }
            _ if !from.is_numeric() => return Err(unsupported),
            "cast" | "as" => match (is_float, to.is_floating_point()) {
                (true, true) => self.float_resize(x, result),
                (true, false) => self.float_to_int(x, result, to.is_signed(), name == "as"),
                (false, true) => self.int_to_float(x, result, is_signed),
                (false, false) => ll.resize(x, result, is_signed),
            },
            "add" => arithmetic(Opcode::FAdd, Opcode::Add),
            "sub" => arithmetic(Opcode::FSub, Opcode::Sub),
            "mul" => arithmetic(Opcode::FMul, Opcode::Mul),
            "div" => arithmetic(Opcode::FDiv, signed(Opcode::SDiv, Opcode::UDiv)),
            "rem" => arithmetic(Opcode::FRem, signed(Opcode::SRem, Opcode::URem)),
            "neg" if is_float => self.float_negate(x),
            _ if is_float => {
                let name = match name {
                    "min" | "fmin" => "minnum",
                    "max" | "fmax" => "maxnum",
                    "relaxed_fma" => "fmuladd",
                    "fabs" | "floor" | "fma" => name,
                    _ => name.trim_start_matches('f'),
                };
                self.float_function(name, args).ok_or(unsupported)?
            }
            "neg" => ll.neg(x),
            "and" => ll.and(x, args[1]),
            "or" => ll.or(x, args[1]),
            "xor" => ll.xor(x, args[1]),
            "shl" => ll.shl(x, args[1]),
            "shr" => ll.binary(signed(Opcode::AShr, Opcode::LShr), x, args[1]),
            "min" | "max" => ll.math(&format!("llvm.{}{name}", if is_signed { 's' } else { 'u' }), args),
            "funnel_shl" | "funnel_shr" => {
                self.scalar(&format!("unchecked_{name}"), args, false).ok_or(unsupported)?
            }
            "carryless_mul" => {
                (0..result.bits().into()).map(|bit| result.constant(bit)).fold(result.zero(), |sum, bit| {
                    let is_one = ll.resize(ll.lshr(args[1], bit), Type::bool(), false);
                    ll.xor(sum, ll.select(is_one, ll.shl(x, bit), result.zero()))
                })
            }
            _ => self.scalar(name, args, is_signed).ok_or(unsupported)?,
        })
    }
}
