//! The one implementation of `BuilderMethods`. Anything longer than a few lines is in a sibling file.

use nvvm_ir::llvm::{Block, Builder, FloatCmp, IntCmp, Metadata, Opcode, Ordering, RmwOp, Type, Value};
use rustc_abi::{Align, Scalar, Size, WrappingRange};
use rustc_ast::expand::typetree::FncTree;
use rustc_codegen_ssa::MemFlags;
use rustc_codegen_ssa::common::{AtomicRmwBinOp, IntPredicate, RealPredicate, SynchronizationScope};
use rustc_codegen_ssa::mir::operand::OperandRef;
use rustc_codegen_ssa::mir::place::PlaceRef;
use rustc_codegen_ssa::traits::*;
use rustc_middle::middle::codegen_fn_attrs::CodegenFnAttrs;
use rustc_middle::ty::{AtomicOrdering, Instance, Ty};
use rustc_span::Span;
use rustc_target::callconv::FnAbi;

use super::memory::apply_flags;
use super::{Bx, Cx};

type Abi<'tcx> = FnAbi<'tcx, Ty<'tcx>>;

const NO_UNWINDING: &str = "a GPU cannot unwind";

macro_rules! binary {
    ($this:ident, $a:ident, $b:ident: $($($method:ident)|+ => $body:expr;)*) => {$($(
        fn $method(&mut $this, $a: Value, $b: Value) -> Value {
            $body
        }
    )+)*};
}

macro_rules! conversions {
    ($this:ident, $x:ident, $to:ident: $($($method:ident)|+ => $body:expr;)*) => {$($(
        fn $method(&mut $this, $x: Value, $to: Type) -> Value {
            $body
        }
    )+)*};
}

fn bytes(align: Align) -> u32 {
    align.bytes() as u32
}

fn ordering(order: AtomicOrdering) -> Ordering {
    match order {
        AtomicOrdering::Relaxed => Ordering::Relaxed,
        AtomicOrdering::Release => Ordering::Release,
        AtomicOrdering::Acquire => Ordering::Acquire,
        AtomicOrdering::AcqRel => Ordering::AcqRel,
        AtomicOrdering::SeqCst => Ordering::SeqCst,
    }
}

impl<'a, 'tcx> BuilderMethods<'a, 'tcx> for Bx<'a, 'tcx> {
    type CodegenCx = Cx<'tcx>;

    fn build(cx: &'a Cx<'tcx>, block: Block) -> Self {
        Self { cx, ll: Builder::at_end(block) }
    }

