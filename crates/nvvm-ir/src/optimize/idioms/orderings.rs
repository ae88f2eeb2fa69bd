//! Turns a `match` on `a.cmp(&b)` into two comparisons, where it would compute -1, 0 or 1 and then test that.

use crate::analysis::{Flow, intrinsic_name};
use crate::llvm::{Builder, IntCmp, Opcode, Value};

pub(crate) fn expand(function: Value) {
    let flow = Flow::of(function);
    for block in function.blocks().collect::<Vec<_>>() {
        let switch = block.terminator();
        let Some(ordering) = switch.is(Opcode::Switch).then(|| switch.operand(0)) else { continue };
        let less = match intrinsic_name(ordering).as_deref() {
            Some("ucmp") => IntCmp::Ult,
            Some("scmp") => IntCmp::Slt,
            _ => continue,
        };
        let targets: Vec<_> = switch.successors().collect();
        let edges = [0, -1, 1].map(|result| {
            let case = (1..targets.len()).find(|&index| switch.case_value(index).as_int() == Some(result));
            let edge = block.append_next();
            let target = targets[case.unwrap_or(0)];
            Builder::at_end(edge).br(target);
            if flow.dominates(target, block) {
                edge.terminator().set_metadata("llvm.loop", switch.metadata("llvm.loop"));
            }
            edge
        });
        for phi in targets
            .iter()
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .flat_map(|it| it.phis().collect::<Vec<_>>())
        {
            let (own, mut incoming): (Vec<_>, Vec<_>) =
                phi.incoming().into_iter().partition(|it| it.1 == block);
            let arriving = edges.iter().filter(|edge| edge.successors().eq([phi.block()]));
            incoming.extend(arriving.map(|&edge| (own[0].0, edge)));
            phi.replace_with(if incoming.is_empty() {
                phi.ty().poison()
            } else {
                Builder::before(phi).phi(phi.ty(), &incoming)
            });
        }
        let (b, unequal) = (Builder::before(switch), block.append_next());
        let (x, y) = (ordering.operand(0), ordering.operand(1));
        b.cond_br(b.icmp(IntCmp::Eq, x, y), edges[0], unequal);
        b.move_to_end(unequal);
        b.cond_br(b.icmp(less, x, y), edges[1], edges[2]);
        switch.erase();
    }
}
