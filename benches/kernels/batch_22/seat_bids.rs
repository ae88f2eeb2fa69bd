//! The least fare worth taking for each remaining seat of a flight, by Lee and Hersh's dynamic programme.
//! A block has a flight, and a thread has a number of seats left.

use cuda_std::prelude::*;

const SEATS: usize = 192;
const CLASSES: usize = 8;

#[repr(C)]
pub struct Flight {
    fares: [f32; CLASSES],
    /// The first of its booking windows, which go back in time from departure.
    first_window: u32,
    windows: u32,
}

/// Some days over which demand is steady, split into periods that each bring one request at most.
#[repr(C)]
pub struct Window {
    requests: [f32; CLASSES],
    periods: u32,
}

shared!(static GAINS: [[f32; SEATS]; 2]);

#[kernel(block_dim(192))]
pub fn seat_bids(flights: &[Flight], windows: &[Window], bids: &[DeviceCell<[f32; SEATS]>]) {
    let flight = &flights[thread::block_idx_x() as usize];
    let seat = thread::thread_idx_x() as usize;
    let span = flight.first_window as usize..(flight.first_window + flight.windows) as usize;

    let (mut bid, mut side) = (0.0, 0);
    for (window, table) in windows[span.clone()].iter().zip(&bids[span]) {
        let chances = window.requests.map(|requests| requests / window.periods as f32);
        for _ in 0..window.periods {
            // What this period is expected to add to the flight's revenue with so many seats left.
            let gain: f32 =
                flight.fares.iter().zip(chances).map(|(fare, chance)| chance * (fare - bid).max(0.0)).sum();
            GAINS[side][seat].store(gain);
            thread::sync_threads();
            bid += gain - seat.checked_sub(1).map_or(0.0, |fewer| GAINS[side][fewer].load());
            side ^= 1;
        }
        table[seat].store(bid);
    }
}
