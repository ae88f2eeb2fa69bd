//! Tensor cores, one warp at a time: `mma.sync`, `ldmatrix` and `stmatrix`.
//!
//! A warp computes `D = A * B + C`, where A is M by K and B is K by N. Each lane holds a part of each matrix: a
//! [`Fragment`] of A and of B, and an array of C. [`Mma`] lists the shapes and types.
//!
//! ```
//! use cuda_std::lowp::Bf16;
//! use cuda_std::mma::{Fragment, Shape, accumulator_position};
//!
//! unsafe fn product(a: &[[Bf16; 16]; 16], b: &[[Bf16; 8]; 16], d: *mut [[f32; 8]; 16]) {
//!     let a = Fragment::<Bf16, 4>::of_a(|row, k| a[row][k]);
//!     let b = Fragment::<Bf16, 2>::of_b(|k, column| b[k][column]);
//!     for (index, value) in unsafe { Shape::<16, 8, 16>::mma(a, b, [0.0f32; 4]) }.into_iter().enumerate() {
//!         let (row, column) = accumulator_position(index);
//!         unsafe { (*d)[row][column] = value };
//!     }
//! }
//! ```
//!
//! # The warp condition
//! All 32 lanes of the warp must execute the same call together.

use core::marker::PhantomData;

use cuda_std_macros::family;

use crate::lowp::{Bf16, E4m3, E5m2, F16, F16x2, Tf32};
use crate::ptr::shared_address;
use crate::warp::lane_id;

/// A type that tensor cores multiply.
pub trait Element: Copy + crate::device::Sealed {
    #[doc(hidden)]
    fn to_word(self) -> u32;
}

family! {
    (T, BITS) in [(F16, self.to_bits()), (Bf16, self.to_bits()), (Tf32, self.to_bits()), (E4m3, self.to_bits()),
        (E5m2, self.to_bits()), (i8, self.cast_unsigned()), (u8, self)] =>
    impl crate::device::Sealed for T {}

    impl Element for T {
        #[inline(always)]
        #[allow(clippy::useless_conversion)]
        fn to_word(self) -> u32 {
            BITS.into()
        }
    }
}

/// One lane's part of A or B: `REGISTERS` words, each with as many `T` as fit, the first in the low bits.
#[derive(Clone, Copy, Debug)]
pub struct Fragment<T, const REGISTERS: usize> {
    /// The packed elements.
    pub registers: [u32; REGISTERS],
    element: PhantomData<T>,
}

impl<T: Element, const REGISTERS: usize> Fragment<T, REGISTERS> {
    /// A fragment of elements that are packed already.
    #[inline(always)]
    pub const fn from_registers(registers: [u32; REGISTERS]) -> Self {
        Self { registers, element: PhantomData }
    }

    /// This lane's part of the A whose elements `at(row, k)` gives.
    #[inline(always)]
    pub fn of_a(at: impl Fn(usize, usize) -> T) -> Self {
        Self::gather(|register| (register % 2, register / 2), at)
    }

    /// This lane's part of the B whose elements `at(k, column)` gives.
    #[inline(always)]
    pub fn of_b(at: impl Fn(usize, usize) -> T) -> Self {
        Self::gather(|register| (0, register), |column, k| at(k, column))
    }

    /// Each register is of one tile of 8 rows by 16 bytes, in which four lanes share a row.
    #[inline(always)]
    fn gather(tile_of: impl Fn(usize) -> (usize, usize), at: impl Fn(usize, usize) -> T) -> Self {
        let (lane, count, mut registers) = (lane_id() as usize, 4 / size_of::<T>(), [0; REGISTERS]);
        for (register, word) in registers.iter_mut().enumerate() {
            let (down, along) = tile_of(register);
            for index in 0..count {
                let element = at(8 * down + lane / 4, (4 * along + lane % 4) * count + index);
                *word |= element.to_word() << (8 * size_of::<T>() * index);
            }
        }
        Self::from_registers(registers)
    }
}

/// The row and column of this lane's element number `index` of C or D, in the warp's tile of 8 or 16 rows.
///
/// It holds for [`wgmma`](crate::wgmma) too, where each of four warps has 16 rows.
#[inline(always)]
pub fn accumulator_position(index: usize) -> (usize, usize) {
    let lane = lane_id() as usize;
    (lane / 4 + index / 2 % 2 * 8, index / 4 * 8 + lane % 4 * 2 + index % 2)
}

