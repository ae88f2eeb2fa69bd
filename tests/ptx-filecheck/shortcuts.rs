//! Small arrays, tables, fields and arms take the short way that C++ has for them.

//@ pipeline: release
//@ arch: sm_90

use cuda_std::group::Warp;
use cuda_std::prelude::*;

// CHECK-LABEL: .entry clamped$fast
// CHECK: max.NaN.f32
// CHECK: min.NaN.f32
// CHECK-NOT: selp
// CHECK: {{^[}]$}}
#[kernel]
pub fn clamped(levels: &[f32], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = levels[i].clamp(0.0, 1.0);
}

// CHECK-LABEL: .entry pixel_as_a_word$fast
// CHECK: ld.global.nc.u32
// CHECK-NOT: ld.global
// CHECK: {{^[}]$}}
#[kernel]
pub fn pixel_as_a_word(pixels: &[[u8; 4]], mut out: OutSlice<u32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = u32::from_le_bytes(pixels[i]).rotate_left(3);
}

// CHECK-LABEL: .entry zeroed_by_vectors$fast
// CHECK-COUNT-5: st.local.v4
// CHECK: {{^[}]$}}
#[kernel]
pub fn zeroed_by_vectors(keys: &[u32], mut out: OutSlice<u8>) {
    let Some((i, out)) = out.get_mut() else { return };
    let mut counts = [0u8; 81];
    keys.iter().for_each(|&key| counts[(key as usize + i) % 81] ^= 1);
    *out = counts[i % 81];
}

// CHECK-LABEL: .entry encoded$fast
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn encoded(letters: &[char], units: &[DeviceCell<u16>]) {
    let i = thread::rank_in_grid();
    for (k, &unit) in letters[i].encode_utf16(&mut [0; 2]).iter().enumerate() {
        units[2 * i + k].store(unit);
    }
}

// CHECK-LABEL: .entry pairs_of_a_row$fast
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn pairs_of_a_row(image: &[[u32; 64]], mut out: OutSlice<u32>) {
    let Some((i, out)) = out.get_mut() else { return };
    let mut sum = 0;
    for (y, x) in (0..image.len()).flat_map(|y| [(y, i % 32), (y, i % 32 + 32)]) {
        sum = 3 * sum + image[y][x];
    }
    *out = sum;
}

// All indices are on their way before the first is checked.
// CHECK-LABEL: .entry neighbours$fast
// CHECK: {{(ld.global.nc.u32([^@]*$[[:space:]])+[[:blank:]]*){5}ld.global.nc.u32}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn neighbours(chosen: &[u32], values: &[f32], mut out: OutSlice<f32>, count: usize) {
    let Some((i, out)) = out.get_mut() else { return };
    let near: [f32; 6] = core::array::from_fn(|rank| values[chosen[rank * count + i] as usize]);
    *out = near.iter().product();
}

#[repr(C, align(8))]
pub struct Term {
    word: u32,
    count: f32,
}

// CHECK-LABEL: .entry fields_of_a_part$fast
// CHECK-NOT: ld.global.nc.f32
// CHECK: ld.global.nc.v2
// CHECK: {{^[}]$}}
#[kernel]
pub fn fields_of_a_part(terms: &[Term], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = terms[..i].iter().rev().take_while(|term| term.word != 0).map(|term| term.count).sum();
}

// A warp has a row, so the outputs come in whole warps.
// CHECK-LABEL: .entry a_warp_to_a_row$fast
// CHECK-NOT: vote.sync
// CHECK: {{^[}]$}}
#[kernel]
pub fn a_warp_to_a_row(scales: &[f32], values: &[f32], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = scales[i / 32] * Warp::sum(values[i]);
}

// Here any length is as likely.
// CHECK-LABEL: .entry a_thread_to_an_item$fast
// CHECK: vote.sync
#[kernel]
pub fn a_thread_to_an_item(values: &[f32], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = Warp::sum(values[i]);
}

// CHECK-LABEL: .entry a_row_of_the_block_to_an_item$fast
// CHECK-NOT: vote.sync
// CHECK: {{^[}]$}}
#[kernel]
pub fn a_row_of_the_block_to_an_item(rows: &[[f32; 32]], out: &[DeviceCell<f32>]) {
    let item = thread::index_2d().y as usize;
    let Some(row) = rows.get(item) else { return };
    out[item].store(Warp::sum(row[thread::thread_idx_x() as usize]));
}

// CHECK-LABEL: .entry guarded_root$fast
// CHECK: setp.{{[a-z]+}}.f32
// CHECK: bra
// CHECK: sqrt.rn.f32
// CHECK: {{^[}]$}}
#[kernel]
pub fn guarded_root(squares: &[f32], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = if squares[i] > 0.0 { 1.0 + squares[i].sqrt() } else { 3.0 };
}

const AXES: [[f32; 4]; 24] = {
    let (mut axes, mut k) = ([[0.0; 4]; 24], 0);
    while k < 96 {
        axes[k / 4][k % 4] = k as f32 - 40.5;
        k += 1;
    }
    axes
};

