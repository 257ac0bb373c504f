//! When a dump was made. By any later clock, its Leases would have run out and its grace periods ended.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::model::{Json, Meta};

/// What it may take to collect a dump.
const SITTING: SignedDuration = SignedDuration::from_mins(10);
const LONG_SITTING: SignedDuration = SignedDuration::from_hours(1);
/// A Lease that is held is renewed well within this.
const RENEWAL: SignedDuration = SignedDuration::from_secs(20);

#[derive(Default)]
pub struct Clock {
    /// Of anything that has happened.
    newest: Option<Timestamp>,
    /// Of a node's report, or as the collector has noted it.
    heartbeat: Option<Timestamp>,
    /// By file, the newest renewal of a Lease.
    renewals: HashMap<usize, Timestamp>,
}

impl Clock {
    pub fn note(&mut self, file: usize, meta: &Meta, object: &Value) {
        let grace = SignedDuration::from_secs(meta.deletion_grace_period_seconds.unwrap_or_default());
        let deleted = meta.deletion_timestamp.and_then(|it| it.checked_sub(grace).ok());
        let of_event = ["lastTimestamp", "eventTime", "series.lastObservedTime"].map(|it| object.time(it));
        let conditions = object.items("status.conditions").iter();
        let changes = conditions.clone().map(|it| it.time("lastTransitionTime"));
        self.newest = changes.chain(of_event).chain([self.newest, meta.creation_timestamp, deleted]).max().flatten();
        // Many operators have such a field too, and set it only when they act.
        let reports =
            conditions.filter(|it| it["type"] == "Ready" && it["status"] == "True" && meta.namespace.is_empty());
        reports.filter_map(|it| it.time("lastHeartbeatTime")).for_each(|time| self.tick(time));
        if let Some(renewed) = object.time("spec.renewTime") {
            self.renewals.entry(file).and_modify(|it| *it = renewed.max(*it)).or_insert(renewed);
        }
    }

    pub fn tick(&mut self, time: Timestamp) {
        self.heartbeat = self.heartbeat.max(Some(time));
    }

    /// None if nothing in it keeps time. The newest thing that has happened may be long before the dump.
    pub fn time(&self) -> Option<Timestamp> {
        let newest = self.newest.max(self.heartbeat);
        let is_recent = |time: &Timestamp| newest.is_none_or(|newest| newest.duration_since(*time) <= SITTING);
        self.renewals.values().copied().max().filter(is_recent).or(self.heartbeat.filter(is_recent).and(newest))
    }

    /// Whether a Lease that looks run out at `time` may just have been fetched earlier.
    pub fn may_be_outdated(
        &self,
        time: Option<Timestamp>,
        file: usize,
        renewed: Timestamp,
        is_collected: bool,
    ) -> bool {
        let is_newest_there = self.renewals.get(&file).is_none_or(|newest| newest.duration_since(renewed) <= RENEWAL);
        let is_behind = |time: Timestamp| {
            let lag = time.duration_since(renewed);
            lag > RENEWAL && !(is_collected && lag > LONG_SITTING) && self.renewals.get(&file) != Some(&time)
        };
        is_newest_there && time.is_none_or(is_behind)
    }
}
