/// Hashes a structure's name and defining numbers.
///
/// Saved state and logged decisions hold the result, so it must never change. That rules out the
/// standard library's hashers.
pub(crate) fn fingerprint(name: &str, numbers: impl IntoIterator<Item = usize>) -> u64 {
    let words = name.bytes().map(u64::from).chain(numbers.into_iter().map(|n| n as u64));
    words.fold(0, |hash, word| scramble(hash ^ word))
}

/// A bijection in which every bit of the input affects every bit of the output.
pub(crate) fn scramble(word: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    (0..3).fold(word.wrapping_add(GOLDEN_RATIO), |x, _| (x ^ (x >> 32)).wrapping_mul(GOLDEN_RATIO))
}
