//! An epistasis scan: the chi-squared of cases against controls over the nine genotypes of each pair of markers.
//! A marker has a bit plane for each of its three genotypes, with the cases' words before the controls'.

use core::array;
use core::ops::Range;

use cuda_std::prelude::*;

const TILE: usize = 16;

shared! {
    static FIRST: [[[u32; TILE + 1]; TILE]; 3];
    static SECOND: [[[u32; TILE + 1]; TILE]; 3];
}

type Table = [[u32; 3]; 3];

/// Counts the people of some words by their genotypes at this thread's two markers.
fn tabulate(first: GridView<u32, 3>, second: GridView<u32, 3>, words: Range<usize>) -> Table {
    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let a = thread::block_idx_y() as usize * TILE + ty;
    let b = thread::block_idx_x() as usize * TILE + ty;
    let mut table = Table::default();
    for start in words.step_by(TILE) {
        for genotype in 0..3 {
            FIRST[genotype][ty][tx].store(first.get([a, genotype, start + tx]).copied().unwrap_or(0));
            SECOND[genotype][ty][tx].store(second.get([b, genotype, start + tx]).copied().unwrap_or(0));
        }
        thread::sync_threads();
        for word in 0..TILE {
            let ours: [u32; 3] = array::from_fn(|genotype| FIRST[genotype][ty][word].load());
            let theirs: [u32; 3] = array::from_fn(|genotype| SECOND[genotype][tx][word].load());
            for (row, ours) in table.iter_mut().zip(ours) {
                for (count, theirs) in row.iter_mut().zip(theirs) {
                    *count += (ours & theirs).count_ones();
                }
            }
        }
        thread::sync_threads();
    }
    table
}

fn chi_squared(cases: &[u32], controls: &[u32]) -> f32 {
    let (all_cases, all_controls): (u32, u32) = (cases.iter().sum(), controls.iter().sum());
    let term = |(&ill, &well): (&u32, &u32)| {
        let excess = (ill * all_controls).abs_diff(well * all_cases) as f32;
        excess * excess / (ill + well) as f32
    };
    let sum: f32 = cases.iter().zip(controls).filter(|&(ill, well)| ill + well > 0).map(term).sum();
    sum / (all_cases * all_controls).max(1) as f32
}

/// Both counts of words are multiples of `TILE`.
#[kernel(block_dim(16, 16))]
pub fn gene_pairs(
    first: &[u32],
    second: &[u32],
    scores: &[DeviceCell<f32>],
    rows: usize,
    columns: usize,
    case_words: usize,
    control_words: usize,
) {
    let words = case_words + control_words;
    let (first, second) =
        (GridView::new(first, [rows, 3, words]), GridView::new(second, [columns, 3, words]));
    let cases = tabulate(first, second, 0..case_words);
    let controls = tabulate(first, second, case_words..words);

    let pair = thread::index_2d();
    if let Some(score) = GridView::new(scores, [rows, columns]).get([pair.y as usize, pair.x as usize]) {
        score.store(chi_squared(cases.as_flattened(), controls.as_flattened()));
    }
}
