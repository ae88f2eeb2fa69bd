//! Applies the Helmholtz operator to hexahedral spectral elements of order 7, working out their geometry on the fly.

use core::array;

use cuda_std::prelude::*;

const N: usize = 8;

type Vector = [f32; 3];

/// The Gauss-Lobatto rule, and the matrix that differentiates at its nodes.
#[repr(C)]
pub struct Basis {
    nodes: [f32; N],
    weights: [f32; N],
    derivative: [[f32; N]; N],
}

shared! {
    static DERIVATIVE: [[f32; N]; N];
    static LAYER: [[f32; N]; N];
    static FLUX_R: [[f32; N]; N];
    static FLUX_S: [[f32; N]; N];
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The derivatives along r, s and t of the trilinear map whose coefficients are those of 1, r, s, rs, t, rt, st and rst.
fn tangents(map: &[Vector; 8], [r, s, t]: Vector) -> [Vector; 3] {
    [
        array::from_fn(|c| map[1][c] + s * map[3][c] + t * (map[5][c] + s * map[7][c])),
        array::from_fn(|c| map[2][c] + r * map[3][c] + t * (map[6][c] + r * map[7][c])),
        array::from_fn(|c| map[4][c] + r * map[5][c] + s * (map[6][c] + r * map[7][c])),
    ]
}

/// A block takes an element, and each thread a column of its nodes.
#[kernel(block_dim(8, 8))]
pub fn spectral_elements(
    basis: &[Basis],
    maps: &[[Vector; 8]],
    numbering: &[[[[u32; N]; N]; N]],
    field: &[f32],
    output: &[DeviceCell<[[[f32; N]; N]; N]>],
    lambda: f32,
) {
    let (i, j) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let element = thread::block_idx_x() as usize;
    let Basis { nodes, weights, derivative } = &basis[0];
    let map = &maps[element];
    DERIVATIVE[j][i].store(derivative[j][i]);
    let column: [f32; N] = array::from_fn(|k| field[numbering[element][k][j][i] as usize]);

    let mut result = [0.0; N];
    for (k, &value) in column.iter().enumerate() {
        LAYER[j][i].store(value);
        thread::sync_threads();
        let gradient: Vector = [
            (0..N).map(|m| DERIVATIVE[i][m].load() * LAYER[j][m].load()).sum(),
            (0..N).map(|m| DERIVATIVE[j][m].load() * LAYER[m][i].load()).sum(),
            (0..N).map(|m| DERIVATIVE[k][m].load() * column[m]).sum(),
        ];

        let [a, b, c] = tangents(map, [nodes[i], nodes[j], nodes[k]]);
        let normals = [cross(b, c), cross(c, a), cross(a, b)];
        let (volume, weight) = (dot(a, normals[0]), weights[i] * weights[j] * weights[k]);
        let physical = array::from_fn(|axis| dot(gradient, normals.map(|normal| normal[axis])));
        let scale = weight / volume;
        let [flux_r, flux_s, flux_t] = normals.map(|normal| scale * dot(normal, physical));
        FLUX_R[j][i].store(flux_r);
        FLUX_S[j][i].store(flux_s);
        thread::sync_threads();

        for (sum, entry) in result.iter_mut().zip(DERIVATIVE[k].iter()) {
            *sum += entry.load() * flux_t;
        }
        let in_layer = (0..N).map(|m| {
            DERIVATIVE[m][i].load() * FLUX_R[j][m].load() + DERIVATIVE[m][j].load() * FLUX_S[m][i].load()
        });
        result[k] += in_layer.sum::<f32>() + lambda * weight * volume * value;
    }
    for (layer, value) in output[element].iter().zip(result) {
        layer[j][i].store(value);
    }
}
