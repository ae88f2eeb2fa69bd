//! The textbook kernels.

use fastrand::Rng;

use super::Argument::{Float, Input, Length, Output, Size};
use super::{Case, Element, floats, words};

pub(super) const KERNELS: &[&str] = &[
    "vector_add",
    "saxpy",
    "stencil",
    "convolution",
    "transpose",
    "reduce",
    "matvec",
    "scan",
    "histogram",
    "matmul_naive",
    "matmul_tiled",
    "spmv",
    "nbody",
    "black_scholes",
    "sha256",
    "wide_multiply",
    "bitonic_sort",
    "binary_search",
    "softmax",
    "layer_norm",
];

pub(super) fn case(kernel: &str, rng: &mut Rng, small: bool) -> Case {
    let size = |large: usize, little: usize| if small { little } else { large };
    let line = |threads: usize, block: usize| ((threads.div_ceil(block) as u32, 1), (block as u32, 1));
    let square =
        |n: usize, x: usize, y: usize| ((n.div_ceil(x) as u32, n.div_ceil(y) as u32), (x as u32, y as u32));
    let out = |n| Output(n, n);
    // Buffers of `n` or `side * side` floats are larger than the L2 cache.
    let (n, side, blocks) = (size(1 << 25, 2048), size(6144, 64), size(1056, 2));
    let (rows, columns) = (size(16384, 8), size(2048, 300));
    let mut signed = |n| floats(rng, n, -1.0, 1.0);
    let ((grid, block), arguments) = match kernel {
        "vector_add" => (line(n, 256), vec![signed(n), signed(n), out(n), Length(n)]),
        "saxpy" => (line(blocks * 256, 256), vec![Float(1.5), signed(n), signed(n), out(n), Length(n)]),
        "stencil" => {
            (square(side, 32, 8), vec![signed(side * side), out(side * side), Size(side), Size(side)])
        }
        "convolution" => {
            let image = signed((side + 4) * (side + 4));
            (square(side, 32, 8), vec![image, signed(25), out(side * side), Size(side), Size(side)])
        }
        "transpose" => {
            ((square(side, 32, 32).0, (32, 8)), vec![signed(side * side), out(side * side), Size(side)])
        }
        "reduce" => (line(blocks * 256, 256), vec![signed(2 * n), out(blocks), Length(2 * n)]),
        "matvec" => {
            (line(rows * 32, 256), vec![signed(rows * columns), signed(columns), out(rows), Size(columns)])
        }
        "scan" => (line(n, 256), vec![words(rng, n), out(n)]),
        "histogram" => {
            (line(blocks * 256, 256), vec![words(rng, n).of_length(4 * n), out(256), Length(4 * n)])
        }
        "matmul_naive" | "matmul_tiled" => {
            let n = size(1536, 32);
            (square(n, 16, 16), vec![signed(n * n), signed(n * n), out(n * n), Size(n)])
        }
        "spmv" => {
            let rows = n / 32;
            let mut starts = vec![0];
            (0..rows).for_each(|row| starts.push(starts[row] + rng.u32(4..=28)));
            let entries = starts[rows] as usize;
            let columns = Input((0..entries).map(|_| rng.u32(..rows as u32)).collect(), entries);
            let (values, x) = (floats(rng, entries, -1.0, 1.0), floats(rng, rows, -1.0, 1.0));
            (line(rows, 256), vec![Input(starts, rows + 1), columns, values, x, out(rows), Length(rows)])
        }
        "nbody" => {
            let n = size(33792, 100);
            (line(n, 128), vec![floats(rng, 4 * n, 0.0, 1.0).of_length(n), Output(3 * n, n), Length(n)])
        }
        "black_scholes" => {
            let [spot, strike, years] =
                [(5.0, 30.0), (1.0, 100.0), (0.25, 10.0)].map(|(a, b)| floats(rng, n, a, b));
            (line(n, 256), vec![spot, strike, years, out(n), Float(0.02), Float(0.3), Length(n)])
        }
        "sha256" => {
            let n = n / 16;
            (line(n, 128), vec![words(rng, 16 * n), Output(8 * n, n), Length(n)])
        }
        "wide_multiply" => {
            let n = n / 32;
            (line(n, 128), vec![words(rng, 8 * n).of_length(n), Output(8 * n, n), Size(32), Length(n)])
        }
        "bitonic_sort" => (line(n / 4, 512), vec![words(rng, n / 4), out(n / 4)]),
        "binary_search" => {
            let (size, n) = (n / 32, n / 4);
            let mut table: Vec<u32> = (0..size).map(|_| rng.u32(..)).collect();
            table.sort_unstable();
            (line(n, 256), vec![Input(table, size), words(rng, n), out(n), Length(size), Length(n)])
        }
        "softmax" => (line(rows * 32, 256), vec![signed(rows * columns), out(rows * columns), Size(columns)]),
        "layer_norm" => {
            let (input, gain, bias) = (signed(rows * columns), signed(columns), signed(columns));
            (line(rows * 256, 256), vec![input, gain, bias, out(rows * columns), Size(columns)])
        }
        _ => unreachable!("`{kernel}` is not in this group"),
    };
    let element = match kernel {
        "histogram" => Element::Counter,
        "scan" | "sha256" | "wide_multiply" | "bitonic_sort" | "binary_search" => Element::Integer,
        _ => Element::Float,
    };
    Case { grid, block, arguments, element }
}
