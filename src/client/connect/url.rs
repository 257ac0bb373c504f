//! The address of a server or proxy, with any user name and password kept apart so that they are never shown.

use std::fmt;
use std::net::IpAddr;

use http::Uri;
use http::uri::{Authority, PathAndQuery};
use percent_encoding::percent_decode_str;

use super::kubeconfig_schema::Secret;

#[derive(Clone, Debug)]
pub(super) struct Url {
    pub scheme: String,
    pub login: Option<(String, Secret)>,
    pub authority: Authority,
    /// Empty, or with a slash at its start and none at its end.
    pub path: String,
}

impl Url {
    /// Without a scheme it means `http`, as it does to kubectl. A query or fragment is dropped.
    pub fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let rest = rest.split(['?', '#']).next()?;
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (login, authority) = authority.rsplit_once('@').map_or((None, authority), |(a, b)| (Some(a), b));
        let login = login.map(|login| {
            let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
            let (name, password) = login.split_once(':').unwrap_or((login, ""));
            (decode(name), Secret(decode(password)))
        });
        let authority: Authority = authority.strip_suffix(':').unwrap_or(authority).parse().ok()?;
        let has_valid_port = authority.as_str() == authority.host() || authority.port().is_some();
        let path = path.trim_end_matches('/').to_owned();
        let has_valid_path = format!("{path}/").parse::<PathAndQuery>().is_ok();
        let url = Self { scheme: scheme.to_ascii_lowercase(), login, authority, path };
        (has_valid_port && has_valid_path && !url.host().is_empty()).then_some(url)
    }

    pub fn is_https(&self) -> bool {
        self.scheme == "https"
    }

    /// The name or address, without the brackets of IPv6.
    pub fn host(&self) -> &str {
        self.authority.host().trim_matches(['[', ']'])
    }

    pub fn port(&self) -> u16 {
        self.authority.port_u16().unwrap_or(match self.scheme.as_str() {
            "https" => 443,
            "http" => 80,
            _ => 1080,
        })
    }

    pub fn host_and_port(&self) -> String {
        format!("{}:{}", self.authority.host(), self.port())
    }

    pub fn ip(&self) -> Option<IpAddr> {
        self.host().parse().ok().map(|ip: IpAddr| ip.to_canonical())
    }

    pub fn is_loopback(&self) -> bool {
        self.host() == "localhost" || self.ip().is_some_and(|ip| ip.is_loopback())
    }

    /// This URL followed by a request's path and query.
    pub fn join(&self, request: &Uri) -> Result<Uri, http::uri::InvalidUri> {
        format!("{self}{}", request.path_and_query().map_or("/", PathAndQuery::as_str)).parse()
    }
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}://{}{}", self.scheme, self.authority, self.path)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn reads_addresses_as_people_write_them() {
        for (text, shown, port) in [
            ("https://a.test", "https://a.test", 443),
            ("HTTPS://a.test:6443/", "https://a.test:6443", 6443),
            ("a.test:8080", "http://a.test:8080", 8080),
            ("https://[::1]:6443/k8s/clusters/c-1/?x=1#y", "https://[::1]:6443/k8s/clusters/c-1", 6443),
            ("socks5://a.test", "socks5://a.test", 1080),
        ] {
            let url = Url::parse(text).unwrap();
            assert_eq!((url.to_string().as_str(), url.port()), (shown, port));
        }
        for text in ["", "https://", "https://:443", "https://a.test:port", "https://a.test:99999", "https://a b"] {
            assert!(Url::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn a_path_prefix_comes_before_the_request() {
        let server = Url::parse("https://a.test/k8s/clusters/c-1/").unwrap();
        let joined = server.join(&Uri::from_static("/api?limit=1")).unwrap();
        assert_eq!(joined, "https://a.test/k8s/clusters/c-1/api?limit=1");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_password_is_kept_and_never_shown(password in "[a-z@:!$&é]{0,12}") {
            let url = Url::parse(&format!("https://me%40corp:{password}@a.test:1")).unwrap();
            prop_assert_eq!(url.to_string(), "https://a.test:1");
            prop_assert_eq!(url.login, Some(("me@corp".into(), Secret(password))));
        }

        #[test]
        fn whatever_is_accepted_can_carry_a_request(text in "(https://)?[a1.:@/%\\[\\] é]{0,12}") {
            prop_assert!(Url::parse(&text).is_none_or(|url| url.join(&Uri::from_static("/api")).is_ok()));
        }
    }
}
