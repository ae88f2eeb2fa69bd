//! Making instructions.

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMBuilderRef;
use llvm_sys::{LLVMGEPFlagInBounds, LLVMGEPFlagNUSW, LLVMGEPFlagNUW};

use super::{Block, FloatCmp, IntCmp, Metadata, Opcode, Ordering, RmwOp, Type, UNNAMED, Value, context, raw};

/// A position at which instructions are added. Operations on constants are folded.
pub struct Builder(LLVMBuilderRef);

impl Drop for Builder {
    fn drop(&mut self) {
        unsafe { LLVMDisposeBuilder(self.0) }
    }
}

macro_rules! binary {
    ($($name:ident $opcode:ident)*) => {$(
        pub fn $name(&self, left: Value, right: Value) -> Value {
            self.binary(Opcode::$opcode, left, right)
        }
    )*};
}

impl Builder {
    pub fn at_end(block: Block) -> Self {
        let builder = Self(unsafe { LLVMCreateBuilderInContext(context()) });
        builder.move_to_end(block);
        builder
    }

    /// A builder in front of `instruction`, with its source location.
    pub fn before(instruction: Value) -> Self {
        let builder = Self(unsafe { LLVMCreateBuilderInContext(context()) });
        unsafe { LLVMPositionBuilderBefore(builder.0, instruction.0) };
        builder.set_location(instruction.location());
        builder
    }

    pub fn move_to_end(&self, block: Block) {
        unsafe { LLVMPositionBuilderAtEnd(self.0, block.0) }
    }

    pub fn block(&self) -> Block {
        Block(unsafe { LLVMGetInsertBlock(self.0) })
    }

    pub fn set_location(&self, location: Option<Metadata>) {
        unsafe { LLVMSetCurrentDebugLocation2(self.0, Metadata::or_null(location)) }
    }

    /// Adds an instruction that is in no block. It keeps its source location.
    pub fn insert(&self, instruction: Value) -> Value {
        let location = instruction.location();
        unsafe { LLVMInsertIntoBuilder(self.0, instruction.0) };
        instruction.set_location(location);
        instruction
    }

    pub fn ret(&self, value: Option<Value>) {
        match value {
            Some(value) if !value.ty().is_void() => unsafe { LLVMBuildRet(self.0, value.0) },
            _ => unsafe { LLVMBuildRetVoid(self.0) },
        };
    }

    pub fn br(&self, target: Block) -> Value {
        Value(unsafe { LLVMBuildBr(self.0, target.0) })
    }

    pub fn cond_br(&self, condition: Value, then: Block, otherwise: Block) -> Value {
        Value(unsafe { LLVMBuildCondBr(self.0, condition.0, then.0, otherwise.0) })
    }

    pub fn switch(&self, value: Value, default: Block) -> Value {
        Value(unsafe { LLVMBuildSwitch(self.0, value.0, default.0, 4) })
    }

    pub fn unreachable(&self) {
        unsafe { LLVMBuildUnreachable(self.0) };
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        assert!(left.ty() == right.ty(), "{opcode:?} of {left:?} and {right:?}");
        Value(unsafe { LLVMBuildBinOp(self.0, opcode.raw(), left.0, right.0, UNNAMED) })
    }

    binary!(add Add sub Sub mul Mul and And or Or xor Xor shl Shl lshr LShr ashr AShr);

    pub fn not(&self, value: Value) -> Value {
        self.xor(value, value.ty().all_ones())
    }

    pub fn neg(&self, value: Value) -> Value {
        self.sub(value.ty().zero(), value)
    }

