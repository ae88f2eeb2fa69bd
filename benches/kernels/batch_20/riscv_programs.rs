//! A reference model for testing RISC-V cores: runs random programs, a warp to each and a lane to each seed.

use std::array;

use cuda_std::prelude::*;

const LENGTH: usize = 192;
const MEMORY_WORDS: usize = 16;
const MOST_STEPS: usize = 256;

enum Stop {
    End = 1,
    Illegal,
    Misaligned,
}

struct Hart {
    pc: u32,
    registers: [u32; 32],
    memory: [u32; MEMORY_WORDS],
}

fn arithmetic(function: u32, is_alternate: bool, a: u32, b: u32) -> u32 {
    match function {
        0 if is_alternate => a.wrapping_sub(b),
        0 => a.wrapping_add(b),
        1 => a.wrapping_shl(b),
        2 => ((a as i32) < b as i32).into(),
        3 => (a < b).into(),
        4 => a ^ b,
        5 if is_alternate => (a as i32).wrapping_shr(b) as u32,
        5 => a.wrapping_shr(b),
        6 => a | b,
        _ => a & b,
    }
}

impl Hart {
    /// The memory repeats throughout the address space.
    fn word(&mut self, address: u32) -> Result<&mut u32, Stop> {
        if !address.is_multiple_of(4) {
            return Err(Stop::Misaligned);
        }
        Ok(&mut self.memory[address as usize / 4 % MEMORY_WORDS])
    }

    fn step(&mut self, program: &[u32]) -> Result<(), Stop> {
        let code = *program.get(self.pc as usize / 4).ok_or(Stop::End)?;
        let field = |low: u32, bits: u32| code >> low & ((1 << bits) - 1);
        let (target, function, is_alternate) = (field(7, 5), field(12, 3), field(30, 1) == 1);
        let [a, b] = [15, 20].map(|low| self.registers[field(low, 5) as usize]);
        let immediate = (code as i32 >> 20) as u32;

        let mut advance = 4;
        let result = match (field(0, 7), function) {
            (0x37, _) => Some(code & !0xfff),
            (0x13, _) => Some(arithmetic(function, function == 5 && is_alternate, a, immediate)),
            (0x33, _) if field(25, 1) == 0 => Some(arithmetic(function, is_alternate, a, b)),
            (0x33, 0) => Some(a.wrapping_mul(b)),
            (0x33, 3) => Some(((u64::from(a) * u64::from(b)) >> 32) as u32),
            (0x33, 5) => Some(a.checked_div(b).unwrap_or(u32::MAX)),
            (0x33, 7) => Some(a.checked_rem(b).unwrap_or(a)),
            (0x03, 2) => Some(*self.word(a.wrapping_add(immediate))?),
            (0x23, 2) => {
                *self.word(a.wrapping_add(immediate & !31 | target))? = b;
                None
            }
            (0x63, 0 | 1 | 4..) => {
                let holds = match function / 2 {
                    0 => a == b,
                    2 => (a as i32) < b as i32,
                    _ => a < b,
                };
                if holds != (function % 2 == 1) {
                    advance =
                        (immediate & !0x7ff) << 1 | field(7, 1) << 11 | field(25, 6) << 5 | field(8, 4) << 1;
                }
                None
            }
            _ => return Err(Stop::Illegal),
        };
        if let Some(value) = result
            && target != 0
        {
            self.registers[target as usize] = value;
        }
        self.pc = self.pc.wrapping_add(advance);
        Ok(())
    }
}

/// Gives a hash of the final state, and why and where the program stopped.
#[kernel]
pub fn riscv_programs(programs: &[[u32; LENGTH]], seeds: &[u32], mut signatures: OutSlice<[u32; 2]>) {
    let Some((i, signature)) = signatures.get_mut() else { return };
    let program = &programs[i / 32];
    let mut state = seeds[i];
    let mut random = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state ^ state >> 16
    };
    let registers = array::from_fn(|k| if k == 0 { 0 } else { random() });
    let mut hart = Hart { pc: 0, registers, memory: array::from_fn(|_| random()) };

    let stop = (0..MOST_STEPS).try_for_each(|_| hart.step(program)).err();
    let words = hart.registers.iter().chain(&hart.memory);
    let hash = words.fold(0x811c_9dc5u32, |hash, word| (hash ^ word).wrapping_mul(0x0100_0193));
    *signature = [hash, hart.pc << 2 | stop.map_or(0, |stop| stop as u32)];
}
