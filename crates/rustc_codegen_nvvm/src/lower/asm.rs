//! `asm!`.

use nvvm_ir::llvm::{Attr, Block, Memory, Slot, Type, Value};
use rustc_ast::{InlineAsmOptions, InlineAsmTemplatePiece};
use rustc_codegen_ssa::mir::operand::OperandValue;
use rustc_codegen_ssa::traits::*;
use rustc_middle::ty::Instance;
use rustc_span::Span;
use rustc_target::asm::{InlineAsmRegClass, InlineAsmRegOrRegClass, NvptxInlineAsmRegClass};

use super::{Bx, Cx};

/// The type and constraint of the register that holds a `value`. A narrower value is zero-extended.
fn register(class: InlineAsmRegOrRegClass, value: Option<Type>) -> (Type, &'static str) {
    match class.reg_class() {
        InlineAsmRegClass::Nvptx(NvptxInlineAsmRegClass::reg16) => (Type::int(16), "h"),
        InlineAsmRegClass::Nvptx(NvptxInlineAsmRegClass::reg32) if value == Some(Type::f32()) => {
            (Type::f32(), "f")
        }
        InlineAsmRegClass::Nvptx(NvptxInlineAsmRegClass::reg32) => (Type::int(32), "r"),
        _ if value == Some(Type::f64()) => (Type::f64(), "d"),
        _ if value == Some(Type::ptr()) => (Type::ptr(), "l"),
        _ => (Type::int(64), "l"),
    }
}

/// Whether assembly is one instruction that involves no other thread. Any other may wait for some, and is never copied.
fn is_arithmetic(text: &str) -> bool {
    const OPERATIONS: &str = "abs add cvt ex2 fma lg2 mad max min mul neg prmt rcp rsqrt sqrt sub tanh";
    let operation = text.trim_start().split(['.', ' ']).next();
    text.matches(';').count() == 1 && OPERATIONS.split(' ').any(|known| Some(known) == operation)
}

impl Bx<'_, '_> {
    fn fit(&self, value: Value, to: Type) -> Value {
        if value.ty() == to {
            return value;
        }
        let bits = self.ll.reinterpret(value, Type::int(value.ty().bits()));
        self.ll.reinterpret(self.ll.resize(bits, Type::int(to.bits()), false), to)
    }

    /// The name of a function or variable that only assembly text refers to.
    fn pin(&self, symbol: Option<Value>) -> String {
        let Some(symbol) = symbol.filter(|it| it.kind() != nvvm_ir::llvm::ValueKind::Undef) else {
            return String::new();
        };
        symbol.set_external(true);
        symbol.name()
    }
}

