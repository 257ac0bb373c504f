//! Reads and writes objects. Knows nothing about blockers.

mod access;
pub mod connect;
mod crowd;
mod discovery;
mod failure;
mod live;
mod memo;
pub mod offline;
mod open;
mod query;
mod reader;
mod refusal;
mod resolve;
mod scan;
mod search;
mod selector;
mod source;
mod wait;
mod writer;

pub use access::Access;
pub use discovery::{Discovery, defined_type};
pub use failure::{Failure, Read};
pub use live::transport::Observer;
pub use memo::Memo;
pub use offline::recorder::Subject;
pub use offline::snapshot::Snapshot;
pub use open::open;
pub use query::Query;
pub use reader::{FAN_OUT, Reader};
pub use refusal::Refusal;
pub use scan::Scan;
pub use source::Source;
pub use writer::Writer;
