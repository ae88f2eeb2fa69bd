//! Metadata, source locations and their scopes.

use std::ptr::null_mut;

use llvm_sys::LLVMModuleFlagBehavior;
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::{LLVMDIBuilderRef, LLVMMetadataRef};

use super::{Module, UNNAMED, Value, context, copy_text, raw};

/// A metadata node, string or wrapped constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Metadata(LLVMMetadataRef);

/// What a scope is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Function {
        name: String,
        line: u32,
    },
    Block {
        parent: Metadata,
    },
    /// A part of its parent that is written in another file.
    OtherFile {
        parent: Metadata,
    },
}

impl Metadata {
    fn maybe(raw: LLVMMetadataRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub(super) fn or_null(metadata: Option<Self>) -> LLVMMetadataRef {
        metadata.map_or(null_mut(), |metadata| metadata.0)
    }

    fn as_value(self) -> Value {
        Value(unsafe { LLVMMetadataAsValue(context(), self.0) })
    }

    pub fn string(text: &str) -> Self {
        Self(unsafe { LLVMMDStringInContext2(context(), text.as_ptr().cast(), text.len()) })
    }

    pub fn constant(value: Value) -> Self {
        Self(unsafe { LLVMValueAsMetadata(value.0) })
    }

    pub fn node(items: &[Self]) -> Self {
        Self(unsafe { LLVMMDNodeInContext2(context(), raw(items), items.len()) })
    }

    /// A node for `!llvm.loop`, whose first item is the node itself.
    pub fn loop_id(properties: &[Self]) -> Self {
        let placeholder = Self(unsafe { LLVMTemporaryMDNode(context(), null_mut(), 0) });
        let node = Self::node(&[&[placeholder], properties].concat());
        unsafe { LLVMMetadataReplaceAllUsesWith(placeholder.0, node.0) };
        node
    }

    /// The items of a node, and nothing for other metadata.
    pub fn items(self) -> Vec<Option<Self>> {
        let node = self.as_value().0;
        if unsafe { LLVMIsAMDNode(node).is_null() || !LLVMIsAValueAsMetadata(node).is_null() } {
            return Vec::new();
        }
        let mut items = vec![null_mut(); unsafe { LLVMGetMDNodeNumOperands(node) } as usize];
        unsafe { LLVMGetMDNodeOperands(node, items.as_mut_ptr()) };
        items.into_iter().map(|item| Value::maybe(item).map(Self::constant)).collect()
    }

    pub fn as_string(self) -> Option<String> {
        let value = self.as_value().0;
        unsafe { !LLVMIsAMDString(value).is_null() }
            .then(|| unsafe { copy_text(|length| LLVMGetMDString(value, length)) })
    }

    pub fn as_constant(self) -> Option<Value> {
        let value = self.as_value().0;
        unsafe { !LLVMIsAValueAsMetadata(value).is_null() }
            .then(|| Value(unsafe { LLVMGetOperand(value, 0) }))
    }

    pub fn location(line: u32, column: u32, scope: Self, inlined_at: Option<Self>) -> Self {
        Self(unsafe {
            LLVMDIBuilderCreateDebugLocation(context(), line, column, scope.0, Self::or_null(inlined_at))
        })
    }

    /// The line and column of a location.
    pub fn position(self) -> (u32, u32) {
        unsafe { (LLVMDILocationGetLine(self.0), LLVMDILocationGetColumn(self.0)) }
    }

    /// The scope of a location.
    pub fn scope(self) -> Self {
        Self(unsafe { LLVMDILocationGetScope(self.0) })
    }

    pub fn inlined_at(self) -> Option<Self> {
        Self::maybe(unsafe { LLVMDILocationGetInlinedAt(self.0) })
    }

    /// The file of a scope.
    pub fn file(self) -> Option<Self> {
        Self::maybe(unsafe { LLVMDIScopeGetFile(self.0) })
    }

    /// The name and directory of a file.
    pub fn path(self) -> (String, String) {
        unsafe {
            let name = copy_text(|length| LLVMDIFileGetFilename(self.0, length));
            (name, copy_text(|length| LLVMDIFileGetDirectory(self.0, length)))
        }
    }

    /// Reads a scope. The C API has few getters for them; their items are the file, the parent and a name.
    pub fn scope_kind(self) -> ScopeKind {
        let items = self.items();
        let parent = || items[1].expect("a block has a parent");
        match unsafe { LLVMGetMetadataKind(self.0) } {
            LLVMMetadataKind::LLVMDISubprogramMetadataKind => ScopeKind::Function {
                name: items[2].and_then(Self::as_string).unwrap_or_default(),
                line: unsafe { LLVMDISubprogramGetLine(self.0) },
            },
            LLVMMetadataKind::LLVMDILexicalBlockFileMetadataKind => ScopeKind::OtherFile { parent: parent() },
            _ => ScopeKind::Block { parent: parent() },
        }
    }
}

fn kind(name: &str) -> u32 {
    unsafe { LLVMGetMDKindIDInContext(context(), name.as_ptr().cast(), name.len() as u32) }
}

impl Value {
    /// An instruction's metadata of one kind.
    pub fn metadata(self, name: &str) -> Option<Metadata> {
        Self::maybe(unsafe { LLVMGetMetadata(self.0, kind(name)) }).map(Metadata::constant)
    }

