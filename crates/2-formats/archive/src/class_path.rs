//! Libraries: classes that are looked up by name and never written.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt, fs};

use crate::jimage::JImage;
use crate::{Archive, ArchiveError, Entry, Layout, Problem};

/// Says which entries of a library count, by names such as `java/lang/String.class`.
type Filter = Arc<dyn Fn(&str) -> bool + Send + Sync>;

enum Library {
    Image(JImage),
    Archive(Archive),
    /// A jmod or a jar that a JDK's own classes come in.
    PartOfJdk(Archive),
    /// The classes that load the program, and so come before it.
    Loader(Archive),
}

impl Library {
    fn of(archive: Archive) -> Self {
        let path = archive.path();
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let is_part_of_jdk = if name.ends_with(b".jmod") {
            is_jdk_module(name) && path.with_file_name("java.base.jmod").is_file()
        } else {
            matches!(name, b"rt.jar" | b"jce.jar" | b"jsse.jar" | b"charsets.jar")
                && path.with_file_name("rt.jar").is_file()
        };
        if is_part_of_jdk { Self::PartOfJdk(archive) } else { Self::Archive(archive) }
    }
}

/// As `android.jar` is.
fn is_platform(archive: &Archive) -> bool {
    archive.entry("java/lang/Object.class").is_some()
}

/// A runtime may also hold other modules, such as those of JavaFX or of an application. JEP 200 reserves these names.
fn is_jdk_module(name: &[u8]) -> bool {
    name.starts_with(b"java.") || name.starts_with(b"jdk.")
}

/// JDKs, jars, jmods and folders, searched in order. Any number of threads may search.
#[derive(Default)]
pub struct ClassPath {
    libraries: Vec<(Library, Filter)>,
}

impl ClassPath {
    /// A class path of all the classes at `paths`, as by [`Self::add`].
    pub fn open(paths: &[PathBuf]) -> Result<Self, ArchiveError> {
        let mut class_path = Self::default();
        paths.iter().try_for_each(|path| class_path.add(path, |_| true))?;
        Ok(class_path)
    }

    /// Adds a JDK home, or else an [`Archive`] with its [parts](Archive::take_parts). Only the classes count whose
    /// entry names `accepts` lets through.
    pub fn add(
        &mut self,
        path: &Path,
        accepts: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Result<(), ArchiveError> {
        let libraries = match JdkLayout::of(path) {
            Some(JdkLayout::Image(image)) => vec![Library::Image(JImage::open(&image)?)],
            Some(JdkLayout::Archives(paths)) => {
                paths.iter().map(|path| Archive::map(path).map(Library::of)).collect::<Result<_, _>>()?
            }
            None => {
                let mut archive = Archive::map(path)?;
                let parts = archive.take_parts(Layout::of(&archive))?.into_iter().map(|part| part.archive);
                [archive].into_iter().chain(parts).map(Library::of).collect()
            }
        };
        let filter: Filter = Arc::new(accepts);
        self.libraries.extend(libraries.into_iter().map(|library| (library, Arc::clone(&filter))));
        Ok(())
    }

    /// Adds the classes at the top of an archive, which load the jars inside it.
    pub fn add_loader(&mut self, archive: Archive) {
        self.libraries.push((Library::Loader(archive), Arc::new(|_| true)));
    }

    /// Forgets the classes that `is_in_program` accepts by internal name, since the JVM finds the program's first.
    /// The platform's stay: they come before the program's. Returns each library that had some, with their names.
    pub fn yield_to_program(&mut self, is_in_program: impl Fn(&str) -> bool) -> Vec<(PathBuf, Vec<String>)> {
        let mut yielded = Vec::new();
        for (library, accepts) in &mut self.libraries {
            let Library::Archive(archive) = library else { continue };
            let yields = |name: &str| name.strip_suffix(".class").is_some_and(&is_in_program) && accepts(name);
            let names = archive.entries().iter().map(Entry::name).filter(|name| yields(name));
            let names: Vec<String> = names.filter_map(|name| name.strip_suffix(".class")).map(str::to_owned).collect();
            if !names.is_empty() && !is_platform(archive) {
                archive.retain(|name| !yields(name));
                yielded.push((archive.path().to_owned(), names));
            }
        }
        yielded
    }

    /// The class files of the libraries that come after the program.
    pub fn classes_behind_program(&self) -> impl Iterator<Item = (&Archive, &Entry)> {
        let archives = self.libraries.iter().filter_map(|(library, accepts)| match library {
            Library::Archive(archive) if !is_platform(archive) => Some((archive, accepts)),
            _ => None,
        });
        archives.flat_map(|(archive, accepts)| {
            let classes = archive.entries().iter().filter(|it| it.name().ends_with(".class") && accepts(it.name()));
            classes.map(move |entry| (archive, entry))
        })
    }

    /// The first class file for an internal name such as `java/lang/String`.
    pub fn find(&self, internal_name: &[u8]) -> Result<Option<Cow<'_, [u8]>>, ArchiveError> {
        let entry_name = format!("{}.class", String::from_utf8_lossy(internal_name));
        for (library, accepts) in &self.libraries {
            let found = match library {
                Library::Image(image) => image.find_class(internal_name)?.map(|class| class.bytes),
                Library::Archive(archive) | Library::PartOfJdk(archive) | Library::Loader(archive) => {
                    archive.entry(&entry_name).map(|entry| archive.read(entry)).transpose()?.map(Cow::Owned)
                }
            };
            if found.is_some() && accepts(&entry_name) {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Whether a JDK here has a class of this name as one of its own. A package's name does not tell, since libraries
    /// have classes in `javax` and `com.sun`. Only `java` is closed to them, by the JVM.
    pub fn is_in_jdk(&self, internal_name: &[u8]) -> bool {
        let entry_name = format!("{}.class", String::from_utf8_lossy(internal_name));
        self.libraries.iter().any(|(library, _)| match library {
            Library::Image(image) => {
                matches!(image.find_class(internal_name), Ok(Some(it)) if is_jdk_module(it.module))
            }
            Library::Loader(_) => false,
            Library::PartOfJdk(archive) => archive.entry(&entry_name).is_some(),
            Library::Archive(archive) => internal_name.starts_with(b"java/") && archive.entry(&entry_name).is_some(),
        })
    }

    /// The `module-info.class` of each module of the JDKs. A JDK before 9 has none.
    pub fn jdk_module_descriptors(&self) -> Result<Vec<Cow<'_, [u8]>>, ArchiveError> {
        let mut descriptors = Vec::new();
        for (library, _) in &self.libraries {
            match library {
                Library::Image(image) => descriptors.extend(image.module_descriptors()?),
                Library::PartOfJdk(jmod) => {
                    descriptors
                        .extend(jmod.entry("module-info.class").map(|it| jmod.read(it)).transpose()?.map(Cow::Owned));
                }
                Library::Archive(_) | Library::Loader(_) => {}
            }
        }
        Ok(descriptors)
    }

    /// The path and the size of each class file and resource of a module in the first JDK image.
    pub fn files_of_jdk_module(&self, module: &str) -> Vec<(String, usize)> {
        let mut images =
            self.libraries.iter().filter_map(|it| if let Library::Image(it) = &it.0 { Some(it) } else { None });
        images.next().map(|image| image.files_of(module)).unwrap_or_default()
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
