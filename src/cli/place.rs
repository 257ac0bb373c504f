//! Opens the cluster, or the snapshot, that the command line names.

use std::rc::Rc;
use std::time::Duration;

use super::args::Args;
use super::targets::Request;
use crate::client::connect::connect;
use crate::client::{self, Reader, Snapshot, Source, Writer};
use crate::error::Result;
use crate::output::terminal::Terminal;

/// No kubeconfig has it, so a command that is pasted as it is fails, and does not go to the reader's own cluster.
pub const UNKNOWN_CONTEXT: &str = "THEIR-CONTEXT";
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
    /// It is a file, and nobody has said of which context.
    pub is_nameless: bool,
    pub is_dump: bool,
}

pub async fn open(
    args: &Args,
    request: &Request,
    snapshot: Option<Snapshot>,
    terminal: &Rc<Terminal>,
) -> Result<Place> {
    let is_nameless = snapshot.as_ref().is_some_and(|it| it.context.is_empty()) && args.connection.context.is_none();
    let is_dump = snapshot.as_ref().is_some_and(Snapshot::is_dump);
    let (source, context, server, user, namespace, kubectl_flags) = match snapshot {
        Some(snapshot) => {
            // A paste can lack its object's namespace.
            let only = Some(snapshot.namespaces()).filter(|all| all.len() <= 1);
            let only =
                only.and_then(|all| all.first().copied().or(snapshot.is_dump().then_some("")).map(str::to_owned));
            let everywhere = matches!(request, Request::List(_)).then(String::new);
            let given = args.connection.namespace.clone().or(snapshot.namespace.clone());
            let namespace = given.or(everywhere).or(only).unwrap_or_else(|| "default".into());
            let context = args.connection.context.clone().unwrap_or(snapshot.context.clone());
            let flags = vec!["--context".into(), if is_nameless { UNKNOWN_CONTEXT.into() } else { context.clone() }];
            let context = if is_nameless { "snapshot".into() } else { context };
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
    Ok(Place { reader, writer, context, server, user, namespace, kubectl_flags, is_nameless, is_dump })
}
