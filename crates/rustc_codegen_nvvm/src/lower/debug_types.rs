//! Rust's types as a debugger sees them.

use nvvm_ir::debug_info::{DebugType, Member, Shape, TypeId};
use rustc_abi::{FieldIdx, FieldsShape, TagEncoding, VariantIdx, Variants};
use rustc_middle::ty::layout::{IntegerExt, LayoutOf, TyAndLayout};
use rustc_middle::ty::print::with_no_trimmed_paths;
use rustc_middle::ty::{self, AdtDef, Ty};

use super::Cx;
use super::debuginfo::Debug;

/// Types nested deeper than this are shown as bytes; some, through pointers, nest without end.
const DEEPEST: usize = 24;

struct Describer<'a, 'tcx> {
    cx: &'a Cx<'tcx>,
    debug: &'a Debug<'tcx>,
    depth: usize,
}

impl<'tcx> Cx<'tcx> {
    pub(super) fn debug_type(&self, debug: &Debug<'tcx>, ty: Ty<'tcx>) -> TypeId {
        Describer { cx: self, debug, depth: 0 }.describe(ty)
    }
}

impl<'tcx> Describer<'_, 'tcx> {
    fn add(&self, name: String, layout: TyAndLayout<'tcx>, shape: Shape) -> TypeId {
        let types = &mut self.debug.tables.borrow_mut().types;
        types.push(DebugType { name, size: layout.size.bytes(), align: layout.align.bytes(), shape });
        types.len() - 1
    }

    fn describe(&mut self, ty: Ty<'tcx>) -> TypeId {
        if let Some(&id) = self.debug.types.borrow().get(&ty) {
            return id;
        }
        let layout = self.cx.layout_of(ty);
        let id = self.add(with_no_trimmed_paths!(ty.to_string()), layout, Shape::Struct(Vec::new()));
        self.debug.types.borrow_mut().insert(ty, id);
        if self.depth < DEEPEST {
            self.depth += 1;
            let shape = self.shape(layout);
            self.depth -= 1;
            self.debug.tables.borrow_mut().types[id].shape = shape;
        }
        id
    }

    fn shape(&mut self, layout: TyAndLayout<'tcx>) -> Shape {
        let tcx = self.cx.tcx;
        match *layout.ty.kind() {
            ty::Bool => Shape::Basic("DW_ATE_boolean"),
            ty::Char => Shape::Basic("DW_ATE_UTF"),
            ty::Int(_) => Shape::Basic("DW_ATE_signed"),
            ty::Uint(_) | ty::FnPtr(..) => Shape::Basic("DW_ATE_unsigned"),
            ty::Float(_) => Shape::Basic("DW_ATE_float"),
            ty::Pat(base, _) => self.shape(self.cx.layout_of(base)),
            ty::Ref(_, pointee, _) | ty::RawPtr(pointee, _) if layout.size.bytes() == 8 => {
                Shape::Pointer(self.describe(pointee))
            }
            // Debuggers know these member names.
            ty::Ref(_, pointee, _) | ty::RawPtr(pointee, _) => {
                let (element, names) = match pointee.kind() {
                    ty::Slice(element) => (*element, ["data_ptr", "length"]),
                    ty::Str => (tcx.types.u8, ["data_ptr", "length"]),
                    _ => (tcx.types.u8, ["pointer", "metadata"]),
                };
                let parts = [(names[0], Ty::new_imm_ptr(tcx, element), 0), (names[1], tcx.types.usize, 8)];
                Shape::Struct(
                    parts
                        .map(|(name, ty, offset)| Member {
                            name: name.to_owned(),
                            ty: self.describe(ty),
                            offset,
                        })
                        .into(),
                )
            }
            ty::Array(element, _) => Shape::Array(self.describe(element), layout.fields.count() as u64),
            ty::Adt(adt, _) if adt.is_enum() => self.enumeration(adt, layout),
            ty::Adt(adt, _) if adt.is_union() => {
                Shape::Union(self.fields(layout, Some(adt.non_enum_variant())))
            }
            ty::Adt(adt, _) => Shape::Struct(self.fields(layout, Some(adt.non_enum_variant()))),
            ty::Tuple(_) | ty::Closure(..) => Shape::Struct(self.fields(layout, None)),
            _ => Shape::Struct(Vec::new()),
        }
    }

    fn fields(&mut self, layout: TyAndLayout<'tcx>, variant: Option<&ty::VariantDef>) -> Vec<Member> {
        if matches!(layout.fields, FieldsShape::Primitive) {
            return Vec::new();
        }
        let member = |index: usize| {
            let name = variant
                .map(|it| it.fields[FieldIdx::from_usize(index)].name.to_string())
                .unwrap_or(index.to_string());
            let name =
                if name.starts_with(|c: char| c.is_ascii_digit()) { format!("__{name}") } else { name };
            Member {
                name,
                ty: self.describe(layout.field(self.cx, index).ty),
                offset: layout.fields.offset(index).bytes(),
            }
        };
        (0..layout.fields.count()).map(member).collect()
    }

    fn enumeration(&mut self, adt: AdtDef<'tcx>, layout: TyAndLayout<'tcx>) -> Shape {
        let tcx = self.cx.tcx;
        let (tag, encoding, field) = match &layout.variants {
            Variants::Multiple { tag, tag_encoding, tag_field, .. } => (tag, tag_encoding, *tag_field),
            Variants::Single { index } => return Shape::Struct(vec![self.variant(adt, layout, *index)]),
            Variants::Empty => return Shape::Struct(Vec::new()),
        };
        let size = tag.size(self.cx);
        let integer = rustc_abi::Integer::from_size(size).expect("a tag is as large as an integer");
        let tag_type = self.describe(integer.to_ty(tcx, false));
        let value = |index: VariantIdx| match encoding {
            TagEncoding::Direct => Some(adt.discriminant_for_variant(tcx, index).val),
            TagEncoding::Niche { untagged_variant, .. } if index == *untagged_variant => None,
            TagEncoding::Niche { niche_variants, niche_start, .. } => Some(
                niche_start.wrapping_add(index.as_u32().wrapping_sub(niche_variants.start().as_u32()).into()),
            ),
        };
        let value = |index| value(index).map(|value| size.truncate(value) as u64);
        if adt.is_payloadfree() {
            let named = |(index, variant): (_, &ty::VariantDef)| {
                Some((variant.name.to_string(), value(index)? as i64))
            };
            return Shape::Enumeration(
                tag_type,
                adt.variants().iter_enumerated().filter_map(named).collect(),
            );
        }
        let inhabited =
            adt.variants().indices().filter(|&index| !layout.for_variant(self.cx, index).is_uninhabited());
        let inhabited: Vec<_> = inhabited.collect();
        Shape::Variants {
            tag: Member {
                name: String::new(),
                ty: tag_type,
                offset: layout.fields.offset(field.as_usize()).bytes(),
            },
            variants: inhabited
                .into_iter()
                .map(|index| (value(index), self.variant(adt, layout, index)))
                .collect(),
        }
    }

    fn variant(&mut self, adt: AdtDef<'tcx>, layout: TyAndLayout<'tcx>, index: VariantIdx) -> Member {
        let name = adt.variant(index).name.to_string();
        let fields = self.fields(layout.for_variant(self.cx, index), Some(adt.variant(index)));
        Member { ty: self.add(name.clone(), layout, Shape::Struct(fields)), name, offset: 0 }
    }
}
