//! Makes a failing kernel as short as it can be, by editing its tape.

use std::collections::HashSet;

use super::BATCH;
use super::batch::Rig;
use super::generator::Kernel;
use super::profile::Profile;
use super::tape::Tape;
use crate::support::Result;

/// The shortest kernel found that fails too, and how it does.
pub(super) fn shrink(
    rig: &Rig,
    profile: &Profile,
    mut failure: (Kernel, String),
) -> Result<(Kernel, String)> {
    let mut tried = HashSet::new();
    'shorter: loop {
        let mut candidates = simpler(&failure.0);
        while !candidates.is_empty() {
            let fresh = std::iter::from_fn(|| candidates.pop()).filter(|it| tried.insert(it.body.clone()));
            let batch: Vec<_> = fresh.take(BATCH as usize).collect();
            let verdicts = if batch.is_empty() { Vec::new() } else { rig.check(profile, &batch)? };
            if let Some(shorter) =
                batch.into_iter().zip(verdicts).find_map(|(it, verdict)| Some((it, verdict.err()?)))
            {
                failure = shorter;
                continue 'shorter;
            }
        }
        return Ok(failure);
    }
}

/// The kernels that one edit of the tape gives and that are shorter, the shortest last.
fn simpler(kernel: &Kernel) -> Vec<Kernel> {
    let Tape { choices, spans, .. } = &kernel.tape;
    let spliced = |span: &std::ops::Range<usize>, with: &[u32]| {
        [&choices[..span.start], with, &choices[span.end..]].concat()
    };
    let mut tapes = Vec::new();
    for (kind, span) in spans {
        tapes.extend((0..6).map(|zeros| spliced(span, &vec![0; zeros])));
        let is_inside = |inner: &std::ops::Range<usize>| span.start < inner.start && inner.end <= span.end;
        let parts = spans.iter().filter(|(other, inner)| other == kind && is_inside(inner));
        tapes.extend(parts.map(|(_, inner)| spliced(span, &choices[inner.clone()])));
    }
    for at in (0..choices.len()).filter(|&at| choices[at] != 0) {
        tapes.extend(
            (1..5).filter(|count| at + count <= choices.len()).map(|count| spliced(&(at..at + count), &[0])),
        );
    }
    let kernels = tapes.into_iter().map(|tape| Kernel::new(kernel.seed, Tape::replaying(tape)));
    let mut kernels: Vec<_> = kernels.filter(|it| it.body.len() < kernel.body.len()).collect();
    kernels.sort_by_key(|it| std::cmp::Reverse(it.body.len()));
    kernels
}
