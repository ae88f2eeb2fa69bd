//! Compiling in a child process, so that a crash or hang in libnvvm is an ordinary error.
//!
//! The child is the current executable run again. It loads the libnvvm that its argument names, reads a line
//! with the time limit, the size of libdevice and the options, then libdevice and the module, and ends its
//! output with `\0 verdict \0 PTX \0 log \0`.

use std::error::Error;
use std::ffi::OsString;
use std::fmt;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use crate::{Libnvvm, NvvmOption};

const CHILD_FLAG: &str = "--libnvvm-child";
const TIMED_OUT: i32 = 124;

/// One module to compile.
#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    /// The libnvvm shared library.
    pub libnvvm: &'a Path,
    /// The libdevice bitcode. Leaving it out saves some milliseconds.
    pub libdevice: Option<&'a Path>,
    /// The module, as NVVM IR text.
    pub ir: &'a str,
    /// libnvvm's options.
    pub options: &'a [NvvmOption],
    /// How long libnvvm may take before it counts as hung.
    pub timeout: Duration,
}

/// A successful compilation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled {
    /// The PTX text.
    pub ptx: String,
    /// libnvvm's warnings; usually empty.
    pub log: String,
}

/// Why there is no PTX.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The child died. This says how, followed by anything that it printed.
    Crashed(String),
    /// libnvvm did not finish in this time.
    TimedOut(Duration),
    /// libnvvm refused the module, with this log.
    Rejected(String),
    /// The child could not be started, or could not load libnvvm or libdevice.
    Load(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crashed(how) => write!(f, "libnvvm crashed: {how}"),
            Self::TimedOut(limit) => write!(f, "libnvvm did not finish within {limit:?}"),
            Self::Rejected(log) => write!(f, "libnvvm rejected the module: {log}"),
            Self::Load(why) => f.write_str(why),
        }
    }
}

impl Error for Failure {}

/// Compiles in a child process. `main` must begin with [`serve_if_child`]. Threads may call this at once.
pub fn compile_isolated(job: &Job<'_>) -> Result<Compiled, Failure> {
    Worker::start(job.libnvvm)?.compile(job.libdevice, job.ir, job.options, job.timeout)
}

/// Compiles to LTO IR in a child process of `program`, whose `main` must begin with [`serve_if_child`].
pub fn compile_to_lto_ir(program: &Path, job: &Job<'_>) -> Result<Vec<u8>, Failure> {
    let options = [job.options, &[NvvmOption::GenLto]].concat();
    let text =
        Worker::start_as(program, job.libnvvm)?.compile(job.libdevice, job.ir, &options, job.timeout)?.ptx;
    let bytes = text.split_whitespace().map(str::parse).collect::<Result<_, _>>();
    bytes.map_err(|error| Failure::Crashed(format!("its reply is no list of bytes: {error}")))
}

/// A child that loads libnvvm while its parent is still preparing the module. Dropping it ends the child.
#[derive(Debug)]
pub struct Worker(Option<Child>);

impl Worker {
    /// Starts the child and returns at once. `main` must begin with [`serve_if_child`].
    pub fn start(libnvvm: &Path) -> Result<Self, Failure> {
        Self::start_as(&std::env::current_exe().map_err(cannot_run)?, libnvvm)
    }

    fn start_as(program: &Path, libnvvm: &Path) -> Result<Self, Failure> {
        let mut command = Command::new(program);
        command.arg(CHILD_FLAG).arg(libnvvm);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        child.map(|child| Self(Some(child))).map_err(cannot_run)
    }

