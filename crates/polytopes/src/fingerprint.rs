/// Hashes a name and some numbers, for [`Polytope::fingerprint`](crate::Polytope::fingerprint).
///
/// Saved state and logged decisions hold the result, so it is the same in every release. That rules
/// out the standard library's hashers.
pub fn fingerprint(name: &str, numbers: impl IntoIterator<Item = u64>) -> u64 {
    name.bytes().map(u64::from).chain(numbers).fold(0, |hash, word| scramble(hash ^ word))
}

/// The same for counts and indices.
pub(crate) fn of_indices(name: &str, indices: impl IntoIterator<Item = usize>) -> u64 {
    fingerprint(name, indices.into_iter().map(|index| index as u64))
}

/// A bijection in which every bit of the input affects every bit of the output.
pub(crate) fn scramble(word: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    (0..3).fold(word.wrapping_add(GOLDEN_RATIO), |x, _| (x ^ (x >> 32)).wrapping_mul(GOLDEN_RATIO))
}
