//! Input that is too large, or never ends, is refused under a cap on memory and processor time.
#![cfg(target_os = "linux")]

use std::io::{Result, Write};
use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::{Desk, Run, list, objects, yaml};

fn capped(desk: &Desk, line: &str, input: impl FnOnce(&mut dyn Write) -> Result<()> + Send) -> Run {
    let mut command = Command::new("/bin/sh");
    let script = format!("ulimit -v 1000000; ulimit -t 60; exec \"$0\" {line}");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_kubectl-unstick")]);
    desk.start(command, input)
}

fn endless(start: &[u8], again: &[u8], to: &mut dyn Write) -> Result<()> {
    let many = again.repeat(1 + 65_536 / again.len());
    to.write_all(start)?;
    loop {
        to.write_all(&many)?;
    }
}

fn header(name: &str, kind: tar::EntryType, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path(name).unwrap();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

#[test]
fn text_that_never_ends_is_refused() {
    let start = r#"{"apiVersion": "v1", "kind": "List", "items": ["#;
    for (start, again) in
        [("", "y\n"), ("", "y"), (start, "7,"), (start, "[[],"), ("kind: Pod\nspec:\n", "- 0123456789\n")]
    {
        let run = capped(&Desk::new(), "--from -", |stdin| endless(start.as_bytes(), again.as_bytes(), stdin));
        run.ends(1).says("limit");
    }
}

#[test]
fn an_archive_that_never_ends_is_refused() {
    use tar::EntryType::{GNULongName, Regular};
    for start in [header("a.log", Regular, 1 << 40), header("name", GNULongName, 1 << 30)] {
        let run = capped(&Desk::new(), "--from -", |stdin| {
            endless(&start, b"a", &mut GzEncoder::new(stdin, Compression::fast()))
        });
        run.ends(1).says("limit");
    }
    capped(&Desk::new(), "--from -", |stdin| endless(&[], &header("a", Regular, 0), stdin)).ends(1).says("limit");
    // Blocks of gzip that hold nothing.
    let (gzip, block) = ([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0xff, 0xff]);
    capped(&Desk::new(), "--from -", |stdin| endless(&gzip, &block, stdin)).ends(1).says("limit");
}

#[test]
fn a_folder_past_the_limit_is_refused_unread() {
    let desk = Desk::new();
    for name in ["in/a.json", "in/b.json"] {
        std::fs::File::create(desk.put(name, "").path().join(name)).unwrap().set_len(3 << 30).unwrap();
    }
    capped(&desk, "--from in", |_| Ok(())).ends(1).says("limit of 4 GiB");
}

#[test]
fn many_kinds_are_refused_and_a_long_catalogue_is_read() {
    let desk = Desk::new();
    let kinds =
        (0..50_000).map(|it| json!({"apiVersion": "a.test/v1", "kind": format!("K{it}"), "metadata": {"name": "a"}}));
    desk.put("kinds.json", list(&Vec::from_iter(kinds)).to_string());
    capped(&desk, "--from kinds.json", |_| Ok(())).ends(1).says("types");

    let entry = |it| format!("- {{name: a.test/{it}, owner: o, purpose: p, loss: l{it}, risk: leak}}\n");
    desk.put("own.yaml", format!("finalizers:\n{}", String::from_iter((0..40_000).map(entry))));
    desk.put("a.yaml", yaml(&objects("[{is: ConfigMap a, deleted: 1h, finalizers: [a.test/777]}]")[0]));
    capped(&desk, "--from a.yaml --catalog own.yaml", |_| Ok(())).ends(0).says("l777");
}

#[test]
fn a_list_that_is_read_in_parts_loses_nothing() {
    let all = objects("[{is: ConfigMap m-$n, deleted: 1h, finalizers: [a.test/x], copies: 1200}]");
    let listed = Desk::new().put("all.yaml", yaml(&list(&all))).run("cm --from all.yaml -o name");
    assert_eq!(listed.ends(0).stdout.lines().count(), 1200);
}
