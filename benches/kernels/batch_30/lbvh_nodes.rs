//! The inner nodes of a linear bounding volume hierarchy, by Karras's method. Each thread finds the run of sorted Morton
//! codes that its node covers, and the place where that run splits.

use cuda_std::prelude::*;

enum Child {
    Inner(usize),
    Leaf(usize),
}

impl Child {
    fn covering(index: usize, other_end: usize) -> Self {
        if index == other_end { Self::Leaf(index) } else { Self::Inner(index) }
    }

    fn packed(self) -> u32 {
        match self {
            Self::Inner(index) => index as u32,
            Self::Leaf(index) => index as u32 | 1 << 31,
        }
    }
}

#[repr(C, align(16))]
pub struct Node {
    children: [u32; 2],
    first: u32,
    last: u32,
}

/// There is one node fewer than there are codes.
#[kernel]
pub fn lbvh_nodes(codes: &[u64], mut nodes: OutSlice<Node>) {
    let Some((i, node)) = nodes.get_mut() else { return };
    let code = codes[i];
    // The leading bits shared with the code at an offset, if there is one. Indices tell equal codes apart.
    let prefix = |offset: isize| {
        let j = i.checked_add_signed(offset)?;
        Some(match code ^ codes.get(j)? {
            0 => u64::BITS + ((i ^ j) as u32).leading_zeros(),
            difference => difference.leading_zeros(),
        })
    };

    let (before, after) = (prefix(-1), prefix(1));
    let (direction, outside) = if after > before { (1, before) } else { (-1, after) };
    let mut bound = 2;
    while prefix(bound * direction) > outside {
        bound *= 4;
    }
    let mut length = 0;
    let mut step = bound / 2;
    while step > 0 {
        if prefix((length + step) * direction) > outside {
            length += step;
        }
        step /= 2;
    }

    let common = prefix(length * direction);
    let (mut near, mut far) = (0, length);
    while far - near > 1 {
        let middle = (near + far) / 2;
        if prefix(middle * direction) > common {
            near = middle;
        } else {
            far = middle;
        }
    }

    let (near, length) = (near as usize, length as usize);
    let (first, split, last) =
        if direction > 0 { (i, i + near, i + length) } else { (i - length, i - near - 1, i) };
    let children = [Child::covering(split, first), Child::covering(split + 1, last)];
    *node = Node { children: children.map(Child::packed), first: first as u32, last: last as u32 };
}
