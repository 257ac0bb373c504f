//! Sets a run up, and hands it to the form that the command line has.

use std::rc::Rc;

use console::Term;

use super::args::{Args, Output};
use super::environment;
use super::exit::Exit;
use super::invocation::Invocation;
use super::place;
use super::targets::{Request, Resolver};
use crate::diagnose::Absence;
use crate::error::Result;
use crate::facts::Sweep;
use crate::model::{Object, ObjectRef};
use crate::session::{DryRun, Options, Session};
use crate::ui::Console;
use crate::ui::render::Style;
use crate::ui::terminal::{self, Screen, Terminal};

/// Beyond this many names, a missing one gets no search for what was meant.
const SUGGESTIONS_UP_TO: usize = 8;

pub async fn run(args: &Args) -> Result<Exit> {
    let request = Request::parse(args)?;
    if args.filename.iter().any(|path| path.as_os_str() == "-") {
        terminal::reattach_keyboard();
    }
    let catalog = environment::catalog(args)?;
    let options = Options {
        dry_run: args.dry_run,
        yes: args.yes,
        allow: args.allow.iter().copied().collect(),
        repair: args.repair,
        finalizers: args.finalizer.clone(),
        are_named: matches!(request, Request::Names(_) | Request::Manifest(_)),
        timeout: args.timeout,
        backup_dir: args.backup_dir.clone().or_else(environment::default_backup_dir),
        clock_offset: environment::clock_offset()?,
    };
    let may_write = args.dry_run == DryRun::None && !args.forecast && !matches!(request, Request::List(_));
    let (screen, term) = match args.output {
        Some(Output::Json | Output::Yaml) => (if may_write { Screen::Stderr } else { Screen::Nowhere }, Term::stderr()),
        Some(Output::Wide) | None => (Screen::Stdout, Term::stdout()),
    };
    let terminal = Rc::new(Terminal::new(screen, args.verbose > Some(0)));

    let exit = match terminal.interrupt.unless_raised(place::open(args, &request, &terminal)).await.transpose()? {
        Some(place) => {
            let style = Style { connection: place.kubectl_flags.clone(), ..environment::style(args, &term) };
            let session = Session {
                reader: &place.reader,
                writer: &place.writer,
                catalog: &catalog,
                ui: &Console::new(&terminal, &style),
                interrupt: &terminal.interrupt,
                options: &options,
                context: if place.context.is_empty() { &place.server } else { &place.context },
                server: &place.server,
                namespace: &place.namespace,
            };
            Invocation { args, place: &place, session, terminal: &terminal, style: &style }.serve(request).await?
        }
        None => Exit::Interrupted,
    };
    if terminal.interrupt.is_raised() {
        terminal::eprint(if exit == Exit::Interrupted {
            "\nInterrupted. Nothing was changed.\n"
        } else {
            "Interrupted.\n"
        });
        return Ok(Exit::Interrupted);
    }
    Ok(exit)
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
                let Some(found) = terminal.interrupt.unless_raised(self.find(&resolver.types(&words)?)).await else {
                    return Ok(Exit::Interrupted);
                };
                let Sweep { objects, unchecked } = found?;
                let ids: Vec<ObjectRef> =
                    objects.iter().filter(|object| object.is_deleting()).map(Object::id).collect();
                let Some(ids) = terminal.interrupt.unless_raised(self.with_cause(ids, words.is_empty())).await else {
                    return Ok(Exit::Interrupted);
                };
                if self.args.rescue {
                    self.rescue(&ids, &unchecked).await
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
                let is_stated = self.args.connection.namespace.as_deref().is_some_and(|name| !name.is_empty());
                let unlisted = if objects.iter().all(|object| resolver.knows_kind_of(object)) {
                    Vec::new()
                } else {
                    match terminal.interrupt.unless_raised(reader.undiscovered_definitions()).await {
                        None => return Ok(Exit::Interrupted),
                        Some(Err(failure)) if failure.is_forbidden() => Vec::new(),
                        Some(read) => {
                            read.map_err(|failure| failure.into_error("list the CRDs", &self.place.server))?
                        }
                    }
                };
                let ids = resolver.manifest(&objects, namespace, is_stated, &unlisted)?;
                self.named(&ids, Absence::Expected).await
            }
        }
    }

    async fn named(&self, ids: &[ObjectRef], absence: Absence) -> Result<Exit> {
        if self.args.forecast {
            return self
                .terminal
                .interrupt
                .unless_raised(self.forecast(ids, &[]))
                .await
                .unwrap_or(Ok(Exit::Interrupted));
        }
        self.show_heading(&scope_of(ids));
        if self.args.rescue { self.rescue(ids, &[]).await } else { self.release(ids, absence, &[]).await }
    }
}

fn scope_of(ids: &[ObjectRef]) -> String {
    let namespaces: indexmap::IndexSet<&String> =
        ids.iter().map(|id| &id.namespace).filter(|name| !name.is_empty()).collect();
    match namespaces.len() {
        0 => String::new(),
        1 => format!("namespace {}", namespaces[0]),
        _ => format!("namespaces {}", crate::words::list(namespaces)),
    }
}
