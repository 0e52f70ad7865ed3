//! Huge pages for the heap of large runs. Without them, page faults take a tenth to a third of such a run.

/// Has all of the heap's first growth but its start use huge pages. Small runs never get that far.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn prefer_huge_pages() {
    const HUGE_PAGE: usize = 2 << 20;
    const SMALL_PAGES: usize = 1 << 20;
    const GROWTH: usize = 64 << 20;
    /// Larger blocks are mapped on their own, so that they grow without a copy.
    const LARGEST_BLOCK: libc::c_int = 16 << 20;

    // SAFETY: these calls only tune the allocator and advise the kernel. Nothing but the new block is freed, and no
    // memory changes its contents. Any of them may fail, which leaves the heap as it is.
    #[allow(unsafe_code)]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * GROWTH as libc::c_int);
        libc::mallopt(libc::M_TOP_PAD, GROWTH as libc::c_int);
        // A block that does not fit makes the heap grow.
        let block = std::hint::black_box(libc::malloc(SMALL_PAGES));
        let start = (block.addr() + SMALL_PAGES / 4).next_multiple_of(HUGE_PAGE);
        libc::madvise(block.with_addr(start), GROWTH - HUGE_PAGE, libc::MADV_HUGEPAGE);
        libc::free(block);
        // Later growth has small pages anyway, and must not fail where address space is scarce.
        libc::mallopt(libc::M_TOP_PAD, SMALL_PAGES as libc::c_int);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prefer_huge_pages() {}
