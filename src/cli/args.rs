//! The command line. The doc comments are the help.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::cause::CauseFilter;
use crate::client::connect::ConnectFlags;
use crate::model::{DIGEST_LENGTH, Risk};
use crate::output::Shell;
use crate::release::DryRun;
use crate::text::duration;

const USAGE: &str = "kubectl unstick TYPE NAME... | TYPE/NAME...    Explain, ask, fix, verify
       kubectl unstick TYPE --all | -l SELECTOR       The same, for those that are being deleted
       kubectl unstick -f FILE                        The same, for those in a manifest
       kubectl unstick --helm-release NAME            The same, for those of a Helm release
       kubectl unstick [TYPE] [-A]                    List what is being deleted";

const EXAMPLES: &str = "Examples:
  kubectl unstick svc my-service -n shop       Why is it stuck? Offers a fix, and asks first
  kubectl unstick ns old-team --dry-run        Explain and print the commands; change nothing
  kubectl unstick -A                           What is being deleted, anywhere, by cause
  kubectl unstick node dead1 --repair          Fence a node that is off, so that its pods go
  kubectl unstick -f app.yaml                  After a kubectl delete -f that hangs
  kubectl unstick -f app.yaml --forecast       Before deleting: what would hang or be lost, and the safe order
  kubectl unstick pvc data -n shop --rescue    Deleted by mistake: keep the data, and get the claim back
  kubectl unstick --history                    What was done, and what it left behind
  kubectl unstick pods --all -n ci --yes       Unattended; accepts no risk beyond a leak

Exit codes: 0 gone or nothing to do, 1 error or not found, 2 usage, 3 still there, 130 interrupted";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Output {
    /// The report as JSON
    Json,
    /// The report as YAML
    Yaml,
    /// Text, with every name and command spelled out
    Wide,
    /// TYPE/NAME, one to a line
    Name,
    /// A page for a ticket
    Markdown,
    /// Gauges, for monitoring
    Prometheus,
}

/// Explains why an object hangs in Terminating, offers the smallest safe fix, and checks that it is gone.
#[derive(Debug, clap::Parser)]
#[command(name = "kubectl-unstick", bin_name = "kubectl unstick", version, override_usage = USAGE, after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("input").args(["filename", "from"]).multiple(true))]
#[command(args_override_self = true, max_term_width = 110)]
pub struct Args {
    /// A type as kubectl names it, and the names of objects
    #[arg(value_name = "TYPE | NAME | TYPE/NAME")]
    pub words: Vec<String>,

    /// Every object of the type that is being deleted; with --cause, of any type
    #[arg(long, conflicts_with = "filename")]
    pub all: bool,
    /// Those being deleted that match this label selector
    #[arg(short = 'l', long, conflicts_with = "filename")]
    pub selector: Option<String>,
    /// Those being deleted that match this field selector, such as spec.nodeName=node1
    #[arg(long, value_name = "SELECTOR", conflicts_with = "filename")]
    pub field_selector: Option<String>,
    /// The objects in this manifest, folder or (-) standard input
    #[arg(short = 'f', long, value_name = "FILE", conflicts_with_all = ["words", "all_namespaces"])]
    pub filename: Vec<PathBuf>,
    /// The objects of this Helm release, by its stored manifest; a forecast is then of helm uninstall
    #[arg(long, value_name = "NAME", value_parser = release_name, conflicts_with_all = ["words", "filename", "history"])]
    pub helm_release: Option<String>,
    /// With -f, read subfolders too
    #[arg(short = 'R', long, requires = "input")]
    pub recursive: bool,
    /// Look in every namespace, and at cluster-scoped objects
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
    /// With a listing, --all or -l: leave out deletions younger than this
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    pub older_than: Option<Duration>,
    /// With a listing, --all or -l: only the objects with this root cause, by its ID or its name
    #[arg(long, value_name = "ID")]
    pub cause: Option<CauseFilter>,

