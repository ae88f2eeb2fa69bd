//! Modules, and running passes on them.

use std::ffi::{CStr, CString};
use std::fmt;
use std::ptr::null_mut;

use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::target::*;
use llvm_sys::transforms::pass_builder::*;

use super::{Type, UNNAMED, Value, context, take_message};

const TRIPLE: &CStr = c"nvptx64-nvidia-cuda";
const DATA_LAYOUT: &CStr = c"e-i64:64-i128:128-v16:16-v32:32-n16:32:64";

/// A module for the 64-bit NVPTX target. It lives as long as its thread's context.
pub struct Module(pub(super) LLVMModuleRef);

/// A pipeline in the syntax of `opt -passes`.
#[derive(Clone, Copy, Debug)]
pub struct Passes<'a> {
    pub pipeline: &'a str,
    /// The inliner's threshold in the `default` pipelines.
    pub inline_threshold: i32,
}

impl<'a> From<&'a str> for Passes<'a> {
    fn from(pipeline: &'a str) -> Self {
        Self { pipeline, inline_threshold: -1 }
    }
}

impl Default for Module {
    fn default() -> Self {
        Self::for_nvptx(unsafe { LLVMModuleCreateWithNameInContext(UNNAMED, context()) })
    }
}

impl Module {
    fn for_nvptx(raw: LLVMModuleRef) -> Self {
        unsafe { LLVMSetTarget(raw, TRIPLE.as_ptr()) };
        unsafe { LLVMSetDataLayout(raw, DATA_LAYOUT.as_ptr()) };
        Self(raw)
    }

    /// Reads LLVM 22 text, whatever target it names.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut module, mut message) = (null_mut(), null_mut());
        let buffer =
            unsafe { LLVMCreateMemoryBufferWithMemoryRangeCopy(text.as_ptr().cast(), text.len(), UNNAMED) };
        let failed = unsafe { LLVMParseIRInContext2(context(), buffer, &mut module, &mut message) } != 0;
        unsafe { LLVMDisposeMemoryBuffer(buffer) };
        if failed { Err(unsafe { take_message(message) }) } else { Ok(Self::for_nvptx(module)) }
    }

    pub fn verify(&self) -> Result<(), String> {
        let mut message = null_mut();
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let failed = unsafe { LLVMVerifyModule(self.0, action, &mut message) } != 0;
        let message = unsafe { take_message(message) };
        if failed { Err(message) } else { Ok(()) }
    }

    pub fn bitcode(&self) -> Vec<u8> {
        unsafe {
            let buffer = LLVMWriteBitcodeToMemoryBuffer(self.0);
            let bytes =
                std::slice::from_raw_parts(LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer));
            let bytes = bytes.to_vec();
            LLVMDisposeMemoryBuffer(buffer);
            bytes
        }
    }

    /// A new function. LLVM adds digits to a name that is taken.
    pub fn add_function(&self, name: &str, ty: Type) -> Value {
        let function = Value(unsafe { LLVMAddFunction(self.0, UNNAMED, ty.0) });
        function.set_name(name);
        function
    }

    /// A new variable. LLVM adds digits to a name that is taken.
    pub fn add_global(&self, name: &str, ty: Type, address_space: u32) -> Value {
        let global = Value(unsafe { LLVMAddGlobalInAddressSpace(self.0, ty.0, UNNAMED, address_space) });
        global.set_name(name);
        global
    }

    pub fn function(&self, name: &str) -> Option<Value> {
        Value::maybe(unsafe { LLVMGetNamedFunctionWithLength(self.0, name.as_ptr().cast(), name.len()) })
    }

    pub fn functions(&self) -> Vec<Value> {
        let first = Value::maybe(unsafe { LLVMGetFirstFunction(self.0) });
        std::iter::successors(first, |at| Value::maybe(unsafe { LLVMGetNextFunction(at.0) })).collect()
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> Vec<Value> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }

    pub fn globals(&self) -> Vec<Value> {
        let first = Value::maybe(unsafe { LLVMGetFirstGlobal(self.0) });
        std::iter::successors(first, |at| Value::maybe(unsafe { LLVMGetNextGlobal(at.0) })).collect()
    }

    /// The direct calls of the function `name`.
    pub fn calls_of(&self, name: &str) -> Vec<Value> {
        let Some(function) = self.function(name) else { return Vec::new() };
        function.users().filter(|user| user.called_function() == Some(function)).collect()
    }

    /// The distance between two values of a type in an array.
    pub fn size_of(&self, ty: Type) -> u64 {
        unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(self.0), ty.0) }
    }

    pub fn align_of(&self, ty: Type) -> u32 {
        unsafe { LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(self.0), ty.0) }
    }

    /// The offset of a field or element.
    pub fn offset_of(&self, ty: Type, index: u64) -> u64 {
        match ty.kind() {
            super::TypeKind::Struct => unsafe {
                LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.0), ty.0, index as u32)
            },
            _ => index.wrapping_mul(self.size_of(ty.element())),
        }
    }

    /// Runs module passes, with LLVM's target-neutral cost model and no vectoriser.
    pub fn run<'a>(&self, passes: impl Into<Passes<'a>>) {
        run_passes(passes.into(), |text, options| unsafe {
            LLVMRunPasses(self.0, text, null_mut(), options)
        });
    }
}

impl Value {
    /// Runs function passes on this function.
    pub fn run(self, pipeline: &str) {
        run_passes(pipeline.into(), |text, options| unsafe {
            LLVMRunPassesOnFunction(self.0, text, null_mut(), options)
        });
    }
}

fn run_passes(
    passes: Passes<'_>,
    run: impl FnOnce(*const std::ffi::c_char, LLVMPassBuilderOptionsRef) -> llvm_sys::error::LLVMErrorRef,
) {
    let text = CString::new(passes.pipeline).expect("pipelines are ours and hold no NUL");
    unsafe {
        let options = LLVMCreatePassBuilderOptions();
        LLVMPassBuilderOptionsSetLoopInterleaving(options, 0);
        LLVMPassBuilderOptionsSetLoopVectorization(options, 0);
        LLVMPassBuilderOptionsSetSLPVectorization(options, 0);
        LLVMPassBuilderOptionsSetCallGraphProfile(options, 0);
        LLVMPassBuilderOptionsSetInlinerThreshold(options, passes.inline_threshold);
        let error = run(text.as_ptr(), options);
        LLVMDisposePassBuilderOptions(options);
        if !error.is_null() {
            let message = LLVMGetErrorMessage(error);
            let why = CStr::from_ptr(message).to_string_lossy().into_owned();
            LLVMDisposeErrorMessage(message);
            panic!("LLVM refused the pipeline `{}`: {why}", passes.pipeline);
        }
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&unsafe { take_message(LLVMPrintModuleToString(self.0)) })
    }
}
