//! The area and perimeter of each layer of the parts on a 3-D printer's bed, a thread to each triangle.

use std::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

/// In micrometres, above the bed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vertex {
    x: i32,
    y: i32,
    z: i32,
}

/// Its corners go anticlockwise, seen from outside.
#[repr(C, align(16))]
pub struct Triangle {
    corners: [u32; 3],
    part: u32,
}

/// Where an edge meets a plane. Both triangles that share the edge get the same point.
fn crossing(below: Vertex, above: Vertex, z: i32) -> [i64; 2] {
    let (rise, height) = (i64::from(z - below.z), i64::from(above.z - below.z));
    [(below.x, above.x), (below.y, above.y)]
        .map(|(from, to)| i64::from(from) + i64::from(to - from) * rise / height)
}

/// Each total is twice a layer's area, and its perimeter.
#[allow(clippy::needless_range_loop, reason = "the layer is a height too")]
#[kernel]
pub fn print_layers(
    vertices: &[Vertex],
    triangles: &[Triangle],
    totals: &[DeviceCell<[i64; 2]>],
    layers: usize,
    thickness: i32,
) {
    let Some(triangle) = triangles.get(thread::rank_in_grid()) else { return };
    let [a, b, c] = triangle.corners.map(|corner| vertices[corner as usize]);
    let part = &totals[triangle.part as usize * layers..][..layers];

    // A layer is cut through its middle, and a corner in that plane counts as below it.
    let first_from = |z: i32| ((z + thickness / 2 - 1) / thickness) as usize;
    let (lowest, highest) = (a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z));
    for layer in first_from(lowest)..first_from(highest).min(layers) {
        let z = layer as i32 * thickness + thickness / 2;
        let (mut start, mut end) = ([0; 2], [0; 2]);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            match (from.z > z, to.z > z) {
                (true, false) => start = crossing(to, from, z),
                (false, true) => end = crossing(from, to, z),
                _ => {}
            }
        }
        let (dx, dy) = (end[0] - start[0], end[1] - start[1]);
        let length = ((dx * dx + dy * dy) as f64).sqrt();
        let [area, perimeter] = &*part[layer];
        area.as_atomic().fetch_add(start[0] * end[1] - end[0] * start[1], Relaxed);
        perimeter.as_atomic().fetch_add((length + 0.5) as i64, Relaxed);
    }
}
