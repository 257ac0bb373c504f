//! The commands that fetch what a dump lacks, and how their output is known again.
//!
//! kubectl's output does not say what was asked for, so an empty list means nothing, and a list of all namespaces looks
//! like one of some. The name of the file says it, or the prompt line above the output.

use k8s_openapi::api::core::v1::Secret;

use super::types::{BUILT_IN, is_surely_served};
use crate::model::{Command, ResourceType, Word, group_by};

const EVERYWHERE: &str = "ALL";
/// A file's name has at most 255 bytes, of which a namespace takes 63.
const TYPES_BYTES: usize = 175;
pub const LOG_LINES: usize = 2000;
/// Nobody is asked for the values of Secrets, nor for their annotations, which can repeat those.
const WITHOUT_VALUES: &str = "jsonpath={'{'}apiVersion: v1, kind: SecretList, items: [{range .items[*]}{'{'}metadata: {'{'}\
    name: '{.metadata.name}', namespace: '{.metadata.namespace}', uid: '{.metadata.uid}', \
    deletionTimestamp: {.metadata.deletionTimestamp} , finalizers: {.metadata.finalizers} , \
    ownerReferences: {.metadata.ownerReferences} , labels: {.metadata.labels} }},{end}]}";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct LogId {
    pub namespace: String,
    pub pod: String,
    pub container: String,
    pub is_previous: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Want {
    /// Those of one `batch` can share a command. An empty namespace means all of them.
    List {
        word: String,
        batch: String,
        namespace: String,
    },
    Log(LogId),
}

impl Want {
    pub fn list(ty: &ResourceType, namespace: &str) -> Self {
        // A rule's own copy of a built-in type lacks the short names.
        let ty = BUILT_IN.iter().find(|it| it.is_kind(&ty.group, &ty.kind)).unwrap_or(ty);
        let word = match ty.short_names.first() {
            _ if ty.is_guessed || !ty.is_built_in() => ty.kubectl_name(),
            Some(short) => short.clone(),
            None => ty.plural.clone(),
        };
        let batch = match () {
            () if ty.is::<Secret>() || ty.is_guessed => word.clone(),
            () if is_surely_served(ty) => String::new(),
            () => ty.group.clone(),
        };
        Self::List { word, batch, namespace: if ty.namespaced { namespace.into() } else { String::new() } }
    }
}

/// All the objects of some types, as a `kubectl get` has asked for them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Request {
    pub types: Vec<String>,
    /// Empty for all of them. None for the context's, which is not known.
    pub namespace: Option<String>,
}

impl Request {
    pub fn of_file(stem: &str) -> Option<Self> {
        let (types, place) = stem.strip_prefix("list_")?.split_once('_')?;
        let namespace = Some(if place == EVERYWHERE { "" } else { place }.into());
        Some(Self { types: types.split('+').map(Into::into).collect(), namespace })
    }

    /// From kubectl's arguments. None if they may have picked only some of the objects.
    pub fn of_arguments(arguments: &str) -> Option<Self> {
        let (mut request, mut words) = (Self::default(), arguments.split(['=', ' ']).filter(|it| !it.is_empty()));
        while let Some(word) = words.next() {
            match word {
                "-n" | "--namespace" => request.namespace = request.namespace.or(Some(words.next()?.into())),
                "-A" | "--all-namespaces" => request.namespace = Some(String::new()),
                "-o" | "--output" | "--context" | "--kubeconfig" => _ = words.next(),
                "get" | "-oyaml" | "-ojson" | "--show-managed-fields" => {}
                _ if word.starts_with('-') || word.contains('/') || !request.types.is_empty() => return None,
                types => request.types = types.split(',').map(Into::into).collect(),
            }
        }
        Some(request)
    }
}

impl LogId {
    pub fn of_file(stem: &str) -> Option<Self> {
        match stem.strip_prefix("log_")?.split('_').collect::<Vec<_>>()[..] {
            [namespace, pod, container] => Some(Self::new([namespace, pod, container], false)),
            [namespace, pod, container, "previous"] => Some(Self::new([namespace, pod, container], true)),
            _ => None,
        }
    }

    pub fn new([namespace, pod, container]: [&str; 3], is_previous: bool) -> Self {
        Self { namespace: namespace.into(), pod: pod.into(), container: container.into(), is_previous }
    }

