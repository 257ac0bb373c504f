//! Sets a run up, and hands it to the form that the command line has.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use console::Term;

use super::args::Args;
use super::exit::Exit;
use super::invocation::Invocation;
use super::provenance::provenance;
use super::targets::{Request, Resolver};
use super::{dump, environment, files, place, recording};
use crate::diagnose::Absence;
use crate::error::Result;
use crate::forecast::HelmUninstall;
use crate::inspect::{Sweep, helm};
use crate::model::manifest::Named;
use crate::model::{Object, ObjectRef};
use crate::output::Style;
use crate::output::terminal::{self, Screen, Terminal};
use crate::release::{Console, DryRun, Options, Session};
use crate::rescue::Selection;

/// Beyond this many names, a missing one gets no search for what was meant.
const SUGGESTIONS_UP_TO: usize = 8;
const OVERDUE: &str = "Stopped: the --deadline has passed.";

pub async fn run(args: &Args) -> Result<Exit> {
    let (started, reading) = (Instant::now(), args.deadline.map(exit_unless_dropped_within));
    let clock_offset = environment::clock_offset()?;
    args.record.as_deref().map(recording::check_destination).transpose()?;
    let snapshot = (!args.from.is_empty()).then(|| dump::read(args, clock_offset)).transpose()?;
    let request = Request::parse(args, snapshot.as_ref())?;
    if args.filename.iter().any(|path| files::is_stdin(path)) {
        terminal::reattach_keyboard();
    }
    let catalog = environment::catalog(args)?;
    drop(reading);
    let options = Options {
        dry_run: args.dry_run,
        yes: args.yes,
        allow: args.allow.iter().copied().collect(),
        deny: args.deny.iter().copied().collect(),
        plan: args.plan.clone(),
        repair: args.repair,
        finalizers: args.finalizer.clone(),
        are_named: request.is_named(),
        timeout: args.timeout,
        backup_dir: args.backup_dir.clone().or_else(environment::default_backup_dir),
        // A file has a time of its own.
        clock_offset: if snapshot.is_some() { Duration::ZERO } else { clock_offset },
    };
    let may_write = args.dry_run == DryRun::None && !args.forecast && !matches!(request, Request::List(_));
    let (screen, term) = match args.is_for_programs() {
        true => (if may_write { Screen::Stderr } else { Screen::Nowhere }, Term::stderr()),
        false => (Screen::Stdout, Term::stdout()),
    };
    let terminal = Rc::new(Terminal::new(screen, args.verbose > Some(0)));

    args.deadline
        .into_iter()
        .for_each(|deadline| terminal.interrupt.raise_after(deadline.saturating_sub(started.elapsed())));
    let opened = terminal.interrupt.unless_raised(place::open(args, &request, snapshot, &terminal)).await;
    let exit = match opened.transpose()? {
        Some(place) => {
            let style = Style { connection: place.kubectl_flags.clone(), ..environment::style(args, &term) };
            let console = &Console::new(&terminal, &style);
            let session = Session {
                reader: &place.reader,
                writer: &place.writer,
                catalog: &catalog,
                ui: console,
                interrupt: &terminal.interrupt,
                options: &options,
                context: if place.context.is_empty() { &place.server } else { &place.context },
                server: &place.server,
                namespace: &place.namespace,
                provenance: &provenance(&place.user, &place.kubectl_flags),
            };
            let (targets, helm) = (RefCell::default(), OnceCell::new());
            let invocation =
                Invocation { args, place: &place, session, terminal: &terminal, console, style: &style, targets, helm };
            let exit = invocation.serve(request).await;
            args.record.iter().try_for_each(|path| invocation.save_recording(path))?;
            exit?
        }
        None => Exit::Interrupted,
    };
    if terminal.interrupt.is_overdue() && exit != Exit::Success {
        let unchanged = if exit == Exit::Interrupted { " Nothing was changed." } else { "" };
        terminal::eprint(&format!("{OVERDUE}{unchanged}\n"));
        return Ok(if exit == Exit::Error { exit } else { Exit::StillThere });
    }
    if terminal.interrupt.is_raised() && !terminal.interrupt.is_overdue() {
        terminal::eprint(if exit == Exit::Interrupted {
            "\nInterrupted. Nothing was changed.\n"
        } else {
            "Interrupted.\n"
        });
        return Ok(Exit::Interrupted);
    }
    Ok(exit)
}

/// A read of a pipe cannot be cancelled. Nothing has begun by then, so there is nothing to tidy up.
fn exit_unless_dropped_within(deadline: Duration) -> Sender<()> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        if receiver.recv_timeout(deadline) == Err(RecvTimeoutError::Timeout) {
            terminal::eprint(&format!("{OVERDUE} Nothing was changed. The input had not been read to its end.\n"));
            std::process::exit(Exit::StillThere.code().into());
        }
    });
    sender
}

