//! Second-price auctions for the advertising slots of pages, a warp to each page and a lane to each bidder.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const SLOTS: usize = 3;
const FEATURES: usize = 16;
const NO_SALE: [u32; 2] = [u32::MAX, 0];

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Advert {
    embedding: [i8; FEATURES],
    /// Bits for the regions and the devices that it wants.
    regions: u32,
    devices: u32,
    advertiser: u32,
    /// For a click, in tenths of a cent. Below 4,096.
    bid: u32,
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Visit {
    embedding: [i8; FEATURES],
    region: u32,
    device: u32,
    /// An advertiser that the publisher refuses.
    blocked: u32,
    /// The least that bid times click rate may be.
    reserve: u32,
}

impl Advert {
    fn suits(&self, visit: &Visit) -> bool {
        self.regions & (1 << visit.region) != 0
            && self.devices & (1 << visit.device) != 0
            && self.advertiser != visit.blocked
    }

    /// Clicks in 32,768 views, from a table of 256 calibrated rates.
    fn click_rate(&self, visit: &Visit, calibration: &[u32]) -> u32 {
        let pairs = self.embedding.iter().zip(&visit.embedding);
        let affinity: i32 = pairs.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        calibration[((affinity >> 7) + 128).clamp(0, 255) as usize]
    }
}

/// Gives each slot its advert and the price of a click. An advertiser wins one slot of a page at most.
#[kernel(block_dim(256))]
pub fn ad_auctions(
    visits: &[Visit],
    shortlists: &[[u32; 32]],
    adverts: &[Advert],
    calibration: &[u32],
    sales: &[DeviceCell<[[u32; 2]; SLOTS]>],
) {
    let (page, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() % 32);
    let Some(visit) = visits.get(page) else { return };
    let id = shortlists[page][lane as usize];
    let advert = adverts[id as usize];
    let rate = advert.click_rate(visit, calibration);
    let mut offer = Some(advert.bid * rate).filter(|&value| value >= visit.reserve && advert.suits(visit));

    // Ties go to the first on the shortlist.
    let best = |offer: Option<u32>| Warp::max(offer.map_or(0, |value| value << 5 | (31 - lane)));
    let mut leader = best(offer);
    for sale in sales[page].iter() {
        if leader == 0 {
            if lane == 0 {
                sale.store(NO_SALE);
            }
            continue;
        }
        let winner = 31 - leader % 32;
        if Warp::shuffle(advert.advertiser, winner) == advert.advertiser {
            offer = None;
        }
        leader = best(offer);
        if lane == winner {
            sale.store([id, (leader >> 5).max(visit.reserve).div_ceil(rate)]);
        }
    }
}
