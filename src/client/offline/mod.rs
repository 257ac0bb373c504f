//! A cluster in files: a recording, a scene, or a dump. `input` finds the objects in what people send, `dump` works
//! out what those do and do not show, and a `Snapshot` answers reads from that.

mod dump;
mod file;
mod input;
pub mod recorder;
mod request;
mod shelf;
pub mod snapshot;
mod store;
mod types;

pub use file::{Doubts, keys};
pub use input::{Tally, open};
pub use recorder::{Recorder, Subject};
pub use request::{Want, commands_for};
pub use snapshot::Snapshot;
pub use types::guess_type;
