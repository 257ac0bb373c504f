//! What all jobs use to reach the user: lines, commands, documents and the terminal.

mod document;
pub mod markdown;
pub mod names;
mod page;
pub mod sections;
mod shell;
pub mod style;
pub mod terminal;
pub mod ticket;

pub use document::Report;
pub use names::named;
pub use page::{COLUMNS, GLUE, Page, ROWS, Tone, Worth};
pub use sections::{error_screen, heading, place, unchecked};
pub use style::{Shell, Style};
