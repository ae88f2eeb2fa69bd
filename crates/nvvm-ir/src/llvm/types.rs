//! Types.

use std::fmt;

use llvm_sys::LLVMTypeKind;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMTypeRef;

use super::{context, raw, take_message};

/// An LLVM type. Equal types are the same handle.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(pub(super) LLVMTypeRef);

/// What sort of type a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Void,
    Int,
    Half,
    BFloat,
    Float,
    Double,
    Fp128,
    Pointer,
    Array,
    Struct,
    Vector,
    ScalableVector,
    Function,
    Other,
}

impl Type {
    pub fn void() -> Self {
        Self(unsafe { LLVMVoidTypeInContext(context()) })
    }

    pub fn int(bits: u32) -> Self {
        Self(unsafe { LLVMIntTypeInContext(context(), bits) })
    }

    pub fn bool() -> Self {
        Self::int(1)
    }

    pub fn f16() -> Self {
        Self(unsafe { LLVMHalfTypeInContext(context()) })
    }

    pub fn bf16() -> Self {
        Self(unsafe { LLVMBFloatTypeInContext(context()) })
    }

    pub fn f32() -> Self {
        Self(unsafe { LLVMFloatTypeInContext(context()) })
    }

    pub fn f64() -> Self {
        Self(unsafe { LLVMDoubleTypeInContext(context()) })
    }

    pub fn f128() -> Self {
        Self(unsafe { LLVMFP128TypeInContext(context()) })
    }

    /// A generic pointer.
    pub fn ptr() -> Self {
        Self::ptr_in(0)
    }

    pub fn ptr_in(address_space: u32) -> Self {
        Self(unsafe { LLVMPointerTypeInContext(context(), address_space) })
    }

    pub fn bytes(count: u64) -> Self {
        Self::int(8).array(count)
    }

    pub fn array(self, count: u64) -> Self {
        Self(unsafe { LLVMArrayType2(self.0, count) })
    }

    pub fn vector(self, count: u32) -> Self {
        Self(unsafe { LLVMVectorType(self.0, count) })
    }

    pub fn scalable_vector(self, count: u32) -> Self {
        Self(unsafe { LLVMScalableVectorType(self.0, count) })
    }

    pub fn structure(fields: &[Self], packed: bool) -> Self {
        Self(unsafe { LLVMStructTypeInContext(context(), raw(fields), fields.len() as u32, packed.into()) })
    }

    pub fn function(result: Self, params: &[Self]) -> Self {
        Self(unsafe { LLVMFunctionType(result.0, raw(params), params.len() as u32, 0) })
    }

    pub fn kind(self) -> TypeKind {
        match unsafe { LLVMGetTypeKind(self.0) } {
            LLVMTypeKind::LLVMVoidTypeKind => TypeKind::Void,
            LLVMTypeKind::LLVMIntegerTypeKind => TypeKind::Int,
            LLVMTypeKind::LLVMHalfTypeKind => TypeKind::Half,
            LLVMTypeKind::LLVMBFloatTypeKind => TypeKind::BFloat,
            LLVMTypeKind::LLVMFloatTypeKind => TypeKind::Float,
            LLVMTypeKind::LLVMDoubleTypeKind => TypeKind::Double,
            LLVMTypeKind::LLVMFP128TypeKind => TypeKind::Fp128,
            LLVMTypeKind::LLVMPointerTypeKind => TypeKind::Pointer,
            LLVMTypeKind::LLVMArrayTypeKind => TypeKind::Array,
            LLVMTypeKind::LLVMStructTypeKind => TypeKind::Struct,
            LLVMTypeKind::LLVMVectorTypeKind => TypeKind::Vector,
            LLVMTypeKind::LLVMScalableVectorTypeKind => TypeKind::ScalableVector,
            LLVMTypeKind::LLVMFunctionTypeKind => TypeKind::Function,
            _ => TypeKind::Other,
        }
    }

    /// The handle, for a call that LLVM defines only for these kinds.
    #[track_caller]
    fn of_kind(self, kinds: &[TypeKind]) -> LLVMTypeRef {
        assert!(kinds.contains(&self.kind()), "expected one of {kinds:?}, found {self:?}");
        self.0
    }

