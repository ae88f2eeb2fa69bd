//! The kernels' signatures in the host's terms, from which `cuda_builder` generates launchers.
//!
//! Each line is a record whose fields are parted by tabs: `kernel NAME safe|unsafe`, then its `doc TEXT` and
//! `parameter NAME PASSING TYPE` records; and `layout TYPE SIZE ALIGN` and `offset TYPE FIELD OFFSET` for the
//! types that both sides must lay out alike. PASSING is a method of `cuda_launch::Call`.

use std::collections::{BTreeSet, VecDeque};

use rustc_hir::LangItem;
use rustc_hir::def::{DefKind, Res};
use rustc_hir::def_id::{CRATE_DEF_ID, DefId, LOCAL_CRATE};
use rustc_middle::ty::layout::{HasTypingEnv, LayoutOf, TyAndLayout};
use rustc_middle::ty::print::with_no_trimmed_paths;
use rustc_middle::ty::{self, Ty, TyCtxt};
use rustc_span::DUMMY_SP;

use super::Cx;
use crate::frontend::attrs;
use crate::frontend::symbols::symbol_name;

pub(super) fn describe(cx: &Cx<'_>) -> String {
    let (tcx, mut text, mut layouts) = (cx.tcx, String::new(), BTreeSet::new());
    for &id in cx.symbols.roots.iter().filter(|&&id| attrs::is_kernel(tcx, id)) {
        let signature = tcx.fn_sig(id).instantiate_identity();
        let signature = tcx.normalize_erasing_late_bound_regions(cx.typing_env(), signature);
        let (mut is_safe, mut parameters) = (signature.safety.is_safe(), String::new());
        for (&ty, name) in signature.inputs().iter().zip(tcx.fn_arg_idents(id)) {
            let (passing, element) = passing(cx, ty);
            // The host could put its own addresses into a reference.
            is_safe &= !holds_references(cx, cx.layout_of(element))
                && (passing == "value" || takes_any_buffer(cx, ty));
            let (name, host_type) =
                (name.map(|name| name.name.to_string()).unwrap_or_default(), spell(tcx, element));
            parameters += &format!("parameter\t{name}\t{passing}\t{host_type}\n");
            add_layout(cx, cx.layout_of(element), &mut layouts);
        }
        text += &format!("kernel\t{}\t{}\n", symbol_name(tcx, id), if is_safe { "safe" } else { "unsafe" });
        let attributes =
            id.as_local().map_or(&[][..], |local| tcx.hir_attrs(tcx.local_def_id_to_hir_id(local)));
        for doc in attributes.iter().filter_map(|attribute| attribute.doc_str()) {
            text.extend(doc.as_str().split('\n').map(|line| format!("doc\t{line}\n")));
        }
        text += &parameters;
    }
    text.extend(layouts);
    text
}

/// How the host passes a parameter, and the type of the value or of its buffer's elements.
fn passing<'tcx>(cx: &Cx<'tcx>, ty: Ty<'tcx>) -> (&'static str, Ty<'tcx>) {
    let inner = cx.layout_of(ty).peel_transparent_wrappers(cx).ty;
    let (ty::Ref(_, pointee, mutability) | ty::RawPtr(pointee, mutability)) = *inner.kind() else {
        return ("value", ty);
    };
    let (element, [reads, writes]) = match pointee.kind() {
        ty::Slice(element) => (*element, ["input", "output"]),
        ty::Str => (cx.tcx.types.u8, ["input", "output"]),
        _ if inner != ty || !pointee.is_sized(cx.tcx, cx.typing_env()) => return ("value", ty),
        _ if ty.is_ref() => (pointee, ["input_reference", "output_reference"]),
        _ => (pointee, ["input_pointer", "output_pointer"]),
    };
    if element.is_freeze(cx.tcx, cx.typing_env()) {
        return (if mutability.is_mut() { writes } else { reads }, element);
    }
    // An atomic is a plain number to the host.
    let mut layout = cx.layout_of(element);
    while let Some((_, field)) =
        layout.ty.ty_adt_def().filter(|adt| adt.is_struct()).and_then(|_| layout.non_1zst_field(cx))
    {
        layout = field;
    }
    (
        writes,
        if layout.ty.is_numeric() && layout.size == cx.layout_of(element).size { layout.ty } else { element },
    )
}

/// Whether a pointer to any buffer is a valid value of this type, and one that all threads may hold at once.
fn takes_any_buffer<'tcx>(cx: &Cx<'tcx>, ty: Ty<'tcx>) -> bool {
    let (tcx, environment) = (cx.tcx, cx.typing_env());
    let is_sync = |ty: Ty<'tcx>| {
        let sync = ty::TraitRef::new(tcx, tcx.require_lang_item(LangItem::Sync, DUMMY_SP), [ty]);
        tcx.codegen_select_candidate(environment.as_query_input(sync)).is_ok()
    };
    match *ty.kind() {
        ty::Ref(_, pointee, _) => {
            !pointee.is_str() && (pointee.is_freeze(tcx, environment) || is_sync(pointee))
        }
        // Another crate's wrapper may have rules of its own.
        ty::Adt(adt, _) => tcx.crate_name(adt.did().krate).as_str() == "cuda_std",
        _ => ty.is_raw_ptr(),
    }
}

