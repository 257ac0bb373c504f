//! Finds the controller behind a finalizer, and says what state it is in.

mod access;
mod agent;
pub mod backlog;
mod candidates;
mod clues;
mod health;
pub mod holdings;
mod rights;
mod search;
mod state;
pub mod supports;

use std::rc::Rc;

use super::case::Case;
use super::names::family;
use super::view::View;
use crate::model::ResourceType;
pub use access::{MissingAccess, missing_access};
pub use agent::agents;
use candidates::candidates;
use clues::Clues;
pub use state::Controller;

pub async fn find(case: Case<'_>, finalizer: &str) -> Rc<Controller> {
    let (ty, home) = (&case.object.ty, case.object.namespace());
    let clues = Clues::gather(case.object, finalizer, case.entry(finalizer).as_deref());
    case.once(&format!("{}|{clues:?}", ty.path(home)), async |view| {
        let runs = if clues.allows_a_guess() { types_that_it_runs(view, &clues, ty) } else { Vec::new() };
        // Many may change a built-in type, so its rights count only beside the program that added the finalizer.
        let program = clues.manager.as_ref().filter(|_| runs.is_empty() && clues.allows_a_guess());
        let runs = if program.is_some() { vec![ty.clone()] } else { runs };
        let (mut pool, mut holders) =
            tokio::join!(candidates(view, &clues.known, home, false), rights::holders(view, &runs, ty, home));
        holders.retain(|(_, workload)| program.is_none_or(|it| search::runs(workload, it)));
        let mut found = search::best(&clues, &pool, &holders);
        if found.workloads.is_empty() && !clues.known.sidecar.is_empty() && !clues.driver.is_empty() {
            pool = candidates(view, &clues.known, home, true).await;
            found = search::best(&clues, &pool, &holders);
        }
        // Its rights may be among what a dump lacks.
        pool.is_complete &= !view.reader.is_partial() || runs.is_empty() || rights::can_be_read(view).await;
        health::assess(view, &clues, &found, &pool, home).await
    })
    .await
}

/// The object's own type or, for a finalizer under another domain, the types of that domain.
fn types_that_it_runs(view: &View<'_>, clues: &Clues, ty: &Rc<ResourceType>) -> Vec<Rc<ResourceType>> {
    let is_of_its_domain = |ty: &&Rc<ResourceType>| !ty.is_built_in() && family(&ty.group) == family(&clues.domain);
    let names_no_maker = !clues.domain.contains('.') || clues.owner.is_some();
    if is_of_its_domain(&ty) || (names_no_maker && !ty.is_built_in() && !clues.is_foreign) {
        return vec![ty.clone()];
    }
    view.reader.discovery.stored().filter(is_of_its_domain).cloned().collect()
}
