//! Constants.

use nvvm_ir::llvm::{Type, Value};
use rustc_abi::Size;
use rustc_codegen_ssa::traits::ConstCodegenMethods;
use rustc_middle::mir::interpret::{ConstAllocation, Scalar};

use super::Cx;

macro_rules! integers {
    ($($method:ident($rust:ty) = $bits:literal;)*) => {$(
        fn $method(&self, value: $rust) -> Value {
            Type::int($bits).constant(value as u128)
        }
    )*};
}

impl ConstCodegenMethods for Cx<'_> {
    integers! {
        const_bool(bool) = 1;
        const_i8(i8) = 8;
        const_i16(i16) = 16;
        const_i32(i32) = 32;
        const_u8(u8) = 8;
        const_u32(u32) = 32;
        const_u64(u64) = 64;
        const_u128(u128) = 128;
        const_usize(u64) = 64;
    }

    fn const_null(&self, ty: Type) -> Value {
        ty.zero()
    }

    fn const_undef(&self, ty: Type) -> Value {
        ty.undef()
    }

    fn const_poison(&self, ty: Type) -> Value {
        ty.poison()
    }

    fn const_int(&self, ty: Type, value: i64) -> Value {
        ty.constant(value as u128)
    }

    fn const_uint(&self, ty: Type, value: u64) -> Value {
        ty.constant(value.into())
    }

    fn const_uint_big(&self, ty: Type, value: u128) -> Value {
        ty.constant(value)
    }

    fn const_real(&self, ty: Type, value: f64) -> Value {
        if ty.is_int() { Type::f128().real(value).const_cast(ty) } else { ty.real(value) }
    }

    fn const_str(&self, text: &str) -> (Value, Value) {
        (self.constant_address(Value::bytes(text.as_bytes()), 1), Value::u64(text.len() as u64))
    }

    fn const_struct(&self, fields: &[Value], packed: bool) -> Value {
        Value::structure(fields, packed)
    }

    fn const_vector(&self, lanes: &[Value]) -> Value {
        let (ty, mut lanes) = (lanes[0].ty(), lanes.to_vec());
        lanes.resize(lanes.len().next_power_of_two(), ty.zero());
        ty.array_of(&lanes)
    }

    fn const_to_opt_uint(&self, value: Value) -> Option<u64> {
        value.as_uint()?.try_into().ok()
    }

    fn const_to_opt_u128(&self, value: Value, sign_extend: bool) -> Option<u128> {
        if sign_extend { value.as_int().map(|value| value as u128) } else { value.as_uint() }
    }

    fn const_data_from_alloc(&self, memory: ConstAllocation<'_>) -> Value {
        self.contents(memory.inner(), |id, offset| self.address(id, offset))
    }

    fn scalar_to_backend(&self, scalar: Scalar, layout: rustc_abi::Scalar, ty: Type) -> Value {
        let value = match scalar {
            Scalar::Int(int) if layout.is_bool() => Value::bool(!int.is_null()),
            Scalar::Int(int) => Type::int(int.size().bits() as u32).constant(int.to_bits(int.size())),
            Scalar::Ptr(pointer, _) => {
                let (provenance, offset) = pointer.prov_and_relative_offset();
                self.address(provenance.alloc_id(), offset.bytes())
            }
        };
        match value.as_uint() {
            Some(bits) if ty.is_int() => ty.constant(bits),
            _ => value.const_cast(ty),
        }
    }

    fn const_ptr_byte_offset(&self, base: Value, offset: Size) -> Value {
        base.const_offset(offset.bytes())
    }
}
