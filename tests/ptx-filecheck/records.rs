//! Rows, records and small arrays are read as C++ reads them with casts, `__align__` and `#pragma unroll`.

//@ pipeline: release
//@ arch: sm_90

use cuda_std::prelude::*;

// CHECK-LABEL: .entry rows_by_vectors$fast
// CHECK: ld.global.nc.v4.f32
// CHECK: {{^[}]$}}
#[kernel]
pub fn rows_by_vectors(matrix: &[f32], mut out: OutSlice<f32>, width: usize) {
    let Some((row, out)) = out.get_mut() else { return };
    *out = (0..width / 4).map(|k| matrix[row * width + 4 * k..][..4].iter().sum::<f32>()).sum();
}

// A kernel that has code for a rest expects rows of any length.
// CHECK-LABEL: .entry rows_with_a_rest$fast
// CHECK-NOT: .v4
// CHECK: {{^[}]$}}
#[kernel]
pub fn rows_with_a_rest(matrix: &[f32], mut out: OutSlice<f32>, width: usize) {
    let Some((row, out)) = out.get_mut() else { return };
    let whole: f32 = (0..width / 4).map(|k| matrix[row * width + 4 * k..][..4].iter().sum::<f32>()).sum();
    *out = whole + (width / 4 * 4..width).map(|k| matrix[row * width + k]).sum::<f32>();
}

#[repr(C)]
pub struct Entry {
    key: u32,
    value: u32,
}

// CHECK-LABEL: .entry fields_at_once$fast
// CHECK: ld.global.nc.v2.u32
// CHECK-NOT: ld.global
// CHECK: {{^[}]$}}
#[kernel]
pub fn fields_at_once(entries: &[Entry], out: &[DeviceCell<u32>], wanted: u32) {
    let entry = &entries[thread::rank_in_grid()];
    if entry.key == wanted {
        out[0].store(entry.value);
    }
}

#[repr(C)]
pub struct Terms {
    count: u32,
    factors: [f32; 5],
}

// CHECK-LABEL: .entry few_in_registers$fast
// CHECK: fma.rn.f32
// CHECK-NOT: ld.global
// CHECK: {{^[}]$}}
#[kernel]
pub fn few_in_registers(terms: &[Terms], mut out: OutSlice<f32>, steps: u32) {
    let Some((i, out)) = out.get_mut() else { return };
    let factors = &terms[i].factors[..terms[i].count as usize];
    *out = (0..steps).fold(0.5, |x, _| factors.iter().fold(0.0, |sum, factor| sum * x + factor));
}

// CHECK-LABEL: .entry pairs_of_places$fast
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn pairs_of_places(words: &[u32], mut out: OutSlice<u32>, count: usize) {
    let Some((i, out)) = out.get_mut() else { return };
    let mut sum = 0;
    for at in (0..count).flat_map(|k| [k, 2 * k + i, k + 7]) {
        sum = 3 * sum + words[at];
    }
    *out = sum;
}

// A call behind many early returns is inlined as any other is, and its array leaves the stack.
// CHECK-LABEL: .entry behind_early_returns$fast
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn behind_early_returns(rows: &[[u8; 12]], mut out: OutSlice<u32>) {
    let Some((i, out)) = out.get_mut() else { return };
    let append = |code: u32, digit: u8| match digit {
        b'0'..=b'9' => Some((code * 10 + u32::from(digit - b'0')) % 97),
        b'A'..=b'Z' => Some((code * 100 + u32::from(digit - b'A')) % 97),
        _ => None,
    };
    let [a, b, c, d, e, f, g, h, rest @ ..] = rows[i];
    let code = || {
        let code = append(append(append(append(0, a)?, b)?, c)?, d)?;
        let code = append(append(append(append(code, e)?, f)?, g)?, h)?;
        rest.into_iter().try_fold(code, append)
    };
    *out = code().unwrap_or(99);
}

// CHECK-LABEL: .entry skips_into_a_zip$fast
// CHECK-NOT: .local
// CHECK: {{^[}]$}}
#[kernel]
pub fn skips_into_a_zip(matrices: &[[[f32; 4]; 4]], mut out: OutSlice<[[f32; 4]; 4]>) {
    let Some((i, out)) = out.get_mut() else { return };
    let mut matrix = matrices[i];
    let pivot = matrix[0];
    for (k, row) in matrix.iter_mut().enumerate() {
        for (element, above) in row.iter_mut().zip(pivot).skip(k) {
            *element -= 0.5 * above;
        }
    }
    *out = matrix;
}

// CHECK-LABEL: .entry signed_rows$fast
// CHECK-NOT: {{mul|mad}}.lo.s64
// CHECK: {{mul|mad}}.wide.s32
// CHECK-NOT: {{mul|mad}}.lo.s64
// CHECK: {{^[}]$}}
#[kernel]
pub fn signed_rows(image: &[u8], rows: &[i32], mut out: OutSlice<u32>, width: usize) {
    let Some((i, out)) = out.get_mut() else { return };
    *out = rows.iter().filter(|&&row| row != 0).map(|&row| u32::from(image[row as usize * width + i])).sum();
}
