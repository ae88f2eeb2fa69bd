//! Public keys on secp256k1. That of the secret 1 is the generator.

use std::hint::black_box;

use k256::elliptic_curve::sec1::ToEncodedPoint;
use k256::{ProjectivePoint, Scalar};

fn main() {
    for secret in [1, 0x1234_5678_9abc_def0_u64] {
        let point = (ProjectivePoint::GENERATOR * Scalar::from(black_box(secret))).to_affine();
        println!("{:02x?}", point.to_encoded_point(true).as_bytes());
    }
}
