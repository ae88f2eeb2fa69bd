//! A `#[test]` for the library's test suites, which exports each test under a name that describes it.

extern crate proc_macro;

use proc_macro::{TokenStream, TokenTree};

#[proc_macro_attribute]
pub fn test(_: TokenStream, item: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = item.clone().into_iter().collect();
    let keyword = tokens.iter().position(|token| token.to_string() == "fn").expect("a test is a function");
    let has = |attribute: &str| {
        tokens[..keyword].iter().any(|token| match token {
            TokenTree::Group(group) => group.stream().to_string().starts_with(attribute),
            _ => false,
        })
    };
    let kind = ["ignore", "should_panic"].into_iter().find(|kind| has(kind)).unwrap_or("run");
    let name = &tokens[keyword + 1];
    let export = format!(
        r#"const _: () = {{
            #[inline(never)]
            #[unsafe(export_name = concat!("conformance=", module_path!(), "::{name}={kind}="))]
            fn exported_test() -> ::std::process::ExitCode {{
                ::std::process::Termination::report({name}())
            }}
        }};"#
    );
    item.into_iter().chain(export.parse::<TokenStream>().expect("the text is Rust")).collect()
}
