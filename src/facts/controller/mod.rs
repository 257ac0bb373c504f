//! Finds the controller behind a finalizer, and says what state it is in.

mod ability;
mod agent;
mod clues;
mod health;
mod search;
mod state;

use std::rc::Rc;

use super::{Case, View};
use crate::catalog::Entry;
pub use ability::handicap;
pub use agent::agents;
use clues::Clues;
pub use state::Controller;

pub async fn find(case: Case<'_>, finalizer: &str, entry: Option<&Entry>) -> Rc<Controller> {
    let whereabouts = entry.and_then(|entry| entry.controller.as_ref());
    let namespace = match whereabouts.map_or("", |whereabouts| whereabouts.namespace.as_str()) {
        "same" => case.object.namespace(),
        namespace => namespace,
    };
    let home = case.object.namespace();
    let kinds = whereabouts.map_or(&[][..], |whereabouts| &whereabouts.kinds);
    // The candidates are fetched while the events, which hold some of the clues, are still on their way.
    let ahead_of_need = View::new(case.survey);
    let (events, _) = tokio::join!(case.events(), search::candidates(&ahead_of_need, kinds, namespace, home));
    let clues = Clues::gather(case.object, finalizer, entry, events.as_deref().unwrap_or_default());
    case.once(&format!("{home}|{clues:?}"), async |view| {
        let candidates = search::candidates(view, kinds, namespace, home).await;
        health::assess(view, &clues, search::best(&clues, &candidates), &candidates, home).await
    })
    .await
}
