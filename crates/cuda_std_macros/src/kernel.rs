//! The expansion of `#[kernel]`.

use proc_macro::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

use crate::function::{Function, Parameter};
use crate::tokens::{
    Error, Result, contents, has_attribute, integer, is_attribute, is_ident, is_punct, quote, regroup,
    split_commas, stream, substitute,
};

/// One key of `#[nvvm::annotate]`, whose value may be a const parameter.
struct Annotation {
    key: &'static str,
    value: TokenStream,
    span: Span,
    most: u32,
}

#[derive(Default)]
struct Arguments {
    annotations: Vec<Annotation>,
    instances: Vec<(Ident, Vec<TokenStream>)>,
}

const USAGE: &str = "expected `launch_bounds(..)`, `block_dim(..)`, `cluster_dim(..)`, `max_registers = ..` \
                     or `instances(..)`";

impl Arguments {
    fn parse(tokens: TokenStream) -> Result<Self> {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let (mut arguments, mut seen) = (Self::default(), Vec::new());
        for argument in split_commas(&tokens) {
            let span = argument.first().map_or(Span::call_site(), TokenTree::span);
            let values = match argument {
                [_, equals, value @ ..] if is_punct(equals, '=') => Some(value.to_vec()),
                [_, list] => contents(list, Delimiter::Parenthesis),
                _ => None,
            };
            let values = values.ok_or_else(|| Error::new(span, USAGE))?;
            let (name, values) = (argument[0].to_string(), split_commas(&values));
            if seen.contains(&name) {
                return Err(Error::new(span, format!("`{name}` is given twice")));
            }
            let keys: &[(&str, u32)] = match name.as_str() {
                "launch_bounds" => &[("maxntidx", 1024), ("minctasm", 32)],
                "block_dim" => &[("reqntidx", 1024), ("reqntidy", 1024), ("reqntidz", 64)],
                "cluster_dim" => &[("cluster_dim_x", 16), ("cluster_dim_y", 16), ("cluster_dim_z", 16)],
                "max_registers" => &[("maxnreg", 255)],
                "instances" => &[],
                _ => return Err(Error::new(span, USAGE)),
            };
            if name == "instances" {
                arguments.instances =
                    values.iter().map(|text| instance(text, span)).collect::<Result<_>>()?;
            } else if values.is_empty() || values.len() > keys.len() {
                return Err(Error::new(span, format!("`{name}` takes from 1 to {} numbers", keys.len())));
            }
            for (&(key, most), value) in keys.iter().zip(values) {
                let span = value.first().map_or(span, TokenTree::span);
                arguments.annotations.push(Annotation { key, value: stream(value), span, most });
            }
            seen.push(name);
            if ["launch_bounds", "block_dim"].iter().all(|name| seen.iter().any(|seen| seen == name)) {
                return Err(Error::new(span, "give either `launch_bounds` or `block_dim`, not both"));
            }
        }
        Ok(arguments)
    }

    /// The attributes that make an entry point.
    fn entry(&self, parameters: &[Parameter], bindings: &[(String, TokenStream)]) -> Result<TokenStream> {
        let mut pairs = Vec::new();
        for Annotation { key, value, span, most } in &self.annotations {
            let value =
                integer(substitute(value.clone(), bindings)).filter(|value| (1..=*most).contains(value));
            let message = || Error::new(*span, format!("expected an integer literal from 1 to {most}"));
            pairs.push(format!("{key} = {}", value.ok_or_else(message)?));
        }
        for (index, parameter) in parameters.iter().enumerate() {
            if has_attribute(&parameter.attributes, "grid_constant") {
                pairs.push(format!("grid_constant = {index}"));
            }
        }
        let annotate =
            if pairs.is_empty() { String::new() } else { format!(", nvvm::annotate({})", pairs.join(", ")) };
        let template = format!(
            r#"#[cfg_attr(target_os = "cuda", nvvm::kernel{annotate})]
            #[cfg_attr(not(target_os = "cuda"), allow(dead_code))]"#
        );
        Ok(quote(&template, []))
    }
}

