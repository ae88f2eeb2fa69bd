//! Anti-kt clustering of a collision's particles into jets. A block takes an event, and a thread a particle, which keeps
//! track of its nearest neighbour.

use core::f32::consts::TAU;

use cuda_std::group::Block;
use cuda_std::prelude::*;
use cuda_std::vector::{F32x2, F32x4};

const SLOTS: usize = 128;
const NOWHERE: F32x2 = F32x2::new(f32::INFINITY, 0.0);

shared!(static MOMENTA: [F32x4; SLOTS]);
shared!(static PLACES: [F32x2; SLOTS]);

#[derive(Clone, Copy, PartialEq)]
enum State {
    Active,
    Jet,
    Empty,
}

/// Rapidity, azimuth and inverse square of the transverse momentum, of `(px, py, pz, energy)`.
fn kinematics(p: F32x4) -> (F32x2, f32) {
    let rapidity = 0.5 * ((p.w + p.z) / (p.w - p.z)).ln();
    (F32x2::new(rapidity, p.y.atan2(p.x)), p.x.mul_add(p.x, p.y * p.y).recip())
}

fn separation(a: F32x2, b: F32x2) -> f32 {
    let (along, turn) = (a.x - b.x, (a.y - b.y).abs());
    let around = turn.min(TAU - turn);
    along.mul_add(along, around * around)
}

/// The nearest other particle within reach; without one, the particle itself.
fn nearest(slot: usize, place: F32x2, count: usize, reach: f32) -> (usize, f32) {
    PLACES[..count]
        .iter()
        .map(|other| separation(place, other.load()))
        .enumerate()
        .filter(|&(other, _)| other != slot)
        .fold((slot, reach), |best, next| if next.1 < best.1 { next } else { best })
}

/// A jet's momentum goes to the slot of its first particle. The other slots get zero.
#[kernel(block_dim(128))]
pub fn jet_clusters(particles: &[F32x4], starts: &[u32], mut jets: OutSlice<F32x4>, radius: f32) {
    let (event, slot) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let particles = &particles[starts[event] as usize..starts[event + 1] as usize];
    let (count, reach) = (particles.len(), radius * radius);

    let (mut state, mut momentum, (mut place, mut weight)) = match particles.get(slot) {
        Some(&p) => (State::Active, p, kinematics(p)),
        None => (State::Empty, F32x4::default(), (NOWHERE, 0.0)),
    };
    MOMENTA[slot].store(momentum);
    PLACES[slot].store(place);
    thread::sync_threads();
    let (mut neighbour, mut gap) = nearest(slot, place, count, reach);

    for _ in 0..count {
        let bid = match state {
            State::Active => u64::from((weight * gap).to_bits()) << 32 | (slot << 8 | neighbour) as u64,
            State::Jet | State::Empty => u64::MAX,
        };
        let [a, b, ..] = Block::min(bid).to_le_bytes().map(usize::from);
        let (kept, gone) = (a.min(b), a.max(b));
        if slot == gone {
            state = if kept == gone { State::Jet } else { State::Empty };
            PLACES[slot].store(NOWHERE);
        } else if slot == kept {
            let p = MOMENTA[gone].load();
            momentum = F32x4::new(momentum.x + p.x, momentum.y + p.y, momentum.z + p.z, momentum.w + p.w);
            (place, weight) = kinematics(momentum);
            MOMENTA[slot].store(momentum);
            PLACES[slot].store(place);
        }
        thread::sync_threads();

        if state != State::Active {
            continue;
        }
        if slot == kept || neighbour == kept || neighbour == gone {
            (neighbour, gap) = nearest(slot, place, count, reach);
        } else {
            let to_merged = separation(place, PLACES[kept].load());
            if to_merged < gap {
                (neighbour, gap) = (kept, to_merged);
            }
        }
    }
    if let Some((_, jet)) = jets.get_mut() {
        *jet = if state == State::Jet { momentum } else { F32x4::default() };
    }
}
