//! Resamples a CT scan through a free-form deformation, as each step of a non-rigid registration does. A cubic B-spline
//! over a lattice of control points displaces each voxel.

use core::array;

use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

/// What lies outside the scan, in Hounsfield units.
const AIR: f32 = -1000.0;

struct Scan<'a> {
    voxels: &'a [i16],
    shape: [usize; 3],
}

fn lerp(a: f32, b: f32, t: f32) -> f32 {
    a + t * (b - a)
}

impl Scan<'_> {
    fn get(&self, x: i32, y: i32, z: i32) -> Option<i16> {
        let [width, height, depth] = self.shape;
        let inside = |at: i32, size: usize| usize::try_from(at).ok().filter(|&at| at < size);
        Some(self.voxels[(inside(z, depth)? * height + inside(y, height)?) * width + inside(x, width)?])
    }

    fn sample(&self, position: [f32; 3]) -> f32 {
        let [x, y, z] = position.map(|c| c.floor() as i32);
        let [u, v, w] = position.map(|c| c - c.floor());
        let voxel = |x, y, z| self.get(x, y, z).map_or(AIR, f32::from);
        let line = |y, z| lerp(voxel(x, y, z), voxel(x + 1, y, z), u);
        let plane = |z| lerp(line(y, z), line(y + 1, z), v);
        lerp(plane(z), plane(z + 1), w)
    }
}

fn basis(t: f32) -> [f32; 4] {
    let s = 1.0 - t;
    let outer = |t: f32| t * t * t * (1.0 / 6.0);
    let inner = |t: f32| 2.0 / 3.0 + t * t * (0.5 * t - 1.0);
    [outer(s), inner(t), inner(s), outer(t)]
}

/// Control points are `spacing` voxels apart, and the first lies one step before the scan.
#[kernel]
pub fn bspline_warp(
    voxels: &[i16],
    controls: &[F32x4],
    mut warped: OutSlice<f32>,
    width: usize,
    height: usize,
    depth: usize,
    spacing: usize,
) {
    let Some((i, warped)) = warped.get_mut() else { return };
    let voxel = [i % width, i / width % height, i / width / height];
    let [columns, rows] = [width, height].map(|size| size.div_ceil(spacing) + 3);
    let [x, y, z] = voxel.map(|c| c / spacing);
    let [along_x, along_y, along_z] = voxel.map(|c| basis((c % spacing) as f32 / spacing as f32));

    let mut shift = [0.0; 3];
    for (k, weight_z) in along_z.into_iter().enumerate() {
        for (j, weight_y) in along_y.into_iter().enumerate() {
            let row = &controls[((z + k) * rows + y + j) * columns + x..][..4];
            for (control, weight_x) in row.iter().zip(along_x) {
                let weight = weight_z * weight_y * weight_x;
                for (sum, component) in shift.iter_mut().zip(control.to_array()) {
                    *sum += weight * component;
                }
            }
        }
    }
    let scan = Scan { voxels, shape: [width, height, depth] };
    *warped = scan.sample(array::from_fn(|axis| voxel[axis] as f32 + shift[axis]));
}
