//! What one login yields, and the headers that carry it.

use std::sync::atomic::{AtomicBool, Ordering};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::HeaderValue;
use jiff::Timestamp;

use super::kubeconfig_schema::Secret;
use super::pem::Identity;
use crate::error::{Error, Result};

#[derive(Default)]
pub(super) struct Credential {
    pub authorization: Option<HeaderValue>,
    pub identity: Option<Identity>,
    pub expires: Option<Timestamp>,
    /// It replaced a rejected credential and has not worked yet, so another login would not help either.
    pub is_last_try: AtomicBool,
}

impl Credential {
    pub fn new(authorization: Option<HeaderValue>, identity: Option<Identity>, expires: Option<Timestamp>) -> Self {
        // Expired on arrival means that the clocks disagree. The server decides, or each request would log in anew.
        let expires = expires.filter(|expires| *expires > Timestamp::now());
        Self { authorization, identity, expires, is_last_try: false.into() }
    }

    pub fn note_accepted(&self) {
        self.is_last_try.store(false, Ordering::Relaxed);
    }
}

pub(super) fn bearer_authorization(token: &str) -> Result<HeaderValue> {
    sensitive(format!("Bearer {}", token.trim_matches(' ')))
}

pub(super) fn basic_authorization(name: &str, password: &Secret) -> Result<HeaderValue> {
    sensitive(format!("Basic {}", BASE64_STANDARD.encode(format!("{name}:{}", password.0))))
}

fn sensitive(text: String) -> Result<HeaderValue> {
    let mut value = HeaderValue::try_from(text).map_err(|_| {
        Error::new("the token holds a line break or another control character").hint("Put the token on one line.")
    })?;
    value.set_sensitive(true);
    Ok(value)
}
