//! Scopes, source locations and variables.
//!
//! Scopes and locations are tracked even without debug info, since they lead an error in inlined library code
//! back to the user's line.

use std::cell::RefCell;
use std::ops::Range;

use nvvm_ir::DebugLevel;
use nvvm_ir::debug_info::{DECLARE, DebugTables, TypeId, Variable};
use nvvm_ir::llvm::{DebugBuilder, Metadata, Module, Type, Value};
use rustc_abi::Size;
use rustc_codegen_ssa::mir::debuginfo::{DebugScope, FunctionDebugContext, VariableKind};
use rustc_codegen_ssa::traits::*;
use rustc_data_structures::fx::FxHashMap;
use rustc_hir::def_id::DefId;
use rustc_index::IndexVec;
use rustc_middle::mir;
use rustc_middle::ty::{ExistentialTraitRef, Instance, Ty};
use rustc_span::{BytePos, FileName, RemapPathScopeComponents, SourceFile, Span, Symbol, hygiene};
use rustc_target::callconv::FnAbi;

use super::{Bx, Cx};
use crate::frontend::trace::Site;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    function: DefId,
    is_inlined: bool,
    node: Option<Metadata>,
}

#[derive(Clone, Copy)]
pub(super) struct Location<'tcx> {
    site: Site<'tcx>,
    /// The same site, if calls were inlined at it.
    shared: Option<&'tcx Site<'tcx>>,
    node: Option<Metadata>,
}

/// The state that exists only with debug info.
pub(super) struct Debug<'tcx> {
    builder: DebugBuilder,
    files: RefCell<FxHashMap<BytePos, Metadata>>,
    pub(super) tables: RefCell<DebugTables>,
    pub(super) types: RefCell<FxHashMap<Ty<'tcx>, TypeId>>,
}

impl Debug<'_> {
    pub(super) fn new(module: &Module) -> Self {
        Self {
            builder: DebugBuilder::new(module),
            files: <_>::default(),
            tables: <_>::default(),
            types: <_>::default(),
        }
    }

    pub(super) fn finish(self) -> DebugTables {
        self.builder.finish();
        self.tables.into_inner()
    }

    fn file(&self, source: &SourceFile) -> Metadata {
        *self.files.borrow_mut().entry(source.start_pos).or_insert_with(|| {
            let path = match &source.name {
                FileName::Real(name) => {
                    name.embeddable_name(RemapPathScopeComponents::DEBUGINFO).1.display().to_string()
                }
                other => other.prefer_remapped_unconditionally().to_string(),
            };
            // libnvvm escapes other characters in a way that ptxas refuses.
            self.builder.file(&path.replace(|c: char| !c.is_ascii() || c == '"', "?"), "")
        })
    }
}

impl<'tcx> Cx<'tcx> {
    /// The file, line and column at which a span starts.
    fn position(&self, debug: &Debug<'tcx>, span: Span) -> (Metadata, u32, u32) {
        let place = self.tcx.sess.source_map().lookup_char_pos(span.lo());
        let line = if span.is_dummy() { 0 } else { place.line as u32 };
        (debug.file(&place.file), line, place.col.0 as u32 + 1)
    }

    fn function_scope(&self, function: DefId, span: Span, is_inlined: bool) -> Scope {
        let node = self.debug.as_ref().map(|debug| {
            let (file, line, _) = self.position(debug, span);
            debug.builder.function(&self.readable_name(function).replace('$', "_"), file, line)
        });
        Scope { function, is_inlined, node }
    }

    /// Gives an entry function a scope, and returns the location for its code.
    pub(super) fn describe_entry(&self, entry: Value, source: DefId) -> Option<Metadata> {
        let debug = self.debug.as_ref()?;
        let (file, line, column) = self.position(debug, self.tcx.def_span(source));
        let scope = debug.builder.function(&entry.name(), file, line);
        entry.set_subprogram(scope);
        Some(Metadata::location(line, column, scope, None))
    }

    fn in_file_of(
        &self,
        span: Span,
        scope: Scope,
        inlined_at: Option<Location<'tcx>>,
    ) -> DebugScope<Scope, Location<'tcx>> {
        let file = self.debug.as_ref().map(|_| self.tcx.sess.source_map().lookup_source_file(span.lo()));
        let (file_start_pos, file_end_pos) =
            file.map_or((BytePos(0), BytePos(u32::MAX)), |it| (it.start_pos, it.end_position()));
        DebugScope { dbg_scope: scope, inlined_at, file_start_pos, file_end_pos }
    }
}

