//! Decides whether to believe a server's certificate.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error as TlsError, RootCertStore, SignatureScheme};
use x509_cert::der::Decode;
use x509_cert::der::oid::db::rfc5280::{ANY_EXTENDED_KEY_USAGE, ID_KP_SERVER_AUTH};
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage};
use x509_cert::{Certificate, Version};

use super::kubeconfig_schema::Cluster;
use super::pem;
use crate::error::{Error, Result};

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but its rival is a far larger C build")]
pub(super) fn crypto_provider() -> CryptoProvider {
    ring::default_provider()
}

pub(super) enum Trust {
    SystemRoots,
    /// Only these, in PEM.
    Authorities(Vec<u8>),
    /// `insecure-skip-tls-verify`.
    Anyone,
}

impl Trust {
    pub fn of_cluster(cluster: &Cluster) -> Result<Self> {
        let authorities =
            pem::load("certificate-authority", &cluster.certificate_authority, &cluster.certificate_authority_data)?;
        match (authorities, cluster.insecure_skip_tls_verify) {
            (None, false) => Ok(Self::SystemRoots),
            (None, true) => Ok(Self::Anyone),
            (Some(pem), false) => Ok(Self::Authorities(pem)),
            (Some(_), true) => Err(Error::new("a certificate authority is set together with insecure-skip-tls-verify")
                .hint("Remove insecure-skip-tls-verify, so that the server is checked against that authority.")),
        }
    }

    pub fn verifier(&self) -> Result<Arc<dyn ServerCertVerifier>> {
        let provider = crypto_provider();
        let algorithms = provider.signature_verification_algorithms;
        match self {
            Self::Anyone => Ok(Arc::new(Unverified(algorithms))),
            Self::SystemRoots => match rustls_platform_verifier::Verifier::new(provider.into()) {
                Ok(verifier) => Ok(Arc::new(verifier)),
                Err(error) => Err(Error::new(format!("cannot load the system's root certificates: {error}"))
                    .hint("Install them, or name the cluster's CA with --certificate-authority.")),
            },
            Self::Authorities(pem) => match pem::certificates(pem) {
                listed if listed.is_empty() => Err(Error::new("the certificate authority holds no PEM certificate")
                    .hint("Get the kubeconfig again, or name the cluster's CA with --certificate-authority.")),
                listed => Ok(Arc::new(Listed { listed, algorithms })),
            },
        }
    }
}

/// Trusts the listed certificates as Go does: an authority for what it signs, and any of them for itself.
#[derive(Debug)]
struct Listed {
    listed: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Listed {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, TlsError> {
        let parsed = ParsedCertificate::try_from(presented)?;
        if self.listed.iter().any(|listed| listed == presented) {
            check_fit_to_serve(presented, now)?;
        } else {
            let mut roots = RootCertStore::empty();
            roots
                .add_parsable_certificates(self.listed.iter().filter(|listed| !is_unfit_to_sign(listed, now)).cloned());
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, self.algorithms.all)?;
        }
        verify_server_name(&parsed, name)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, TlsError> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, TlsError> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn check_dates(certificate: &Certificate, now: UnixTime) -> Result<(), CertificateError> {
    let validity = certificate.tbs_certificate().validity();
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        Err(CertificateError::NotValidYet)
    } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        Err(CertificateError::Expired)
    } else {
        Ok(())
    }
}

/// What building a chain would have checked, for a certificate that needs no chain.
fn check_fit_to_serve(der: &[u8], now: UnixTime) -> Result<(), CertificateError> {
    let certificate = Certificate::from_der(der).map_err(|_| CertificateError::BadEncoding)?;
    check_dates(&certificate, now)?;
    match certificate.tbs_certificate().get_extension::<ExtendedKeyUsage>() {
        Ok(None) => Ok(()),
        Ok(Some((_, uses))) if uses.0.contains(&ID_KP_SERVER_AUTH) || uses.0.contains(&ANY_EXTENDED_KEY_USAGE) => {
            Ok(())
        }
        _ => Err(CertificateError::InvalidPurpose),
    }
}

/// rustls lets any root sign, even one that has expired or is no authority. Go does not.
fn is_unfit_to_sign(der: &[u8], now: UnixTime) -> bool {
    Certificate::from_der(der).is_ok_and(|certificate| {
        let fields = certificate.tbs_certificate();
        let is_authority = fields.version() != Version::V3
            || matches!(fields.get_extension::<BasicConstraints>(), Ok(Some((_, constraints))) if constraints.ca);
        !is_authority || check_dates(&certificate, now).is_err()
    })
}

/// Believes anything. A signature by a key that anyone may have made proves nothing, so that is not checked either.
#[derive(Debug)]
struct Unverified(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for Unverified {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, TlsError> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, TlsError> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, TlsError> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair, date_time_ymd};

    use super::*;

    type Issued = CertifiedIssuer<'static, KeyPair>;

    fn issue(name: &str, issuer: Option<&Issued>, change: fn(&mut CertificateParams)) -> Issued {
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        params.distinguished_name.push(DnType::CommonName, name);
        change(&mut params);
        let key = KeyPair::generate().unwrap();
        match issuer {
            Some(issuer) => CertifiedIssuer::signed_by(params, key, issuer).unwrap(),
            None => CertifiedIssuer::self_signed(params, key).unwrap(),
        }
    }

    fn authority(params: &mut CertificateParams) {
        params.is_ca = IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    }

    fn expired(params: &mut CertificateParams) {
        params.not_after = date_time_ymd(2001, 1, 1);
    }

    fn believes(listed: &Issued, presented: &Issued) -> bool {
        let verifier = Trust::Authorities(listed.pem().into()).verifier().unwrap();
        verifier.verify_server_cert(presented.der(), &[], &"a.test".try_into().unwrap(), &[], UnixTime::now()).is_ok()
    }

    #[test]
    fn an_authority_vouches_for_what_it_signed_while_both_are_valid() {
        let ca = issue("ca.test", None, authority);
        assert!(believes(&ca, &issue("a.test", Some(&ca), |_| {})));
        assert!(!believes(&ca, &issue("b.test", Some(&ca), |_| {})));
        assert!(!believes(&ca, &issue("a.test", Some(&ca), expired)));
        assert!(!believes(&ca, &issue("a.test", None, |_| {})));
        let old = issue("ca.test", None, |params| [authority, expired].iter().for_each(|change| change(params)));
        assert!(!believes(&old, &issue("a.test", Some(&old), |_| {})));
    }

    #[test]
    fn a_listed_leaf_vouches_for_itself_and_nothing_else() {
        let ca = issue("ca.test", None, authority);
        let leaf = issue("a.test", Some(&ca), |_| {});
        assert!(believes(&leaf, &leaf));
        assert!(!believes(&leaf, &issue("a.test", Some(&ca), |_| {})));
        assert!(!believes(&leaf, &issue("a.test", Some(&leaf), |_| {})));
        let self_signed = issue("a.test", None, authority);
        assert!(believes(&self_signed, &self_signed));
    }

    #[test]
    fn a_listed_leaf_still_needs_its_name_dates_and_purpose() {
        for leaf in [
            issue("b.test", None, |_| {}),
            issue("a.test", None, expired),
            issue("a.test", None, |params| params.not_before = date_time_ymd(3001, 1, 1)),
            issue("a.test", None, |params| params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth]),
        ] {
            assert!(!believes(&leaf, &leaf));
        }
    }
}
