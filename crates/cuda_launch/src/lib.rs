//! Launches Rust kernels on an NVIDIA GPU, through cudarc, or on a simulator.
//!
//! The launchers that `CudaBuilder` generates are built on this crate, and check a kernel's arguments at
//! compile time. By hand, a launch is:
//!
//! ```no_run
//! use cuda_launch::{Device, Launch};
//!
//! # let ptx = "";
//! let device = Device::new()?;
//! let add = device.load(ptx.as_bytes())?.kernel("add")?;
//! let (a, b) = (device.upload(&[1.0f32, 2.0])?, device.upload(&[3.0f32, 4.0])?);
//! let mut sum = device.zeros::<f32>(2)?;
//! // SAFETY: the kernel takes two `&[f32]` and an `OutSlice<f32>`.
//! unsafe { add.call().input(&a).input(&b).output(&mut sum).launch(Launch::for_elements(2))? };
//! assert_eq!(sum.to_vec()?, [4.0, 6.0]);
//! # Ok::<(), cuda_launch::Error>(())
//! ```
//!
//! | For | See |
//! |---|---|
//! | Memory, its parts, copies and fills | [`Buffer`], [`View`], [`ViewMut`], [`Pinned`] |
//! | Another crate's memory as an argument | [`In`], [`Out`] |
//! | Streams, time and replay | [`Device`], [`Event`], [`Graph`] |
//! | Shapes | [`Launch`], [`Device::fastest`] |
//! | Statics and constants | [`Static`] |
//!
//! With [`Device::from_stream`] the launches go to your own cudarc stream, and cudarc's slices and views
//! serve as arguments.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod __private;
mod allocation;
mod bounds;
mod buffer;
mod call;
mod copy;
mod cover;
mod device;
mod driver;
mod error;
mod event;
mod explain;
mod fit;
mod gpu;
mod graph;
mod history;
mod kernel;
mod launch;
mod module;
mod needs;
mod order;
mod panic;
mod pinned;
mod precondition;
mod program;
mod recording;
mod registers;
mod shaped;
mod slices;
mod statics;
mod tensor_map;
mod tune;
mod view;
mod work;

pub use cuda_std::tma::{Swizzle, TensorMap};
pub use cudarc;
pub use ptx_sim;

pub use crate::buffer::Buffer;
pub use crate::call::Call;
pub use crate::device::{DEVICE_VAR, Device};
pub use crate::error::{Error, Result};
pub use crate::event::Event;
pub use crate::graph::Graph;
pub use crate::kernel::Kernel;
pub use crate::launch::{Launch, Shape};
pub use crate::module::Module;
pub use crate::panic::Panic;
pub use crate::pinned::Pinned;
pub use crate::program::{End, Program, ProgramLimits, ProgramOutput, run_program};
pub use crate::shaped::{Grid, Rows};
pub use crate::statics::Static;
pub use crate::tensor_map::Tiling;
pub use crate::view::{In, Out, View, ViewMut};