    /// Compiles one module. The arguments are as in [`Job`].
    pub fn compile(
        mut self,
        libdevice: Option<&Path>,
        ir: &str,
        options: &[NvvmOption],
        timeout: Duration,
    ) -> Result<Compiled, Failure> {
        let read = |path: &Path| {
            std::fs::read(path).map_err(|error| {
                Failure::Load(format!("cannot read libdevice at {}: {error}", path.display()))
            })
        };
        let libdevice = libdevice.map(read).transpose()?.unwrap_or_default();
        let options: String = options.iter().map(|option| format!(" {option}")).collect();
        let header = format!("{} {}{options}\n", timeout.as_millis(), libdevice.len());

        let mut child = self.0.take().expect("only this and `drop` take the child");
        let mut input = child.stdin.take().expect("the input is piped");
        // A child that has died cannot be written to, and its status says more than that error would.
        let _ =
            [header.as_bytes(), &libdevice, ir.as_bytes()].iter().try_for_each(|part| input.write_all(part));
        drop(input);
        interpret(&child.wait_with_output().map_err(cannot_run)?, timeout)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

fn cannot_run(error: io::Error) -> Failure {
    Failure::Load(format!("cannot run libnvvm's child process: {error}"))
}

fn interpret(output: &Output, timeout: Duration) -> Result<Compiled, Failure> {
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let with_stderr = |text: &str| format!("{}\n{stderr}", text.trim_end()).trim().to_owned();
    match stdout.rsplit('\0').collect::<Vec<_>>()[..] {
        // libnvvm reports a bad inline-assembly constraint in its log alone.
        ["", log, ptx, "compiled", ..] if !log.lines().any(is_error) => {
            Ok(Compiled { ptx: ptx.to_owned(), log: log.trim_end().to_owned() })
        }
        ["", log, _, "compiled" | "rejected", ..] => Err(Failure::Rejected(with_stderr(log))),
        ["", why, _, "unloaded", ..] => Err(Failure::Load(why.to_owned())),
        _ if output.status.code() == Some(TIMED_OUT) => Err(Failure::TimedOut(timeout)),
        _ => Err(Failure::Crashed(with_stderr(&output.status.to_string()))),
    }
}

/// Whether a line of the log is an error by its label, as in `k.ll:3: error: why`, whatever names its text holds.
fn is_error(line: &str) -> bool {
    let line = line.to_lowercase();
    let before_colons = line.split_inclusive(':').filter_map(|field| field.strip_suffix(':'));
    let mut labels = before_colons.filter_map(|field| field.split_whitespace().next_back());
    labels.find(|label| ["error", "warning", "remark", "note"].contains(label)) == Some("error")
}

/// Does the child's work and exits if this process is the child of a [`Worker`]; else returns.
pub fn serve_if_child() {
    let args: Vec<OsString> = std::env::args_os().take(4).collect();
    let [_, flag, libnvvm] = &args[..] else { return };
    if flag != CHILD_FLAG {
        return;
    }
    #[cfg(unix)]
    // SAFETY: it only reads the limit. Crashes are expected here, and should leave no core files.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 })
    };
    let (verdict, ptx, log) = match Libnvvm::load(libnvvm.as_ref()) {
        Ok(library) => serve(&library).unwrap_or_else(|error| ("rejected", String::new(), error.to_string())),
        Err(error) => ("unloaded", String::new(), error.to_string()),
    };
    let reply = format!("\0{verdict}\0{ptx}\0{}\0", log.replace('\0', ""));
    let mut stdout = io::stdout();
    exit_now(stdout.write_all(reply.as_bytes()).and_then(|()| stdout.flush()).is_err().into())
}

fn serve(library: &Libnvvm) -> Result<(&'static str, String, String), Box<dyn Error>> {
    let (mut header, mut modules) = (String::new(), Vec::new());
    io::stdin().read_line(&mut header)?;
    io::stdin().read_to_end(&mut modules)?;
    let words: Vec<&str> = header.split_whitespace().collect();
    let [timeout, libdevice_size, options @ ..] = &words[..] else { return Err("no request".into()) };
    let options = options.iter().map(|option| option.parse()).collect::<Result<Vec<NvvmOption>, _>>()?;
    let (libdevice, ir) = modules.split_at_checked(libdevice_size.parse()?).ok_or("short request")?;

    // The child keeps its own time, so that it ends even if its parent was killed.
    let timeout = Duration::from_millis(timeout.parse().unwrap_or(u64::MAX));
    std::thread::spawn(move || {
        std::thread::sleep(timeout);
        exit_now(TIMED_OUT)
    });

    // The process is about to end, so freeing the program would only cost time.
    let program = std::mem::ManuallyDrop::new(library.program()?);
    program.add_module(ir, "module".to_owned())?;
    if !libdevice.is_empty() {
        program.add_lazy_module(libdevice, "libdevice".to_owned())?;
    }
    let result = program.compile(&options);
    let log = program.compiler_log()?;
    Ok(match result {
        // The reply is text, and LTO IR is not.
        Ok(bytes) if options.contains(&NvvmOption::GenLto) => {
            ("compiled", bytes.iter().map(|byte| format!("{byte} ")).collect(), log.unwrap_or_default())
        }
        Ok(ptx) => ("compiled", String::from_utf8(ptx)?, log.unwrap_or_default()),
        Err(error) => ("rejected", String::new(), log.unwrap_or_else(|| error.to_string())),
    })
}

fn exit_now(code: i32) -> ! {
    // SAFETY: always sound. Unlike `exit` it runs no destructors, which libnvvm may be using or have broken.
    unsafe { libc::_exit(code) }
}
