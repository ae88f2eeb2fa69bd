//! Everyday Rust leaves the code that its twin in C++ would.

//@ pipeline: release

use cuda_std::lowp::F16;
use cuda_std::prelude::*;

const WEIGHTS: [(f32, f32); 6] = [(0.5, 1.0), (1.5, 3.0), (2.5, 4.0), (0.25, 7.0), (6.0, 2.0), (8.0, 9.0)];

// CHECK-LABEL: .entry table_by_iterator$fast
// CHECK-NOT: .local
// CHECK-COUNT-3: ld.global.nc.v2
// CHECK-NOT: ld.global
// CHECK: {{^[}]$}}
#[kernel]
pub fn table_by_iterator(samples: &[[f32; 6]], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = WEIGHTS.iter().zip(samples[i]).map(|(&(gain, bias), sample)| gain * sample + bias).product();
}

// CHECK-LABEL: .entry inclusive_reach$fast
// CHECK-NOT: {{trap|call.uni}}
// CHECK: {{(ld.global.nc([^@]*$[[:space:]])+[[:blank:]]*){4}ld.global.nc}}
// CHECK-NOT: {{trap|call.uni}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn inclusive_reach(line: &[f32], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = (1..=5).map(|reach| line[i + 7 * reach]).sum();
}

// CHECK-LABEL: .entry shifted_window$fast
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn shifted_window(mut out: OutSlice<u32>, rounds: usize) {
    let Some((i, out)) = out.get_mut() else { return };
    let mut lags = [i as u32; 5];
    for _ in 0..rounds {
        lags.copy_within(..4, 1);
        lags[0] = lags[4].rotate_left(3) ^ lags[2];
    }
    *out = lags[0];
}

/// Neither the checks of the tile nor those of the slice are left, and all threads reach each barrier together.
// CHECK-LABEL: .entry tiles$fast
// CHECK-NOT: {{trap|call.uni|barrier.sync}}
// CHECK: bar.sync
// CHECK-NOT: {{trap|call.uni|barrier.sync}}
// CHECK: {{^[}]$}}
#[kernel]
pub unsafe fn tiles(cells: &[u32], out: *mut u32, count: usize) {
    shared!(static TILE: [[u32; 18]; 18]);
    let (x, y, mut total) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize, 0);
    for tile in 0..count {
        // SAFETY: each thread writes its own cell, and barriers part that from the reads.
        unsafe {
            TILE[y + 1][x + 1].write(cells[(tile * 16 + y) * 16 + x]);
            thread::sync_threads();
            total ^= TILE[y][x + 2].read() & TILE[y + 2][x].read();
            thread::sync_threads();
        }
    }
    // SAFETY: the launch has a word for each thread.
    unsafe { *out.add(y * 16 + x) = total };
}

/// The barrier behind a check on data is the aligned one too.
// CHECK-LABEL: .entry barrier_behind_check(
// CHECK-NOT: barrier.sync
// CHECK: bar.sync
// CHECK-NOT: barrier.sync
// CHECK: $fast
#[kernel]
pub unsafe fn barrier_behind_check(next: &[u32], out: *mut u32, rounds: usize) {
    let mut at = thread::thread_idx_x();
    for _ in 0..rounds {
        at = next[at as usize];
        thread::sync_threads();
    }
    // SAFETY: the walks end in different places.
    unsafe { *out.add(at as usize) = 1 };
}

// CHECK-LABEL: .entry bounded_block(
// CHECK-NOT: {{trap|call.uni}}
// CHECK: {{^[}]$}}
#[kernel(launch_bounds(64))]
pub unsafe fn bounded_block(words: *mut [u32; 64]) {
    // SAFETY: each thread writes its own word.
    unsafe { (*words)[thread::thread_idx_x() as usize] = 1 };
}

// CHECK-LABEL: .entry short_chunks$fast
// CHECK-NOT: {{\.local|mul\.hi|ctaid\.y}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn short_chunks(mut out: OutSlice<f32, 3>, scale: f32) {
    let Some((start, chunk)) = out.chunk_mut() else { return };
    let colour = [scale, scale * start as f32, scale.sqrt()];
    for (place, channel) in chunk.iter_mut().zip(&colour) {
        *place = channel * 255.0;
    }
}

// CHECK-LABEL: .entry coordinates$fast
// CHECK-NOT: {{(div|rem|mul\.lo)\.[us]64|cvt\..*\.f32\.u64|cvt\..*\.u64\.f32}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn coordinates(image: &[f32], mut out: OutSlice<f32>, width: usize, zoom: f32) {
    let Some((pixel, out)) = out.get_mut() else { return };
    let (y, x) = (pixel / width, pixel % width);
    *out = image[y * width + ((x as f32 * zoom + y as f32) as usize).min(width - 1)];
}

