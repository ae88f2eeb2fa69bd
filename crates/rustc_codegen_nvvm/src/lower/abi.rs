//! How arguments and results are passed between device functions.

use nvvm_ir::llvm::{Attr, Slot, Type, Value};
use rustc_abi::{BackendRepr, Primitive, Scalar};
use rustc_codegen_ssa::MemFlags;
use rustc_codegen_ssa::mir::operand::{OperandRef, OperandValue};
use rustc_codegen_ssa::mir::place::{PlaceRef, PlaceValue};
use rustc_codegen_ssa::traits::*;
use rustc_middle::ty::layout::{LayoutOf, TyAndLayout};
use rustc_middle::ty::{self, Ty};
use rustc_target::callconv::{ArgAbi, ArgAttribute, ArgAttributes, FnAbi, PassMode};

use super::{Bx, Cx};

impl<'tcx> Cx<'tcx> {
    /// The LLVM parameters that one Rust argument becomes.
    fn parameter_types(&self, arg: &ArgAbi<'tcx, Ty<'tcx>>) -> Vec<Type> {
        let pair =
            |layout| [0, 1].map(|index| self.scalar_pair_element_backend_type(layout, index, true)).to_vec();
        match &arg.mode {
            PassMode::Ignore => Vec::new(),
            PassMode::Direct(_) => vec![self.immediate_backend_type(arg.layout)],
            PassMode::Pair(..) => pair(arg.layout),
            PassMode::Cast { cast, .. } => vec![self.cast_backend_type(cast)],
            PassMode::Indirect { meta_attrs: None, .. } => vec![Type::ptr()],
            PassMode::Indirect { .. } => pair(self.layout_of(Ty::new_mut_ptr(self.tcx, arg.layout.ty))),
        }
    }

    pub(super) fn signature(&self, abi: &FnAbi<'tcx, Ty<'tcx>>) -> Type {
        if abi.c_variadic {
            self.error("C-variadic functions are not supported on a GPU");
        }
        let result = match &abi.ret.mode {
            PassMode::Ignore | PassMode::Indirect { .. } => Type::void(),
            PassMode::Direct(_) | PassMode::Pair(..) => self.immediate_backend_type(abi.ret.layout),
            PassMode::Cast { cast, .. } => self.cast_backend_type(cast),
        };
        let passed = Some(&abi.ret).filter(|ret| ret.is_indirect()).into_iter().chain(&abi.args);
        Type::function(result, &passed.flat_map(|arg| self.parameter_types(arg)).collect::<Vec<_>>())
    }

    /// Tells the optimiser what Rust guarantees of a function's arguments and result.
    pub(super) fn describe_parameters(&self, function: Value, abi: &FnAbi<'tcx, Ty<'tcx>>) {
        if abi.ret.layout.is_uninhabited() {
            function.add_flags(&["noreturn"]);
        }
        if let PassMode::Direct(_) = abi.ret.mode {
            self.describe(function, &abi.ret, &mut [Slot::Result].into_iter());
        }
        let mut slots = (0..).map(Slot::Param);
        for arg in Some(&abi.ret).filter(|ret| ret.is_indirect()).into_iter().chain(&abi.args) {
            self.describe(function, arg, &mut slots);
        }
    }

    /// Describes one Rust argument, which takes the next one or two `slots`.
    pub(super) fn describe(
        &self,
        function: Value,
        arg: &ArgAbi<'tcx, Ty<'tcx>>,
        slots: &mut dyn Iterator<Item = Slot>,
    ) {
        let mut next = |attrs: &ArgAttributes, range: Option<Attr>| {
            let slot = slots.next().expect("there is a slot for each part");
            if self.config.optimize {
                guarantees(attrs).into_iter().chain(range).for_each(|attr| function.add_attr(slot, attr));
            }
        };
        match (&arg.mode, arg.layout.backend_repr) {
            (PassMode::Ignore, _) => {}
            (PassMode::Direct(attrs), BackendRepr::Scalar(scalar)) => next(attrs, self.range(scalar)),
            (PassMode::Pair(first, second), BackendRepr::ScalarPair(a, b)) => {
                next(first, self.range(a));
                next(second, self.slice_length_range(arg.layout).or(self.range(b)));
            }
            (PassMode::Indirect { attrs, meta_attrs, .. }, _) => {
                [attrs].into_iter().chain(meta_attrs).for_each(|attrs| next(attrs, None));
            }
            _ => next(&ArgAttributes::new(), None),
        }
    }

