//! Safe code cannot get two references to an output, or another thread's.
//@ pipeline: release

use cuda_std::prelude::*;

#[kernel]
pub fn twice(mut out: OutSlice<u32>) {
    let first = out.get_mut();
    let second = out.iter_mut(); //~ ERROR more than once
    drop((first, second));
}

#[kernel]
pub fn copied(out: OutSlice<u32>) {
    drop((out, out)); //~ ERROR use of moved value
}

#[kernel]
pub fn sent(out: OutSlice<u32>) {
    fn send(_: impl Send) {}
    send(out); //~ ERROR cannot be sent between threads
}