impl<'tcx> AsmBuilderMethods<'tcx> for Bx<'_, 'tcx> {
    fn codegen_inline_asm(
        &mut self,
        template: &[InlineAsmTemplatePiece],
        operands: &[InlineAsmOperandRef<'tcx, Self>],
        options: InlineAsmOptions,
        _: &[Span],
        _: Instance<'_>,
        next: Option<Block>,
        _: Option<(Block, Option<&()>)>,
    ) {
        // LLVM numbers the outputs first, and then the inputs.
        let mut spellings = vec![String::new(); operands.len()];
        let (mut constraints, mut outputs, mut ties) = (Vec::new(), Vec::new(), Vec::new());
        for (index, operand) in operands.iter().enumerate() {
            let (class, late, input, place) = match operand {
                InlineAsmOperandRef::Out { reg, late, place } => (*reg, *late, None, *place),
                InlineAsmOperandRef::InOut { reg, late, in_value, out_place } => {
                    (*reg, *late, Some(in_value), *out_place)
                }
                _ => continue,
            };
            let layout = input.map(|it| it.layout).or(place.map(|it| it.layout));
            let (ty, letter) = register(class, layout.map(|layout| self.immediate_backend_type(layout)));
            spellings[index] = format!("${{{}}}", outputs.len());
            ties.extend(input.map(|input| (outputs.len(), self.fit(input.immediate(), ty))));
            constraints.push(format!("={}{letter}", if late { "" } else { "&" }));
            outputs.push((ty, place));
        }
        let mut inputs = Vec::new();
        for (operand, spelling) in operands.iter().zip(&mut spellings) {
            let literal = |text: &str| text.replace('$', "$$");
            match operand {
                InlineAsmOperandRef::In { reg, value } => {
                    let (ty, letter) = register(*reg, Some(value.immediate().ty()));
                    *spelling = format!("${{{}}}", constraints.len());
                    constraints.push(letter.to_owned());
                    inputs.push(self.fit(value.immediate(), ty));
                }
                InlineAsmOperandRef::Const { string } => *spelling = literal(string),
                InlineAsmOperandRef::SymFn { instance } => {
                    let function = self.function(*instance);
                    *spelling = literal(&self.pin(Some(function)));
                    // libnvvm declares a function ahead of its definition only for a use that it can see.
                    constraints.push("l".to_owned());
                    inputs.push(function);
                }
                InlineAsmOperandRef::SymStatic { def_id } => {
                    *spelling = literal(&self.pin(self.static_variable(*def_id)))
                }
                InlineAsmOperandRef::Label { .. } => self.error("`asm!` cannot jump to Rust labels on a GPU"),
                InlineAsmOperandRef::Out { .. } | InlineAsmOperandRef::InOut { .. } => {}
            }
        }
        constraints.extend(ties.iter().map(|(output, _)| output.to_string()));
        inputs.extend(ties.iter().map(|(_, input)| input));
        if !options.contains(InlineAsmOptions::NOMEM) {
            constraints.push("~{memory}".to_owned());
        }

        let text = template.iter().map(|piece| match piece {
            InlineAsmTemplatePiece::String(text) => text.replace('$', "$$"),
            InlineAsmTemplatePiece::Placeholder { operand_idx, .. } => spellings[*operand_idx].clone(),
        });
        let text: String = text.collect();
        if !text.is_ascii() {
            self.error("PTX is ASCII, but this `asm!` holds other characters");
        }
        let result = match outputs[..] {
            [] => Type::void(),
            [(only, _)] => only,
            _ => Type::structure(&outputs.iter().map(|output| output.0).collect::<Vec<_>>(), false),
        };
        let is_pure = options.contains(InlineAsmOptions::PURE);
        let call = self.ll.asm(result, &text, &constraints.join(","), !is_pure, &inputs);
        if !(is_pure && options.contains(InlineAsmOptions::NOMEM) && is_arithmetic(&text)) {
            call.add_flags(&["convergent"]);
        }
        let memory = match (is_pure, options.contains(InlineAsmOptions::NOMEM)) {
            (true, true) => Some(Memory::None),
            (true, false) => Some(Memory::ReadOnly),
            (false, true) => Some(Memory::Hidden),
            (false, false) => None,
        };
        memory.into_iter().for_each(|memory| call.add_attr(Slot::Function, Attr::memory(memory)));
        if is_pure {
            call.add_flags(&["willreturn"]);
        }

        let values = if outputs.len() == 1 { vec![call] } else { self.ll.unpack(call) };
        for (value, place) in
            values.into_iter().zip(outputs).filter_map(|(value, output)| Some((value, output.1?)))
        {
            OperandValue::Immediate(self.fit(value, self.immediate_backend_type(place.layout)))
                .store(self, place);
        }
        if let Some(next) = next {
            self.br(next);
        }
    }
}

impl<'tcx> AsmCodegenMethods<'tcx> for Cx<'tcx> {
    fn codegen_global_asm(
        &mut self,
        _: &[InlineAsmTemplatePiece],
        _: &[GlobalAsmOperandRef<'tcx>],
        _: InlineAsmOptions,
        _: &[Span],
    ) {
        self.error("`global_asm!` is not supported on a GPU; use `asm!`");
    }

    fn mangled_name(&self, instance: Instance<'tcx>) -> String {
        self.function(instance).name()
    }
}
