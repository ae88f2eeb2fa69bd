//! The best place to drop each of the seven tetrominoes on each board of a falling-block game.

use cuda_std::prelude::*;

const COLUMNS: u32 = 10;
const ROWS: usize = 20;
const FULL: u16 = (1 << COLUMNS) - 1;

/// A mask for each row, from the bottom up. The top four are empty.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Board([u16; ROWS]);

struct Shape {
    rows: [u16; 4],
    width: u32,
}

const fn shape(rows: [u16; 4]) -> Shape {
    Shape { rows, width: (rows[0] | rows[1] | rows[2] | rows[3]).count_ones() }
}

/// The rotations of I, O, T, S, Z, J and L.
static PIECES: [&[Shape]; 7] = [
    &[shape([15, 0, 0, 0]), shape([1, 1, 1, 1])],
    &[shape([3, 3, 0, 0])],
    &[shape([7, 2, 0, 0]), shape([2, 7, 0, 0]), shape([1, 3, 1, 0]), shape([2, 3, 2, 0])],
    &[shape([3, 6, 0, 0]), shape([2, 3, 1, 0])],
    &[shape([6, 3, 0, 0]), shape([1, 3, 2, 0])],
    &[shape([7, 1, 0, 0]), shape([4, 7, 0, 0]), shape([3, 2, 2, 0]), shape([1, 1, 3, 0])],
    &[shape([7, 4, 0, 0]), shape([1, 7, 0, 0]), shape([3, 1, 1, 0]), shape([2, 2, 3, 0])],
];

#[repr(C)]
pub struct Move {
    score: i32,
    rotation: u16,
    column: u16,
}

impl Board {
    /// The row at which a piece comes to rest.
    fn landing(&self, piece: [u16; 4]) -> usize {
        let collides = |rows: &[u16]| rows.iter().zip(piece).any(|(row, cells)| row & cells != 0);
        self.0.windows(4).rposition(collides).map_or(0, |row| row + 1)
    }

    /// Drops a piece, and scores what is left after full rows go.
    fn score(mut self, piece: [u16; 4]) -> i32 {
        let landing = self.landing(piece);
        for (row, cells) in self.0[landing..].iter_mut().zip(piece) {
            *row |= cells;
        }
        let (mut kept, mut changes, mut holes, mut wells) = (0, 0, 0, 0);
        let (mut above, mut covered) = (0, 0);
        for row in self.0.into_iter().rev().filter(|&row| row != FULL) {
            let walled = row << 1 | 1 | 1 << (COLUMNS + 1);
            changes += ((walled ^ walled >> 1) & (FULL << 1 | 1)).count_ones() + (row ^ above).count_ones();
            holes += (covered & !row).count_ones();
            wells += (walled & walled >> 2 & !row & !covered & FULL).count_ones();
            (above, covered) = (row, covered | row);
            kept += 1;
        }
        changes += (above ^ FULL).count_ones();
        34 * (ROWS as i32 - kept) - 45 * landing as i32 - (40 * changes + 79 * holes + 33 * wells) as i32
    }
}

#[kernel]
pub fn tetromino_drops(boards: &[Board], mut moves: OutSlice<Move>) {
    let Some((i, best)) = moves.get_mut() else { return };
    let (board, rotations) = (boards[i % boards.len()], PIECES[i / boards.len()]);
    let choices = (0..).zip(rotations).flat_map(|(rotation, shape)| {
        (0..=COLUMNS - shape.width).map(move |column| Move {
            score: board.score(shape.rows.map(|row| row << column)),
            rotation,
            column: column as u16,
        })
    });
    *best = choices.max_by_key(|choice| choice.score).expect("every piece has a rotation");
}
