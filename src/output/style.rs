//! How output is to look.

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Shell {
    /// bash, zsh and Git Bash
    Posix,
    /// Windows PowerShell 5.1 and PowerShell 7
    Powershell,
    /// cmd.exe
    Cmd,
}

#[derive(Debug, Clone)]
pub struct Style {
    pub shell: Shell,
    /// Git Bash rewrites arguments that look like paths.
    pub is_msys: bool,
    /// The flags that lead kubectl to this cluster.
    pub connection: Vec<String>,
    /// Those that lead this plugin to the same files instead, where it reads files.
    pub from: Vec<String>,
    /// Prose is wrapped to this. Commands never are.
    pub width: Option<usize>,
    pub color: bool,
    pub unicode: bool,
    /// Spell out every name and command, however many there are.
    pub wide: bool,
}

impl Style {
    pub fn at_most(&self, count: usize) -> usize {
        if self.wide { usize::MAX } else { count }
    }
}

#[cfg(test)]
pub mod tests {
    use super::{Shell, Style};

    pub fn style() -> Style {
        let connection = vec!["--context".into(), "prod".into()];
        Style {
            shell: Shell::Posix,
            is_msys: false,
            connection,
            from: Vec::new(),
            width: Some(90),
            color: false,
            unicode: true,
            wide: false,
        }
    }
}
