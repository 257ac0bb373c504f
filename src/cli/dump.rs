//! `--from`: says what was read, and asks for what is missing.

use std::io::IsTerminal;
use std::time::Duration;

use console::Term;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::args::Args;
use super::environment;
use super::files::is_stdin;
use super::invocation::Invocation;
use super::place::UNKNOWN_CONTEXT;
use crate::client::offline::{self, Tally, commands_for};
use crate::client::{Reader, Snapshot};
use crate::diagnose::Doubts;
use crate::error::{Error, Result};
use crate::inspect::Purpose;
use crate::model::{Object, ResourceType, Unchecked};
use crate::output::{Page, Style, Tone, terminal};
use crate::release::Item;
use crate::text::words::count;

const DAMAGED_SHOWN: usize = 3;

pub fn read(args: &Args, clock_offset: Duration) -> Result<Snapshot> {
    prepare_stdin(args)?;
    let (snapshot, tally) = offline::open(&args.from, clock_offset)?;
    let Some(Tally { objects, logs, passed_over, damaged, .. }) = tally else { return Ok(snapshot) };
    let style = environment::style(args, &Term::stderr());
    let mut page = Page::new(&style);
    let logs = if logs > 0 { format!(" and {}", count(logs, "log")) } else { String::new() };
    let others =
        if passed_over > 0 { format!(", and passed over {}", count(passed_over, "other file")) } else { String::new() };
    let time = match snapshot.doubts().is_some_and(|it| it.is_timeless) {
        true => "The input has no date, so ages count until now.".into(),
        false => format!("The input is of {}.", snapshot.time.strftime("%F %R UTC")),
    };
    page.line("", &format!("Read {}{logs}{others}. {time}", count(objects, "object")));
    let shown = style.at_most(DAMAGED_SHOWN);
    damaged.iter().take(shown).for_each(|error| page.write("", "  ", Tone::Caution, &format!("Warning: {error}")));
    if damaged.len() > shown {
        page.line("  ", &format!("and {} more; -o wide names them", damaged.len() - shown));
    }
    terminal::eprint(&page.finish());
    Ok(snapshot)
}

fn prepare_stdin(args: &Args) -> Result<()> {
    let [dumps, manifests] = [&args.from, &args.filename].map(|all| all.iter().filter(|it| is_stdin(it)).count());
    if dumps + manifests > 1 {
        return Err(Error::usage("standard input can be read only once").hint("Save it to a file, and name that."));
    }
    if dumps > 0 && std::io::stdin().is_terminal() {
        let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
        terminal::eprint(&format!("Paste the objects, then press {end} on a new line.\n"));
    }
    Ok(())
}

impl Invocation<'_> {
    /// Tells and returns the commands that fetch what these objects' causes rest on or, once those are settled, what
    /// else the run could not read. `gaps` are those of the run as a whole.
    pub async fn ask_for_more(&self, items: &[Item], gaps: &[Unchecked]) -> Vec<String> {
        let (reader, mut page) = (self.session.reader, Page::new(self.style));
        if !self.place.is_dump {
            return Vec::new();
        }
        let (of_the_run, ids) =
            (reader.take_wants(), Vec::from_iter(items.iter().map(|it| it.diagnosis.object.clone())));
        let objects = Vec::from_iter(
            ids.iter().zip(reader.get_all(&ids).await).filter_map(|(id, it)| reader.or_trimmed(id, it).ok()?),
        );
        let is_deleting = objects.iter().any(Object::is_deleting);
        let doubts = Doubts::about(&self.session.cluster(reader, Purpose::DryRun), objects.iter()).await;
        if is_deleting && reader.is_timeless() {
            reader.want(&ResourceType::of::<Lease>());
        }
        want_types(reader, doubts.gaps.iter());
        let mut wants = reader.take_wants();
        let is_of_the_cause = !wants.is_empty();
        let gaps = gaps.iter().chain(items.iter().flat_map(|it| &it.diagnosis.unchecked));
        if !is_of_the_cause && gaps.clone().any(Unchecked::is_missing) {
            want_types(reader, gaps);
            wants = [of_the_run, reader.take_wants()].concat();
        }

        // They only read, and are for whoever has that cluster at hand.
        let connection = if self.place.is_nameless { Vec::new() } else { self.style.connection.clone() };
        let style = Style { connection, ..self.style.clone() };
        let commands = Vec::from_iter(commands_for(&wants).iter().map(|it| style.spell(it)));
        if self.place.is_nameless && items.iter().any(|it| !it.steps.is_empty()) {
            page.line(
                "",
                &format!(
                    "{UNKNOWN_CONTEXT} keeps a command from reaching your own cluster. --context NAME replaces it."
                ),
            );
        }
        if !commands.is_empty() {
            page.blank();
            let open = if is_of_the_cause { "it" } else { "the rest" };
            page.write(
                "",
                "",
                Tone::Strong,
                &format!("To settle {open}, have these run on their cluster, and add the files with --from."),
            );
            page.line("", "Keep the files' names. They can hold credentials, which --record there would leave out.");
            commands.iter().for_each(|command| page.verbatim("  ", Tone::Command, command));
        }
        self.terminal.tell(&page.finish());
        commands
    }
}

fn want_types<'a>(reader: &Reader, mut gaps: impl Iterator<Item = &'a Unchecked>) {
    if gaps.any(|it| it.what == Unchecked::CUSTOM_TYPES) {
        reader.want(&ResourceType::of::<CustomResourceDefinition>());
    }
}