    pub fn fneg(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildFNeg(self.0, value.0, UNNAMED) })
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildFreeze(self.0, value.0, UNNAMED) })
    }

    pub fn icmp(&self, predicate: IntCmp, left: Value, right: Value) -> Value {
        assert!(left.ty() == right.ty(), "comparing {left:?} and {right:?}");
        Value(unsafe { LLVMBuildICmp(self.0, predicate.raw(), left.0, right.0, UNNAMED) })
    }

    pub fn fcmp(&self, predicate: FloatCmp, left: Value, right: Value) -> Value {
        Value(unsafe { LLVMBuildFCmp(self.0, predicate.raw(), left.0, right.0, UNNAMED) })
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        Value(unsafe { LLVMBuildSelect(self.0, condition.0, then.0, otherwise.0, UNNAMED) })
    }

    /// A conversion, or `value` itself if it has the type already.
    pub fn cast(&self, opcode: Opcode, value: Value, to: Type) -> Value {
        Value(unsafe { LLVMBuildCast(self.0, opcode.raw(), value.0, to.0, UNNAMED) })
    }

    /// Extends or truncates an integer.
    pub fn resize(&self, value: Value, to: Type, signed: bool) -> Value {
        Value(unsafe { LLVMBuildIntCast2(self.0, value.0, to.0, signed.into(), UNNAMED) })
    }

    /// The same bits as another scalar type of that size, pointers included.
    pub fn reinterpret(&self, value: Value, to: Type) -> Value {
        match (value.ty().is_ptr(), to.is_ptr()) {
            (true, true) => self.cast(Opcode::AddrSpaceCast, value, to),
            (true, false) => self.reinterpret(self.cast(Opcode::PtrToInt, value, Type::int(64)), to),
            (false, true) => self.cast(Opcode::IntToPtr, self.reinterpret(value, Type::int(64)), to),
            (false, false) => self.cast(Opcode::BitCast, value, to),
        }
    }

    pub fn phi(&self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let phi = Value(unsafe { LLVMBuildPhi(self.0, ty.0, UNNAMED) });
        for &(value, from) in incoming {
            phi.add_incoming(value, from);
        }
        phi
    }

    /// A stack slot at the top of the current function.
    pub fn alloca(&self, ty: Type, align: u32) -> Value {
        let entry = self.block().function().entry_block();
        let top = entry.first().map_or_else(|| Self::at_end(entry), Self::before);
        top.set_location(None);
        let slot = Value(unsafe { LLVMBuildAlloca(top.0, ty.0, UNNAMED) });
        slot.set_align(align);
        slot
    }

    pub fn load(&self, ty: Type, pointer: Value, align: u32) -> Value {
        let load = Value(unsafe { LLVMBuildLoad2(self.0, ty.0, pointer.0, UNNAMED) });
        load.set_align(align);
        load
    }

    pub fn store(&self, value: Value, pointer: Value, align: u32) -> Value {
        let store = Value(unsafe { LLVMBuildStore(self.0, value.0, pointer.0) });
        store.set_align(align);
        store
    }

    fn gep_with(&self, flags: u32, ty: Type, pointer: Value, indices: &[Value]) -> Value {
        let count = indices.len() as u32;
        Value(unsafe {
            LLVMBuildGEPWithNoWrapFlags(self.0, ty.0, pointer.0, raw(indices), count, UNNAMED, flags)
        })
    }

    pub fn gep(&self, ty: Type, pointer: Value, indices: &[Value]) -> Value {
        self.gep_with(0, ty, pointer, indices)
    }

    /// An offset that stays in its object; if `forwards`, it is also not negative.
    pub fn inbounds_gep(&self, ty: Type, pointer: Value, indices: &[Value], forwards: bool) -> Value {
        let flags = LLVMGEPFlagInBounds | LLVMGEPFlagNUSW | if forwards { LLVMGEPFlagNUW } else { 0 };
        self.gep_with(flags, ty, pointer, indices)
    }

    /// `pointer` plus a number of bytes.
    pub fn offset(&self, pointer: Value, bytes: Value) -> Value {
        self.gep(Type::int(8), pointer, &[bytes])
    }

    pub fn extract(&self, aggregate: Value, index: u64) -> Value {
        Value(unsafe { LLVMBuildExtractValue(self.0, aggregate.0, index as u32, UNNAMED) })
    }

    pub fn insert_value(&self, aggregate: Value, member: Value, index: u64) -> Value {
        Value(unsafe { LLVMBuildInsertValue(self.0, aggregate.0, member.0, index as u32, UNNAMED) })
    }

    pub fn extract_lane(&self, vector: Value, index: u64) -> Value {
        Value(unsafe { LLVMBuildExtractElement(self.0, vector.0, Value::u32(index as u32).0, UNNAMED) })
    }

    pub fn insert_lane(&self, vector: Value, lane: Value, index: u64) -> Value {
        Value(unsafe {
            LLVMBuildInsertElement(self.0, vector.0, lane.0, Value::u32(index as u32).0, UNNAMED)
        })
    }

    /// The members of a struct, array or vector.
    pub fn unpack(&self, value: Value) -> Vec<Value> {
        let is_vector = value.ty().kind() == super::TypeKind::Vector;
        let member =
            |index| if is_vector { self.extract_lane(value, index) } else { self.extract(value, index) };
        (0..value.ty().count()).map(member).collect()
    }

    /// A struct, array or vector of type `ty` with these members.
    pub fn pack(&self, ty: Type, members: &[Value]) -> Value {
        (0..).zip(members).fold(ty.poison(), |whole, (index, &member)| match ty.kind() {
            super::TypeKind::Vector => self.insert_lane(whole, member, index),
            _ => self.insert_value(whole, member, index),
        })
    }

    pub fn call_as(&self, ty: Type, callee: Value, args: &[Value]) -> Value {
        Value(unsafe { LLVMBuildCall2(self.0, ty.0, callee.0, raw(args), args.len() as u32, UNNAMED) })
    }

    pub fn call(&self, function: Value, args: &[Value]) -> Value {
        self.call_as(function.value_type(), function, args)
    }

    /// Calls the function `name`, which is declared first if the module lacks it.
    pub fn call_named(&self, name: &str, result: Type, args: &[Value]) -> Value {
        let ty = Type::function(result, &args.iter().map(|arg| arg.ty()).collect::<Vec<_>>());
        let module = unsafe { LLVMGetGlobalParent(self.block().function().0) };
        let callee =
            Value(unsafe { LLVMGetOrInsertFunction(module, name.as_ptr().cast(), name.len(), ty.0) });
        self.call_as(ty, callee, args)
    }

    /// Calls LLVM's intrinsic `name`, such as `llvm.ctpop`, instantiated for `types`.
    pub fn intrinsic(&self, name: &str, types: &[Type], args: &[Value]) -> Value {
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        assert!(id != 0, "LLVM has no intrinsic `{name}`");
        let module = unsafe { LLVMGetGlobalParent(self.block().function().0) };
        self.call(Value(unsafe { LLVMGetIntrinsicDeclaration(module, id, raw(types), types.len()) }), args)
    }

    /// Calls an intrinsic that is instantiated for its first argument's type.
    pub fn math(&self, name: &str, args: &[Value]) -> Value {
        self.intrinsic(name, &[args[0].ty()], args)
    }

    pub fn asm(
        &self,
        result: Type,
        text: &str,
        constraints: &str,
        has_side_effects: bool,
        args: &[Value],
    ) -> Value {
        let ty = Type::function(result, &args.iter().map(|arg| arg.ty()).collect::<Vec<_>>());
        self.call_as(ty, Value::asm(ty, text, constraints, has_side_effects), args).add_flags(&["nounwind"])
    }

    pub fn memcpy(&self, to: Value, to_align: u32, from: Value, from_align: u32, size: Value) -> Value {
        Value(unsafe { LLVMBuildMemCpy(self.0, to.0, to_align, from.0, from_align, size.0) })
    }

    pub fn memmove(&self, to: Value, to_align: u32, from: Value, from_align: u32, size: Value) -> Value {
        Value(unsafe { LLVMBuildMemMove(self.0, to.0, to_align, from.0, from_align, size.0) })
    }

    pub fn memset(&self, to: Value, align: u32, byte: Value, size: Value) -> Value {
        Value(unsafe { LLVMBuildMemSet(self.0, to.0, byte.0, size.0, align) })
    }

    pub fn atomic_rmw(&self, op: RmwOp, pointer: Value, value: Value, ordering: Ordering) -> Value {
        Value(unsafe { LLVMBuildAtomicRMW(self.0, op.raw(), pointer.0, value.0, ordering.raw(), 0) })
    }

    pub fn cmpxchg(
        &self,
        pointer: Value,
        old: Value,
        new: Value,
        success: Ordering,
        failure: Ordering,
    ) -> Value {
        Value(unsafe {
            LLVMBuildAtomicCmpXchg(self.0, pointer.0, old.0, new.0, success.raw(), failure.raw(), 0)
        })
    }

    pub fn fence(&self, ordering: Ordering, single_thread: bool) {
        unsafe { LLVMBuildFence(self.0, ordering.raw(), single_thread.into(), UNNAMED) };
    }
}
