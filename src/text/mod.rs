//! Reading and writing plain text.

pub mod decode;
pub mod duration;
pub mod printable;
pub mod words;
pub mod yaml;
