//! Variables. Each is printed as bytes and pointers, because libnvvm lays out some other types wrongly.

use super::types::Ty;
use super::{Printer, join, put_line, quote};
use crate::llvm::{Module, Value, ValueKind};
use crate::space;

enum Piece {
    Bytes(Vec<u8>),
    Zeros(u64),
    /// A pointer, or an integer computed from one.
    Address(Value),
}

/// An initial value, as a sequence without padding.
struct Image<'a> {
    module: &'a Module,
    pieces: Vec<Piece>,
    size: u64,
}

impl Image<'_> {
    fn bytes(&mut self, bytes: &[u8]) {
        self.size += bytes.len() as u64;
        match self.pieces.last_mut() {
            Some(Piece::Bytes(last)) => last.extend(bytes),
            _ => self.pieces.push(Piece::Bytes(bytes.to_vec())),
        }
    }

    fn pad_to(&mut self, size: u64) {
        match size.saturating_sub(self.size) {
            0 => {}
            short @ 1..64 => self.bytes(&vec![0; short as usize]),
            long => {
                self.pieces.push(Piece::Zeros(long));
                self.size = size;
            }
        }
    }

    fn add(&mut self, value: Value) {
        let (ty, start) = (value.ty(), self.size);
        let size = self.module.size_of(ty);
        match value.kind() {
            ValueKind::Zero | ValueKind::Undef => {}
            ValueKind::Int | ValueKind::Float if ty.bits() <= 128 => {
                self.bytes(&value.float_bits().unwrap_or(0).to_le_bytes()[..size as usize]);
            }
            ValueKind::Aggregate => match value.as_bytes() {
                Some(bytes) => self.bytes(bytes),
                None => {
                    for index in 0..ty.count() {
                        self.pad_to(start + self.module.offset_of(ty, index));
                        self.add(value.member(index).expect("the index is in range"));
                    }
                }
            },
            _ => {
                self.pieces.push(Piece::Address(value));
                self.size += size;
            }
        }
        self.pad_to(start + size);
    }
}

impl Piece {
    fn ty(&self) -> String {
        match self {
            Self::Bytes(bytes) => format!("[{} x i8]", bytes.len()),
            Self::Zeros(count) => format!("[{count} x i8]"),
            Self::Address(value) => Ty(value.ty()).to_string(),
        }
    }
}

impl Printer<'_> {
    pub(super) fn globals(&mut self) {
        let images: Vec<_> =
            self.own(self.module.globals()).into_iter().map(|global| (global, self.image(global))).collect();
        for (global, pieces) in &images {
            let ty = match &pieces[..] {
                [] => "[0 x i8]".to_owned(),
                [only] => only.ty(),
                _ => format!("<{{ {} }}>", join(pieces.iter().map(Piece::ty))),
            };
            self.contents.insert(*global, ty);
        }
        for (global, pieces) in images {
            let address_space = global.ty().address_space();
            let value = match &pieces[..] {
                [] => String::new(),
                _ if address_space == space::SHARED => " undef".to_owned(),
                [only] => format!(" {}", self.piece(only)),
                _ => format!(
                    " <{{ {} }}>",
                    join(pieces.iter().map(|it| format!("{} {}", it.ty(), self.piece(it))))
                ),
            };
            let is_common = self.part.is_some_and(|part| part.common.contains(&global));
            let linkage = match (global.is_declaration(), global.is_external() || is_common) {
                (true, _) => "external ",
                (false, true) => "",
                (false, false) => "internal ",
            };
            let kind = match (global.is_set_by_host(), global.is_immutable()) {
                (true, _) => "externally_initialized global",
                (false, true) => "constant",
                (false, false) => "global",
            };
            let word = if global.is_immutable() { 1 } else { 4 };
            let align = global.align().max(self.module.align_of(global.value_type()).min(8)).max(word);
            let (name, ty) = (&self.symbols[&global], &self.contents[&global]);
            put_line!(
                self.out,
                "{name} = {linkage}addrspace({address_space}) {kind} {ty}{value}, align {align}"
            );
        }
    }

    fn image(&self, global: Value) -> Vec<Piece> {
        let mut image = Image { module: self.module, pieces: Vec::new(), size: 0 };
        if let Some(value) = global.initializer() {
            image.add(value);
            // A one-byte atomic updates the word around it. The host sees the size of an external variable.
            let word = if global.is_immutable() || global.is_external() { 1 } else { 4 };
            image.pad_to(image.size.max(1).next_multiple_of(word));
        }
        image.pieces
    }

    fn piece(&self, piece: &Piece) -> String {
        match piece {
            Piece::Bytes(bytes) => format!("c{}", quote(bytes)),
            Piece::Zeros(_) => "zeroinitializer".to_owned(),
            Piece::Address(value) => self.value(*value),
        }
    }
}
