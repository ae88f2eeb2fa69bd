//! A panic ends a program with 101, after what it has printed.

//@ program

fn main() {
    println!("before");
    let four = [1, 2, 3, 4];
    println!("{}", four[std::hint::black_box(4)]);
}
