//! Lists a section one window at a time, so that memory stays flat and threads can share the work.
//!
//! Where a window's first instruction starts is known only once the window before it is done. A thread therefore
//! guesses, by decoding a short run-up, and the writer lists the window again in the rare case that the guess was wrong.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use wavesmith_isa::Text;

use super::section::{Position, SectionListing};

/// Bytes of code in a window. Its text is about 15 times as long, and should stay in the processor's cache.
const WINDOW: usize = 8 << 10;
/// Decoding that starts inside an instruction is almost always back in step after this many bytes.
const RUN_UP: usize = 128;
/// A thread pays for its start and its buffers after about this many windows.
const WINDOWS_PER_THREAD: usize = 32;
/// How many finished windows a thread may hold while the writer is busy.
const BUFFERS_PER_THREAD: usize = 4;

/// A window as a thread listed it.
struct Draft {
    from: Position,
    to: Position,
    text: Text,
}

/// The writer's ends of the channels to one thread.
struct Helper {
    drafts: Receiver<Draft>,
    spare_buffers: Sender<Text>,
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
    thread::scope(|scope| {
        // This thread takes the first window of each round, and the share of any thread that cannot be started.
        let mut helpers = vec![None];
        helpers
            .extend((1..threads).map(|turn| start_helper(scope, listing, starts.clone().skip(turn).step_by(threads))));
        let mut position = listing.position_near(span.start);
        for (start, helper) in starts.zip(helpers.iter().cycle()) {
            let draft = helper.as_ref().and_then(|helper| helper.drafts.recv().ok());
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
            if let Some((helper, draft)) = helper.as_ref().zip(draft) {
                // A thread that has finished its share needs no more buffers.
                let _ = helper.spare_buffers.send(draft.text);
            }
        }
        Ok(())
    })
}

fn start_helper<'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    listing: &'scope SectionListing<'_>,
    starts: impl Iterator<Item = usize> + Send + 'scope,
) -> Option<Helper> {
    let (finished, drafts) = channel();
    let (spare_buffers, returned) = channel();
    let buffers = std::iter::repeat_n(Text::new(), BUFFERS_PER_THREAD).chain(returned);
    let work =
        move || starts.zip(buffers).try_for_each(|(start, text)| finished.send(draft(listing, start, text)).ok());
    thread::Builder::new().spawn_scoped(scope, work).ok().map(|_| Helper { drafts, spare_buffers })
}

fn draft(listing: &SectionListing<'_>, start: usize, mut text: Text) -> Draft {
    let mut position = listing.position_near(start - RUN_UP);
    listing.list(&mut position, start, &mut text);
    text.clear();
    let from = position.clone();
    listing.list(&mut position, start + WINDOW, &mut text);
    Draft { from, to: position, text }
}
