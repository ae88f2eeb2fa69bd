//! The launch shape and arguments of each kernel in `benches/kernels`.

use fastrand::Rng;

/// How a kernel's outputs are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// Floats, which the two compilers may fuse differently.
    Float,
    /// Integers, which must be equal.
    Integer,
    /// Integers that the kernel adds to, and that therefore start at zero.
    Counter,
}

/// One argument. A buffer is a pointer in C++ and a slice in Rust.
#[derive(Clone, Debug)]
pub enum Argument {
    /// The 32-bit words of an input, and its length in elements.
    Input(Vec<u32>, usize),
    /// An output's size in 32-bit words, and its length in elements.
    Output(usize, usize),
    /// A `float` or `f32`.
    Float(f32),
    /// An `int` or `usize`.
    Size(usize),
    /// An `int` that only C++ takes, as Rust has it in a slice.
    Length(usize),
}

/// How a compiler passes arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    /// CUDA C++.
    Cuda,
    /// Ours: a slice is two parameters.
    Rust,
    /// rustc's own nvptx64 target: a slice is one parameter of 16 bytes.
    Upstream,
}

/// One launch.
#[derive(Clone, Debug)]
pub struct Case {
    /// Blocks along x and y.
    pub grid: (u32, u32),
    /// Threads along x and y.
    pub block: (u32, u32),
    /// The arguments, of which one is the output.
    pub arguments: Vec<Argument>,
    /// What the output holds.
    pub element: Element,
}

/// Every kernel, by the name of its two files and of its entry point.
pub const KERNELS: &[&str] = &[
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

fn floats(rng: &mut Rng, n: usize, low: f32, high: f32) -> Argument {
    Argument::Input((0..n).map(|_| (low + (high - low) * rng.f32()).to_bits()).collect(), n)
}

fn words(rng: &mut Rng, n: usize) -> Argument {
    Argument::Input((0..n).map(|_| rng.u32(..)).collect(), n)
}

impl Argument {
    /// The same bytes as `length` elements.
    fn of_length(self, length: usize) -> Self {
        match self {
            Self::Input(words, _) => Self::Input(words, length),
            other => other,
        }
    }
}

impl Case {
    /// The named kernel's launch on random data: one that fills a large GPU, or a `small` one for the simulator.
    pub fn new(kernel: &str, small: bool) -> Option<Self> {
        use Argument::{Float, Input, Length, Output, Size};
        let rng = &mut Rng::with_seed(1);
        let size = |large: usize, little: usize| if small { little } else { large };
        let line = |threads: usize, block: usize| ((threads.div_ceil(block) as u32, 1), (block as u32, 1));
        let square = |n: usize, x: usize, y: usize| {
            ((n.div_ceil(x) as u32, n.div_ceil(y) as u32), (x as u32, y as u32))
        };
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
            "matvec" => (
                line(rows * 32, 256),
                vec![signed(rows * columns), signed(columns), out(rows), Size(columns)],
            ),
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
            "softmax" => {
                (line(rows * 32, 256), vec![signed(rows * columns), out(rows * columns), Size(columns)])
            }
            "layer_norm" => {
                let (input, gain, bias) = (signed(rows * columns), signed(columns), signed(columns));
                (line(rows * 256, 256), vec![input, gain, bias, out(rows * columns), Size(columns)])
            }
            _ => return None,
        };
        let element = match kernel {
            "histogram" => Element::Counter,
            "scan" | "sha256" | "wide_multiply" | "bitonic_sort" | "binary_search" => Element::Integer,
            _ => Element::Float,
        };
        Some(Self { grid, block, arguments, element })
    }

    /// The byte that the output starts as: NaN for floats, so that an element left unwritten shows.
    pub fn poison(&self) -> u8 {
        if self.element == Element::Counter { 0 } else { 0xff }
    }

    /// The bytes of each kernel parameter, given each argument's device address.
    pub fn parameters(&self, abi: Abi, addresses: &[u64]) -> Vec<Vec<u8>> {
        let each = self.arguments.iter().zip(addresses).flat_map(|(argument, address)| {
            let address = address.to_le_bytes().to_vec();
            let wide = |n: &usize| (*n as u64).to_le_bytes().to_vec();
            match (argument, abi) {
                (Argument::Input(..) | Argument::Output(..), Abi::Cuda) => vec![address],
                (Argument::Input(_, n) | Argument::Output(_, n), Abi::Rust) => vec![address, wide(n)],
                (Argument::Input(_, n) | Argument::Output(_, n), Abi::Upstream) => {
                    vec![[address, wide(n)].concat()]
                }
                (Argument::Float(value), _) => vec![value.to_le_bytes().to_vec()],
                (Argument::Size(n) | Argument::Length(n), Abi::Cuda) => {
                    vec![(*n as i32).to_le_bytes().to_vec()]
                }
                (Argument::Size(n), _) => vec![wide(n)],
                (Argument::Length(_), _) => vec![],
            }
        });
        each.collect()
    }

    /// Checks an output against CUDA C++'s. Each float must be within 1e-4 of its size or the typical size.
    pub fn compare(&self, found: &[u32], expected: &[u32]) -> Result<(), String> {
        let pairs = || found.iter().zip(expected);
        if self.element != Element::Float {
            let wrong = pairs().position(|(a, b)| a != b);
            return wrong
                .map_or(Ok(()), |i| Err(format!("element {i} is {:#x}, not {:#x}", found[i], expected[i])));
        }
        let value = |bits: &u32| f32::from_bits(*bits);
        let typical =
            (expected.iter().map(|x| f64::from(value(x).abs())).sum::<f64>() / expected.len() as f64) as f32;
        let close = |(a, b): (&u32, &u32)| (value(a) - value(b)).abs() <= 1e-4 * value(b).abs().max(typical);
        let wrong = pairs().position(|pair| !close(pair));
        wrong.map_or(Ok(()), |i| {
            Err(format!("element {i} is {}, not {}", value(&found[i]), value(&expected[i])))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unwritten_or_wrong_float_is_noticed() {
        let case = Case::new("vector_add", true).unwrap();
        let expected = [1.0, 2.0].map(f32::to_bits);
        assert_eq!(case.compare(&[1.000_001, 2.0].map(f32::to_bits), &expected), Ok(()));
        assert_eq!(case.compare(&[expected[0], u32::MAX], &expected), Err("element 1 is NaN, not 2".into()));
        assert!(case.compare(&[1.01, 2.0].map(f32::to_bits), &expected).is_err());
        assert!(case.compare(&[u32::MAX; 2], &[u32::MAX; 2]).is_err());
    }
}
