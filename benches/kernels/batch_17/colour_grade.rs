//! Grades a frame of 10-bit film: a curve for each channel, a colour cube, and an ordered dither.

use cuda_std::prelude::*;

const SIDE: usize = 33;
/// A curve gives a place in the cube, with this many bits of fraction.
const FRACTION: u32 = 11;
const ONE: u32 = 1 << FRACTION;
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// Red, green and blue from the top bit down, as DPX packs them.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Pixel(u32);

impl Pixel {
    fn channels(self) -> [usize; 3] {
        [22, 12, 2].map(|shift| (self.0 >> shift & 1023) as usize)
    }

    fn new([red, green, blue]: [u32; 3]) -> Self {
        Self(red << 22 | green << 12 | blue << 2)
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Entry([u16; 3]);

/// Interpolates in the one of a cell's six tetrahedra that holds the place.
fn look_up(cube: &[Entry], place: [u32; 3]) -> [u32; 3] {
    const R: usize = 1;
    const G: usize = SIDE;
    const B: usize = SIDE * SIDE;
    let [red, green, blue] = place.map(|at| (at >> FRACTION) as usize);
    let [r, g, b] = place.map(|at| at % ONE);
    let (second, third, [most, middle, least]) = match (r >= g, g >= b, r >= b) {
        (true, true, _) => (R, R + G, [r, g, b]),
        (true, false, true) => (R, R + B, [r, b, g]),
        (true, false, false) => (B, R + B, [b, r, g]),
        (false, false, _) => (B, G + B, [b, g, r]),
        (false, true, true) => (G, R + G, [g, r, b]),
        (false, true, false) => (G, G + B, [g, b, r]),
    };
    let base = red * R + green * G + blue * B;
    let corners = [(0, ONE - most), (second, most - middle), (third, middle - least), (R + G + B, least)];
    let mut colour = [0; 3];
    for (offset, weight) in corners {
        for (sum, value) in colour.iter_mut().zip(cube[base + offset].0) {
            *sum += weight * u32::from(value);
        }
    }
    colour.map(|sum| sum >> FRACTION)
}

#[kernel]
pub fn colour_grade(
    frame: &[Pixel],
    curves: &[[u16; 1024]],
    cube: &[Entry],
    graded: &[DeviceCell<u32>],
    width: usize,
    height: usize,
) {
    let at = thread::index_2d();
    let (x, y) = (at.x as usize, at.y as usize);
    if x < width && y < height {
        let codes = frame[y * width + x].channels();
        let colour = look_up(cube, std::array::from_fn(|c| curves[c][codes[c]].into()));
        let dither = 4 * u32::from(BAYER[y % 4][x % 4]);
        graded[y * width + x].store(Pixel::new(colour.map(|value| ((value + dither) >> 6).min(1023))).0);
    }
}
