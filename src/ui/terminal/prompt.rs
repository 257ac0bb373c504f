//! Asks one question.

use std::fmt;
use std::io::ErrorKind;

use dialoguer::Input;
use dialoguer::theme::Theme;
#[cfg(unix)]
use rustix::termios;

struct Plain;

impl Theme for Plain {
    fn format_input_prompt(&self, out: &mut dyn fmt::Write, prompt: &str, _default: Option<&str>) -> fmt::Result {
        write!(out, "? {prompt} ")
    }

    fn format_input_prompt_selection(&self, out: &mut dyn fmt::Write, prompt: &str, answer: &str) -> fmt::Result {
        write!(out, "? {prompt} {}", crate::printable::printable(answer))
    }
}

/// The trimmed answer, which is empty also where the input has ended. None on Ctrl-C.
pub async fn ask(question: String) -> Option<String> {
    #[cfg(unix)]
    let _modes = SavedModes::before_question();
    let (sender, receiver) = tokio::sync::oneshot::channel();
    // A thread of its own, because a read of the keyboard cannot be cancelled and must not hold up the exit.
    // It reads a whole line: dialoguer's Confirm goes by the last key, and so takes "no way" for a yes.
    std::thread::spawn(move || {
        sender.send(Input::<String>::with_theme(&Plain).with_prompt(question).allow_empty(true).interact())
    });
    match receiver.await {
        Ok(Ok(line)) => Some(line.trim().to_owned()),
        Ok(Err(dialoguer::Error::IO(error))) if error.kind() == ErrorKind::Interrupted => None,
        _ => Some(String::new()),
    }
}

/// Puts the terminal back when dropped: a signal can end the question while the keyboard is still in raw mode.
#[cfg(unix)]
struct SavedModes(Option<termios::Termios>);

#[cfg(unix)]
impl SavedModes {
    fn before_question() -> Self {
        // What was typed before the question appeared is no answer to it.
        let _ = termios::tcflush(std::io::stdin(), termios::QueueSelector::IFlush);
        Self(termios::tcgetattr(std::io::stdin()).ok())
    }
}

#[cfg(unix)]
impl Drop for SavedModes {
    fn drop(&mut self) {
        if let Some(modes) = &self.0 {
            let _ = termios::tcsetattr(std::io::stdin(), termios::OptionalActions::Now, modes);
        }
    }
}

/// After a manifest has been piped in, makes the user's terminal the standard input again, if there is one.
pub fn reattach_keyboard() {
    #[cfg(unix)]
    if let Ok(keyboard) = std::fs::File::open("/dev/tty") {
        // Without it there is simply no terminal to ask at.
        let _ = rustix::stdio::dup2_stdin(keyboard);
    }
}
