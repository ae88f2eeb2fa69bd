//! A child process that holds the device. A fault spoils a GPU context and a loop may never end, so the
//! parent must be able to start afresh.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use cuda_launch::{Device, End, Program, ProgramLimits};
use nvvm_conformance::STACK_BYTES;
use serde::{Deserialize, Serialize};

use crate::Result;

/// How long loading a module may take, since the driver may have to compile it.
const LOAD_LIMIT: Duration = Duration::from_secs(300);

#[derive(Serialize, Deserialize)]
enum Request {
    Load(PathBuf),
    Run(u32),
}

/// How a program ended.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ending {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

type Reply = std::result::Result<Ending, String>;

/// The child's side: answers each line of stdin with a line of stdout that starts with a NUL.
pub(crate) fn serve(gpu: bool) -> Result<()> {
    let (gpu, mut program, mut limits) =
        (gpu.then(|| Device::gpu(0)).transpose()?, None, ProgramLimits::default());
    (limits.stack_bytes, limits.output_bytes) = (STACK_BYTES, 4 << 20);
    for line in io::stdin().lines() {
        let mut answer = |request| -> Result<Ending> {
            let slot = match request {
                Request::Load(file) => {
                    // A fresh simulator forgets what earlier tests leaked.
                    let device = gpu.clone().unwrap_or_else(Device::simulator);
                    program = None;
                    program = Some(Program::load(&device, &std::fs::read(file)?, &limits)?);
                    return Ok(Ending::default());
                }
                Request::Run(slot) => slot,
            };
            let output = program.as_mut().ok_or("no program is loaded")?.run(slot)?;
            let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
            match &output.end {
                End::Exited(code) => {
                    Ok(Ending { code: *code, stdout: text(&output.stdout()), stderr: text(&output.stderr()) })
                }
                End::Died(why) => Err(format!("{why} {}", text(&output.stderr())).into()),
                _ => Err("it wrote too much".into()),
            }
        };
        let reply: Reply = answer(serde_json::from_str(&line?)?).map_err(|error| error.to_string());
        println!("\n\0{}", serde_json::to_string(&reply)?);
    }
    Ok(())
}

/// The parent's side.
pub(crate) struct Worker {
    child: Child,
    replies: Receiver<Reply>,
    loaded: Option<PathBuf>,
}

impl Worker {
    pub(crate) fn start(gpu: bool) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args([".", "--worker", "--on", if gpu { "gpu" } else { "sim" }]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().expect("the output is piped"));
        let (sender, replies) = channel();
        std::thread::spawn(move || {
            let lines = output.split(b'\n').map_while(io::Result::ok);
            lines
                .filter_map(|line| serde_json::from_slice(line.strip_prefix(b"\0")?).ok())
                .try_for_each(|reply| sender.send(reply))
        });
        Ok(Self { child, replies, loaded: None })
    }

    /// Loads a module unless it is the current one.
    pub(crate) fn load(&mut self, module: &Path) -> std::result::Result<(), String> {
        if self.loaded.as_deref() != Some(module) {
            self.ask(&Request::Load(module.to_owned()), LOAD_LIMIT)?;
            self.loaded = Some(module.to_owned());
        }
        Ok(())
    }

    /// Runs one test of the current module. After an error this worker is of no more use.
    pub(crate) fn run(&mut self, slot: u32, limit: Duration) -> Reply {
        self.ask(&Request::Run(slot), limit)
    }

    fn ask(&mut self, request: &Request, limit: Duration) -> Reply {
        let line = serde_json::to_string(request).map_err(|error| error.to_string())?;
        // A child that has died is noticed below.
        let _ = writeln!(self.child.stdin.as_mut().expect("the input is piped"), "{line}");
        self.replies.recv_timeout(limit).map_err(|error| match error {
            RecvTimeoutError::Timeout => format!("it did not end within {limit:?}"),
            RecvTimeoutError::Disconnected => "the process that ran it died".to_owned(),
        })?
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
