//! Each option of `CudaBuilder` and `cargo nvvm build` changes what it says it does.
//!
//! The outputs, architectures and reports are in `commands.rs`, the toolkit's options in `toolkits.rs`, and the
//! launchers in `launchers.rs`.

mod support;

use std::fs;
use std::path::PathBuf;

use cuda_builder::{Budget, CudaBuilder, LIBDEVICE_BITCODE, NvvmArch, NvvmOption, NvvmProgram, Output};
use support::{Folder, KERNEL, exits, succeeds};

const FLOATS: &str = "\
use cuda_std::prelude::*;

#[kernel]
pub unsafe fn floats(a: f32, b: f32, c: f32, out: *mut [f32; 3]) {
    unsafe { *out = [a / b, c.sqrt(), a * b + c] };
}
";

/// Each float option: its flag, its setter, and an instruction that the PTX has without it and not with it.
type FloatOption = (&'static str, fn(CudaBuilder) -> CudaBuilder, &'static str);
const FLOAT_OPTIONS: [FloatOption; 4] = [
    ("--fast-div", |it| it.fast_div(true), "div.rn."),
    ("--fast-sqrt", |it| it.fast_sqrt(true), "sqrt.rn."),
    ("--no-fma", |it| it.fma_contraction(false), "fma.rn."),
    ("--ftz", |it| it.ftz(true), "fma.rn.f32"),
];

fn toolkit() -> PathBuf {
    nvvm_setup::Wheels::DEFAULT.install().unwrap()
}

fn with_kernel(source: &str) -> Folder {
    let folder = Folder::new();
    folder.write("k.rs", source);
    folder
}

fn builder(folder: &Folder) -> CudaBuilder {
    CudaBuilder::new(folder.path("k.rs")).cuda_path(toolkit()).target_dir(folder.path("target"))
}

fn built(builder: CudaBuilder) -> String {
    fs::read_to_string(builder.build().unwrap()).unwrap()
}

/// The output of `cargo nvvm build` with these flags.
fn built_with(folder: &Folder, flags: &str) -> String {
    succeeds(&mut folder.nvvm(format!("build k.rs --release -o k.ptx {flags}").trim_end()));
    folder.read("k.ptx")
}

#[track_caller]
fn assert_only_first_has(text: &str, first: &str, second: &str) {
    assert!(first.contains(text), "no `{text}` in:\n{first}");
    assert!(!second.contains(text), "`{text}` in:\n{second}");
}

/// Each option must remove its own instruction, and leave the division and the root to theirs.
#[track_caller]
fn assert_float_options_work(build: impl Fn(Option<FloatOption>) -> String) {
    let plain = build(None);
    for option @ (flag, _, instruction) in FLOAT_OPTIONS {
        let ptx = build(Some(option));
        assert_only_first_has(instruction, &plain, &ptx);
        for (other, _, exact) in &FLOAT_OPTIONS[..2] {
            assert!(*other == flag || ptx.contains(exact), "{flag} acts as {other}:\n{ptx}");
        }
        assert_eq!(ptx.contains(".ftz."), flag == "--ftz", "{flag}:\n{ptx}");
    }
}

#[test]
fn float_flags_reach_the_ptx() {
    let folder = with_kernel(FLOATS);
    assert_float_options_work(|option| built_with(&folder, option.map_or("", |it| it.0)));
}

#[test]
fn float_options_reach_both_sides_of_linked_code() {
    let folder = with_kernel(FLOATS);
    let cpp = "extern \"C\" __global__ void other(float a, float b, float c, float *out) {\n\
               out[0] = a / b; out[1] = sqrtf(c); out[2] = a * b + c;\n}\n";
    folder.write("other.cu", cpp);
    let linked = builder(&folder).link_cuda(folder.path("other.cu"));
    assert_float_options_work(|option| {
        let ptx = built(option.iter().fold(linked.clone(), |builder, (_, set, _)| set(builder)));
        assert!(ptx.contains(".entry floats(") && ptx.contains(".entry other("), "{ptx}");
        ptx
    });
    let all = built(FLOAT_OPTIONS.iter().fold(linked, |builder, (_, set, _)| set(builder)));
    assert!(FLOAT_OPTIONS.iter().all(|(.., instruction)| !all.contains(instruction)), "{all}");
}