fn instance(tokens: &[TokenTree], list: Span) -> Result<(Ident, Vec<TokenStream>)> {
    match tokens {
        [TokenTree::Ident(name), equals, open, arguments @ .., close]
            if is_punct(equals, '=') && is_punct(open, '<') && is_punct(close, '>') =>
        {
            Ok((name.clone(), split_commas(arguments).into_iter().map(stream).collect()))
        }
        _ => {
            let span = tokens.first().map_or(list, TokenTree::span);
            Err(Error::new(span, "expected `NAME = <ARGUMENTS>`, such as `sum_f32 = <f32, 256>`"))
        }
    }
}

const NO_MANGLE: &str = r#"#[cfg_attr(target_os = "cuda", unsafe(no_mangle))]"#;

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let (arguments, function) = (Arguments::parse(arguments)?, Function::parse(item, "kernel")?);
    let parameters = function.parameters()?;
    check(&function, &parameters, &arguments)?;

    // The backend gives an entry point its ABI, so a written `extern "C"` is dropped.
    let keep = |token: &&TokenTree| !is_ident(token, "extern") && !matches!(token, TokenTree::Literal(_));
    let qualifiers: TokenStream = function.qualifiers().iter().filter(keep).cloned().collect();
    let is_entry = arguments.instances.is_empty();
    let declare = |(index, parameter): (usize, &Parameter)| {
        let attributes =
            parameter.attributes.chunks(2).filter(|pair| !is_attribute(&pair[1], "grid_constant"));
        let (pattern, ty) = match parameter.lent().filter(|_| is_entry) {
            Some(ty) => (parameter.name(index), stream(ty)),
            None => (stream(&parameter.pattern), stream(&parameter.ty)),
        };
        quote("@ @: @,", [attributes.flatten().cloned().collect(), pattern, ty])
    };
    let mut output = quote(
        "@ @ fn @ @ (@) @ @",
        [
            stream(function.attributes()),
            qualifiers.clone(),
            TokenTree::from(function.name.clone()).into(),
            stream(function.generics()),
            parameters.iter().enumerate().map(declare).collect(),
            stream(function.tail()),
            checked_body(&function.body, &parameters, is_entry).into(),
        ],
    );
    if is_entry {
        let named = ["no_mangle", "export_name"].iter().any(|name| has_attribute(&function.tokens, name));
        let no_mangle = quote(if named { "" } else { NO_MANGLE }, []);
        return Ok(quote("@ @ @", [arguments.entry(&parameters, &[])?, no_mangle, output]));
    }

    output = quote("#[inline(always)] @", [output]);
    let (lifetimes, names) = function.split_generics();
    let docs = function.attributes().chunks(2).filter(|pair| is_attribute(&pair[1], "doc"));
    let docs: TokenStream = docs.flatten().cloned().collect();
    for (name, values) in &arguments.instances {
        let bindings: Vec<_> = names.iter().cloned().zip(values.iter().cloned()).collect();
        let (mut declared, mut passed) = (TokenStream::new(), TokenStream::new());
        for (index, parameter) in parameters.iter().enumerate() {
            let ty = substitute(stream(parameter.lent().unwrap_or(&parameter.ty)), &bindings);
            declared.extend(quote("@: @,", [parameter.name(index), ty]));
            passed.extend(quote(
                if parameter.lent().is_some() { "&@," } else { "@," },
                [parameter.name(index)],
            ));
        }
        let values = values.iter().map(|value| quote("@,", [value.clone()])).collect();
        let mut call = quote("@::<@>(@)", [TokenTree::from(function.name.clone()).into(), values, passed]);
        if function.qualifiers().iter().any(|token| is_ident(token, "unsafe")) {
            call = quote("unsafe { @ }", [call]);
        }
        output.extend(quote(
            "@ @ @ #[allow(unused_braces)] @ fn @ <@> (@) { @ }",
            [
                docs.clone(),
                arguments.entry(&parameters, &bindings)?,
                quote(NO_MANGLE, []),
                qualifiers.clone(),
                TokenTree::from(name.clone()).into(),
                lifetimes.iter().map(|lifetime| quote("@,", [stream(lifetime)])).collect(),
                declared,
                call,
            ],
        ));
    }
    Ok(output)
}

