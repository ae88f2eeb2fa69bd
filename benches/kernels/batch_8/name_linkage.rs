//! Record linkage: the weight of evidence that two records are of one person.
//! A thread compares one pair, by the Jaro-Winkler similarity of their names and streets and by their birthdays.

use cuda_std::prelude::*;

/// At most 32 bytes of the text.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Span {
    start: u32,
    length: u32,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Date {
    year: u16,
    month: u8,
    day: u8,
}

#[repr(C)]
pub struct Person {
    /// The given name, the family name and the street.
    fields: [Span; 3],
    born: Date,
}

enum Agreement {
    Missing,
    Different,
    Similar,
    Close,
    Exact,
}

/// In thousandths.
fn jaro_winkler(a: &[u8], b: &[u8]) -> usize {
    let reach = (a.len().max(b.len()) / 2).saturating_sub(1);
    let (mut in_a, mut in_b) = (0_u32, 0_u32);
    for (i, &letter) in a.iter().enumerate() {
        let mut window = i.saturating_sub(reach)..b.len().min(i + reach + 1);
        if let Some(j) = window.find(|&j| in_b & (1 << j) == 0 && b[j] == letter) {
            in_a |= 1 << i;
            in_b |= 1 << j;
        }
    }
    let matches = in_a.count_ones() as usize;
    if matches == 0 {
        return 0;
    }
    let mut misplaced = 0;
    while in_a != 0 {
        misplaced += usize::from(a[in_a.trailing_zeros() as usize] != b[in_b.trailing_zeros() as usize]);
        in_a &= in_a - 1;
        in_b &= in_b - 1;
    }
    let in_order = matches - misplaced / 2;
    let jaro = (1000 * matches / a.len() + 1000 * matches / b.len() + 1000 * in_order / matches) / 3;
    let prefix = a.iter().zip(b).take(4).take_while(|(x, y)| x == y).count();
    if jaro > 700 { jaro + prefix * (1000 - jaro) / 10 } else { jaro }
}

fn compare_text(a: &[u8], b: &[u8]) -> Agreement {
    if a.is_empty() || b.is_empty() {
        return Agreement::Missing;
    }
    match jaro_winkler(a, b) {
        1000.. => Agreement::Exact,
        920.. => Agreement::Close,
        800.. => Agreement::Similar,
        _ => Agreement::Different,
    }
}

fn compare_dates(a: Date, b: Date) -> Agreement {
    let same = [a.year == b.year, a.month == b.month, a.day == b.day];
    if a.year == 0 || b.year == 0 {
        Agreement::Missing
    } else if a == b {
        Agreement::Exact
    } else if a == (Date { month: b.day, day: b.month, ..b }) {
        Agreement::Close
    } else if same.into_iter().filter(|&part| part).count() == 2 {
        Agreement::Similar
    } else {
        Agreement::Different
    }
}

/// `weights` has a row for each field and then one for the birthday, with a column for each agreement.
#[kernel]
pub fn name_linkage(
    text: &[u8],
    people: &[Person],
    pairs: &[[u32; 2]],
    weights: &[[i32; 5]],
    mut scores: OutSlice<i32>,
) {
    let Some((i, score)) = scores.get_mut() else { return };
    let [a, b] = pairs[i].map(|person| &people[person as usize]);
    let read = |span: Span| &text[span.start as usize..][..span.length as usize];

    let mut total = weights[3][compare_dates(a.born, b.born) as usize];
    for (field, (&left, &right)) in a.fields.iter().zip(&b.fields).enumerate() {
        total += weights[field][compare_text(read(left), read(right)) as usize];
    }
    *score = total;
}