#[test]
fn float_flags_are_in_lto_ir_or_named_for_its_linker() {
    let folder = with_kernel(FLOATS);
    fs::create_dir(folder.path("lib64")).unwrap();
    std::os::unix::fs::symlink(toolkit().join("lib/libnvvm.so.4"), folder.path("lib64/libnvvm.so")).unwrap();
    assert_float_options_work(|option| {
        let mut build = folder.nvvm("build k.rs --release --emit lto-ir -o k.ltoir");
        let warning = succeeds(build.args(option.map(|it| it.0))).stderr;
        let advised = warning.split('`').filter(|part| part.starts_with("-Xnvvm"));
        let mut nvlink = folder.command(toolkit().join("bin/nvlink"));
        succeeds(
            nvlink
                .args("--arch sm_75 -dlto --emit-ptx --nvvmpath . -o k.ptx k.ltoir".split(' '))
                .args(advised),
        );
        folder.read("k.ptx")
    });
}

#[test]
fn debug_info_has_three_levels() {
    let folder = with_kernel(FLOATS);
    let [none, lines, full] = ["none", "lines", "full"].map(|level| {
        succeeds(&mut folder.nvvm(&format!("build k.rs -o k.ptx --debug-info {level}")));
        folder.read("k.ptx")
    });
    assert_only_first_has(".loc\t", &lines, &none);
    assert_only_first_has(".target sm_75, debug", &full, &lines);
}

#[test]
fn panics_have_three_modes() {
    let folder = with_kernel(KERNEL);
    let [trap, brief, full] =
        ["trap", "brief", "full"].map(|mode| built_with(&folder, &format!("--panics {mode}")));
    assert_only_first_has("__assertfail", &brief, &trap);
    assert_only_first_has("core$fmt$", &full, &brief);
}

#[test]
fn a_table_goes_to_constant_memory() {
    let folder = with_kernel(
        "static TABLE: [u32; 4] = [3, 1, 4, 15];\n\
         #[cuda_std::kernel]\npub unsafe fn pick(i: usize, out: *mut u32) { unsafe { *out = TABLE[i % 4] } }\n",
    );
    assert_only_first_has("ld.const", &built_with(&folder, "--constant-memory"), &built_with(&folder, ""));
}

#[test]
fn the_libm_crate_can_keep_its_own_code() {
    let folder =
        with_kernel("#[cuda_std::kernel]\npub unsafe fn f(x: *mut f32) { unsafe { *x = libm::sinf(*x) } }\n");
    folder.write("libm.rs", "#![no_std]\n#[inline(never)]\npub fn sinf(x: f32) -> f32 { x * x }\n");
    let mut rustc = cuda_builder::internal::Session::new(&builder(&folder)).unwrap().bare_command();
    succeeds(rustc.args(["libm.rs", "--crate-type=rlib"]).current_dir(folder.path("")));
    let ir = |flag| built_with(&folder, &format!("--emit nvvm-ir {flag}-- --extern=libm=liblibm.rlib"));
    assert_only_first_has("@__nv_sinf", &ir(""), &ir("--no-override-libm "));
}

#[test]
fn arguments_reach_the_compiler() {
    let folder = with_kernel(&format!("{FLOATS}#[cfg(chosen)]\n#[kernel]\npub fn chosen() {{}}\n"));
    assert_only_first_has(
        ".entry chosen(",
        &built_with(&folder, "-- --cfg=chosen"),
        &built_with(&folder, ""),
    );
}

#[test]
fn libnvvm_optimises_as_it_is_told() {
    let folder = with_kernel(FLOATS);
    for release in [true, false] {
        let [on, off] = [true, false].map(|on| builder(&folder).release(release).nvvm_opts(on));
        let header = |builder: &CudaBuilder| built(builder.clone().output(Output::NvvmIr));
        assert_only_first_has("-opt=0", &header(&off), &header(&on));
        assert_ne!(built(on), built(off));
    }
}

#[test]
fn intermediate_forms_are_kept_where_asked() {
    let folder = with_kernel(FLOATS);
    let build = |name: &str| builder(&folder).copy_to(folder.path(name).join("k.ptx"));
    assert_eq!(build("plain").build().unwrap(), folder.path("plain/k.ptx"));
    build("text").emit_llvm_ir(true).build().unwrap();
    build("bitcode").emit_llvm_bitcode(true).build().unwrap();
    build("final").final_module_path(folder.path("final/module")).build().unwrap();

    let count = |name| fs::read_dir(folder.path(name)).unwrap().count();
    assert_eq!(["plain", "text", "bitcode", "final"].map(count), [1, 2, 2, 2]);
    assert!(folder.read("text/k.ll").contains("define void @floats("));
    assert!(fs::read(folder.path("bitcode/k.bc")).unwrap().starts_with(b"BC\xc0\xde"));
    assert_eq!(folder.read("final/module"), folder.read("text/k.ll"));
}

