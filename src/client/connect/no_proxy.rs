//! `NO_PROXY` as Go reads it. An item that makes no sense matches nothing.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;

use super::url::Url;

pub(super) fn exempts(list: &str, server: &Url) -> bool {
    list.to_ascii_lowercase().split(',').any(|item| matches(item.trim(), server))
}

fn matches(item: &str, server: &Url) -> bool {
    if item == "*" {
        return true;
    }
    if let Ok(network) = item.parse::<IpNet>() {
        return server.ip().is_some_and(|ip| network.contains(&ip));
    }
    if let Ok(ip) = item.parse::<IpAddr>() {
        return server.ip() == Some(ip.to_canonical());
    }
    if let Ok(address) = item.parse::<SocketAddr>() {
        return server.ip() == Some(address.ip().to_canonical()) && server.port() == address.port();
    }
    let (domain, port) = item.split_once(':').unwrap_or((item, ""));
    if domain.is_empty() || server.ip().is_some() || !(port.is_empty() || port == server.port().to_string()) {
        return false;
    }
    let host = server.host().to_ascii_lowercase();
    match domain.strip_prefix("*.").or(domain.strip_prefix('.')) {
        Some(parent) => host.ends_with(&format!(".{parent}")),
        None => host == domain || host.ends_with(&format!(".{domain}")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn exempt(list: &str, host: &str) -> bool {
        exempts(list, &Url::parse(&format!("https://{host}")).unwrap())
    }

    #[test]
    fn follows_gos_rules() {
        for (list, host, expected) in [
            ("", "a.test", false),
            (" , ,", "a.test", false),
            ("b.test, * ,", "a.test", true),
            ("A.test", "api.a.TEST", true),
            ("a.test", "beta.test", false),
            (".a.test", "a.test", false),
            ("*.a.test", "api.a.test", true),
            ("a.test:443", "a.test", true),
            ("a.test:443", "a.test:6443", false),
            ("192.0.2.0/24", "192.0.2.7:6443", true),
            ("192.0.2.1/24", "192.0.2.7", true),
            ("192.0.2.0/24", "198.51.100.7", false),
            ("192.0.2.7:6443", "192.0.2.7", false),
            ("2.7", "192.0.2.7", false),
            ("2001:db8::/32", "[2001:db8::1]", true),
            ("2001:db8::1", "[2001:db8:0::1]:6443", true),
            ("[2001:db8::1]:443", "[2001:db8::1]", true),
        ] {
            assert_eq!(exempt(list, host), expected, "{list} for {host}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn junk_never_hides_a_good_item(before in "\\PC{0,20}", after in "[*.:/,\\[\\]0-9 ]{0,20}") {
            let list = format!("{before},a.test,{after}");
            prop_assert!(exempt(&list, "api.a.test"));
        }

        #[test]
        fn a_domain_matches_only_at_a_dot(prefix in "[a-z]{1,8}", domain in "[a-z]{1,8}\\.test") {
            let (child, lookalike) = (format!("{prefix}.{domain}"), format!("{prefix}{domain}"));
            prop_assert!(exempt(&domain, &child) && !exempt(&domain, &lookalike));
        }
    }
}