/// One comparison for each base, and no maximum of the indices.
// CHECK-LABEL: .entry triples$fast
// CHECK-NOT: max.u
// CHECK: {{(ld.global.nc([^@]*$[[:space:]])+[[:blank:]]*){2}ld.global.nc}}
// CHECK-NOT: max.u
// CHECK: {{^[}]$}}
#[kernel]
pub fn triples(corners: &[u32], points: &[f32], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    let base = corners[i] as usize * 3;
    *out = (0..3).map(|axis| points[base + axis]).sum();
}

#[derive(Clone, Copy)]
enum Token {
    Space,
    Number(u32),
    Word(u32),
    Quoted,
}

// CHECK-LABEL: .entry tokens$fast
// CHECK-NOT: brx
// CHECK: ld.global.nc.u8
// CHECK-NOT: bra
// CHECK-COUNT-4: selp
// CHECK: {{^[}]$}}
#[kernel]
pub fn tokens(lines: &[u8], mut out: OutSlice<u32>, width: usize) {
    let Some((line, out)) = out.get_mut() else { return };
    let (mut token, mut total) = (Token::Space, 0);
    for &letter in &lines[line * width..][..width] {
        token = match (token, letter) {
            (Token::Space, b'0'..=b'9') => Token::Number(u32::from(letter - b'0')),
            (Token::Number(so_far), b'0'..=b'9') => Token::Number(so_far * 10 + u32::from(letter - b'0')),
            (Token::Quoted, b'"') => Token::Space,
            (Token::Quoted, _) | (_, b'"') => Token::Quoted,
            (Token::Number(value) | Token::Word(value), b' ') => {
                total += value;
                Token::Space
            }
            _ => Token::Word(1),
        };
    }
    *out = total;
}

// CHECK-LABEL: .entry halves$fast
// CHECK-NOT: {{trap|call.uni}}
// CHECK: {{(ld.global.nc([^@]*$[[:space:]])+[[:blank:]]*){3}ld.global.nc}}
// CHECK-NOT: {{trap|call.uni}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn halves(matrix: &[F16], mut sums: OutSlice<f32>, height: usize) {
    let width = sums.len();
    let Some((column, sum)) = sums.get_mut() else { return };
    *sum = (0..height).map(|row| matrix[row * width + column].to_f32()).sum();
}

// CHECK-LABEL: .entry ring$fast
// CHECK-NOT: {{trap|call.uni}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn ring(samples: &[f32], mut out: OutSlice<f32>, mask: usize) {
    for (i, out) in out.iter_mut() {
        *out = samples[(i + 5) & mask];
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Node {
    parent: u32,
    label: u32,
}

// CHECK-LABEL: .entry roots$fast
// CHECK-NOT: ld.global.nc.u32
// CHECK: ld.global.nc.{{v2.u32|u64}}
// CHECK-NOT: ld.global.nc.u32
// CHECK: {{^[}]$}}
#[kernel]
pub fn roots(nodes: &[Node], mut out: OutSlice<u32>) {
    let Some((mut at, out)) = out.get_mut() else { return };
    *out = loop {
        let Node { parent, label } = nodes[at];
        if parent == u32::MAX {
            break label;
        }
        at = parent as usize;
    };
}

#[derive(Default)]
struct Pending {
    depth: u32,
    nodes: [u32; 24],
    visited: u32,
}

// CHECK-LABEL: .entry traversal$fast
// CHECK: __local_depot{{[0-9]+}}[96]
// CHECK: {{^[}]$}}
#[kernel]
pub fn traversal(children: &[[u32; 2]], mut out: OutSlice<u32>) {
    let Some((root, out)) = out.get_mut() else { return };
    let (mut pending, mut at) = (Pending::default(), root as u32);
    loop {
        let [left, right] = children[at as usize];
        pending.visited += 1;
        if right != 0 {
            pending.nodes[pending.depth as usize] = right;
            pending.depth += 1;
        }
        at = match (left, pending.depth) {
            (0, 0) => break,
            (0, _) => {
                pending.depth -= 1;
                pending.nodes[pending.depth as usize]
            }
            _ => left,
        };
    }
    *out = pending.visited;
}

/// Between a load and the next there is one comparison and its branch, and no move for a panic's sake.
// CHECK-LABEL: .entry hops$fast
// CHECK: ld.global.nc.u32
// CHECK-NOT: mov.
// CHECK: ld.global.nc.u32
// CHECK: {{^[}]$}}
#[kernel]
pub fn hops(even: &[u32], odd: &[u32], mut out: OutSlice<u32>) {
    let Some((mut at, out)) = out.get_mut() else { return };
    while at != 0 {
        at = odd[even[at] as usize] as usize;
        *out += 1;
    }
}

/// No checked copy of a loop is left to hold registers.
// CHECK-LABEL: .entry row_means$fast
// CHECK-NOT: {{trap|call.uni}}
// CHECK: {{^[}]$}}
#[kernel]
pub unsafe fn row_means(matrix: &[f32], out: *mut [f32], height: usize, width: usize) {
    let columns = || (thread::thread_idx_x() as usize..width).step_by(32);
    for row in (thread::block_idx_x() as usize..height).step_by(thread::grid_dim_x() as usize) {
        let total: f32 = columns().map(|column| matrix[row * width + column]).sum();
        // SAFETY: each thread writes its own columns of its block's rows.
        columns().for_each(|column| unsafe { (*out)[row * width + column] = total });
    }
}

/// The launcher knows that the buffers are aligned, where the types do not say so.
// CHECK-LABEL: .entry quads$fast
// CHECK: ld.global.nc.v4.f32
// CHECK: st.global.v4.f32
// CHECK: {{^[}]$}}
#[kernel]
pub fn quads(flat: &[f32], mut out: OutSlice<[f32; 4]>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = core::array::from_fn(|k| flat[4 * i + k] * 2.0);
}

/// A fourth element may lie past the slice's end.
// CHECK-LABEL: .entry three_of_four$fast
// CHECK-NOT: .v4
// CHECK: ld.global.nc.v2.f32
// CHECK-NOT: .v4
// CHECK: {{^[}]$}}
#[kernel]
pub fn three_of_four(flat: &[f32], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = flat[4 * i] + flat[4 * i + 1] + flat[4 * i + 2];
}

/// The powers become constants, and so the divisions become shifts.
// CHECK-LABEL: .entry digits$fast
// CHECK-NOT: {{div\.|rem\.|trap|call.uni}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn digits(table: &[f32; 16], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = (0..4).map(|place| table[i / 16usize.pow(place) % 16]).sum();
}

