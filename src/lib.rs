//! The engine of `kubectl unstick`.

pub mod cluster;
pub mod error;
pub mod text_file;