/// The sizes of a matrix product: A is `M` by `K`, and B is `K` by `N`.
#[derive(Debug)]
pub struct Shape<const M: usize, const N: usize, const K: usize>;

/// The shapes and operands for which there is an `mma.sync`.
///
/// | A and B | Shapes | C | Least architecture |
/// |---|---|---|---|
/// | `F16` | 16×8×8; 16×8×16 | `[f32; 4]`, `[F16x2; 2]` | sm_75; sm_80 |
/// | `Bf16` | 16×8×8, 16×8×16 | `[f32; 4]` | sm_80 |
/// | `Tf32` | 16×8×4, 16×8×8 | `[f32; 4]` | sm_80 |
/// | `i8`, `u8`, or one of each | 8×8×16; 16×8×16, 16×8×32 | `[i32; 2]`; `[i32; 4]` | sm_75; sm_80 |
/// | `E4m3`, `E5m2`, or one of each | 16×8×32 | `[f32; 4]` | sm_89 |
#[diagnostic::on_unimplemented(message = "no `mma.sync` of `{Self}` takes `{A}`, `{B}` and `{C}`")]
pub trait Mma<A, B, C>: crate::device::Sealed {
    #[doc(hidden)]
    unsafe fn execute(a: A, b: B, c: C) -> C;
}

impl<const M: usize, const N: usize, const K: usize> crate::device::Sealed for Shape<M, N, K> {}

impl<const M: usize, const N: usize, const K: usize> Shape<M, N, K> {
    /// This lane's part of `a * b + c`. Integers wrap. [`Mma`] gives each form's least architecture.
    ///
    /// # Safety
    /// [The warp condition](self#the-warp-condition).
    #[doc(alias("mma.sync", "mma_sync", "wmma"))]
    #[inline(always)]
    pub unsafe fn mma<A, B, C>(a: A, b: B, c: C) -> C
    where
        Self: Mma<A, B, C>,
    {
        // SAFETY: the caller's promise.
        unsafe { <Self as Mma<A, B, C>>::execute(a, b, c) }
    }
}

family! {
    FP16 in [[(F16, "f16")]], BF16 in [[(Bf16, "bf16")]], TF32 in [[(Tf32, "tf32")]],
    INT8 in [[(i8, "s8"), (u8, "u8")]], FP8 in [[(E4m3, "e4m3"), (E5m2, "e5m2")]],
    // Then come the registers of A, B and C, C's Rust and PTX types, and the type that its registers hold.
    (TYPES, M, K, ARCH, AS, BS, CS, SUM, PTX_C, WORD) in [
        (FP16, 16, 8, "sm_75", 2, 1, 4, f32, "f32", f32), (FP16, 16, 16, "sm_80", 4, 2, 4, f32, "f32", f32),
        (FP16, 16, 8, "sm_75", 2, 1, 2, F16x2, "f16", u32), (FP16, 16, 16, "sm_80", 4, 2, 2, F16x2, "f16", u32),
        (BF16, 16, 8, "sm_80", 2, 1, 4, f32, "f32", f32), (BF16, 16, 16, "sm_80", 4, 2, 4, f32, "f32", f32),
        (TF32, 16, 4, "sm_80", 2, 1, 4, f32, "f32", f32), (TF32, 16, 8, "sm_80", 4, 2, 4, f32, "f32", f32),
        (INT8, 8, 16, "sm_75", 1, 1, 2, i32, "s32", i32), (INT8, 16, 16, "sm_80", 2, 1, 4, i32, "s32", i32),
        (INT8, 16, 32, "sm_80", 4, 2, 4, i32, "s32", i32), (FP8, 16, 32, "sm_89", 4, 2, 4, f32, "f32", f32),
    ] =>
    each! { (A, PTX_A) in TYPES, (B, PTX_B) in TYPES =>
        impl Mma<Fragment<A, AS>, Fragment<B, BS>, [SUM; CS]> for Shape<M, 8, K> {
            #[inline(always)]
            #[allow(clippy::useless_transmute)]
            unsafe fn execute(a: Fragment<A, AS>, b: Fragment<B, BS>, c: [SUM; CS]) -> [SUM; CS] {
                requires!(ARCH);
                // SAFETY: the caller's promise. A sum and its register's type are the same bits.
                unsafe {
                    let (c, mut d) = (core::mem::transmute::<[SUM; CS], [WORD; CS]>(c), [WORD::default(); CS]);
                    ptx!(
                        concat!(
                            "mma.sync.aligned.m", M, "n8k", K, ".row.col.", PTX_C, ".", PTX_A, ".", PTX_B, ".", PTX_C,
                            " {{{}" each!(I in 1..CS => , ", {}"), "}}, {{{}" each!(I in 1..AS => , ", {}"),
                            "}}, {{{}" each!(I in 1..BS => , ", {}"), "}}, {{{}" each!(I in 1..CS => , ", {}"), "}};",
                        ),
                        each!(I in 0..CS => out(reg32) d[I],) each!(I in 0..AS => in(reg32) a.registers[I],)
                        each!(I in 0..BS => in(reg32) b.registers[I],) each!(I in 0..CS => in(reg32) c[I],)
                        options(nomem),
                    );
                    core::mem::transmute::<[WORD; CS], [SUM; CS]>(d)
                }
            }
        }
    }
}

