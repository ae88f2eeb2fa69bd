//! Takes out of a stack slot the fields that no computed address reaches, such as the length beside an array.
//!
//! LLVM keeps a slot in memory as a whole if any index into it varies. Here the checks on such indices show which bytes
//! they can reach, and the bytes before and after those get slots of their own, which then become registers.

use super::{copies, llvm_passes, twins};
use crate::analysis::symbolic::Model;
use crate::analysis::{Flow, Interval, Ranges, Slot};
use crate::llvm::{Block, Builder, Module, Opcode, Type, Value};

/// The most bytes that are taken off either end.
const MOST_BYTES: u64 = 128;

pub(crate) fn split(module: &Module, function: Value) {
    if function.entry_block().instructions().any(|it| it.is(Opcode::Alloca)) {
        // A check may be on one copy of an index, and a loop end at another.
        function.run("early-cse");
    }
    let slots = function.entry_block().instructions().filter(|it| it.is(Opcode::Alloca));
    let slots: Vec<_> = slots.filter_map(|slot| Slot::of(module, slot)).collect();
    let flow = (!slots.is_empty()).then(|| Flow::of(function)).filter(Flow::is_reducible);
    let Some(flow) = flow else { return };
    let mut model = Model::new(module, &flow, flow.order[0]);
    let ranges = Ranges::of(&flow);
    let cuts: Vec<_> = slots.iter().map(|slot| slot.array(module, &mut model, ranges.as_ref())).collect();
    let mut any = false;
    for (slot, array) in slots.iter().zip(cuts).filter(|(slot, array)| *array != (0, slot.size)) {
        // Splitting one slot may have replaced the copies between it and this one.
        any |= Slot::of(module, slot.start).inspect(|slot| slot.split(array)).is_some();
    }
    if any {
        llvm_passes::after_splitting(function);
        twins::join(function);
    }
    copies::read_in_place(module, function);
}

impl Slot {
    /// The bytes that computed addresses may reach, widened so that no load or store crosses their ends.
    fn array(&self, module: &Module, model: &mut Model<'_>, ranges: Option<&Ranges<'_>>) -> (u64, u64) {
        let scalars = || self.fixed.iter().filter(|it| !it.0.user.is(Opcode::Call));
        let mut cuts: Vec<_> =
            scalars().flat_map(|&(access, offset)| [offset, offset + access.size]).collect();
        cuts.retain(|&cut| scalars().all(|&(access, offset)| cut <= offset || cut >= offset + access.size));
        cuts.sort_unstable();
        cuts.dedup();
        let mut holds = |low, high| self.is_indexed_within(module, model, ranges, (low, high));
        let early: Vec<_> = cuts.iter().copied().filter(|cut| (1..=MOST_BYTES).contains(cut)).collect();
        let low = early[..early.partition_point(|&cut| holds(cut, self.size))].last().copied().unwrap_or(0);
        cuts.retain(|&cut| cut > low && cut < self.size && cut + MOST_BYTES >= self.size);
        cuts.reverse();
        (low, cuts[..cuts.partition_point(|&cut| holds(low, cut))].last().copied().unwrap_or(self.size))
    }

    /// Whether all computed addresses reach only the bytes `low..high`.
    pub(super) fn is_indexed_within(
        &self,
        module: &Module,
        model: &mut Model<'_>,
        ranges: Option<&Ranges<'_>>,
        (low, high): (u64, u64),
    ) -> bool {
        self.computed.iter().all(|access| {
            let last = high.checked_sub(access.size);
            let address = access.address();
            let reach = ranges.and_then(|ranges| self.reach(module, ranges, address, access.user.block()));
            last.is_some_and(|last| {
                reach.is_some_and(|it| low <= it.low && it.high <= last)
                    || model.is_offset_within(address, self.start, (low, last), access.user.block())
            })
        })
    }

    /// The offsets that an address has in a block, if each index on the way there has an interval.
    fn reach(&self, module: &Module, ranges: &Ranges<'_>, address: Value, block: Block) -> Option<Interval> {
        if address == self.start {
            return Some(Interval::new(0, 0));
        }
        let is_step = address.is(Opcode::Gep)
            && address.operand_count() == 2
            && address.operand(1).ty() == Type::int(64);
        let index = is_step.then(|| ranges.at(address.operand(1), block))??;
        let size = module.size_of(address.gep_type());
        let bytes = index.binary(Opcode::Mul, Interval::new(size, size), 64);
        Some(self.reach(module, ranges, address.operand(0), block)?.binary(Opcode::Add, bytes, 64))
    }

    /// Moves the fixed accesses outside `low..high` to a second slot of the same layout.
    fn split(&self, (low, high): (u64, u64)) {
        let fields = Builder::before(self.start).alloca(Type::bytes(self.size), self.start.align());
        for &(access, offset) in &self.fixed {
            let (b, end) = (Builder::before(access.user), offset + access.size);
            let parts = [(0, low, fields), (low, high, self.start), (high, self.size, fields)];
            let parts = parts.map(|(from, to, slot)| (from.max(offset), to.min(end), slot));
            let mut parts = parts.into_iter().filter(|part| part.0 < part.1);
            if !access.user.is(Opcode::Call) {
                let slot = parts.next().map_or(self.start, |part| part.2);
                access.user.set_operand(access.operand, b.offset(slot, Value::u64(offset)));
                continue;
            }
            for (from, to, slot) in parts {
                let (part, skipped) = (access.user, from - offset);
                let address = |operand: u32| match operand == access.operand {
                    true => b.offset(slot, Value::u64(from)),
                    false => b.offset(part.operand(operand), Value::u64(skipped)),
                };
                let align = |operand| {
                    let known =
                        part.attr(crate::llvm::Slot::Param(operand), "align").map_or(1, |it| it.int_value());
                    1 << (known | skipped).trailing_zeros()
                };
                if part.operand(1).ty().is_ptr() {
                    b.memcpy(address(0), align(0), address(1), align(1), Value::u64(to - from));
                } else {
                    b.memset(address(0), align(0), part.operand(1), Value::u64(to - from));
                }
            }
            access.user.erase();
        }
    }
}
