//! LLVM's enumerations, with the words that its text format uses for them.

use llvm_sys::{LLVMAtomicOrdering, LLVMAtomicRMWBinOp, LLVMIntPredicate, LLVMOpcode, LLVMRealPredicate};

macro_rules! mirror {
    ($(#[$doc:meta])* $name:ident = $raw:ident { $($variant:ident $llvm:ident $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant,)* }

        impl $name {
            /// The keyword in LLVM's text format.
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub(super) fn raw(self) -> $raw {
                match self { $(Self::$variant => $raw::$llvm,)* }
            }

            #[allow(unreachable_patterns)]
            pub(super) fn from_raw(raw: $raw) -> Option<Self> {
                match raw { $($raw::$llvm => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

mirror! {
    /// The instructions that device code can hold.
    Opcode = LLVMOpcode {
        Ret LLVMRet "ret", Br LLVMBr "br", Switch LLVMSwitch "switch",
        Unreachable LLVMUnreachable "unreachable",
        FNeg LLVMFNeg "fneg", Add LLVMAdd "add", FAdd LLVMFAdd "fadd", Sub LLVMSub "sub",
        FSub LLVMFSub "fsub", Mul LLVMMul "mul", FMul LLVMFMul "fmul", UDiv LLVMUDiv "udiv",
        SDiv LLVMSDiv "sdiv", FDiv LLVMFDiv "fdiv", URem LLVMURem "urem", SRem LLVMSRem "srem",
        FRem LLVMFRem "frem", Shl LLVMShl "shl", LShr LLVMLShr "lshr", AShr LLVMAShr "ashr",
        And LLVMAnd "and", Or LLVMOr "or", Xor LLVMXor "xor",
        Alloca LLVMAlloca "alloca", Load LLVMLoad "load", Store LLVMStore "store",
        Gep LLVMGetElementPtr "getelementptr",
        Trunc LLVMTrunc "trunc", ZExt LLVMZExt "zext", SExt LLVMSExt "sext", FpToUi LLVMFPToUI "fptoui",
        FpToSi LLVMFPToSI "fptosi", UiToFp LLVMUIToFP "uitofp", SiToFp LLVMSIToFP "sitofp",
        FpTrunc LLVMFPTrunc "fptrunc", FpExt LLVMFPExt "fpext", PtrToInt LLVMPtrToInt "ptrtoint",
        PtrToAddr LLVMPtrToAddr "ptrtoint", IntToPtr LLVMIntToPtr "inttoptr",
        BitCast LLVMBitCast "bitcast", AddrSpaceCast LLVMAddrSpaceCast "addrspacecast",
        ICmp LLVMICmp "icmp", FCmp LLVMFCmp "fcmp", Phi LLVMPHI "phi", Call LLVMCall "call",
        Select LLVMSelect "select", Freeze LLVMFreeze "freeze",
        ExtractElement LLVMExtractElement "extractelement", InsertElement LLVMInsertElement "insertelement",
        ShuffleVector LLVMShuffleVector "shufflevector",
        ExtractValue LLVMExtractValue "extractvalue", InsertValue LLVMInsertValue "insertvalue",
        Fence LLVMFence "fence", CmpXchg LLVMAtomicCmpXchg "cmpxchg", AtomicRmw LLVMAtomicRMW "atomicrmw",
        Other LLVMUserOp1 "an exception-handling or variadic instruction",
    }
}

impl Opcode {
    /// Whether this takes two operands of its result's type.
    pub fn is_binary(self) -> bool {
        (Self::Add as u8..=Self::Xor as u8).contains(&(self as u8))
    }

    /// Whether this converts one operand to another type.
    pub fn is_cast(self) -> bool {
        (Self::Trunc as u8..=Self::AddrSpaceCast as u8).contains(&(self as u8))
    }

    /// Whether this is an integer division or remainder.
    pub fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }
}

mirror! {
    /// An integer comparison.
    IntCmp = LLVMIntPredicate {
        Eq LLVMIntEQ "eq", Ne LLVMIntNE "ne", Ugt LLVMIntUGT "ugt", Uge LLVMIntUGE "uge",
        Ult LLVMIntULT "ult", Ule LLVMIntULE "ule", Sgt LLVMIntSGT "sgt", Sge LLVMIntSGE "sge",
        Slt LLVMIntSLT "slt", Sle LLVMIntSLE "sle",
    }
}

impl IntCmp {
    /// The comparison that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        use IntCmp::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The same comparison of unsigned numbers.
    pub fn unsigned(self) -> Self {
        use IntCmp::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// The same comparison for exchanged operands.
    pub fn swapped(self) -> Self {
        use IntCmp::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }
}

mirror! {
    /// A float comparison: ordered ones are false for NaN, unordered ones true.
    FloatCmp = LLVMRealPredicate {
        False LLVMRealPredicateFalse "false", Oeq LLVMRealOEQ "oeq", Ogt LLVMRealOGT "ogt",
        Oge LLVMRealOGE "oge", Olt LLVMRealOLT "olt", Ole LLVMRealOLE "ole", One LLVMRealONE "one",
        Ord LLVMRealORD "ord", Uno LLVMRealUNO "uno", Ueq LLVMRealUEQ "ueq", Ugt LLVMRealUGT "ugt",
        Uge LLVMRealUGE "uge", Ult LLVMRealULT "ult", Ule LLVMRealULE "ule", Une LLVMRealUNE "une",
        True LLVMRealPredicateTrue "true",
    }
}

mirror! {
    /// A memory ordering.
    Ordering = LLVMAtomicOrdering {
        NotAtomic LLVMAtomicOrderingNotAtomic "", Unordered LLVMAtomicOrderingUnordered "unordered",
        Relaxed LLVMAtomicOrderingMonotonic "monotonic", Acquire LLVMAtomicOrderingAcquire "acquire",
        Release LLVMAtomicOrderingRelease "release", AcqRel LLVMAtomicOrderingAcquireRelease "acq_rel",
        SeqCst LLVMAtomicOrderingSequentiallyConsistent "seq_cst",
    }
}

mirror! {
    /// An atomic read-modify-write operation.
    RmwOp = LLVMAtomicRMWBinOp {
        Xchg LLVMAtomicRMWBinOpXchg "xchg", Add LLVMAtomicRMWBinOpAdd "add", Sub LLVMAtomicRMWBinOpSub "sub",
        And LLVMAtomicRMWBinOpAnd "and", Nand LLVMAtomicRMWBinOpNand "nand", Or LLVMAtomicRMWBinOpOr "or",
        Xor LLVMAtomicRMWBinOpXor "xor", Max LLVMAtomicRMWBinOpMax "max", Min LLVMAtomicRMWBinOpMin "min",
        UMax LLVMAtomicRMWBinOpUMax "umax", UMin LLVMAtomicRMWBinOpUMin "umin",
        FAdd LLVMAtomicRMWBinOpFAdd "fadd",
    }
}
