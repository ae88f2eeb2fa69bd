//! Binary descriptors of an image's corners, each turned to its patch's centre of brightness. A warp takes a corner.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const LANES: usize = 32;
const RADIUS: i32 = 15;
const WORDS: usize = 8;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Corner {
    x: u16,
    y: u16,
}

/// A direction, in units of 1/256.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Heading {
    cos: i16,
    sin: i16,
}

impl Heading {
    fn turn(self, [x, y]: [i8; 2]) -> (i32, i32) {
        let (cos, sin, x, y) = (i32::from(self.cos), i32::from(self.sin), i32::from(x), i32::from(y));
        ((cos * x - sin * y + 128) >> 8, (sin * x + cos * y + 128) >> 8)
    }
}

/// Two places whose brightness is compared.
#[repr(C)]
pub struct Test {
    first: [i8; 2],
    second: [i8; 2],
}

/// Every corner is more than `RADIUS` from the image's edges.
#[kernel]
pub fn orb_features(
    image: &[u8],
    corners: &[Corner],
    headings: &[Heading],
    tests: &[Test],
    descriptors: &[DeviceCell<[u32; WORDS]>],
    width: usize,
) {
    let (index, lane) = (thread::rank_in_grid() / LANES, thread::rank_in_grid() % LANES);
    let Some(&corner) = corners.get(index) else { return };
    let pixel = |(dx, dy): (i32, i32)| {
        let (x, y) = (i32::from(corner.x) + dx, i32::from(corner.y) + dy);
        i32::from(image[y as usize * width + x as usize])
    };

    // Each lane sums a column of the disc.
    let dx = lane as i32 - RADIUS;
    let (mut mass, mut moment) = (0, 0);
    for dy in (-RADIUS..=RADIUS).filter(|dy| dx * dx + dy * dy <= RADIUS * RADIUS) {
        let brightness = pixel((dx, dy));
        mass += brightness;
        moment += dy * brightness;
    }
    let (across, down) = (Warp::sum(dx * mass), Warp::sum(moment));

    // Each lane tries a heading.
    let fit = across * i32::from(headings[lane].cos) + down * i32::from(headings[lane].sin);
    let heading = headings[Warp::ballot(fit == Warp::max(fit)).trailing_zeros() as usize];

    let mut mine = 0;
    for (word, tests) in tests[..WORDS * LANES].chunks_exact(LANES).enumerate() {
        let Test { first, second } = tests[lane];
        let bits = Warp::ballot(pixel(heading.turn(first)) < pixel(heading.turn(second)));
        if word == lane {
            mine = bits;
        }
    }
    if let Some(word) = descriptors[index].get(lane) {
        word.store(mine);
    }
}
