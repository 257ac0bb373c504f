//! Certificates for clients and for the servers in front of the lab.

use std::process::Command;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio_rustls::TlsAcceptor;

use crate::support::{Lab, acceptor, unique};

pub struct ClientCertificate {
    pub user: String,
    pub certificate: String,
    pub key: String,
}

impl ClientCertificate {
    pub fn new(lab: &Lab) -> Self {
        Self::with_key(lab, "ecparam -name prime256v1 -genkey")
    }

    /// Signed by the lab's client CA, with the key that these `openssl` arguments make.
    pub fn with_key(lab: &Lab, key_arguments: &str) -> Self {
        Self::issue(lab, key_arguments, "-extfile extensions")
    }

    /// As MicroK8s makes them: without extensions, which gives X.509 version 1.
    pub fn version_1(lab: &Lab) -> Self {
        // OpenSSL 3.2 and later write version 3 unless `req` is asked otherwise.
        let asks = Command::new("openssl").args(["req", "-help"]).output().unwrap();
        let asks = [asks.stdout, asks.stderr].concat().windows(7).any(|word| word == b"-x509v1");
        let issued = Self::issue(lab, "genrsa 2048", if asks { "-x509v1" } else { "" });
        let der = rustls::pki_types::pem::PemObject::from_pem_slice(issued.certificate.as_bytes());
        let der: rustls::pki_types::CertificateDer = der.unwrap();
        let parsed: x509_cert::Certificate = x509_cert::der::Decode::from_der(&der).unwrap();
        assert_eq!(parsed.tbs_certificate().version(), x509_cert::Version::V1);
        issued
    }

    fn issue(lab: &Lab, key_arguments: &str, sign_arguments: &str) -> Self {
        let user = unique("holder");
        let folder = tempfile::tempdir().unwrap();
        let openssl = |arguments: &str| {
            let output = Command::new("openssl").args(arguments.split_whitespace()).current_dir(&folder).output();
            let output = output.expect("openssl is needed");
            assert!(output.status.success(), "openssl {arguments}: {}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap()
        };
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        for name in ["client-ca.crt", "client-ca.key"] {
            write(name, &std::fs::read_to_string(lab.file(name)).unwrap());
        }
        let key = openssl(key_arguments);
        write("key", &key);
        write("extensions", "extendedKeyUsage=clientAuth\n");
        write("plain.cnf", "[req]\ndistinguished_name=name\n[name]\n");
        write("request", &openssl(&format!("req -new -config plain.cnf -key key -subj /O=system:masters/CN={user}")));
        let tool = if sign_arguments == "-x509v1" { "req -config plain.cnf" } else { "x509 -req" };
        let signer = "-CA client-ca.crt -CAkey client-ca.key -set_serial 1 -days 1";
        let certificate = openssl(&format!("{tool} -in request {signer} {sign_arguments}"));
        Self { user, certificate, key }
    }
}

pub struct ServerCertificate {
    pub ca: String,
    pub leaf: String,
    pub acceptor: TlsAcceptor,
}

impl ServerCertificate {
    /// For `localhost` and 127.0.0.1, signed by a new CA.
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(change: impl FnOnce(&mut CertificateParams)) -> Self {
        let mut ca = CertificateParams::default();
        ca.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        ca.distinguished_name.push(DnType::CommonName, unique("ca"));
        let ca = CertifiedIssuer::self_signed(ca, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let mut leaf = CertificateParams::new(["localhost".to_owned(), "127.0.0.1".to_owned()]).unwrap();
        change(&mut leaf);
        let leaf = leaf.signed_by(&key, &ca).unwrap();

        Self { ca: ca.pem(), leaf: leaf.pem(), acceptor: acceptor(&leaf, &key) }
    }
}
