//! Archives that keep their classes in jars and folders inside them.

use rustc_hash::FxHashMap;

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
    /// The comment on its entry. Spring Boot unpacks a jar whose comment starts with `UNPACK`.
    pub comment: Vec<u8>,
    /// Its line in Spring Boot's `classpath.idx`. Once the archive is unpacked, that orders the parts that it lists,
    /// behind the others.
    pub listed_at: Option<usize>,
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
            let archive = self.take_folder(folder);
            parts.push(Part { name: folder.into(), is_stored: false, comment: Vec::new(), listed_at: None, archive });
        }
        let index = self.class_path_index(layout)?;
        let listed_at = |jar: &Entry| index.get(jar.name()).copied();
        let mut jars: Vec<&Entry> = self.entries().iter().filter(|entry| layout.is_jar(entry.name())).collect();
        jars.sort_by_key(|jar| (jar.name() != "classes.jar", listed_at(jar).filter(|_| self.is_folder())));
        let mut used = self.usage();
        for jar in jars {
            let archive = self.open_entry(jar.name())?;
            used.add(archive.usage(), self.path())?;
            let (is_stored, comment) = (self.deflated(jar).is_none(), jar.comment().to_vec());
            parts.push(Part { name: jar.name().into(), is_stored, comment, listed_at: listed_at(jar), archive });
        }
        self.retain(|name| !layout.is_jar(name));
        Ok(parts)
    }

    /// The line of each jar in a file whose lines read `- "BOOT-INF/lib/a.jar"`.
    fn class_path_index(&self, layout: Layout) -> Result<FxHashMap<String, usize>, ArchiveError> {
        let Some(folder) = layout.class_folder() else { return Ok(FxHashMap::default()) };
        let (manifest, default) = (self.manifest()?, folder.replace("classes/", "classpath.idx"));
        let name = manifest.as_ref().and_then(|it| it.get("Spring-Boot-Classpath-Index")).unwrap_or(&default);
        let bytes = self.entry(name).map(|entry| self.read(entry)).transpose()?.unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.lines().filter_map(|line| line.split('"').nth(1)).map(str::to_owned).zip(0..).collect())
    }
}
