//! Time and memory of whole processes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use wait4::Wait4;

use super::agreement::{Agreement, STDERR, STDOUT};
use super::process::{Call, excerpt};

const FEWEST_ROUNDS: usize = 7;
const SHORTEST_ROW: Duration = Duration::from_secs(3);
const TOO_LONG_TO_REPEAT: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Clock {
    /// Time from start to exit
    #[default]
    Wall,
    /// User and system time
    Processor,
}

/// One way to do a row's work. Its calls run in an empty folder, which receives their outputs.
pub struct Side {
    pub calls: Vec<Call>,
    pub cores: usize,
    /// How many of the calls run at once.
    pub jobs: usize,
}

impl From<Call> for Side {
    fn from(call: Call) -> Side {
        Side { calls: vec![call], cores: 1, jobs: 1 }
    }
}

/// A row, ready to run.
pub struct Case {
    /// How large the input is.
    pub size: String,
    pub subject: Side,
    pub baseline: Option<Side>,
    pub agreement: Agreement,
}

impl Case {
    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        std::iter::once(&self.subject).chain(&self.baseline)
    }

    /// Two calls on one core.
    pub fn pair(size: String, [subject, baseline]: [Call; 2], agreement: Agreement) -> Case {
        Case { size, subject: subject.into(), baseline: Some(baseline.into()), agreement }
    }
}

pub struct Cost {
    pub time: Duration,
    pub peak_kibibytes: u64,
}

pub struct Stopwatch {
    clock: Clock,
    outputs: PathBuf,
    /// The cores that this process was allowed to use at its start.
    cores: Vec<usize>,
}

/// A side that has had its first run.
struct Trial<'a> {
    side: &'a Side,
    folder: PathBuf,
    first: Cost,
    times: Vec<Duration>,
}

impl Stopwatch {
    pub fn new(clock: Clock, outputs: PathBuf) -> anyhow::Result<Stopwatch> {
        let said = Call::new("taskset").flags(&format!("--pid {}", std::process::id())).output()?;
        let digits = said.split_whitespace().last().unwrap_or_default().chars().rev().filter_map(|c| c.to_digit(16));
        let allowed = digits.flat_map(|digit| (0..4).map(move |bit| digit >> bit & 1 == 1));
        let cores = allowed.enumerate().filter_map(|(core, allowed)| allowed.then_some(core)).collect();
        Ok(Stopwatch { clock, outputs, cores })
    }

    /// The cost of the subject, then that of the baseline if there is one.
    pub fn compare(&self, case: &Case) -> anyhow::Result<Vec<Cost>> {
        let status = case.agreement.exit_code();
        let sides = case.sides().zip(["subject", "baseline"]);
        let mut trials = sides.map(|(side, name)| self.try_out(side, name, status)).collect::<Result<Vec<_>, _>>()?;
        if let [subject, baseline] = &trials[..] {
            case.agreement.check(&subject.folder, &baseline.folder)?;
        }
        let start = Instant::now();
        for _ in (0..).take_while(|&round| round < FEWEST_ROUNDS || start.elapsed() < SHORTEST_ROW) {
            for trial in trials.iter_mut().filter(|trial| trial.first.time < TOO_LONG_TO_REPEAT) {
                let run = |call: &Call| run_quietly(call, &trial.folder, status);
                let time = self.time(trial.side, &trial.folder, run)?;
                trial.times.push(time);
            }
        }
        Ok(trials.into_iter().map(Trial::cost).collect())
    }

    /// Runs under GNU time. Linux counts a parent's memory in its child's peak, and that program is small.
    fn try_out<'a>(&self, side: &'a Side, name: &str, status: i32) -> anyhow::Result<Trial<'a>> {
        let folder = self.outputs.join(name);
        let peaks = tempfile::NamedTempFile::new()?;
        let log = |name| File::options().create(true).append(true).open(folder.join(name));
        let time = self.time(side, &folder, |call| {
            let timer = Call::new("time").flags("--quiet --format=%M --append --output").argument(peaks.path());
            let streams = [log(STDOUT)?.into(), log(STDERR)?.into()];
            let (exit, time) = run(&timer.arguments(&call.0), &folder, streams)?;
            let messages = || fs::read(folder.join(STDERR)).map(|messages| excerpt(&messages));
            ensure!(exit.code() == Some(status), "{} ended with {exit}\n{}", call.0[0].display(), messages()?);
            Ok(time)
        })?;
        let peak = fs::read_to_string(peaks.path())?.lines().filter_map(|line| line.parse().ok()).max();
        let first = Cost { time, peak_kibibytes: peak.context("GNU time reported no peak memory")? };
        Ok(Trial { side, folder, first, times: Vec::new() })
    }

    /// Does a side's work once, in a fresh folder. `run` gives the processor time of a call.
    fn time(
        &self,
        side: &Side,
        folder: &Path,
        run: impl Fn(&Call) -> anyhow::Result<Duration> + Sync,
    ) -> anyhow::Result<Duration> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder)?;
        let next = AtomicUsize::new(0);
        let work = || -> anyhow::Result<Duration> {
            std::iter::from_fn(|| side.calls.get(next.fetch_add(1, Ordering::Relaxed))).map(&run).sum()
        };
        self.pinned(side.cores, || {
            std::thread::scope(|scope| {
                let start = Instant::now();
                let others: Vec<_> = (1..side.jobs).map(|_| scope.spawn(work)).collect();
                let others = others.into_iter().map(|other| other.join().expect("a job does not panic"));
                let processor = std::iter::once(work()).chain(others).sum::<anyhow::Result<_>>()?;
                Ok(match self.clock {
                    Clock::Wall => start.elapsed(),
                    Clock::Processor => processor,
                })
            })
        })
    }

    /// Pins this process, so that what it starts is pinned with no wrapper inside the timing.
    pub fn pinned<T>(&self, count: usize, work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
        let allow = |cores: &[usize]| {
            let list = cores.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
            Call::new("taskset").flags(&format!("--cpu-list --pid {list} {}", std::process::id())).output()
        };
        allow(self.cores.get(..count).with_context(|| format!("this needs {count} cores"))?)?;
        let result = work();
        allow(&self.cores)?;
        result
    }
}

impl Trial<'_> {
    fn cost(mut self) -> Cost {
        self.times.sort();
        Cost { time: self.times.get(self.times.len() / 2).copied().unwrap_or(self.first.time), ..self.first }
    }
}

fn run_quietly(call: &Call, folder: &Path, status: i32) -> anyhow::Result<Duration> {
    let (exit, time) = run(call, folder, [Stdio::null(), Stdio::null()])?;
    ensure!(exit.code() == Some(status), "{} ended with {exit} when it ran again", call.0[0].display());
    Ok(time)
}

fn run(call: &Call, folder: &Path, [stdout, stderr]: [Stdio; 2]) -> anyhow::Result<(ExitStatus, Duration)> {
    let child = call.command().current_dir(folder).stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn();
    let ended = child.with_context(|| call.cannot_run())?.wait4()?;
    Ok((ended.status, ended.rusage.utime + ended.rusage.stime))
}