/// Warps leave as a whole, so the sum is a plain butterfly.
// CHECK-LABEL: .entry row_sums$fast
// CHECK-NOT: {{vote|bfind}}
// CHECK-COUNT-5: shfl.sync.bfly
// CHECK-NOT: {{vote|bfind}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn row_sums(rows: &[[f32; 32]], sums: &[DeviceCell<f32>]) {
    let (row, lane) = (thread::rank_in_grid() / 32, thread::rank_in_grid() % 32);
    let Some(sum) = sums.get(row) else { return };
    let total = cuda_std::group::Warp::sum(rows[row][lane]);
    if lane == 0 {
        sum.store(total);
    }
}

// CHECK-LABEL: .entry distances$fast
// CHECK: abs.s32
// CHECK: {{^[}]$}}
#[kernel]
pub fn distances(words: &[u16], mut out: OutSlice<u32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = words.iter().map(|it| u32::from(it.abs_diff(i as u16))).sum();
}

// CHECK-LABEL: .entry inclusive_steps$fast
// CHECK-NOT: {{setp\.[a-z]+\.[su]64|trap|call.uni}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn inclusive_steps(table: &[f32; 513], mut out: OutSlice<f32>, last: u16) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = (i % 128..=usize::from(last % 513)).step_by(128).map(|at| table[at]).sum();
}

// CHECK-LABEL: .entry zipped_with_a_slice$fast
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn zipped_with_a_slice(weights: &[f32], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    let powers: [f32; 24] = core::array::from_fn(|k| (i ^ k) as f32);
    *out = powers.iter().zip(weights).map(|(power, weight)| power * weight).sum();
}

// Only the checks on the level itself are left.
// CHECK-LABEL: .entry tree_level
// CHECK: st.shared
// CHECK-NOT: setp.{{.*}}64
// CHECK: st.shared
#[kernel(block_dim(32))]
pub fn tree_level(levels: &[u8; 8]) {
    shared!(static TREE: [u32; 2048]);
    for level in levels {
        let size = 1 << level;
        let (node, parent) = (&TREE[size..2 * size], &TREE[size / 2..size]);
        for k in (thread::thread_idx_x() as usize..size / 2).step_by(32) {
            parent[k].store(node[k].load() + node[size / 2 + k].load());
        }
    }
}

#[derive(Default)]
struct Corners {
    all: [[f32; 2]; 24],
    len: usize,
}

impl Corners {
    fn push(&mut self, corner: [f32; 2]) {
        self.all[self.len] = corner;
        self.len += 1;
    }

    fn folded(&self, limit: f32) -> Self {
        let mut kept = Self::default();
        for &[x, y] in &self.all[..self.len] {
            if x < limit {
                kept.push([x, y]);
            }
            kept.push([y, x * limit]);
        }
        kept
    }
}

// Neither list is filled, and neither is copied.
// CHECK-LABEL: .entry pushed_lists
// CHECK-NOT: st.local.v4
// CHECK: {{^[}]$}}
#[kernel]
pub fn pushed_lists(limits: &[f32], out: &DeviceCell<f32>) {
    let mut corners = Corners::default();
    corners.push([out.load(), 1.0]);
    for &limit in limits {
        let farthest = corners.all[..corners.len].iter().fold(0.0, |most, it| it[0].max(most));
        corners = corners.folded(limit - farthest);
    }
    out.store(corners.all[..corners.len].iter().map(|it| it[0] * it[1]).sum());
}
