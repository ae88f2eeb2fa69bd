//! Loads neighbouring fields of one aligned element of a `&[T]` at once.
//!
//! LLVM splits the copy of a struct and moves each field's load to its use, where it waits for memory again.

use indexmap::IndexMap;

use super::precondition::{fast_alignment, is_fast};
use crate::analysis::{Flow, Slice, is_never_written, slices};
use crate::llvm::{Builder, Module, Opcode, Type, Value};

/// The widest load of a GPU.
const WIDEST: u64 = 16;

/// How many times a part of a part of a slice may have been taken.
const DEEPEST: u32 = 3;

/// As much of an element as one load can take.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Part {
    element: Value,
    start: i64,
    size: u64,
}

struct Fields<'a> {
    module: &'a Module,
    flow: Flow,
    slices: Vec<Slice>,
    /// Those whose elements have a greater alignment in the fast body, with that.
    fast_slices: Vec<Slice>,
}

pub(crate) fn load_together(module: &Module, kernel: Value) {
    let aligned = |slice: Slice| {
        Some(Slice {
            align: 1 << (fast_alignment(slice.start)? | slice.readable_size).trailing_zeros(),
            ..slice
        })
    };
    let fast_slices = slices(kernel).into_iter().filter_map(aligned).collect();
    let fields = Fields { module, flow: Flow::of(kernel), slices: slices(kernel), fast_slices };
    let groups = fields.groups();
    let has_moved =
        fields.loads().into_iter().filter_map(|load| fields.load_on_each_way(load, &groups)).count() > 0;
    for (part, loads) in if has_moved { fields.groups() } else { groups } {
        fields.join(part, loads);
    }
}

impl Fields<'_> {
    fn loads(&self) -> Vec<Value> {
        let instructions = self.flow.order.iter().flat_map(|block| block.instructions());
        instructions.filter(|it| it.is(Opcode::Load) && it.is_simple()).collect()
    }

    /// The part that holds a value of this type, this far past an address, and the value's offset in it.
    fn part(&self, address: Value, further: u64, ty: Type) -> Option<(Part, u64)> {
        let (element, offset) = self.without_offset(address);
        let is_fast = element.is_instruction() && is_fast(&self.flow, element.block());
        let slices = if is_fast { &self.fast_slices[..] } else { &[] }.iter().chain(&self.slices);
        let slice = { slices }.find(|slice| self.steps_from(slice, element, DEEPEST))?;
        let (size, length) = (slice.align.min(WIDEST) as i64, self.module.size_of(ty) as i64);
        let offset = offset + further as i64;
        let is_field =
            (ty.is_int() && matches!(ty.bits(), 8 | 16)) || (matches!(ty.bits(), 32 | 64) && !ty.is_ptr());
        (is_field && size >= 4 && size > length && offset % length == 0 && is_never_written(element))
            .then_some((
                Part { element, start: offset - offset.rem_euclid(size), size: size as u64 },
                offset.rem_euclid(size) as u64,
            ))
    }

    /// An address as another, and the constant bytes past that.
    fn without_offset(&self, address: Value) -> (Value, i64) {
        // Behind a loop, LLVM puts a phi of one value.
        if address.is_instruction() && address.is(Opcode::Phi) && address.operand_count() == 1 {
            return self.without_offset(address.operand(0));
        }
        let bytes = is_step(&address).then(|| {
            i32::try_from(
                address.operand(1).as_int()?.checked_mul(self.module.size_of(address.gep_type()).into())?,
            )
            .ok()
        });
        let Some(bytes) = bytes.flatten() else { return (address, 0) };
        let (base, offset) = self.without_offset(address.operand(0));
        (base, offset + i64::from(bytes))
    }

    /// Whether an address lies whole parts from the start of a slice that may be read at any time.
    fn steps_from(&self, slice: &Slice, address: Value, depth: u32) -> bool {
        let zeros =
            || self.module.size_of(address.gep_type()).trailing_zeros() + low_zeros(address.operand(1));
        slice.readable_size > 0
            && slice.readable_size.is_multiple_of(slice.align)
            && is_step(&address)
            && zeros() >= slice.align.min(WIDEST).ilog2()
            && (address.operand(0) == slice.start
                || (depth > 0 && self.steps_from(slice, address.operand(0), depth - 1)))
    }

    /// The loads of each part, in order, with their offsets in it.
    fn groups(&self) -> IndexMap<Part, Vec<(Value, u64)>> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for load in self.loads() {
            if let Some((part, offset)) = self.part(load.operand(0), 0, load.ty()) {
                groups.entry(part).or_default().push((load, offset));
            }
        }
        groups
    }

    /// Moves a load from whichever element a search has found to each way there, if each has read that part already.
    fn load_on_each_way(&self, load: Value, groups: &IndexMap<Part, Vec<(Value, u64)>>) -> Option<()> {
        let (found, further) = base_of(self.module, load.operand(0))?;
        let ways = (found.is_instruction() && found.is(Opcode::Phi)).then(|| found.incoming())?;
        let is_read = |&(start, from): &(Value, _)| {
            let first = self.part(start, further, load.ty()).and_then(|it| Some(groups.get(&it.0)?[0].0));
            first.is_some_and(|first| self.flow.dominates(first.block(), from))
        };
        if ways.len() < 2 || !ways.iter().all(is_read) {
            return None;
        }
        // A switch may have several edges from one block, which must bring the same value.
        let mut loaded = IndexMap::new();
        for &(start, from) in &ways {
            let (b, align) = (Builder::before(from.terminator()), self.module.size_of(load.ty()) as u32);
            loaded
                .entry(from)
                .or_insert_with(|| b.load(load.ty(), b.offset(start, Value::u64(further)), align));
        }
        let edges: Vec<_> = ways.iter().map(|&(_, from)| (loaded[&from], from)).collect();
        load.replace_uses_with(Builder::before(found).phi(load.ty(), &edges));
        Some(())
    }

    fn join(&self, Part { element, start, size }: Part, mut loads: Vec<(Value, u64)>) {
        let first = loads[0].0;
        loads.retain(|(load, _)| self.flow.dominates(first.block(), load.block()));
        // libnvvm joins the loads of one block by itself, but takes bytes apart in twice the instructions.
        let has_bytes = loads.iter().filter(|(load, _)| load.ty().bits() == 8).count() > 1;
        if !has_bytes && loads.iter().all(|(load, _)| load.block() == first.block()) {
            return;
        }
        let (b, word) = (Builder::before(first), Type::int(32));
        let ty = if size == 4 { word } else { word.vector(size as u32 / 4) };
        // The precondition may know better, and libnvvm then joins neighbouring parts.
        let known =
            loads.iter().filter(|it| it.1 == 0 && it.0.block() == first.block()).map(|it| it.0.align());
        let whole =
            b.load(ty, b.offset(element, Value::u64(start as u64)), known.fold(size as u32, u32::max));
        let fields: Vec<_> =
            loads.iter().map(|&(load, offset)| field(&b, whole, offset, load.ty())).collect();
        loads.into_iter().zip(fields).for_each(|((load, _), field)| load.replace_with(field));
    }
}

