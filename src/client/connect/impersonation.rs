//! The headers that ask the server to treat a request as someone else's.

use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::kubeconfig_schema::User;
use crate::error::{Error, Result};

pub(super) fn headers(user: &User) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    let mut add = |name: &str, value: &str| {
        let header = HeaderName::try_from(format!("impersonate-{name}"))
            .ok()
            .zip(HeaderValue::from_bytes(value.as_bytes()).ok());
        header.and_then(|(name, value)| headers.try_append(name, value).ok()).map(drop).ok_or_else(|| {
            Error::new(format!("cannot impersonate {value:?}: it does not fit in an HTTP header"))
                .hint("Remove any line break or control character from it.")
        })
    };
    for (name, value) in [("user", &user.as_user), ("uid", &user.as_uid)] {
        if !value.is_empty() {
            add(name, value)?;
        }
    }
    for group in &user.as_groups {
        add("group", group)?;
    }
    for (key, values) in &user.as_user_extra {
        for value in values {
            add(&format!("extra-{}", utf8_percent_encode(key, NON_ALPHANUMERIC)), value)?;
        }
    }
    if user.as_user.is_empty() && !headers.is_empty() {
        return Err(Error::new("a group, UID or extra attribute can be impersonated only together with a user")
            .hint("Add --as USER."));
    }
    Ok(headers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extra_keys_are_escaped_and_values_repeat() {
        let extra = [("acme.test/scope".to_owned(), vec!["a".to_owned(), "b".to_owned()])];
        let headers = headers(&User { as_user: "zoë".into(), as_user_extra: extra.into(), ..User::default() }).unwrap();
        assert_eq!(headers["impersonate-user"].as_bytes(), "zoë".as_bytes());
        assert_eq!(headers.get_all("impersonate-extra-acme%2etest%2fscope").iter().count(), 2);
    }

    #[test]
    fn refuses_a_group_alone_and_a_line_break() {
        assert!(headers(&User { as_groups: vec!["ops".into()], ..User::default() }).is_err());
        assert!(headers(&User { as_user: "a\nb".into(), ..User::default() }).is_err());
    }
}
