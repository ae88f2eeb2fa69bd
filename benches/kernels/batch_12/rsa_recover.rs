//! Recovers the padded digest from each 1,024-bit RSA signature, by raising it to the power 65,537.

use cuda_std::prelude::*;

const LIMBS: usize = 32;

/// The least significant limb comes first.
type Number = [u32; LIMBS];

#[repr(C)]
pub struct Key {
    modulus: Number,
    /// 2^2048, reduced.
    radix_squared: Number,
    /// Minus the inverse of the modulus, modulo 2^32.
    inverse: u32,
}

/// The low and high words of `a * b + c + carry`.
fn multiply_add(a: u32, b: u32, c: u32, carry: u32) -> (u32, u32) {
    let wide = u64::from(a) * u64::from(b) + u64::from(c) + u64::from(carry);
    (wide as u32, (wide >> 32) as u32)
}

impl Key {
    /// Montgomery's product: `a * b / 2^1024`, reduced.
    fn multiply(&self, a: &Number, b: &Number) -> Number {
        let mut sum = [0; LIMBS];
        let mut top = 0u32;
        for &digit in b {
            let (low, mut carry) = multiply_add(a[0], digit, sum[0], 0);
            let factor = low.wrapping_mul(self.inverse);
            let (_, mut reduction) = multiply_add(self.modulus[0], factor, low, 0);
            for j in 1..LIMBS {
                let limb;
                (limb, carry) = multiply_add(a[j], digit, sum[j], carry);
                (sum[j - 1], reduction) = multiply_add(self.modulus[j], factor, limb, reduction);
            }
            let last = u64::from(top) + u64::from(carry) + u64::from(reduction);
            (sum[LIMBS - 1], top) = (last as u32, (last >> 32) as u32);
        }

        let mut reduced = sum;
        let mut borrow = false;
        for (limb, &modulus) in reduced.iter_mut().zip(&self.modulus) {
            (*limb, borrow) = limb.borrowing_sub(modulus, borrow);
        }
        if borrow && top == 0 { sum } else { reduced }
    }
}

#[kernel]
pub fn rsa_recover(signatures: &[Number], signers: &[u32], keys: &[Key], mut digests: OutSlice<Number>) {
    let Some((i, digest)) = digests.get_mut() else { return };
    let (signature, key) = (&signatures[i], &keys[signers[i] as usize]);
    let mut power = key.multiply(signature, &key.radix_squared);
    for _ in 0..16 {
        power = key.multiply(&power, &power);
    }
    // The plain signature also takes the product out of Montgomery's form.
    *digest = key.multiply(&power, signature);
}
