//! Runs the plugin, kubectl or a shell against a lab, in an environment that holds nothing of the user's.

use std::ffi::{OsStr, OsString};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use serde_json::Value;
use tempfile::TempDir;

use super::audit::AuditTrail;
use super::lab::{Lab, assets};
use super::net::Endpoint;
use super::outcome::Outcome;
use super::terminal::Terminal;
use super::users::User;
use super::wait::poll;

pub const PLUGIN: &str = env!("CARGO_BIN_EXE_kubectl-unstick");

/// A run's home and working folder. Its `bin` comes first on `PATH`.
#[derive(Clone)]
pub struct Home(Arc<TempDir>);

impl Home {
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.path().join("kubeconfig")
    }

    /// Where the plugin puts backups unless it is told otherwise.
    pub fn backup_dir(&self) -> PathBuf {
        self.path().join("state/kubectl-unstick")
    }
}

/// How PowerShell passes arguments to a program.
#[derive(Clone, Copy, Debug)]
pub enum PwshArguments {
    /// As Windows PowerShell 5.1 does.
    Legacy,
    /// As PowerShell 7.3 and later do.
    Standard,
}

impl Lab {
    /// The plugin, as a new user who may do everything. `arguments` are split at white space.
    pub fn unstick(&self, arguments: &str) -> Invocation {
        self.command(PLUGIN).args(arguments.split_whitespace())
    }

    /// Runs kubectl as `admin`, and fails the test if it fails.
    #[track_caller]
    pub fn kubectl(&self, arguments: &str) -> Outcome {
        let outcome = self.command("kubectl").args(arguments.split_whitespace()).as_user(&self.user("admin")).run();
        outcome.assert_code(0);
        outcome
    }

    /// A command line as if pasted into bash.
    pub fn bash(&self, line: &str) -> Invocation {
        self.command("bash").args(["-ec", line])
    }

    /// A command line as if pasted into PowerShell.
    pub fn pwsh(&self, passing: PwshArguments, line: &str) -> Invocation {
        let script = format!("$PSNativeCommandArgumentPassing = '{passing:?}'\n{line}\nexit $LASTEXITCODE\n");
        self.command(assets("pwsh").join("pwsh"))
            .file("pasted.ps1", script)
            .args(["-NoProfile", "-NonInteractive", "-File", "pasted.ps1"])
            .env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
            .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
            .env("POWERSHELL_UPDATECHECK", "Off")
    }

    /// Any program, with the lab's kubectl and the plugin on its `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Invocation {
        let home = Home(Arc::new(tempfile::Builder::new().prefix("unstick-home-").tempdir().unwrap()));
        Invocation {
            lab: self.clone(),
            program: program.as_ref().into(),
            arguments: Vec::new(),
            environment: Vec::new(),
            input: None,
            plugin: PLUGIN.into(),
            user: self.privileged_user(),
            endpoint: self.endpoint().clone(),
            home,
        }
    }
}

#[must_use]
pub struct Invocation {
    lab: Lab,
    program: OsString,
    arguments: Vec<OsString>,
    environment: Vec<(String, Option<OsString>)>,
    input: Option<Vec<u8>>,
    plugin: PathBuf,
    user: User,
    endpoint: Endpoint,
    home: Home,
}