    pub fn is_int(self) -> bool {
        self.kind() == TypeKind::Int
    }

    pub fn is_ptr(self) -> bool {
        self.kind() == TypeKind::Pointer
    }

    pub fn is_void(self) -> bool {
        self.kind() == TypeKind::Void
    }

    /// The width of a float type, or of the lanes of a float vector.
    pub fn float_width(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Half | TypeKind::BFloat => Some(16),
            TypeKind::Float => Some(32),
            TypeKind::Double => Some(64),
            TypeKind::Fp128 => Some(128),
            TypeKind::Vector | TypeKind::ScalableVector => self.element().float_width(),
            _ => None,
        }
    }

    /// The width of an integer, float or pointer, and 0 for anything else.
    pub fn bits(self) -> u32 {
        match self.kind() {
            TypeKind::Int => unsafe { LLVMGetIntTypeWidth(self.0) },
            TypeKind::Pointer => 64,
            TypeKind::Vector | TypeKind::ScalableVector => 0,
            _ => self.float_width().unwrap_or(0),
        }
    }

    pub fn address_space(self) -> u32 {
        unsafe { LLVMGetPointerAddressSpace(self.of_kind(&[TypeKind::Pointer])) }
    }

    /// The element type of an array or vector.
    pub fn element(self) -> Self {
        Self(unsafe {
            LLVMGetElementType(self.of_kind(&[TypeKind::Array, TypeKind::Vector, TypeKind::ScalableVector]))
        })
    }

    /// The number of elements or fields, and 0 for a scalar.
    pub fn count(self) -> u64 {
        match self.kind() {
            TypeKind::Array => unsafe { LLVMGetArrayLength2(self.0) },
            TypeKind::Struct => unsafe { LLVMCountStructElementTypes(self.0) }.into(),
            TypeKind::Vector | TypeKind::ScalableVector => unsafe { LLVMGetVectorSize(self.0) }.into(),
            _ => 0,
        }
    }

    /// The type of an element or field.
    pub fn member(self, index: u64) -> Self {
        match self.kind() {
            TypeKind::Struct => Self(unsafe { LLVMStructGetTypeAtIndex(self.0, index as u32) }),
            _ => self.element(),
        }
    }

    pub fn is_packed(self) -> bool {
        unsafe { LLVMIsPackedStruct(self.of_kind(&[TypeKind::Struct])) != 0 }
    }

    pub fn result(self) -> Self {
        Self(unsafe { LLVMGetReturnType(self.of_kind(&[TypeKind::Function])) })
    }

    pub fn params(self) -> Vec<Self> {
        let mut params =
            vec![self; unsafe { LLVMCountParamTypes(self.of_kind(&[TypeKind::Function])) } as usize];
        unsafe { LLVMGetParamTypes(self.0, params.as_mut_ptr().cast()) };
        params
    }

    pub fn is_variadic(self) -> bool {
        unsafe { LLVMIsFunctionVarArg(self.of_kind(&[TypeKind::Function])) != 0 }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&unsafe { take_message(LLVMPrintTypeToString(self.0)) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scalar_float_has_a_width() {
        let widths =
            [Type::f16(), Type::bf16(), Type::f32(), Type::f64(), Type::f128()].map(Type::float_width);
        assert_eq!(widths, [16, 16, 32, 64, 128].map(Some));
        assert_eq!(Type::int(16).float_width(), None);
    }

    #[test]
    #[should_panic = "expected one of [Function], found i32"]
    fn a_type_is_not_read_as_another_kind() {
        Type::int(32).result();
    }

    #[test]
    #[should_panic = "expected one of [Instruction], found i32 7"]
    fn nor_is_a_value() {
        crate::llvm::Value::u32(7).block();
    }

    #[test]
    fn a_fixed_vector_has_its_lanes_width() {
        assert_eq!(Type::f16().vector(2).float_width(), Some(16));
        assert_eq!(Type::f64().vector(4).float_width(), Some(64));
    }

    #[test]
    fn a_scalable_vector_has_its_lanes_width() {
        assert_eq!(Type::bf16().scalable_vector(8).float_width(), Some(16));
        assert_eq!(Type::int(8).scalable_vector(8).float_width(), None);
    }
}