    /// Explain, plan and print the commands; change nothing and never wait
    #[arg(long, value_name = "MODE", num_args = 0..=1, require_equals = true, default_value = "none", default_missing_value = "server", hide_default_value = true)]
    pub dry_run: DryRun,
    /// Do not ask; apply steps whose only risk, if any, is a leak
    #[arg(short = 'y', long)]
    pub yes: bool,
    /// Write only the plan that a dry run gave this ID, or else nothing
    #[arg(long, value_name = "ID", value_parser = plan_id, conflicts_with_all = ["forecast", "history"])]
    pub plan: Option<String>,
    /// Apply the proper fix (start or restart a controller, fence a node, remove a dead webhook), and never the bypass
    #[arg(long, conflicts_with = "finalizer")]
    pub repair: bool,
    /// What would hang or be destroyed if these objects were deleted, and the safe order; never writes
    #[arg(long, conflicts_with_all = ["repair", "finalizer", "cause", "older_than"])]
    pub forecast: bool,
    /// The deletion was a mistake: keep what it would destroy, and bring back what can come back
    #[arg(long, conflicts_with_all = ["repair", "finalizer", "forecast"])]
    pub rescue: bool,
    /// Accept these risks too
    #[arg(long, value_name = "RISK,...", value_delimiter = ',')]
    pub allow: Vec<Risk>,
    /// Refuse these risks; --yes --deny leak applies only steps without any
    #[arg(long, value_name = "RISK,...", value_delimiter = ',')]
    pub deny: Vec<Risk>,
    /// Remove only this finalizer from the named object (repeatable); risks still apply
    #[arg(long, value_name = "NAME")]
    pub finalizer: Vec<String>,
    /// How long to wait for the object to go
    #[arg(long, value_name = "DURATION", default_value = "90s", value_parser = duration::parse)]
    pub timeout: Duration,
    /// A limit for the whole run, after which it tidies up and exits 3
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    pub deadline: Option<Duration>,
    /// A missing object is success
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true", hide_default_value = true, hide_possible_values = true, action = clap::ArgAction::Set)]
    pub ignore_not_found: bool,
    /// With --dry-run or a listing: exit 3 if something is stuck or unknown. With --forecast: unless it is certain that nothing hangs and no data is destroyed
    #[arg(long)]
    pub exit_code: bool,

    /// Output format
    #[arg(short = 'o', long, value_name = "FORMAT")]
    pub output: Option<Output>,
    /// How printed commands are quoted [default: detected]
    #[arg(long)]
    pub shell: Option<Shell>,
    /// Where copies and receipts go [default: kubectl-unstick in your state folder]
    #[arg(long, value_name = "DIR")]
    pub backup_dir: Option<PathBuf>,
    /// Your own finalizer catalogue [default: kubectl-unstick/finalizers.yaml in your config folder]
    #[arg(long, value_name = "FILE", env = "KUBECTL_UNSTICK_CATALOG", hide_env_values = true)]
    pub catalog: Option<OsString>,
    /// Log each request on stderr, without credentials
    #[arg(short = 'v', long = "verbose", alias = "v", value_name = "LEVEL", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    pub verbose: Option<u32>,

    /// Past runs and what they left behind, or one in full; takes -n, --context and an object, and needs no cluster
    #[arg(long, value_name = "RUN", num_args = 0..=1, default_missing_value = "",
        conflicts_with_all = ["filename", "all", "selector", "forecast", "rescue", "repair", "record", "from"])]
    pub history: Option<String>,
    /// Save what the diagnosis reads, without secrets, to share the case
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Diagnose from a paste (- for standard input), a dump, a bundle or a recording (repeatable); needs no cluster
    #[arg(long, value_name = "FILE")]
    pub from: Vec<PathBuf>,
    /// Only there to name the pipe that does its job
    #[arg(short = 'k', long, value_name = "DIR", hide = true)]
    pub kustomize: Option<PathBuf>,
    #[command(flatten)]
    pub connection: ConnectFlags,
}

