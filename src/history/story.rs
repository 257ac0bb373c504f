//! What a receipt tells, in words. It is read leniently, since an earlier release wrote fewer fields.

use std::path::Path;

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::client::offline::guess_type;
use crate::model::{Advice, Command, Json, group_by};
use crate::output::Style;
use crate::text::words::{count, list_up_to};

const NAMES_SHOWN: usize = 3;

/// Like steps of a run.
pub struct Writes<'a> {
    /// What was written to which objects, at which risks, and how that went.
    pub line: String,
    pub first: &'a Value,
}

/// With its namespace, unless that is `home`.
fn name_of(object: &Value, home: &str) -> String {
    let ty = guess_type(object.text("apiVersion"), object.text("kind"));
    let label = if ty.is_built_in() { ty.label() } else { ty.kind.to_lowercase() };
    let place = if object.text("namespace") == home { String::new() } else { place_of(object) };
    format!("{label}/{}{place}", object.text("name"))
}

fn place_of(object: &Value) -> String {
    Some(object.text("namespace")).filter(|it| !it.is_empty()).map(|it| format!(" in {it}")).unwrap_or_default()
}

pub fn summary(run: &Value) -> String {
    let login = [run.text("login"), run.text("user")].into_iter().find(|it| !it.is_empty());
    let by = login.map(|name| format!(", by {name}")).unwrap_or_default();
    match run.text("error") {
        "" => format!("{}{by}, in {}: {}: {}.", when(run), run.text("context"), subject(run), ending(run)),
        why => format!("Its receipt is damaged: {why}."),
    }
}

/// Each line names up to `most` further objects.
pub fn writes(run: &Value, most: usize) -> Vec<Writes<'_>> {
    let likeness =
        |step: &&Value| ["action", "finalizers", "risks", "status", "reason", "why"].map(|it| step[it].to_string());
    let tell = |same: &[&Value]| {
        let first = same[0];
        let status = match first.text("status") {
            "done" => "Done",
            "planned" => "Perhaps done",
            "failed" => "Failed",
            _ => "Not done",
        };
        let others =
            list_up_to(most, same[1..].iter().map(|it| name_of(&it["object"], first.text("object.namespace"))));
        let others = if others.is_empty() { others } else { format!("; the same for {others}") };
        let risks = Some(first.texts("risks").join(", ")).filter(|it| !it.is_empty()).map(|it| format!(" [{it}]"));
        let (summary, name) = (first.text("summary"), format!("/{}", first.text("object.name")));
        let (what, rest) = summary.split_at(summary.rfind(&name).map_or(summary.len(), |start| start + name.len()));
        format!("{status}: {what}{}{rest}{others}{}", place_of(&first["object"]), risks.unwrap_or_default())
    };
    group_by(run.items("steps"), likeness).iter().map(|same| Writes { line: tell(same), first: same[0] }).collect()
}

/// The causes that its steps acted on. An older receipt has only those of its targets.
pub fn causes(run: &Value) -> IndexSet<&str> {
    let texts = |list: &str, field: &str| {
        IndexSet::from_iter(run.items(list).iter().map(|it| it.text(field)).filter(|it| !it.is_empty()))
    };
    Some(texts("steps", "why")).filter(|all| !all.is_empty()).unwrap_or_else(|| texts("targets", "reason"))
}

/// A step that is still planned may have been carried out just before a kill, and so may one that got no answer.
fn may_be_done(step: &&Value) -> bool {
    ["done", "planned"].contains(&step.text("status")) || step.text("reason").contains("been applied")
}

pub fn leftovers(run: &Value) -> IndexSet<String> {
    let all = run.items("steps").iter().filter(may_be_done);
    all.flat_map(|step| step.items("leftovers")).map(|it| format!("{} {}", it.text("what"), it.text("id"))).collect()
}

fn subject(run: &Value) -> String {
    let about = if run.items("targets").is_empty() { run.items("steps") } else { run.items("targets") };
    list_up_to(NAMES_SHOWN, IndexSet::<String>::from_iter(about.iter().map(|it| name_of(&it["object"], ""))))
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
pub fn undo(style: &Style, receipt: &Value, folder: &Path, of_rescues: &[Advice]) -> Vec<Value> {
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
    let summary = "Make the objects again from their copies, without ownerReferences to owners that are gone. \
        A Secret has lost its values.";
    let restore = (!copies.is_empty())
        .then(|| json!({"summary": summary, "commands": Vec::from_iter(copies.iter().map(create))}));
    let connected = Style { connection: flags.iter().map(|it| (*it).to_owned()).collect(), ..style.clone() };
    let of_rescues = of_rescues.iter().map(|it| json!({"summary": it.summary, "commands": Vec::from_iter(it.commands.iter().map(|it| connected.spell(it)))}));
    repairs.chain(of_rescues).chain(restore).collect()
}
