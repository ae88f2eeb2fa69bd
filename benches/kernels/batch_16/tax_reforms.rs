//! Each family's taxes and benefits under several proposed laws, in whole cents, and what it keeps of a rise.

use cuda_std::prelude::*;

/// The rise in the first member's wages that measures the marginal rate.
const RISE: i32 = 10_000;

/// In hundredths of a per cent.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Rate(i32);

impl Rate {
    /// Nothing is due on a negative amount.
    fn of(self, cents: i32) -> i32 {
        ((i64::from(cents.max(0)) * i64::from(self.0) + 5000) / 10_000) as i32
    }
}

#[repr(C)]
pub struct Bracket {
    floor: i32,
    rate: Rate,
}

#[repr(C)]
pub struct Law {
    brackets: [Bracket; 6],
    allowance: i32,
    payroll: Rate,
    payroll_cap: i32,
    capital: Rate,
    child_benefit: i32,
    /// By the number of children, up to three.
    work_credit: [i32; 4],
    phase_in: Rate,
    phase_out: Bracket,
}

impl Law {
    fn income_tax(&self, mut income: i32) -> i32 {
        let mut tax = 0;
        for bracket in self.brackets.iter().rev() {
            if income > bracket.floor {
                tax += bracket.rate.of(income - bracket.floor);
                income = bracket.floor;
            }
        }
        tax
    }
}

#[derive(Clone, Copy)]
#[repr(u16)]
pub enum Status {
    Employee,
    SelfEmployed,
    Retired,
    Child,
}

#[repr(C)]
pub struct Person {
    earnings: i32,
    capital_income: i32,
    age: u16,
    status: Status,
}

/// What a family pays, less what it gets.
fn net_tax(law: &Law, family: &[Person], rise: i32) -> i32 {
    let (mut tax, mut wages, mut income, mut children, mut benefits) = (0, 0, 0, 0, 0);
    for (i, person) in family.iter().enumerate() {
        let earnings = person.earnings + if i == 0 { rise } else { 0 };
        let contribution = law.payroll.of(earnings.min(law.payroll_cap));
        let taxable = match person.status {
            Status::Employee => {
                tax += contribution;
                wages += earnings;
                earnings
            }
            Status::SelfEmployed => {
                tax += 2 * contribution;
                wages += earnings;
                earnings - contribution
            }
            Status::Retired => earnings - law.allowance / if person.age >= 75 { 2 } else { 4 },
            Status::Child => {
                children += 1;
                benefits += law.child_benefit + if person.age < 6 { law.child_benefit / 5 } else { 0 };
                continue;
            }
        };
        tax += law.income_tax(taxable - law.allowance) + law.capital.of(person.capital_income);
        income += earnings + person.capital_income;
    }
    benefits += law.phase_in.of(wages).min(law.work_credit[usize::min(children, 3)]);
    tax - (benefits - law.phase_out.rate.of(income - law.phase_out.floor)).max(0)
}

#[kernel(block_dim(256))]
pub fn tax_reforms(laws: &[Law], people: &[Person], starts: &[u32], outcomes: &[DeviceCell<[i32; 2]>]) {
    let (index, reform) = (thread::index_2d().x as usize, thread::block_idx_y() as usize);
    let Some(&[start, end]) = starts.get(index..index + 2) else { return };
    let (law, family) = (&laws[reform], &people[start as usize..end as usize]);
    let [now, after] = [0, RISE].map(|rise| net_tax(law, family, rise));
    outcomes[reform * (starts.len() - 1) + index].store([now, RISE - (after - now)]);
}
