//! Talks to the API server. Knows nothing about blockers.

mod discovery;
mod failure;
mod list;
mod memo;
mod reader;
mod resolve;
mod scan;
mod transport;
mod watch;
mod writer;

use std::rc::Rc;

use futures::FutureExt;
use futures::future::join_all;

pub use discovery::Discovery;
pub use failure::{Failure, Read};
pub use list::Query;
pub use memo::Memo;
pub use reader::Reader;
pub use scan::Scan;
pub use transport::Observer;
pub use writer::Writer;

use crate::connect::Connection;
use crate::model::ObjectRef;
use transport::Transport;

/// How many tasks a bulk operation keeps going. The transport has its own, lower, bound on requests.
pub const FAN_OUT: usize = 64;

/// Discovers the server's types and hands out the two handles. A [`Reader`] cannot be turned into a [`Writer`].
///
/// `expected` are read beside discovery, which saves a round trip if they then turn out to be needed.
pub async fn open(
    connection: &Connection,
    observer: Rc<dyn Observer>,
    expected: &[ObjectRef],
) -> Read<(Reader, Writer)> {
    let transport = Rc::new(Transport::new(connection, observer));
    let mut reader = Reader::new(transport.clone(), Rc::default());
    let head_start = join_all(expected.iter().map(|id| reader.get(id)));
    let (discovery, _) = tokio::try_join!(Discovery::fetch(&transport), head_start.map(Ok))?;
    reader.discovery = Rc::new(discovery);
    Ok((reader, Writer::new(transport)))
}
