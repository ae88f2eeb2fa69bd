//! Replays messages through limit order books, by price and then time. A warp holds one book across its lanes.

use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::prelude::*;

/// The orders of one side that a lane holds.
const SLOTS: usize = 4;
const VACANT: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(u16)]
pub enum Kind {
    Limit,
    Market,
    Cancel,
}

#[derive(Clone, Copy)]
#[repr(u16)]
pub enum Side {
    Buy,
    Sell,
}

impl Side {
    /// Maps a price to a level, of which the lowest is this side's best, and a level back to its price.
    fn level(self, price: u32) -> u32 {
        match self {
            Self::Buy => 0xffff - price,
            Self::Sell => price,
        }
    }
}

/// Ids rise with time. They and the prices have 16 bits.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Message {
    kind: Kind,
    side: Side,
    id: u32,
    price: u32,
    quantity: u32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Fill {
    quantity: u32,
    value: u32,
}

#[derive(Clone, Copy)]
struct Order {
    /// The level above the id, so that the least trades first.
    priority: u32,
    quantity: u32,
}

struct Queue {
    side: Side,
    orders: [Order; SLOTS],
}

impl Queue {
    fn new(side: Side) -> Self {
        Self { side, orders: [Order { priority: VACANT, quantity: 0 }; SLOTS] }
    }

    /// Takes up to `wanted` from an order if this lane has it, and tells how much that was.
    fn reduce(&mut self, priority: u32, wanted: u32) -> u32 {
        let Some(order) = self.orders.iter_mut().find(|order| order.priority == priority) else { return 0 };
        let taken = order.quantity.min(wanted);
        order.quantity -= taken;
        if order.quantity == 0 {
            order.priority = VACANT;
        }
        taken
    }

    /// Trades with the best orders, as far as the level `worst`.
    fn sweep(&mut self, wanted: u32, worst: u32) -> Fill {
        let mut fill = Fill::default();
        while fill.quantity < wanted {
            let best = Warp::min(self.orders.iter().map(|order| order.priority).fold(VACANT, u32::min));
            if best == VACANT || best >> 16 > worst {
                break;
            }
            let taken = Warp::sum(self.reduce(best, wanted - fill.quantity));
            fill.quantity += taken;
            fill.value += taken * self.side.level(best >> 16);
        }
        fill
    }

    /// A full queue drops the order.
    fn insert(&mut self, order: Order, lane: u32) {
        let vacancy = self.orders.iter_mut().find(|slot| slot.priority == VACANT);
        let first = Warp::ballot(vacancy.is_some()).trailing_zeros();
        if let Some(slot) = vacancy
            && lane == first
        {
            *slot = order;
        }
    }
}

fn process(message: Message, own: &mut Queue, opposite: &mut Queue, lane: u32) -> Fill {
    let priority = (own.side.level(message.price) << 16) | message.id;
    match message.kind {
        Kind::Limit => {
            let fill = opposite.sweep(message.quantity, opposite.side.level(message.price));
            if fill.quantity < message.quantity {
                own.insert(Order { priority, quantity: message.quantity - fill.quantity }, lane);
            }
            fill
        }
        Kind::Market => opposite.sweep(message.quantity, 0xffff),
        Kind::Cancel => {
            own.reduce(priority, message.quantity);
            Fill::default()
        }
    }
}

#[kernel(block_dim(128))]
pub fn order_book(messages: &[Message], fills: &[DeviceCell<Fill>], books: usize, per_book: usize) {
    let (book, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() % 32);
    if book >= books {
        return;
    }
    let session = book * per_book..(book + 1) * per_book;
    let (mut bids, mut asks) = (Queue::new(Side::Buy), Queue::new(Side::Sell));
    for (&message, report) in messages[session.clone()].iter().zip(&fills[session]) {
        let fill = match message.side {
            Side::Buy => process(message, &mut bids, &mut asks, lane),
            Side::Sell => process(message, &mut asks, &mut bids, lane),
        };
        if lane == 0 {
            report.store(fill);
        }
    }
}
