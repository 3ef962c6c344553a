//! Makes an image: `bin/NAME`, `lib/NAME.jar`, `lib/NAME.jsa` and `runtime/`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use jarpress_archive::{Archive, ClassPath};

use crate::error::at;
use crate::folder::{self, Folder};
use crate::tools::LinkingJdk;
use crate::{ImageError, Jdk, Needs, launcher, sharing, spring_boot, trimming};

/// The choices that an image leaves to its user.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The language tags of the only locales that the program will use. If there are none, it may use any.
    pub locales: Vec<String>,
    /// Whether to leave out the class-data archives.
    pub omits_archive: bool,
    /// The arguments for one run of the program, whose classes are the ones to archive. Without it, nothing is run.
    pub training: Option<Vec<OsString>>,
}

/// An image that has been written. Sizes are in bytes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Image {
    /// The launcher's path within the folder.
    pub launcher: PathBuf,
    /// The size of the runtime, without its archive.
    pub runtime_bytes: u64,
    /// The size of the program's jars.
    pub program_bytes: u64,
    /// The size of the archives.
    pub archive_bytes: u64,
    /// Why an archive is missing, if one is. The image works without it, and starts more slowly.
    pub archive_failure: Option<ImageError>,
}

/// An image that is under way. If it is dropped, the folder is as it was.
#[derive(Debug)]
pub struct Linker {
    jdk: LinkingJdk,
    folder: Folder,
    name: String,
}

impl Linker {
    /// Checks that the JDK at `home` can link, and that `folder` is absent, empty or an earlier image.
    pub fn new(home: &Path, folder: &Path, name: &str) -> Result<Self, ImageError> {
        Ok(Self { jdk: LinkingJdk::open(home)?, folder: Folder::claim(folder)?, name: name.to_owned() })
    }

    /// Where to write the program, before [`Self::finish`].
    pub fn jar(&self) -> PathBuf {
        self.folder.staging.join(self.in_lib("jar"))
    }

    fn in_lib(&self, extension: &str) -> PathBuf {
        Path::new("lib").join(format!("{}.{extension}", self.name))
    }

    /// Links the runtime, and puts the image in the place of the earlier one. `on_stage` hears of each slow step.
    pub fn finish(
        self,
        needs: &Needs,
        settings: &Settings,
        on_stage: impl Fn(&'static str),
    ) -> Result<Image, ImageError> {
        let Folder { path, staging, .. } = &self.folder;
        let program = Archive::open(&self.jar())?;
        let manifest =
            program.manifest()?.filter(|it| it.get("Main-Class").is_some()).ok_or(ImageError::NoMainClass)?;
        let jars = [vec![self.jar()], spring_boot::unpack(&self.jar(), &program, manifest)?].concat();

        on_stage("link runtime");
        let class_path = ClassPath::open(std::slice::from_ref(&self.jdk.home))?;
        let (jdk, runtime) = (Jdk::read(&class_path)?, staging.join("runtime"));
        self.jdk.link(&jlink_options(&jdk, needs, settings), &runtime)?;
        let place = (self.jdk.version < sharing::RELOCATES_SINCE && !settings.omits_archive).then_some(path.as_path());
        let mut image = Image {
            launcher: launcher::write(staging, &self.name, place)?,
            runtime_bytes: folder::size_of(&runtime),
            program_bytes: folder::size_of(&staging.join("lib")),
            archive_bytes: 0,
            archive_failure: None,
        };
        if settings.omits_archive {
            return self.folder.commit(&[]).map(|()| image);
        }

        on_stage("archive classes");
        let list = staging.join("classlist");
        match &settings.training {
            Some(arguments) => sharing::train(&runtime, &self.jar(), arguments, &list)?,
            None => fs::write(&list, sharing::likely_classes(&jdk, needs, &runtime, &jars)?).map_err(at(&list))?,
        }
        let dumped = sharing::dump_for_runtime(&runtime);
        image.archive_bytes = folder::size_of(&runtime) - image.runtime_bytes;
        self.folder.commit(&[self.in_lib("jsa")])?;
        // This archive records the paths of the jars, so they must be in place.
        let jars: Vec<PathBuf> = jars.iter().map(|jar| path.join(jar.strip_prefix(staging).unwrap_or(jar))).collect();
        let archive = path.join(self.in_lib("jsa"));
        let dumped = dumped.and_then(|()| sharing::dump_for_program(&path.join("runtime"), &jars, &list, &archive));
        image.archive_failure = dumped.inspect_err(|_| _ = fs::remove_file(&archive)).err();
        image.archive_bytes += folder::size_of(&archive);
        Ok(image)
    }
}

fn jlink_options(jdk: &Jdk<'_>, needs: &Needs, settings: &Settings) -> Vec<String> {
    let mut options = vec![format!("--add-modules={}", needs.modules().collect::<Vec<&str>>().join(","))];
    if !settings.locales.is_empty() && needs.modules().any(|module| module == "jdk.localedata") {
        options.push(format!("--include-locales={}", settings.locales.join(",")));
    }
    [options, trimming::exclusions(jdk, needs)].concat()
}
