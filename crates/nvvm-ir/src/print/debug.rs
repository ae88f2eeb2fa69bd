//! Debug info, with the fields that LLVM 7 knows, in the one compile unit that libnvvm allows.

use rustc_hash::FxHashMap;

use super::types::Ty;
use super::{Printer, join, node_list, quote};
use crate::DebugLevel;
use crate::debug_info::{Member, Shape, TypeId};
use crate::llvm::{Metadata, Opcode, ScopeKind, Value};

/// The node numbers of what has been printed.
#[derive(Default)]
pub(super) struct Numbers {
    pub(super) unit: Option<usize>,
    types: FxHashMap<TypeId, usize>,
    variables: FxHashMap<usize, usize>,
    /// The scope of the function being printed.
    function: Option<Metadata>,
}

impl Printer<'_> {
    /// What follows a definition's attributes.
    pub(super) fn function_scope(&mut self, function: Value) -> String {
        self.debug.function = function.subprogram().filter(|_| self.config.debug != DebugLevel::None);
        let Some(scope) = self.debug.function else { return String::new() };
        format!(" !dbg !{}", self.scope(scope))
    }

    /// What follows an instruction.
    pub(super) fn location_suffix(&mut self, instruction: Value) -> String {
        let Some(function) = self.debug.function else { return String::new() };
        // libnvvm refuses a call without a location in a function that has one.
        let unplaced_call = || instruction.is(Opcode::Call).then(|| Metadata::location(0, 0, function, None));
        let Some(location) = instruction.location().or_else(unplaced_call) else { return String::new() };
        format!(", !dbg !{}", self.location(location))
    }

    fn memoized(&mut self, node: Metadata, text: impl FnOnce(&mut Self) -> String) -> usize {
        if let Some(&number) = self.node_numbers.get(&node) {
            return number;
        }
        let text = text(self);
        let number = self.add_node(text);
        self.node_numbers.insert(node, number);
        number
    }

    fn location(&mut self, location: Metadata) -> usize {
        self.memoized(location, |this| {
            let (line, column) = location.position();
            let caller = location
                .inlined_at()
                .map(|at| format!(", inlinedAt: !{}", this.location(at)))
                .unwrap_or_default();
            format!(
                "!DILocation(line: {line}, column: {column}, scope: !{}{caller})",
                this.scope(location.scope())
            )
        })
    }

    fn file_of(&mut self, scope: Metadata) -> usize {
        let file = scope.file().expect("our scopes have files");
        self.memoized(file, |_| {
            let (name, directory) = file.path();
            format!("!DIFile(filename: {}, directory: {})", quote(name), quote(directory))
        })
    }

    fn scope(&mut self, scope: Metadata) -> usize {
        self.memoized(scope, |this| {
            let file = this.file_of(scope);
            match scope.scope_kind() {
                ScopeKind::Function { name, line } => format!(
                    "distinct !DISubprogram(name: {0}, linkageName: {0}, scope: !{file}, file: !{file}, line: {line}, \
                     type: !DISubroutineType(types: !{{null}}), isDefinition: true, scopeLine: {line}, unit: !{1})",
                    quote(name),
                    this.unit(file),
                ),
                ScopeKind::Block { parent } => {
                    format!("distinct !DILexicalBlock(scope: !{}, file: !{file})", this.scope(parent))
                }
                ScopeKind::OtherFile { parent } => {
                    format!("!DILexicalBlockFile(scope: !{}, file: !{file}, discriminator: 0)", this.scope(parent))
                }
            }
        })
    }

    fn unit(&mut self, file: usize) -> usize {
        self.debug.unit.unwrap_or_else(|| {
            // `LineTablesOnly` marks the PTX as a debug target, which ptxas will not optimise.
            let kind = if self.config.debug == DebugLevel::Full { "FullDebug" } else { "DebugDirectivesOnly" };
            let text = format!(
                "distinct !DICompileUnit(language: DW_LANG_Rust, file: !{file}, producer: \"rustc_codegen_nvvm\", \
                 emissionKind: {kind})"
            );
            let unit = self.add_node(text);
            *self.debug.unit.insert(unit)
        })
    }

    /// The call that says where a variable lives, if that is a stack slot or a parameter.
    pub(super) fn declare(&mut self, call: Value) -> Option<String> {
        let (address, index) = (call.operand(0), call.operand(1).as_uint()? as usize);
        self.debug.function?;
        let address = match address.opcode() {
            Some(Opcode::Alloca) => format!("{}* %s{}", Ty(address.allocated_type()), self.locals[&address]),
            _ => return None,
        };
        if !self.debug.variables.contains_key(&index) {
            let variable = &self.tables.variables[index];
            let parameter =
                variable.parameter.map(|position| format!(", arg: {position}")).unwrap_or_default();
            let text = format!(
                "!DILocalVariable(name: {}{parameter}, scope: !{}, file: !{}, line: {}, type: !{})",
                quote(&variable.name),
                self.scope(variable.scope),
                self.file_of(variable.scope),
                variable.line,
                self.debug_type(variable.ty),
            );
            let number = self.add_node(text);
            self.debug.variables.insert(index, number);
        }
        let variable = self.debug.variables[&index];
        Some(format!(
            "call void @llvm.dbg.declare(metadata {address}, metadata !{variable}, metadata !DIExpression())"
        ))
    }

    fn debug_type(&mut self, id: TypeId) -> usize {
        if let Some(&number) = self.debug.types.get(&id) {
            return number;
        }
        // The number comes first, because a type may point to itself.
        let number = self.add_node(String::new());
        self.debug.types.insert(id, number);
        let ty = &self.tables.types[id];
        let layout = format!("size: {}, align: {}", ty.size * 8, ty.align * 8);
        let named = format!("name: {}, {layout}", quote(&ty.name));
        let composite = |tag: &str, rest: String| {
            format!("distinct !DICompositeType(tag: DW_TAG_{tag}, {named}, {rest})")
        };
        let members = |this: &mut Self, members: &[Member]| {
            let numbers: Vec<_> =
                members.iter().map(|member| this.member(number, member, String::new())).collect();
            format!("elements: {}", node_list(&numbers))
        };
        self.nodes[number] = match &ty.shape {
            Shape::Basic(encoding) => format!("!DIBasicType({named}, encoding: {encoding})"),
            Shape::Pointer(to) => {
                format!(
                    "!DIDerivedType(tag: DW_TAG_pointer_type, {named}, baseType: !{})",
                    self.debug_type(*to)
                )
            }
            Shape::Array(element, count) => format!(
                "!DICompositeType(tag: DW_TAG_array_type, {layout}, baseType: !{}, elements: !{{!DISubrange(count: {count})}})",
                self.debug_type(*element)
            ),
            Shape::Struct(fields) => composite("structure_type", members(self, fields)),
            // libnvvm wants a file for a union alone.
            Shape::Union(fields) => {
                let file = self.file_of(self.debug.function.expect("a variable is in a function"));
                composite("union_type", format!("file: !{file}, {}", members(self, fields)))
            }
            Shape::Enumeration(base, values) => {
                let values =
                    join(values.iter().map(|(name, value)| {
                        format!("!DIEnumerator(name: {}, value: {value})", quote(name))
                    }));
                composite(
                    "enumeration_type",
                    format!("baseType: !{}, elements: !{{{values}}}", self.debug_type(*base)),
                )
            }
            Shape::Variants { tag, variants } => {
                let part = self.add_node(String::new());
                let tag = self.member(number, tag, ", flags: DIFlagArtificial".to_owned());
                let selected = |value: &Option<u64>| {
                    value.map(|it| format!(", extraData: i64 {}", it as i64)).unwrap_or_default()
                };
                let variants: Vec<_> =
                    variants.iter().map(|(value, it)| self.member(part, it, selected(value))).collect();
                self.nodes[part] = format!(
                    "distinct !DICompositeType(tag: DW_TAG_variant_part, scope: !{number}, {layout}, elements: {}, \
                     discriminator: !{tag})",
                    node_list(&variants)
                );
                composite("structure_type", format!("elements: !{{!{part}}}"))
            }
        };
        number
    }

    fn member(&mut self, parent: usize, member: &Member, extra: String) -> usize {
        let text = format!(
            "!DIDerivedType(tag: DW_TAG_member, name: {}, scope: !{parent}, baseType: !{}, size: {}, offset: {}{extra})",
            quote(&member.name),
            self.debug_type(member.ty),
            self.tables.types[member.ty].size * 8,
            member.offset * 8,
        );
        self.add_node(text)
    }
}
