//! The top level of a module: its statics and the heads of its functions.

mod body;

use ptx_syntax::{Error, Lexer, Literal, SourceFile, Token};
use rustc_hash::FxHashMap;

use crate::decode::Type;
use crate::launch::volume;
use crate::memory::{
    DYNAMIC_SHARED, FUNCTION_STRIDE, FUNCTION_WINDOW, Kind, Memory, SHARED_RANK_SHIFT, STATIC_SHARED,
};
use crate::program::{Function, Program, Slot, Space, Static};

/// The unmapped bytes after each shared static, in which an overrun is caught.
const SHARED_GAP: u64 = 256;

#[derive(Clone, Copy)]
enum Global {
    Function(u32),
    /// Its space and address, and its index in [`Program::shared`] if it has one.
    Variable(Space, u64, Option<u32>),
}

/// The type, name and size of a variable or parameter.
struct Declaration<'a> {
    name: &'a str,
    element: u8,
    align: u64,
    /// `None` for `name[]`.
    size: Option<u64>,
}

struct Parser<'a, 'm> {
    lexer: Lexer<'a>,
    program: Program,
    memory: &'m mut Memory,
    globals: FxHashMap<&'a str, Global>,
}

pub(crate) fn module(text: &str, memory: &mut Memory) -> Result<Program, crate::Error> {
    let mut parser = Parser {
        lexer: Lexer::new(text),
        program: Program::default(),
        memory,
        globals: FxHashMap::default(),
    };
    match parser.items() {
        Ok(()) => Ok(parser.program),
        Err(Error { line, message }) => {
            parser.program.release(parser.memory);
            Err(crate::Error::Syntax { line, message })
        }
    }
}

fn function_address(index: u32) -> u64 {
    FUNCTION_WINDOW + u64::from(index) * FUNCTION_STRIDE
}

/// What follows a state space: `.align 4 .b8 name[16]`.
fn declaration<'a>(lexer: &mut Lexer<'a>) -> Result<Declaration<'a>, Error> {
    let (mut element, mut lanes, mut align, mut pointer) = (None, 1, None, false);
    while let Token::Directive(name) = lexer.next {
        lexer.advance();
        match name {
            // After `.ptr`, the space and alignment are the pointee's.
            "ptr" => pointer = true,
            "global" | "shared" | "const" | "local" if pointer => {}
            "align" if pointer => drop(lexer.small()?),
            "align" => align = Some(u64::from(lexer.small()?)),
            "attribute" => lexer.skip_past(b')')?,
            "v2" => lanes = 2,
            "v4" => lanes = 4,
            _ => {
                element =
                    Some(Type::named(name).ok_or_else(|| lexer.error(format!("`.{name}` is not a type")))?)
            }
        }
    }
    let element = element.ok_or_else(|| lexer.unexpected("a type"))?.size();
    let name = lexer.word()?;
    let mut size = Some(u64::from(element) * lanes);
    let align = align.or(size).filter(|align| align.is_power_of_two());
    let align = align.ok_or_else(|| lexer.error("an alignment must be a power of two"))?;
    while lexer.eat(b'[') {
        let count = if lexer.next == Token::Mark(b']') { None } else { Some(lexer.integer()?) };
        size = size.zip(count).map(|(size, count)| size.saturating_mul(count));
        lexer.expect(b']')?;
    }
    Ok(Declaration { name, element, align, size })
}

fn parameter_list<'a>(lexer: &mut Lexer<'a>) -> Result<Vec<Declaration<'a>>, Error> {
    if !lexer.eat(b'(') {
        return Ok(Vec::new());
    }
    lexer.list(b')', |lexer| {
        if lexer.next != Token::Directive("param") {
            return Err(lexer.unexpected("`.param`"));
        }
        lexer.advance();
        declaration(lexer)
    })
}

