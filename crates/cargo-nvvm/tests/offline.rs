//! A set-up with no toolkit and no network. It has a harness of its own, since only the machine can tell whether it is
//! to be skipped.

mod support;

use libtest_mimic::{Arguments, Trial};
use nvvm_sys::{NvvmArch, Search};
use support::{Folder, exits};

fn main() {
    let has_toolkit = Search::new(None).find(NvvmArch::default()) != Ok(None);
    let test = Trial::test("nothing_is_downloaded_and_the_error_says_what_to_install", || {
        let folder = Folder::new();
        let mut setup = folder.nvvm("setup");
        exits(1, setup.env("NVVM_HOME", folder.path("cache")).env("CARGO_NET_OFFLINE", "true"))
            .says("offline")
            .says("nvidia-nvvm==");
        Ok(())
    });
    libtest_mimic::run(&Arguments::from_args(), vec![test.with_ignored_flag(has_toolkit)]).exit();
}
