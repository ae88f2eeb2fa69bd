//! Products of small integer matrices, and decompositions.

use std::hint::black_box;

use nalgebra::{Matrix3, Vector3};

fn main() {
    let bytes = black_box(Matrix3::<u8>::new(1, 2, 3, 4, 5, 6, 7, 8, 9));
    println!("{:?}", (bytes.row(1) * bytes.column(2)).as_slice());
    let matrix = black_box(Matrix3::<f64>::new(4.0, 1.0, 0.5, 1.0, 3.0, 0.25, 0.5, 0.25, 2.0));
    let solution = matrix.lu().solve(&Vector3::new(1.0, 2.0, 3.0)).unwrap();
    println!("{:?} {:?}", solution.as_slice(), matrix.determinant());
    println!("{:?}", matrix.cholesky().unwrap().l().as_slice());
    println!("{:?}", matrix.symmetric_eigenvalues().as_slice());
}
