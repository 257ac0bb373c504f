//! The values that were withheld from the objects read so far, and their removal from a message that echoes one.
//!
//! They are kept for the thread, which is the whole run, so that no one who quotes text can forget to ask for them.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use serde_json::Value;

use super::fields::{self, Place, Use, is_a_manifest, names_a_credential, squashed};
use super::patterns::pattern;
use crate::model::{Json, ResourceType, escape};

/// Shorter values would be found in text that has nothing to do with them.
pub const SHORTEST: usize = 4;
/// From this length on, a value counts inside a longer word too.
const TELLING: usize = 10;
const LONGEST: usize = 8000;
const LONGEST_NAME: usize = 253;
/// The ends of the names of settings that say where or what, and that an error is not much use without.
const LOCATORS: &str = "name namespace ref id arn region zone location host hostname address endpoint server \
    port cidr domain image path class type policy version project cluster account bucket database topic queue role group subnet vpc network \
    driver provisioner";

#[derive(Default)]
struct Withheld {
    /// By their first bytes, the lengths that values have.
    lengths: HashMap<[u8; SHORTEST], Vec<usize>>,
    /// With whether each is a credential for certain.
    values: HashMap<Box<str>, bool>,
    /// The names of objects are shown anyway.
    names: HashSet<Box<str>>,
}

thread_local! {
    static WITHHELD: RefCell<Withheld> = RefCell::default();
}

pub fn learn_name(name: &str) {
    WITHHELD.with_borrow_mut(|it| it.names.insert(name.into()));
}

/// To be called for every object that is read in full.
pub fn learn(ty: &ResourceType, object: &Value) {
    ["metadata.name", "metadata.namespace"].into_iter().for_each(|path| learn_name(object.text(path)));
    WITHHELD.with_borrow_mut(|withheld| withheld.add_object(ty, object));
}

impl Withheld {
    fn add_object(&mut self, ty: &ResourceType, object: &Value) {
        fields::walk(ty, object, &mut |place: &Place<'_>, value: &Value| {
            if value.is_number() && names_a_credential(place.label) {
                self.add(&value.to_string(), true);
            }
            let text = value.as_str().filter(|text| text.len() >= SHORTEST)?;
            match place.use_of(text) {
                Use::Name | Use::Id | Use::Message => {}
                Use::Credential => self.add_credential(text),
                // An earlier version of the object, with the password that it had then.
                _ if is_a_manifest(place.label) && place.path[0] == "metadata" => {
                    let mut earlier: Value = serde_json::from_str(text).ok()?;
                    earlier.as_object_mut()?.remove("metadata");
                    self.add_object(ty, &earlier);
                }
                Use::Unknown | Use::Setting if is_to_be_said(place.label, text) => self.add_parts(text),
                Use::Unknown | Use::Setting => {
                    self.add_word(place.label, text.trim());
                    self.add_parts(text);
                }
            }
            None
        });
    }

    /// As it is, in JSON, in Go's JSON, in a URL and in base64.
    fn add(&mut self, value: &str, is_certain: bool) {
        let is_a_state = ["true", "false", "none", "null"].iter().any(|it| value.eq_ignore_ascii_case(it));
        if is_a_state || !(SHORTEST..=LONGEST).contains(&value.len()) || self.values.get(value) >= Some(&is_certain) {
            return;
        }
        let quoted = Value::from(value).to_string();
        let json = &quoted[1..quoted.len() - 1];
        let go = json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
        for spelling in [value, json, &go, &escape(value), &STANDARD.encode(value)] {
            *self.values.entry(spelling.into()).or_default() |= is_certain;
            let lengths =
                self.lengths.entry(spelling.as_bytes().first_chunk().copied().unwrap_or_default()).or_default();
            if let Err(position) = lengths.binary_search(&spelling.len()) {
                lengths.insert(position, spelling.len());
            }
        }
    }

    fn add_credential(&mut self, text: &str) {
        let decoded = STANDARD.decode(text).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        for value in [text].into_iter().chain(decoded.as_deref()).map(str::trim) {
            self.add(value, true);
            self.add_parts(value);
        }
    }

    /// A command line, a file or a URL is seldom echoed whole.
    fn add_parts(&mut self, text: &str) {
        static PART: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?:([\w.-]+)["']?(?:=|: ) *|(--[\w-]+|-[A-Za-z]) +)?(?:"([^"\n]*)"|'([^'\n]*)'|((?:[^\s,;&"'=]|=+$)+))"#,
            )
        });
        for (_, rest) in text.split_whitespace().filter_map(|word| word.split_once("://")) {
            let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let login = authority.rsplit_once('@').map_or("", |(login, _)| login);
            match login.split_once(':') {
                Some((_, password)) => self.add(&percent_decode_str(password).decode_utf8_lossy(), true),
                None => self.add_word("", login),
            }
            self.add_word("", path);
            path.split(['/', '?']).filter(|it| has_digit(it)).for_each(|it| self.add_word("", it));
        }
        if !text.contains([' ', '\n', '=', '"']) {
            return;
        }
        for part in PART.captures_iter(text) {
            let value = (3..=5).find_map(|group| part.get(group)).map_or("", |it| it.as_str());
            let value = value.strip_prefix("-p").unwrap_or(value);
            match part.get(1).or(part.get(2)).map(|label| label.as_str()) {
                Some(label) if names_a_credential(label) => self.add(value, true),
                label if is_to_be_said(label.unwrap_or_default(), value) => self.add_parts(value),
                Some(label) => self.add_word(label, value),
                None if has_digit(value) || value.len() > 2 * TELLING => self.add_word("", value),
                None => {}
            }
        }
    }

    fn add_word(&mut self, label: &str, value: &str) {
        if could_be_a_credential(value) && !is_a_locator(label, value) {
            self.add(value, false);
        }
    }
}

