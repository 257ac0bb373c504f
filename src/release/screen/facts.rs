//! The table below a headline: what bears out its cause, and what else there is. `-o wide` has the whole tree instead.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::headline::{Headline, in_short, source_name};
use crate::model::{Blocker, Diagnosis, Evidence, Hold, Source, group_by};
use crate::output::{Page, Worth, names};
use crate::text::words::{capitalize, count, list_up_to};

const FINALIZERS_SHOWN: usize = 2;
/// Of each kind of row. No screen has room for more.
const ROWS_TRIED: usize = 8;

pub struct Facts<'a> {
    pub alike: &'a [&'a Diagnosis],
    pub headline: &'a Headline<'a>,
    pub home: &'a str,
}

impl Facts<'_> {
    /// Those of the headline's cause.
    pub fn finalizers(&self) -> IndexSet<&String> {
        self.headline.locks.iter().filter_map(|it| it.finalizer()).collect()
    }

    pub fn write(&self, page: &mut Page<'_>) {
        let all = Vec::from_iter(self.alike.iter().flat_map(|it| it.all_blockers()));
        let own: HashSet<&str> = self.alike.iter().map(|it| it.object.uid.as_str()).collect();
        let (chain, ends): (Vec<&Blocker>, Vec<&Blocker>) = all.into_iter().partition(|it| it.hold == Hold::Chain);
        let between = names::distinct(chain.iter().map(|it| &it.object).filter(|it| !own.contains(it.uid.as_str())));
        if !between.is_empty() {
            page.optional(Worth::Context, |page| page.fact("Through", &names::named(page, &between, self.home)));
        }
        self.root_cause(page);

        let (causes, bystanders): (Vec<&Blocker>, Vec<&Blocker>) = ends.into_iter().partition(|it| it.is_at_fault());
        let is_told = |it: &&Blocker| self.headline.locks.first().is_some_and(|root| root.key == it.key);
        let causes = group_by(causes.into_iter().filter(|it| !is_told(it)), |it| &it.key);
        let label = if self.headline.locks.is_empty() { "Cause" } else { "Also" };
        let subject = |page: &Page<'_>, same: &[&Blocker]| match names::distinct(same.iter().map(|it| &it.object)) {
            objects if self.alike.len() == 1 && objects.iter().all(|it| own.contains(it.uid.as_str())) => None,
            objects => Some(names::named(page, &objects, self.home)),
        };
        for (position, same) in causes.iter().enumerate().take(ROWS_TRIED) {
            let lock = same[0];
            let finalizer = lock.finalizer().filter(|name| !lock.summary.contains(*name)).map(|_| lock.label.clone());
            let text =
                subject(page, same).or(finalizer).map_or(lock.summary.clone(), |it| format!("{it}: {}", lock.summary));
            let said = lock.evidence.iter().find(|it| it.heading.is_some() && lock.words().is_none());
            let worth = if position == 0 { Worth::Important } else { Worth::Useful };
            page.optional(worth, |page| page.fact(label, &followed_by(text, said)));
        }
        if causes.len() > ROWS_TRIED {
            page.fact(label, &format!("{} in all", count(causes.len(), "such cause")));
        }
        let root = self.headline.locks.first();
        for same in group_by(bystanders, |it| &it.label).iter().take(ROWS_TRIED) {
            let (lock, subject) = (same[0], subject(page, same));
            let said = lock.evidence.iter().find(|it| !it.is_primer);
            if said.is_none() && root.zip(subject.as_ref()).is_some_and(|(root, name)| root.gist().contains(name)) {
                continue;
            }
            let is_near = root.is_some_and(|root| root.below.iter().any(|it| it.label == lock.label));
            let text = subject.map_or(lock.label.clone(), |it| format!("{it}: {}", lock.label));
            let worth = if is_near { Worth::Useful } else { Worth::Context };
            page.optional(worth, |page| page.fact("Related", &followed_by(text, said)));
        }
        let is_new = |it: &&Evidence| root.iter().flat_map(|root| &root.evidence).all(|own| own.message != it.message);
        let elsewhere = chain.iter().copied().flat_map(|it| &it.evidence).filter(|it| !it.is_primer).filter(is_new);
        for same in group_by(elsewhere, |it| &it.message).iter().take(ROWS_TRIED) {
            page.optional(Worth::Detail, |page| page.fact(source_name(same[0].source), &in_short(same[0])));
        }
    }

    fn root_cause(&self, page: &mut Page<'_>) {
        let Some(root) = self.headline.locks.first() else { return };
        let finalizers = self.finalizers();
        if !finalizers.is_empty() {
            page.fact("Finalizer", &list_up_to(FINALIZERS_SHOWN, &finalizers));
            let purpose = root
                .evidence
                .iter()
                .filter(|it| it.is_primer && finalizers.len() == 1)
                .find_map(|it| it.brief.as_ref());
            purpose.into_iter().for_each(|purpose| page.optional(Worth::Detail, |page| page.fact("", purpose)));
        }
        let is_said = |it: &Evidence| self.headline.witness().is_some_and(|witness| witness.message == it.message);
        for evidence in root.evidence.iter().filter(|it| !it.is_primer && !is_said(it)).take(ROWS_TRIED) {
            let worth = if evidence.source == Source::Controller { Worth::Useful } else { Worth::Context };
            page.optional(worth, |page| page.fact(source_name(evidence.source), &in_short(evidence)));
        }
    }
}

fn followed_by(text: String, evidence: Option<&Evidence>) -> String {
    evidence.map_or(text.clone(), |it| format!("{text}. {}", capitalize(&in_short(it))))
}
