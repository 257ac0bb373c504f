//! Past runs. A receipt is read leniently, since an earlier release wrote fewer fields.

use std::path::Path;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::past_run::PastRun;
use crate::model::{Advice, Command, Json, group_by};
use crate::output::markdown::Markdown;
use crate::output::ticket::name_of;
use crate::output::{Page, Report, Style, Tone};
use crate::text::printable::printable;
use crate::text::words::{count, list_up_to};

const RUNS_SHOWN: usize = 30;
const LEFTOVERS_SHOWN: usize = 5;
const NAMES_SHOWN: usize = 3;

pub struct History<'a> {
    style: &'a Style,
    /// Each receipt, with `run`, `folder` and `undo`; or those two and `error`.
    runs: Vec<Value>,
}

/// A step that is still planned may have been carried out just before a kill, and so may one that got no answer.
fn may_be_done(step: &&Value) -> bool {
    ["done", "planned"].contains(&step.text("status")) || step.text("reason").contains("been applied")
}

fn leftovers(run: &Value) -> IndexSet<String> {
    let all = run.items("steps").iter().filter(may_be_done);
    all.flat_map(|step| step.items("leftovers")).map(|it| format!("{} {}", it.text("what"), it.text("id"))).collect()
}

fn subject(run: &Value) -> String {
    let about = if run.items("targets").is_empty() { run.items("steps") } else { run.items("targets") };
    list_up_to(NAMES_SHOWN, IndexSet::<String>::from_iter(about.iter().map(|it| name_of(&it["object"]))))
}

fn ending(run: &Value) -> String {
    let tally = |all: &[Value], field: &str| {
        let groups = group_by(all.iter().map(|it| it.text(field)).filter(|word| !word.is_empty()), |word| *word);
        Vec::from_iter(
            groups
                .iter()
                .map(|same| if all.len() == 1 { same[0].into() } else { format!("{} {}", same.len(), same[0]) }),
        )
        .join(", ")
    };
    let steps = run.items("steps");
    match tally(run.items("targets"), "outcome") {
        outcomes if !outcomes.is_empty() => outcomes,
        _ if steps.iter().any(|step| step.text("status") == "planned") || run.get("targets").is_some() => {
            "cut short".into()
        }
        _ => format!("{}: {}", count(steps.len(), "step"), tally(steps, "status")),
    }
}

fn when(run: &Value) -> String {
    run.time("started").map_or_else(|| "an unknown time".into(), |time| time.strftime("%Y-%m-%d %H:%M UTC").to_string())
}

/// The commands that restore its copies and undo its repairs.
fn undo(style: &Style, receipt: &Value, folder: &Path, of_rescues: &[Advice]) -> Vec<Value> {
    const REMOVALS: [&str; 5] =
        ["remove-finalizer", "finalize-namespace", "delete", "force-delete", "remove-webhook-configuration"];
    let context = Some(receipt.text("context")).filter(|name| !name.is_empty() && *name != receipt.text("server"));
    let flags = match receipt.texts("connection") {
        flags if flags.is_empty() => context.into_iter().flat_map(|name| ["--context", name]).collect(),
        flags => flags,
    };
    let spell = |command: Command| style.spell(&command.args(&flags));
    let steps = || receipt.items("steps").iter().rev().filter(may_be_done);
    let repairs = steps().filter(|step| !step.items("undo.commands").is_empty()).map(|step| {
        let commands = step.texts("undo.commands").into_iter().map(|line| spell(Command::new(line.split(' '))));
        json!({"summary": step.text("undo.summary"), "commands": Vec::from_iter(commands)})
    });
    let copies = steps().filter(|step| REMOVALS.contains(&step.text("action"))).map(|step| step.text("copy"));
    let copies: IndexSet<&str> = copies.filter(|file| !file.is_empty()).collect();
    let create = |file: &&str| spell(Command::new(["kubectl", "create", "-f", &folder.join(file).to_string_lossy()]));
    let summary = "To make the objects again from their copies. Take out any ownerReferences to owners that are gone first. \
        A Secret comes back without its values.";
    let restore = (!copies.is_empty())
        .then(|| json!({"summary": summary, "commands": Vec::from_iter(copies.iter().map(create))}));
    let connected = Style { connection: flags.iter().map(|it| (*it).to_owned()).collect(), ..style.clone() };
    let of_rescues = of_rescues.iter().map(|it| json!({"summary": it.summary, "commands": Vec::from_iter(it.commands.iter().map(|it| connected.spell(it)))}));
    repairs.chain(of_rescues).chain(restore).collect()
}

