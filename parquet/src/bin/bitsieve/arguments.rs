//! The command line.

use crate::print::Format;
use clap::{Arg, ArgAction, Command, value_parser};
use std::num::NonZeroUsize;
use std::path::PathBuf;

pub struct Arguments {
    pub paths: Vec<PathBuf>,
    pub clause: Option<String>,
    pub columns: Option<Vec<String>>,
    pub format: Format,
    pub limit: Option<u64>,
    pub threads: usize,
    pub prints_schema: bool,
    pub explains: bool,
}

const EXAMPLES: &str = r#"Examples:
  bitsieve logs/ --where "status >= 500 AND path LIKE '/api/%'" --select ip,path
  bitsieve logs/ --where "time >= '2024-01-31 08:00' AND regexp_matches(agent, '(?i)curl|wget')" --count"#;

fn command() -> Command {
    let option = |name: &'static str, value, help| Arg::new(name).long(name).value_name(value).help(help);
    let flag = |name: &'static str, help| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    let paths = Arg::new("paths").value_name("PATH").required(true).num_args(1..).value_parser(value_parser!(PathBuf));
    Command::new("bitsieve")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Prints the rows of Parquet files that pass a SQL clause, in the files' order.")
        .after_help(EXAMPLES)
        .arg(paths.help("Files, and folders to search. A folder such as year=2024 adds a column"))
        .arg(
            option("where", "CLAUSE", "Keep the rows that pass this, as DuckDB reads it")
                .short('w')
                .allow_hyphen_values(true),
        )
        .arg(
            option(
                "select",
                "COLUMNS",
                "Print these columns, separated by commas. Put a name that has one in \"quotes\"",
            )
            .short('s')
            .action(ArgAction::Append),
        )
        .arg(
            option("format", "FORMAT", "Print a table, JSON lines or an Arrow IPC stream")
                .short('f')
                .value_parser(["table", "json", "arrow"])
                .default_value("table"),
        )
        .arg(flag("count", "Print only the number of rows").short('c').conflicts_with("format"))
        .arg(option("limit", "ROWS", "Stop after this many rows").short('n').value_parser(value_parser!(u64)))
        .arg(
            flag("schema", "Print the columns and their types, and no rows")
                .conflicts_with_all(["count", "format", "explain"]),
        )
        .arg(flag("explain", "Also print the plan, and what was passed over, to standard error"))
        .arg(
            option("threads", "COUNT", "Use this many threads [default: one for each core]")
                .value_parser(value_parser!(u16).range(1..=1024)),
        )
}

impl Arguments {
    /// Exits with a message if they are wrong.
    pub fn parse() -> Self {
        let mut matches = command().get_matches();
        let format = match matches.get_one::<String>("format").map(String::as_str) {
            _ if matches.get_flag("count") => Format::Count,
            Some("json") => Format::Json,
            Some("arrow") => Format::Arrow,
            _ => Format::Table,
        };
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let columns = matches.remove_many::<String>("select").map(|lists| lists.collect::<Vec<_>>().join(","));
        Self {
            paths: matches.remove_many("paths").expect("they are required").collect(),
            clause: matches.remove_one("where"),
            columns: columns.filter(|list| list != "*").map(|list| split_names(&list)),
            format,
            limit: matches.remove_one("limit"),
            threads: matches.remove_one::<u16>("threads").map_or_else(cores, usize::from),
            prints_schema: matches.get_flag("schema"),
            explains: matches.get_flag("explain"),
        }
    }
}

fn split_names(list: &str) -> Vec<String> {
    let mut is_quoted = false;
    let is_separator = |character| {
        is_quoted ^= character == '"';
        character == ',' && !is_quoted
    };
    let unquoted = |name: &str| match name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\""),
        None => name.to_owned(),
    };
    list.split(is_separator).map(|name| unquoted(name.trim())).collect()
}