/// It is no flag, no size or version, no URL as a whole, and no word such as `postgres` or `IfNotPresent`.
fn could_be_a_credential(value: &str) -> bool {
    let bytes = value.as_bytes();
    let is_number = value.trim_start_matches('v').trim_start_matches(|c: char| !c.is_alphabetic()).len() <= 3;
    let is_camel = bytes.first().is_some_and(u8::is_ascii_uppercase)
        && !bytes.windows(3).any(|three| three.iter().all(u8::is_ascii_uppercase));
    let is_word = bytes.iter().all(u8::is_ascii_alphabetic) && (value.len() <= TELLING || is_camel);
    value.len() >= 6 && !is_number && !is_word && !value.starts_with("--") && !value.contains("://")
}

/// A sentence in a script is the very error that it will log. Under any other name, it may be a passphrase.
fn is_to_be_said(label: &str, text: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphabetic());
    ["", "command", "args", "msg", "message", "err", "error"].contains(&label)
        && Vec::from_iter(text.split([' ', '"', '\''])).windows(3).any(|three| three.iter().all(|it| is_word(it)))
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

fn is_a_locator(label: &str, value: &str) -> bool {
    let label = squashed(label);
    let is_guarded =
        ["secret", "token", "pass", "key"].iter().any(|it| label.contains(it)) || value.contains([' ', '?']);
    let is_numbered = |(kind, number): (&str, &str)| {
        kind.len() <= 8 && number.len() >= 8 && number.bytes().all(|it| it.is_ascii_hexdigit())
    };
    let is_a_cloud_id = ["arn:", "/subscriptions/", "projects/"].iter().any(|it| value.starts_with(it))
        || value.split_once('-').is_some_and(is_numbered);
    let is_named_so = LOCATORS
        .split(' ')
        .any(|end| label.ends_with(end) || label.strip_suffix('s').is_some_and(|it| it.ends_with(end)));
    label.ends_with("name") || (!is_guarded && (is_a_cloud_id || is_named_so))
}