#[test]
fn the_result_lies_in_the_target_folder() {
    let folder = with_kernel(FLOATS);
    assert!(builder(&folder).build().unwrap().starts_with(folder.path("target")));
}

#[test]
fn the_options_without_an_effect_have_none() {
    let folder = with_kernel(FLOATS);
    assert_eq!(built(builder(&folder).optix(true).generate_line_info(false)), built(builder(&folder)));
}

#[test]
fn each_limit_of_a_budget_fails_the_build() {
    let folder = with_kernel(
        "use cuda_std::prelude::*;\nshared!(static TILE: [u32; 8]);\n\
         #[kernel(max_registers = 24)]\npub unsafe fn hungry(p: *mut u32) {\n    unsafe {\n        \
         let mut held = [0; 48];\n        \
         for value in &mut held { unroll!(); *value = p.read_volatile() }\n        \
         for value in &held { unroll!(); TILE[*value as usize % 8].as_ptr().write_volatile(*value) }\n    }\n}\n",
    );
    succeeds(&mut folder.nvvm("build k.rs --release --max-registers 24"));
    exits(1, &mut folder.nvvm("build k.rs --release --no-spills")).says("bytes of spills");
    let within = |budget| builder(&folder).budget(budget).build().map_err(|error| error.to_string());
    within(Budget::new().stack(4096).shared(32)).unwrap();
    assert!(within(Budget::new().stack(0)).unwrap_err().contains("bytes of stack"));
    assert!(within(Budget::new().shared(31)).unwrap_err().contains("32 bytes of shared memory"));
}

#[test]
fn a_pass_or_a_stage_is_skipped() {
    let folder = with_kernel(FLOATS);
    let (mark, all) = ("RUST_STACK_BYTES", built_with(&folder, ""));
    assert_only_first_has(mark, &all, &built_with(&folder, "--skip-passes unroll,estimate-stack"));
    assert_only_first_has(mark, &all, &built_with(&folder, "--skip-passes precondition,legalize"));
    succeeds(folder.nvvm("build k.rs --release -o k.ptx").env("NVVM_SKIP_PASSES", "unroll,estimate-stack"));
    assert_only_first_has(mark, &all, &folder.read("k.ptx"));

    exits(1, &mut folder.nvvm("build k.rs --release --skip-passes unrol")).says("there is no pass `unrol`");
    for name in ["print", "emit"] {
        exits(1, folder.nvvm("build k.rs --release --skip-passes").arg(name)).says("cannot be skipped");
    }
}

#[test]
fn the_module_is_dumped_around_the_passes_named() {
    let folder = with_kernel(FLOATS);
    let dumps = |flags| {
        built_with(&folder, flags);
        let files = fs::read_dir(folder.path("nvvm-dumps/k-sm_75")).unwrap();
        let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        files.sort();
        files
    };
    let [before, after] = &dumps("--dump-before estimate-stack --dump-after drop-declarations")[..] else {
        panic!("there should be two dumps");
    };
    assert!(before.to_string_lossy().ends_with("-estimate-stack.before.ll"), "{before:?}");
    assert!(after.to_string_lossy().ends_with("-drop-declarations.after.ll"), "{after:?}");
    let [before, after] = [before, after].map(|file| fs::read_to_string(file).unwrap());
    assert_only_first_has("RUST_STACK_BYTES", &after, &before);

    let all = dumps("--dump-after all");
    assert!(all[0].ends_with("001-lower.after.ll"), "{all:?}");
    // No pass sees the signatures.
    let ptx = folder.read("k.ptx");
    let code: String = ptx.split_inclusive('\n').filter(|line| !line.contains("RUST_SIGNATURES")).collect();
    assert_eq!(fs::read_to_string(&all[all.len() - 1]).unwrap(), code);

    let mistyped =
        exits(1, &mut folder.nvvm("build k.rs --release --dump-after unrol")).says("no pass `unrol`");
    assert!(all[0].exists() && !mistyped.stderr.contains("the dumps"), "{}", mistyped.stderr);
    let [stage] = &dumps("--dump-after optimize")[..] else { panic!("there should be one dump") };
    assert!(stage.to_string_lossy().ends_with("-optimize.after.ll"), "{stage:?}");
    for flags in ["", " --release --skip-passes guard-loops"] {
        let idle = succeeds(&mut folder.nvvm(&format!("build k.rs --dump-after guard-loops{flags}")));
        assert!(!idle.says("`guard-loops` did not run").stderr.contains("the dumps are"));
    }
}

