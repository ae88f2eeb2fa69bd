//! Calls, returns, indexed branches and the instructions that end a thread. `bra` is in the parser.

use super::operand::invalid;
use super::{Decoded, Instruction, Operand, Type, UNSUPPORTED};
use crate::program::{Call, FRAME, Op, Rare, SINK, Slot, Source, Space};

impl Instruction<'_, '_> {
    pub(super) fn control(&mut self) -> Decoded {
        self.ignore(&["uni"]);
        let name = self.name;
        let (rare, source) = match name {
            "call" => return self.call(),
            "ret" => (Rare::Return, Source::default()),
            "exit" => (Rare::Exit, Source::default()),
            "trap" | "brkpt" => (Rare::Trap, Source::default()),
            "nanosleep" => (Rare::Sleep, self.take_type().and_then(|ty| self.source(0, ty))?),
            "brx" if self.take("idx") => match *self.operand(1)? {
                Operand::Table(table) => (Rare::Jump(table), self.source(0, Type::Unsigned(4))?),
                _ => return Err(invalid("expected a `.branchtargets` label")),
            },
            // There are no performance counters to trigger, and registers never run out.
            "pmevent" | "setmaxnreg" => {
                self.modifiers.clear();
                return Ok(());
            }
            _ => return Err(UNSUPPORTED),
        };
        self.out.emit(Op::Rare(rare), SINK, &[source]);
        Ok(())
    }

    /// `call (results), callee, (arguments), prototype`, where only the callee must be there.
    fn call(&mut self) -> Decoded {
        let slots = |operand: Option<&Operand<'_>>| match operand {
            Some(Operand::List(list)) => list.iter().map(slot).collect(),
            _ => Ok(Vec::new()),
        };
        let callee_at = usize::from(matches!(self.operand(0)?, Operand::List(_)));
        let call = Call {
            results: slots(self.operands.first())?,
            arguments: slots(self.operands.get(callee_at + 1))?,
        };
        let callee = self.source(callee_at, Type::Unsigned(8))?;
        self.out.program.calls.push(call);
        self.out.emit(Op::Rare(Rare::Call(self.out.program.calls.len() as u32 - 1)), SINK, &[callee]);
        Ok(())
    }
}

fn slot(operand: &Operand<'_>) -> Decoded<Slot> {
    match *operand {
        Operand::Symbol { space: Space::Parameter, address: Source { register: FRAME, plus }, size } => {
            Ok(Slot { offset: plus as u32, size })
        }
        _ => Err(super::Failure::Unsupported(Some(
            "call with an operand that is not a .param variable".to_owned(),
        ))),
    }
}