impl Invocation<'_> {
    /// Gives `Exit::Interrupted` only where nothing had begun.
    async fn serve(&self, request: Request) -> Result<Exit> {
        let Self { terminal, session: Session { reader, .. }, .. } = *self;
        let resolver = Resolver { discovery: &reader.discovery, terminal };
        let namespace = &self.place.namespace;
        match request {
            Request::List(words) => terminal
                .interrupt
                .unless_raised(self.list(&resolver.types(&words)?))
                .await
                .unwrap_or(Ok(Exit::Interrupted)),
            Request::Select(words) if self.args.forecast => {
                let work = async {
                    let Sweep { objects, unchecked } = self.find(&resolver.types(&words)?).await?;
                    self.forecast(&Vec::from_iter(objects.iter().map(Object::id)), &unchecked).await
                };
                terminal.interrupt.unless_raised(work).await.unwrap_or(Ok(Exit::Interrupted))
            }
            Request::Select(words) => {
                let types = resolver.types(&words)?;
                let Some(found) = terminal.interrupt.unless_raised(self.find(&types)).await else {
                    return Ok(Exit::Interrupted);
                };
                let Sweep { objects, unchecked } = found?;
                // A deletion can doom an object that it has not touched yet.
                let wanted = objects.iter().filter(|object| object.is_deleting() || self.args.rescue);
                let ids: Vec<ObjectRef> = wanted.map(Object::id).collect();
                let Some(ids) = terminal.interrupt.unless_raised(self.with_cause(ids, words.is_empty())).await else {
                    return Ok(Exit::Interrupted);
                };
                self.targets.replace(ids.clone());
                if self.args.rescue {
                    let namespace = Some(namespace.as_str()).filter(|_| !self.args.all_namespaces);
                    self.rescue(&ids, &unchecked, Some(Selection { types: &types, namespace, is_all: self.args.all }))
                        .await
                } else {
                    self.release(&ids, Absence::Expected, &unchecked).await
                }
            }
            Request::Names(pairs) => {
                let ids = resolver.names(&pairs, namespace)?;
                let is_surprising = !self.args.ignore_not_found && ids.len() <= SUGGESTIONS_UP_TO;
                self.named(&ids, if is_surprising { Absence::Surprising } else { Absence::Expected }).await
            }
            Request::Manifest(objects) => {
                match terminal.interrupt.unless_raised(self.resolve(&objects, namespace)).await {
                    Some(ids) => self.named(&ids?, Absence::Expected).await,
                    None => Ok(Exit::Interrupted),
                }
            }
            Request::HelmRelease(name) => match terminal.interrupt.unless_raised(self.of_release(name)).await {
                Some(ids) => self.named(&ids?, Absence::Expected).await,
                None => Ok(Exit::Interrupted),
            },
        }
    }

    /// `namespace` is for the objects that name none.
    async fn resolve(&self, objects: &[Named], namespace: &str) -> Result<Vec<ObjectRef>> {
        let reader = self.session.reader;
        let resolver = Resolver { discovery: &reader.discovery, terminal: self.terminal };
        let unlisted = match objects.iter().all(|object| resolver.knows_kind_of(object)) {
            true => Vec::new(),
            false => match reader.undiscovered_definitions().await {
                Err(failure) if failure.is_forbidden() => Vec::new(),
                read => read.map_err(|failure| failure.into_error("list the CRDs", &self.place.server))?,
            },
        };
        resolver.manifest(objects, namespace, &unlisted)
    }

    async fn of_release(&self, name: String) -> Result<Vec<ObjectRef>> {
        let Some((record, release)) = self.stored_release(&name).await? else { return Ok(Vec::new()) };
        let (kept, deleted): (Vec<Named>, Vec<Named>) = release.objects.into_iter().partition(|it| it.is_kept);
        let (kept, mut ids) =
            (self.resolve(&kept, &release.namespace).await?, self.resolve(&deleted, &release.namespace).await?);
        let kept = Vec::from_iter(kept.into_iter().filter(|it| !ids.contains(it)));
        ids.extend_from_slice(&kept);
        // An uninstall that waits for a hook has deleted nothing yet, and shows only on its record.
        let is_under_way = helm::uninstalling(&record).is_some() && !self.args.forecast;
        ids.extend(is_under_way.then(|| ObjectRef::new(&record.ty, record.namespace(), record.name())));
        self.helm.get_or_init(|| HelmUninstall { name, record: record.id(), kept, hooks: release.hooks });
        Ok(ids)
    }

    async fn named(&self, ids: &[ObjectRef], absence: Absence) -> Result<Exit> {
        self.targets.replace(ids.into());
        if self.args.forecast {
            return self
                .terminal
                .interrupt
                .unless_raised(self.forecast(ids, &[]))
                .await
                .unwrap_or(Ok(Exit::Interrupted));
        }
        if self.args.rescue || ids.is_empty() {
            self.show_heading(&scope_of(ids));
        } else {
            self.console.mention(self.whereabouts(&scope_of(ids)));
        }
        if self.args.rescue { self.rescue(ids, &[], None).await } else { self.release(ids, absence, &[]).await }
    }
}

fn scope_of(ids: &[ObjectRef]) -> String {
    let namespaces: indexmap::IndexSet<&String> =
        ids.iter().map(|id| &id.namespace).filter(|name| !name.is_empty()).collect();
    match namespaces.len() {
        0 => String::new(),
        1 => format!("namespace {}", namespaces[0]),
        _ => format!("namespaces {}", crate::text::words::list(namespaces)),
    }
}
