//! Keeps the first answer to each read, for `--record`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::file::{Answer, Doubts, File, KIND, Log, Type, VERSION};
use crate::client::{Discovery, Failure, Read};
use crate::mask::{Redactor, Wanted, mask};
use crate::model::{Object, ObjectRef, ResourceType};

/// What a recording is about.
pub struct Subject<'a> {
    pub context: &'a str,
    pub namespace: &'a str,
    pub targets: &'a [ObjectRef],
    pub helm_release: Option<&'a str>,
    pub clock_offset: Duration,
    pub wanted: &'a Wanted,
    /// Whether a line of a log can matter although it names nothing that is being deleted.
    pub is_telling: fn(&str) -> bool,
}

#[derive(Default)]
pub struct Recorder(RefCell<Notes>);

#[derive(Default)]
struct Notes {
    time: Option<Timestamp>,
    minor_version: Option<u32>,
    /// By type, namespace and name, with whether each is whole.
    objects: BTreeMap<(String, String, String), (Object, bool)>,
    logs: Vec<Log>,
    reads: BTreeMap<String, Answer>,
    /// By request, the type of a dry run's reply.
    replies: BTreeMap<String, Rc<ResourceType>>,
    is_closed: bool,
}

impl Recorder {
    /// Returns whether it is the first answer.
    pub fn answer<T>(&self, key: String, now: Timestamp, result: &Read<T>, reply: impl FnOnce(&T) -> Value) -> bool {
        let mut notes = self.0.borrow_mut();
        if notes.is_closed || notes.reads.contains_key(&key) {
            return false;
        }
        notes.time.get_or_insert(now);
        let failure = result.as_ref().err().cloned();
        notes.reads.insert(key, Answer { failure, reply: result.as_ref().map(reply).unwrap_or_default() });
        true
    }

    pub fn dry_run(&self, key: String, ty: Rc<ResourceType>, now: Timestamp, result: &Read<Value>) {
        if self.answer(key.clone(), now, result, Value::clone) {
            self.0.borrow_mut().replies.insert(key, ty);
        }
    }

    pub fn object(&self, object: &Object, is_whole: bool) {
        let mut notes = self.0.borrow_mut();
        let key = (object.ty.qualified(), object.namespace().into(), object.name().into());
        let fullness = |object: &Object, is_whole: bool| (is_whole, !object.body.is_null());
        let is_news = notes
            .objects
            .get(&key)
            .is_none_or(|(known, was_whole)| fullness(known, *was_whole) < fullness(object, is_whole));
        if is_news && !notes.is_closed {
            notes.objects.insert(key, (object.clone(), is_whole));
        }
    }

    pub fn log(&self, pod: &Object, container: &str, previous: bool, text: &str) {
        let (namespace, pod) = (pod.namespace().into(), pod.name().into());
        self.0.borrow_mut().logs.push(Log {
            namespace,
            pod,
            container: container.into(),
            previous: Some(previous),
            text: text.into(),
        });
    }

    pub fn minor_version(&self, minor: Option<u32>) {
        self.0.borrow_mut().minor_version = minor;
    }

    /// What is read after a write or a wait is of another moment.
    pub fn close(&self) {
        self.0.borrow_mut().is_closed = true;
    }

    /// `position` gives the order in which objects are listed, where that is not by name.
    pub fn finish(
        &self,
        discovery: &Discovery,
        subject: &Subject<'_>,
        position: &dyn Fn(&Object) -> Option<usize>,
        doubts: Option<&Doubts>,
    ) -> Value {
        let Notes { time, minor_version, objects, mut logs, mut reads, replies, .. } = self.0.take();
        let mut objects: Vec<(Object, bool)> = objects.into_values().collect();
        objects.sort_by_cached_key(|(it, _)| position(it));
        let read = objects.iter().flat_map(|(it, _)| [it.name(), it.namespace()].map(str::to_owned));
        let mut redactor =
            Redactor::new(read.chain(reads.keys().flat_map(|key| asked_for(key))).collect(), subject.wanted);
        let mut redacted = |object: &Object| {
            let mut body =
                if object.body.is_null() { json!({"metadata": *object.meta}) } else { (*object.body).clone() };
            (body["apiVersion"], body["kind"]) = (object.ty.api_version().into(), object.ty.kind.as_str().into());
            redactor.object(&object.ty, body)
        };
        let [whole, outlines]: [Vec<Value>; 2] =
            [true, false].map(|wanted| objects.iter().filter(|it| it.1 == wanted).map(|it| redacted(&it.0)).collect());
        for (key, answer) in &mut reads {
            if let Some(ty) = replies.get(key) {
                answer.reply = redactor.object(ty, answer.reply.take());
            }
            match &mut answer.failure {
                Some(Failure::Status { message, .. }) => *message = mask(message),
                // These have the server's address in them.
                Some(Failure::Connection { cause, next_step }) => {
                    (*cause, *next_step) = ("the connection failed".into(), String::new())
                }
                _ => {}
            }
        }
        let going: Vec<&str> = objects.iter().filter(|it| it.0.is_deleting()).map(|it| it.0.name()).collect();
        let is_of_use = |line: &&str| (subject.is_telling)(line) || going.iter().any(|name| line.contains(name));
        for log in &mut logs {
            log.text = log.text.lines().filter(is_of_use).map(|line| mask(line) + "\n").collect();
        }
        let time = time.unwrap_or_else(Timestamp::now);
        let types = discovery.types.iter().map(|ty| Type {
            api_version: ty.api_version(),
            kind: ty.kind.clone(),
            plural: ty.plural.clone(),
            namespaced: ty.namespaced,
            short_names: ty.short_names.clone(),
            categories: ty.categories.clone(),
            transient: !ty.stored,
            guessed: ty.is_guessed,
        });
        let doubts = doubts.map(|all| {
            let lacks = objects.iter().filter_map(|(it, _)| Some((it.uid().into(), all.lacks.get(it.uid())?.clone())));
            Doubts { is_timeless: all.is_timeless, lacks: lacks.collect() }
        });
        json!(File {
            api_version: VERSION.into(),
            kind: KIND.into(),
            tool_version: env!("CARGO_PKG_VERSION").into(),
            time: time.checked_add(subject.clock_offset).unwrap_or(time),
            context: subject.context.into(),
            namespace: Some(subject.namespace.into()),
            targets: subject.targets.iter().map(|target| json!(target)).collect(),
            helm_release: subject.helm_release.map(Into::into),
            minor_version,
            objects: whole,
            outlines,
            logs,
            reads: Some(reads.into_iter().collect()),
            types: types.collect(),
            failed_groups: discovery.failed.clone(),
            doubts,
            ..File::default()
        })
    }
}

/// The names in a request's path and selectors.
fn asked_for(key: &str) -> Vec<String> {
    let decoded = percent_encoding::percent_decode_str(key).decode_utf8_lossy();
    decoded.split(['/', '=', ',', '&', '?', ' ']).map(str::to_owned).collect()
}
