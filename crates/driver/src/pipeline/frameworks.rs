//! The classes that Spring and servlet containers find by themselves: by a name in a descriptor, or by scanning.
//!
//! A framework may then call any member, so these classes are kept whole.

use jarpress_archive::Layout;
use jarpress_names::{Symbol, Type};
use jarpress_program::{Cause, ClassId, Pin, Program};

use crate::Error;
use crate::input::contents::Contents;
use crate::input::packaging::{Home, Packaging};

/// The rules that a Spring Boot jar or a war is taken to ship. Frameworks read these attributes in code that we may not
/// see, or straight from the class files.
pub(crate) const RULES: &str = "-keepattributes RuntimeVisible*Annotations,AnnotationDefault,Signature,MethodParameters,InnerClasses,EnclosingMethod";

pub(crate) fn pin(contents: &Contents<'_>, program: &mut Program) -> Result<(), Error> {
    let has_war = contents.packaging.roles.iter().any(|role| role.layout == Layout::War);
    for resource in contents.iter() {
        let cause = match resource.name() {
            name if is_for_spring(name) => "one of Spring's descriptors names it",
            name if has_war && is_for_servlet_container(name) => "a descriptor or a page of the war names it",
            _ => continue,
        };
        for class in named_classes(program, &String::from_utf8_lossy(&resource.read()?)) {
            keep_whole(program, class, cause);
        }
    }
    let scanned = program.classes().iter().copied().filter(|&class| is_scanned(contents.packaging, program, class));
    for class in scanned.collect::<Vec<_>>() {
        keep_whole(program, class, "the scan of the application's classes finds its annotation");
    }
    Ok(())
}

fn is_for_spring(name: &str) -> bool {
    name.strip_prefix("META-INF/spring").is_some_and(|rest| {
        matches!(rest, ".factories" | ".handlers" | ".components")
            || (rest.starts_with('/') && (rest.ends_with(".imports") || rest.ends_with(".factories")))
    })
}

fn is_for_servlet_container(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    matches!(extension, "tld" | "jsp" | "jspx" | "jspf" | "tag" | "tagx")
        || (extension == "xml" && name.starts_with("WEB-INF/"))
        || matches!(name, "META-INF/web-fragment.xml" | "META-INF/context.xml" | "META-INF/faces-config.xml")
}

/// These files are lists, properties, XML and Java. In all of them, a class's name is a word.
fn named_classes(program: &Program, text: &str) -> Vec<ClassId> {
    let words = text.split(|char: char| !char.is_alphanumeric() && !matches!(char, '.' | '$' | '_'));
    let types = words.filter_map(|word| Type::from_binary_name(Symbol::new(word)).ok());
    types.filter_map(|ty| program.input_class(ty)).collect()
}

/// Whether a class lies in `BOOT-INF/classes` or `WEB-INF/classes` with an annotation that no compiler has put there.
fn is_scanned(packaging: &Packaging<'_>, program: &Program, class: ClassId) -> bool {
    let bundle = packaging.roles[program[class].origin().unwrap_or_default().input as usize].bundle;
    let is_of_language = |ty: Type| matches!(ty.package(), b"java/lang" | b"kotlin" | b"scala/reflect");
    matches!(&packaging.bundles[bundle].home, Home::Nested { name, .. } if name.ends_with('/'))
        && program[class].attributes.common.annotations.visible.iter().any(|it| !is_of_language(it.ty))
}

fn keep_whole(program: &mut Program, class: ClassId, cause: &'static str) {
    let own = program.ancestors(class).filter(|&it| !program[it].is_library());
    let members = own.flat_map(|it| program[it].members());
    for item in members.chain([class.into()]).collect::<Vec<_>>() {
        program.pins.add(item, Pin::KEEP, &Cause::Platform(cause));
    }
}