impl<'tcx> DebugInfoCodegenMethods<'tcx> for Cx<'tcx> {
    fn create_vtable_debuginfo(&self, _: Ty<'tcx>, _: Option<ExistentialTraitRef<'tcx>>, _: Value) {}

    fn create_function_debug_context(
        &self,
        instance: Instance<'tcx>,
        _: &FnAbi<'tcx, Ty<'tcx>>,
        function: Value,
        body: &mir::Body<'tcx>,
    ) -> Option<FunctionDebugContext<'tcx, Scope, Location<'tcx>>> {
        self.caller.set(self.site.get().and_then(|site| site.caller));
        let outermost = self.function_scope(instance.def_id(), body.span, false);
        outermost.node.into_iter().for_each(|node| function.set_subprogram(node));
        let mut scopes: IndexVec<mir::SourceScope, DebugScope<_, _>> = IndexVec::new();
        for scope in &body.source_scopes {
            // A parent comes before its children.
            let Some(parent) = scope.parent_scope.map(|parent| scopes[parent]) else {
                scopes.push(self.in_file_of(body.span, outermost, None));
                continue;
            };
            scopes.push(match (scope.inlined, &self.debug) {
                (Some((callee, call)), _) => {
                    let call = hygiene::walk_chain_collapsed(call, body.span);
                    let mut at =
                        self.dbg_loc(parent.adjust_dbg_scope_for_span(self, call), parent.inlined_at, call);
                    at.shared = Some(self.tcx.arena.dropless.alloc(at.site));
                    self.in_file_of(
                        scope.span,
                        self.function_scope(callee.def_id(), scope.span, true),
                        Some(at),
                    )
                }
                (None, Some(debug)) if self.config.debug == DebugLevel::Full => {
                    let (file, line, _) = self.position(debug, scope.span);
                    let node = parent.dbg_scope.node.map(|parent| debug.builder.block(parent, file, line));
                    self.in_file_of(scope.span, Scope { node, ..parent.dbg_scope }, parent.inlined_at)
                }
                (None, _) => parent,
            });
        }
        Some(FunctionDebugContext { scopes, inlined_function_scopes: FxHashMap::default() })
    }

    fn dbg_scope_fn(&self, instance: Instance<'tcx>, _: &FnAbi<'tcx, Ty<'tcx>>, _: Option<Value>) -> Scope {
        self.function_scope(instance.def_id(), self.tcx.def_span(instance.def_id()), true)
    }

    fn dbg_loc(&self, scope: Scope, inlined_at: Option<Location<'tcx>>, span: Span) -> Location<'tcx> {
        let node = self.debug.as_ref().zip(scope.node).map(|(debug, scope)| {
            let (_, line, column) = self.position(debug, span);
            Metadata::location(line, column, scope, inlined_at.and_then(|at| at.node))
        });
        let caller = inlined_at.map_or(self.caller.get(), |at| at.shared);
        Location { site: Site { span, item: scope.function, caller }, shared: None, node }
    }

    fn extend_scope_to_file(&self, scope: Scope, file: &SourceFile) -> Scope {
        let node = self.debug.as_ref().zip(scope.node);
        Scope {
            node: node.map(|(debug, parent)| debug.builder.in_other_file(parent, debug.file(file))),
            ..scope
        }
    }

    fn debuginfo_finalize(&self) {}

    fn create_dbg_var(
        &self,
        name: Symbol,
        ty: Ty<'tcx>,
        scope: Scope,
        kind: VariableKind,
        span: Span,
    ) -> Option<usize> {
        let debug =
            self.debug.as_ref().filter(|_| self.config.debug == DebugLevel::Full && !name.is_empty())?;
        let variable = Variable {
            name: name.to_string(),
            scope: scope.node?,
            line: self.position(debug, span).1,
            ty: self.debug_type(debug, ty),
            parameter: match kind {
                VariableKind::ArgumentVariable(position) if !scope.is_inlined => Some(position),
                _ => None,
            },
        };
        let variables = &mut debug.tables.borrow_mut().variables;
        variables.push(variable);
        Some(variables.len() - 1)
    }
}

impl<'tcx> DebugInfoBuilderMethods<'tcx> for Bx<'_, 'tcx> {
    fn dbg_var_addr(
        &mut self,
        variable: Option<usize>,
        location: Location<'tcx>,
        address: Value,
        offset: Size,
        indirections: &[Size],
        fragment: &Option<Range<Size>>,
    ) {
        // Parts of variables come only from the optimised MIR of core and alloc.
        let Some(variable) = variable.filter(|_| fragment.is_none()) else { return };
        let mut address = self.ll.offset(address, Value::u64(offset.bytes()));
        for offset in indirections {
            address = self.ll.offset(self.ll.load(Type::ptr(), address, 8), Value::u64(offset.bytes()));
        }
        self.ll
            .call_named(DECLARE, Type::void(), &[address, Value::u32(variable as u32)])
            .set_location(location.node);
    }

    /// PTX describes only variables that are in memory.
    fn dbg_var_value(
        &mut self,
        _: Option<usize>,
        _: Location<'tcx>,
        _: Value,
        _: Size,
        _: &[Size],
        _: &Option<Range<Size>>,
    ) {
    }

    fn set_dbg_loc(&mut self, location: Location<'tcx>) {
        self.site.set(Some(location.site));
        if location.node.is_some() {
            self.ll.set_location(location.node);
        }
    }

    fn clear_dbg_loc(&mut self) {
        self.ll.set_location(None);
    }

    fn insert_reference_to_gdb_debug_scripts_section_global(&mut self) {}

    fn set_var_name(&mut self, _: Value, _: &str) {}
}
