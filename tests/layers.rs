//! Holds the source to the layers of `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// An arrow also allows what lies beyond it. Any other top-level module is a base, which all may use.
const ARROWS: [(&str, &[&str]); 11] = [
    ("cli", &["forecast", "rescue"]),
    ("forecast", &["release"]),
    ("rescue", &["release"]),
    ("release", &["diagnose", "history"]),
    ("history", &["output"]),
    ("output", &["client"]),
    ("diagnose", &["impact"]),
    ("impact", &["inspect"]),
    ("inspect", &["client", "catalog"]),
    ("client", &[]),
    ("catalog", &[]),
];

/// Within a layer: what must stay pure, or blind to the diagnosis.
const BARRED: [(&str, &[&str]); 4] = [
    ("release/plan", &["client", "inspect", "diagnose", "release/apply", "output"]),
    ("release/apply", &["inspect", "diagnose", "output", "release/screen"]),
    ("release/screen", &["client", "inspect", "diagnose", "release/apply"]),
    ("client/connect", &["client/live", "client/offline", "client/reader"]),
];

type Module = Vec<String>;

fn may_use(from: &str, to: &str) -> bool {
    let arrows = |layer: &str| ARROWS.iter().find(|(name, _)| *name == layer).map(|(_, next)| *next);
    from == to || arrows(to).is_none() || arrows(from).is_some_and(|next| next.iter().any(|via| may_use(via, to)))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// Each module's code, without its comments, tests and the paths in visibilities.
fn sources() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let not_code = Regex::new(r"(?m)^\s*//.*|pub\(in [\w:]+\)|(?s)#\[cfg\(test\)\]\s*mod tests \{.*").unwrap();
    let is_source = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == "rs")
            && !["lib.rs", "main.rs", "tests.rs"].iter().any(|it| path.ends_with(it))
    };
    let read = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        let module = name.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect();
        (module, not_code.replace_all(&std::fs::read_to_string(&path).unwrap(), "").into_owned())
    };
    files(&root).into_iter().filter(is_source).map(read).collect()
}

/// `a::{b, c::{d}}` gives `a::b` and `a::c::d`.
fn expand(tree: &str) -> Vec<String> {
    let innermost = Regex::new(r"((?:\w+::)+)\{([^{}]*)\}").unwrap();
    let mut flat: String = tree.split_whitespace().collect::<Vec<_>>().join(" ");
    while innermost.is_match(&flat) {
        let spread = |found: &regex_lite::Captures| {
            let items = found[2].split(',').map(str::trim).filter(|item| !item.is_empty());
            items.map(|item| format!("{}{item}", &found[1])).collect::<Vec<_>>().join(",")
        };
        flat = innermost.replace_all(&flat, spread).into_owned();
    }
    flat.split(',').map(|path| path.trim().split(" as ").next().unwrap().to_owned()).collect()
}

/// The paths that a module names, from the crate's root.
fn paths(module: &Module, code: &str) -> Vec<Module> {
    let mention = Regex::new(r"\buse ([^;]+);|\b((?:crate|super)(?:::\w+)+)").unwrap();
    let trees = mention.captures_iter(code).flat_map(|found| expand(found.get(1).or(found.get(2)).unwrap().as_str()));
    let absolute = |path: String| {
        path.split("::").fold(module.clone(), |mut so_far, part| {
            match part {
                "crate" => so_far.clear(),
                "super" => drop(so_far.pop()),
                "self" => {}
                name => so_far.push(name.to_owned()),
            }
            so_far
        })
    };
    trees.map(absolute).collect()
}

/// For each file, the other files whose items it uses. A re-export counts as the file that has the item.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let sources = sources();
    let named: BTreeMap<&Module, Vec<Module>> =
        sources.iter().map(|(module, code)| (module, paths(module, code))).collect();
    let file_of =
        |path: &Module| (1..=path.len()).rev().map(|end| path[..end].to_vec()).find(|it| sources.contains_key(it));
    let home_of = |path: &Module| {
        let file = file_of(path)?;
        let exported = named[&file].iter().filter(|it| it.last() == path.get(file.len())).filter_map(file_of);
        Some(exported.into_iter().find(|it| it.starts_with(&file)).unwrap_or(file))
    };
    let used = |module: &Module| named[module].iter().filter_map(home_of).filter(|it| it != module).collect();
    sources.keys().map(|module| (module.clone(), used(module))).collect()
}

#[test]
fn every_import_follows_an_arrow() {
    let imports = imports();
    let edges: Vec<_> = imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to))).collect();
    assert!(
        edges.iter().any(|(from, to)| from[0] == "release" && to.join("/") == "release/plan/step"),
        "no import was seen"
    );
    let is_barred = |from: &Module, to: &Module| {
        let is_in = |module: &Module, folder: &str| Path::new(&module.join("/")).starts_with(folder);
        BARRED.iter().any(|(folder, barred)| is_in(from, folder) && barred.iter().any(|it| is_in(to, it)))
    };
    let stray: Vec<_> = edges.iter().filter(|(from, to)| !may_use(&from[0], &to[0]) || is_barred(from, to)).collect();
    assert!(stray.is_empty(), "{stray:?}");
}

#[test]
fn no_file_imports_itself_in_a_circle() {
    let mut left = imports();
    loop {
        let before = left.clone();
        let is_imported = |module: &Module| before.values().any(|used| used.contains(module));
        left.retain(|module, used| is_imported(module) && used.iter().any(|it| before.contains_key(it)));
        if left.len() == before.len() {
            break;
        }
    }
    let within =
        |used: &BTreeSet<Module>| used.iter().filter(|it| left.contains_key(*it)).map(|it| it.join("/")).collect();
    let circles: Vec<(String, Vec<String>)> =
        left.iter().map(|(module, used)| (module.join("/"), within(used))).collect();
    assert!(circles.is_empty(), "{circles:?}");
}

#[test]
fn only_the_risk_file_names_a_risk_below_the_jobs_and_only_apply_sends_a_write() {
    for (module, code) in sources() {
        let name = module.join("/");
        let is_judging =
            ["inspect", "impact", "diagnose", "release/apply", "rescue"].iter().any(|it| name.starts_with(it))
                && name != "impact/risk";
        assert!(!(is_judging && code.contains("Risk::")), "{name} names a risk");
        let may_write = name.starts_with("release/apply")
            || ["rescue/apply", "rescue/checkpoint", "rescue/namespace", "history/events"].contains(&&*name);
        assert!(may_write || !code.contains("writer.send"), "{name} sends a write");
        assert!(!code.contains("println!"), "{name} prints");
    }
}
