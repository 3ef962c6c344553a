//! File names, system properties and class paths.

use std::path::PathBuf;

use jarpress_diagnostics::{Diagnostic, Span};

use super::scanner::{PATH_SEPARATOR, Word, starts_with_drive};
use super::{Origin, Parser, Result};
use crate::configuration::NESTED_ARCHIVES;
use crate::pattern::Dialect;
use crate::{ClassPathEntry, Configuration, Filter};

impl Parser<'_> {
    pub(super) fn file(&mut self, configuration: &Configuration) -> Result<(PathBuf, Span)> {
        let name = self.scanner.file_name(false)?;
        Ok((self.resolve(&name, configuration)?, name.span))
    }

    pub(super) fn class_path(&mut self, configuration: &Configuration) -> Result<Vec<ClassPathEntry>> {
        let mut entries = Vec::new();
        loop {
            let name = self.scanner.file_name(true)?;
            let path = self.resolve(&name, configuration)?;
            entries.push(ClassPathEntry { path, span: name.span, filters: self.filter_groups(configuration)? });
            if !self.scanner.eat(PATH_SEPARATOR) && !self.scanner.eat(';') {
                return Ok(entries);
            }
        }
    }

    /// `(jar filter;file filter)`, from right to left.
    fn filter_groups(&mut self, configuration: &Configuration) -> Result<Vec<Filter>> {
        let start = self.scanner.position();
        let mut groups = Vec::new();
        if !self.scanner.eat('(') {
            return Ok(groups);
        }
        loop {
            let mut group = Filter::default();
            if !self.scanner.is_at(';') && !self.scanner.is_at(')') {
                let origin = self.origin;
                group.0.push(self.name_list(Dialect::File, |word| expand_properties(word, origin, configuration))?);
            }
            groups.push(group);
            if !self.scanner.eat(';') {
                break;
            }
        }
        self.scanner.expect(')')?;
        if groups.len() > NESTED_ARCHIVES.len() + 1 {
            let error = Diagnostic::error("too many filter groups").at(self.scanner.span_from(start));
            return Err(error.with_help(format!("from the right, they are for files, {}", NESTED_ARCHIVES.join(", "))));
        }
        groups.reverse();
        Ok(groups)
    }

    fn resolve(&self, name: &Word, configuration: &Configuration) -> Result<PathBuf> {
        if !cfg!(windows) && self.origin == Origin::User && starts_with_drive(name.text) {
            return Err(name.error("this is a Windows path").with_help("a relative path works on every system"));
        }
        Ok(self.base_directory.join(expand_properties(name, self.origin, configuration)?))
    }
}

/// A backslash that the user has typed separates folders on every system, so that a team can share its rules.
fn expand_properties(word: &Word, origin: Origin, configuration: &Configuration) -> Result<String> {
    let (mut expanded, mut rest) = (String::new(), word.text);
    // The file names of embedded rules are thrown away.
    while let Some((before, after)) = rest.split_once('<').filter(|_| origin == Origin::User) {
        let (name, after) = after.split_once('>').ok_or_else(|| word.error("this `<` has no `>`"))?;
        let value = configuration.properties.get(name).cloned().or_else(|| built_in_property(name));
        expanded += &before.replace('\\', "/");
        expanded += &value.ok_or_else(|| word.error(format!("the property `{name}` is not defined")))?;
        rest = after;
    }
    Ok(expanded + &rest.replace('\\', "/"))
}

fn built_in_property(name: &str) -> Option<String> {
    let path = match name {
        "user.home" => std::env::home_dir()?,
        "user.dir" => std::env::current_dir().ok()?,
        _ => return None,
    };
    path.into_os_string().into_string().ok()
}
