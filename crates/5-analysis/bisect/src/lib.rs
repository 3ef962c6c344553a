//! Finds the narrowest keep rules that make a failing test pass.
//!
//! The search protects every class, as lightly as the test allows, and halves that set until only the needed classes are
//! left. It then does the same with their members. It expects that more protection never breaks a test; where that is
//! not so, the result still passes, but may not be the narrowest.
//!
//! ```
//! use jarpress_bisect::bisect;
//!
//! let test = |rules: &str| Ok::<_, std::io::Error>(rules.contains("-keepattributes Signature"));
//! let rules = bisect(&[], test)?.expect("some rules help");
//! assert_eq!(rules.len(), 1);
//! assert!(rules[0].ends_with("\n-keepattributes Signature"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod rule;

use std::collections::HashMap;

use jarpress_classfile::ClassFile;

use crate::rule::{Rule, Scope, Strength};

/// The attributes that a program can read.
const ATTRIBUTES: [&str; 9] = [
    "Signature",
    "RuntimeVisible*Annotations,AnnotationDefault",
    "InnerClasses,EnclosingMethod",
    "Exceptions",
    "MethodParameters",
    "Record",
    "PermittedSubclasses",
    "SourceFile",
    "LineNumberTable",
];

/// The narrowest rules come first, since a broad rule on one class can hide a fault by keeping another class that it
/// refers to.
const LEVELS: [(Scope<'static>, Strength); 4] = [
    (Scope::Class, Strength::Name),
    (Scope::Class, Strength::Declaration),
    (Scope::ClassAndMembers, Strength::Declaration),
    (Scope::ClassAndMembers, Strength::Code),
];

/// Searches for rules on `classes` under which `test` passes. It gets the text of a rule file, and each text only once.
///
/// Returns each rule after a comment on what it prevents, no rules if none are needed, or `None` if no rule helps.
pub fn bisect<E>(classes: &[ClassFile], test: impl FnMut(&str) -> Result<bool, E>) -> Result<Option<Vec<String>>, E> {
    let mut search = Search { test, verdicts: HashMap::new() };
    if search.passes(&[])? {
        return Ok(Some(Vec::new()));
    }
    for (scope, strength) in LEVELS {
        let on_classes = classes.iter().map(|class| Rule::Keep { class, scope, strength });
        let candidates: Vec<_> = ATTRIBUTES.map(Rule::Attributes).into_iter().chain(on_classes).collect();
        if let Some(rules) = search.needed(&[], &candidates)? {
            let rules = search.narrow_each(rules, Rule::parts)?;
            let rules = search.narrow_each(rules, Rule::weaker)?;
            return Ok(Some(rules.iter().map(|rule| format!("# {}\n{rule}", rule.purpose())).collect()));
        }
    }
    Ok(None)
}

struct Search<T> {
    test: T,
    verdicts: HashMap<String, bool>,
}

impl<E, T: FnMut(&str) -> Result<bool, E>> Search<T> {
    fn passes(&mut self, groups: &[&[Rule<'_>]]) -> Result<bool, E> {
        let mut lines: Vec<_> = groups.iter().copied().flatten().map(|rule| format!("{rule}\n")).collect();
        lines.sort();
        let text = lines.concat();
        if let Some(&verdict) = self.verdicts.get(&text) {
            return Ok(verdict);
        }
        let verdict = (self.test)(&text)?;
        self.verdicts.insert(text, verdict);
        Ok(verdict)
    }

    /// The `candidates` that the test needs besides `given`, if all of them together are enough.
    fn needed<'a>(&mut self, given: &[Rule<'a>], mut candidates: &[Rule<'a>]) -> Result<Option<Vec<Rule<'a>>>, E> {
        if !self.passes(&[given, candidates])? {
            return Ok(None);
        }
        let mut found = Vec::new();
        while !self.passes(&[given, &found])? {
            // The last rule of the shortest prefix that passes is needed, and no later one is.
            let (mut failing, mut passing) = (0, candidates.len());
            while passing - failing > 1 {
                let middle = failing.midpoint(passing);
                if self.passes(&[given, &found, &candidates[..middle]])? { passing = middle } else { failing = middle }
            }
            found.push(candidates[failing]);
            candidates = &candidates[..failing];
        }
        found.reverse();
        Ok(Some(found))
    }

    /// Replaces each rule by what is needed of its `substitutes`, where those are enough.
    fn narrow_each<'a>(
        &mut self,
        rules: Vec<Rule<'a>>,
        substitutes: impl Fn(Rule<'a>) -> Vec<Rule<'a>>,
    ) -> Result<Vec<Rule<'a>>, E> {
        let mut narrowed = Vec::new();
        for (position, &rule) in rules.iter().enumerate() {
            let others = [&narrowed, &rules[position + 1..]].concat();
            narrowed.extend(self.needed(&others, &substitutes(rule))?.unwrap_or_else(|| vec![rule]));
        }
        Ok(narrowed)
    }
}
