//! Finds the controller behind a finalizer, and says what state it is in.

mod access;
mod agent;
pub mod backlog;
mod clues;
mod grants;
mod health;
pub mod holdings;
mod rights;
mod search;
mod state;
pub mod supports;

use std::rc::Rc;

use super::case::Case;
use super::names::family;
use super::view::{Purpose, View};
use crate::catalog::Entry;
pub use access::missing_access;
pub use agent::agents;
use clues::Clues;
use search::{Basis, Found};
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
    let ahead_of_need = View::new(case.cluster);
    let (events, _) = tokio::join!(case.events(), search::candidates(&ahead_of_need, kinds, namespace, home));
    let clues = Clues::gather(case.object, finalizer, entry, events.as_deref().unwrap_or_default());
    let ty = &case.object.ty;
    // A finalizer under another domain is not that of whoever runs the type.
    let is_its_own = !ty.is_built_in() && (family(&clues.domain) == family(&ty.group) || !clues.domain.contains('.'));
    let by_rights = (is_its_own && clues.allows_a_guess() && case.purpose != Purpose::Listing).then(|| ty.qualified());
    case.once(&format!("{home}|{clues:?}|{by_rights:?}"), async |view| {
        let candidates = search::candidates(view, kinds, namespace, home).await;
        let found = search::best(&clues, &candidates);
        let is_lost = by_rights.is_some() && found.workloads.is_empty() && found.lease.is_none();
        let holders = if is_lost { rights::holders(view, ty).await } else { Vec::new() };
        let found = if is_lost {
            Found { workloads: holders.iter().collect(), lease: None, basis: Basis::Rights }
        } else {
            found
        };
        health::assess(view, &clues, found, &candidates, home).await
    })
    .await
}
