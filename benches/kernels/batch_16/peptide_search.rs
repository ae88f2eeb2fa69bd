//! Finds the peptide that best explains each tandem mass spectrum, a block to each spectrum.

use std::sync::atomic::Ordering::Relaxed;

use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 128;
const BINS: usize = 4096;
/// Masses are in ten-thousandths of a dalton.
const BIN_WIDTH: u32 = 5002;
const PROTON: u32 = 10_073;
const WATER: u32 = 180_106;
/// In the order GASPVTCLINDQKEMHFRYW.
const RESIDUES: [u32; 20] = [
    570_215, 710_371, 870_320, 970_528, 990_684, 1_010_477, 1_030_092, 1_130_841, 1_130_841, 1_140_429,
    1_150_269, 1_280_586, 1_280_950, 1_290_426, 1_310_405, 1_370_589, 1_470_684, 1_561_011, 1_630_633,
    1_860_793,
];

#[repr(C)]
pub struct Spectrum {
    mass: u32,
    charge: u32,
    first_peak: u32,
    peaks: u32,
}

#[repr(C)]
pub struct Peak {
    mass_to_charge: u32,
    intensity: u32,
}

/// The database is sorted by mass.
#[repr(C)]
pub struct Peptide {
    mass: u32,
    first_residue: u32,
    length: u32,
}

shared! {
    static BINNED: [u32; BINS];
    static MASSES: [u32; 20];
}

fn bin(mass_to_charge: u32) -> Option<&'static DeviceCell<u32>> {
    BINNED.get((mass_to_charge / BIN_WIDTH) as usize)
}

/// The intensity at the b and y ions of each bond, times the number of them that were seen.
fn score(sequence: &[u8], mass: u32, charge: u32) -> u32 {
    let (mut prefix, mut total, mut seen) = (0, 0, 0);
    for &residue in &sequence[..sequence.len() - 1] {
        prefix += MASSES[usize::from(residue)].load();
        for fragment in [prefix, mass - prefix] {
            let doubly = (charge > 2).then_some(fragment / 2);
            for ion in [fragment].into_iter().chain(doubly) {
                let intensity = bin(ion + PROTON).map_or(0, DeviceCell::load);
                total += intensity;
                seen += u32::from(intensity > 0);
            }
        }
    }
    total * seen
}

/// Each hit is a score and a peptide. `tolerance` is for the whole mass, water included.
#[kernel(block_dim(128))]
pub fn peptide_search(
    spectra: &[Spectrum],
    peaks: &[Peak],
    peptides: &[Peptide],
    residues: &[u8],
    hits: &[DeviceCell<[u32; 2]>],
    tolerance: u32,
) {
    let (index, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let spectrum = &spectra[index];
    for cell in BINNED.iter().skip(t).step_by(THREADS) {
        cell.store(0);
    }
    if let Some(&mass) = RESIDUES.get(t) {
        MASSES[t].store(mass);
    }
    thread::sync_threads();
    for peak in
        peaks[spectrum.first_peak as usize..][..spectrum.peaks as usize].iter().skip(t).step_by(THREADS)
    {
        // What only lost water says nothing of the sequence.
        let is_precursor = peak.mass_to_charge.abs_diff(spectrum.mass - WATER + PROTON) < BIN_WIDTH;
        if let Some(cell) = bin(peak.mass_to_charge).filter(|_| !is_precursor) {
            cell.as_atomic().fetch_max(peak.intensity, Relaxed);
        }
    }
    thread::sync_threads();

    let first = peptides.partition_point(|peptide| peptide.mass < spectrum.mass - tolerance);
    let best = (first + t..peptides.len())
        .step_by(THREADS)
        .map(|i| (i, &peptides[i]))
        .take_while(|(_, peptide)| peptide.mass <= spectrum.mass + tolerance)
        .map(|(i, peptide)| {
            let sequence = &residues[peptide.first_residue as usize..][..peptide.length as usize];
            u64::from(score(sequence, peptide.mass, spectrum.charge)) << 32 | i as u64
        })
        .max();
    let best = Block::max(best.unwrap_or(0));
    if t == 0 {
        hits[index].store([(best >> 32) as u32, best as u32]);
    }
}
