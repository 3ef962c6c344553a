//! Keeps `... 3 more` true.
//!
//! The JVM leaves out the last frames of a cause that it shares with the trace around it. One frame of the output can
//! stand for several, of which only some are shared, so the count is made again from the restored frames.

/// The restored log so far.
#[derive(Default)]
pub(super) struct Traces<'t> {
    /// Each with its line break.
    lines: Vec<(String, &'t str)>,
    /// The trace that is being read, after those around it.
    open: Vec<Trace<'t>>,
    /// Whether the line before was a frame of the last of those, or its first line.
    is_reading: bool,
}

#[derive(Default)]
struct Trace<'t> {
    indent: usize,
    /// Whether the trace before it in the list is the one around it.
    is_enclosed: bool,
    /// Each frame as the output printed it, with the frames that it stands for. None is left out.
    frames: Vec<(&'t str, Vec<String>)>,
    /// How many of the last lines are its frames.
    printed: usize,
}

impl<'t> Traces<'t> {
    pub(super) fn add_frame(&mut self, line: &'t str, restored: Vec<String>, ending: &'t str) {
        if let Some(trace) = self.open.last_mut().filter(|_| self.is_reading) {
            trace.printed += restored.len();
            trace.frames.push((line.trim(), restored.iter().map(|frame| frame.trim().to_owned()).collect()));
        }
        let (between, last) = (if ending.is_empty() { "\n" } else { ending }, restored.len() - 1);
        self.lines
            .extend(restored.into_iter().enumerate().map(|(at, it)| (it, if at == last { ending } else { between })));
    }

    pub(super) fn add_line(&mut self, line: &str, ending: &'t str) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        let count = text.strip_prefix("... ").and_then(|it| it.strip_suffix(" more")?.parse().ok());
        self.lines.push((line.to_owned(), ending));
        self.close(count);
        if count.is_some() {
            return;
        }
        let around = match () {
            () if text.starts_with("Caused by: ") => Some(indent),
            () if text.starts_with("Suppressed: ") => indent.checked_sub(1),
            () => None,
        };
        match around {
            Some(around) => self.open.retain(|trace| trace.indent <= around),
            // A message may have several lines.
            None if self.open.last().is_some_and(|trace| trace.frames.is_empty()) => return self.is_reading = true,
            None => self.open.clear(),
        }
        self.open.push(Trace { indent, is_enclosed: !self.open.is_empty(), ..Trace::default() });
        self.is_reading = true;
    }

    pub(super) fn finish(mut self) -> String {
        self.lines.push(Default::default());
        self.close(None);
        self.lines.iter().flat_map(|(line, ending)| [line, *ending]).collect()
    }

    /// The last line has ended a trace. It may say how many frames were left out.
    fn close(&mut self, left_out: Option<usize>) {
        let [.., around, trace] = &mut self.open[..] else { return self.is_reading = false };
        let Some(start) = around.frames.len().checked_sub(left_out.unwrap_or(0)) else { return };
        if !std::mem::take(&mut self.is_reading) || !trace.is_enclosed {
            return;
        }
        // Some loggers leave nothing out.
        let repeats = left_out.is_none() && trace.frames.last().map(|it| it.0) == around.frames.last().map(|it| it.0);
        trace.frames.extend_from_slice(&around.frames[start..]);
        let [own, others] = [&*trace, &*around].map(|it| it.frames.iter().flat_map(|(_, restored)| restored));
        let (total, is_certain) = (own.clone().count(), own.clone().all(|frame| !frame.starts_with("<OR>")));
        let shared = own.rev().zip(others.rev()).take_while(|(a, b)| a == b).count();
        if repeats || !is_certain || shared == 0 {
            return;
        }
        let end = self.lines.len() - 1;
        let first_shared = end - (trace.printed - (total - shared));
        let (model, ending) = &self.lines[first_shared];
        let line = (format!("{}... {shared} more", &model[..model.len() - model.trim_start().len()]), *ending);
        self.lines.splice(first_shared..end + usize::from(left_out.is_some()), [line]);
    }
}
