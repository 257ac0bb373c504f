//! What follows from a repair: much more than the release of the object that led to it.

use indexmap::IndexSet;
use serde_json::Value;

use super::cascade::{Cascade, Further};
use super::scope::Scope;
use super::{direct, unsaid};
use crate::inspect::controller::backlog::Backlog;
use crate::inspect::nodes::machine::Machine;
use crate::inspect::{Case, ClusterContext, View, deployer};
use crate::model::{Action, Grade, Harm, HarmKind, Intent, Json, OUT_OF_SERVICE, Object, Stake};
use crate::text::words::{capitalize, count, list};

pub async fn of(cluster: &ClusterContext<'_>, Intent { action, object }: &Intent, scope: &Scope) -> Further {
    let view = View::new(cluster);
    let case = Case { view: &view, object };
    let (mut harms, going) = match action {
        Action::Start | Action::Restart { .. } => start(case, scope).await,
        Action::Fence => fence(case).await,
        _ => (drop_webhooks(object), Vec::new()),
    };
    let intents: Vec<Intent> = going.into_iter().map(|object| Intent { action: Action::Delete, object }).collect();
    let cascade = Cascade::of(cluster, &intents, scope, Grade::May).await;
    let further: Vec<Further> = intents.iter().map(|intent| cascade.after(intent)).collect();
    view.extend_unchecked(further.iter().flat_map(|it| it.unchecked.iter().cloned()));
    let news = unsaid(Harm::merged(further.iter().flat_map(|it| &it.harms)), &harms);
    harms.extend(news);
    let unknown = IndexSet::<&String>::from_iter(cascade.links().flat_map(|(_, link)| &link.unknown));
    harms.extend(
        unknown
            .iter()
            .filter(|_| *action != Action::Fence)
            .map(|what| Harm::new(HarmKind::StartsController, format!("{} is not known.", capitalize(what)))),
    );
    let undoers = deployer::undoers(case, action).await;
    harms.extend(undoers.iter().map(|who| Harm::new(HarmKind::MayBeUndone, format!("{who} may undo this."))));
    Further { harms, unchecked: view.into_unchecked() }
}

async fn start(case: Case<'_>, scope: &Scope) -> (Vec<Harm>, Vec<Object>) {
    let backlog = Backlog::of(case, scope.served_by(case.object), scope.may_repair).await;
    let (named, others): (Vec<&Object>, Vec<&Object>) = backlog.objects.iter().partition(|it| scope.names(it));
    let mut harms = Vec::new();
    if !named.is_empty() || others.is_empty() {
        let opening = format!("It then carries out {} for real: ", count(named.len(), "pending deletion"));
        harms.push(Harm::to(HarmKind::StartsController, opening, named, "."));
    }
    if !others.is_empty() {
        let (also, number) = (if harms.is_empty() { "then" } else { "also" }, count(others.len(), "pending deletion"));
        let opening = format!("It {also} carries out {number} that you did not name, for real: ");
        // What a custom resource stands for is mostly outside the cluster, where no cascade reaches.
        let (kind, closing) = match others.iter().all(|it| it.ty.is_built_in()) {
            true => (HarmKind::StartsController, "."),
            false => (HarmKind::Deletes { stake: Stake::Cleanup, is_named: false }, ". That may destroy data."),
        };
        harms.push(Harm::to(kind, opening, others, closing));
    }
    harms.push(Harm::new(HarmKind::StartsController, "If those were a mistake, stop here: see --rescue."));
    if !backlog.is_complete {
        harms.push(Harm::new(HarmKind::Unread, "It may have more to delete, which could not be listed."));
    }
    if backlog.is_guess {
        harms.push(Harm::new(HarmKind::StartsController, "That this is the right controller is only a guess."));
    }
    (harms, backlog.objects)
}

async fn fence(case: Case<'_>) -> (Vec<Harm>, Vec<Object>) {
    const CAVEAT: &str = "The machine must be switched off, which cannot be seen from here.";
    let Ok(Some(machine)) = Machine::of(&case, case.object).await else {
        let unread = "Its pods could not be listed. A stateful one would be replaced while it may still run.";
        return (vec![Harm::new(HarmKind::FencesNode, CAVEAT), Harm::new(HarmKind::Unread, unread)], Vec::new());
    };
    let cleared = machine.pods.iter().filter(|pod| pod.is_deleting() || !tolerates_fencing(pod));
    let machine = Machine { pods: cleared.cloned().collect(), node: machine.node };
    let mut harms = vec![match machine.pods.len() {
        0 => Harm::new(HarmKind::FencesNode, CAVEAT),
        _ => {
            let opening = format!("{CAVEAT} Kubernetes then detaches its volumes and deletes its pods: ");
            Harm::to(HarmKind::FencesNode, opening, &machine.pods, ".")
        }
    }];
    harms.extend(direct::second_writers(case, &machine).await);
    (harms, machine.pods)
}

fn tolerates_fencing(pod: &Object) -> bool {
    let fits = |toleration: &Value| {
        ["", OUT_OF_SERVICE].contains(&toleration.text("key"))
            && ["", "NoExecute"].contains(&toleration.text("effect"))
            && toleration.text("operator") == "Exists"
            && toleration["tolerationSeconds"].is_null()
    };
    pod.items("spec.tolerations").iter().any(fits)
}

fn drop_webhooks(configuration: &Object) -> Vec<Harm> {
    let names = list(configuration.items("webhooks").iter().map(|webhook| webhook.text("name")));
    vec![
        Harm::new(HarmKind::RemovesWebhooks, format!("The whole cluster stops calling {names}, for good.")),
        Harm::new(HarmKind::SkipsAdmission, "Writes that fail there today then go through unchecked."),
    ]
}
