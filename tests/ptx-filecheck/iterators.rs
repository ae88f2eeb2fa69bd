//! Iterator chains and the data that they walk leave the loops and loads that their twins in C++ would.

//@ pipeline: release

use cuda_std::group::Block;
use cuda_std::prelude::*;

shared!(static TILE: [u32; 1024]);

// CHECK-LABEL: .entry share_of_a_range$fast
// CHECK-NOT: bra
// CHECK-COUNT-4: st.shared
// CHECK: bar.sync
#[kernel(block_dim(256))]
pub fn share_of_a_range(words: &[u32], mut out: OutSlice<u32>) {
    let t = thread::thread_idx_x() as usize;
    for i in (t..1024).step_by(256) {
        TILE[i].store(words[i]);
    }
    thread::sync_threads();
    out.get_mut().into_iter().for_each(|(_, out)| *out = TILE[1023 - t].load());
}

// CHECK-LABEL: .entry share_of_an_iterator
// CHECK-NOT: bra
// CHECK-COUNT-4: st.shared
// CHECK: bar.sync
#[kernel(block_dim(256))]
pub fn share_of_an_iterator(out: &DeviceCell<u32>) {
    let t = thread::thread_idx_x() as usize;
    for cell in TILE.iter().skip(t).step_by(256) {
        cell.store(t as u32);
    }
    thread::sync_threads();
    out.store(TILE[1023 - t].load());
}

// CHECK-LABEL: .entry greatest_below$fast
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn greatest_below(mut out: OutSlice<u32>, bound: u32) {
    let Some((i, out)) = out.get_mut() else { return };
    let keys: [u32; 16] = core::array::from_fn(|k| (i as u32 ^ k as u32).wrapping_mul(0x9e37_79b9));
    *out = keys.iter().copied().filter(|&key| key < bound).max().unwrap_or(0);
}

// CHECK-LABEL: .entry over_a_filter$fast
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn over_a_filter(mut out: OutSlice<u32>, bound: u32) {
    let Some((i, out)) = out.get_mut() else { return };
    let keys: [u32; 16] = core::array::from_fn(|k| (i as u32 ^ k as u32).wrapping_mul(0x9e37_79b9));
    let mut hash = 1u32;
    for key in keys.iter().filter(|&&key| key < bound) {
        hash = hash.rotate_left(5) ^ key;
    }
    *out = hash;
}

// CHECK-LABEL: .entry found_in_an_array
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn found_in_an_array(keys: &[u32], out: &DeviceCell<u32>) {
    let mut counts = [(0, 0u32); 4];
    for &key in keys {
        if let Some(entry) = counts.iter_mut().find(|entry| entry.0 == key || entry.1 == 0) {
            *entry = (key, entry.1 + 1);
        }
    }
    out.store(counts.iter().map(|(key, count)| key * count).sum());
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Step {
    Push(f32),
    Add,
    Root,
}

// CHECK-LABEL: .entry a_stack_machine
// CHECK-NOT: {{local.[bsu]64}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn a_stack_machine(steps: &[Step], out: &DeviceCell<f32>) {
    let mut stack = ([1.0f32; 32], 0usize);
    for &step in steps {
        match step {
            Step::Push(value) => (stack.0[stack.1], stack.1) = (value, stack.1 + 1),
            Step::Add => {
                (stack.0[stack.1 - 2], stack.1) = (stack.0[stack.1 - 2] + stack.0[stack.1 - 1], stack.1 - 1)
            }
            Step::Root => stack.0[stack.1 - 1] = stack.0[stack.1 - 1].sqrt(),
        }
    }
    out.store(stack.0[0]);
}

// CHECK-LABEL: .entry outside_a_view$fast
// CHECK-NOT: setp.{{eq|ne}}.s64
// CHECK: {{^[}]$}}
#[kernel]
pub fn outside_a_view(image: GridView<f32>, mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = image.get([i / 64, i % 64]).copied().unwrap_or(0.0);
}

