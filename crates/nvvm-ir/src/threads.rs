//! Work on all cores.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// `work` of each item, on all cores, which take the items in order.
pub(crate) fn on_threads<T: Sync, R: Send + Sync>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (results, next): (Vec<_>, _) = (items.iter().map(|_| OnceLock::new()).collect(), AtomicUsize::new(0));
    let take_turns = || {
        while let Some((item, result)) = items.iter().zip(&results).nth(next.fetch_add(1, Ordering::Relaxed))
        {
            result.get_or_init(|| work(item));
        }
    };
    std::thread::scope(|scope| (0..cores().min(items.len())).for_each(|_| _ = scope.spawn(take_turns)));
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
