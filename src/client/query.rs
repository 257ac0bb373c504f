//! What to read: which objects of a type, and how much of each.

use crate::model::{Object, ResourceType, escape};

/// How much of one object to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Whole,
    Metadata,
    /// The metadata, unless that takes much longer than other reads do.
    Glance,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub path: &'static str,
    pub is_equal: bool,
    pub value: String,
}

impl Field {
    fn spelled(&self) -> String {
        let value = self.value.replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\=");
        format!("{}{}{value}", self.path, if self.is_equal { "=" } else { "!=" })
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    /// Empty for all namespaces.
    pub namespace: String,
    pub labels: String,
    pub fields: Vec<Field>,
    /// As the user gave it. Only the server knows which fields a type has.
    pub field_selector: String,
    pub metadata_only: bool,
    pub deleting_only: bool,
    /// Diagnosis needs deleting objects whole. So where a sample of a long metadata list is all deleting, the list
    /// is read whole at once, rather than twice.
    pub may_be_all_deleting: bool,
    /// Names the test by which only some of the objects are kept, so that a recording can tell such lists apart.
    pub sieve: String,
    /// Read one page of this size, and no more.
    pub at_most: Option<usize>,
}

impl Query {
    pub fn within(namespace: &str) -> Self {
        Self { namespace: namespace.to_owned(), ..Self::default() }
    }

    #[must_use]
    pub fn labels(self, selector: impl Into<String>) -> Self {
        Self { labels: selector.into(), ..self }
    }

    #[must_use]
    pub fn field(mut self, path: &'static str, value: &str) -> Self {
        self.fields.push(Field { path, is_equal: true, value: value.into() });
        self
    }

    #[must_use]
    pub fn field_not(mut self, path: &'static str, value: &str) -> Self {
        self.fields.push(Field { path, is_equal: false, value: value.into() });
        self
    }

    #[must_use]
    pub fn metadata(self) -> Self {
        Self { metadata_only: true, ..self }
    }

    #[must_use]
    pub fn sieved(self, sieve: impl Into<String>) -> Self {
        Self { sieve: sieve.into(), ..self }
    }

    #[must_use]
    pub fn deleting(self) -> Self {
        Self { deleting_only: true, ..self }
    }

    #[must_use]
    pub fn at_most(self, count: usize) -> Self {
        Self { at_most: Some(count), ..self }
    }

    pub(super) fn has_selector(&self) -> bool {
        !(self.labels.is_empty() && self.fields.is_empty() && self.field_selector.is_empty()) || self.deleting_only
    }

    pub(super) fn path(&self, ty: &ResourceType, more: &[(&str, &str)]) -> String {
        let given = Some(self.field_selector.clone()).filter(|text| !text.is_empty());
        let fields = self.fields.iter().map(Field::spelled).chain(given).collect::<Vec<_>>().join(",");
        let selectors = [("labelSelector", self.labels.as_str()), ("fieldSelector", fields.as_str())];
        let given = selectors.iter().chain(more).filter(|(_, value)| !value.is_empty());
        let pairs: Vec<String> = given.map(|(key, value)| format!("{key}={}", escape(value))).collect();
        format!("{}?{}", ty.path(&self.namespace), pairs.join("&"))
    }
}

pub struct Listed {
    pub objects: Vec<Object>,
    pub resource_version: String,
}