// CHECK-LABEL: .entry one_body_for_the_last
// CHECK: ld.shared
// CHECK-NOT: ld.shared
// CHECK: {{^[}]$}}
#[kernel]
pub fn one_body_for_the_last(out: &DeviceCell<u32>, reach: u32) {
    TILE[thread::thread_idx_x() as usize].store(reach);
    let place = |ahead: u32| (0..3).fold(ahead, |it, _| (it ^ it >> 7).wrapping_mul(77)) as usize % 1024;
    out.store((1..=reach).take_while(|&ahead| TILE[place(ahead)].load() == 0).count() as u32);
}

// CHECK-LABEL: .entry a_loop_in_a_loop
// CHECK: $L__BB{{[0-9_]+}}:
// CHECK: mul.lo.s32 {{.*}}77777
// CHECK-NOT: 1013
// CHECK: bra $L__BB
#[kernel]
pub fn a_loop_in_a_loop(out: &DeviceCell<u32>) {
    let mut candidate = thread::thread_idx_x();
    loop {
        while (candidate ^ candidate >> 3).wrapping_mul(77777) >> 30 != 0 {
            candidate += 1;
        }
        if candidate.wrapping_mul(candidate) % 1013 == 5 {
            break out.store(candidate);
        }
        candidate += 2;
    }
}

#[repr(C, align(16))]
pub struct Slot {
    key: u32,
    values: [u32; 3],
}

// CHECK-LABEL: .entry a_probe$fast
// CHECK-NOT: ld.global.nc.u32
// CHECK: {{^[}]$}}
#[kernel]
pub fn a_probe(table: &[Slot], mut out: OutSlice<u32>) {
    let Some((i, out)) = out.get_mut() else { return };
    let mut place = i;
    let found = loop {
        match &table[place & (table.len() - 1)] {
            slot if slot.key == i as u32 => break slot,
            Slot { key: 0, .. } => return,
            _ => place += 1,
        }
    };
    *out = found.values.iter().product();
}

#[repr(C, align(16))]
pub struct Code([u8; 16]);

// CHECK-LABEL: .entry bytes_of_a_record$fast
// CHECK: ld.global.nc.v4.u32
// CHECK-NOT: {{b16|u16}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn bytes_of_a_record(codes: &[Code], mut out: OutSlice<u32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = codes[i].0.iter().map(|&byte| TILE[usize::from(byte)].load()).sum();
}

// CHECK-LABEL: .entry corners$fast
// CHECK: {{(ld.global.nc.u32([^@]*$[[:space:]])+[[:blank:]]*){2}ld.global.nc.u32}}
// CHECK: {{(ld.global.nc.f32([^@]*$[[:space:]])+[[:blank:]]*){2}ld.global.nc.f32}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn corners(triangles: &[[u32; 3]], heights: &[f32], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = triangles[i].iter().map(|&corner| heights[corner as usize]).sum();
}

// CHECK-LABEL: .entry a_whole_block
// CHECK-NOT: {{[[:blank:]](atom|red)[.]}}
// CHECK-COUNT-2: bar.sync
// CHECK-NOT: bar
// CHECK: {{^[}]$}}
#[kernel(block_dim(16, 8))]
pub fn a_whole_block(out: &DeviceCell<f32>) {
    out.store(Block::sum(thread::rank_in_block() as f32));
}

// CHECK-LABEL: .entry neighbours$fast
// CHECK-COUNT-9: ld.global.nc.f32
// CHECK: {{^[}]$}}
#[kernel]
pub fn neighbours(image: &[[f32; 64]; 64], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    let mut sum = 0.0;
    for (dx, dy) in (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| (dx, dy))) {
        sum += image[(i / 64).wrapping_add_signed(dy) % 64][i.wrapping_add_signed(dx) % 64];
    }
    *out = sum;
}

