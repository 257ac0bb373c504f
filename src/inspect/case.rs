//! One object under examination.

use std::rc::Rc;
use std::time::Duration;

use k8s_openapi::api::core::v1::Event;

use super::view::View;
use crate::catalog::Entry;
use crate::client::Read;
use crate::model::{Object, ResourceType};

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub view: &'a View<'a>,
    pub object: &'a Object,
}

impl<'a> std::ops::Deref for Case<'a> {
    type Target = View<'a>;

    fn deref(&self) -> &Self::Target {
        self.view
    }
}

impl Case<'_> {
    pub fn age(&self) -> Duration {
        self.view.age_of(self.object).unwrap_or_default()
    }

    pub fn entry(&self, finalizer: &str) -> Option<Rc<Entry>> {
        self.catalog.find(finalizer, &self.object.ty)
    }

    pub async fn events(&self) -> Read<Rc<[Object]>> {
        let events = self.reader.events_of(self.object).await;
        events
            .inspect_err(|failure| self.failed("list", &ResourceType::of::<Event>(), self.object.namespace(), failure))
    }
}
