//! The check that makes a new Rust release fail loudly, if its library lacks what the backend knows by name.

mod support;

use cuda_builder::CudaBuilder;
use cuda_builder::internal::Session;
use support::{Folder, Printed, exits};

const SYSROOT: &str = "#![no_std]\nextern crate alloc;\nextern crate nvvm_rt;\n";

/// Compiles a library as the sysroot's `std` is compiled.
fn check(code: i32, source: &str) -> Printed {
    let folder = Folder::new();
    folder.write("lib.rs", source);
    let mut rustc = Session::new(&CudaBuilder::new("")).unwrap().bare_command();
    rustc.args(["lib.rs", "--edition=2024", "--crate-type=rlib", "--nvvm-check-library=true"]);
    exits(code, rustc.current_dir(folder.path("")))
}

fn check_with(function: &str) -> Printed {
    check(1, &format!("{SYSROOT}#[unsafe(no_mangle)]\n{function} {{ loop {{}} }}\n"))
}

#[test]
fn this_release_has_every_name() {
    check(0, SYSROOT);
}

#[test]
fn a_replacement_of_nothing_is_an_error() {
    check_with("fn __nvvm_brief_option_gone() -> !")
        .says("0 functions of `core` are `option_gone`")
        .says("lib.rs:5");
    check_with("fn __nvvm_default___rust_gone() -> !").says("leaves `__rust_gone` to the runtime");
}

#[test]
fn a_replacement_with_other_arguments_is_an_error() {
    check_with("fn __nvvm_brief_option_unwrap_failed(_: u32) -> !").says("takes arguments of [8] bytes");
}

#[test]
fn a_library_without_the_formatting_code_is_an_error() {
    check(1, "#![feature(no_core)]\n#![no_core]\n")
        .says("there is no module `core::num::flt2dec`")
        .says("`fmt::Arguments` does not start with its `template`");
}
