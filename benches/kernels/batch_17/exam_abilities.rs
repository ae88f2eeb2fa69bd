//! Each candidate's ability under the three-parameter logistic model, by Fisher scoring, a warp to each.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const QUESTIONS: usize = 128;
const ROUNDS: usize = 6;
const BLANK: u8 = 0;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Question {
    discrimination: f32,
    difficulty: f32,
    guessing: f32,
    /// The right choice, from 1.
    key: u32,
}

impl Question {
    /// The slope of an answer's log-likelihood, and the information in it.
    fn evidence(&self, ability: f32, is_right: bool) -> (f32, f32) {
        let knows = 1.0 / (1.0 + (self.discrimination * (self.difficulty - ability)).exp());
        let chance = self.guessing + (1.0 - self.guessing) * knows;
        let weight = self.discrimination * knows / chance;
        (weight * (f32::from(is_right) - chance), weight * weight * chance * (1.0 - chance))
    }
}

/// Gives the most probable ability under a standard normal prior, and its standard error.
#[kernel(block_dim(128))]
pub fn exam_abilities(
    papers: &[[Question; QUESTIONS]],
    paper_taken: &[u32],
    sheets: &[[u8; QUESTIONS]],
    scores: &[DeviceCell<[f32; 2]>],
) {
    let (candidate, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() as usize % 32);
    let Some(sheet) = sheets.get(candidate) else { return };
    let paper = &papers[paper_taken[candidate] as usize];
    let answers: [Option<(Question, bool)>; QUESTIONS / 32] = std::array::from_fn(|k| {
        let (question, choice) = (paper[32 * k + lane], sheet[32 * k + lane]);
        (choice != BLANK).then_some((question, u32::from(choice) == question.key))
    });

    let (mut ability, mut information) = (0.0, 1.0);
    for _ in 0..ROUNDS {
        let (slope, curvature) = (answers.iter().flatten())
            .map(|(question, is_right)| question.evidence(ability, *is_right))
            .fold((0.0f32, 0.0f32), |sum, term| (sum.0 + term.0, sum.1 + term.1));
        information = 1.0 + Warp::sum(curvature);
        ability += ((Warp::sum(slope) - ability) / information).clamp(-1.0, 1.0);
    }
    if lane == 0 {
        scores[candidate].store([ability, information.sqrt().recip()]);
    }
}
