//! Building, splitting and rewriting token trees, and errors at a span.

use proc_macro::{Delimiter, Group, Literal, Spacing, Span, TokenStream, TokenTree};

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) struct Error {
    span: Span,
    message: String,
}

impl Error {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }

    pub(crate) fn into_tokens(self) -> TokenStream {
        let message = TokenTree::from(Literal::string(&self.message));
        respan(quote("::core::compile_error! { @ }", [message.into()]), self.span)
    }
}

pub(crate) fn is_ident(token: &TokenTree, name: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident.to_string() == name)
}

pub(crate) fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// The contents of `token`, if it is a group with this delimiter.
pub(crate) fn contents(token: &TokenTree, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => {
            Some(group.stream().into_iter().collect())
        }
        _ => None,
    }
}

pub(crate) fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// A group like `old` with other contents.
pub(crate) fn regroup(old: &Group, inside: TokenStream) -> TokenTree {
    let mut group = Group::new(old.delimiter(), inside);
    group.set_span(old.span());
    group.into()
}

fn respan(tokens: TokenStream, span: Span) -> TokenStream {
    let respan_one = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = regroup(group, respan(group.stream(), span));
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(respan_one).collect()
}

/// Parses `template`, putting the next of `holes` in the place of each `@`.
pub(crate) fn quote<const N: usize>(template: &str, holes: [TokenStream; N]) -> TokenStream {
    fn fill(tokens: TokenStream, holes: &mut dyn Iterator<Item = TokenStream>) -> TokenStream {
        let fill_one = |token| match token {
            TokenTree::Group(group) => regroup(&group, fill(group.stream(), holes)).into(),
            token if is_punct(&token, '@') => holes.next().expect("a value for each hole"),
            token => TokenStream::from(token),
        };
        tokens.into_iter().map(fill_one).collect()
    }
    fill(template.parse().expect("templates are valid tokens"), &mut holes.into_iter())
}

/// How `tokens[at]` changes the depth of angle brackets. The `>` of `->` is no bracket, nor is `<< 4`.
pub(crate) fn angle_step(tokens: &[TokenTree], at: usize) -> i32 {
    let arrow = at > 0
        && matches!(&tokens[at - 1], TokenTree::Punct(p) if p.as_char() == '-' && p.spacing() == Spacing::Joint);
    let is_shift = |from: usize| matches!(&tokens[from..], [a, b, TokenTree::Literal(_), ..] if is_punct(a, '<') && is_punct(b, '<'));
    i32::from(is_punct(&tokens[at], '<') && !is_shift(at) && !is_shift(at.saturating_sub(1)))
        - i32::from(is_punct(&tokens[at], '>') && !arrow)
}

/// Splits at the commas outside angle brackets. A trailing comma gives no part.
pub(crate) fn split_commas(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for at in 0..tokens.len() {
        depth += angle_step(tokens, at);
        if depth == 0 && is_punct(&tokens[at], ',') {
            parts.push(&tokens[start..at]);
            start = at + 1;
        }
    }
    if start < tokens.len() {
        parts.push(&tokens[start..]);
    }
    parts
}

/// The number of tokens that the outer attributes at the start of `tokens` take.
pub(crate) fn attributes_len(tokens: &[TokenTree]) -> usize {
    2 * tokens.chunks_exact(2).take_while(|pair| is_punct(&pair[0], '#')).count()
}

/// Whether the bracketed part of an attribute is `[name ..]` or `[unsafe(name ..)]`.
pub(crate) fn is_attribute(brackets: &TokenTree, name: &str) -> bool {
    match &contents(brackets, Delimiter::Bracket).unwrap_or_default()[..] {
        [first, inner] if is_ident(first, "unsafe") => contents(inner, Delimiter::Parenthesis)
            .is_some_and(|inner| inner.first().is_some_and(|first| is_ident(first, name))),
        [first, ..] => is_ident(first, name),
        [] => false,
    }
}

pub(crate) fn has_attribute(item: &[TokenTree], name: &str) -> bool {
    item[..attributes_len(item)].iter().any(|token| is_attribute(token, name))
}

/// Replaces each identifier that `bindings` names. Later bindings hide earlier ones.
pub(crate) fn substitute(tokens: TokenStream, bindings: &[(String, TokenStream)]) -> TokenStream {
    let substitute_one = |token| match &token {
        TokenTree::Group(group) => regroup(group, substitute(group.stream(), bindings)).into(),
        TokenTree::Ident(ident) => {
            let name = ident.to_string();
            bindings.iter().rfind(|(bound, _)| *bound == name).map_or(token.into(), |(_, to)| to.clone())
        }
        _ => TokenStream::from(token),
    };
    tokens.into_iter().map(substitute_one).collect()
}

/// The value of an integer literal, which a `macro_rules` fragment or braces may wrap.
pub(crate) fn integer(tokens: TokenStream) -> Option<u32> {
    match &tokens.into_iter().collect::<Vec<_>>()[..] {
        [TokenTree::Group(group)] => integer(group.stream()),
        [TokenTree::Literal(literal)] => {
            let text = literal.to_string().replace('_', "");
            let digits = text.split(['u', 'i']).next()?;
            digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u32::from_str_radix(hex, 16)).ok()
        }
        _ => None,
    }
}
