//! `hotloop generate`: files for packagers, shells and editors.

use anyhow::Result;
use clap::{Args, Command, Subcommand};
use clap_complete::Shell;
use clap_mangen::Man;
use schemars::generate::SchemaSettings;

use super::console;
use super::status::Status;
use crate::config::ConfigFile;
use crate::model::Report;
use crate::report::json;

#[derive(Args)]
#[command(subcommand_value_name = "WHAT", subcommand_help_heading = "What", disable_help_subcommand = true)]
pub struct Options {
    #[command(subcommand)]
    what: What,
}

#[derive(Subcommand)]
enum What {
    /// Completions for a shell
    Completions { shell: Shell },
    /// The man page, in roff
    Man,
    /// The JSON Schema of `-o json`
    ReportSchema,
    /// The JSON Schema of the file that --config names
    ConfigSchema,
}

pub fn run(options: Options, grammar: Command) -> Result<Status> {
    console::print(&match options.what {
        What::Completions { shell } => completions(shell, grammar)?,
        What::Man => man_page(grammar)?,
        What::ReportSchema => {
            json::render(&SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<Report>())
        }
        What::ConfigSchema => json::render(&schemars::schema_for!(ConfigFile)),
    })?;
    Ok(Status::Clean)
}

fn completions(shell: Shell, mut grammar: Command) -> Result<String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut grammar, "hotloop", &mut script);
    Ok(String::from_utf8(script)?)
}

/// One page for all commands; clap_mangen's own list of them points to a page for each.
fn man_page(grammar: Command) -> Result<String> {
    let mut root = grammar.disable_help_subcommand(true);
    root.build();
    let mut page = Vec::new();
    let man = Man::new(root.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    let mut page = String::from_utf8(page)?;

    let examples = root.get_after_help().cloned().unwrap_or_default().to_string();
    page += &verbatim_section("EXAMPLES AND EXIT STATUS", &examples);
    for command in root.get_subcommands() {
        let help = command.clone().term_width(70).render_help().to_string();
        page += &verbatim_section(&format!("HOTLOOP {}", command.get_name().to_uppercase()), &help);
    }
    Ok(page)
}

fn verbatim_section(title: &str, text: &str) -> String {
    let lines = text.lines().map(|line| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-")));
    format!(".SH \"{title}\"\n.nf\n{}.fi\n", lines.collect::<String>())
}
