//! Whether the kernel crate may rely on the address that a private field of one of its types holds.
//!
//! A getter carries such a promise out of its module, so the whole crate is searched.

use rustc_hir::def::{DefKind, Res};
use rustc_hir::def_id::{DefId, LocalDefId};
use rustc_hir::intravisit::{self, Visitor};
use rustc_hir::{Body, Expr, ExprKind, LangItem, QPath};
use rustc_middle::ty::{self, AdtDef, GenericArg, GenericArgKind, Ty, TyCtxt};
use rustc_span::Span;

/// The first expression of a body that passes a test. A closure is a body of its own.
fn find_expression<'tcx>(body: &Body<'tcx>, test: impl Fn(&Expr<'tcx>) -> bool) -> Option<Span> {
    struct Search<F>(F, Option<Span>);
    impl<'tcx, F: Fn(&Expr<'tcx>) -> bool> Visitor<'tcx> for Search<F> {
        fn visit_expr(&mut self, expression: &'tcx Expr<'tcx>) {
            self.1 = self.1.or_else(|| self.0(expression).then_some(expression.span));
            intravisit::walk_expr(self, expression);
        }
    }
    let mut search = Search(test, None);
    search.visit_expr(body.value);
    search.1
}

fn is_function(tcx: TyCtxt<'_>, id: DefId) -> bool {
    matches!(tcx.def_kind(id), DefKind::Fn | DefKind::AssocFn)
}

pub(super) fn is_unsafe_function(tcx: TyCtxt<'_>, id: DefId) -> bool {
    is_function(tcx, id) && !tcx.fn_sig(id).skip_binder().safety().is_safe()
}

/// Whether the address in a type is always its user's choice. Only the kernel crate's types are known that well.
pub(super) fn is_vouched_for<'tcx>(tcx: TyCtxt<'tcx>, adt: AdtDef<'tcx>) -> bool {
    if !adt.did().is_local() {
        return false;
    }
    let bodies = tcx.hir_body_owners().filter(|&body| is_maker(tcx, body, adt));
    let makers: Vec<_> = bodies.map(|body| tcx.typeck_root_def_id(body.to_def_id())).collect();
    let are_all_unsafe = !makers.is_empty() && makers.iter().all(|&maker| is_unsafe_function(tcx, maker));
    are_all_unsafe || makers.iter().any(|&maker| is_plain_constructor(tcx, maker.expect_local(), adt))
}

/// Whether a body makes or changes an `adt`, other than by copying one.
fn is_maker<'tcx>(tcx: TyCtxt<'tcx>, body: LocalDefId, adt: AdtDef<'tcx>) -> bool {
    let parent = tcx.impl_of_assoc(body.to_def_id());
    let implemented = parent.and_then(|parent| tcx.impl_opt_trait_id(parent));
    let is_clone = implemented.is_some_and(|it| tcx.is_lang_item(it, LangItem::Clone));
    if is_clone && parent.is_some_and(|parent| tcx.is_builtin_derived(parent)) {
        return false;
    }
    let mentions = |ty: Ty<'tcx>| ty.walk().any(|part| part.as_type().and_then(Ty::ty_adt_def) == Some(adt));
    let hands_out = |function: DefId| {
        let signature = tcx.fn_sig(function).instantiate_identity().skip_binder();
        let changes = |ty: &Ty<'tcx>| ty.ref_mutability() == Some(ty::Mutability::Mut) && mentions(*ty);
        mentions(signature.output()) || signature.inputs().iter().any(changes)
    };
    let is_declared = match tcx.def_kind(body) {
        DefKind::Fn | DefKind::AssocFn => !is_clone && hands_out(body.to_def_id()),
        DefKind::Const | DefKind::AssocConst | DefKind::Static { .. } => {
            mentions(tcx.type_of(body).instantiate_identity())
        }
        _ => false,
    };
    // A value can also leave inside another type, or through a callback.
    let types = tcx.typeck(body);
    let is_source = |function: DefId| {
        (tcx.is_constructor(function) || is_unsafe_function(tcx, function)) && hands_out(function)
    };
    let makes = |expression: &Expr<'tcx>| match (expression.kind, types.expr_ty_opt(expression).map(Ty::kind))
    {
        (ExprKind::Struct(..), Some(ty::Adt(made, _))) => *made == adt,
        (ExprKind::MethodCall(..), _) => {
            types.type_dependent_def_id(expression.hir_id).is_some_and(is_source)
        }
        (_, Some(ty::FnDef(function, _))) => is_source(*function),
        _ => false,
    };
    is_declared || find_expression(tcx.hir_body_owned_by(body), makes).is_some()
}

/// Whether a function is exported and safe, and only puts an argument of its own into each field. Then anyone can
/// make any value, as with public fields.
fn is_plain_constructor<'tcx>(tcx: TyCtxt<'tcx>, id: LocalDefId, adt: AdtDef<'tcx>) -> bool {
    let is_callable = is_function(tcx, id.to_def_id())
        && !is_unsafe_function(tcx, id.to_def_id())
        && tcx.effective_visibilities(()).is_exported(id);
    if !is_callable {
        return false;
    }
    let (body, types) = (tcx.hir_body_owned_by(id), tcx.typeck(id));
    let value = body.value.peel_blocks();
    let is_tuple_struct =
        |callee| matches!(*types.expr_ty(callee).kind(), ty::FnDef(it, _) if tcx.is_constructor(it));
    let mut fields: Vec<_> = match value.kind {
        ExprKind::Struct(_, fields, _) => fields.iter().map(|field| field.expr).collect(),
        ExprKind::Call(callee, fields) if is_tuple_struct(callee) => fields.iter().collect(),
        _ => return false,
    };
    let ty::Adt(made, args) = *types.expr_ty(value).kind() else { return false };
    if made != adt || fields.len() != adt.all_fields().count() || !args.iter().all(is_generic) {
        return false;
    }
    fields.retain(|field| !types.expr_ty(field).is_phantom_data());
    let is_stored = |parameter: &rustc_hir::Param<'_>| {
        fields.iter().any(|field| {
            let ExprKind::Path(QPath::Resolved(None, path)) = field.kind else { return false };
            // A reference would be coerced to a pointer that is known to be valid.
            path.res == Res::Local(parameter.pat.hir_id) && !types.expr_ty(field).is_ref()
        })
    };
    fields.len() == body.params.len() && body.params.iter().all(is_stored)
}

fn is_generic(argument: GenericArg<'_>) -> bool {
    match argument.kind() {
        GenericArgKind::Lifetime(_) => true,
        GenericArgKind::Type(ty) => matches!(ty.kind(), ty::Param(_)),
        GenericArgKind::Const(value) => matches!(value.kind(), ty::ConstKind::Param(_)),
    }
}
