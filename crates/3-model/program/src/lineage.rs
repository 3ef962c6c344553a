//! Facts about a class and all of its supertypes together. They are built from those of the direct supertypes, so that
//! asking about each class of a deep hierarchy takes linear time.

use jarpress_classfile::Version;
use jarpress_names::Signature;

use crate::hierarchy::Visited;
use crate::memo::Memo;
use crate::{ClassId, Program};

thread_local! {
    static LINEAGES: Memo<ClassId, Lineage> = Memo::new();
}

/// What holds for at least one of a class and its supertypes.
#[derive(Clone, Copy, Default, Debug)]
#[non_exhaustive]
pub struct Lineage {
    /// One names a supertype that is missing.
    pub lacks_supertype: bool,
    /// One [has other versions](crate::Class::has_other_versions).
    pub has_other_versions: bool,
    /// One has a static initializer, not counting the JDK's classes in `java.*`.
    pub has_initializer: bool,
    /// One is of a library other than the JDK.
    pub has_library_class: bool,
    /// The highest version among those of the input.
    pub version: Option<Version>,
}

impl Lineage {
    /// Whether the supertypes that we see are all that the class has when it runs.
    pub fn is_certain(self) -> bool {
        !self.lacks_supertype && !self.has_other_versions
    }

    fn of_only(program: &Program, class: ClassId) -> Self {
        let data = &program[class];
        let is_core = data.is_in_jdk() && data.ty().internal_name().starts_with(b"java/");
        Self {
            lacks_supertype: data.supertypes().any(|ty| program.class(ty).is_none()),
            has_other_versions: data.has_other_versions(),
            has_initializer: !is_core && data.method(Signature::CLINIT).is_some(),
            has_library_class: data.is_library() && !data.is_in_jdk(),
            version: (!data.is_library()).then_some(data.version),
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            lacks_supertype: self.lacks_supertype || other.lacks_supertype,
            has_other_versions: self.has_other_versions || other.has_other_versions,
            has_initializer: self.has_initializer || other.has_initializer,
            has_library_class: self.has_library_class || other.has_library_class,
            version: self.version.max(other.version),
        }
    }
}

impl Program {
    /// What holds for a class or one of its supertypes.
    pub fn lineage(&self, class: ClassId) -> Lineage {
        self.cached_lineage(class).unwrap_or_else(|| {
            // From the top down, each of these walks ends at once.
            let (lineage, passed) = self.walk_lineage(class);
            passed.order[1..].iter().rev().for_each(|&ancestor| _ = self.walk_lineage(ancestor));
            lineage
        })
    }

    fn cached_lineage(&self, class: ClassId) -> Option<Lineage> {
        LINEAGES.with(|memo| memo.get(self.epoch, class))
    }

    /// Walks up as far as the classes whose lineage is cached, and caches the result.
    fn walk_lineage(&self, class: ClassId) -> (Lineage, Visited) {
        let (mut lineage, mut passed, mut index) = (Lineage::default(), Visited::default(), 0);
        passed.insert(class);
        while let Some(&next) = passed.order.get(index) {
            lineage = lineage.union(self.cached_lineage(next).unwrap_or_else(|| {
                self[next].supertypes().filter_map(|ty| self.class(ty)).for_each(|parent| passed.insert(parent));
                Lineage::of_only(self, next)
            }));
            index += 1;
        }
        LINEAGES.with(|memo| memo.set(self.epoch, class, lineage));
        (lineage, passed)
    }
}
