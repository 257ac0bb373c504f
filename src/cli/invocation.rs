//! One run against a cluster: a listing, or a release.

use std::rc::Rc;

use console::Term;

use super::args::{Args, Output};
use super::environment;
use super::exit::{Exit, report_error};
use super::place::{self, Place};
use super::targets::{Request, Resolver};
use crate::cluster::Query;
use crate::diagnose::{Absence, Trials, examine_all};
use crate::error::{Error, Result};
use crate::facts::{Purpose, Sweep, sweep};
use crate::model::{Diagnosis, Object, ObjectRef, Outcome, ResourceType, Unchecked, Verdict};
use crate::session::{Conclusion, DryRun, Item, Options, Session};
use crate::ui::Console;
use crate::ui::render::{self, Report, Style};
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
        finalizers: args.finalizer.clone(),
        are_named: matches!(request, Request::Names(_) | Request::Manifest(_)),
        timeout: args.timeout,
        backup_dir: args.backup_dir.clone().or_else(environment::default_backup_dir),
        clock_offset: environment::clock_offset()?,
    };
    let may_write = args.dry_run == DryRun::None && !matches!(request, Request::List(_));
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
                ui: &Console { terminal: &terminal, style: &style },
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

struct Invocation<'a> {
    args: &'a Args,
    place: &'a Place,
    session: Session<'a>,
    terminal: &'a Terminal,
    style: &'a Style,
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
            Request::Select(words) => {
                let Some(found) = terminal.interrupt.unless_raised(self.find(&resolver.types(&words)?)).await else {
                    return Ok(Exit::Interrupted);
                };
                let Sweep { objects, unchecked } = found?;
                let ids: Vec<ObjectRef> =
                    objects.iter().filter(|object| object.is_deleting()).map(Object::id).collect();
                let Some(ids) = terminal.interrupt.unless_raised(self.with_cause(ids)).await else {
                    return Ok(Exit::Interrupted);
                };
                self.release(&ids, Absence::Expected, &unchecked).await
            }
            Request::Names(pairs) => {
                let ids = resolver.names(&pairs, namespace)?;
                self.show_heading(&scope_of(&ids));
                let is_surprising = !self.args.ignore_not_found && ids.len() <= SUGGESTIONS_UP_TO;
                self.release(&ids, if is_surprising { Absence::Surprising } else { Absence::Expected }, &[]).await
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
                self.show_heading(&scope_of(&ids));
                self.release(&ids, Absence::Expected, &[]).await
            }
        }
    }

    fn show_heading(&self, scope: &str) {
        let Self { terminal, style, .. } = *self;
        terminal.tell(&render::heading(style, &self.place.context, &self.place.server, scope));
    }

    /// What is being deleted among these types, by the flags that narrow it.
    async fn find(&self, types: &[Rc<ResourceType>]) -> Result<Sweep> {
        let Self { terminal, session: Session { reader, server, .. }, .. } = *self;
        let is_cluster_scoped = !types.is_empty() && types.iter().all(|ty| !ty.namespaced);
        let namespace = if self.args.all_namespaces || is_cluster_scoped { "" } else { &self.place.namespace };
        self.show_heading(&match namespace {
            _ if is_cluster_scoped => String::new(),
            "" => "all namespaces".into(),
            namespace => format!("namespace {namespace}"),
        });
        let _spinner = terminal.spinner("Looking at the cluster");
        let query = Query::within(namespace).labels(self.args.selector.clone().unwrap_or_default());
        let mut found =
            sweep(reader, types, &query).await.map_err(|failure| failure.into_error("list objects", server))?;
        let survey = self.session.survey(reader, Purpose::Listing);
        if found.objects.is_empty() && !namespace.is_empty() && matches!(survey.namespace(namespace).await, Ok(None)) {
            terminal.warn(&format!("there is no namespace {namespace}. Check -n and --context."));
        }
        let age = |object: &Object| object.deletion_began().map(|began| survey.since(began));
        found.objects.retain(|object| age(object).is_none_or(|age| Some(age) >= self.args.older_than));
        Ok(found)
    }

    /// Those that a listing would show under `--cause`.
    async fn with_cause(&self, ids: Vec<ObjectRef>) -> Vec<ObjectRef> {
        let Some(cause) = &self.args.cause else { return ids };
        let survey = self.session.survey(self.session.reader, Purpose::Listing);
        let diagnoses = examine_all(&survey, &ids, Absence::Expected, &Trials::default()).await;
        // One that could not be read stays, so that its error is reported.
        let pairs = ids.into_iter().zip(diagnoses);
        pairs.filter(|(_, found)| found.as_ref().map_or(true, |it| cause.fits(it))).map(|(id, _)| id).collect()
    }

    async fn list(&self, types: &[Rc<ResourceType>]) -> Result<Exit> {
        let Self { terminal, style, session: Session { reader, .. }, .. } = *self;
        let Sweep { objects, unchecked } = self.find(types).await?;
        let spinner = terminal.spinner("Looking at the cluster");
        let ids: Vec<ObjectRef> = objects.iter().map(Object::id).collect();
        let survey = self.session.survey(reader, Purpose::Listing);
        let mut items: Vec<Item> = Vec::new();
        for (object, diagnosis) in
            objects.iter().zip(examine_all(&survey, &ids, Absence::Expected, &Trials::default()).await)
        {
            let diagnosis = diagnosis.unwrap_or_else(|failure| Diagnosis {
                age: object.deletion_began().map(|began| survey.since(began)),
                ..crate::diagnose::unreadable(&object.id(), &failure)
            });
            // Since the scan, an object can have gone, or turn out to be in a namespace that is merely new.
            let is_listed = diagnosis.is_deleting() || !diagnosis.reason.is_empty();
            if is_listed && self.args.cause.as_ref().is_none_or(|cause| cause.fits(&diagnosis)) {
                items.push(Item { diagnosis, steps: Vec::new(), sequel: Vec::new(), outcome: Outcome::Explained });
            }
        }
        drop(spinner);
        let nothing = match self.args.older_than {
            Some(age) => format!("Nothing has been deleting for {} or longer", crate::words::span(age)),
            None => "Nothing is being deleted".into(),
        };
        terminal.tell(&render::listing(
            style,
            &items.iter().map(|item| &item.diagnosis).collect::<Vec<_>>(),
            &unchecked,
            &nothing,
        ));
        if self.args.yes {
            terminal.warn("a listing changes nothing, so --yes has no effect. Name the objects, or add TYPE --all.");
        }
        self.print_report(&items, &unchecked, None);
        // A check that could not look everywhere must not report that all is well.
        let is_alarming = !unchecked.is_empty() || items.iter().any(is_alarming);
        Ok(if self.args.exit_code && is_alarming { Exit::StillThere } else { Exit::Success })
    }

    async fn release(&self, ids: &[ObjectRef], absence: Absence, unchecked: &[Unchecked]) -> Result<Exit> {
        let Self { terminal, style, .. } = *self;
        let Conclusion { mut items, errors, backup } = self.session.release(ids, absence).await?;
        if items.is_empty() && terminal.interrupt.is_raised() {
            return Ok(Exit::Interrupted);
        }
        if items.is_empty() {
            terminal.tell(&render::listing(style, &[], unchecked, "Nothing that matches is being deleted"));
        } else {
            unchecked.iter().for_each(|gap| terminal.warn(&format!("could not {}: {}", gap.what, gap.why)));
        }
        terminal.tell(&render::closing(style, &items, self.args.dry_run != DryRun::None));
        errors.iter().for_each(|error| report_error(self.args, error));

        let must_exist = !self.args.ignore_not_found
            && self.args.filename.is_empty()
            && !self.args.all
            && self.args.selector.is_none();
        let mut missing: Vec<String> = Vec::new();
        for item in items.iter_mut().filter(|item| item.diagnosis.verdict == Verdict::NotFound) {
            // A typo must not look like success, in the report either.
            if must_exist {
                missing.push(item.diagnosis.object.seen_from(""));
            } else if item.outcome == Outcome::Explained {
                item.outcome = Outcome::Gone;
            }
        }
        if !missing.is_empty() {
            let error = Error::new(format!("not found: {}", crate::words::list(&missing)));
            report_error(
                self.args,
                &error.hint("Check the name, -n and --context. If it may have gone already, add --ignore-not-found."),
            );
        }
        self.print_report(&items, unchecked, backup.as_deref());

        let is_incomplete = !(missing.is_empty() && unchecked.is_empty() && errors.is_empty());
        let exits = items.iter().map(|item| match item.outcome {
            Outcome::Explained if self.args.exit_code && self.args.dry_run != DryRun::None && is_alarming(item) => {
                Exit::StillThere
            }
            Outcome::Gone | Outcome::FinalizerRemoved | Outcome::Explained => Exit::Success,
            Outcome::Failed => Exit::Error,
            _ => Exit::StillThere,
        });
        Ok(exits.chain(is_incomplete.then_some(Exit::Error)).max().unwrap_or(Exit::Success))
    }

    fn print_report(&self, items: &[Item], unchecked: &[Unchecked], backup: Option<&std::path::Path>) {
        let report = || Report::new(self.style, &self.place.context, items, unchecked, backup);
        match self.args.output {
            Some(Output::Json) => terminal::print(&report().json()),
            Some(Output::Yaml) => terminal::print(&report().yaml()),
            Some(Output::Wide) | None => {}
        }
    }
}

fn is_alarming(item: &Item) -> bool {
    matches!(item.diagnosis.verdict, Verdict::Stuck | Verdict::Unknown)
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
