//! One Event for each object that was written to, so that the cluster itself says who did what.

use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use futures::{StreamExt, stream};
use http::Method;
use indexmap::IndexSet;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::receipt::Provenance;
use crate::client::{Failure, Read, Writer};
use crate::model::{EVENT_SOURCE, Json, Leftover, ObjectRef, Write, escape, group_by};
use crate::text::printable::printable;

/// The server's limits, in bytes.
const MAX_NOTE: usize = 1024;
const MAX_INSTANCE: usize = 128;
const PATIENCE: Duration = Duration::from_secs(5);
const AT_A_TIME: usize = 16;
/// Where Kubernetes keeps the Events of cluster-scoped objects. A namespace that is being deleted takes none.
const SHELTER: &str = "default";

/// One write that went through.
pub struct Change {
    pub object: ObjectRef,
    pub action: &'static str,
    pub summary: String,
    pub why: String,
    pub leftovers: Vec<Leftover>,
    /// Its namespace was there only for the write.
    pub is_homeless: bool,
}

/// Both APIs store the same Events. The built-in `admin` role grants only the core one.
#[derive(Clone, Copy)]
enum Api {
    Events,
    Core,
}

struct Announcer<'a> {
    writer: &'a Writer,
    who: String,
    run: String,
    time: Timestamp,
    /// The latest failure.
    failure: RefCell<Option<Failure>>,
}

/// `folder` is the run's own. The error says why some object has no Event.
pub async fn announce(
    writer: &Writer,
    by: &Provenance,
    folder: Option<&Path>,
    changes: Vec<Change>,
) -> Result<(), String> {
    let Some(first) = changes.first() else { return Ok(()) };
    let run = folder.and_then(Path::file_name).map_or(EVENT_SOURCE.into(), |name| name.to_string_lossy().into_owned());
    let who = who(writer, by, &first.object).await;
    let announcer = Announcer { writer, who, run, time: Timestamp::now(), failure: RefCell::default() };
    let objects = group_by(changes, |it| it.object.path()).into_iter().enumerate();
    let by_home = group_by(objects, |(_, same)| (same[0].object.namespace.clone(), same[0].is_homeless));
    stream::iter(&by_home).for_each_concurrent(AT_A_TIME, |objects| announcer.of_one_namespace(objects)).await;
    let why = |failure: Failure| if failure.is_forbidden() { "forbidden".into() } else { failure.to_string() };
    announcer.failure.into_inner().map_or(Ok(()), |failure| Err(why(failure)))
}

/// The name that the server knows the user by, which it tells from Kubernetes 1.28.
async fn who(writer: &Writer, by: &Provenance, about: &ObjectRef) -> String {
    let body = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"});
    let review = post(writer, about, "/apis/authentication.k8s.io/v1/selfsubjectreviews".into(), body).await;
    let user = review.as_ref().ok().and_then(|it| it.at("status.userInfo.username").as_str()).unwrap_or(&by.user);
    by.login.as_ref().map_or(user.into(), |login| format!("{user} (logged in as {login})"))
}

async fn post(writer: &Writer, about: &ObjectRef, path: String, body: Value) -> Read<Value> {
    let sent = writer.send(Write { object: about.clone(), method: Method::POST, path, body });
    tokio::time::timeout(PATIENCE, sent).await.unwrap_or(Err(Failure::Timeout(PATIENCE)))
}

impl Announcer<'_> {
    /// The first object finds a way that the server takes, and the others follow it.
    async fn of_one_namespace(&self, objects: &[(usize, Vec<Change>)]) {
        let Some((first @ (_, changes), rest)) = objects.split_first() else { return };
        let home = Some(changes[0].object.namespace.as_str()).filter(|it| !it.is_empty() && !changes[0].is_homeless);
        let places: IndexSet<&str> = home.into_iter().chain([SHELTER]).collect();
        let mut sent = Ok(());
        for way in places.into_iter().flat_map(|place| [(place, Api::Events), (place, Api::Core)]) {
            sent = self.send(first, way).await;
            match &sent {
                Ok(()) => {
                    let follow = async |object| self.note(self.send(object, way).await);
                    return stream::iter(rest).for_each_concurrent(AT_A_TIME, follow).await;
                }
                Err(failure) if matches!(failure.code(), Some(403 | 404)) => {}
                Err(_) => break,
            }
        }
        self.note(sent);
    }

    fn note(&self, sent: Read<()>) {
        sent.unwrap_or_else(|failure| drop(self.failure.replace(Some(failure))));
    }

    async fn send(&self, (number, changes): &(usize, Vec<Change>), (namespace, api): (&str, Api)) -> Read<()> {
        // A server that has stopped answering must not be waited for once for each object.
        if let Some(silence) = self.failure.borrow().clone().filter(Failure::is_silence) {
            return Err(silence);
        }
        let (root, [about, note, source]) = match api {
            Api::Events => ("/apis/events.k8s.io/v1", ["regarding", "note", "reportingController"]),
            Api::Core => ("/api/v1", ["involvedObject", "message", "reportingComponent"]),
        };
        let event = json!({
            "metadata": {"name": format!("{EVENT_SOURCE}.{:x}.{number}", self.time.as_nanosecond())},
            "eventTime": self.time.strftime("%Y-%m-%dT%H:%M:%S%.6fZ").to_string(),
            "type": "Normal",
            "reason": "Unstick",
            "action": changes[0].action,
            "reportingInstance": cut(self.run.clone(), MAX_INSTANCE),
            about: changes[0].object,
            note: self.words(changes),
            source: EVENT_SOURCE,
        });
        let path = format!("{root}/namespaces/{}/events", escape(namespace));
        post(self.writer, &changes[0].object, path, event).await.map(drop)
    }

    /// What a cut can spare comes last.
    fn words(&self, changes: &[Change]) -> String {
        let what = changes.iter().map(|it| format!("{}.", it.summary));
        let left = changes.iter().flat_map(|it| &it.leftovers).map(|it| format!("May stay behind: {it}."));
        let why = changes.iter().filter(|it| !it.why.is_empty()).map(|it| format!("Why: {}.", it.why));
        let all: IndexSet<String> =
            [format!("By {}:", self.who)].into_iter().chain(what).chain(left).chain(why).collect();
        cut(printable(&Vec::from_iter(all).join(" ")), MAX_NOTE)
    }
}

fn cut(mut text: String, bytes: usize) -> String {
    text.truncate(text.floor_char_boundary(bytes));
    text
}
