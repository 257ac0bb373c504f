//! The time and the memory of a whole process.

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::support::{Invocation, Lab, PLUGIN, Terminal};

/// Makes this program run a command and print its peak memory and processor time, which only a process with no other child can read.
pub const FLAG: &str = "--usage-of";

pub struct Usage {
    pub time: Duration,
    pub processor_seconds: f64,
    pub mebibytes: f64,
}

fn run(invocation: Invocation) -> (Duration, String) {
    let (mut command, description) = invocation.prepare();
    let started = Instant::now();
    let output = command.stdin(Stdio::null()).output().unwrap();
    let time = started.elapsed();
    assert!(output.status.success(), "{description}\n{}", String::from_utf8_lossy(&output.stderr));
    (time, String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn time(invocation: Invocation) -> Duration {
    run(invocation).0
}

/// At a terminal, from the start of the process until these words are on the screen.
pub fn time_until(invocation: Invocation, words: &str) -> (Duration, Terminal) {
    let mut terminal = invocation.pty();
    // `expect` looks too seldom for a measurement.
    while !terminal.text().contains(words) && terminal.started.elapsed() < Duration::from_secs(10) {
        std::thread::sleep(Duration::from_millis(1));
    }
    let time = terminal.started.elapsed();
    terminal.expect(words);
    (time, terminal)
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

pub fn usage(lab: &Lab, arguments: &str, verdict: &str) -> Usage {
    let measured = lab.command(std::env::current_exe().unwrap()).args([FLAG, PLUGIN]).args(arguments.split(' '));
    let (time, output) = run(measured.as_user(&lab.user("admin")).later("20m"));
    usage_in(time, &output, verdict)
}

pub fn usage_offline(input: &Path, verdict: &str) -> Usage {
    let (mut command, started) = (Command::new(std::env::current_exe().unwrap()), Instant::now());
    let output = command.args([FLAG, PLUGIN, "--from"]).arg(input).env_clear().output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    usage_in(started.elapsed(), &String::from_utf8_lossy(&output.stdout), verdict)
}

fn usage_in(time: Duration, output: &str, verdict: &str) -> Usage {
    assert!(output.contains(verdict) && !output.contains("(timed out"), "{output}");
    let (mebibytes, processor_seconds) = output.lines().last().unwrap().split_once(' ').unwrap();
    Usage { time, processor_seconds: processor_seconds.parse().unwrap(), mebibytes: mebibytes.parse().unwrap() }
}

pub fn run_child(command: &[String]) -> ExitCode {
    let status = Command::new(&command[0]).args(&command[1..]).status().unwrap();
    let units_per_mebibyte = if cfg!(target_os = "macos") { 1 << 20 } else { 1 << 10 };
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    let processor_seconds = (usage.user_time() + usage.system_time()).num_milliseconds() as f64 / 1000.0;
    println!("{} {processor_seconds}", usage.max_rss() as f64 / f64::from(units_per_mebibyte));
    if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
