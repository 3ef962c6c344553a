//! Which of a jar's files are rules meant for us.

/// The release of R8 whose rules we take, where a jar ships several sets.
const R8_VERSION: [u32; 3] = [9, 4, 0];

/// Picks the rule files among the paths of one jar, and keeps their order.
///
/// Rules written for R8 win over the general ones in `META-INF/proguard`, since we read `-if` as R8 does.
///
/// ```
/// let paths = ["META-INF/proguard/old.pro", "META-INF/com.android.tools/r8-from-1.6.0/new.pro", "a/B.class"];
/// assert_eq!(jarpress_rules::embedded_rule_files(paths), ["META-INF/com.android.tools/r8-from-1.6.0/new.pro"]);
/// ```
pub fn embedded_rule_files<'a>(paths: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let (mut for_r8, mut general) = (Vec::new(), Vec::new());
    for path in paths.into_iter().filter(|path| !path.ends_with('/')) {
        if path.starts_with("META-INF/proguard/") {
            general.push(path);
        } else if let Some((folder, _)) =
            path.strip_prefix("META-INF/com.android.tools/").and_then(|rest| rest.split_once('/'))
            && targets_us(folder) == Some(true)
        {
            for_r8.push(path);
        }
    }
    if for_r8.is_empty() { general } else { for_r8 }
}

/// Reads `r8`, `r8-from-X`, `r8-upto-Y` or `r8-from-X-upto-Y`; `None` for any other folder.
fn targets_us(folder: &str) -> Option<bool> {
    let bounds = folder.strip_prefix("r8")?;
    let (lower, is_below_upper) = match bounds.split_once("-upto-") {
        Some((lower, upper)) => (lower, R8_VERSION < parse_version(upper)?),
        None => (bounds, true),
    };
    Some(is_below_upper && (lower.is_empty() || parse_version(lower.strip_prefix("-from-")?)? <= R8_VERSION))
}

fn parse_version(text: &str) -> Option<[u32; 3]> {
    let mut version = [0; 3];
    for (slot, number) in version.iter_mut().zip(text.split('-').next()?.split('.')) {
        *slot = number.parse().ok()?;
    }
    Some(version)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_ranges_include_their_start_only() {
        for folder in ["r8", "r8-from-9.4.0", "r8-upto-9.4.1", "r8-from-1.6-upto-10.0.0-dev"] {
            assert_eq!(targets_us(folder), Some(true), "{folder}");
        }
        for folder in ["r8-upto-9.4.0", "r8-from-10.0.0", "proguard", "r8x", "r8-from-new"] {
            assert_ne!(targets_us(folder), Some(true), "{folder}");
        }
    }

    #[test]
    fn general_rules_apply_when_none_target_us() {
        let paths = ["META-INF/proguard/", "META-INF/proguard/a.pro", "META-INF/com.android.tools/r8-upto-1.6.0/b.pro"];
        assert_eq!(embedded_rule_files(paths), ["META-INF/proguard/a.pro"]);
    }
}
