//! Makes the last arm of a `match` the default of its switch.
//!
//! rustc gives each variant a case, and a default that cannot be reached. That would cost one more test and branch.

use crate::llvm::{Builder, Opcode, Value};

pub(crate) fn take_last_arm(function: Value) {
    let mut has_changed = false;
    for switch in
        Vec::from_iter(function.blocks().map(|it| it.terminator()).filter(|it| it.is(Opcode::Switch)))
    {
        let targets = Vec::from_iter(switch.successors());
        let &[default, ref others @ .., last] = &targets[..] else { continue };
        if default.first().is_some_and(|it| it.is(Opcode::Unreachable)) {
            let shorter = Builder::before(switch).switch(switch.operand(0), last);
            (1..).zip(others).for_each(|(index, &arm)| shorter.add_case(switch.case_value(index), arm));
            shorter.set_metadata("llvm.loop", switch.metadata("llvm.loop"));
            switch.erase();
            has_changed = true;
        }
    }
    if has_changed {
        function.run("unreachableblockelim");
    }
}
