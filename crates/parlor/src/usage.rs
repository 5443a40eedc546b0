//! Reads the command line and the environment, and words an error as one line.

use clap::error::ErrorKind;
use clap::{Arg, Parser};

/// The arguments, or what is wrong with them. It exits by itself after showing help or the version.
pub fn parse<Cli: Parser>() -> Result<Cli, String> {
    let matches = Cli::command().mut_subcommands(|command| command.mut_args(forgiving)).try_get_matches();
    matches.and_then(|matches| Cli::from_arg_matches(&matches)).map_err(|error| {
        if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
            error.exit();
        }
        let text = error.to_string();
        let paragraphs = text.trim_start_matches("error: ").split("\n\n").map(str::trim);
        let cause: Vec<_> =
            paragraphs.filter(|text| !text.starts_with("Usage:") && !text.starts_with("For more")).collect();
        format!("{}; see --help", cause.join("; "))
    })
}

fn forgiving(flag: Arg) -> Arg {
    // Compose files and charts render a setting that is not set as an empty variable.
    let empty = flag.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
    let flag = if empty { flag.env(None) } else { flag };
    // Any variable may hold a secret, and help gets pasted into bug reports.
    if flag.get_action().takes_values() { flag.hide_env_values(true).ignore_case(true) } else { flag }
}

/// Without line breaks, control characters or the password of a URL that the text quotes.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let masked = words.map(|word| match (word.find("://"), word.rfind('@')) {
        (Some(scheme), Some(at)) if scheme < at => {
            format!("{}://***{}", &word[..scheme], &word[at..])
        }
        _ => word.to_owned(),
    });
    masked.collect::<Vec<_>>().join(" ")
}
