//! Each bond's spread over a zero curve by Newton's method, with its duration and convexity, in doubles.

use cuda_std::prelude::*;

const ITERATIONS: usize = 4;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Kind {
    Bullet,
    /// Repays equal parts of the principal with each coupon.
    Amortising,
    /// Pays the forward rate, and the coupon on top.
    Floating,
}

#[repr(C)]
pub struct Bond {
    price: f64,
    coupon: f64,
    /// Years to the next payment, and between payments.
    next: f64,
    period: f64,
    payments: u32,
    kind: Kind,
}

#[repr(C)]
pub struct Knot {
    time: f64,
    rate: f64,
}

#[repr(C)]
pub struct Risk {
    basis_points: f32,
    duration: f32,
    convexity: f32,
}

struct Curve<'a>(&'a [Knot]);

impl Curve<'_> {
    /// The zero rate: linear between knots, and beyond them.
    fn rate(&self, time: f64) -> f64 {
        let above = self.0.partition_point(|knot| knot.time < time).clamp(1, self.0.len() - 1);
        let (a, b) = (&self.0[above - 1], &self.0[above]);
        a.rate + (b.rate - a.rate) * (time - a.time) / (b.time - a.time)
    }
}

impl Bond {
    /// The present value, and its first two moments in time.
    fn moments(&self, curve: &Curve, spread: f64) -> [f64; 3] {
        let part = 1.0 / f64::from(self.payments);
        let (mut value, mut first, mut second) = (0.0, 0.0, 0.0);
        let mut last_growth = 0.0;
        for n in 0..self.payments {
            let time = self.next + f64::from(n) * self.period;
            let growth = curve.rate(time) * time;
            let interest = self.coupon * self.period;
            let principal = if n + 1 == self.payments { 1.0 } else { 0.0 };
            let amount = match self.kind {
                Kind::Bullet => interest + principal,
                Kind::Amortising => interest * f64::from(self.payments - n) * part + part,
                Kind::Floating => (growth - last_growth).exp_m1() + interest + principal,
            };
            let present = amount * (-growth - spread * time).exp();
            value += present;
            first += present * time;
            second += present * time * time;
            last_growth = growth;
        }
        [value, first, second]
    }
}

#[kernel]
pub fn bond_spreads(bonds: &[Bond], knots: &[Knot], mut risks: OutSlice<Risk>) {
    let Some((i, risk)) = risks.get_mut() else { return };
    let (bond, curve) = (&bonds[i], Curve(knots));
    let (mut spread, mut duration, mut convexity) = (0.0, 0.0, 0.0);
    for _ in 0..ITERATIONS {
        let [value, first, second] = bond.moments(&curve, spread);
        spread += (value - bond.price) / first;
        (duration, convexity) = (first / value, second / value);
    }
    *risk =
        Risk { basis_points: (spread * 1e4) as f32, duration: duration as f32, convexity: convexity as f32 };
}
