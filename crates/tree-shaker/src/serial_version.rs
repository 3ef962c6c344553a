//! The default `serialVersionUID` (Java Object Serialization Specification, 4.6).
//!
//! It is a hash of a class's members, so removing any of them would make stored objects unreadable. Declaring the
//! original value prevents that.

use jarpress_classfile::{FieldAttributes, FieldInfo, Flags};
use jarpress_names::{Constant, Signature, Symbol, Type};
use jarpress_program::{Cause, ClassId, Pin, Program};
use jarpress_reachability::Reachability;
use rustc_hash::FxHashSet;
use sha1_smol::Sha1;

const FIELD_NAME: &str = "serialVersionUID";

/// If the program serializes, has each class that relies on the default `serialVersionUID` declare it. Call this
/// before anything is removed or changed. With `renames`, it is done only where a name is kept, since streams name classes.
pub fn preserve_serial_versions(program: &mut Program, reachability: &Reachability, renames: bool) {
    if !reachability.uses_serialization() {
        return;
    }
    let classes = program.classes().iter().copied().filter(|&class| reachability.has_instances(program, class));
    let named = program.classes().iter().filter(|&&class| !renames || program.pins.has(class, Pin::NO_RENAME));
    let in_streams: FxHashSet<ClassId> = named.flat_map(|&class| program.superclasses(class)).collect();
    for class in
        classes.filter(|&class| in_streams.contains(&class) && needs_declaration(program, class)).collect::<Vec<_>>()
    {
        let mut attributes = FieldAttributes::default();
        attributes.constant_value = Some(Constant::Long(default_serial_version(program, class)));
        let flags = Flags::PRIVATE | Flags::STATIC | Flags::FINAL | Flags::SYNTHETIC;
        let field =
            program.add_field(class, FieldInfo { flags, name: Symbol::new(FIELD_NAME), ty: Type::LONG, attributes });
        program.pins.add(field, Pin::KEEP, &Cause::Platform("serialization uses it"));
    }
}

fn needs_declaration(program: &Program, class: ClassId) -> bool {
    let data = &program[class];
    let mut members = data.members();
    !data.flags.intersects(Flags::INTERFACE | Flags::ENUM)
        && data.attributes.record.is_none()
        && !data.has_other_versions()
        && program.is_subtype(data.ty(), Type::SERIALIZABLE) == Some(true)
        && data.fields().all(|field| program[field].name() != FIELD_NAME)
        && members.any(|member| !program.pins.get(member).contains(Pin::NO_SHRINK | Pin::NO_OPTIMIZE))
}

fn default_serial_version(program: &Program, class: ClassId) -> i64 {
    let data = &program[class];
    let mut stream = Stream(Sha1::new());
    stream.text(data.ty().binary_name().as_bytes());
    let source_flags =
        data.attributes.inner_classes.iter().find(|row| row.inner == data.ty()).map_or(data.flags, |row| row.flags);
    stream.flags(source_flags & (Flags::PUBLIC | Flags::FINAL | Flags::ABSTRACT));

    let mut interfaces: Vec<&[u8]> = data.interfaces.iter().map(|ty| ty.binary_name().as_bytes()).collect();
    interfaces.sort_unstable();
    interfaces.into_iter().for_each(|name| stream.text(name));

    let mut fields: Vec<_> = data.fields().map(|field| &program[field]).collect();
    fields.retain(|field| {
        !field.flags.contains(Flags::PRIVATE) || !field.flags.intersects(Flags::STATIC | Flags::TRANSIENT)
    });
    fields.sort_by_key(|field| field.name().as_bytes());
    let shared = Flags::PUBLIC | Flags::PRIVATE | Flags::PROTECTED | Flags::STATIC | Flags::FINAL;
    for field in fields {
        stream.member(
            field.name(),
            field.flags & (shared | Flags::VOLATILE | Flags::TRANSIENT),
            field.ty().descriptor(),
        );
    }

    if data.method(Signature::CLINIT).is_some() {
        stream.member(Symbol::CLINIT, Flags::STATIC, b"()V");
    }
    let mut methods: Vec<_> = data.methods().map(|method| &program[method]).collect();
    methods.retain(|method| method.name() != Symbol::CLINIT && !method.flags.contains(Flags::PRIVATE));
    methods.sort_by_key(|method| (!method.is_constructor(), method.name().as_bytes(), method.proto().descriptor()));
    for method in methods {
        let flags = method.flags & (shared | Flags::SYNCHRONIZED | Flags::NATIVE | Flags::ABSTRACT | Flags::STRICT);
        let dotted: Vec<u8> =
            method.proto().descriptor().iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
        stream.member(method.name(), flags, &dotted);
    }

    let digest = stream.0.digest().bytes();
    i64::from_le_bytes(std::array::from_fn(|index| digest[index]))
}

/// Hashes what a `DataOutputStream` would write.
struct Stream(Sha1);

impl Stream {
    fn text(&mut self, text: &[u8]) {
        self.0.update(&(text.len() as u16).to_be_bytes());
        self.0.update(text);
    }

    fn flags(&mut self, flags: Flags) {
        self.0.update(&u32::from(flags.bits()).to_be_bytes());
    }

    fn member(&mut self, name: Symbol, flags: Flags, descriptor: &[u8]) {
        self.text(name.as_bytes());
        self.flags(flags);
        self.text(descriptor);
    }
}
