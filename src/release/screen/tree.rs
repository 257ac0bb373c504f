//! Draws the chain from an object down to what really holds it. Objects with one cause share one branch.

use std::collections::HashSet;

use crate::model::{Blocker, Evidence, ObjectRef, group_by, shape};
use crate::output::sections::shorten;
use crate::output::{Page, Tone, Worth, named, names};

/// From here on, further branches are only counted.
const BRANCHES_SHOWN: usize = 6;
const QUOTE_SHOWN: usize = 240;

pub struct Tree<'a, 'p> {
    page: &'a mut Page<'p>,
    /// The namespace that goes without saying.
    home: &'a str,
    said: HashSet<String>,
    /// Unlike `said`, these last for the whole run.
    primers: &'a mut HashSet<String>,
    branches: usize,
}

impl<'a, 'p> Tree<'a, 'p> {
    pub fn new(page: &'a mut Page<'p>, home: &'a str, primers: &'a mut HashSet<String>) -> Self {
        Self { page, home, said: HashSet::new(), primers, branches: 0 }
    }

    /// Draws `blockers` below their parents, whose UIDs are `parents`.
    pub fn draw(&mut self, indent: &str, blockers: &[&Blocker], parents: &HashSet<&str>) {
        let (own, others): (Vec<&Blocker>, Vec<&Blocker>) =
            blockers.iter().partition(|it| parents.contains(it.object.uid.as_str()));
        let own = group_by(own, |lock| (&lock.key, std::mem::discriminant(&lock.hold), &lock.label));
        let objects = group_by(others, |lock| &lock.object.uid);
        let alike = group_by(objects, |locks| shape(locks.iter().copied()));
        let branches: Vec<Vec<&Blocker>> =
            own.into_iter().chain(alike.iter().map(|objects| objects.concat())).collect();

        for (position, locks) in branches.iter().enumerate() {
            self.branches += 1;
            let is_crowded = self.branches > self.page.style.at_most(BRANCHES_SHOWN);
            // One object's own locks are few, and are what the steps are about.
            let is_own = parents.contains(locks[0].object.uid.as_str());
            if is_crowded && position > 0 && !(is_own && parents.len() == 1) {
                let (first, rest) = self.branch(indent, true);
                let name = named(self.page, &objects_of(&branches[position..].concat()), self.home);
                return self.page.write(&first, &rest, Tone::Plain, &format!("and {name}; -o wide shows them"));
            }
            let (first, rest) = self.branch(indent, position + 1 == branches.len());
            let ids = objects_of(locks);
            let uids: HashSet<&str> = ids.iter().map(|id| id.uid.as_str()).collect();
            let name = named(self.page, &ids, self.home);
            if is_own && uids.len() == parents.len() {
                self.page.write(&first, &rest, Tone::Plain, &locks[0].label);
                self.details(&rest, locks, &uids);
            } else if locks.iter().all(|lock| lock.label == locks[0].label) {
                self.page.write(&first, &rest, Tone::Plain, &format!("{name}: {}", locks[0].label));
                self.details(&rest, locks, &uids);
            } else {
                self.page.write(&first, &rest, Tone::Plain, &name);
                self.draw(&rest, locks, &uids);
            }
        }
    }

    /// The evidence of the first of `alike`, and what lies below them all.
    fn details(&mut self, indent: &str, alike: &[&Blocker], uids: &HashSet<&str>) {
        let below: Vec<&Blocker> = alike.iter().flat_map(|lock| &lock.below).collect();
        let is_wide = self.page.style.wide;
        let unsaid = alike[0].evidence.iter().filter(|it| is_wide || !it.is_primer).filter(|evidence| {
            let said = if evidence.is_primer { &mut *self.primers } else { &mut self.said };
            evidence.heading.is_some() || said.insert(evidence.message.clone())
        });
        for evidence in Vec::<&Evidence>::from_iter(unsaid) {
            let text = if is_wide { evidence.message.clone() } else { shorten(&evidence.message, QUOTE_SHOWN) };
            let example =
                if uids.len() > 1 { format!("For example, {}. ", alike[0].object.name) } else { String::new() };
            self.page.optional(Worth::Useful, |page| match &evidence.heading {
                Some(heading) => {
                    page.line(indent, &format!("{example}{heading}"));
                    page.line(&format!("{indent}  "), &text);
                }
                None => page.line(indent, &text),
            });
        }
        self.draw(indent, &below, uids);
    }

    fn branch(&self, indent: &str, is_last: bool) -> (String, String) {
        let (first, rest) = match (self.page.style.unicode, is_last) {
            (true, true) => ("└─ ", "   "),
            (true, false) => ("├─ ", "│  "),
            (false, true) => ("`- ", "   "),
            (false, false) => ("|- ", "|  "),
        };
        (format!("{indent}{first}"), format!("{indent}{rest}"))
    }
}

fn objects_of<'a>(locks: &[&'a Blocker]) -> Vec<&'a ObjectRef> {
    names::distinct(locks.iter().map(|lock| &lock.object))
}
