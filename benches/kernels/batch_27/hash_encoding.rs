//! The multiresolution hash encoding of a neural distance field, with its gradient by position. A thread
//! interpolates two features of one point on one level.

use std::array;

use cuda_std::lowp::F16x2;
use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

const PRIMES: [u32; 3] = [1, 2_654_435_761, 805_459_861];

#[repr(C)]
pub struct Level {
    scale: f32,
    resolution: u32,
    first: u32,
    entries: u32,
}

impl Level {
    /// Coarse levels have an entry for every vertex, and fine ones share entries.
    fn entry(&self, vertex: [u32; 3]) -> usize {
        let index = if u64::from(self.resolution).pow(3) <= u64::from(self.entries) {
            vertex.iter().rev().fold(0, |index, at| index * self.resolution + at)
        } else {
            vertex.iter().zip(PRIMES).fold(0, |hash, (at, prime)| hash ^ at.wrapping_mul(prime))
        };
        (self.first + index % self.entries) as usize
    }
}

/// A point's place along one axis of a level.
struct Span {
    cell: u32,
    weights: [f32; 2],
    slopes: [f32; 2],
}

impl Span {
    fn new(x: f32, scale: f32) -> Self {
        let position = x.mul_add(scale, 0.5);
        let cell = position.floor();
        let t = position - cell;
        let (weight, slope) = (t * t * (3.0 - 2.0 * t), 6.0 * t * (1.0 - t));
        Self { cell: cell as u32, weights: [1.0 - weight, weight], slopes: [-slope, slope] }
    }
}

/// Each level fills four planes of `encoded`: the features, and their slopes per cell along x, y and z.
#[kernel]
pub fn hash_encoding(points: &[[f32; 3]], levels: &[Level], table: &[F16x2], encoded: &[DeviceCell<F32x2>]) {
    let i = thread::index_2d().x as usize;
    let Some(point) = points.get(i) else { return };
    let number = thread::block_idx_y() as usize;
    let level = &levels[number];
    let spans = point.map(|x| Span::new(x, level.scale));

    let mut sums = [F32x2::default(); 4];
    for corner in 0..8 {
        let sides: [usize; 3] = array::from_fn(|axis| (corner >> axis) & 1);
        let vertex = array::from_fn(|axis| spans[axis].cell + sides[axis] as u32);
        let (first, second) = table[level.entry(vertex)].to_f32();
        let [x, y, z] = array::from_fn(|axis| spans[axis].weights[sides[axis]]);
        let [dx, dy, dz] = array::from_fn(|axis| spans[axis].slopes[sides[axis]]);
        for (sum, weight) in sums.iter_mut().zip([x * y * z, dx * y * z, x * dy * z, x * y * dz]) {
            sum.x += weight * first;
            sum.y += weight * second;
        }
    }
    for (plane, sum) in sums.into_iter().enumerate() {
        encoded[(4 * number + plane) * points.len() + i].store(sum);
    }
}