family! {
    (LOAD, STORE, PTX, HOW) in [
        (load_matrices, store_matrices, "", "as they lie"),
        (load_matrices_transposed, store_matrices_transposed, ".trans", "transposed, as 16-bit elements"),
    ] =>

    #[doc = concat!("Loads 1, 2 or 4 tiles of 8 rows by 16 bytes from shared memory, ", HOW, ": `ldmatrix`.")]
    ///
    /// Lane `8 * t + r` gives the address of row `r` of tile `t`, and register `t` of each lane gets a part of that
    /// tile. Needs sm_75.
    ///
    /// # Safety
    /// [The warp condition](self#the-warp-condition). `row` is in shared memory, aligned to 16 bytes, and readable.
    #[doc(alias = "ldmatrix")]
    #[inline(always)]
    pub unsafe fn LOAD<T: Element, const TILES: usize>(row: *const T) -> Fragment<T, TILES> {
        const { assert!(matches!(TILES, 1 | 2 | 4), "`ldmatrix` loads 1, 2 or 4 tiles") };
        requires!("sm_75");
        let mut registers = [0; TILES];
        each! { COUNT in [1, 2, 4] =>
            if let Ok([each!(I in 0..COUNT => [<r I>],)]) = <&mut [u32; COUNT]>::try_from(&mut registers[..]) {
                // SAFETY: the caller's promise.
                unsafe {
                    ptx!(
                        concat!(
                            "ldmatrix.sync.aligned.m8n8.x", COUNT, PTX, ".shared.b16 {{{}" each!(I in 1..COUNT => , ", {}"),
                            "}}, [{}];",
                        ),
                        each!(I in 0..COUNT => out(reg32) *[<r I>],) in(reg32) shared_address(row),
                    );
                }
            }
        }
        Fragment::from_registers(registers)
    }

    #[doc = concat!("Stores 1, 2 or 4 tiles of 8 rows by 16 bytes to shared memory, ", HOW, ": `stmatrix`.")]
    ///
    /// It undoes the load of the same name. Needs sm_90.
    ///
    /// # Safety
    /// [The warp condition](self#the-warp-condition). `row` is in shared memory, aligned to 16 bytes, and writable.
    #[doc(alias = "stmatrix")]
    #[inline(always)]
    pub unsafe fn STORE<T: Element, const TILES: usize>(row: *mut T, tiles: Fragment<T, TILES>) {
        const { assert!(matches!(TILES, 1 | 2 | 4), "`stmatrix` stores 1, 2 or 4 tiles") };
        requires!("sm_90");
        each! { COUNT in [1, 2, 4] =>
            if let Ok([each!(I in 0..COUNT => [<r I>],)]) = <[u32; COUNT]>::try_from(&tiles.registers[..]) {
                // SAFETY: the caller's promise.
                unsafe {
                    ptx!(
                        concat!(
                            "stmatrix.sync.aligned.m8n8.x", COUNT, PTX, ".shared.b16 [{}], {{{}"
                            each!(I in 1..COUNT => , ", {}"), "}};",
                        ),
                        in(reg32) shared_address(row), each!(I in 0..COUNT => in(reg32) [<r I>],)
                    );
                }
            }
        }
    }
}
