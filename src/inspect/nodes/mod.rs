//! Nodes, their kubelets, and what keeps pods on them.

pub mod drain;
pub mod host;
pub mod kubelet;
pub mod machine;
