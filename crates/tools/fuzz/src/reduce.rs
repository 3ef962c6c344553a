//! Cuts a failing program down, by whole files, blocks and lines. javac and the JVM refuse the cuts that go too far.

use std::ops::Range;

use crate::Sample;

/// How many instructions at a time are cut from assembly, where one alone seldom leaves the stack as it was.
const ASSEMBLY_CUTS: [usize; 6] = [24, 8, 4, 3, 2, 1];
const ANY_RESULT: &str = "throw null;";

/// A program for which `still_fails` holds, and no longer does after any one cut.
pub(crate) fn reduce(mut sample: Sample, mut still_fails: impl FnMut(&Sample) -> bool) -> Sample {
    loop {
        let before = sample.clone();
        // The files that use others come first, so what they no longer need goes in the same sweep.
        let mut file = 0;
        while file < sample.files.len() {
            let mut without = sample.clone();
            without.files.remove(file);
            if still_fails(&without) {
                sample = without;
            } else {
                reduce_file(&mut sample, file, &mut still_fails);
                file += 1;
            }
        }
        if sample == before {
            return sample;
        }
    }
}

fn reduce_file(sample: &mut Sample, file: usize, still_fails: &mut impl FnMut(&Sample) -> bool) {
    let is_java = sample.files[file].0.ends_with(".java");
    let mut index = 0;
    loop {
        let lines: Vec<&str> = sample.files[file].1.lines().collect();
        if index >= lines.len() {
            return;
        }
        let edits = if is_java { java_edits(&lines, index) } else { assembly_edits(&lines, index) };
        let mut candidates = edits.into_iter().map(|(range, replacement)| {
            let mut candidate = sample.clone();
            let kept = lines[..range.start].iter().chain(&replacement).chain(&lines[range.end..]);
            candidate.files[file].1 = kept.flat_map(|&line| [line, "\n"]).collect();
            candidate
        });
        match candidates.find(|candidate| still_fails(candidate)) {
            Some(smaller) => *sample = smaller,
            None => index += 1,
        }
    }
}

/// Lines, and what takes their place.
type Edit<'a> = (Range<usize>, Vec<&'a str>);

/// Drops the statement or declaration that starts at `start`, or leaves only its first block.
fn java_edits<'a>(lines: &[&'a str], start: usize) -> Vec<Edit<'a>> {
    let first = lines[start].trim();
    if first.starts_with('}') || first.starts_with("package ") {
        return Vec::new();
    }
    let (mut depth, mut end, mut first_block_end) = (0, start, None);
    while end < lines.len() && (end == start || depth > 0) {
        let line = lines[end].trim();
        depth -= i32::from(line.starts_with('}'));
        if depth == 0 && end > start {
            first_block_end.get_or_insert(end);
        }
        depth += i32::from(line.ends_with('{'));
        end += 1;
    }
    let mut edits = vec![(start..end, Vec::new())];
    if first.starts_with("return ") {
        edits.push((start..end, vec![ANY_RESULT]));
    }
    if ["if ", "try ", "for ", "do ", "synchronized ("].iter().any(|keyword| first.starts_with(keyword)) {
        edits.extend(first_block_end.map(|block_end| (start..end, lines[start + 1..block_end].to_vec())));
    }
    edits
}

fn assembly_edits<'a>(lines: &[&'a str], start: usize) -> Vec<Edit<'a>> {
    let cuts = ASSEMBLY_CUTS.iter().map(|count| start..start + count).filter(|range| range.end <= lines.len());
    cuts.map(|range| (range, Vec::new())).collect()
}
