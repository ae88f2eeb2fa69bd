//! Insurance: what a tower of catastrophe layers pays and earns back in each simulated year, a warp for each year.
#![forbid(unsafe_code)]

use cuda_std::group::Warp;
use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

const LAYERS: usize = 4;
const EMPTY: u32 = u32::MAX;

/// An event in a year, the part of the year then left, and a normal deviate for its severity.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Occurrence {
    event: u32,
    time_left: f32,
    deviate: f32,
}

/// What an event does to the portfolio: a slot of a hash table whose size is a power of two.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Exposure {
    event: u32,
    median: f32,
    spread: f32,
    insured_value: f32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layer {
    retention: f32,
    limit: f32,
    annual_deductible: f32,
    annual_limit: f32,
    share: f32,
    reinstatement_rate: f32,
}

fn excess(loss: f32, retention: f32, limit: f32) -> f32 {
    (loss - retention).max(0.0).min(limit)
}

fn find(table: &[Exposure], event: u32) -> Option<Exposure> {
    let mask = table.len() - 1;
    let mut slot = (event.wrapping_mul(0x9e37_79b1) >> 8) as usize;
    loop {
        match table[slot & mask] {
            entry if entry.event == event => return Some(entry),
            Exposure { event: EMPTY, .. } => return None,
            _ => slot += 1,
        }
    }
}

#[kernel]
pub fn reinsurance_years(
    year_starts: &[u32],
    occurrences: &[Occurrence],
    table: &[Exposure],
    layers: &[Layer],
    results: &[DeviceCell<F32x2>],
) {
    let (year, lane) = (thread::rank_in_grid() / 32, thread::rank_in_grid() % 32);
    let Some(result) = results.get(year) else { return };
    let occurrences = &occurrences[year_starts[year] as usize..year_starts[year + 1] as usize];
    let layers = &layers[..LAYERS];

    let mut eroded = [0.0; LAYERS];
    let (mut paid, mut premium) = (0.0, 0.0);
    for batch in occurrences.chunks(32) {
        let hit = batch.get(lane).and_then(|occurrence| {
            let exposure = find(table, occurrence.event)?;
            let loss = exposure.median * (exposure.spread * occurrence.deviate).exp();
            Some((loss.min(exposure.insured_value), occurrence.time_left))
        });
        let (loss, time_left) = hit.unwrap_or_default();
        for (layer, eroded) in layers.iter().zip(&mut eroded) {
            let claim = excess(loss, layer.retention, layer.limit);
            if !Warp::any(claim > 0.0) {
                continue;
            }
            // Annual terms apply to the claims in the order of their dates.
            let after = *eroded + Warp::inclusive_sum(claim);
            let within = |limit| {
                excess(after, layer.annual_deductible, limit)
                    - excess(after - claim, layer.annual_deductible, limit)
            };
            paid += layer.share * within(layer.annual_limit);
            let reinstated = within(layer.annual_limit - layer.limit);
            premium += layer.share * layer.reinstatement_rate * time_left * reinstated;
            *eroded = Warp::shuffle(after, 31);
        }
    }
    let totals = F32x2::new(Warp::sum(paid), Warp::sum(premium));
    if lane == 0 {
        result.store(totals);
    }
}
