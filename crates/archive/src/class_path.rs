//! Libraries: classes that are looked up by name and never written.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use crate::jimage::JImage;
use crate::{Archive, ArchiveError, Problem};

enum Library {
    Image(JImage),
    Archive(Archive),
}

/// JDKs, jars, jmods and folders, searched in order. Any number of threads may search.
#[derive(Default)]
pub struct ClassPath {
    libraries: Vec<Library>,
}

impl ClassPath {
    /// Opens each path as a JDK home if it is one, and as an [`Archive`] if not.
    pub fn open(paths: &[PathBuf]) -> Result<Self, ArchiveError> {
        let mut libraries = Vec::new();
        for path in paths {
            match JdkLayout::of(path) {
                Some(JdkLayout::Image(image)) => libraries.push(Library::Image(JImage::open(&image)?)),
                Some(JdkLayout::Archives(archives)) => {
                    for archive in archives {
                        libraries.push(Library::Archive(Archive::open(&archive)?));
                    }
                }
                None => libraries.push(Library::Archive(Archive::open(path)?)),
            }
        }
        Ok(Self { libraries })
    }

    /// Puts `other` after this class path.
    pub fn append(&mut self, other: Self) {
        self.libraries.extend(other.libraries);
    }

    /// The first class file for an internal name such as `java/lang/String`.
    pub fn find(&self, internal_name: &[u8]) -> Result<Option<Cow<'_, [u8]>>, ArchiveError> {
        let entry_name = format!("{}.class", String::from_utf8_lossy(internal_name));
        for library in &self.libraries {
            let found = match library {
                Library::Image(image) => image.find_class(internal_name)?,
                Library::Archive(archive) => {
                    archive.entry(&entry_name).map(|entry| archive.read(entry)).transpose()?.map(Cow::Owned)
                }
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Whether the platform's classes are here: from a JDK home, or from a jar such as `rt.jar` or `android.jar`.
    pub fn has_jdk(&self) -> bool {
        matches!(self.find(b"java/lang/Object"), Ok(Some(_)))
    }
}

impl fmt::Debug for ClassPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClassPath").finish_non_exhaustive()
    }
}

/// Where a JDK keeps its classes.
enum JdkLayout {
    Image(PathBuf),
    Archives(Vec<PathBuf>),
}

impl JdkLayout {
    fn of(home: &Path) -> Option<Self> {
        let image = home.join("lib/modules");
        if image.is_file() {
            return Some(Self::Image(image));
        }
        if let Some(jmods) =
            [home.join("jmods"), home.into()].iter().find(|jmods| jmods.join("java.base.jmod").is_file())
        {
            return Some(Self::Archives(files_with_extension(jmods, "jmod")));
        }
        let lib = [home.join("jre/lib"), home.join("lib")].into_iter().find(|lib| lib.join("rt.jar").is_file())?;
        Some(Self::Archives(
            [files_with_extension(&lib, "jar"), files_with_extension(&lib.join("ext"), "jar")].concat(),
        ))
    }
}

/// Sorted; empty if the folder is absent.
fn files_with_extension(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    let mut files: Vec<_> = files.filter(|file| file.extension().is_some_and(|found| found == extension)).collect();
    files.sort();
    files
}

/// Whether `folder` holds a JDK's classes, in any of the layouts that [`ClassPath`] reads.
pub fn is_jdk_home(folder: &Path) -> bool {
    JdkLayout::of(folder).is_some()
}

/// The home of the default JDK: `JAVA_HOME`, or else the one whose `java` is first on `PATH`.
pub fn find_jdk() -> Result<PathBuf, ArchiveError> {
    let java_home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let home = java_home.or_else(home_of_java_on_path).ok_or(ArchiveError::NoJdk)?;
    if is_jdk_home(&home) { Ok(home) } else { Err(Problem::NotAJdk.in_file(&home)) }
}

fn home_of_java_on_path() -> Option<PathBuf> {
    let name = format!("java{}", env::consts::EXE_SUFFIX);
    let java = env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&name)).find(|java| java.is_file())?;
    let home = java.canonicalize().ok()?.parent()?.parent()?.to_owned();
    if is_jdk_home(&home) { Some(home) } else { ask_for_home(&java).or(Some(home)) }
}

/// For a `java` that only forwards to the real one, as that of macOS or of a version manager does.
fn ask_for_home(java: &Path) -> Option<PathBuf> {
    let output = std::process::Command::new(java).args(["-XshowSettings:properties", "-version"]).output().ok()?;
    let settings = String::from_utf8_lossy(&output.stderr);
    settings.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).map(PathBuf::from)
}
