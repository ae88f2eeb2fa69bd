//! Tessellates the bicubic NURBS faces of a CAD model into points and normals, a block to each face.

use std::array::from_fn;

use cuda_std::prelude::*;

const DEGREE: usize = 3;
const ORDER: usize = DEGREE + 1;
/// Vertices along each side of a face.
const SIDE: usize = 32;

#[repr(C)]
pub struct Face {
    /// Control points along u and v.
    counts: [u32; 2],
    first_knots: [u32; 2],
    first_point: u32,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
}

/// The B-splines that are not zero at one parameter.
struct Basis {
    first: usize,
    values: [f32; ORDER],
    slopes: [f32; ORDER],
}

impl Basis {
    /// By the recurrence of Cox and de Boor, on clamped knots.
    fn new(knots: &[f32], at: f32) -> Self {
        let first = knots[ORDER..knots.len() - ORDER].partition_point(|&knot| knot <= at);
        let near = &knots[first + 1..][..2 * DEGREE];
        let (mut values, mut slopes) = ([1.0, 0.0, 0.0, 0.0], [0.0; ORDER]);
        for degree in 1..=DEGREE {
            let (mut carried, mut previous) = (0.0, 0.0);
            for i in 0..degree {
                let (low, high) = (near[DEGREE + i - degree], near[DEGREE + i]);
                let share = values[i] / (high - low);
                values[i] = carried + (high - at) * share;
                slopes[i] = degree as f32 * (previous - share);
                (carried, previous) = ((at - low) * share, share);
            }
            values[degree] = carried;
            slopes[degree] = degree as f32 * previous;
        }
        Self { first, values, slopes }
    }
}

fn add_scaled(sum: &mut [f32; 4], scale: f32, point: &[f32; 4]) {
    for (sum, component) in sum.iter_mut().zip(point) {
        *sum += scale * component;
    }
}

/// Control points are homogeneous, with u running fastest.
#[kernel(block_dim(32, 8))]
pub fn nurbs_faces(faces: &[Face], knots: &[f32], points: &[[f32; 4]], vertices: &[DeviceCell<Vertex>]) {
    let (index, column) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let face = &faces[index];
    let basis = |axis: usize, step: usize| {
        let knots = &knots[face.first_knots[axis] as usize..][..face.counts[axis] as usize + ORDER];
        Basis::new(knots, step as f32 * (1.0 / (SIDE - 1) as f32))
    };
    let (net, width) = (&points[face.first_point as usize..], face.counts[0] as usize);

    let u = basis(0, column);
    for row in (thread::thread_idx_y() as usize..SIDE).step_by(8) {
        let v = basis(1, row);
        let [mut sum, mut along_u, mut along_v] = [[0.0; 4]; 3];
        for j in 0..ORDER {
            let [mut curve, mut tangent] = [[0.0; 4]; 2];
            for (i, point) in net[(v.first + j) * width + u.first..][..ORDER].iter().enumerate() {
                add_scaled(&mut curve, u.values[i], point);
                add_scaled(&mut tangent, u.slopes[i], point);
            }
            add_scaled(&mut sum, v.values[j], &curve);
            add_scaled(&mut along_u, v.values[j], &tangent);
            add_scaled(&mut along_v, v.slopes[j], &curve);
        }

        let inverse = sum[3].recip();
        let position: [f32; 3] = from_fn(|i| sum[i] * inverse);
        let [a, b]: [[f32; 3]; 2] = [along_u, along_v].map(|d| from_fn(|i| d[i] - d[3] * position[i]));
        let normal = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
        let scale = normal.iter().map(|x| x * x).sum::<f32>().sqrt().recip();
        vertices[(index * SIDE + row) * SIDE + column]
            .store(Vertex { position, normal: normal.map(|x| scale * x) });
    }
}
