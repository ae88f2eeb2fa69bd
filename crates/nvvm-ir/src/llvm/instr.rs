//! Reading and editing instructions.

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::{LLVMFastMathAllowContract, LLVMFastMathAllowReassoc, LLVMFastMathNoSignedZeros};

use super::{Block, FloatCmp, IntCmp, Opcode, Ordering, RmwOp, Type, Value, ValueKind, context};

const ACCESSES: &[Opcode] = &[Opcode::Load, Opcode::Store, Opcode::AtomicRmw, Opcode::CmpXchg];
const ORDERED: &[Opcode] = &[Opcode::Load, Opcode::Store, Opcode::AtomicRmw, Opcode::CmpXchg, Opcode::Fence];

impl Value {
    #[track_caller]
    fn instruction(self) -> LLVMValueRef {
        self.of_kind(&[ValueKind::Instruction])
    }

    /// The opcode of an instruction or constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        let raw = match self.kind() {
            ValueKind::Instruction => unsafe { LLVMGetInstructionOpcode(self.0) },
            ValueKind::Expr => unsafe { LLVMGetConstOpcode(self.0) },
            _ => return None,
        };
        Some(Opcode::from_raw(raw).unwrap_or(Opcode::Other))
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn block(self) -> Block {
        Block(unsafe { LLVMGetInstructionParent(self.instruction()) })
    }

    pub fn next(self) -> Option<Self> {
        Self::maybe(unsafe { LLVMGetNextInstruction(self.instruction()) })
    }

    pub fn previous(self) -> Option<Self> {
        Self::maybe(unsafe { LLVMGetPreviousInstruction(self.instruction()) })
    }

    /// Deletes an instruction that nothing uses.
    pub fn erase(self) {
        assert!(!self.is_used(), "erasing {self:?}");
        unsafe { LLVMInstructionEraseFromParent(self.instruction()) }
    }

    /// Deletes an instruction and gives its users `other` instead.
    pub fn replace_with(self, other: Self) {
        if !self.ty().is_void() {
            self.replace_uses_with(other);
        }
        self.erase();
    }

    /// Takes an instruction out of its block, for [`Builder::insert`](super::Builder::insert).
    pub fn detach(self) -> Self {
        unsafe { LLVMInstructionRemoveFromParent(self.instruction()) };
        self
    }

    /// A copy of an instruction, in no block yet.
    pub fn duplicate(self) -> Self {
        Self(unsafe { LLVMInstructionClone(self.instruction()) })
    }

    pub fn int_cmp(self) -> IntCmp {
        IntCmp::from_raw(unsafe { LLVMGetICmpPredicate(self.of_opcode(&[Opcode::ICmp])) })
            .expect("all predicates are listed")
    }

    pub fn float_cmp(self) -> FloatCmp {
        FloatCmp::from_raw(unsafe { LLVMGetFCmpPredicate(self.of_opcode(&[Opcode::FCmp])) })
            .expect("all predicates are listed")
    }

    fn can_wrap(self) -> bool {
        self.is_instruction()
            && matches!(
                self.opcode(),
                Some(Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl | Opcode::Trunc)
            )
    }

    fn can_be_exact(self) -> bool {
        self.is_instruction()
            && matches!(self.opcode(), Some(Opcode::UDiv | Opcode::SDiv | Opcode::LShr | Opcode::AShr))
    }

    pub fn is_nuw(self) -> bool {
        self.can_wrap() && unsafe { LLVMGetNUW(self.0) != 0 }
    }

    pub fn is_nsw(self) -> bool {
        self.can_wrap() && unsafe { LLVMGetNSW(self.0) != 0 }
    }

    pub fn is_exact(self) -> bool {
        self.can_be_exact() && unsafe { LLVMGetExact(self.0) != 0 }
    }

    /// Whether this is an `or` of values with no common bit, which is also their sum.
    pub fn is_disjoint(self) -> bool {
        self.is_instruction() && self.is(Opcode::Or) && unsafe { LLVMGetIsDisjoint(self.0) != 0 }
    }

    /// Whether this is a `zext` of a number that is not negative, which is also its `sext`.
    pub fn extends_positive(self) -> bool {
        self.is_instruction() && self.is(Opcode::ZExt) && unsafe { LLVMGetNNeg(self.0) != 0 }
    }

    pub fn set_extends_positive(self) {
        unsafe { LLVMSetNNeg(self.of_opcode(&[Opcode::ZExt]), 1) }
    }

    pub fn is_inbounds(self) -> bool {
        unsafe { LLVMIsInBounds(self.of_opcode(&[Opcode::Gep])) != 0 }
    }

    /// Promises no unsigned or signed wrapping. A constant that the builder folded stays as it is.
    pub fn no_wrap(self, unsigned: bool, signed: bool) -> Self {
        if self.can_wrap() {
            unsafe { LLVMSetNUW(self.0, unsigned.into()) };
            unsafe { LLVMSetNSW(self.0, signed.into()) };
        }
        self
    }

    /// Promises that a division or right shift loses nothing.
    pub fn exact(self) -> Self {
        if self.can_be_exact() {
            unsafe { LLVMSetExact(self.0, 1) };
        }
        self
    }

    /// Allows a float operation to be reassociated and fused.
    pub fn algebraic(self) -> Self {
        if self.is_instruction() && unsafe { LLVMCanValueUseFastMathFlags(self.0) != 0 } {
            let flags = LLVMFastMathAllowReassoc | LLVMFastMathAllowContract | LLVMFastMathNoSignedZeros;
            unsafe { LLVMSetFastMathFlags(self.0, flags) };
        }
        self
    }

    /// Removes the flags and metadata that may hold only where this instruction stands now.
    pub fn drop_promises(self) {
        self.no_wrap(false, false);
        match self.opcode() {
            Some(Opcode::Or) => unsafe { LLVMSetIsDisjoint(self.0, 0) },
            Some(Opcode::ZExt | Opcode::UiToFp) => unsafe { LLVMSetNNeg(self.0, 0) },
            Some(Opcode::ICmp) => unsafe { LLVMSetICmpSameSign(self.0, 0) },
            Some(Opcode::Gep) => unsafe { LLVMGEPSetNoWrapFlags(self.0, 0) },
            Some(Opcode::Load) => {
                for kind in ["range", "nonnull", "noundef", "align"] {
                    self.set_metadata(kind, None);
                }
            }
            _ if self.can_be_exact() => unsafe { LLVMSetExact(self.0, 0) },
            _ => {}
        }
    }

    /// Removes the promise that this access overlaps none through some other references.
    pub fn drop_scopes(self) {
        ["alias.scope", "noalias"].into_iter().for_each(|kind| self.set_metadata(kind, None));
    }

    pub fn is_volatile(self) -> bool {
        unsafe { LLVMGetVolatile(self.of_opcode(ACCESSES)) != 0 }
    }

    pub fn set_volatile(self, volatile: bool) {
        unsafe { LLVMSetVolatile(self.of_opcode(ACCESSES), volatile.into()) }
    }

    /// Whether this can synchronise threads, which an access to a cell cannot.
    pub fn is_atomic(self) -> bool {
        (unsafe { LLVMIsAtomic(self.instruction()) != 0 }) && !self.is_cell_access()
    }

    /// Whether an access is neither volatile nor atomic.
    pub(crate) fn is_simple(self) -> bool {
        !self.is_volatile() && !self.is_atomic()
    }

    /// Whether this is an `unordered` load or store, which may race. A pass may move or drop such a load as it would a
    /// plain one, but must not let two executions of it stand for one.
    pub fn is_cell_access(self) -> bool {
        matches!(self.opcode(), Some(Opcode::Load | Opcode::Store)) && self.ordering() == Ordering::Unordered
    }

    /// The ordering of an atomic instruction; for a compare-exchange, its ordering on success.
    pub fn ordering(self) -> Ordering {
        let raw = match self.opcode() {
            Some(Opcode::CmpXchg) => unsafe { LLVMGetCmpXchgSuccessOrdering(self.0) },
            _ => unsafe { LLVMGetOrdering(self.of_opcode(ORDERED)) },
        };
        Ordering::from_raw(raw).expect("all orderings are listed")
    }

    pub fn failure_ordering(self) -> Ordering {
        Ordering::from_raw(unsafe { LLVMGetCmpXchgFailureOrdering(self.of_opcode(&[Opcode::CmpXchg])) })
            .expect("all orderings are listed")
    }

    pub fn set_ordering(self, ordering: Ordering) {
        unsafe { LLVMSetOrdering(self.of_opcode(ORDERED), ordering.raw()) }
    }

    pub fn has_sync_scope(self, name: &str) -> bool {
        unsafe {
            LLVMGetAtomicSyncScopeID(self.of_opcode(ORDERED))
                == LLVMGetSyncScopeID(context(), name.as_ptr().cast(), name.len())
        }
    }

    pub fn set_sync_scope(self, name: &str) {
        unsafe {
            let scope = LLVMGetSyncScopeID(context(), name.as_ptr().cast(), name.len());
            LLVMSetAtomicSyncScopeID(self.of_opcode(ORDERED), scope);
        }
    }

    pub fn rmw_op(self) -> Option<RmwOp> {
        RmwOp::from_raw(unsafe { LLVMGetAtomicRMWBinOp(self.of_opcode(&[Opcode::AtomicRmw])) })
    }

    pub fn allocated_type(self) -> Type {
        Type(unsafe { LLVMGetAllocatedType(self.of_opcode(&[Opcode::Alloca])) })
    }

    /// The type that the first index of a `getelementptr` steps over.
    pub fn gep_type(self) -> Type {
        Type(unsafe { LLVMGetGEPSourceElementType(self.of_opcode(&[Opcode::Gep])) })
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn indices(self) -> Vec<u32> {
        let count =
            unsafe { LLVMGetNumIndices(self.of_opcode(&[Opcode::ExtractValue, Opcode::InsertValue])) };
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.0), count as usize) }.to_vec()
    }

    /// The lanes that a `shufflevector` picks; `None` is any.
    pub fn shuffle_mask(self) -> Vec<Option<u32>> {
        let lane = |index| u32::try_from(unsafe { LLVMGetMaskValue(self.0, index) }).ok();
        (0..unsafe { LLVMGetNumMaskElements(self.of_opcode(&[Opcode::ShuffleVector])) }).map(lane).collect()
    }

    pub fn callee(self) -> Self {
        Self(unsafe { LLVMGetCalledValue(self.of_opcode(&[Opcode::Call])) })
    }

    /// The function that this calls, if it is a direct call.
    pub fn called_function(self) -> Option<Self> {
        self.is(Opcode::Call).then(|| self.callee()).filter(|callee| callee.kind() == ValueKind::Function)
    }

    /// Whether this is a call of inline assembly.
    pub(crate) fn calls_asm(self) -> bool {
        self.is(Opcode::Call) && self.callee().kind() == ValueKind::Asm
    }

    pub fn call_type(self) -> Type {
        Type(unsafe { LLVMGetCalledFunctionType(self.of_opcode(&[Opcode::Call])) })
    }

    pub fn args(self) -> Vec<Self> {
        self.operands()
            .take(unsafe { LLVMGetNumArgOperands(self.of_opcode(&[Opcode::Call])) } as usize)
            .collect()
    }

    /// The values of a phi, each with the block that it comes from.
    pub fn incoming(self) -> Vec<(Self, Block)> {
        let edge = |index| unsafe {
            (Self(LLVMGetIncomingValue(self.0, index)), Block(LLVMGetIncomingBlock(self.0, index)))
        };
        (0..unsafe { LLVMCountIncoming(self.of_opcode(&[Opcode::Phi])) }).map(edge).collect()
    }

    pub fn add_incoming(self, mut value: Self, mut from: Block) {
        unsafe { LLVMAddIncoming(self.of_opcode(&[Opcode::Phi]), &mut value.0, &mut from.0, 1) }
    }

    /// The targets of a terminator. A conditional branch lists its true target first, a switch its default.
    pub fn successors(self) -> impl Iterator<Item = Block> {
        (0..unsafe { LLVMGetNumSuccessors(self.instruction()) })
            .map(move |at| Block(unsafe { LLVMGetSuccessor(self.0, at) }))
    }

    pub fn set_successor(self, index: usize, target: Block) {
        unsafe { LLVMSetSuccessor(self.of_opcode(&[Opcode::Br, Opcode::Switch]), index as u32, target.0) }
    }

    /// The condition, if this is a conditional branch.
    pub fn condition(self) -> Option<Self> {
        (self.is(Opcode::Br) && self.operand_count() == 3).then(|| self.operand(0))
    }

    /// The value with which a switch takes its successor `index`, from 1.
    pub fn case_value(self, index: usize) -> Self {
        Self(unsafe { LLVMGetSwitchCaseValue(self.of_opcode(&[Opcode::Switch]), index as u32) })
    }

    pub fn add_case(self, value: Self, target: Block) {
        unsafe { LLVMAddCase(self.of_opcode(&[Opcode::Switch]), value.0, target.0) }
    }
}
