//! Gaussian soft non-maximum suppression of an object detector's boxes. A block takes the boxes of one image and class.
//! It keeps the best again and again, and lowers the scores of those that overlap it.

use core::array;

use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 128;
const PER_THREAD: usize = 4;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Rectangle {
    left: f32,
    top: f32,
    right: f32,
    bottom: f32,
}

impl Rectangle {
    fn area(self) -> f32 {
        (self.right - self.left) * (self.bottom - self.top)
    }

    /// The intersection over the union, if they meet.
    fn overlap(self, other: Self) -> Option<f32> {
        let width = self.right.min(other.right) - self.left.max(other.left);
        let height = self.bottom.min(other.bottom) - self.top.max(other.top);
        (width > 0.0 && height > 0.0).then(|| width * height / (self.area() + other.area() - width * height))
    }
}

struct Candidate {
    index: usize,
    bounds: Rectangle,
    score: f32,
}

impl Candidate {
    /// Orders by score, and then puts the earlier box higher.
    fn key(&self) -> u64 {
        u64::from(self.score.to_bits()) << 32 | u64::from(!(self.index as u32))
    }
}

/// A box that is not kept gets a score of zero. A list has at most 512 boxes.
#[kernel(block_dim(128))]
pub fn soft_nms(
    boxes: &[Rectangle],
    scores: &[f32],
    starts: &[u32],
    kept: &[DeviceCell<f32>],
    sigma: f32,
    threshold: f32,
    limit: usize,
) {
    let (list, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let range = starts[list] as usize..starts[list + 1] as usize;
    let (boxes, scores, kept) = (&boxes[range.clone()], &scores[range.clone()], &kept[range]);
    let mut candidates: [Option<Candidate>; PER_THREAD] = array::from_fn(|k| {
        let index = t + k * THREADS;
        kept.get(index)?.store(0.0);
        Some(Candidate { index, bounds: boxes[index], score: scores[index] })
            .filter(|it| it.score >= threshold)
    });

    let decay = -sigma.recip();
    for _ in 0..limit {
        let best = Block::max(candidates.iter().flatten().map(Candidate::key).max().unwrap_or(0));
        if best == 0 {
            break;
        }
        let winner = !(best as u32) as usize;
        let bounds = boxes[winner];
        for slot in &mut candidates {
            let Some(candidate) = slot else { continue };
            if candidate.index == winner {
                kept[winner].store(candidate.score);
                *slot = None;
            } else if let Some(overlap) = candidate.bounds.overlap(bounds) {
                candidate.score *= (decay * overlap * overlap).exp();
                if candidate.score < threshold {
                    *slot = None;
                }
            }
        }
    }
}
