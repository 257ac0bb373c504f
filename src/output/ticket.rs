//! A report as a page for a ticket.

use serde_json::Value;

use super::markdown::Markdown;
use crate::model::{Json, group_by};

pub fn ticket(report: &Value) -> String {
    let mut page = Markdown::default();
    page.heading(1, &format!("kubectl unstick in {}", report.text("context")));
    if let Some(forecast) = report.get("forecast") {
        of_forecast(&mut page, forecast);
    } else if report.items("items").is_empty() {
        page.paragraph("Nothing that matches is being deleted.");
    } else {
        // Objects that only have a cause to show are shown by the first of them.
        let own =
            |item: &&Value| if item.items("steps").is_empty() { String::new() } else { item["object"].to_string() };
        let alike = group_by(report.items("items"), |item| (item.text("causeId"), item.text("outcome"), own(item)));
        alike.iter().for_each(|items| of_items(&mut page, items));
    }
    section(&mut page, "Could not check", gaps(report));
    if !report.items("toSettle").is_empty() {
        page.heading(3, "To settle it");
        page.paragraph(
            "Please run these on the cluster, and send the files that they write. Those can hold credentials.",
        );
        report.texts("toSettle").iter().for_each(|command| page.code(command));
    }
    report["backup"].as_str().iter().for_each(|folder| page.paragraph(&format!("Copies and receipt: {folder}")));
    page.finish()
}

fn gaps(parent: &Value) -> impl Iterator<Item = String> {
    parent.items("unchecked").iter().map(|gap| format!("{} ({})", gap.text("what"), gap.text("why")))
}

fn section<S: AsRef<str>>(page: &mut Markdown, title: &str, lines: impl IntoIterator<Item = S>) {
    for (position, line) in lines.into_iter().enumerate() {
        if position == 0 {
            page.heading(3, title);
        }
        page.bullet(0, line.as_ref());
    }
}

fn advice<'a>(page: &mut Markdown, title: &str, all: impl IntoIterator<Item = &'a Value>) {
    for (position, same) in group_by(all, |it| it.to_string()).iter().enumerate() {
        if position == 0 {
            page.heading(3, title);
        }
        page.paragraph(same[0].text("summary"));
        same[0].texts("commands").iter().for_each(|command| page.code(command));
    }
}

fn of_items(page: &mut Markdown, items: &[&Value]) {
    let item = items[0];
    page.heading(2, &name_of(&item["object"]));
    page.paragraph(item.text("summary"));
    page.bullet(0, &format!("Outcome: {}", item.text("outcome")));
    item.texts("notes").iter().for_each(|note| page.bullet(0, note));
    section(page, "The same goes for", items[1..].iter().map(|it| name_of(&it["object"])));
    advice(page, "If it was a mistake", item.get("rescuable"));
    let mut all: Vec<&Value> = Vec::new();
    if !item.items("blockers").is_empty() {
        page.heading(3, "What holds it");
        blockers(page, item, 0, &mut all);
    }
    advice(page, "Proper fix", all.iter().flat_map(|blocker| blocker.items("advice")));
    if !item.items("steps").is_empty() {
        page.heading(3, "Steps");
    }
    for step in item.items("steps") {
        let risks = Some(step.texts("risks").join(", ")).filter(|it| !it.is_empty()).unwrap_or("no risk".into());
        page.bullet(0, &format!("{} ({risks}): {}", step.text("summary"), step.text("status")));
        step.texts("price").into_iter().chain(step["reason"].as_str()).for_each(|line| page.bullet(1, line));
        step.texts("commands").iter().for_each(|command| page.code(command));
    }
    section(
        page,
        "Left to check",
        item.items("leftovers").iter().map(|it| format!("{} {}", it.text("what"), it.text("id"))),
    );
    let kept = if item.is_true("rescue.verified") { "Kept" } else { "To be kept" };
    section(page, kept, item.texts("rescue.kept"));
    section(page, "Lost", item.texts("rescue.lost"));
    advice(page, "Next", item.items("rescue.advice"));
    section(page, "Could not check", gaps(item));
}

fn blockers<'a>(page: &mut Markdown, parent: &'a Value, depth: usize, all: &mut Vec<&'a Value>) {
    for blocker in parent.items("blockers") {
        all.push(blocker);
        page.bullet(depth, &format!("{}: {}", name_of(&blocker["object"]), blocker.text("summary")));
        blocker.items("evidence").iter().for_each(|evidence| page.bullet(depth + 1, evidence.text("message")));
        blockers(page, blocker, depth + 1, all);
    }
}

fn of_forecast(page: &mut Markdown, forecast: &Value) {
    page.paragraph(forecast.text("summary"));
    section(page, "Would hang", forecast.items("hangs").iter().map(|it| it.text("summary")));
    section(page, "Would go", forecast.items("deletes").iter().map(|it| name_of(&it["object"])));
    section(page, "Destroyed for good", forecast.items("destroys").iter().map(|it| it.text("summary")));
    section(page, "Notes", forecast.texts("notes"));
    advice(page, "Order", forecast.items("order"));
}

/// As it is typed: `service/web in shop`.
fn name_of(object: &Value) -> String {
    let place = Some(object.text("namespace")).filter(|it| !it.is_empty()).map(|it| format!(" in {it}"));
    format!("{}/{}{}", object.text("kind").to_lowercase(), object.text("name"), place.unwrap_or_default())
}
