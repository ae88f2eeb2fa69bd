//! Types that the feature `other` changes, in neither size nor alignment. Each `//~ TYPE` is an error that a host with
//! that feature must get.

use cuda_std::prelude::*;

/// The items of a case: what the device has, then what the feature makes of it.
macro_rules! case {
    ($kernel:ident($ty:ty), $device:item $host:item) => {
        #[derive(Clone, Copy)]
        #[cfg(not(feature = "other"))]
        $device
        #[derive(Clone, Copy)]
        #[cfg(feature = "other")]
        $host
        #[kernel]
        pub fn $kernel(_: $ty) {}
    };
}

#[derive(Clone, Copy)]
pub struct InArray<T> {
    pub items: [T; 2],
}

#[derive(Clone, Copy)]
pub struct Hidden<T>(T);

#[derive(Clone, Copy)]
pub struct Holder(Held);

case! {
    order(InArray<Order>), //~ kernels::layouts::Order
    #[repr(C)] pub struct Order { pub a: u32, pub b: u32 }
    #[repr(C)] pub struct Order { pub b: u32, pub a: u32 }
}
case! {
    retyped(&[Retyped]), //~ kernels::layouts::Retyped
    pub struct Retyped(pub bool);
    pub struct Retyped(pub u8);
}
case! {
    padding(OutSlice<Padding>), //~ kernels::layouts::Padding
    #[repr(C)] pub struct Padding { pub a: u32, pub b: u8 }
    #[repr(C)] pub struct Padding { pub a: u32, pub b: u8, pub c: bool }
}
case! {
    more(More), //~ kernels::layouts::More
    #[repr(u8)] pub enum More { A, B }
    #[repr(u8)] pub enum More { A, B, C = 100 }
}
case! {
    fewer(OutSlice<Fewer>), //~ kernels::layouts::Fewer
    pub enum Fewer { A, B, C }
    pub enum Fewer { A, B }
}
case! {
    renumbered(Option<Renumbered>), //~ kernels::layouts::Renumbered
    pub enum Renumbered { A, B }
    pub enum Renumbered { B, A }
}
case! {
    payload(Hidden<Payload>), //~ kernels::layouts::Payload
    #[repr(C)] pub enum Payload { A, B { x: u8, y: u8 } }
    #[repr(C)] pub enum Payload { A, B { y: u8, x: u8 } }
}
case! {
    narrow(Narrow), //~ kernels::layouts::Narrow
    #[repr(u32)] pub enum Narrow { A(u32), B(u32) }
    #[repr(u8)] pub enum Narrow { A(u32), B(u32) }
}
case! {
    broad(Broad), //~ kernels::layouts::Broad
    #[repr(u8)] pub enum Broad { A(u32), B(u32) }
    #[repr(u32)] pub enum Broad { A(u32), B(u32) }
}
case! {
    held(Holder), //~ kernels::layouts::Held
    pub enum Held { A = 1, B }
    pub enum Held { A, B }
}

#[cfg(not(feature = "other"))]
type Flag = bool;
#[cfg(feature = "other")]
type Flag = u8;

#[derive(Clone, Copy)]
pub struct Aliased(Flag); //~ kernels::layouts::Aliased

#[derive(Clone, Copy)]
pub struct Signal(pub library::Complex<u8>); //~ library::Complex<u8>

#[kernel]
pub fn others(_: Aliased, _: Signal) {}
