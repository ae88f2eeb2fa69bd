//! The benchmark suite: each kernel's launch and data, and the table and chart of the results.

pub mod cases;
pub mod report;
