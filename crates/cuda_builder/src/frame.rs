//! Finding the arrays in a function's local memory, and what reads or writes each.
//!
//! libnvvm declares one block of bytes for all of them, and takes each one's address as an offset from `%SP` or `%SPL`.

use std::collections::{BTreeMap, HashMap, HashSet};

use ptx_syntax::{Instruction, Lexer, Token};

/// The local memory of one function.
#[derive(Default)]
pub(crate) struct Frame<'a> {
    size: u32,
    /// The registers that get the address of the array at each offset.
    starts: BTreeMap<u32, Vec<&'a str>>,
    /// The registers that may be addresses computed from each register.
    derived: HashMap<&'a str, Vec<&'a str>>,
}

fn first_number(tokens: Lexer<'_>) -> Option<u32> {
    tokens
        .tokens()
        .find_map(|(_, token)| if let Token::Number(text) = token { text.parse().ok() } else { None })
}

impl<'a> Frame<'a> {
    pub(crate) fn declare(&mut self, mut directive: Lexer<'a>) {
        if directive.clone().words().any(|word| word.starts_with("__local_depot"))
            && directive.skip_past(b'[').is_ok()
        {
            self.size = first_number(directive).unwrap_or(0);
        }
    }

    pub(crate) fn add(&mut self, instruction: &Instruction<'a>) {
        if !matches!(instruction.operation(), "add" | "mad" | "mov" | "cvt" | "cvta" | "or" | "selp") {
            return;
        }
        let mut registers = instruction.operands.clone().words();
        let Some(result) = registers.next() else { return };
        for source in registers {
            match first_number(instruction.operands.clone()) {
                Some(offset) if matches!(source, "%SP" | "%SPL") => {
                    self.starts.entry(offset).or_default().push(result)
                }
                _ => self.derived.entry(source).or_default().push(result),
            }
        }
    }

    /// Each array's size, with the padding after it, and the registers that may point into it.
    pub(crate) fn arrays(&self) -> impl Iterator<Item = (u32, HashSet<&'a str>)> {
        let ends = self.starts.keys().skip(1).chain([&self.size]);
        self.starts.iter().zip(ends).map(|((start, registers), end)| {
            let (mut pointers, mut queue) = (HashSet::new(), registers.clone());
            while let Some(register) = queue.pop() {
                if pointers.insert(register) {
                    queue.extend(self.derived.get(register).into_iter().flatten());
                }
            }
            (end.saturating_sub(*start), pointers)
        })
    }
}
