//! Type annotations point into lists by position (JVMS 4.7.20.1), so they must follow when a list changes.

use crate::{CommonAttributes, TypeAnnotation};

const SUPERTYPE: u8 = 0x10;
const RECEIVER: u8 = 0x15;
const PARAMETER: u8 = 0x16;
const THROWS: u8 = 0x17;

/// The types in a declaration that a type annotation can be on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum TypeList {
    /// The superclass, as a list of one.
    Superclass,
    /// The direct superinterfaces.
    Interfaces,
    /// The receiver, as a list of one.
    Receiver,
    /// The formal parameters.
    Parameters,
    /// Those in `Exceptions`.
    Exceptions,
}

impl CommonAttributes {
    /// Points the type annotations on a list to the new positions of their types. Those of a type without one go.
    pub fn renumber(&mut self, list: TypeList, new_position: impl Fn(usize) -> Option<usize>) {
        let follow = |annotation: &mut TypeAnnotation| match (list, &mut annotation.target[..]) {
            (TypeList::Superclass, [SUPERTYPE, 0xFF, 0xFF, ..]) | (TypeList::Receiver, [RECEIVER, ..]) => {
                new_position(0).is_some()
            }
            (_, [SUPERTYPE, 0xFF, 0xFF, ..]) => true,
            (TypeList::Interfaces, [SUPERTYPE, high, low, ..]) | (TypeList::Exceptions, [THROWS, high, low, ..]) => {
                let new = new_position(u16::from_be_bytes([*high, *low]).into()).and_then(|it| u16::try_from(it).ok());
                new.map(|new| [*high, *low] = new.to_be_bytes()).is_some()
            }
            (TypeList::Parameters, [PARAMETER, index, ..]) => {
                new_position((*index).into()).and_then(|it| u8::try_from(it).ok()).map(|new| *index = new).is_some()
            }
            _ => true,
        };
        self.type_annotations.visible.retain_mut(follow);
        self.type_annotations.invisible.retain_mut(follow);
    }
}

#[cfg(test)]
mod tests {
    use jarpress_names::Type;

    use super::*;
    use crate::Annotation;

    fn renumbered(list: TypeList, targets: &[&[u8]]) -> Vec<Vec<u8>> {
        let annotation = Annotation { ty: Type::OBJECT, elements: Vec::new() };
        let mut attributes = CommonAttributes::default();
        let on = |&target: &&[u8]| TypeAnnotation { target: target.into(), annotation: annotation.clone() };
        attributes.type_annotations.visible = targets.iter().map(on).collect();
        attributes.renumber(list, |index| index.checked_sub(1));
        attributes.type_annotations.visible.into_iter().map(|it| it.target.into()).collect()
    }

    #[test]
    fn annotations_follow_their_types_and_leave_other_lists_alone() {
        let class: [&[u8]; 3] = [&[SUPERTYPE, 255, 255, 0], &[SUPERTYPE, 0, 0, 0], &[SUPERTYPE, 1, 0, 0]];
        assert_eq!(renumbered(TypeList::Interfaces, &class), [class[0], &[SUPERTYPE, 0, 255, 0]]);
        assert_eq!(renumbered(TypeList::Superclass, &class), class[1..]);
        let method: [&[u8]; 4] = [&[RECEIVER, 0], &[PARAMETER, 1, 0], &[THROWS, 0, 0, 0], &[THROWS, 0, 1, 0]];
        assert_eq!(renumbered(TypeList::Exceptions, &method), method[..3]);
        assert_eq!(renumbered(TypeList::Parameters, &method)[1], [PARAMETER, 0, 0]);
        assert_eq!(renumbered(TypeList::Receiver, &method), method[1..]);
    }
}
