//! Printing. There is no other input or output.

#[doc(hidden)]
pub use nvvm_rt::{eprint as _eprint, print as _print};