/// A heading, or none, and its lines, each with whether it is a command.
type Section = (&'static str, Vec<(String, bool)>);

impl<'a> History<'a> {
    /// `for_rescues` takes out of a receipt what must not be shown, and says what its rescues have left to do.
    pub fn of(style: &'a Style, runs: &[PastRun], for_rescues: fn(&mut Value) -> Vec<Advice>) -> Self {
        let entry = |PastRun { folder, receipt }: &PastRun| {
            let mut entry = receipt.as_ref().map_or_else(|why| json!({"error": why}), |it| json!(it));
            let advice = for_rescues(&mut entry);
            entry["undo"] = undo(style, &entry, folder, &advice).into();
            entry["run"] = folder.file_name().unwrap_or_default().to_string_lossy().into();
            entry["folder"] = folder.to_string_lossy().into();
            entry
        };
        Self { style, runs: runs.iter().map(entry).collect() }
    }

    pub fn report(&self) -> Report {
        Report::of(json!({"apiVersion": "unstick/v1", "kind": "History", "runs": self.runs}))
    }

    pub fn names(&self) -> String {
        self.runs.iter().map(|run| printable(run.text("run")) + "\n").collect()
    }

    fn summary(run: &Value) -> String {
        match run.text("error") {
            "" => format!("{}, in {}: {}: {}.", when(run), run.text("context"), subject(run), ending(run)),
            why => format!("Its receipt is damaged: {why}."),
        }
    }

    /// The newest comes last, next to the prompt.
    pub fn listing(&self, root: &Path) -> String {
        let mut page = Page::new(self.style);
        if self.runs.is_empty() {
            page.line(
                "",
                &format!("No runs are recorded in {}. Only a run that writes leaves a receipt.", root.display()),
            );
            return page.finish();
        }
        let (shown, older) = self.runs.split_at(self.runs.len().min(self.style.at_most(RUNS_SHOWN)));
        if !older.is_empty() {
            page.line("", &format!("-o wide also lists {}.", count(older.len(), "older run")));
        }
        for run in shown.iter().rev() {
            page.verbatim("", Tone::Strong, run.text("run"));
            page.write(
                "  ",
                "  ",
                if run.get("error").is_some() { Tone::Bad } else { Tone::Plain },
                &Self::summary(run),
            );
            let (left, most) = (leftovers(run), self.style.at_most(LEFTOVERS_SHOWN));
            left.iter().take(most).for_each(|it| page.verbatim("  ", Tone::Caution, &format!("Left to check: {it}")));
            if left.len() > most {
                page.line("  ", &format!("and {} more", left.len() - most));
            }
            let repairs = run.items("steps").iter().filter(may_be_done).filter(|step| step.get("undo").is_some());
            repairs.take(most).for_each(|step| {
                page.write("  ", "    ", Tone::Caution, &format!("Changed: {}", step.text("summary")))
            });
        }
        page.blank();
        page.line("", "kubectl unstick --history RUN shows one in full. RUN can be the start of a name, or last.");
        page.finish()
    }

    fn sections(&self, run: &Value) -> Vec<Section> {
        let plain = |line: String| (line, false);
        let mut about = vec![plain(Self::summary(run)), plain(format!("Server: {}", run.text("server")))];
        let login = Some(run.text("login")).filter(|it| !it.is_empty()).map(|it| format!(", logged in as {it}"));
        about
            .extend(run.get("user").map(|_| plain(format!("User: {}{}", run.text("user"), login.unwrap_or_default()))));
        about.extend(run.get("command").map(|_| (self.style.spell(&Command::new(run.texts("command"))), true)));
        let why = run.items("targets").iter().flat_map(|target| {
            let cause = Some(target.text("cause")).filter(|it| !it.is_empty()).map(|it| format!(" (cause: {it})"));
            let headline =
                format!("{}: {}{}", name_of(&target["object"]), target.text("reason"), cause.unwrap_or_default());
            [headline].into_iter().chain(target.texts("evidence").into_iter().map(|it| format!("  {it}")))
        });
        let steps = run.items("steps").iter().flat_map(|step| {
            let status = if step.text("status") == "planned" { "may or may not be done" } else { step.text("status") };
            let risks = Some(step.texts("risks").join(", ")).filter(|it| !it.is_empty()).map(|it| format!(" [{it}]"));
            let details = step.texts("price").into_iter().chain(step["reason"].as_str()).map(|it| format!("  {it}"));
            [format!("{}{}: {status}", step.text("summary"), risks.unwrap_or_default())].into_iter().chain(details)
        });
        let of_rescues = |field: &str, is_verified: bool| {
            let rescues = run.items("rescues").iter().filter(|it| it.is_true("verified") == is_verified);
            rescues.flat_map(|it| it.texts(field)).map(|it| plain(it.into())).collect()
        };
        let undo = run.items("undo").iter().flat_map(|advice| {
            [plain(advice.text("summary").into())]
                .into_iter()
                .chain(advice.texts("commands").into_iter().map(|it| (it.into(), true)))
        });
        let sections = [
            ("", about),
            ("Why", why.map(plain).collect()),
            ("Steps", steps.map(plain).collect()),
            ("Kept", of_rescues("kept", true)),
            ("Lost", of_rescues("lost", true)),
            ("Meant to be kept, and never read back", of_rescues("kept", false)),
            ("Given up", of_rescues("lost", false)),
            ("Left to check", leftovers(run).into_iter().map(plain).collect()),
            ("To undo", undo.collect()),
        ];
        sections.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
    }

    pub fn details(&self) -> String {
        let mut page = Page::new(self.style);
        for run in &self.runs {
            page.verbatim("", Tone::Strong, run.text("run"));
            for (title, lines) in self.sections(run) {
                if !title.is_empty() {
                    page.blank();
                    page.write("", "", Tone::Strong, &format!("{title}:"));
                }
                for (line, is_command) in lines {
                    let indent =
                        if line.starts_with("  ") || (is_command && !title.is_empty()) { "    " } else { "  " };
                    if is_command {
                        page.verbatim(indent, Tone::Command, &line)
                    } else {
                        page.line(indent, line.trim_start())
                    }
                }
            }
        }
        page.finish()
    }

    pub fn markdown(&self, is_full: bool) -> String {
        let mut page = Markdown::default();
        page.heading(1, if is_full { "kubectl unstick: a run" } else { "kubectl unstick: past runs" });
        for run in &self.runs {
            page.heading(2, run.text("run"));
            if !is_full {
                page.bullet(0, &Self::summary(run));
                leftovers(run).iter().for_each(|it| page.bullet(0, &format!("Left to check: {it}")));
                continue;
            }
            for (title, lines) in self.sections(run) {
                if !title.is_empty() {
                    page.heading(3, title);
                }
                for (line, is_command) in lines {
                    if is_command {
                        page.code(&line)
                    } else {
                        page.bullet(usize::from(line.starts_with("  ")), line.trim_start())
                    }
                }
            }
        }
        page.finish()
    }
}