/// Where the text has a withheld value. In an ID, only a long and certain credential counts.
pub fn find(text: &str, is_an_id: bool) -> Vec<Range<usize>> {
    WITHHELD.with_borrow(|withheld| {
        let is_part = |c: char| c.is_alphanumeric();
        let is_in_a_name = |Range { start, end }: Range<usize>| {
            let is_of_a_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-.".contains(byte);
            let before = text.as_bytes()[..start].iter().rev().take(LONGEST_NAME).take_while(is_of_a_name).count();
            let after = text.as_bytes()[end..].iter().take(LONGEST_NAME).take_while(is_of_a_name).count();
            // The server's words for an object that has gone, whose name is therefore not known.
            let is_missing = text[end..].trim_start_matches('\\').starts_with("\" not found");
            is_missing || withheld.names.contains(text[start - before..end + after].trim_end_matches('.'))
        };
        let value_at = |start: usize| {
            let lengths = withheld.lengths.get(text.as_bytes()[start..].first_chunk()?)?;
            lengths.iter().rev().map(|length| start..start + length).find(|span| {
                let stands_alone = || !text[..start].ends_with(is_part) && !text[span.end..].starts_with(is_part);
                let is_certain = text.get(span.clone()).and_then(|value| withheld.values.get(value));
                is_certain.is_some_and(|is_certain| !is_an_id || (*is_certain && span.len() >= TELLING))
                    && (span.len() >= TELLING || stands_alone())
                    && !is_in_a_name(span.clone())
            })
        };
        (0..text.len()).filter_map(value_at).collect()
    })
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Secret;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::mask::mask;
    use crate::model::fixtures;

    fn learn_spec(spec: Value) {
        let ty = ResourceType { group: "acme.test".into(), kind: "Database".into(), ..ResourceType::default() };
        learn(&ty, &json!({"metadata": {"name": "orders-db"}, "spec": spec}));
    }

    #[test]
    fn an_echo_is_masked_whatever_the_field_is_called() {
        learn_spec(json!({
            "adminPassword": "pony", "blob": "hunter2", "command": "mysql -phunter3x -h db", "a": ["--pin", "hunter4"],
            "values": "db:\n  login: hunter-five\n", "notify": "https://u:hunter6@chat.test/hooks/hunter7", "q": "hun\"ter8",
        }));
        learn(&ResourceType::of::<Secret>(), &json!({"data": {"key": STANDARD.encode("hunter nine")}}));
        let echoes = [
            "pony",
            "hunter2",
            "hunter3x",
            "hunter4",
            "hunter-five",
            "hunter6",
            "/hooks/hunter7",
            "hun\\\"ter8",
            "hunter nine",
            "aHVudGVyIG5pbmU=",
        ];
        for echo in echoes {
            assert_eq!(mask(&format!("cannot use '{echo}'.")), "cannot use '[masked]'.");
        }
    }

    #[test]
    fn what_an_error_is_about_stays() {
        learn_spec(json!({
            "engine": "postgres", "size": "100GiB", "region": "eu-west-1", "bucket": "shop-logs", "source": "orders-db",
            "pull": "IfNotPresent", "subnetId": "subnet-0abc", "password": "pony", "version": "v1.22.3",
            "driver": "disk.acme.test", "provisioner": "file.acme.test",
        }));
        let text = "postgres v1.22.3 orders-db: 100GiB of shop-logs in eu-west-1, subnet-0abc IfNotPresent ponytail \
            disk.acme.test file.acme.test";
        assert_eq!(mask(text), text);
    }

    #[test]
    fn parts_and_other_spellings_are_masked() {
        let earlier = json!({"spec": {"password": "hunterOld"}}).to_string();
        let spec = json!({
            "secrets": {"db": "hunterab"}, "pin": {"password": 84629173}, "a": "p<hunter>&1", "b": "https://hunterTok3n@git.test/v1/hunter99/a",
            "values": "root: \"hunter2 x&y\"", "c": "redis-cli -a hunterpassword", "d": "pg://u:hunter%40pw@h",
        });
        let ty = ResourceType { group: "acme.test".into(), ..ResourceType::default() };
        learn(
            &ty,
            &json!({"metadata": {"annotations": {"kopf.zalando.org/last-handled-configuration": earlier}}, "spec": spec}),
        );
        let echoes = r"hunterOld|hunterab|84629173|p\u003chunter\u003e\u00261|hunterTok3n|hunter99|hunter2 x&y|hunterpassword|hunter@pw";
        echoes.split('|').for_each(|echo| assert_eq!(mask(&format!("({echo})")), "([masked])"));
    }

    #[test]
    fn what_a_script_is_written_to_say_stays() {
        let logged = r#"level=error msg="could not clean up" error="bucket is not empty (token=hunter2)""#;
        let script = r#"login --phrase "red green blue" || echo "cannot reach the database as hunter3""#;
        learn_spec(json!({"command": ["sh", "-c", script], "args": [logged], "blob": "correct horse battery"}));
        assert!(
            mask(logged)
                .starts_with(r#"level=error msg="could not clean up" error="bucket is not empty (token=[masked]"#)
        );
        assert_eq!(mask("cannot reach the database as hunter3"), "cannot reach the database as [masked]");
        assert_eq!(mask("red green blue, correct horse battery"), "[masked], [masked]");
    }

    #[test]
    fn a_masked_key_still_gives_its_value_away() {
        learn_spec(json!({"secretKey": "password"}));
        assert_eq!(mask("with password=hunter2"), "with [masked]=[masked]");
    }

    #[test]
    fn a_name_is_no_echo() {
        learn_name("data-postgres-0");
        learn_spec(
            json!({"password": "postgres", "tlsSecret": "db-creds", "securityGroups": ["sg-0abc1234def"], "x": "vpc-0abc1234def"}),
        );
        let text = r#"data-postgres-0: secrets "db-creds" not found, and sg-0abc1234def is in vpc-0abc1234def"#;
        assert_eq!(mask(text), text);
    }

    proptest! {
        #![proptest_config(fixtures::seeded())]
        #[test]
        fn no_password_survives_in_any_text(password in fixtures::hostile(), around in fixtures::hostile()) {
            let password = format!("hunter{password}hunter");
            learn_spec(json!({"password": password}));
            let masked = mask(&format!("{around}{password}{around}"));
            prop_assert!(!masked.contains("hunter"), "{masked}");
        }
    }
}
