//! Variables and their types. LLVM's C API can neither make Rust's enums nor read a type back, so these stand
//! in tables of our own, and a call of [`DECLARE`] marks where a variable lives.

use crate::llvm::Metadata;

/// `void (ptr address, i32 variable)`, where `variable` indexes [`DebugTables::variables`].
pub const DECLARE: &str = "rust.dbg.declare";

/// An index into [`DebugTables::types`].
pub type TypeId = usize;

/// All variables and types of a module.
#[derive(Default)]
pub struct DebugTables {
    pub variables: Vec<Variable>,
    pub types: Vec<DebugType>,
}

pub struct Variable {
    pub name: String,
    pub scope: Metadata,
    pub line: u32,
    pub ty: TypeId,
    /// Its position among the parameters, from 1.
    pub parameter: Option<usize>,
}

pub struct DebugType {
    pub name: String,
    pub size: u64,
    pub align: u64,
    pub shape: Shape,
}

pub enum Shape {
    /// A scalar with a DWARF encoding such as `DW_ATE_float`.
    Basic(&'static str),
    Pointer(TypeId),
    Array(TypeId, u64),
    Struct(Vec<Member>),
    Union(Vec<Member>),
    /// An enum without fields, stored as the given integer type.
    Enumeration(TypeId, Vec<(String, i64)>),
    /// An enum with fields. A variant without a tag value is taken for all other values.
    Variants {
        tag: Member,
        variants: Vec<(Option<u64>, Member)>,
    },
}

pub struct Member {
    pub name: String,
    pub ty: TypeId,
    pub offset: u64,
}
