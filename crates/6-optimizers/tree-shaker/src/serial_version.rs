//! The default `serialVersionUID` (Java Object Serialization Specification, 4.6).
//!
//! It is a hash of a class's members and interfaces, so removing or renaming any of them would make stored objects
//! unreadable. Declaring the original value prevents that. Where no field can be added, all that goes into the hash stays.

use jarpress_classfile::{FieldAttributes, FieldInfo, Flags};
use jarpress_names::{Constant, Signature, Symbol, Type};
use jarpress_program::{Cause, Class, ClassId, FieldId, Item, Pin, Program, Seen};
use jarpress_reachability::Reachability;
use jarpress_reflection::Observable;
use rustc_hash::FxHashSet;
use sha1_smol::Sha1;

const FIELD_NAME: &str = "serialVersionUID";
const CLASS_FLAGS: Flags = Flags::PUBLIC.union(Flags::FINAL).union(Flags::ABSTRACT);

/// If the program serializes, keeps the default `serialVersionUID` of each class that relies on it. Call this before
/// anything is removed or changed. With `renames`, it is done only where a name is kept, since streams name classes.
///
/// Returns whether it has kept further members. The program must then be traced again, and this called again.
pub fn preserve_serial_versions(program: &mut Program, reachability: &Reachability, renames: bool) -> bool {
    if !reachability.uses_serialization() {
        return false;
    }
    let named = program.classes().iter().filter(|&&class| !renames || program.pins.keeps_name(class));
    // A stream describes the class of an object, and that of a `Class`, each with its superclasses.
    let is_described = |&&class: &&ClassId| {
        Observable::of(program).class_object(class)
            || (!program[class].is_interface() && reachability.has_instances(program, class))
    };
    let in_streams: FxHashSet<ClassId> = named.filter(is_described).flat_map(|&it| program.superclasses(it)).collect();
    let classes = program.classes().iter().copied().filter(|it| in_streams.contains(it) && has_default(program, *it));
    let mut has_revived = false;
    for class in classes.collect::<Vec<_>>() {
        if takes_declaration(program, class) {
            declare(program, class);
        } else {
            has_revived |= keep_what_is_hashed(program, reachability, class);
        }
    }
    has_revived
}

fn has_default(program: &Program, class: ClassId) -> bool {
    let data = &program[class];
    let counts = |field: FieldId| {
        program[field].name() == FIELD_NAME
            && program[field].flags.contains(Flags::STATIC | Flags::FINAL)
            && matches!(program[field].ty(), Type::LONG | Type::INT | Type::SHORT | Type::CHAR | Type::BYTE)
    };
    !data.flags.contains(Flags::ENUM)
        && data.attributes.record.is_none()
        && program.is_subtype(data.ty(), Type::SERIALIZABLE) == Some(true)
        && !data.fields().any(counts)
}

/// A class whose members are listed by reflection must not gain a field. Nor need one that is kept with all its
/// members, unless its hash also depends on `InnerClasses`.
fn takes_declaration(program: &Program, class: ClassId) -> bool {
    let data = &program[class];
    let is_kept_whole = data.members().all(|it| program.pins.get(it).contains(Pin::NO_SHRINK | Pin::NO_OPTIMIZE));
    !data.is_interface()
        && !Observable::of(program).members(class)
        && !data.has_other_versions()
        && data.fields().all(|field| program[field].name() != FIELD_NAME)
        && (!is_kept_whole || source_flags(data) != data.flags & CLASS_FLAGS)
}

fn declare(program: &mut Program, class: ClassId) {
    let mut attributes = FieldAttributes::default();
    attributes.constant_value = Some(Constant::Long(default_serial_version(program, class)));
    let flags = Flags::PRIVATE | Flags::STATIC | Flags::FINAL | Flags::SYNTHETIC;
    let field =
        program.add_field(class, FieldInfo { flags, name: Symbol::new(FIELD_NAME), ty: Type::LONG, attributes });
    program.pins.add(field, Pin::KEEP, &Cause::Platform("serialization uses it"));
}

/// Returns whether any of that was not kept already.
fn keep_what_is_hashed(program: &mut Program, reachability: &Reachability, class: ClassId) -> bool {
    let (hashed, others): (Vec<Item>, Vec<Item>) = program[class].members().partition(|&it| is_hashed(program, it));
    let mut types = program[class].interfaces.clone();
    for &member in &hashed {
        match member {
            Item::Field(field) => types.push(program[field].ty()),
            Item::Method(method) => types.extend(program[method].proto().types()),
            Item::Class(_) => {}
        }
    }
    let named = types.into_iter().filter_map(|ty| program.input_class(ty.element())).chain([class]);
    let mut pins: Vec<(Item, Pin)> =
        named.map(|it| (it.into(), Pin::NO_RENAME | Pin::NO_REPACKAGE | Pin::NO_OPTIMIZE)).collect();
    pins.extend(others.into_iter().chain([class.into()]).map(|item| (item, Pin::NO_WIDEN)));
    // The hash needs only declarations. But an initializer that is declared also runs.
    let is_initializer = |member: Item| matches!(member, Item::Method(it) if program[it].name() == Symbol::CLINIT);
    pins.extend(hashed.iter().map(|&it| (it, if is_initializer(it) { Pin::KEEP } else { Pin::KEEP - Pin::NO_SHRINK })));
    let is_new = |&it: &Item| !program.pins.observations.of(it).contains(Seen::FOUND);
    let has_revived = reachability.is_live(class) && hashed.iter().any(is_new);
    hashed.iter().for_each(|&member| program.pins.observations.add(member, Seen::FOUND, None));
    let cause = Cause::Platform("it goes into a default serialVersionUID");
    pins.into_iter().for_each(|(item, pin)| program.pins.add(item, pin, &cause));
    has_revived
}

fn is_hashed(program: &Program, member: Item) -> bool {
    let flags = program.flags_of(member);
    match member {
        _ if !flags.contains(Flags::PRIVATE) => true,
        Item::Method(method) => program[method].name() == Symbol::CLINIT,
        _ => !flags.intersects(Flags::STATIC | Flags::TRANSIENT),
    }
}

fn source_flags(class: &Class) -> Flags {
    let own_row = class.attributes.inner_classes.iter().find(|row| row.inner == class.ty());
    own_row.map_or(class.flags, |row| row.flags) & CLASS_FLAGS
}

fn default_serial_version(program: &Program, class: ClassId) -> i64 {
    let data = &program[class];
    let mut stream = Stream(Sha1::new());
    stream.text(data.ty().binary_name().as_bytes());
    stream.flags(source_flags(data));

    let mut interfaces: Vec<&[u8]> = data.interfaces.iter().map(|ty| ty.binary_name().as_bytes()).collect();
    interfaces.sort_unstable();
    interfaces.into_iter().for_each(|name| stream.text(name));

    let mut fields: Vec<_> = data.fields().filter(|&it| is_hashed(program, it.into())).map(|it| &program[it]).collect();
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
