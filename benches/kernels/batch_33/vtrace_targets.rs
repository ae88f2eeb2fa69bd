//! V-trace's value targets and advantages, for reinforcement learning from the rollouts of an older policy. A warp takes a
//! rollout from its end, 32 steps at a time, and solves the recurrence by a scan of affine maps.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const ACTIONS: usize = 6;

#[derive(Clone, Copy)]
#[repr(u16)]
pub enum Outcome {
    Continues,
    /// The episode ended, and nothing more is earned.
    Terminated,
    /// The episode was cut short, so its last value stands for what was to come.
    Truncated,
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Step {
    reward: f32,
    value: f32,
    /// The log-probability of the action under the policy that took it.
    behaviour: f32,
    action: u16,
    outcome: Outcome,
}

fn log_probability(logits: &[f32; ACTIONS], action: usize) -> f32 {
    let peak = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    logits[action] - peak - logits.iter().map(|logit| (logit - peak).exp()).sum::<f32>().ln()
}

/// Rollouts have `length` steps, and `bootstraps` has the value of the state after each. A target is a value and an
/// advantage.
#[kernel(block_dim(128))]
pub fn vtrace_targets(
    steps: &[Step],
    logits: &[[f32; ACTIONS]],
    bootstraps: &[f32],
    targets: &[DeviceCell<[f32; 2]>],
    length: usize,
    discount: f32,
    lambda: f32,
) {
    let (rollout, lane) = (thread::rank_in_grid() / 32, thread::rank_in_grid() % 32);
    let Some(&bootstrap) = bootstraps.get(rollout) else { return };
    let range = rollout * length..(rollout + 1) * length;
    let (steps, logits, targets) = (&steps[range.clone()], &logits[range.clone()], &targets[range]);

    // The target less the value, at the step after those in hand.
    let mut carried = 0.0;
    for done in (0..length).step_by(32) {
        let time = length.checked_sub(done + lane + 1);
        let (mut gain, mut trace, mut error) = (0.0, 0.0, 0.0);
        if let Some(time) = time {
            let step = steps[time];
            let ratio = (log_probability(&logits[time], step.action.into()) - step.behaviour).exp().min(1.0);
            let (future, onward) = match step.outcome {
                Outcome::Continues => (steps.get(time + 1).map_or(bootstrap, |next| next.value), discount),
                Outcome::Terminated => (0.0, 0.0),
                Outcome::Truncated => (step.value, 0.0),
            };
            error = ratio * (step.reward.clamp(-1.0, 1.0) + discount * future - step.value);
            gain = ratio * onward;
            trace = lambda * gain;
        }

        let [scale, offset] = Warp::scan([trace, error], |[a, b], [c, d]| [a * c, c * b + d]);
        let correction = scale * carried + offset;
        let later = Warp::shuffle_up(correction, 1);
        if let Some(time) = time {
            let later = if lane == 0 { carried } else { later };
            targets[time].store([steps[time].value + correction, error + gain * later]);
        }
        carried = Warp::shuffle(correction, 31);
    }
}
