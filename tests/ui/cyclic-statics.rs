//! PTX cannot define variables that point to each other.

use cuda_std::prelude::*;

pub struct Node(Option<&'static Node>);

static OWN: Node = Node(Some(&OWN)); //~ ERROR forms a cycle
static PING: Node = Node(Some(&PONG)); //~ ERROR forms a cycle
static PONG: Node = Node(Some(&PING));
static LAST: Node = Node(None);
static FIRST: Node = Node(Some(&LAST));

#[kernel]
pub unsafe fn entry(out: *mut [&'static Node; 3]) {
    unsafe { *out = [&OWN, &PING, &FIRST] };
}
