//! A panic cannot be caught.

//@ program

fn main() {
    let _ = std::panic::catch_unwind(|| ()); //~ ERROR a GPU cannot unwind
}
