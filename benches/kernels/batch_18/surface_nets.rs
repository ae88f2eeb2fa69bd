//! Places a vertex of an isosurface in each cell of a volume that it crosses, by naive surface nets.

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

/// The corners that each edge joins. A corner's bits are its x, y and z.
const EDGES: [(usize, usize); 12] =
    [(0, 1), (2, 3), (4, 5), (6, 7), (0, 2), (1, 3), (4, 6), (5, 7), (0, 4), (1, 5), (2, 6), (3, 7)];

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Vertex {
    /// Within the cell.
    offset: [f32; 3],
    /// How brightly a light from above shows it, or 0 in a cell without a vertex.
    shade: f32,
}

fn coordinates(corner: usize) -> [usize; 3] {
    [corner & 1, corner >> 1 & 1, corner >> 2]
}

fn place(values: [f32; 8]) -> Option<Vertex> {
    let inside = values.map(|value| value < 0.0);
    if inside.iter().all(|&it| it == inside[0]) {
        return None;
    }
    let (mut sum, mut gradient, mut crossings) = ([0.0; 3], [0.0f32; 3], 0);
    for (edge, &(from, to)) in EDGES.iter().enumerate() {
        let (axis, rise) = (edge / 4, values[to] - values[from]);
        gradient[axis] += rise;
        if inside[from] != inside[to] {
            let mut point = coordinates(from).map(|k| k as f32);
            point[axis] = -values[from] / rise;
            for (sum, part) in sum.iter_mut().zip(point) {
                *sum += part;
            }
            crossings += 1;
        }
    }
    let steepness = gradient.iter().map(|g| g * g).sum::<f32>().sqrt().max(1e-6);
    let share = (crossings as f32).recip();
    Some(Vertex { offset: sum.map(|sum| sum * share), shade: 0.6 + 0.4 * gradient[2] / steepness })
}

/// The volume has `side + 1` samples along x and y. Each row of blocks takes one layer of cells.
#[kernel]
pub fn surface_nets(volume: &[f32], vertices: &[DeviceCell<Vertex>], side: usize, level: f32) {
    let (cell, z) = (thread::index_1d() as usize, thread::block_idx_y() as usize);
    if cell >= side * side {
        return;
    }
    let (x, y, pitch) = (cell % side, cell / side, side + 1);
    let values = std::array::from_fn(|corner| {
        let [dx, dy, dz] = coordinates(corner);
        volume[((z + dz) * pitch + y + dy) * pitch + x + dx] - level
    });
    vertices[z * side * side + cell].store(place(values).unwrap_or_default());
}
