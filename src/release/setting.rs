//! All that stays the same throughout a run.

use super::options::Options;
use super::repairs::RepairMode;
use super::ui::Ui;
use crate::catalog::Catalog;
use crate::client::{Reader, Writer};
use crate::history::{Backup, Provenance, Receipt};
use crate::inspect::{ClusterContext, Purpose};
use crate::interrupt::Interrupt;

pub struct Session<'a> {
    pub reader: &'a Reader,
    pub writer: &'a Writer,
    pub catalog: &'a Catalog,
    pub ui: &'a dyn Ui,
    pub interrupt: &'a Interrupt,
    pub options: &'a Options,
    /// The context's name, or failing that the server's.
    pub context: &'a str,
    pub server: &'a str,
    /// The namespace that the command line implies.
    pub namespace: &'a str,
    pub provenance: &'a Provenance,
}

impl Session<'_> {
    pub fn cluster<'r>(&'r self, reader: &'r Reader, purpose: Purpose) -> ClusterContext<'r> {
        let now = reader.server_time();
        ClusterContext::new(reader, self.catalog, now.checked_add(self.options.clock_offset).unwrap_or(now), purpose)
    }

    pub fn backup(&self) -> Backup {
        Backup::new(self.options.backup_dir.clone(), Receipt::new(self.context, self.server, self.provenance))
    }

    pub(super) fn purpose(&self) -> Purpose {
        if self.options.is_reviewed() { Purpose::DryRun } else { Purpose::Release }
    }

    pub(super) fn repair_mode(&self) -> RepairMode {
        if self.options.repair {
            RepairMode::Only
        } else if self.purpose() == Purpose::Release && self.will_ask() && self.options.finalizers.is_empty() {
            RepairMode::Offered
        } else {
            RepairMode::Shown
        }
    }

    pub fn will_ask(&self) -> bool {
        !self.options.yes && self.ui.can_ask()
    }
}
