//! `std` for a GPU: all that core and alloc hold under std's paths, with float methods, printing and exiting.

#![no_std]
#![expect(clippy::legacy_numeric_constants, reason = "the real `std` has these modules")]
#![allow(deprecated, deprecated_in_future, incomplete_features, internal_features)]
#![feature(
    allocator_api,
    allow_internal_unstable,
    async_iterator,
    bstr,
    cfg_accessible,
    cfg_eval,
    concat_bytes,
    const_format_args,
    core_float_math,
    core_intrinsics,
    custom_test_frameworks,
    decl_macro,
    deref_patterns,
    derive_const,
    derive_from,
    f16,
    f128,
    format_args_nl,
    hashmap_internals,
    lang_items,
    log_syntax,
    never_type,
    panic_internals,
    pattern_type_macro,
    portable_simd,
    prelude_import,
    random,
    rustc_attrs,
    assert_matches,
    test,
    thread_local,
    trace_macros,
    type_alias_impl_trait,
    type_ascription,
    unsafe_binders
)]

extern crate alloc as alloc_crate;
extern crate nvvm_rt;

pub mod alloc;
mod floats;
pub mod hash;
pub mod io;
mod macros;
pub mod prelude;
pub mod process;

pub use alloc_crate::{borrow, boxed, bstr, collections, fmt, format, rc, slice, str, string, vec};
pub use core::{
    any, arch, array, ascii, async_iter, cell, char, clone, cmp, convert, default, error, f16, f32, f64,
    f128, from, future, hint, i8, i16, i32, i64, i128, intrinsics, isize, iter, marker, mem, net, num, ops,
    option, pat, pin, primitive, ptr, random, range, result, time, u8, u16, u32, u64, u128, unsafe_binder,
    usize,
};
pub use core::{
    assert, assert_eq, assert_matches, assert_ne, cfg, cfg_select, column, compile_error, concat,
    concat_bytes, const_format_args, debug_assert, debug_assert_eq, debug_assert_matches, debug_assert_ne,
    env, file, format_args, format_args_nl, include, include_bytes, include_str, line, log_syntax, matches,
    module_path, option_env, stringify, todo, trace_macros, r#try, unimplemented, unreachable, write,
    writeln,
};

pub use self::only_macros::panic;

/// Here `panic` names the macro alone, because a private item hides the module that the glob also brings.
mod only_macros {
    #[allow(hidden_glob_reexports)]
    mod panic {}
    pub use core::*;
}

pub mod ffi {
    pub use core::ffi::*;

    pub use alloc_crate::ffi::c_str;
    pub use alloc_crate::ffi::*;
}

pub mod os {
    pub mod raw {
        pub use core::ffi::*;
    }
}

pub mod panic {
    pub use core::panic::*;

    use alloc_crate::boxed::Box;

    /// A GPU cannot unwind, so any use of this is a compile error.
    pub fn catch_unwind<F: FnOnce() -> R + UnwindSafe, R>(_: F) -> Result<R, Box<dyn core::any::Any + Send>> {
        // SAFETY: the backend refuses this intrinsic.
        unsafe { core::intrinsics::catch_unwind(|_| {}, core::ptr::null_mut(), |_, _| {}) };
        core::intrinsics::abort()
    }
}

pub mod simd {
    pub use core::simd::*;
}

pub mod sync {
    pub use core::sync::*;

    pub use alloc_crate::sync::*;
}

pub mod task {
    pub use core::task::*;

    pub use alloc_crate::task::*;
}
