//! The launch shape and arguments of each kernel in `benches/kernels`.

mod batch_1;
mod batch_10;
mod batch_11;
mod batch_12;
mod batch_13;
mod batch_14;
mod batch_15;
mod batch_16;
mod batch_17;
mod batch_18;
mod batch_19;
mod batch_2;
mod batch_20;
mod batch_21;
mod batch_22;
mod batch_23;
mod batch_24;
mod batch_25;
mod batch_26;
mod batch_27;
mod batch_28;
mod batch_29;
mod batch_3;
mod batch_30;
mod batch_31;
mod batch_32;
mod batch_33;
mod batch_4;
mod batch_5;
mod batch_6;
mod batch_7;
mod batch_8;
mod batch_9;
mod classic;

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
    /// An `unsigned` or `u32`, or an `int` or `i32`.
    Word(u32),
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

/// The kernels of one folder of `benches/kernels`.
pub struct Group {
    /// The folder.
    pub name: &'static str,
    /// Each kernel, by the name of its two files and of its entry point.
    pub kernels: &'static [&'static str],
    case: fn(&str, &mut Rng, bool) -> Case,
}

/// The whole suite.
pub const GROUPS: &[Group] = &[
    Group { name: "classic", kernels: classic::KERNELS, case: classic::case },
    Group { name: "batch_1", kernels: batch_1::KERNELS, case: batch_1::case },
    Group { name: "batch_2", kernels: batch_2::KERNELS, case: batch_2::case },
    Group { name: "batch_3", kernels: batch_3::KERNELS, case: batch_3::case },
    Group { name: "batch_4", kernels: batch_4::KERNELS, case: batch_4::case },
    Group { name: "batch_5", kernels: batch_5::KERNELS, case: batch_5::case },
    Group { name: "batch_6", kernels: batch_6::KERNELS, case: batch_6::case },
    Group { name: "batch_7", kernels: batch_7::KERNELS, case: batch_7::case },
    Group { name: "batch_8", kernels: batch_8::KERNELS, case: batch_8::case },
    Group { name: "batch_9", kernels: batch_9::KERNELS, case: batch_9::case },
    Group { name: "batch_10", kernels: batch_10::KERNELS, case: batch_10::case },
    Group { name: "batch_11", kernels: batch_11::KERNELS, case: batch_11::case },
    Group { name: "batch_12", kernels: batch_12::KERNELS, case: batch_12::case },
    Group { name: "batch_13", kernels: batch_13::KERNELS, case: batch_13::case },
    Group { name: "batch_14", kernels: batch_14::KERNELS, case: batch_14::case },
    Group { name: "batch_15", kernels: batch_15::KERNELS, case: batch_15::case },
    Group { name: "batch_16", kernels: batch_16::KERNELS, case: batch_16::case },
    Group { name: "batch_17", kernels: batch_17::KERNELS, case: batch_17::case },
    Group { name: "batch_18", kernels: batch_18::KERNELS, case: batch_18::case },
    Group { name: "batch_19", kernels: batch_19::KERNELS, case: batch_19::case },
    Group { name: "batch_20", kernels: batch_20::KERNELS, case: batch_20::case },
    Group { name: "batch_21", kernels: batch_21::KERNELS, case: batch_21::case },
    Group { name: "batch_22", kernels: batch_22::KERNELS, case: batch_22::case },
    Group { name: "batch_23", kernels: batch_23::KERNELS, case: batch_23::case },
    Group { name: "batch_24", kernels: batch_24::KERNELS, case: batch_24::case },
    Group { name: "batch_25", kernels: batch_25::KERNELS, case: batch_25::case },
    Group { name: "batch_26", kernels: batch_26::KERNELS, case: batch_26::case },
    Group { name: "batch_27", kernels: batch_27::KERNELS, case: batch_27::case },
    Group { name: "batch_28", kernels: batch_28::KERNELS, case: batch_28::case },
    Group { name: "batch_29", kernels: batch_29::KERNELS, case: batch_29::case },
    Group { name: "batch_30", kernels: batch_30::KERNELS, case: batch_30::case },
    Group { name: "batch_31", kernels: batch_31::KERNELS, case: batch_31::case },
    Group { name: "batch_32", kernels: batch_32::KERNELS, case: batch_32::case },
    Group { name: "batch_33", kernels: batch_33::KERNELS, case: batch_33::case },
];

