//! The Voronoi cell of each site of a mesh generator, for a step of Lloyd's relaxation. A thread cuts a box down by the
//! bisectors with its site's neighbours, nearest first, until none can reach the cell.

use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

const NEIGHBOURS: usize = 20;
/// Each cut adds at most one corner.
const MAX_CORNERS: usize = 4 + NEIGHBOURS;

#[derive(Clone, Copy, Default)]
struct Point {
    x: f32,
    y: f32,
}

impl Point {
    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    fn towards(self, other: Self, part: f32) -> Self {
        Self { x: self.x + part * (other.x - self.x), y: self.y + part * (other.y - self.y) }
    }
}

/// Convex and anticlockwise, around a site at the origin.
#[derive(Default)]
struct Polygon {
    corners: [Point; MAX_CORNERS],
    len: usize,
}

impl Polygon {
    fn push(&mut self, corner: Point) {
        self.corners[self.len] = corner;
        self.len += 1;
    }

    fn corners(&self) -> &[Point] {
        &self.corners[..self.len]
    }

    fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        let last = self.corners[self.len - 1];
        self.corners().iter().scan(last, |from, &to| Some((core::mem::replace(from, to), to)))
    }

    /// The part that is nearer to the origin than to `other`.
    fn cut(&self, other: Point) -> Self {
        let limit = 0.5 * other.dot(other);
        let mut kept = Self::default();
        for (from, to) in self.edges() {
            let (before, after) = (from.dot(other) - limit, to.dot(other) - limit);
            if (before > 0.0) != (after > 0.0) {
                kept.push(from.towards(to, before / (before - after)));
            }
            if after <= 0.0 {
                kept.push(to);
            }
        }
        kept
    }
}

#[repr(C, align(16))]
pub struct Cell {
    /// From the site.
    centroid: [f32; 2],
    area: f32,
    perimeter: f32,
}

/// The domain is a square from the origin to `side`, and no cell extends more than `reach` along an axis.
#[kernel]
pub fn voronoi_cells(
    sites: &[F32x2],
    neighbours: &[[u32; NEIGHBOURS]],
    mut cells: OutSlice<Cell>,
    side: f32,
    reach: f32,
) {
    let Some((i, cell)) = cells.get_mut() else { return };
    let site = sites[i];
    let (left, right) = (-site.x.min(reach), (side - site.x).min(reach));
    let (bottom, top) = (-site.y.min(reach), (side - site.y).min(reach));
    let mut polygon = Polygon::default();
    for (x, y) in [(left, bottom), (right, bottom), (right, top), (left, top)] {
        polygon.push(Point { x, y });
    }

    for &neighbour in &neighbours[i] {
        let other = sites[neighbour as usize];
        let other = Point { x: other.x - site.x, y: other.y - site.y };
        let farthest = polygon.corners().iter().map(|&corner| corner.dot(corner)).fold(0.0, f32::max);
        if other.dot(other) > 4.0 * farthest {
            break;
        }
        polygon = polygon.cut(other);
    }

    let (mut moment, mut twice_area, mut perimeter) = ([0.0; 2], 0.0, 0.0);
    for (from, to) in polygon.edges() {
        let cross = from.x * to.y - from.y * to.x;
        twice_area += cross;
        moment[0] += cross * (from.x + to.x);
        moment[1] += cross * (from.y + to.y);
        perimeter += (to.x - from.x).hypot(to.y - from.y);
    }
    *cell = Cell { centroid: moment.map(|it| it / (3.0 * twice_area)), area: 0.5 * twice_area, perimeter };
}
