//! Class files that the program reads, where it is not known which.
//!
//! Of the members, it matters only which have an annotation that the program names: it has no reason to pick another. If
//! it also defines classes, it may copy the code of such a method into them, as a weaver does with advice.

use jarpress_classfile::Annotation;
use jarpress_program::{Asks, ClassId, Item, MethodId, Seen};

use crate::Analysis;
use crate::analysis::mirrors::{annotations_in_file, annotations_of};

#[derive(Default)]
pub(crate) struct Files {
    is_any_read: bool,
    /// The annotated members that more may yet be seen of, each with the method that reads its file.
    pending: Vec<(Item, Option<MethodId>)>,
}

impl Analysis<'_> {
    pub(crate) fn read_class_file(&mut self, class: ClassId, site: Option<MethodId>) {
        let program = self.program;
        if !self.seen(class).contains(Seen::FILE) {
            self.files.is_any_read = true;
            self.read_declarations(class, site);
            self.see(class, Seen::FILE, site);
            let annotated = program[class].members().filter(|&it| annotations_in_file(program, it).next().is_some());
            self.files.pending.extend(annotated.map(|member| (member, site)));
        }
    }

    /// Returns whether anything new is seen.
    pub(crate) fn pick_members_of_files(&mut self) -> bool {
        let (program, known) = (self.program, self.sightings.new.len());
        // A reader can tell an attribute only by its name.
        for (attribute, asks) in [("MethodParameters", Asks::PARAMETERS), ("LocalVariableTable", Asks::VARIABLES)] {
            if self.files.is_any_read && self.carries(attribute) {
                self.asks |= asks;
            }
        }
        for (member, site) in std::mem::take(&mut self.files.pending) {
            let is_known = |annotation: &Annotation| self.is_known_annotation(annotation.ty);
            let is_picked = annotations_in_file(program, member).any(is_known);
            let is_own = |annotation: &&Annotation| program.input_class(annotation.ty).is_some();
            let may_be_advice = matches!(member, Item::Method(_))
                && self.definer.is_some()
                && annotations_of(program, member).filter(is_own).any(is_known);
            if is_picked {
                self.see(member, Seen::FOUND | Seen::FILE, site);
            }
            if may_be_advice {
                self.see(member, Seen::USED | Seen::UNDISPATCHED | Seen::CODE, site);
            } else {
                self.files.pending.push((member, site));
            }
        }
        self.sightings.new.len() > known
    }
}
