//! Encrypts and authenticates a tunnel's packets with ChaCha20-Poly1305, with a thread for each packet.

use core::array;

use cuda_std::prelude::*;
use cuda_std::vector::U32x4;

const LIMB: u32 = (1 << 26) - 1;

/// A packet is padded to whole blocks of 16 bytes, and `start` counts those.
#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub struct Packet {
    start: u32,
    blocks: u16,
    session: u16,
    nonce: u64,
}

fn quarter_round(x: &mut [u32; 16], [a, b, c, d]: [usize; 4]) {
    for (first, second) in [(16, 12), (8, 7)] {
        x[a] = x[a].wrapping_add(x[b]);
        x[d] = (x[d] ^ x[a]).rotate_left(first);
        x[c] = x[c].wrapping_add(x[d]);
        x[b] = (x[b] ^ x[c]).rotate_left(second);
    }
}

fn chacha(key: &[u32; 8], counter: u32, nonce: u64) -> [[u32; 4]; 4] {
    let mut state = [0; 16];
    state[..4].copy_from_slice(&[0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574]);
    state[4..12].copy_from_slice(key);
    state[12..].copy_from_slice(&[counter, 0, nonce as u32, (nonce >> 32) as u32]);
    let mut x = state;
    for _ in 0..10 {
        for i in 0..4 {
            quarter_round(&mut x, [i, 4 + i, 8 + i, 12 + i]);
        }
        for i in 0..4 {
            quarter_round(&mut x, [i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4]);
        }
    }
    array::from_fn(|row| array::from_fn(|i| x[4 * row + i].wrapping_add(state[4 * row + i])))
}

fn limbs([a, b, c, d]: [u32; 4]) -> [u32; 5] {
    [a, a >> 26 | b << 6, b >> 20 | c << 12, c >> 14 | d << 18, d >> 8].map(|limb| limb & LIMB)
}

/// Numbers modulo 2^130 - 5 are five limbs of 26 bits.
struct Poly1305 {
    r: [u32; 5],
    sum: [u32; 5],
    pad: [u32; 4],
}

impl Poly1305 {
    fn new([a, b, c, d]: [u32; 4], pad: [u32; 4]) -> Self {
        let r = limbs([a & 0x0fff_ffff, b & 0x0fff_fffc, c & 0x0fff_fffc, d & 0x0fff_fffc]);
        Self { r, sum: [0; 5], pad }
    }

    fn update(&mut self, block: [u32; 4]) {
        let mut h = limbs(block);
        h[4] |= 1 << 24;
        for (h, sum) in h.iter_mut().zip(self.sum) {
            *h += sum;
        }
        let mut carry = 0;
        for (i, limb) in self.sum.iter_mut().enumerate() {
            let factor = |j: usize| if j <= i { self.r[i - j] } else { 5 * self.r[5 + i - j] };
            carry += (0..5).map(|j| u64::from(h[j]) * u64::from(factor(j))).sum::<u64>();
            *limb = carry as u32 & LIMB;
            carry >>= 26;
        }
        self.sum[0] += 5 * carry as u32;
        self.sum[1] += self.sum[0] >> 26;
        self.sum[0] &= LIMB;
    }

    fn finish(self) -> [u32; 4] {
        // Adding 5 carries into bit 130 just if the sum is not yet reduced.
        let excess = self.sum.iter().fold(5, |carry, limb| (carry + limb) >> 26);
        let mut total = u64::from(self.sum[0] + 5 * excess);
        array::from_fn(|i| {
            total += (u64::from(self.sum[i + 1]) << (26 - 6 * i)) + u64::from(self.pad[i]);
            let word = total as u32;
            total >>= 32;
            word
        })
    }
}

/// Each sealed packet is followed by its tag.
#[kernel(block_dim(128))]
pub fn chacha_poly(packets: &[Packet], keys: &[[u32; 8]], plain: &[U32x4], sealed: &[DeviceCell<U32x4>]) {
    let index = thread::rank_in_grid();
    let Some(&packet) = packets.get(index) else { return };
    let (start, blocks) = (packet.start as usize, usize::from(packet.blocks));
    let key = keys[usize::from(packet.session)];
    let (body, tag) = sealed[start + index..][..blocks + 1].split_at(blocks);

    let [r, pad, ..] = chacha(&key, 0, packet.nonce);
    let mut mac = Poly1305::new(r, pad);
    for ((input, output), counter) in plain[start..][..blocks].chunks(4).zip(body.chunks(4)).zip(1..) {
        for ((stream, input), output) in chacha(&key, counter, packet.nonce).iter().zip(input).zip(output) {
            let words = input.to_array();
            let cipher @ [a, b, c, d] = array::from_fn(|i| words[i] ^ stream[i]);
            output.store(U32x4::new(a, b, c, d));
            mac.update(cipher);
        }
    }
    mac.update([0, 0, 16 * blocks as u32, 0]);
    let [a, b, c, d] = mac.finish();
    tag[0].store(U32x4::new(a, b, c, d));
}
