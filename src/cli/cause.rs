//! The value of `--cause`.

use std::str::FromStr;

use clap::ValueEnum;

use crate::model::{Cause, Diagnosis};
use crate::text::words::similar;

#[derive(Debug, Clone)]
pub enum CauseFilter {
    Id(String),
    Name(Cause),
}

impl FromStr for CauseFilter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        if text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(Self::Id(text));
        }
        ValueEnum::from_str(&text, true).map(Self::Name).map_err(|_| {
            let names: Vec<_> = Cause::value_variants().iter().filter_map(Cause::to_possible_value).collect();
            match similar(&text, names.iter().map(|name| name.get_name())).first() {
                Some(near) => format!("did you mean {near}?"),
                None => "give the eight-character ID that a listing prints, or a cause's name such as finalizer".into(),
            }
        })
    }
}

impl CauseFilter {
    pub fn fits(&self, diagnosis: &Diagnosis) -> bool {
        match self {
            Self::Id(id) => diagnosis.cause_id() == *id,
            Self::Name(cause) => diagnosis.root_cause().is_some_and(|root| root.cause() == *cause),
        }
    }
}