impl Args {
    /// A typo in a name must not look like success.
    pub fn must_exist(&self) -> bool {
        !self.ignore_not_found && self.filename.is_empty() && self.helm_release.is_none() && !self.selects()
    }

    /// stdout is taken by a report.
    pub fn is_for_programs(&self) -> bool {
        !matches!(self.output, None | Some(Output::Wide))
    }

    pub fn selects(&self) -> bool {
        self.all || self.selector.is_some() || self.field_selector.is_some()
    }
}

fn plan_id(text: &str) -> Result<String, String> {
    let id = text.trim().to_lowercase();
    match id.len() == DIGEST_LENGTH && id.chars().all(|c| c.is_ascii_hexdigit()) {
        true => Ok(id),
        false => Err(format!("give the ID of {DIGEST_LENGTH} characters that --dry-run prints")),
    }
}

/// Helm's own rule. The name goes into a label selector.
fn release_name(text: &str) -> Result<String, String> {
    const LONGEST_NAME: usize = 53;
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_part = |part: &str| {
        part.starts_with(is_plain) && part.ends_with(is_plain) && part.chars().all(|c| is_plain(c) || c == '-')
    };
    match text.len() <= LONGEST_NAME && text.split('.').all(is_part) {
        true => Ok(text.into()),
        false => Err(format!("a release's name has up to {LONGEST_NAME} lower-case letters, digits, dashes and dots")),
    }
}

/// `-v` takes no value here, but kubectl's users write `-v 6` and `-v6`.
pub fn join_verbosity(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let is_level = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let mut joined: Vec<OsString> = Vec::new();
    for argument in arguments {
        let text = argument.to_str().unwrap_or_default();
        match (joined.last_mut(), text.strip_prefix("-v")) {
            (Some(last), _) if is_level(text) && text.len() <= 2 && (last == "-v" || last == "--v") => {
                last.push(format!("={text}"))
            }
            (_, Some(level)) if is_level(level) => joined.push(format!("-v={level}").into()),
            _ => joined.push(argument),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use clap::{Arg, CommandFactory};

    use super::Args;

    const REFERENCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
    const HEADER: &str = "| Flag | Meaning |\n|---|---|\n";

    fn row(flag: &Arg) -> String {
        let short = flag.get_short().map(|letter| format!("`-{letter}`, ")).unwrap_or_default();
        let takes_one = flag.get_action().takes_values();
        let values =
            flag.get_possible_values().iter().map(|it| format!("`{}`", it.get_name())).collect::<Vec<_>>().join(", ");
        let values = if takes_one && !values.is_empty() && !flag.is_hide_possible_values_set() {
            format!(": {values}")
        } else {
            String::new()
        };
        let default = flag.get_default_values().first().filter(|_| takes_one && !flag.is_hide_default_value_set());
        let default = default.map(|value| format!(" [default: {}]", value.to_string_lossy())).unwrap_or_default();
        format!(
            "| {short}`{}` | {}{values}{default} |\n",
            flag.to_string().replace(['<', '>'], ""),
            flag.get_help().unwrap()
        )
    }

    /// `UPDATE_REFERENCE=1 cargo test --lib reference` writes the table.
    #[test]
    fn the_reference_has_the_flags_as_the_help_has_them() {
        let mut command = Args::command();
        command.build();
        let flags = command.get_arguments().filter(|flag| !flag.is_positional() && !flag.is_hide_set());
        let table: String = flags.map(row).collect();
        let text = std::fs::read_to_string(REFERENCE).unwrap();
        let (before, rest) = text.split_once(HEADER).unwrap();
        let (present, after) = rest.split_at(rest.find("\n\n").unwrap() + 1);
        if std::env::var_os("UPDATE_REFERENCE").is_some() {
            return std::fs::write(REFERENCE, [before, HEADER, &table, after].concat()).unwrap();
        }
        assert_eq!(present, table);
    }
}
