//! Hides what looks like a credential in text from the cluster.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

pub const HIDDEN: &str = "[masked]";

/// Compiles a pattern that is part of the source; a test that uses it proves it valid.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("patterns in the source are valid")
}

/// Secrets that give themselves away: lower-case text that must be present, which spares most lines the slower
/// pattern, and the pattern. Its group 1 is what precedes the secret, and group 2 what follows.
static SHAPES: [(&[&str], LazyLock<Regex>); 10] = [
    (
        &["password", "identified"],
        LazyLock::new(|| {
            pattern(r#"(\b(?:PASSWORD|password|(?i:identified (?:with \w+ )?by)) E?\\?')(?:[^']|'')+(')"#)
        }),
    ),
    (
        &["mysql", "mariadb"],
        LazyLock::new(|| pattern(r#"(\b(?:mysql|mariadb)[\w-]* (?:[^|;&]*? )??-p)(?:'[^']*'|[^\s"]+)()"#)),
    ),
    (
        &["hook"],
        LazyLock::new(|| pattern(r#"(://(?:hooks\.[^/\s]+/|[^\s"]+/(?:api/webhooks|webhookb2)/))[^\s"\\]+()"#)),
    ),
    (&["@tcp(", "@unix("], LazyLock::new(|| pattern(r"(\b\w+:)[^\s:]+(@(?:tcp|unix)\()"))),
    (
        &["--", "authorization"],
        LazyLock::new(|| {
            pattern(
                r#"(?i)(--[\w-]*(?:password|token|secret|api-key)\s+|authorization:\s+(?:token|apikey|digest)\s+)[^\s"]+()"#,
            )
        }),
    ),
    (&["@"], LazyLock::new(|| pattern(r"(://[^/\s:@]*:)[^\s/]+(@)"))),
    (
        &["bearer", "basic"],
        LazyLock::new(|| pattern(r"(?i)(\b(?:bearer|basic)\s+)(?:[\w.~+/=-]*[\d=_-][\w.~+/=-]*|[\w.~+/]{16,})()")),
    ),
    (&["eyj"], LazyLock::new(|| pattern(r"()\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*()"))),
    (
        &["akia", "asia", "_", "glpat-", "xox", "aiza", "ya29."],
        LazyLock::new(|| {
            let cloud = r"(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]+";
            pattern(&format!(
                r"()\b(?:{cloud}|gh[pousr]_\w{{20,}}|github_pat_\w+|glpat-[\w-]+|xox[a-z]-[\w-]+|sk_live_\w+)()"
            ))
        }),
    ),
    (&["private key"], LazyLock::new(|| pattern(r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(-----END|$)"))),
];

const KEY_STEMS: [&str; 8] = ["pass", "pwd", "secret", "token", "credential", "authorization", "sig", "key"];

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let words = "passw(?:or)?d|pwd|passphrase|secret|token|credentials?|authorization|signature";
    let value = r#"\\"[^\\]*\\"|"(?:[^"\\]|\\.)*"|'[^']*'|[^\s,;&"']+"#;
    pattern(&format!(
        r#"(?i)({words}|\bsig|[_-]pass|(?:api|access|account|private|secret|encryption|master|signing)[_-]?key)(\\?["']?\s?[=:]\s*)({value})"#
    ))
});

pub fn find(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_lowercase();
    let has_any = |needles: &[&str]| needles.iter().any(|needle| lower.contains(needle));
    let shaped = SHAPES.iter().filter(|(needles, _)| has_any(needles)).flat_map(|(_, shape)| shape.captures_iter(text));
    let shaped = shaped.filter_map(|found| Some(found.get(1)?.end()..found.get(2)?.start()));
    let assigned = has_any(&KEY_STEMS).then(|| ASSIGNMENT.captures_iter(text)).into_iter().flatten();
    shaped.chain(assigned.filter(|found| !is_prose(found)).filter_map(|found| Some(found.get(3)?.range()))).collect()
}

/// In "cannot get token: connection refused", the next word is the reason.
fn is_prose(found: &Captures<'_>) -> bool {
    let (key, separator, value) = (&found[1], &found[2], &found[3]);
    let is_word = value.trim_end_matches([':', '.']).chars().all(char::is_alphabetic)
        && (value.len() < 16 || value.ends_with(':'));
    let is_status = value.len() == 3 && value.bytes().all(|byte| byte.is_ascii_digit());
    // The kubelet's words for a volume that is called "token".
    let is_kind = separator.ends_with("\" : ") && ["secret", "configmap"].contains(&value);
    is_kind || (separator == ": " && (is_word || is_status) && !key.to_lowercase().contains(['p', '_']))
}

#[cfg(test)]
mod tests {
    use crate::mask::mask as hide;

    #[test]
    fn hides_credentials() {
        for line in [
            "dial postgres://app:hunter2@db:5432/x",
            "password=hunter2 user=x",
            "password: hunter",
            "DB_PASS=hunter2",
            "mysql -phunter1 -e x && mysql -phunter2",
            r#"{"password":"a\"hunter2"}"#,
            "ALTER USER app PASSWORD 'hunter 2'",
            "CREATE USER app IDENTIFIED BY 'hunter''2'",
            "exec mysql -u root -phunter2 shop",
            "Post https://hooks.chat.test/services/T0/hunter2: 403",
            "Authorization: Token hunter2",
            "dial root:hunter2@tcp(db:3306)/x",
            "ran psql --password hunter2 -h db",
            r#"{"api_key":"hunter 2","a":1}"#,
            r#"msg="{\"clientSecret\":\"hunter2\"}""#,
            "Authorization: Bearer hunter2.abc",
            "GET /blob?sv=1&sig=hunter2%3D&x=1",
            "AWS_SECRET_ACCESS_KEY=hunter2",
            "jwt eyJhunter2abcdef.abc.def end",
            "-----BEGIN RSA PRIVATE KEY-----\nhunter2",
        ] {
            let masked = hide(line);
            assert!(!masked.contains("hunter") && masked.contains("[masked]"), "{masked}");
        }
    }

    #[test]
    fn keeps_the_reason() {
        for line in [
            r#"cannot get secret: secrets "db" not found"#,
            "cannot refresh token: connection refused",
            "cannot fetch token: 401 Unauthorized",
            "failed to get credentials: NoCredentialProviders: no valid providers",
            r#"Code="LinkedAuthorizationFailed" Message="The client"#,
            "basic validation failed at https://example.com:443/a",
        ] {
            assert_eq!(hide(line), line);
        }
    }
}
