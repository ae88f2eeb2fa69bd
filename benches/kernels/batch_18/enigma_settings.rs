//! Tries an Enigma message under each order and start of the wheels, and counts the coincidences in its letters.

use cuda_std::prelude::*;

const LETTERS: usize = 26;
const WHEELS: [&[u8; LETTERS]; 5] = [
    b"EKMFLGDQVZNTOWYHXUSPAIBRCJ",
    b"AJDKSIRUXBLHWTMCQGZNPYFVOE",
    b"BDFHJLCPRTXVZNYEIWGAKMUSQO",
    b"ESOVPZJAYQUIRHXLNFTGKDCMWB",
    b"VZBRGITYUPSDNHLXAWMJQOFECK",
];
const NOTCHES: &[u8; 5] = b"QEVJZ";
const REFLECTOR: &[u8; LETTERS] = b"YRUHQSLDPXNGOKMIEBFZCWVJAT";

shared! {
    static INWARD: [[u8; LETTERS]; 3];
    static OUTWARD: [[u8; LETTERS]; 3];
    static MIRROR: [u8; LETTERS];
}

fn index(letter: u8) -> usize {
    usize::from(letter - b'A')
}

/// Reduces a number below 52 to a letter.
fn wrap(n: usize) -> usize {
    if n >= LETTERS { n - LETTERS } else { n }
}

/// The wheels from right to left.
struct Machine {
    positions: [usize; 3],
    notches: [usize; 3],
}

impl Machine {
    fn step(&mut self) {
        let [right, middle, _] = std::array::from_fn::<_, 3, _>(|w| self.positions[w] == self.notches[w]);
        // The middle wheel also moves when it pushes the left one.
        for (position, moves) in self.positions.iter_mut().zip([true, right || middle, middle]) {
            *position = wrap(*position + usize::from(moves));
        }
    }

    fn press(&mut self, key: usize) -> usize {
        self.step();
        let through = |letter: usize, (wiring, &position): (&DeviceCell<[u8; LETTERS]>, &usize)| {
            wrap(usize::from(wiring[wrap(letter + position)].load()) + LETTERS - position)
        };
        let inner = INWARD.iter().zip(&self.positions).fold(key, through);
        OUTWARD.iter().zip(&self.positions).rev().fold(MIRROR[inner].load().into(), through)
    }
}

#[kernel(block_dim(256))]
pub fn enigma_settings(message: &[u8], orders: &[[u32; 3]], scores: &[DeviceCell<u32>], starts: usize) {
    let (t, row) = (thread::thread_idx_x() as usize, thread::block_idx_y() as usize);
    let order = &orders[row];
    if t < 3 * LETTERS {
        let (slot, from) = (t / LETTERS, t % LETTERS);
        let to = index(WHEELS[order[slot] as usize][from]);
        INWARD[slot][from].store(to as u8);
        OUTWARD[slot][to].store(from as u8);
    }
    if t < LETTERS {
        MIRROR[t].store(REFLECTOR[t] - b'A');
    }
    thread::sync_threads();

    let start = thread::index_1d() as usize;
    if start >= starts {
        return;
    }
    let mut machine = Machine {
        positions: [start % LETTERS, start / LETTERS % LETTERS, start / (LETTERS * LETTERS) % LETTERS],
        notches: order.map(|wheel| index(NOTCHES[wheel as usize])),
    };
    let mut counts = [0u8; LETTERS];
    for &letter in message {
        counts[machine.press(index(letter))] += 1;
    }
    let pairs = counts.into_iter().map(u32::from).map(|n| n * n.saturating_sub(1)).sum();
    scores[row * starts + start].store(pairs);
}
