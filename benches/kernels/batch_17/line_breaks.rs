//! The breaks that set paragraphs most evenly, after Knuth and Plass, a thread to each paragraph.

use cuda_std::prelude::*;

const MAX_FRAGMENTS: usize = 128;
/// Widths are in hundredths of an em.
const SPACE: i32 = 33;
const STRETCH: i32 = 17;
const SHRINK: i32 = 11;
const HYPHEN: i32 = 33;
const WORST: u32 = 1000;

/// What follows a fragment of text.
#[derive(Clone, Copy, PartialEq)]
#[repr(u16)]
pub enum Joint {
    Space,
    SoftHyphen,
    Dash,
    End,
}

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Fragment {
    width: u16,
    joint: Joint,
}

/// How bad a line looks, or `None` if its spaces cannot shrink enough.
fn badness(slack: i32, spaces: i32, is_last: bool) -> Option<u32> {
    let give = match slack {
        0.. if is_last => return Some(0),
        0.. => spaces * STRETCH,
        _ if -slack > spaces * SHRINK => return None,
        _ => spaces * SHRINK,
    };
    let ratio = (slack.unsigned_abs() * 64 / give.max(1) as u32).min(256);
    Some(((100 * ratio.pow(3)) >> 18).min(WORST))
}

/// Gives each fragment the number of its line. No fragment is wider than the measure.
#[kernel]
pub fn line_breaks(fragments: &[Fragment], starts: &[u32], measures: &[i32], lines: &[DeviceCell<u32>]) {
    let paragraph = thread::rank_in_grid();
    let Some(&measure) = measures.get(paragraph) else { return };
    let span = starts[paragraph] as usize..starts[paragraph + 1] as usize;
    let (text, lines) = (&fragments[span.clone()], &lines[span]);

    // For the best setting of the first so many fragments: its demerits, its last line's start, and its lines.
    let mut demerits = [0u32; MAX_FRAGMENTS + 1];
    let mut previous = [0u8; MAX_FRAGMENTS + 1];
    let mut counts = [0u8; MAX_FRAGMENTS + 1];
    for (last, ending) in text.iter().enumerate() {
        let (mut width, penalty) = match ending.joint {
            Joint::SoftHyphen => (HYPHEN, 2500),
            Joint::Dash => (0, 900),
            Joint::Space | Joint::End => (0, 0),
        };
        let (mut spaces, mut best, mut best_first) = (0, u32::MAX, last);
        for (first, fragment) in text[..=last].iter().enumerate().rev() {
            width += i32::from(fragment.width);
            if first != last && fragment.joint == Joint::Space {
                width += SPACE;
                spaces += 1;
            }
            let Some(badness) = badness(measure - width, spaces, ending.joint == Joint::End) else { break };
            let total = demerits[first] + (10 + badness).pow(2) + penalty;
            if total < best {
                (best, best_first) = (total, first);
            }
        }
        demerits[last + 1] = best;
        previous[last + 1] = best_first as u8;
        counts[last + 1] = counts[best_first] + 1;
    }

    let mut end = text.len();
    while end > 0 {
        let first = usize::from(previous[end]);
        for line in &lines[first..end] {
            line.store(counts[first].into());
        }
        end = first;
    }
}
