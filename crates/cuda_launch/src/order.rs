//! Ordering the uses of device memory across streams.
//!
//! Memory has a home: the stream that allocated it and will free it. Work at home is in order anyway, so memory that
//! never leaves costs no event. cudarc's own events are kept up for its sake, but are not enough: it counts streams for
//! each `CudaContext` value and not for each context, stops when the count falls to zero, and remembers one reader.
//!
//! A home that is one host thread's own stream cannot be named on another thread, so a use there waits on the host. Events
//! would be no way out: driver 580 can hang in ending a thread whose own stream has waited for one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use cudarc::driver::{CudaEvent, CudaStream, DriverError, SyncOnDrop, sys};

type Result<T> = std::result::Result<T, DriverError>;

/// `CU_STREAM_PER_THREAD`, which is another stream in each host thread.
const PER_THREAD: usize = 2;

/// With this many readers on record, the next takes the place of one, and waits for it.
const MOST_READERS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// Whether two streams of one context are the same, for one host thread.
#[inline]
fn is_same(a: &CudaStream, b: &CudaStream) -> bool {
    a.cu_stream() == b.cu_stream()
}

fn is_capturing(stream: &CudaStream) -> Result<bool> {
    Ok(stream.capture_status()? != sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
}

/// The uses of a buffer that its home has not waited for.
pub(crate) struct History {
    /// The host thread whose own stream is the home, if it is such a one.
    thread: Option<ThreadId>,
    /// Whether `uses` holds anything.
    has_left_home: AtomicBool,
    uses: Mutex<Uses>,
}

#[derive(Default)]
struct Uses {
    /// The last write. `None` if that was at home, and no other stream has asked since.
    write: Option<CudaEvent>,
    /// Since then, the last read away from home on each stream, by its handle.
    reads: Vec<(usize, CudaEvent)>,
}

impl History {
    pub(crate) fn new(home: Option<&CudaStream>) -> Self {
        let is_per_thread = home.is_some_and(|home| home.cu_stream().addr() == PER_THREAD);
        let thread = is_per_thread.then(|| thread::current().id());
        Self { thread, has_left_home: AtomicBool::new(false), uses: Mutex::default() }
    }

    #[inline]
    fn is_on_another_thread(&self) -> bool {
        self.thread.is_some_and(|thread| thread != thread::current().id())
    }

    fn uses(&self) -> MutexGuard<'_, Uses> {
        self.uses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes `home` wait until it may use the memory.
    pub(crate) fn bring_home(&self, home: &CudaStream, access: Access) -> Result<()> {
        if self.is_on_another_thread() {
            return if is_capturing(home)? { Ok(()) } else { home.context().synchronize() };
        }
        if !self.has_left_home.load(Ordering::Acquire) || is_capturing(home)? {
            return Ok(());
        }
        let mut uses = self.uses();
        uses.hold_back(home, access)?;
        if access == Access::Write {
            *uses = Uses::default();
            self.has_left_home.store(false, Ordering::Release);
        }
        Ok(())
    }

    /// Makes `stream`, which is not `home`, wait until it may use the memory.
    fn lend(&self, home: &CudaStream, stream: &CudaStream, access: Access) -> Result<()> {
        let mut uses = self.uses();
        self.has_left_home.store(true, Ordering::Release);
        // Uses at home are not recorded, so all the work there so far stands for them.
        match (&uses.write, access) {
            (None, _) => uses.write = Some(home.record_event(None)?),
            (Some(_), Access::Write) => stream.join(home)?,
            (Some(_), Access::Read) => {}
        }
        uses.hold_back(stream, access)
    }

    /// Notes the use that `stream` has just queued, after [`lend`](Self::lend).
    fn record(&self, stream: &CudaStream, access: Access) -> Result<()> {
        let mut uses = self.uses();
        if access == Access::Write {
            *uses = Uses { write: Some(stream.record_event(None)?), reads: Vec::new() };
            return Ok(());
        }
        let (handle, reads) = (stream.cu_stream().addr(), &mut uses.reads);
        let earlier = reads.iter().position(|(reader, _)| *reader == handle);
        let Some(index) = earlier.or((reads.len() == MOST_READERS).then_some(0)) else {
            reads.push((handle, stream.record_event(None)?));
            return Ok(());
        };
        // An equal handle may be another thread's stream, or one that has been destroyed since.
        let (reader, event) = &mut reads[index];
        stream.wait(event)?;
        *reader = handle;
        event.record(stream)
    }
}

impl Uses {
    /// Makes `stream` wait for those that conflict with `access`.
    fn hold_back(&self, stream: &CudaStream, access: Access) -> Result<()> {
        let reads = self.reads.iter().map(|(_, event)| event).filter(|_| access == Access::Write);
        self.write.iter().chain(reads).try_for_each(|event| stream.wait(event))
    }
}

/// What must be queued around one use of memory on a stream.
pub(crate) struct Claim<'a> {
    home: &'a CudaStream,
    stream: &'a CudaStream,
    access: Access,
    /// A cudarc slice has none, and we do not see it freed. So its home waits for each use at once.
    history: Option<&'a History>,
    /// The event of cudarc's that is to mark this use.
    event: Option<&'a CudaEvent>,
    is_lent: bool,
}

