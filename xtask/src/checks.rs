//! `cargo xtask checks`: seeded kernels full of indexing must behave in release exactly as they do in debug.
//!
//! The debug pipeline leaves every check where it is written, so it is the oracle. Each kernel runs on the
//! simulator, which refuses any access out of bounds, with lengths and indices at and past the edges. The two
//! builds must write the same output, and end in the same way: with the same panic at the same line, or with none.

use std::fmt::Write;

use cuda_builder::internal::{Kind, Session};
use cuda_builder::{CudaBuilder, NvvmArch};
use fastrand::Rng;
use ptx_sim::{Error, Launch, Module, Simulator};

use crate::support::{Result, Tally, parallel, scratch};

/// The number of batches that `cargo xtask test` runs.
pub(crate) const SAMPLE: u64 = 4;
const KERNELS: usize = 16;
const INPUTS: usize = 150;
/// Far more than any of these kernels needs, so that reaching it means a hang.
const INSTRUCTIONS: u64 = 20_000_000;

pub(crate) fn run(batches: u64) -> Result<Tally> {
    let session = |release| Session::new(&CudaBuilder::new("").arch(NvvmArch::Compute90).release(release));
    let sessions = [session(false)?, session(true)?];
    let (mut tally, mut panics) = (Tally::default(), 0);
    for outcome in parallel(&(0..batches).collect::<Vec<_>>(), |&seed| batch(&sessions, seed)) {
        match outcome {
            Ok(count) => (tally.passed, panics) = (tally.passed + KERNELS as u64, panics + count),
            Err(error) => {
                eprintln!("{error}");
                tally.failed += 1;
            }
        }
    }
    println!("{panics} of {} launches panicked, alike in both pipelines", tally.passed * INPUTS as u64);
    Ok(tally)
}

/// Returns how many launches panicked.
fn batch(sessions: &[Session; 2], seed: u64) -> Result<u64> {
    let mut rng = Rng::with_seed(seed);
    let file = scratch("checks")?.join(format!("seed_{seed}.rs"));
    let kernels: String = (0..KERNELS).map(|number| Writer::kernel(&mut rng, number)).collect();
    nvvm_setup::write(&file, &format!("#![allow(warnings)]\nuse core::num::Wrapping as W;\n{kernels}"))?;
    let mut simulator = Simulator::new();
    simulator.limits.instructions = INSTRUCTIONS;
    let mut load = |session: &Session, extension| -> Result<Module> {
        Ok(simulator.load(&session.compile_file(&file, Kind::Kernels, &file.with_extension(extension))?)?)
    };
    let (debug, release) = (load(&sessions[0], "debug.ptx")?, load(&sessions[1], "release.ptx")?);
    let mut panics = 0;
    for name in (0..KERNELS).map(|number| format!("k{number}")) {
        for _ in 0..INPUTS {
            let input = Input::new(&mut rng);
            let mut launch = |module| input.launch(&mut simulator, module, &name);
            let describe = |what: String| format!("{} in {}: {what}\non {input:?}", name, file.display());
            let wanted = launch(&debug).map_err(|error| describe(error.to_string()))?;
            let found = launch(&release).map_err(|error| describe(error.to_string()))?;
            if found != wanted {
                return Err(describe(format!("release gave {found:?}, debug {wanted:?}")).into());
            }
            panics += u64::from(wanted.0.is_some());
        }
    }
    Ok(panics)
}

/// The panic's line and message, if there is one, and the output.
type Outcome = (Option<(u32, String)>, Vec<u8>);

#[derive(Debug)]
struct Input {
    /// `a`, `b`, `places` and `out`.
    slices: [Vec<u32>; 4],
    /// The trip count `n`, the offset `x` and the stride `s`.
    scalars: [u64; 3],
}

impl Input {
    fn new(rng: &mut Rng) -> Self {
        let is_roomy = rng.bool();
        let mut length = || if is_roomy && rng.u8(..8) > 0 { rng.usize(200..260) } else { rng.usize(..24) };
        let lengths = [length(), length(), length(), length()];
        let bound = (lengths[0].min(lengths[1]) + rng.usize(..2)).max(1) as u32;
        let slices = lengths.map(|length| {
            (0..length).map(|_| if rng.u8(..) == 0 { u32::MAX } else { rng.u32(..bound) }).collect()
        });
        let mut number = |small: u64| match rng.u8(..10) {
            0 => [0, 1 << 31, 1 << 32, 1 << 62, 1 << 63][rng.usize(..5)] ^ rng.u64(..4),
            1 => [0u64, 1 << 31, 1 << 32, 1 << 63][rng.usize(..4)].wrapping_sub(rng.u64(1..6)),
            2 => u64::MAX,
            _ => rng.u64(..small),
        };
        let (x, s) = (number(12), number(5));
        Self { slices, scalars: [rng.u64(..14), x, s] }
    }

