//! Asks one question. The terminal stays in line mode, so no way of ending the process can leave it garbled.

use std::fmt;

use dialoguer::Input;
use dialoguer::theme::Theme;

pub enum Answer {
    /// Trimmed. Empty also where the input has ended.
    Line(String),
    Interrupted,
}

struct Plain;

impl Theme for Plain {
    fn format_input_prompt(&self, out: &mut dyn fmt::Write, prompt: &str, _default: Option<&str>) -> fmt::Result {
        write!(out, "? {prompt} ")
    }

    fn format_input_prompt_selection(&self, out: &mut dyn fmt::Write, prompt: &str, answer: &str) -> fmt::Result {
        write!(out, "? {prompt} {}", crate::render::printable(answer))
    }
}

pub async fn ask(question: String) -> String {
    // What was typed before the question appeared is no answer to it.
    #[cfg(unix)]
    let _ = rustix::termios::tcflush(std::io::stdin(), rustix::termios::QueueSelector::IFlush);
    let (sender, receiver) = tokio::sync::oneshot::channel();
    // A thread of its own, because a read of the keyboard cannot be cancelled and must not hold up the exit.
    std::thread::spawn(move || {
        sender.send(Input::<String>::with_theme(&Plain).with_prompt(question).allow_empty(true).interact().ok())
    });
    receiver.await.ok().flatten().unwrap_or_default().trim().to_owned()
}

/// After a manifest has been piped in, makes the user's terminal the standard input again, if there is one.
pub fn reattach_keyboard() {
    #[cfg(unix)]
    if let Ok(keyboard) = std::fs::File::open("/dev/tty") {
        // Without it there is simply no terminal to ask at.
        let _ = rustix::stdio::dup2_stdin(keyboard);
    }
}
