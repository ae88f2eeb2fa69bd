//! Attributes of functions, calls, parameters and results.

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMAttributeRef;

use super::{Type, Value, context, copy_text};

/// An attribute.
#[derive(Clone, Copy, Debug)]
pub struct Attr(LLVMAttributeRef);

/// Where on a function or call an attribute stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Function,
    Result,
    Param(usize),
}

/// The memory that a function may touch, in LLVM 22's encoding: two bits for each of six kinds of place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    None = 0,
    /// It has effects, but on nothing that a pointer can reach.
    Hidden = 0b1100,
    ReadOnly = 0b0101_0101_0101,
}

fn kind(name: &str) -> u32 {
    let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    assert!(kind != 0, "LLVM has no attribute `{name}`");
    kind
}

impl Attr {
    pub fn flag(name: &str) -> Self {
        Self::int(name, 0)
    }

    pub fn int(name: &str, value: u64) -> Self {
        Self(unsafe { LLVMCreateEnumAttribute(context(), kind(name), value) })
    }

    pub fn typed(name: &str, ty: Type) -> Self {
        Self(unsafe { LLVMCreateTypeAttribute(context(), kind(name), ty.0) })
    }

    pub fn string(key: &str, value: &str) -> Self {
        let (key_length, value_length) = (key.len() as u32, value.len() as u32);
        Self(unsafe {
            LLVMCreateStringAttribute(
                context(),
                key.as_ptr().cast(),
                key_length,
                value.as_ptr().cast(),
                value_length,
            )
        })
    }

    pub fn memory(memory: Memory) -> Self {
        Self::int("memory", memory as u64)
    }

    /// The integer lies in `start..end`, which may wrap.
    pub fn range(bits: u32, start: u128, end: u128) -> Self {
        let words = |value: u128| {
            let value = value & (u128::MAX >> (128 - bits));
            [value as u64, (value >> 64) as u64]
        };
        let (start, end) = (words(start), words(end));
        Self(unsafe {
            LLVMCreateConstantRangeAttribute(context(), kind("range"), bits, start.as_ptr(), end.as_ptr())
        })
    }

    pub fn int_value(self) -> u64 {
        unsafe { LLVMGetEnumAttributeValue(self.0) }
    }

    pub fn type_value(self) -> Type {
        Type(unsafe { LLVMGetTypeAttributeValue(self.0) })
    }
}

impl Slot {
    fn raw(self) -> u32 {
        match self {
            Self::Function => u32::MAX,
            Self::Result => 0,
            Self::Param(index) => index as u32 + 1,
        }
    }
}

/// Functions and calls.
impl Value {
    pub fn add_attr(self, slot: Slot, attr: Attr) {
        if self.is_instruction() {
            unsafe { LLVMAddCallSiteAttribute(self.0, slot.raw(), attr.0) }
        } else {
            unsafe { LLVMAddAttributeAtIndex(self.0, slot.raw(), attr.0) }
        }
    }

    /// Adds function attributes that have no value.
    pub fn add_flags(self, names: &[&str]) -> Self {
        for name in names {
            self.add_attr(Slot::Function, Attr::flag(name));
        }
        self
    }

    pub fn remove_attr(self, slot: Slot, name: &str) {
        if self.is_instruction() {
            unsafe { LLVMRemoveCallSiteEnumAttribute(self.0, slot.raw(), kind(name)) }
        } else {
            unsafe { LLVMRemoveEnumAttributeAtIndex(self.0, slot.raw(), kind(name)) }
        }
    }

    pub fn attr(self, slot: Slot, name: &str) -> Option<Attr> {
        let raw = if self.is_instruction() {
            unsafe { LLVMGetCallSiteEnumAttribute(self.0, slot.raw(), kind(name)) }
        } else {
            unsafe { LLVMGetEnumAttributeAtIndex(self.0, slot.raw(), kind(name)) }
        };
        (!raw.is_null()).then_some(Attr(raw))
    }

    /// A function attribute of a function, or of a call or the function that it calls.
    pub fn function_attr(self, name: &str) -> Option<Attr> {
        self.attr(Slot::Function, name).or_else(|| self.called_function()?.attr(Slot::Function, name))
    }

    pub fn has_flag(self, name: &str) -> bool {
        self.function_attr(name).is_some()
    }

    /// Whether a function or call touches no memory and has no hidden effect.
    pub fn touches_no_memory(self) -> bool {
        self.function_attr("memory").is_some_and(|memory| memory.int_value() == Memory::None as u64)
    }

    /// A string attribute of a function.
    pub fn string_attr(self, key: &str) -> Option<String> {
        let raw = unsafe {
            LLVMGetStringAttributeAtIndex(self.0, Slot::Function.raw(), key.as_ptr().cast(), key.len() as u32)
        };
        (!raw.is_null()).then(|| unsafe { copy_text(|length| LLVMGetStringAttributeValue(raw, length)) })
    }
}
