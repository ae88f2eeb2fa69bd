//! How low a ball-nosed milling cutter can go at each point of a raster without gouging a triangle mesh.

use cuda_std::prelude::*;

/// A bin lists the triangles that the cutter can touch from a square of this many points a side.
const BIN: usize = 16;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Point {
    x: f32,
    y: f32,
    z: f32,
}

/// Each test takes points relative to the cutter's axis, and gives the height of the ball's centre on contact.
struct Ball {
    radius: f32,
}

impl Ball {
    fn misses(&self, [a, b, c]: [Point; 3]) -> bool {
        let beyond = |p: f32, q: f32, r: f32| p.min(q).min(r) > self.radius || p.max(q).max(r) < -self.radius;
        beyond(a.x, b.x, c.x) || beyond(a.y, b.y, c.y)
    }

    fn on_vertex(&self, p: Point) -> Option<f32> {
        let square = self.radius * self.radius - p.x * p.x - p.y * p.y;
        (square > 0.0).then(|| p.z + square.sqrt())
    }

    fn on_edge(&self, p: Point, q: Point) -> Option<f32> {
        let (dx, dy) = (q.x - p.x, q.y - p.y);
        let length = (dx * dx + dy * dy).sqrt();
        let scale = length.recip();
        let (along, aside) = (-(p.x * dx + p.y * dy) * scale, (p.x * dy - p.y * dx) * scale);
        // The upright plane through the edge cuts the ball in a circle.
        let square = self.radius * self.radius - aside * aside;
        if square <= 0.0 {
            return None;
        }
        let slope = (q.z - p.z) * scale;
        let (circle, secant) = (square.sqrt(), (1.0 + slope * slope).sqrt());
        let contact = along + circle * slope / secant;
        (0.0..=length).contains(&contact).then_some(p.z + slope * along + circle * secant)
    }

    /// Seen from above, the corners run anticlockwise.
    fn on_facet(&self, [a, b, c]: [Point; 3]) -> Option<f32> {
        let [u, v] = [b, c].map(|p| Point { x: p.x - a.x, y: p.y - a.y, z: p.z - a.z });
        let (nx, ny, nz) = (u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x);
        let norm = (nx * nx + ny * ny + nz * nz).sqrt();
        let reach = self.radius / norm;
        let (x, y) = (-reach * nx - a.x, -reach * ny - a.y);
        let (s, t) = (x * v.y - y * v.x, u.x * y - u.y * x);
        (s >= 0.0 && t >= 0.0 && s + t <= nz).then(|| a.z + (nx * a.x + ny * a.y + self.radius * norm) / nz)
    }

    fn on_triangle(&self, corners: [Point; 3]) -> Option<f32> {
        self.on_facet(corners).or_else(|| {
            let [a, b, c] = corners;
            let edges = [(a, b), (b, c), (c, a)].into_iter().filter_map(|(p, q)| self.on_edge(p, q));
            edges.chain(corners.into_iter().filter_map(|p| self.on_vertex(p))).reduce(f32::max)
        })
    }
}

/// The raster is square, and a whole number of bins. The cutter's tip stops at the table, at height 0.
#[allow(clippy::too_many_arguments, reason = "they are those of the C++ kernel")]
#[kernel]
pub fn drop_cutter(
    vertices: &[Point],
    triangles: &[[u32; 3]],
    bin_starts: &[u32],
    binned: &[u32],
    heights: &[DeviceCell<f32>],
    side: usize,
    spacing: f32,
    radius: f32,
) {
    let at = thread::index_2d();
    let (column, row) = (at.x as usize, at.y as usize);
    if column >= side || row >= side {
        return;
    }
    let (x, y, ball) = (column as f32 * spacing, row as f32 * spacing, Ball { radius });
    let bin = row / BIN * (side / BIN) + column / BIN;
    let relative = |vertex: u32| {
        let p = vertices[vertex as usize];
        Point { x: p.x - x, y: p.y - y, z: p.z }
    };
    let centre = binned[bin_starts[bin] as usize..bin_starts[bin + 1] as usize]
        .iter()
        .map(|&triangle| triangles[triangle as usize].map(relative))
        .filter(|&corners| !ball.misses(corners))
        .filter_map(|corners| ball.on_triangle(corners))
        .fold(radius, f32::max);
    heights[row * side + column].store(centre - radius);
}
