//! Runs kernels on the host. A kernel with barriers is a future, so that a block's threads can take turns.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use crate::input::LONGEST;
use crate::{Ending, Expectation, FILL, Input, Panic, Recipe, Shape, Stores};

/// The inputs that are tried on a kernel, and how many of them are kept: at most these many that end, and that panic.
const TRIED: u64 = 120;
const MOST_ENDING: usize = 12;
const MOST_PANICKING: usize = 8;
/// The inputs that are also tried with one slice just long enough, and one element shorter.
const MOST_TIGHT: usize = 5;
/// An input on which the threads make more trips than this, together, is left out.
const TRIPS: u32 = 4000;
/// A batch takes a fraction of a second.
const PATIENCE: Duration = Duration::from_secs(60);

thread_local! {
    static TRIPS_LEFT: Cell<u32> = const { Cell::new(0) };
    static LAST_PANIC: Cell<Option<Panic>> = const { Cell::new(None) };
}

/// What a kernel is given in one thread.
pub struct Thread<'a> {
    input: &'a Input,
    out: &'a mut [u32],
    rank: usize,
    tile: &'a [Cell<u32>],
}

/// `a`, `b`, `places`, the thread's row, `n`, `x`, `y`, `s`, its rank in the grid, shared memory and the block's size.
type Parts<'a> = (
    &'a [u32],
    &'a [i16],
    &'a [u32],
    &'a mut [u32],
    usize,
    usize,
    usize,
    usize,
    usize,
    &'a [Cell<u32>],
    usize,
);

impl<'a> Thread<'a> {
    /// The variables that a kernel's body names.
    pub fn parts(self) -> Parts<'a> {
        let Self { input: Input { a, b, places, n, x, y, s, .. }, out, rank, tile } = self;
        (a, b, places, out, *n, *x, *y, *s, rank, tile, tile.len())
    }
}

/// Gives a cell the methods of `cuda_std::Shared`.
pub trait Word {
    /// The value.
    fn read(&self) -> u32;
    /// The value, which on the device is read as a cell is.
    fn load(&self) -> u32 {
        self.read()
    }
    /// Sets the value.
    fn write(&self, value: u32);
}

impl Word for Cell<u32> {
    fn read(&self) -> u32 {
        self.get()
    }

    fn write(&self, value: u32) {
        self.set(value);
    }
}