fn field(b: &Builder, words: Value, offset: u64, ty: Type) -> Value {
    let low = if words.ty().is_int() { words } else { b.extract_lane(words, offset / 4) };
    match ty.bits() {
        64 => b.reinterpret(b.pack(low.ty().vector(2), &[low, b.extract_lane(words, offset / 4 + 1)]), ty),
        32 => b.reinterpret(low, ty),
        _ => b.resize(b.lshr(low, Value::u32(offset as u32 % 4 * 8)), ty, false),
    }
}

/// The element of a `&[T]` that an instruction loads a part of, which it may do wherever that element is known to exist.
pub(super) fn readable_element<'a>(
    module: &Module,
    slices: &'a [Slice],
    load: Value,
) -> Option<(Value, &'a Slice)> {
    let address = (load.is(Opcode::Load) && load.is_simple()).then(|| load.operand(0))?;
    let (element, offset) = field_of(module, address)?;
    let size = module.size_of(element.gep_type());
    let slice = slices.iter().find(|it| it.start == element.operand(0) && it.readable_size == size)?;
    // The load's alignment may have been derived from a check.
    let is_aligned = [slice.align, size, offset].iter().all(|it| it.is_multiple_of(load.align().into()));
    let is_inside = offset + module.size_of(load.ty()) <= size && element.operand(1).ty().bits() == 64;
    (is_aligned && is_inside && is_never_written(element)).then_some((element, slice))
}

/// How many of a number's lowest bits are known to be zero.
fn low_zeros(number: Value) -> u32 {
    let constant = || number.operand(1).as_uint();
    match number.opcode().filter(|_| number.is_instruction()) {
        Some(Opcode::ZExt | Opcode::SExt) => low_zeros(number.operand(0)),
        Some(Opcode::Shl) => constant().map_or(0, |count| count.min(64) as u32),
        Some(Opcode::Mul) => constant().map_or(0, u128::trailing_zeros),
        _ => number.as_uint().map_or(0, u128::trailing_zeros),
    }
}

pub(super) fn is_step(address: &Value) -> bool {
    address.is_instruction() && address.is(Opcode::Gep) && address.operand_count() == 2
}

/// Where a `getelementptr` with one index starts, and the bytes by which it goes forwards, if they are constant. Any other
/// address is its own base.
pub(super) fn base_of(module: &Module, address: Value) -> Option<(Value, u64)> {
    if !is_step(&address) {
        return Some((address, 0));
    }
    let count = u32::try_from(address.operand(1).as_uint()?).ok()?;
    Some((address.operand(0), u64::from(count) * module.size_of(address.gep_type())))
}

/// An address as the instruction that indexes an array, and a constant offset into the element.
pub(super) fn field_of(module: &Module, address: Value) -> Option<(Value, u64)> {
    let simple = |mut value: Value| {
        // Behind a loop, LLVM puts a phi of one value.
        if value.is_instruction() && value.is(Opcode::Phi) && value.operand_count() == 1 {
            value = value.operand(0);
        }
        Some(value).filter(is_step)
    };
    let address = simple(address)?;
    match address.operand(1).as_uint() {
        Some(_) => base_of(module, address).and_then(|(base, offset)| Some((simple(base)?, offset))),
        None => Some((address, 0)),
    }
}
