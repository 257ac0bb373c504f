//! What a connection to a proxy and one to a server have in common.

use tokio::io::{AsyncRead, AsyncWrite};

pub(super) trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}
pub(super) type Stream = Box<dyn Duplex>;

pub(super) fn user_agent() -> String {
    let os = std::env::consts::OS.replace("macos", "darwin");
    let arch = std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    format!("kubectl-unstick/{} ({os}/{arch})", env!("CARGO_PKG_VERSION"))
}
