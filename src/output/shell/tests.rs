//! Each shell's rules are modelled here, strictly: a character that the shell would act on fails the test.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::model::fixtures::{hostile, seeded};
use crate::output::style::tests::style;

fn spell(shell: Shell, command: &Command) -> String {
    Style { shell, ..style() }.spell(command)
}

fn posix_words(line: &str) -> Vec<String> {
    let mut words: Vec<Vec<u8>> = vec![Vec::new()];
    let mut bytes = line.bytes();
    while let Some(byte) = bytes.next() {
        let word = words.last_mut().unwrap();
        match byte {
            b' ' => words.push(Vec::new()),
            b'\\' => word.push(bytes.next().unwrap()),
            b'\'' => word.extend(bytes.by_ref().take_while(|byte| *byte != b'\'')),
            b'"' => word.extend(
                bytes.by_ref().take_while(|byte| *byte != b'"').inspect(|byte| assert!(!b"$`\\!".contains(byte))),
            ),
            b'$' => {
                assert_eq!(bytes.next(), Some(b'\''));
                while let Some(byte) = bytes.next().filter(|byte| *byte != b'\'') {
                    word.push(match (byte == b'\\').then(|| bytes.next().unwrap()) {
                        Some(digit @ b'0'..=b'3') => {
                            bytes.by_ref().take(2).fold(digit - b'0', |code, digit| code * 8 + (digit - b'0'))
                        }
                        escaped => escaped.unwrap_or(byte),
                    });
                }
            }
            _ => word
                .extend(Some(byte).inspect(|byte| assert!(byte.is_ascii_alphanumeric() || b"-_./:=".contains(byte)))),
        }
    }
    words.into_iter().map(|word| String::from_utf8(word).unwrap()).collect()
}

/// How a Windows program splits its command line.
fn windows_words(line: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let (mut is_quoted, mut backslashes) = (false, 0);
    for character in line.chars().chain([' ']) {
        let word = words.last_mut().unwrap();
        if character == '\\' {
            backslashes += 1;
            continue;
        }
        *word += &"\\".repeat(if character == '"' { backslashes / 2 } else { backslashes });
        match character {
            '"' if backslashes % 2 == 0 => is_quoted = !is_quoted,
            ' ' | '\t' if !is_quoted => words.push(String::new()),
            _ => word.push(character),
        }
        backslashes = 0;
    }
    words.pop();
    words
}

fn cmd_words(line: &str) -> Vec<String> {
    let (mut passed, mut is_quoted) = (String::new(), false);
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        assert!(!"%!".contains(character) && (is_quoted || !"&|<>()".contains(character)), "{line}");
        is_quoted ^= character == '"';
        passed.push(if character == '^' && !is_quoted { characters.next().unwrap() } else { character });
    }
    windows_words(&passed)
}

fn powershell_values(line: &str) -> Vec<String> {
    let is_single = |c: &char| "'\u{2018}\u{2019}\u{201a}\u{201b}".contains(*c);
    let is_double = |c: &char| "\"\u{201c}\u{201d}\u{201e}".contains(*c);
    let mut values = vec![String::new()];
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        let value = values.last_mut().unwrap();
        match character {
            ' ' => values.push(String::new()),
            '\'' => value.extend(std::iter::from_fn(|| {
                characters.next().and_then(|c| if is_single(&c) { characters.next_if(is_single) } else { Some(c) })
            })),
            '"' => {
                while let Some(inner) = characters.next().filter(|c| !is_double(c)) {
                    value.push(match inner {
                        '`' => characters.next().unwrap(),
                        '$' => {
                            let expression: String = characters.by_ref().take_while(|c| *c != ')').collect();
                            char::from_u32(expression.strip_prefix("([char]").unwrap().parse().unwrap()).unwrap()
                        }
                        _ => inner,
                    });
                }
            }
            _ => value.extend(Some(character).inspect(|c| assert!(c.is_ascii_alphanumeric() || "-_./:=".contains(*c)))),
        }
    }
    values
}

/// The old rules put quotes around a value with white space outside quotes, and escape nothing.
fn legacy_words(values: &[String]) -> Vec<String> {
    let wrap = |value: &String| {
        let (mut is_quoted, mut previous) = (false, ' ');
        let needs_quotes = value.chars().any(|character| {
            is_quoted ^= character == '"' && previous != '\\';
            previous = character;
            character.is_whitespace() && !is_quoted
        });
        if needs_quotes { format!("\"{value}\"") } else { value.clone() }
    };
    windows_words(&values.iter().map(wrap).collect::<Vec<_>>().join(" "))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..seeded() })]

    #[test]
    fn posix_round_trip(words in prop::collection::vec(hostile(), 1..4)) {
        let line = spell(Shell::Posix, &Command::new(&words));
        prop_assert!(!line.contains(is_unprintable));
        prop_assert_eq!(posix_words(&line), words);
    }

    #[test]
    fn cmd_round_trip(words in prop::collection::vec(hostile(), 1..3)) {
        let line = spell(Shell::Cmd, &Command::new(&words));
        if words.concat().contains(is_unprintable) {
            prop_assert!(line.starts_with("rem "));
        } else {
            prop_assert_eq!(cmd_words(&line), words);
        }
    }

    #[test]
    fn powershell_round_trip_under_both_rules(words in prop::collection::vec(hostile(), 1..4)) {
        let line = spell(Shell::Powershell, &Command::new(&words));
        prop_assert!(!line.contains(is_unprintable));
        let forced = line.strip_prefix("& { $PSNativeCommandArgumentPassing = 'Legacy'; ").and_then(|rest| rest.strip_suffix(" }"));
        let values = powershell_values(forced.unwrap_or(&line));
        prop_assert_eq!(&legacy_words(&values), &words);
        prop_assert!(forced.is_some() || values == words);
    }

    #[test]
    fn a_patch_reads_back_as_the_same_json(value in hostile()) {
        let patch = json!([{"op": "test", "value": value}]);
        prop_assert_eq!(serde_saphyr::from_str::<Value>(&flow_yaml(&patch)).unwrap(), patch);
    }
}

#[test]
fn an_ordinary_patch_is_spelled_alike_in_every_shell() {
    let command = Command::new(["kubectl"]).json_patch(vec![json!({"op": "remove", "path": "/metadata/finalizers/0"})]);
    for shell in [Shell::Posix, Shell::Powershell, Shell::Cmd] {
        assert_eq!(
            spell(shell, &command),
            r#"kubectl --type=json -p "[{'op': 'remove', 'path': '/metadata/finalizers/0'}]""#
        );
    }
}

#[test]
fn git_bash_is_kept_from_rewriting_paths() {
    let command = Command::new(["kubectl", "get"]).word(Word::Pipe).args(["kubectl", "--raw", "/api/v1"]);
    assert_eq!(
        Style { is_msys: true, ..style() }.spell(&command),
        "kubectl get | MSYS_NO_PATHCONV=1 kubectl --raw /api/v1"
    );
}
