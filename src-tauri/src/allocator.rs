/// Fixes glibc's mmap threshold, which otherwise grows after a large `free` and retains large blocks in the heap.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn set_mmap_threshold() {
    const MMAP_THRESHOLD_BYTES: libc::c_int = 128 << 10;
    #[expect(unsafe_code, reason = "mallopt takes only integers, and no other thread exists yet")]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn set_mmap_threshold() {}
