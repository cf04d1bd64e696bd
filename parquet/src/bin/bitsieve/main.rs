//! The command `bitsieve`, which prints the rows of Parquet files that pass a SQL clause.

mod arguments;
mod dataset;
mod files;
mod ordered;
mod print;
mod table;

use arguments::Arguments;
use arrow_array::RecordBatch;
use bitsieve_parquet::Metrics;
use dataset::{Dataset, Unit};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use print::Printer;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};

type Error = Box<dyn std::error::Error + Send + Sync>;
type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Work that ends sooner shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// What a worker hands to the thread that prints.
enum Message {
    Rows(RecordBatch),
    /// A row group is done, which had this many bytes.
    Done(u64),
}

fn main() -> ExitCode {
    // The library catches the panics of decoders on damaged files, and reports them as errors.
    std::panic::set_hook(Box::new(|_| {}));
    let arguments = Arguments::parse();
    let outcome = std::panic::catch_unwind(|| run(&arguments)).unwrap_or_else(|_| Err("a bug stopped the scan".into()));
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            _ = writeln!(io::stderr(), "bitsieve: {}", table::escaped(&error.to_string()));
            if let Some(pointer) = pointer(&arguments, &error) {
                _ = writeln!(io::stderr(), "{pointer}");
            }
            ExitCode::FAILURE
        }
    }
}

/// The part of the clause around an error, with a mark under its place.
fn pointer(arguments: &Arguments, error: &Error) -> Option<String> {
    const CONTEXT: usize = 60;
    let index = error.downcast_ref::<bitsieve_parquet::Error>()?.position()? - 1;
    let clause = arguments.clause.as_ref()?.chars();
    let before: String = clause.clone().take(index).skip(index.saturating_sub(CONTEXT)).collect();
    let after: String = clause.skip(index).take(CONTEXT).collect();
    let before = table::escaped(&before);
    Some(format!("  {before}{}\n  {}^", table::escaped(&after), " ".repeat(table::width(&before))))
}

fn run(arguments: &Arguments) -> Result {
    let dataset = Dataset::open(arguments)?;
    if arguments.prints_schema {
        return print::schema(&dataset.schema);
    }
    let mut printer = Printer::new(arguments.format, &dataset.schema)?;
    let progress = Progress::new(dataset.size(), arguments);
    let explanation = Mutex::new((Metrics::default(), None));
    let mut rows_left = arguments.limit.unwrap_or(u64::MAX);

    let produce = |unit: Result<Unit>, send: &dyn Fn(Result<Message>) -> ControlFlow<()>| {
        let scanned = unit.and_then(|unit| {
            let mut scan = dataset.scan(&unit)?;
            while let Some(batch) = scan.next_batch()? {
                if send(dataset.conform(batch).map(Message::Rows)).is_break() {
                    break;
                }
            }
            let (metrics, plan) = &mut *explanation.lock().expect("no holder panics");
            *metrics += scan.metrics();
            // A scan that has read pages has measured its terms.
            if arguments.explains && (plan.is_none() || scan.metrics().pages_read != 0) {
                *plan = Some(scan.explain());
            }
            Ok(Message::Done(unit.size))
        });
        _ = send(scanned);
    };
    let consume = |message: Result<Message>| -> Result<ControlFlow<()>> {
        match message? {
            Message::Done(bytes) => progress.advance(bytes),
            Message::Rows(batch) => {
                let rows = rows_left.min(batch.num_rows() as u64);
                rows_left -= rows;
                progress.making_room(|| printer.print(&batch.slice(0, rows as usize)))?;
            }
        }
        Ok(if rows_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    };
    let scanned = ordered::for_each(arguments.threads, dataset.units(), produce, consume);
    progress.bar.finish_and_clear();
    scanned?;
    printer.finish()?;
    if arguments.explains {
        let (metrics, plan) = explanation.into_inner().expect("no holder panics");
        print::explanation(plan.as_deref(), &metrics)?;
    }
    Ok(())
}

/// A bar on the terminal, once the work has proved long.
struct Progress {
    bar: ProgressBar,
    started: Instant,
    shares_terminal: bool,
}

impl Progress {
    fn new(bytes: u64, arguments: &Arguments) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left").expect("it is valid");
        let bar = ProgressBar::with_draw_target(Some(bytes), ProgressDrawTarget::hidden()).with_style(style);
        let shares_terminal = io::stdout().is_terminal() && arguments.format != print::Format::Count;
        Self { bar, started: Instant::now(), shares_terminal }
    }

    fn advance(&self, bytes: u64) {
        if self.bar.is_hidden() && self.started.elapsed() > PROGRESS_DELAY && io::stderr().is_terminal() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(bytes);
    }

    fn making_room<T>(&self, print: impl FnOnce() -> T) -> T {
        if self.shares_terminal { self.bar.suspend(print) } else { print() }
    }
}