// CHECK-LABEL: .entry a_flat_matrix$fast
// CHECK-NOT: .local
// CHECK-COUNT-4: st.global.v4
// CHECK: {{^[}]$}}
#[kernel]
pub fn a_flat_matrix(matrices: &[[[f32; 4]; 4]], mut out: OutSlice<[[f32; 4]; 4]>) {
    let Some((i, out)) = out.get_mut() else { return };
    let mut matrix = matrices[i];
    for element in matrix.iter_mut().flatten() {
        *element *= 2.0;
    }
    *out = matrix;
}

// CHECK-LABEL: .entry some_options$fast
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn some_options(values: &[f32], mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = 0.0;
    for place in [i.checked_sub(1), Some(i), (i + 1 < values.len()).then_some(i + 1)].into_iter().flatten() {
        *out += values[place];
    }
}

// CHECK-LABEL: .entry a_median$fast
// CHECK-NOT: .local
// CHECK: min.u32
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn a_median(windows: &[[u32; 9]], mut out: OutSlice<u32>) {
    let Some((i, out)) = out.get_mut() else { return };
    let mut window = windows[i];
    window.sort_unstable();
    *out = window[4];
}

// CHECK-LABEL: .entry equal_words$fast
// CHECK-NOT: {{u8|s8}}
// CHECK: {{^[}]$}}
#[kernel]
pub fn equal_words(text: &[u32], wanted: &[u32], mut out: OutSlice<u32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = text[i..].starts_with(wanted).into();
}

// CHECK-LABEL: .entry a_whole_row$fast
// CHECK: ld.global.nc.v4
// CHECK: st.global.v4
#[kernel]
pub fn a_whole_row(rows: &[[f32; 64]], mut out: OutSlice<[f32; 64]>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = rows[i];
}

const POINTS: [[f32; 3]; 40] = [[1.5, 2.5, 3.5]; 40];

// CHECK-LABEL: .entry a_table_by_value(
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn a_table_by_value(mut out: OutSlice<f32>) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = i as f32;
    for [x, y, z] in POINTS {
        unroll!(1);
        *out = *out * x + y * z;
    }
}

// CHECK-LABEL: .entry one_more_limb$fast
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn one_more_limb(numbers: &[[u32; 8]], mut out: OutSlice<[u32; 9]>) {
    let Some((i, out)) = out.get_mut() else { return };
    let (mut sum, mut carry) = ([i as u32; 9], 0);
    for (sum, limb) in sum.iter_mut().zip(numbers[i].into_iter().chain([0])) {
        let wide = u64::from(*sum) + u64::from(limb) * 977 + carry;
        (*sum, carry) = (wide as u32, wide >> 32);
    }
    *out = sum;
}

// The shorter side is found ahead of the loop, which then has one test, and is unrolled.
// CHECK-LABEL: .entry zipped_column$fast
// CHECK: min.u32
// CHECK-COUNT-4: ld.global.nc.u16
// CHECK: {{^[}]$}}
#[kernel]
pub fn zipped_column(weights: &[f32; 224], planes: &[u16], mut out: OutSlice<f32>) {
    let pixels = out.len();
    let Some((i, out)) = out.get_mut() else { return };
    let mut sum = 0.0;
    for (weight, &count) in weights.iter().zip(planes[i..].iter().step_by(pixels)) {
        sum += weight * f32::from(count);
    }
    *out = sum;
}

// CHECK-LABEL: .entry some_bytes
// CHECK-COUNT-7: @!%p{{[0-9]+}} st.global.u8
// CHECK: {{^[}]$}}
#[kernel]
pub fn some_bytes(text: &[DeviceCell<u8>], symbol: u64, start: u32, length: u8) {
    let place = &text[start as usize..][..usize::from(length)];
    for (cell, byte) in place.iter().zip(symbol.to_le_bytes()) {
        cell.store(byte);
    }
}
