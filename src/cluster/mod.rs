//! Talks to the API server. Knows nothing about blockers.

pub mod connect;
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

pub use discovery::Discovery;
pub use failure::{Failure, Read};
pub use list::Query;
pub use memo::Memo;
pub use reader::Reader;
pub use scan::Scan;
pub use transport::Observer;
pub use writer::Writer;

use connect::Connection;
use transport::Transport;

/// How many tasks a bulk operation keeps going. The transport has its own, lower, bound on requests.
pub const FAN_OUT: usize = 64;

/// Discovers the server's types and hands out the two handles. A [`Reader`] cannot be turned into a [`Writer`].
pub async fn open(connection: &Connection, observer: Rc<dyn Observer>) -> Read<(Reader, Writer)> {
    let transport = Rc::new(Transport::new(connection, observer));
    let discovery = Discovery::fetch(&transport).await?;
    Ok((Reader::new(transport.clone(), Rc::new(discovery)), Writer::new(transport)))
}
