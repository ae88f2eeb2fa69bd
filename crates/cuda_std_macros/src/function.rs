//! The parts of a function item, as ranges of its tokens.

use proc_macro::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

use crate::tokens::{
    Error, Result, angle_step, attributes_len, contents, has_attribute, is_ident, is_punct, split_commas,
};

pub(crate) struct Function {
    pub(crate) tokens: Vec<TokenTree>,
    pub(crate) name: Ident,
    pub(crate) body: Group,
    name_at: usize,
    parameters_at: usize,
}

pub(crate) struct Parameter {
    pub(crate) attributes: Vec<TokenTree>,
    pub(crate) pattern: Vec<TokenTree>,
    pub(crate) ty: Vec<TokenTree>,
}

impl Parameter {
    /// The name that it binds, or one made up.
    pub(crate) fn name(&self, index: usize) -> TokenStream {
        match &self.pattern[..] {
            [.., name @ TokenTree::Ident(_)] if !is_ident(name, "_") => name.clone().into(),
            _ => TokenTree::from(Ident::new(&format!("parameter_{index}"), Span::call_site())).into(),
        }
    }

    /// For `#[grid_constant] name: &T`, the `T` that the host passes.
    pub(crate) fn lent(&self) -> Option<&[TokenTree]> {
        let (first, rest) = self.ty.split_first()?;
        (is_punct(first, '&') && has_attribute(&self.attributes, "grid_constant")).then_some(rest)
    }
}

/// Removes the invisible groups that `macro_rules` puts around `$vis`, `$block` and `$item`.
fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => flatten(group.stream()),
        token => vec![token],
    };
    tokens.into_iter().flat_map(open).collect()
}

impl Function {
    pub(crate) fn parse(item: TokenStream, attribute: &str) -> Result<Self> {
        let tokens = flatten(item);
        let find = || {
            let name_at = tokens.iter().position(|token| is_ident(token, "fn"))? + 1;
            let (TokenTree::Ident(name), TokenTree::Group(body)) = (tokens.get(name_at)?, tokens.last()?)
            else {
                return None;
            };
            let mut depth = 0;
            let parameters_at = (name_at + 1..tokens.len()).find(|&at| {
                depth += angle_step(&tokens, at);
                depth == 0 && matches!(tokens[at], TokenTree::Group(_))
            })?;
            Some((name.clone(), body.clone(), name_at, parameters_at))
        };
        let (name, body, name_at, parameters_at) = find().ok_or_else(|| {
            Error::new(Span::call_site(), format!("`#[{attribute}]` goes on a function with a body"))
        })?;
        Ok(Self { tokens, name, body, name_at, parameters_at })
    }

    pub(crate) fn attributes(&self) -> &[TokenTree] {
        &self.tokens[..attributes_len(&self.tokens)]
    }

    /// What stands between the attributes and `fn`: visibility, `unsafe`, `extern "C"`.
    pub(crate) fn qualifiers(&self) -> &[TokenTree] {
        &self.tokens[attributes_len(&self.tokens)..self.name_at - 1]
    }

    /// The generic parameters with their angle brackets.
    pub(crate) fn generics(&self) -> &[TokenTree] {
        &self.tokens[self.name_at + 1..self.parameters_at]
    }

    /// The lifetime parameters as written, and the names of the type and const parameters.
    pub(crate) fn split_generics(&self) -> (Vec<&[TokenTree]>, Vec<String>) {
        let inside = if let [_, inside @ .., _] = self.generics() { inside } else { &[] };
        let (lifetimes, others): (Vec<_>, Vec<_>) =
            split_commas(inside).into_iter().partition(|parameter| is_punct(&parameter[0], '\''));
        let name = |parameter: &[TokenTree]| {
            let parameter = &parameter[attributes_len(parameter)..];
            parameter[usize::from(is_ident(&parameter[0], "const"))].to_string()
        };
        (lifetimes, others.into_iter().map(name).collect())
    }

    /// The return type and the `where` clause.
    pub(crate) fn tail(&self) -> &[TokenTree] {
        &self.tokens[self.parameters_at + 1..self.tokens.len() - 1]
    }

    pub(crate) fn parameters(&self) -> Result<Vec<Parameter>> {
        let tokens = contents(&self.tokens[self.parameters_at], Delimiter::Parenthesis).unwrap_or_default();
        let parse = |tokens: &[TokenTree]| {
            let (attributes, rest) = tokens.split_at(attributes_len(tokens));
            let mut at = 0;
            while let Some(token) = rest.get(at) {
                let joint = matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
                if is_punct(token, ':') && joint && rest.get(at + 1).is_some_and(|next| is_punct(next, ':')) {
                    at += 1;
                } else if is_punct(token, ':') {
                    let (pattern, ty) = (rest[..at].to_vec(), rest[at + 1..].to_vec());
                    return Ok(Parameter { attributes: attributes.to_vec(), pattern, ty });
                }
                at += 1;
            }
            Err(Error::new(tokens[0].span(), "a kernel is a free function: it takes no `self`"))
        };
        split_commas(&tokens).into_iter().map(parse).collect()
    }
}
