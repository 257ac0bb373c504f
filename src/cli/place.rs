//! Opens the cluster, or the snapshot, that the command line names.

use std::rc::Rc;
use std::time::Duration;

use super::args::Args;
use super::targets::Request;
use crate::cluster::{self, Reader, Snapshot, Source, Writer};
use crate::connect::connect;
use crate::error::Result;
use crate::ui::terminal::Terminal;

const SIGNAL_DELAY: Duration = Duration::from_millis(100);

pub struct Place {
    pub reader: Reader,
    pub writer: Writer,
    /// Empty when no context is in use.
    pub context: String,
    pub server: String,
    pub namespace: String,
    /// The flags that take a printed kubectl command there.
    pub kubectl_flags: Vec<String>,
}

pub async fn open(args: &Args, request: &Request, terminal: &Rc<Terminal>) -> Result<Place> {
    let (source, context, server, namespace, kubectl_flags) = match &args.from {
        Some(path) => {
            let namespace = args.connection.namespace.clone().unwrap_or_else(|| "default".into());
            let source = Source::Snapshot(Snapshot::read(path)?);
            (source, "snapshot".into(), path.display().to_string(), namespace, Vec::new())
        }
        None => {
            let connected = connect(&args.connection).await;
            if connected.is_err() {
                // Ctrl-C also kills a login program, whose failure can arrive just ahead of the signal itself.
                tokio::time::sleep(SIGNAL_DELAY).await;
            }
            let it = connected?;
            (Source::live(&it, terminal.clone()), it.context, it.server, it.namespace, it.kubectl_flags)
        }
    };
    let _spinner = terminal.spinner(&format!("Connecting to {server}"));
    let handles = cluster::open(source, &request.first_reads(&namespace)).await;
    let (reader, writer) = handles.map_err(|failure| failure.into_error("reach the API server", &server))?;
    Ok(Place { reader, writer, context, server, namespace, kubectl_flags })
}
