//! A ship's displacement and centre of buoyancy, a block to each combination of heel, trim and draught.

use std::array;
use std::ops::{Add, Mul, Sub};

use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 128;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vector {
    x: f32,
    y: f32,
    z: f32,
}

impl Add for Vector {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vector {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<f32> for Vector {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

#[repr(C)]
pub struct Attitude {
    heel: f32,
    trim: f32,
    draught: f32,
}

/// Six times a volume, and 24 times its moments about the origin.
#[derive(Default)]
struct Moments([f32; 4]);

impl Moments {
    /// Adds the tetrahedron between a triangle and the origin.
    fn add_face(&mut self, a: Vector, b: Vector, c: Vector) {
        let volume =
            a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x);
        let corners = a + b + c;
        for (sum, arm) in self.0.iter_mut().zip([1.0, corners.x, corners.y, corners.z]) {
            *sum += volume * arm;
        }
    }
}

/// Where an edge from under the water meets the surface.
fn waterline(wet: Vector, dry: Vector) -> Vector {
    wet + (dry - wet) * (wet.z / (wet.z - dry.z))
}

/// Gives the volume in thousands of cubic metres, and its centre.
#[kernel(block_dim(128))]
pub fn hull_stability(
    vertices: &[Vector],
    faces: &[[u32; 3]],
    attitudes: &[Attitude],
    results: &[DeviceCell<[f32; 4]>],
) {
    let (index, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let attitude = &attitudes[index];
    let ((sin_heel, cos_heel), (sin_trim, cos_trim)) = (attitude.heel.sin_cos(), attitude.trim.sin_cos());
    // The origin lies in the surface, so the waterplane that closes the volume adds nothing.
    let place = |vertex: u32| {
        let Vector { x, y, z } = vertices[vertex as usize];
        let z = z - attitude.draught;
        let (y, z) = (cos_heel * y - sin_heel * z, sin_heel * y + cos_heel * z);
        Vector { x: cos_trim * x + sin_trim * z, y, z: cos_trim * z - sin_trim * x }
    };

    let mut moments = Moments::default();
    for face in faces.iter().skip(t).step_by(THREADS) {
        let [a, b, c] = face.map(place);
        // Turn the face so that its first corner is wet and its last is dry.
        let (a, b, c) = match [a, b, c].map(|corner| corner.z < 0.0) {
            [false, false, false] => continue,
            [true, true, true] => {
                moments.add_face(a, b, c);
                continue;
            }
            [true, _, false] => (a, b, c),
            [false, true, _] => (b, c, a),
            [_, false, true] => (c, a, b),
        };
        let closing = waterline(a, c);
        if b.z < 0.0 {
            moments.add_face(a, b, closing);
            moments.add_face(b, waterline(b, c), closing);
        } else {
            moments.add_face(a, waterline(a, b), closing);
        }
    }

    let [volume, x, y, z] = Block::reduce(moments.0, |a, b| array::from_fn(|k| a[k] + b[k]));
    if t == 0 {
        let scale = 0.25 / volume;
        results[index].store([volume / 6000.0, x * scale, y * scale, z * scale]);
    }
}