// CHECK-LABEL: .entry nearest_axis$fast
// CHECK: ld.global.nc.v4
// CHECK-NOT: ld.global
// CHECK: {{^[}]$}}
#[kernel]
pub fn nearest_axis(turns: &[[f32; 4]], mut out: OutSlice<[f32; 4]>) {
    let Some((i, out)) = out.get_mut() else { return };
    let (turn, mut greatest, mut nearest) = (turns[i], 0.0f32, AXES[0]);
    for axis in AXES {
        let dot: f32 = turn.iter().zip(axis).map(|(a, b)| a * b).sum();
        if dot.abs() > greatest.abs() {
            (greatest, nearest) = (dot, axis);
        }
    }
    *out = nearest;
}

// A triangle of 1,378 trips stays a pair of loops.
// CHECK-LABEL: .entry long_triangle
// CHECK: .local
#[kernel]
pub fn long_triangle(reaches: &[u32], mut out: OutSlice<u32>) {
    let Some((i, out)) = out.get_mut() else { return };
    let mut least = [0u32; 53];
    for week in 0..52usize {
        let mut best = u32::MAX;
        for start in (week.saturating_sub(reaches[i] as usize)..=week).rev() {
            let cost = (least[start] + (week - start) as u32).wrapping_mul(reaches[i]);
            best = best.min((cost ^ cost >> 7).wrapping_mul(77).rotate_left(best) + (cost >> 3));
        }
        least[week + 1] = best;
    }
    *out = least[52];
}

shared!(static TALLIES: [u32; 64]);

// The address of shared memory has 32 bits, and is taken once.
// CHECK-LABEL: .entry tallied$fast
// CHECK: mov.u32 %address${{[^,]*}}TALLIES, {{[^%]*}}TALLIES;
// CHECK-NOT: {{mov.u[0-9]+[[:space:]]+%[a-z0-9]+, [^%]*TALLIES}}
// CHECK: atom{{.*}}.shared.add.u32 %r{{[0-9]+}}, [%r{{[0-9]+}}]
// CHECK: {{^[}]$}}
#[kernel]
pub fn tallied(keys: &[u32], mut out: OutSlice<u32>) {
    let Some((i, out)) = out.get_mut() else { return };
    for &key in &keys[i..] {
        if key % 3 == 0 {
            *out += TALLIES[key as usize % 64].load();
        }
        TALLIES[key as usize / 64 % 64].as_atomic().fetch_add(1, core::sync::atomic::Ordering::Relaxed);
    }
}

// A warp that leaves on a sum of its own leaves as a whole.
// CHECK-LABEL: .entry normalised$fast
// CHECK-NOT: rust_present
// CHECK: {{^[}]$}}
#[kernel(block_dim(64))]
pub fn normalised(levels: &[f32], out: &[DeviceCell<f32>]) {
    let i = thread::rank_in_grid();
    let total = Warp::sum(levels[i] * levels[i]);
    if total != 0.0 {
        out[i].store(Warp::sum(levels[i] / total));
    }
}

// The precondition knows the greatest multiple of a remainder.
// CHECK-LABEL: .entry twiddled$fast
// CHECK-NOT: call.uni
// CHECK: {{^[}]$}}
#[kernel(block_dim(256))]
pub fn twiddled(twiddles: &[f32], mut out: OutSlice<f32>) {
    let Some((_, out)) = out.get_mut() else { return };
    *out = twiddles[thread::thread_idx_x() as usize % 16 * 16];
}

// Neither variable goes to the stack, though the arms end alike.
// CHECK-LABEL: .entry merged(
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn merged(left: &[u64], right: &[u64], mut out: OutSlice<u64>) {
    let Some((start, out)) = out.get_mut() else { return };
    let (mut i, mut j) = (start, start);
    let (mut a, mut b) = (left.get(i).copied(), right.get(j).copied());
    let rows: [Option<u64>; 7] = core::array::from_fn(|_| {
        if a.is_some_and(|a| b.is_none_or(|b| a <= b)) {
            i += 1;
            core::mem::replace(&mut a, left.get(i).copied())
        } else {
            j += 1;
            core::mem::replace(&mut b, right.get(j).copied())
        }
    });
    for (k, row) in rows.into_iter().enumerate() {
        *out ^= row.unwrap_or(0) << k;
    }
}

#[derive(Clone, Copy)]
pub enum Turn {
    Again,
    Wait,
    Divide,
    Stop,
}

// The way back to the loop's head is an arm of a switch.
// CHECK-LABEL: .entry a_hint_on_a_match
// CHECK: .pragma "nounroll"
#[kernel]
pub fn a_hint_on_a_match(turns: &[Turn; 256], out: &DeviceCell<u32>, mut state: u32) {
    loop {
        unroll!(1);
        state = state * 3 + 1;
        out.store(state);
        match turns[state as usize % 256] {
            Turn::Again => continue,
            Turn::Wait => thread::nanosleep(3),
            Turn::Divide => out.store(state / 77),
            Turn::Stop => thread::nanosleep(9),
        }
        return;
    }
}

fn dot(a: f64, b: f64) -> f64 {
    cuda_std::group::Block::sum(a * b)
}

fn cosine(a: f64, b: f64) -> f64 {
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

// No warp asks who takes part.
// CHECK-LABEL: .entry collectives_in_helpers
// CHECK-NOT: {{vote|atom|call}}
// CHECK: {{^[}]$}}
#[kernel(block_dim(256))]
pub fn collectives_in_helpers(out: &DeviceCell<f64>, goal: f64) {
    let mut x = f64::from(thread::thread_idx_x());
    while cosine(x, x + 1.0).ln() < goal {
        x += cosine(x, 2.0);
    }
    out.store(x);
}
