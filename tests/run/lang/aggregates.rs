//! Odd sizes, packing, over-alignment, and statics that hold pointers.

//@ program

#![allow(clippy::type_complexity, reason = "odd types are what it tests")]

use std::hint::black_box as opaque;

#[inline(never)]
fn bump<const N: usize>(bytes: [u8; N]) -> [u8; N] {
    bytes.map(|byte| byte + 1)
}

#[inline(never)]
extern "C" fn bump_c<const N: usize>(bytes: Bytes<N>) -> Bytes<N> {
    Bytes(bump(bytes.0))
}

#[repr(C)]
struct Bytes<const N: usize>([u8; N]);

fn between_guards<const N: usize>() {
    #[derive(Debug)]
    #[repr(C)]
    struct Guarded<const N: usize>(u8, [u8; N], u8);
    let by_pointer: fn([u8; N]) -> [u8; N] = opaque(bump);
    let mut guarded = opaque(Guarded(0xaa, std::array::from_fn(|index| index as u8), 0xbb));
    guarded.1 = bump_c(Bytes(by_pointer(bump(guarded.1)))).0;
    println!("{:?}", opaque(guarded));
}

#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
struct Packed(u8, u64, u16, &'static u32, f32);

#[derive(Clone, Copy, Debug)]
#[repr(C, align(256))]
struct Aligned(u64);

#[inline(never)]
extern "C" fn twice(value: Aligned) -> Aligned {
    Aligned(value.0 * 2)
}

static TABLE: [u32; 5] = [10, 20, 30, 40, 50];
static MIDDLE: &u32 = &TABLE[2];
static CHAIN: &&u32 = &MIDDLE;
static PACKED: Packed = Packed(1, 2, 3, &TABLE[4], 0.5);
static FUNCTIONS: [(fn(u32) -> u32, &str); 2] = [(u32::swap_bytes, "swap"), (|x| x + 1, "next")];
static mut COUNTER: (u8, u128) = (1, u128::MAX - 1);
static ODD: ([u8; 3], u8, [[u8; 6]; 2]) = ([1, 2, 3], 9, [[4; 6], [5; 6]]);

const fn filled(step: u32) -> [u32; 7680] {
    let (mut table, mut index) = ([0; 7680], 0);
    while index < table.len() {
        table[index] = index as u32 * step;
        index += 1;
    }
    table
}

static LARGE: [&[u32; 7680]; 3] = [&filled(1), &filled(3), &filled(5)];

fn main() {
    between_guards::<3>();
    between_guards::<5>();
    between_guards::<6>();
    between_guards::<7>();
    between_guards::<12>();
    between_guards::<32>();

    let mut packed = opaque([PACKED; 2]);
    packed[opaque(1)].1 += 1 << 40;
    println!("{packed:?} {} {:?}", opaque(&CHAIN), opaque(&ODD));

    let (stack, heap) = (twice(opaque(Aligned(4))), vec![Aligned(5); 3]);
    println!("{stack:?} {} {}", opaque(&raw const stack).addr() % 256, opaque(heap.as_ptr()).addr() % 256);
    for (function, name) in opaque(&FUNCTIONS) {
        println!("{name} {}", function(1));
    }
    // SAFETY: there is one thread.
    unsafe {
        (*opaque(&raw mut COUNTER)).1 += 1;
        println!("{:?}", { COUNTER });
    }
    println!("{:?}", opaque(&LARGE).map(|table| table[opaque(7000)]));

    // Dropping these must not visit each.
    println!("{}", opaque(vec![(); usize::MAX]).len());

    let mut local = opaque([7u32; 40]);
    local[..opaque(33)].fill(0);
    local.copy_within(30.., opaque(1));
    let [.., last] = &mut local;
    *last += 1;
    println!("{local:?}");
}
