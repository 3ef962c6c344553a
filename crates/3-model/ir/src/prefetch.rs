//! Starts loading a function into the processor's cache.
//!
//! A program's bodies are far larger than the CPU's cache, and a walk finds each node through the one before. So it
//! would wait for memory at every node. Prefetching all nodes at once overlaps those waits.

use crate::Function;

/// Past this much of an arena, the processor has noticed the pattern by itself.
const MAX_BYTES: usize = 32 * 1024;
const CACHE_LINE: usize = 64;

impl Function {
    /// A hint that the function is about to be walked.
    pub fn prefetch(&self) {
        prefetch(&self.cont_order);
        prefetch(self.conts.as_values_slice());
        prefetch(self.values.as_values_slice());
    }
}

fn prefetch<T>(items: &[T]) {
    for offset in (0..size_of_val(items).min(MAX_BYTES)).step_by(CACHE_LINE) {
        prefetch_line(items.as_ptr().cast::<i8>().wrapping_add(offset));
    }
}

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "stable Rust has no safe prefetch")]
fn prefetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has the instruction, and it is only a hint: it cannot fault or change memory.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line(_address: *const i8) {}
