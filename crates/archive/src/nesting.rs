//! Archives that keep their classes in jars and folders inside them.

use crate::{Archive, ArchiveError, Entry};

/// Where an archive has its classes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Layout {
    /// At the top. A jar inside is a resource.
    Plain,
    /// In `BOOT-INF/classes` and the jars of `BOOT-INF/lib`. Those at the top are the loader's.
    SpringBoot,
    /// In `WEB-INF/classes` and the jars of `WEB-INF/lib` and `WEB-INF/lib-provided`.
    War,
    /// In `classes.jar` and the jars of `libs`.
    Aar,
}

impl Layout {
    /// By the entries and the extension. A jar with a `WEB-INF` only carries it for a server of its own.
    pub fn of(archive: &Archive) -> Self {
        let has_extension = |known| archive.path().extension().is_some_and(|it| it.eq_ignore_ascii_case(known));
        let fits = |layout: Self| {
            let mut names = archive.entries().iter().map(Entry::name);
            names.any(|name| layout.is_jar(name) || layout.class_folder().is_some_and(|it| name.starts_with(it)))
        };
        match () {
            () if has_extension("aar") => Self::Aar,
            () if fits(Self::SpringBoot) => Self::SpringBoot,
            () if !has_extension("jar") && fits(Self::War) => Self::War,
            () => Self::Plain,
        }
    }

    fn class_folder(self) -> Option<&'static str> {
        match self {
            Self::SpringBoot => Some("BOOT-INF/classes/"),
            Self::War => Some("WEB-INF/classes/"),
            Self::Plain | Self::Aar => None,
        }
    }

    fn is_jar(self, name: &str) -> bool {
        let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
        name.ends_with(".jar")
            && match self {
                Self::Plain => false,
                Self::SpringBoot => folder == "BOOT-INF/lib",
                Self::War => matches!(folder, "WEB-INF/lib" | "WEB-INF/lib-provided"),
                Self::Aar => folder == "libs" || name == "classes.jar",
            }
    }
}

/// A jar or a class folder that was taken out of an archive.
#[derive(Debug)]
#[non_exhaustive]
pub struct Part {
    /// Its entry in that archive. A folder's ends with `/`.
    pub name: String,
    /// Whether it lay there uncompressed, as a loader that reads it in place needs it.
    pub is_stored: bool,
    /// What it holds.
    pub archive: Archive,
}

impl Archive {
    /// Takes out the parts that `layout` has classes in, in the order of its class path.
    ///
    /// What they unpack to counts towards this archive's limits. Their own parts stay closed, as no loader opens them.
    pub fn take_parts(&mut self, layout: Layout) -> Result<Vec<Part>, ArchiveError> {
        let mut parts = Vec::new();
        if let Some(folder) = layout.class_folder() {
            parts.push(Part { name: folder.into(), is_stored: false, archive: self.take_folder(folder) });
        }
        let jars = self.entries().iter().filter(|entry| layout.is_jar(entry.name()));
        let mut jars: Vec<(String, bool)> = jars.map(|it| (it.name().into(), self.deflated(it).is_none())).collect();
        jars.sort_by_key(|(name, _)| name != "classes.jar");
        let mut used = self.usage();
        for (name, is_stored) in jars {
            let archive = self.open_entry(&name)?;
            used.add(archive.usage(), self.path())?;
            parts.push(Part { name, is_stored, archive });
        }
        self.retain(|name| !layout.is_jar(name));
        Ok(parts)
    }
}
