//! Epidemiology: one day of an agent-based outbreak on a contact network, counted by district and stage.
#![forbid(unsafe_code)]

use cuda_std::atomic::{AtomicU32, Ordering::Relaxed};
use cuda_std::prelude::*;

const DISTRICTS: usize = 64;
const STAGES: usize = 7;

shared!(static COUNTS: [u32; DISTRICTS * STAGES]);

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Stage {
    Susceptible,
    Exposed,
    Asymptomatic,
    Symptomatic,
    Hospitalised,
    Recovered,
    Dead,
}

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Person {
    stage: Stage,
    age_band: u8,
    district: u8,
    vaccinated: bool,
}

/// Chances in units of 2^-32: of infection by a contact in each setting, and of each outcome in each age band.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Disease {
    transmission: [u32; 4],
    onset: u32,
    resolution: u32,
    symptoms: [u32; 8],
    admission: [u32; 8],
    death: [u32; 8],
}

/// Another person's number, above two bits for the setting.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Contact(u32);

impl Contact {
    fn risk(self, people: &[Person], disease: &Disease) -> Option<u32> {
        let chance = disease.transmission[self.0 as usize % 4];
        match people[self.0 as usize / 4].stage {
            Stage::Symptomatic => Some(chance),
            Stage::Asymptomatic => Some(chance / 2),
            _ => None,
        }
    }
}

/// Philox 2x32 with ten rounds.
fn philox(mut counter: [u32; 2], mut key: u32) -> [u32; 2] {
    for _ in 0..10 {
        let product = u64::from(counter[0]) * 0xd256_d193;
        counter = [(product >> 32) as u32 ^ key ^ counter[1], product as u32];
        key = key.wrapping_add(0x9e37_79b9);
    }
    counter
}

#[kernel]
pub fn epidemic_day(
    people: &[Person],
    contact_starts: &[u32],
    contacts: &[Contact],
    disease: &[Disease],
    census: &[AtomicU32],
    day: u32,
    seed: u32,
) {
    let disease = &disease[0];
    let (t, threads) = (thread::thread_idx_x() as usize, thread::block_dim_x() as usize);
    for count in COUNTS.iter().skip(t).step_by(threads) {
        count.store(0);
    }
    thread::sync_threads();

    for i in (thread::rank_in_grid()..people.len()).step_by(thread::grid_size()) {
        let person = people[i];
        let age = usize::from(person.age_band);
        let [timing, outcome] = philox([i as u32, day], seed);
        let resolves = timing < disease.resolution;
        let next = match person.stage {
            Stage::Susceptible => {
                let met = &contacts[contact_starts[i] as usize..contact_starts[i + 1] as usize];
                let escape = met
                    .iter()
                    .filter_map(|contact| contact.risk(people, disease))
                    .map(|risk| if person.vaccinated { risk / 4 } else { risk })
                    .fold(u32::MAX, |escape, risk| ((u64::from(escape) * u64::from(!risk)) >> 32) as u32);
                if timing > escape { Stage::Exposed } else { Stage::Susceptible }
            }
            Stage::Exposed if timing < disease.onset => {
                if outcome < disease.symptoms[age] {
                    Stage::Symptomatic
                } else {
                    Stage::Asymptomatic
                }
            }
            Stage::Symptomatic if resolves && outcome < disease.admission[age] => Stage::Hospitalised,
            Stage::Hospitalised if resolves && outcome < disease.death[age] => Stage::Dead,
            Stage::Asymptomatic | Stage::Symptomatic | Stage::Hospitalised if resolves => Stage::Recovered,
            unchanged => unchanged,
        };
        COUNTS[usize::from(person.district) * STAGES + next as usize].as_atomic().fetch_add(1, Relaxed);
    }
    thread::sync_threads();

    for (total, count) in census.iter().zip(COUNTS.iter()).skip(t).step_by(threads) {
        let count = count.load();
        if count != 0 {
            total.fetch_add(count, Relaxed);
        }
    }
}
