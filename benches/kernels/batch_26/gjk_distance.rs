//! Game physics: the gap between two convex bodies, by the GJK algorithm. A thread takes a pair from the broad phase.

#![forbid(unsafe_code)]

use cuda_std::glam::{Quat, Vec3};
use cuda_std::prelude::*;

const MAX_STEPS: usize = 24;
const TOLERANCE: f32 = 2e-6;

/// The core of a body, which its margin rounds off.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Shape {
    Sphere,
    Capsule { half_length: f32 },
    Cuboid { half_extents: Vec3 },
    Hull { first: u32, count: u32 },
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Body {
    rotation: Quat,
    position: Vec3,
    margin: f32,
    shape: Shape,
}

impl Body {
    /// The core's furthest point along `direction`, from the body's centre.
    fn support(&self, direction: Vec3, vertices: &[Vec3]) -> Vec3 {
        let local = self.rotation.conjugate() * direction;
        let point = match self.shape {
            Shape::Sphere => Vec3::ZERO,
            Shape::Capsule { half_length } => Vec3::new(0.0, half_length.copysign(local.y), 0.0),
            Shape::Cuboid { half_extents } => half_extents.copysign(local),
            Shape::Hull { first, count } => {
                let (mut best, mut furthest) = (Vec3::ZERO, f32::MIN);
                for &vertex in &vertices[first as usize..][..count as usize] {
                    let reach = vertex.dot(local);
                    if reach > furthest {
                        (best, furthest) = (vertex, reach);
                    }
                }
                best
            }
        };
        self.rotation * point
    }
}

#[derive(Clone, Copy)]
enum Simplex {
    Point(Vec3),
    Edge(Vec3, Vec3),
    Face(Vec3, Vec3, Vec3),
}

/// The nearest point to the origin, and the least simplex that holds it.
#[derive(Clone, Copy)]
struct Nearest {
    point: Vec3,
    simplex: Simplex,
}

impl Nearest {
    fn at(a: Vec3) -> Self {
        Self { point: a, simplex: Simplex::Point(a) }
    }

    fn on_edge(a: Vec3, b: Vec3) -> Self {
        let ab = b - a;
        let (along, length) = (-a.dot(ab), ab.length_squared());
        if along <= 0.0 {
            Self::at(a)
        } else if along >= length {
            Self::at(b)
        } else {
            Self { point: a + ab * (along / length), simplex: Simplex::Edge(a, b) }
        }
    }

    /// `a` is the newest point, so the edge that lacks it cannot be the nearest.
    fn on_face(a: Vec3, b: Vec3, c: Vec3) -> Self {
        let normal = (b - a).cross(c - a);
        if [(a, b), (b, c), (c, a)].iter().all(|&(p, q)| p.cross(q - p).dot(normal) > 0.0) {
            Self {
                point: normal * (a.dot(normal) / normal.length_squared()),
                simplex: Simplex::Face(a, b, c),
            }
        } else {
            Self::on_edge(a, b).or_nearer(Self::on_edge(a, c))
        }
    }

    fn or_nearer(self, other: Self) -> Self {
        if other.point.length_squared() < self.point.length_squared() { other } else { self }
    }

    /// Adds a point. `None` means that the origin is enclosed.
    fn with(self, a: Vec3) -> Option<Self> {
        match self.simplex {
            Simplex::Point(b) => Some(Self::on_edge(a, b)),
            Simplex::Edge(b, c) => Some(Self::on_face(a, b, c)),
            Simplex::Face(b, c, d) => {
                let edges = [(b, c), (c, d), (d, b)];
                let [x, y, z] = edges.map(|(p, q)| a.dot(p.cross(q)) > 0.0);
                if x == y && y == z && a.dot(self.point) < 0.0 {
                    return None;
                }
                edges.into_iter().map(|(p, q)| Self::on_face(a, p, q)).reduce(Self::or_nearer)
            }
        }
    }
}

/// `None` is for bodies that touch.
fn gap(first: &Body, second: &Body, vertices: &[Vec3]) -> Option<f32> {
    let (apart, margin) = (first.position - second.position, first.margin + second.margin);
    let support = |v: Vec3| apart + first.support(-v, vertices) - second.support(v, vertices);
    let mut nearest = Nearest::at(support(apart));
    for _ in 0..MAX_STEPS {
        let (v, distance) = (nearest.point, nearest.point.length());
        if distance <= margin {
            return None;
        }
        let w = support(v);
        if v.dot(v - w) <= TOLERANCE * distance {
            break;
        }
        nearest = nearest.with(w)?;
    }
    Some((nearest.point.length() - margin).max(0.0))
}

#[kernel(block_dim(128))]
pub fn gjk_distance(bodies: &[Body], vertices: &[Vec3], pairs: &[[u32; 2]], mut gaps: OutSlice<f32>) {
    let Some((i, slot)) = gaps.get_mut() else { return };
    let [first, second] = pairs[i].map(|body| bodies[body as usize]);
    *slot = gap(&first, &second, vertices).unwrap_or(0.0);
}
