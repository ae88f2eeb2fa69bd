//! A kernel's fast entry: when it is launched, what a report says of it, and that no other kernel changes it.

mod support;

use cuda_launch::{Device, Launch};
use support::{Folder, succeeds};

const PAIRS: &str = "\
use cuda_std::prelude::*;

#[inline]
fn weigh(pair: &[u32]) -> u32 {
    pair[0] * 100 + pair[1]
}

#[kernel]
pub fn pairs(flat: &[u32], mut out: OutSlice<u32>, rows: usize) {
    let Some((i, out)) = out.get_mut() else { return };
    for row in 0..rows {
        *out += weigh(&flat[(row * 4 + i) * 2..][..2]);
    }
}
";

fn built(folder: &Folder, source: &str, options: &str) -> String {
    folder.write("k.rs", source);
    succeeds(&mut folder.nvvm(&format!("build k.rs --release -o k.ptx{options}")));
    folder.read("k.ptx")
}

#[test]
fn it_serves_only_the_launches_that_meet_its_precondition() {
    let device = Device::simulator();
    let kernel = device.load(built(&Folder::new(), PAIRS, "").as_bytes()).unwrap().kernel("pairs").unwrap();
    let flat = device.upload(&Vec::from_iter(0..20u32)).unwrap();
    let run = |skipped: u64, length: u64, launch: Launch| {
        let out = device.zeros::<u32>(4).unwrap();
        let words = [flat.as_ptr().addr() as u64 + 4 * skipped, length, out.as_ptr().addr() as u64, 4, 2];
        let bytes = words.map(u64::to_le_bytes);
        let entry = kernel.entry_for(&launch, &bytes.each_ref().map(|it| &it[..])).to_owned();
        // SAFETY: the words are two slices that lie in their buffers, and a number.
        unsafe { words.into_iter().fold(kernel.call(), |call, word| call.value(word)).launch(launch) }
            .unwrap();
        (entry, out.to_vec().map_err(|error| error.to_string()))
    };
    let (line, sums) = (Launch::new(1, 4), Ok(vec![810, 1214, 1618, 2022]));
    assert_eq!(run(0, 16, line), ("pairs$fast".into(), sums.clone()));
    assert_eq!(run(0, 16, Launch::new(1, (2, 2))), ("pairs".into(), sums));
    // The fast entry loads a pair at once, which the simulator would refuse here.
    assert_eq!(run(1, 16, line), ("pairs".into(), Ok(vec![1012, 1416, 1820, 2224])));
    let (entry, result) = run(0, 15, line);
    assert_eq!(entry, "pairs");
    assert!(result.unwrap_err().contains("range end index 2 out of range for slice of length 1"));
}

#[test]
fn it_serves_an_index_that_is_rounded_down_to_its_row() {
    for start in ["i / width * width", "i - i % width"] {
        let source = format!(
            "use cuda_std::prelude::*;\n#[kernel]\npub fn k(all: &[u32], mut out: OutSlice<u32>, width: usize) {{\n\
             if let Some((i, out)) = out.get_mut() {{ *out = all[{start}..][..width].iter().sum() }}\n}}\n"
        );
        let ptx = built(&Folder::new(), &source, "");
        let kernel = Device::simulator().load(ptx.as_bytes()).unwrap().kernel("k").unwrap();
        for (length, entry) in [(21, "k$fast"), (20, "k")] {
            let bytes = [256, length, 512, length, 7].map(u64::to_le_bytes);
            assert_eq!(kernel.entry_for(&Launch::new(1, 32), &bytes.each_ref().map(|it| &it[..])), entry);
        }
    }
}

#[test]
fn a_report_is_of_the_fast_entry() {
    let folder = Folder::new();
    folder.write("k.rs", PAIRS);
    let report = |options: &str| {
        let output = folder.nvvm(&format!("build k.rs --release --report{options}")).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let (fast, general) = (report(""), report(" --skip-passes precondition"));
    assert!(fast.matches(" registers, ").count() == 1 && !fast.contains("a check inside a loop"), "{fast}");
    assert!(general.contains("a check inside a loop"), "{general}");
}

#[test]
fn a_kernel_that_is_too_large_to_inline_leaves_the_others_alone() {
    let helper = "fn stir(mut x: u32) -> u32 {\n".to_owned()
        + &"    x = (x ^ x >> 7).wrapping_mul(x | 9);\n".repeat(40)
        + "    x\n}\n";
    let small = format!(
        "use cuda_std::prelude::*;\n{helper}#[kernel]\npub unsafe fn small(p: *mut u32) {{ unsafe {{ *p = stir(stir(stir(*p))) }} }}\n"
    );
    let steps = "        p.write_volatile(p.read_volatile() ^ 1);\n".repeat(4500);
    let large =
        format!("{small}#[kernel]\npub unsafe fn large(p: *mut u32) {{\n    unsafe {{\n{steps}    }}\n}}\n");
    let folder = Folder::new();
    let body = |source: &str| {
        let ptx = built(&folder, source, "");
        ptx.split_once(".entry small(").unwrap().1.split_once("\n}").unwrap().0.to_owned()
    };
    assert_eq!(body(&large), body(&small));
}
