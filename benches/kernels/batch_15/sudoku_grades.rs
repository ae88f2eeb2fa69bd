//! Grades sudokus by the search that solves them, which always fills the square with the fewest choices.

use cuda_std::prelude::*;

const SQUARES: usize = 81;
const DIGITS: u16 = 0x1ff;

#[derive(Clone, Copy)]
enum Verdict {
    Solved,
    Impossible,
    TooHard,
}

/// The digits used in each row, column and box.
struct Houses([u16; 27]);

impl Houses {
    fn of(square: u8) -> [usize; 3] {
        let (row, column) = (usize::from(square / 9), usize::from(square % 9));
        [row, 9 + column, 18 + row / 3 * 3 + column / 3]
    }

    fn choices(&self, square: u8) -> u16 {
        Self::of(square).iter().fold(DIGITS, |free, &house| free & !self.0[house])
    }

    fn toggle(&mut self, square: u8, digit: u16) {
        for house in Self::of(square) {
            self.0[house] ^= digit;
        }
    }
}

fn lowest(digits: u16) -> u16 {
    digits & digits.wrapping_neg()
}

/// Each result is the verdict, the digits written, the guesses among them, and a checksum of the answer.
#[kernel(block_dim(64))]
pub fn sudoku_grades(puzzles: &[[u8; SQUARES]], mut grades: OutSlice<[u32; 4]>, patience: u32) {
    let Some((index, grade)) = grades.get_mut() else { return };
    let (mut houses, mut blanks, mut count) = (Houses([0; 27]), [0u8; SQUARES], 0);
    for (square, &clue) in (0..).zip(&puzzles[index]) {
        if clue == 0 {
            blanks[count] = square;
            count += 1;
        } else {
            houses.toggle(square, 1 << (clue - 1));
        }
    }
    let blanks = &mut blanks[..count];

    // At each depth, the digit written is the lowest of those that are left.
    let mut left = [0u16; SQUARES];
    let (mut depth, mut moves, mut guesses) = (0, 0, 0);
    let verdict = 'search: loop {
        if depth == blanks.len() {
            break Verdict::Solved;
        }
        if moves == patience {
            break Verdict::TooHard;
        }
        let (mut best, mut choices) = (depth, u16::MAX);
        for (i, &square) in blanks.iter().enumerate().skip(depth) {
            let free = houses.choices(square);
            if free.count_ones() < choices.count_ones() {
                (best, choices) = (i, free);
                if free.count_ones() <= 1 {
                    break;
                }
            }
        }
        blanks.swap(depth, best);
        while choices == 0 {
            let Some(previous) = depth.checked_sub(1) else { break 'search Verdict::Impossible };
            depth = previous;
            houses.toggle(blanks[depth], lowest(left[depth]));
            choices = left[depth] & (left[depth] - 1);
        }
        houses.toggle(blanks[depth], lowest(choices));
        left[depth] = choices;
        depth += 1;
        moves += 1;
        guesses += u32::from(!choices.is_power_of_two());
    };

    let written = blanks[..depth].iter().zip(&left);
    let checksum = written.map(|(&square, left)| (u32::from(square) + 1) * (left.trailing_zeros() + 1)).sum();
    *grade = [verdict as u32, moves, guesses, checksum];
}
