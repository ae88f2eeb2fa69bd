//! Font rasterisation. A block flattens one glyph's curves, then finds the exact area that each pixel has inside.

use bytemuck::{Pod, Zeroable};
use cuda_std::group::Block;
use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

const SIDE: usize = 32;
const MAX_SEGMENTS: usize = 64;
const MAX_PIECES: usize = 8;

/// A point in font units.
type Point = [i16; 2];

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Segment {
    Line([Point; 2]),
    Quadratic([Point; 3]),
    Cubic([Point; 4]),
}

fn blend<const N: usize>(points: [Point; N], weights: [f32; N]) -> [f32; 2] {
    [0, 1].map(|axis| points.iter().zip(weights).map(|(point, weight)| f32::from(point[axis]) * weight).sum())
}

fn bend(a: Point, b: Point, c: Point) -> i32 {
    let along = |axis: usize| (i32::from(a[axis]) - 2 * i32::from(b[axis]) + i32::from(c[axis])).abs();
    along(0).max(along(1))
}

impl Segment {
    /// How many straight pieces stay within a tenth of a pixel.
    fn pieces(self, scale: f32) -> usize {
        let bend = match self {
            Self::Line(_) => 0,
            Self::Quadratic([a, b, c]) => bend(a, b, c),
            Self::Cubic([a, b, c, d]) => 3 * bend(a, b, c).max(bend(b, c, d)),
        };
        ((2.5 * scale * bend as f32).sqrt().ceil() as usize).clamp(1, MAX_PIECES)
    }

    fn at(self, t: f32) -> [f32; 2] {
        let s = 1.0 - t;
        match self {
            Self::Line(points) => blend(points, [s, t]),
            Self::Quadratic(points) => blend(points, [s * s, 2.0 * s * t, t * t]),
            Self::Cubic(points) => blend(points, [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t]),
        }
    }
}

/// An outline, at a size and a fractional offset from the middle of its cell.
#[repr(C)]
pub struct Glyph {
    start: u32,
    end: u32,
    scale: f32,
    offset: [f32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
struct Edge {
    from: [f32; 2],
    to: [f32; 2],
}

/// The mean of x, clamped to a pixel, as it runs from `low` to `high`.
fn mean_inside(low: f32, high: f32) -> f32 {
    let (a, b) = (low.clamp(0.0, 1.0), high.clamp(0.0, 1.0));
    if high - low < 1e-5 {
        return a;
    }
    (0.5 * (b - a) * (a + b) + (high.max(1.0) - low.max(1.0))) / (high - low)
}

shared!(static EDGES: [Edge; MAX_SEGMENTS * MAX_PIECES]);
shared!(static EDGE_COUNT: u32);

#[kernel(block_dim(256))]
pub fn glyph_raster(glyphs: &[Glyph], segments: &[Segment], mut atlas: OutSlice<F32x4>) {
    let t = thread::thread_idx_x() as usize;
    let glyph = &glyphs[thread::block_idx_x() as usize];
    let segment = segments[glyph.start as usize..glyph.end as usize].get(t).copied();
    let pieces = segment.map_or(0, |segment| segment.pieces(glyph.scale));
    let first = Block::exclusive_sum(pieces as u32) as usize;
    if let Some(segment) = segment {
        let place = |[x, y]: [f32; 2]| [x * glyph.scale + glyph.offset[0], y * glyph.scale + glyph.offset[1]];
        let mut from = place(segment.at(0.0));
        for piece in 0..pieces {
            let to = place(segment.at((piece + 1) as f32 / pieces as f32));
            EDGES[first + piece].store(Edge { from, to });
            from = to;
        }
    }
    if t == 255 {
        EDGE_COUNT.store((first + pieces) as u32);
    }
    thread::sync_threads();

    let middle = (SIDE / 2) as f32;
    let (left, top) = ((4 * t % SIDE) as f32 - middle, (4 * t / SIDE) as f32 - middle);
    let mut areas = [0.0f32; 4];
    for edge in &EDGES[..EDGE_COUNT.load() as usize] {
        let Edge { from, to } = edge.load();
        let (start, end) = (from[1] - top, to[1] - top);
        let (entry, exit) = (start.clamp(0.0, 1.0), end.clamp(0.0, 1.0));
        if entry == exit {
            continue;
        }
        let slope = (to[0] - from[0]) / (end - start);
        let [a, b] = [entry, exit].map(|y| from[0] - left + (y - start) * slope);
        for (i, area) in areas.iter_mut().enumerate() {
            *area += (exit - entry) * (1.0 - mean_inside(a.min(b) - i as f32, a.max(b) - i as f32));
        }
    }
    if let Some((_, pixels)) = atlas.get_mut() {
        *pixels = areas.map(|area| area.abs().min(1.0)).into();
    }
}
