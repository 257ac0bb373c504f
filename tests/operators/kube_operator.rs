//! Cleans up after Buckets, on kube's runtime. `spec.cleanup` says how that goes.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind};
use kube::runtime::controller::{Action, Controller};
use kube::runtime::watcher;
use kube::{Client, ResourceExt};

const FINALIZER: &str = "storage.acme.test/cleanup";

fn buckets() -> ApiResource {
    ApiResource::from_gvk(&GroupVersionKind::gvk("storage.acme.test", "v1", "Bucket"))
}

async fn empty(bucket: &DynamicObject) -> io::Result<()> {
    let steps = match bucket.data["spec"]["cleanup"].as_str() {
        Some("fails") => return Err(io::Error::other("the storage API answered 503: maintenance window")),
        Some("slow") => 100_000,
        _ => 4,
    };
    for done in 1..steps {
        tracing::info!("Emptying the bucket: {done} of 100000 objects");
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    Ok(())
}

async fn reconcile(
    bucket: Arc<DynamicObject>,
    client: Arc<Client>,
) -> Result<Action, kube::runtime::finalizer::Error<io::Error>> {
    let api = Api::namespaced_with((*client).clone(), &bucket.namespace().unwrap(), &buckets());
    kube::runtime::finalizer(&api, FINALIZER, bucket, |event| async move {
        if let kube::runtime::finalizer::Event::Cleanup(bucket) = event {
            empty(&bucket).await?;
        }
        Ok(Action::await_change())
    })
    .await
}

#[tokio::main]
async fn main() {
    tracing_subscriber::fmt().init();
    let client = Client::try_default().await.unwrap();
    let api = Api::<DynamicObject>::all_with(client.clone(), &buckets());
    let retry = |_, error: &_, _| {
        tracing::warn!("reconcile failed: {error}");
        Action::requeue(Duration::from_secs(1))
    };
    Controller::new_with(api, watcher::Config::default(), buckets())
        .run(reconcile, retry, Arc::new(client))
        .for_each(async |_| ())
        .await;
}
