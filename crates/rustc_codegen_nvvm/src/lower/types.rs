//! The LLVM types of Rust's layouts. Memory is untyped: an aggregate is as many bytes as it is large.

use nvvm_ir::llvm::{self, Type, Value};
use rustc_abi::{AddressSpace, BackendRepr, Reg, RegKind, Scalar};
use rustc_codegen_ssa::common::TypeKind;
use rustc_codegen_ssa::traits::*;
use rustc_middle::ty::Ty;
use rustc_middle::ty::layout::TyAndLayout;
use rustc_target::callconv::{CastTarget, FnAbi};

use super::Cx;

impl Cx<'_> {
    /// A scalar's type in a register, where a `bool` is one bit.
    fn immediate_scalar(&self, scalar: Scalar) -> Type {
        if scalar.is_bool() { Type::bool() } else { self.type_from_scalar(scalar) }
    }
}

macro_rules! fixed_types {
    ($($method:ident = $ty:expr;)*) => {$(
        fn $method(&self) -> Type {
            $ty
        }
    )*};
}

impl BaseTypeCodegenMethods for Cx<'_> {
    fixed_types! {
        type_i8 = Type::int(8);
        type_i16 = Type::int(16);
        type_i32 = Type::int(32);
        type_i64 = Type::int(64);
        type_i128 = Type::int(128);
        type_isize = Type::int(64);
        type_f16 = Type::f16();
        type_f32 = Type::f32();
        type_f64 = Type::f64();
        type_f128 = Type::int(128);
        type_ptr = Type::ptr();
    }

    fn type_array(&self, ty: Type, count: u64) -> Type {
        ty.array(count)
    }

    fn type_func(&self, params: &[Type], result: Type) -> Type {
        Type::function(result, params)
    }

    fn type_kind(&self, ty: Type) -> TypeKind {
        match ty.kind() {
            llvm::TypeKind::Void => TypeKind::Void,
            llvm::TypeKind::Int => TypeKind::Integer,
            llvm::TypeKind::Half => TypeKind::Half,
            llvm::TypeKind::BFloat => TypeKind::BFloat,
            llvm::TypeKind::Float => TypeKind::Float,
            llvm::TypeKind::Double => TypeKind::Double,
            llvm::TypeKind::Fp128 => TypeKind::FP128,
            llvm::TypeKind::Pointer => TypeKind::Pointer,
            llvm::TypeKind::Array => TypeKind::Array,
            llvm::TypeKind::Struct => TypeKind::Struct,
            llvm::TypeKind::Vector => TypeKind::Vector,
            llvm::TypeKind::ScalableVector => TypeKind::ScalableVector,
            llvm::TypeKind::Function => TypeKind::Function,
            llvm::TypeKind::Other => TypeKind::Token,
        }
    }

    fn type_ptr_ext(&self, space: AddressSpace) -> Type {
        Type::ptr_in(space.0)
    }

    fn element_type(&self, ty: Type) -> Type {
        ty.element()
    }

    fn vector_length(&self, ty: Type) -> usize {
        ty.count() as usize
    }

    fn float_width(&self, ty: Type) -> usize {
        match ty.kind() {
            llvm::TypeKind::Array => self.float_width(ty.element()),
            _ => ty.float_width().unwrap_or(ty.bits()) as usize,
        }
    }

    fn int_width(&self, ty: Type) -> u64 {
        ty.bits().into()
    }

    fn val_ty(&self, value: Value) -> Type {
        value.ty()
    }
}

impl<'tcx> LayoutTypeCodegenMethods<'tcx> for Cx<'tcx> {
    fn backend_type(&self, layout: TyAndLayout<'tcx>) -> Type {
        match layout.backend_repr {
            BackendRepr::Scalar(scalar) => self.type_from_scalar(scalar),
            // Padding counts as lanes, so that the array has the vector's size.
            BackendRepr::SimdVector { element, .. } => {
                self.type_from_scalar(element).array(layout.size.bytes() / element.size(self).bytes())
            }
            BackendRepr::ScalableVector { .. } => {
                self.fatal(format!("`{}` is a scalable vector, which a GPU does not have", layout.ty))
            }
            BackendRepr::ScalarPair(..) | BackendRepr::Memory { .. } => Type::bytes(layout.size.bytes()),
        }
    }

    fn cast_backend_type(&self, cast: &CastTarget) -> Type {
        let unit = self.reg_backend_type(&cast.rest.unit);
        let count = cast.rest.total.bytes().div_ceil(cast.rest.unit.size.bytes().max(1));
        let prefix: Vec<_> = cast.prefix.iter().flatten().map(|reg| self.reg_backend_type(reg)).collect();
        match count {
            _ if !prefix.is_empty() => Type::structure(&[prefix, vec![unit; count as usize]].concat(), false),
            1 if !cast.rest.is_consecutive => unit,
            _ => unit.array(count),
        }
    }

    fn fn_decl_backend_type(&self, abi: &FnAbi<'tcx, Ty<'tcx>>) -> Type {
        self.signature(abi)
    }

    fn fn_ptr_backend_type(&self, _: &FnAbi<'tcx, Ty<'tcx>>) -> Type {
        Type::ptr()
    }

    fn reg_backend_type(&self, reg: &Reg) -> Type {
        match (reg.kind, reg.size.bits()) {
            (RegKind::Float, 16) => Type::f16(),
            (RegKind::Float, 32) => Type::f32(),
            (RegKind::Float, 64) => Type::f64(),
            (RegKind::Vector, _) => Type::bytes(reg.size.bytes()),
            // Rust passes three bytes as an `i24`, which libnvvm refuses. Its scratch space is already rounded up.
            (_, bits) => Type::int(bits.next_power_of_two() as u32),
        }
    }

    fn immediate_backend_type(&self, layout: TyAndLayout<'tcx>) -> Type {
        match layout.backend_repr {
            BackendRepr::Scalar(scalar) => self.immediate_scalar(scalar),
            BackendRepr::ScalarPair(a, b) => {
                Type::structure(&[a, b].map(|it| self.immediate_scalar(it)), false)
            }
            _ => self.backend_type(layout),
        }
    }

    fn is_backend_immediate(&self, layout: TyAndLayout<'tcx>) -> bool {
        !matches!(layout.backend_repr, BackendRepr::ScalarPair(..) | BackendRepr::Memory { .. })
    }

    fn is_backend_scalar_pair(&self, layout: TyAndLayout<'tcx>) -> bool {
        matches!(layout.backend_repr, BackendRepr::ScalarPair(..))
    }

    fn scalar_pair_element_backend_type(
        &self,
        layout: TyAndLayout<'tcx>,
        index: usize,
        immediate: bool,
    ) -> Type {
        let BackendRepr::ScalarPair(a, b) = layout.backend_repr else {
            unreachable!("{layout:?} is no pair")
        };
        if immediate { self.immediate_scalar([a, b][index]) } else { self.type_from_scalar([a, b][index]) }
    }
}

impl<'tcx> TypeMembershipCodegenMethods<'tcx> for Cx<'tcx> {}
