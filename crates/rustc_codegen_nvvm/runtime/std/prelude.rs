//! What every module of a crate that uses `std` imports.

macro_rules! preludes {
    ($($edition:ident)*) => {$(
        pub mod $edition {
            pub use core::prelude::$edition::*;

            pub use super::only_macros::vec;
            pub use crate::borrow::ToOwned;
            pub use crate::boxed::Box;
            pub use crate::string::{String, ToString};
            pub use crate::vec::Vec;
            pub use crate::{dbg, eprint, eprintln, format, print, println, thread_local};
        }
    )*};
}

preludes!(v1 rust_2015 rust_2018 rust_2021 rust_2024);

/// Here `vec` names the macro alone, because a private item hides the module that the glob also brings.
mod only_macros {
    #[allow(hidden_glob_reexports)]
    mod vec {}
    pub use crate::alloc_crate::*;
}
