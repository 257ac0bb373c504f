//! The risk policy: the only place where a harm becomes a risk.

use crate::model::{Action, Harm, HarmKind, Hold, Risk, Stake};

pub fn risk(harm: &Harm) -> Option<Risk> {
    use HarmKind::*;
    match harm.kind {
        DestroysDisk { is_named: true, is_in_use: false, skips_finalizer: false } => None,
        DestroysDisk { .. } => Some(Risk::DataLoss),
        Deletes { is_named: true, .. } | Deletes { stake: Stake::Nothing, .. } => None,
        // The skipped finalizer may have been there to prevent that, or to order it.
        Deletes { stake: Stake::Contents | Stake::Cleanup, .. } | DeletesKept => Some(Risk::DataLoss),
        SecondWriter | LosesVolume | Strands | SkipsSafeguard | DeletesUnasked { are_claims: true } => {
            Some(Risk::DataLoss)
        }
        Unread => Some(Risk::DataLoss),
        SkipsAdmission => Some(Risk::Admission),
        RemovesApi | StartsController | FencesNode | RemovesWebhooks => Some(Risk::ClusterWide),
        InterruptsWork | OverridesHold | SkipsDrain | StopsPod | DeletesUnasked { are_claims: false } => {
            Some(Risk::Interrupt)
        }
        SkipsCleanup | LeavesProcesses | LeavesDependents => Some(Risk::Leak),
        SkipsFormality | DropsLog | OmitsSecretValues | Finishes | MayBeUndone => None,
    }
}

/// What it costs to act against a hold.
pub fn overruling(hold: Hold, action: &Action) -> Option<Harm> {
    let (kind, sentence) = match hold {
        Hold::Progressing { .. } if *action == Action::ForceDelete => {
            (HarmKind::InterruptsWork, "Its orderly shutdown is cut short.")
        }
        Hold::Progressing { .. } => (HarmKind::InterruptsWork, "This cuts short work that may still finish by itself."),
        Hold::Protected => (HarmKind::OverridesHold, "This overrules a hold that is there on purpose."),
        Hold::Undecided if *action == Action::ForceDelete => {
            (HarmKind::InterruptsWork, "It may be shutting down in good order.")
        }
        Hold::Undecided => (HarmKind::OverridesHold, "This may overrule a hold that is there on purpose."),
        Hold::Stuck | Hold::Unknown | Hold::Chain | Hold::Blameless => return None,
    };
    Some(Harm::new(kind, sentence))
}
