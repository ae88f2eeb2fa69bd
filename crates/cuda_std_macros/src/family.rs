//! The expansion of `family!`, which writes one template out for each row of a table.
//!
//! ```text
//! family! { (NAME, PTX) in [(block, "cta"), (device, "gpu")], BITS in [32, 64] => TEMPLATE }
//! ```
//!
//! gives the template once for each combination. A table may be a range, `I in 0..4`. In the template,
//! `[<a NAME BITS>]` pastes its parts into one identifier, and `text!(a NAME BITS)` into a string literal, for the
//! attributes that take no `concat!`. `each!(TABLES => TEMPLATE)` repeats in place, so that it can also write part
//! of a list. `each!` sees the names bound outside it.
//!
//! A table spells out each public name, so that a search of the text finds it.

use proc_macro::{Delimiter, Ident, Literal, Span, TokenStream, TokenTree};

use crate::tokens::{
    Error, Result, contents, integer, is_ident, is_punct, regroup, split_commas, stream, substitute,
};

type Bindings = Vec<(String, TokenStream)>;

pub(crate) fn expand(input: TokenStream) -> Result<TokenStream> {
    let mut output = TokenStream::new();
    repeat(input, &mut Vec::new(), &mut output)?;
    Ok(output)
}

fn malformed() -> Error {
    Error::new(Span::call_site(), "expected `NAMES in TABLE, .. => TEMPLATE`")
}

fn repeat(input: TokenStream, bindings: &mut Bindings, output: &mut TokenStream) -> Result<()> {
    let tokens: Vec<_> = input.into_iter().collect();
    let arrow = tokens.windows(2).position(|pair| is_punct(&pair[0], '=') && is_punct(&pair[1], '>'));
    let arrow = arrow.ok_or_else(malformed)?;
    combine(&split_commas(&tokens[..arrow]), &tokens[arrow + 2..], bindings, output)
}

fn combine(
    tables: &[&[TokenTree]],
    template: &[TokenTree],
    bindings: &mut Bindings,
    output: &mut TokenStream,
) -> Result<()> {
    let Some((table, rest)) = tables.split_first() else {
        output.extend([fill(template, bindings)?]);
        return Ok(());
    };
    let [names, _in, table @ ..] = table else { return Err(malformed()) };
    let columns = contents(names, Delimiter::Parenthesis);
    let table: Vec<_> = substitute(stream(table), bindings).into_iter().collect();
    let rows: Vec<Vec<TokenTree>> = match &table[..] {
        [list] => {
            let list = contents(list, Delimiter::Bracket).ok_or_else(malformed)?;
            split_commas(&list).into_iter().map(<[_]>::to_vec).collect()
        }
        [start, _, _, end] => {
            let bound = |token: &TokenTree| integer(token.clone().into()).ok_or_else(malformed);
            (bound(start)?..bound(end)?).map(|value| vec![Literal::u32_unsuffixed(value).into()]).collect()
        }
        _ => return Err(malformed()),
    };
    let outer = bindings.len();
    for row in rows {
        match &columns {
            Some(columns) => {
                let cells = contents(&row[0], Delimiter::Parenthesis).ok_or_else(malformed)?;
                let pairs = split_commas(columns).into_iter().zip(split_commas(&cells));
                bindings.extend(pairs.map(|(name, cell)| (name[0].to_string(), stream(cell))));
            }
            None => bindings.push((names.to_string(), stream(&row))),
        }
        combine(rest, template, bindings, output)?;
        bindings.truncate(outer);
    }
    Ok(())
}

fn fill(template: &[TokenTree], bindings: &mut Bindings) -> Result<TokenStream> {
    let mut output = Vec::new();
    let mut rest = template;
    while let [token, after @ ..] = rest {
        rest = after;
        match (token, after) {
            (_, [bang, TokenTree::Group(inside), after @ ..])
                if is_punct(bang, '!') && is_ident(token, "each") =>
            {
                let mut repeated = TokenStream::new();
                repeat(inside.stream(), bindings, &mut repeated)?;
                output.extend(repeated);
                rest = after;
            }
            (_, [bang, TokenTree::Group(parts), after @ ..])
                if is_punct(bang, '!') && is_ident(token, "text") =>
            {
                output.push(Literal::string(&paste(parts.stream(), bindings)).into());
                rest = after;
            }
            (TokenTree::Group(group), _) => {
                output.push(match &group.stream().into_iter().collect::<Vec<_>>()[..] {
                    [open, parts @ .., close]
                        if group.delimiter() == Delimiter::Bracket
                            && is_punct(open, '<')
                            && is_punct(close, '>') =>
                    {
                        Ident::new(&paste(stream(parts), bindings), group.span()).into()
                    }
                    inside => regroup(group, fill(inside, bindings)?),
                })
            }
            (TokenTree::Ident(ident), _) => {
                let name = ident.to_string();
                match bindings.iter().rfind(|(bound, _)| *bound == name) {
                    Some((_, value)) => output.extend(value.clone()),
                    None => output.push(token.clone()),
                }
            }
            _ => output.push(token.clone()),
        }
    }
    Ok(output.into_iter().collect())
}

fn paste(parts: TokenStream, bindings: &Bindings) -> String {
    substitute(parts, bindings).to_string().replace([' ', '"', '\n'], "")
}
