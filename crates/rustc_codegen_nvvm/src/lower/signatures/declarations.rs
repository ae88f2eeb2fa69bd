//! Whether `cfg` can give a type another declaration on the host. That is all there is to know of the fields and
//! variants that the host crate cannot name.

use rustc_hir::def_id::DefId;
use rustc_hir::find_attr;
use rustc_lexer::{FrontmatterAllowed, TokenKind};
use rustc_middle::ty::layout::TyAndLayout;
use rustc_middle::ty::{AdtDef, TyCtxt};
use rustc_span::sym;

use super::{Verdict, require};
use crate::lower::Cx;

/// An item, and the modules around it.
fn ancestors(tcx: TyCtxt<'_>, item: DefId) -> impl Iterator<Item = DefId> {
    std::iter::successors(Some(item), move |&id| tcx.opt_parent(id))
}

/// The `cfg`s that an item is compiled under, as text.
fn conditions(tcx: TyCtxt<'_>, item: DefId) -> Vec<String> {
    let traces = ancestors(tcx, item).filter_map(|id| find_attr!(tcx, id, CfgTrace(entries) => entries));
    traces.flatten().map(|(condition, _)| condition.to_string()).collect()
}

/// Whether this is a library's `repr(C)` type with a declaration for each target, as SIMD vectors have. Their fields
/// differ, and it is the library that keeps their bytes alike.
pub(super) fn is_per_target(tcx: TyCtxt<'_>, adt: AdtDef<'_>) -> bool {
    let is_fixed = adt.repr().c() || adt.repr().transparent();
    !adt.did().is_local() && adt.is_struct() && is_fixed && depends_on_target(tcx, adt.did())
}

fn depends_on_target(tcx: TyCtxt<'_>, item: DefId) -> bool {
    conditions(tcx, item).iter().any(|condition| condition.contains("target_"))
}

/// Whether a conditional item may be replaced by another of its name.
fn has_twin(tcx: TyCtxt<'_>, item: DefId) -> bool {
    let names: Vec<_> = ancestors(tcx, item).filter_map(|id| tcx.opt_item_name(id)).collect();
    let has_namesake = || tcx.stripped_cfg_items(item.krate).iter().any(|it| names.contains(&it.ident.name));
    depends_on_target(tcx, item) || !conditions(tcx, item).is_empty() && has_namesake()
}

/// Checks a type of which the host can compare no more than the size and alignment.
pub(super) fn check_settled<'tcx>(cx: &Cx<'tcx>, layout: TyAndLayout<'tcx>, adt: AdtDef<'tcx>) -> Verdict {
    let tcx = cx.tcx;
    if matches!(tcx.crate_name(adt.did().krate), sym::core | sym::alloc) {
        return Ok(());
    }
    let doubt = |why: &str| format!("the host cannot see all of `{}` to compare it, and {why}", layout.ty);
    let (attributes, body) = source(tcx, adt.did()).ok_or_else(|| doubt("its source is missing"))?;
    let sizes: Vec<_> = match adt.is_enum() {
        true => Vec::new(),
        false => (0..layout.fields.count()).map(|index| layout.field(cx, index).size.bytes()).collect(),
    };
    let has_order = adt.is_enum() || sizes.iter().filter(|&&size| size > 0).count() > 1;
    let is_conditional_repr = |text: &str| text.starts_with("cfg_attr(") && text.contains("repr(C");
    let may_reorder = attributes.split("#[").any(is_conditional_repr) || has_twin(tcx, adt.did());
    // One field more or less changes the size, unless it can lie in padding.
    let is_full = adt.is_struct()
        && sizes.iter().sum::<u64>() == layout.size.bytes()
        && sizes.iter().all(|size| size.is_multiple_of(layout.align.bytes()));
    let may_hide_a_change = body.matches("#[cfg(").count() > usize::from(is_full);
    require(!(has_order && may_reorder || may_hide_a_change), || doubt("its declaration depends on `cfg`"))
}

/// The tokens of an item's attributes and those of its declaration, without spaces, comments and literals.
fn source(tcx: TyCtxt<'_>, item: DefId) -> Option<(String, String)> {
    #[allow(clippy::result_large_err, reason = "the error is rustc's")]
    let read = |file: &str, start: usize, _| {
        let (mut attributes, mut body, mut end, mut depth) = (String::new(), String::new(), 0, 0);
        for token in rustc_lexer::tokenize(file, FrontmatterAllowed::No) {
            let (text, is_before) = (&file[end..][..token.len as usize], end < start);
            end += text.len();
            match token.kind {
                TokenKind::Whitespace
                | TokenKind::LineComment { .. }
                | TokenKind::BlockComment { .. }
                | TokenKind::Literal { .. } => {}
                TokenKind::Semi | TokenKind::OpenBrace | TokenKind::CloseBrace if is_before => {
                    attributes.clear()
                }
                _ if is_before => attributes += text,
                TokenKind::Semi if depth == 0 => break,
                TokenKind::CloseBrace if depth <= 1 => break,
                kind => {
                    depth += i32::from(matches!(kind, TokenKind::OpenBrace | TokenKind::OpenBracket));
                    depth -= i32::from(matches!(kind, TokenKind::CloseBrace | TokenKind::CloseBracket));
                    body += text;
                }
            }
        }
        Ok((attributes, body))
    };
    tcx.sess.source_map().span_to_source(tcx.def_span(item), read).ok()
}