impl<'a> Claim<'a> {
    /// `None` in the common case, in which nothing must. `guard` is cudarc's for this use, whose work this takes over.
    #[inline]
    pub(crate) fn new(
        home: &'a CudaStream,
        stream: &'a CudaStream,
        access: Access,
        history: Option<&'a History>,
        mut guard: SyncOnDrop<'a>,
    ) -> Option<Self> {
        let event = match &mut guard {
            SyncOnDrop::Record(target) => target.take().map(|(event, _)| event),
            SyncOnDrop::Sync(_) => None,
        };
        // A buffer comes home before cudarc may write or free it, so cudarc need not know of its readers.
        let is_of_use = history.is_none() || access == Access::Write;
        let event = event.filter(|_| is_of_use && home.context().is_managing_stream_synchronization());
        let is_needed = !is_same(home, stream)
            || history
                .is_some_and(|it| it.has_left_home.load(Ordering::Acquire) || it.is_on_another_thread())
            || event.is_some();
        is_needed.then_some(Self { home, stream, access, history, event, is_lent: false })
    }

    /// Before the use is queued.
    fn open(&mut self) -> Result<()> {
        let Self { home, stream, access, history, .. } = *self;
        if history.is_some_and(History::is_on_another_thread) {
            self.is_lent = !is_capturing(stream)?;
            return if self.is_lent { stream.context().synchronize() } else { Ok(()) };
        }
        if is_same(home, stream) {
            return history.map_or(Ok(()), |history| history.bring_home(home, access));
        }
        // Turning cudarc's events off is a promise to order its slices by hand.
        let is_ordered_by_hand = !home.context().is_event_tracking();
        // A capture can neither wait for work outside it nor be waited for.
        if is_ordered_by_hand && history.is_none() || is_capturing(stream)? {
            return Ok(());
        }
        if is_capturing(home)? {
            let isolated = DriverError(sys::CUresult::CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
            return if is_ordered_by_hand { Ok(()) } else { Err(isolated) };
        }
        // A home that cudarc created has kept the count above zero for all of the slice's life.
        let has_waited_for_writes = self.event.is_some() && home.cu_stream().addr() > PER_THREAD;
        match history {
            Some(history) => history.lend(home, stream, access)?,
            None if access == Access::Read && has_waited_for_writes => {}
            None => stream.join(home)?,
        }
        self.is_lent = true;
        Ok(())
    }

    /// After the use is queued, or has failed to be.
    fn close(&self) -> Result<()> {
        let Self { home, stream, access, history, event, is_lent } = *self;
        if is_lent && history.is_some_and(History::is_on_another_thread) {
            stream.synchronize()?;
        } else if is_lent {
            let noted = history.map_or_else(|| home.join(stream), |history| history.record(stream, access));
            // What is not on record must be over before the memory can go.
            noted.or_else(|_| stream.synchronize())?;
        }
        // A slice's home now comes after all its readers, and not only after this one.
        let last = if is_lent && history.is_none() { home } else { stream };
        event.map_or(Ok(()), |event| event.record(last))
    }
}

/// Runs `queue`, which queues work on the claims' stream, in its place among the other uses of their memory.
#[inline]
pub(crate) fn in_order(claims: &mut [Claim<'_>], queue: impl FnOnce() -> Result<()>) -> Result<()> {
    claims.iter_mut().try_for_each(Claim::open)?;
    let mut result = queue();
    for claim in claims {
        result = result.and(claim.close());
    }
    result
}
