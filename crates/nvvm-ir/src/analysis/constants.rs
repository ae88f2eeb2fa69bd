//! Works out the values that depend only on constants and on what a loop's phis hold.

use rustc_hash::FxHashMap;

use super::intrinsic_name;
use crate::llvm::{Block, Builder, IntCmp, Module, Opcode, Slot, Value};

/// Where the one object is taken to lie whose addresses are followed.
const BASE: u64 = 1 << 40;

pub(super) struct Constants<'a> {
    /// It only folds: every operand is a constant.
    folder: Builder,
    pub(super) known: FxHashMap<Value, Option<Value>>,
    /// With this, addresses in one object are numbers too, which serve only to be compared.
    module: Option<&'a Module>,
    object: Option<Value>,
}

impl<'a> Constants<'a> {
    pub(super) fn new(block: Block) -> Self {
        Self {
            folder: Builder::before(block.terminator()),
            known: FxHashMap::default(),
            module: None,
            object: None,
        }
    }

    pub(super) fn with_addresses(self, module: &'a Module) -> Self {
        Self { module: Some(module), ..self }
    }

    pub(super) fn value(&mut self, value: Value) -> Option<Value> {
        self.at_depth(value, 0)
    }

    /// What a phi gets from a block.
    pub(super) fn arriving(&mut self, phi: Value, from: Block) -> Option<Value> {
        self.value(phi.incoming().iter().find(|edge| edge.1 == from)?.0)
    }

    fn at_depth(&mut self, value: Value, depth: u32) -> Option<Value> {
        if !value.is_instruction() {
            return if value.ty().is_ptr() {
                self.address(value, depth)
            } else {
                value.as_uint().map(|_| value)
            };
        }
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let result = match value.ty().is_ptr() && !value.is(Opcode::Select) {
            _ if depth >= 16 => None,
            true => self.address(value, depth),
            false => self.compute(value, depth).filter(|result| result.as_uint().is_some()),
        };
        self.known.insert(value, result);
        result
    }

    fn address(&mut self, address: Value, depth: u32) -> Option<Value> {
        let module = self.module?;
        if address == address.ty().zero() {
            return Some(Value::u64(0));
        } else if address.is(Opcode::Gep) && address.is_inbounds() && address.operand_count() == 2 {
            let (base, count) = (
                self.at_depth(address.operand(0), depth + 1)?,
                self.at_depth(address.operand(1), depth + 1)?,
            );
            let bytes = count.as_int()?.checked_mul(module.size_of(address.gep_type()).into())?;
            return Some(Value::u64(
                (base.as_uint()? as u64).checked_add_signed(i32::try_from(bytes).ok()?.into())?,
            ));
        }
        let is_reference = address
            .param_index()
            .is_some_and(|it| address.param_owner().attr(Slot::Param(it), "nonnull").is_some());
        let is_object = address.is(Opcode::Alloca) || is_reference;
        (is_object && *self.object.get_or_insert(address) == address).then(|| Value::u64(BASE))
    }

    fn compute(&mut self, value: Value, depth: u32) -> Option<Value> {
        let opcode = value.opcode().filter(|_| value.ty().is_int() || value.ty().is_ptr())?;
        let is_resize = matches!(opcode, Opcode::ZExt | Opcode::SExt | Opcode::Trunc);
        let order = match intrinsic_name(value).as_deref() {
            Some("umin") => Some(IntCmp::Ult),
            Some("umax") => Some(IntCmp::Ugt),
            Some("smin") => Some(IntCmp::Slt),
            Some("smax") => Some(IntCmp::Sgt),
            _ => None,
        };
        let mut operand = |index| self.at_depth(value.operand(index), depth + 1);
        if opcode == Opcode::Select {
            let chosen = if operand(0)? == Value::bool(true) { 1 } else { 2 };
            return operand(chosen);
        } else if opcode == Opcode::Freeze {
            return operand(0);
        } else if is_resize {
            let source = operand(0)?;
            return Some(self.folder.cast(opcode, source, value.ty()));
        } else if !(opcode.is_binary() || opcode == Opcode::ICmp || order.is_some()) {
            return None;
        }
        let (left, right, b) = (operand(0)?, operand(1)?, &self.folder);
        Some(match order {
            Some(order) => b.select(b.icmp(order, left, right), left, right),
            None if opcode == Opcode::ICmp => b.icmp(value.int_cmp(), left, right),
            None => b.binary(opcode, left, right),
        })
    }
}