    pub fn set_metadata(self, name: &str, node: Option<Metadata>) {
        unsafe { LLVMSetMetadata(self.0, kind(name), node.map_or(null_mut(), |node| node.as_value().0)) }
    }

    /// An instruction's source location.
    pub fn location(self) -> Option<Metadata> {
        Metadata::maybe(unsafe { LLVMInstructionGetDebugLoc(self.0) })
    }

    pub fn set_location(self, location: Option<Metadata>) {
        unsafe { LLVMInstructionSetDebugLoc(self.0, Metadata::or_null(location)) }
    }

    /// A function's scope.
    pub fn subprogram(self) -> Option<Metadata> {
        Metadata::maybe(unsafe { LLVMGetSubprogram(self.0) })
    }

    pub fn set_subprogram(self, scope: Metadata) {
        unsafe { LLVMSetSubprogram(self.0, scope.0) }
    }
}

/// Makes the files and scopes of a module's one compile unit.
pub struct DebugBuilder {
    raw: LLVMDIBuilderRef,
    signature: Metadata,
}

impl DebugBuilder {
    pub fn new(module: &Module) -> Self {
        let flag = "Debug Info Version";
        unsafe {
            let behavior = LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorWarning;
            LLVMAddModuleFlag(
                module.0,
                behavior,
                flag.as_ptr().cast(),
                flag.len(),
                Metadata::constant(Value::u32(3)).0,
            );
            let raw = LLVMCreateDIBuilder(module.0);
            let file = LLVMDIBuilderCreateFile(raw, c"unit".as_ptr(), 4, UNNAMED, 0);
            let language = LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageRust;
            let emission = LLVMDWARFEmissionKind::LLVMDWARFEmissionKindLineTablesOnly;
            let none = UNNAMED;
            LLVMDIBuilderCreateCompileUnit(
                raw, language, file, none, 0, 0, none, 0, 0, none, 0, emission, 0, 0, 0, none, 0, none, 0,
            );
            Self { raw, signature: Metadata(LLVMDIBuilderCreateSubroutineType(raw, file, null_mut(), 0, 0)) }
        }
    }

    pub fn file(&self, name: &str, directory: &str) -> Metadata {
        Metadata(unsafe {
            LLVMDIBuilderCreateFile(
                self.raw,
                name.as_ptr().cast(),
                name.len(),
                directory.as_ptr().cast(),
                directory.len(),
            )
        })
    }

    pub fn function(&self, name: &str, file: Metadata, line: u32) -> Metadata {
        let (text, length, ty) = (name.as_ptr().cast(), name.len(), self.signature.0);
        Metadata(unsafe {
            LLVMDIBuilderCreateFunction(
                self.raw, file.0, text, length, UNNAMED, 0, file.0, line, ty, 1, 1, line, 0, 0,
            )
        })
    }

    pub fn block(&self, parent: Metadata, file: Metadata, line: u32) -> Metadata {
        Metadata(unsafe { LLVMDIBuilderCreateLexicalBlock(self.raw, parent.0, file.0, line, 0) })
    }

    pub fn in_other_file(&self, parent: Metadata, file: Metadata) -> Metadata {
        Metadata(unsafe { LLVMDIBuilderCreateLexicalBlockFile(self.raw, parent.0, file.0, 0) })
    }

    /// Completes the nodes made so far.
    pub fn finish(&self) {
        unsafe { LLVMDIBuilderFinalize(self.raw) }
    }
}
