//! Floyd-Steinberg error diffusion to four sizes of ink drop. A warp takes a label, 32 rows at a time, and each
//! lane follows two quads of pixels behind the lane above it.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

/// Quads of pixels in a row.
const QUADS: usize = 256;
const WARPS: usize = 2;
const LAG: usize = 2;
/// The darkness that each size of drop gives.
const INK: [i32; 4] = [0, 70, 150, 255];

/// Errors are in sixteenths.
#[derive(Default)]
struct Diffuser {
    right: i32,
    below_right: i32,
    /// What the last quad sends down, still without the next pixel's share.
    pending: [i32; 4],
}

impl Diffuser {
    /// Returns a quad's drops, and all that the quad before it sends down.
    fn print(&mut self, pixels: [u8; 4], above: [i32; 4]) -> (u32, [i32; 4]) {
        let (mut drops, mut finished) = (0, self.pending);
        for (i, (pixel, above)) in pixels.into_iter().zip(above).enumerate() {
            let wanted = i32::from(pixel) + ((above + self.right + 8) >> 4);
            let size = INK.windows(2).filter(|pair| 2 * wanted > pair[0] + pair[1]).count();
            let error = wanted - INK[size];
            drops |= (size as u32) << (2 * i);
            match i {
                0 => finished[3] += 3 * error,
                _ => self.pending[i - 1] += 3 * error,
            }
            self.pending[i] = self.below_right + 5 * error;
            (self.right, self.below_right) = (7 * error, error);
        }
        (drops, finished)
    }
}

shared!(static CARRIED: [[[[i32; 4]; QUADS]; 2]; WARPS]);

#[kernel(block_dim(64))]
pub fn inkjet_halftone(rows: &[[[u8; 4]; QUADS]], nozzles: &[DeviceCell<u32>], bands: usize) {
    let t = thread::thread_idx_x() as usize;
    let (label, lane) = (thread::rank_in_grid() / 32, t % 32);
    for band in 0..bands {
        let row = (label * bands + band) * 32 + lane;
        let (incoming, outgoing) = (&CARRIED[t / 32][band % 2], &CARRIED[t / 32][1 - band % 2]);
        let (mut diffuser, mut finished, mut word) = (Diffuser::default(), [0; 4], 0);
        for step in 0..=QUADS + 31 * LAG {
            let mut above = Warp::shuffle_up(finished, 1);
            let Some(quad) = step.checked_sub(LAG * lane) else { continue };
            if let Some(&pixels) = rows[row].get(quad) {
                if lane == 0 {
                    above = if band == 0 { [0; 4] } else { incoming[quad].load() };
                }
                let drops;
                (drops, finished) = diffuser.print(pixels, above);
                word = word >> 8 | drops << 24;
                if quad % 4 == 3 {
                    nozzles[(row * QUADS + quad) / 4].store(word);
                }
            } else {
                finished = diffuser.pending;
            }
            if lane == 31 && quad > 0 {
                outgoing[quad - 1].store(finished);
            }
        }
        Warp::sync();
    }
}
