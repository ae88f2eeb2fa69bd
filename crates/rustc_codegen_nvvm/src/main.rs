//! `nvvm-rustc`: rustc with a backend that makes PTX. It hands every crate for another target to the stock rustc.

#![feature(rustc_private)]
#![deny(unsafe_code)]

extern crate rustc_abi;
extern crate rustc_ast;
extern crate rustc_codegen_ssa;
extern crate rustc_data_structures;
extern crate rustc_driver;
extern crate rustc_errors;
extern crate rustc_hir;
extern crate rustc_index;
extern crate rustc_interface;
extern crate rustc_lexer;
extern crate rustc_metadata;
extern crate rustc_middle;
extern crate rustc_session;
extern crate rustc_span;
extern crate rustc_target;

mod backend;
mod driver;
mod frontend;
mod inputs;
mod lower;
mod providers;
mod runtime;

fn main() -> std::process::ExitCode {
    nvvm_sys::serve_if_child();
    driver::run().unwrap_or_else(|message| {
        eprintln!("error: {message}");
        std::process::ExitCode::FAILURE
    })
}
