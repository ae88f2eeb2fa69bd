//! Gives a module's variables one order.
//!
//! libnvvm declares the variables that an initial value points to in front of it, in the order of their addresses in
//! its own memory, which change from run to run.

use std::collections::HashMap;

use ptx_syntax::ItemKind;

/// Puts each variable that is pointed to in front of the first that needs it, in order of mention. The others keep
/// their order, which is the IR's.
pub fn sort_variables(ptx: &str) -> String {
    let variables = ptx_syntax::items(ptx).filter_map(|item| match item.kind {
        ItemKind::Variable(variable) => Some((item.span, variable)),
        _ => None,
    });
    let (spans, variables): (Vec<_>, Vec<_>) = variables.unzip();
    let numbers: HashMap<_, _> = variables.iter().map(|variable| variable.name).zip(0..).collect();
    let targets = variables
        .into_iter()
        .map(|variable| variable.value.words().filter_map(|name| numbers.get(name).copied()).collect());
    let sorted = targets_first(targets.collect()).into_iter().map(|number| &ptx[spans[number].clone()]);
    ptx_syntax::replace(ptx, spans.iter().cloned().zip(sorted))
}

/// The nodes of a graph, each after its targets. A chain may be too long for recursion.
fn targets_first(targets: Vec<Vec<usize>>) -> Vec<usize> {
    let mut is_target = vec![false; targets.len()];
    targets.iter().flatten().for_each(|&target| is_target[target] = true);
    let mut starts = Vec::from_iter(0..targets.len());
    starts.sort_by_key(|&node| is_target[node]);

    let (mut order, mut seen) = (Vec::new(), vec![false; targets.len()]);
    let mut path = vec![(None, starts.iter())];
    while let Some((node, rest)) = path.last_mut() {
        if let Some(&next) = rest.find(|&&next| !seen[next]) {
            seen[next] = true;
            path.push((Some(next), targets[next].iter()));
        } else {
            order.extend(*node);
            path.pop();
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_order_of_targets_gives_the_same_text() {
        let module = |order: [usize; 6]| {
            let lines = [
                ".const .align 4 .b8 alone[4];\n",
                ".global .align 1 .b8 b[1] = {2};\n",
                ".global .align 1 .b8 a[1] = {1};\n",
                ".global .align 8 .u64 inner[2] = {generic(a), generic(b)+1};\n",
                ".visible .global .align 8 .u64 outer[3] = {generic(b), method, generic(inner)};\n",
                ".extern .shared .align 4 .b8 last[];\n",
            ];
            let declarations = order.map(|line| lines[line]).concat();
            format!(".func method\n()\n;\n{declarations}.func method()\n{{\n.shared .b8 own[1];\n}}\n")
        };
        for order in [[0, 1, 2, 3, 4, 5], [0, 2, 1, 3, 4, 5], [2, 0, 1, 3, 4, 5]] {
            assert_eq!(sort_variables(&module(order)), module([0, 1, 2, 3, 4, 5]));
        }
    }

    #[test]
    fn a_long_chain_keeps_its_order() {
        let link = |n: u32| format!(".global .u64 v{} = generic(v{n});\n", n + 1);
        let chain: String = (0..50_000).map(link).collect();
        assert!(sort_variables(&chain) == chain);
    }
}
