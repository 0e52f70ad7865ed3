//! Huge pages for glibc's heap in large runs. Without them, page faults take up to a third of such a run.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use libc::c_int;

const HUGE_PAGE: usize = 2 << 20;
const SMALL_PAGES: usize = 1 << 20;
const GROWTH: usize = 64 << 20;
/// Larger blocks that the heap has no room for are mapped on their own, so that they grow without a copy.
const LARGEST_BLOCK: c_int = 16 << 20;

/// Has all of the heap's first growth but its start use huge pages. Small runs never get that far.
pub fn prefer_huge_pages() {
    // SAFETY: these calls only tune the allocator, and nothing but the new block is freed. Any of them may fail,
    // which leaves the heap as it is.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * GROWTH as c_int);
        libc::mallopt(libc::M_TOP_PAD, GROWTH as c_int);
        // A block that does not fit makes the heap grow.
        let block = std::hint::black_box(libc::malloc(SMALL_PAGES));
        advise((block.addr() + SMALL_PAGES / 4).next_multiple_of(HUGE_PAGE), GROWTH - HUGE_PAGE);
        libc::free(block);
        // Later growth must not fail where address space is scarce.
        libc::mallopt(libc::M_TOP_PAD, SMALL_PAGES as c_int);
    }
}

/// Asks for huge pages from the page that holds `address` on.
fn advise(address: usize, size: usize) {
    // SAFETY: this advice changes no memory's contents, whatever the range. Failure only leaves the pages small.
    unsafe {
        let skew = address % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(std::ptr::without_provenance_mut(address - skew), skew + size, libc::MADV_HUGEPAGE);
    }
}

/// The system's allocator, with huge pages for large blocks beyond that first growth too.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// # Safety
/// `block` must be null or come from [`System`].
#[inline(always)]
unsafe fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= HUGE_PAGE && !block.is_null() {
        // Advice for only a part would split the block's mapping, which could then not be moved as a whole.
        // SAFETY: `System` takes its blocks from `malloc`.
        advise(block.addr(), unsafe { libc::malloc_usable_size(block.cast()) });
    }
    block
}

// SAFETY: each call goes to `System` as it came, and its result comes back unchanged.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { advised(System.alloc(layout), layout.size()) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe { advised(System.realloc(block, layout, size), size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
