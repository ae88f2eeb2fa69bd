//! Days at a call centre whose agents have different skills, a thread to each day. Times are in seconds.

use cuda_std::prelude::*;

const AGENTS: usize = 12;
const HOURS: usize = 10;
/// A call that is answered this soon meets the service level.
const TARGET: u32 = 20;
const WRAP_UP: u32 = 30;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Shift {
    start: u32,
    end: u32,
    /// A bit for each topic.
    skills: u32,
}

#[derive(Clone, Copy)]
enum Topic {
    Billing,
    Sales,
    Faults,
}

impl Topic {
    fn of_draw(draw: u8) -> Self {
        match draw {
            0..128 => Self::Billing,
            128..192 => Self::Sales,
            _ => Self::Faults,
        }
    }

    /// The mean length of a call, and the mean patience of its caller.
    fn means(self) -> (u32, u32) {
        match self {
            Self::Billing => (240, 150),
            Self::Sales => (360, 60),
            Self::Faults => (600, 300),
        }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Day {
    prompt: u32,
    late: u32,
    abandoned: u32,
    waited: u32,
}

struct Pcg(u64);

impl Pcg {
    fn next(&mut self) -> u32 {
        let old = self.0;
        self.0 = old.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((old >> 18 ^ old) >> 27) as u32).rotate_right((old >> 59) as u32)
    }
}

/// `exponential` and `lognormal` are the quantiles of distributions whose mean is 1,024.
#[kernel]
pub fn call_centre(
    rosters: &[[Shift; AGENTS]],
    mean_gaps: &[u32],
    exponential: &[u32],
    lognormal: &[u32],
    mut days: OutSlice<Day>,
    repeats: usize,
    seed: u32,
) {
    let Some((index, out)) = days.get_mut() else { return };
    let roster = &rosters[index / repeats];
    let mut rng = Pcg((u64::from(seed) << 32 | index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let sample = |quantiles: &[u32], draw: u8, mean: u32| quantiles[usize::from(draw)] * mean / 1024;

    let mut free_at = roster.map(|shift| shift.start);
    let (mut day, mut now) = (Day::default(), 0);
    while now < 3600 * HOURS as u32 {
        let [topic, length, patience, gap] = rng.next().to_le_bytes();
        let topic = Topic::of_draw(topic);
        let (mean_length, mean_patience) = topic.means();
        let patience = sample(exponential, patience, mean_patience);

        // The call goes to whoever has been idle longest, or will be free first.
        let first = (roster.iter().zip(free_at).enumerate())
            .filter(|(_, (shift, free))| shift.skills >> topic as u32 & 1 != 0 && now.max(*free) < shift.end)
            .map(|(agent, (_, free))| (agent, free))
            .min_by_key(|&(_, free)| free);
        match first {
            Some((agent, free)) if free <= now + patience => {
                let wait = free.saturating_sub(now);
                free_at[agent] = now + wait + sample(lognormal, length, mean_length) + WRAP_UP;
                day.waited += wait;
                if wait <= TARGET {
                    day.prompt += 1;
                } else {
                    day.late += 1;
                }
            }
            _ => {
                day.abandoned += 1;
                day.waited += patience;
            }
        }
        now += 1 + sample(exponential, gap, mean_gaps[now as usize / 3600]);
    }
    *out = day;
}
