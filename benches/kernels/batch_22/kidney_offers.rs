//! The patients on a transplant waiting list to whom each kidney is offered first, a block to each donor.

use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 256;
const OFFERS: usize = 4;
/// A rank holds a patient's points above this many bits that favour an earlier place on the list.
const PLACE_BITS: u32 = 17;
const LAST_PLACE: u32 = (1 << PLACE_BITS) - 1;
/// What a mismatch costs at each of the loci HLA-A, B and DR.
const PENALTIES: [u32; 3] = [100, 150, 300];

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Blood {
    O,
    A,
    B,
    Ab,
}

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Person {
    /// Two antigens, numbered below 32, at each locus.
    antigens: [[u8; 2]; 3],
    blood: Blood,
    age: u8,
    /// In kilometres.
    centre: [i16; 2],
}

#[repr(C, align(16))]
pub struct Patient {
    person: Person,
    /// At each locus, a bit for each antigen to which the patient has antibodies.
    antibodies: [u32; 3],
    days_waiting: u32,
    /// The percentage of donors whom those antibodies rule out.
    sensitisation: u32,
}

fn points(donor: &Person, patient: &Patient) -> Option<u32> {
    let person = &patient.person;
    let mut points = match (donor.blood, person.blood) {
        (given, own) if given == own => 2500,
        (Blood::O, _) | (_, Blood::Ab) => 2000,
        _ => return None,
    };
    for (locus, penalty) in PENALTIES.into_iter().enumerate() {
        for antigen in donor.antigens[locus] {
            if patient.antibodies[locus] >> antigen & 1 != 0 {
                return None;
            }
            if !person.antigens[locus].contains(&antigen) {
                points -= penalty;
            }
        }
    }
    let distance: u32 = (0..2).map(|k| u32::from(donor.centre[k].abs_diff(person.centre[k]))).sum();
    let age_gap = u32::from(donor.age.abs_diff(person.age));
    points += patient.days_waiting.min(3650) / 4 + patient.sensitisation.pow(2) / 16;
    points += 500u32.saturating_sub(distance / 2) + 800u32.saturating_sub(age_gap * age_gap / 2);
    Some(if person.age < 18 { points + 400 } else { points })
}

/// Each offer is a place on the list and its points, which are zero if too few patients suit.
#[kernel(block_dim(256))]
pub fn kidney_offers(donors: &[Person], patients: &[Patient], offers: &[DeviceCell<[[u32; 2]; OFFERS]>]) {
    let (index, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let donor = donors[index];

    let mut best = [0; OFFERS];
    for (place, patient) in patients.iter().enumerate().skip(t).step_by(THREADS) {
        if let Some(points) = points(&donor, patient) {
            let mut rank = points << PLACE_BITS | (LAST_PLACE - place as u32);
            for kept in &mut best {
                (*kept, rank) = (rank.max(*kept), rank.min(*kept));
            }
        }
    }

    for offer in offers[index].iter() {
        let winner = Block::max(best[0]);
        if best[0] == winner {
            best.copy_within(1.., 0);
            best[OFFERS - 1] = 0;
        }
        if t == 0 {
            offer.store([LAST_PLACE - (winner & LAST_PLACE), winner >> PLACE_BITS]);
        }
    }
}