    fn command(&self) -> Command {
        let Self { namespace, pod, container, is_previous } = self;
        let file = format!("log_{namespace}_{pod}_{container}{}.log", if *is_previous { "_previous" } else { "" });
        let command = Command::new(["kubectl", "logs", pod, "-c", container]).within(namespace);
        let command =
            command.args(["--timestamps", &format!("--tail={LOG_LINES}")]).args(is_previous.then_some("--previous"));
        command.word(Word::Redirect).args([file])
    }
}

/// kubectl prints an empty list even where it is refused, so its errors go to the file too.
fn get(types: &[&str], namespace: &str) -> Command {
    let command =
        Command::new(["kubectl", "get", &types.join(",")]).args(namespace.is_empty().then_some("-A")).within(namespace);
    let (format, extension) = match types {
        ["secrets"] => (&["-o", WITHOUT_VALUES][..], "yaml"),
        _ => (&["-o", "json", "--show-managed-fields"][..], "json"),
    };
    let file =
        format!("list_{}_{}.{extension}", types.join("+"), if namespace.is_empty() { EVERYWHERE } else { namespace });
    command.args(format).word(Word::Redirect).args([file]).word(Word::WithErrors)
}

/// A name from a file must not become a flag, or a path.
fn is_a_name(word: &str) -> bool {
    !word.starts_with('-') && word.bytes().all(|it| it.is_ascii_alphanumeric() || b".-".contains(&it))
}

pub fn commands_for(wants: &[Want]) -> Vec<Command> {
    let (mut lists, mut logs): (Vec<[&str; 3]>, Vec<Command>) = Default::default();
    for want in wants {
        match want {
            Want::List { word, batch, namespace } => lists.push([namespace, batch, word]),
            Want::Log(id) if [&id.namespace, &id.pod, &id.container].iter().all(|it| is_a_name(it)) => {
                logs.push(id.command())
            }
            Want::Log(_) => {}
        }
    }
    lists.retain(|it| it.iter().all(|word| is_a_name(word)));
    lists.sort_unstable();
    lists.dedup();
    let everywhere = Vec::from_iter(lists.iter().filter(|it| it[0].is_empty()).map(|it| it[2]));
    lists.retain(|[namespace, _, word]| namespace.is_empty() || !everywhere.contains(word));
    let mut commands = Vec::new();
    for same in group_by(lists, |[namespace, batch, _]| (*namespace, *batch)) {
        let mut bytes = 0;
        let fits = |one: &&str, next: &&str| {
            bytes += one.len() + 1;
            bytes + next.len() <= TYPES_BYTES || std::mem::take(&mut bytes) == 0
        };
        commands.extend(Vec::from_iter(same.iter().map(|it| it[2])).chunk_by(fits).map(|types| get(types, same[0][0])));
    }
    [commands, logs].concat()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::fixtures;

    #[test]
    fn only_a_command_for_all_objects_is_a_request() {
        let request = |types: &[&str], namespace: Option<&str>| {
            Some(Request { types: types.iter().map(|it| (*it).into()).collect(), namespace: namespace.map(Into::into) })
        };
        assert_eq!(Request::of_arguments("-n a get po,pvc -o=yaml"), request(&["po", "pvc"], Some("a")));
        assert_eq!(Request::of_arguments("get po -A -oyaml"), request(&["po"], Some("")));
        assert_eq!(Request::of_arguments("get po -o yaml"), request(&["po"], None));
        for some in ["get po a b", "get po/a po/b", "get po -l a=b", "get po -o json | jq", "get -f a", "get po -n"] {
            assert_eq!(Request::of_arguments(some), None, "{some}");
        }
    }

    proptest! {
        #![proptest_config(fixtures::seeded())]
        #[test]
        fn a_file_s_name_gives_back_what_was_asked(
            words in prop::collection::btree_set("[a-z][a-z.]{8,60}", 1..20),
            namespace in prop_oneof!["[a-z]{0,63}", fixtures::hostile()],
        ) {
            let want = |word: &String| Want::List { word: word.clone(), batch: String::new(), namespace: namespace.clone() };
            let mut asked = Vec::new();
            for command in commands_for(&Vec::from_iter(words.iter().map(want))) {
                let line = command.plain();
                let file = line.rsplit(' ').next().unwrap();
                let request = Request::of_file(file.strip_suffix(".json").unwrap()).unwrap();
                prop_assert!(file.len() <= 255 && !file.contains('/') && request.namespace == Some(namespace.clone()));
                asked.extend(request.types);
            }
            prop_assert_eq!(asked, Vec::from_iter(words.into_iter().filter(|_| is_a_name(&namespace))));
        }
    }
}
