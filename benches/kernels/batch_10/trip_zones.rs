//! Taxi trips and fares between each two zones of a city, by point-in-polygon tests through a grid index.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

/// The index has `SIDE` by `SIDE` cells, each `1 << CELL_BITS` wide.
const SIDE: usize = 64;
const CELL_BITS: u32 = 14;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Point {
    x: i32,
    y: i32,
}

#[repr(C)]
pub struct Trip {
    pickup: Point,
    dropoff: Point,
    cents: u32,
    passengers: u32,
}

/// A bounding box, and a run of vertices whose last repeats its first.
#[repr(C)]
pub struct Zone {
    low: Point,
    high: Point,
    start: u32,
    end: u32,
}

#[repr(C)]
pub struct Flow {
    trips: AtomicU32,
    passengers: AtomicU32,
    cents: AtomicU32,
}

/// Whether a ray from `p` towards greater x crosses the edge.
fn crosses(p: Point, a: Point, b: Point) -> bool {
    if (a.y > p.y) == (b.y > p.y) {
        return false;
    }
    let side = i64::from(b.x - a.x) * i64::from(p.y - a.y) - i64::from(p.x - a.x) * i64::from(b.y - a.y);
    (side > 0) == (b.y > a.y)
}

impl Zone {
    fn contains(&self, p: Point, vertices: &[Point]) -> bool {
        if !(self.low.x..=self.high.x).contains(&p.x) || !(self.low.y..=self.high.y).contains(&p.y) {
            return false;
        }
        let ring = &vertices[self.start as usize..self.end as usize];
        ring.windows(2).filter(|edge| crosses(p, edge[0], edge[1])).count() % 2 == 1
    }
}

#[kernel]
pub fn trip_zones(
    trips: &[Trip],
    zones: &[Zone],
    vertices: &[Point],
    cell_starts: &[u32],
    candidates: &[u32],
    flows: &[Flow],
) {
    let Some(trip) = trips.get(thread::rank_in_grid()) else { return };
    let locate = |p: Point| {
        let along = |value: i32| usize::try_from(value >> CELL_BITS).ok().filter(|&cell| cell < SIDE);
        let cell = along(p.y)? * SIDE + along(p.x)?;
        let nearby = &candidates[cell_starts[cell] as usize..cell_starts[cell + 1] as usize];
        nearby.iter().map(|&zone| zone as usize).find(|&zone| zones[zone].contains(p, vertices))
    };
    let Some(from) = locate(trip.pickup) else { return };
    let Some(to) = locate(trip.dropoff) else { return };
    let flow = &flows[from * zones.len() + to];
    flow.trips.fetch_add(1, Relaxed);
    flow.passengers.fetch_add(trip.passengers, Relaxed);
    flow.cents.fetch_add(trip.cents, Relaxed);
}
