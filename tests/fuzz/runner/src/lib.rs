//! Runs a batch of the fuzzer's kernels on a device, and compares each launch with the native one.

mod gpu;

use cuda_launch::ptx_sim::{self, FaultKind, Limits};
use cuda_launch::{Device, Error, Kernel, Launch, Module};
pub use gpu::survive_panics;
use nvvm_fuzz_oracle::{Ending, Expectation, FILL, Input, Panic, Shape, Stores};

use crate::gpu::Report;

/// Far more than the oracle's trips need, so that reaching it means a hang.
const INSTRUCTIONS: u64 = 200_000_000;
/// The words after the output, which no thread may write.
const GUARD: usize = 8;

/// A simulator that gives up on a hang quickly.
pub fn simulator() -> Device {
    let mut limits = Limits::default();
    limits.instructions = INSTRUCTIONS;
    Device::simulator_with(limits)
}

/// The launches in which a kernel did as the oracle says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Agreement {
    /// All of them.
    pub launches: u64,
    /// Those that panicked.
    pub panics: u64,
}

/// How a launch ended on the device.
#[derive(Debug)]
enum End {
    Returned,
    /// The rank of the thread that reported it, and the panic.
    Panicked(usize, Panic),
    /// A panic without a report.
    Trapped,
}

/// A batch's code on a device.
pub struct Loaded {
    module: Module,
    /// A simulator needs none.
    report: Option<Report>,
}

impl Loaded {
    /// For a GPU, the image is made from the PTX that [`survive_panics`] gives.
    pub fn new(device: &Device, image: &[u8]) -> cuda_launch::Result<Self> {
        let module = device.load(image)?;
        let report = (!device.is_simulator()).then(|| Report::attach(&module)).transpose()?;
        Ok(Self { module, report })
    }

    /// Launches a kernel on each of its inputs, by the entry that is picked and by its own. The error describes the first difference.
    pub fn check(&mut self, kernel: &Expectation) -> Result<Agreement, String> {
        let mut agreement = Agreement::default();
        let picked = self.module.kernel(&kernel.name).map_err(|error| error.to_string())?;
        let own = picked.own_entry();
        for (recipe, wanted) in &kernel.launches {
            let panics = wanted.iter().any(|ending| ending.panic.is_some());
            // There a panic releases the barriers, and the other threads go on where the oracle has not been.
            if panics && kernel.shape.has_barriers && self.report.is_some() {
                continue;
            }
            let input = Input::new(*recipe);
            for (entry, way) in
                [(&picked, "")].into_iter().chain(own.as_ref().zip(Some(", by its own entry")))
            {
                let outcome = self.launch(entry, kernel.shape, &input).map_err(|error| error.to_string());
                let verdict = outcome.and_then(|(end, output)| compare(wanted, &end, &output, input.row));
                verdict.map_err(|difference| format!("{difference}\non {input:?}{way}"))?;
            }
            agreement.launches += 1;
            agreement.panics += u64::from(panics);
        }
        Ok(agreement)
    }

    fn launch(
        &mut self,
        kernel: &Kernel,
        shape: Shape,
        input: &Input,
    ) -> cuda_launch::Result<(End, Vec<u32>)> {
        let device = self.module.device();
        let (a, b, places) =
            (device.upload(&input.a)?, device.upload(&input.b)?, device.upload(&input.places)?);
        let records = device.upload(input.a.as_chunks::<10>().0)?;
        let mut output = device.upload(&vec![FILL; shape.size() * input.row + GUARD])?;
        let call =
            kernel.call().input(&a).input(&b).input(&places).input(&records).output_pointer(&mut output);
        let call =
            [input.row, input.n, input.x, input.y, input.s].into_iter().fold(call, |call, it| call.value(it));
        // SAFETY: the generator gives every kernel these parameters, and the output has a row for each thread.
        unsafe { call.launch(Launch::new(shape.blocks, shape.threads)) }?;

        let rank = |block: u32, thread: u32| (block * shape.threads + thread) as usize;
        let end = match (device.synchronize(), &mut self.report) {
            (Ok(()), None) => End::Returned,
            (Ok(()), Some(report)) => match report.take(&self.module)? {
                Some((block, thread, panic)) => End::Panicked(rank(block, thread), panic),
                None => End::Returned,
            },
            (Err(Error::Panic(panic)), None) => End::Panicked(
                rank(panic.block[0], panic.thread[0]),
                Panic { line: panic.line, column: panic.column, message: panic.message },
            ),
            (Err(Error::Simulator(ptx_sim::Error::Fault(fault))), _) if fault.kind == FaultKind::Trap => {
                End::Trapped
            }
            (Err(error), _) => return Err(error),
        };
        Ok((end, output.to_vec()?))
    }
}

/// Any thread that panics natively may be the first to on the device. How far the others got is then open.
fn compare(wanted: &[Ending], end: &End, output: &[u32], row: usize) -> Result<(), String> {
    let stores = |rank: usize| Stores::of(&output[rank * row..][..row]);
    let mut panicking = wanted.iter().enumerate().filter(|(_, ending)| ending.panic.is_some());
    if output[wanted.len() * row..] != [FILL; GUARD] {
        return Err("the device wrote past the output".to_owned());
    }
    let differing = match end {
        End::Returned => (0..wanted.len())
            .find(|&rank| wanted[rank].panic.is_some() || wanted[rank].stores != stores(rank)),
        End::Panicked(rank, panic) => Some(*rank).filter(|&rank| {
            wanted[rank].panic.as_ref() != Some(panic) || wanted[rank].stores != stores(rank)
        }),
        End::Trapped if panicking.clone().any(|(rank, ending)| ending.stores == stores(rank)) => None,
        End::Trapped => Some(panicking.next().map_or(0, |(rank, _)| rank)),
    };
    differing.map_or(Ok(()), |rank| {
        let Ending { panic, stores: native } = &wanted[rank];
        Err(format!(
            "thread {rank} differs\n  native: {panic:?}, {native:?}\n  device: {end:?}, {:?}",
            stores(rank)
        ))
    })
}
