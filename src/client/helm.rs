//! Finds the records of Helm releases.

use indexmap::IndexSet;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};

use super::failure::Read;
use super::helm_record::Decoded;
use super::query::Query;
use super::reader::Reader;
use crate::model::{Object, ResourceType};

/// The last revision, which is the one that `helm uninstall` goes by.
pub struct StoredRelease {
    /// Only its metadata.
    pub record: Object,
    pub release: Decoded,
}

impl StoredRelease {
    /// Only its history was kept, and Helm deletes nothing more.
    pub fn is_uninstalled(&self) -> bool {
        self.record.label("status") == Some("uninstalled")
    }
}

impl Reader {
    /// The metadata of the records in Secrets and in ConfigMaps. `labels` narrows them down.
    async fn helm_records(&self, namespace: &str, labels: &[&str]) -> [Read<Vec<Object>>; 2] {
        let query = Query::within(namespace).labels([&["owner=helm"], labels].concat().join(",")).metadata();
        let list = async |ty| Ok(self.list(&ty, &query).await?.to_vec());
        tokio::join!(list(ResourceType::of::<Secret>()), list(ResourceType::of::<ConfigMap>())).into()
    }

    /// The releases whose records can be listed, each once.
    pub async fn helm_release_names(&self, namespace: &str) -> IndexSet<String> {
        let records = self.helm_records(namespace, &[]).await.into_iter().flatten().flatten();
        records.filter_map(|it| it.label("name").map(str::to_owned)).collect()
    }

    /// Secrets are Helm's default, and come first.
    pub async fn helm_release(&self, namespace: &str, name: &str) -> Read<Option<StoredRelease>> {
        let lists = self.helm_records(namespace, &[&format!("name={name}")]).await;
        let revision = |record: &&Object| record.label("version").and_then(|it| it.parse::<u64>().ok());
        let Some(record) = lists.iter().flatten().find_map(|all| all.iter().max_by_key(revision)) else {
            return lists.into_iter().try_for_each(|list| list.map(drop)).map(|()| None);
        };
        Ok(Some(StoredRelease { release: self.source.release(&record.id()).await?, record: record.clone() }))
    }
}