fn holds_references<'tcx>(cx: &Cx<'tcx>, layout: TyAndLayout<'tcx>) -> bool {
    match layout.ty.kind() {
        ty::Ref(..) | ty::FnPtr(..) => true,
        ty::Array(element, _) => holds_references(cx, cx.layout_of(*element)),
        ty::Tuple(fields) => fields.iter().any(|field| holds_references(cx, cx.layout_of(field))),
        ty::Adt(adt, args) => {
            adt.is_box()
                || adt.all_fields().any(|field| holds_references(cx, cx.layout_of(field.ty(cx.tcx, args))))
        }
        _ => false,
    }
}

fn add_layout<'tcx>(cx: &Cx<'tcx>, layout: TyAndLayout<'tcx>, records: &mut BTreeSet<String>) {
    let name = spell(cx.tcx, layout.ty);
    records.insert(format!("layout\t{name}\t{}\t{}\n", layout.size.bytes(), layout.align.bytes()));
    if let ty::Array(element, _) = layout.ty.kind() {
        add_layout(cx, cx.layout_of(*element), records);
    }
    let mut queue = vec![(String::new(), 0, layout)];
    while let Some((path, start, layout)) = queue.pop() {
        let fields: Vec<Option<String>> = match layout.ty.kind() {
            ty::Tuple(fields) => (0..fields.len()).map(|index| Some(index.to_string())).collect(),
            // Another crate's `repr(C)` type may have other fields on the host, as vector types do.
            ty::Adt(adt, _) if adt.is_struct() && (adt.did().is_local() || !adt.repr().c()) => adt
                .all_fields()
                .map(|field| field.vis.is_public().then(|| field.ident(cx.tcx).to_string()))
                .collect(),
            _ => Vec::new(),
        };
        for (index, field) in
            fields.into_iter().enumerate().filter_map(|(index, field)| Some((index, field?)))
        {
            let offset = start + layout.fields.offset(index).bytes();
            records.insert(format!("offset\t{name}\t{path}{field}\t{offset}\n"));
            queue.push((format!("{path}{field}."), offset, layout.field(cx, index)));
        }
    }
}

/// A type as a crate that depends on the kernel crate writes it.
fn spell<'tcx>(tcx: TyCtxt<'tcx>, ty: Ty<'tcx>) -> String {
    match ty.kind() {
        ty::Adt(adt, args) => {
            let args = args.iter().map(|arg| match (arg.as_type(), arg.as_const()) {
                (Some(ty), _) => spell(tcx, ty),
                (_, Some(value)) => value.to_string(),
                _ => "'static".to_owned(),
            });
            let (path, args) = (public_path(tcx, adt.did()), args.collect::<Vec<_>>().join(", "));
            if args.is_empty() { path } else { format!("{path}<{args}>") }
        }
        ty::Array(element, length) => format!("[{}; {length}]", spell(tcx, *element)),
        ty::Slice(element) => format!("[{}]", spell(tcx, *element)),
        ty::Tuple(fields) => {
            format!("({})", fields.iter().map(|field| spell(tcx, field) + ",").collect::<String>())
        }
        ty::RawPtr(pointee, mutability) => format!("*{} {}", mutability.ptr_str(), spell(tcx, *pointee)),
        ty::Ref(_, pointee, mutability) => {
            format!("&'static {}{}", mutability.prefix_str(), spell(tcx, *pointee))
        }
        // Stable Rust cannot name these, so the host passes their bits.
        ty::Float(float @ (ty::FloatTy::F16 | ty::FloatTy::F128)) => format!("u{}", float.bit_width()),
        _ => with_no_trimmed_paths!(ty.to_string()),
    }
}

/// The shortest public path to an item through the kernel crate's own modules, else rustc's name for it.
fn public_path(tcx: TyCtxt<'_>, item: DefId) -> String {
    let root = tcx.crate_name(LOCAL_CRATE).to_string();
    let (mut queue, mut seen) = (VecDeque::from([(root.clone(), CRATE_DEF_ID)]), vec![CRATE_DEF_ID]);
    while let Some((path, module)) = queue.pop_front() {
        for child in tcx.module_children_local(module).iter().filter(|child| child.vis.is_public()) {
            let Res::Def(kind, id) = child.res else { continue };
            if id == item {
                return format!("{path}::{}", child.ident);
            } else if let Some(local) =
                id.as_local().filter(|local| kind == DefKind::Mod && !seen.contains(local))
            {
                seen.push(local);
                queue.push_back((format!("{path}::{}", child.ident), local));
            }
        }
    }
    let path = with_no_trimmed_paths!(tcx.def_path_str(item));
    if item.is_local() { format!("{root}::{path}") } else { path }
}
