//! Asks one question.

use std::io::{self, ErrorKind};

#[cfg(unix)]
use rustix::termios;

pub enum Answer {
    Line(String),
    /// Ctrl-D, or a keyboard that has gone.
    End,
    Interrupt,
}

pub async fn ask(question: String) -> Answer {
    #[cfg(unix)]
    let _modes = SavedModes::before_question();
    let (sender, receiver) = tokio::sync::oneshot::channel();
    // A thread of its own, because a read of the keyboard cannot be cancelled and must not hold up the exit.
    // It reads a whole line: dialoguer's Confirm goes by the last key, and so takes "no way" for a yes.
    std::thread::spawn(move || sender.send(read_line(&question)));
    match receiver.await {
        Ok(Ok(answer)) => answer,
        Ok(Err(error)) if error.kind() == ErrorKind::Interrupted => Answer::Interrupt,
        _ => Answer::End,
    }
}

/// Key by key, since dialoguer's Input takes Ctrl-D for a letter.
#[cfg(unix)]
fn read_line(question: &str) -> io::Result<Answer> {
    use dialoguer::console::{Key, Term, measure_text_width};
    let (term, mut line) = (Term::stderr(), String::new());
    term.write_str(&format!("? {question} "))?;
    loop {
        match term.read_key()? {
            Key::Enter => return term.write_line("").map(|()| Answer::Line(line)),
            // Between two reads the terminal is not raw, and stores Ctrl-D as a zero.
            Key::Char('\u{4}' | '\0') => return Ok(Answer::End),
            Key::Char(letter) if !crate::text::printable::is_unprintable(letter) => {
                line.push(letter);
                term.write_str(&letter.to_string())?;
            }
            Key::Backspace => term.clear_chars(measure_text_width(&String::from_iter(line.pop())))?,
            _ => {}
        }
    }
}

#[cfg(not(unix))]
fn read_line(question: &str) -> io::Result<Answer> {
    struct Plain;

    impl dialoguer::theme::Theme for Plain {
        fn format_input_prompt(
            &self,
            out: &mut dyn std::fmt::Write,
            prompt: &str,
            _: Option<&str>,
        ) -> std::fmt::Result {
            write!(out, "? {prompt} ")
        }

        fn format_input_prompt_selection(
            &self,
            out: &mut dyn std::fmt::Write,
            prompt: &str,
            answer: &str,
        ) -> std::fmt::Result {
            write!(out, "? {prompt} {}", crate::text::printable::printable(answer))
        }
    }

    // What was typed before the question appeared is no answer to it.
    #[cfg(windows)]
    crossterm_winapi::Console::from(crossterm_winapi::Handle::current_in_handle()?).read_console_input()?;
    let line: String = dialoguer::Input::with_theme(&Plain).with_prompt(question).allow_empty(true).interact()?;
    Ok(if line.contains(['\u{4}', '\u{1a}']) { Answer::End } else { Answer::Line(line) })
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
