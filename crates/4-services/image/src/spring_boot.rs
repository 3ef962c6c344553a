//! Unpacks a Spring Boot jar into plain jars, as `java -Djarmode=tools -jar app.jar extract` would. The JVM archives only
//! the classes of the class path, and not those that Spring Boot's loader reads from nested jars.

use std::fs;
use std::path::{Path, PathBuf};

use jarpress_archive::{Archive, JarEntry, Layout, Manifest, write_jar};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::ImageError;
use crate::error::at;

const CLASSES: &str = "BOOT-INF/classes/";
const LIBRARIES: &str = "BOOT-INF/lib/";
/// The folder beside the jar that gets the nested ones.
const FOLDER: &str = "dependencies";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// Rewrites `jar`, unless it is of another kind or has a launcher that does more than start the program. Returns the
/// jars that were taken out of it.
pub(crate) fn unpack(jar: &Path, archive: &Archive, mut manifest: Manifest) -> Result<Vec<PathBuf>, ImageError> {
    let launchers =
        ["org.springframework.boot.loader.launch.JarLauncher", "org.springframework.boot.loader.JarLauncher"];
    let is_usual = manifest.get("Main-Class").is_some_and(|it| launchers.contains(&it));
    let Some(start) = manifest.get("Start-Class").filter(|_| is_usual && Layout::of(archive) == Layout::SpringBoot)
    else {
        return Ok(Vec::new());
    };
    let (start, folder) = (start.to_owned(), jar.with_file_name(FOLDER));
    fs::create_dir_all(&folder).map_err(at(&folder))?;
    let (mut entries, mut jars, mut urls) = (Vec::new(), Vec::new(), Vec::new());
    for entry in archive.entries() {
        let name = entry.name();
        if let Some(file) =
            name.strip_prefix(LIBRARIES).filter(|it| it.ends_with(".jar") && !it.contains(['/', '\\', ':']))
        {
            let path = folder.join(file);
            fs::write(&path, archive.read(entry)?).map_err(at(&path))?;
            urls.push(format!("{FOLDER}/{}", utf8_percent_encode(file, RESERVED)));
            jars.push(path);
        } else if let Some(inner) = name.strip_prefix(CLASSES) {
            // The loader asks the outer jar first.
            if !inner.is_empty() && (archive.entry(inner).is_none() || !stays_at_top(inner)) && inner != Manifest::PATH
            {
                entries.push(JarEntry::compress(inner, &archive.read(entry)?));
            }
        } else if stays_at_top(name) {
            entries.push(JarEntry::copy(archive, entry)?);
        }
    }
    manifest.set("Main-Class", &start);
    urls.extend(manifest.get("Class-Path").map(str::to_owned));
    manifest.set("Class-Path", &urls.join(" "));
    [
        "Start-Class",
        "Spring-Boot-Classes",
        "Spring-Boot-Lib",
        "Spring-Boot-Classpath-Index",
        "Spring-Boot-Layers-Index",
    ]
    .into_iter()
    .for_each(|name| manifest.remove(name));
    entries.push(JarEntry::compress(Manifest::PATH, &manifest.to_bytes()));
    write_jar(jar, b"", &entries)?;
    Ok(jars)
}

/// The build moves the application's `META-INF` to the top. All else there is the loader.
fn stays_at_top(name: &str) -> bool {
    name.starts_with("META-INF/")
        && ![Manifest::PATH, "META-INF/services/java.nio.file.spi.FileSystemProvider"].contains(&name)
}
