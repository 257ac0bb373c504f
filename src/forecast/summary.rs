//! A forecast in one sentence, for the screen and the report alike.

use indexmap::IndexSet;

use super::model::{Cure, Forecast, Proof};
use crate::impact::{Certainty, Destroyed};
use crate::model::{Affected, group_by};
use crate::output::names;
use crate::text::words::{count, list};

impl Proof {
    fn no_hang(&self) -> &'static str {
        "would not hang"
    }

    fn no_harm(&self) -> &'static str {
        "would not hang and destroys no disk"
    }

    fn all_clear(&self) -> &'static str {
        "Nothing would hold a deletion. --forecast shows what would go with it."
    }
}

/// For the report on an object that nobody has deleted.
pub fn forecast_headline(forecast: &Forecast) -> String {
    match forecast.proof().filter(|_| forecast.is_quiet()) {
        Some(proof) => proof.all_clear().into(),
        None => format!("A deletion {}. --forecast has the details and the safe order.", consequences(forecast)),
    }
}

/// Completes "deleting it …".
pub fn consequences(forecast: &Forecast) -> String {
    let later = forecast.hangs.iter().filter(|it| it.cure == Cure::Later);
    let later = group_by(later.map(|it| &it.object), |it| &it.uid).into_iter().map(|same| same[0]).collect::<Vec<_>>();
    let mut harms =
        Vec::from_iter((!later.is_empty()).then(|| format!("would leave {} to hang later", names::counted(&later))));
    for (certainty, verb) in [(Certainty::Will, "would"), (Certainty::May, "may"), (Certainty::Unread, "may")] {
        let kinds = group_by(forecast.destroys.iter().filter(|it| it.certainty == certainty), |it| &it.what);
        let counted = kinds.iter().map(|same| match certainty {
            Certainty::Unread => format!("{}s", same[0].what),
            _ => count(same.len(), &same[0].what),
        });
        harms.extend((!kinds.is_empty()).then(|| format!("{verb} destroy {}", list(counted))));
    }
    let seen = match forecast.proof() {
        _ if forecast.hangs.iter().any(|it| it.cure != Cure::Later) => {
            list(["would hang".to_owned()].iter().chain(&harms))
        }
        Some(proof) if harms.is_empty() => proof.no_harm().into(),
        Some(proof) => format!("{}, but {}", proof.no_hang(), list(harms)),
        None if harms.is_empty() => "meets no obstacle that can be seen".into(),
        None => list(harms),
    };
    let unknown = IndexSet::<&str>::from_iter(forecast.unknown.iter().map(|it| it.what.as_str()));
    let doubts = [
        unknown.first().map(|first| match unknown.len() {
            1 => format!("{first} is not known"),
            number => format!("{number} of its effects are not known"),
        }),
        (!forecast.unchecked.is_empty()).then(|| "not all could be checked".into()),
    ];
    match Vec::from_iter(doubts.into_iter().flatten()).join(", and ") {
        none if none.is_empty() => seen,
        doubts => format!("{seen}{} {doubts}", if forecast.is_quiet() { ", but" } else { ";" }),
    }
}

pub fn destruction(Destroyed { what, id, object, claim, certainty, .. }: &Destroyed, home: &str) -> String {
    let thing = if id.is_empty() { format!("the {what}") } else { format!("{what} {id}") };
    match claim {
        _ if *certainty == Certainty::Unread => {
            format!("any {what} behind {}: what would tell could not be read", object.seen_from(home))
        }
        Some(claim) => {
            let disk = Affected::Disk { volume: object.clone(), claim: Some(claim.clone()), id: id.clone() };
            format!("the data of {}", disk.seen_from(home))
        }
        None => format!("{thing} of {}", object.seen_from(home)),
    }
}
