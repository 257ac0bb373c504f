//! Everything that reaches the user's screen or comes from their keyboard.

mod prompt;

use std::cell::{Cell, RefCell};
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle, WeakProgressBar};

use crate::client::Observer;
use crate::interrupt::Interrupt;
use crate::text::printable::printable;
use prompt::Answer;
pub use prompt::reattach_keyboard;

/// Anything quicker than this shows no spinner.
const SPINNER_DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(120);

static OUTPUT_FAILURE: OnceLock<std::io::Error> = OnceLock::new();

/// Where the text for people goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Stdout,
    /// stdout is taken by a report for programs, but no write is made unshown.
    Stderr,
    Nowhere,
}

pub struct Terminal {
    screen: Screen,
    is_verbose: bool,
    pub interrupt: Interrupt,
    has_input_ended: Cell<bool>,
    bar: RefCell<Option<WeakProgressBar>>,
    last_wait: Arc<Mutex<String>>,
}

/// A reader that has gone away, such as `head`, is no reason to stop half-way through a fix.
pub fn print(text: &str) {
    let mut stdout = std::io::stdout().lock();
    if let Err(error) = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
        && error.kind() != ErrorKind::BrokenPipe
    {
        OUTPUT_FAILURE.get_or_init(|| error);
    }
}

/// Why some of the output was lost.
pub fn output_failure() -> Option<&'static std::io::Error> {
    OUTPUT_FAILURE.get()
}

pub fn eprint(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

impl Terminal {
    /// From here on, Ctrl-C is reported rather than fatal.
    pub fn new(screen: Screen, is_verbose: bool) -> Self {
        Self {
            screen,
            is_verbose,
            interrupt: Interrupt::listen(),
            has_input_ended: Cell::new(false),
            bar: RefCell::default(),
            last_wait: Arc::default(),
        }
    }

    pub fn can_ask(&self) -> bool {
        std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }

    pub fn tell(&self, text: &str) {
        self.between_frames(|| match self.screen {
            Screen::Stdout => print(text),
            Screen::Stderr => eprint(text),
            Screen::Nowhere => {}
        });
    }

    /// Like `tell`, and if a question follows, makes sure that the one who is asked can see it.
    pub fn explain(&self, text: &str, precedes_question: bool) {
        self.tell(text);
        if precedes_question && self.screen == Screen::Stdout && !std::io::stdout().is_terminal() {
            eprint(text);
        }
    }

    pub fn warn(&self, text: &str) {
        self.between_frames(|| eprint(&format!("Warning: {}\n", printable(text))));
    }

    /// The rows and columns in which a question is seen. None where no more questions are put.
    pub fn window(&self) -> Option<(usize, usize)> {
        let size = console::Term::stderr().size_checked();
        let is_asking = !self.has_input_ended.get() && !self.interrupt.is_raised();
        size.filter(|_| is_asking).map(|(rows, columns)| (rows.into(), columns.into()))
    }

    /// The trimmed answer, or none on Ctrl-C. Ctrl-D declines this question and all that follow.
    pub async fn ask(&self, question: String) -> Option<String> {
        if self.has_input_ended.get() {
            return Some(String::new());
        }
        match self.interrupt.unless_raised(prompt::ask(question)).await {
            Some(Answer::Line(line)) => return Some(line.trim().to_owned()),
            Some(Answer::End) => self.has_input_ended.set(true),
            // In raw mode Ctrl-C arrives as a key, ahead of any signal.
            Some(Answer::Interrupt) | None => self.interrupt.raise(),
        }
        eprint("\n");
        self.has_input_ended.get().then(String::new)
    }

    /// Shown until it is dropped.
    pub fn spinner(&self, message: &str) -> ProgressBar {
        self.show(None, "{spinner} {wide_msg}", message)
    }

    pub fn spinner_at_once(&self, message: &str) -> ProgressBar {
        let spinner = self.spinner(message);
        spinner.set_draw_target(ProgressDrawTarget::stderr());
        spinner.tick();
        spinner
    }

    /// A spinner or, in a log, one line for each thing waited for.
    pub fn waiting(&self, message: &str) -> ProgressBar {
        let spinner = self.spinner(message);
        let (weak, last_wait, line) = (spinner.downgrade(), self.last_wait.clone(), printable(message) + "\n");
        tokio::spawn(async move {
            tokio::time::sleep(SPINNER_DELAY).await;
            let is_news = |mut last: MutexGuard<'_, String>| std::mem::replace(&mut *last, line.clone()) != line;
            if weak.upgrade().is_some() && !std::io::stderr().is_terminal() && last_wait.lock().is_ok_and(is_news) {
                eprint(&line);
            }
        });
        spinner
    }

    pub fn progress(&self, message: &str, total: usize) -> ProgressBar {
        self.show(Some(total as u64), "{spinner} {msg} [{bar:30}] {pos}/{len}", message)
    }

    fn show(&self, total: Option<u64>, template: &str, message: &str) -> ProgressBar {
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(style.tick_chars("|/-\\ ").progress_chars("=> "))
            .with_message(printable(message))
            .with_finish(ProgressFinish::AndClear);
        let weak = bar.downgrade();
        self.bar.replace(Some(weak.clone()));
        tokio::spawn(async move {
            tokio::time::sleep(SPINNER_DELAY).await;
            weak.upgrade()
                .filter(ProgressBar::is_hidden)
                .inspect(|bar| bar.set_draw_target(ProgressDrawTarget::stderr()));
            while weak.upgrade().inspect(ProgressBar::tick).is_some() {
                tokio::time::sleep(TICK).await;
            }
        });
        bar
    }

    fn current_bar(&self) -> Option<ProgressBar> {
        self.bar.borrow().as_ref()?.upgrade()
    }

    fn between_frames(&self, write: impl FnOnce()) {
        match self.current_bar() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

impl Observer for Terminal {
    fn request(&self, line: &str) {
        if self.is_verbose {
            self.between_frames(|| eprint(&format!("{}\n", printable(line))));
        }
    }

    fn warning(&self, text: &str) {
        self.warn(&crate::mask::mask(text));
    }

    fn scanned(&self, done: usize, total: usize) {
        if let Some(bar) = self.current_bar().filter(|bar| bar.message().starts_with("Looking")) {
            bar.set_message(format!("Looking at the cluster: {done} of {total} types"));
        }
    }
}