impl Group {
    /// The group that has a kernel.
    pub fn of(kernel: &str) -> Option<&'static Self> {
        GROUPS.iter().find(|group| group.kernels.contains(&kernel))
    }
}

/// The kernels whose own or group's name holds one of `filters`; without any, all of them. A number matches only whole.
pub fn kernels(filters: &[impl AsRef<str>]) -> Vec<&'static str> {
    let holds = |name: &str, filter: &str| {
        let ends_in_digit = filter.ends_with(|it: char| it.is_ascii_digit());
        let cuts_number = |rest: &str| ends_in_digit && rest.starts_with(|it: char| it.is_ascii_digit());
        name.split_once(filter).is_some_and(|(_, rest)| !cuts_number(rest))
    };
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|it| holds(name, it.as_ref()));
    let of_group = |group: &'static Group| {
        group.kernels.iter().copied().filter(move |it| is_wanted(group.name) || is_wanted(it))
    };
    GROUPS.iter().flat_map(of_group).collect()
}

fn linear(threads: usize, block: u32, element: Element, arguments: Vec<Argument>) -> Case {
    Case { grid: ((threads as u32).div_ceil(block), 1), block: (block, 1), arguments, element }
}

fn tiled(width: usize, height: usize, block: (u32, u32), element: Element, arguments: Vec<Argument>) -> Case {
    let grid = ((width as u32).div_ceil(block.0), (height as u32).div_ceil(block.1));
    Case { grid, block, arguments, element }
}

/// An input whose elements are `size` words each.
fn records(words: Vec<u32>, size: usize) -> Argument {
    let length = words.len() / size;
    Argument::Input(words, length)
}

/// An input whose elements are `size` floats each.
fn float_records(values: impl IntoIterator<Item = f32>, size: usize) -> Argument {
    records(values.into_iter().map(f32::to_bits).collect(), size)
}

/// An input whose elements are `size` 64-bit words each.
fn wide_records(values: impl IntoIterator<Item = u64>, size: usize) -> Argument {
    records(values.into_iter().flat_map(|value| [value as u32, (value >> 32) as u32]).collect(), 2 * size)
}

/// An input whose elements are `size` 16-bit numbers each.
fn short_records(values: impl IntoIterator<Item = u16>, size: usize) -> Argument {
    let data: Vec<u8> = values.into_iter().flat_map(u16::to_le_bytes).collect();
    let length = data.len() / (2 * size);
    bytes(data).of_length(length)
}

fn bytes(mut bytes: Vec<u8>) -> Argument {
    let length = bytes.len();
    bytes.resize(length.next_multiple_of(4), 0);
    Argument::Input(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect(), length)
}

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// Roughly a standard normal deviate.
fn deviate(rng: &mut Rng) -> f32 {
    2.0 * (rng.f32() + rng.f32() + rng.f32() - 1.5)
}

fn unit<const N: usize>(vector: [f32; N]) -> [f32; N] {
    let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
    vector.map(|x| x / length)
}

fn floats(rng: &mut Rng, n: usize, low: f32, high: f32) -> Argument {
    Argument::Input((0..n).map(|_| between(rng, low, high).to_bits()).collect(), n)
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
        Some((Group::of(kernel)?.case)(kernel, &mut Rng::with_seed(1), small))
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
                (Argument::Word(value), _) => vec![value.to_le_bytes().to_vec()],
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
    fn a_batch_is_chosen_by_its_whole_number() {
        assert_eq!(kernels(&["batch_1"]), batch_1::KERNELS);
        assert_eq!(kernels(&["matmul"]), ["matmul_naive", "matmul_tiled"]);
    }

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