    fn launch(&self, simulator: &mut Simulator, module: &Module, name: &str) -> Result<Outcome> {
        let mut words = Vec::new();
        for slice in &self.slices {
            let bytes: Vec<u8> = slice.iter().flat_map(|word| word.to_le_bytes()).collect();
            let address = simulator.alloc(bytes.len().max(1))?;
            simulator.bytes(address, bytes.len())?.copy_from_slice(&bytes);
            words.extend([address, slice.len() as u64]);
        }
        let bytes: Vec<_> = words.iter().chain(&self.scalars).map(|word| word.to_le_bytes()).collect();
        let parameters: Vec<&[u8]> = bytes.iter().map(|word| &word[..]).collect();
        let panic = match simulator.launch(module, name, &Launch::new([1; 3], [1; 3]), &parameters) {
            Ok(_) => None,
            Err(Error::Fault(fault)) if fault.assertion.is_some() => {
                fault.assertion.map(|it| (it.line, it.message))
            }
            Err(error) => return Err(error.into()),
        };
        let output = simulator.bytes(words[6], self.slices[3].len() * 4)?.to_vec();
        words.iter().step_by(2).try_for_each(|&address| simulator.free(address))?;
        Ok((panic, output))
    }
}

/// Writes one kernel, with each access on its own line. Arithmetic wraps, as debug would otherwise check it.
struct Writer<'a> {
    rng: &'a mut Rng,
    text: String,
    counters: Vec<&'static str>,
}

impl Writer<'_> {
    fn kernel(rng: &mut Rng, number: usize) -> String {
        let text = format!(
            "#[cuda_std::kernel]\npub unsafe fn k{number}(a: &[u32], b: &[u32], places: &[u32], out: *mut [u32], \
             n: usize, x: usize, s: usize) {{\nlet (out, mut sum) = (&mut *out, W(1u32));\n"
        );
        let mut writer = Writer { rng, text, counters: Vec::new() };
        writer.block();
        writer.text + "if let Some(last) = out.last_mut() { *last = sum.0 }\n}\n"
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn index(&mut self) -> String {
        let counters = [&self.counters[..], &self.counters, &["x"]].concat();
        let (i, j, constant) = (self.pick(&counters), self.pick(&counters), self.rng.usize(..5));
        match self.rng.u8(..13) {
            0 => constant.to_string(),
            1..=3 => i.to_owned(),
            4 | 5 => format!("(W({i}) + W({constant})).0"),
            6 => format!("(W({i}) - W({constant})).0"),
            7 => format!("(W({i}) * W(s) + W(x)).0"),
            8 => format!("(W({i}) * W(n) + W({j})).0"),
            9 => format!("(W(n) - W({i})).0"),
            10 => format!("(W({i} as u32) * W(s as u32) + W(x as u32)).0 as usize"),
            11 => format!("(W({i} as i32) - W(x as i32)).0 as usize"),
            _ => format!("((W({i}) << 2) | W({constant})).0"),
        }
    }

    fn block(&mut self) {
        for _ in 0..self.rng.usize(1..4) {
            let (slice, index, other) = (self.pick(&["a", "b"]), self.index(), self.index());
            let line = match self.rng.u8(..if self.counters.len() < 2 {
                18 - 5 * self.counters.len() as u8
            } else {
                11
            }) {
                0..=2 => format!("sum = sum * W(3) + W({slice}[{index}]);"),
                // The first check tells LLVM that the sum does not wrap.
                3 => format!("let at = {index}; sum += {slice}[at];\nsum += {slice}[at.wrapping_add(1)];"),
                4 | 5 => format!("sum += {slice}[places[{index}] as usize];"),
                6 | 7 => format!("out[{index}] = sum.0;"),
                8 => format!("if sum.0 % 3 == 0 {{ sum ^= {slice}[{index}] }}"),
                9 => format!("sum += {slice}[{index}..usize::wrapping_add({other}, 2)].len() as u32;"),
                10 if !self.counters.is_empty() && self.rng.bool() => {
                    "if sum.0 % 7 == 0 { break }".to_owned()
                }
                10 => format!("sum += sum.0 / ({index} as u32 ^ 3);"),
                _ => {
                    self.repeat();
                    continue;
                }
            };
            writeln!(self.text, "{line}").expect("a string takes any text");
        }
    }

    fn repeat(&mut self) {
        let counter = ["i", "j"][self.counters.len()];
        let heads = [
            "for # in 0..n {",
            "for # in 0..n {",
            "for # in 0..5usize {",
            "for # in 1..=n {",
            "for # in (0..n).rev() {",
            "for # in x..x.wrapping_add(n) {",
            "for # in (x % 9..n * 3).step_by(s % 4 + 1) {",
            "for # in (0..n as u32).map(|k| k as usize) {",
            "for (#, &item) in b[..n.min(b.len())].iter().enumerate() { sum += item;",
            "let mut next = x % 7; while next < n * 2 { let # = next; next += s % 3 + 1;",
            "let mut next = n as i32; while next >= 0 { let # = next as usize; next -= 2;",
        ];
        let head = self.pick(&heads).replace('#', counter);
        writeln!(self.text, "{head}").expect("a string takes any text");
        self.counters.push(counter);
        self.block();
        self.counters.pop();
        self.text.push_str("}\n");
    }
}
