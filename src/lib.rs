//! The engine of `kubectl unstick`.

pub mod cluster;
mod duration;
pub mod error;
pub mod text_file;
