//! Puts a failure to reach a server into plain words, with the next step.

use std::error::Error as StdError;
use std::io::{self, ErrorKind};

use rustls::{CertificateError, Error as TlsError};

use super::proxy::Proxy;
use crate::error::Error;

type Cause = dyn StdError + 'static;

const CHECK_NETWORK: &str = "Check the server's address, and any VPN, firewall or proxy on the way.";

/// The cause of a failed request in plain words, and the next step.
pub fn explain_transport_error(error: &kube::Error) -> (String, String) {
    let explained = explain(error);
    (explained.message, explained.hints.join(" "))
}

pub(super) fn explain(error: &Cause) -> Error {
    let innermost = || causes(error).last().unwrap_or(error).to_string();
    let known = causes(error).find_map(recognise).or_else(|| recognise_text(&innermost()));
    known.unwrap_or_else(|| Error::new(innermost()).hint("Check that `kubectl get --raw /version` works."))
}

pub(super) fn explain_proxy(proxy: &Proxy, error: &Cause) -> Error {
    let Proxy { url, setting } = proxy;
    let hint = if setting.to_ascii_uppercase().ends_with("_PROXY") {
        format!("Check {setting} and any password in it, or add the server to NO_PROXY.")
    } else {
        format!("Check {setting} and any password in it, and that the proxy is running.")
    };
    Error::new(format!("cannot get through the proxy {url}: {}", explain(error).message)).hint(hint)
}

/// The error and all beneath it. An I/O error's `source` skips the error that it wraps.
fn causes(error: &Cause) -> impl Iterator<Item = &Cause> {
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as &Cause),
        None => error.source(),
    })
}

fn recognise(error: &Cause) -> Option<Error> {
    if let Some(explained) = error.downcast_ref::<Error>() {
        return Some(explained.clone());
    }
    if let Some(error) = error.downcast_ref::<TlsError>() {
        return recognise_tls(error);
    }
    if let Some(error) = error.downcast_ref::<hyper::Error>() {
        let was_closed = error.is_incomplete_message() || error.is_closed() || error.is_canceled();
        let kind = if error.is_timeout() { ErrorKind::TimedOut } else { ErrorKind::ConnectionReset };
        return recognise_io(kind).filter(|_| error.is_timeout() || (was_closed && error.source().is_none()));
    }
    // hyper-util does not export the type of this one.
    if error.to_string() == "dns error" {
        return Some(
            Error::new("the host name could not be resolved")
                .hint("Check its spelling and your VPN. If the cluster was deleted or rebuilt, get a new kubeconfig."),
        );
    }
    recognise_io(error.downcast_ref::<io::Error>()?.kind())
}

fn recognise_io(kind: ErrorKind) -> Option<Error> {
    let (cause, next_step) = match kind {
        ErrorKind::ConnectionRefused => {
            ("the connection was refused", "Check that the cluster is running, and that this is the right context.")
        }
        ErrorKind::TimedOut => ("the connection timed out", CHECK_NETWORK),
        ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable | ErrorKind::NetworkDown => {
            ("there is no route to the host", CHECK_NETWORK)
        }
        ErrorKind::ConnectionReset
        | ErrorKind::ConnectionAborted
        | ErrorKind::BrokenPipe
        | ErrorKind::UnexpectedEof => (
            "the connection was closed or reset before the reply was complete",
            "Try again. If it keeps happening, check any load balancer, VPN or proxy on the way.",
        ),
        _ => return None,
    };
    Some(Error::new(cause).hint(next_step))
}

fn recognise_tls(error: &TlsError) -> Option<Error> {
    use CertificateError::{
        BadSignature, Expired, ExpiredContext, NotValidForName, NotValidForNameContext, NotValidYet,
        NotValidYetContext, UnknownIssuer,
    };
    const CHECK_CLOCK: &str = "Check this computer's clock. If it is right, the certificate must be renewed.";
    const CHECK_NAME: &str = "Use an address that the certificate lists, or pass that name with --tls-server-name.";
    Some(match error {
        TlsError::InvalidCertificate(UnknownIssuer | BadSignature) => Error::new(
            "the TLS certificate is not signed by a valid, trusted authority",
        )
        .hint("If the cluster was rebuilt, get a new kubeconfig. Otherwise name its CA with --certificate-authority."),
        TlsError::InvalidCertificate(NotValidForNameContext { expected, .. }) => {
            Error::new(format!("the TLS certificate is not valid for the name {}", expected.to_str())).hint(CHECK_NAME)
        }
        TlsError::InvalidCertificate(NotValidForName) => {
            Error::new("the TLS certificate is not valid for this name").hint(CHECK_NAME)
        }
        TlsError::InvalidCertificate(Expired | ExpiredContext { .. }) => {
            Error::new("the TLS certificate has expired").hint(CHECK_CLOCK)
        }
        TlsError::InvalidCertificate(NotValidYet | NotValidYetContext { .. }) => {
            Error::new("the TLS certificate is not valid yet").hint(CHECK_CLOCK)
        }
        TlsError::InvalidCertificate(why) => Error::new(format!("the TLS certificate was refused: {why}"))
            .hint("Check the certificate, and the kubeconfig's certificate authority."),
        TlsError::InvalidMessage(_) => Error::new("the reply was not TLS")
            .hint("Check the port, and whether the address should start with http://."),
        _ => return None,
    })
}

/// HTTP/2 passes on only the text of an error from the layers beneath it.
fn recognise_text(text: &str) -> Option<Error> {
    let text = text.to_ascii_lowercase();
    if text.contains("fatal alert") && (text.contains("certificate") || text.contains("unknownca")) {
        return Some(
            Error::new("the client certificate is missing or was not accepted")
                .hint("Check that the user has one and that it has not expired, or get a new kubeconfig."),
        );
    }
    let was_closed = ["connection reset", "broken pipe", "closed connection", "connection closed", "forcibly closed"];
    recognise_io(ErrorKind::ConnectionReset).filter(|_| was_closed.iter().any(|words| text.contains(words)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_cause_under_its_wrappers() {
        let tls = |error: CertificateError| io::Error::new(ErrorKind::InvalidData, TlsError::from(error));
        for (error, cause, next_step) in [
            (ErrorKind::ConnectionRefused.into(), "refused", "is running"),
            (ErrorKind::TimedOut.into(), "timed out", "VPN"),
            (ErrorKind::ConnectionReset.into(), "reset", "Try again"),
            (io::Error::other("dns error"), "resolved", "spelling"),
            (tls(CertificateError::UnknownIssuer), "trusted authority", "--certificate-authority"),
            (tls(CertificateError::NotValidForName), "name", "--tls-server-name"),
            (tls(CertificateError::Expired), "expired", "clock"),
            (io::Error::other("received fatal alert: CertificateRequired"), "client certificate", "expired"),
            (io::Error::other(Error::new("the login failed").hint("Log in.")), "the login failed", "Log in."),
            (io::Error::other("something new"), "something new", "kubectl"),
        ] {
            let explained = explain_transport_error(&kube::Error::Service(error.into()));
            assert!(explained.0.contains(cause) && explained.1.contains(next_step), "{explained:?}");
        }
    }
}
