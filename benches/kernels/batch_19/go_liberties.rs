//! The input planes of a Go network: stones by their group's liberties. A warp has a board, and a lane a row.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const SIDE: usize = 19;
const FULL_ROW: u32 = (1 << SIDE) - 1;

#[repr(C)]
pub struct Board {
    black: [u32; SIDE],
    white: [u32; SIDE],
}

/// A set of points, with its neighbours.
fn dilate(row: u32) -> u32 {
    row | row << 1 | row >> 1 | Warp::shuffle_up(row, 1) | Warp::shuffle_down(row, 1)
}

/// The first point of a set, unless it is empty.
fn first_point(row: u32, lane: usize) -> Option<u32> {
    let rows = Warp::ballot(row != 0);
    (rows != 0).then(|| if rows.trailing_zeros() as usize == lane { row & row.wrapping_neg() } else { 0 })
}

/// The stones that are connected to `group`.
fn flood(mut group: u32, stones: u32) -> u32 {
    loop {
        let grown = dilate(group) & stones;
        if Warp::all(grown == group) {
            return group;
        }
        group = grown;
    }
}

/// The planes hold the groups with at most one liberty, with two and with more, and the points that capture.
#[kernel(block_dim(128))]
pub fn go_liberties(boards: &[Board], planes: &[DeviceCell<[[u32; SIDE]; 4]>]) {
    let (index, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() as usize % 32);
    let Some(board) = boards.get(index) else { return };
    let [black, white] = [&board.black, &board.white].map(|rows| rows.get(lane).copied().unwrap_or(0));
    let empty = if lane < SIDE { FULL_ROW & !(black | white) } else { 0 };

    let (mut in_atari, mut weak, mut strong, mut captures) = (0, 0, 0, 0);
    for mut stones in [black, white] {
        while let Some(seed) = first_point(stones, lane) {
            let group = flood(seed, stones);
            let liberties = dilate(group) & empty;
            match Warp::sum(liberties.count_ones()) {
                0 | 1 => {
                    in_atari |= group;
                    captures |= liberties;
                }
                2 => weak |= group,
                _ => strong |= group,
            }
            stones &= !group;
        }
    }

    if lane < SIDE {
        for (plane, row) in planes[index].iter().zip([in_atari, weak, strong, captures]) {
            plane[lane].store(row);
        }
    }
}
