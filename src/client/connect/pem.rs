//! Loads the certificates and keys that a kubeconfig holds or points to.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use rustls::{Error as TlsError, InconsistentKeys};

use super::kubeconfig::is_set;
use crate::error::{Error, Result};
use crate::text::decode;

/// A client certificate and its key.
pub(super) type Identity = Arc<CertifiedKey>;

/// The content of a setting that is either a file, `NAME`, or base64, `NAME-data`.
pub(super) fn load(name: &str, file: &Path, data: &str) -> Result<Option<Vec<u8>>> {
    match (is_set(file), !data.is_empty()) {
        (false, false) => Ok(None),
        (true, true) => {
            Err(Error::new(format!("the kubeconfig sets both {name} and {name}-data")).hint("Remove one of them."))
        }
        (true, false) => {
            let bytes = std::fs::read(file).map_err(|error| {
                Error::new(format!("cannot read the {name} file {}: {error}", shown_path(file))).hint(format!(
                    "Check the path and its permissions. The content itself belongs in {name}-data, as base64."
                ))
            })?;
            Ok(Some(decode::decode(&bytes).map_or(bytes, String::into_bytes)))
        }
        (false, true) => BASE64_STANDARD.decode(data.split_whitespace().collect::<String>()).map(Some).map_err(|_| {
            Error::new(format!("the kubeconfig's {name}-data is not valid base64"))
                .hint("Get the kubeconfig again; if it comes from `kubectl config view`, add --raw.")
        }),
    }
}

/// A path for a message, unless it looks like a key or token that was pasted where its path belongs.
pub(super) fn shown_path(path: &Path) -> String {
    let path = path.to_string_lossy();
    if path.len() > 200 || path.contains("-----") { "(path not shown)".into() } else { path.into() }
}

/// Every certificate in the text. Damaged or other blocks and stray lines are passed over.
pub(super) fn certificates(pem: &[u8]) -> Vec<CertificateDer<'static>> {
    let text = String::from_utf8_lossy(pem);
    let blocks = text.split_inclusive("-----END CERTIFICATE-----");
    blocks.filter_map(|block| CertificateDer::from_pem_slice(block.as_bytes()).ok()).collect()
}

pub(super) fn identity(certificate: &[u8], key: &[u8]) -> Result<Identity> {
    let unusable = |why: &str| Error::new(why).hint("Check the user's client certificate and key, or get new ones.");
    let chain = certificates(certificate);
    if chain.is_empty() {
        return Err(unusable("the client certificate is not a PEM certificate"));
    }
    let key = PrivateKeyDer::from_pem_slice(key)
        .map_err(|_| unusable("the client key is not a PEM private key, or it has a passphrase"))?;
    let key = rustls::crypto::ring::sign::any_supported_type(&key)
        .map_err(|_| unusable("the client key is not RSA of 2048 to 4096 bits, ECDSA P-256 or P-384, or Ed25519"))?;
    let identity = CertifiedKey::new(chain, key);
    // Any other failure means that rustls cannot parse the certificate, as with MicroK8s's X.509 v1. The server can.
    if identity.keys_match() == Err(TlsError::InconsistentKeys(InconsistentKeys::KeyMismatch)) {
        return Err(unusable("the client key does not belong to the client certificate"));
    }
    Ok(Arc::new(identity))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base64_may_be_wrapped() {
        assert_eq!(load("client-key", "".as_ref(), "aGVs\r\nbG8=\n"), Ok(Some(b"hello".into())));
    }

    #[test]
    fn a_key_in_the_wrong_field_is_not_echoed() {
        let key = rcgen::KeyPair::generate().unwrap().serialize_pem();
        for result in [load("client-key", key.as_ref(), ""), load("client-key", "".as_ref(), &key)] {
            let message = result.unwrap_err().message;
            assert!(message.contains("client-key") && !message.contains(key.lines().nth(1).unwrap()), "{message}");
        }
    }

    #[test]
    fn a_key_must_belong_to_its_certificate() {
        let [ours, theirs] = [(); 2].map(|()| rcgen::generate_simple_self_signed([]).unwrap());
        let with_key = |key: &rcgen::KeyPair| identity(ours.cert.pem().as_bytes(), key.serialize_pem().as_bytes());
        assert!(with_key(&ours.signing_key).is_ok());
        assert!(with_key(&theirs.signing_key).unwrap_err().message.contains("does not belong"));
    }
}