type Running<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// A kernel's code.
pub enum Body {
    /// One without barriers, which is quicker to compile as a function.
    Straight(fn(Thread<'_>)),
    /// One that awaits a [`barrier`].
    Waiting(fn(Thread<'_>) -> Running<'_>),
}

/// A kernel of a batch.
pub struct Kernel {
    /// Its symbol on the device.
    pub name: &'static str,
    /// The seed of its inputs' seeds.
    pub seed: u64,
    /// The blocks, and the threads in each.
    pub size: (u32, u32),
    /// Its code.
    pub body: Body,
}

/// Counts one trip of a loop. The device's code has nothing in its place.
pub fn tick() {
    match TRIPS_LEFT.get().checked_sub(1) {
        Some(left) => TRIPS_LEFT.set(left),
        // This leaves no `LAST_PANIC`.
        None => resume_unwind(Box::new(())),
    }
}

/// Lets the block's other threads catch up.
pub fn barrier() -> impl Future<Output = ()> {
    let mut has_waited = false;
    std::future::poll_fn(move |_| {
        if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
    })
}

/// Prints an [`Expectation`] for each kernel, as a JSON list.
pub fn main(kernels: &[Kernel]) {
    std::thread::spawn(|| {
        std::thread::sleep(PATIENCE);
        eprintln!("some kernel has a long loop without a `tick!`");
        std::process::exit(1)
    });
    std::panic::set_hook(Box::new(|info| {
        let (at, message) = (info.location().expect("a panic has a place"), info.payload_as_str());
        let message = message.unwrap_or_default().to_owned();
        LAST_PANIC.set(Some(Panic { line: at.line(), column: at.column(), message }));
    }));
    let expectations: Vec<_> = kernels.iter().map(Kernel::expectation).collect();
    println!("{}", serde_json::to_string(&expectations).expect("it is plain data"));
}

impl Kernel {
    fn expectation(&self) -> Expectation {
        let has_barriers = matches!(self.body, Body::Waiting(_));
        let shape = Shape { blocks: self.size.0, threads: self.size.1, has_barriers };
        let (mut launches, mut room) = (Vec::new(), [MOST_ENDING, MOST_PANICKING]);
        for seed in (0..TRIED).map(|number| self.seed.wrapping_mul(TRIED).wrapping_add(number)) {
            // Panics are easy to come by, so the search ends with the other kind.
            if room[0] == 0 {
                break;
            }
            let recipe = Recipe { seed, limits: [LONGEST; 3] };
            let Some(endings) = self.launch(shape, &Input::new(recipe)) else { continue };
            let room = &mut room[usize::from(panics(&endings))];
            if *room > 0 {
                *room -= 1;
                launches.push((recipe, endings));
            }
        }
        let ending = launches.iter().filter(|launch| !panics(&launch.1));
        let tight = ending
            .flat_map(|&(recipe, _)| (0..3).filter_map(move |slice| self.tighten(shape, recipe, slice)));
        launches.extend(tight.take(MOST_TIGHT).flatten().collect::<Vec<_>>());
        Expectation { name: self.name.to_owned(), shape, launches }
    }

    /// A launch that panics for want of one element of a slice, and the one that has it.
    fn tighten(&self, shape: Shape, recipe: Recipe, slice: usize) -> Option<[(Recipe, Vec<Ending>); 2]> {
        let cut = |length: usize| {
            let mut recipe = recipe;
            recipe.limits[slice] = length;
            Some((recipe, self.launch(shape, &Input::new(recipe))?))
        };
        let is_short = |&length: &usize| cut(length).is_some_and(|launch| panics(&launch.1));
        let enough = is_short(&0).then(|| Vec::from_iter(0..LONGEST).partition_point(is_short))?;
        Some([cut(enough.checked_sub(1)?)?, cut(enough)?])
    }

    /// Every thread's ending, or `None` if they take too long.
    fn launch(&self, shape: Shape, input: &Input) -> Option<Vec<Ending>> {
        TRIPS_LEFT.set(TRIPS);
        let (mut rows, mut panics) = (vec![vec![FILL; input.row]; shape.size()], Vec::new());
        for rows in rows.chunks_mut(shape.threads as usize) {
            let tile = vec![Cell::new(0); rows.len()];
            let threads =
                (panics.len()..).zip(rows).map(|(rank, out)| Thread { input, out, rank, tile: &tile });
            panics.extend(run_block(threads.map(|thread| self.start(thread)).collect())?);
        }
        Some(
            panics
                .into_iter()
                .zip(rows)
                .map(|(panic, row)| Ending { panic, stores: Stores::of(&row) })
                .collect(),
        )
    }

    fn start<'a>(&self, thread: Thread<'a>) -> Running<'a> {
        match self.body {
            Body::Straight(body) => Box::pin(async move { body(thread) }),
            Body::Waiting(body) => body(thread),
        }
    }
}

fn panics(endings: &[Ending]) -> bool {
    endings.iter().any(|ending| ending.panic.is_some())
}

/// Runs the threads from barrier to barrier, until they end or one panics, and returns each one's panic.
fn run_block(mut threads: Vec<Running<'_>>) -> Option<Vec<Option<Panic>>> {
    let mut context = Context::from_waker(Waker::noop());
    loop {
        let (mut panics, mut all_wait) = (Vec::new(), true);
        for thread in &mut threads {
            let step = catch_unwind(AssertUnwindSafe(|| thread.as_mut().poll(&mut context)));
            all_wait &= matches!(step, Ok(Poll::Pending));
            panics.push(if step.is_err() { Some(LAST_PANIC.take()?) } else { None });
        }
        if !all_wait {
            return Some(panics);
        }
    }
}
