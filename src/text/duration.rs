//! Durations as kubectl's flags spell them: `90s`, `1h30m`, `1.5s`, `500ms`, or a bare number of seconds.

use std::time::Duration;

const SECOND: u128 = 1_000_000_000;
/// Go's limit, about 292 years. Anything below it can be added to a clock reading without overflow.
const MOST_NANOSECONDS: u128 = i64::MAX as u128;
/// Later digits are worth less than a nanosecond, even of a day.
const FRACTION_DIGITS: usize = 15;

/// Parses Go's duration syntax, plus `d` for days. Usable as a clap `value_parser`.
///
/// jiff's parser does not fit: it refuses `.5s` and `30m1h`, which kubectl takes, and takes `1 hour ago`.
pub fn parse(text: &str) -> Result<Duration, String> {
    if text.starts_with('-') {
        return Err("a duration cannot be negative".into());
    }
    let text = text.strip_prefix('+').unwrap_or(text);
    let nanoseconds = if text.bytes().all(|byte| byte.is_ascii_digit()) { scale(text, SECOND) } else { sum(text) };
    nanoseconds
        .ok_or("expected a duration such as 90s, 5m or 1h30m")
        .and_then(|total| if total > MOST_NANOSECONDS { Err("that duration is too long") } else { Ok(total) })
        .map(|total| Duration::from_nanos(total as u64))
        .map_err(Into::into)
}

fn sum(mut rest: &str) -> Option<u128> {
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut total = 0_u128;
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(|character| !is_numeric(character))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        total = total.saturating_add(scale(number, nanoseconds_in(unit)?)?);
        rest = tail;
    }
    Some(total)
}

fn nanoseconds_in(unit: &str) -> Option<u128> {
    Some(match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => 60 * SECOND,
        "h" => 3_600 * SECOND,
        "d" => 86_400 * SECOND,
        _ => return None,
    })
}

/// A decimal number times a unit, without the rounding of floats.
fn scale(number: &str, unit: u128) -> Option<u128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
        return None;
    }
    let fraction = fraction.get(..FRACTION_DIGITS).unwrap_or(fraction);
    let value = |digits: &str| {
        digits.bytes().fold(0_u128, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into()))
    };
    Some(value(whole).saturating_mul(unit).saturating_add(value(fraction) * unit / 10_u128.pow(fraction.len() as u32)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn reads_what_kubectl_reads() {
        for (text, milliseconds) in [
            ("0", 0),
            ("90", 90_000),
            ("+5s", 5_000),
            ("500ms", 500),
            ("1.5s", 1_500),
            (".5s", 500),
            ("1.s", 1_000),
            ("1h30m", 5_400_000),
            ("30m1h", 5_400_000),
            ("1.5h30m", 7_200_000),
            ("2000\u{b5}s", 2),
            ("1d", 86_400_000),
        ] {
            assert_eq!(parse(text), Ok(Duration::from_millis(milliseconds)), "{text}");
        }
    }

    #[test]
    fn says_why_it_refuses() {
        for text in ["", "s", ".s", "1.5", "1h30", "1 s", "1S", "1..5s", "1h-5m", "five"] {
            assert!(parse(text).unwrap_err().contains("such as"), "{text}");
        }
        assert!(parse("-1s").unwrap_err().contains("negative"));
        assert!(parse("2562048h").unwrap_err().contains("too long"));
        assert!(parse(&"9".repeat(60)).unwrap_err().contains("too long"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn parts_add_up(hours in 0..9_999_u64, minutes in 0..999_u64, milliseconds in 0..99_999_u64) {
            let text = format!("{hours}h{minutes}m{}.{:03}s", milliseconds / 1000, milliseconds % 1000);
            let expected = Duration::from_millis((hours * 60 + minutes) * 60_000 + milliseconds);
            prop_assert_eq!(parse(&text), Ok(expected));
        }

        #[test]
        fn any_text_is_refused_or_within_the_limit(text in "([0-9.]{0,45}(ns|\u{b5}s|s|h|d|\\PC)?){0,3}") {
            prop_assert!(parse(&text).unwrap_or_default().as_nanos() <= MOST_NANOSECONDS);
        }
    }
}