// `as_user` and `as_limited` are named after kubectl's `--as`.
#[allow(clippy::wrong_self_convention)]
impl Invocation {
    /// One more argument, taken whole.
    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().into()));
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.into(), Some(value.as_ref().into())));
        self
    }

    pub fn env_remove(mut self, name: &str) -> Self {
        self.environment.push((name.into(), None));
        self
    }

    /// Moves the plugin's clock forward, as in `later("20m")`.
    pub fn later(self, duration: &str) -> Self {
        self.env("KUBECTL_UNSTICK_CLOCK_OFFSET", duration)
    }

    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    /// Writes a file into the home folder, which is also the working folder.
    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.home.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn as_user(mut self, user: &User) -> Self {
        self.user = user.clone();
        self
    }

    /// As a user with no rights.
    pub fn as_limited(mut self) -> Self {
        self.user = self.lab.limited_user();
        self
    }

    /// As a user with only these RBAC rules, in every namespace.
    pub fn with_rights(self, rules: Value) -> Self {
        let limited = self.as_limited();
        limited.lab.grant(&limited.user, None, rules);
        limited
    }

    /// Through a proxy: `via(proxy.endpoint())`.
    pub fn via(mut self, endpoint: &Endpoint) -> Self {
        self.endpoint = endpoint.clone();
        self
    }

    /// As `kubectl unstick ...`.
    pub fn through_kubectl(mut self) -> Self {
        self.program = "kubectl".into();
        self.arguments.insert(0, "unstick".into());
        self
    }

    /// As `kubectl unstick ...`, with kubectl finding this binary and not the one that cargo built.
    pub fn installed_at(mut self, plugin: &Path) -> Self {
        self.plugin = plugin.into();
        self.through_kubectl()
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn user(&self) -> &User {
        &self.user
    }

    #[track_caller]
    pub fn run(self) -> Outcome {
        self.spawn().wait()
    }

    pub fn spawn(mut self) -> Running {
        let input = self.input.take();
        let (mut command, outcome) = self.prepare();
        let stdin = if input.is_some() { Stdio::piped() } else { Stdio::null() };
        let mut child = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        if let Some((mut pipe, input)) = child.stdin.take().zip(input) {
            std::thread::spawn(move || pipe.write_all(&input));
        }
        let stdout = Capture::start(child.stdout.take().unwrap());
        let stderr = Capture::start(child.stderr.take().unwrap());
        Running { child, stdout, stderr, outcome }
    }

    /// Starts it on a terminal.
    pub fn pty(self) -> Terminal {
        self.pty_of(50, 120)
    }

    pub fn pty_of(self, rows: u16, columns: u16) -> Terminal {
        let (command, outcome) = self.prepare();
        Terminal::start(command, outcome, (rows, columns))
    }

    /// The bare command, for unusual plumbing, and an outcome without output that keeps its home folder alive.
    pub fn prepare(self) -> (Command, Outcome) {
        let home = self.home.path();
        std::fs::write(self.home.kubeconfig(), self.user.kubeconfig(&self.endpoint).to_string()).unwrap();
        let bin = home.join("bin");
        std::fs::create_dir_all(&bin).unwrap();
        std::os::unix::fs::symlink(&self.plugin, bin.join("kubectl-unstick")).unwrap();
        std::os::unix::fs::symlink(assets("kubernetes").join("kubectl"), bin.join("kubectl")).unwrap();
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths([bin].into_iter().chain(std::env::split_paths(&inherited))).unwrap();

        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(home).env_clear();
        command.env("PATH", path).env("HOME", home).env("XDG_STATE_HOME", home.join("state"));
        command.env("KUBECONFIG", self.home.kubeconfig());
        command.envs([("NO_COLOR", "1"), ("LANG", "C.UTF-8"), ("TERM", "xterm")]);
        for (name, value) in &self.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let description = format!("{:?} {:?}", self.program, self.arguments);
        (command, Outcome::pending(description, self.home, AuditTrail::from_now(&self.lab, &self.user)))
    }
}

/// Collects a stream in the background.
pub(super) struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    pub fn start(mut stream: impl Read + Send + 'static) -> Capture {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let sink = bytes.clone();
        let reader = std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(count @ 1..) = stream.read(&mut buffer) {
                sink.lock().unwrap().extend_from_slice(&buffer[..count]);
            }
        });
        Capture { bytes, reader }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }

    pub fn has_ended(&self) -> bool {
        self.reader.is_finished()
    }
}

/// A program in the background. Dropping it kills it.
pub struct Running {
    child: Child,
    stdout: Capture,
    stderr: Capture,
    outcome: Outcome,
}

impl Running {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits until stdout or stderr holds this text.
    #[track_caller]
    pub fn expect(&self, text: &str) -> &Self {
        let found = poll(|| {
            let ended = self.stdout.has_ended() && self.stderr.has_ended();
            let found = self.stdout.text().contains(text) || self.stderr.text().contains(text);
            (found || ended).then_some(found)
        });
        assert!(found == Some(true), "never printed {text:?}\n{}", self.so_far());
        self
    }

    /// `INT`, `TERM`, `KILL`...
    pub fn signal(&self, name: &str) {
        let sent = Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.id())]).status().unwrap();
        assert!(sent.success(), "cannot send {name}");
    }

    #[track_caller]
    pub fn wait(mut self) -> Outcome {
        use std::os::unix::process::ExitStatusExt;
        let ended =
            poll(|| self.child.try_wait().unwrap().filter(|_| self.stdout.has_ended() && self.stderr.has_ended()));
        let Some(status) = ended else { panic!("never ended\n{}", self.so_far()) };
        let mut outcome = self.so_far();
        outcome.code = status.code().unwrap_or_else(|| -status.signal().unwrap());
        outcome
    }

    fn so_far(&self) -> Outcome {
        let mut outcome = self.outcome.clone();
        (outcome.stdout, outcome.stderr) = (self.stdout.text(), self.stderr.text());
        outcome
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