    fn range(&self, scalar: Scalar) -> Option<Attr> {
        let valid = scalar.valid_range(self);
        let is_narrowed = matches!(scalar.primitive(), Primitive::Int(..)) && !scalar.is_always_valid(self);
        (is_narrowed && !scalar.is_bool())
            .then(|| Attr::range(scalar.size(self).bits() as u32, valid.start, valid.end.wrapping_add(1)))
    }

    /// No slice is longer than `isize::MAX` bytes.
    fn slice_length_range(&self, layout: TyAndLayout<'tcx>) -> Option<Attr> {
        let ty::Ref(_, pointee, _) = layout.ty.kind() else { return None };
        let ty::Slice(element) = pointee.kind() else { return None };
        let longest = (i64::MAX as u64).checked_div(self.layout_of(*element).size.bytes())?;
        Some(Attr::range(64, 0, u128::from(longest) + 1))
    }
}

fn guarantees(attrs: &ArgAttributes) -> Vec<Attr> {
    let has = |attribute| attrs.regular.contains(attribute);
    let flags = [
        (ArgAttribute::NoAlias, "noalias"),
        (ArgAttribute::NonNull, "nonnull"),
        (ArgAttribute::ReadOnly, "readonly"),
        (ArgAttribute::NoUndef, "noundef"),
    ];
    let mut list: Vec<_> =
        flags.into_iter().filter(|flag| has(flag.0)).map(|flag| Attr::flag(flag.1)).collect();
    list.extend(attrs.pointee_align.map(|align| Attr::int("align", align.bytes())));
    if attrs.pointee_size.bytes() > 0 && has(ArgAttribute::NonNull) {
        list.push(Attr::int("dereferenceable", attrs.pointee_size.bytes()));
    }
    // LLVM's encoding, twice over: 3 is the address, and 4 the right to read.
    let captures = [
        (ArgAttribute::CapturesNone, 0),
        (ArgAttribute::CapturesAddress, 0x33),
        (ArgAttribute::CapturesReadOnly, 0x77),
    ];
    list.extend(captures.into_iter().find(|it| has(it.0)).map(|it| Attr::int("captures", it.1)));
    list
}

impl AbiBuilderMethods for Bx<'_, '_> {
    fn get_param(&mut self, index: usize) -> Value {
        self.ll.block().function().param(index)
    }
}

impl<'tcx> ArgAbiBuilderMethods<'tcx> for Bx<'_, 'tcx> {
    fn store_fn_arg(
        &mut self,
        arg: &ArgAbi<'tcx, Ty<'tcx>>,
        index: &mut usize,
        place: PlaceRef<'tcx, Value>,
    ) {
        let first = *index;
        *index += self.parameter_types(arg).len();
        match (first..*index).map(|index| self.get_param(index)).collect::<Vec<_>>()[..] {
            [value] => self.store_arg(arg, value, place),
            [a, b] => OperandValue::Pair(a, b).store(self, place),
            _ => {}
        }
    }

    fn store_arg(&mut self, arg: &ArgAbi<'tcx, Ty<'tcx>>, value: Value, place: PlaceRef<'tcx, Value>) {
        match &arg.mode {
            PassMode::Ignore => {}
            PassMode::Direct(_) | PassMode::Pair(..) => {
                OperandRef::from_immediate_or_packed_pair(self, value, arg.layout).val.store(self, place);
            }
            PassMode::Indirect { attrs, .. } => {
                let align = attrs.pointee_align.unwrap_or(arg.layout.align.abi);
                OperandValue::Ref(PlaceValue::new_sized(value, align)).store(self, place);
            }
            // The register may be wider than the value, so it goes through a slot of its own size.
            PassMode::Cast { cast, .. } => {
                let (size, align) = (cast.size(self), cast.align(self));
                let scratch = self.alloca(size, align);
                self.lifetime_start(scratch, size);
                self.store(value, scratch, align);
                let bytes = Value::u64(arg.layout.size.min(size).bytes());
                self.memcpy(place.val.llval, place.val.align, scratch, align, bytes, MemFlags::empty(), None);
                self.lifetime_end(scratch, size);
            }
        }
    }
}
