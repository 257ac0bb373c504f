//! One object under examination.

use std::rc::Rc;
use std::time::Duration;

use k8s_openapi::api::core::v1::Event;

use super::view::View;
use crate::catalog::Entry;
use crate::client::{Query, Read};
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

    /// A dump may have some, where it does not have them all. That is reported as a gap too.
    pub async fn events(&self) -> Read<Rc<[Object]>> {
        let (ty, namespace) = (ResourceType::of::<Event>(), self.object.namespace());
        self.reader.events_of(self.object).await.or_else(|failure| {
            self.failed("list", &ty, namespace, &failure);
            let some =
                self.reader.in_hand(&ty, &Query::within(namespace).field("involvedObject.uid", self.object.uid()));
            if some.is_empty() { Err(failure) } else { Ok(some.into()) }
        })
    }
}