impl<'a> Parser<'a, '_> {
    fn items(&mut self) -> Result<(), Error> {
        if self.lexer.next != Token::Directive("version") {
            return Err(self.lexer.unexpected("PTX, which starts with `.version`"));
        }
        let mut external = false;
        while self.lexer.next != Token::End {
            let Token::Directive(name) = self.lexer.next else {
                return Err(self.lexer.unexpected("a directive"));
            };
            self.lexer.advance();
            match name {
                "version" => drop(self.lexer.literal()?),
                "target" => while self.lexer.word().map(|_| self.lexer.eat(b','))? {},
                "address_size" if self.lexer.integer()? == 64 => {}
                "address_size" => return Err(self.lexer.error("only 64-bit addresses are supported")),
                "visible" | "weak" | "common" | "extern" => {}
                "file" => self.file()?,
                "section" => self.lexer.skip_past(b'}')?,
                "pragma" => self.lexer.skip_past(b';')?,
                "alias" => self.alias()?,
                "entry" | "func" => self.function(name == "entry")?,
                "global" | "const" | "shared" => {
                    let (name, global) = self.variable(name, external)?;
                    self.globals.insert(name, global);
                }
                _ => return Err(self.lexer.error(format!("the directive `.{name}` is not supported"))),
            }
            external = name == "extern";
        }
        Ok(())
    }

    fn file(&mut self) -> Result<(), Error> {
        let SourceFile { number, path } = SourceFile::read(&mut self.lexer)?;
        self.program.files.insert(number, path);
        Ok(())
    }

    fn alias(&mut self) -> Result<(), Error> {
        let [alias, target] = self.lexer.list(b';', Lexer::word)?[..] else {
            return Err(self.lexer.error("`.alias` takes two names"));
        };
        let (Some(&Global::Function(alias)), Some(&Global::Function(target))) =
            (self.globals.get(alias), self.globals.get(target))
        else {
            return Err(self.lexer.error("`.alias` takes two declared functions"));
        };
        let (target, name) =
            (&self.program.functions[target as usize], &self.program.functions[alias as usize].name);
        self.program.functions[alias as usize] = Function { name: name.clone(), ..target.clone() };
        Ok(())
    }

    fn variable(&mut self, space: &str, external: bool) -> Result<(&'a str, Global), Error> {
        let Declaration { name, element, align, size } = declaration(&mut self.lexer)?;
        let mut initial = Vec::new();
        if self.lexer.eat(b'=') {
            self.initialiser(element, &mut initial)?;
        }
        let size = size.unwrap_or(initial.len() as u64);
        let global = if space == "shared" && external {
            Global::Variable(Space::Shared, DYNAMIC_SHARED.into(), None)
        } else if external {
            return Err(self.lexer.error(format!("the external variable `{name}` is not defined")));
        } else if initial.len() as u64 > size {
            return Err(self.lexer.error(format!("`{name}` has too many initial values")));
        } else if space == "shared" {
            let last = self.program.shared.last().map(|last| u64::from(last.offset + last.size) + SHARED_GAP);
            let offset = last.unwrap_or(STATIC_SHARED.into()).next_multiple_of(align);
            if offset.saturating_add(size) >= 1 << SHARED_RANK_SHIFT {
                return Err(self.lexer.error("the module's shared statics take more than 15 MiB"));
            }
            self.program.shared.push(Slot { offset: offset as u32, size: size as u32 });
            Global::Variable(Space::Shared, offset, Some(self.program.shared.len() as u32 - 1))
        } else {
            let (space, kind) = if space == "const" {
                (Space::Constant, Kind::Constant)
            } else {
                (Space::Global, Kind::Static)
            };
            let size = size as usize;
            let address = self.memory.alloc(size, kind);
            let address = address.ok_or_else(|| self.lexer.error(format!("cannot allocate {size} bytes")))?;
            self.program.statics.push(Static { name: name.to_owned(), address, kind, size, initial });
            Global::Variable(space, address, None)
        };
        self.lexer.expect(b';')?;
        Ok((name, global))
    }

    fn initialiser(&mut self, element: u8, bytes: &mut Vec<u8>) -> Result<(), Error> {
        let mut depth = 0usize;
        loop {
            while self.lexer.eat(b'{') {
                depth += 1;
            }
            let value = match self.lexer.next {
                Token::Word(_) => self.address()?,
                _ => match self.lexer.literal()? {
                    // `0xff00(x)` is the byte of `x` under the mask.
                    Literal::Integer(mask) if mask != 0 && self.lexer.eat(b'(') => {
                        let whole = if let Token::Word(_) = self.lexer.next {
                            self.address()
                        } else {
                            self.lexer.integer()
                        };
                        self.lexer.expect(b')')?;
                        (whole? & mask) >> mask.trailing_zeros()
                    }
                    literal => literal.bits(element),
                },
            };
            bytes.extend_from_slice(&u128::from(value).to_le_bytes()[..element.into()]);
            while depth > 0 && self.lexer.eat(b'}') {
                depth -= 1;
            }
            if depth == 0 {
                return Ok(());
            }
            self.lexer.expect(b',')?;
        }
    }

    /// `name+4` or `generic(name)+4`. Global and constant addresses are their own generic addresses.
    fn address(&mut self) -> Result<u64, Error> {
        let mut name = self.lexer.word()?;
        if name == "generic" && self.lexer.eat(b'(') {
            name = self.lexer.word()?;
            self.lexer.expect(b')')?;
        }
        let address = match self.globals.get(name) {
            Some(&Global::Function(index)) => function_address(index),
            Some(&Global::Variable(space, address, _)) if space != Space::Shared => address,
            _ => {
                return Err(self
                    .lexer
                    .error(format!("`{name}` is not a function, global or constant declared above")));
            }
        };
        Ok(address.wrapping_add(self.lexer.offset()?))
    }

    fn function(&mut self, is_kernel: bool) -> Result<(), Error> {
        let results = parameter_list(&mut self.lexer)?;
        let name = self.lexer.word()?;
        let parameters = parameter_list(&mut self.lexer)?;
        let mut function = Function { name: name.to_owned(), is_kernel, ..Function::default() };
        while let Token::Directive(directive) = self.lexer.next {
            self.lexer.advance();
            if directive == "pragma" {
                self.lexer.skip_past(b';')?;
            }
            let mut shape = [1; 3];
            for side in &mut shape {
                if let Token::Number(_) = self.lexer.next {
                    *side = self.lexer.small()?;
                    self.lexer.eat(b',');
                }
            }
            match directive {
                "maxntid" => function.most_threads = Some(volume(shape)),
                "reqntid" => function.block = Some(shape),
                "reqnctapercluster" => function.cluster = Some(shape),
                _ => {}
            }
        }

        let index = match self.globals.get(name) {
            Some(&Global::Function(index)) => index,
            _ => {
                self.program.functions.push(Function { name: name.to_owned(), ..Function::default() });
                self.program.functions.len() as u32 - 1
            }
        };
        self.globals.insert(name, Global::Function(index));
        if !self.lexer.eat(b';') {
            self.program.functions[index as usize] = body::parse(self, function, &parameters, &results)?;
            if is_kernel {
                self.program.kernels.insert(name.to_owned(), index);
            }
        }
        Ok(())
    }
}
