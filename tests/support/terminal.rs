//! A program on a pseudo-terminal, answered as a person would answer it.

use std::fs::File;
use std::io::Write;
use std::process::Command;
use std::time::Instant;

use rexpect::process::{PtyProcess, WaitStatus};
use rustix::termios::{InputModes, LocalModes, Winsize, tcgetattr, tcgetwinsize, tcsetwinsize};

use super::invocation::Capture;
use super::outcome::Outcome;
use super::wait::poll;

pub struct Terminal {
    pub started: Instant,
    process: PtyProcess,
    keyboard: File,
    // rexpect's own reader takes each byte for a character, which garbles UTF-8.
    screen: Capture,
    matched_up_to: usize,
    outcome: Outcome,
}

impl Terminal {
    pub(super) fn start(command: Command, outcome: Outcome, (rows, columns): (u16, u16)) -> Terminal {
        let started = Instant::now();
        let mut process = PtyProcess::new(command).unwrap();
        process.set_kill_timeout(Some(2000));
        let keyboard = process.get_file_handle().unwrap();
        tcsetwinsize(&keyboard, Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let screen = Capture::start(keyboard.try_clone().unwrap());
        Terminal { started, process, keyboard, screen, matched_up_to: 0, outcome }
    }

    /// Everything printed so far, escape sequences included.
    pub fn raw(&self) -> String {
        self.screen.text()
    }

    /// Everything printed so far, as plain text.
    pub fn text(&self) -> String {
        console::strip_ansi_codes(&self.raw()).replace("\r\n", "\n")
    }

    /// Each row that has been printed, as the terminal wraps it, without the spinners.
    pub fn rows(&self) -> Vec<String> {
        let columns = tcgetwinsize(&self.keyboard).unwrap().ws_col.into();
        let wrap = |line: &str| {
            let letters: Vec<char> = line.rsplit('\r').next().unwrap().chars().collect();
            letters
                .chunks(columns)
                .map(String::from_iter)
                .chain(letters.is_empty().then(String::new))
                .collect::<Vec<_>>()
        };
        self.text().lines().flat_map(wrap).collect()
    }

    /// What can be seen without scrolling, with single spaces between the words.
    pub fn screen(&self) -> String {
        let (rows, height) = (self.rows(), tcgetwinsize(&self.keyboard).unwrap().ws_row.into());
        rows[rows.len().saturating_sub(height)..].join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Waits for this text, later than the last match.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> &mut Self {
        let found = poll(|| {
            let ended = self.screen.has_ended();
            let found = self.text().get(self.matched_up_to..).and_then(|rest| rest.find(text));
            (found.is_some() || ended).then_some(found)
        });
        let Some(position) = found.flatten() else { panic!("never printed {text:?}\n{}", self.so_far()) };
        self.matched_up_to += position + text.len();
        self
    }

    /// Wine makes the terminal raw only at the first read. Until then Enter arrives as Ctrl-J, which ends no line there.
    pub fn until_raw(&mut self) -> &mut Self {
        let is_raw = || !tcgetattr(&self.keyboard).unwrap().input_modes.contains(InputModes::ICRNL);
        assert!(poll(|| is_raw().then_some(())).is_some(), "never read the keyboard\n{}", self.so_far());
        self
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Types a line and presses Enter.
    pub fn send_line(&mut self, line: &str) -> &mut Self {
        self.send(&format!("{line}\r"))
    }

    pub fn ctrl_c(&mut self) -> &mut Self {
        self.send("\x03")
    }

    /// Waits for the program to end.
    #[track_caller]
    pub fn wait(&mut self) -> Outcome {
        let code = poll(|| self.screen.has_ended().then(|| self.exit_code()).flatten());
        let Some(code) = code else { panic!("never ended\n{}", self.so_far()) };
        self.outcome.code = code;
        self.so_far()
    }

    /// Whether a shell would be usable now: lines are edited, Ctrl-C works and the cursor shows.
    pub fn is_restored(&self) -> bool {
        let raw = self.raw();
        let cursor_shows = raw.rfind("\x1b[?25l") <= raw.rfind("\x1b[?25h");
        cursor_shows && tcgetattr(&self.keyboard).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ISIG)
    }

    fn exit_code(&self) -> Option<i32> {
        match self.process.status()? {
            WaitStatus::Exited(_, code) => Some(code),
            WaitStatus::Signaled(_, signal, _) => Some(-(signal as i32)),
            _ => None,
        }
    }

    fn so_far(&self) -> Outcome {
        let mut outcome = self.outcome.clone();
        outcome.stdout = self.text();
        outcome
    }
}