#[test]
fn the_log_shows_stages_and_then_passes() {
    let folder = with_kernel(FLOATS);
    // No pass runs on a kernel from the cache.
    let log = |level| {
        succeeds(folder.nvvm("build k.rs --release").env("NVVM_LOG", level).env("NVVM_CACHE_MB", "0")).stderr
    };
    let [silent, info, debug] = ["", "info", "debug"].map(log);
    for step in ["set-up", "legalize", "libnvvm"] {
        assert_only_first_has(step, &info, &silent);
    }
    assert_only_first_has("guard-loops", &debug, &info);
    for wrong in ["a=loud", "bogus", "a=info,bogus"] {
        exits(1, folder.nvvm("build k.rs --release").env("NVVM_LOG", wrong))
            .says(&format!("NVVM_LOG is `{wrong}`"));
    }
}

/// The passes of a stage, as `cargo nvvm passes` lists them.
fn passes(stage: &str) -> Vec<String> {
    let listing = succeeds(&mut Folder::new().nvvm("passes")).stdout;
    let rows = listing.lines().filter_map(|line| line.strip_prefix(stage)?.split_whitespace().next());
    rows.map(str::to_owned).collect()
}

#[test]
fn passes_are_listed_in_order() {
    assert_eq!(passes("prepare")[0], "lower");
    let optimize = passes("optimize");
    let position = |name| optimize.iter().position(|it| it == name).unwrap();
    assert!(position("llvm-o2") < position("guard-loops"));
    let listing = succeeds(&mut Folder::new().nvvm("passes")).stdout;
    let marked = listing.lines().filter(|line| line.ends_with("(cannot be skipped)"));
    let marked: Vec<_> = marked.filter_map(|line| line.split_whitespace().nth(1)).collect();
    assert_eq!(marked, ["lower", "print", "libnvvm", "join-parts"]);
}

#[test]
fn output_may_go_to_a_closed_pipe() {
    for command in ["passes", "doctor"] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = Folder::new().nvvm(command).stdout(closed).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    }
}

#[test]
fn bisecting_finds_the_pass_that_a_command_fails_with() {
    let folder = Folder::new();
    // The script fails unless one of its arguments is skipped.
    folder.write("test.sh", "for pass; do case ,$NVVM_SKIP_PASSES, in *,$pass,*) exit 0; esac; done; exit 1");
    let bisect = |culprits: &str| succeeds(&mut folder.nvvm(&format!("bisect -- sh test.sh {culprits}")));
    for pass in passes("optimize") {
        let verdict = bisect(&pass).says(&format!("It first fails with the pass `{pass}`"));
        assert!(!verdict.stdout.contains("libnvvm"), "{}", verdict.stdout);
    }
    bisect("unroll libnvvm-optimize").says("the pass `unroll`").says("only if libnvvm optimises");
    bisect("libnvvm-optimize").says("suspect libnvvm");
    bisect("nothing").says("Last, to see whether").says("fails without any optimisation");
    exits(1, &mut folder.nvvm("bisect -- true")).says("nothing to bisect");
}

#[test]
fn a_program_of_libnvvm_takes_modules_and_options() {
    let folder = with_kernel(
        "use cuda_std::prelude::*;\n#[kernel]\npub unsafe fn f(x: *mut f32) { unsafe { *x = (*x).tanh() } }\n",
    );
    let program = NvvmProgram::new().unwrap();
    program.add_module(built(builder(&folder).output(Output::NvvmIr)).as_bytes(), "kernel".into()).unwrap();
    program.add_lazy_module(&LIBDEVICE_BITCODE, "libdevice".into()).unwrap();
    let ptx = String::from_utf8(program.compile(&[NvvmOption::Arch(NvvmArch::Compute90)]).unwrap()).unwrap();
    assert!(ptx.contains(".target sm_90") && ptx.contains(".entry f(") && !ptx.contains(".extern"), "{ptx}");

    let wrong = NvvmProgram::new().unwrap();
    wrong.add_module(b"define nonsense", "wrong".into()).unwrap();
    assert!(wrong.verify().is_err());
    assert!(wrong.compiler_log().unwrap().is_some_and(|log| log.contains("wrong")));
}
