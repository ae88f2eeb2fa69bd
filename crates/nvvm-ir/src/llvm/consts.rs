//! Constants and inline assembly.

use llvm_sys::LLVMInlineAsmDialect;
use llvm_sys::core::*;

use super::{Type, Value, ValueKind, context, copy_text, raw};

impl Type {
    /// An integer of this type: `value`, truncated or zero-extended.
    pub fn constant(self, value: u128) -> Value {
        let value = value & (u128::MAX >> 128u32.saturating_sub(self.bits()));
        let words = [value as u64, (value >> 64) as u64];
        Value(unsafe { LLVMConstIntOfArbitraryPrecision(self.0, 2, words.as_ptr()) })
    }

    /// A float of this type, rounded from `value`.
    pub fn real(self, value: f64) -> Value {
        Value(unsafe { LLVMConstReal(self.0, value) })
    }

    pub fn zero(self) -> Value {
        Value(unsafe { LLVMConstNull(self.0) })
    }

    pub fn all_ones(self) -> Value {
        Value(unsafe { LLVMConstAllOnes(self.0) })
    }

    pub fn undef(self) -> Value {
        Value(unsafe { LLVMGetUndef(self.0) })
    }

    pub fn poison(self) -> Value {
        Value(unsafe { LLVMGetPoison(self.0) })
    }

    /// A constant array with elements of this type.
    pub fn array_of(self, elements: &[Value]) -> Value {
        Value(unsafe { LLVMConstArray2(self.0, raw(elements), elements.len() as u64) })
    }
}

impl Value {
    pub fn bool(value: bool) -> Self {
        Type::bool().constant(value.into())
    }

    pub fn u32(value: u32) -> Self {
        Type::int(32).constant(value.into())
    }

    pub fn u64(value: u64) -> Self {
        Type::int(64).constant(value.into())
    }

    pub fn bytes(bytes: &[u8]) -> Self {
        Self(unsafe { LLVMConstStringInContext2(context(), bytes.as_ptr().cast(), bytes.len(), 1) })
    }

    pub fn structure(fields: &[Self], packed: bool) -> Self {
        Self(unsafe { LLVMConstStructInContext(context(), raw(fields), fields.len() as u32, packed.into()) })
    }

    /// Inline assembly that can be called as a function of type `ty`.
    pub fn asm(ty: Type, text: &str, constraints: &str, has_side_effects: bool) -> Self {
        Self(unsafe {
            LLVMGetInlineAsm(
                ty.0,
                text.as_ptr().cast(),
                text.len(),
                constraints.as_ptr().cast(),
                constraints.len(),
                has_side_effects.into(),
                0,
                LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
                0,
            )
        })
    }

    pub fn asm_text(self) -> String {
        unsafe { copy_text(|length| LLVMGetInlineAsmAsmString(self.0, length)) }
    }

    pub fn asm_constraints(self) -> String {
        unsafe { copy_text(|length| LLVMGetInlineAsmConstraintString(self.0, length)) }
    }

    pub fn asm_has_side_effects(self) -> bool {
        unsafe { LLVMGetInlineAsmHasSideEffects(self.0) != 0 }
    }

    /// This constant pointer plus `offset` bytes.
    pub fn const_offset(self, offset: u64) -> Self {
        Self(unsafe { LLVMConstGEP2(Type::int(8).0, self.0, raw(&[Self::u64(offset)]), 1) })
    }

    /// This constant as another type of the same size, or as a pointer in another address space.
    pub fn const_cast(self, to: Type) -> Self {
        Self(match (self.ty().is_ptr(), to.is_ptr()) {
            (true, _) => unsafe { LLVMConstPointerCast(self.0, to.0) },
            (false, true) => unsafe { LLVMConstIntToPtr(self.0, to.0) },
            (false, false) => unsafe { LLVMConstBitCast(self.0, to.0) },
        })
    }

    /// The value of a constant integer of up to 128 bits, zero-extended.
    pub fn as_uint(self) -> Option<u128> {
        match (self.kind(), self.ty().bits()) {
            (ValueKind::Int, 1..=64) => Some(unsafe { LLVMConstIntGetZExtValue(self.0) }.into()),
            (ValueKind::Int, bits @ 65..=128) => {
                Some(self.decimal().parse::<i128>().ok()? as u128 & (u128::MAX >> (128 - bits)))
            }
            _ => None,
        }
    }

    /// The value of a constant integer of up to 128 bits, sign-extended.
    pub fn as_int(self) -> Option<i128> {
        let value = self.as_uint()? as i128;
        let unused = 128 - self.ty().bits();
        Some(value << unused >> unused)
    }

    /// A constant integer of any width in signed decimal. The C API has no getter past 64 bits.
    pub fn decimal(self) -> String {
        format!("{self:?}").rsplit(' ').next().unwrap_or_default().to_owned()
    }

    /// The bits of a constant float.
    pub fn float_bits(self) -> Option<u128> {
        self.const_cast(Type::int(self.ty().bits())).as_uint()
    }

    /// An element or field of a constant aggregate.
    pub fn member(self, index: u64) -> Option<Self> {
        Self::maybe(unsafe { LLVMGetAggregateElement(self.0, index as u32) })
    }

    /// The contents of a constant array of bytes.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if unsafe { LLVMIsAConstantDataArray(self.0).is_null() || LLVMIsConstantString(self.0) == 0 } {
            return None;
        }
        let mut length = 0;
        let start = unsafe { LLVMGetAsString(self.0, &mut length) };
        Some(unsafe { std::slice::from_raw_parts(start.cast(), length) })
    }
}
