//! Reads selectors as `-l` and `--field-selector` take them.

use kube::core::{Expression, Selector};

pub fn parse_labels(text: &str) -> Option<Selector> {
    let mut is_in_set = false;
    let ends_term = |character: char| {
        is_in_set = (is_in_set || character == '(') && character != ')';
        character == ',' && !is_in_set
    };
    text.split(ends_term).map(str::trim).filter(|term| !term.is_empty()).map(expression).collect()
}

/// Each term's path, whether it asks for equality, and its value.
pub fn parse_fields(text: &str) -> Option<Vec<(&str, bool, &str)>> {
    let terms = text.split(',').filter(|term| !term.is_empty()).map(|term| {
        let (path, value) = term.split_once("==").or(term.split_once('='))?;
        Some((path.trim_end_matches('!'), !path.ends_with('!'), value))
    });
    terms.collect()
}

fn expression(term: &str) -> Option<Expression> {
    let word = |text: &str| {
        let is_plain = text.trim().chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
        is_plain.then(|| text.trim().to_owned())
    };
    if let Some((start, values)) = term.split_once('(') {
        let values = values.strip_suffix(')')?.split(',').map(word).collect::<Option<_>>()?;
        return match start.split_whitespace().collect::<Vec<_>>()[..] {
            [key, "in"] => Some(Expression::In(word(key)?, values)),
            [key, "notin"] => Some(Expression::NotIn(word(key)?, values)),
            _ => None,
        };
    }
    Some(match (term.split_once("!="), term.split_once("==").or(term.split_once('=')), term.strip_prefix('!')) {
        (Some((key, value)), ..) => Expression::NotEqual(word(key)?, word(value)?),
        (_, Some((key, value)), _) => Expression::Equal(word(key)?, word(value)?),
        (.., Some(key)) => Expression::DoesNotExist(word(key)?),
        _ => Expression::Exists(word(term)?),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::fixtures;

    fn any_expression() -> impl Strategy<Value = Expression> {
        let word = || "[a-z][a-z0-9./-]{0,6}";
        let set = || prop::collection::btree_set(word(), 1..4);
        prop_oneof![
            (word(), set()).prop_map(|(key, values)| Expression::In(key, values)),
            (word(), set()).prop_map(|(key, values)| Expression::NotIn(key, values)),
            (word(), word()).prop_map(|(key, value)| Expression::Equal(key, value)),
            (word(), word()).prop_map(|(key, value)| Expression::NotEqual(key, value)),
            word().prop_map(Expression::Exists),
            word().prop_map(Expression::DoesNotExist),
        ]
    }

    proptest! {
        #![proptest_config(fixtures::seeded())]
        #[test]
        fn reads_back_what_kube_spells(terms in prop::collection::vec(any_expression(), 0..4), junk in fixtures::hostile()) {
            let selector: Selector = terms.into_iter().collect();
            prop_assert_eq!(parse_labels(&selector.to_string()), Some(selector));
            prop_assert_eq!(parse_labels(&format!("a=({junk}")), None);
        }
    }
}
