//! Instructions.

use super::function::flags;
use super::types::{PointerTo, Ty};
use super::{Printer, join, put_line, quote};
use crate::debug_info;
use crate::llvm::{Block, Metadata, Opcode, Slot, Type, Value, ValueKind};

impl Printer<'_> {
    pub(super) fn instruction(&mut self, instruction: Value) {
        let opcode = instruction.opcode().expect("an instruction has an opcode");
        let (keyword, ty) = (opcode.keyword(), instruction.ty());
        let operand = |index| instruction.operand(index);
        let volatile = || if instruction.is_volatile() { " volatile" } else { "" };
        let location = self.location_suffix(instruction);
        let text = match opcode {
            Opcode::Ret if instruction.operand_count() == 0 => "ret void".to_owned(),
            Opcode::Br => {
                let targets = instruction.successors().map(|target| self.label(target));
                let list = join(instruction.condition().map(|it| self.typed(it)).into_iter().chain(targets));
                format!("br {list}{}", self.loop_hints(instruction))
            }
            Opcode::Switch => {
                let mut targets = instruction.successors().map(|target| self.label(target)).enumerate();
                let (_, default) = targets.next().expect("a switch has a default");
                let cases = targets
                    .map(|(index, to)| format!(" {}, {to}", self.typed(instruction.case_value(index))));
                let switch =
                    format!("switch {}, {default} [{} ]", self.typed(operand(0)), cases.collect::<String>());
                switch + &self.loop_hints(instruction)
            }
            Opcode::Phi => {
                let edge = |(value, from)| format!("[ {}, %b{} ]", self.value(value), self.blocks[&from]);
                format!("phi {} {}", Ty(ty), join(instruction.incoming().into_iter().map(edge)))
            }
            Opcode::Alloca => {
                let slot = Ty(instruction.allocated_type());
                let count = if operand(0).as_uint() == Some(1) {
                    String::new()
                } else {
                    format!(", {}", self.typed(operand(0)))
                };
                put_line!(
                    self.out,
                    "  %s{} = alloca {slot}{count}, align {}",
                    self.locals[&instruction],
                    instruction.align()
                );
                format!("bitcast {slot}* %s{} to i8*", self.locals[&instruction])
            }
            Opcode::Load => {
                let pointer = self.pointer_to(ty, operand(0), &location);
                let invariant = match instruction.metadata("invariant.load") {
                    Some(_) => ", !invariant.load !{}",
                    None => "",
                };
                format!("load{} {}, {pointer}, align {}{invariant}", volatile(), Ty(ty), instruction.align())
            }
            Opcode::Store => {
                let pointer = self.pointer_to(operand(0).ty(), operand(1), &location);
                format!(
                    "store{} {}, {pointer}, align {}",
                    volatile(),
                    self.typed(operand(0)),
                    instruction.align()
                )
            }
            Opcode::Gep => self.gep(instruction, &location),
            Opcode::Call => match self.call(instruction, &location) {
                Some(text) => text,
                None => return,
            },
            Opcode::ICmp => format!("icmp {} {}", instruction.int_cmp().keyword(), self.pair(instruction)),
            Opcode::FCmp => format!("fcmp {} {}", instruction.float_cmp().keyword(), self.pair(instruction)),
            Opcode::ExtractValue | Opcode::InsertValue => {
                let operands = instruction.operands().map(|operand| self.typed(operand));
                format!(
                    "{keyword} {}",
                    join(operands.chain(instruction.indices().iter().map(u32::to_string)))
                )
            }
            Opcode::ShuffleVector => {
                let lane =
                    |lane: Option<u32>| lane.map_or("i32 undef".to_owned(), |lane| format!("i32 {lane}"));
                let (mask, count) = (join(instruction.shuffle_mask().into_iter().map(lane)), ty.count());
                format!(
                    "{keyword} {}, {}, <{count} x i32> <{mask}>",
                    self.typed(operand(0)),
                    self.typed(operand(1))
                )
            }
            // As a sum, libnvvm can fold it into an address.
            Opcode::Or if instruction.is_disjoint() => format!("add nuw nsw {}", self.pair(instruction)),
            _ if opcode.is_binary() => {
                let flags = [
                    (instruction.is_nuw(), " nuw"),
                    (instruction.is_nsw(), " nsw"),
                    (instruction.is_exact(), " exact"),
                ];
                let flags: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
                format!("{keyword}{flags} {}", self.pair(instruction))
            }
            _ if opcode.is_cast() => format!("{keyword} {} to {}", self.typed(operand(0)), Ty(ty)),
            _ => format!("{keyword} {}", join(instruction.operands().map(|operand| self.typed(operand)))),
        };
        if ty.is_void() {
            put_line!(self.out, "  {}{location}", text.trim_end());
        } else {
            put_line!(self.out, "  %v{} = {text}{location}", self.locals[&instruction]);
        }
    }

    fn label(&self, block: Block) -> String {
        format!("label %b{}", self.blocks[&block])
    }

    /// Two operands that share a type.
    fn pair(&self, instruction: Value) -> String {
        format!("{}, {}", self.typed(instruction.operand(0)), self.value(instruction.operand(1)))
    }

    /// Prints an instruction that only the typed dialect needs, and returns its name.
    fn temporary(&mut self, text: String, location: &str) -> String {
        self.temporaries += 1;
        put_line!(self.out, "  %t{} = {text}{location}", self.temporaries);
        format!("%t{}", self.temporaries)
    }

    /// `pointer` as a typed operand that points to a `pointee`.
    fn pointer_to(&mut self, pointee: Type, pointer: Value, location: &str) -> String {
        if pointee == Type::int(8) {
            return self.typed(pointer);
        }
        let ty = PointerTo(Ty(pointee), pointer.ty());
        format!("{ty} {}", self.temporary(format!("bitcast {} to {ty}", self.typed(pointer)), location))
    }

    fn gep(&mut self, gep: Value, location: &str) -> String {
        let base = self.pointer_to(gep.gep_type(), gep.operand(0), location);
        let indices: String =
            gep.operands().skip(1).map(|index| format!(", {}", self.typed(index))).collect();
        let inbounds = if gep.is_inbounds() { " inbounds" } else { "" };
        let text = format!("getelementptr{inbounds} {}, {base}{indices}", Ty(gep.gep_type()));
        let reached = gep
            .operands()
            .skip(2)
            .fold(gep.gep_type(), |ty, index| ty.member(index.as_uint().unwrap_or(0) as u64));
        if reached == Type::int(8) {
            return text;
        }
        format!(
            "bitcast {} {} to {}",
            PointerTo(Ty(reached), gep.ty()),
            self.temporary(text, location),
            Ty(gep.ty())
        )
    }

    fn call(&mut self, call: Value, location: &str) -> Option<String> {
        let (callee, signature) = (call.callee(), call.call_type());
        let target = match callee.kind() {
            ValueKind::Asm => {
                let effect = if callee.asm_has_side_effects() { " sideeffect" } else { "" };
                format!("asm{effect} {}, {}", quote(callee.asm_text()), quote(callee.asm_constraints()))
            }
            ValueKind::Function if callee.name() == debug_info::DECLARE => return self.declare(call),
            ValueKind::Function if callee.value_type() == signature => self.symbols[&callee].clone(),
            _ => self.temporary(format!("bitcast {} to {}*", self.typed(callee), Ty(signature)), location),
        };
        let copies = target.starts_with("@llvm.mem");
        let args = join(call.args().into_iter().enumerate().map(|(index, arg)| {
            match call.attr(Slot::Param(index), "align").filter(|_| copies) {
                Some(align) => format!("{} align {} {}", Ty(arg.ty()), align.int_value(), self.value(arg)),
                None => self.typed(arg),
            }
        }));
        Some(format!("call {} {target}({args}){}", Ty(signature.result()), flags(call)))
    }

    /// The unrolling properties of the loop that a branch closes.
    fn loop_hints(&mut self, branch: Value) -> String {
        let Some(id) = branch.metadata("llvm.loop") else { return String::new() };
        if !self.node_numbers.contains_key(&id) {
            let property = |node: Metadata| {
                let items = node.items();
                let name =
                    (*items.first()?)?.as_string().filter(|name| name.starts_with("llvm.loop.unroll."))?;
                let count = items.get(1).and_then(|item| (*item)?.as_constant());
                Some(format!(
                    ", !{{!\"{name}\"{}}}",
                    count.map(|it| format!(", {}", self.typed(it))).unwrap_or_default()
                ))
            };
            let properties: String = id.items().into_iter().skip(1).flatten().filter_map(property).collect();
            if properties.is_empty() {
                return properties;
            }
            let number = self.add_node(format!("distinct !{{!{}{properties}}}", self.nodes.len()));
            self.node_numbers.insert(id, number);
        }
        format!(", !llvm.loop !{}", self.node_numbers[&id])
    }
}