    fn cx(&self) -> &Cx<'tcx> {
        self.cx
    }

    fn llbb(&self) -> Block {
        self.ll.block()
    }

    fn set_span(&mut self, _: Span) {}

    fn append_block(_: &'a Cx<'tcx>, function: Value, _: &str) -> Block {
        function.append_block()
    }

    fn append_sibling_block(&mut self, _: &str) -> Block {
        self.llbb().function().append_block()
    }

    fn switch_to_block(&mut self, block: Block) {
        self.ll.move_to_end(block);
    }

    fn ret_void(&mut self) {
        self.ll.ret(None);
    }

    fn ret(&mut self, value: Value) {
        self.ll.ret(Some(value));
    }

    fn br(&mut self, target: Block) {
        self.ll.br(target);
    }

    fn cond_br(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.ll.cond_br(condition, then, otherwise);
    }

    fn switch(&mut self, value: Value, default: Block, cases: impl ExactSizeIterator<Item = (u128, Block)>) {
        let switch = self.ll.switch(value, default);
        cases.for_each(|(case, target)| switch.add_case(value.ty().constant(case), target));
    }

    fn unreachable(&mut self) {
        self.ll.unreachable();
    }

    binary! { self, a, b:
        add => self.ll.add(a, b);
        sub => self.ll.sub(a, b);
        mul => self.ll.mul(a, b);
        and => self.ll.and(a, b);
        or => self.ll.or(a, b);
        xor => self.ll.xor(a, b);
        shl => self.ll.shl(a, b);
        lshr => self.ll.lshr(a, b);
        ashr => self.ll.ashr(a, b);
        udiv => self.ll.binary(Opcode::UDiv, a, b);
        sdiv => self.ll.binary(Opcode::SDiv, a, b);
        urem => self.ll.binary(Opcode::URem, a, b);
        srem => self.ll.binary(Opcode::SRem, a, b);
        exactudiv => self.udiv(a, b).exact();
        exactsdiv => self.sdiv(a, b).exact();
        unchecked_uadd => self.add(a, b).no_wrap(true, false);
        unchecked_usub => self.sub(a, b).no_wrap(true, false);
        unchecked_umul => self.mul(a, b).no_wrap(true, false);
        unchecked_sadd => self.add(a, b).no_wrap(false, true);
        unchecked_ssub => self.sub(a, b).no_wrap(false, true);
        unchecked_smul => self.mul(a, b).no_wrap(false, true);
        unchecked_suadd => self.add(a, b).no_wrap(true, true);
        unchecked_susub => self.sub(a, b).no_wrap(true, true);
        unchecked_sumul => self.mul(a, b).no_wrap(true, true);
        fadd => self.float_binary(Opcode::FAdd, a, b);
        fsub => self.float_binary(Opcode::FSub, a, b);
        fmul => self.float_binary(Opcode::FMul, a, b);
        fdiv => self.float_binary(Opcode::FDiv, a, b);
        frem | frem_fast | frem_algebraic => self.float_binary(Opcode::FRem, a, b);
        fadd_fast | fadd_algebraic => self.fadd(a, b).algebraic();
        fsub_fast | fsub_algebraic => self.fsub(a, b).algebraic();
        fmul_fast | fmul_algebraic => self.fmul(a, b).algebraic();
        fdiv_fast | fdiv_algebraic => self.fdiv(a, b).algebraic();
    }

    conversions! { self, x, to:
        trunc | zext => self.ll.resize(x, to, false);
        sext => self.ll.resize(x, to, true);
        unchecked_utrunc => if x.ty() == to { x } else { self.trunc(x, to).no_wrap(true, false) };
        fptoui_sat => self.float_to_int(x, to, false, true);
        fptosi_sat => self.float_to_int(x, to, true, true);
        fptoui => self.float_to_int(x, to, false, false);
        fptosi => self.float_to_int(x, to, true, false);
        uitofp => self.int_to_float(x, to, false);
        sitofp => self.int_to_float(x, to, true);
        fptrunc | fpext => self.float_resize(x, to);
        ptrtoint => self.ll.cast(Opcode::PtrToInt, x, to);
        inttoptr => self.ll.cast(Opcode::IntToPtr, x, to);
        bitcast => self.transmute(x, to);
        pointercast => self.ll.reinterpret(x, to);
    }

    fn intcast(&mut self, value: Value, to: Type, signed: bool) -> Value {
        self.ll.resize(value, to, signed)
    }

    fn cast_float_to_int(&mut self, signed: bool, value: Value, to: Type) -> Value {
        self.float_to_int(value, to, signed, true)
    }

    fn neg(&mut self, value: Value) -> Value {
        self.ll.neg(value)
    }

    fn fneg(&mut self, value: Value) -> Value {
        self.float_negate(value)
    }

    fn not(&mut self, value: Value) -> Value {
        self.ll.not(value)
    }

    fn checked_binop(&mut self, operation: OverflowOp, ty: Ty<'tcx>, a: Value, b: Value) -> (Value, Value) {
        let name = match operation {
            // LLVM reasons better about a comparison than about the intrinsic.
            OverflowOp::Sub if !ty.is_signed() => return (self.sub(a, b), self.ll.icmp(IntCmp::Ult, a, b)),
            OverflowOp::Add if !ty.is_signed() => {
                let sum = self.add(a, b);
                return (sum, self.ll.icmp(IntCmp::Ult, sum, a));
            }
            OverflowOp::Add => "add",
            OverflowOp::Sub => "sub",
            OverflowOp::Mul => "mul",
        };
        let pair = self
            .ll
            .math(&format!("llvm.{}{name}.with.overflow", if ty.is_signed() { 's' } else { 'u' }), &[a, b]);
        (self.ll.extract(pair, 0), self.ll.extract(pair, 1))
    }

    fn from_immediate(&mut self, value: Value) -> Value {
        if value.ty() == Type::bool() { self.zext(value, Type::int(8)) } else { value }
    }

    fn to_immediate_scalar(&mut self, value: Value, scalar: Scalar) -> Value {
        if scalar.is_bool() { self.unchecked_utrunc(value, Type::bool()) } else { value }
    }

    fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        let predicate = match predicate {
            IntPredicate::IntEQ => IntCmp::Eq,
            IntPredicate::IntNE => IntCmp::Ne,
            IntPredicate::IntUGT => IntCmp::Ugt,
            IntPredicate::IntUGE => IntCmp::Uge,
            IntPredicate::IntULT => IntCmp::Ult,
            IntPredicate::IntULE => IntCmp::Ule,
            IntPredicate::IntSGT => IntCmp::Sgt,
            IntPredicate::IntSGE => IntCmp::Sge,
            IntPredicate::IntSLT => IntCmp::Slt,
            IntPredicate::IntSLE => IntCmp::Sle,
        };
        self.ll.icmp(predicate, a, b)
    }

    fn fcmp(&mut self, predicate: RealPredicate, a: Value, b: Value) -> Value {
        use FloatCmp::*;
        // Both enumerations are in LLVM's order.
        let all = [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True];
        self.float_compare(all[predicate as usize], a, b)
    }

    fn three_way_compare(&mut self, ty: Ty<'tcx>, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|value| self.from_immediate(value));
        self.ll.intrinsic(
            if ty.is_signed() { "llvm.scmp" } else { "llvm.ucmp" },
            &[Type::int(8), a.ty()],
            &[a, b],
        )
    }

    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.ll.select(condition, then, otherwise)
    }

    fn alloca(&mut self, size: Size, align: Align) -> Value {
        self.ll.alloca(Type::bytes(size.bytes()), bytes(align))
    }

    fn scalable_alloca(&mut self, _: u64, _: Align, _: Ty<'_>) -> Value {
        self.fatal("a GPU does not have scalable vectors")
    }

    fn load(&mut self, ty: Type, pointer: Value, align: Align) -> Value {
        self.ll.load(ty, pointer, bytes(align))
    }

    fn volatile_load(&mut self, ty: Type, pointer: Value) -> Value {
        let load = self.ll.load(ty, pointer, self.module.align_of(ty));
        load.set_volatile(true);
        load
    }

    fn load_operand(&mut self, place: PlaceRef<'tcx, Value>) -> OperandRef<'tcx, Value> {
        OperandRef { val: self.read(place, false), layout: place.layout, move_annotation: None }
    }

    fn write_operand_repeatedly(
        &mut self,
        element: OperandRef<'tcx, Value>,
        count: u64,
        array: PlaceRef<'tcx, Value>,
    ) {
        self.fill(element, count, array);
    }

    fn range_metadata(&mut self, load: Value, range: WrappingRange) {
        if self.config.optimize && load.is(Opcode::Load) {
            let bounds =
                [range.start, range.end.wrapping_add(1)].map(|it| Metadata::constant(load.ty().constant(it)));
            load.set_metadata("range", Some(Metadata::node(&bounds)));
        }
    }

    fn nonnull_metadata(&mut self, load: Value) {
        load.set_metadata("nonnull", Some(Metadata::node(&[])));
    }

    /// libnvvm takes an invariant load to be from global memory, which a vtable in a constant may not be.
    fn set_invariant_load(&mut self, _: Value) {}

    fn store(&mut self, value: Value, pointer: Value, align: Align) -> Value {
        self.ll.store(value, pointer, bytes(align))
    }

    fn store_with_flags(&mut self, value: Value, pointer: Value, align: Align, flags: MemFlags) -> Value {
        let store =
            self.store(value, pointer, if flags.contains(MemFlags::UNALIGNED) { Align::ONE } else { align });
        store.set_volatile(flags.contains(MemFlags::VOLATILE));
        store
    }

    fn gep(&mut self, ty: Type, pointer: Value, indices: &[Value]) -> Value {
        self.ll.gep(ty, pointer, indices)
    }

    fn inbounds_gep(&mut self, ty: Type, pointer: Value, indices: &[Value]) -> Value {
        self.ll.inbounds_gep(ty, pointer, indices, false)
    }

    fn inbounds_nuw_gep(&mut self, ty: Type, pointer: Value, indices: &[Value]) -> Value {
        self.ll.inbounds_gep(ty, pointer, indices, true)
    }

    fn memcpy(
        &mut self,
        to: Value,
        to_align: Align,
        from: Value,
        from_align: Align,
        size: Value,
        flags: MemFlags,
        _: Option<FncTree>,
    ) {
        let to_align = if flags.contains(MemFlags::UNALIGNED) { Align::ONE } else { to_align };
        apply_flags(self.ll.memcpy(to, bytes(to_align), from, bytes(from_align), size), flags);
    }

    fn memmove(
        &mut self,
        to: Value,
        to_align: Align,
        from: Value,
        from_align: Align,
        size: Value,
        flags: MemFlags,
    ) {
        apply_flags(self.ll.memmove(to, bytes(to_align), from, bytes(from_align), size), flags);
    }

    fn memset(&mut self, to: Value, byte: Value, size: Value, align: Align, flags: MemFlags) {
        apply_flags(self.ll.memset(to, bytes(align), byte, size), flags);
    }

    fn lifetime_start(&mut self, slot: Value, size: Size) {
        if self.config.optimize && size.bytes() > 0 && slot.is(Opcode::Alloca) {
            self.ll.math("llvm.lifetime.start", &[slot]);
        }
    }

    fn lifetime_end(&mut self, slot: Value, size: Size) {
        if self.config.optimize && size.bytes() > 0 && slot.is(Opcode::Alloca) {
            self.ll.math("llvm.lifetime.end", &[slot]);
        }
    }

    fn extract_element(&mut self, vector: Value, index: Value) -> Value {
        let pick = |others, (at, lane)| {
            self.ll.select(self.ll.icmp(IntCmp::Eq, index, index.ty().constant(at)), lane, others)
        };
        (0..).zip(self.ll.unpack(vector)).fold(vector.ty().element().poison(), pick)
    }

    fn vector_splat(&mut self, count: usize, lane: Value) -> Value {
        self.ll.pack(lane.ty().array(count as u64), &vec![lane; count])
    }

    fn extract_value(&mut self, aggregate: Value, index: u64) -> Value {
        self.ll.extract(aggregate, index)
    }

    fn insert_value(&mut self, aggregate: Value, member: Value, index: u64) -> Value {
        self.ll.insert_value(aggregate, member, index)
    }

    fn atomic_load(&mut self, ty: Type, pointer: Value, order: AtomicOrdering, size: Size) -> Value {
        let load = self.ll.load(ty, pointer, size.bytes() as u32);
        load.set_ordering(ordering(order));
        load
    }

    fn atomic_store(&mut self, value: Value, pointer: Value, order: AtomicOrdering, size: Size) {
        self.ll.store(value, pointer, size.bytes() as u32).set_ordering(ordering(order));
    }

    fn atomic_cmpxchg(
        &mut self,
        pointer: Value,
        old: Value,
        new: Value,
        success: AtomicOrdering,
        failure: AtomicOrdering,
        _: bool,
    ) -> (Value, Value) {
        let pair = self.ll.cmpxchg(pointer, old, new, ordering(success), ordering(failure));
        (self.ll.extract(pair, 0), self.ll.extract(pair, 1))
    }

    fn atomic_rmw(
        &mut self,
        op: AtomicRmwBinOp,
        pointer: Value,
        value: Value,
        order: AtomicOrdering,
        is_pointer: bool,
    ) -> Value {
        use RmwOp::*;
        // Both enumerations are in LLVM's order.
        let op = [Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin][op as usize];
        let old = self.ll.atomic_rmw(op, pointer, value, ordering(order));
        if is_pointer { self.ll.reinterpret(old, Type::ptr()) } else { old }
    }

    fn atomic_fence(&mut self, order: AtomicOrdering, scope: SynchronizationScope) {
        self.ll.fence(ordering(order), matches!(scope, SynchronizationScope::SingleThread));
    }

    fn call(
        &mut self,
        ty: Type,
        _: Option<&CodegenFnAttrs>,
        abi: Option<&Abi<'tcx>>,
        callee: Value,
        args: &[Value],
        _: Option<&()>,
        _: Option<Instance<'tcx>>,
    ) -> Value {
        let fit =
            |(&arg, ty): (&Value, Type)| if arg.ty() == ty { arg } else { self.ll.reinterpret(arg, ty) };
        let args: Vec<_> = args.iter().zip(ty.params()).map(fit).collect();
        let call = self.ll.call_as(ty, callee, &args).add_flags(&["convergent", "nounwind"]);
        if abi.is_some_and(|abi| abi.ret.layout.is_uninhabited()) {
            call.add_flags(&["noreturn"]);
        }
        call
    }

    /// PTX has no tail calls. In release, LLVM turns those of a function to itself into a loop.
    fn tail_call(
        &mut self,
        ty: Type,
        attrs: Option<&CodegenFnAttrs>,
        abi: &Abi<'tcx>,
        callee: Value,
        args: &[Value],
        _: Option<&()>,
        instance: Option<Instance<'tcx>>,
    ) {
        let result = self.call(ty, attrs, Some(abi), callee, args, None, instance);
        self.ret(result);
    }

    fn invoke(
        &mut self,
        ty: Type,
        attrs: Option<&CodegenFnAttrs>,
        abi: Option<&Abi<'tcx>>,
        callee: Value,
        args: &[Value],
        then: Block,
        _: Block,
        _: Option<&()>,
        instance: Option<Instance<'tcx>>,
    ) -> Value {
        let result = self.call(ty, attrs, abi, callee, args, None, instance);
        self.br(then);
        result
    }

    fn va_arg(&mut self, _: Value, _: Type) -> Value {
        self.fatal("C-variadic functions are not supported on a GPU")
    }

    // `invoke` never branches to a landing pad, so what MIR still has of cleanup code is unreachable.

    fn apply_attrs_to_cleanup_callsite(&mut self, _: Value) {}

    fn set_personality_fn(&mut self, _: Value) {}

    fn cleanup_landing_pad(&mut self, _: Value) -> (Value, Value) {
        (Type::ptr().poison(), Type::int(32).poison())
    }

    fn filter_landing_pad(&mut self, _: Value) {}

    fn resume(&mut self, _: Value, _: Value) {
        self.unreachable();
    }

    fn cleanup_pad(&mut self, _: Option<Value>, _: &[Value]) {
        self.fatal(NO_UNWINDING)
    }

    fn cleanup_ret(&mut self, (): &(), _: Option<Block>) {
        self.fatal(NO_UNWINDING)
    }

    fn catch_pad(&mut self, _: Value, _: &[Value]) {
        self.fatal(NO_UNWINDING)
    }

    fn catch_switch(&mut self, _: Option<Value>, _: Option<Block>, _: &[Block]) -> Value {
        self.fatal(NO_UNWINDING)
    }
}
