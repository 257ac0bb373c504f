//! Opens the cluster, or the snapshot, that the command line names.

use std::rc::Rc;
use std::time::Duration;

use super::args::Args;
use super::targets::Request;
use crate::client::connect::connect;
use crate::client::{self, Reader, Snapshot, Source, Writer};
use crate::error::Result;
use crate::output::terminal::Terminal;

const SIGNAL_DELAY: Duration = Duration::from_millis(100);

pub struct Place {
    pub reader: Reader,
    pub writer: Writer,
    /// Empty when no context is in use.
    pub context: String,
    pub server: String,
    pub user: String,
    pub namespace: String,
    /// The flags that take a printed kubectl command there.
    pub kubectl_flags: Vec<String>,
}

pub async fn open(
    args: &Args,
    request: &Request,
    snapshot: Option<Snapshot>,
    terminal: &Rc<Terminal>,
) -> Result<Place> {
    let (source, context, server, user, namespace, kubectl_flags) = match snapshot {
        Some(snapshot) => {
            let only = Some(snapshot.namespaces())
                .filter(|all| all.len() == 1)
                .and_then(|all| Some((*all.first()?).to_owned()));
            let everywhere = matches!(request, Request::List(_)).then(String::new);
            let given = args.connection.namespace.clone().or(snapshot.namespace.clone());
            let namespace = given.or(everywhere).or(only).unwrap_or_else(|| "default".into());
            let (context, flags) = match snapshot.context.as_str() {
                "" => ("snapshot".into(), Vec::new()),
                name => (name.to_owned(), vec!["--context".into(), name.into()]),
            };
            if snapshot.is_dump {
                terminal.warn("only what is in the files is seen, so a controller or a user that was left out of them looks absent.");
            }
            (
                Source::offline(snapshot, args.record.is_some()),
                context,
                args.from[0].display().to_string(),
                String::new(),
                namespace,
                flags,
            )
        }
        None => {
            let connected = connect(&args.connection).await;
            if connected.is_err() {
                // Ctrl-C also kills a login program, whose failure can arrive just ahead of the signal itself.
                tokio::time::sleep(SIGNAL_DELAY).await;
            }
            let it = connected?;
            let source = Source::live(&it, terminal.clone(), args.record.is_some());
            (source, it.context, it.server, it.user, it.namespace, it.kubectl_flags)
        }
    };
    let _spinner = terminal.spinner(&format!("Connecting to {server}"));
    let handles = client::open(source, &request.first_reads(&namespace)).await;
    let (reader, writer) = handles.map_err(|failure| failure.into_error("reach the API server", &server))?;
    Ok(Place { reader, writer, context, server, user, namespace, kubectl_flags })
}
