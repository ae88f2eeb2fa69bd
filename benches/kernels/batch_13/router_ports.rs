//! Filters IPv4 packets, routes them by longest prefix, and counts the packets and bytes of each outcome.

use cuda_std::atomic::{AtomicU64, Ordering::Relaxed};
use cuda_std::prelude::*;

const PORTS: usize = 64;
const OUTCOMES: usize = PORTS + 3;
/// Marks an entry of the trie that holds the number of a table of 256 more.
const DEEPER: u32 = 1 << 31;

#[repr(C)]
pub struct Packet {
    source: u32,
    destination: u32,
    source_port: u16,
    destination_port: u16,
    length: u16,
    protocol: u8,
    time_to_live: u8,
}

impl Packet {
    fn flow_hash(&self) -> u32 {
        let ports = u32::from(self.source_port) << 16 | u32::from(self.destination_port);
        [self.source, self.destination, ports].into_iter().fold(self.protocol.into(), |hash: u32, word| {
            (hash ^ word).wrapping_mul(0x9e37_79b1).rotate_left(15)
        })
    }
}

#[repr(C)]
pub struct Rule {
    network: u32,
    mask: u32,
    low_port: u16,
    high_port: u16,
    protocol: u16,
    permits: u16,
}

impl Rule {
    fn matches(&self, packet: &Packet) -> bool {
        packet.source & self.mask == self.network
            && (self.low_port..=self.high_port).contains(&packet.destination_port)
            && (self.protocol == 0 || self.protocol == u16::from(packet.protocol))
    }
}

/// Adjacent ports of equal cost.
#[repr(C)]
pub struct Bundle {
    first_port: u16,
    ports: u16,
}

enum Dropped {
    Expired,
    Denied,
    NoRoute,
}

fn forward(packet: &Packet, rules: &[Rule], trie: &[u32], bundles: &[Bundle]) -> Result<usize, Dropped> {
    if packet.time_to_live <= 1 {
        return Err(Dropped::Expired);
    }
    if rules.iter().find(|rule| rule.matches(packet)).is_some_and(|rule| rule.permits == 0) {
        return Err(Dropped::Denied);
    }
    let [a, b, rest @ ..] = packet.destination.to_be_bytes();
    let mut entry = trie[usize::from(u16::from_be_bytes([a, b]))];
    for byte in rest {
        if entry & DEEPER == 0 {
            break;
        }
        entry = trie[(entry & !DEEPER) as usize * 256 + usize::from(byte)];
    }
    let bundle = &bundles[entry.checked_sub(1).ok_or(Dropped::NoRoute)? as usize];
    Ok(usize::from(bundle.first_port) + (packet.flow_hash() % u32::from(bundle.ports)) as usize)
}

shared!(static TALLIES: [[u32; 2]; OUTCOMES]);

#[kernel]
pub fn router_ports(
    packets: &[Packet],
    rules: &[Rule],
    trie: &[u32],
    bundles: &[Bundle],
    totals: &[[AtomicU64; 2]],
) {
    let t = thread::thread_idx_x() as usize;
    if t < OUTCOMES {
        TALLIES[t].store([0; 2]);
    }
    thread::sync_threads();

    for packet in packets.iter().skip(thread::rank_in_grid()).step_by(thread::grid_size()) {
        let outcome = forward(packet, rules, trie, bundles).unwrap_or_else(|reason| PORTS + reason as usize);
        TALLIES[outcome][0].as_atomic().fetch_add(1, Relaxed);
        TALLIES[outcome][1].as_atomic().fetch_add(packet.length.into(), Relaxed);
    }
    thread::sync_threads();

    if t < OUTCOMES {
        for (total, tally) in totals[t].iter().zip(TALLIES[t].load()) {
            total.fetch_add(tally.into(), Relaxed);
        }
    }
}
