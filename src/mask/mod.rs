//! Keeps credentials out of all output. No list of names finds them all, so it goes the other way round: `fields` says
//! which strings of an object a diagnosis can use, and every other one is withheld, also from a message that echoes it.

mod diff;
mod fields;
mod patterns;
mod redact;
mod secret;
mod text;
mod values;

pub use fields::{ID_FIELDS, is_driver_setting, is_status_message, is_watch_setting, may_report_error};
pub use patterns::{HIDDEN, pattern};
pub use redact::{Redactor, Wanted};
pub use secret::blank_secret;
pub use text::{mask, mask_id};
pub use values::{learn, learn_name};
