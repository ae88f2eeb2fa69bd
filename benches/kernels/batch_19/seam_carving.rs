//! The vertical seam whose removal adds the least energy to a picture, a block to each picture.

use cuda_std::group::Block;
use cuda_std::prelude::*;

const WIDTH: usize = 256;
const HEIGHT: usize = 96;

type Picture = [[u8; WIDTH]; HEIGHT];

shared! {
    static COSTS: [[u32; WIDTH]; 2];
    /// The column in the row above from which the cheapest seam reaches each pixel.
    static PARENTS: [[u8; WIDTH]; HEIGHT];
}

#[kernel(block_dim(256))]
pub fn seam_carving(pictures: &[Picture], seams: &[DeviceCell<[u32; HEIGHT]>]) {
    let (index, x) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let picture = &pictures[index];
    let (left, right) = (x.saturating_sub(1), (x + 1).min(WIDTH - 1));
    let contrast = |a: u8, b: u8| u32::from(a.abs_diff(b));

    let mut cost = contrast(picture[0][left], picture[0][right]);
    for (y, rows) in (1..).zip(picture.windows(2)) {
        let (above, row) = (rows[0][x], &rows[1]);
        let costs = &COSTS[y % 2];
        costs[x].store(cost);
        thread::sync_threads();

        // A diagonal step also makes neighbours of the pixel above and one at the side.
        let mut parent = x;
        for side in [left, right] {
            let diagonal = costs[side].load() + contrast(above, row[side]);
            if diagonal < cost {
                (cost, parent) = (diagonal, side);
            }
        }
        cost += contrast(row[left], row[right]);
        PARENTS[y][x].store(parent as u8);
    }
    thread::sync_threads();

    let cheapest = Block::min(cost << 8 | x as u32);
    if x == 0 {
        let seam = &seams[index];
        let mut column = cheapest as u8;
        for y in (1..HEIGHT).rev() {
            seam[y].store(column.into());
            column = PARENTS[y][usize::from(column)].load();
        }
        seam[0].store(column.into());
    }
}