fn check(function: &Function, parameters: &[Parameter], arguments: &Arguments) -> Result<()> {
    if let Some(token) = function.qualifiers().iter().find(|token| is_ident(token, "async")) {
        return Err(Error::new(token.span(), "a kernel cannot be `async`"));
    }
    if let [arrow, _, ty, ..] = function.tail()
        && is_punct(arrow, '-')
        && contents(ty, Delimiter::Parenthesis).is_none_or(|inside| !inside.is_empty())
    {
        return Err(Error::new(ty.span(), "a kernel returns nothing: write its results through a parameter"));
    }
    if let Some(token) = parameters.iter().flat_map(|p| &p.ty).find(|token| is_ident(token, "impl")) {
        return Err(Error::new(token.span(), "a kernel cannot take `impl Trait`: name a type parameter"));
    }
    let count = function.split_generics().1.len();
    if count > 0 && arguments.instances.is_empty() {
        let message = format!(
            "a generic kernel must name its instances: `#[kernel(instances({}_1 = <..>))]`",
            function.name
        );
        return Err(Error::new(function.name.span(), message));
    }
    // An instance calls the generic function, and a debug build would copy what it passes by value.
    let by_value = |p: &&Parameter| has_attribute(&p.attributes, "grid_constant") && p.lent().is_none();
    if let Some(parameter) = parameters.iter().find(by_value).filter(|_| count > 0) {
        let message = "in a generic kernel, write a `#[grid_constant]` parameter as a reference: `&TYPE`";
        return Err(Error::new(parameter.attributes[0].span(), message));
    }
    match arguments.instances.iter().find(|(_, values)| values.len() != count) {
        Some((name, values)) => Err(Error::new(
            name.span(),
            format!(
                "`{}` takes {count} generic arguments, but this instance gives {}",
                function.name,
                values.len()
            ),
        )),
        None => Ok(()),
    }
}

/// The body, with a check of each parameter's type after its inner attributes. An entry point also borrows there
/// the parameters that are written as references.
fn checked_body(body: &Group, parameters: &[Parameter], is_entry: bool) -> TokenTree {
    let tokens: Vec<_> = body.stream().into_iter().collect();
    let inner = tokens.chunks_exact(3).take_while(|t| is_punct(&t[0], '#') && is_punct(&t[1], '!')).count();
    let (attributes, statements) = tokens.split_at(3 * inner);
    let mut start = stream(attributes);
    for (index, parameter) in parameters.iter().enumerate() {
        let ty = stream(parameter.lent().unwrap_or(&parameter.ty));
        start.extend(quote("let _ = ::cuda_std::__private::kernel_parameter::<@>;", [ty]));
        if is_entry && parameter.lent().is_some() {
            start.extend(quote("let @ = &@;", [stream(&parameter.pattern), parameter.name(index)]));
        }
    }
    regroup(body, quote("@ @", [start, stream(statements)]))
}

/// The item without its `#[grid_constant]`s, which only this macro knows.
pub(crate) fn without_markers(item: TokenStream) -> TokenStream {
    let mut kept = Vec::new();
    for token in item {
        match &token {
            _ if is_attribute(&token, "grid_constant") => drop(kept.pop()),
            TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => {
                kept.push(regroup(group, without_markers(group.stream())));
            }
            _ => kept.push(token),
        }
    }
    stream(&kept)
}
