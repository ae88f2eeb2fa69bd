//! Scores card payments for fraud by what the same card did in the day before. They are sorted by card and time.

use cuda_std::prelude::*;

const HOUR: u32 = 3600;
const LOOK_BACK: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Channel {
    Chip,
    Stripe,
    Online,
    Cash,
}

#[repr(C, align(16))]
pub struct Payment {
    card: u32,
    time: u32,
    cents: u32,
    category: u16,
    country: u8,
    channel: Channel,
}

impl Payment {
    fn is_in_person(&self) -> bool {
        self.channel != Channel::Online
    }
}

#[derive(Default)]
struct History {
    count: u32,
    last_hour: u32,
    spent: u32,
    withdrawn: u32,
    /// Tiny online payments, with which thieves try a card.
    probes: u32,
    was_abroad: bool,
    knows_category: bool,
}

/// Gives the score, above a bit for each rule that fired.
#[kernel]
pub fn card_velocity(payments: &[Payment], category_risks: &[u8], mut verdicts: OutSlice<u32>) {
    let Some((i, verdict)) = verdicts.get_mut() else { return };
    let now = &payments[i];
    let recent = payments[..i].iter().rev().take(LOOK_BACK);

    let mut history = History::default();
    for past in recent.take_while(|past| past.card == now.card && now.time - past.time < 24 * HOUR) {
        let age = now.time - past.time;
        history.count += 1;
        history.last_hour += u32::from(age < HOUR);
        history.spent += past.cents;
        match past.channel {
            Channel::Cash => history.withdrawn += past.cents,
            Channel::Online if past.cents < 200 => history.probes += 1,
            _ => {}
        }
        history.was_abroad |= past.is_in_person() && past.country != now.country && age < 2 * HOUR;
        history.knows_category |= past.category == now.category;
    }

    let rules = [
        (history.last_hour >= 3, 25),
        (history.count >= 2 && now.cents * history.count > 5 * history.spent, 20),
        (now.channel == Channel::Cash && history.withdrawn + now.cents > 60_000, 30),
        (history.probes >= 2 && now.cents > 5000, 45),
        (now.is_in_person() && history.was_abroad, 60),
        (now.channel == Channel::Stripe && !history.knows_category, 10),
    ];
    let (mut score, mut fired) = (u32::from(category_risks[usize::from(now.category)]), 0);
    for (bit, (holds, points)) in rules.into_iter().enumerate() {
        if holds {
            score += points;
            fired |= 1 << bit;
        }
    }
    *verdict = score << 8 | fired;
}
