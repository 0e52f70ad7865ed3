//! Lists a section one window at a time, so that memory stays flat and threads can share the work.
//!
//! Where a window's first instruction starts is known only once the window before it is done. A thread therefore
//! guesses, by decoding a short run-up, and the writer lists the window again in the rare case that the guess was wrong.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::iter::{self, StepBy};
use std::mem::DropGuard;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use wavesmith_isa::Text;

use super::section::{Position, SectionListing};

/// Bytes of code in a window. Its text is about 15 times as long, and should stay in the processor's cache.
const WINDOW: usize = 8 << 10;
/// Decoding that starts inside an instruction is almost always back in step after this many bytes.
const RUN_UP: usize = 128;
/// A thread pays for its start and its buffers after about this many windows.
const WINDOWS_PER_THREAD: usize = 32;
/// How many windows may wait for the writer, for each thread.
const BUFFERS_PER_THREAD: usize = 4;

/// A window as a thread listed it.
struct Draft {
    from: Position,
    to: Position,
    text: Text,
}

/// Hands out windows as threads come free, so that a slow core does not hold up a fast one.
struct Queue<'a> {
    listing: &'a SectionListing<'a>,
    state: Mutex<State>,
    has_room: Condvar,
}

struct State {
    /// The starts of the windows that no thread has taken.
    untaken: StepBy<Range<usize>>,
    /// The windows that are taken and not yet written, in order.
    taken: VecDeque<Receiver<Draft>>,
    spare_buffers: Vec<Text>,
}

/// Writes what `text` holds, then the section.
pub(super) fn write(
    listing: &SectionListing<'_>,
    threads: Option<NonZeroUsize>,
    text: &mut Text,
    output: &mut dyn Write,
) -> io::Result<()> {
    let span = listing.span();
    let starts = span.clone().step_by(WINDOW);
    let threads = match starts.len() / WINDOWS_PER_THREAD {
        ..=1 => 1,
        most => threads.or_else(|| thread::available_parallelism().ok()).map_or(1, |threads| most.min(threads.get())),
    };
    let spare_buffers = vec![Text::new(); threads * BUFFERS_PER_THREAD];
    // The first window has no run-up and follows what `text` holds, so this thread lists it.
    let untaken = (span.start + WINDOW..span.end).step_by(WINDOW);
    let state = Mutex::new(State { untaken, taken: VecDeque::new(), spare_buffers });
    let queue = Queue { listing, state, has_room: Condvar::new() };
    thread::scope(|scope| {
        let _closer = DropGuard::new(&queue, Queue::close);
        for _ in 1..threads {
            // The others take the share of a thread that cannot be started.
            let _ = thread::Builder::new().spawn_scoped(scope, || queue.help());
        }
        let mut position = listing.position_near(span.start);
        let drafts = iter::once(None).chain(iter::repeat_with(|| queue.next_draft()));
        for (start, draft) in starts.zip(drafts) {
            match &draft {
                Some(draft) if draft.from == position => {
                    output.write_all(draft.text.as_bytes())?;
                    position = draft.to.clone();
                }
                _ => {
                    listing.list(&mut position, start + WINDOW, text);
                    output.write_all(text.as_bytes())?;
                    text.clear();
                }
            }
            if let Some(draft) = draft {
                queue.lock().spare_buffers.push(draft.text);
                queue.has_room.notify_one();
            }
        }
        Ok(())
    })
}

impl Queue<'_> {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Drafts windows until none is left.
    fn help(&self) {
        let is_full = |state: &mut State| state.spare_buffers.is_empty() && state.untaken.len() > 0;
        while self.has_room.wait_while(self.lock(), is_full).is_ok_and(|state| self.draft_another(state)) {}
    }

    /// Drafts the first untaken window, if there is one and a buffer for it.
    fn draft_another(&self, mut state: MutexGuard<'_, State>) -> bool {
        let Some(text) = state.spare_buffers.pop() else { return false };
        let Some(start) = state.untaken.next() else { return false };
        let (finished, awaited) = sync_channel(1);
        state.taken.push_back(awaited);
        drop(state);
        finished.send(draft(self.listing, start, text)).is_ok()
    }

    /// The draft of the next window to write, or none if the caller is to list it. While it waits, it drafts others.
    fn next_draft(&self) -> Option<Draft> {
        let mut state = self.lock();
        let Some(awaited) = state.taken.pop_front() else {
            state.untaken.next();
            return None;
        };
        drop(state);
        loop {
            match awaited.try_recv() {
                Ok(draft) => return Some(draft),
                Err(_) if self.draft_another(self.lock()) => {}
                Err(_) => return awaited.recv().ok(),
            }
        }
    }

    /// Ends the helpers, also when writing has failed.
    fn close(&self) {
        self.lock().untaken = (0..0).step_by(WINDOW);
        self.has_room.notify_all();
    }
}

fn draft(listing: &SectionListing<'_>, start: usize, mut text: Text) -> Draft {
    let mut position = listing.position_near(start - RUN_UP);
    listing.list(&mut position, start, &mut text);
    text.clear();
    let from = position.clone();
    listing.list(&mut position, start + WINDOW, &mut text);
    Draft { from, to: position, text }
}
