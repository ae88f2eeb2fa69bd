//! Turns a column of timestamps into the date and the time on the clocks of each row's zone.

use cuda_std::prelude::*;

const DAY: i64 = 86_400;
/// The days in 400 years, and those from 1 March of the year 0 to 1970.
const ERA: i32 = 146_097;
const EPOCH: i32 = 719_468;

/// A zone's run of the tables of changes and offsets, and its offset before the first.
#[repr(C)]
pub struct Zone {
    first: u32,
    count: u32,
    standard: i32,
}

#[repr(C, align(8))]
pub struct Civil {
    year: i16,
    month: u8,
    day: u8,
    /// Monday is 0.
    weekday: u8,
    hour: u8,
    minute: u8,
    second: u8,
}

impl Civil {
    fn from_seconds(seconds: i64) -> Self {
        let (days, clock) = (seconds.div_euclid(DAY) as i32, seconds.rem_euclid(DAY) as u32);
        // Years start in March here, so that a leap day comes last.
        let (era, of_era) = ((days + EPOCH).div_euclid(ERA), (days + EPOCH).rem_euclid(ERA) as u32);
        let year = (of_era - of_era / 1460 + of_era / 36_524 - of_era / 146_096) / 365;
        let of_year = of_era - (365 * year + year / 4 - year / 100);
        let month = (5 * of_year + 2) / 153;
        Self {
            year: (400 * era + year as i32 + i32::from(month >= 10)) as i16,
            month: if month < 10 { month + 3 } else { month - 9 } as u8,
            day: (of_year - (153 * month + 2) / 5 + 1) as u8,
            weekday: (days + 3).rem_euclid(7) as u8,
            hour: (clock / 3600) as u8,
            minute: (clock / 60 % 60) as u8,
            second: (clock % 60) as u8,
        }
    }
}

#[kernel]
pub fn local_times(
    microseconds: &[i64],
    zone_of_row: &[u16],
    zones: &[Zone],
    changes: &[i64],
    offsets: &[i32],
    mut times: OutSlice<Civil>,
) {
    for (row, time) in times.iter_mut() {
        let seconds = microseconds[row].div_euclid(1_000_000);
        let zone = &zones[usize::from(zone_of_row[row])];
        let first = zone.first as usize;
        let passed = changes[first..][..zone.count as usize].partition_point(|&change| change <= seconds);
        let offset = passed.checked_sub(1).map_or(zone.standard, |latest| offsets[first + latest]);
        *time = Civil::from_seconds(seconds + i64::from(offset));
    }
}
